//! `minimax`: alpha-beta to a fixed depth on an evaluation by line patterns.

mod game_tree;
mod search;
#[cfg(test)]
mod tests;

use super::gravity::{Lookahead, WithGravity};
use crate::agents::context::Context;
use crate::agents::kind::Kind;
use crate::agents::{Agent, AgentError};
use crate::error::Error;
use crate::game::pattern::{PatternCache, Patterns};
use crate::game::{Cell, MAX_CELLS, Position, Rules};
use game_tree::{Depth, GameTree};
use search::Searcher;

const DEFAULT_DEPTH: u8 = 4;
const MAX_DEPTH: u64 = 32;
/// By revision.
const DEFAULT_WIDTHS: [usize; 2] = [16, 10];
/// With no depth given, the search is exact from this many empty cells down.
const ENDGAME_CELLS: usize = 9;
/// The largest board on which `depth=full` finishes its first move within seconds.
const FULL_CELLS: usize = 20;

pub(super) fn kind(revision: u32) -> Kind {
    let default_width = DEFAULT_WIDTHS[revision as usize - 1];
    Kind::built_in("minimax", "Alpha-beta search on the pattern evaluation", move |options| {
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
        let width = width.map_or(default_width, |width| width as usize);
        let sight = match depth {
            None => Lookahead::Plies { plies: DEFAULT_DEPTH.into(), endgame: ENDGAME_CELLS },
            Some(Depth::Plies(plies)) => Lookahead::Plies { plies: plies.into(), endgame: 0 },
            Some(Depth::Full) => Lookahead::Plies { plies: MAX_CELLS, endgame: 0 },
        };
        Ok(WithGravity::new(Minimax::new(depth, GameTree { revision, width }), sight))
    })
    .revision(revision)
    .searching(|options| format!("depth {}", options.text("depth").unwrap_or(&DEFAULT_DEPTH.to_string())))
    .numeric_option(
        "depth",
        "Plies to look ahead (1 to 32), or full for exact play on up to 20 cells \
         (default 4, and full once nine cells or fewer are empty)",
    )
    .numeric_option(
        "width",
        &format!("How many of the most urgent moves to try in each position (default {default_width})"),
    )
}

/// Refuses a board that is too large to search to the end.
pub(super) fn check_full_search(rules: Rules) -> Result<(), AgentError> {
    if rules.area() <= FULL_CELLS {
        return Ok(());
    }
    let remedy = format!("use a board of at most {FULL_CELLS} cells, or a depth such as 6");
    Err(AgentError::Fatal(format!("a full search of {} cells would not finish: {remedy}", rules.area())))
}

struct Minimax {
    depth: Option<Depth>,
    cache: PatternCache<Patterns>,
    searcher: Searcher,
}

impl Minimax {
    fn new(depth: Option<Depth>, tree: GameTree) -> Self {
        let searcher = Searcher::new(depth.unwrap_or(Depth::Plies(DEFAULT_DEPTH)), tree);
        Self { depth, cache: PatternCache::new(move |rules| tree.empty_board(rules)), searcher }
    }
}

impl Agent for Minimax {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        if self.depth == Some(Depth::Full) {
            check_full_search(rules)?;
        }
        self.cache.prepare(rules);
        self.searcher.forget_killers(rules);
        Ok(())
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let endgame = position.empty_cells().len() <= ENDGAME_CELLS;
        let depth = self.depth.unwrap_or(if endgame { Depth::Full } else { Depth::Plies(DEFAULT_DEPTH) });
        let best = self.searcher.best_moves(self.cache.follow(position), depth, context);
        if let (Some(value), Some(_)) = (best.value, &context.annotation) {
            context.report(self.searcher.info(position, value));
        }
        let best = context.rng().pick(&best.cells).copied();
        Ok(best.unwrap_or_else(|| position.random_move(context.rng())))
    }
}
