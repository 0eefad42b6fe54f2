//! Estimates a position from the patterns of its empty cells, up to revision 2 and for any k that has no network.
//!
//! Each pattern adds a short vector to its side's [`Accumulator`], an NNUE-style accumulator that is updated move by
//! move. A [`Head`], a network with one hidden layer, turns the two sides' accumulators into log-odds.

use std::array;

use crate::game::pattern::{CellPattern, Patterns, Sum, Threat};

/// The first lanes count the cells of each threat from a double three up.
pub(super) const COUNTED: usize = 5;
/// The others hold whatever tuning finds useful.
pub(super) const LEARNED: usize = 11;
pub(super) const LANES: usize = COUNTED + LEARNED;
pub(super) const HIDDEN: usize = 32;
/// A learned lane's fixed-point 1.
pub(super) const UNIT: f32 = 256.0;

pub(crate) type EvalBoard = Patterns<Accumulator>;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(crate) struct Accumulator([i16; LANES]);

impl Accumulator {
    /// One pattern's term.
    pub fn of(pattern: CellPattern, learned: [f32; LEARNED]) -> Self {
        Self(array::from_fn(|lane| match lane.checked_sub(COUNTED) {
            None => i16::from(pattern.threat() as usize == Threat::DoubleThree as usize + lane),
            Some(lane) => (learned[lane] * UNIT).round() as i16,
        }))
    }

    /// The number of cells with exactly this threat, which is a double three or better.
    #[inline]
    pub fn count(&self, threat: Threat) -> i16 {
        self.0[threat as usize - Threat::DoubleThree as usize]
    }

    /// Whether there is a cell that makes a four of any kind.
    #[inline]
    pub(super) fn has_four(&self) -> bool {
        self.count(Threat::Four) | self.count(Threat::FourThree) | self.count(Threat::OpenFour) != 0
    }

    /// The accumulator as the network's input. Past a few, more cells of one threat add nothing.
    #[inline]
    pub fn numbers(&self) -> [f32; LANES] {
        let caps: [i16; LANES] = const { split([2, 6, 2, 2, 1], i16::MAX) };
        let scales: [f32; LANES] = const { split([0.5, 0.2, 0.5, 0.5, 1.0], 1.0 / UNIT) };
        array::from_fn(|lane| f32::from(self.0[lane].min(caps[lane])) * scales[lane])
    }
}

const fn split<T: Copy>(counted: [T; COUNTED], learned: T) -> [T; LANES] {
    let mut lanes = [learned; LANES];
    lanes.split_at_mut(COUNTED).0.copy_from_slice(&counted);
    lanes
}

impl Sum for Accumulator {
    #[inline]
    fn has(&self, threat: Threat) -> bool {
        self.count(threat) != 0
    }

    #[inline]
    fn replace(&mut self, old: &Self, new: &Self) {
        for lane in 0..LANES {
            self.0[lane] = self.0[lane].wrapping_add(new.0[lane]).wrapping_sub(old.0[lane]);
        }
    }
}

/// Its inputs are the lanes of the side to move, then the opponent's.
#[derive(Clone, Default)]
#[repr(C, align(16))]
pub(super) struct Head {
    pub input_biases: [[f32; LANES]; 2],
    pub hidden_weights: [[[f32; HIDDEN]; LANES]; 2],
    pub hidden_biases: [f32; HIDDEN],
    pub output_weights: [f32; HIDDEN],
    pub output_bias: f32,
}

impl Head {
    #[inline]
    pub fn inputs(&self, lanes: [[f32; LANES]; 2]) -> [[f32; LANES]; 2] {
        array::from_fn(|side| {
            array::from_fn(|lane| rectified(lanes[side][lane] + self.input_biases[side][lane]))
        })
    }

    #[inline]
    pub fn hidden(&self, inputs: &[[f32; LANES]; 2]) -> [f32; HIDDEN] {
        let mut sums = self.hidden_biases;
        for (input, weights) in inputs.as_flattened().iter().zip(self.hidden_weights.as_flattened()) {
            for unit in 0..HIDDEN {
                sums[unit] += input * weights[unit];
            }
        }
        sums.map(rectified)
    }

    /// The log-odds that the side to move wins.
    #[inline]
    pub fn output(&self, hidden: &[f32; HIDDEN]) -> f32 {
        // Four running sums make one vector.
        let mut sums = [self.output_bias, 0.0, 0.0, 0.0];
        for (hidden, weights) in hidden.as_chunks::<4>().0.iter().zip(self.output_weights.as_chunks::<4>().0)
        {
            sums = array::from_fn(|i| sums[i] + hidden[i] * weights[i]);
        }
        sums.iter().sum()
    }
}

#[inline]
fn rectified(sum: f32) -> f32 {
    if sum > 0.0 { sum } else { 0.0 }
}
