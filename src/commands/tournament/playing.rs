//! Playing a plan: the checks before game 1, what is said of it, and the results that it leaves.

use std::time::Instant;

use serde_json::json;

use super::plan::Plan;
use super::repeats::RepeatWatch;
use crate::agents::gomocup::{Guard, UNTIMED_LIMIT};
use crate::arena::experiment::{Experiment, Manifest};
use crate::arena::folder::{Folder, Journal, Roster, resume_command};
use crate::arena::referee::Source;
use crate::arena::runner::{self, Ledger};
use crate::commands::report::{Publication, public_settings};
use crate::commands::{Level, Monitor};
use crate::error::{Error, Result, Spelling, spelled};
use crate::render::files::Drawing;
use crate::render::text_tables::scores_so_far;
use crate::sorting::groups;
use crate::units::{Time, counted, duration, grouped};

impl Plan {
    /// Checks that every board has openings, and that every agent starts and accepts every board. It then gives the
    /// notes and warnings. Dropping the guard ends any engines.
    pub(super) fn check(&self, monitor: Monitor<'_>) -> Result<Option<Guard>> {
        let guard = self.has_games.then(|| self.experiment().guard_engines()).flatten();
        if self.has_games {
            monitor.prepare(|halt| runner::preflight(self.experiment(), halt))?;
        }
        self.notes.iter().for_each(|note| monitor.say(Level::Note, note));
        self.warnings.iter().for_each(|warning| monitor.warning(warning));
        Ok(guard)
    }

    /// Plays into the run's folder until it is complete or halted, and writes the results there.
    pub(super) fn play(mut self, monitor: Monitor<'_>) -> Result<Publication> {
        let (folder, mut ledger, written) = self.open_folder(monitor)?;
        let command = resume_command(folder.path(), self.experiment().has_agents_in_memory());
        let resumable = |error: Error| {
            let advice = || Error::failure(format!("{error}\nTo go on from the games so far: {command}"));
            folder.check_is_held().err().unwrap_or_else(advice)
        };
        let mut journal = Journal::open(&folder, &self.manifest, &self.roster, written).map_err(resumable)?;
        // An older checkpoint may count games that have just been cut from `games.csv`.
        journal.save(&ledger).map_err(resumable)?;
        let played = self.play_games(&mut ledger, &mut journal, monitor);
        played.and(journal.save(&ledger)).map_err(resumable)?;
        let publication =
            write_results(&self.manifest, &self.roster, ledger, &folder, self.warnings).map_err(resumable)?;
        if publication.complete {
            folder.finish().map_err(resumable)?;
        }
        Ok(publication.announced(monitor))
    }

    /// Plays what the `ledger` lacks.
    pub(super) fn play_games(
        &self,
        ledger: &mut Ledger,
        sink: &mut dyn runner::Sink,
        monitor: Monitor<'_>,
    ) -> Result<()> {
        let experiment = self.experiment();
        let span = experiment.span();
        let before = ledger.reached();
        let began = Instant::now();
        monitor.say(Level::Status, &headline(experiment, before - span.start, self.threads));
        test(experiment).iter().chain(&clocks(experiment)).for_each(|note| monitor.say(Level::Note, note));
        // An SPRT has no known length, so its LLR says more than a bar would.
        monitor.begin(
            before - span.start,
            experiment.sprt.is_none().then_some(span.end - span.start),
            "games",
        );
        let mut repeats = RepeatWatch::default();
        let mut progress = |ledger: &Ledger| {
            repeats.look(experiment, ledger).iter().for_each(|warning| monitor.warning(warning));
            let thresholds = experiment.sprt.map(|sprt| sprt.thresholds());
            let llr = thresholds
                .map(|[h0, h1]| format!("LLR {:.2} (H0 at {h0:.2}, H1 at {h1:.2})", ledger.test.llr));
            monitor.advance(ledger.reached() - span.start, llr.as_deref().unwrap_or_default());
            if llr.is_none() {
                monitor.front.show_scores(&|| scores_so_far(experiment, &ledger.tallies));
            }
        };
        runner::run(experiment, ledger, self.threads, sink, &mut progress, &monitor.front.halt())?;
        monitor.front.end();
        let games = counted(ledger.reached().saturating_sub(before), "game");
        monitor.say(Level::Status, &format!("Played {games} in {}", duration(began.elapsed().as_secs_f64())));
        Ok(())
    }

