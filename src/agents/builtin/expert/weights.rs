//! The weights of revisions 1 and 2, and the files that hold them.
//!
//! A pattern has no weights of its own: it has the sum of those of its *factors*, which are its
//! shapes taken one, two and three at a time. So a rare pattern learns from the common ones.

use std::array;
use std::sync::LazyLock;

use super::evaluation::{Head, LEARNED};
use super::policy::{DISTANCES, Policy, THREAT_LEVELS};
use crate::game::Rule;
use crate::game::pattern::{CellPattern, Shape};

/// The shapes that matter when k is at most 5: there are no stubs, and a five is never weighed.
const SHAPES: usize = 12;
const PAIRS: usize = SHAPES * (SHAPES + 1) / 2;
pub(super) const FACTORS: usize = SHAPES + PAIRS + PAIRS * (SHAPES + 2) / 3;
/// The file's fixed-point 1.
const UNIT: f32 = 4096.0;

/// The numbers of a pattern's factors.
fn factors(pattern: CellPattern) -> &'static [usize; 14] {
    static FACTORS_OF: LazyLock<Vec<[usize; 14]>> =
        LazyLock::new(|| CellPattern::all().map(factorise).collect());
    &FACTORS_OF[pattern.index()]
}

fn factorise(pattern: CellPattern) -> [usize; 14] {
    let [a, b, c, d] = pattern.shapes().map(|shape| match shape {
        _ if shape < Shape::Two => shape.min(Shape::OpenOne) as usize,
        _ => shape.min(Shape::OpenFour) as usize - 3,
    });
    let pair = |a: usize, b: usize| SHAPES + a * (a + 1) / 2 + b;
    let triple = |a: usize, b, c| PAIRS + a * (a + 1) * (a + 2) / 6 + pair(b, c);
    let [ab, ac, ad, bc, bd, cd] = [(a, b), (a, c), (a, d), (b, c), (b, d), (c, d)].map(|(a, b)| pair(a, b));
    [a, b, c, d, ab, ac, ad, bc, bd, cd, triple(a, b, c), triple(a, b, d), triple(a, c, d), triple(b, c, d)]
}

/// A row of `N` weights for each factor.
#[derive(Clone)]
pub(super) struct Factors<const N: usize>(pub Vec<[f32; N]>);

impl<const N: usize> Default for Factors<N> {
    fn default() -> Self {
        Self(vec![[0.0; N]; FACTORS])
    }
}

impl<const N: usize> Factors<N> {
    pub fn row(&self, pattern: CellPattern) -> [f32; N] {
        factors(pattern).iter().fold([0.0; N], |sum, &factor| array::from_fn(|i| sum[i] + self.0[factor][i]))
    }
}

/// Weights that can be listed in a fixed order.
trait Numbers: Clone + Default {
    fn numbers(&mut self) -> impl Iterator<Item = &mut f32>;
}

#[derive(Clone, Default)]
pub(super) struct ValueWeights {
    pub lanes: Factors<LEARNED>,
    pub head: Head,
}

/// Open space adds nothing to an evaluation, so that the weights suit a board of any size.
pub(super) fn is_counted(pattern: CellPattern, k: usize) -> bool {
    pattern.shapes()[0] >= if k == 4 { Shape::Three } else { Shape::Two }
}

impl Numbers for ValueWeights {
    fn numbers(&mut self) -> impl Iterator<Item = &mut f32> {
        let Head { input_biases, hidden_weights, hidden_biases, output_weights, output_bias } =
            &mut self.head;
        let parts = [
            self.lanes.0.as_flattened_mut(),
            input_biases.as_flattened_mut(),
            hidden_weights.as_flattened_mut().as_flattened_mut(),
            hidden_biases,
            output_weights,
            std::slice::from_mut(output_bias),
        ];
        parts.into_iter().flatten()
    }
}

/// Each row holds, for each threat level in turn, the mover's term and the opponent's.
#[derive(Clone, Default)]
pub(super) struct PolicyWeights {
    pub patterns: Factors<{ 2 * THREAT_LEVELS }>,
    pub distances: [[f32; 2 * THREAT_LEVELS]; DISTANCES],
}

impl PolicyWeights {
    pub fn tables(&self) -> [Policy; THREAT_LEVELS] {
        let rows = Vec::from_iter(CellPattern::all().map(|pattern| self.patterns.row(pattern)));
        array::from_fn(|threat_level| {
            let pair = |row: [f32; 2 * THREAT_LEVELS]| [row[2 * threat_level], row[2 * threat_level + 1]];
            Policy::new(|pattern| pair(rows[pattern.index()]), |distance| pair(self.distances[distance]))
        })
    }
}

impl Numbers for PolicyWeights {
    fn numbers(&mut self) -> impl Iterator<Item = &mut f32> {
        self.patterns.0.as_flattened_mut().iter_mut().chain(self.distances.as_flattened_mut())
    }
}

/// One rule's weights: a set for each side under renju, and otherwise one that both use.
#[derive(Clone)]
pub(super) struct Weights {
    pub values: Vec<ValueWeights>,
    pub policies: Vec<PolicyWeights>,
}

impl Weights {
    pub fn zero(rule: Rule) -> Self {
        let sets = if rule == Rule::Renju { 2 } else { 1 };
        Self { values: vec![ValueWeights::default(); sets], policies: vec![PolicyWeights::default(); sets] }
    }

    /// Reads one rule's part of a file of little-endian `i16`s, which has its rules in order.
    pub fn read(file: &[u8], rule: Rule) -> Self {
        let before = Rule::ALL[..rule as usize].iter().map(|&rule| Self::zero(rule).numbers().count()).sum();
        let stored = file.as_chunks().0.iter().skip(before);
        let mut weights = Self::zero(rule);
        for (number, &bytes) in weights.numbers().zip(stored) {
            *number = f32::from(i16::from_le_bytes(bytes)) / UNIT;
        }
        weights
    }

    pub fn numbers(&mut self) -> impl Iterator<Item = &mut f32> {
        let values = self.values.iter_mut().flat_map(Numbers::numbers);
        values.chain(self.policies.iter_mut().flat_map(Numbers::numbers))
    }
}
