//! Generates the move automaton and the gRPC code. `protox` compiles the proto, so no `protoc` is needed.

#[path = "src/search/bounded/redundant.rs"]
mod redundant;

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let transitions = redundant::transitions();
    fs::write(out.join("automaton.rs"), format!("{:?}", transitions.as_flattened()))?;

    #[cfg(feature = "grpc")]
    {
        use prost::Message;

        let descriptors = protox::compile(["slidesolve/v1/solver.proto"], ["proto"])?;
        fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
        let codec = "crate::api::codec::Codec";
        tonic_prost_build::configure().bytes(".").codec_path(codec).compile_fds(descriptors)?;
    }
    Ok(())
}
