//! Writes games out in another format.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::files::{self, AtomicFile, write_file};
use crate::board::{Outcome, Rules};
use crate::error::{Error, Result};
use crate::formats::{
    GAMES_HEADER, Refereed, RowFormat, SAMPLES_HEADER, psq_name, write_pgn, write_psq, write_samples,
    write_sgf,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    /// One file of game trees
    Sgf,
    /// A folder with a file for each game
    Psq,
    /// Results for Ordo and BayesElo, with the first mover as White
    Pgn,
    /// Position, move and outcome, for training
    Samples,
    /// A games.csv, which `kinarow report` can rate
    Csv,
}

pub(crate) struct Exporter {
    format: Format,
    all_symmetries: bool,
    out: PathBuf,
    /// `None` for PSQ, which is a folder.
    file: Option<AtomicFile>,
    /// The games so far of each pairing on each board.
    numbers: HashMap<(Rules, [String; 2]), u64>,
    pub written: u64,
}

impl Exporter {
    pub fn new(format: Format, all_symmetries: bool, out: &Path, force: bool) -> Result<Self> {
        let mut exporter = Self {
            format,
            all_symmetries,
            out: out.to_owned(),
            file: None,
            numbers: HashMap::new(),
            written: 0,
        };
        if format == Format::Psq {
            // Left-over files would pass for part of this export, and they may be someone's only copy.
            if !files::listing(out, |name| name.to_lowercase().ends_with(".psq")).is_empty() {
                return Err(Error::input(format!(
                    "{} already holds PSQ files: choose another --out",
                    out.display()
                )));
            }
            fs::create_dir_all(out).map_err(|error| Error::writing(out, &error).into_input())?;
            return Ok(exporter);
        }
        files::check_free(out, force)?;
        let file = exporter.file.insert(AtomicFile::create(out).map_err(Error::into_input)?);
        match format {
            Format::Samples => file.write(SAMPLES_HEADER.as_bytes())?,
            Format::Csv => file.write(GAMES_HEADER.as_bytes())?,
            _ => {}
        }
        Ok(exporter)
    }

    pub fn add(&mut self, game: &Refereed, outcome: Outcome) -> Result<()> {
        self.written += 1;
        let bytes = match self.format {
            Format::Sgf => write_sgf(game).into_bytes(),
            Format::Psq => write_psq(game).into_bytes(),
            Format::Pgn => write_pgn(game, outcome, self.written).into_bytes(),
            Format::Samples => write_samples(game, outcome, self.written, self.all_symmetries).into_bytes(),
            Format::Csv => self.row(game, outcome),
        };
        match &mut self.file {
            Some(file) => file.write(&bytes),
            None => write_file(&self.out.join(psq_name(self.written, outcome)), &bytes),
        }
    }

    fn row(&mut self, game: &Refereed, outcome: Outcome) -> Vec<u8> {
        let (rules, [black, white], record) = (game.position.rules(), game.players(), &game.record);
        let count =
            self.numbers.entry((rules, [black.min(white), black.max(white)].map(str::to_owned))).or_default();
        *count += 1;
        let mut row = Vec::new();
        RowFormat::new(rules, black, white).write(
            &mut row,
            record.number.unwrap_or(*count),
            outcome,
            record.opening_plies,
            &record.moves,
        );
        row
    }

    pub fn finish(self) -> Result<()> {
        self.file.map_or(Ok(()), |file| file.finish(false))
    }
}
