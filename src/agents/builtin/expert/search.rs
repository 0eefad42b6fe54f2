//! Principal-variation search with iterative deepening. Values outside the window are bounds (fail-soft).

use super::evaluation::EvalBoard;
use super::evaluator::Evaluator;
use super::margins::Margins;
use super::policy::{History, Pick, Picker, ThreatLevel};
use super::selectivity::Node;
use super::table::TranspositionTable;
use super::tactics::{must_block, verdict};
use super::value::{Eval, INFINITY, Window, is_estimate, is_proven, unproven, win_in};
use crate::agents::context::Context;
use crate::error::Stopped;
use crate::game::pattern::{Sum, Threat};
use crate::game::{Cell, MAX_CELLS};

const NODES_PER_POLL: u64 = 256;
/// An estimate that has changed by this much in two plies is improving, or worsening, in full.
const FULL_IMPROVEMENT: f32 = 100.0;

/// What lasts from turn to turn of a game.
#[derive(Default)]
pub(super) struct SearchMemory {
    pub table: TranspositionTable,
    pub history: History,
    /// The game's moves, and then those that lead to the current node.
    pub path: Vec<Cell>,
    /// A stack of the move lists of the nodes on the path.
    pub moves: Vec<Cell>,
    /// A stack of the same moves as the picker ranks them.
    pub ranks: Vec<i32>,
}

pub(super) struct Search<'a> {
    pub board: &'a mut EvalBoard,
    pub evaluator: &'a mut Evaluator,
    pub margins: &'static Margins,
    pub memory: &'a mut SearchMemory,
    pub context: &'a Context<'a>,
    /// The moves made so far, and how many may be.
    pub nodes: u64,
    pub most_nodes: u64,
    /// Decides between moves that the policy ranks alike.
    pub tie_break: usize,
    /// In an analysis, the root's moves that have been ranked already, and are passed over.
    pub ranked: Option<&'a [Cell]>,
    /// The static estimates along the path, by their stones. Those before the root are 0.
    pub estimates: [i16; MAX_CELLS],
}

impl Search<'_> {
    /// Makes the move `cell`, calls `look`, and unmakes it.
    #[inline(always)]
    pub fn after<T>(
        &mut self,
        cell: Cell,
        look: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        if self.nodes >= self.most_nodes
            || (self.nodes.is_multiple_of(NODES_PER_POLL) && self.context.should_stop())
        {
            return Err(Stopped);
        }
        self.nodes += 1;
        self.board.make(cell);
        self.memory.path.push(cell);
        let found = look(self);
        self.memory.path.pop();
        self.board.unmake();
        found
    }

    /// Calls `look` with a list of moves, which it gets as a range of `memory.moves`.
    #[inline(always)]
    pub fn with_moves<T>(
        &mut self,
        list: impl FnOnce(&EvalBoard, &mut Vec<Cell>),
        look: impl FnOnce(&mut Self, std::ops::Range<usize>) -> T,
    ) -> T {
        let start = self.memory.moves.len();
        list(self.board, &mut self.memory.moves);
        let found = look(self, start..self.memory.moves.len());
        self.memory.moves.truncate(start);
        found
    }
}

/// How many of the moves that failed before the best one get a history penalty.
const HISTORY_MALUS_MOVES: usize = 8;

/// The best move of those tried so far.
pub(super) struct BestMove {
    pub cell: Option<Cell>,
    pub value: Eval,
}

impl BestMove {
    pub const NONE: Self = Self { cell: None, value: -INFINITY };
}

