//! Pruning, reductions and extensions. Depths are in fractional plies, and margins in evaluation units.

use super::evaluation::EvalBoard;
use super::policy::{Pick, ThreatLevel};
use super::table::TableEntry;
use super::value::{Eval, Window, is_estimate, unproven};
use crate::game::Cell;
use crate::game::pattern::Threat;

/// A limit that grows with depth: the terms for 1, the depth and its square.
#[derive(Clone, Copy)]
pub(super) struct Curve([f32; 3]);

impl Curve {
    #[inline]
    fn at(&self, depth: f32) -> f32 {
        self.0[0] + depth * (self.0[1] + depth * self.0[2])
    }
}

/// All that the revisions' searches differ in.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Margins {
    /// For reverse futility pruning. It grows if the opponent threatens a double three, or worse.
    ahead: Curve,
    danger: [f32; 2],
    /// For razoring.
    behind: Curve,
    most_moves: Curve,
    /// How far a move's logit may be below the likeliest move's before it is pruned, in nats.
    widest_gap: Curve,
    /// The principal variation is pruned as if it had this much more depth.
    wide_depth: f32,
    /// What the two limits grow by while every move so far loses.
    lost_moves: f32,
    lost_gap: f32,
    /// The reduction for each nat of gap.
    gap_reduction: Curve,
    rank_reduction: f32,
    /// What comes off a reduction on the principal variation, elsewhere, and against an open three.
    relief: [f32; 3],
    /// The depth that a move uses: a four against an open three, any other four, a defence, an open three, and a move
    /// against a four-three. Any other uses 1.
    costs: [f32; 5],
    /// How much the history counts beside the policy.
    pub history: f32,
    /// From this depth the table's move is extended if it is singular: if no other comes within `singular_margin` for
    /// each ply of its value, in a search of `singular_share` of the depth.
    pub singular_depth: f32,
    pub singular_margin: f32,
    pub singular_share: f32,
    pub singular_extension: f32,
    /// Taken off the depth where the estimate is so far above beta that the node will likely fail high.
    likely_high: Curve,
    likely_high_reduction: f32,
    /// Taken off the depth of the other moves once one has raised alpha.
    pub raised_reduction: f32,
    /// Added to a late move's reduction at a node that is expected to fail high.
    cut_reduction: f32,
    /// Internal iterative reduction, and the depth above which it applies.
    unexplored: [f32; 2],
    /// For each ply that the table's entry is too shallow, on the principal variation.
    pub stale_reduction: f32,
}

pub(super) const REVISION_2: Margins = Margins {
    ahead: Curve([5.0, 42.0, 3.5]),
    danger: [25.0, 75.0],
    behind: Curve([80.0, 90.0, 10.0]),
    most_moves: Curve([2.5, 2.0, 0.1]),
    widest_gap: Curve([2.2, 0.5, 0.0]),
    wide_depth: 1.5,
    lost_moves: 8.0,
    lost_gap: 2.5,
    gap_reduction: Curve([0.3, 0.03, 0.0]),
    rank_reduction: 0.25,
    relief: [0.8, 0.1, 0.2],
    costs: [0.8, 0.95, 0.4, 0.55, 0.8],
    history: 1.0,
    singular_depth: 1000.0,
    singular_margin: 4.0,
    singular_share: 0.45,
    singular_extension: 1.0,
    likely_high: Curve([0.0, 10.0, 0.0]),
    likely_high_reduction: 0.0,
    raised_reduction: 0.0,
    cut_reduction: 0.0,
    unexplored: [1.0, 3.0],
    stale_reduction: 0.0,
};

pub(super) const REVISION_3: Margins = REVISION_2;

/// What is known of a position before its moves are tried.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub margins: &'a Margins,
    pub depth: f32,
    pub window: Window,
    pub estimate: Eval,
    pub threat_level: ThreatLevel,
    /// Whether it is expected to fail high.
    pub is_cut: bool,
}

impl Node<'_> {
    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.depth <= 0.0
    }

    /// The node with less depth if it is unlikely to matter: if the table knows nothing of it (internal iterative
    /// reduction), or little, or if it will likely fail high.
    #[inline]
    pub fn reduced(self, known: Option<TableEntry>) -> Self {
        let margins = self.margins;
        let [unexplored, above] = margins.unexplored;
        let mut depth = match known {
            None if self.depth > above => self.depth - unexplored,
            Some(entry) if self.window.is_pv() => {
                self.depth - margins.stale_reduction * (self.depth - entry.depth()).max(0.0)
            }
            _ => self.depth,
        };
        let margin = (margins.likely_high.at(self.depth) + self.danger()) as Eval;
        if self.is_cut && depth > 1.0 && self.estimate - margin >= self.window.beta {
            depth -= margins.likely_high_reduction;
        }
        Self { depth: depth.max(self.depth.min(0.1)), ..self }
    }

    /// The value that the other moves must fall short of for the table's to be singular, if that is worth testing.
    #[inline]
    pub fn singular_bar(&self, entry: TableEntry) -> Option<Eval> {
        let is_deep = self.depth >= self.margins.singular_depth && entry.depth() >= self.depth - 2.5;
        let value = entry.at_least().filter(|&value| is_deep && is_estimate(value))?;
        Some(value - (self.margins.singular_margin * self.depth) as Eval)
    }

    #[inline]
    fn danger(&self) -> f32 {
        match self.threat_level {
            ThreatLevel::Calm => 0.0,
            ThreatLevel::DoubleThree => self.margins.danger[0],
            ThreatLevel::FourThree | ThreatLevel::OpenFour => self.margins.danger[1],
        }
    }

    /// Reverse futility pruning: whether the estimate is too far above beta for a search to bring it down.
    #[inline]
    pub fn fails_high_statically(&self) -> bool {
        if self.is_leaf() {
            return self.estimate >= self.window.beta;
        }
        let margin = (self.margins.ahead.at(self.depth) + self.danger()) as Eval;
        !self.window.is_pv() && is_estimate(self.window.beta) && self.estimate - margin >= self.window.beta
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
        let depth = self.depth + if self.window.is_pv() { margins.wide_depth } else { 0.0 };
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
        let margins = self.margins;
        let [on_pv, elsewhere, in_defence] = margins.relief;
        let for_rank = margins.rank_reduction * (pick.rank as f32 * self.depth).sqrt();
        let for_gap = pick.gap * margins.gap_reduction.at(self.depth);
        let relief = if self.window.is_pv() { on_pv } else { elsewhere };
        let for_defence = if self.threat_level == ThreatLevel::OpenFour { in_defence } else { 0.0 };
        let for_cut = if self.is_cut { margins.cut_reduction } else { 0.0 };
        (for_rank + for_gap - relief - for_defence + for_cut).max(0.0)
    }
}
