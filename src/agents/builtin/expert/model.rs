//! The evaluation and the policy of revisions 1 and 2 for one rule, as tables to look up.

use std::array;
use std::sync::{LazyLock, OnceLock};

use super::evaluation::{Accumulator, COUNTED, EvalBoard, Head, LEARNED, UNIT};
use super::policy::{Policy, THREAT_LEVELS, ThreatLevel};
use super::weights::{PolicyWeights, ValueWeights, Weights, is_counted};
use crate::game::pattern::{CellPattern, PATTERNS, StarWeights, baseline_value};
use crate::game::{Rule, Rules, Side};

/// By k. The file for gomoku's has every rule, and the other has freestyle alone.
pub(super) const TUNED: [(usize, &[u8]); 2] =
    [(4, include_bytes!("tuned/k4.bin")), (5, include_bytes!("tuned/k5.bin"))];

/// One side's tables.
struct Tables {
    terms: [Accumulator; PATTERNS],
    head: Head,
    policies: [Policy; THREAT_LEVELS],
}

/// Black's tables and white's, or one set for both.
pub(crate) struct Model(Vec<Tables>);

impl Model {
    /// Revision 1 is tuned for k = 5 alone.
    pub fn for_rules(rules: Rules, revision: u32) -> &'static Self {
        static MODELS: [[OnceLock<Model>; Rule::ALL.len()]; TUNED.len()] =
            [const { [const { OnceLock::new() }; Rule::ALL.len()] }; TUNED.len()];
        let is_tuned = |&(k, _): &(usize, _)| k == rules.k() && (k == 5 || revision >= 2);
        let Some(index) = TUNED.iter().position(is_tuned) else { return Self::untuned() };
        let (k, file) = TUNED[index];
        let rule = if k == 5 { rules.rule() } else { Rule::Freestyle };
        MODELS[index][rule as usize].get_or_init(|| Self::new(&Weights::read(file, rule), k))
    }

    fn new(weights: &Weights, k: usize) -> Self {
        Self(
            weights
                .values
                .iter()
                .zip(&weights.policies)
                .map(|(value, policy)| Tables::tuned(value, policy, k))
                .collect(),
        )
    }

    /// The hand-set weights of `minimax`'s first revision, which serve any k.
    pub fn untuned() -> &'static Self {
        static UNTUNED: LazyLock<Model> = LazyLock::new(|| Model(vec![Tables::untuned()]));
        &UNTUNED
    }

    pub fn empty_board(&'static self, rules: Rules) -> EvalBoard {
        EvalBoard::summing(rules, Side::BOTH.map(|side| &self.tables(side).terms))
    }

    #[inline]
    pub(super) fn log_odds(&self, board: &EvalBoard) -> f32 {
        let side = board.grid().to_move();
        let head = &self.tables(side).head;
        let inputs = head.inputs([board.totals(side).numbers(), board.totals(!side).numbers()]);
        head.output(&head.hidden(&inputs))
    }

    #[inline]
    pub(super) fn policy(&self, side: Side, threat_level: ThreatLevel) -> &Policy {
        &self.tables(side).policies[threat_level as usize]
    }

    #[inline]
    fn tables(&self, side: Side) -> &Tables {
        &self.0[side.index().min(self.0.len() - 1)]
    }
}

impl Tables {
    fn tuned(value: &ValueWeights, policy: &PolicyWeights, k: usize) -> Self {
        let terms =
            terms(|pattern| if is_counted(pattern, k) { value.lanes.row(pattern) } else { [0.0; LEARNED] });
        Self { terms, head: value.head.clone(), policies: policy.tables() }
    }

    fn untuned() -> Self {
        /// A pattern's value is split into two digits, so that no board overflows a lane.
        const BASE: i32 = 16;
        const POINTS_PER_LOGIT: f32 = 150.0;
        const TEMPO: f32 = 0.4;
        let baseline = StarWeights::baseline();
        let terms = terms(|pattern| {
            let value = baseline_value(pattern);
            let mut lanes = [0.0; LEARNED];
            [lanes[0], lanes[1]] = [value / BASE, value % BASE].map(|digit| digit as f32 / UNIT);
            lanes
        });
        let mut head = Head { output_bias: TEMPO, ..Head::default() };
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            head.hidden_weights[side][COUNTED][side] = BASE as f32;
            head.hidden_weights[side][COUNTED + 1][side] = 1.0;
            head.output_weights[side] = sign * UNIT / POINTS_PER_LOGIT;
        }
        let logits =
            |pattern| [0.5, 0.35].map(|weight| weight * (baseline.score(pattern).min(200) as f32).sqrt());
        Self { terms, head, policies: array::from_fn(|_| Policy::new(logits, |_| [0.0; 2])) }
    }
}

fn terms(learned: impl Fn(CellPattern) -> [f32; LEARNED]) -> [Accumulator; PATTERNS] {
    let mut terms = [Accumulator::default(); PATTERNS];
    CellPattern::all()
        .for_each(|pattern| terms[pattern.index()] = Accumulator::of(pattern, learned(pattern)));
    terms
}
