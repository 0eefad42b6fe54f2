//! What a terminal shows of a run: its plan, its progress and its results.

use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::ProgressBar;

use super::console;
use super::flags::PrintFlags;
use super::host;
use super::interrupt::{self, INTERRUPTED};
use crate::error::Result;
use crate::experiment::Experiment;
use crate::gomocup::{Guard, UNTIMED_LIMIT};
use crate::referee::Source;
use crate::report;
use crate::run::{Observer, Plan, Publication, resume_command};
use crate::runner::Ledger;
use crate::standings::Disclosure;
use crate::store::files;
use crate::units::{Time, counted, duration, grouped};

/// Runs the checks before game 1, and prints the plan's notes and warnings. Dropping the guard ends any
/// engines.
pub(super) fn check(plan: &Plan, print: PrintFlags) -> Result<Option<Guard>> {
    let guard = plan.guard_engines();
    interrupt::preparing(|halt| plan.preflight(halt))?;
    plan.notes.iter().filter(|_| !print.quiet).for_each(console::note);
    plan.warnings.iter().for_each(console::warning);
    Ok(guard)
}

pub(super) fn play_and_show(plan: Plan, print: PrintFlags) -> Result<u8> {
    let in_python = plan.experiment().has_agents_in_memory();
    let publication = plan.play(&interrupt::catch(), &mut Progress::new(print))?;
    show(&publication, print)?;
    if publication.complete {
        return Ok(0);
    }
    console::status(format_args!(
        "Interrupted. Continue with: {}",
        resume_command(&publication.folder, in_python)
    ));
    Ok(INTERRUPTED)
}

/// The warnings come first, so that the results are what stays on the screen.
pub(super) fn show(publication: &Publication, print: PrintFlags) -> Result<()> {
    let warnings = publication.standings.warnings(Disclosure::Full);
    warnings.iter().for_each(console::warning);
    if print.json {
        console::print(&format!("{}\n", publication.to_json()))?;
    } else if !print.quiet {
        let standings = report::render(&publication.standings, console::width());
        console::print(&format!("\n{standings}\n{}", list_files(publication)))?;
    }
    Ok(())
}

fn list_files(Publication { folder, tables, .. }: &Publication) -> String {
    let is_there = |name: &&str| folder.join(name).exists();
    let tables =
        tables.iter().map(|table| table.file).chain([files::GAMES, files::ANNOTATIONS]).filter(is_there);
    let mut text = format!("Tables in {}: {}\n", folder.display(), tables.collect::<Vec<_>>().join(", "));
    if is_there(&files::PAGE) {
        text += &format!("Report with charts: {}\n", folder.join(files::PAGE).display());
    }
    if !files::logs(folder).is_empty() {
        text += &format!("Engine transcripts: {}\n", folder.join(files::LOGS).display());
    }
    text
}

/// Prints a run's progress, notes and warnings on stderr.
pub(super) struct Progress {
    quiet: bool,
    bar: ProgressBar,
}

impl Progress {
    pub fn new(print: PrintFlags) -> Self {
        Self { quiet: print.quiet, bar: ProgressBar::hidden() }
    }
}

impl Observer for Progress {
    fn note(&mut self, text: &str) {
        console::note(text);
    }

    fn warning(&mut self, text: &str) {
        self.bar.suspend(|| console::warning(text));
    }

    fn waiting(&mut self) {
        interrupt::is_requested();
    }

    fn started(&mut self, plan: &Plan, ledger: &Ledger) {
        let (experiment, span) = (plan.experiment(), plan.experiment().span());
        if !self.quiet {
            console::status(headline(experiment, ledger.reached() - span.start, plan.threads));
            test(experiment).into_iter().chain(clocks(experiment)).for_each(console::note);
        }
        let bar = match experiment.sprt {
            // An SPRT has no known length, so its LLR says more than a bar would.
            Some(_) => {
                console::styled(span.end, "{spinner} {human_pos} games, {elapsed} so far, {msg}", self.quiet)
            }
            None => console::bar(span.end - span.start, "games", self.quiet),
        };
        self.bar = bar.with_position(ledger.reached() - span.start);
        self.bar.reset_eta();
    }

    fn progressed(&mut self, plan: &Plan, ledger: &Ledger) {
        interrupt::is_requested();
        if let Some([lower, upper]) = plan.experiment().sprt.map(|sprt| sprt.thresholds()) {
            self.bar.set_message(format!("LLR {:.2} (H0 at {lower:.2}, H1 at {upper:.2})", ledger.test.llr));
        } else if !self.bar.is_hidden() && host::current().is_none() {
            self.bar.set_message(report::render_so_far(plan.experiment(), &ledger.tallies));
        }
        self.bar.set_position(ledger.reached() - plan.experiment().span().start);
    }

    fn stopped(&mut self, games: u64, took: Duration) {
        self.bar.finish_and_clear();
        if !self.quiet {
            console::status(format_args!(
                "Played {} in {}",
                counted(games, "game"),
                duration(took.as_secs_f64())
            ));
        }
    }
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
        counted(experiment.boards.len() as u64, "board"),
        experiment.seed,
        counted(threads as u64, "thread"),
    )
}

fn test(experiment: &Experiment) -> Option<String> {
    let ([low, high], entrants) = (experiment.sprt?.elo, &experiment.entrants);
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
    let mut groups = BTreeMap::<String, Vec<&str>>::new();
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
        groups.entry(terms).or_default().push(&entrant.name);
    }
    let whose = |names: Vec<&str>| {
        if names.len() == experiment.entrants.len() { "every agent".to_owned() } else { names.join(", ") }
    };
    groups.into_iter().map(|(terms, names)| format!("for {}, {terms}", whose(names))).collect()
}

/// The whole plan, for `--dry-run`.
pub(super) fn describe_plan(plan: &Plan) -> String {
    let (experiment, threads) = (plan.experiment(), plan.threads);
    let mut text = headline(experiment, 0, threads).replacen("Playing", "Would play", 1) + "\n\nBoards\n";
    for board in &experiment.boards {
        text += &format!("  {}, openings: {}\n", board.rules, board.openings);
    }
    text += "Agents\n";
    for entrant in &experiment.entrants {
        text += &format!("  {entrant}\n");
    }
    let pairings = counted(experiment.pairings.len() as u64, "pairing");
    let test = test(experiment).map(|test| format!(", {test}")).unwrap_or_default();
    text + &format!("{pairings} of {} each{test}\n", counted(experiment.games, "game"))
}
