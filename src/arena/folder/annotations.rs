//! A run's `annotations.csv`: keeping it in step with the games, and finding a game's part of it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::files::{self, ANNOTATIONS, AtomicFile, GAMES};
use super::stored::StoredRun;
use crate::arena::standings::Crosstable;
use crate::error::Result;
use crate::records::{ANNOTATIONS_HEADER, AnnotationReader, GameId, Refereed, annotation_rows};

impl StoredRun {
    /// Tells whether the ledger has counted a game.
    pub(super) fn counted_games(&self) -> impl Fn(&GameId) -> bool {
        let experiment = self.experiment();
        let counted = experiment.pairings.iter().enumerate().map(|(number, pairing)| {
            let names = experiment.seated(pairing).map(|entrant| entrant.name.clone());
            (
                (experiment.boards[pairing.board].rules, names),
                2 * experiment.pairs_before(self.ledger.next, number),
            )
        });
        let counted = HashMap::<_, _>::from_iter(counted);
        move |game| {
            let mut names = game.players.clone();
            names.sort();
            counted.get(&(game.rules, names)).is_some_and(|&last| game.number <= last)
        }
    }

    /// Passes on the annotations of the games that the ledger has counted, as a run writes them.
    pub(crate) fn pass_annotations(&self, write: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
        let path = self.path.join(ANNOTATIONS);
        if !self.manifest.output.annotate || !path.exists() {
            return Ok(());
        }
        let is_counted = self.counted_games();
        let mut reader = AnnotationReader::open(&path)?;
        while let Some((game, moves)) = reader.next_game()? {
            if is_counted(&game) {
                write(&annotation_rows(&game, moves.iter().map(|(cell, annotation)| (*cell, annotation))))?;
            }
        }
        Ok(())
    }

    /// Cuts `annotations.csv` back to the games that the ledger has counted, and says if that took more. The folder must
    /// be locked.
    pub fn repair_annotations(&self) -> Result<Option<String>> {
        let path = self.path.join(ANNOTATIONS);
        if !self.manifest.output.annotate || !path.exists() {
            return Ok(None);
        }
        let mut new_file = AtomicFile::create(&path)?;
        new_file.write(ANNOTATIONS_HEADER.as_bytes())?;
        let problem = match self.pass_annotations(&mut |rows| new_file.write(rows.as_bytes())) {
            Err(error) if !error.is_bad_input() => return Err(error),
            Err(error) => Some(error.to_string()),
            Ok(()) => (!files::starts_with(&path, ANNOTATIONS_HEADER))
                .then(|| format!("{ANNOTATIONS} had been changed")),
        };
        new_file.flush(true)?;
        let kept = problem.as_ref().map(|_| files::set_aside(&path)).transpose()?;
        new_file.finish(false)?;
        let note = |(problem, kept): (String, PathBuf)| {
            format!(
                "{problem}; what could be read is written afresh, and the old file is kept as {}",
                kept.display()
            )
        };
        Ok(problem.zip(kept).map(note))
    }
}

/// Gives the sample games of the run in `folder` their annotations, as far as those can be read.
pub(crate) fn annotate_samples(results: &mut Crosstable, folder: &Path) -> Option<()> {
    let mut reader = AnnotationReader::open(&folder.join(ANNOTATIONS)).ok()?;
    let mut samples = HashMap::new();
    for matchup in &mut results.matchups {
        for sample in &mut matchup.tally.samples.games {
            let players = [0, 1].map(|side| matchup.agents[(sample.black_seat ^ side) % 2].clone());
            samples.insert(GameId { rules: matchup.board?, number: sample.game, players }, sample);
        }
    }
    let last = samples.keys().map(|game| game.number).max()?;
    // The two games of a pair follow each other, so a later pair's come only once every pairing has had its turn.
    while let Some((game, moves)) =
        reader.next_game().ok()?.filter(|(game, _)| game.number <= last.next_multiple_of(2))
    {
        if let Some(sample) = samples.remove(&game) {
            sample.annotations = moves.into_iter().map(|(_, annotation)| annotation).collect();
        }
    }
    Some(())
}

/// Finds the annotations that lie beside each `games.csv` as its games are read.
#[derive(Default)]
pub(crate) struct Annotator {
    /// The latest file of games, and its annotations.
    source: Option<(PathBuf, Option<AnnotationReader>)>,
    /// Why some could not be read.
    pub warnings: Vec<String>,
}

impl Annotator {
    pub fn annotate(&mut self, path: &Path, game: &mut Refereed) {
        if let Err(error) = self.try_to_annotate(path, game) {
            self.warnings.push(format!("{error}; the games from there on have no annotations"));
            self.source = Some((path.to_owned(), None));
        }
    }

    fn try_to_annotate(&mut self, path: &Path, game: &mut Refereed) -> Result<()> {
        if self.source.as_ref().is_none_or(|(latest, _)| latest != path) {
            let beside =
                Some(path.with_file_name(ANNOTATIONS)).filter(|file| path.ends_with(GAMES) && file.exists());
            self.source =
                Some((path.to_owned(), beside.map(|file| AnnotationReader::open(&file)).transpose()?));
        }
        if let (Some((_, Some(reader))), Some(number)) = (&mut self.source, game.record.number)
            && game.record.moves.len() > game.record.opening_plies
        {
            let id = GameId {
                rules: game.position.rules(),
                number,
                players: game.record.names().map(str::to_owned),
            };
            let chosen = game.record.moves.len() - game.record.opening_plies;
            game.record.annotations = reader.of_game(&id, &game.record.moves, chosen)?;
        }
        Ok(())
    }
}
