//! Vectors in pairs of AVX2 registers.
//!
//! [`Registers`] is private, and is named only in [`run`]. So its methods run only on a processor that
//! has these features, which is all that the intrinsics need unless a comment says more.

use std::{arch::x86_64::*, mem::transmute};

use super::*;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("bmi2")
}

#[target_feature(enable = "avx2,popcnt,bmi2")]
pub fn run(kernel: impl Kernel) {
    kernel.run::<Registers>();
}

/// The first eight lanes, and the last eight.
#[derive(Clone, Copy)]
struct Registers([__m256i; 2]);

/// Applies a function of registers to each half of some vectors.
macro_rules! each_half {
    ($with:expr, $($vector:expr),+) => {
        // SAFETY: see the module's comment.
        Registers(unsafe {
            [$with($(Registers::half($vector, 0)),+), $with($(Registers::half($vector, 1)),+)]
        })
    };
}

operators! {
    Registers, each_half,
    Add add _mm256_add_epi32,
    Sub sub _mm256_sub_epi32,
    Mul mul _mm256_mullo_epi32,
    BitAnd bitand _mm256_and_si256,
    BitOr bitor _mm256_or_si256,
    BitXor bitxor _mm256_xor_si256,
    Shl shl _mm256_sllv_epi32,
    Shr shr _mm256_srlv_epi32,
}

impl Registers {
    #[inline(always)]
    fn half(self, index: usize) -> __m256i {
        self.0[index]
    }

    /// `set`'s lanes where this vector has `bit`, and `clear`'s elsewhere.
    #[inline(always)]
    fn choose(self, bit: u32, clear: Self, set: Self) -> Self {
        let signs = self << (31 - bit);
        each_half!(blend, clear, set, signs)
    }

    /// The entries of `table` at these indices, modulo its length.
    #[inline(always)]
    fn select_among(self, table: Array) -> Self {
        let [low, high] = Registers::from(table).0;
        let low = each_half!(_mm256_permutevar8x32_epi32, Registers([low; 2]), self);
        let high = each_half!(_mm256_permutevar8x32_epi32, Registers([high; 2]), self);
        self.choose(3, low, high)
    }

    /// 64-bit numbers made of these low halves and `high`'s, in the order that [`unzip`] undoes.
    #[inline(always)]
    fn zip(self, high: Self) -> [Self; 2] {
        [
            each_half!(_mm256_unpacklo_epi32, self, high),
            each_half!(_mm256_unpackhi_epi32, self, high),
        ]
    }
}

/// The low and the high halves of 64-bit numbers.
#[inline(always)]
fn unzip([first, second]: [Registers; 2]) -> [Registers; 2] {
    [
        each_half!(shuffle::<0b10_00_10_00>, first, second),
        each_half!(shuffle::<0b11_01_11_01>, first, second),
    ]
}

#[inline(always)]
unsafe fn shuffle<const ORDER: i32>(a: __m256i, b: __m256i) -> __m256i {
    // SAFETY: see the module's comment.
    unsafe {
        _mm256_castps_si256(_mm256_shuffle_ps::<ORDER>(
            _mm256_castsi256_ps(a),
            _mm256_castsi256_ps(b),
        ))
    }
}

#[inline(always)]
unsafe fn blend(clear: __m256i, set: __m256i, signs: __m256i) -> __m256i {
    // SAFETY: see the module's comment.
    unsafe {
        let [clear, set, signs] = transmute::<[__m256i; 3], [__m256; 3]>([clear, set, signs]);
        _mm256_castps_si256(_mm256_blendv_ps(clear, set, signs))
    }
}

impl From<u32> for Registers {
    #[inline(always)]
    fn from(number: u32) -> Self {
        [number; LANES].into()
    }
}

impl From<Array> for Registers {
    #[inline(always)]
    fn from(numbers: Array) -> Self {
        Registers(bytemuck::cast(numbers))
    }
}

impl From<Registers> for Array {
    #[inline(always)]
    fn from(vector: Registers) -> Self {
        bytemuck::cast(vector.0)
    }
}

