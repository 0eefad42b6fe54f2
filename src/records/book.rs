//! Opening books: one opening a line, in any of the [notations](crate::game::notation), or as [boards](board_lines).

use std::collections::HashSet;

use super::board_lines;
use crate::error::{Error, Result};
use crate::game::notation::{have_scores, is_separator, parse_moves, parse_offsets, replay, without_score};
use crate::game::{Cell, Position, Rules, fingerprint};

pub(crate) const MAX_BOOK_MB: u64 = 256;

/// Openings that are legal and unfinished on one board, in the order of their file.
#[derive(Debug)]
pub(crate) struct Book {
    moves: Vec<Cell>,
    /// Where each opening starts in `moves`, and then where the last one ends.
    starts: Vec<usize>,
    /// How many lines repeated an earlier one.
    pub repeated: u64,
}

impl Book {
    /// Reads and checks every line. Blank lines, scores, and whatever follows a `#`, are passed over.
    pub fn parse(text: &str, rules: Rules) -> Result<Self> {
        Self::read(text, rules, false)
    }

    /// As [`parse`](Self::parse), but a repeated line is kept.
    pub fn parse_every_line(text: &str, rules: Rules) -> Result<Self> {
        Self::read(text, rules, true)
    }

    fn read(text: &str, rules: Rules, keeps_repeats: bool) -> Result<Self> {
        let lines =
            text.lines().map(|line| line.split('#').next().unwrap_or_default().trim_matches(is_separator));
        let lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty());
        let is_scored = have_scores(lines.clone().map(|(_, line)| line), rules);
        let openings = lines.map(|(number, line)| {
            (number, read_opening(without_score(line, rules).filter(|_| is_scored).unwrap_or(line), rules))
        });
        // A board of numbers may look like offsets, so one notation holds for the whole file.
        Self::checked(openings, rules, keeps_repeats).or_else(|error| {
            board_lines::read(text, rules)
                .map_or(Err(error), |boards| Self::checked(boards, rules, keeps_repeats))
        })
    }

    /// The book of some `openings`, each with its line's number.
    fn checked(
        openings: impl Iterator<Item = (u64, Result<Vec<Cell>>)>,
        rules: Rules,
        keeps_repeats: bool,
    ) -> Result<Self> {
        let mut book = Self { moves: Vec::new(), starts: vec![0], repeated: 0 };
        let mut position = Position::new(rules);
        let mut seen = HashSet::new();
        for (number, moves) in openings {
            let moves = moves
                .and_then(|moves| check_opening(&moves, &mut position).map(|()| moves))
                .map_err(|error| {
                    let remedy = format_args!(
                        "mend the line or start it with #, or check that the book is for {rules}"
                    );
                    Error::input(format!("{error}; {remedy}")).on_line(number)
                })?;
            if keeps_repeats || seen.insert(fingerprint(&moves)) {
                book.moves.extend(&moves);
                book.starts.push(book.moves.len());
            } else {
                book.repeated += 1;
            }
        }
        match book.len() {
            0 => Err(Error::input("it holds no openings: write one a line, as in h8i9h10")),
            _ => Ok(book),
        }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn opening(&self, index: usize) -> &[Cell] {
        &self.moves[self.starts[index]..self.starts[index + 1]]
    }
}

fn read_opening(line: &str, rules: Rules) -> Result<Vec<Cell>> {
    let mut moves = Vec::new();
    // No offset has three digits.
    let starts_with_columns = line.bytes().take_while(u8::is_ascii_digit).count() > 2;
    if line.starts_with(char::is_alphabetic) || rules.drops() || starts_with_columns {
        parse_moves(line, rules, &mut moves)?;
    } else {
        parse_offsets(line, rules, &mut moves)?;
    }
    Ok(moves)
}

