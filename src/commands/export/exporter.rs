//! Writes games out in another format.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use crate::arena::folder::files::{self, AtomicFile, write_file};
use crate::error::{Error, Result};
use crate::game::{Outcome, Rules};
use crate::records::{
    BAYESELO_NAME_BYTES, GAMES_HEADER, Refereed, RowFormat, SAMPLES_HEADER, psq_name, write_pgn, write_psq,
    write_samples, write_sgf,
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
    /// The names in PGN that BayesElo would cut short, or could take for one that it did.
    long_names: BTreeSet<String>,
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
            long_names: BTreeSet::new(),
            written: 0,
        };
        if format == Format::Psq {
            // Left-over files would pass for part of this export, and they may be someone's only copy.
            if !files::listing(out, |name| name.to_lowercase().ends_with(".psq")).is_empty() {
                return Err(Error::input(format!(
                    "{} already holds PSQ files: choose another ⟨out⟩",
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
        let is_long = |name: &&str| self.format == Format::Pgn && name.len() >= BAYESELO_NAME_BYTES;
        self.long_names.extend(game.record.names().into_iter().filter(is_long).map(str::to_owned));
        let bytes = match self.format {
            Format::Sgf => write_sgf(game).into_bytes(),
            Format::Psq => write_psq(game).into_bytes(),
            Format::Pgn => write_pgn(game, outcome, self.number(game)).into_bytes(),
            Format::Samples => write_samples(game, outcome, self.written, self.all_symmetries).into_bytes(),
            Format::Csv => self.row(game, outcome),
        };
        match &mut self.file {
            Some(file) => file.write(&bytes),
            None => write_file(&self.out.join(psq_name(self.written, outcome)), &bytes),
        }
    }

    /// A game's number within its pairing: its own, or else its place among those written.
    fn number(&mut self, game: &Refereed) -> u64 {
        let [black, white] = game.record.names();
        let pairing = (game.position.rules(), [black.min(white), black.max(white)].map(str::to_owned));
        let count = self.numbers.entry(pairing).or_default();
        *count += 1;
        game.record.number.unwrap_or(*count)
    }

    fn row(&mut self, game: &Refereed, outcome: Outcome) -> Vec<u8> {
        let rules = game.position.rules();
        let [black, white] = game.record.names();
        let record = &game.record;
        let mut row = Vec::new();
        RowFormat::new(rules, black, white).write(
            &mut row,
            self.number(game),
            outcome,
            record.opening_plies,
            &record.moves,
        );
        row
    }

    /// A warning for each group of names that BayesElo would take for one player.
    pub fn warnings(&self) -> Vec<String> {
        let names = Vec::from_iter(self.long_names.iter().map(String::as_str));
        let groups = names
            .chunk_by(|a, b| a.bytes().take(BAYESELO_NAME_BYTES).eq(b.bytes().take(BAYESELO_NAME_BYTES)));
        let warning = |names: &[&str]| {
            format!(
                "BayesElo keeps {BAYESELO_NAME_BYTES} bytes of a name, so shorten these or it will take them for one \
                 player: {}",
                names.join(", ")
            )
        };
        groups.filter(|names| names.len() > 1).map(warning).collect()
    }

    pub fn finish(self) -> Result<()> {
        self.file.map_or(Ok(()), |file| file.finish(false))
    }
}
