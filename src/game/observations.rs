//! Positions as arrays, and moves as actions.

use std::iter::repeat_with;

use super::windows::{MOST_MISSING, WindowCounts};
use super::{Cell, Grid, Position, Rules, Side};
use crate::error::{Error, Result};

const MOST_HISTORY: usize = 32;

/// How many actions a board has: its cells, or if stones fall its columns.
#[inline]
pub fn action_count(rules: Rules) -> usize {
    if rules.drops() { rules.cols() } else { rules.area() }
}

#[inline]
pub(crate) fn action_of(rules: Rules, cell: Cell) -> usize {
    if rules.drops() { cell.col() } else { cell.row() * rules.cols() + cell.col() }
}

/// The cell that an action stands for.
///
/// # Errors
/// If the board has no such action.
#[inline]
pub fn cell_of(position: &Position, action: i64) -> Result<Cell, String> {
    cell_at(position.grid(), action).ok_or_else(|| {
        let last = action_count(position.rules()) - 1;
        format!("{action} is not an action: they run from 0 to {last}")
    })
}

#[inline]
pub(crate) fn cell_at(grid: &Grid, action: i64) -> Option<Cell> {
    let cols = grid.rules().cols() as u16;
    let action =
        u16::try_from(action).ok().filter(|&action| usize::from(action) < action_count(grid.rules()))?;
    Some(grid.landing(Cell::at((action / cols).into(), (action % cols).into())))
}

/// The empty cells that renju forbids to the side to move, unless it forbids them all.
#[inline]
pub(crate) fn forbidden_actions(grid: &Grid) -> Vec<usize> {
    if !grid.restricts(grid.to_move()) {
        return Vec::new();
    }
    let actions = Vec::from_iter(grid.fouls().cells().map(|cell| action_of(grid.rules(), cell)));
    if actions.len() == grid.room() { Vec::new() } else { actions }
}

/// Which planes a position becomes, and of what type.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Encoding {
    threats: bool,
    /// How many of the last moves have a plane each.
    pub(crate) history: usize,
    pub as_bytes: bool,
}

impl Encoding {
    /// # Errors
    /// If a feature or the type is unknown.
    pub fn new(features: &[String], dtype: &str) -> Result<Self> {
        if !["float32", "uint8"].contains(&dtype) {
            return Err(Error::input(format!("⟨dtype={dtype}⟩ is not valid: use \"float32\" or \"uint8\"")));
        }
        let mut encoding = Self { as_bytes: dtype == "uint8", ..Self::default() };
        for feature in features {
            match feature.strip_prefix("history:").and_then(|moves| moves.parse().ok()) {
                Some(moves @ 1..=MOST_HISTORY) => encoding.history = encoding.history.max(moves),
                _ if feature == "threats" => encoding.threats = true,
                _ => {
                    let known = format!("\"threats\", or \"history:N\" with N from 1 to {MOST_HISTORY}");
                    return Err(Error::input(format!("⟨features⟩ has no {feature:?}: use {known}")));
                }
            }
        }
        Ok(encoding)
    }

    pub fn planes(self) -> usize {
        3 + 2 * MOST_MISSING * usize::from(self.threats) + self.history
    }

    /// What [`new`](Self::new) would make it from.
    pub fn settings(self) -> (Vec<String>, &'static str) {
        let threats = self.threats.then(|| "threats".to_owned());
        let history = (self.history > 0).then(|| format!("history:{}", self.history));
        (threats.into_iter().chain(history).collect(), if self.as_bytes { "uint8" } else { "float32" })
    }

    /// The planes' names, in order.
    pub fn names(self) -> Vec<String> {
        let mut names = ["own", "other", "black_moves"].map(str::to_owned).to_vec();
        for whose in ["own", "other"].iter().filter(|_| self.threats) {
            names.extend((1..=MOST_MISSING).map(|missing| format!("{whose}_missing_{missing}")));
        }
        names.extend((1..=self.history).map(|ago| format!("move_{ago}_ago")));
        names
    }
}

/// Planes, each row by row, in one type or the other.
#[derive(Debug, Default)]
pub struct Planes {
    pub floats: Vec<f32>,
    pub bytes: Vec<u8>,
}

/// Positions on one board, one after another in each array.
#[derive(Debug)]
pub struct Observations {
    pub rules: Rules,
    pub encoding: Encoding,
    pub planes: Planes,
    /// Whether each action is among [`Position::legal_moves`].
    pub legal: Vec<bool>,
    /// An action, or -1 on the empty board.
    pub last_move: Vec<i64>,
}

/// One position's part of each array.
pub(crate) struct Row<'a> {
    floats: &'a mut [f32],
    bytes: &'a mut [u8],
    legal: &'a mut [bool],
    last_move: &'a mut i64,
}

