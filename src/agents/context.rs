//! What passes between the referee and an agent with each move, besides the position.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{AgentError, Ranking};
use crate::game::Stream;
use crate::records::{Annotation, Said, Secrets};
use crate::units::Time;

/// What an agent gets with each position: random numbers, its clock, and when to stop.
#[derive(Debug)]
pub struct Context<'a> {
    pub(crate) stream: &'a mut Stream,
    pub(crate) halt: &'a AtomicBool,
    pub(crate) deadlines: Option<&'a Deadlines>,
    pub(crate) rejected: Option<&'a str>,
    /// Whether an illegal answer would only be sent back.
    pub(crate) may_retry: bool,
    /// Whether other games are played on this thread between two moves of this one.
    pub(crate) is_interleaved: bool,
    /// Left here by an agent that can tell how its search went.
    pub(crate) search_info: Option<SearchInfo>,
    /// Where to leave what the agent says of its move, if anyone is listening.
    pub(crate) annotation: Option<&'a mut Annotation>,
    /// Where an agent in Python leaves its whole answer, if the run keeps a transcript.
    pub(crate) said: Option<&'a mut Option<Said>>,
    /// In an analysis, the moves that it has ranked so far. An agent that can rank moves adds the best of the others and
    /// answers with that. If no other is worth adding, it answers with any.
    pub(crate) ranking: Option<&'a mut Ranking>,
}

impl<'a> Context<'a> {
    /// A context with no clock, for calling an agent outside a tournament.
    pub fn new(stream: &'a mut Stream) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self::limited(stream, &NEVER, None)
    }

    #[inline]
    pub(crate) fn limited(
        stream: &'a mut Stream,
        halt: &'a AtomicBool,
        deadlines: Option<&'a Deadlines>,
    ) -> Self {
        Self {
            stream,
            halt,
            deadlines,
            rejected: None,
            may_retry: false,
            is_interleaved: false,
            search_info: None,
            annotation: None,
            said: None,
            ranking: None,
        }
    }

    /// The game's random numbers.
    #[inline]
    pub fn rng(&mut self) -> &mut Stream {
        self.stream
    }

    /// How much longer this move may take, or `None` if there is no clock.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadlines.map(|deadlines| deadlines.limit.saturating_duration_since(Instant::now()))
    }

    /// Whether to answer now with the best move so far: the move has had its share of the clock,
    /// or the run is being stopped. A search should ask about once a millisecond.
    #[inline]
    pub fn should_stop(&self) -> bool {
        self.is_halted() || self.deadlines.is_some_and(|deadlines| Instant::now() >= deadlines.share)
    }

    /// Why the agent's last answer in this position was refused, if it is being asked again under `--retries`.
    pub fn rejected(&self) -> Option<&str> {
        self.rejected
    }

    /// Says what the agent thinks of the move that it is about to give: its expected score from 0 to 1, and a comment.
    /// A run with `--annotate` keeps them.
    pub fn annotate(&mut self, score: Option<f64>, comment: &str) {
        if let Some(annotation) = &mut self.annotation {
            let comment =
                if comment.is_empty() { String::new() } else { Secrets::of_environment().redact(comment) };
            annotation.say(score, &comment);
        }
    }

    /// Keeps an answer for the transcript, if there is one.
    pub(crate) fn record(&mut self, said: impl FnOnce() -> Said) {
        if let Some(kept) = &mut self.said {
            **kept = Some(said().without(&Secrets::of_environment()));
        }
    }

    /// The clock as ConnectX has it: this move's own time, and the overage, which is how much longer it may take.
    pub(crate) fn connectx_clock(&self) -> Option<[Duration; 2]> {
        let &Deadlines { move_time, game_left, margin, .. } = self.deadlines?;
        let limit = move_time.into_iter().chain(game_left).min()?;
        let own = limit.min(move_time.unwrap_or(CONNECTX_MOVE_TIME));
        Some([own, limit - own + margin])
    }

    /// Says how a search went.
    pub(crate) fn report(&mut self, info: SearchInfo) {
        self.search_info = Some(info);
        if let Some(annotation) = self.annotation.as_mut().filter(|_| info.is_searched()) {
            annotation.depth = Some(info.depth.into());
            annotation.nodes = Some(info.nodes);
            let is_proven = matches!(info.evaluation, Evaluation::Proven { .. });
            let text = if is_proven { info.evaluation.to_string().replace('-', " ") } else { String::new() };
            annotation.say(Some(info.evaluation.score()), &text);
        }
    }

    /// What was left of the game's time when this move began.
    pub(crate) fn game_time_left(&self) -> Option<Duration> {
        self.deadlines?.game_left
    }

    #[inline]
    pub(crate) fn is_halted(&self) -> bool {
        self.halt.load(Ordering::Relaxed)
    }

    /// How much longer an answer would count, or `None` if there is no clock.
    pub(crate) fn time_to_forfeit(&self) -> Option<Duration> {
        self.deadlines
            .map(|deadlines| (deadlines.limit + deadlines.margin).saturating_duration_since(Instant::now()))
    }

    /// Why no answer would count any more, if none would.
    pub(crate) fn expiry(&self) -> Option<AgentError> {
        let is_late = self.time_to_forfeit().is_some_and(|left| left.is_zero());
        let late = || AgentError::Timeout("it gave no answer within its time".to_owned());
        self.is_halted().then_some(AgentError::Interrupted).or(is_late.then(late))
    }
}

