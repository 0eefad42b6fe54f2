//! Values the positions of a game: by the solver while that is quick, and otherwise by `expert`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::marks::Mark;
use crate::agents::solver::{Solver, Value};
use crate::agents::{Agent, Context, Evaluation, Registry, STRONGEST};
use crate::game::{Cell, Position, Rules, Stream};

pub(crate) const DEFAULT_NODES: u64 = 20_000;
/// How many times the nodes a second opinion gets.
const DEEPER: u64 = 8;
/// A search has missed something if its own move turns out this much worse than it said.
const SURPRISE: f64 = 0.25;

/// A person who asks for a hint will wait this many times as long for its proof.
const HINT_EFFORT: u64 = 4;
/// On a board no larger than Connect Four's, the solver can be expected to prove a better move.
const PROVABLE_CELLS: usize = 42;

/// The solver's nodes for one position: at first, and once a mark or a hint rests on it. They cost more on a larger
/// board, and less under gravity.
fn proof_nodes(rules: Rules) -> [u64; 2] {
    match rules.area() {
        ..=20 => [1_000_000, 10_000_000],
        cells if cells <= PROVABLE_CELLS && rules.drops() => [100_000, 30_000_000],
        cells if cells <= PROVABLE_CELLS => [20_000, 2_000_000],
        21..=64 if rules.drops() => [100_000, 1_000_000],
        21..=64 => [20_000, 100_000],
        _ => [1000, 4000],
    }
}

/// A position's worth to the side to move.
pub(super) struct Assessment {
    pub score: f64,
    pub best: Option<Cell>,
    pub is_proved: bool,
    /// False if the score is a guess that the move played, which is proved, must not be measured against.
    pub is_comparable: bool,
}

impl Assessment {
    fn guessed(score: f64) -> Self {
        Self { score, best: None, is_proved: false, is_comparable: true }
    }
}

/// A move for a person who asks for one.
pub(crate) struct Suggestion {
    pub cell: Cell,
    /// The position's value, which the move keeps.
    pub proved: Option<Value>,
    /// What `expert` thinks of it, if it is its choice.
    pub evaluation: Option<Evaluation>,
}

pub(crate) struct Judge {
    /// For a first opinion and a second.
    experts: [Box<dyn Agent>; 2],
    /// For as long as the values of this game, from its end, are exact.
    solver: Option<Solver>,
    halt: Arc<AtomicBool>,
}

impl Judge {
    /// `nodes` is from 1 to a billion.
    pub fn new(nodes: u64, halt: Arc<AtomicBool>) -> Self {
        let build = |nodes| {
            Registry::default().build(&format!("{STRONGEST}:nodes={nodes}")).expect("the spec is sound")
        };
        Self { experts: [nodes, DEEPER * nodes].map(build), solver: None, halt }
    }

    /// Forgets all else, so that a game's review depends on that game alone.
    pub(super) fn begin(&mut self, rules: Rules) {
        self.solver = Some(Solver::medium(rules));
        self.experts.iter_mut().for_each(|expert| expert.new_game(rules, 0).expect("it plays any board"));
    }

    /// A move in an unfinished game: one that the solver proves best, or else `expert`'s. `None` if it is halted.
    pub fn suggest(&mut self, position: &Position) -> Option<Suggestion> {
        let rules = position.rules();
        let side = position.to_move();
        self.begin(rules);
        let (cell, evaluation) = self.search(0, position)?;
        let mut solver = Solver::lasting(rules);
        let is_halted = || self.halt.load(Ordering::Relaxed);
        let mut value_of = |position: &Position| {
            let limit = solver.nodes + HINT_EFFORT * proof_nodes(rules)[1];
            solver.value(position, side, &mut |nodes| nodes > limit || is_halted())
        };
        let proved = value_of(position);
        let is_experts = match proved {
            None | Some(Value::Loss) => true,
            // A win that it has not seen is seldom one that its move keeps, and that would take long to prove.
            Some(Value::Win) if !matches!(evaluation, Evaluation::Proven { wins: true, .. }) => false,
            Some(_) => value_of(&position.after(cell)) == proved,
        };
        let cell =
            if is_experts { cell } else { solver.best_move(position, proved?, &mut |_| is_halted())? };
        (!is_halted()).then_some(Suggestion { cell, proved, evaluation: is_experts.then_some(evaluation) })
    }

