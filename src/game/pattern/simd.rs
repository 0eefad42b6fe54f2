//! The vector paths of the patterns, each with its portable twin: the keys of a stone's neighbours, and the cells of
//! the highest merit in a block of scores.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

use crate::game::{MAX_CELLS, MAX_SIDE};

/// The cells within some reach of a stone on one line, which is at most 5.
#[derive(Clone)]
pub(super) struct Neighbours {
    reach: u32,
    /// Where each neighbour's own neighbours begin. The stone itself is passed over.
    shifts: [u32; 16],
    /// The bits of the neighbours before the stone, and of those after it.
    halves: [u32; 2],
}

impl Neighbours {
    pub fn new(reach: u32) -> Self {
        let shifts = std::array::from_fn(|neighbour| neighbour as u32 + u32::from(neighbour as u32 >= reach));
        let half = (1 << reach) - 1;
        Self { reach, shifts, halves: [half, half << reach] }
    }

    #[inline(always)]
    pub fn without_centre(&self, cells: u32) -> u32 {
        cells & self.halves[0] | cells >> 1 & self.halves[1]
    }

    /// Gives each neighbour in each direction its key: a bit for each of its own neighbours that is black, and above
    /// those for each white one. `around` has black's and white's cells within twice the reach of the stone.
    #[inline(always)]
    pub fn fill_keys(&self, around: &[[u32; 2]; 4], keys: &mut [[u32; 16]; 4]) {
        #[cfg(target_arch = "x86_64")]
        if *crate::game::HAS_AVX2 {
            // SAFETY: AVX2 has just been detected.
            return unsafe { self.keys_with_avx2(around, keys) };
        }
        self.portable_keys(around, keys);
    }

