//! What the Python extension in `python/` needs beyond the public API. None of it is promised.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::agent::{self, AgentError, Context, Kind, Registry};
use crate::board::{Cell, Position, Rules};
use crate::error::{Error, Result};
use crate::formats::text::TextFile;
use crate::formats::{CsvReader, Diagram, PartialRules, describe};
use crate::gomocup::{PROGRAM, UNTIMED_HINT};
use crate::referee::{Conditions, Game, Player};
use crate::{cli, learn, report};

pub use crate::cli::host::{Host, polling};
pub use crate::learn::{
    EnvSettings, Environments, Evaluations, Network, NetworkSearch, Observations, Samples, SelfPlay, Step,
    action_count, cell_of,
};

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

/// Runs a command inside `host`. Each of the `agents` is known to it as `python:agent=NAME`, and `wrapper` runs the
/// work of each thread that plays them.
pub fn call(
    host: Arc<dyn Host>,
    words: &[OsString],
    agents: Vec<(String, Kind)>,
    wrapper: fn(&mut (dyn FnMut() + Send)),
) -> Result<u8> {
    let mut registry = Registry::default();
    agents.into_iter().for_each(|(name, kind)| registry.hand_in(&name, kind, wrapper));
    cli::run_in(host, words, &registry)
}

/// A board's size, k and rule as flags would give them.
pub type BoardWords = (Option<String>, Option<usize>, Option<String>);

fn partial_rules((size, k, rule): &BoardWords) -> Result<PartialRules> {
    let size = size.as_deref().map(str::parse).transpose().map_err(Error::input)?;
    Ok(PartialRules { size, k: *k, rule: rule.as_deref().map(str::parse).transpose().map_err(Error::input)? })
}

pub fn rules(board: &BoardWords) -> Result<Rules> {
    partial_rules(board)?.rules()
}

/// The stones of `moves` with the game still on, for when their true order is unknown.
pub fn set_up(rules: Rules, moves: &[Cell]) -> Result<Position> {
    Position::set_up(rules, moves).map_err(Error::input)
}

pub fn samples(host: &dyn Host, folder: &Path, board: &BoardWords, all_symmetries: bool) -> Result<Samples> {
    let board = partial_rules(board)?;
    polling(host, |halt| {
        let poll = || if halt.load(Ordering::Relaxed) { Err(Error::failure("interrupted")) } else { Ok(()) };
        learn::read_samples(folder, board, all_symmetries, &poll)
    })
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

/// The seed that a batch agent gets in this position, in a game with this seed.
pub fn answer_seed(game_seed: u64, position: &Position, rejections: u32) -> u64 {
    agent::answer_seed(game_seed, position, rejections)
}

/// Why no answer would count any more, if none would.
pub fn expiry(context: &Context<'_>) -> Option<AgentError> {
    context.expiry()
}

/// The board as text, and under it whose move it is or how the game ended.
pub fn diagram(position: &Position) -> String {
    let state = position.outcome().map_or_else(|| format!("{} to move", position.to_move()), describe);
    format!("{}{}: {state}", Diagram::new(position).plain(), position.rules())
}

pub fn board_svg(position: &Position) -> String {
    report::board_svg(position)
}
