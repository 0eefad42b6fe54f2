//! Tallies game records. All the files are counted together, since a pair's games may be in two of them.

use std::path::PathBuf;

use std::ops::ControlFlow;

use super::copies::Copies;
use super::games::{GameCounter, ImportedGame};
use crate::arena::standings::Matchup;
use crate::error::{Error, Result};
use crate::game::fingerprint;
use crate::records::text::TextFile;
use crate::records::{Detail, GameRecord, PartialRules, RecordReader};
use crate::units::counted;

/// What is worth a note if it is true of any game.
#[derive(Clone, Copy)]
enum RecordIssue {
    NoResult,
    Contradicted,
    Nameless,
}

const ISSUES: [&str; 3] = [
    "left out, as neither the moves nor the file give a result",
    "with a recorded result that the moves contradict, so the moves decide (`kinarow judge` lists them)",
    "without a player's name, rated under \"unknown black\" or \"unknown white\"",
];

pub(crate) struct RecordCounter {
    reader: RecordReader,
    games: RecordedGames,
}

#[derive(Default)]
struct RecordedGames {
    flags: PartialRules,
    counter: GameCounter,
    files: Vec<PathBuf>,
    /// For each [`RecordIssue`], its games and where the first is.
    issues: [(u64, String); ISSUES.len()],
}

impl RecordCounter {
    pub fn new(flags: PartialRules) -> Self {
        Self { reader: RecordReader::new(flags), games: RecordedGames { flags, ..RecordedGames::default() } }
    }

    /// Counts a file's games. A bad one is refused, since leaving it out could flatter an agent.
    ///
    /// A file of several games is an input by itself. Those of one game each are an input together with the rest of their folder.
    pub(super) fn add_file(&mut self, file: TextFile, copies: &mut Copies) -> Result<()> {
        let path = file.path.clone();
        if self.games.files.last().is_some_and(|last| last.parent() != path.parent()) {
            copies.begin_input();
        }
        self.games.files.push(path.clone());
        let mut add = |record, copies: &mut Copies| {
            self.games.add(record, copies).map_err(|error| error.at(path.display()))
        };
        let mut count = 0;
        let mut first = None;
        self.reader.read(file, &mut |_, record| {
            count += 1;
            if count == 1 {
                return record.map(|record| first = Some(record)).map(ControlFlow::Continue);
            } else if let Some(first) = first.take() {
                copies.begin_input();
                add(first, copies)?;
            }
            add(record?, copies).map(ControlFlow::Continue)
        })?;
        match first {
            Some(only) => add(only, copies)?,
            None => copies.begin_input(),
        }
        Ok(())
    }

    /// The first file and the matchups of all, if there was a file.
    pub fn finish(self, notes: &mut Vec<String>, copies: &Copies) -> Result<Option<(PathBuf, Vec<Matchup>)>> {
        self.reader.check()?;
        let RecordedGames { counter, files, issues, .. } = self.games;
        let Some(first) = files.first() else { return Ok(None) };
        notes.extend(self.reader.into_notes());
        for ((games, place), what) in issues.into_iter().zip(ISSUES).filter(|((games, _), _)| *games > 0) {
            notes.push(format!("{} {what}; the first is at {place}", counted(games, "game")));
        }
        let matchups = counter.finish(notes, copies);
        if matchups.is_empty() {
            let others = if files.len() > 1 { " or the other records" } else { "" };
            return Err(Error::input(format!(
                "there is no finished game between two agents in {}{others}: see what `kinarow judge` makes of them",
                first.display()
            )));
        }
        Ok(Some((first.clone(), matchups)))
    }
}

impl RecordedGames {
    fn count_if(&mut self, applies: bool, issue: RecordIssue, line: u64) {
        let (games, place) = &mut self.issues[issue as usize];
        if let Some(file) = self.files.last().filter(|_| applies && *games == 0) {
            *place = format!("{}:{line}", file.display());
        }
        *games += u64::from(applies);
    }

    fn add(&mut self, record: GameRecord, copies: &mut Copies) -> Result<()> {
        let line = record.line;
        let names = record.names().map(str::to_owned);
        if record.detail != Detail::Moves {
            return self.add_result(&record, names, copies).map_err(|error| error.on_line(line));
        }
        let game = record.referee(self.flags)?;
        self.count_if(game.contradiction().is_some(), RecordIssue::Contradicted, line);
        self.count_if(game.outcome().is_none(), RecordIssue::NoResult, line);
        let (Some(outcome), record) = (game.outcome(), &game.record) else { return Ok(()) };
        self.count_if(record.players.contains(&None), RecordIssue::Nameless, line);
        let seating =
            self.counter.seating(game.position.rules().into(), names).map_err(|e| e.on_line(line))?;
        let moves = &record.moves[..];
        let game = ImportedGame {
            outcome,
            number: record.number,
            plies: Some(moves.len()),
            moves: Some(moves),
            fingerprint: Some(fingerprint(moves)),
            opening: record.opening(),
        };
        self.counter.add(seating, &game, copies);
        Ok(())
    }

    /// Counts a game that has no moves to referee.
    fn add_result(&mut self, record: &GameRecord, names: [String; 2], copies: &mut Copies) -> Result<()> {
        self.count_if(record.recorded.is_none(), RecordIssue::NoResult, record.line);
        let Some(outcome) = record.recorded else { return Ok(()) };
        let seating = self.counter.seating(record.board.or(self.flags), names)?;
        let &GameRecord { number, fingerprint, .. } = record;
        let game = ImportedGame {
            outcome,
            number,
            plies: None,
            moves: None,
            fingerprint,
            opening: record.opening(),
        };
        match record.detail {
            Detail::Result => self.counter.add_colourless(seating, outcome),
            _ => self.counter.add(seating, &game, copies),
        }
        Ok(())
    }
}
