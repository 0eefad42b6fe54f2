//! `kinarow tournament`

use std::path::PathBuf;

use clap::ArgMatches;

use super::console::{Console, say};
use super::flags::{ClockFlags, OutputFlags, PrintFlags, list, sizes};
use super::interrupt::INTERRUPTED;
use super::report::show;
use crate::agents::Registry;
use crate::arena::experiment::{Chance, Clocks, EloBounds, Lineup, Names, Output, Shard, Spec};
use crate::arena::folder::resume_command;
use crate::arena::openings::OpeningSpec;
use crate::arena::stats::EloModel;
use crate::commands::Level;
use crate::commands::report::Publication;
use crate::commands::tournament::{self, Played, TournamentRequest};
use crate::error::Result;
use crate::units::Count;

const EXAMPLES: &str = "\
Examples:
  kinarow tournament
  kinarow tournament --size 15 --agents pattern,minimax:depth=1..4 --games 200
  kinarow tournament --size 3..9 --k 3,4 --agents random --games 1M --no-games
  kinarow tournament --agents minimax:depth=3,minimax:depth=2 --sprt 0,10 --openings balanced:4
  kinarow tournament --engine 'mine=python agent.py' --agents minimax --move-time 100ms";

// A flag that `request` does not read would do nothing, so it does not compile.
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

    /// Specs such as minimax:depth=1..4 (see `kinarow agents`), .py files and folders of them [default:
    /// random,pattern,minimax; or none beside --engine]
    #[arg(short, long, value_name = "LIST", help_heading = "Agents")]
    agents: Vec<String>,
    /// A Python agent or a Gomocup engine, such as 'mine=python agent.py'; may be repeated
    #[arg(long, value_name = "NAME=COMMAND", help_heading = "Agents")]
    engine: Vec<String>,
    /// Play only this agent's pairings; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    gauntlet: Vec<String>,
    /// List an engine or a file that cannot start or keeps failing, and go on with the rest; a folder of agents implies it
    #[arg(long, help_heading = "Agents")]
    keep_going: bool,

    /// Games for each pairing on each board, such as 200 or 5k [default: 1000; or up to 100k
    /// beside --sprt]
    #[arg(short, long, value_name = "N", help_heading = "Games")]
    games: Option<Count>,
    /// auto, empty, random:PLIES, balanced:PLIES or a book file [default: auto]
    #[arg(long, value_name = "KIND", help_heading = "Games")]
    openings: Option<OpeningSpec>,
    /// The same seed gives the same games [default: drawn at random, and printed]
    #[arg(long, value_name = "N", help_heading = "Games")]
    seed: Option<Count>,
    /// Games to play at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", help_heading = "Games")]
    threads: Option<Count>,
    /// Call a draw once this many stones are down
    #[arg(long, value_name = "N", help_heading = "Games")]
    max_plies: Option<Count>,
    /// Tell an agent why its move is illegal and ask it again, up to N times a move [default: 0]
    #[arg(long, value_name = "N", help_heading = "Games")]
    retries: Option<Count>,
    /// Play only part I of N, for `kinarow merge` to join; needs --seed
    #[arg(long, value_name = "I/N", help_heading = "Games")]
    shard: Option<Shard>,

    #[command(flatten)]
    clocks: ClockFlags,

    /// Test whether the first agent leads the second by ELO1 or only ELO0, and stop once that is clear
    #[arg(long, value_name = "ELO0,ELO1", help_heading = "Statistics", allow_hyphen_values = true)]
    sprt: Option<EloBounds>,
    /// The kind of Elo that --sprt means: logistic or normalized [default: logistic]
    #[arg(long, value_name = "MODEL", help_heading = "Statistics")]
    sprt_model: Option<EloModel>,
    /// The chance of a false H1 [default: 0.05]
    #[arg(long, value_name = "P", help_heading = "Statistics")]
    alpha: Option<Chance>,
    /// The chance of a false H0 [default: 0.05]
    #[arg(long, value_name = "P", help_heading = "Statistics")]
    beta: Option<Chance>,
    /// Hold this agent at 0 Elo, or with NAME=ELO at that rating; may be repeated [default: the mean is 0]
    #[arg(long, value_name = "NAME", help_heading = "Statistics")]
    anchor: Vec<String>,

    #[command(flatten)]
    output: OutputFlags,
    /// Keep each move's time, and its agent's score, depth and comment, in annotations.csv
    #[arg(long, help_heading = "Output")]
    annotate: bool,
}

impl Args {
    /// Every setting is named, so one that has no flag does not compile.
    pub fn request(self, matches: &ArgMatches) -> Result<TournamentRequest> {
        let Self {
            games,
            openings,
            seed,
            threads,
            max_plies,
            retries,
            shard,
            sprt,
            sprt_model,
            alpha,
            beta,
            ..
        } = self;
        let Clocks { move_time, game_time, increment, time_margin, startup_time } = self.clocks.into();
        let spec = Spec {
            size: sizes(&self.size)?,
            k: list("k", &self.k)?,
            rule: list("rule", &self.rule)?,
            board: Vec::new(),
            agent: Vec::new(),
            gauntlet: Names(self.gauntlet),
            keep_going: self.keep_going,
            openings_revision: None,
            games,
            openings,
            seed,
            threads,
            max_plies,
            retries,
            shard,
            move_time,
            game_time,
            increment,
            time_margin,
            startup_time,
            sprt,
            sprt_model,
            alpha,
            beta,
        };
        let engines_first = matches.index_of("engine") < matches.index_of("agents");
        let lineup = Lineup { agents: self.agents, engine: self.engine, engines_first };
        let output = Output { anchor: Names(self.anchor), annotate: self.annotate, ..self.output.into() };
        Ok(TournamentRequest { config: self.config, lineup, spec, output })
    }
}

pub(super) fn run(args: Args, matches: &ArgMatches, registry: &Registry) -> Result<u8> {
    match tournament::run(&args.request(matches)?, registry, &Console::new())? {
        Played::Run(run, Output { quiet, json, .. }) => show_run(&run, PrintFlags { quiet, json }),
        Played::DryRun(plan) => {
            let print = PrintFlags { quiet: false, json: plan.output.json };
            print.show(|| plan.to_json(), || plan.describe()).map(|()| 0)
        }
    }
}

pub(super) fn show_run(run: &Publication, print: PrintFlags) -> Result<u8> {
    show(run, print)?;
    if !run.complete {
        say(
            Level::Status,
            format_args!("Interrupted. Continue with: {}", resume_command(&run.folder, false)),
        );
    }
    Ok(if run.complete { 0 } else { INTERRUPTED })
}