impl Observations {
    /// # Errors
    /// If they do not fit in memory.
    pub fn of<'a>(
        encoding: Encoding,
        rules: Rules,
        positions: impl ExactSizeIterator<Item = &'a Position>,
    ) -> Result<Self> {
        let mut observations = Self::blank(encoding, rules, positions.len(), Planes::default())?;
        let mut encoder = Encoder::new(encoding, rules);
        observations
            .rows()
            .zip(positions)
            .for_each(|(mut row, position)| encoder.encode_position(position, &mut row));
        Ok(observations)
    }

    /// So many rows that are still to be encoded, in the memory of some `spare` planes.
    pub(crate) fn blank(encoding: Encoding, rules: Rules, count: usize, spare: Planes) -> Result<Self> {
        let mut blank = Self { rules, encoding, planes: spare, legal: Vec::new(), last_move: Vec::new() };
        let [floats, bytes, actions] = blank.widths().map(|width| width * count);
        let Planes { floats: own_floats, bytes: own_bytes } = &mut blank.planes;
        let room = own_floats.try_reserve_exact(floats.saturating_sub(own_floats.len()));
        let room = room.and(own_bytes.try_reserve_exact(bytes.saturating_sub(own_bytes.len())));
        room.and(blank.legal.try_reserve_exact(actions)).map_err(|_| too_large(count))?;
        blank.resize(count);
        Ok(blank)
    }

    /// What a row takes of the floats, the bytes and the actions.
    fn widths(&self) -> [usize; 3] {
        let values = self.encoding.planes() * self.rules.area();
        let [floats, bytes] = if self.encoding.as_bytes { [0, values] } else { [values, 0] };
        [floats, bytes, action_count(self.rules)]
    }

    fn resize(&mut self, count: usize) {
        let [floats, bytes, actions] = self.widths();
        self.planes.floats.resize(count * floats, 0.0);
        self.planes.bytes.resize(count * bytes, 0);
        self.legal.resize(count * actions, false);
        self.last_move.resize(count, -1);
    }

    pub(crate) fn rows(&mut self) -> impl Iterator<Item = Row<'_>> {
        fn parts<T>(values: &mut [T], width: usize) -> impl Iterator<Item = &mut [T]> {
            values.chunks_mut(width.max(1)).chain(repeat_with(Default::default))
        }
        let [floats, bytes, actions] = self.widths();
        let planes = parts(&mut self.planes.floats, floats).zip(parts(&mut self.planes.bytes, bytes));
        let rest = self.legal.chunks_mut(actions).zip(&mut self.last_move);
        rest.zip(planes).map(|((legal, last_move), (floats, bytes))| Row { floats, bytes, legal, last_move })
    }

    /// Adds a row, which is still to be encoded.
    #[inline]
    pub(crate) fn push(&mut self) -> Row<'_> {
        let [floats, bytes, actions] = self.widths();
        let row = self.last_move.len();
        self.resize(row + 1);
        Row {
            floats: &mut self.planes.floats[row * floats..],
            bytes: &mut self.planes.bytes[row * bytes..],
            legal: &mut self.legal[row * actions..],
            last_move: &mut self.last_move[row],
        }
    }

    /// Puts the last row in the place of another.
    pub(crate) fn swap_remove(&mut self, row: usize) {
        let [floats, bytes, actions] = self.widths();
        let last = self.last_move.len() - 1;
        self.planes.floats.copy_within(last * floats.., row * floats);
        self.planes.bytes.copy_within(last * bytes.., row * bytes);
        self.legal.copy_within(last * actions.., row * actions);
        self.last_move.swap(row, last);
        self.resize(last);
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.planes.floats.extend(&other.planes.floats);
        self.planes.bytes.extend(&other.planes.bytes);
        self.legal.extend(&other.legal);
        self.last_move.extend(&other.last_move);
    }
}

pub(crate) fn too_large(count: usize) -> Error {
    let count = crate::units::grouped(count as u64);
    Error::input(format!("the arrays of {count} positions do not fit in memory: take fewer at a time"))
}

/// Writes positions into rows.
pub(crate) struct Encoder {
    encoding: Encoding,
    windows: Option<WindowCounts>,
}

impl Encoder {
    pub fn new(encoding: Encoding, rules: Rules) -> Self {
        Self { encoding, windows: encoding.threats.then(|| WindowCounts::new(rules)) }
    }

    #[inline]
    pub fn encode_position(&mut self, position: &Position, row: &mut Row<'_>) {
        self.encode(position.grid(), position.moves().iter().rev().copied(), row);
        if position.outcome().is_some() {
            row.legal.fill(false);
        }
    }

    /// The `moves` are all those that led to the grid, from the latest.
    #[inline]
    pub fn encode(&mut self, grid: &Grid, moves: impl Iterator<Item = Cell> + Clone, row: &mut Row<'_>) {
        *row.last_move = moves.clone().next().map_or(-1, |cell| action_of(grid.rules(), cell) as i64);
        if self.encoding.as_bytes {
            self.write(grid, moves, row.bytes, row.legal);
        } else {
            self.write(grid, moves, row.floats, row.legal);
        }
        forbidden_actions(grid).into_iter().for_each(|action| row.legal[action] = false);
    }

