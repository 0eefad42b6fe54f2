//! A set of cells, in as many words as a board needs.

use std::ops::{BitAnd, BitOr, Sub};

use super::simd::vectorised;
use super::stream::mix;

/// Does a loop over `W` words: in line if they are few. Inlining long ones too would add much to the build.
#[inline(always)]
fn over_words<const W: usize, T>(work: impl FnOnce() -> T) -> T {
    if W <= 4 { work() } else { vectorised(work) }
}

/// Bit `n` stands for the cell that its user numbers `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cells<const W: usize>([u64; W]);

impl<const W: usize> Cells<W> {
    pub const NONE: Self = Self([0; W]);
    pub const ALL: Self = Self([u64::MAX; W]);

    /// Does a node of a search on such sets with the processor's wider instructions, unless they are too large to be
    /// worth compiling it twice.
    #[inline(always)]
    pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
        if const { W <= 4 } { vectorised(work) } else { work() }
    }

    /// Does a large step of such a node. On the largest sets it is not inlined, since each copy would take seconds to compile.
    #[inline(always)]
    pub fn outlined<T>(work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        fn call<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if const { W <= 4 } { work() } else { call(work) }
    }

    #[inline(always)]
    pub fn only(cell: usize) -> Self {
        let mut words = [0; W];
        words[cell / 64 % W] = 1 << (cell % 64);
        Self(words)
    }

    #[inline(always)]
    pub fn has(self, cell: usize) -> bool {
        self.0[cell / 64 % W] >> (cell % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    #[inline(always)]
    pub fn holds(self, other: Self) -> bool {
        self & other == other
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        over_words::<W, _>(
            #[inline(always)]
            || self.0.iter().map(|word| word.count_ones() as usize).sum(),
        )
    }

    #[inline(always)]
    pub fn has_at_most(self, most: usize) -> bool {
        match self.0[..] {
            [word] if most <= 2 => (0..most).fold(word, |word, _| word & word.wrapping_sub(1)) == 0,
            _ => self.len() <= most,
        }
    }

    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        let mut word = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while *self.0.get(word)? == 0 {
                    word += 1;
                }
                let bit = self.0[word].trailing_zeros() as usize;
                self.0[word] &= self.0[word] - 1;
                Some(64 * word + bit)
            },
        )
    }

    #[inline(always)]
    pub fn hash(self, salt: u64) -> u64 {
        self.0.into_iter().fold(salt, mix)
    }

    /// One word that [`unpacked`](Self::unpacked) turns into these cells or more.
    #[inline(always)]
    pub fn packed(self) -> u64 {
        self.0.into_iter().fold(0, |all, word| all | word)
    }

    #[inline(always)]
    pub fn unpacked(word: u64) -> Self {
        Self([word; W])
    }

    /// The difference of the two as numbers.
    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        let mut borrow = false;
        self.zip(other, |own, other| {
            let difference;
            (difference, borrow) = own.borrowing_sub(other, borrow);
            difference
        })
    }

    /// Each cell's number raised by `step`, which is from 1 to 63.
    #[inline(always)]
    pub fn raised(self, step: u64) -> Self {
        Self::of_words(
            #[inline(always)]
            |i| self.0[i] << step | if i > 0 { self.0[i - 1] >> (64 - step) } else { 0 },
        )
    }

    /// Each cell's number lowered by `step`, which is from 1 to 63.
    #[inline(always)]
    pub fn lowered(self, step: u64) -> Self {
        Self::of_words(
            #[inline(always)]
            |i| self.0[i] >> step | if i + 1 < W { self.0[i + 1] << (64 - step) } else { 0 },
        )
    }

    #[inline(always)]
    fn zip(self, other: Self, mut combine: impl FnMut(u64, u64) -> u64) -> Self {
        Self::of_words(
            #[inline(always)]
            |i| combine(self.0[i], other.0[i]),
        )
    }

    #[inline(always)]
    fn of_words(mut word: impl FnMut(usize) -> u64) -> Self {
        over_words::<W, _>(
            #[inline(always)]
            || {
                let mut words = [0; W];
                for (i, slot) in words.iter_mut().enumerate() {
                    *slot = word(i);
                }
                Self(words)
            },
        )
    }
}

impl<const W: usize> BitAnd for Cells<W> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl<const W: usize> BitOr for Cells<W> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl<const W: usize> Sub for Cells<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

impl<const W: usize> FromIterator<usize> for Cells<W> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = usize>>(cells: I) -> Self {
        cells.into_iter().fold(Self::NONE, |all, cell| all | Self::only(cell))
    }
}
