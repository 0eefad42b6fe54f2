//! Moves and boards as text.
//!
//! A list of moves is `h8 i9 h10`, the same run together (*pos* notation), or Gomocup's offsets from the centre,
//! `0,0, 1,1, 0,2`. Under gravity it may be the columns as digits from 1, `4453`. A position may also be
//! a [board](super::boards).

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use super::boards::parse_board;
use crate::error::{Error, Result, excerpt};
use crate::game::{Cell, MAX_CELLS, Position, Rules, Side};

/// Each cell's name and a space, padded to a word whose last byte is their length.
static NAMES: LazyLock<[[u8; 8]; MAX_CELLS]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let name = format!("{} ", Cell::from_index(index));
        let mut padded = [name.len() as u8; 8];
        padded[..name.len()].copy_from_slice(name.as_bytes());
        padded
    })
});

/// Moves with spaces between them: `h8 i9`.
pub(crate) fn spaced(moves: &[Cell]) -> String {
    let mut bytes = Vec::new();
    push_spaced(&mut bytes, moves);
    String::from_utf8(bytes).expect("cells have ASCII names")
}

#[inline]
pub(crate) fn push_spaced(out: &mut Vec<u8>, moves: &[Cell]) {
    let names = &*NAMES;
    let mut end = out.len();
    out.resize(end + 5 * moves.len() + 8, 0);
    let bytes = out.as_mut_slice();
    for cell in moves {
        let name = &names[cell.index()];
        bytes[end..end + 8].copy_from_slice(name);
        end += usize::from(name[7]);
    }
    out.truncate(end - usize::from(!moves.is_empty()));
}

/// Moves in pos notation: `h8i9`.
pub(crate) fn joined(moves: &[Cell]) -> String {
    moves.iter().map(Cell::to_string).collect()
}

/// A move for people: `h8`, or if stones fall `d6 (column 4)`.
pub(crate) fn move_name(rules: Rules, cell: Cell) -> String {
    if rules.drops() { format!("{cell} (column {})", cell.col() + 1) } else { cell.to_string() }
}

/// What may stand between moves, spreadsheets' separators and quotes included.
pub(crate) fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\'' | '|' | '\u{feff}' | '\u{200b}')
}

#[inline]
pub(crate) fn push_move(moves: &mut Vec<Cell>, cell: Cell) -> Result<()> {
    if moves.len() == MAX_CELLS {
        return Err(Error::input("there are more moves than any board has cells: give one game at a time"));
    }
    moves.push(cell);
    Ok(())
}

/// Reads cells, with or without separators between them, into `moves`.
pub(crate) fn parse_cells(text: &str, moves: &mut Vec<Cell>) -> Result<()> {
    moves.clear();
    for mut word in text.split(is_separator) {
        while !word.is_empty() {
            let digits = word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len());
            let end = word[digits..]
                .find(|c: char| !c.is_ascii_digit())
                .map_or(word.len(), |length| digits + length);
            push_move(moves, word[..end].parse().map_err(Error::input)?)?;
            word = &word[end..];
        }
    }
    Ok(())
}

/// Whether some moves are numbers alone.
pub(crate) fn is_columns(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic)
}

/// A line of columns and a score, as in Pons' test sets, without the score.
pub(crate) fn without_score(line: &str, rules: Rules) -> Option<&str> {
    let (columns, score) = line.trim_matches(is_separator).split_once(is_separator)?;
    let score: isize = score.trim_matches(is_separator).replace('−', "-").parse().ok()?;
    (rules.drops() && is_columns(columns) && score.unsigned_abs() <= rules.area() / 2).then_some(columns)
}

/// Whether each of a file's lines ends in a score. `4 1` might be two moves, so some line must be plainer than that.
pub(crate) fn have_scores<'a>(mut lines: impl Iterator<Item = &'a str> + Clone, rules: Rules) -> bool {
    let is_plain = |line: &str| line.contains(['-', '0']) || line.matches(char::is_numeric).count() > 2;
    lines.clone().all(|line| without_score(line, rules).is_some()) && lines.any(is_plain)
}

