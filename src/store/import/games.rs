//! Tallies a games table. With game numbers and moves it finds the pairs and any book again, so
//! a run's `games.csv` gives the intervals that the run did.

use std::collections::HashMap;

use super::MatchupList;
use crate::board::{Cell, MAX_CELLS, Outcome, fingerprint};
use crate::error::Result;
use crate::formats::{GameTable, spaced};
use crate::openings::MAX_CLUSTERS;
use crate::standings::{GameSummary, Matchup, SAMPLES, SampleGame, Tally, Wdl};
use crate::units::counted;

/// The bytes to spend on remembering which matchup a row's text stands for.
const MOST_REMEMBERED: usize = 32 << 20;

/// One row, from its matchup's point of view.
#[derive(Clone, Copy)]
struct ImportedGame {
    number: Option<u64>,
    black_seat: usize,
    half_points: usize,
    fingerprint: u64,
    /// The fingerprint of its opening, if it had one.
    opening: Option<u64>,
}

/// What one matchup's rows have shown so far of pairs and books.
#[derive(Default)]
struct Pairer {
    /// An odd game whose partner may be next.
    waiting: Option<ImportedGame>,
    /// The openings in the order dealt, until the first comes round again.
    book: Vec<u64>,
    cycling: bool,
    not_a_book: bool,
}

pub(super) fn read(mut table: GameTable, notes: &mut Vec<String>) -> Result<Vec<Matchup>> {
    let (mut matchups, mut pairers) = (MatchupList::default(), Vec::<Pairer>::new());
    let (mut seatings, mut key, mut moves, mut mirrored) = (HashMap::new(), Vec::new(), Vec::new(), 0);
    let mut remembered = 0;
    while table.sheet.advance()? {
        table.seating_key(&mut key);
        let seating = match seatings.get(&key) {
            Some(&seating) => seating,
            None => {
                let players = table.players()?;
                let seating =
                    (players[0] != players[1]).then(|| matchups.find(&table.sheet, table.board()?, players));
                // Rows may spell one seating in any number of ways.
                remembered += key.len() + size_of::<Vec<u8>>();
                if remembered > MOST_REMEMBERED {
                    (seatings, remembered) = Default::default();
                }
                *seatings.entry(key.clone()).or_insert(seating.transpose()?)
            }
        };
        let Some((index, black_seat)) = seating else {
            mirrored += 1;
            continue;
        };
        pairers.resize_with(matchups.all.len(), Pairer::default);
        let tally = &mut matchups.all[index].tally;
        let game = count_row(&table, black_seat, tally, &mut moves)?;
        pairers[index].take(game, tally);
    }
    if mirrored > 0 {
        notes.push(format!(
            "leaving out {} of an agent against itself: give each side its own name",
            counted(mirrored, "game")
        ));
    }
    matchups.all.iter_mut().zip(pairers).for_each(|(matchup, pairer)| pairer.finish(matchup));
    Ok(matchups.all)
}

fn count_row(
    table: &GameTable,
    black_seat: usize,
    tally: &mut Tally,
    moves: &mut Vec<Cell>,
) -> Result<ImportedGame> {
    let outcome: Outcome = table.outcome()?;
    // Another tool's moves may be in its own notation, and results do not depend on them.
    let has_moves = table.moves(moves).unwrap_or(false);
    let stated_plies = table.plies()?;
    let has_moves = has_moves && (!moves.is_empty() || stated_plies == Some(0));
    match stated_plies.or(has_moves.then_some(moves.len() as u64)) {
        Some(plies) if plies > MAX_CELLS as u64 => {
            return Err(table.sheet.error(format!("plies is {plies}, more than any board holds: mend it")));
        }
        Some(plies) => tally.add_length(plies as usize),
        None => {}
    }
    let (number, opening_plies) =
        (table.number(), table.opening_plies()?.unwrap_or(0).min(moves.len() as u64) as usize);
    let summary = GameSummary::new(outcome, opening_plies, moves);
    if has_moves {
        tally.distinct.insert(summary.fingerprint);
        if tally.samples.len() < SAMPLES {
            let game = number.unwrap_or(tally.wdl().games() + 1);
            tally.samples.push(SampleGame { game, black_seat, summary, moves: spaced(moves) });
        }
    }
    Ok(ImportedGame {
        number,
        black_seat,
        half_points: tally.add_result(black_seat, outcome.winner(), outcome.reason()),
        fingerprint: summary.fingerprint,
        opening: (has_moves && opening_plies > 0).then(|| fingerprint(&moves[..opening_plies])),
    })
}

impl Pairer {
    fn take(&mut self, game: ImportedGame, tally: &mut Tally) {
        let pairs_with = |first: &ImportedGame| {
            let consecutive =
                first.number.is_some_and(|number| number % 2 == 1 && game.number == Some(number + 1));
            consecutive && first.black_seat != game.black_seat && first.opening == game.opening
        };
        match self.waiting.replace(game) {
            Some(first) if pairs_with(&first) => {
                self.waiting = None;
                let cluster = self.follow_book(game.opening, tally.pairs.iter().sum());
                tally.join(
                    first.half_points + game.half_points,
                    [first.fingerprint, game.fingerprint],
                    cluster,
                );
            }
            Some(single) => tally.unpaired += Wdl::single(single.half_points),
            None => {}
        }
    }

    /// The pair's cluster, for as long as the openings could be a book dealt round and round.
    fn follow_book(&mut self, opening: Option<u64>, pair: u64) -> Option<u64> {
        self.cycling |= opening.is_some() && self.book.first().copied() == opening;
        self.not_a_book |= match opening {
            Some(opening) if self.cycling => self.book[(pair % self.book.len() as u64) as usize] != opening,
            Some(_) => self.book.len() as u64 == MAX_CLUSTERS,
            None => true,
        };
        let opening = opening.filter(|_| !self.not_a_book)?;
        self.book.extend((!self.cycling).then_some(opening));
        Some(opening)
    }

    fn finish(self, matchup: &mut Matchup) {
        let tally = &mut matchup.tally;
        tally.unpaired += self.waiting.map(|single| Wdl::single(single.half_points)).unwrap_or_default();
        if self.cycling && !self.not_a_book {
            (matchup.book, matchup.repeats_are_sound) = (Some(self.book.len() as u64), true);
        } else {
            (tally.clusters, tally.clustered_pairs) = Default::default();
        }
    }
}
