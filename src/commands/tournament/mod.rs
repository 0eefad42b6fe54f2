//! A tournament from start to end: playing it, resuming it, and merging its shards.

mod builder;
mod plan;
mod playing;
mod repeats;
mod same_agents;
mod shards;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::report::Publication;
use super::{Level, Monitor, Progress};
use crate::agents::Registry;
use crate::arena::experiment::{Config, Lineup, Output, Settings, Spec};
use crate::arena::folder::{Folder, files};
use crate::error::{Error, Result};
use crate::units::Count;
use plan::Resumption;
use playing::write_results;
use shards::Shards;

pub use builder::{Results, Score, Tournament};
pub(crate) use plan::Plan;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TournamentRequest {
    /// A file of settings, which the rest override.
    pub config: Option<PathBuf>,
    #[serde(flatten)]
    pub lineup: Lineup,
    #[serde(flatten)]
    pub spec: Spec,
    #[serde(flatten)]
    pub output: Output,
}

impl TournamentRequest {
    fn plan(&self, registry: &Registry) -> Result<Plan> {
        let spec =
            Spec { agent: [self.spec.agent.clone(), self.lineup.tables()?].concat(), ..self.spec.clone() };
        let Settings { spec, output, notes } =
            Config::combine(self.config.as_deref(), spec, self.output.clone())?;
        let mut plan = Plan::new(&spec, output, registry)?;
        plan.notes.extend(notes);
        Ok(plan)
    }
}

pub(crate) enum Played {
    /// It has been checked, and nothing has been written.
    DryRun(Plan),
    /// With how to print it, which a config may have said.
    Run(Publication, Output),
}

pub(crate) fn run(request: &TournamentRequest, registry: &Registry, front: &dyn Progress) -> Result<Played> {
    let plan = request.plan(registry)?;
    let output = plan.output.clone();
    let monitor = Monitor { front, quiet: output.quiet };
    let _guard = plan.check(monitor)?;
    Ok(if output.dry_run { Played::DryRun(plan) } else { Played::Run(plan.play(monitor)?, output) })
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ResumeRequest {
    pub folder: PathBuf,
    /// Extends the run to so many for each pairing.
    pub games: Option<Count>,
    pub threads: Option<Count>,
    /// Goes on with agents that have changed.
    pub force: bool,
    pub quiet: bool,
}

pub(crate) fn resume(
    request: &ResumeRequest,
    registry: &Registry,
    front: &dyn Progress,
) -> Result<Publication> {
    let monitor = Monitor { front, quiet: request.quiet };
    match Plan::resume(request, registry)? {
        Resumption::Unfinished(plan) => {
            // The folder may be someone else's.
            for (name, settings) in plan.engines() {
                let command = settings.command.join(" ");
                monitor
                    .say(Level::Note, &format!("starting {name} in {}: {command}", settings.dir.display()));
            }
            let _guard = plan.check(monitor)?;
            plan.play(monitor)
        }
        Resumption::Finished(publication) => {
            let has_verdict =
                publication.standings.test.as_ref().is_some_and(|test| test.state.verdict.is_some());
            let more = if has_verdict { "its test has a verdict" } else { "⟨games=N⟩ extends it" };
            let unchanged =
                if publication.input_warnings.is_empty() { ", so nothing has changed" } else { "" };
            publication.input_warnings.iter().for_each(|warning| monitor.warning(warning));
            monitor.say(Level::Note, &format!("the run is finished{unchanged}; {more}"));
            Ok(publication.announced(monitor))
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MergeRequest {
    pub shards: Vec<PathBuf>,
    pub out: PathBuf,
    pub force: bool,
}

/// Joins the folders of an experiment's shards into one run.
pub(crate) fn merge(
    MergeRequest { shards, out, force }: &MergeRequest,
    front: &dyn Progress,
) -> Result<Publication> {
    if shards.is_empty() {
        return Err(Error::input("there is nothing to merge: name the shards' folders"));
    } else if shards.iter().any(|shard| files::is_same(shard, out)) {
        return Err(Error::input(format!("{} is one of the shards: choose another ⟨out⟩", out.display())));
    }
    Folder::check(out, *force)?;
    let monitor = Monitor { front, quiet: false };
    let shards = Shards::check(shards)?;
    shards.warnings.iter().for_each(|warning| monitor.warning(warning));
    let folder = Folder::create(out, *force)?;
    let publication =
        write_results(&shards.manifest, &shards.roster, shards.join(&folder)?, &folder, shards.warnings)?;
    // Whoever sees that it is finished may delete the shards, which are the only other copy.
    folder.sync()?;
    folder.finish().map(|()| publication.announced(monitor))
}
