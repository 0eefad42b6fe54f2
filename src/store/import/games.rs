//! Tallies games one by one, from a games table or from records. With game numbers and moves it finds the pairs
//! and any book again, so a run's `games.csv` gives the intervals that the run did.

use std::collections::HashMap;

use super::MatchupList;
use super::pairs::{Leg, Pairer};
use crate::board::{Cell, MAX_CELLS, Outcome, fingerprint};
use crate::error::Result;
use crate::formats::{GameTable, PartialRules, spaced};
use crate::standings::{GameSummary, Matchup, Wdl};
use crate::units::counted;

/// The bytes to spend on remembering which matchup a row's text stands for.
const MOST_REMEMBERED: usize = 32 << 20;

/// A matchup's place, and the seat that played black.
pub(super) type Seating = (usize, usize);

/// As much of a game as its source tells.
pub(super) struct ImportedGame<'a> {
    pub outcome: Outcome,
    pub number: Option<u64>,
    pub plies: Option<usize>,
    pub moves: Option<&'a [Cell]>,
    pub opening_plies: usize,
}

#[derive(Default)]
pub(super) struct GameCounter {
    matchups: MatchupList,
    pairers: Vec<Pairer>,
    /// Games of an agent against itself.
    mirrored: u64,
    serial: u32,
}

impl GameCounter {
    /// Where the games of black and white go, unless they have one name.
    pub fn seating(&mut self, board: PartialRules, players: [String; 2]) -> Result<Option<Seating>> {
        let seating = (players[0] != players[1]).then(|| self.matchups.find(board, players)).transpose()?;
        self.pairers.resize_with(self.matchups.all.len(), Pairer::default);
        Ok(seating)
    }

    pub fn add(&mut self, seating: Option<Seating>, game: &ImportedGame<'_>) {
        let Some((index, black_seat)) = seating else { return self.mirrored += 1 };
        let (tally, moves) = (&mut self.matchups.all[index].tally, game.moves.unwrap_or_default());
        let opening = &moves[..game.opening_plies.min(moves.len())];
        let summary = GameSummary::new(game.outcome, opening.len(), moves);
        let half_points = tally.add_result(black_seat, game.outcome.winner(), game.outcome.reason());
        game.plies.into_iter().for_each(|plies| tally.add_length(plies));
        if game.moves.is_some() {
            tally.distinct.insert(summary.fingerprint);
            let number = game.number.unwrap_or(tally.wdl().games());
            tally.samples.offer(number, black_seat, summary, || spaced(moves));
        }
        self.serial = self.serial.wrapping_add(1);
        let leg = Leg {
            number: game.number.filter(|&number| number < u64::MAX).unwrap_or(0),
            opening: if opening.is_empty() { 0 } else { fingerprint(opening) },
            black_seat: black_seat as u8,
            fingerprint: summary.fingerprint,
            half_points: half_points as u8,
            start: moves.first_chunk().copied().filter(|_| opening.is_empty()),
            serial: self.serial,
        };
        self.pairers[index].add(leg, tally);
    }

    /// Counts a game in which it is not known who moved first.
    pub fn add_colourless(&mut self, seating: Option<Seating>, outcome: Outcome) {
        let Some((index, first_seat)) = seating else { return self.mirrored += 1 };
        let tally = &mut self.matchups.all[index].tally;
        let game =
            Wdl::single(outcome.winner().map_or(1, |side| 2 * usize::from(side.index() == first_seat)));
        tally.colourless += game;
        tally.unpaired += game;
        tally.by_reason[outcome.reason() as usize] += game;
    }

    /// The matchups, in an order that owes nothing to that of the games.
    pub fn finish(self, notes: &mut Vec<String>) -> Vec<Matchup> {
        if self.mirrored > 0 {
            let games = counted(self.mirrored, "game");
            notes
                .push(format!("leaving out {games} of an agent against itself: give each side its own name"));
        }
        let mut matchups = self.matchups.all;
        let alike = matchups.iter_mut().zip(self.pairers).filter_map(|(matchup, pairer)| {
            let starts = pairer.finish(matchup)?;
            Some((matchup.agents.clone(), matchup.tally.wdl().games(), starts))
        });
        notes.extend(alike.min().map(|([first, second], games, starts)| {
            format!(
                "no openings are stated, but {} of {first} against {second} start in only {}: if those came from \
                 a book the intervals are too narrow, so give a games table with their length in opening_plies",
                counted(games, "game"),
                counted(starts, "way")
            )
        }));
        matchups.sort_unstable_by(|a, b| (a.board, &a.agents).cmp(&(b.board, &b.agents)));
        matchups
    }
}

pub(super) fn read(
    mut table: GameTable,
    flags: PartialRules,
    notes: &mut Vec<String>,
) -> Result<Vec<Matchup>> {
    let (mut counter, mut seatings, mut remembered) = (GameCounter::default(), HashMap::new(), 0);
    let (mut key, mut moves) = (Vec::new(), Vec::new());
    while table.sheet.advance()? {
        table.seating_key(&mut key);
        let seating = match seatings.get(&key) {
            Some(&seating) => seating,
            None => {
                let seating = counter.seating(table.board()?.or(flags), table.players()?);
                // Rows may spell one seating in any number of ways.
                remembered += key.len() + size_of::<Vec<u8>>();
                if remembered > MOST_REMEMBERED {
                    (seatings, remembered) = Default::default();
                }
                *seatings.entry(key.clone()).or_insert(seating.map_err(|error| table.sheet.error(error))?)
            }
        };
        match seating {
            Some(_) => counter.add(seating, &read_row(&table, flags, &mut moves)?),
            None => counter.mirrored += 1,
        }
    }
    Ok(counter.finish(notes))
}

fn read_row<'a>(
    table: &GameTable,
    flags: PartialRules,
    moves: &'a mut Vec<Cell>,
) -> Result<ImportedGame<'a>> {
    let (outcome, plies) = (table.outcome()?, table.plies()?);
    if let Some(plies) = plies.filter(|&plies| plies > MAX_CELLS as u64) {
        return Err(table.sheet.error(format!("plies is {plies}, more than any board holds: mend it")));
    }
    // Another tool's moves may be in its own notation, and results do not depend on them.
    let has_moves = table.moves(flags, moves).unwrap_or(false) && (!moves.is_empty() || plies == Some(0));
    Ok(ImportedGame {
        outcome,
        number: table.number(),
        plies: plies.map(|plies| plies as usize).or(has_moves.then_some(moves.len())),
        moves: has_moves.then_some(moves),
        opening_plies: table.opening_plies()?.unwrap_or(0).min(MAX_CELLS as u64) as usize,
    })
}
