//! A recorded game, and what a referee makes of it.

use super::notation::replay;
use super::text::on_one_line;
use crate::board::{Cell, Outcome, Position, Reason, Rule, Rules};
use crate::error::{Error, Result};
use crate::units::Size;

/// A game as a file gives it, unchecked.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GameRecord {
    /// Where it starts in its file, from 1.
    pub line: u64,
    pub board: PartialRules,
    /// Black's name and white's.
    pub players: [Option<String>; 2],
    pub moves: Vec<Cell>,
    /// The line of each move, if the format gives each its own.
    pub move_lines: Vec<u64>,
    pub opening_plies: usize,
    /// Its number within its pairing.
    pub number: Option<u64>,
    pub recorded: Option<Outcome>,
    /// Whether the file ends without the lines that close a record.
    pub unclosed: bool,
}

/// A game whose moves are legal.
#[derive(Debug)]
pub(crate) struct Refereed {
    pub record: GameRecord,
    pub position: Position,
}

impl GameRecord {
    /// Plays the moves. `fallback` supplies what the record does not state of its board.
    pub fn referee(self, fallback: PartialRules) -> Result<Refereed> {
        let at = |line: u64, error: Error| if line == 0 { error } else { error.on_line(line) };
        let mut position =
            Position::new(self.board.or(fallback).rules().map_err(|error| at(self.line, error))?);
        if let Err(error) = replay(&self.moves, &mut position) {
            let error = Error::input(format!(
                "{error} on {}: mend the move, or check --size, --k and --rule",
                position.rules()
            ));
            return Err(at(self.move_lines.get(position.moves().len()).copied().unwrap_or(self.line), error));
        }
        if self.unclosed && position.outcome().is_none() {
            let error = Error::input(
                "the file stops in mid-game, so it may be cut short: copy it again, or end it with a line of -1",
            );
            return Err(at(self.move_lines.last().copied().unwrap_or(self.line), error));
        }
        Ok(Refereed { record: self, position })
    }
}

impl Refereed {
    /// The result that the moves give, or failing that the file, unless the moves disprove it.
    pub fn outcome(&self) -> Option<Outcome> {
        self.position.outcome().or(self.record.recorded.filter(|_| self.contradiction().is_none()))
    }

    /// How the recorded result disagrees with the moves, if it does.
    pub fn contradiction(&self) -> Option<String> {
        let recorded = self.record.recorded?;
        let moves_give = match self.position.outcome() {
            Some(outcome) if outcome.winner() != recorded.winner() => describe(outcome),
            None if matches!(recorded.reason(), Reason::Line | Reason::Full) => {
                "an unfinished game".to_owned()
            }
            _ => return None,
        };
        Some(format!(
            "the recorded result ({}) contradicts the moves, which give: {moves_give}",
            describe(recorded)
        ))
    }

    /// The names, with stand-ins for any that are missing.
    pub fn players(&self) -> [&str; 2] {
        let [black, white] = &self.record.players;
        [black.as_deref().unwrap_or("unknown black"), white.as_deref().unwrap_or("unknown white")]
    }
}

/// An outcome in words: `black wins by a line`.
pub(crate) fn describe(outcome: Outcome) -> String {
    let result = outcome.winner().map_or_else(|| "draw".to_owned(), |winner| format!("{winner} wins"));
    let cause = match outcome.reason() {
        Reason::Line => " by a line",
        Reason::Full => " on a full board",
        Reason::MaxPlies => " by length",
        Reason::Forbidden => " by a forbidden move",
        Reason::Illegal => " by an illegal move",
        Reason::Timeout => " on time",
        Reason::Crash => " by a crash",
        Reason::Recorded => "",
    };
    result + cause
}

/// A player's name from a file, on one line, or `None` if it is blank.
pub(super) fn player_name(text: &str) -> Option<String> {
    Some(on_one_line(text).trim().chars().take(1000).collect::<String>()).filter(|name| !name.is_empty())
}

/// As much of a board as a file or a command line states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PartialRules {
    pub size: Option<Size>,
    pub k: Option<usize>,
    pub rule: Option<Rule>,
}

impl PartialRules {
    /// This, with `other` filling its gaps.
    pub fn or(self, other: Self) -> Self {
        Self { size: self.size.or(other.size), k: self.k.or(other.k), rule: self.rule.or(other.rule) }
    }

    /// The rules, with gomoku's for whatever is not stated.
    pub fn rules(self) -> Result<Rules> {
        let Size { rows, cols } = self.size.unwrap_or(Size { rows: 15, cols: 15 });
        Rules::new(rows, cols, self.k.unwrap_or(Rules::default_k(rows, cols)), self.rule.unwrap_or_default())
            .map_err(Error::input)
    }
}

impl From<Rules> for PartialRules {
    fn from(rules: Rules) -> Self {
        Self {
            size: Some(Size { rows: rules.rows(), cols: rules.cols() }),
            k: Some(rules.k()),
            rule: Some(rules.rule()),
        }
    }
}