impl Search<'_> {
    /// The value of playing `cell`.
    #[inline]
    pub fn search_move(&mut self, cell: Cell, depth: f32, window: Window) -> Result<Eval, Stopped> {
        self.after(cell, |search| Ok(-search.search(depth, window.flipped())?))
    }

    fn search(&mut self, depth: f32, window: Window) -> Result<Eval, Stopped> {
        // 1. The threats may settle it, or leave no choice.
        let ply = self.memory.path.len();
        if let Some(value) = verdict(self.board) {
            return Ok(value);
        } else if must_block(self.board) {
            self.estimates[ply] = -self.estimates[ply - 1];
            return self.search_blocks(depth, window);
        }

        // 2. The transposition table may have the answer.
        let hash = self.board.grid().hash();
        let known = self.memory.table.get(hash);
        if let Some(value) = known.and_then(|entry| entry.answer(depth, window)) {
            return Ok(value);
        }

        // 3. The static evaluation may be enough to prune.
        let estimate = self.evaluator.estimate(self.board);
        self.estimates[ply] = estimate as i16;
        let earlier = ply.checked_sub(2).map_or(estimate, |ply| self.estimates[ply].into());
        let improvement = ((estimate - earlier) as f32 / FULL_IMPROVEMENT).clamp(-1.0, 1.0);
        let estimate = known.map_or(estimate, |entry| entry.correct(estimate));
        let node = Node {
            margins: self.margins,
            depth,
            window,
            estimate,
            threat_level: ThreatLevel::of(self.board),
            improvement,
        };
        if node.fails_high_statically() {
            return Ok(node.static_value());
        }

        // 4. A win by fours (VCF) ends the search. At a leaf, nothing else is searched.
        if known.is_none()
            && let Some((_, value)) = self.win_by_fours()?
        {
            return Ok(value);
        } else if node.is_leaf() || node.is_razored() {
            return Ok(unproven(estimate));
        }

        // 5. Try the moves.
        let picker = Picker::new(known.and_then(|entry| entry.legal_move(self.board.grid())), &[]);
        let mut best = BestMove::NONE;
        self.try_moves(&if known.is_some() { node } else { node.unexplored() }, picker, &mut best)?;
        if let Some(cell) = best.cell {
            self.memory.table.put(hash, depth, window, (cell, best.value));
        }
        Ok(best.value)
    }

    /// A forced block costs no depth.
    fn search_blocks(&mut self, depth: f32, window: Window) -> Result<Eval, Stopped> {
        self.with_moves(EvalBoard::push_blocks_of_last_move, |search, mut blocks| {
            let mut best = -win_in(search.board.grid(), 2);
            while let Some(index) = blocks.next().filter(|_| best < window.beta) {
                best = best.max(search.search_move(
                    search.memory.moves[index],
                    depth,
                    window.raised_to(best),
                )?);
            }
            Ok(best)
        })
    }

    /// Tries moves until one reaches beta or the rest are pruned. If it is
    /// stopped, `best` holds what it had found.
    fn try_moves(&mut self, node: &Node, mut picker: Picker<'_>, best: &mut BestMove) -> Result<(), Stopped> {
        let listed = self.memory.ranks.len();
        let side = self.board.grid().to_move();
        let mut tried = [Cell::ORIGIN; HISTORY_MALUS_MOVES];
        while let Some(pick) = picker.next(self) {
            tried[pick.rank.min(HISTORY_MALUS_MOVES - 1)] = pick.cell;
            if best.cell.is_some() && node.prunes(pick, best.value) {
                best.value = unproven(best.value);
                break;
            }
            let value = self.try_move(node, pick, node.window.raised_to(best.value))?;
            if value > best.value {
                *best = BestMove { cell: Some(pick.cell), value };
            }
            if value >= node.window.beta {
                self.memory.history.learn(
                    side,
                    node,
                    pick.cell,
                    &tried[..pick.rank.min(HISTORY_MALUS_MOVES - 1)],
                );
                break;
            }
        }
        self.memory.ranks.truncate(listed);
        if best.cell.is_none() {
            // Nothing stops an open four, or renju forbids every cell nearby.
            best.value = -win_in(self.board.grid(), 4);
        }
        Ok(())
    }

    /// The first move gets the full window. A later one gets a null window at reduced depth, and is searched
    /// again if it beats alpha.
    #[inline]
    fn try_move(&mut self, node: &Node, pick: Pick, window: Window) -> Result<Eval, Stopped> {
        let depth = node.depth - node.cost(self.board, pick.cell);
        let reduction = if pick.rank > 0 && depth > 0.0 { node.reduction(pick) } else { 0.0 };
        self.after(pick.cell, |search| {
            let mut search = |depth, window: Window| Ok(-search.search(depth, window.flipped())?);
            if pick.rank == 0 {
                return search(depth, window);
            }
            let mut value = search(depth - reduction, Window::above(window.alpha))?;
            if value > window.alpha && reduction > node.margins.slight_reduction {
                value = search(depth, Window::above(window.alpha))?;
            }
            if value > window.alpha && value < window.beta {
                value = search(depth, window)?;
            }
            Ok(value)
        })
    }
}

