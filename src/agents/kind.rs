//! A kind of agent, and the options that a spec gives it.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Agent, BatchAgent};
use crate::error::Error;
use crate::game::Rules;
use crate::units::Count;

type BuildError = Box<dyn std::error::Error + Send + Sync>;
type Build<A> = Arc<dyn Fn(&Options) -> Result<Box<A>, BuildError> + Send + Sync>;

/// Runs a thread's whole share of some work. An interpreter uses it to keep its state for that thread.
pub(crate) type ThreadWrapper = fn(&mut (dyn FnMut() + Send));

/// What a user's agent is taken to keep for a game.
const UNKNOWN_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub(super) enum Builder {
    Single(Build<dyn Agent>),
    /// For agents that may move between threads, as an environment's do.
    Portable(Build<dyn Agent + Send>),
    Batched(Build<dyn BatchAgent>),
}

/// A kind of agent: its name in specs, its options, and how to build one.
///
/// ```
/// # use kinarow::{Agent, AgentError, Cell, Context, Position};
/// # struct Nth(usize);
/// # impl Agent for Nth {
/// #     fn choose(&mut self, position: &Position, _: &mut Context<'_>) -> Result<Cell, AgentError> {
/// #         Ok(position.legal_moves().into_iter().cycle().nth(self.0).unwrap())
/// #     }
/// # }
/// let kind = kinarow::Kind::new("nth", "Plays the nth legal move", |options| {
///     Ok(Nth(options.count("n", 0..=99)?.unwrap_or(0) as usize))
/// })
/// .numeric_option("n", "Which cell, from 0");
/// ```
#[derive(Clone)]
pub struct Kind {
    pub(crate) name: String,
    pub(crate) summary: String,
    pub(crate) revision: u32,
    pub(crate) options: Vec<OptionInfo>,
    /// Whether it plays exactly as the playout kernels do, so that they can stand in for it.
    pub(crate) uniform: bool,
    /// About how many bytes an agent keeps from move to move of a game, with a clock or without. With 0 it keeps
    /// nothing that matters, so one instance may serve interleaved games.
    pub(super) game_bytes: fn(&Options, bool) -> u64,
    /// What to tell whoever is about to wait for it on a board. It follows the agent's name.
    pub(crate) caveat: fn(Rules) -> Option<&'static str>,
    /// How much a built-in searches for a move if it has no clock, in words.
    pub(super) budget: Option<fn(&Options) -> String>,
    /// Set for an agent in another language's memory.
    pub(crate) thread_wrapper: Option<ThreadWrapper>,
    /// Whether it was written for Kaggle's ConnectX, and so expects to see each game from its start.
    pub(crate) is_connectx: bool,
    pub(super) builder: Builder,
}

/// An option that a kind takes.
#[derive(Clone, Debug)]
pub(crate) struct OptionInfo {
    pub key: String,
    pub help: String,
    pub numeric: bool,
}

impl Kind {
    /// A kind at revision 1 with no options. `build` is called once to check each spec, and then
    /// by each thread that needs an instance; its error is shown to the user.
    pub fn new<A: Agent + 'static>(
        name: &str,
        summary: &str,
        build: impl Fn(&Options) -> Result<A, BuildError> + Send + Sync + 'static,
    ) -> Self {
        Self::built_by(name, summary, Builder::Single(Arc::new(move |options| Ok(Box::new(build(options)?)))))
    }

    /// As [`new`](Self::new), for an agent that answers in batches.
    pub fn batched<A: BatchAgent + 'static>(
        name: &str,
        summary: &str,
        build: impl Fn(&Options) -> Result<A, BuildError> + Send + Sync + 'static,
    ) -> Self {
        Self::built_by(
            name,
            summary,
            Builder::Batched(Arc::new(move |options| Ok(Box::new(build(options)?)))),
        )
    }

    /// A built-in that keeps nothing from move to move, unless it is given `game_bytes`.
    pub(super) fn built_in<A: Agent + Send + 'static>(
        name: &str,
        summary: &str,
        build: impl Fn(&Options) -> Result<A, BuildError> + Send + Sync + 'static,
    ) -> Self {
        let builder = Builder::Portable(Arc::new(move |options| Ok(Box::new(build(options)?))));
        Self::built_by(name, summary, builder).with_memory(|_, _| 0).searching(|_| "no search".to_owned())
    }

    fn built_by(name: &str, summary: &str, builder: Builder) -> Self {
        Self {
            name: name.to_owned(),
            summary: summary.to_owned(),
            revision: 1,
            options: Vec::new(),
            uniform: false,
            game_bytes: |_, _| UNKNOWN_BYTES,
            caveat: |_| None,
            budget: None,
            thread_wrapper: None,
            is_connectx: false,
            builder,
        }
    }

    pub(super) fn with_memory(self, game_bytes: fn(&Options, bool) -> u64) -> Self {
        Self { game_bytes, ..self }
    }

    pub(super) fn searching(self, budget: fn(&Options) -> String) -> Self {
        Self { budget: Some(budget), ..self }
    }

    pub(crate) fn is_batched(&self) -> bool {
        matches!(self.builder, Builder::Batched(_))
    }

    /// Sets the revision, which runs record. Raise it whenever the agent's play changes.
    #[must_use]
    pub fn revision(self, revision: u32) -> Self {
        Self { revision, ..self }
    }

    /// Declares an option that can be swept, as in `depth=1..4` or `sims=100/1k`.
    #[must_use]
    pub fn numeric_option(self, key: &str, help: &str) -> Self {
        self.declare(key, help, true)
    }

    /// Declares an option whose value is taken as it is, such as a path.
    #[must_use]
    pub fn text_option(self, key: &str, help: &str) -> Self {
        self.declare(key, help, false)
    }

    pub(super) fn option(&self, key: &str) -> Option<&OptionInfo> {
        self.options.iter().find(|option| option.key.eq_ignore_ascii_case(key))
    }

    fn declare(mut self, key: &str, help: &str, numeric: bool) -> Self {
        self.options.push(OptionInfo { key: key.to_owned(), help: help.to_owned(), numeric });
        self
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kind")
            .field("name", &self.name)
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}

/// The `key=value` options of one agent spec. Each reader gives `None` for an option left out.
#[derive(Clone, Debug)]
pub struct Options(pub(super) Vec<(String, String)>);

impl Options {
    /// The value as written, without its quotes.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// A whole number, which may be written `5000`, `5_000`, `5k` or `2M`.
    ///
    /// # Errors
    /// If the value is not a whole number within `range`.
    pub fn count(&self, key: &str, range: RangeInclusive<u64>) -> Result<Option<u64>, Error> {
        self.within(key, range, "a whole number", |text| text.parse().ok().map(|Count(count)| count))
    }

    /// A decimal number.
    ///
    /// # Errors
    /// If the value is not a number within `range`.
    pub fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, Error> {
        self.within(key, range, "a number", |text| text.parse().ok())
    }

    fn within<T: PartialOrd + Display>(
        &self,
        key: &str,
        range: RangeInclusive<T>,
        what: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let checked = |text| {
            parse(text).filter(|value| range.contains(value)).ok_or_else(|| {
                Error::input(format!(
                    "{key}={text} is not valid: use {what} from {} to {}",
                    range.start(),
                    range.end()
                ))
            })
        };
        self.text(key).map(checked).transpose()
    }
}
