//! What the Python extension in `python/` needs beyond the public API. None of it is promised.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::agents::gomocup::{PROGRAM, UNTIMED_HINT};
use crate::agents::{AgentError, Context, Kind, Registry};
use crate::arena::experiment::{Names, parsed};
use crate::arena::folder::{FolderKind, resume_command};
use crate::arena::referee::{Conditions, Game, Player};
use crate::arena::selfplay::read_samples;
use crate::cli;
use crate::commands::rate::Placed;
use crate::commands::report::Report;
use crate::commands::tournament::Played;
use crate::commands::{analyse, exploit, grade, rate, report, review, solve, tournament};
use crate::error::{Error, Result, Spelling};
use crate::game::notation::Diagram;
use crate::game::{Cell, Position, Rules};
use crate::records::text::TextFile;
use crate::records::{CsvReader, PartialRules, Said, describe_end};

pub use crate::agents::gomocup::{Served, Server};
pub use crate::agents::network::{Driver, Leaves, NetworkSearch, Next, Searcher};
pub use crate::arena::environments::{Autoreset, EnvSettings, Environments, Interruption, Opponent, Step};
pub use crate::arena::selfplay::{Columns, Samples, SelfPlay, StoredSamples};
pub use crate::commands::{Level, Progress, RESULTS, polling};
pub use crate::game::notation::parse_move;
pub use crate::game::{Encoding, MAX_SIDE, Observations, action_count, cell_of};
pub use crate::render::board::{RANK_LETTERS, board_pixels, board_svg};
pub use crate::render::text_tables::percent;

pub const VERSION: &str = crate::VERSION;
/// The seconds that an agent with no clock is told it has.
pub const UNTIMED_SECONDS: f64 = UNTIMED_HINT.as_secs_f64();

/// Says which words start the `kinarow` program.
pub fn set_program(words: Vec<OsString>) {
    PROGRAM.get_or_init(|| words);
}

/// Runs the command line as the program would, and gives its exit code.
pub fn main(words: &[OsString]) -> u8 {
    cli::run(words, &Registry::default())
}

/// The keywords of the request that some flags of `kinarow tournament` make, as JSON.
pub fn tournament_keywords(flags: &[OsString]) -> Result<String> {
    Ok(json!(cli::tournament_request(flags)?).to_string())
}

/// A message with its settings as keywords, or for a command line that Python runs as flags.
pub fn spelled(text: &str, as_flags: bool) -> String {
    crate::error::spelled(text, if as_flags { Spelling::Flags } else { Spelling::Keywords })
}

/// Reads a request from its keywords. Each is first read alone, so that an error can name it.
fn request<T: DeserializeOwned>(keywords: &str) -> Result<T> {
    let keywords: Map<String, Value> = serde_json::from_str(keywords).map_err(Error::input)?;
    for (key, value) in &keywords {
        T::deserialize(json!({ key: value })).map_err(|error| Error::input(error).at(key))?;
    }
    T::deserialize(Value::Object(keywords)).map_err(Error::input)
}

fn registry_with(agents: Vec<(String, Kind)>, wrapper: fn(&mut (dyn FnMut() + Send))) -> Registry {
    let mut registry = Registry::default();
    agents.into_iter().for_each(|(name, kind)| registry.register(&name, kind, wrapper));
    registry
}

pub fn network_search(keywords: &str) -> Result<NetworkSearch> {
    NetworkSearch::new(&request(keywords)?)
}

/// The games that the JSON `keywords` ask for. Its opponent may be one of the `agents`, which are as for [`run`].
pub fn self_play(keywords: &str, search: NetworkSearch, agents: Vec<(String, Kind)>) -> Result<SelfPlay> {
    SelfPlay::new(&request(keywords)?, search, &registry_with(agents, |work| work()))
}

/// As its `kind.txt` would say.
pub fn folder_kind(folder: &Path) -> Result<Option<&'static str>> {
    Ok(FolderKind::of(folder)?.map(FolderKind::word))
}

pub fn stats_as_json(games: &SelfPlay) -> String {
    json!(games.stats()).to_string()
}

