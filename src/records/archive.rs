//! The table of formats: finds record files, tells which format each is in, and reads the games one by one.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::assumed::Assumptions;
use super::game::{GameRecord, Games, PartialRules, RecordText, Refereed};
use super::games_csv::GameTable;
use super::text::{TextFile, extension};
use super::{board_lines, episode, move_text, pgn, psq, rif, sav, score_lines, sgf, spreadsheet};
use crate::error::{Error, Result};
use crate::sorting::Order;
use crate::units::counted;

/// What a format holds, and so how it is read.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    /// Games, read whole from a file of at most this many megabytes.
    Records(u64, fn(RecordText<'_>) -> Games<'_>),
    /// A row for each game or pairing, read as a stream.
    Table,
    /// A line for each pairing.
    ScoreLines,
}

struct FileFormat {
    extensions: &'static [&'static str],
    /// Whether a folder is searched for it.
    is_sought: bool,
    /// Whether a file with none of the extensions is in it, going by its start.
    recognises: fn(&str) -> bool,
    content: Content,
}

const fn format(
    extensions: &'static [&'static str],
    is_sought: bool,
    recognises: fn(&str) -> bool,
    content: Content,
) -> FileFormat {
    FileFormat { extensions, is_sought, recognises, content }
}

/// From the surest signs to the weakest.
const FORMATS: [FileFormat; 11] = [
    format(&["psq"], true, psq::is_psq, Content::Records(1, psq::read_psq)),
    format(&["rec"], true, |_| false, Content::Records(1, psq::read_rec)),
    format(&["sav"], true, |_| false, Content::Records(1, sav::read)),
    format(&["rif"], true, rif::is_rif, Content::Records(256, rif::read)),
    format(&["json"], false, episode::is_episode, Content::Records(16, episode::read)),
    format(&["csv", "tsv"], false, spreadsheet::is_table, Content::Table),
    format(&["pgn"], false, pgn::is_pgn, Content::Records(256, pgn::read)),
    format(&["sgf", "sgfs"], true, sgf::is_sgf, Content::Records(256, sgf::read)),
    format(&[], false, score_lines::is_score_lines, Content::ScoreLines),
    format(&[], false, board_lines::has_board, Content::Records(256, move_text::read)),
    format(&[], false, move_text::is_move_text, Content::Records(1, move_text::read)),
];

fn named_format(path: &Path) -> Option<&'static FileFormat> {
    FORMATS.iter().find(|format| format.extensions.contains(&extension(path).as_str()))
}

fn head_of(file: &TextFile) -> String {
    String::from_utf8_lossy(&file.head).replace('\r', "\n")
}

/// What a file holds, by its extension or else its start. A PSQ's header outweighs any extension.
pub(crate) fn content_of(file: &TextFile) -> Option<Content> {
    let head = head_of(file);
    // Boards are kept in JSON and in tables too.
    let has_boards = ["json", "csv", "tsv"].contains(&extension(&file.path).as_str())
        && !episode::is_episode(head.trim_start_matches(|c| c != '{'))
        && !spreadsheet::is_table(&head)
        && board_lines::has_board(&head);
    let named = named_format(&file.path).filter(|_| !psq::is_psq(&head) && !has_boards);
    named.or_else(|| FORMATS.iter().find(|format| (format.recognises)(&head))).map(|format| format.content)
}

/// Whether a file is in a format of games, as against lines of moves, however it is named.
pub(crate) fn has_game_records(file: &TextFile) -> bool {
    let head = head_of(file);
    let is_named = named_format(&file.path).is_some_and(|format| format.is_sought);
    is_named || FORMATS.iter().any(|format| !format.extensions.is_empty() && (format.recognises)(&head))
}

