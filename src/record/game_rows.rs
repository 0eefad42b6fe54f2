//! Writes the rows of `games.csv`. A random game takes well under a microsecond to play, so what
//! does not change from row to row is formatted once.

use std::sync::LazyLock;

use super::field::guard;
use crate::board::{Cell, MAX_CELLS, Outcome, Rules};

pub(crate) const GAMES_HEADER: &str =
    "rows,cols,k,rule,game,black,white,result,reason,plies,opening_plies,moves\n";

/// Each cell's name and a space, padded to a word whose last byte is their length.
static NAMES: LazyLock<[[u8; 8]; MAX_CELLS]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let name = format!("{} ", Cell::from_index(index));
        let mut padded = [name.len() as u8; 8];
        padded[..name.len()].copy_from_slice(name.as_bytes());
        padded
    })
});

/// The fixed part of the rows for one board and one seating.
pub(crate) struct RowFormat {
    board: String,
    players: Vec<u8>,
}

impl RowFormat {
    pub fn new(rules: Rules, black: &str, white: &str) -> Self {
        let mut players = csv::WriterBuilder::new().buffer_capacity(64).from_writer(Vec::new());
        players.write_record(["", &guard(black), &guard(white), ""]).expect("memory takes any write");
        let mut players = players.into_inner().expect("memory takes any write");
        players.pop();
        Self { board: format!("{},{},{},{},", rules.rows(), rules.cols(), rules.k(), rules.rule()), players }
    }

    /// Appends one game's row.
    #[inline]
    pub fn write(
        &self,
        out: &mut Vec<u8>,
        game: u64,
        outcome: Outcome,
        opening_plies: usize,
        moves: &[Cell],
    ) {
        let mut digits = itoa::Buffer::new();
        out.extend_from_slice(self.board.as_bytes());
        out.extend_from_slice(digits.format(game).as_bytes());
        out.extend_from_slice(&self.players);
        let mut field = |text: &str| {
            out.extend_from_slice(text.as_bytes());
            out.push(b',');
        };
        field(outcome.result());
        field(outcome.reason().name());
        field(digits.format(moves.len()));
        field(digits.format(opening_plies));

        let (names, mut end) = (&*NAMES, out.len());
        out.resize(end + 5 * moves.len() + 8, 0);
        let bytes = out.as_mut_slice();
        for cell in moves {
            let name = &names[cell.index()];
            bytes[end..end + 8].copy_from_slice(name);
            end += usize::from(name[7]);
        }
        out.truncate(end - usize::from(!moves.is_empty()));
        out.push(b'\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::naive::freestyle;
    use crate::board::{Reason, Side};

    #[test]
    fn rows_are_quoted_csv() {
        let (format, mut out) = (RowFormat::new(freestyle(32, 32, 5), "a,\"b\"", "=c"), Vec::new());
        format.write(&mut out, 7, Outcome::FULL, 1, &[Cell::at(0, 0), Cell::at(31, 31)]);
        format.write(&mut out, 8, Outcome::forfeit(Side::Black, Reason::Crash), 0, &[]);
        let expected = "32,32,5,freestyle,7,\"a,\"\"b\"\"\",'=c,draw,full,2,1,a1 af32\n\
                        32,32,5,freestyle,8,\"a,\"\"b\"\"\",'=c,white,crash,0,0,\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
