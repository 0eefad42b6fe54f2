//! One agent's results on one board.

use std::sync::Arc;

use super::matchup::Matchup;
use super::tally::Tally;
use super::wdl::Wdl;
use crate::board::Reason;
use crate::referee::Timing;
use crate::stats::{Estimate, Rating, RatingNote};

#[derive(Clone, Debug)]
pub(crate) struct Standing {
    pub name: String,
    /// Against each opponent that it met, in the order of the standings.
    pub matchups: Vec<Arc<Matchup>>,
    pub rating: Rating,
    /// What a reader should know about the rating.
    pub note: String,
}

impl Standing {
    /// The tally of each of its matchups, with its seat there.
    pub fn tallies(&self) -> impl Iterator<Item = (&Tally, usize)> {
        self.matchups.iter().map(|matchup| (&matchup.tally, matchup.seat(&self.name)))
    }

    pub fn wdl(&self) -> Wdl {
        self.matchups.iter().map(|matchup| matchup.wdl(&self.name)).sum()
    }

    /// Its score against all its opponents.
    pub fn estimate(&self) -> Estimate {
        let parts = self.matchups.iter().map(|m| (m.estimate(&self.name), m.tally.wdl().games() as f64));
        Estimate::pooled(&parts.collect::<Vec<_>>())
    }

    /// Its games as black and as white, if colours are known.
    pub fn by_colour(&self) -> Option<[Wdl; 2]> {
        let black: Option<Wdl> = self.tallies().map(|(tally, seat)| tally.as_black(seat)).sum();
        let opposite: Option<Wdl> = self.tallies().map(|(tally, seat)| tally.as_black(1 - seat)).sum();
        Some([black?, opposite?.reversed()])
    }

    pub fn losses(&self, reason: Reason) -> u64 {
        self.tallies().map(|(tally, seat)| tally.losses(seat, reason)).sum()
    }

    /// Whether the cause of each of its losses is known, which an imported table may not say.
    pub fn has_reasons(&self) -> bool {
        let known = Reason::ALL.into_iter().filter(|&reason| reason != Reason::Recorded);
        known.map(|reason| self.losses(reason)).sum::<u64>() == self.wdl().losses
    }

    pub fn moves(&self) -> u64 {
        self.tallies().map(|(tally, seat)| tally.moves[seat]).sum()
    }

    pub fn timing(&self) -> Timing {
        let mut timing = Timing::default();
        self.tallies().for_each(|(tally, seat)| timing.merge(tally.timings[seat]));
        timing
    }

    /// The mean time of a move. Pairings time different shares of their moves, so each one's
    /// mean is weighted by all the moves made in it.
    pub fn seconds_per_move(&self) -> Option<f64> {
        let (mut nanos, mut moves) = (0.0, 0.0);
        for (tally, seat) in self.tallies().filter(|&(tally, seat)| tally.timings[seat].moves > 0) {
            let (timing, made) = (tally.timings[seat], tally.moves[seat] as f64);
            nanos += made * timing.nanos as f64 / timing.moves as f64;
            moves += made;
        }
        (moves > 0.0).then(|| nanos / moves / 1e9)
    }

    /// Puts the rating's notes into words. `names` are by the ratings' numbering.
    pub(super) fn describe_rating(&self, names: &[&str], groups: usize) -> String {
        let wdl = self.wdl();
        let mut notes = Vec::new();
        if groups > 1 {
            notes.push(format!(
                "group {} of {groups} that never met: compare only within it",
                self.rating.group + 1
            ));
        }
        if wdl.draws == wdl.games() {
            notes.push("drew every game".to_owned());
        }
        if self.matchups.iter().any(|m| m.is_repetitive()) {
            notes.push("rests on a few repeated games".to_owned());
        }
        notes.extend(self.rating.notes.iter().map(|note| match *note {
            RatingNote::Anchor => "anchor".to_owned(),
            RatingNote::Unbounded { margin } => {
                let cause = match wdl {
                    Wdl { wins: 0, draws: 0, .. } => "lost every game",
                    Wdl { draws: 0, losses: 0, .. } => "won every game",
                    _ => "clean sweeps part it from others",
                };
                let peers =
                    margin.map(|margin| format!(" (±{margin:.0} among the agents it traded points with)"));
                format!(
                    "{cause}, so the gap is unbounded and elo is set by a prior{}",
                    peers.unwrap_or_default()
                )
            }
            RatingNote::Misfit { opponent, scored, predicted } => format!(
                "scored {:.0}% against {} where the ratings predict {:.0}%",
                100.0 * scored,
                names[opponent],
                100.0 * predicted
            ),
        }));
        notes.join("; ")
    }
}