/// The files that a path stands for, with numbers in their natural order. Adds a note of any that it passes over.
pub(crate) fn record_files(path: &Path, notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(path).min_depth(1).into_iter().filter_entry(is_shown) {
        let entry =
            entry.map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
        files.extend((!entry.file_type().is_dir()).then(|| entry.into_path()));
    }
    files.order_by_cached_key(|path| {
        let runs =
            path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run.to_vec()))
            .collect::<Vec<_>>()
    });
    let (mut records, mut others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| {
        file.ends_with("games.csv") || named_format(file).is_some_and(|format| format.is_sought)
    });
    // PGN often lies beside the games whose results it repeats, and JSON may be anything, so they are read only where they are alone.
    if records.is_empty() {
        let is_episode =
            |file: &Path| TextFile::open(file).is_ok_and(|file| episode::is_episode(&head_of(&file)));
        let is_wanted =
            |file: &mut PathBuf| extension(file) == "pgn" || (extension(file) == "json" && is_episode(file));
        records.extend(others.extract_if(.., is_wanted));
    }
    // A run's `games.csv` stands for the rest of its folder.
    let is_run = |folder: &Path| {
        let has = |name| folder.join(name).is_file();
        has("games.csv") && (has("kind.txt") || has("run.toml") || has("ratings.json"))
    };
    others.retain(|file| !file.ancestors().skip(1).take(2).any(is_run));
    let sought = FORMATS.iter().filter(|format| format.is_sought).flat_map(|format| format.extensions);
    let sought = sought.map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(", ");
    let example = others.first().map(|file| format!(", such as {}", file.display())).unwrap_or_default();
    if records.is_empty() && path.join("run.toml").is_file() {
        return Err(Error::input(format!(
            "{} has no games.csv: play the run again without ⟨no_games=true⟩",
            path.display()
        )));
    } else if records.is_empty() {
        return Err(Error::input(format!(
            "{} holds no games.csv and no {sought} file: name a folder that does, or a file{example}",
            path.display()
        )));
    } else if !others.is_empty() {
        notes.push(format!(
            "passed over {} in {}{example}: only games.csv and {sought} files are read unless they are named",
            counted(others.len() as u64, "file"),
            path.display()
        ));
    }
    Ok(records)
}

/// Takes each game, or what is wrong with it, from the reader. Its own error or break ends the reading.
type RecordVisitor<'a> = dyn FnMut(&RecordReader, Result<GameRecord>) -> Result<ControlFlow<()>> + 'a;

/// Reads record files, and keeps what their reader should be told.
pub(crate) struct RecordReader {
    /// What the command line says of the board.
    flags: PartialRules,
    /// Each once, with the first file that it applied to.
    notes: Vec<(String, PathBuf)>,
    assumptions: Assumptions,
    /// Why games that have been passed on cannot be trusted after all.
    refusal: Option<String>,
}

/// Files that each name another unknown rule get only this many notes.
const MOST_NOTES: usize = 20;

impl RecordReader {
    pub fn new(flags: PartialRules) -> Self {
        Self { flags, notes: Vec::new(), assumptions: Assumptions::default(), refusal: None }
    }

