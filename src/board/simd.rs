//! Runs code with the processor's wider instructions, where it has them.

#![allow(unsafe_code)]

/// Whether this processor has AVX2 and its companions, and `KINAROW_NO_SIMD` does not forbid them.
#[cfg(target_arch = "x86_64")]
pub(crate) static HAS_AVX2: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
    std::env::var_os("KINAROW_NO_SIMD").is_none_or(|value| value.is_empty() || value == "0")
        && is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
});

/// Does `work`, which is compiled twice: for AVX2, and as its own portable twin. That reaches only what is inlined
/// into it, so mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn portable<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    #[cfg(target_arch = "x86_64")]
    if *HAS_AVX2 {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: each of those features has just been detected.
        return unsafe { with_avx2(work) };
    }
    portable(work)
}
