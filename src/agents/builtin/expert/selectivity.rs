//! Pruning and reductions. Depths are in fractional plies, and margins in evaluation units.

use super::evaluation::EvalBoard;
use super::policy::{Pick, ThreatLevel};
use super::value::{Eval, Window, is_estimate, unproven};
use crate::game::Cell;
use crate::game::pattern::Threat;

/// A limit that grows with depth: the terms for 1, the depth and its square.
struct Curve([f32; 3]);

impl Curve {
    #[inline]
    fn at(&self, depth: f32) -> f32 {
        self.0[0] + depth * (self.0[1] + depth * self.0[2])
    }
}

const AHEAD_MARGIN: Curve = Curve([5.0, 42.0, 3.5]);
const BEHIND_MARGIN: Curve = Curve([80.0, 90.0, 10.0]);
const MOST_MOVES: Curve = Curve([2.5, 2.0, 0.1]);
/// How far a move's logit may be below the likeliest move's before it is pruned, in nats.
const WIDEST_GAP: Curve = Curve([2.2, 0.5, 0.0]);
/// The principal variation is pruned as if it had this much more depth.
const WIDE_DEPTH: f32 = 1.5;
/// What the two limits grow by while every move so far loses.
const LOST_MOVES: f32 = 8.0;
const LOST_GAP: f32 = 2.5;
/// The reduction for each nat of gap.
const GAP_REDUCTION: Curve = Curve([0.3, 0.03, 0.0]);
const RANK_REDUCTION: f32 = 0.25;

/// What is known of a position before its moves are tried.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub depth: f32,
    pub window: Window,
    pub estimate: Eval,
    pub threat_level: ThreatLevel,
}

impl Node {
    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.depth <= 0.0
    }

    /// Internal iterative reduction: a node that the table knows nothing of seldom matters.
    #[inline]
    pub fn unexplored(self) -> Self {
        Self { depth: if self.depth > 3.0 { self.depth - 1.0 } else { self.depth }, ..self }
    }

    /// Reverse futility pruning: whether the estimate is too far above beta for a search to bring it down.
    #[inline]
    pub fn fails_high_statically(&self) -> bool {
        if self.is_leaf() {
            return self.estimate >= self.window.beta;
        }
        let danger = match self.threat_level {
            ThreatLevel::Calm => 0.0,
            ThreatLevel::DoubleThree => 25.0,
            ThreatLevel::FourThree | ThreatLevel::OpenFour => 75.0,
        };
        let margin = (AHEAD_MARGIN.at(self.depth) + danger) as Eval;
        !self.window.is_pv() && is_estimate(self.window.beta) && self.estimate - margin >= self.window.beta
    }

    /// Razoring: whether the estimate is so far below alpha that only a win by fours could reach it.
    #[inline]
    pub fn is_razored(&self) -> bool {
        let margin = BEHIND_MARGIN.at(self.depth) as Eval;
        !self.window.is_pv() && is_estimate(self.window.alpha) && self.estimate + margin <= self.window.alpha
    }

    /// Late move pruning: whether to skip this move and all later ones. While every move so far loses, many
    /// more are tried, and all of them if the loss is to be proven.
    #[inline]
    pub fn prunes(&self, pick: Pick, best: Eval) -> bool {
        let depth = self.depth + if self.window.is_pv() { WIDE_DEPTH } else { 0.0 };
        let most_moves = MOST_MOVES.at(depth);
        let widest_gap = WIDEST_GAP.at(depth);
        if best >= 0 || is_estimate(best) {
            return pick.rank as f32 >= most_moves || pick.gap > widest_gap;
        }
        let is_late = pick.rank as f32 >= most_moves + LOST_MOVES || pick.gap > widest_gap + LOST_GAP;
        is_late && self.threat_level != ThreatLevel::OpenFour && unproven(best) <= self.window.alpha
    }

    /// The depth that a move uses up. Threats and their answers, which have few replies, use less.
    #[inline]
    pub fn cost(&self, board: &EvalBoard, cell: Cell) -> f32 {
        let threat = board.threat(board.grid().to_move(), cell);
        match self.threat_level {
            ThreatLevel::OpenFour if threat >= Threat::Four => 0.8,
            _ if threat >= Threat::Four => 0.95,
            ThreatLevel::OpenFour => 0.4,
            _ if threat >= Threat::OpenThree => 0.55,
            ThreatLevel::FourThree => 0.8,
            _ => 1.0,
        }
    }

    /// Late move reduction: the plies taken off the first search of an unlikely move.
    #[inline]
    pub fn reduction(&self, pick: Pick) -> f32 {
        let for_rank = RANK_REDUCTION * (pick.rank as f32 * self.depth).sqrt();
        let for_gap = pick.gap * GAP_REDUCTION.at(self.depth);
        let relief = if self.window.is_pv() { 0.8 } else { 0.1 };
        let for_defence = if self.threat_level == ThreatLevel::OpenFour { 0.2 } else { 0.0 };
        (for_rank + for_gap - relief - for_defence).max(0.0)
    }
}
