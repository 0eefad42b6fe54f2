//! Chooses a move, by searching deeper and deeper until the budget is spent.

use super::picker::Picker;
use super::policy::ThreatLevel;
use super::search::{BestMove, Search};
use super::selectivity::Node;
use super::tactics::{must_block, verdict};
use super::value::{Eval, INFINITY, Window, is_estimate, is_proven, win_in};
use crate::board::Cell;
use crate::error::Stopped;
use crate::pattern::{Sum, Threat};

/// The first depth whose search starts from a narrow window around the last value.
const ASPIRING_DEPTH: u8 = 4;
/// How far that window reaches each way.
const ASPIRATION: Eval = 40;

/// What a turn's search came to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchResult {
    /// `None` if the game is lost whatever is played.
    pub cell: Option<Cell>,
    pub value: Eval,
    /// The last depth that was finished: 0 if there was nothing to search.
    pub depth: u8,
}

impl Search<'_> {
    pub fn choose(&mut self, most_depth: u8) -> SearchResult {
        let mut choice = SearchResult { cell: None, value: self.model.estimate(self.board), depth: 0 };
        // However the search ends, `choice` holds the best that it knew.
        let _ = self.deepen(most_depth, &mut choice);
        choice
    }

    fn deepen(&mut self, most_depth: u8, choice: &mut SearchResult) -> Result<(), Stopped> {
        let (grid, mut moves) = (self.board.grid(), Vec::new());
        if self.board.totals(grid.to_move()).has(Threat::Five) {
            self.board.push_wins(&mut moves);
            (choice.cell, choice.value) = (moves.first().copied(), win_in(grid, 1));
            return Ok(());
        } else if must_block(self.board) {
            self.board.push_blocks(&mut moves);
            choice.cell = moves.first().copied();
            if moves.len() < 2 || verdict(self.board).is_some() {
                return Ok(());
            }
        } else {
            choice.cell = Picker::new(None).next(self).map(|pick| pick.cell);
            if let Some((cell, value)) = self.win_by_fours()? {
                (choice.cell, choice.value) = (Some(cell), value);
                return Ok(());
            }
        }
        // Reductions make a search shallower than its depth says, so it goes past the last cell.
        for depth in 1..=most_depth.min((3 * self.board.grid().room()).try_into().unwrap_or(u8::MAX)) {
            if moves.is_empty() {
                self.aspire(depth, choice)?
            } else {
                self.compare_blocks(&moves, depth, choice)?
            }
            choice.depth = depth;
            if is_proven(choice.value) {
                break;
            }
        }
        Ok(())
    }

    /// Searches one depth, widening the window until the value lies inside it.
    fn aspire(&mut self, depth: u8, choice: &mut SearchResult) -> Result<(), Stopped> {
        let (mut margin, mut window) = (ASPIRATION, Window::FULL);
        if depth >= ASPIRING_DEPTH && is_estimate(choice.value) {
            window = Window { alpha: choice.value - margin, beta: choice.value + margin };
        }
        loop {
            let value = self.search_root(depth.into(), window, choice)?;
            margin = if is_estimate(value) { 2 * margin } else { INFINITY };
            if value <= window.alpha {
                window.alpha = (value - margin).max(-INFINITY);
            } else if value >= window.beta {
                window.beta = (value + margin).min(INFINITY);
            } else {
                return Ok(());
            }
        }
    }

    fn search_root(
        &mut self,
        depth: f32,
        window: Window,
        choice: &mut SearchResult,
    ) -> Result<Eval, Stopped> {
        let node = Node { depth, window, estimate: choice.value, threat_level: ThreatLevel::of(self.board) };
        let (hash, mut best) = (self.board.grid().hash(), BestMove::NONE);
        let finished = self.try_moves(&node, self.memory.table.get(hash), &mut best);
        // A move that loses outright gives way to any that is not yet known to.
        let is_better =
            best.value > window.alpha && (finished.is_ok() || best.value > 0 || is_estimate(best.value));
        if is_better {
            (choice.cell, choice.value) = (best.cell, best.value);
        }
        finished?;
        if let Some(cell) = best.cell {
            self.memory.table.put(hash, depth, window, (cell, best.value));
        }
        Ok(best.value)
    }

    /// Under caro a five may be stopped in two ways.
    fn compare_blocks(
        &mut self,
        blocks: &[Cell],
        depth: u8,
        choice: &mut SearchResult,
    ) -> Result<(), Stopped> {
        let mut best = BestMove::NONE;
        for &cell in blocks {
            let value = self.search_move(cell, depth.into(), Window::FULL.raised_to(best.value))?;
            if value > best.value {
                best = BestMove { cell: Some(cell), value };
            }
        }
        (choice.cell, choice.value) = (best.cell, best.value);
        Ok(())
    }
}
