//! Bit iteration, and choosing the processor's fastest instructions at run time.

/// The indices of a word's set bits, lowest first.
#[inline(always)]
pub fn ones(word: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let mut word = word.into();
    std::iter::from_fn(move || {
        let index = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(index)
    })
}

/// Returns the result of `work` compiled for these x86 features, if the processor has them all.
macro_rules! return_if_supported {
    ($work:ident, $($feature:tt),+) => {
        #[cfg(target_arch = "x86_64")]
        {
            $(#[target_feature(enable = $feature)])+
            fn compiled<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            if $(is_x86_feature_detected!($feature))&&+ && !is_portable() {
                // SAFETY: the features were just detected. Without them, counting bits alone takes
                // a dozen instructions, twice in every table look-up.
                return unsafe { compiled($work) };
            }
        }
    };
}

/// Runs `work` compiled for POPCNT, BMI and AVX2 where the processor has them, and as it is elsewhere.
///
/// Only what is inlined into `work` gains, so mark the closure and its hot callees `#[inline(always)]`.
/// Both forms come from the same source, and so give the same result.
#[inline(always)]
pub fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    return_if_supported!(work, "popcnt", "bmi1", "bmi2", "avx2");
    work()
}

/// Like [`accelerated`], but with AVX-512 where the processor has it.
///
/// The 64 cells of a neural network's board then fit in one register, and beam search runs about a
/// third faster.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    return_if_supported!(work, "popcnt", "bmi1", "bmi2", "avx512bw", "avx512vl");
    accelerated(work)
}

/// Whether a test has asked for no special instructions on this thread.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn is_portable() -> bool {
    #[cfg(test)]
    return PORTABLE.get();
    #[cfg(not(test))]
    false
}

/// Runs `work` with no special instructions.
#[cfg(test)]
pub fn portably<T>(work: impl FnOnce() -> T) -> T {
    PORTABLE.set(true);
    let result = work();
    PORTABLE.set(false);
    result
}

#[cfg(test)]
thread_local! {
    /// Makes [`accelerated`] and [`vectorized`] take the portable path on this thread.
    pub static PORTABLE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}
