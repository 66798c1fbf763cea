//! The usual protobuf codec, with quicker encoding.

use std::marker::PhantomData;

use bytes::BufMut;
use prost::Message;
use tonic::{
    Status,
    codec::{self, EncodeBuf},
};
use tonic_prost::ProstDecoder;

/// Sends `T` and receives `U`.
#[derive(Default)]
pub struct Codec<T, U>(PhantomData<(T, U)>);

impl<T: Message + 'static, U: Message + Default + 'static> codec::Codec for Codec<T, U> {
    type Encode = T;
    type Decode = U;
    type Encoder = Encoder<T>;
    type Decoder = ProstDecoder<U>;

    fn encoder(&mut self) -> Encoder<T> {
        Encoder(PhantomData)
    }

    fn decoder(&mut self) -> ProstDecoder<U> {
        ProstDecoder::default()
    }
}

/// Writes each message to a slice of tonic's buffer. Prost writes a column of numbers a byte at a
/// time, and the buffer itself would check at each byte whether it has to grow.
pub struct Encoder<T>(PhantomData<T>);

impl<T: Message> codec::Encoder for Encoder<T> {
    type Item = T;
    type Error = Status;

    fn encode(&mut self, message: T, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        let length = message.encoded_len();
        buffer.reserve(length);
        // SAFETY: prost writes only initialised bytes, and the buffer advances only over those.
        unsafe {
            let mut room = &mut buffer.chunk_mut().as_uninit_slice_mut()[..length];
            message.encode_raw(&mut room);
            let written = length - room.len();
            buffer.advance_mut(written);
        }
        Ok(())
    }
}