/// The columns of a site's list such as `1.2 2.4` or `1. 2 4 2. 4 4`, in which the numbers before the dots count up from 1.
pub(crate) fn without_move_numbers(text: &str) -> Cow<'_, str> {
    if !text.trim_start_matches(is_separator).starts_with("1.") {
        return text.into();
    }
    let mut next = 1;
    let column = |word: &'_ str| match word.strip_prefix(&format!("{next}.")) {
        Some(rest) => {
            next += 1;
            rest.to_owned()
        }
        None => word.to_owned(),
    };
    Vec::from_iter(text.split(is_separator).map(column)).join(" ").into()
}

/// Turns a game under gravity over if its first stone is in row 1, which can only mean that its rows count from the bottom.
pub(crate) fn count_rows_from_top(moves: &mut [Cell], rules: Rules) {
    if rules.drops() && moves.first().is_some_and(|first| first.row() == 0) {
        for cell in moves.iter_mut().filter(|cell| rules.contains(**cell)) {
            *cell = Cell::at(rules.rows() - 1 - cell.row(), cell.col());
        }
    }
}

/// Reads cells, under gravity columns, or a board, into `moves`.
pub(crate) fn parse_moves(text: &str, rules: Rules, moves: &mut Vec<Cell>) -> Result<()> {
    parse_move_list(text, rules, moves).or_else(|error| {
        *moves = parse_board(text, rules).unwrap_or(Err(error))?;
        Ok(())
    })
}

fn parse_move_list(text: &str, rules: Rules, moves: &mut Vec<Cell>) -> Result<()> {
    let text = &*without_move_numbers(text);
    if !is_columns(text) {
        return parse_cells(text, moves).map(|()| count_rows_from_top(moves, rules));
    } else if !rules.drops() {
        return Err(Error::input(
            "numbers alone are no cells: write them as in h8, or for columns give ⟨rule=gravity⟩",
        ));
    }
    let words = Vec::from_iter(text.split(is_separator).filter(|word| !word.is_empty()));
    if rules.cols() > 9 {
        return Err(Error::input("a digit cannot name more than 9 columns: write cells, as in d6 d5"));
    } else if words.len() > 1 && words.iter().any(|word| word.len() > 1) {
        return Err(Error::input("there is more than one number: give only the columns, as in 4453"));
    }
    moves.clear();
    for digit in words.concat().chars() {
        let col = digit.to_digit(10).and_then(|number| (number as usize).checked_sub(1));
        let col = col.filter(|&col| col < rules.cols()).ok_or_else(|| {
            Error::input(format!("{digit:?} is not a column: use 1 to {}, from the left", rules.cols()))
        })?;
        // A stone too many lands on the top one, which the referee will refuse.
        let below = moves.iter().filter(|cell| cell.col() == col).count();
        push_move(moves, Cell::at(rules.rows().saturating_sub(below + 1), col))?;
    }
    Ok(())
}

/// The words that a language model puts around its move.
const WRAPPING: &str =
    "move answer final my best the is play choose pick will ll at in cell column col boxed text";

/// Reads one move: a cell, or under gravity a column's number from 1 or its letter. It may be wrapped in punctuation and
/// markup, as in `**b2**`, `b2.` or `Move: b2`.
pub fn parse_move(text: &str, position: &Position) -> Option<Cell> {
    let rules = position.rules();
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-−".contains(c));
    let is_wrapping = |word: &&str| {
        !word.contains(char::is_alphanumeric) || WRAPPING.split(' ').any(|known| known == *word)
    };
    let (["i", word] | [word]) = Vec::from_iter(words.filter(|word| !is_wrapping(word)).take(3))[..] else {
        return None;
    };
    let names_column = |&col: &usize| word == (col + 1).to_string() || word == Cell::column_name(col);
    match (0..rules.cols()).find(|col| rules.drops() && names_column(col)) {
        Some(col) => Some(position.grid().landing(Cell::at(0, col))),
        None => word.parse().ok(),
    }
}

