//! Games in SGF. Three private properties hold what it has no place for: `KR` is k, `KE` the
//! reason that the game ended, and `KP` the number of opening plies.

use super::game::{GameRecord, Refereed, player_name};
use super::notation::alternate;
use crate::board::{Cell, Outcome, Reason, Rule, Side};
use crate::error::{Error, Result, excerpt};
use crate::units::Size;

pub(super) const MAX_SGF_MB: u64 = 256;
const COORDINATES: &str = "abcdefghijklmnopqrstuvwxyzABCDEF";

/// A record, and what cannot go into it until all its properties have been read.
#[derive(Default)]
struct SgfGame {
    record: GameRecord,
    /// Stones that are set up rather than played, by side.
    setup: [Vec<Cell>; 2],
    played: Vec<(u64, Side, Option<Cell>)>,
    winner: Option<Option<Side>>,
    reason: Option<Reason>,
}

pub(super) fn read_sgf(line: u64, properties: &[Property<'_>]) -> Result<GameRecord> {
    let mut game = SgfGame { record: GameRecord { line, ..GameRecord::default() }, ..SgfGame::default() };
    for property in properties {
        game.take(property).map_err(|remedy| {
            let value = excerpt(&property.value());
            Error::input(format!("line {}: {}[{value}] {remedy}", property.line, property.name))
        })?;
    }
    game.finish()
}

impl SgfGame {
    fn take(&mut self, property: &Property<'_>) -> Result<(), &'static str> {
        let (value, record) = (property.value(), &mut self.record);
        let name = property.name.to_ascii_uppercase();
        let side = if name.ends_with('B') { Side::Black } else { Side::White };
        match name.as_str() {
            "B" | "W" => {
                let is_pass = value.is_empty()
                    || (value == "tt" && record.board.size.is_some_and(|s| s.rows.max(s.cols) < 20));
                self.played.push((property.line, side, (!is_pass).then(|| cell(&value)).transpose()?));
            }
            "AB" | "AW" if self.played.is_empty() => self.setup[side.index()].push(cell(&value)?),
            "AB" | "AW" | "AE" => return Err("edits the board in mid-game: save the game as plain moves"),
            "PB" | "PW" => record.players[side.index()] = player_name(&value),
            "SZ" => {
                let size: Size = value
                    .replace(':', "x")
                    .parse()
                    .map_err(|_| "is not a size: write 15, or columns:rows")?;
                record.board.size = Some(Size { rows: size.cols, cols: size.rows });
            }
            "RU" => record.board.rule = rule(&value)?,
            "KR" => {
                record.board.k = Some(value.parse().map_err(|_| "is not a line's length: write a number")?)
            }
            "KP" => record.opening_plies = value.parse().unwrap_or(0),
            "KE" => self.reason = Reason::named(&value),
            "TE" => self.reason = self.reason.or(termination(&value)),
            "GN" => record.number = value.parse().ok(),
            "RE" => self.winner = winner(&value.to_lowercase()),
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<GameRecord> {
        let ([black, white], mut record) = (self.setup, self.record);
        record.moves = alternate([&black, &white]).ok_or_else(|| {
            Error::input(
                "no order of play gives the stones that AB and AW set up: save a game, not a diagram",
            )
            .on_line(record.line)
        })?;
        record.move_lines = vec![record.line; record.moves.len()];
        record.opening_plies = record.opening_plies.max(record.moves.len());
        while self.played.pop_if(|(_, _, cell)| cell.is_none()).is_some() {}
        for (line, side, cell) in self.played {
            let problem = if cell.is_none() { "passes" } else { "plays out of turn" };
            let error = || {
                Error::input(format!(
                    "line {line}: {side} {problem} at move {}: moves must alternate from black",
                    record.moves.len() + 1
                ))
            };
            let cell = cell.filter(|_| side == Side::after(record.moves.len())).ok_or_else(error)?;
            record.moves.push(cell);
            record.move_lines.push(line);
        }
        record.opening_plies = record.opening_plies.min(record.moves.len());
        record.recorded =
            self.winner.map(|winner| Outcome::new(winner, self.reason.unwrap_or(Reason::Recorded)));
        Ok(record)
    }
}

fn cell(value: &str) -> Result<Cell, &'static str> {
    let coordinates: Option<Vec<usize>> = value.chars().map(|c| COORDINATES.find(c)).collect();
    match coordinates.as_deref() {
        Some(&[col, row]) => Ok(Cell::at(row, col)),
        _ => Err("is not a cell: write a letter for the column and one for the row, as in hh"),
    }
}

/// A rule by its name or its number in the Gomocup protocol. Go editors write rules of their
/// own, which say nothing.
fn rule(value: &str) -> Result<Option<Rule>, &'static str> {
    match value.parse() {
        Ok(number) => Rule::numbered(number)
            .map(Some)
            .ok_or("is no rule that kinarow knows: use 0, 1, 4 or 9, or remove it and give --rule"),
        Err(_) => Ok(value.parse().ok()),
    }
}

fn winner(result: &str) -> Option<Option<Side>> {
    match result.split('+').next()?.trim() {
        "b" | "black" => Some(Some(Side::Black)),
        "w" | "white" => Some(Some(Side::White)),
        "0" | "draw" | "jigo" => Some(None),
        _ => None,
    }
}

/// The reason in c-gomoku-cli's `TE`.
fn termination(text: &str) -> Option<Reason> {
    let phrases = [
        ("five connection", Reason::Line),
        ("forbidden", Reason::Forbidden),
        ("illegal", Reason::Illegal),
        ("time forfeit", Reason::Timeout),
        ("crash", Reason::Crash),
    ];
    phrases.into_iter().find(|(phrase, _)| text.contains(phrase)).map(|(_, reason)| reason)
}

pub(crate) fn write_sgf(game: &Refereed) -> String {
    let (rules, record) = (game.position.rules(), &game.record);
    let size = if rules.rows() == rules.cols() {
        rules.rows().to_string()
    } else {
        format!("{}:{}", rules.cols(), rules.rows())
    };
    let mut text = format!(
        "(;FF[4]GM[4]CA[UTF-8]SZ[{size}]RU[{}]KR[{}]KP[{}]",
        rules.rule(),
        rules.k(),
        record.opening_plies
    );
    text.extend(record.number.map(|number| format!("GN[{number}]")));
    text.extend(
        ["PB", "PW"]
            .iter()
            .zip(&record.players)
            .filter_map(|(key, name)| Some(format!("{key}[{}]", escape(name.as_ref()?)))),
    );
    if let Some(outcome) = game.outcome() {
        let how = match outcome.reason() {
            Reason::Timeout => "T",
            reason if reason.is_fault() => "F",
            _ => "",
        };
        let result =
            outcome.winner().map_or("0".to_owned(), |winner| format!("{}+{how}", ["B", "W"][winner.index()]));
        text += &format!("RE[{result}]KE[{}]", outcome.reason());
    }
    for (ply, cell) in record.moves.iter().enumerate() {
        let [col, row] = [cell.col(), cell.row()].map(|index| &COORDINATES[index..=index]);
        text.extend([if ply % 16 == 0 { "\n" } else { "" }, [";B[", ";W["][ply % 2], col, row, "]"]);
    }
    text + ")\n"
}

const MAX_DEPTH: usize = 10_000;
const MAX_VALUES: usize = 100_000;

/// One value of a property, with its escapes still in.
pub(super) struct Property<'a> {
    pub line: u64,
    pub name: &'a str,
    raw: &'a str,
}

impl Property<'_> {
    pub fn value(&self) -> String {
        let (mut value, mut chars) = (String::new(), self.raw.trim_start().chars());
        while let Some(c) = chars.next() {
            value.extend(if c == '\\' { chars.next().filter(|&next| next != '\n') } else { Some(c) });
        }
        value.trim_end().to_owned()
    }
}

pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace(']', "\\]")
}

/// Reads the trees of a file one by one.
pub(super) struct Trees<'a> {
    text: &'a str,
    at: usize,
    line: u64,
}

impl<'a> Trees<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, line: 1 }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn take(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.at += 1;
        self.line += u64::from(byte == b'\n');
        Some(byte)
    }

    fn error(&self, problem: &str) -> Error {
        Error::input(problem).on_line(self.line)
    }

    fn cut_short(&self) -> Error {
        self.error("the file ends inside a game, so it may be cut short: copy it again")
    }

    /// The line on which the next tree starts, and its main line's properties in order. Text
    /// between trees is passed over.
    pub fn next_tree(&mut self) -> Result<Option<(u64, Vec<Property<'a>>)>> {
        loop {
            match self.take() {
                None => return Ok(None),
                Some(b'(')
                    if self.text[self.at..].trim_start().chars().next().is_none_or(|c| ";(".contains(c)) =>
                {
                    break;
                }
                Some(_) => {}
            }
        }
        let (start, mut properties, mut name) = (self.line, Vec::new(), "");
        let (mut depth, mut on_main_line) = (1, true);
        while depth > 0 {
            match self.take().ok_or_else(|| self.cut_short())? {
                b'(' if depth == MAX_DEPTH => {
                    return Err(self.error("variations nest over 10,000 deep: save only the main line"));
                }
                b'(' => (depth, name) = (depth + 1, ""),
                b')' => (depth, on_main_line, name) = (depth - 1, false, ""),
                b';' => name = "",
                b'[' if properties.len() == MAX_VALUES => {
                    return Err(self.error("the game has over 100,000 values: check the file"));
                }
                b'[' if !name.is_empty() => {
                    let property = Property { line: self.line, name, raw: self.raw_value()? };
                    properties.extend(on_main_line.then_some(property));
                }
                byte if byte.is_ascii_alphabetic() => {
                    let from = self.at - 1;
                    while self.peek().is_some_and(|byte| byte.is_ascii_alphanumeric()) {
                        self.take();
                    }
                    name = &self.text[from..self.at];
                }
                byte if byte.is_ascii_whitespace() => {}
                _ => return Err(self.error("this is not SGF: a property should follow, as in ;B[hh]")),
            }
        }
        Ok(Some((start, properties)))
    }

    fn raw_value(&mut self) -> Result<&'a str> {
        let from = self.at;
        loop {
            match self.take().ok_or_else(|| self.cut_short())? {
                b']' => return Ok(&self.text[from..self.at - 1]),
                b'\\' => drop(self.take()),
                _ => {}
            }
        }
    }
}