    /// What a dry run shows.
    pub fn describe(&self) -> String {
        let experiment = self.experiment();
        let mut text =
            headline(experiment, 0, self.threads).replacen("Playing", "Would play", 1) + "\n\nBoards\n";
        text.extend(
            experiment
                .boards
                .iter()
                .map(|board| format!("  {}, openings: {}\n", board.rules, board.openings)),
        );
        text += "Agents\n";
        text.extend(experiment.entrants.iter().map(|entrant| format!("  {entrant}\n")));
        let pairings = counted(experiment.pairings.len() as u64, "pairing");
        let test = test(experiment).map(|test| format!(", {test}")).unwrap_or_default();
        text + &format!("{pairings} of {} each{test}\n", counted(experiment.games, "game"))
    }

    /// All that is needed to play it elsewhere, as a cluster does.
    pub fn to_json(&self) -> serde_json::Value {
        let experiment = self.experiment();
        let books = experiment.books().into_iter().map(|book| (book.copy_name(), book.text.as_str()));
        json!({
            "out": self.output.out.as_ref().map(|out| out.to_string_lossy()),
            "seed": experiment.seed,
            "complete": false,
            "warnings": Vec::from_iter(self.warnings.iter().map(|warning| spelled(warning, Spelling::Flags))),
            "games": experiment.span().end - experiment.span().start,
            "seed_is_drawn": self.is_seed_drawn,
            "config": self.manifest.to_config().to_toml(),
            "books": books.collect::<serde_json::Value>(),
            "threads": self.are_threads_given.then_some(self.threads),
            "force": self.output.force,
            "quiet": self.output.quiet,
        })
    }
}

/// Writes a run's tables, and its page if it has played every game.
pub(super) fn write_results(
    manifest: &Manifest,
    roster: &Roster,
    ledger: Ledger,
    folder: &Folder,
    warnings: Vec<String>,
) -> Result<Publication> {
    let publication =
        Publication { input_warnings: warnings, ..Publication::of_run(manifest, ledger, folder.path()) };
    publication.write_tables(folder)?;
    // Charts can take seconds, and whoever interrupts a run wants it to stop.
    if publication.complete && !manifest.output.no_report {
        let warnings = Vec::from_iter(roster.warnings());
        publication.write_page(
            folder,
            Some(&public_settings(manifest)),
            &warnings,
            Drawing::usual(manifest.output.png),
        )?;
    }
    Ok(publication)
}

/// One line, such as `Playing 9,000 games: 3 agents on 3 boards, seed 7, 2 threads`. `played`
/// games are behind it already.
fn headline(experiment: &Experiment, played: u64, threads: usize) -> String {
    let span = experiment.span();
    format!(
        "{} {}{}{}: {} on {}, seed {}, {}",
        if played == 0 { "Playing".to_owned() } else { format!("Resuming after {} of", grouped(played)) },
        if experiment.sprt.is_some() { "up to " } else { "" },
        counted(span.end - span.start, "game"),
        experiment.shard.map(|shard| format!(" as shard {shard}")).unwrap_or_default(),
        counted(experiment.entrants.len() as u64, "agent"),
        match &experiment.boards[..] {
            [only] => only.rules.to_string(),
            all => counted(all.len() as u64, "board"),
        },
        experiment.seed,
        counted(threads as u64, "thread"),
    )
}

fn test(experiment: &Experiment) -> Option<String> {
    let [low, high] = experiment.sprt?.elo;
    let entrants = &experiment.entrants;
    Some(format!(
        "testing whether {} leads {} by {high} Elo or only {low}",
        entrants[0].name, entrants[1].name
    ))
}

/// What each agent may spend on a move, if any has a clock or is an engine.
fn clocks(experiment: &Experiment) -> Vec<String> {
    if !experiment.entrants.iter().any(|entrant| entrant.clock.is_set() || entrant.is_engine()) {
        return Vec::new();
    }
    let mut all_terms = Vec::new();
    for entrant in &experiment.entrants {
        let terms = match &entrant.source {
            _ if entrant.clock.is_set() => {
                format!("{}, and a margin of {}", &entrant.clock.to_string()[2..], Time(entrant.clock.margin))
            }
            Source::Engine(settings) => format!(
                "no clock: told {} a move, and forfeited only after {}",
                Time(settings.thinking_time(entrant.clock)),
                Time(UNTIMED_LIMIT)
            ),
            Source::Kind(factory) if let Some(budget) = factory.budget() => format!("no clock: {budget}"),
            _ => "no clock".to_owned(),
        };
        all_terms.push((terms, entrant.name.as_str()));
    }
    let whose = |names: Vec<&str>| {
        if names.len() == experiment.entrants.len() { "every agent".to_owned() } else { names.join(", ") }
    };
    groups(all_terms).into_iter().map(|(terms, names)| format!("for {}, {terms}", whose(names))).collect()
}
