//! Wins by continuous fours: each attack forces one reply, so they can be read to the end.

use super::evaluation::EvalBoard;
use super::search::Search;
use super::tactics::{must_block, verdict};
use super::value::{Eval, win_in};
use crate::board::Cell;
use crate::error::Stopped;
use crate::pattern::{Shape, Threat};

/// The most fours in one attack.
const LONGEST: usize = 12;

/// The first move of a win, and its value.
type Win = Option<(Cell, Eval)>;

impl Search<'_> {
    /// Looks for a win by fours, where neither side has a win in one.
    #[inline]
    pub fn win_by_fours(&mut self) -> Result<Win, Stopped> {
        let side = self.board.grid().to_move();
        if !self.board.totals(side).has_four() {
            return Ok(None);
        }
        self.try_fours(LONGEST, |board, moves| {
            board.grid().for_each_near(|cell| {
                if is_promising(board, cell) {
                    moves.push(cell);
                }
            });
        })
    }

    fn try_fours(
        &mut self,
        left: usize,
        list: impl FnOnce(&EvalBoard, &mut Vec<Cell>),
    ) -> Result<Win, Stopped> {
        self.with_moves(list, |search, fours| {
            let board = &*search.board;
            let side = board.grid().to_move();
            search.memory.moves[fours.clone()].sort_by_key(|&cell| -board.score(side, cell));
            for index in fours {
                let cell = search.memory.moves[index];
                if !search.board.grid().forbids(side, cell)
                    && let Some(value) = search.after(cell, |search| search.after_four(left - 1))?
                {
                    return Ok(Some((cell, value)));
                }
            }
            Ok(None)
        })
    }

    /// The attacker's value, if it wins against every block of its four.
    fn after_four(&mut self, left: usize) -> Result<Option<Eval>, Stopped> {
        if let Some(value) = verdict(self.board) {
            return Ok((value < 0).then_some(-value));
        }
        self.with_moves(EvalBoard::push_blocks_of_last_move, |search, blocks| {
            let mut slowest = win_in(search.board.grid(), 2);
            for index in blocks {
                match search.after(search.memory.moves[index], |search| search.after_block(left))? {
                    Some(value) => slowest = slowest.min(value),
                    None => return Ok(None),
                }
            }
            Ok(Some(slowest))
        })
    }

    /// Carries an attack on, with a four in line with the last one.
    fn after_block(&mut self, left: usize) -> Result<Option<Eval>, Stopped> {
        if let Some(value) = verdict(self.board) {
            return Ok((value > 0).then_some(value));
        } else if left == 0 {
            return Ok(None);
        }
        let win = self.try_fours(left, |board, moves| {
            let (grid, start) = (board.grid(), moves.len());
            if must_block(board) {
                board.push_blocks_of_last_move(moves);
                moves
                    .extract_if(start.., |cell| board.threat(grid.to_move(), *cell) < Threat::Four)
                    .for_each(drop);
            } else {
                moves.extend(
                    board.touched(1).filter(|&cell| is_promising(board, cell) && grid.stone(cell).is_none()),
                );
            }
        })?;
        Ok(win.map(|(_, value)| value))
    }
}

/// Whether `cell` makes a four and at least an open two in another direction. Under renju any four
/// of white's may win, if its block is forbidden.
#[inline]
fn is_promising(board: &EvalBoard, cell: Cell) -> bool {
    let side = board.grid().to_move();
    match board.threat(side, cell) {
        Threat::Four => board.star(side, cell).shapes()[1] >= Shape::OpenTwo || board.grid().restricts(!side),
        threat => threat > Threat::Four,
    }
}
