//! `pattern`: plays the cell that does most for attack and defence together, with no search.

use std::cell::RefCell;

use super::gravity::{Lookahead, WithGravity};
use crate::agents::context::Context;
use crate::agents::kind::Kind;
use crate::agents::{Agent, AgentError};
use crate::game::pattern::{Blend, PatternCache, Scores};
use crate::game::{Cell, Position, Rules, Stream};

const DEFAULT_DEFENCE: f64 = 0.8;

pub(super) fn kind() -> Kind {
    Kind::built_in("pattern", "Scores each cell by the lines it makes and blocks, one move deep", |options| {
        let defence = options.number("defence", 0.0..=10.0)?.unwrap_or(DEFAULT_DEFENCE);
        let noise = options.number("noise", 0.0..=1.0)?.unwrap_or(0.0);
        let scorer = Scorer { blend: Blend::new(defence), noise, cells: Vec::new(), own: None };
        Ok(WithGravity::new(scorer, Lookahead::OneMove { defence, noise }))
    })
    .with_memory(|_, _| 2 * size_of::<Scores>() as u64)
    .numeric_option("defence", "Weight of blocking, where attack is 1 (0 to 10; default 0.8)")
    .numeric_option("noise", "Chance of a random move, unless there is a win to take or block (default 0)")
}

thread_local! {
    /// The scores depend on the stones alone, so a thread's scorers share them. That saves memory
    /// when there are many, and work when two of them meet.
    static SCORES: RefCell<PatternCache<Scores>> = RefCell::new(PatternCache::new(Scores::new));
}

struct Scorer {
    blend: Blend,
    noise: f64,
    cells: Vec<Cell>,
    /// In place of the thread's scores, which interleaved games would have to work out again for each move.
    own: Option<PatternCache<Scores>>,
}

impl Scorer {
    /// `None` for a random move.
    #[inline]
    fn best(&mut self, scores: &Scores, position: &Position, stream: &mut Stream) -> Option<Cell> {
        let side = position.to_move();
        let cells = &mut self.cells;
        cells.clear();
        if scores.may_have_five() {
            scores.push_wins(side, cells);
            if !cells.is_empty() {
                return stream.pick(cells).copied();
            }
            scores.push_wins(!side, cells);
            if !cells.is_empty() {
                position.grid().turn_into_blocks(cells, 0);
                return stream.pick(cells).copied();
            }
        }
        if self.noise > 0.0 && stream.chance(self.noise) {
            return None;
        } else if position.moves().is_empty() {
            cells.extend(position.rules().centre(1));
            return stream.pick(cells).copied();
        }
        scores.pick_best(self.blend, stream)
    }
}

impl Agent for Scorer {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        SCORES.with_borrow_mut(|scores| scores.prepare(rules));
        Ok(())
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let best = if context.is_interleaved {
            let mut own = self.own.take().unwrap_or_else(|| PatternCache::new(Scores::new));
            let best = self.best(own.follow(position), position, context.rng());
            self.own = Some(own);
            best
        } else {
            SCORES.with_borrow_mut(|scores| self.best(scores.follow(position), position, context.rng()))
        };
        Ok(best.unwrap_or_else(|| position.random_move(context.rng())))
    }
}
