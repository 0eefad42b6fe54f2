//! The freestyle kernel for boards up to 16×16: one side's stones fill one 256-bit register, a row to each
//! 16-bit lane. It plays a batch of random moves, checks the whole board once, and on finding a line searches
//! the batch for the move that made it.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{EmptyCells, Kernel};
use crate::game::cell::{Cell, MAX_SIDE};
use crate::game::grid::Grid;
use crate::game::outcome::Outcome;
use crate::game::position::Position;
use crate::game::rules::{Rule, Rules, Side};
use crate::game::simd::HAS_AVX2;
use crate::game::stream::Stream;

const SIDE: usize = 16;
const BATCH: usize = 16;
/// Below this many cells a game is over before a batch pays for itself.
const SMALLEST_AREA: usize = 25;

/// The board with a single stone, by cell index.
static STONES: [__m256i; SIDE * MAX_SIDE] = {
    let mut rows = [[0u16; SIDE]; SIDE * MAX_SIDE];
    let mut i = 0;
    while i < SIDE * SIDE {
        rows[i / SIDE * MAX_SIDE + i % SIDE][i / SIDE] = 1 << (i % SIDE);
        i += 1;
    }
    // SAFETY: both types are plain bits of the same size.
    unsafe { std::mem::transmute(rows) }
};

/// The kernel for these rules, if there is one and this processor can run it.
pub(super) fn kernel(rules: Rules) -> Option<Kernel> {
    fn checked<const K: usize>(start: &Position, empty_cells: &mut EmptyCells, stream: Stream) -> Outcome {
        // SAFETY: this function is handed out below only once both features have been detected.
        unsafe { play::<K>(start, empty_cells, stream) }
    }
    let fits = rules.rule() == Rule::Freestyle && rules.rows().max(rules.cols()) <= SIDE;
    if !fits || !*HAS_AVX2 || rules.area() < SMALLEST_AREA {
        return None;
    }
    match rules.k() {
        4 => Some(checked::<4>),
        5 => Some(checked::<5>),
        6 => Some(checked::<6>),
        7 => Some(checked::<7>),
        8 => Some(checked::<8>),
        _ => None,
    }
}

#[target_feature(enable = "avx2,bmi2")]
fn play<const K: usize>(start: &Position, empty_cells: &mut EmptyCells, mut stream: Stream) -> Outcome {
    // Batches are of even length, so `boards[0]` is always the side about to move.
    let mut boards = [pack(start.grid(), start.to_move()), pack(start.grid(), !start.to_move())];
    let mut after = [_mm256_setzero_si256(); BATCH];
    while empty_cells.room >= BATCH {
        let room = empty_cells.room;
        let plies = empty_cells.plies;
        let played: &mut [Cell; BATCH] =
            empty_cells.played[plies..].first_chunk_mut().expect("a batch fits the board");
        assert!(room <= SIDE * SIDE);
        let mut slots = [0; 4];
        // A macro, because the compiler would leave a loop rolled and lose a fifth of the speed.
        macro_rules! deal {
            ($($i:literal)*) => {$(
                if $i % 4 == 0 {
                    slots = stream.four_below(room - $i);
                }
                // The cast changes nothing, but shows the compiler that the slot is in bounds.
                let slot = usize::from(slots[$i % 4] as u8);
                let cell = empty_cells.empty[slot];
                empty_cells.empty[slot] = empty_cells.empty[room - 1 - $i];
                boards[$i % 2] = with_stone(boards[$i % 2], cell);
                played[$i] = cell;
                after[$i] = boards[$i % 2];
            )*};
        }
        deal!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        if either_has_line::<K>(boards[0], boards[1]) {
            empty_cells.plies += first_line::<K>(&after) + 1;
            return Outcome::line(!Side::after(empty_cells.plies));
        }
        empty_cells.room = room - BATCH;
        empty_cells.plies = plies + BATCH;
    }
    for i in 0..empty_cells.room {
        boards[i % 2] = with_stone(boards[i % 2], empty_cells.deal(stream.below(empty_cells.room)));
        if any(lines::<K>(boards[i % 2])) {
            return Outcome::line(!Side::after(empty_cells.plies));
        }
    }
    Outcome::FULL
}

/// Which move of a batch first made a line, given the mover's stones after each.
#[inline]
#[target_feature(enable = "avx2")]
fn first_line<const K: usize>(after: &[__m256i; BATCH]) -> usize {
    let mut first = 0;
    for step in [8, 4, 2] {
        let clear = !either_has_line::<K>(after[first + step - 2], after[first + step - 1]);
        first += step * usize::from(clear);
    }
    first + usize::from(!any(lines::<K>(after[first])))
}

#[inline]
#[target_feature(enable = "avx2")]
fn pack(grid: &Grid, side: Side) -> __m256i {
    let rows = grid.lines(side).as_ptr().cast::<__m256i>();
    // SAFETY: the line words begin with 32 rows, of which these unaligned loads read 16.
    let (upper, lower) = unsafe { (_mm256_loadu_si256(rows), _mm256_loadu_si256(rows.add(1))) };
    _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packus_epi32(upper, lower))
}

#[inline]
#[target_feature(enable = "avx2")]
fn with_stone(board: __m256i, cell: Cell) -> __m256i {
    _mm256_or_si256(board, STONES[cell.index() % STONES.len()])
}

#[inline]
#[target_feature(enable = "avx2")]
fn any(board: __m256i) -> bool {
    _mm256_testz_si256(board, board) == 0
}

#[inline]
#[target_feature(enable = "avx2")]
fn either_has_line<const K: usize>(one: __m256i, other: __m256i) -> bool {
    any(_mm256_or_si256(lines::<K>(one), lines::<K>(other)))
}

/// The stones that start a run of `K`, from 4 to 8, in any direction.
#[inline]
#[target_feature(enable = "avx2")]
fn lines<const K: usize>(board: __m256i) -> __m256i {
    let fours = lengthen::<2, 4>(lengthen::<1, 2>([board; 4]));
    let [row, column, falling, rising] = match K {
        4 => fours,
        5 => lengthen::<1, 2>(fours),
        6 => lengthen::<2, 4>(fours),
        7 => lengthen::<3, 6>(fours),
        _ => lengthen::<4, 8>(fours),
    };
    _mm256_or_si256(_mm256_or_si256(row, column), _mm256_or_si256(falling, rising))
}

/// Keeps the starts of runs that go on for `CELLS` more. `BYTES` is as many rows: twice `CELLS`.
#[inline]
#[target_feature(enable = "avx2")]
fn lengthen<const CELLS: i32, const BYTES: i32>(
    [row, column, falling, rising]: [__m256i; 4],
) -> [__m256i; 4] {
    let up = |board| _mm256_alignr_epi8::<BYTES>(_mm256_permute2x128_si256::<0x81>(board, board), board);
    [
        _mm256_and_si256(row, _mm256_srli_epi16::<CELLS>(row)),
        _mm256_and_si256(column, up(column)),
        _mm256_and_si256(falling, _mm256_srli_epi16::<CELLS>(up(falling))),
        _mm256_and_si256(rising, _mm256_slli_epi16::<CELLS>(up(rising))),
    ]
}
