//! Looks for a pairing strategy: disjoint pairs of cells such that every line holds one. The breaker then answers each
//! cell with its partner, and no line is ever filled. The search is that of Hsu et al. (2020).

use super::lines::LiveLines;
use crate::game::Cells;

/// A set of lines, by their places in the list.
type LineSet = u128;

/// One attempt gives up after this many choices.
const MOST_CHOICES: u32 = 200;
/// The second best pair is tried only if its rank is within this of the best's.
const NEARLY_AS_GOOD: i64 = 3;

pub(super) struct PairingSearch<const W: usize> {
    lines: Vec<Cells<W>>,
    /// For each cell, the lines through it.
    through: Vec<LineSet>,
    start: PartialPairing<W>,
    choices_left: u32,
}

#[derive(Clone, Copy)]
struct PartialPairing<const W: usize> {
    /// The lines that hold no pair yet.
    open: LineSet,
    /// The lines that have at least 2, 3, 4 and 5 cells in no pair. A longer line counts as having begun with 5.
    roomy: [LineSet; 4],
    used: Cells<W>,
}

impl<const W: usize> PairingSearch<W> {
    pub fn new() -> Self {
        let start = PartialPairing { open: 0, roomy: [0; 4], used: Cells::NONE };
        Self { lines: Vec::new(), through: vec![0; 64 * W], start, choices_left: 0 }
    }

    /// Takes the lines, unless they are too many.
    #[inline(always)]
    pub fn load(&mut self, lines: &LiveLines<W>) -> bool {
        if lines.0.len() > LineSet::BITS as usize {
            return false;
        }
        self.lines.clone_from(&lines.0);
        self.through.fill(0);
        self.start.open = 0;
        self.start.roomy = [0; 4];
        for (index, line) in lines.0.iter().enumerate() {
            let own: LineSet = 1 << index;
            for cell in line.iter() {
                self.through[cell] |= own;
            }
            for (least, roomy) in (2..).zip(&mut self.start.roomy) {
                *roomy |= if line.len() >= least { own } else { 0 };
            }
            self.start.open |= own;
        }
        true
    }

    /// The cells that the breaker needs, if it has a pairing once it has played `cell`.
    #[inline(always)]
    pub fn after(&mut self, cell: usize) -> Option<Cells<W>> {
        self.choices_left = MOST_CHOICES;
        let start = PartialPairing {
            open: self.start.open & !self.through[cell],
            used: Cells::only(cell),
            ..self.start
        };
        // The second choices that are still to try.
        let mut pairing = start;
        let mut untried = Vec::with_capacity(16);
        loop {
            let PartialPairing { open, roomy, used } = pairing;
            if open == 0 {
                return Some(used);
            } else if open & !roomy[0] != 0 {
                pairing = untried.pop()?;
                continue;
            }
            let tightest =
                roomy[1..].iter().map(|roomy| open & !roomy).find(|&lines| lines != 0).unwrap_or(open);
            let free = self.lines[tightest.trailing_zeros() as usize] - used;
            if open & !roomy[1] != 0 {
                let mut cells = free.iter();
                pairing = self.with(pairing, cells.next()?, cells.next()?);
                continue;
            }
            self.choices_left = self.choices_left.checked_sub(1)?;
            let [(rank, a, b), (second_rank, c, d)] = self.best_two(&pairing, free);
            if rank - second_rank <= NEARLY_AS_GOOD {
                untried.push(self.with(pairing, c, d));
            }
            pairing = self.with(pairing, a, b);
        }
    }

    /// The best two pairs among three or more `free` cells, with their ranks. A pair gains for each open line that it
    /// serves, and loses for each that it only takes a cell from, twice if that line is short of room.
    #[inline(always)]
    fn best_two(&self, pairing: &PartialPairing<W>, free: Cells<W>) -> [(i64, usize, usize); 2] {
        let mut best = i64::MIN;
        let mut second = i64::MIN;
        let mut rest = free;
        for a in free.iter() {
            rest = rest - Cells::only(a);
            for b in rest.iter() {
                let [through_a, through_b] = [self.through[a] & pairing.open, self.through[b] & pairing.open];
                let served = through_a & through_b;
                let hurt = through_a ^ through_b;
                let losses = hurt.count_ones() + (hurt & !pairing.roomy[3]).count_ones();
                // One number compares quicker than three.
                let packed =
                    (2 * i64::from(served.count_ones()) - i64::from(losses)) << 32 | (b << 16 | a) as i64;
                (best, second) = (best.max(packed), second.max(best.min(packed)));
            }
        }
        [best, second]
            .map(|packed| (packed >> 32, usize::from(packed as u16), usize::from((packed >> 16) as u16)))
    }

    #[inline(always)]
    fn with(
        &self,
        PartialPairing { open, roomy, used }: PartialPairing<W>,
        a: usize,
        b: usize,
    ) -> PartialPairing<W> {
        let untouched = !(self.through[a] | self.through[b]);
        let [two, three, four, five] = roomy;
        PartialPairing {
            open: open & !(self.through[a] & self.through[b]),
            roomy: [
                two & untouched | three,
                three & untouched | four,
                four & untouched | five,
                five & untouched,
            ],
            used: used | Cells::only(a) | Cells::only(b),
        }
    }
}