    #[inline(never)]
    fn portable_keys(&self, around: &[[u32; 2]; 4], keys: &mut [[u32; 16]; 4]) {
        for first in (0..2 * self.reach as usize).step_by(4) {
            for (&[black, white], keys) in around.iter().zip(&mut *keys) {
                for neighbour in first..first + 4 {
                    let of = |stones: u32| self.without_centre(stones >> self.shifts[neighbour % 16]);
                    keys[neighbour % 16] = of(black) | of(white) << (2 * self.reach);
                }
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    #[target_feature(enable = "avx2")]
    fn keys_with_avx2(&self, around: &[[u32; 2]; 4], keys: &mut [[u32; 16]; 4]) {
        let before = _mm256_set1_epi32(self.halves[0] as i32);
        let after = _mm256_set1_epi32(self.halves[1] as i32);
        let width = _mm256_set1_epi32(2 * self.reach as i32);
        for eighth in 0..1 + usize::from(self.reach > 4) {
            // SAFETY: both types are plain bits of the same size.
            let shifts = unsafe { transmute::<[u32; 8], __m256i>(self.shifts.as_chunks().0[eighth]) };
            let of = |stones: u32| {
                let cells = _mm256_srlv_epi32(_mm256_set1_epi32(stones as i32), shifts);
                _mm256_or_si256(
                    _mm256_and_si256(cells, before),
                    _mm256_and_si256(_mm256_srli_epi32::<1>(cells), after),
                )
            };
            for (&[black, white], keys) in around.iter().zip(&mut *keys) {
                let eight = _mm256_or_si256(of(black), _mm256_sllv_epi32(of(white), width));
                // SAFETY: as above.
                keys.as_chunks_mut().0[eighth] = unsafe { transmute::<__m256i, [u32; 8]>(eight) };
            }
        }
    }
}

/// The rows and the columns of a block.
pub(super) const BLOCK: usize = 16;

/// The weights of attack and defence, as fractions of 2^16 that sum to under 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blend([u16; 2]);

impl Blend {
    /// `defence` is relative to an attack of 1.
    #[inline]
    pub fn new(defence: f64) -> Self {
        Self([1.0, defence].map(|weight| (weight / (1.0 + defence) * f64::from(u16::MAX)) as u16))
    }
}

/// One block of the mover's scores and the opponent's.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub scores: [&'a [u16; MAX_CELLS]; 2],
    /// Which block, from 0 to 1.
    pub down: usize,
    pub across: usize,
}

/// The highest merit, and for each column a bit for each row that has it.
pub(super) type Highest = (i16, [u16; BLOCK]);

impl Block<'_> {
    /// A merit over `cap` counts as 0.
    #[inline(always)]
    pub fn highest(self, blend: Blend, cap: i16) -> Highest {
        #[cfg(target_arch = "x86_64")]
        if *crate::game::HAS_AVX2 {
            // SAFETY: AVX2 has just been detected.
            return unsafe { self.with_avx2(blend, cap) };
        }
        self.portable(blend, cap)
    }

    #[inline(always)]
    fn row(&self, side: usize, row: usize) -> &[u16; BLOCK] {
        &self.scores[side].as_chunks().0
            [(BLOCK * (self.down % 2) + row) * (MAX_SIDE / BLOCK) + self.across % 2]
    }

    #[inline(never)]
    fn portable(self, Blend(weights): Blend, cap: i16) -> Highest {
        let mut merits = [[0; BLOCK]; BLOCK];
        let mut rows = [0; BLOCK];
        for (row, merits) in merits.iter_mut().enumerate() {
            for (col, merit) in merits.iter_mut().enumerate() {
                let weighed = |side: usize| {
                    ((u32::from(self.row(side, row)[col]) * u32::from(weights[side])) >> 16) as i16
                };
                *merit = Some(weighed(0).wrapping_add(weighed(1))).filter(|&merit| merit <= cap).unwrap_or(0);
            }
        }
        let highest = merits.as_flattened().iter().fold(0, |highest, &merit| merit.max(highest));
        for (row, merits) in merits.iter().enumerate() {
            (0..BLOCK).for_each(|col| rows[col] |= u16::from(merits[col] == highest) << row);
        }
        (highest, rows)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    #[target_feature(enable = "avx2")]
    fn with_avx2(self, Blend([attack, defence]): Blend, cap: i16) -> Highest {
        let attack = _mm256_set1_epi16(attack as i16);
        let defence = _mm256_set1_epi16(defence as i16);
        let zero = _mm256_setzero_si256();
        let mut merits = [zero; BLOCK];
        let mut tops = zero;
        let mut rows = zero;
        // A macro, because in a loop the compiler widens the products to 32 bits.
        macro_rules! weigh {
            ($($row:literal)*) => {$(
                // SAFETY: both types are plain bits of the same size.
                let [own, foe] = unsafe { transmute::<[[u16; BLOCK]; 2], [__m256i; 2]>([*self.row(0, $row), *self.row(1, $row)]) };
                merits[$row] = _mm256_add_epi16(_mm256_mulhi_epu16(own, attack), _mm256_mulhi_epu16(foe, defence));
            )*};
        }
        weigh!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        for merits in &mut merits {
            if cap < i16::MAX {
                *merits = _mm256_andnot_si256(_mm256_cmpgt_epi16(*merits, _mm256_set1_epi16(cap)), *merits);
            }
            tops = _mm256_max_epi16(tops, *merits);
        }
        // There is an instruction for the least of eight, but none for the greatest.
        let tops = _mm_max_epi16(_mm256_castsi256_si128(tops), _mm256_extracti128_si256::<1>(tops));
        let ones = _mm_set1_epi16(-1);
        let highest =
            _mm256_broadcastw_epi16(_mm_xor_si128(_mm_minpos_epu16(_mm_xor_si128(tops, ones)), ones));
        for (row, &merits) in merits.iter().enumerate() {
            rows = _mm256_or_si256(
                rows,
                _mm256_and_si256(_mm256_cmpeq_epi16(merits, highest), _mm256_set1_epi16(1 << row)),
            );
        }
        // SAFETY: both types are plain bits of the same size.
        (_mm256_cvtsi256_si32(highest) as i16, unsafe { transmute::<__m256i, [u16; BLOCK]>(rows) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Stream;

    #[test]
    fn the_vector_paths_equal_the_portable_ones() {
        let mut stream = Stream::new(1);
        for case in 0..200 {
            let scores = [(); 2].map(|()| std::array::from_fn(|_| (stream.below(9) << (case % 13)) as u16));
            let block = Block { scores: scores.each_ref(), down: case % 2, across: case / 2 % 2 };
            let blend = Blend::new(case as f64 / 50.0);
            let cap = [i16::MAX, 40][case / 100];
            let around = [(); 4].map(|()| [(); 2].map(|()| stream.word() as u32));
            let reach = 2 + case % 4;
            let mut keys = [[[0; 16]; 4]; 2];
            Neighbours::new(reach as u32).fill_keys(&around, &mut keys[0]);
            Neighbours::new(reach as u32).portable_keys(&around, &mut keys[1]);
            assert!((0..4).all(|line| keys[0][line][..2 * reach] == keys[1][line][..2 * reach]));
            assert_eq!(block.highest(blend, cap), block.portable(blend, cap));
        }
    }
}
