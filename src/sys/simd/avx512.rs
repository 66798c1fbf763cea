//! Vectors in AVX-512 registers.
//!
//! [`Register`] is private, and is named only in [`run`]. So its methods run only on a processor that
//! has these features, which is all that the intrinsics need unless a comment says more.

use std::{arch::x86_64::*, mem::transmute};

use super::*;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512vpopcntdq")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("bmi2")
}

#[target_feature(enable = "avx512f,avx512vpopcntdq,popcnt,bmi2")]
pub fn run(kernel: impl Kernel) {
    kernel.run::<Register>();
}

#[derive(Clone, Copy)]
struct Register(__m512i);

macro_rules! intrinsic {
    ($with:path, $($vector:expr),+) => {
        // SAFETY: see the module's comment.
        Register(unsafe { $with($(Register::bits($vector)),+) })
    };
}

operators! {
    Register, intrinsic,
    Add add _mm512_add_epi32,
    Sub sub _mm512_sub_epi32,
    Mul mul _mm512_mullo_epi32,
    BitAnd bitand _mm512_and_si512,
    BitOr bitor _mm512_or_si512,
    BitXor bitxor _mm512_xor_si512,
    Shl shl _mm512_sllv_epi32,
    Shr shr _mm512_srlv_epi32,
}

impl Register {
    #[inline(always)]
    fn bits(self) -> __m512i {
        self.0
    }
}

impl From<u32> for Register {
    #[inline(always)]
    fn from(number: u32) -> Self {
        // SAFETY: see the module's comment.
        Register(unsafe { _mm512_set1_epi32(number.cast_signed()) })
    }
}

impl From<Array> for Register {
    #[inline(always)]
    fn from(numbers: Array) -> Self {
        // SAFETY: both are 64 bytes of plain numbers.
        Register(unsafe { transmute::<Array, __m512i>(numbers) })
    }
}

impl From<Register> for Array {
    #[inline(always)]
    fn from(vector: Register) -> Self {
        // SAFETY: both are 64 bytes of plain numbers.
        unsafe { transmute::<__m512i, Array>(vector.0) }
    }
}

impl Word for Register {
    #[inline(always)]
    fn count_ones(self) -> Self {
        intrinsic!(_mm512_popcnt_epi32, self)
    }

    #[inline(always)]
    fn gather(self, table: &[u32]) -> Self {
        let indices = intrinsic!(_mm512_min_epu32, self, last(table).into());
        // SAFETY: no index is above the last.
        Register(unsafe { _mm512_i32gather_epi32::<4>(indices.0, table.as_ptr().cast()) })
    }

    #[inline(always)]
    fn shift_pair([low, high]: [Self; 2], shift: Self) -> Self {
        low >> shift | high >> (shift - 32)
    }
}

impl Lanes for Register {
    #[inline(always)]
    fn select<const N: usize>(self, table: &[u32; N]) -> Self {
        let halves = table.as_chunks::<LANES>().0;
        intrinsic!(_mm512_permutex2var_epi32, halves[0].into(), self, halves[N / LANES - 1].into())
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        intrinsic!(_mm512_max_epu32, self, other)
    }

    #[inline(always)]
    fn below(self, other: impl Into<Self>) -> Mask {
        // SAFETY: see the module's comment.
        unsafe { _mm512_cmplt_epu32_mask(self.0, other.into().0) }
    }

    #[inline(always)]
    fn of_mask(mask: Mask) -> Self {
        // SAFETY: see the module's comment.
        Register(unsafe { _mm512_maskz_set1_epi32(mask, 1) })
    }

    #[inline(always)]
    fn compress(self, mask: Mask, packed: &mut Array) {
        // SAFETY: see the module's comment.
        *packed = Register(unsafe { _mm512_mask_compress_epi32(self.0, mask, self.0) }).into();
    }

    #[inline(always)]
    fn gather_pairs(self, table: &[u32]) -> [Self; 2] {
        let indices = intrinsic!(_mm512_min_epu32, self, last(&table[1..]).into());
        // SAFETY: no index is above the last but one.
        unsafe {
            let ([low, high], table) =
                (transmute::<Register, [__m256i; 2]>(indices), table.as_ptr().cast());
            unzip(_mm512_i32gather_epi64::<4>(low, table), _mm512_i32gather_epi64::<4>(high, table))
        }
    }

    #[inline(always)]
    fn locate<'a>(self, slices: &Slices<'a>, which: Self) -> Entries<'a> {
        let lasts = intrinsic!(_mm512_permutexvar_epi32, which, slices.lasts.into());
        let indices = intrinsic!(_mm512_min_epu32, self, lasts);
        // SAFETY: each address is a slice's start, which `Slices::new` exposed, plus an index that is
        // no more than its last. The slices live for `'a`.
        unsafe {
            let [low, high] = transmute::<[usize; LANES], [__m512i; 2]>(slices.starts);
            let [which, indices] = transmute::<[Register; 2], [[__m256i; 2]; 2]>([which, indices]);
            let mut addresses = [low; 2];
            for half in 0..2 {
                let start =
                    _mm512_permutex2var_epi64(low, _mm512_cvtepu32_epi64(which[half]), high);
                let offset = _mm512_slli_epi64::<3>(_mm512_cvtepu32_epi64(indices[half]));
                addresses[half] = _mm512_add_epi64(start, offset);
            }
            Entries {
                addresses: transmute::<[__m512i; 2], [usize; LANES]>(addresses),
                slices: PhantomData,
            }
        }
    }

    #[inline(always)]
    fn read(entries: &Entries<'_>) -> [Self; 2] {
        // SAFETY: every address is that of a pair that is still borrowed.
        unsafe {
            let [low, high] = transmute::<[usize; LANES], [__m512i; 2]>(entries.addresses);
            let nowhere = std::ptr::null();
            unzip(
                _mm512_i64gather_epi64::<1>(low, nowhere),
                _mm512_i64gather_epi64::<1>(high, nowhere),
            )
        }
    }
}

/// The first and the second numbers of the pairs in two registers.
#[inline(always)]
fn unzip(low: __m512i, high: __m512i) -> [Register; 2] {
    let (low, high, firsts) = (Register(low), Register(high), Register::from(LANE_NUMBERS) << 1);
    [
        intrinsic!(_mm512_permutex2var_epi32, low, firsts, high),
        intrinsic!(_mm512_permutex2var_epi32, low, firsts + 1, high),
    ]
}
