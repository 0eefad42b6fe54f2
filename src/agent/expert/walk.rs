//! The state of one turn's search, and the one way that it makes a move.

use super::evaluation::Board;
use super::history::History;
use super::model::Model;
use super::table::Table;
use crate::agent::context::Context;
use crate::board::Cell;

const NODES_PER_POLL: u64 = 256;

/// The budget is spent, or the search was told to stop.
pub(super) struct Stopped;

/// What lasts from turn to turn of a game.
#[derive(Default)]
pub(super) struct Memory {
    pub table: Table,
    pub history: History,
    /// The game's moves, and then those that lead to the current node.
    pub path: Vec<Cell>,
    /// A stack of the move lists of the nodes on the path.
    pub moves: Vec<Cell>,
    /// A stack of the same moves as the picker ranks them.
    pub ranks: Vec<i32>,
}

pub(super) struct Walk<'a> {
    pub board: &'a mut Board,
    pub model: &'a Model,
    pub memory: &'a mut Memory,
    pub context: &'a Context<'a>,
    /// The moves made so far, and how many may be.
    pub nodes: u64,
    pub most_nodes: u64,
    /// Decides between moves that the policy ranks alike.
    pub tie_break: usize,
}

impl Walk<'_> {
    /// What `look` finds after the move `cell`.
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

    /// What `look` finds with a list of moves, which it gets as a range of `memory.moves`.
    #[inline(always)]
    pub fn with_moves<T>(
        &mut self,
        list: impl FnOnce(&Board, &mut Vec<Cell>),
        look: impl FnOnce(&mut Self, std::ops::Range<usize>) -> T,
    ) -> T {
        let start = self.memory.moves.len();
        list(self.board, &mut self.memory.moves);
        let found = look(self, start..self.memory.moves.len());
        self.memory.moves.truncate(start);
        found
    }
}
