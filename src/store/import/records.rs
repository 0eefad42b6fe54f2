//! Tallies game records. All the files are counted together, since a pair's games may be in two of them.

use std::collections::HashMap;
use std::path::PathBuf;

use super::games::{GameCounter, ImportedGame};
use crate::board::{fingerprint, mix};
use crate::error::{Error, Result};
use crate::formats::text::TextFile;
use crate::formats::{Detail, GameRecord, PartialRules, RecordReader};
use crate::standings::Matchup;
use crate::units::counted;

/// What is worth a note if it is true of any game.
#[derive(Clone, Copy)]
enum Oddity {
    NoResult,
    Contradicted,
    Nameless,
    Repeated,
}

const ODDITIES: [&str; 4] = [
    "left out, as neither the moves nor the file give a result",
    "with a recorded result that the moves contradict, so the moves decide (`kinarow judge` lists them)",
    "without a player's name, rated under \"unknown black\" or \"unknown white\"",
    "the same, move for move, as one in an earlier file, so if any file is a copy, leave it out",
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
    /// The first file of each game, by its seating and its moves.
    seen: HashMap<u64, usize>,
    /// For each [`Oddity`], its games and where the first is.
    oddities: [(u64, String); ODDITIES.len()],
}

impl RecordCounter {
    pub fn new(flags: PartialRules) -> Self {
        Self { reader: RecordReader::new(flags), games: RecordedGames { flags, ..RecordedGames::default() } }
    }

    /// Counts a file's games. A bad one is refused, since leaving it out could flatter an agent.
    pub(super) fn add_file(&mut self, file: TextFile) -> Result<()> {
        let path = file.path.clone();
        self.games.files.push(path.clone());
        self.reader
            .read(file, &mut |record| self.games.add(record?).map_err(|error| error.at(path.display())))
    }

    /// The first file and the matchups of all, if there was a file.
    pub fn finish(self, notes: &mut Vec<String>) -> Result<Option<(PathBuf, Vec<Matchup>)>> {
        let RecordedGames { counter, files, oddities, .. } = self.games;
        let Some(first) = files.first() else { return Ok(None) };
        notes.extend(self.reader.into_notes());
        for ((games, place), what) in oddities.into_iter().zip(ODDITIES).filter(|((games, _), _)| *games > 0)
        {
            notes.push(format!("{} {what}; the first is at {place}", counted(games, "game")));
        }
        let matchups = counter.finish(notes);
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
    fn count_if(&mut self, applies: bool, oddity: Oddity, line: u64) {
        let (games, place) = &mut self.oddities[oddity as usize];
        if let Some(file) = self.files.last().filter(|_| applies && *games == 0) {
            *place = format!("{}:{line}", file.display());
        }
        *games += u64::from(applies);
    }

    fn add(&mut self, record: GameRecord) -> Result<()> {
        let (line, names) = (record.line, record.names().map(str::to_owned));
        if record.detail != Detail::Moves {
            return self.add_result(&record, names).map_err(|error| error.on_line(line));
        }
        let game = record.referee(self.flags)?;
        self.count_if(game.contradiction().is_some(), Oddity::Contradicted, line);
        self.count_if(game.outcome().is_none(), Oddity::NoResult, line);
        let (Some(outcome), record) = (game.outcome(), &game.record) else { return Ok(()) };
        self.count_if(record.players.contains(&None), Oddity::Nameless, line);
        let seating =
            self.counter.seating(game.position.rules().into(), names).map_err(|e| e.on_line(line))?;
        if let Some((index, seat)) = seating {
            let key = mix(fingerprint(&record.moves), (2 * index + seat) as u64);
            let first_file = *self.seen.entry(key).or_insert(self.files.len());
            self.count_if(first_file != self.files.len(), Oddity::Repeated, line);
        }
        let (number, opening_plies, moves) = (record.number, record.opening_plies, &record.moves[..]);
        let game =
            ImportedGame { outcome, number, plies: Some(moves.len()), moves: Some(moves), opening_plies };
        self.counter.add(seating, &game);
        Ok(())
    }

    /// Counts a game that has no moves to referee.
    fn add_result(&mut self, record: &GameRecord, names: [String; 2]) -> Result<()> {
        self.count_if(record.recorded.is_none(), Oddity::NoResult, record.line);
        let Some(outcome) = record.recorded else { return Ok(()) };
        let seating = self.counter.seating(record.board.or(self.flags), names)?;
        let game = ImportedGame { outcome, number: None, plies: None, moves: None, opening_plies: 0 };
        match record.detail {
            Detail::Result => self.counter.add_colourless(seating, outcome),
            _ => self.counter.add(seating, &game),
        }
        Ok(())
    }
}