impl Word for Registers {
    #[inline(always)]
    fn count_ones(self) -> Self {
        const OF_NIBBLES: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let table = Registers(bytemuck::cast([OF_NIBBLES; 4]));
        let (low, high) = (self & 0x0f0f_0f0f, self >> 4 & 0x0f0f_0f0f);
        let of_bytes = each_half!(_mm256_shuffle_epi8, table, low)
            + each_half!(_mm256_shuffle_epi8, table, high);
        (of_bytes * 0x0101_0101) >> 24
    }

    #[inline(always)]
    fn gather(self, table: &[u32]) -> Self {
        let ([low, high], table) =
            (each_half!(_mm256_min_epu32, self, last(table).into()).0, table.as_ptr().cast());
        // SAFETY: no index is above the last.
        Registers(unsafe {
            [_mm256_i32gather_epi32::<4>(table, low), _mm256_i32gather_epi32::<4>(table, high)]
        })
    }

    #[inline(always)]
    fn shift_pair([low, high]: [Self; 2], shift: Self) -> Self {
        shift.choose(5, low, high) >> (shift & 31)
    }
}

impl Lanes for Registers {
    #[inline(always)]
    fn select<const N: usize>(self, table: &[u32; N]) -> Self {
        let tables = table.as_chunks().0;
        self.choose(4, self.select_among(tables[0]), self.select_among(tables[N / LANES - 1]))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        each_half!(_mm256_max_epu32, self, other)
    }

    #[inline(always)]
    fn below(self, other: impl Into<Self>) -> Mask {
        let most = self.max(other.into());
        let [low, high] = each_half!(_mm256_cmpeq_epi32, self, most).0;
        // SAFETY: see the module's comment.
        unsafe {
            let low = _mm256_movemask_ps(_mm256_castsi256_ps(low));
            !(low | _mm256_movemask_ps(_mm256_castsi256_ps(high)) << 8) as Mask
        }
    }

    #[inline(always)]
    fn compress(self, mask: Mask, packed: &mut Array) {
        let masks = mask.to_le_bytes();
        let lists = [LANE_LISTS[masks[0] as usize], LANE_LISTS[masks[1] as usize]];
        let lists = Registers(bytemuck::cast(lists));
        let halves: Array = each_half!(_mm256_permutevar8x32_epi32, self, lists).into();
        packed[..8].copy_from_slice(&halves[..8]);
        packed[masks[0].count_ones() as usize..][..8].copy_from_slice(&halves[8..]);
    }

    #[inline(always)]
    fn gather_pairs(self, table: &[u32]) -> [Self; 2] {
        let indices: Array = each_half!(_mm256_min_epu32, self, last(&table[1..]).into()).into();
        let (indices, mut pairs) = (std::hint::black_box(&indices), [0u64; LANES]);
        for (pair, lane) in pairs.iter_mut().zip(ZIPPED) {
            // SAFETY: no index is above the last but one.
            *pair = unsafe {
                table.as_ptr().add(indices[lane] as usize).cast::<u64>().read_unaligned()
            };
        }
        unzip_pairs(pairs)
    }

    #[inline(always)]
    fn locate<'a>(self, slices: &Slices<'a>, which: Self) -> Entries<'a> {
        let indices = each_half!(_mm256_min_epu32, self, which.select(&slices.lasts));
        let [low, high] = &slices.halves;
        let starts = which.select(low).zip(which.select(high));
        let offsets = (indices << 3).zip(indices >> 29);
        let addresses = [
            each_half!(_mm256_add_epi64, starts[0], offsets[0]).0,
            each_half!(_mm256_add_epi64, starts[1], offsets[1]).0,
        ];
        Entries { addresses: bytemuck::cast(addresses), slices: PhantomData }
    }

    #[inline(always)]
    fn read(entries: &Entries<'_>) -> [Self; 2] {
        let mut pairs = [0; LANES];
        for (at, pair) in pairs.iter_mut().enumerate() {
            *pair = bytemuck::cast(*entries.get(at));
        }
        unzip_pairs(pairs)
    }
}

/// The lane of each number that [`Registers::zip`] makes.
const ZIPPED: [usize; LANES] = [0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15];

#[inline(always)]
fn unzip_pairs(pairs: [u64; LANES]) -> [Registers; 2] {
    let [first, second] = bytemuck::cast(pairs);
    unzip([Registers(first), Registers(second)])
}
