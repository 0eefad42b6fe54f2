//! `minimax`: alpha-beta to a fixed depth on the pattern evaluation.

mod game_tree;
mod search;
#[cfg(test)]
mod tests;

use crate::agent::context::Context;
use crate::agent::kind::Kind;
use crate::agent::{Agent, AgentError};
use crate::board::{Cell, MAX_CELLS, Position, Rules};
use crate::error::Error;
use crate::pattern::{PatternCache, Patterns};
use game_tree::Depth;
use search::Searcher;

const DEFAULT_DEPTH: u8 = 4;
const MAX_DEPTH: u64 = 32;
const DEFAULT_WIDTH: usize = 16;
/// With no depth given, the search is exact from this many empty cells down.
const ENDGAME_CELLS: usize = 9;
/// The largest board on which `depth=full` finishes its first move within seconds.
const FULL_CELLS: usize = 20;

pub(super) fn kind() -> Kind {
    Kind::built_in("minimax", "Alpha-beta search on the pattern evaluation", |options| {
        let depth = match options.text("depth") {
            Some(text) if text.eq_ignore_ascii_case("full") => Some(Depth::Full),
            _ => {
                let plies = options.count("depth", 1..=MAX_DEPTH);
                plies
                    .map_err(|error| Error::input(format!("{error}, or full")))?
                    .map(|n| Depth::Plies(n as u8))
            }
        };
        let width = options.count("width", 1..=MAX_CELLS as u64)?;
        Ok(Minimax::new(depth, width.map_or(DEFAULT_WIDTH, |width| width as usize)))
    })
    .numeric_option(
        "depth",
        "Plies to look ahead (1 to 32), or full for exact play on up to 20 cells \
         (default 4, and full once nine cells or fewer are empty)",
    )
    .numeric_option("width", "How many of the most urgent moves to try in each position (default 16)")
}

struct Minimax {
    depth: Option<Depth>,
    cache: PatternCache<Patterns>,
    searcher: Searcher,
}

impl Minimax {
    fn new(depth: Option<Depth>, width: usize) -> Self {
        let searcher = Searcher::new(depth.unwrap_or(Depth::Plies(DEFAULT_DEPTH)), width);
        Self { depth, cache: PatternCache::new(Patterns::new), searcher }
    }
}

impl Agent for Minimax {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        if self.depth == Some(Depth::Full) && rules.area() > FULL_CELLS {
            let remedy = format!("use a board of at most {FULL_CELLS} cells, or a depth such as 6");
            return Err(AgentError::Fatal(format!(
                "a full search of {} cells would not finish: {remedy}",
                rules.area()
            )));
        }
        self.cache.prepare(rules);
        Ok(())
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let endgame = position.empty_cells().len() <= ENDGAME_CELLS;
        let depth = self.depth.unwrap_or(if endgame { Depth::Full } else { Depth::Plies(DEFAULT_DEPTH) });
        let best = self.searcher.best_moves(self.cache.follow(position), depth, context).cells;
        let best = context.rng().pick(&best).copied();
        Ok(best.unwrap_or_else(|| position.random_move(context.rng())))
    }
}