/// How a search went, for showing to people.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchInfo {
    pub depth: u8,
    pub evaluation: Evaluation,
    pub nodes: u64,
}

impl SearchInfo {
    /// False if its evaluation is only a first glance, as at a forced block, which is no score to give out.
    pub fn is_searched(self) -> bool {
        self.depth > 0 || !matches!(self.evaluation, Evaluation::Estimate(_))
    }
}

/// An [`Evaluation::Estimate`] of this much is odds of e to 1.
pub(crate) const PER_LOGIT: f32 = 200.0;

/// The prospects of the side that searched.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Evaluation {
    /// The log-odds of winning, times [`PER_LOGIT`].
    Estimate(i32),
    Likely {
        wins: bool,
    },
    Proven {
        wins: bool,
        plies: i32,
    },
}

impl Evaluation {
    /// The expected score. Only a proof gives 0 or 1, and no estimate comes as near as a likely result does.
    pub fn score(self) -> f64 {
        match self {
            Self::Estimate(value) => {
                (1.0 / (1.0 + libm::exp(-f64::from(value) / f64::from(PER_LOGIT)))).clamp(0.02, 0.98)
            }
            Self::Likely { wins } => 0.01 + 0.98 * f64::from(wins),
            Self::Proven { wins, .. } => f64::from(wins),
        }
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = |wins| if wins { "win" } else { "loss" };
        match *self {
            Self::Estimate(value) => value.fmt(f),
            Self::Likely { wins } => write!(f, "likely-{}", result(wins)),
            Self::Proven { wins, plies } => write!(f, "{}-in-{plies}", result(wins)),
        }
    }
}

impl fmt::Display for SearchInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "depth {} score {} nodes {}", self.depth, self.evaluation, self.nodes)
    }
}

pub(crate) const DEFAULT_MARGIN: Duration = Duration::from_millis(200);
/// What Kaggle gives a move.
pub(crate) const CONNECTX_MOVE_TIME: Duration = Duration::from_secs(2);
/// A move's share of the game's time is what is left, divided by this.
const MOVES_TO_GO: u32 = 16;

/// An agent's time control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Clock {
    pub move_time: Option<Duration>,
    pub game_time: Option<Duration>,
    /// Added to the game's time after each move.
    pub increment: Duration,
    /// How far past their limits a game's moves may run, all told, before it forfeits.
    pub margin: Duration,
}

impl Default for Clock {
    fn default() -> Self {
        Self { move_time: None, game_time: None, increment: Duration::ZERO, margin: DEFAULT_MARGIN }
    }
}

impl Clock {
    #[inline]
    pub fn is_set(&self) -> bool {
        self.move_time.is_some() || self.game_time.is_some()
    }
}

/// Nothing without a clock, and otherwise its parts, each after a comma.
impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let increment = Some(self.increment).filter(|increment| !increment.is_zero());
        let parts = [(self.move_time, "a move"), (self.game_time, "a game"), (increment, "increment")];
        parts
            .into_iter()
            .try_for_each(|(time, what)| time.map_or(Ok(()), |time| write!(f, ", {} {what}", Time(time))))
    }
}

/// The clock for one move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadlines {
    /// The soft limit: when the move has had its share of the time.
    pub share: Instant,
    /// The hard limit: when its time is up.
    pub limit: Instant,
    /// How long after that an answer still counts.
    pub margin: Duration,
    pub move_time: Option<Duration>,
    pub game_left: Option<Duration>,
}

impl Deadlines {
    /// `None` if there is no limit of either kind.
    pub fn new(
        now: Instant,
        move_time: Option<Duration>,
        game_left: Option<Duration>,
        increment: Duration,
    ) -> Option<Self> {
        let limit = [move_time, game_left].into_iter().flatten().min()?;
        let share = game_left.map_or(limit, |left| (left / MOVES_TO_GO + increment).min(limit));
        // A tenth is kept back for noticing the time and answering.
        Some(Self {
            share: now + share.mul_f64(0.9),
            limit: now + limit,
            margin: Duration::ZERO,
            move_time,
            game_left,
        })
    }
}
