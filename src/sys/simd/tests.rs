use std::array;

use super::*;
use crate::sys::bits::ones;

/// Compares every operation with the same on each lane alone.
struct Check(u64);

fn each(lane: impl FnMut(usize) -> u32) -> Array {
    array::from_fn(lane)
}

fn entry<T: Copy>(table: &[T], index: u32) -> T {
    table[(index as usize).min(table.len() - 1)]
}

impl Kernel for Check {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let mut rng = fastrand::Rng::with_seed(self.0);
        let (a, b, small) = (each(|_| rng.u32(..)), each(|_| rng.u32(..)), each(|_| rng.u32(..40)));
        let table: [u32; 2 * LANES] = array::from_fn(|_| rng.u32(..));
        let (x, y, n, mask) = (V::from(a), V::from(b), V::from(small), rng.u16(..));
        let slices: [&[[u32; 2]]; LANES] = array::from_fn(|at| &table.as_chunks().0[at / 2..=at]);
        let pair = |at: usize| entry(slices[a[at] as usize % LANES], small[at]);
        let located = V::read(&n.locate(&Slices::new(slices), x));
        let pairs = [
            (
                (x + y) * y - 7,
                each(|at| a[at].wrapping_add(b[at]).wrapping_mul(b[at]).wrapping_sub(7)),
            ),
            (x & y | n ^ x, each(|at| a[at] & b[at] | small[at] ^ a[at])),
            (x << n, each(|at| a[at].unbounded_shl(small[at]))),
            (x >> n, each(|at| a[at].unbounded_shr(small[at]))),
            (x.count_ones(), a.map(u32::count_ones)),
            (x.max(y), each(|at| a[at].max(b[at]))),
            (V::of_mask(x.below(y)), each(|at| (a[at] < b[at]).into())),
            (n.gather(&table[..20]), each(|at| entry(&table[..20], small[at]))),
            (x.select(&table), a.map(|index| table[index as usize % 32])),
            (x.select(&b), a.map(|index| b[index as usize % LANES])),
            (n.gather_pairs(&table)[0], small.map(|index| entry(&table[..31], index))),
            (n.gather_pairs(&table)[1], small.map(|index| entry(&table[1..], index))),
            (V::shift_pair([x, y], n), each(|at| u32::shift_pair([a[at], b[at]], small[at]))),
            (located[0], each(|at| pair(at)[0])),
            (located[1], each(|at| pair(at)[1])),
        ];
        for (number, (vector, expected)) in pairs.into_iter().enumerate() {
            assert_eq!(Into::<Array>::into(vector), expected, "operation {number}");
        }
        let mut packed = [0; LANES];
        x.compress(mask, &mut packed);
        assert!(ones(mask).zip(packed).all(|(lane, number)| a[lane] == number));
    }
}

#[test]
fn every_kind_of_vector_agrees_with_plain_numbers() {
    for seed in 0..200 {
        run(Check(seed));
        Check(seed).run::<Portable>();
        #[cfg(target_arch = "x86_64")]
        if avx2::is_supported() {
            // SAFETY: the features were just detected.
            unsafe { avx2::run(Check(seed)) };
        }
    }
}
