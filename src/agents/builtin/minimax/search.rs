//! Alpha-beta over the tree in [`game_tree`](super::game_tree).

use std::cmp::Reverse;

use super::game_tree::{Depth, GameTree, INFINITY, Urgency, Utility, push_moves, stuck_value};
use crate::agents::context::{Context, Evaluation, PER_LOGIT, SearchInfo};
use crate::error::Stopped;
use crate::game::pattern::{Patterns, Sum, Threat};
use crate::game::{Cell, MAX_CELLS, Position, Rules, vectorised};

/// Fitted to the results of its own games at depth 4 on 15×15, where both revisions come near it. It bears on
/// no move.
const UTILITY_PER_LOGIT: f32 = 2000.0;

/// How many inner nodes pass between looks at the clock.
const NODES_PER_POLL: u32 = 64;

/// The memory that searches reuse.
pub(super) struct Searcher {
    tree: GameTree,
    table: BoundsTable,
    /// The moves of the latest node.
    moves: Vec<Cell>,
    /// Those of the moves of the nodes on the current path.
    urgencies: Vec<Urgency>,
    /// Killer moves: the move that last caused a cutoff, by the number of stones down.
    killers: Vec<Cell>,
    /// Those of the latest move that were no leaves, and the depth that it finished.
    nodes: u32,
    finished: Depth,
}

/// Every move of the highest value, row by row.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct BestMoves {
    pub cells: Vec<Cell>,
    /// `None` if there was no choice to search.
    pub value: Option<Utility>,
}

impl Searcher {
    pub fn new(depth: Depth, tree: GameTree) -> Self {
        let killers = vec![Cell::ORIGIN; MAX_CELLS];
        Self {
            tree,
            table: BoundsTable::new(depth),
            moves: Vec::new(),
            urgencies: Vec::new(),
            killers,
            nodes: 0,
            finished: depth,
        }
    }

    /// They change no move, but a game's count of nodes must not depend on the game before.
    pub fn forget_killers(&mut self, rules: Rules) {
        self.killers[..rules.area()].fill(Cell::ORIGIN);
    }

    /// The best moves at `depth`, or at the greatest depth finished before the clock ran out.
    pub fn best_moves(&mut self, patterns: &mut Patterns, depth: Depth, context: &Context<'_>) -> BestMoves {
        let mut best = BestMoves { cells: Vec::new(), value: None };
        if patterns.totals(patterns.grid().to_move()).has(Threat::Five) {
            patterns.push_wins(&mut best.cells);
            return best;
        }
        self.nodes = 0;
        // Shallower searches order the moves of the next, and leave an answer if time runs out.
        let shallower = match depth {
            Depth::Plies(plies) => (2 - plies % 2..plies).step_by(2),
            Depth::Full => (1..2).step_by(2),
        };
        for depth in shallower.map(Depth::Plies).chain([depth]) {
            match self.search_root(patterns, depth, &best.cells, context) {
                Ok(found) => (best, self.finished) = (found, depth),
                Err(Stopped) => break,
            }
        }
        best
    }

    /// How the latest search went, which found this `value`.
    pub fn info(&self, position: &Position, value: Utility) -> SearchInfo {
        let depth = match self.finished {
            Depth::Plies(plies) => plies,
            Depth::Full => position.empty_cells().len() as u8,
        };
        let evaluation = match INFINITY - value.abs() - position.moves().len() as Utility {
            plies @ ..4096 if self.finished == Depth::Full || plies <= 3 => {
                Evaluation::Proven { wins: value > 0, plies }
            }
            // The width may have left out a defence.
            ..4096 => Evaluation::Likely { wins: value > 0 },
            _ => Evaluation::Estimate((value as f32 * PER_LOGIT / UTILITY_PER_LOGIT) as i32),
        };
        SearchInfo { depth, evaluation, nodes: self.nodes.into() }
    }

    fn search_root(
        &mut self,
        patterns: &mut Patterns,
        depth: Depth,
        earlier_best: &[Cell],
        context: &Context<'_>,
    ) -> Result<BestMoves, Stopped> {
        let mut moves = Vec::new();
        let depth = push_moves(patterns, depth, Patterns::push_blocks, &mut moves);
        let urgencies: Vec<Urgency> = moves.iter().map(|&cell| self.tree.urgency(patterns, cell)).collect();
        moves.retain(|&cell| self.tree.makes_the_cut(self.tree.urgency(patterns, cell), &urgencies, depth));
        if moves.len() <= 1 {
            return Ok(BestMoves { cells: moves, value: None });
        }
        moves.sort_by_cached_key(|&cell| {
            (!earlier_best.contains(&cell), Reverse(self.tree.urgency(patterns, cell)))
        });
        let mut cells = Vec::new();
        let mut highest = -INFINITY;
        for &cell in &moves {
            // A window that opens one below the best so far tells a tie from a worse move.
            let value = match vectorised(
                #[inline(always)]
                || self.try_move(patterns, cell, depth, (highest - 1, INFINITY), context),
            ) {
                Ok(value) => value,
                // Any of these moves is better than none.
                Err(Stopped) if earlier_best.is_empty() => {
                    return Ok(BestMoves { cells: vec![moves[0]], value: None });
                }
                Err(Stopped) => return Err(Stopped),
            };
            if value > highest {
                highest = value;
                cells.clear();
            }
            if value == highest {
                cells.push(cell);
            }
        }
        cells.sort_unstable();
        Ok(BestMoves { cells, value: Some(highest) })
    }

