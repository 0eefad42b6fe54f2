use std::fmt;

use super::rules::Side;

/// Why a game ended: the `reason` column of `games.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The winner made a line.
    Line,
    /// The board filled up.
    Full,
    /// The game reached the limit on its length.
    MaxPlies,
    /// Black played a cell that renju forbids.
    Forbidden,
    /// The loser played on a stone or off the board.
    Illegal,
    /// The loser ran out of time.
    Timeout,
    /// The loser panicked, exited or failed in some other way.
    Crash,
    /// The result was imported, and its cause is unknown.
    Recorded,
}

impl Reason {
    pub(crate) const ALL: [Self; 8] = [
        Self::Line,
        Self::Full,
        Self::MaxPlies,
        Self::Forbidden,
        Self::Illegal,
        Self::Timeout,
        Self::Crash,
        Self::Recorded,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Full => "full",
            Self::MaxPlies => "max_plies",
            Self::Forbidden => "forbidden",
            Self::Illegal => "illegal",
            Self::Timeout => "timeout",
            Self::Crash => "crash",
            Self::Recorded => "recorded",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|reason| reason.name().eq_ignore_ascii_case(name))
    }

    /// Whether the loser broke down or broke a rule, rather than being outplayed.
    pub(crate) fn is_fault(self) -> bool {
        matches!(self, Self::Forbidden | Self::Illegal | Self::Timeout | Self::Crash)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    winner: Option<Side>,
    reason: Reason,
}

impl Outcome {
    pub(crate) const FULL: Self = Self::new(None, Reason::Full);

    #[inline]
    pub(crate) const fn new(winner: Option<Side>, reason: Reason) -> Self {
        Self { winner, reason }
    }

    #[inline]
    pub(crate) fn line(winner: Side) -> Self {
        Self::new(Some(winner), Reason::Line)
    }

    pub(crate) fn forfeit(loser: Side, reason: Reason) -> Self {
        Self::new(Some(!loser), reason)
    }

    /// Who won, or `None` for a draw.
    #[inline]
    pub fn winner(self) -> Option<Side> {
        self.winner
    }

    /// Why the game ended.
    #[inline]
    pub fn reason(self) -> Reason {
        self.reason
    }

    /// 1 if `side` won, -1 if it lost, and 0 for a draw.
    #[inline]
    pub(crate) fn reward(self, side: Side) -> i8 {
        self.winner.map_or(0, |winner| if winner == side { 1 } else { -1 })
    }

    /// The `result` column of `games.csv`.
    pub(crate) fn result(self) -> &'static str {
        self.winner.map_or("draw", Side::name)
    }

    /// The winner that a `result` column names: `Some(None)` is a draw.
    pub(crate) fn winner_named(result: &str) -> Option<Option<Side>> {
        let mut winners = [Some(Side::Black), Some(Side::White), None].into_iter();
        winners.find(|&winner| Self::new(winner, Reason::Recorded).result().eq_ignore_ascii_case(result))
    }
}
