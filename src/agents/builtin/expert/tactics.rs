//! What the threats on the board decide: some values, which moves can matter, and wins by continuous fours (VCF),
//! where each attack forces one reply and so can be read to the end.

use super::evaluation::EvalBoard;
use super::search::Search;
use super::value::{Eval, win_in};
use crate::error::Stopped;
use crate::game::pattern::{Shape, Sum, Threat};
use crate::game::{Cell, Direction, Rule, bits};

/// The value of a position that the threats settle.
#[inline]
pub(crate) fn verdict(board: &EvalBoard) -> Option<Eval> {
    let grid = board.grid();
    let side = board.grid().to_move();
    let own = board.totals(side);
    let foe = board.totals(!side);
    if own.has(Threat::Five) {
        Some(win_in(grid, 1))
    } else if foe.has(Threat::Five) {
        // Under caro, one stone may stop two fives.
        (foe.count(Threat::Five) > 1 && grid.rules().rule() != Rule::Caro).then(|| -win_in(grid, 2))
    } else if board.has_unstoppable_four() {
        Some(win_in(grid, 3))
    } else if (own.has(Threat::FourThree) || own.has(Threat::DoubleThree))
        && !foe.has_four()
        && !grid.restricts(side)
    {
        Some(win_in(grid, 5))
    } else {
        (grid.room() == 0).then_some(0)
    }
}

#[inline]
pub(crate) fn must_block(board: &EvalBoard) -> bool {
    board.totals(!board.grid().to_move()).has(Threat::Five)
}

/// Appends the moves worth trying where neither side has a win in one. Some may be forbidden.
#[inline]
pub(crate) fn push_candidates(board: &EvalBoard, moves: &mut Vec<Cell>) {
    if !board.totals(!board.grid().to_move()).has(Threat::OpenFour) || !push_defences(board, moves) {
        board.push_near(moves, |_| true);
    }
}

/// Appends the mover's fours, and the moves that are in the way of every open four that the
/// opponent could make. Returns false, with nothing appended, if renju forbids them all.
fn push_defences(board: &EvalBoard, moves: &mut Vec<Cell>) -> bool {
    let grid = board.grid();
    let side = board.grid().to_move();
    let start = moves.len();
    let mut dangers = [Cell::ORIGIN; 8];
    let mut count = 0;
    grid.for_each_near(|cell| {
        if board.threat(side, cell) >= Threat::Four {
            moves.push(cell);
        }
        if board.threat(!side, cell) == Threat::OpenFour
            && count < dangers.len()
            && !grid.forbids(!side, cell)
        {
            dangers[count] = cell;
            count += 1;
        }
    });
    let Some((&first, others)) = dangers[..count].split_first() else {
        moves.truncate(start);
        return false;
    };
    let mut consider = |cell| {
        if board.threat(side, cell) < Threat::Four
            && others.iter().all(|&danger| is_in_the_way(board, cell, danger))
        {
            moves.push(cell);
        }
    };
    consider(first);
    for direction in Direction::ALL {
        let cells = bits(cells_in_the_way(board, first, direction).into());
        cells.for_each(|bit| consider(direction.cell_at(first, bit)));
    }
    true
}

fn is_in_the_way(board: &EvalBoard, cell: Cell, danger: Cell) -> bool {
    let crosses = |direction: Direction| {
        direction.line(cell) == direction.line(danger)
            && cells_in_the_way(board, danger, direction) >> direction.bit(cell) & 1 == 1
    };
    cell == danger || Direction::ALL.into_iter().any(crosses)
}

/// The other cells of one line where a stone could spoil the opponent's four on `danger`.
#[inline]
fn cells_in_the_way(board: &EvalBoard, danger: Cell, direction: Direction) -> u32 {
    let grid = board.grid();
    let foe = !board.grid().to_move();
    if board.shape(foe, danger, direction) < Shape::Four {
        return 0;
    }
    let empty = direction.span(grid.rules(), danger)
        & !grid.line(foe, direction, danger)
        & !grid.line(!foe, direction, danger);
    // Under caro a stone just beyond a line can spoil it too.
    let is_caro = grid.rules().rule() == Rule::Caro;
    let reach = 1..grid.rules().k() + usize::from(is_caro);
    bits(empty.into())
        .filter(|bit| reach.contains(&bit.abs_diff(direction.bit(danger))))
        .filter(|&bit| is_caro || board.shape(foe, direction.cell_at(danger, bit), direction) >= Shape::Four)
        .fold(0, |cells, bit| cells | 1 << bit)
}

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
            let start = moves.len();
            board.push_near(moves, |cell| board.threat(side, cell) >= Threat::Four);
            moves.extract_if(start.., |cell| !is_promising(board, *cell)).for_each(drop);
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
            let grid = board.grid();
            let start = moves.len();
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
        Threat::Four => {
            board.pattern(side, cell).shapes()[1] >= Shape::OpenTwo || board.grid().restricts(!side)
        }
        threat => threat > Threat::Four,
    }
}
