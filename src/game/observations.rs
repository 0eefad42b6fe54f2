//! Positions as arrays, and moves as actions.

use crate::game::{Cell, Position, Rules, Side};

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
    cell_at(position, action).ok_or_else(|| {
        let last = action_count(position.rules()) - 1;
        format!("{action} is not an action: they run from 0 to {last}")
    })
}

#[inline]
pub(crate) fn cell_at(position: &Position, action: i64) -> Option<Cell> {
    let cols = position.rules().cols() as u16;
    let count = action_count(position.rules());
    let action = u16::try_from(action).ok().filter(|&action| usize::from(action) < count)?;
    Some(position.grid().landing(Cell::at((action / cols).into(), (action % cols).into())))
}

/// Positions on one board, one after another in each array.
#[derive(Debug)]
pub struct Observations {
    pub rules: Rules,
    /// Three planes, each row by row: the mover's stones, the other's, and ones if black is to move.
    pub planes: Vec<f32>,
    /// Whether each action is among [`Position::legal_moves`].
    pub legal: Vec<bool>,
    /// An action, or -1 on the empty board.
    pub last_move: Vec<i64>,
}

impl Observations {
    pub fn of<'a>(rules: Rules, positions: impl ExactSizeIterator<Item = &'a Position>) -> Self {
        let mut observations = Self::expecting(rules, positions.len());
        positions.for_each(|position| observations.push(position));
        observations
    }

    /// It is whole once `count` positions or more have been pushed. Their arrays are blanked here, in one go.
    pub(crate) fn expecting(rules: Rules, count: usize) -> Self {
        let (planes, legal) = (vec![0.0; count * 3 * rules.area()], vec![true; count * action_count(rules)]);
        Self { rules, planes, legal, last_move: Vec::with_capacity(count) }
    }

    #[inline]
    pub(crate) fn push(&mut self, position: &Position) {
        let rules = self.rules;
        let area = self.rules.area();
        let side = position.to_move();
        let index = self.last_move.len();
        let actions = action_count(rules);
        if self.legal.len() == index * actions {
            self.planes.resize((index + 1) * 3 * area, 0.0);
            self.legal.resize((index + 1) * actions, true);
        }
        let (planes, legal) =
            (&mut self.planes[index * 3 * area..][..3 * area], &mut self.legal[index * actions..][..actions]);
        let mut plane = side.index() * area;
        for &cell in position.moves() {
            let number = cell.row() * rules.cols() + cell.col();
            planes[plane + number] = 1.0;
            plane = area - plane;
            // A column's action has the number of its top cell.
            legal.get_mut(number).into_iter().for_each(|legal| *legal = false);
        }
        planes[2 * area..].fill(f32::from(side == Side::Black));
        if position.outcome().is_some() || position.grid().restricts(side) {
            legal.fill(false);
            position.legal_moves().into_iter().for_each(|cell| legal[action_of(rules, cell)] = true);
        }
        self.last_move.push(position.moves().last().map_or(-1, |&cell| action_of(rules, cell) as i64));
    }

    /// Both must be whole.
    pub(crate) fn append(&mut self, other: &Self) {
        self.planes.extend(&other.planes);
        self.legal.extend(&other.legal);
        self.last_move.extend(&other.last_move);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Rule, Stream};

    #[test]
    fn the_arrays_say_what_the_position_does_under_every_rule() {
        let mut stream = Stream::new(1);
        let mut forbidden = 0;
        for (rule, cols) in Rule::ALL.repeat(5).into_iter().zip([9, 8, 32, 5, 17, 9].into_iter().cycle()) {
            let rules = Rules::new(7, cols, 5, rule).unwrap();
            let mut position = Position::new(rules);
            loop {
                let Observations { planes, legal, last_move, .. } =
                    Observations::of(rules, [&position].into_iter());
                let side = position.to_move();
                for (action, cell) in rules.cells().enumerate() {
                    let expected = [
                        position.stone(cell) == Some(side),
                        position.stone(cell) == Some(!side),
                        side == Side::Black,
                    ];
                    assert_eq!(
                        [0, 1, 2].map(|plane| planes[7 * cols * plane + action]),
                        expected.map(f32::from)
                    );
                    let action = action_of(rules, cell);
                    let landing = position.grid().landing(cell);
                    assert_eq!(
                        (legal[action], cell_of(&position, action as i64)),
                        (position.objection(landing).is_none(), Ok(landing))
                    );
                    forbidden += usize::from(!legal[action] && position.is_forbidden(cell));
                }
                let last = position.moves().last().map(|&cell| position.grid().landing(cell));
                assert_eq!(cell_of(&position, last_move[0]).ok(), last);
                if position.outcome().is_some() {
                    break;
                }
                position.play(position.random_move(&mut stream)).unwrap();
            }
        }
        assert!(forbidden > 0);
    }
}
