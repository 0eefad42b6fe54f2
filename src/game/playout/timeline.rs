//! The kernel for freestyle, standard and caro. It deals a round of moves without judging any, and stamps each cell
//! with the time of its stone. A window of k cells of one colour is complete at its latest stamp, so the game ended at
//! the minimum over all windows of the maximum within each. That takes a few hundred vector instructions, and no branch
//! that depends on the stones.

use super::lanes::{Lanes, MOST_LANES, OnLanes, on_widest};
use super::{EmptyCells, Ending};
use crate::game::cell::{MAX_CELLS, MAX_SIDE};
use crate::game::outcome::Outcome;
use crate::game::position::Position;
use crate::game::rules::{Rule, Rules, Side};
use crate::game::stream::{DRAWS_PER_WORD, Stream};

/// A stone of the side that moves first in a playout has the number of that side's move in the round, from 1, or
/// [`OLD`] if it was there before the round. The second side's stamps are the same with their bits flipped.
type Stamp = u8;
const OLD: Stamp = 0;
/// Also the stamp of what is off the board. Flipped or not, it is later than any move.
const EMPTY: Stamp = 127;

const LONGEST_ROUND: usize = 2 * (EMPTY as usize - 1);

/// The stamps before the first cell's, which a look beyond the start of a window may read.
const MARGIN: usize = 2 * MAX_SIDE;
/// A power of two that holds the largest board and its margins.
const PLACES: usize = 2 * MAX_CELLS;

#[repr(C, align(64))]
pub(super) struct Timeline {
    /// By cell index.
    stamps: [Stamp; MAX_CELLS],
    /// The same with the rows closed up, to fill the lanes. One empty cell between rows keeps windows within the edges.
    packed: [Stamp; PLACES + MOST_LANES],
    rules: Rules,
    /// The ply by which about three games in four are over. Judging any earlier would mostly be wasted.
    usual_end: usize,
}

impl Timeline {
    pub fn new(rules: Rules) -> Self {
        let [down, across] = [rules.rows(), rules.cols()].map(|side| (side + 1).saturating_sub(rules.k()));
        let windows = down * rules.cols() + across * rules.rows() + 2 * down * across;
        // Each side can expect windows × (plies / (2 × area))^k lines, and this makes that 1.
        let usual_end = 2.0 * rules.area() as f64 / (windows as f64).powf(1.0 / rules.k() as f64);
        Self { stamps: [EMPTY; _], packed: [EMPTY; _], rules, usual_end: usual_end as usize }
    }

    #[inline(always)]
    pub fn play(&mut self, start: &Position, empty_cells: &mut EmptyCells, mut stream: Stream) -> Ending {
        let opening = start.moves().len();
        self.rows().fill([EMPTY; MAX_SIDE]);
        for (age, &cell) in start.moves().iter().rev().enumerate() {
            self.stamps[cell.index()] = if age % 2 == 0 { !OLD } else { OLD };
        }
        loop {
            let before = empty_cells.plies();
            let round = self.next_round(opening + before).min(empty_cells.room());
            empty_cells.deal_round(round, &mut stream, |ply, cell| {
                let stamp = (ply / 2 + 1) as Stamp;
                self.stamps[cell.index()] = if ply % 2 == 0 { stamp } else { !stamp };
            });
            let won_after = on_widest(&mut *self);
            if won_after <= round {
                let plies = before + won_after;
                return (Outcome::line(!Side::after(opening + plies)), plies);
            } else if empty_cells.room() == 0 {
                return (Outcome::FULL, before + round);
            }
            for stamp in self.rows().as_flattened_mut() {
                let old = if *stamp < EMPTY { OLD } else { !OLD };
                *stamp = if *stamp == EMPTY { EMPTY } else { old };
            }
        }
    }

    /// How many plies to deal next. They use up whole words of the stream, and so leave the same side to move.
    #[inline(always)]
    fn next_round(&self, stones: usize) -> usize {
        let plies = self.usual_end.saturating_sub(stones).max(self.usual_end / 4);
        plies.clamp(1, LONGEST_ROUND).next_multiple_of(DRAWS_PER_WORD)
    }

    #[inline(always)]
    fn rows(&mut self) -> &mut [[Stamp; MAX_SIDE]] {
        &mut self.stamps.as_chunks_mut().0[..self.rules.rows()]
    }

    #[inline(always)]
    fn pack(&mut self) {
        let width = self.rules.cols() + 1;
        for (row, stamps) in self.stamps.as_chunks::<MAX_SIDE>().0[..self.rules.rows()].iter().enumerate() {
            self.packed[(MARGIN + row * width) % PLACES..][..MAX_SIDE].copy_from_slice(stamps);
        }
    }

    /// The plies of the round up to its first winning move, or more than any round has.
    #[inline(always)]
    fn first_win<L: Lanes>(&self, k: usize, rule: Rule) -> usize {
        let width = self.rules.cols() + 1;
        let end = MARGIN + self.rules.rows() * width - 1;
        // Each side's earliest win so far, as one of its own stamps.
        let mut first = L::splat(EMPTY);
        let mut second = L::splat(!EMPTY);
        for step in [1, width - 1, width, width + 1] {
            let mut start = MARGIN;
            while start + (k - 1) * step < end {
                let mut highest: L = self.lanes(start);
                let mut lowest = highest;
                for along in 1..k {
                    let next = self.lanes(start + along * step);
                    highest = highest.max(next);
                    lowest = lowest.min(next);
                }
                if rule != Rule::Freestyle {
                    let ends = [self.lanes(start - step), self.lanes(start + k * step)];
                    (highest, lowest) = unless_spoilt((highest, lowest), ends, rule);
                }
                first = first.min(highest);
                second = second.max(lowest);
                start += L::COUNT;
            }
        }
        let [first, second] = [first.least(), second.not().least()].map(usize::from);
        (2 * first).saturating_sub(1).min(2 * second)
    }

    #[inline(always)]
    fn lanes<L: Lanes>(&self, start: usize) -> L {
        L::load(self.packed[start % PLACES..].first_chunk().expect("there are lanes beyond the last place"))
    }
}

/// Takes the stamps at which each side completes some windows, and puts one later than any move for a window that was
/// spoilt by then: by the side's own stone at either end, or under caro by the opponent's at both.
#[inline(always)]
fn unless_spoilt<L: Lanes>((first, second): (L, L), [before, after]: [L; 2], rule: Rule) -> (L, L) {
    let mut first_spoilt = before.min(after);
    let mut second_spoilt = before.max(after);
    if rule == Rule::Caro {
        first_spoilt = first_spoilt.min(first_spoilt.not());
        second_spoilt = second_spoilt.max(second_spoilt.not());
    }
    // Of two moves with one number, the first side's came first. An old window that did not win was spoilt.
    let is_first_in_time = first.max(L::splat(OLD + 1)).at_most(first_spoilt);
    let is_second_too_late = second.at_most(second_spoilt);
    (first.max(is_first_in_time.not()), second.min(is_second_too_late.not()))
}

/// Judges a round.
impl OnLanes for &mut Timeline {
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        self.pack();
        match (self.rules.k(), self.rules.rule()) {
            (5, Rule::Freestyle) => self.first_win::<L>(5, Rule::Freestyle),
            (k, rule) => self.first_win::<L>(k, rule),
        }
    }
}
