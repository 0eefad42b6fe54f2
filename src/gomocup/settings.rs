use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// With no clock, an engine is told that it has this long for a move...
pub(crate) const UNTIMED_HINT: Duration = Duration::from_secs(1);
/// ...and forfeits only after this long.
pub(crate) const UNTIMED_LIMIT: Duration = Duration::from_secs(60);
pub(crate) const DEFAULT_STARTUP: Duration = Duration::from_secs(30);

/// How to run one external engine.
#[derive(Debug)]
#[cfg_attr(test, derive(Default))]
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
    /// How long it may take to start, and to accept a board.
    pub startup: Duration,
    /// The line lengths that it is known to play without being told.
    pub ks: Vec<usize>,
    /// How many games in a row it has lost without making a move, over all threads.
    pub stillborn: AtomicU32,
}
