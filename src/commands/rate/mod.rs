//! One number for an agent's strength: its place on a board's fixed scale. `docs/rating.md` gives the method.
//!
//! A [`Scale`] and a [`Placement`] each say which games they need next, and `rounds` plays those. Several jobs may share
//! the folder, so it is locked only while something is added to it.

mod curve;
mod evidence;
mod folder;
mod placement;
mod rater;
mod ratings;
mod rounds;
mod scale;
pub(crate) mod tables;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::{Level, Monitor, Progress};
use crate::agents::Registry;
use crate::arena::experiment::{Clocks, Lineup, Output, one_board, threads_or_cores};
use crate::arena::folder::{Folder, files};
use crate::arena::runner::preflight;
use crate::error::{Error, Result, Spelling, spelled};
use crate::game::Rules;
use crate::records::PartialRules;
use crate::render::data_tables::with_tables;
use crate::render::files::{Drawing, write_charts, write_tables};
use crate::units::{Count, counted};
use placement::{Next, Placement, Precision};
use rater::Rater;
use ratings::{Rated, Ratings};
use scale::Scale;

pub(crate) use folder::open_ratings;
#[cfg(any(test, fuzzing))]
pub(crate) use folder::ratings_to_add_to;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RateRequest {
    #[serde(flatten, deserialize_with = "one_board")]
    pub board: PartialRules,
    #[serde(flatten)]
    pub lineup: Lineup,
    /// How far training has come.
    pub step: Option<Count>,
    /// The half-width of the interval to reach, in Elo.
    pub within: Option<f64>,
    /// The most for each agent.
    pub games: Option<Count>,
    pub retries: Option<Count>,
    pub seed: Option<Count>,
    pub threads: Option<Count>,
    #[serde(flatten)]
    pub clocks: Clocks,
    #[serde(flatten)]
    pub output: Output,
}

pub(crate) enum Placed {
    /// What would be rated, in words, and the seed.
    DryRun(String, u64),
    Ratings(RatingResults),
}

pub(crate) struct RatingResults {
    pub folder: PathBuf,
    seed: Option<u64>,
    /// All that the folder holds, and those of them that were asked for.
    pub ratings: Ratings,
    pub rows: Vec<Rated>,
}

impl RatingResults {
    fn warnings(&self) -> impl Iterator<Item = String> {
        self.rows.iter().flat_map(|row| {
            let fault = row.total().first_faults[0]
                .take()
                .map(|fault| format!("{} first forfeited {fault}", row.title()));
            row.warnings.iter().cloned().chain(fault)
        })
    }

    fn announced(self, monitor: Monitor<'_>) -> Self {
        self.warnings().for_each(|warning| monitor.warning(&warning));
        self
    }

    pub fn to_json(&self) -> serde_json::Value {
        let warnings = Vec::from_iter(self.warnings().map(|warning| spelled(&warning, Spelling::Flags)));
        let object = json!({ "out": self.folder.to_string_lossy(), "seed": self.seed, "warnings": warnings });
        with_tables(object, &tables::rating_tables(&self.ratings))
    }
}

pub(crate) fn run(request: &RateRequest, registry: &Registry, front: &dyn Progress) -> Result<Placed> {
    let monitor = Monitor { front, quiet: request.output.quiet };
    let rater = Rater::new(request, registry)?;
    let seed = rater.experiment.seed;
    let _guard = rater.experiment.guard_engines();
    monitor.prepare(|halt| preflight(&rater.experiment, halt))?;
    let agents = counted(rater.agents as u64, "agent");
    let plan = format!("{agents} on {} to ±{} Elo, seed {seed}", rater.rules(), rater.precision.within);
    if request.output.dry_run {
        return Ok(Placed::DryRun(plan, seed));
    }
    monitor.say(Level::Status, &format!("Rating {plan}"));
    monitor.begin(0, None, "games");
    let (rows, ratings, folder) = rater.run(monitor)?;
    front.end();
    Ok(Placed::Ratings(RatingResults { folder, seed: Some(seed), ratings, rows }.announced(monitor)))
}

/// Draws some ratings again, into `folder`.
pub(super) fn redraw(
    ratings: Ratings,
    folder: &Folder,
    drawing: Drawing,
    monitor: Monitor<'_>,
) -> Result<RatingResults> {
    publish(&ratings, folder, Some(drawing))?;
    let rows = ratings.rows.clone();
    Ok(RatingResults { folder: folder.path().to_owned(), seed: None, ratings, rows }.announced(monitor))
}

/// Writes the tables, and with a `drawing` the curve and the page.
pub(crate) fn publish(ratings: &Ratings, folder: &Folder, drawing: Option<Drawing>) -> Result<()> {
    write_tables(&tables::rating_tables(ratings), folder)?;
    let Some(drawing) = drawing else { return folder.remove_page() };
    let charts = Vec::from_iter(curve::curve_chart(ratings, drawing.log_step));
    write_charts(&charts, folder, drawing)?;
    folder.write(files::PAGE, tables::ratings_page(ratings, &charts).as_bytes())
}

/// A board's whole scale as it is shipped, or the shipped one with only this `rung` worked out.
pub(crate) fn work_out_scale(rules: Rules, rung: Option<&str>, front: &dyn Progress) -> Result<String> {
    let monitor = Monitor { front, quiet: false };
    let mut scale =
        rung.map_or(Some(Scale::default()), |rung| Scale::of(rules).before(rung)).ok_or_else(|| {
            Error::input(format!(
                "that is no slow rung that the shipped scale of {rules} reaches: leave out ⟨rung⟩"
            ))
        })?;
    monitor.begin(0, None, "games");
    loop {
        rounds::extend(&mut scale, rules, threads_or_cores(None)?, monitor)?;
        if rung.is_some() || scale.is_complete() {
            front.end();
            return Ok(scale.to_shipped(rules));
        }
    }
}
