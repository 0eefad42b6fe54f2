//! How to run an external engine, and what to tell it.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{OnceLock, PoisonError, RwLock};
use std::time::Duration;

use super::files::FileStamp;
use super::listening::Hearing;
use crate::agents::{AgentError, Clock};
use crate::error::plain;
use crate::game::{Rule, Rules};
use crate::records::Secrets;

/// With no clock, an engine is told that it has this long for a move...
pub(crate) const UNTIMED_HINT: Duration = Duration::from_secs(1);
/// ...and forfeits only after this long.
pub(crate) const UNTIMED_LIMIT: Duration = Duration::from_secs(60);
pub(crate) const DEFAULT_STARTUP: Duration = Duration::from_secs(30);
const DEFAULT_MEMORY: u64 = 100_000_000;

/// How to run one external engine. Its command, `env` and `info` have marks in place of their `secrets`.
#[derive(Debug, Default)]
pub(crate) struct EngineSettings {
    /// The program and its arguments. A program with a slash is relative to `dir`.
    pub command: Vec<String>,
    pub dir: PathBuf,
    pub env: BTreeMap<String, String>,
    /// Sent as they are, in place of any of ours with the same key.
    pub info: BTreeMap<String, String>,
    /// The bytes that it is told it may use.
    pub memory: Option<u64>,
    /// The least time between its move and our next command.
    pub pause: Option<Duration>,
    /// How long it may take to start, to take in its settings, and to accept a board.
    pub startup: Duration,
    /// The line lengths that it is known to play without being told.
    pub ks: Vec<usize>,
    /// What the [`Guard`](super::Guard) knows its processes by.
    pub tag: String,
    /// How many games in a row it has lost without making a move, over all threads.
    pub failed_starts: AtomicU32,
    /// How many games in a row it has hung in.
    pub hangs: AtomicU32,
    /// Whether it has ever made a move.
    pub has_moved: AtomicBool,
    /// Whether the run goes on without it if it cannot start or keeps failing.
    pub keep_going: bool,
    pub given_up: GivenUp,
    pub secrets: Secrets,
    pub hearing: Hearing,
    /// Its files as they were before its first game.
    pub files: OnceLock<Vec<(String, FileStamp)>>,
}

/// How the error of an engine that has been given up on begins.
const GIVEN_UP: &str = "it was given up on, since";

/// The boards on which an engine forfeits each further game at once, and why. `None` is every board.
#[derive(Debug, Default)]
pub(crate) struct GivenUp(RwLock<HashMap<Option<Rules>, String>>);

impl GivenUp {
    pub(super) fn add(&self, board: Option<Rules>, why: &str) {
        self.0
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(board)
            .or_insert(format!("{GIVEN_UP} {why}"));
    }

    /// Whether a fault is only that its engine had been given up on. A checkpoint keeps a fault as text, so the text must tell.
    pub fn explains(fault: &str) -> bool {
        fault.contains(GIVEN_UP)
    }

    pub fn on(&self, rules: Rules) -> Option<AgentError> {
        let boards = self.0.read().unwrap_or_else(PoisonError::into_inner);
        boards.get(&None).or(boards.get(&Some(rules))).cloned().map(AgentError::Crash)
    }
}

impl EngineSettings {
    /// One of its texts, with any secret put back.
    pub(super) fn reveal(&self, text: &str) -> Result<String, String> {
        self.secrets.reveal(text).map_err(|name| {
            format!("it needs a secret, which no run stores: set the environment's variable {name} to it")
        })
    }
    /// The `INFO` lines of a game, the rule first: ours with the user's values in place of ours, and
    /// then the user's others.
    pub(super) fn infos(&self, rule: Rule, clock: Clock) -> Vec<String> {
        let millis = |time: Duration| time.as_millis().max(1).to_string();
        let ours = [
            ("rule", rule.number().to_string()),
            ("timeout_turn", millis(self.thinking_time(clock))),
            ("timeout_match", clock.game_time.map_or("0".to_owned(), millis)),
            ("max_memory", self.memory.unwrap_or(DEFAULT_MEMORY).to_string()),
        ];
        let merged = ours.iter().map(|(key, value)| (*key, self.info.get(*key).unwrap_or(value)));
        let theirs = self.info.iter().map(|(key, value)| (key.as_str(), value));
        let others = theirs.filter(|(key, _)| ours.iter().all(|(our, _)| our != key));
        merged.chain(others).map(|(key, value)| format!("INFO {key} {value}")).collect()
    }

    /// How long it is told that a move may take.
    pub fn thinking_time(&self, clock: Clock) -> Duration {
        let own = self.info.get("timeout_turn").and_then(|millis| millis.parse().ok());
        own.map(Duration::from_millis).or(clock.move_time).or(clock.game_time).unwrap_or(UNTIMED_HINT)
    }

    /// Why its program could not be started, with the remedy.
    pub(super) fn cannot_start(&self, error: &io::Error) -> String {
        let program = &self.command[0];
        let dir = &self.dir;
        let remedy = match (dir.join(program).is_file(), error.kind()) {
            _ if !dir.is_dir() => {
                "there is no such folder, so set the engine's dir in the config or run.toml"
            }
            _ if program.ends_with(".py") => &format!("name its interpreter, as in 'mine=python {program}'"),
            (true, ErrorKind::NotFound) if program.contains('/') => {
                "check its #! line, and that its line ends are not Windows'"
            }
            (true, ErrorKind::NotFound) => "write ./ before a local program",
            (true, ErrorKind::PermissionDenied) => "make it executable, or name its interpreter",
            _ => "check the command",
        };
        format!("cannot start {program} in {}: {}; {remedy}", dir.display(), plain(error))
    }
}
