//! What a checkpoint records of each agent, so that one name stays one agent. A command that stays the same while
//! its network is overwritten would otherwise pass for one.

use std::collections::BTreeMap;

use super::checksum::Checksum;
use crate::arena::experiment::{Experiment, agent_identity};
use crate::arena::referee::Entrant;

/// Each part is by the agent's name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    /// By the text that names each file, which stays the same if its folder moves.
    pub(super) files: BTreeMap<String, BTreeMap<String, Checksum>>,
    /// A hash of its spec or command, and of its clock.
    pub(super) identities: BTreeMap<String, u64>,
    /// The games that the run had when `--force` first took it for the agent that it may not be.
    pub(super) forced: BTreeMap<String, u64>,
}

impl Roster {
    /// The agents as they are now. A file that cannot be read is left out.
    pub fn of(experiment: &Experiment) -> Self {
        let checksums = |entrant: &Entrant| {
            let files = entrant.files().into_iter();
            BTreeMap::from_iter(
                files.filter_map(|(name, path)| Some((name.to_owned(), Checksum::of_file(&path).ok()?))),
            )
        };
        let entrants = || experiment.entrants.iter().map(|entrant| (entrant.name.clone(), &**entrant));
        let files = entrants().map(|(name, entrant)| (name, checksums(entrant)));
        Self {
            files: files.filter(|(_, files)| !files.is_empty()).collect(),
            identities: entrants().map(|(name, entrant)| (name, agent_identity(entrant))).collect(),
            forced: BTreeMap::new(),
        }
    }

    pub fn has_files_of(&self, agent: &str) -> bool {
        self.files.contains_key(agent)
    }

    /// What of an agent is not the same in `other`, as far as both say: a file's name, or its settings.
    pub fn difference(&self, other: &Self, agent: &str) -> Option<String> {
        let others = other.files.get(agent);
        let file = self.files.get(agent).into_iter().flatten().find(|(name, checksum)| {
            others.and_then(|files| files.get(*name)).is_some_and(|other| other != *checksum)
        });
        let identities = self.identities.get(agent).zip(other.identities.get(agent));
        let settings =
            identities.is_some_and(|(own, other)| own != other).then_some("command, spec or clock");
        file.map(|(name, _)| format!("file {name}")).or(settings.map(str::to_owned))
    }

    /// Adds what only `other` says of an agent.
    pub fn learn(&mut self, other: &Self, agent: &str) {
        for (name, checksum) in other.files.get(agent).into_iter().flatten() {
            self.files.entry(agent.to_owned()).or_default().entry(name.clone()).or_insert(*checksum);
        }
        for (own, others) in [(&mut self.identities, &other.identities), (&mut self.forced, &other.forced)] {
            if let Some(&value) = others.get(agent) {
                own.entry(agent.to_owned()).or_insert(value);
            }
        }
    }

    /// Forgets what an agent was during the first so many `games`, but not that it may have been another.
    pub fn force(&mut self, agent: &str, games: u64) {
        self.files.remove(agent);
        self.identities.remove(agent);
        self.forced.entry(agent.to_owned()).or_insert(games);
    }

    /// One for each agent that was forced.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.forced.iter().map(|(agent, &games)| {
            let games = crate::units::counted(games, "game");
            format!(
                "after {games} the run was resumed with ⟨force=true⟩, so the results of {agent} may be two agents'"
            )
        })
    }
}
