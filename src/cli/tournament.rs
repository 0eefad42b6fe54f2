//! `kinarow tournament`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ArgMatches;
use serde_json::json;

use super::flags::{ClockFlags, OutputFlags, PrintFlags, agent_tables, list, sizes};
use super::running::{check, describe_plan, play_and_show};
use super::{console, interrupt};
use crate::agent::Registry;
use crate::error::Result;
use crate::experiment::{Config, Names, Output, Settings, Spec, read_flag};
use crate::run::Plan;

const EXAMPLES: &str = "\
Examples:
  kinarow tournament
  kinarow tournament --size 15 --agents pattern,minimax:depth=1..4 --games 200
  kinarow tournament --size 3..9 --k 3,4 --agents random --games 1M --no-games
  kinarow tournament --agents minimax:depth=3,minimax:depth=2 --sprt 0,10 --openings balanced:4
  kinarow tournament --engine 'mine=python agent.py' --agents minimax --move-time 100ms";

// A flag that `settings` does not read would do nothing, so it does not compile.
#[deny(dead_code)]
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(super) struct Args {
    /// Read the experiment from a TOML file, such as a run's run.toml; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Board sizes: 15, 6x7 (rows x columns), or a list such as 3,9,15 or 5..9 [default: 3,9,15; 6x7 with gravity; or 15
    /// beside --engine, --sprt, a book, balanced openings or a rule other than freestyle]
    #[arg(short = 'n', long, value_name = "LIST", help_heading = "Boards")]
    size: Vec<String>,
    /// Stones in a winning line; a list plays each that fits [default: 5, or 4 with gravity, or the longer side if less]
    #[arg(short, long, value_name = "LIST", help_heading = "Boards")]
    k: Vec<String>,
    /// freestyle, standard, renju, caro, or gravity for Connect Four, or a list [default: freestyle]
    #[arg(long, value_name = "LIST", help_heading = "Boards")]
    rule: Vec<String>,

    /// Agent specs such as minimax:depth=1..4; see `kinarow agents` [default: random,pattern,minimax; or
    /// none beside --engine]
    #[arg(short, long, value_name = "LIST", help_heading = "Agents")]
    agents: Vec<String>,
    /// A Python agent or a Gomocup engine, such as 'mine=python agent.py'; may be repeated
    #[arg(long, value_name = "NAME=COMMAND", help_heading = "Agents")]
    engine: Vec<String>,
    /// Play only this agent's pairings; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    gauntlet: Vec<String>,

    /// Games for each pairing on each board, such as 200 or 5k [default: 1000; or up to 100k
    /// beside --sprt]
    #[arg(short, long, value_name = "N", help_heading = "Games")]
    games: Option<String>,
    /// auto, empty, random:PLIES, balanced:PLIES or a book file [default: auto]
    #[arg(long, value_name = "KIND", help_heading = "Games")]
    openings: Option<String>,
    /// The same seed gives the same games [default: drawn at random, and printed]
    #[arg(long, value_name = "N", help_heading = "Games")]
    seed: Option<String>,
    /// Games to play at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", help_heading = "Games")]
    threads: Option<String>,
    /// Call a draw once this many stones are down
    #[arg(long, value_name = "N", help_heading = "Games")]
    max_plies: Option<String>,
    /// Tell an agent why its move is illegal and ask it again, up to N times a move [default: 0]
    #[arg(long, value_name = "N", help_heading = "Games")]
    retries: Option<String>,
    /// Play only part I of N, for `kinarow merge` to join; needs --seed
    #[arg(long, value_name = "I/N", help_heading = "Games")]
    shard: Option<String>,

    #[command(flatten)]
    clocks: ClockFlags,

    /// Test whether the first agent leads the second by ELO1 or only ELO0, and stop once that is clear
    #[arg(long, value_name = "ELO0,ELO1", help_heading = "Statistics", allow_hyphen_values = true)]
    sprt: Option<String>,
    /// The kind of Elo that --sprt means: logistic or normalized [default: logistic]
    #[arg(long, value_name = "MODEL", help_heading = "Statistics")]
    sprt_model: Option<String>,
    /// The chance of a false H1 [default: 0.05]
    #[arg(long, value_name = "P", help_heading = "Statistics")]
    alpha: Option<String>,
    /// The chance of a false H0 [default: 0.05]
    #[arg(long, value_name = "P", help_heading = "Statistics")]
    beta: Option<String>,
    /// Hold this agent at 0 Elo, or with NAME=ELO at that rating; may be repeated [default: the mean is 0]
    #[arg(long, value_name = "NAME", help_heading = "Statistics")]
    anchor: Vec<String>,

    #[command(flatten)]
    output: OutputFlags,
    /// Keep each move's time, and its agent's score, depth and comment, in annotations.csv
    #[arg(long, help_heading = "Output")]
    annotate: bool,

    /// Stop when standard input ends, as it does when the program that holds it dies
    #[arg(long, hide = true)]
    stop_with_stdin: bool,
}

