use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The time taken by those moves that were timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Timing {
    pub moves: u64,
    pub nanos: u64,
    pub slowest_nanos: u64,
}

impl Timing {
    /// Counts moves that together took `spent`.
    #[inline]
    pub fn add(&mut self, moves: u64, spent: Duration) {
        let nanos = spent.as_nanos() as u64;
        if let Some(each) = nanos.checked_div(moves) {
            self.merge(Self { moves, nanos, slowest_nanos: each });
        }
    }

    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.moves += other.moves;
        self.nanos = self.nanos.saturating_add(other.nanos);
        self.slowest_nanos = self.slowest_nanos.max(other.slowest_nanos);
    }
}
