//! The evaluation and the policy of revision 3: a small network, whose first layer is updated incrementally.
//!
//! Each empty cell's two patterns select a vector, its *embedding*. [`Sums`] adds those up by blocks of 3×3 cells, and by
//! lines. The value comes from the sum over the board and from the squares of the sums in windows of 2×2 blocks, which
//! tell how close together each side's chances lie. A move's logit depends on the value's hidden layer, and on the sums
//! along the move's four lines, which tell what else it would join or cut. `scripts/expert_network.py` is the same in
//! floating point.

mod file;
mod sums;
#[cfg(test)]
mod tests;
mod vector;

use std::sync::Arc;

use super::evaluation::EvalBoard;
use super::policy::{PER_NAT, Policy, THREAT_LEVELS, ThreatLevel};
use super::value::{Eval, estimate_of};
use crate::game::pattern::PATTERNS;
use crate::game::{Cell, Direction};
pub(crate) use file::NetworkFile;
use sums::Sums;
use vector::{LANES, Lanes, OnVectors, Vector, on_fastest};

/// An embedding has two vectors. The lines have only the first.
const CHANNELS: usize = 2 * LANES;
const HIDDEN: usize = 32;
const ESTIMATES: usize = 1 << 14;

/// The fixed-point 1 of each part.
const EMBEDDING_UNIT: f32 = 256.0;
const HIDDEN_UNIT: f32 = 256.0;
const WEIGHT_UNIT: f32 = 2048.0;
const LINE_GATE_UNIT: f32 = 16384.0;
const MOVE_GATE_UNIT: f32 = 1024.0;
const CONTEXT_UNIT: f32 = EMBEDDING_UNIT * LINE_GATE_UNIT / 32768.0;

/// The tables for one side to move. In each pair, the mover's comes first and the opponent's second.
struct Network {
    embeddings: [Box<[[Lanes; 2]; PATTERNS]>; 2],
    /// What the sum of a window must exceed to count.
    thresholds: [Lanes; 2],
    first: Layer<CHANNELS, HIDDEN>,
    second: Layer<{ HIDDEN / 2 }, HIDDEN>,
    output_weights: [Lanes; 2],
    output_bias: f32,
    context: Layer<{ HIDDEN / 2 }, LANES>,
    /// By 16 times the mover's shape on the line, plus the opponent's.
    line_gates: [Lanes; 256],
    move_gates: [Box<[Lanes; PATTERNS]>; 2],
    policies: [Policy; THREAT_LEVELS],
}

/// A dense layer, with so many pairs of inputs.
#[repr(C, align(32))]
struct Layer<const PAIRS: usize, const OUTPUTS: usize> {
    weights: [[[i16; 2]; OUTPUTS]; PAIRS],
    biases: [i32; OUTPUTS],
}

impl<const PAIRS: usize, const OUTPUTS: usize> Layer<PAIRS, OUTPUTS> {
    /// Its outputs, with this fixed-point 1, and no less than `floor`.
    #[inline(always)]
    fn apply<V: Vector, const N: usize>(&self, inputs: &[Lanes], unit: f32, floor: i16) -> [Lanes; N] {
        let shift = ((HIDDEN_UNIT * WEIGHT_UNIT / unit) as u32).ilog2();
        let mut sums = self.biases;
        V::add_products(&mut sums, inputs, &self.weights);
        let mut outputs = [Lanes::default(); N];
        for (lanes, sums) in outputs.iter_mut().zip(sums.as_chunks::<LANES>().0) {
            for (lane, sum) in lanes.0.iter_mut().zip(sums) {
                *lane = (sum >> shift).clamp(floor.into(), i16::MAX.into()) as i16;
            }
        }
        outputs
    }
}

/// One side's network, with its view of the position in which that side was last to move.
pub(super) struct Perspective {
    network: Arc<Network>,
    sums: Sums,
    /// The position's hash, and its first hidden layer.
    hash: u64,
    hidden: [Lanes; 2],
    /// Recent estimates, each under the high bits of its position's hash. Iterative deepening asks for most of them again.
    estimates: Box<[u64; ESTIMATES]>,
}

