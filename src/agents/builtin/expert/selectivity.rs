//! Pruning and reductions.

use super::evaluation::EvalBoard;
use super::margins::Margins;
use super::policy::{Pick, ThreatLevel};
use super::value::{Eval, Window, is_estimate, unproven};
use crate::game::Cell;
use crate::game::pattern::Threat;

/// What is known of a position before its moves are tried.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub margins: &'static Margins,
    pub depth: f32,
    pub window: Window,
    pub estimate: Eval,
    pub threat_level: ThreatLevel,
    /// How the mover's static estimate has changed since its last move, from -1 to 1.
    pub improvement: f32,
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
            ThreatLevel::DoubleThree => self.margins.danger[0],
            ThreatLevel::FourThree | ThreatLevel::OpenFour => self.margins.danger[1],
        };
        let margin = (self.margins.ahead.at(self.depth) + danger) as Eval;
        !self.window.is_pv() && is_estimate(self.window.beta) && self.estimate - margin >= self.window.beta
    }

    /// The value of a node that fails high statically. Above a leaf, part of its lead is doubted.
    #[inline]
    pub fn static_value(&self) -> Eval {
        if self.is_leaf() || !is_estimate(self.estimate) {
            return unproven(self.estimate);
        }
        self.window.beta + ((self.estimate - self.window.beta) as f32 * self.margins.credited_lead) as Eval
    }

    /// Razoring: whether the estimate is so far below alpha that only a win by fours could reach it.
    #[inline]
    pub fn is_razored(&self) -> bool {
        let margin = self.margins.behind.at(self.depth) as Eval;
        !self.window.is_pv() && is_estimate(self.window.alpha) && self.estimate + margin <= self.window.alpha
    }

    /// Late move pruning: whether to skip this move and all later ones. While every move so far loses, many
    /// more are tried, and all of them if the loss is to be proven.
    #[inline]
    pub fn prunes(&self, pick: Pick, best: Eval) -> bool {
        let margins = self.margins;
        let for_pv = if self.window.is_pv() { margins.pv_depth } else { 0.0 };
        let depth = self.depth + for_pv + margins.improving_depth * self.improvement;
        let most_moves = margins.most_moves.at(depth);
        let widest_gap = margins.widest_gap.at(depth);
        if best >= 0 || is_estimate(best) {
            return pick.rank as f32 >= most_moves || pick.gap > widest_gap;
        }
        let is_late =
            pick.rank as f32 >= most_moves + margins.lost_moves || pick.gap > widest_gap + margins.lost_gap;
        is_late && self.threat_level != ThreatLevel::OpenFour && unproven(best) <= self.window.alpha
    }

    /// The depth that a move uses up. Threats and their answers, which have few replies, use less.
    #[inline]
    pub fn cost(&self, board: &EvalBoard, cell: Cell) -> f32 {
        let threat = board.threat(board.grid().to_move(), cell);
        let [countering_four, four, defence, open_three, against_four_three] = self.margins.costs;
        match self.threat_level {
            ThreatLevel::OpenFour if threat >= Threat::Four => countering_four,
            _ if threat >= Threat::Four => four,
            ThreatLevel::OpenFour => defence,
            _ if threat >= Threat::OpenThree => open_three,
            ThreatLevel::FourThree => against_four_three,
            _ => 1.0,
        }
    }

    /// Late move reduction: the plies taken off the first search of an unlikely move.
    #[inline]
    pub fn reduction(&self, pick: Pick) -> f32 {
        let [on_pv, elsewhere, in_defence] = self.margins.relief;
        let for_rank = self.margins.rank_reduction * (pick.rank as f32 * self.depth).sqrt();
        let for_gap = pick.gap * self.margins.gap_reduction.at(self.depth);
        let relief = if self.window.is_pv() { on_pv } else { elsewhere };
        let for_defence = if self.threat_level == ThreatLevel::OpenFour { in_defence } else { 0.0 };
        (for_rank + for_gap - relief - for_defence).max(0.0)
    }
}
