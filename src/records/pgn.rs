//! PGN: results for Ordo and BayesElo, and PlayOK's games, which look the same.
//!
//! `1-0` is a win for the name tagged White, but in PlayOK's for the one tagged Black. Rating tools take White for
//! the first mover, so kinarow writes gomoku's black as White. c-gomoku-cli does not.

use std::collections::HashMap;

use super::game::{
    Detail, GameRecord, Games, PartialRules, RecordText, Refereed, player_name, termination, winner_of_score,
};
use super::move_text::MoveText;
use super::text::numbered_lines;
use crate::error::{Error, Result, excerpt};
use crate::game::notation::{parse_cells, spaced};
use crate::game::{Outcome, Reason, fingerprint};

/// How much of a name BayesElo keeps.
pub(crate) const BAYESELO_NAME_BYTES: usize = 63;
/// The tags that are read.
const TAGS: [&str; 10] =
    ["event", "site", "round", "white", "black", "result", "termination", "gametype", "opening", "moveshash"];
const INDEPENDENT: &str = "this PGN does not show openings, so each game counts as independent, which is too sure if \
                           they were repeated: give the games with their moves instead";

/// `round` is the game's number within its pairing. The moves are left out, as rating tools read only those of chess.
pub(crate) fn write_pgn(game: &Refereed, outcome: Outcome, round: u64) -> String {
    let moves = &game.record.moves;
    let [first, second] = game.record.names().map(|name| name.replace('\\', "\\\\").replace('"', "\\\""));
    let result = outcome.winner().map_or("1/2-1/2", |winner| ["1-0", "0-1"][winner.index()]);
    format!(
        "[Event \"{}\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"{round}\"]\n[White \"{first}\"]\n[Black \"{second}\"]\n\
         [Result \"{result}\"]\n[Termination \"{}\"]\n[PlyCount \"{}\"]\n[Opening \"{}\"]\n[MovesHash \"{:016x}\"]\n\n\
         {result}\n\n",
        game.position.rules(),
        outcome.reason(),
        moves.len(),
        spaced(&moves[..game.record.opening_plies]),
        fingerprint(moves)
    )
}

/// The name and value of the tag that some text starts with, and the rest.
fn split_tag(text: &str) -> Option<(&str, String, &str)> {
    let (name, rest) = text.strip_prefix('[')?.split_once('"')?;
    let name =
        Some(name.trim()).filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))?;
    let mut value = String::new();
    let mut chars = rest.chars();
    loop {
        // c-gomoku-cli escapes nothing, so its names may hold quotes and backslashes.
        match chars.next()? {
            '\\' if chars.as_str().starts_with(['\\', '"']) => value.extend(chars.next()),
            '"' if chars.as_str().trim_start().starts_with(']') => {
                return Some((name, value, chars.as_str().trim_start()[1..].trim_start()));
            }
            '\u{a0}' => value.push(' '),
            other => value.push(other),
        }
    }
}

pub(super) fn is_pgn(text: &str) -> bool {
    text.lines().any(|line| split_tag(line.trim()).is_some_and(|(name, ..)| !name.is_empty()))
}

/// One game's tags, by their names in lower case, and the text below them.
#[derive(Default)]
struct PgnGame {
    line: u64,
    tags: HashMap<&'static str, (u64, String)>,
    /// Its moves, for as long as its text could be moves on a gomoku board.
    moves: MoveText,
    not_moves: Option<Error>,
    last_word: Option<String>,
}

