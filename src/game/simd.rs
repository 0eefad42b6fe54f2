//! Runs code with the processor's wider instructions, where it has them, and gives it hints about memory.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;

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
    dispatch(
        work,
        #[inline(always)]
        |work| work(),
        #[inline(always)]
        |work| work(),
    )
}

/// Gives `work` to `fast`, compiled for AVX2, if that may be used, and otherwise to its `portable` twin.
#[inline(always)]
pub(crate) fn dispatch<W, T>(work: W, fast: impl FnOnce(W) -> T, portable: impl FnOnce(W) -> T) -> T {
    #[inline(never)]
    fn without_avx2<W, T>(work: W, portable: impl FnOnce(W) -> T) -> T {
        portable(work)
    }
    #[cfg(target_arch = "x86_64")]
    if *HAS_AVX2 {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<W, T>(work: W, fast: impl FnOnce(W) -> T) -> T {
            fast(work)
        }
        // SAFETY: each of those features has just been detected.
        return unsafe { with_avx2(work, fast) };
    }
    drop(fast);
    without_avx2(work, portable)
}

/// Starts to fetch `item` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every such processor has SSE, and a prefetch of any address changes nothing that a program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(item.cast());
    }
    let _ = item;
}

/// Memory for a large table, which takes up room only once it is written. It is in huge pages if Linux will give
/// them, since a probe would otherwise wait as long for the address as for the entry.
pub(crate) fn zeroed_words(count: usize) -> Box<[AtomicU64]> {
    // SAFETY: zero is a valid `AtomicU64`.
    let words: Box<[AtomicU64]> = unsafe { Box::new_zeroed_slice(count).assume_init() };
    #[cfg(target_os = "linux")]
    if let Some(pages) = words.get(words.as_ptr().align_offset(2 << 20)..) {
        use rustix::mm::{Advice, madvise};
        // SAFETY: the memory is ours, and this advice leaves its contents alone.
        let _ =
            unsafe { madvise(pages.as_ptr().cast_mut().cast(), size_of_val(pages), Advice::LinuxHugepage) };
    }
    words
}
