//! Vectors of bytes, as wide as the processor has. They are spelled out because the compiler's own choice for the same
//! loops varies tenfold in speed from one small change to the next.

#![allow(unsafe_code)]

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// The most lanes of any vector.
pub(super) const MOST_LANES: usize = 32;

/// Unsigned bytes, side by side.
pub(super) trait Lanes: Copy {
    const COUNT: usize = size_of::<Self>();

    /// The first [`COUNT`](Self::COUNT) of these bytes.
    fn load(bytes: &[u8; MOST_LANES]) -> Self;

    /// The least byte.
    fn least(self) -> u8;

    fn min(self, other: Self) -> Self;

    fn max(self, other: Self) -> Self;

    fn xor(self, other: Self) -> Self;

    /// 255 where they are equal, and 0 elsewhere.
    fn equals(self, other: Self) -> Self;

    #[inline(always)]
    fn splat(byte: u8) -> Self {
        Self::load(&[byte; MOST_LANES])
    }

    #[inline(always)]
    fn not(self) -> Self {
        self.xor(Self::splat(u8::MAX))
    }

    /// 255 where it is at most `other`, and 0 elsewhere.
    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        self.equals(self.min(other))
    }
}

/// Work that can be done with vectors of any width.
pub(super) trait OnLanes {
    type Output;

    /// Mark it `#[inline(always)]`, with all that it calls.
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Does `work` with the widest vectors that may be used.
#[inline(always)]
pub(super) fn on_widest<W: OnLanes>(work: W) -> W::Output {
    crate::game::dispatch(
        work,
        #[inline(always)]
        |work| work.run::<Avx2>(),
        #[inline(always)]
        |work| work.run::<Baseline>(),
    )
}

#[cfg(not(target_arch = "x86_64"))]
type Avx2 = Baseline;

macro_rules! lanes {
    ($name:ident($vector:ty): $($method:ident = $instruction:expr),*) => {
        #[derive(Clone, Copy)]
        struct $name($vector);

        // SAFETY, for all of these: a vector is plain bytes, at most `MOST_LANES` of them. The processor has the
        // instructions, since `on_widest` is the only way to a private type.
        #[allow(unused_unsafe, clippy::undocumented_unsafe_blocks)]
        impl Lanes for $name {
            #[inline(always)]
            fn load(bytes: &[u8; MOST_LANES]) -> Self {
                Self(unsafe { bytes.as_ptr().cast::<$vector>().read_unaligned() })
            }

            #[inline(always)]
            fn least(self) -> u8 {
                let bytes: [u8; size_of::<$vector>()] = unsafe { std::mem::transmute(self) };
                bytes.into_iter().fold(u8::MAX, Ord::min)
            }

            $(#[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(unsafe { $instruction(self.0, other.0) })
            })*
        }
    };
}

#[cfg(target_arch = "x86_64")]
lanes!(Avx2(__m256i): min = _mm256_min_epu8, max = _mm256_max_epu8, xor = _mm256_xor_si256, equals = _mm256_cmpeq_epi8);
#[cfg(target_arch = "x86_64")]
lanes!(Baseline(__m128i): min = _mm_min_epu8, max = _mm_max_epu8, xor = _mm_xor_si128, equals = _mm_cmpeq_epi8);
#[cfg(target_arch = "aarch64")]
lanes!(Baseline(uint8x16_t): min = vminq_u8, max = vmaxq_u8, xor = veorq_u8, equals = vceqq_u8);
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
lanes!(Baseline(u8): min = Ord::min, max = Ord::max, xor = |a, b| a ^ b, equals = |a, b| u8::MAX * u8::from(a == b));

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Stream;

    struct Compare([[u8; MOST_LANES]; 2]);

    impl OnLanes for &Compare {
        type Output = ();

        fn run<L: Lanes>(self) {
            let [one, other] = self.0.each_ref().map(L::load);
            let least =
                |combine: fn(u8, u8) -> u8| (0..L::COUNT).map(|i| combine(self.0[0][i], self.0[1][i])).min();
            assert_eq!(Some(one.min(other).least()), least(u8::min));
            assert_eq!(Some(one.max(other).not().least()), least(|one, other| !one.max(other)));
            assert_eq!(
                Some(one.at_most(other).max(one).least()),
                least(|one, other| if one <= other { 255 } else { one })
            );
        }
    }

    #[test]
    fn vectors_of_each_width_equal_their_bytes() {
        let mut stream = Stream::new(1);
        for _ in 0..500 {
            let compare = Compare([(); 2].map(|()| std::array::from_fn(|_| stream.below(256) as u8)));
            on_widest(&compare);
            (&compare).run::<Baseline>();
        }
    }
}