impl Perspective {
    fn new(network: Arc<Network>) -> Self {
        Self { network, sums: Sums::new(), hash: 0, hidden: Default::default(), estimates: Box::new([0; _]) }
    }

    pub fn estimate(&mut self, board: &EvalBoard) -> Eval {
        let hash = board.grid().hash();
        let slot = hash as usize % ESTIMATES;
        if self.estimates[slot] >> 16 != hash >> 16 {
            self.follow(board);
            self.estimates[slot] = hash >> 16 << 16 | u64::from(estimate_of(on_fastest(Value(self))) as u16);
        }
        (self.estimates[slot] as i16).into()
    }

    /// Appends the logit of each move, in units of [`PER_NAT`].
    pub fn push_logits(
        &mut self,
        board: &EvalBoard,
        last_moves: [Cell; 2],
        moves: &[Cell],
        logits: &mut Vec<i32>,
    ) {
        self.follow(board);
        let start = logits.len();
        logits.resize(start + moves.len(), 0);
        on_fastest(Logits { perspective: self, board, last_moves, moves, logits: &mut logits[start..] });
    }

    #[inline]
    fn follow(&mut self, board: &EvalBoard) {
        if self.hash != board.grid().hash() {
            on_fastest(Follow(self, board));
        }
    }
}

struct Follow<'a>(&'a mut Perspective, &'a EvalBoard);

impl OnVectors for Follow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(Perspective { network, sums, hash, hidden, .. }, board) = self;
        sums.follow::<V>(board, &network.embeddings);
        *hidden = network.first.apply::<V, 2>(
            &sums.pooled::<V>(board.grid().rules(), &network.thresholds),
            HIDDEN_UNIT,
            0,
        );
        *hash = board.grid().hash();
    }
}

struct Value<'a>(&'a Perspective);

impl OnVectors for Value<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<V: Vector>(self) -> f32 {
        let Perspective { network, hidden, .. } = self.0;
        let hidden = network.second.apply::<V, 2>(hidden, HIDDEN_UNIT, 0);
        let mut sum = 0_i32;
        for (hidden, weights) in hidden.iter().zip(&network.output_weights) {
            sum = sum.wrapping_add(V::load(hidden).dot(V::load(weights)));
        }
        sum as f32 / (HIDDEN_UNIT * WEIGHT_UNIT) + network.output_bias
    }
}

struct Logits<'a> {
    perspective: &'a Perspective,
    board: &'a EvalBoard,
    last_moves: [Cell; 2],
    moves: &'a [Cell],
    logits: &'a mut [i32],
}

impl OnVectors for Logits<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        const TO_NATS: u32 = ((CONTEXT_UNIT * MOVE_GATE_UNIT / PER_NAT) as u32).ilog2();
        let Self { perspective: Perspective { network, sums, hidden, .. }, board, last_moves, moves, logits } =
            self;
        let mover = board.grid().to_move();
        let policy = &network.policies[ThreatLevel::of(board) as usize];
        let [own_gates, foe_gates] = [&*network.move_gates[0], &*network.move_gates[1]];
        let [whole_board] = network.context.apply::<V, 1>(hidden, CONTEXT_UNIT, i16::MIN);
        for (&cell, logit) in moves.iter().zip(logits) {
            let [own, foe] = [board.pattern(mover, cell), board.pattern(!mover, cell)];
            let [own_shapes, foe_shapes] = [board.shapes(mover, cell), board.shapes(!mover, cell)];
            let mut context = V::load(&whole_board);
            for direction in Direction::ALL {
                let shape = |shapes: usize| shapes >> (4 * direction as usize) & 15;
                let gate = V::load(&network.line_gates[16 * shape(own_shapes) + shape(foe_shapes)]);
                context = context.saturating_add(V::load(sums.line(direction, cell)).scale(gate));
            }
            let gate = V::load(&own_gates[own.index()]).saturating_add(V::load(&foe_gates[foe.index()]));
            *logit = policy.logit([own, foe], cell, last_moves) + (context.dot(gate) >> TO_NATS);
        }
    }
}