/// Reads pairs of column and row offsets from the centre into `moves`. The centre of an even
/// board is the lower right of its four middle cells.
pub(crate) fn parse_offsets(text: &str, rules: Rules, moves: &mut Vec<Cell>) -> Result<()> {
    moves.clear();
    let mut numbers = text.split(is_separator).filter(|word| !word.is_empty()).map(|word| {
        word.replace(['−', '–'], "-").parse::<isize>().map_err(|_| {
            let word = excerpt(word);
            Error::input(format!("{word:?} is not an offset: write whole numbers in pairs, as in 0,0, 1,-1"))
        })
    });
    while let Some(dx) = numbers.next().transpose()? {
        let dy = numbers
            .next()
            .ok_or_else(|| Error::input("the last offset has no partner: write numbers in pairs"))??;
        let at = (rules.rows() / 2).checked_add_signed(dy).zip((rules.cols() / 2).checked_add_signed(dx));
        let cell = at.and_then(|(row, col)| Cell::new(row, col)).filter(|&cell| rules.contains(cell));
        push_move(moves, cell.ok_or_else(|| Error::input(format!("{dx},{dy} is off the board")))?)?;
    }
    Ok(())
}

/// An order of play for black's stones and white's, if their numbers allow one.
pub(crate) fn alternate(stones: [&[Cell]; 2]) -> Option<Vec<Cell>> {
    let [black, white] = stones.map(<[Cell]>::len);
    (black == white || black == white + 1)
        .then(|| (0..black + white).map(|ply| stones[ply % 2][ply / 2]).collect())
}

/// Takes `position` back to the empty board and plays `moves`.
pub(crate) fn replay(moves: &[Cell], position: &mut Position) -> Result<()> {
    while position.undo().is_some() {}
    for (&cell, number) in moves.iter().zip(1..) {
        position.play(cell).map_err(|error| Error::input(error).at(format_args!("move {number}")))?;
    }
    Ok(())
}

/// The width of the row numbers, and of each cell.
pub(crate) const MARGIN: usize = 3;
pub(crate) const CELL_WIDTH: usize = 3;

/// A board as text. Black is `X` and white is `O`; the last move is in brackets, and the rest of a
/// winning line is between stars. If stones fall, the columns are numbered underneath.
pub(crate) struct Diagram<'a> {
    position: &'a Position,
    winning: Vec<Cell>,
    /// The part of the board to draw.
    pub rows: Range<usize>,
    pub cols: Range<usize>,
}

impl<'a> Diagram<'a> {
    pub fn new(position: &'a Position) -> Self {
        Self {
            position,
            winning: position.winning_line(),
            rows: 0..position.rules().rows(),
            cols: 0..position.rules().cols(),
        }
    }

    pub fn is_winning(&self, cell: Cell) -> bool {
        self.winning.contains(&cell)
    }

    /// The usual three characters of a cell. `!` is one that renju forbids.
    fn face(&self, cell: Cell) -> String {
        let mark = match self.position.stone(cell) {
            Some(side) => symbol(side),
            None if self.position.outcome().is_none() && self.position.is_forbidden(cell) => '!',
            None => '.',
        };
        match (self.position.moves().last() == Some(&cell), self.is_winning(cell)) {
            (true, _) => format!("[{mark}]"),
            (false, true) => format!("*{mark}*"),
            (false, false) => format!(" {mark} "),
        }
    }

    /// The lines of the diagram. `style_cell` may restyle or replace each cell's usual three characters.
    pub fn lines(&self, style_cell: impl Fn(Cell, String) -> String) -> Vec<String> {
        let letters: String =
            self.cols.clone().map(|col| format!("{:>2} ", Cell::column_name(col))).collect();
        let row = |row: usize| {
            let cells =
                self.cols.clone().map(|col| Cell::at(row, col)).map(|cell| style_cell(cell, self.face(cell)));
            format!("{:>2} {}", row + 1, cells.collect::<String>())
        };
        let numbers: String = self.cols.clone().map(|col| format!("{:>2} ", col + 1)).collect();
        [format!("{:MARGIN$}{letters}", "")]
            .into_iter()
            .chain(self.rows.clone().map(row))
            .chain(self.position.rules().drops().then(|| format!("{:MARGIN$}{numbers}", "")))
            .map(|line| line.trim_end().to_owned())
            .collect()
    }

    pub fn plain(&self) -> String {
        self.lines(|_, face| face).join("\n") + "\n"
    }
}

pub(crate) fn symbol(side: Side) -> char {
    ['X', 'O'][side.index()]
}
