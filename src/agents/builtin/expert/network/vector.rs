//! Sixteen 16-bit numbers side by side: in an AVX2 register, or in an array that gives the same results.

#![allow(unsafe_code)]

use std::array;
#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

pub(super) const LANES: usize = 16;

/// A vector in memory. As a [`Vector`] it is the portable one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub(super) struct Lanes(pub [i16; LANES]);

/// Sums wrap around unless they are said to saturate.
pub(super) trait Vector: Copy {
    fn load(lanes: &Lanes) -> Self;

    fn store(self) -> Lanes;

    fn add(self, other: Self) -> Self;

    fn sub(self, other: Self) -> Self;

    fn saturating_add(self, other: Self) -> Self;

    fn max(self, other: Self) -> Self;

    /// The products as fractions of 2^15, rounded.
    fn scale(self, other: Self) -> Self;

    fn dot(self, other: Self) -> i32;

    /// Adds to each sum the inputs times its weights, which come in pairs for pairs of inputs. `N` is 16 or 32.
    fn add_products<const N: usize>(sums: &mut [i32; N], inputs: &[Lanes], weights: &[[[i16; 2]; N]]);

    /// A bit for each of the words that differ.
    fn differences(one: &[u64; 16], other: &[u64; 16]) -> u16;

    #[inline(always)]
    fn splat(number: i16) -> Self {
        Self::load(&Lanes([number; LANES]))
    }
}

/// Work that can be done with either kind of vector.
pub(super) trait OnVectors {
    type Output;

    /// Mark it `#[inline(always)]`, with all that it calls.
    fn run<V: Vector>(self) -> Self::Output;
}

/// Does `work` with AVX2, if that may be used.
#[inline(always)]
pub(super) fn on_fastest<W: OnVectors>(work: W) -> W::Output {
    crate::game::dispatch(
        work,
        #[inline(always)]
        |work| work.run::<Avx2>(),
        #[inline(always)]
        |work| work.run::<Lanes>(),
    )
}

impl Lanes {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(i16, i16) -> i16) -> Self {
        Self(array::from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }
}

impl Vector for Lanes {
    #[inline(always)]
    fn load(lanes: &Lanes) -> Self {
        *lanes
    }

    #[inline(always)]
    fn store(self) -> Lanes {
        self
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, i16::wrapping_add)
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, i16::wrapping_sub)
    }

    #[inline(always)]
    fn saturating_add(self, other: Self) -> Self {
        self.zip(other, i16::saturating_add)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.zip(other, Ord::max)
    }

    #[inline(always)]
    fn scale(self, other: Self) -> Self {
        self.zip(other, |one, other| ((i32::from(one) * i32::from(other) + (1 << 14)) >> 15) as i16)
    }

    #[inline(always)]
    fn dot(self, other: Self) -> i32 {
        (0..LANES).fold(0, |sum, lane| sum.wrapping_add(i32::from(self.0[lane]) * i32::from(other.0[lane])))
    }

    #[inline(always)]
    fn add_products<const N: usize>(sums: &mut [i32; N], inputs: &[Lanes], weights: &[[[i16; 2]; N]]) {
        for (pair, weights) in inputs.iter().flat_map(|lanes| lanes.0.as_chunks::<2>().0).zip(weights) {
            for (sum, weights) in sums.iter_mut().zip(weights) {
                let product = |i: usize| i32::from(pair[i]) * i32::from(weights[i]);
                *sum = sum.wrapping_add(product(0)).wrapping_add(product(1));
            }
        }
    }

    #[inline(always)]
    fn differences(one: &[u64; 16], other: &[u64; 16]) -> u16 {
        (0..16).fold(0, |bits, word| bits | u16::from(one[word] != other[word]) << word)
    }
}

#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
struct Avx2(__m256i);
#[cfg(not(target_arch = "x86_64"))]
type Avx2 = Lanes;

// SAFETY, for all of these: both vectors are plain bits of the same size. The processor has the instructions, since
// `on_fastest` is the only way to this private type.
#[cfg(target_arch = "x86_64")]
#[allow(clippy::undocumented_unsafe_blocks)]
impl Vector for Avx2 {
    #[inline(always)]
    fn load(lanes: &Lanes) -> Self {
        unsafe { transmute(*lanes) }
    }

