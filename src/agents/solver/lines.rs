//! A side's live lines, each as the empty cells that it still needs. That is all that matters of
//! a freestyle position, so positions that differ only in dead cells share their proofs.

use std::collections::HashSet;

use super::context::{Cut, ProofContext};
use super::table::Key;
use crate::game::{Cells, Grid, MAX_CELLS, Side, bits, rays};

/// The weight of a line that needs no cell. Each cell that it needs halves it.
pub(super) const WHOLE: u64 = 1 << 40;
const CELL_BITS: u32 = MAX_CELLS.ilog2();

#[derive(Clone, Debug)]
pub(super) struct LiveLines<const W: usize>(pub Vec<Cells<W>>);

/// For each cell, a summary of the lines through it.
pub(super) struct Survey<const W: usize> {
    /// The sum of the weights of the lines through it.
    pub weights: Vec<u64>,
    /// The cells that lie on every line through it.
    pub companions: Vec<Cells<W>>,
    pub live: Cells<W>,
}

impl<const W: usize> LiveLines<W> {
    pub fn of(grid: &Grid, side: Side) -> Self {
        let rules = grid.rules();
        let mut lines = Vec::new();
        for (first, direction) in rays(rules) {
            let window = ((1u64 << rules.k()) - 1) << direction.bit(first);
            if window & !u64::from(direction.span(rules, first) & !grid.line(!side, direction, first)) == 0 {
                let empty = bits(window & !u64::from(grid.line(side, direction, first)));
                let numbers = empty
                    .map(|bit| direction.cell_at(first, bit))
                    .map(|cell| cell.row() * rules.cols() + cell.col());
                lines.push(numbers.collect::<Cells<W>>());
            }
        }
        // A window that is full already is part of an overline, which did not win.
        lines.retain(|line| !line.is_empty());
        // As in `claimed`, so that a position has one hash however it is come by.
        let short: Vec<Cells<W>> = lines.iter().copied().filter(|line| line.len() < rules.k()).collect();
        let mut seen = HashSet::new();
        lines.retain(|&line| {
            seen.insert(line) && !short.iter().any(|&other| other != line && line.holds(other))
        });
        Self(lines)
    }

    /// After the side itself plays `cell`. A line that now holds another is of no more use.
    #[inline(always)]
    pub fn claimed(&self, cell: usize) -> Self {
        let mut lines = Vec::with_capacity(self.0.len());
        lines.extend(self.0.iter().filter(|line| line.has(cell)).map(|&line| line - Cells::only(cell)));
        let shortened = lines.len();
        for &line in self.0.iter().filter(|line| !line.has(cell)) {
            if !lines[..shortened].iter().fold(false, |holds, &short| holds | line.holds(short)) {
                lines.push(line);
            }
        }
        Self(lines)
    }

    /// After the opponent plays `cell`.
    #[inline(always)]
    pub fn blocked(&self, cell: usize) -> Self {
        let mut lines = self.0.clone();
        lines.retain(|line| !line.has(cell));
        Self(lines)
    }

    /// The cells of the lines that need at most `most`.
    #[inline(always)]
    pub fn within(&self, most: usize) -> Cells<W> {
        self.0
            .iter()
            .fold(Cells::NONE, |cells, &line| cells | if line.has_at_most(most) { line } else { Cells::NONE })
    }

    /// A cell that leaves two cells to win on, with those two.
    #[inline(always)]
    pub fn fork(&self) -> Option<Cells<W>> {
        let mut seen = Cells::NONE;
        for (i, &line) in self.0.iter().enumerate().filter(|(_, line)| line.has_at_most(2) && line.len() == 2)
        {
            if !(seen & line).is_empty()
                && let Some(&other) =
                    self.0[..i].iter().find(|&&other| other.len() == 2 && (other & line).len() == 1)
            {
                return Some(line | other);
            }
            seen = seen | line;
        }
        None
    }

    #[inline(always)]
    pub fn key(&self, salt: u64) -> Key {
        self.0.iter().fold(Key::of_part(salt), |sum, line| sum + Key::of_part(line.hash(salt)))
    }

    /// Erdős and Selfridge: if this is under [`WHOLE`] with the defender to move, it can block every line.
    #[inline(always)]
    pub fn potential(&self) -> u64 {
        self.0.iter().map(|line| WHOLE >> line.len()).sum()
    }
}

impl<const W: usize> Survey<W> {
    pub fn new() -> Self {
        Self { weights: vec![0; 64 * W], companions: vec![Cells::ALL; 64 * W], live: Cells::NONE }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.weights.fill(0);
        self.companions.fill(Cells::ALL);
        self.live = Cells::NONE;
    }

    #[inline(always)]
    pub fn add(&mut self, lines: &LiveLines<W>) {
        for &line in &lines.0 {
            let weight = WHOLE >> line.len();
            for cell in line.iter() {
                self.weights[cell] += weight;
                self.companions[cell] = self.companions[cell] & line;
            }
            self.live = self.live | line;
        }
    }

    /// The cells that lie on exactly the same lines as some other.
    #[inline(always)]
    pub fn twins(&self) -> Cells<W> {
        let mut twins = Cells::NONE;
        for cell in self.live.iter() {
            if (self.companions[cell] - Cells::only(cell))
                .iter()
                .any(|other| self.companions[other].has(cell))
            {
                twins = twins | Cells::only(cell);
            }
        }
        twins
    }

    /// The cells worth playing, heaviest first, and those that stand in for the others. A cell whose lines all pass
    /// through another cell is no better than that one, for either side.
    #[inline(always)]
    pub fn moves(&self, context: &ProofContext<'_>) -> (Vec<usize>, Cells<W>) {
        let mut keys = Vec::with_capacity(self.live.len());
        let mut dominating = Cells::NONE;
        for cell in self.live.iter() {
            let others = self.companions[cell] - Cells::only(cell);
            if context.uses(Cut::Domination)
                && others.iter().any(|other| other < cell || !self.companions[other].has(cell))
            {
                dominating = dominating | others;
            } else {
                // One number for each move sorts quicker than a pair would.
                keys.push(!self.weights[cell] << CELL_BITS | cell as u64);
            }
        }
        keys.sort_unstable();
        (keys.into_iter().map(|key| (key % (1 << CELL_BITS)) as usize).collect(), dominating)
    }
}
