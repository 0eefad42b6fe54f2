use std::ops::{BitAnd, BitOr, Sub};

use crate::board::{bits, mix};

/// A set of a board's cells, numbered row by row, in `W` words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cells<const W: usize>([u64; W]);

impl<const W: usize> Cells<W> {
    pub const NONE: Self = Self([0; W]);
    pub const ALL: Self = Self([u64::MAX; W]);

    #[inline]
    pub fn only(cell: usize) -> Self {
        let mut words = [0; W];
        words[cell / 64 % W] = 1 << (cell % 64);
        Self(words)
    }

    #[inline]
    pub fn has(self, cell: usize) -> bool {
        self.0[cell / 64 % W] >> (cell % 64) & 1 == 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    #[inline]
    pub fn holds(self, other: Self) -> bool {
        self & other == other
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Quicker than counting, where the processor may have no instruction for that.
    #[inline]
    pub fn has_at_most(self, most: usize) -> bool {
        match self.0[..] {
            [word] if most <= 2 => (0..most).fold(word, |word, _| word & word.wrapping_sub(1)) == 0,
            _ => self.len() <= most,
        }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..W).flat_map(move |word| bits(self.0[word]).map(move |bit| 64 * word + bit))
    }

    #[inline]
    pub fn hash(self, salt: u64) -> u64 {
        self.0.into_iter().fold(salt, mix)
    }

    /// One word that [`unpacked`](Self::unpacked) turns into these cells or more.
    #[inline]
    pub fn packed(self) -> u64 {
        self.0.into_iter().fold(0, |all, word| all | word)
    }

    #[inline]
    pub fn unpacked(word: u64) -> Self {
        Self([word; W])
    }

    #[inline]
    fn zip(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = combine(*own, other));
        self
    }
}

impl<const W: usize> BitAnd for Cells<W> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl<const W: usize> BitOr for Cells<W> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl<const W: usize> Sub for Cells<W> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}
