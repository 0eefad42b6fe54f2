//! Joins the shards of one experiment. Each is a stretch of the schedule, so their tallies add up
//! and their games follow on from each other.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::arena::experiment::{Manifest, Shard};
use crate::arena::folder::{Checksum, Folder, Journal, Roster, Saved, StoredRun, files};
use crate::arena::referee::Entrant;
use crate::arena::runner::{Ledger, Sink};
use crate::arena::standings::Matchup;
use crate::error::{Error, Result};
use crate::sorting::Order;

/// How many missing shards an error names.
const MOST_NAMED: usize = 20;

/// A complete set of finished shards, in order.
pub(crate) struct Shards {
    /// That of the whole run.
    pub manifest: Manifest,
    paths: Vec<(PathBuf, Saved)>,
    pub roster: Roster,
    pub warnings: Vec<String>,
}

impl Shards {
    /// Checks the folders, one at a time, and names everything that is wrong with the set.
    pub fn check(paths: &[PathBuf]) -> Result<Self> {
        let first = StoredRun::read(&paths[0])?;
        let count = shard_of(&first).count;
        let mut is_annotated = false;
        let mut found = HashMap::new();
        let mut problems = Vec::new();
        let mut with_games = 0;
        let mut sound = Vec::new();
        let mut roster = Roster::default();
        let mut tallies = Ledger::new(first.experiment());
        for path in paths {
            let run = match StoredRun::read(path) {
                Ok(run) => run,
                Err(error) => {
                    problems.push(error.to_string());
                    continue;
                }
            };
            let shard = shard_of(&run);
            let name = path.display();
            with_games += usize::from(!run.manifest.output.no_games);
            is_annotated |= run.manifest.output.annotate;
            if let Some(what) = first.experiment().difference(run.experiment()) {
                problems.push(format!(
                    "{name} is from another experiment than {} (they differ in {what}): leave it out",
                    paths[0].display()
                ));
            } else if let Some(other) = found.insert(shard.index, path.clone()) {
                problems.push(format!(
                    "shard {shard} is repeated, in {} and {name}: leave one out",
                    other.display()
                ));
            } else if !run.is_finished() {
                problems
                    .push(format!("shard {shard} in {name} is unfinished: finish it with `kinarow resume`"));
            } else if let Some(change) = change_of_agent(&run, &mut roster, &mut tallies) {
                problems.push(format!(
                    "in {name}, {change}, so two agents would be pooled under one name: play the shards again with one"
                ));
            } else {
                match run.check_games() {
                    Ok(saved) => sound.push((shard.index, (path.clone(), saved))),
                    Err(error) => problems.push(error.to_string()),
                }
            }
        }
        problems.extend(missing(&found, count));
        if !problems.is_empty() {
            return Err(Error::input(format!("cannot merge: {}", problems.join("\n  and "))));
        }
        let mut manifest = first.manifest;
        manifest.experiment.shard = None;
        manifest.output.no_games = with_games < paths.len();
        manifest.output.annotate = is_annotated;
        let dropped = (1..paths.len())
            .contains(&with_games)
            .then(|| "some shards have no games.csv, so the whole run has none".to_owned());
        let warnings = roster.warnings().chain(dropped).collect();
        sound.order_by_key(|&(index, _)| index);
        Ok(Self { manifest, paths: sound.into_iter().map(|(_, shard)| shard).collect(), roster, warnings })
    }

    /// Writes the whole run's games and checkpoint into `folder`.
    pub fn join(&self, folder: &Folder) -> Result<Ledger> {
        folder.begin(&self.manifest)?;
        let mut ledger = Ledger::new(&self.manifest.experiment);
        let mut journal = Journal::open(folder, &self.manifest, &self.roster, Checksum::default())?;
        for (path, saved) in &self.paths {
            let run = StoredRun::read(path)?;
            if journal.wants_rows() {
                run.pass_games(*saved, &mut |rows| journal.rows(rows))?;
            }
            run.pass_annotations(&mut |rows| journal.annotations(rows))?;
            run.pass_transcripts(&mut |line| folder.add_transcripts(line))?;
            for log in files::logs(path) {
                let text = std::fs::read(&log).map_err(|error| Error::reading(&log, &error))?;
                journal.transcript(
                    &log.file_stem().unwrap_or_default().to_string_lossy(),
                    &String::from_utf8_lossy(&text),
                )?;
            }
            ledger.append(run.ledger);
        }
        // The checkpoint must not count games that a power cut could still lose.
        folder.sync()?;
        journal.save(&ledger)?;
        Ok(ledger)
    }
}

/// How a shard's agents differ from those of the shards before it, which it joins in their `roster` and their `ledger`.
fn change_of_agent(run: &StoredRun, roster: &mut Roster, ledger: &mut Ledger) -> Option<String> {
    let experiment = run.experiment();
    for Entrant { name, .. } in experiment.entrants.iter().map(|entrant| &**entrant) {
        if let Some(what) = roster.difference(&run.roster, name) {
            return Some(format!("{name}'s {what} is not as in the other shards"));
        }
        roster.learn(&run.roster, name);
    }
    let pairings = experiment.pairings.iter().zip(&mut ledger.tallies).zip(&run.ledger.tallies);
    for ((pairing, before), own) in pairings {
        let seated = experiment.seated(pairing);
        if seated.iter().any(|entrant| entrant.is_engine() || entrant.is_in_memory()) {
            let [earlier, later] =
                [&*before, own].map(|tally| Matchup { tally: tally.clone(), ..Matchup::default() });
            if earlier.contradicts(&later) {
                return Some(format!(
                    "{} scores against {} as in no other shard",
                    seated[0].name, seated[1].name
                ));
            }
            before.merge(own);
        }
    }
    None
}

/// The problem with a set that lacks some of its `count` shards.
fn missing(found: &HashMap<u32, PathBuf>, count: u32) -> Option<String> {
    let missing = (1..=count).filter(|index| !found.contains_key(index)).take(MOST_NAMED + 1);
    let missing: Vec<String> = missing
        .enumerate()
        .map(|(i, index)| if i < MOST_NAMED { format!("{index}/{count}") } else { "…".into() })
        .collect();
    (!missing.is_empty()).then(|| {
        format!("missing: shard {}; play each with ⟨shard⟩, and name its folder", missing.join(", "))
    })
}

fn shard_of(run: &StoredRun) -> Shard {
    run.experiment().shard.unwrap_or(Shard { index: 1, count: 1 })
}
