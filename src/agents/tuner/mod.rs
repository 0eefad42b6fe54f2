//! Labels positions for `scripts/train_expert.py`, from `expert`'s games against itself. Every step is seeded and counts
//! nodes rather than time, so the same code gives the same bytes on any number of threads.

mod self_play;

use std::path::Path;

use rayon::prelude::*;

use crate::agents::builtin::expert::evaluation::EvalBoard;
use crate::agents::builtin::expert::model::Model;
use crate::agents::builtin::expert::policy::{ThreatLevel, last_moves};
use crate::agents::builtin::expert::tactics::push_candidates;
use crate::agents::builtin::expert::{Budget, Expert};
use crate::error::Result;
use crate::game::{Cell, Rules, Stream, mix};
use self_play::{Example, play_game};

/// So many games are played before their examples are written.
const GAMES_AT_ONCE: u64 = 500;
/// The side of the board that examples are laid out on. A smaller one lies at its top left.
pub(crate) const SIDE: usize = 15;

/// Plays games on the `boards` in turn, with this budget for each move, and passes on their examples as [`write_example`] lays them out.
pub(crate) fn label(
    boards: &[Rules],
    weights: Option<&Path>,
    (games, nodes, seed): (u64, u64, u64),
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let expert = || Expert::new(Budget::of_nodes(nodes), if weights.is_some() { 3 } else { 2 }, weights);
    expert()?;
    let player = || {
        (
            expert().expect("its weights have just been read"),
            Vec::from_iter(boards.iter().map(|&rules| Model::untuned().empty_board(rules))),
        )
    };
    for first in (0..games).step_by(GAMES_AT_ONCE as usize) {
        let numbers = (first..games.min(first + GAMES_AT_ONCE)).into_par_iter();
        let played = numbers.map_init(player, |(expert, empty_boards), number| {
            let board = &mut empty_boards[number as usize % boards.len()];
            let rules = board.grid().rules();
            let game = play_game(expert, board, &mut Stream::new(mix(rules.seeded_key(seed), number)));
            let mut bytes = Vec::new();
            game.replay(board, |board, before, example| write_example(board, before, example, &mut bytes));
            bytes
        });
        played.collect::<Vec<_>>().iter().try_for_each(|bytes| write(bytes))?;
    }
    Ok(())
}

/// Little-endian, with cells numbered row by row:
///
/// - `f32`: the mover's expected score
/// - `u16`: the best move, or 65535 if every move loses
/// - 2 × `u16`: the mover's last move, and the opponent's
/// - `u8`, `u8`: the threat level, and the mover, 0 for black
/// - for the mover and then the opponent, a `u16` for each cell: its four shapes, a nibble each, or 0 if it is taken or off the board
/// - a `u8` for each cell: 1 for a move that the search would try, 2 for the mover's stone, 3 for the opponent's, or 0
fn write_example(board: &EvalBoard, before: &[Cell], example: &Example, bytes: &mut Vec<u8>) {
    let grid = board.grid();
    let rules = grid.rules();
    let mover = grid.to_move();
    let number = |cell: Cell| (cell.row() * SIDE + cell.col()) as u16;
    let cells = || (0..SIDE * SIDE).map(|number| Cell::at(number / SIDE, number % SIDE));
    bytes.extend(example.score.to_le_bytes());
    bytes.extend(if example.is_open { number(example.best) } else { u16::MAX }.to_le_bytes());
    bytes.extend(last_moves(before).into_iter().flat_map(|cell| number(cell).to_le_bytes()));
    bytes.extend([ThreatLevel::of(board) as u8, mover.index() as u8]);
    for side in [mover, !mover] {
        for cell in cells() {
            let shapes = if !rules.contains(cell) || grid.stone(cell).is_some() {
                0
            } else {
                board.shapes(side, cell) as u16
            };
            bytes.extend(u16::to_le_bytes(shapes));
        }
    }
    let start = bytes.len();
    bytes.extend(cells().map(|cell| grid.stone(cell).map_or(0, |side| if side == mover { 2 } else { 3 })));
    let mut moves = Vec::new();
    push_candidates(board, &mut moves);
    grid.drop_forbidden(&mut moves, 0);
    moves.into_iter().for_each(|cell| bytes[start + usize::from(number(cell))] = 1);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::naive::freestyle;

    #[test]
    fn examples_are_whole_and_the_same_on_any_number_of_threads() {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut bytes = Vec::new();
            pool.install(|| {
                label(&[freestyle(15, 15, 5), freestyle(6, 6, 4)], None, (6, 100, 1), |more| {
                    bytes.extend(more);
                    Ok(())
                })
            })
            .unwrap();
            bytes
        });
        let length = 12 + 5 * 225;
        assert!(one == three && one.len() > 30 * length && one.len() % length == 0);
        for example in one.chunks(length) {
            let stones = |state| example[length - 225..].iter().filter(|&&cell| cell == state).count();
            assert!((0.0..=1.0).contains(&f32::from_le_bytes(*example.first_chunk().unwrap())));
            assert_eq!(stones(2) + usize::from(example[11]), stones(3));
        }
    }
}