impl Args {
    /// The flags over any config. Every setting is named, so one that has no flag does not compile.
    fn settings(&self, matches: &ArgMatches) -> Result<Settings> {
        let (mut agents, place) = (agent_tables(&self.agents, &self.engine)?, |flag| matches.index_of(flag));
        if place("engine") < place("agents") {
            agents.reverse();
        }
        let Spec { move_time, game_time, increment, time_margin, startup_time, .. } = self.clocks.spec()?;
        let spec = Spec {
            size: sizes(&self.size)?,
            k: list("--k", &self.k)?,
            rule: list("--rule", &self.rule)?,
            board: Vec::new(),
            agent: agents.concat(),
            gauntlet: Names(self.gauntlet.clone()),
            openings_revision: None,
            games: read_flag("--games", &self.games)?,
            openings: read_flag("--openings", &self.openings)?,
            seed: read_flag("--seed", &self.seed)?,
            threads: read_flag("--threads", &self.threads)?,
            max_plies: read_flag("--max-plies", &self.max_plies)?,
            retries: read_flag("--retries", &self.retries)?,
            shard: read_flag("--shard", &self.shard)?,
            move_time,
            game_time,
            increment,
            time_margin,
            startup_time,
            sprt: read_flag("--sprt", &self.sprt)?,
            sprt_model: read_flag("--sprt-model", &self.sprt_model)?,
            alpha: read_flag("--alpha", &self.alpha)?,
            beta: read_flag("--beta", &self.beta)?,
        };
        let output =
            Output { anchor: Names(self.anchor.clone()), annotate: self.annotate, ..self.output.output() };
        Config::combine(self.config.as_deref(), spec, output)
    }
}

pub(super) fn run(args: &Args, matches: &ArgMatches, registry: &Registry) -> Result<u8> {
    let Settings { spec, output, notes } = args.settings(matches)?;
    let (mut plan, print) =
        (Plan::new(&spec, &output, registry)?, PrintFlags { quiet: output.quiet, json: output.json });
    plan.notes.extend(notes);
    if args.stop_with_stdin {
        interrupt::catch_end_of_input();
    }
    let _guard = check(&plan, print)?;
    if !output.dry_run {
        return play_and_show(plan, print);
    }
    console::print(&if output.json {
        format!("{}\n", dry_run_json(&plan, &spec, &output))
    } else {
        describe_plan(&plan)
    })?;
    Ok(0)
}

/// All that the Python package needs to play the plan elsewhere.
fn dry_run_json(plan: &Plan, spec: &Spec, output: &Output) -> serde_json::Value {
    let (experiment, span) = (plan.experiment(), plan.experiment().span());
    let books: BTreeMap<String, &str> =
        experiment.books().into_iter().map(|book| (book.copy_name(), book.text.as_str())).collect();
    json!({
        "out": output.out.as_ref().map(|out| out.to_string_lossy()),
        "seed": experiment.seed,
        "complete": false,
        "warnings": plan.warnings,
        "games": span.end - span.start,
        "seed_is_drawn": spec.seed.is_none(),
        "config": plan.manifest.to_config().to_toml(),
        "books": books,
        "threads": spec.threads.map(|_| plan.threads),
        "force": output.force,
        "quiet": output.quiet,
    })
}
