//! `run.toml`: what a run folder records of its run. It is written as the config that repeats it.

use std::path::Path;

use super::agent_spec::AgentSpec;
use super::config::{Config, FORMAT, Output};
use super::names::Names;
use super::setting::{Chance, EloBounds};
use super::spec::{BoardSpec, Spec, shared};
use super::{Board, Experiment};
use crate::VERSION;
use crate::error::{Error, Result};
use crate::units::Count;

#[derive(Clone, Debug)]
pub(crate) struct Manifest {
    /// The release that played its latest games.
    pub version: String,
    pub experiment: Experiment,
    /// Only the options that last as long as the folder does.
    pub output: Output,
}

impl Manifest {
    pub fn new(experiment: Experiment, output: &Output) -> Result<Self> {
        let Output {
            anchor,
            no_games,
            no_report,
            png,
            log,
            annotate,
            out: _,
            force: _,
            quiet: _,
            json: _,
            dry_run: _,
        } = output.clone();
        anchor.check_anchors(&Vec::from_iter(
            experiment.entrants.iter().map(|entrant| entrant.name.as_str()),
        ))?;
        let output = Output { anchor, no_games, no_report, png, log, annotate, ..Output::default() };
        Ok(Self { version: VERSION.to_owned(), experiment, output })
    }

    /// Reads it whether or not this program has its agents: [`Experiment::bind_agents`] finds them.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_config(Config::read(path)?).map_err(|error| error.at(path.display()))
    }

    pub fn from_config(Config { format, version, spec, output }: Config) -> Result<Self> {
        if spec.seed.is_none() || format.is_none() {
            return Err(Error::input(
                "it has no seed or no format, so no run wrote it: give it to `kinarow tournament --config`",
            ));
        }
        let manifest = Self::new(spec.resolve_as_recorded()?, &output)?;
        Ok(Self { version: version.unwrap_or(manifest.version), ..manifest })
    }

    /// The config that resolves to it, with no default left open.
    pub fn to_config(&self) -> Config {
        let Experiment {
            seed,
            games,
            boards,
            entrants,
            gauntlet,
            max_plies,
            retries,
            sprt,
            shard,
            pairings: _,
        } = &self.experiment;
        let table = |Board { rules, openings }: &Board| BoardSpec {
            openings: Some(openings.stored_spec()),
            openings_revision: Some(openings.revision),
            ..(*rules).into()
        };
        let mut board: Vec<BoardSpec> = boards.iter().map(table).collect();
        // A shared revision goes at the top level.
        let openings_revision = shared(&board, |board| &board.openings_revision);
        board
            .iter_mut()
            .for_each(|board| _ = board.openings_revision.take_if(|_| openings_revision.is_some()));
        let spec = Spec {
            openings_revision,
            seed: Some(Count(*seed)),
            games: Some(Count(*games)),
            gauntlet: Names(gauntlet.iter().cloned().collect()),
            max_plies: max_plies.map(|plies| Count(plies as u64)),
            retries: (*retries > 0).then_some(Count(u64::from(*retries))),
            sprt: sprt.map(|sprt| EloBounds(sprt.elo)),
            sprt_model: sprt.map(|sprt| sprt.model),
            alpha: sprt.map(|sprt| Chance(sprt.alpha)),
            beta: sprt.map(|sprt| Chance(sprt.beta)),
            shard: *shard,
            board,
            agent: entrants.iter().map(|entrant| AgentSpec::from(&**entrant)).collect(),
            ..Spec::default()
        };
        Config {
            format: Some(FORMAT),
            version: Some(self.version.clone()),
            spec,
            output: self.output.clone(),
        }
    }
}
