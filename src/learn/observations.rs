//! Positions as arrays, and moves as actions.

use crate::agent::AgentError;
use crate::board::{Cell, Position, Rules, Side};

/// How many actions a board has.
#[inline]
pub fn action_count(rules: Rules) -> usize {
    rules.area()
}

#[inline]
pub(super) fn action_of(rules: Rules, cell: Cell) -> usize {
    cell.row() * rules.cols() + cell.col()
}

/// The cell that an action stands for.
///
/// # Errors
/// If the board has no such action.
#[inline]
pub fn cell_of(position: &Position, action: i64) -> Result<Cell, AgentError> {
    let (cols, count) = (position.rules().cols() as u32, action_count(position.rules()));
    match u32::try_from(action) {
        Ok(action) if (action as usize) < count => {
            Ok(Cell::at((action / cols) as usize, (action % cols) as usize))
        }
        _ => Err(AgentError::Illegal(format!("{action} is not an action: they run from 0 to {}", count - 1))),
    }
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
        let mut observations = Self::with_room(rules, positions.len()).expect("there is memory for a batch");
        positions.for_each(|position| observations.push(position));
        observations
    }

    /// `None` if the system does not have the memory.
    pub(super) fn with_room(rules: Rules, count: usize) -> Option<Self> {
        let (planes, legal) = (with_room(count, 3 * rules.area())?, with_room(count, action_count(rules))?);
        Some(Self { rules, planes, legal, last_move: with_room(count, 1)? })
    }

    #[inline]
    pub(super) fn push(&mut self, position: &Position) {
        let (rules, area, side) = (self.rules, self.rules.area(), position.to_move());
        let (first_plane, first_action) = (self.planes.len(), self.legal.len());
        self.planes.resize(first_plane + 2 * area, 0.0);
        self.planes.resize(first_plane + 3 * area, f32::from(side == Side::Black));
        let is_plain = position.outcome().is_none() && !position.grid().restricts(side);
        self.legal.resize(first_action + area, is_plain);
        let (planes, legal) = (&mut self.planes[first_plane..], &mut self.legal[first_action..]);
        for (ply, &cell) in position.moves().iter().enumerate() {
            let action = action_of(rules, cell);
            planes[(ply ^ side.index()) % 2 * area + action] = 1.0;
            legal[action] = false;
        }
        if !is_plain {
            position.legal_moves().into_iter().for_each(|cell| legal[action_of(rules, cell)] = true);
        }
        self.last_move.push(position.moves().last().map_or(-1, |&cell| action_of(rules, cell) as i64));
    }
}

pub(super) fn with_room<T>(rows: usize, width: usize) -> Option<Vec<T>> {
    let mut array = Vec::new();
    array.try_reserve_exact(rows.checked_mul(width)?).ok().map(|()| array)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::{Rule, Stream};

    #[test]
    fn the_arrays_say_what_the_position_does_under_every_rule() {
        let (mut stream, mut forbidden) = (Stream::new(1), 0);
        for rule in Rule::ALL.repeat(5) {
            let rules = Rules::new(7, 9, 5, rule).unwrap();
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
                    assert_eq!([0, 1, 2].map(|plane| planes[63 * plane + action]), expected.map(f32::from));
                    assert_eq!(
                        (legal[action], cell_of(&position, action as i64)),
                        (position.objection(cell).is_none(), Ok(cell))
                    );
                    forbidden += usize::from(!legal[action] && position.is_forbidden(cell));
                }
                assert_eq!(cell_of(&position, last_move[0]).ok().as_ref(), position.moves().last());
                if position.outcome().is_some() {
                    break;
                }
                position.play(position.random_move(&mut stream)).unwrap();
            }
        }
        assert!(forbidden > 0);
    }
}
