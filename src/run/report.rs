//! A report of stored results: one run's again, or several inputs' pooled.

use std::path::{Path, PathBuf};

use super::publish::{Drawing, Publication, public_settings};
use super::{Observer, resume_command};
use crate::error::{Error, Result};
use crate::experiment::{Names, Output};
use crate::formats::PartialRules;
use crate::standings::Crosstable;
use crate::store::files::{self, is_same};
use crate::store::{Folder, Pool, StoredRun, annotate_samples};

/// Writes the tables, charts and page of `paths`, without the games of the `excluded` agents.
pub(crate) fn report(
    paths: &[PathBuf],
    board: PartialRules,
    excluded: &[String],
    (output, drawing): (&Output, Drawing),
    observer: &mut dyn Observer,
) -> Result<Publication> {
    let Pool { mut results, notes, only_run, unfinished, .. } = Pool::read(paths, board)?;
    notes.iter().for_each(|note| observer.warning(note));
    if results.matchups.is_empty() && !unfinished {
        return Err(Error::input(
            "the shard's share is no games: merge it with the others, and report the whole",
        ));
    } else if results.matchups.is_empty() {
        return Err(Error::input(format!(
            "the run has finished no games, or has lost its {}: play them with `{}`",
            files::CHECKPOINT,
            resume_command(
                &paths[0],
                only_run.is_some_and(|run| run.manifest.experiment.has_agents_in_memory())
            )
        )));
    }
    exclude(&mut results, excluded)?;
    output.anchor.check_anchors(&results.names())?;
    let has_anchors = !output.anchor.0.is_empty();

    let in_place = only_run.as_ref().is_some_and(|run| !run.has_lost_games)
        && excluded.is_empty()
        && output.out.as_ref().map_or(!has_anchors, |out| is_same(out, &paths[0]));
    let folder = match &output.out {
        _ if in_place => Folder::open(&paths[0])?,
        Some(out) => report_folder(out, paths, output.force)?,
        None => Folder::fresh("report")?,
    };
    if unfinished && !in_place {
        folder.mark_partial()?;
    }
    if only_run.is_some() {
        annotate_samples(&mut results, &paths[0]);
    }
    let manifest = only_run.map(|run| run.manifest);
    let anchor = manifest.as_ref().filter(|_| !has_anchors).map_or(output, |run| &run.output).anchor.clone();
    let mut publication = Publication::new(results, &anchor, folder.path(), !unfinished);
    let mut settings = None;
    if let Some(mut manifest) = manifest.filter(|_| excluded.is_empty()) {
        (manifest.output.anchor, publication.seed) = (anchor, Some(manifest.experiment.seed));
        settings = Some(public_settings(&manifest));
    }
    publication.write_tables(&folder)?;
    publication.write_page(
        &folder,
        settings.as_deref(),
        &files::without_folders(&notes, paths),
        Drawing { png: drawing.png || files::has_pngs(folder.path()), ..drawing },
    )?;
    Ok(Publication { input_warnings: notes, ..publication })
}

fn exclude(results: &mut Crosstable, names: &[String]) -> Result<()> {
    let names = Names(names.to_vec()).among("--exclude", &results.names())?;
    results.matchups.retain(|matchup| !matchup.agents.iter().any(|agent| names.contains(agent)));
    match results.matchups.is_empty() {
        true => Err(Error::input("--exclude leaves no games to report: exclude fewer agents")),
        false => Ok(()),
    }
}

/// A folder for a report, which may replace an earlier report but never a run or an input.
pub(super) fn report_folder(out: &Path, paths: &[PathBuf], force: bool) -> Result<Folder> {
    let is_input = |path: &PathBuf| {
        is_same(path, out) || files::REPORT.iter().any(|name| is_same(path, &out.join(name)))
    };
    if StoredRun::is_at(out) || paths.iter().any(is_input) {
        return Err(Error::input(format!(
            "writing to {} would replace a run's or an input's tables: choose another --out",
            out.display()
        )));
    }
    Folder::for_report(out, force)
}
