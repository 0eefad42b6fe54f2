//! Exact values, proved by search.
//!
//! A value comes from asking of each side, "can it force a line?". Freestyle is answered by [`dfpn`], whose
//! pruning rests on an extra stone never hurting. The other rules are answered by [a plain
//! search](plain::plain_search). Both first try [`maker_breaker`], the game in which the defender only
//! blocks: an attacker that cannot fill a line there cannot win under any rule. [`gravity`] has a search of its own.

mod context;
mod dfpn;
mod gravity;
mod lines;
mod maker_breaker;
mod pairing;
mod plain;
mod prover;
mod table;
mod team;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use crate::game::{Cell, Position, Rule, Rules, Side};
pub(crate) use context::StopCheck;
pub(crate) use plain::moves_by_urgency;
use prover::{Prover, prover_for};
use table::{FIRST_BYTES, ProofMemory};

/// A board counts as solvable if it has at most this many cells...
pub(crate) const SOLVABLE_CELLS: usize = 64;
/// ...and every first move on it can be valued within this many nodes.
pub(crate) const SOLVABLE_NODES: u64 = 10_000_000;
/// What the process keeps its lasting proofs in.
const LASTING_BYTES: u64 = 256 << 20;

/// Whether a board is solvable: within [`SOLVABLE_NODES`], or under gravity no larger than Connect Four.
pub(crate) fn is_solvable(rules: Rules) -> bool {
    static KNOWN: LazyLock<Mutex<HashMap<Rules, bool>>> = LazyLock::new(Mutex::default);
    let is_within_budget = || {
        let should_stop = &mut |nodes| nodes > SOLVABLE_NODES;
        Solver::new(rules, LASTING_BYTES).move_values(&Position::new(rules), should_stop).is_some()
    };
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    (rules.drops() && rules.rows() <= 6 && rules.cols() <= 7 && rules.k() <= 4)
        || (rules.area() <= SOLVABLE_CELLS && *known.entry(rules).or_insert_with(is_within_budget))
}

/// How a game ends with best play, for one of its sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Loss,
    Draw,
    Win,
}

impl Value {
    pub fn name(self) -> &'static str {
        ["loss", "draw", "win"][self as usize]
    }

    /// 0, a half or 1.
    pub fn points(self) -> f64 {
        f64::from(self as u8) / 2.0
    }

    /// The value that goes with a [score](gravity) under gravity.
    pub fn of_sign(score: i32) -> Self {
        [Self::Loss, Self::Draw, Self::Win][(score.signum() + 1) as usize]
    }

    /// Who wins, if this is the value for `side`.
    pub fn winner(self, side: Side) -> Option<Side> {
        [Some(!side), None, Some(side)][self as usize]
    }
}

/// Proves values on one board, and remembers them. Each method takes `should_stop`, which is told
/// the nodes searched so far and says whether to stop; the answer is then `None`.
pub(crate) struct Solver {
    pub rules: Rules,
    pub nodes: u64,
    /// With more than one, `nodes` differs from run to run, and so may the choice among best moves.
    pub threads: usize,
    /// A bit for each [`context::Cut`] that a test has turned off.
    without: u16,
    memory: Arc<ProofMemory>,
    prover: Box<dyn Prover>,
}

impl Solver {
    pub fn new(rules: Rules, bytes: u64) -> Self {
        Self::with_memory(rules, Arc::new(ProofMemory::new(bytes)))
    }

    /// For a small proof whose count of nodes must depend on nothing that came before.
    pub fn small(rules: Rules) -> Self {
        Self::new(rules, FIRST_BYTES)
    }

    /// For a proof of up to some millions of nodes, which must not depend on what came before either.
    pub fn medium(rules: Rules) -> Self {
        Self::new(rules, 34 << 20)
    }

    /// All such solvers share their proofs, for as long as the process lasts.
    pub fn lasting(rules: Rules) -> Self {
        static MEMORY: LazyLock<Arc<ProofMemory>> =
            LazyLock::new(|| Arc::new(ProofMemory::new(LASTING_BYTES)));
        Self::with_memory(rules, Arc::clone(&MEMORY))
    }

    fn with_memory(rules: Rules, memory: Arc<ProofMemory>) -> Self {
        Self { rules, nodes: 0, threads: 1, without: 0, memory, prover: prover_for(rules) }
    }

