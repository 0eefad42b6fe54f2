//! Takes chunks in any order, and counts them in schedule order.

use std::collections::BTreeMap;
use std::ops::Range;

use super::chunk::{Chunk, GameDetails};
use crate::agents::gomocup::GivenUp;
use crate::arena::experiment::{Experiment, ScheduledGame};
use crate::arena::standings::{Crosstable, GameSummary, Matchup, Tally, TestResult, TestState};

/// How far a run has come.
#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    /// The schedule index of the first game not yet counted. Always even.
    pub next: u64,
    /// One for each of the experiment's pairings.
    pub tallies: Vec<Tally>,
    /// Finished chunks that wait for an earlier one, by their start.
    pub ahead: BTreeMap<u64, Chunk>,
    pub test: TestState,
}

impl Ledger {
    pub fn new(experiment: &Experiment) -> Self {
        let tallies = vec![Tally { sent_back: Some([0; 2]), ..Tally::default() }; experiment.pairings.len()];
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
        let in_order = self.ahead.iter().all(|(&start, chunk)| {
            let fits = (free..span.end).contains(&start) && start == chunk.start && chunk.is_well_formed();
            free = if fits { chunk.end() } else { u64::MAX };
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

    /// What `next` would be if the chunks that wait were counted too.
    pub fn reached(&self) -> u64 {
        self.next + self.ahead.values().map(|chunk| chunk.games.len() as u64).sum::<u64>()
    }

    /// Adds the finished ledger of the next stretch of the schedule.
    pub fn append(&mut self, next: Self) {
        self.tallies.iter_mut().zip(&next.tallies).for_each(|(own, other)| own.merge(other));
        self.next = next.next;
        self.test = next.test;
    }

    /// The results of the pairings that have any games.
    pub fn into_crosstable(self, experiment: &Experiment) -> Crosstable {
        let partial = !self.is_complete(experiment) || experiment.shard.is_some_and(|shard| shard.count > 1);
        let test = TestResult::new(experiment, &self.tallies[0], self.test);
        let played =
            experiment.pairings.iter().zip(self.tallies).filter(|(_, tally)| tally.wdl().games() > 0);
        let matchups = played.map(|(pairing, tally)| {
            let board = &experiment.boards[pairing.board];
            Matchup {
                board: Some(board.rules),
                agents: experiment.seated(pairing).map(|entrant| entrant.name.clone()),
                openings: Some(board.openings.to_string()),
                is_sequential: experiment.sprt.is_some(),
                repeats_are_sound: experiment.repeats_are_sound(pairing),
                stated: None,
                tally,
            }
        });
        Crosstable { matchups: matchups.collect(), test, partial }
    }

    /// The stretches of the schedule that are still to play.
    pub fn gaps(&self, experiment: &Experiment) -> Vec<Range<u64>> {
        let starts = [self.next].into_iter().chain(self.ahead.values().map(Chunk::end));
        let ends = self.ahead.keys().copied().chain([experiment.span().end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    pub fn accept(&mut self, chunk: Chunk) {
        if !chunk.games.is_empty() && self.test.verdict.is_none() {
            self.ahead.insert(chunk.start, chunk);
        }
    }

    /// Takes out the next whole pairs in the schedule, if they have been played.
    pub fn take_due(&mut self) -> Option<Chunk> {
        let mut due: Option<Chunk> = None;
        loop {
            let next = due.as_ref().map_or(self.next, Chunk::end);
            let has = |index| self.ahead.get(&index).map(|chunk| chunk.games.len());
            // Single games are joined, so that their rows are written together.
            let parts = match (has(next), has(next + 1)) {
                (Some(1), Some(_)) => next..next + 2,
                (Some(2..), _) if due.is_none() => return self.ahead.remove(&next),
                _ => return due,
            };
            for part in parts.filter_map(|index| self.ahead.remove(&index)) {
                due.get_or_insert(Chunk { start: next, ..Chunk::default() }).append(part);
            }
        }
    }

    /// Counts a chunk from [`take_due`](Self::take_due), and cuts it short if an SPRT ends in it.
    pub fn count(&mut self, experiment: &Experiment, chunk: &mut Chunk) {
        let mut slot = experiment.slot(chunk.start);
        for (pair, counted) in chunk.games.as_chunks().0.iter().zip(1..) {
            let pairing = &experiment.pairings[slot.pairing];
            let tally = &mut self.tallies[slot.pairing];
            tally.add_pair(
                pair,
                experiment.boards[pairing.board].openings.cluster(pairing.opening(slot.pair)),
            );
            if self.test.update(experiment, tally) {
                chunk.truncate(2 * counted);
                self.ahead.clear();
                break;
            }
            slot = slot.next().next();
        }
        for details in &chunk.details {
            let slot = experiment.slot(chunk.start + details.offset as u64);
            add_details(&mut self.tallies[slot.pairing], slot, chunk.games[details.offset], details);
        }
        self.next = chunk.end();
    }
}

fn add_details(tally: &mut Tally, slot: ScheduledGame, summary: GameSummary, details: &GameDetails) {
    let black_seat = slot.leg;
    for (side, timing) in details.timings.into_iter().enumerate() {
        tally.timings[side ^ black_seat].merge(timing);
    }
    if let Some(counts) = &mut tally.sent_back {
        for (side, sent_back) in details.sent_back.into_iter().enumerate() {
            counts[side ^ black_seat] = counts[side ^ black_seat].saturating_add(sent_back);
        }
    }
    if let Some((fault, winner)) = details.fault.as_ref().zip(summary.outcome.winner()) {
        let first = &mut tally.first_faults[(!winner).index() ^ black_seat];
        // Being given up on explains more of its losses than any earlier fault.
        first.take_if(|earlier| GivenUp::explains(fault) && !GivenUp::explains(earlier));
        first.get_or_insert_with(|| format!("game {}: {fault}", slot.game()));
    }
    if let Some(moves) = &details.moves {
        tally.samples.offer(slot.game(), black_seat, summary, || moves.clone());
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::agents::Registry;
    use crate::arena::experiment::Config;
    use crate::arena::folder::{Checkpoint, Folder};
    use crate::game::{Outcome, Side};

    fn experiment(toml: &str) -> Experiment {
        let spec = Config::parse(&format!("size = 3\nseed = 1\n{toml}")).unwrap().spec;
        spec.resolve(&Registry::default()).unwrap().0
    }

    /// Slow games, all different, that seat 0 wins.
    fn chunk(games: Range<u64>) -> Chunk {
        let game = |index| GameSummary {
            outcome: Outcome::line(Side::after(index as usize)),
            plies: 6,
            opening_plies: 0,
            fingerprint: index,
        };
        let rows = games.clone().flat_map(|index| format!("{index}\n").into_bytes()).collect();
        Chunk {
            start: games.start,
            games: games.map(game).collect(),
            rows,
            took: Duration::from_secs(1),
            details: Vec::new(),
        }
    }

    /// Takes a chunk, and gives the rows that can then be written.
    fn deliver(ledger: &mut Ledger, experiment: &Experiment, games: Range<u64>) -> String {
        ledger.accept(chunk(games));
        let mut rows = Vec::new();
        while let Some(mut due) = ledger.take_due() {
            ledger.count(experiment, &mut due);
            rows.extend(due.rows);
        }
        String::from_utf8(rows).unwrap().trim_end().replace('\n', " ")
    }

    #[test]
    fn chunks_in_any_order_are_counted_as_whole_pairs_in_schedule_order() {
        let experiment = experiment("games = 4");
        let mut ledger = Ledger::new(&experiment);
        for (games, rows) in [(8..12, ""), (1..2, ""), (2..3, ""), (0..1, "0 1")] {
            assert_eq!(deliver(&mut ledger, &experiment, games), rows);
        }
        assert_eq!((ledger.next, ledger.reached()), (2, 7));
        assert!(ledger.gaps(&experiment).into_iter().flatten().eq(3..8) && !ledger.is_complete(&experiment));
        assert_eq!(deliver(&mut ledger, &experiment, 4..8), "");
        assert_eq!(deliver(&mut ledger, &experiment, 3..4), "2 3 4 5 6 7 8 9 10 11");
        assert!(ledger.is_complete(&experiment) && ledger.fits(&experiment));
        assert_eq!(Vec::from_iter(ledger.tallies.iter().map(|tally| tally.pairs)), [[0, 0, 0, 0, 2]; 3]);
    }

    #[test]
    fn a_test_ends_at_its_pair_however_the_games_are_chunked() {
        let experiment = experiment("agents = 'pattern,random'\nsprt = '0,200'");
        let mut singly = Ledger::new(&experiment);
        let mut at_once = Ledger::new(&experiment);
        let rows: Vec<String> =
            (0..50).map(|pair| deliver(&mut singly, &experiment, 2 * pair..2 * pair + 2)).collect();
        deliver(&mut at_once, &experiment, 100..102);
        assert_eq!(deliver(&mut at_once, &experiment, 0..100), rows.join(" ").trim_end());
        assert!(
            (2..100).contains(&at_once.next)
                && at_once.reached() == singly.next
                && at_once.is_complete(&experiment)
        );
    }

    #[test]
    fn a_stored_ledger_keeps_slow_chunks_and_fits_only_its_own_schedule() {
        let whole = experiment("games = 4");
        let mut ledger = Ledger::new(&whole);
        deliver(&mut ledger, &whole, 0..2);
        ledger.accept(chunk(4..6));
        ledger.accept(Chunk { took: Duration::ZERO, ..chunk(8..10) });
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::make(scratch.path()).unwrap();
        Checkpoint::save(&folder, 0, Default::default(), &ledger, &Default::default()).unwrap();
        let stored = Checkpoint::load(folder.path()).unwrap().unwrap().ledger;
        assert_eq!(stored.gaps(&whole), [2..4, 6..12]);
        assert!(stored.fits(&whole) && stored.fits(&experiment("games = 6")));
        for other in ["games = 4\nshard = '2/2'", "games = 4\nshard = '1/3'", "agents = 'pattern,random'"] {
            assert!(!stored.fits(&experiment(other)), "{other}");
        }
    }
}
