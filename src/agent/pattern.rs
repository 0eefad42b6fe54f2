//! `pattern`: plays the cell that does most for attack and defence together, with no search.

use super::{Agent, AgentError, Context, Kind};
use crate::board::{Cell, MAX_CELLS, Position, Rules};
use crate::pattern::{Follower, Patterns, Threat, Weights};

const DEFAULT_DEFENCE: f64 = 0.8;
/// The weight of attack. Scores are whole numbers, so that ties are the same everywhere.
const ATTACK: i32 = 1000;

pub(super) fn kind() -> Kind {
    Kind::new("pattern", "Scores each cell by the lines it makes and blocks, one move deep", |options| {
        let defence = options.number("defence", 0.0..=100.0)?.unwrap_or(DEFAULT_DEFENCE);
        Ok(Scorer {
            defence: (defence * f64::from(ATTACK)).round() as i32,
            noise: options.number("noise", 0.0..=1.0)?.unwrap_or(0.0),
            follower: Follower::new(Weights::baseline()),
            best: Vec::new(),
            scored: Box::new([(Cell::ORIGIN, 0); MAX_CELLS]),
        })
    })
    .numeric_option("defence", "Weight of blocking, where attack is 1 (0 to 100; default 0.8)")
    .numeric_option("noise", "Chance of a random move, unless there is a win to take or block (default 0)")
}

struct Scorer {
    defence: i32,
    noise: f64,
    follower: Follower,
    best: Vec<Cell>,
    scored: Box<[(Cell, i32); MAX_CELLS]>,
}

impl Agent for Scorer {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        self.follower.prepare(rules);
        Ok(())
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let (patterns, side) = (self.follower.follow(position), position.to_move());
        self.best.clear();
        if patterns.totals(side).has(Threat::Five) {
            patterns.push_wins(&mut self.best);
        } else if patterns.totals(!side).has(Threat::Five) {
            patterns.push_blocks(&mut self.best);
        } else if self.noise == 0.0 || !context.rng().chance(self.noise) {
            push_best(patterns, self.defence, &mut self.scored, &mut self.best);
        }
        let best = context.rng().pick(&self.best).copied();
        Ok(best.unwrap_or_else(|| position.random_move(context.rng())))
    }
}

/// Appends the allowed cells near the stones that have the highest score.
fn push_best(patterns: &Patterns, defence: i32, scored: &mut [(Cell, i32); MAX_CELLS], best: &mut Vec<Cell>) {
    let (grid, side) = (patterns.grid(), patterns.grid().to_move());
    let restricted = grid.restricts(side);
    // Keeping every cell that was best in its turn needs no branch, and few are kept.
    let (mut kept, mut highest) = (0, 0);
    grid.for_each_near(|cell| {
        let score = ATTACK * patterns.score(side, cell) + defence * patterns.score(!side, cell);
        if restricted && score >= highest && grid.forbids(side, cell) {
            return;
        }
        scored[kept % MAX_CELLS] = (cell, score);
        kept += usize::from(score >= highest);
        highest = highest.max(score);
    });
    best.extend(scored[..kept].iter().filter(|&&(_, score)| score == highest).map(|&(cell, _)| cell));
}