    fn can_win(
        &mut self,
        position: &Position,
        side: Side,
        most_nodes: u64,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<bool> {
        if let Some(outcome) = position.outcome() {
            return Some(outcome.winner() == Some(side));
        }
        // If white could win from the start, black could steal the strategy.
        if self.rules.rule() == Rule::Freestyle && side == Side::White && position.moves().is_empty() {
            return Some(false);
        }
        self.ask(most_nodes, should_stop, &|prover, context| prover.can_win(position, side, context))
    }

    /// Whether `side` can force a win within so many of its own `moves`: under gravity in any way, and otherwise by
    /// [threats](plain::threat_search).
    pub fn wins_within(
        &mut self,
        position: &Position,
        side: Side,
        moves: u8,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<bool> {
        match position.outcome() {
            Some(outcome) => Some(outcome.winner() == Some(side)),
            None => self.ask(u64::MAX, should_stop, &|prover, context| {
                prover.wins_within(position, side, moves, context)
            }),
        }
    }

    /// The least and the most that the [score](gravity) for `side` may be, whoever is to move. They are equal unless it is
    /// stopped. Only gravity has scores.
    pub fn score(&mut self, position: &Position, side: Side, should_stop: &mut StopCheck<'_>) -> [i32; 2] {
        if let Some(outcome) = position.outcome() {
            let win = gravity::win_at(self.rules, position.moves().len() as i32);
            return [i32::from(outcome.reward(side)) * win; 2];
        }
        // Stepping away from a draw costs less than bisecting, as each proof is much of the next.
        let (mut lower, mut upper) = (-i32::MAX, i32::MAX);
        while lower < upper {
            let wanted = 1.clamp(lower + 1, upper);
            match self.score_bound(position, wanted, u64::MAX, should_stop) {
                Some(bound) if bound >= wanted => lower = bound,
                Some(bound) => upper = bound,
                None => break,
            }
        }
        if side == position.to_move() { [lower, upper] } else { [-upper, -lower] }
    }

    fn score_bound(
        &mut self,
        position: &Position,
        wanted: i32,
        most_nodes: u64,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<i32> {
        self.ask(most_nodes, should_stop, &|prover, context| prover.score_bound(position, wanted, context))?
    }

    /// The value for `side`, whoever is to move.
    pub fn value(
        &mut self,
        position: &Position,
        side: Side,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Value> {
        // Either answer may be far the quicker, and a yes to one settles the other.
        let mut open = vec![(side, Value::Win), (!side, Value::Loss)];
        let mut nodes = 10_000u64;
        while let Some(&(attacker, value)) = open.first() {
            match self.can_win(
                position,
                attacker,
                if open.len() == 1 { u64::MAX } else { nodes },
                should_stop,
            ) {
                Some(true) => return Some(value),
                Some(false) => drop(open.remove(0)),
                None if should_stop(self.nodes) => return None,
                None => {
                    open.rotate_left(1);
                    nodes = nodes.saturating_mul(2);
                }
            }
        }
        Some(Value::Draw)
    }

    /// The value of every playable cell, row by row.
    pub fn move_values(
        &mut self,
        position: &Position,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Vec<(Cell, Value)>> {
        for_each_move(position, |next| self.value(next, position.to_move(), should_stop))
    }

    /// The position's value, and every playable cell that keeps it, row by row.
    pub fn best_moves(
        &mut self,
        position: &Position,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<(Value, Vec<Cell>)> {
        let side = position.to_move();
        let value = self.value(position, side, should_stop)?;
        let keeps = for_each_move(position, |next| self.reaches(next, side, value, u64::MAX, should_stop))?;
        Some((value, keeps.into_iter().filter_map(|(cell, keeps)| keeps.then_some(cell)).collect()))
    }

    /// Whether the value for `side` is at least `value`.
    pub fn reaches(
        &mut self,
        position: &Position,
        side: Side,
        value: Value,
        most_nodes: u64,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<bool> {
        match value {
            Value::Win => self.can_win(position, side, most_nodes, should_stop),
            Value::Draw => self.can_win(position, !side, most_nodes, should_stop).map(|loses| !loses),
            Value::Loss => Some(true),
        }
    }

    /// A move that keeps the position's `value`.
    pub fn best_move(
        &mut self,
        position: &Position,
        value: Value,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Cell> {
        first_proved(position, |next, nodes| {
            self.reaches(next, position.to_move(), value, nodes, should_stop)
        })
    }

    /// A move that keeps the position's `score`.
    pub fn move_with_score(
        &mut self,
        position: &Position,
        score: i32,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Cell> {
        first_proved(position, |next, nodes| match next.outcome() {
            Some(_) => Some(true),
            None => self.score_bound(next, 1 - score, nodes, should_stop).map(|bound| -bound >= score),
        })
    }
}

/// A move to a position that `is_good` within some nodes. The moves take turns on a growing budget, so one that an
/// earlier proof used is found at once.
fn first_proved(
    position: &Position,
    mut is_good: impl FnMut(&Position, u64) -> Option<bool>,
) -> Option<Cell> {
    let mut moves = Vec::from_iter(position.playable_cells());
    by_promise(position, &mut moves);
    let mut turns = (4..31).flat_map(|power| moves.iter().map(move |&cell| (cell, 1 << (2 * power))));
    turns.find(|&(cell, nodes)| is_good(&position.after(cell), nodes) == Some(true)).map(|(cell, _)| cell)
}

/// Sorts moves: wins first, then blocks, and then from the centre outwards, with any that are forbidden last.
pub(crate) fn by_promise(position: &Position, moves: &mut [Cell]) {
    let rules = position.rules();
    let side = position.to_move();
    let off_centre = |cell: Cell| {
        (2 * cell.row() + 1).abs_diff(rules.rows()) + (2 * cell.col() + 1).abs_diff(rules.cols())
    };
    moves.sort_by_key(|&cell| {
        let [wins, blocks] = [side, !side].map(|side| position.would_win(side, cell));
        (!wins, position.is_forbidden(cell), !blocks, off_centre(cell), cell)
    });
}

/// What `ask` says of the position after each playable cell, row by row. Mirror images are asked about once.
pub(crate) fn for_each_move<T: Copy>(
    position: &Position,
    mut ask: impl FnMut(&Position) -> Option<T>,
) -> Option<Vec<(Cell, T)>> {
    let rules = position.rules();
    let mut answers = Vec::<(Cell, T)>::new();
    let symmetries = Vec::from_iter(position.symmetries());
    for cell in rules.cells().filter(|&cell| position.grid().is_playable(cell)) {
        let known =
            answers.iter().find(|(other, _)| symmetries.iter().any(|turn| turn.apply(cell) == *other));
        answers.push((cell, known.map(|&(_, answer)| answer).or_else(|| ask(&position.after(cell)))?));
    }
    Some(answers)
}