pub(super) fn read(file: RecordText<'_>) -> Games<'_> {
    let mut lines = numbered_lines(file.text).skip_while(|(_, line)| !line.starts_with('[')).peekable();
    Box::new(std::iter::from_fn(move || {
        let mut game = PgnGame { line: lines.peek()?.0, ..PgnGame::default() };
        while let Some((number, line)) = lines.peek_mut() {
            if let Some((name, value, rest)) = split_tag(line) {
                let name = TAGS.into_iter().find(|tag| tag.eq_ignore_ascii_case(name));
                if game.last_word.is_some() || name.is_some_and(|name| game.tags.contains_key(name)) {
                    break;
                }
                game.tags.extend(name.map(|name| (name, (*number, value))));
                *line = rest;
                continue;
            }
            if line.starts_with('[') && !line.starts_with("[%") {
                let error =
                    Error::input("this is no whole tag: write it as in [White \"name\"]").on_line(*number);
                lines.by_ref().for_each(drop);
                return Some(Err(error));
            }
            game.add_text(*number, line);
            lines.next();
        }
        Some(game.finish())
    }))
}

impl PgnGame {
    fn add_text(&mut self, number: u64, line: &str) {
        let Some(word) = line.split_whitespace().last().filter(|_| !line.starts_with(['%', ';', '#'])) else {
            return;
        };
        self.last_word = Some(excerpt(word));
        if self.not_moves.is_none() {
            self.not_moves = self.moves.add_line(line).err().map(|error| error.on_line(number));
        }
    }

    fn tag(&self, name: &str) -> &str {
        self.tags.get(name).map_or("", |(_, value)| value.trim())
    }

    fn name(&self, tag: &str) -> Result<Option<String>> {
        let Some((line, name)) = self.tags.get(tag).filter(|(_, name)| name != "?") else { return Ok(None) };
        player_name(name).map_err(|error| error.on_line(*line))
    }

    /// The result as if the side that it puts first were black.
    fn outcome(&self) -> Result<Option<Outcome>> {
        let tag = self.tag("result");
        let closing = self.last_word.as_deref().and_then(winner_of_score);
        let refused = |problem: String| Err(Error::input(problem).on_line(self.line));
        let winner = match (winner_of_score(tag), closing) {
            (Some(stated), Some(closing)) if stated != closing => {
                return refused(
                    "the game ends with another result than its Result tag: mend one of them".into(),
                );
            }
            (None, _) if !["", "*", "?"].contains(&tag) => {
                return refused(format!("Result is {:?}: write 1-0, 0-1, 1/2-1/2 or *", excerpt(tag)));
            }
            (stated, closing) => stated.or(closing),
        };
        let reason = Reason::named(self.tag("termination")).or(termination(self.tag("termination")));
        Ok(winner.map(|winner| Outcome::new(winner, reason.unwrap_or(Reason::Recorded))))
    }

    fn finish(self) -> Result<GameRecord> {
        let players = [self.name("white")?, self.name("black")?];
        let mut record =
            GameRecord { line: self.line, players, recorded: self.outcome()?, ..GameRecord::default() };
        let site = self.tag("site").to_lowercase();
        let is_playok = site.contains("playok")
            || site.contains("kurnik")
            || self.tag("gametype").starts_with(|c: char| c.is_ascii_digit());
        // GomocupJudge gives each result the two chess moves d4 d5.
        if is_playok || (self.not_moves.is_none() && self.moves.moves.len() > 2) {
            if is_playok {
                record.players.reverse();
            } else {
                swap_colours(&mut record);
            }
            record.board.size = self.tag("gametype").split(',').nth(1).and_then(|size| size.parse().ok());
            if self.moves.swapped {
                swap_colours(&mut record);
            }
            return self.not_moves.map_or(Ok(GameRecord { moves: self.moves.moves, ..record }), Err);
        }
        if record.players.contains(&None) {
            let problem =
                "the game lacks a name in White or Black, so it may be cut short: mend or remove it";
            return Err(Error::input(problem).on_line(self.line));
        }
        record.detail = Detail::Colours;
        record.note = Some(INDEPENDENT.to_owned());
        let is_cgc =
            ["Black ", "White ", "Draw by "].iter().any(|start| self.tag("termination").starts_with(start));
        match PartialRules::of_title(self.tag("event")) {
            Some(board) => {
                record.board = board;
                record.fingerprint = u64::from_str_radix(self.tag("moveshash"), 16).ok();
                if record.fingerprint.is_some() {
                    parse_cells(self.tag("opening"), &mut record.moves)
                        .map_err(|error| error.on_line(self.line))?;
                    record.opening_plies = record.moves.len();
                    record.states_opening = true;
                    record.number = self.tag("round").parse().ok();
                    record.note = None;
                }
            }
            None if is_cgc => swap_colours(&mut record),
            None => record.detail = Detail::Result,
        }
        Ok(record)
    }
}

/// Gives each player the other colour, and keeps their results.
fn swap_colours(record: &mut GameRecord) {
    record.players.reverse();
    record.recorded = record.recorded.map(|was| Outcome::new(was.winner().map(|side| !side), was.reason()));
}
