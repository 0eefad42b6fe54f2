//! Checksums of the files that engines' commands name. A command that stays the same while its
//! network is overwritten would otherwise pass for one agent.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::checksum::Checksum;
use crate::experiment::Experiment;
use crate::referee::Source;

/// By the engine's name, and then by the text that names the file, which stays the same if its folder moves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EngineFiles(BTreeMap<String, BTreeMap<String, Checksum>>);

impl EngineFiles {
    /// The files as they are now. One that cannot be read is left out.
    pub fn read(experiment: &Experiment) -> Self {
        let engines = experiment.entrants.iter().filter_map(|entrant| {
            let Source::Engine(settings) = &entrant.source else { return None };
            let files = settings.files().into_iter();
            let sums =
                files.filter_map(|(name, path)| Some((name.to_owned(), Checksum::of_file(&path).ok()?)));
            Some((entrant.name.clone(), sums.collect()))
        });
        Self(engines.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the files that only `later` has, and gives the engine and the name of each that it has otherwise.
    pub fn changes_in(&mut self, later: Self) -> Vec<(String, String)> {
        let mut changes = Vec::new();
        for (engine, files) in later.0 {
            let own = self.0.entry(engine.clone()).or_default();
            for (name, checksum) in files {
                if *own.entry(name.clone()).or_insert(checksum) != checksum {
                    changes.push((engine.clone(), name));
                }
            }
        }
        changes
    }
}
