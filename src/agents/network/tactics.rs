//! What can be proved of a position without a network: a win in one, a forced block, and a win by fours (VCF).
//!
//! A *four* is any move after which its side would win with the next. Windows only suggest cells, and the exact judge
//! decides, so this holds for every k and rule.

use crate::game::{Cell, Direction, Grid, LINES, Side, bits, vectorised};

/// The fours that may be tried at a leaf, and at the root.
const LEAF_NODES: u32 = 24;
const ROOT_NODES: u32 = 2000;
/// How many lines are looked at together.
const LANES: usize = 8;

#[derive(Debug, PartialEq)]
pub(super) enum Finding {
    Win(Cell),
    /// The opponent wins with its next move, whatever is played.
    Loss,
    Open,
}

/// Its lists are kept, so that a search allocates nothing.
#[derive(Default)]
pub(super) struct Tactics {
    /// A stack of lists, each belonging to one level of the search.
    cells: Vec<Cell>,
    nodes_left: u32,
    /// Whether to try every four at each level, and not only those in line with the last.
    is_thorough: bool,
}

impl Tactics {
    /// The game must not be over. The grid is left as it was.
    pub fn examine(&mut self, grid: &mut Grid, is_root: bool) -> Finding {
        let side = grid.to_move();
        self.cells.clear();
        self.push_wins(grid, side, None);
        if let Some(&cell) = self.cells.first() {
            return Finding::Win(cell);
        }
        self.push_wins(grid, !side, None);
        let is_threatened = !self.cells.is_empty();
        if is_threatened {
            self.keep_blocks(grid, 0);
            if self.cells.is_empty() {
                return Finding::Loss;
            }
        } else {
            self.push_candidates::<2>(grid, side, None);
        }
        // The root tries a leaf's search first, so that it finds whatever was proved of it a move ago.
        let searches = [(LEAF_NODES, false), (ROOT_NODES, true)];
        for &(nodes, is_thorough) in &searches[..1 + usize::from(is_root)] {
            self.nodes_left = nodes;
            self.is_thorough = is_thorough;
            if let Some(cell) = self.first_winning_four(grid, 0) {
                return Finding::Win(cell);
            }
        }
        Finding::Open
    }

    /// The only moves that do not lose at once, if the opponent threatens to win. It is empty if there is no threat, or
    /// no way to stop it.
    pub fn blocks(&mut self, grid: &mut Grid) -> &[Cell] {
        self.cells.clear();
        self.push_wins(grid, !grid.to_move(), None);
        self.keep_blocks(grid, 0);
        &self.cells
    }

    /// Replaces `cells[start..]`, where the opponent would win, with the moves that stop them all.
    fn keep_blocks(&mut self, grid: &mut Grid, start: usize) {
        let threats = self.cells.len();
        self.cells.extend_from_within(start..);
        grid.turn_into_blocks(&mut self.cells, threats);
        let mut kept = threats;
        for index in threats..self.cells.len() {
            let block = self.cells[index];
            grid.make(block);
            if self.cells[start..threats].iter().all(|&win| win == block || !grid.wins(grid.to_move(), win)) {
                self.cells[kept] = block;
                kept += 1;
            }
            grid.unmake(block);
        }
        self.cells.truncate(kept);
        self.cells.drain(start..threats);
    }

    /// The first of the moves in `cells[start..]` that is a four which wins. The opponent has no win after any of them,
    /// but for one that a falling stone makes playable.
    fn first_winning_four(&mut self, grid: &mut Grid, start: usize) -> Option<Cell> {
        let side = grid.to_move();
        let end = self.cells.len();
        (start..end).find_map(|index| {
            let four = self.cells[index];
            if self.nodes_left == 0 || grid.forbids(side, four) {
                return None;
            }
            grid.make(four);
            let above = grid.landing(four);
            let gives_a_win = grid.is_playable(above) && grid.wins(!side, above);
            let wins = !gives_a_win && self.beats_every_block(grid, four);
            grid.unmake(four);
            self.cells.truncate(end);
            wins.then_some(four)
        })
    }

    /// Whether the move just played is a `four`, and its side wins after each way to block it.
    fn beats_every_block(&mut self, grid: &mut Grid, four: Cell) -> bool {
        let attacker = !grid.to_move();
        let start = self.cells.len();
        self.push_wins(grid, attacker, Some(four));
        if self.cells.len() == start {
            return false;
        }
        self.nodes_left -= 1;
        self.keep_blocks(grid, start);
        let end = self.cells.len();
        (start..end).all(|index| {
            let block = self.cells[index];
            grid.make(block);
            let wins = self.wins_after_block(grid, four, block);
            grid.unmake(block);
            self.cells.truncate(end);
            wins
        })
    }