/// Runs a command on the request that the JSON `keywords` make, and gives what Python needs of its result as JSON.
///
/// Each of the `agents` is known to it as `python:agent=NAME`, and `wrapper` runs the work of each thread that plays them.
pub fn run(
    command: &str,
    keywords: &str,
    agents: Vec<(String, Kind)>,
    wrapper: fn(&mut (dyn FnMut() + Send)),
    front: &dyn Progress,
) -> Result<String> {
    let has_agents = !agents.is_empty();
    let registry = registry_with(agents, wrapper);
    let played = |run: report::Publication| {
        if !run.complete {
            front.say(
                Level::Status,
                &format!("Interrupted. Continue with: {}", resume_command(&run.folder, has_agents)),
            );
        }
        run.folder
    };
    let folder = match command {
        "tournament" => match tournament::run(&request(keywords)?, &registry, front)? {
            Played::DryRun(plan) => return Ok(plan.to_json().to_string()),
            Played::Run(run, _) => played(run),
        },
        "resume" => played(tournament::resume(&request(keywords)?, &registry, front)?),
        "merge" => tournament::merge(&request(keywords)?, front)?.folder,
        "grade" => grade::run(&request(keywords)?, &registry, front)?.folder,
        "rate" => match rate::run(&request(keywords)?, &registry, front)? {
            Placed::DryRun(..) => return Err(Error::input("a dry run has no ratings")),
            Placed::Ratings(results) => results.folder,
        },
        "report" => match report::run(&request(keywords)?, front)? {
            Report::Results(results) => results.folder,
            Report::Ratings(results) => results.folder,
            Report::Page(page) => page.parent().expect("it is in a folder").to_owned(),
        },
        "review" => review::run(&request(keywords)?, front)?.folder,
        "analyse" => match analyse::run(&request(keywords)?, &registry, front)? {
            analyse::Analysis { ending: Err(error), .. } => return Err(error),
            analyse::Analysis { folder: Some(folder), .. } => folder,
            analysis => return Ok(analysis.to_json().next().unwrap_or_default().to_string()),
        },
        "exploit" => exploit::run(&request(keywords)?, &registry, front)?.folder,
        "solve" => return Ok(solve::run(&request(keywords)?, front)?.to_json().to_string()),
        _ => return Err(Error::input(format!("there is no command {command}"))),
    };
    Ok(json!({ "out": folder.to_string_lossy() }).to_string())
}

/// A board's size, k and rule, as far as they are given.
pub type BoardWords = (Option<String>, Option<usize>, Option<String>);

fn partial_rules((size, k, rule): &BoardWords) -> Result<PartialRules> {
    Ok(PartialRules { size: parsed("size", size.as_deref())?, k: *k, rule: parsed("rule", rule.as_deref())? })
}

pub fn rules(board: &BoardWords) -> Result<Rules> {
    partial_rules(board)?.rules()
}

pub fn position_after(board: &BoardWords, moves: &str) -> Result<Position> {
    partial_rules(board)?.position_after(moves)
}

/// Those of the games on one `board` in which no `excluded` agent played. What the records do not say of their boards is `assumed`.
pub fn samples(
    paths: &[PathBuf],
    assumed: &BoardWords,
    board: &BoardWords,
    excluded: Vec<String>,
    encoding: Encoding,
    all_symmetries: bool,
    halt: &AtomicBool,
) -> Result<Samples> {
    let poll = || if halt.load(Ordering::Relaxed) { Err(Error::failure("interrupted")) } else { Ok(()) };
    read_samples(
        paths,
        partial_rules(assumed)?,
        partial_rules(board)?,
        &Names(excluded),
        encoding,
        all_symmetries,
        &poll,
    )
}

/// One of kinarow's tables as it writes them, however it has been saved since. The columns in `texts` hold no numbers.
pub fn plain_table(path: &Path, texts: &[String]) -> Result<Vec<u8>> {
    CsvReader::open(TextFile::open(path)?, &[&["rows", "cols", "k", "rule"]])?.0.into_plain(texts)
}

/// The move of the built-in agent that `spec` names.
pub fn ask(spec: &str, position: &Position, seed: u64, halt: &AtomicBool) -> Result<Cell> {
    let mut player = Player::built(&Arc::new(Registry::default().single(spec)?.into()), halt)?;
    if let Some(reason) = player.refusal(position.rules(), seed) {
        return Err(Error::input(format!("{spec} cannot play {}: {reason}", position.rules())));
    }
    let mut game = Game::new(position.clone(), Conditions { seed, ..Conditions::default() });
    player.play_on(&mut game)?;
    let cell = game.position().moves().get(position.moves().len()).copied();
    cell.ok_or_else(|| Error::failure(format!("{spec} has no move: {}", game.fault().unwrap_or_default())))
}

/// Why no answer would count any more, if none would.
pub fn expiry(context: &Context<'_>) -> Option<AgentError> {
    context.expiry()
}

/// Keeps an agent's `answer` and `comment` whole, if the run has a transcript.
pub fn record(context: &mut Context<'_>, answer: impl FnOnce() -> String, comment: &str) {
    context.record(|| Said { answer: answer(), comment: comment.to_owned() });
}

/// The kind, as one that was written for Kaggle's ConnectX.
pub fn for_connectx(mut kind: Kind) -> Kind {
    kind.is_connectx = true;
    kind
}

/// The seconds for a ConnectX agent's move, and its overage, if it has a clock.
pub fn connectx_clock(context: &Context<'_>) -> Option<(f64, f64)> {
    context.connectx_clock().map(|times| times.map(|time| time.as_secs_f64()).into())
}

/// The board as text, and under it whose move it is or how the game ended.
pub fn diagram(position: &Position) -> String {
    let state = describe_end(position).unwrap_or_else(|| format!("{} to move", position.to_move()));
    format!("{}{}: {state}", Diagram::new(position).plain(), position.rules())
}
