//! Games in SGF. Three private properties hold what it has no place for: `KR` is k, `KE` the
//! reason that the game ended, and `KP` the number of opening plies.

use super::game::{
    GameRecord, Games, PartialRules, RecordText, Refereed, player_name, rule_at_start, termination,
    winner_of_score,
};
use super::sgf_trees::{Property, Trees, escape};
use crate::error::{Error, Result, excerpt};
use crate::game::notation::{alternate, push_move};
use crate::game::{Cell, Outcome, Reason, Rule, Side};
use crate::units::Size;

/// The opening rules by which servers and databases name renju.
const RENJU_OPENINGS: [&str; 10] = [
    "rif",
    "sakata",
    "yamaguchi",
    "tarannikov",
    "taranikov",
    "jonsson",
    "soosyrv",
    "soosorv",
    "soosõrv",
    "taraguchi",
];
/// A tree with none of these is only text in brackets.
const SIGNS_OF_A_GAME: [&str; 8] = ["FF", "GM", "SZ", "PB", "RE", "AB", "B", "W"];
const COORDINATES: &str = "abcdefghijklmnopqrstuvwxyzABCDEF";

/// A record, and what cannot go into it until all its properties have been read.
#[derive(Default)]
struct SgfGame {
    record: GameRecord,
    flags: PartialRules,
    /// Stones that are set up rather than played, by side.
    setup: [Vec<Cell>; 2],
    played: Vec<(u64, Side, Option<Cell>)>,
    /// How many of `played` the comments call an opening.
    played_opening: usize,
    /// Whether the game's name says that it is renju.
    is_named_renju: bool,
    winner: Option<Option<Side>>,
    reason: Option<Reason>,
}

/// Whether a tree starts somewhere in it, with a property.
pub(super) fn is_sgf(text: &str) -> bool {
    text.split('(').skip(1).filter_map(|rest| rest.trim_start().strip_prefix(';')).any(|node| {
        let node = node.trim_start_matches(|c: char| c == ';' || c.is_whitespace());
        let rest = node.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        rest.len() < node.len() && rest.trim_start().starts_with('[')
    })
}