    fn search(&mut self, opinion: usize, position: &Position) -> Option<(Cell, Evaluation)> {
        let mut stream = Stream::new(position.key());
        let mut context = Context::limited(&mut stream, &self.halt, None);
        let cell =
            self.experts[opinion].choose(position, &mut context).ok().filter(|_| !context.is_halted())?;
        // It has nothing to say where no line can be made.
        Some((cell, context.search_info.map_or(Evaluation::Estimate(0), |info| info.evaluation)))
    }

    /// With a best move, if the value is above `played`.
    fn prove(&mut self, position: &Position, played: f64, nodes: u64) -> Option<Assessment> {
        let solver = self.solver.as_mut()?;
        let limit = solver.nodes + nodes;
        let halt = &self.halt;
        let value = solver
            .value(position, position.to_move(), &mut |nodes| nodes > limit || halt.load(Ordering::Relaxed));
        let best = value
            .filter(|value| value.points() > played)
            .and_then(|value| solver.best_move(position, value, &mut |_| halt.load(Ordering::Relaxed)));
        Some(Assessment { score: value?.points(), best, is_proved: true, is_comparable: true })
    }

    /// The score of a game's last position.
    pub(super) fn assess(&mut self, position: &Position) -> Option<f64> {
        let proved = self.prove(position, 1.0, proof_nodes(position.rules())[0]);
        self.solver.take_if(|_| proved.is_none());
        proved.map(|proved| proved.score).or_else(|| self.estimate(0, position))
    }

    /// `expert`'s expected score for the side to move. It does not search a forced block, so that is played first.
    fn estimate(&mut self, opinion: usize, position: &Position) -> Option<f64> {
        if let Some(outcome) = position.outcome() {
            return Some(f64::from(outcome.reward(position.to_move())).midpoint(1.0));
        }
        let (cell, evaluation) = self.search(opinion, position)?;
        if is_forced(position) {
            self.estimate_move(opinion, position, cell)
        } else {
            Some(evaluation.score())
        }
    }

    fn estimate_move(&mut self, opinion: usize, position: &Position, cell: Cell) -> Option<f64> {
        Some(1.0 - self.estimate(opinion, &position.after(cell))?)
    }

    /// The position in which `played` left its mover the score `after`. The best move is given only if it is better.
    pub(super) fn assess_move(
        &mut self,
        position: &Position,
        played: Cell,
        after: f64,
        is_perfect: bool,
    ) -> Option<Assessment> {
        let [quick, long] = proof_nodes(position.rules());
        if let Some(proved) = self.prove(position, after, quick) {
            return Some(proved);
        } else if is_perfect {
            return Some(Assessment::guessed(after));
        }
        let guess = self.guess(position, played, after)?;
        let sets_proof_against_guess = self.solver.is_some() && Mark::of(guess.score, after).is_some();
        if sets_proof_against_guess && let Some(proved) = self.prove(position, after, long) {
            return Some(proved);
        }
        self.solver = None;
        // On a large board no move can be proved safe, so there `expert` must itself find the move played to be worse.
        let is_comparable = !sets_proof_against_guess
            || (position.rules().area() > PROVABLE_CELLS
                && self.finds_worse(position, played, guess.score)?);
        Some(Assessment { best: guess.best.filter(|_| is_comparable), is_comparable, ..guess })
    }

    fn finds_worse(&mut self, position: &Position, played: Cell, than: f64) -> Option<bool> {
        for opinion in 0..2 {
            if Mark::of(than, self.estimate_move(opinion, position, played)?).is_some() {
                return Some(true);
            }
        }
        Some(false)
    }

    /// As [`assess_move`](Self::assess_move), in `expert`'s opinion.
    fn guess(&mut self, position: &Position, played: Cell, after: f64) -> Option<Assessment> {
        let mut found = Assessment::guessed(after);
        for opinion in 0..2 {
            let (best, evaluation) = self.search(opinion, position)?;
            let claimed = evaluation.score();
            // A move is marked only against another that has been valued in the same way.
            let checked = if best == played {
                after
            } else if is_forced(position) || Mark::of(claimed, after).is_some() {
                self.estimate_move(0, position, best)?
            } else {
                claimed
            };
            found.score = checked.max(after);
            found.best = (checked > after).then_some(best);
            if is_forced(position) || claimed - found.score < SURPRISE {
                break;
            } else if opinion == 1 && Mark::of(found.score, after).is_none() {
                // Even the deeper search cannot say what went wrong.
                found.score = claimed;
                found.best = None;
            }
        }
        Some(found)
    }
}

/// Whether the side to move must block a win in one.
fn is_forced(position: &Position) -> bool {
    let side = position.to_move();
    !position.winning_cells(!side).is_empty() && position.winning_cells(side).is_empty()
}