    /// The value of playing `cell`, exact if it lies inside the window and a bound otherwise.
    #[inline(always)]
    fn try_move(
        &mut self,
        patterns: &mut Patterns,
        cell: Cell,
        depth: Depth,
        (alpha, beta): (Utility, Utility),
        context: &Context<'_>,
    ) -> Result<Utility, Stopped> {
        if depth == Depth::Plies(0)
            && let Some(value) = self.tree.leaf_value_after(patterns, cell)
        {
            return Ok(-value);
        }
        patterns.make(cell);
        let value = match self.tree.leaf_value(patterns, depth) {
            Some(value) => Ok(value),
            None => vectorised(
                #[inline(always)]
                || self.search(patterns, depth, (-beta, -alpha), context),
            ),
        };
        patterns.unmake();
        Ok(-value?)
    }

    /// The value of a position that is no leaf.
    #[inline(always)]
    fn search(
        &mut self,
        patterns: &mut Patterns,
        depth: Depth,
        (alpha, beta): (Utility, Utility),
        context: &Context<'_>,
    ) -> Result<Utility, Stopped> {
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(NODES_PER_POLL) && context.should_stop() {
            return Err(Stopped);
        }
        let hash = patterns.grid().hash();
        let known = self.table.get(hash);
        match known.filter(|entry| entry.depth == depth) {
            Some(entry) if entry.at_least >= beta || entry.at_least == entry.at_most => {
                return Ok(entry.at_least);
            }
            Some(entry) if entry.at_most <= alpha => return Ok(entry.at_most),
            _ => {}
        }

        self.moves.clear();
        // A win in one before the last move would have made that position a leaf.
        let next_depth = push_moves(patterns, depth, Patterns::push_blocks_of_last_move, &mut self.moves);
        if self.moves.is_empty() {
            return Ok(stuck_value(patterns));
        }
        let tree = self.tree;
        let start = self.urgencies.len();
        self.urgencies.extend(self.moves.iter().map(|&cell| tree.urgency(patterns, cell)));
        let tt_move = known.map_or(self.killers[patterns.grid().stones()], |entry| entry.best);
        let found = self.try_moves(patterns, (start, tt_move), next_depth, (alpha, beta), context);
        self.urgencies.truncate(start);

        let (best, value) = found?;
        let at_least = if value > alpha { value } else { -INFINITY };
        let at_most = if value < beta { value } else { INFINITY };
        self.table.put(Bounds { hash, depth, at_least, at_most, best });
        Ok(value)
    }

    /// Tries the moves from `start` on that make the cut, until one reaches `beta`: the tt_move
    /// first, and then by urgency. Most nodes need only a move or two, so nothing is sorted.
    #[inline(always)]
    fn try_moves(
        &mut self,
        patterns: &mut Patterns,
        (start, tt_move): (usize, Cell),
        depth: Depth,
        (alpha, beta): (Utility, Utility),
        context: &Context<'_>,
    ) -> Result<(Cell, Utility), Stopped> {
        let tree = self.tree;
        let urgencies = &self.urgencies[start..];
        let first = tree.urgency(patterns, tt_move);
        let first =
            (urgencies.contains(&first) && tree.makes_the_cut(first, urgencies, depth)).then_some(first);
        let mut best = tt_move;
        let mut highest = -INFINITY;
        let mut last = Urgency::MAX;
        for tried in 0..urgencies.len() {
            let urgency = match first {
                Some(first) if tried == 0 => first,
                _ => {
                    let below = |&urgency: &Urgency| {
                        if (urgency < last) & (Some(urgency) != first) { urgency } else { -1 }
                    };
                    let next = self.urgencies[start..].iter().map(below).fold(-1, Urgency::max);
                    let least_tried = first.map_or(last, |first| first.min(last));
                    if tried >= tree.width && tree.is_less_urgent(next, least_tried) && depth != Depth::Full {
                        break;
                    }
                    last = next;
                    next
                }
            };
            let cell = tree.cell_of(patterns, urgency);
            let value = self.try_move(patterns, cell, depth, (alpha.max(highest), beta), context)?;
            if value > highest {
                best = cell;
                highest = value;
            }
            if value >= beta {
                self.killers[patterns.grid().stones()] = cell;
                break;
            }
        }
        Ok((best, highest))
    }
}

/// What one search found out about a position.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub hash: u64,
    pub depth: Depth,
    pub at_least: Utility,
    pub at_most: Utility,
    pub best: Cell,
}

pub(super) struct BoundsTable(Vec<Bounds>);

impl BoundsTable {
    /// A table to suit searches of this depth. A shallow one does better with one that fits the cache.
    pub fn new(depth: Depth) -> Self {
        let bits = match depth {
            Depth::Plies(plies) => (4 + 2 * u32::from(plies)).min(19),
            Depth::Full => 20,
        };
        let unknown = Bounds { hash: 0, depth, at_least: -INFINITY, at_most: INFINITY, best: Cell::ORIGIN };
        Self(vec![unknown; 1 << bits])
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<Bounds> {
        Some(self.0[self.slot(hash)]).filter(|entry| entry.hash == hash)
    }

    #[inline]
    pub fn put(&mut self, entry: Bounds) {
        let slot = self.slot(entry.hash);
        self.0[slot] = entry;
    }

    #[inline]
    fn slot(&self, hash: u64) -> usize {
        hash as usize & (self.0.len() - 1)
    }
}