pub(super) fn read(file: RecordText<'_>) -> Games<'_> {
    let is_game =
        |properties: &[Property<'_>]| properties.iter().any(|p| SIGNS_OF_A_GAME.contains(&&*p.name()));
    Box::new(Trees::new(file.text).filter_map(move |tree| match tree {
        Ok((line, properties)) => is_game(&properties).then(|| read_game(line, &properties, file.flags)),
        Err(error) => Some(Err(error)),
    }))
}

fn read_game(line: u64, properties: &[Property<'_>], flags: PartialRules) -> Result<GameRecord> {
    let mut game =
        SgfGame { record: GameRecord { line, ..GameRecord::default() }, flags, ..SgfGame::default() };
    for property in properties {
        let name = property.name();
        let value = property.value();
        if let Some(side) = ["PB", "PW"].iter().position(|player| *player == name) {
            game.record.players[side] = player_name(&value).map_err(|error| error.on_line(property.line))?;
        }
        game.take(property.line, &name, &value).map_err(|remedy| {
            Error::input(format!("{name}[{}] {remedy}", excerpt(&value))).on_line(property.line)
        })?;
    }
    game.finish()
}

impl SgfGame {
    fn take(&mut self, line: u64, name: &str, value: &str) -> Result<(), &'static str> {
        let record = &mut self.record;
        let side = if name.ends_with('B') { Side::Black } else { Side::White };
        match name {
            "B" | "W" => {
                let is_small = record.board.size.or(self.flags.size).is_none_or(|s| s.rows.max(s.cols) < 20);
                let is_pass = value.is_empty() || (value == "tt" && is_small);
                self.played.push((line, side, (!is_pass).then(|| cell(value)).transpose()?));
            }
            "AB" | "AW" if self.played.is_empty() => add_rectangle(value, &mut self.setup[side.index()])?,
            "AB" | "AW" | "AE" => return Err("edits the board in mid-game: save the game as plain moves"),
            "SZ" => {
                let size: Size = value
                    .replace(':', "x")
                    .parse()
                    .map_err(|_| "is not a size: write 15, or columns:rows")?;
                record.board.size = Some(Size { rows: size.cols, cols: size.rows });
            }
            "RU" if !value.is_empty() => match rule(&value.to_lowercase())? {
                Some(rule) => record.board.rule = Some(rule),
                None => record.note_unknown_rule(value, self.flags),
            },
            "KR" => {
                record.board.k = Some(value.parse().map_err(|_| "is not a line's length: write a number")?)
            }
            "KP" => {
                (record.opening_plies, record.states_opening) =
                    value.parse().map_or((0, false), |plies| (plies, true))
            }
            "KE" => self.reason = Reason::named(value),
            "TE" => self.reason = self.reason.or(termination(value)),
            "GN" => (record.number, self.is_named_renju) = (value.parse().ok(), names_renju(value)),
            "RE" => self.take_result(value),
            "C" => self.take_comment(value),
            _ => {}
        }
        Ok(())
    }

    fn take_result(&mut self, written: &str) {
        let result = written.trim().to_lowercase();
        let (winner, how) = result.split_once('+').unwrap_or((&result, ""));
        self.winner = match (winner.trim(), how.trim()) {
            ("0" | "d" | "draw" | "jigo" | "1/2" | "½", _) | (_, "draw") => Some(None),
            ("b" | "black", _) => Some(Some(Side::Black)),
            ("w" | "white", _) => Some(Some(Side::White)),
            _ => winner_of_score(&result).or_else(|| winner_in_cjk(&result)),
        };
        let is_no_result = ["", "?", "*", "void", "unknown"].contains(&result.as_str());
        self.record.unread_result = (self.winner.is_none() && !is_no_result).then(|| excerpt(written));
        self.record.is_conceded = ["r", "resign", "f", "forfeit"].contains(&how.trim());
        self.reason = self.reason.or(["t", "time"].contains(&how.trim()).then_some(Reason::Timeout));
    }

    /// c-gomoku-cli marks each move of the opening, and KataGomo counts them.
    fn take_comment(&mut self, comment: &str) {
        if comment == "opening move" {
            self.played_opening += 1;
        } else if let Some(rest) = comment.strip_prefix("startTurnIdx=") {
            let plies = rest.split(|c: char| !c.is_ascii_digit()).next().and_then(|n| n.parse::<u16>().ok());
            self.played_opening = plies.unwrap_or(0).into();
        }
    }

    fn finish(mut self) -> Result<GameRecord> {
        let [black, white] = self.setup;
        let mut record = self.record;
        record.moves = alternate([&black, &white]).ok_or_else(|| {
            Error::input(
                "no order of play gives the stones that AB and AW set up: save a game, not a diagram",
            )
            .on_line(record.line)
        })?;
        record.move_lines = vec![record.line; record.moves.len()];
        record.opening_plies = record.opening_plies.max(record.moves.len() + self.played_opening);
        if self.is_named_renju && record.board.rule.or(self.flags.rule).is_none() {
            record.board.rule = Some(Rule::Renju);
            record.note = None;
        }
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

/// The winner that a result in Chinese, Japanese or Korean gives, such as `黑胜`, `白中盘胜` or `黑超时负`: `Some(None)` is a draw.
fn winner_in_cjk(result: &str) -> Option<Option<Side>> {
    if ["和", "和棋", "和局", "平局", "引き分け", "引分", "満局", "무승부"].contains(&result)
    {
        return Some(None);
    }
    let side = match (result.contains(['黑', '黒', '흑']), result.contains(['白', '백'])) {
        (true, false) => Side::Black,
        (false, true) => Side::White,
        _ => return None,
    };
    match (
        result.contains(['胜', '勝', '赢', '贏', '승']),
        result.contains(['负', '負', '输', '輸', '败', '敗', '패']),
    ) {
        (true, false) => Some(Some(side)),
        (false, true) => Some(Some(!side)),
        _ => None,
    }
}

fn cell(value: &str) -> Result<Cell, &'static str> {
    let coordinates: Option<Vec<usize>> = value.chars().map(|c| COORDINATES.find(c)).collect();
    match coordinates.as_deref() {
        Some(&[col, row]) => Ok(Cell::at(row, col)),
        _ => Err("is not a cell: write a letter for the column and one for the row, as in hh"),
    }
}

/// Adds one cell, or all those between two corners: `dh:gh`.
fn add_rectangle(value: &str, stones: &mut Vec<Cell>) -> Result<(), &'static str> {
    let (first, last) = value.split_once(':').unwrap_or((value, value));
    let (first, last) = (cell(first)?, cell(last)?);
    let between = |of: fn(Cell) -> usize| of(first).min(of(last))..=of(first).max(of(last));
    between(Cell::row)
        .flat_map(|row| between(Cell::col).map(move |col| Cell::at(row, col)))
        .try_for_each(|cell| push_move(stones, cell))
        .map_err(|_| "sets up more stones than any board has cells: check the file")
}

/// A rule in lower case: its name, its number, an opening rule of renju, or KataGomo's settings run together.
fn rule(value: &str) -> Result<Option<Rule>, &'static str> {
    if let Some(settings) = value.strip_prefix("basicrule") {
        let differs =
            |key: &str, plain: &str| settings.split_once(key).is_some_and(|(_, v)| !v.starts_with(plain));
        return if differs("vcnrule", "novc") || differs("firstpasswin", "0") {
            Err("is a variant that kinarow does not play: leave the game out, or remove RU and give ⟨rule⟩")
        } else {
            Ok(rule_at_start(settings))
        };
    }
    match value.parse() {
        // Renju's number in Yixin and on Piskvork's command line.
        Ok(2) => Ok(Some(Rule::Renju)),
        Ok(number) => Rule::numbered(number)
            .map(Some)
            .ok_or("is no rule that kinarow knows: use 0, 1, 4 or 9, or remove it and give ⟨rule⟩"),
        Err(_) if words(value).any(|word| word == "renju" || RENJU_OPENINGS.contains(&word)) => {
            Ok(Some(Rule::Renju))
        }
        Err(_) => Ok(rule_at_start(value)),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// Whether a game's name has a phrase such as `RIF rule`. Yamaguchi alone may be a player.
fn names_renju(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_renju = |word| word == "renju" || RENJU_OPENINGS.contains(&word);
    words(&name).zip(words(&name).skip(1)).any(|(word, next)| is_renju(word) && next.starts_with("rule"))
}

pub(crate) fn write_sgf(game: &Refereed) -> String {
    let rules = game.position.rules();
    let record = &game.record;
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
        let annotation = record.annotations.iter().find(|annotation| annotation.ply == ply + 1);
        text.extend(annotation.map(|annotation| format!("C[{}]", escape(&annotation.to_string()))));
    }
    text + ")\n"
}