    fn wins_after_block(&mut self, grid: &mut Grid, four: Cell, block: Cell) -> bool {
        let attacker = grid.to_move();
        let above = grid.landing(block);
        if grid.is_playable(above) && grid.wins(attacker, above) {
            return true;
        }
        let start = self.cells.len();
        self.push_wins(grid, !attacker, Some(block));
        if self.cells.len() > start {
            self.keep_blocks(grid, start);
        } else {
            self.push_candidates::<2>(grid, attacker, Some(four).filter(|_| !self.is_thorough));
        }
        self.first_winning_four(grid, start).is_some()
    }

    /// Adds the playable cells where `side` would win: all of them, or those in line with a cell.
    fn push_wins(&mut self, grid: &Grid, side: Side, through: Option<Cell>) {
        let start = self.cells.len();
        self.push_candidates::<1>(grid, side, through);
        self.cells.extract_if(start.., |cell| !grid.wins(side, *cell)).for_each(drop);
    }

    /// Adds, each once, the empty cells of the windows that lack `MISSING` of `side`'s stones and hold none of the
    /// other's. If stones fall, it adds every playable cell.
    fn push_candidates<const MISSING: usize>(&mut self, grid: &Grid, side: Side, through: Option<Cell>) {
        let rules = grid.rules();
        if rules.drops() {
            let landings = (0..rules.cols()).map(|col| grid.landing(Cell::at(0, col)));
            return self.cells.extend(landings.filter(|&cell| grid.stone(cell).is_none()));
        }
        let start = self.cells.len();
        let mut add = |direction: Direction, cell: Cell, starts: u32| {
            let covered = (0..rules.k()).fold(0, |covered, offset| covered | starts << offset);
            for bit in bits((covered & !grid.line(side, direction, cell)).into()) {
                let gap = direction.cell_at(cell, bit);
                if !self.cells[start..].contains(&gap) {
                    self.cells.push(gap);
                }
            }
        };
        let on_board = |direction: Direction, cell| {
            let span = direction.span(rules, cell);
            span & span >> (rules.k() - 1)
        };
        if let Some(cell) = through {
            let [own, other] =
                [side, !side].map(|side| Direction::ALL.map(|direction| grid.line(side, direction, cell)));
            for (direction, starts) in
                Direction::ALL.into_iter().zip(window_starts::<MISSING, 4>(&own, &other, rules.k()))
            {
                if starts != 0 {
                    add(direction, cell, starts & on_board(direction, cell));
                }
            }
            return;
        }
        vectorised(
            #[inline(always)]
            || {
                for direction in Direction::ALL {
                    let lines = direction.long_lines(rules);
                    let mut next = lines.start;
                    while next < lines.end {
                        let first = next.min(LINES - LANES);
                        let words =
                            |side| grid.lines(side)[first..].first_chunk().expect("that is within the lines");
                        let starts = window_starts::<MISSING, LANES>(words(side), words(!side), rules.k());
                        if starts != [0; LANES] {
                            for line in
                                (next..lines.end.min(first + LANES)).filter(|line| starts[line - first] != 0)
                            {
                                let cell = direction.first_cell(line, rules);
                                add(direction, cell, starts[line - first] & on_board(direction, cell));
                            }
                        }
                        next += LANES;
                    }
                }
            },
        );
    }
}

/// In each line, the first bits of the windows that hold none of the `other` stones, and lack just `MISSING` of the `own`.
/// They may hang off the board.
#[inline(always)]
fn window_starts<const MISSING: usize, const N: usize>(
    own: &[u32; N],
    other: &[u32; N],
    k: usize,
) -> [u32; N] {
    // Those that lack no stone so far, one, and two.
    let [mut none, mut one, mut two] = [[u32::MAX; N], [0; N], [0; N]];
    for offset in 0..k {
        for line in 0..N {
            let (own, empty) = (own[line] >> offset, !(own[line] | other[line]) >> offset);
            two[line] = two[line] & own | one[line] & empty;
            one[line] = one[line] & own | none[line] & empty;
            none[line] &= own;
        }
    }
    if MISSING == 1 { one } else { two }
}
