//! The games of self-play as a folder, which `report`, `review` and `export` read.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::samples::PlayedGame;
use crate::arena::folder::{Folder, FolderKind, files};
use crate::arena::referee::Entrant;
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::records::{GAMES_HEADER, RowFormat};

const NAME: &str = "net";
const COPY: &str = "net#2";

pub(super) struct GamesFolder {
    folder: Folder,
    file: File,
    /// For even games and odd ones, in which the network is black.
    formats: [RowFormat; 2],
    /// Whole rows that have not been written yet.
    rows: Vec<u8>,
}

impl GamesFolder {
    pub fn create(path: &Path, force: bool, rules: Rules, opponent: Option<&Entrant>) -> Result<Self> {
        let folder = Folder::create(path, force)?;
        folder.mark(FolderKind::SelfPlay)?;
        let path = folder.file(files::GAMES)?;
        let file = File::create(&path).map_err(|error| Error::writing(&path, &error))?;
        let other =
            opponent.map(|entrant| entrant.name.as_str()).filter(|&name| name != NAME).unwrap_or(COPY);
        let formats = [RowFormat::new(rules, other, NAME), RowFormat::new(rules, NAME, other)];
        Ok(Self { folder, file, formats, rows: GAMES_HEADER.into() })
    }

    pub fn add(&mut self, game: &PlayedGame) {
        let number = game.number as u64;
        self.formats[number as usize % 2].write(
            &mut self.rows,
            number,
            game.outcome.expect("the game was played out"),
            game.opening_plies,
            &game.moves,
        );
    }

    pub fn flush(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.rows);
        self.file
            .write_all(&rows)
            .map_err(|error| Error::writing(&self.folder.path().join(files::GAMES), &error))
    }
}