fn check_opening(moves: &[Cell], position: &mut Position) -> Result<()> {
    replay(moves, position)?;
    position.outcome().map_or(Ok(()), |outcome| {
        Err(Error::input(format!("the game is already over ({})", outcome.reason())))
    })
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::game::naive::freestyle;
    use crate::game::notation::spaced;

    fn openings(text: &str, side: usize) -> Result<Vec<String>> {
        let book = Book::parse(text, freestyle(side, side, 5))?;
        Ok((0..book.len()).map(|index| spaced(book.opening(index))).collect())
    }

    #[test]
    fn every_notation_gives_the_same_opening() {
        for line in [
            "h8i7a15",
            "H8 I7 A15",
            "h8, i7; a15,,",
            "0,0, 1,-1, -7,7",
            "0,0,1,-1,-7,7",
            "\"0,0, 1,−1, -7,7\"",
        ] {
            assert_eq!(openings(&format!("# a book\n\n{line}\n;;\n"), 15).unwrap(), ["h8 i7 a15"], "{line}");
        }
    }

    #[test]
    fn offsets_on_an_even_board_start_from_the_lower_right_middle_cell() {
        assert_eq!(openings("0,0, -10,-10, 9,9", 20).unwrap(), ["k11 a1 t20"]);
    }

    #[test]
    fn a_score_after_the_columns_is_no_move() {
        let plies = |text: &str| {
            let book = Book::parse(text, crate::game::naive::gravity(6, 7, 4)).ok()?;
            Some(Vec::from_iter((0..book.len()).map(|index| book.opening(index).len())))
        };
        assert_eq!(plies("4453 1\r\n# hard\r\n1 2\r\n445\t-12\r\n44,0"), Some(vec![4, 1, 3, 2]));
        assert_eq!(plies("4 1\n1 2"), Some(vec![2, 2]));
        assert_eq!([plies("44 53"), plies("4453 1\n4453")], [None, None]);
    }

    #[test]
    fn a_table_of_boards_is_never_taken_for_offsets_or_shifted_by_a_column() {
        let stones = |text: &str| {
            let book = Book::parse(text, freestyle(3, 3, 3)).unwrap();
            let mut cells = Vec::from_iter(book.opening(0).iter().map(Cell::to_string));
            cells.sort();
            cells.join(" ")
        };
        assert_eq!(stones("1,-1,0,0,0,1,-1,0,1,1\n0,0,0,0,1,0,0,0,0,1"), "a1 a3 b1 c2 c3");
        assert_eq!(stones("id,c1,c2,c3,c4,c5,c6,c7,c8,c9\n0,1,0,0,0,0,0,0,0,2"), "a1 c3");
        assert_eq!(stones("A title\nc9;c2;c3;c4;c5;c6;c7;c8;c1\n1;2;0;0;0;0;0;0;0"), "b1 c3");
        for row in ["#N/A,0,0,0,0,0,0,0,0", "1,,-1,0,0,0,0,0,0"] {
            let error =
                Book::parse(&format!("c1,c2,c3,c4,c5,c6,c7,c8,c9\n{row}"), freestyle(3, 3, 3)).unwrap_err();
            assert!(error.to_string().starts_with("line 2: the line is no board"), "{error}");
        }
        assert_eq!(stones(",0,1,2,3,4,5,6,7,8,won\n7,1,0,0,0,0,0,0,0,2,no"), "a1 c3");
    }

    #[test]
    fn a_repeated_line_counts_once() {
        assert_eq!(openings("h8i9\nh8h9\nH8 I9", 15).unwrap(), ["h8 i9", "h8 h9"]);
    }

    #[test]
    fn a_bad_line_is_named_with_its_cause() {
        for (line, cause) in [
            ("h8h8", "move 2: h8 is already taken"),
            ("h8p1", "move 2: p1 is off the board"),
            ("0,0, 8,0", "8,0 is off the board"),
            ("0,0, 1", "the last offset has no partner"),
            ("0,0.5", "\"0.5\" is not an offset"),
            ("My openings", "\"My\" is not a cell"),
            ("a1a2b1b2c1c2d1d2e1", "the game is already over"),
        ] {
            let error = openings(&format!("h8\n\n{line}"), 15).unwrap_err().to_string();
            assert!(error.starts_with(&format!("line 3: {cause}")), "{error}");
        }
        assert!(openings("\n# nothing\n", 15).is_err());
    }
}
