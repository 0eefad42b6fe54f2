use super::matchup::Matchup;
use crate::board::Reason;
use crate::stats::{Estimate, Rating, Remark};
use crate::tournament::{Record, Timing};

/// One agent's results on one board.
#[derive(Clone, Debug)]
pub(crate) struct Standing<'a> {
    pub name: &'a str,
    /// Against each opponent that it met, in the order of the standings.
    pub matchups: Vec<Matchup<'a>>,
    pub rating: Rating,
    /// What a reader should know about the rating.
    pub note: String,
}

impl Standing<'_> {
    pub fn record(&self) -> Record {
        self.matchups.iter().map(Matchup::record).sum()
    }

    /// Its score against all its opponents.
    pub fn estimate(&self) -> Estimate {
        let parts = self.matchups.iter().map(|m| (m.estimate, m.record().games() as f64));
        Estimate::pooled(&parts.collect::<Vec<_>>())
    }

    /// Its games as black and as white, if colours are known.
    pub fn by_colour(&self) -> Option<[Record; 2]> {
        let black: Option<Record> = self.matchups.iter().map(|m| m.tally().as_black(m.seat)).sum();
        let opposite: Option<Record> = self.matchups.iter().map(|m| m.tally().as_black(1 - m.seat)).sum();
        Some([black?, opposite?.reversed()])
    }

    pub fn losses(&self, reason: Reason) -> u64 {
        self.matchups.iter().map(|m| m.tally().losses(m.seat, reason)).sum()
    }

    /// Whether the cause of each of its losses is known, which an imported table may not say.
    pub fn has_reasons(&self) -> bool {
        let known = Reason::ALL.into_iter().filter(|&reason| reason != Reason::Recorded);
        known.map(|reason| self.losses(reason)).sum::<u64>() == self.record().losses
    }

    pub fn moves(&self) -> u64 {
        self.matchups.iter().map(|m| m.tally().moves[m.seat]).sum()
    }

    pub fn timing(&self) -> Timing {
        let mut timing = Timing::default();
        self.matchups.iter().for_each(|m| timing.merge(m.tally().timings[m.seat]));
        timing
    }

    /// The mean time of a move. Pairings time different shares of their moves, so each one's
    /// mean is weighted by all the moves made in it.
    pub fn seconds_per_move(&self) -> Option<f64> {
        let (mut nanos, mut moves) = (0.0, 0.0);
        for m in self.matchups.iter().filter(|m| m.tally().timings[m.seat].moves > 0) {
            let (timing, made) = (m.tally().timings[m.seat], m.tally().moves[m.seat] as f64);
            nanos += made * timing.nanos as f64 / timing.moves as f64;
            moves += made;
        }
        (moves > 0.0).then(|| nanos / moves / 1e9)
    }

    /// Puts the rating's remarks into words. `names` are by the ratings' numbering.
    pub(super) fn annotate(&mut self, names: &[&str], groups: usize) {
        let record = self.record();
        let mut notes = Vec::new();
        if groups > 1 {
            notes.push(format!(
                "group {} of {groups} that never met: compare only within it",
                self.rating.group + 1
            ));
        }
        if record.draws == record.games() {
            notes.push("drew every game".to_owned());
        }
        if self.matchups.iter().any(|m| m.contest.is_repetitive()) {
            notes.push("rests on a few repeated games".to_owned());
        }
        notes.extend(self.rating.remarks.iter().map(|remark| match *remark {
            Remark::Anchor => "anchor".to_owned(),
            Remark::Unbounded { margin } => {
                let cause = match record {
                    Record { wins: 0, draws: 0, .. } => "lost every game",
                    Record { draws: 0, losses: 0, .. } => "won every game",
                    _ => "clean sweeps part it from others",
                };
                let peers =
                    margin.map(|margin| format!(" (±{margin:.0} among the agents it traded points with)"));
                format!(
                    "{cause}, so the gap is unbounded and elo is set by a prior{}",
                    peers.unwrap_or_default()
                )
            }
            Remark::Misfit { opponent, scored, predicted } => format!(
                "scored {:.0}% against {} where the ratings predict {:.0}%",
                100.0 * scored,
                names[opponent],
                100.0 * predicted
            ),
        }));
        self.note = notes.join("; ");
    }
}
