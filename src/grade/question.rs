use crate::board::{Cell, Position};
use crate::solver::Value;

/// A position, and what is known of its moves.
pub(crate) struct Question {
    pub moves: Vec<Cell>,
    /// The value of each empty cell, on a solvable board.
    pub(super) values: Vec<(Cell, Value)>,
    /// The cells that win at once.
    pub(super) wins: Vec<Cell>,
    /// If there are none, and the opponent threatens to win, the cells that leave it no win.
    pub(super) blocks: Vec<Cell>,
}

/// What is wrong with an answer.
pub(crate) struct Mistake {
    /// The position's value and the answer's, if the answer gives some away.
    pub blunder: Option<[Value; 2]>,
    pub missed_win: bool,
    pub missed_block: bool,
    pub better: Cell,
}

impl Question {
    pub(super) fn new(position: &Position, values: Vec<(Cell, Value)>) -> Self {
        let (side, empty) = (position.to_move(), position.empty_cells());
        let winning = |position: &Position, side| {
            empty.iter().copied().filter(|&cell| position.would_win(side, cell)).collect::<Vec<_>>()
        };
        let (wins, threats) = (winning(position, side), winning(position, !side));
        let mut blocks = if wins.is_empty() && !threats.is_empty() { threats } else { Vec::new() };
        if !blocks.is_empty() {
            position.grid().turn_into_blocks(&mut blocks, 0);
        }
        blocks.retain(|&cell| {
            let mut next = position.clone();
            next.play(cell).is_ok() && winning(&next, !side).is_empty()
        });
        Self { moves: position.moves().to_vec(), values, wins, blocks }
    }

    pub(super) fn allows_a_blunder(&self) -> bool {
        self.values.iter().any(|(_, value)| *value != self.values[0].1)
    }

    /// Marks an answer. No answer, or an illegal one, loses the game.
    pub(super) fn mark(&self, answer: Option<Cell>) -> Option<Mistake> {
        let misses =
            |cells: &[Cell]| !cells.is_empty() && answer.is_none_or(|answer| !cells.contains(&answer));
        let best = self.values.iter().max_by_key(|(_, value)| value);
        let got = self
            .values
            .iter()
            .find(|(cell, _)| Some(*cell) == answer)
            .map_or(Value::Loss, |&(_, value)| value);
        let blunder = best.map(|&(_, value)| [value, got]).filter(|[value, got]| got < value);
        let (missed_win, missed_block) = (misses(&self.wins), misses(&self.blocks));
        let better = *self.wins.first().or(self.blocks.first()).or(best.map(|(cell, _)| cell))?;
        (blunder.is_some() || missed_win || missed_block).then_some(Mistake {
            blunder,
            missed_win,
            missed_block,
            better,
        })
    }
}

impl Mistake {
    /// Higher for a worse mistake: by the value given away, and then by how plain it was.
    pub fn gravity(&self) -> (u8, bool, bool) {
        (self.blunder.map_or(0, |[had, got]| had as u8 - got as u8), self.missed_win, self.missed_block)
    }
}
