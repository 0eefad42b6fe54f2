//! Whether an engine is listening again after its move.
//!
//! An engine that searches on another thread may print its move first and only then take commands again, and lose any
//! that come in between. So it is sent `ABOUT` until it answers, off its clock. That round trip would slow a match between
//! instant engines, so it is left out after an instant move of one that has never been found deaf.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

/// A move that took less than this was not searched for long, and a round trip is a large part of it.
const INSTANT: Duration = Duration::from_micros(500);
/// After this many first questions have all been answered, an engine is trusted.
const TRUSTED_AFTER: u32 = 200;
/// The first wait for an answer. It is long at first, so that a slow answer is not taken for a lost question.
const FIRST_WAIT: Duration = Duration::from_millis(50);
const FIRST_WAIT_IF_DEAF: Duration = Duration::from_millis(1);
/// An engine that has not answered in this long is not asked again.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// The most that is waited, with no question, for an engine that does not answer `ABOUT`.
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// What all the processes of one engine have shown.
#[derive(Debug, Default)]
pub(crate) struct Hearing {
    answered_at_once: AtomicU32,
    was_deaf: AtomicBool,
}

impl Hearing {
    /// Whether to ask, after a move that `took` so long.
    pub(super) fn needs_asking(&self, took: Duration) -> bool {
        took >= INSTANT
            || self.was_deaf.load(Ordering::Relaxed)
            || self.answered_at_once.load(Ordering::Relaxed) < TRUSTED_AFTER
    }

    /// Calls `ask`, which waits so long for an answer, until it has one. Says whether it did.
    pub(super) fn wait_for_answer(&self, mut ask: impl FnMut(Duration) -> bool) -> bool {
        let first = if self.was_deaf.load(Ordering::Relaxed) { FIRST_WAIT_IF_DEAF } else { FIRST_WAIT };
        if ask(first) {
            self.answered_at_once.fetch_add(1, Ordering::Relaxed);
            return true;
        }
        self.was_deaf.store(true, Ordering::Relaxed);
        (1..).map(|doublings| first * (1 << doublings)).take_while(|&wait| wait <= LONGEST_WAIT).any(ask)
    }
}

/// How long to leave an engine that cannot be asked, given its `slowest` move.
pub(super) fn blind_pause(slowest: Duration) -> Duration {
    if slowest < 10 * INSTANT { Duration::ZERO } else { (slowest / 2).min(LONGEST_PAUSE) }
}
