//! How each cell has fared so far as a move, to add to the policy's logit.

use crate::board::{Cell, MAX_CELLS, Side};

/// The share of the way to a limit that one result moves a cell, for each ply of its depth.
const RATE: f32 = 0.045;
/// The limits, in the policy's fixed point.
const MOST_BONUS: f32 = 150.0;
const MOST_PENALTY: f32 = 90.0;

pub(super) struct History([[i16; MAX_CELLS]; 2]);

impl Default for History {
    fn default() -> Self {
        Self([[0; MAX_CELLS]; 2])
    }
}

impl History {
    #[inline]
    pub fn bonus(&self, side: Side, cell: Cell) -> i32 {
        self.0[side.index()][cell.index()].into()
    }

    /// Credits a move that proved best, at the cost of those tried before it.
    #[inline]
    pub fn learn(&mut self, side: Side, depth: f32, best: Cell, worse: &[Cell]) {
        let (bonuses, rate) = (&mut self.0[side.index()], (RATE * (1.0 + depth)).min(0.5));
        let mut pull = |cell: Cell, target: f32| {
            let bonus = &mut bonuses[cell.index()];
            *bonus += (rate * (target - f32::from(*bonus))) as i16;
        };
        pull(best, MOST_BONUS);
        worse.iter().for_each(|&cell| pull(cell, -MOST_PENALTY));
    }

    pub fn fade(&mut self) {
        self.0.as_flattened_mut().iter_mut().for_each(|bonus| *bonus /= 2);
    }
}