    #[inline]
    fn write<T: Copy + From<u8>>(
        &mut self,
        grid: &Grid,
        moves: impl Iterator<Item = Cell> + Clone,
        planes: &mut [T],
        legal: &mut [bool],
    ) {
        let (cols, area) = (grid.rules().cols(), grid.rules().area());
        let place = |cell: Cell| cell.row() * cols + cell.col();
        let (stones, rest) = planes.split_at_mut(2 * area);
        let (colour, rest) = rest.split_at_mut(area);
        let (threats, history) = rest.split_at_mut(rest.len() - self.encoding.history * area);
        stones.fill(0.into());
        legal.fill(true);
        // The latest move was the other side's.
        let mut plane = area;
        moves.clone().map(place).for_each(|place| {
            stones[plane + place] = 1.into();
            plane = area - plane;
            // A column's action has the number of its top cell.
            legal.get_mut(place).into_iter().for_each(|legal| *legal = false);
        });
        colour.fill(u8::from(grid.to_move() == Side::Black).into());
        if let Some(windows) = &mut self.windows {
            windows.write(grid, threats);
        }
        if !history.is_empty() {
            history.fill(0.into());
            history.chunks_mut(area).zip(moves).for_each(|(plane, cell)| plane[place(cell)] = 1.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::naive::{any_gravity, any_placed_rules, random_game, seeded};
    use crate::game::{Rule, Symmetry};

    /// The windows through an empty cell that hold none of the other side's stones, and lack so many of `side`'s.
    fn naive_count(position: &Position, side: Side, missing: usize, cell: Cell) -> u8 {
        let rules = position.rules();
        let k = rules.k() as isize;
        let at = |(down, across): (isize, isize), steps: isize| {
            let row = cell.row().checked_add_signed(down * steps)?;
            Cell::new(row, cell.col().checked_add_signed(across * steps)?)
                .filter(|&cell| rules.contains(cell))
        };
        let lacks = |(direction, first): ((isize, isize), isize)| {
            let stones =
                (first..first + k).map(|steps| at(direction, steps).map(|cell| position.stone(cell)));
            let stones = stones.collect::<Option<Vec<_>>>().filter(|stones| !stones.contains(&Some(!side)));
            stones.is_some_and(|stones| stones.iter().filter(|stone| stone.is_none()).count() == missing)
        };
        let windows = [(0, 1), (1, 0), (1, 1), (1, -1)]
            .into_iter()
            .flat_map(|way| (1 - k..=0).map(move |first| (way, first)));
        windows.filter(|&window| position.stone(cell).is_none() && lacks(window)).count() as u8
    }

    fn naive_plane(position: &Position, name: &str, cell: Cell) -> u8 {
        let side = if name.starts_with("own") { position.to_move() } else { !position.to_move() };
        match Vec::from_iter(name.split('_'))[..] {
            ["own" | "other"] => u8::from(position.stone(cell) == Some(side)),
            [_, "missing", missing] => naive_count(position, side, missing.parse().unwrap(), cell),
            ["move", ago, _] => {
                u8::from(position.moves().iter().nth_back(ago.parse::<usize>().unwrap() - 1) == Some(&cell))
            }
            _ => u8::from(position.to_move() == Side::Black),
        }
    }

    fn assert_encodes(position: &Position) {
        let rules = position.rules();
        let [floats, bytes] = ["float32", "uint8"].map(|dtype| {
            let encoding = Encoding::new(&["history:2".into(), "threats".into()], dtype).unwrap();
            Observations::of(encoding, rules, [position].into_iter()).unwrap()
        });
        let names = bytes.encoding.names();
        let expected =
            names.iter().flat_map(|name| rules.cells().map(|cell| naive_plane(position, name, cell)));
        assert_eq!(bytes.planes.bytes, Vec::from_iter(expected), "{rules} {:?}", position.moves());
        assert!(
            floats.planes.floats.iter().copied().eq(bytes.planes.bytes.iter().map(|&byte| f32::from(byte)))
        );
        let legal = (0..action_count(rules)).filter(|&action| floats.legal[action]);
        assert_eq!(
            Vec::from_iter(legal.map(|action| cell_of(position, action as i64).unwrap())),
            position.legal_moves()
        );
        assert_eq!(
            floats.last_move,
            [position.moves().last().map_or(-1, |&cell| action_of(rules, cell) as i64)]
        );
    }

    proptest! {
        #![proptest_config(seeded(150))]

        #[test]
        fn the_arrays_equal_a_naive_count_under_every_rule_and_symmetry(
            rules in prop_oneof![8 => any_placed_rules(9), 1 => any_placed_rules(32), 3 => any_gravity(9)], seed: u64, undone in 0..30usize,
        ) {
            let game = random_game(rules, seed);
            for symmetry in Symmetry::all(rules) {
                let mut position = Position::new(rules);
                let moves = &game.moves()[..game.moves().len().saturating_sub(undone)];
                moves.iter().for_each(|&cell| position.play(symmetry.apply(cell)).unwrap());
                assert_encodes(&position);
            }
        }
    }

    #[test]
    fn a_forbidden_cell_is_no_legal_action() {
        let position = crate::game::naive::after(
            Rules::new(15, 15, 5, Rule::Renju).unwrap(),
            "h8 a1 i8 b1 g9 c1 g10 e1",
        );
        assert!(!forbidden_actions(position.grid()).is_empty());
        assert_encodes(&position);
    }
}
