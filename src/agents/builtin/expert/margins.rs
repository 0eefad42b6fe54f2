//! The search's constants. Depths are in fractional plies, values in evaluation units, and gaps between logits in nats.

use super::value::Eval;

/// A limit that grows with depth: the terms for 1, the depth and its square.
pub(super) struct Curve([f32; 3]);

impl Curve {
    #[inline]
    pub fn at(&self, depth: f32) -> f32 {
        self.0[0] + depth * (self.0[1] + depth * self.0[2])
    }
}

pub(super) struct Margins {
    /// For reverse futility pruning. It grows by `danger` if the opponent threatens a double three, or worse.
    pub ahead: Curve,
    pub danger: [f32; 2],
    /// The share of its lead over beta that a node so pruned is credited with.
    pub credited_lead: f32,
    /// For razoring.
    pub behind: Curve,
    /// For late move pruning, by a move's rank and by how far its logit is below the likeliest move's.
    pub most_moves: Curve,
    pub widest_gap: Curve,
    /// A node is pruned as if it had this much more depth on the principal variation, and where its estimate is improving.
    pub pv_depth: f32,
    pub improving_depth: f32,
    /// What the two limits grow by while every move so far loses.
    pub lost_moves: f32,
    pub lost_gap: f32,
    /// For late move reduction, by the gap and by the rank.
    pub gap_reduction: Curve,
    pub rank_reduction: f32,
    /// What comes off a reduction on the principal variation, elsewhere, and against an open three.
    pub relief: [f32; 3],
    /// A search that was reduced by no more than this is not repeated at full depth.
    pub slight_reduction: f32,
    /// The depth that a move uses: a four against an open three, any other four, a defence, an open three, and a move
    /// against a four-three. Any other uses 1.
    pub costs: [f32; 5],
    /// How far an aspiration window reaches each way.
    pub aspiration: Eval,
    /// The fraction of the way to a limit that one update moves a cell's history score, per ply of depth.
    pub history_rate: f32,
    /// The lower limit, in the policy's fixed point.
    pub history_penalty: f32,
}

/// For revisions 1 and 2, and for any k that has no network.
pub(super) const FOR_MODEL: Margins = Margins {
    ahead: Curve([5.0, 42.0, 3.5]),
    danger: [25.0, 75.0],
    credited_lead: 1.0,
    behind: Curve([80.0, 90.0, 10.0]),
    most_moves: Curve([2.5, 2.0, 0.1]),
    widest_gap: Curve([2.2, 0.5, 0.0]),
    pv_depth: 1.5,
    improving_depth: 0.0,
    lost_moves: 8.0,
    lost_gap: 2.5,
    gap_reduction: Curve([0.3, 0.03, 0.0]),
    rank_reduction: 0.25,
    relief: [0.8, 0.1, 0.2],
    slight_reduction: 0.3,
    costs: [0.8, 0.95, 0.4, 0.55, 0.8],
    aspiration: 40,
    history_rate: 0.045,
    history_penalty: 90.0,
};

/// Tuned by SPSA, in games of 5 and 8 ms a move on 15×15 and 20×20.
pub(super) const FOR_NETWORK: Margins = Margins {
    ahead: Curve([0.0, 53.6, 6.95]),
    danger: [42.9, 138.0],
    credited_lead: 0.61,
    behind: Curve([164.0, 103.0, 12.1]),
    most_moves: Curve([1.04, 2.15, 0.19]),
    widest_gap: Curve([1.64, 0.61, 0.008]),
    pv_depth: 1.98,
    improving_depth: 0.77,
    lost_moves: 11.3,
    lost_gap: 1.96,
    gap_reduction: Curve([0.27, 0.029, 0.0]),
    rank_reduction: 0.28,
    relief: [0.95, 0.12, 0.39],
    slight_reduction: 0.14,
    costs: [0.7, 0.4, 0.24, 0.42, 0.7],
    aspiration: 14,
    history_rate: 0.083,
    history_penalty: 125.0,
};