/// The first depth that uses an aspiration window around the last value.
const ASPIRING_DEPTH: u8 = 4;

/// The result of one turn's search.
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
        let mut choice = SearchResult { cell: None, value: self.evaluator.estimate(self.board), depth: 0 };
        self.estimates[self.memory.path.len()] = choice.value as i16;
        // However the search ends, `choice` holds the best that it knew.
        let _ = self.deepen(most_depth, &mut choice);
        choice
    }

    fn deepen(&mut self, most_depth: u8, choice: &mut SearchResult) -> Result<(), Stopped> {
        let grid = self.board.grid();
        let ranked = self.ranked.unwrap_or_default();
        let mut moves = Vec::new();
        if self.board.totals(grid.to_move()).has(Threat::Five) {
            self.board.push_wins(&mut moves);
            moves.retain(|cell| !ranked.contains(cell));
            choice.cell = moves.first().copied();
            choice.value = win_in(grid, 1);
            return Ok(());
        } else if must_block(self.board) {
            self.board.push_blocks(&mut moves);
            moves.retain(|cell| !ranked.contains(cell));
            choice.cell = moves.first().copied();
            // An analysis wants the score even of a forced move.
            let is_forced = moves.len() == 1 && self.ranked.is_none();
            if moves.is_empty() || is_forced || verdict(self.board).is_some() {
                return Ok(());
            }
        } else {
            choice.cell = Picker::new(None, ranked).next(self).map(|pick| pick.cell);
            if ranked.is_empty()
                && let Some((cell, value)) = self.win_by_fours()?
            {
                choice.cell = Some(cell);
                choice.value = value;
                return Ok(());
            }
        }
        // Reductions make a search shallower than its depth says, so it goes past the last cell.
        for depth in 1..=most_depth.min((3 * self.board.grid().room()).try_into().unwrap_or(u8::MAX)) {
            if moves.is_empty() {
                self.aspiration_search(depth, choice)?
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
    fn aspiration_search(&mut self, depth: u8, choice: &mut SearchResult) -> Result<(), Stopped> {
        let mut margin = self.margins.aspiration;
        let mut window = Window::FULL;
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
        let node = Node {
            margins: self.margins,
            depth,
            window,
            estimate: choice.value,
            threat_level: ThreatLevel::of(self.board),
            improvement: 0.0,
        };
        let hash = self.board.grid().hash();
        let mut best = BestMove::NONE;
        let tt_move = self.memory.table.get(hash).and_then(|entry| entry.legal_move(self.board.grid()));
        let picker = Picker::new(tt_move, self.ranked.unwrap_or_default());
        let finished = self.try_moves(&node, picker, &mut best);
        // A move that loses outright gives way to any that is not yet known to.
        let is_better =
            best.value > window.alpha && (finished.is_ok() || best.value > 0 || is_estimate(best.value));
        if is_better {
            choice.cell = best.cell;
            choice.value = best.value;
        }
        finished?;
        if let Some(cell) = best.cell {
            self.memory.table.put(hash, depth, window, (cell, best.value));
        }
        Ok(best.value)
    }

    /// Chooses among forced blocks: under caro a five may be stopped in two ways.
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
        choice.cell = best.cell;
        choice.value = best.value;
        Ok(())
    }
}