    #[inline(always)]
    fn store(self) -> Lanes {
        unsafe { transmute(self) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(unsafe { _mm256_add_epi16(self.0, other.0) })
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(unsafe { _mm256_sub_epi16(self.0, other.0) })
    }

    #[inline(always)]
    fn saturating_add(self, other: Self) -> Self {
        Self(unsafe { _mm256_adds_epi16(self.0, other.0) })
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(unsafe { _mm256_max_epi16(self.0, other.0) })
    }

    #[inline(always)]
    fn scale(self, other: Self) -> Self {
        Self(unsafe { _mm256_mulhrs_epi16(self.0, other.0) })
    }

    #[inline(always)]
    fn dot(self, other: Self) -> i32 {
        unsafe {
            let eight = _mm256_madd_epi16(self.0, other.0);
            let four = _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256::<1>(eight));
            let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
        }
    }

    #[inline(always)]
    fn add_products<const N: usize>(sums: &mut [i32; N], inputs: &[Lanes], weights: &[[[i16; 2]; N]]) {
        unsafe {
            let mut eights = [_mm256_setzero_si256(); 4];
            for (eight, &sums) in eights.iter_mut().zip(sums.as_chunks().0) {
                *eight = transmute::<[i32; 8], __m256i>(sums);
            }
            for (lanes, weights) in inputs.iter().zip(weights.as_chunks::<8>().0) {
                for (&pair, weights) in lanes.0.as_chunks().0.iter().zip(weights) {
                    let pair = _mm256_set1_epi32(transmute::<[i16; 2], i32>(pair));
                    for (eight, &weights) in eights.iter_mut().zip(weights.as_chunks().0) {
                        let weights = transmute::<[[i16; 2]; 8], __m256i>(weights);
                        *eight = _mm256_add_epi32(*eight, _mm256_madd_epi16(pair, weights));
                    }
                }
            }
            for (sums, &eight) in sums.as_chunks_mut().0.iter_mut().zip(&eights) {
                *sums = transmute::<__m256i, [i32; 8]>(eight);
            }
        }
    }

    #[inline(always)]
    fn differences(one: &[u64; 16], other: &[u64; 16]) -> u16 {
        let mut equal = 0;
        for four in 0..4 {
            equal |= unsafe {
                let [one, other] = transmute::<[[u64; 4]; 2], [__m256i; 2]>([
                    one.as_chunks().0[four],
                    other.as_chunks().0[four],
                ]);
                _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(one, other))) << (4 * four)
            };
        }
        !equal as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Stream;

    impl OnVectors for [Lanes; 2] {
        type Output = ([Lanes; 5], i32, [i32; 32], u16);

        fn run<V: Vector>(self) -> Self::Output {
            let [one, other] = self.each_ref().map(V::load);
            let operations = [V::add, V::sub, V::saturating_add, V::max, V::scale];
            let number = |index: usize| self[index / LANES % 2].0[index % LANES];
            let weights: [_; LANES] =
                array::from_fn(|pair| array::from_fn(|sum| [number(pair + sum), number(pair * sum)]));
            let mut sums = array::from_fn(|sum| number(sum).into());
            V::add_products(&mut sums, &self, &weights);
            let [words, others] = self.map(|lanes| lanes.0.map(|number| (number as u64) << 40));
            (
                operations.map(|operation| operation(one, other).store()),
                one.dot(other),
                sums,
                V::differences(&words, &others),
            )
        }
    }

    #[test]
    fn the_fastest_vectors_equal_the_portable_ones() {
        let mut stream = Stream::new(1);
        for _ in 0..1000 {
            let mut number = |_| [i16::MIN, i16::MAX, stream.word() as i16][stream.below(6).min(2)];
            let operands = [(); 2].map(|()| Lanes(array::from_fn(&mut number)));
            assert_eq!(on_fastest(operands), operands.run::<Lanes>());
        }
    }
}
