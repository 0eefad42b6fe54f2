//! A report of stored results: one run's again, or several inputs' pooled.

mod import;
mod pool;
mod publication;
mod redraw;

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::rate::RatingResults;
use super::{Monitor, Progress};
use crate::arena::experiment::{Names, one_board, one_or_many};
use crate::arena::folder::files::{self, is_same};
use crate::arena::folder::{Folder, FolderKind, StoredRun, annotate_samples, resume_command};
use crate::arena::standings::Crosstable;
use crate::error::{Error, Result};
use crate::records::PartialRules;
use crate::render::files::Drawing;
use redraw::Redraw;

pub(crate) use pool::{Overlap, Pool};
pub(crate) use publication::{Publication, public_settings};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReportRequest {
    pub paths: Vec<PathBuf>,
    pub out: Option<PathBuf>,
    #[serde(deserialize_with = "one_or_many")]
    pub exclude: Vec<String>,
    pub anchor: Names,
    #[serde(flatten)]
    pub drawing: Drawing,
    pub force: bool,
    /// For the files that do not state theirs.
    #[serde(flatten, deserialize_with = "one_board")]
    pub board: PartialRules,
    pub quiet: bool,
}

pub(crate) enum Report {
    Results(Box<Publication>),
    /// A folder of `rate`, drawn again.
    Ratings(RatingResults),
    /// The page of some grades or of a review, drawn again with its charts.
    Page(PathBuf),
}

pub(crate) fn run(request: &ReportRequest, front: &dyn Progress) -> Result<Report> {
    let monitor = Monitor { front, quiet: request.quiet };
    let lone = match &request.paths[..] {
        [] => return Err(Error::input("there is nothing to report: name a run's folder, or a table")),
        [path] if request.exclude.is_empty() && request.anchor.0.is_empty() => {
            FolderKind::of(path)?.map(|kind| (kind, path))
        }
        _ => None,
    };
    let redraw = |path| Redraw { path, request, monitor };
    let report = match lone {
        Some((FolderKind::Ratings, path)) => Report::Ratings(redraw(path).ratings()?),
        _ if request.drawing.log_step => {
            let remedy = "name one folder of `kinarow rate`, or leave it out";
            return Err(Error::input(format!("⟨log_step=true⟩ is for a learning curve: {remedy}")));
        }
        Some((FolderKind::Grades, path)) => return redraw(path).grades().map(Report::Page),
        Some((FolderKind::Review, path)) => Report::Page(redraw(path).review()?),
        _ => Report::Results(Box::new(publish(request, monitor)?.announced(monitor))),
    };
    lone.iter().try_for_each(|(_, path)| redraw(path).grades_beside())?;
    Ok(report)
}

/// Writes the tables, charts and page of the pooled inputs.
fn publish(request: &ReportRequest, monitor: Monitor<'_>) -> Result<Publication> {
    let &ReportRequest { ref paths, exclude: ref excluded, drawing, board, .. } = request;
    let Pool { mut results, notes, only_run, unfinished, .. } = Pool::read(paths, board)?;
    notes.iter().for_each(|note| monitor.warning(note));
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
    request.anchor.check_anchors(&results.names())?;
    let has_anchors = !request.anchor.0.is_empty();

    let in_place = only_run.as_ref().is_some_and(|run| !run.has_lost_games)
        && excluded.is_empty()
        && request.out.as_ref().map_or(!has_anchors, |out| is_same(out, &paths[0]));
    let folder = match &request.out {
        _ if in_place => Folder::open(&paths[0])?,
        Some(out) => report_folder(out, paths, request.force)?,
        None => Folder::fresh(&monitor.front.results(), "report")
            .and_then(|folder| folder.mark(FolderKind::Report).map(|()| folder))?,
    };
    if unfinished && !in_place {
        folder.mark_partial()?;
    }
    if only_run.is_some() {
        annotate_samples(&mut results, &paths[0]);
    }
    let manifest = only_run.map(|run| run.manifest);
    let anchor =
        manifest.as_ref().filter(|_| !has_anchors).map_or(&request.anchor, |run| &run.output.anchor).clone();
    let mut publication = Publication::new(results, &anchor, folder.path(), !unfinished);
    let mut settings = None;
    if let Some(mut manifest) = manifest.filter(|_| excluded.is_empty()) {
        manifest.output.anchor = anchor;
        publication.seed = Some(manifest.experiment.seed);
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
    let names = Names(names.to_vec()).among("exclude", &results.names())?;
    results.matchups.retain(|matchup| !matchup.agents.iter().any(|agent| names.contains(agent)));
    if results.matchups.is_empty() {
        Err(Error::input("⟨exclude⟩ leaves no games to report: exclude fewer agents"))
    } else {
        Ok(())
    }
}

/// A folder for a report, which may replace an earlier report but never a run or an input.
fn report_folder(out: &Path, paths: &[PathBuf], force: bool) -> Result<Folder> {
    let is_input = |path: &PathBuf| {
        is_same(path, out) || files::REPORT.iter().any(|name| is_same(path, &out.join(name)))
    };
    if StoredRun::is_at(out) || paths.iter().any(is_input) {
        return Err(Error::input(format!(
            "writing to {} would replace a run's or an input's tables: choose another ⟨out⟩",
            out.display()
        )));
    }
    FolderKind::Report.check_may_go_in(out)?;
    // Tables and pictures that are no earlier report's are replaced only with `force`.
    let force = force || FolderKind::of(out)? == Some(FolderKind::Report);
    Folder::check(out, force)?;
    let charts = files::report_charts(out);
    charts.iter().try_for_each(|chart| files::check_free(chart, force))?;
    let folder = Folder::make(out)?;
    folder.mark(FolderKind::Report)?;
    let tables = files::REPORT.iter().chain([&files::INCOMPLETE]).map(|name| out.join(name));
    tables.chain(charts).try_for_each(|file| files::remove(&file)).map(|()| folder)
}
