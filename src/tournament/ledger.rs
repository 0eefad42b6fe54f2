//! Takes batches in any order, and counts them in schedule order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::batch::{Batch, Details, Summary};
use super::experiment::Experiment;
use super::schedule::Slot;
use super::sequential::TestState;
use super::tally::{Sample, Tally};

/// How far a run has come.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// The schedule index of the first game not yet counted. Always even.
    pub next: u64,
    /// One for each of the experiment's pairings.
    pub tallies: Vec<Tally>,
    /// Finished batches that wait for an earlier one, by their start.
    #[serde(serialize_with = "worth_saving")]
    ahead: BTreeMap<u64, Batch>,
    #[serde(default)]
    pub test: TestState,
}

impl Ledger {
    pub fn new(experiment: &Experiment) -> Self {
        let tallies = vec![Tally::default(); experiment.pairings.len()];
        Self { next: experiment.span().start, tallies, ahead: BTreeMap::new(), test: TestState::default() }
    }

    /// Whether a stored ledger could be this experiment's.
    pub fn fits(&self, experiment: &Experiment) -> bool {
        let span = experiment.span();
        let is_on_schedule = |(pairing, tally): (usize, &Tally)| {
            let pairs = experiment
                .pairs_before(self.next, pairing)
                .checked_sub(experiment.pairs_before(span.start, pairing));
            pairs.is_some_and(|pairs| tally.is_sound(pairs))
        };
        let mut free = self.next;
        let in_order = self.ahead.iter().all(|(&start, batch)| {
            let fits = (free..span.end).contains(&start) && start == batch.start && batch.is_well_formed();
            free = if fits { batch.end() } else { u64::MAX };
            fits
        });
        self.tallies.len() == experiment.pairings.len()
            && self.next.is_multiple_of(2)
            && in_order
            && span.start <= self.next
            && free <= span.end
            && self.tallies.iter().enumerate().all(is_on_schedule)
            && (experiment.sprt.is_some() || self.test.verdict.is_none())
    }

    pub fn is_complete(&self, experiment: &Experiment) -> bool {
        self.next >= experiment.span().end || self.test.verdict.is_some()
    }

    /// What `next` would be if the batches that wait were counted too.
    pub fn reached(&self) -> u64 {
        self.next + self.ahead.values().map(|batch| batch.games.len() as u64).sum::<u64>()
    }

    /// Adds the finished ledger of the next stretch of the schedule.
    pub fn append(&mut self, next: Self) {
        self.tallies.iter_mut().zip(&next.tallies).for_each(|(own, other)| own.merge(other));
        (self.next, self.test) = (next.next, next.test);
    }

    /// The stretches of the schedule that are still to play.
    pub(super) fn gaps(&self, experiment: &Experiment) -> Vec<Range<u64>> {
        let starts = [self.next].into_iter().chain(self.ahead.values().map(Batch::end));
        let ends = self.ahead.keys().copied().chain([experiment.span().end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    pub(super) fn accept(&mut self, batch: Batch) {
        if !batch.games.is_empty() && self.test.verdict.is_none() {
            self.ahead.insert(batch.start, batch);
        }
    }

    /// Takes out the next whole pairs in the schedule, if they have been played.
    pub(super) fn take_due(&mut self) -> Option<Batch> {
        let second_leg = match self.ahead.get(&self.next)?.games.len() {
            1 => Some(self.ahead.remove(&(self.next + 1))?),
            _ => None,
        };
        let mut batch = self.ahead.remove(&self.next)?;
        second_leg.into_iter().for_each(|leg| batch.append(leg));
        Some(batch)
    }

    /// Counts a batch from [`take_due`](Self::take_due), and cuts it short if a test ends in it.
    pub(super) fn count(&mut self, experiment: &Experiment, batch: &mut Batch) {
        let mut slot = experiment.slot(batch.start);
        for (pair, counted) in batch.games.as_chunks().0.iter().zip(1..) {
            let (pairing, tally) = (&experiment.pairings[slot.pairing], &mut self.tallies[slot.pairing]);
            tally.add_pair(pair, experiment.boards[pairing.board].openings.cluster(slot.pair));
            if self.test.update(experiment, tally) {
                batch.truncate(2 * counted);
                self.ahead.clear();
                break;
            }
            slot = slot.next().next();
        }
        for details in &batch.details {
            let slot = experiment.slot(batch.start + details.offset as u64);
            add_details(&mut self.tallies[slot.pairing], slot, batch.games[details.offset], details);
        }
        self.next = batch.end();
    }
}

/// Leaves out the waiting batches that are quicker to play again than to store.
fn worth_saving<S: Serializer>(ahead: &BTreeMap<u64, Batch>, serializer: S) -> Result<S::Ok, S::Error> {
    const QUICK_GAME: Duration = Duration::from_micros(20);
    serializer
        .collect_map(ahead.iter().filter(|(_, batch)| batch.took >= QUICK_GAME * batch.games.len() as u32))
}

fn add_details(tally: &mut Tally, slot: Slot, summary: Summary, details: &Details) {
    let black_seat = slot.leg;
    for (side, timing) in details.timings.into_iter().enumerate() {
        tally.timings[side ^ black_seat].merge(timing);
    }
    if let Some((fault, winner)) = details.fault.as_ref().zip(summary.outcome.winner()) {
        tally.first_faults[(!winner).index() ^ black_seat]
            .get_or_insert(format!("game {}: {fault}", slot.game()));
    }
    tally.samples.extend(details.moves.clone().map(|moves| Sample {
        game: slot.game(),
        black_seat,
        summary,
        moves,
    }));
}
