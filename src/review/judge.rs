//! Values the positions of a game: by the solver while that is quick, and otherwise by `expert`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Mark;
use crate::agent::{Agent, Context, Evaluation, Registry, STRONGEST};
use crate::board::{Cell, Position, Rules, Stream};
use crate::solver::Solver;

pub(crate) const DEFAULT_NODES: u64 = 20_000;
/// How many times the nodes a second opinion gets.
const DEEPER: u64 = 8;
/// A search has missed something if its own move turns out this much worse than it said.
const SURPRISE: f64 = 0.25;

/// The solver's nodes for one position. They cost more on a larger board, and less under gravity.
fn proof_nodes(rules: Rules) -> u64 {
    match rules.area() {
        ..=20 => 1_000_000,
        21..=64 if rules.drops() => 100_000,
        21..=64 => 20_000,
        _ => 1000,
    }
}

/// A position's worth to the side to move.
pub(super) struct Assessment {
    pub score: f64,
    pub best: Option<Cell>,
    pub is_proved: bool,
}

pub(crate) struct Judge {
    /// For a first opinion and a second.
    experts: [Box<dyn Agent>; 2],
    /// Until it has failed on this game.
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
        self.solver = Some(Solver::small(rules));
        self.experts.iter_mut().for_each(|expert| expert.new_game(rules, 0).expect("it plays any board"));
    }

    /// `expert`'s move in an unfinished game and what it thinks of it, or `None` if it is halted.
    pub fn suggest(&mut self, position: &Position) -> Option<(Cell, Evaluation)> {
        self.begin(position.rules());
        self.search(0, position)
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
    fn prove(&mut self, position: &Position, played: f64) -> Option<Assessment> {
        let solver = self.solver.as_mut()?;
        let (limit, halt) = (solver.nodes + proof_nodes(position.rules()), &self.halt);
        let value = solver
            .value(position, position.to_move(), &mut |nodes| nodes > limit || halt.load(Ordering::Relaxed));
        let best = value
            .filter(|value| value.points() > played)
            .and_then(|value| solver.best_move(position, value, &mut |_| halt.load(Ordering::Relaxed)));
        self.solver.take_if(|_| value.is_none());
        Some(Assessment { score: value?.points(), best, is_proved: true })
    }

    pub(super) fn assess(&mut self, position: &Position) -> Option<Assessment> {
        let estimate = |score| Assessment { score, best: None, is_proved: false };
        self.prove(position, 1.0).or_else(|| self.estimate(position).map(estimate))
    }

    /// `expert`'s expected score for the side to move. It does not search a forced block, so that is played first.
    fn estimate(&mut self, position: &Position) -> Option<f64> {
        if let Some(outcome) = position.outcome() {
            return Some(f64::from(outcome.reward(position.to_move())).midpoint(1.0));
        }
        let (cell, evaluation) = self.search(0, position)?;
        if is_forced(position) { self.estimate_move(position, cell) } else { Some(evaluation.score()) }
    }

    fn estimate_move(&mut self, position: &Position, cell: Cell) -> Option<f64> {
        Some(1.0 - self.estimate(&position.after(cell))?)
    }

    /// The position in which `played` left its mover the score `after`. The best move is given only if it is better.
    pub(super) fn assess_move(
        &mut self,
        position: &Position,
        played: Cell,
        after: f64,
    ) -> Option<Assessment> {
        if let Some(proved) = self.prove(position, after) {
            return Some(proved);
        }
        let mut found = Assessment { score: after, best: None, is_proved: false };
        for opinion in 0..2 {
            let (best, evaluation) = self.search(opinion, position)?;
            let claimed = evaluation.score();
            // A move is marked only against another that has been valued in the same way.
            let checked = match best == played {
                true => after,
                false if is_forced(position) || Mark::of(claimed, after).is_some() => {
                    self.estimate_move(position, best)?
                }
                false => claimed,
            };
            (found.score, found.best) = (checked.max(after), (checked > after).then_some(best));
            if is_forced(position) || claimed - found.score < SURPRISE {
                break;
            } else if opinion == 1 && Mark::of(found.score, after).is_none() {
                // Even the deeper search cannot say what went wrong.
                (found.score, found.best) = (claimed, None);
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
