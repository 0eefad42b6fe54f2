//! A recorded game, and what a referee makes of it.

use super::annotations::Annotation;
use super::text::on_one_line;
use crate::error::{Error, Result, excerpt};
use crate::game::notation::{parse_moves, replay};
use crate::game::{Cell, Outcome, Position, Reason, Rule, Rules, Side};
use crate::units::Size;

/// What a format's reader is given.
#[derive(Clone, Copy)]
pub(crate) struct RecordText<'a> {
    pub text: &'a str,
    /// The file's name without its extension.
    pub stem: &'a str,
    /// What the command line says of the board.
    pub flags: PartialRules,
}

/// What a format's reader finds: each game, or what is wrong with it.
pub(crate) type Games<'a> = Box<dyn Iterator<Item = Result<GameRecord>> + 'a>;

pub(super) fn one_game<'a>(game: Result<GameRecord>) -> Games<'a> {
    Box::new(std::iter::once(game))
}

pub(super) const NO_MOVES: &str = "this holds results but no moves: rate it with `kinarow report`";

/// How much a record tells of its game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Detail {
    #[default]
    Moves,
    /// Who won, and who moved first.
    Colours,
    /// Only who won: black and white are merely its first name and its second.
    Result,
}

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
    /// Whether an `opening_plies` of 0 means the empty board, and not that the opening is unknown.
    pub states_opening: bool,
    /// The fingerprint of all its moves, if `moves` has only the opening.
    pub fingerprint: Option<u64>,
    /// For some of the moves, in order.
    pub annotations: Vec<Annotation>,
    /// Its number within its pairing.
    pub number: Option<u64>,
    pub recorded: Option<Outcome>,
    /// Whether the file says that the loser resigned or forfeited.
    pub is_conceded: bool,
    /// The result, unless the moves end the game.
    pub adjudicated: Option<Outcome>,
    pub detail: Detail,
    /// What had to be assumed, in the same words for every game that it applies to.
    pub note: Option<String>,
    /// A result that the file gives in words that are not understood.
    pub unread_result: Option<String>,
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
    /// Says which rule stands in for one that the file names and kinarow does not know.
    pub(super) fn note_unknown_rule(&mut self, name: &str, flags: PartialRules) {
        self.note = flags.rule.is_none().then(|| {
            let name = excerpt(name);
            let used = Rule::default();
            format!("the rule {name:?} is unknown, so its games are judged as {used}: give ⟨rule⟩ to choose")
        });
    }

    pub(super) fn check_has_moves(&self) -> Result<()> {
        if self.detail == Detail::Moves { Ok(()) } else { Err(Error::input(NO_MOVES)) }
    }

    /// `None` if it is unknown.
    pub fn opening(&self) -> Option<&[Cell]> {
        (self.states_opening || self.opening_plies > 0).then(|| &self.moves[..self.opening_plies])
    }

    /// The names, with stand-ins for any that are missing.
    pub fn names(&self) -> [&str; 2] {
        let [black, white] = &self.players;
        [black.as_deref().unwrap_or("unknown black"), white.as_deref().unwrap_or("unknown white")]
    }

    /// Plays the moves. `fallback` supplies what the record does not state of its board.
    pub fn referee(mut self, fallback: PartialRules) -> Result<Refereed> {
        let at = |line: u64, error: Error| if line == 0 { error } else { error.on_line(line) };
        let mut position =
            Position::new(self.board.or(fallback).rules().map_err(|error| at(self.line, error))?);
        if let Err(error) = replay(&self.moves, &mut position) {
            let error = Error::input(format!(
                "{error} on {}: mend the move, or check ⟨size⟩, ⟨k⟩ and ⟨rule⟩",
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
        self.recorded = self.recorded.or(self.adjudicated.filter(|_| position.outcome().is_none()));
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
}

/// An outcome in words: `black wins by a line`.
pub(crate) fn describe(outcome: Outcome) -> String {
    ending(outcome, None, Side::BOTH.map(Side::name))
}

/// How a position's game ended, with the name of any foul, as in `black loses by a double three`. `None` while it goes on.
pub(crate) fn describe_end(position: &Position) -> Option<String> {
    Some(ending(position.outcome()?, position.foul(), Side::BOTH.map(Side::name)))
}

/// An outcome in words, with these names for black and white.
pub(crate) fn ending(outcome: Outcome, foul: Option<&str>, sides: [&str; 2]) -> String {
    let result = match outcome.winner() {
        None => "draw".to_owned(),
        Some(winner) if outcome.reason().is_fault() => format!("{} loses", sides[(!winner).index()]),
        Some(winner) => format!("{} wins", sides[winner.index()]),
    };
    match outcome.reason() {
        Reason::Line => format!("{result} by a line"),
        Reason::Full => format!("{result} on a full board"),
        Reason::MaxPlies => format!("{result} by length"),
        Reason::Forbidden => format!("{result} by {}", foul.unwrap_or("a forbidden move")),
        Reason::Illegal => format!("{result} by an illegal move"),
        Reason::Timeout => format!("{result} on time"),
        Reason::Crash => format!("{result} by a crash"),
        Reason::Recorded => result,
    }
}

/// The winner that a score such as `1-0` gives if it puts black first: `Some(None)` is a draw.
pub(super) fn winner_of_score(score: &str) -> Option<Option<Side>> {
    match score.split_once(['-', '–', ':']).map(|(first, second)| (first.trim(), second.trim()))? {
        ("1", "0") => Some(Some(Side::Black)),
        ("0", "1") => Some(Some(Side::White)),
        ("1/2", "1/2") | ("½", "½") | ("0.5", "0.5") => Some(None),
        _ => None,
    }
}

/// The reason in c-gomoku-cli's words.
pub(super) fn termination(text: &str) -> Option<Reason> {
    let phrases = [
        ("five connection", Reason::Line),
        ("forbidden", Reason::Forbidden),
        ("illegal", Reason::Illegal),
        ("time forfeit", Reason::Timeout),
        ("crash", Reason::Crash),
    ];
    phrases.into_iter().find(|(phrase, _)| text.contains(phrase)).map(|(_, reason)| reason)
}

/// The rule whose name some text starts with, as `Standard1` does.
pub(super) fn rule_at_start(text: &str) -> Option<Rule> {
    let text = text.trim_start().to_lowercase();
    Rule::ALL.into_iter().find(|rule| text.starts_with(rule.name()))
}

/// A player's name from a file, on one line, or `None` if it is blank.
pub(super) fn player_name(text: &str) -> Result<Option<String>> {
    check_name(text)?;
    Ok(Some(on_one_line(text).trim().chars().take(1000).collect::<String>()).filter(|name| !name.is_empty()))
}

/// Refuses a name that lost characters in decoding, since it could split one agent or join two.
pub(super) fn check_name(name: &str) -> Result<()> {
    if name.contains(char::REPLACEMENT_CHARACTER) {
        Err(Error::input(format!(
            "the name {:?} has an unreadable character, so the file may mix encodings: retype the name, \
             and save the file as UTF-8",
            excerpt(name)
        )))
    } else {
        Ok(())
    }
}

/// As much of a board as a file or a command line states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PartialRules {
    pub size: Option<Size>,
    pub k: Option<usize>,
    pub rule: Option<Rule>,
}

impl PartialRules {
    /// The board that kinarow writes as `15x15 k=5 freestyle`.
    pub fn of_title(title: &str) -> Option<Self> {
        let [size, k, rule] = title.split(' ').collect::<Vec<_>>()[..] else { return None };
        let k = k.strip_prefix("k=")?.parse().ok()?;
        Some(Self { size: Some(size.parse().ok()?), k: Some(k), rule: Some(rule.parse().ok()?) })
    }

    /// This, with `other` filling its gaps.
    pub fn or(self, other: Self) -> Self {
        Self { size: self.size.or(other.size), k: self.k.or(other.k), rule: self.rule.or(other.rule) }
    }

    /// The position after some moves, written in any way that [`parse_moves`] reads.
    pub fn position_after(self, moves: &str) -> Result<Position> {
        let mut record = GameRecord::default();
        parse_moves(moves, self.rules()?, &mut record.moves)?;
        Ok(record.referee(self)?.position)
    }

    /// The rules, with the rule's usual board for whatever is not stated.
    pub fn rules(self) -> Result<Rules> {
        let rule = self.rule.unwrap_or_default();
        let Size { rows, cols } = self.size.unwrap_or(rule.default_size());
        Rules::new(rows, cols, self.k.unwrap_or(rule.default_k(rows, cols)), rule).map_err(Error::input)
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