    /// Passes on a file's games, unchecked. It fails if the file cannot be read on, or if `visit` does.
    pub fn read(&mut self, file: TextFile, visit: &mut RecordVisitor<'_>) -> Result<()> {
        let path = file.path.clone();
        let refused = |problem: &str| Err(Error::input(problem).at(path.display()));
        let (limit_mb, read) = match content_of(&file) {
            Some(Content::Records(limit_mb, read)) => (limit_mb, read),
            Some(Content::Table) => return self.read_table(file, visit),
            Some(Content::ScoreLines) => return refused(super::game::NO_MOVES),
            None => return file.check_is_text().and(refused(NO_GAME)),
        };
        let text = file.into_text(limit_mb)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut games = read(RecordText { text: &text, stem: &stem, flags: self.flags }).peekable();
        if games.peek().is_none() {
            return refused(NO_GAME);
        }
        for game in games {
            game.iter().for_each(|record| self.observe(record, &path));
            if visit(self, game.map_err(|error| error.at(path.display())))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn read_table(&mut self, file: TextFile, visit: &mut RecordVisitor<'_>) -> Result<()> {
        let path = file.path.clone();
        let mut table = GameTable::with_moves(file)?;
        let mut is_empty = true;
        while table.sheet.advance()? {
            is_empty = false;
            if let Err(error) = table.check_columns(self.flags) {
                self.refusal = Some(error.to_string());
                return Err(error);
            }
            let record = table.record(self.flags).inspect(|record| self.observe(record, &path));
            if visit(self, record)?.is_break() {
                break;
            }
        }
        self.notes.extend(is_empty.then(|| ("there are no games under its header".to_owned(), path)));
        Ok(())
    }

    fn observe(&mut self, record: &GameRecord, path: &Path) {
        self.assumptions.add(record, self.flags, path);
        let unread = record.unread_result.as_ref().map(|result| {
            format!("the result {result:?} is not understood, so only the moves decide: write B+, W+ or 0")
        });
        for note in record.note.iter().chain(&unread) {
            if self.notes.len() < MOST_NOTES && self.notes.iter().all(|(known, _)| known != note) {
                self.notes.push((note.clone(), path.to_owned()));
            }
        }
    }

    /// Refuses the records so far, if they seem to be of another k, rule or notation than was assumed.
    pub fn check(&self) -> Result<()> {
        self.refusal.as_ref().map_or_else(|| self.assumptions.check(), |why| Err(Error::input(why)))
    }

    pub fn into_notes(self) -> impl Iterator<Item = String> {
        self.notes.into_iter().map(|(note, path)| format!("{}: {note}", path.display()))
    }
}

const NO_GAME: &str = "there is no game here: give a PSQ, REC, SGF, RIF or SAV file, a Kaggle episode, a .csv of games, \
                       or moves such as h8 i9";

/// Takes each refereed game, or what is wrong with it, with its file. Its own error ends the reading.
pub(crate) type Visitor<'a> = dyn FnMut(&Path, Result<Refereed>) -> Result<()> + 'a;

/// So many games are read before any is passed on, so that a wrong guess at their rules or notation is refused before it is used.
const HELD_GAMES: usize = 10_000;

/// Referees the games in files and folders, and adds `notes` of what it assumed or passed over. A bad game or file
/// goes to `visit` as an error, and the rest are still read.
pub(crate) fn read_records(
    paths: &[PathBuf],
    flags: PartialRules,
    notes: &mut Vec<String>,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    read_first_records(paths, flags, notes, &mut |path, game| visit(path, game).map(ControlFlow::Continue))
}

type Visit<'a> = dyn FnMut(&Path, Result<Refereed>) -> Result<ControlFlow<()>> + 'a;

/// As [`read_records`], for as long as `visit` says that it wants more.
pub(crate) fn read_first_records(
    paths: &[PathBuf],
    flags: PartialRules,
    notes: &mut Vec<String>,
    visit: &mut Visit<'_>,
) -> Result<()> {
    let mut files = Vec::new();
    // Listed first, so that what `visit` writes is never read.
    for path in paths {
        record_files(path, notes)
            .map(|found| files.extend(found))
            .or_else(|error| visit(path, Err(error)).map(drop))?;
    }
    let mut reader = RecordReader::new(flags);
    let mut held: Vec<(&Path, Result<GameRecord>)> = Vec::new();
    // What `visit` said that ended the reading.
    let mut end = Ok(ControlFlow::Continue(()));
    let mut release = |reader: &RecordReader, held: &mut Vec<(&Path, Result<GameRecord>)>| {
        reader.check()?;
        for (path, record) in held.drain(..) {
            let game =
                record.and_then(|record| record.referee(flags).map_err(|error| error.at(path.display())));
            if visit(path, game)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    };
    for path in &files {
        let mut hold = |reader: &RecordReader, record: Result<GameRecord>| {
            // A file of results is refused once, not for each of them.
            record
                .iter()
                .try_for_each(GameRecord::check_has_moves)
                .map_err(|error| error.at(path.display()))?;
            held.push((path, record));
            if held.len() >= HELD_GAMES {
                end = release(reader, &mut held);
            }
            Ok(*end.as_ref().unwrap_or(&ControlFlow::Break(())))
        };
        let read = TextFile::open(path).and_then(|file| reader.read(file, &mut hold));
        if !matches!(end, Ok(ControlFlow::Continue(()))) {
            break;
        }
        held.extend(read.err().map(|error| (path.as_path(), Err(error))));
    }
    let end = end.and_then(|flow| if flow.is_break() { Ok(flow) } else { release(&reader, &mut held) });
    notes.extend(reader.into_notes());
    end.map(drop)
}

/// Referees the games in text that was typed or pasted: moves, with or without tags above them.
pub(crate) fn read_pasted(text: &str, flags: PartialRules) -> Result<Vec<Refereed>> {
    let read = if pgn::is_pgn(text) { pgn::read } else { move_text::read };
    let referee =
        |record: GameRecord| record.check_has_moves().and(GameRecord { line: 0, ..record }.referee(flags));
    read(RecordText { text, stem: "", flags }).map(|record| referee(record?)).collect()
}
