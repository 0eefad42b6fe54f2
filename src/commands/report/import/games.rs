//! Tallies games one by one, from a games table or from records. With game numbers and moves it finds the pairs
//! and any book again, so a run's `games.csv` gives the intervals that the run did.

use std::collections::HashMap;

use super::MatchupList;
use super::copies::{Copies, GameKey};
use super::pairs::{Leg, Pairer, START_PLIES};
use crate::arena::standings::{GameSummary, Matchup, Wdl};
use crate::error::Result;
use crate::game::notation::spaced;
use crate::game::{Cell, MAX_CELLS, Outcome, Rules, fingerprint, mix_text};
use crate::records::{GameTable, PartialRules};
use crate::sorting::Order;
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
    /// Of all its moves, even if it has none to show.
    pub fingerprint: Option<u64>,
    /// `None` if it is unknown.
    pub opening: Option<&'a [Cell]>,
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

    /// Counts a game, unless it is one of the `copies`.
    pub fn add(&mut self, seating: Option<Seating>, game: &ImportedGame<'_>, copies: &mut Copies) {
        let Some((index, black_seat)) = seating else { return self.mirrored += 1 };
        let Matchup { board, agents, tally, .. } = &mut self.matchups.all[index];
        if let Some(moves) = game.fingerprint.filter(|_| copies.is_wanted()) {
            let players = [black_seat, 1 - black_seat].map(|seat| agents[seat].as_str());
            let seating = players.into_iter().fold(board.map_or(0, Rules::key), mix_text);
            if copies.is_copy(GameKey { seating, moves, number: game.number }) {
                return;
            }
        }
        let moves = game.moves.unwrap_or_default();
        let start = moves.get(..START_PLIES).unwrap_or(moves);
        // Without a number, a game from the empty board cannot show by its partner that its start was its own.
        let opening =
            game.opening.filter(|opening| !opening.is_empty() || game.number.is_some()).unwrap_or(start);
        let summary = GameSummary {
            outcome: game.outcome,
            plies: moves.len() as u16,
            opening_plies: game.opening.map_or(0, <[Cell]>::len) as u16,
            fingerprint: game.fingerprint.unwrap_or(0),
        };
        let half_points = tally.add_result(black_seat, game.outcome.winner(), game.outcome.reason());
        game.plies.into_iter().for_each(|plies| tally.add_length(plies));
        game.fingerprint.into_iter().for_each(|fingerprint| tally.distinct.insert(fingerprint));
        if game.moves.is_some() {
            let number = game.number.unwrap_or(tally.wdl().games());
            tally.samples.offer(number, black_seat, summary, || spaced(moves));
        } else {
            tally.samples.has_gaps = true;
        }
        self.serial = self.serial.wrapping_add(1);
        let leg = Leg {
            number: game.number.filter(|&number| number < u64::MAX).unwrap_or(0),
            opening: if opening.is_empty() { 0 } else { fingerprint(opening) },
            black_seat: black_seat as u8,
            fingerprint: summary.fingerprint,
            half_points: half_points as u8,
            start: fingerprint(start),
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
    pub fn finish(self, notes: &mut Vec<String>, copies: &Copies) -> Vec<Matchup> {
        if self.mirrored > 0 {
            let games = counted(self.mirrored, "game");
            notes
                .push(format!("leaving out {games} of an agent against itself: give each side its own name"));
        }
        let mut matchups = self.matchups.all;
        for (matchup, pairer) in matchups.iter_mut().zip(self.pairers) {
            pairer.finish(matchup, copies.is_wanted());
        }
        matchups.order_by(|a, b| (a.board, &a.agents).cmp(&(b.board, &b.agents)));
        matchups
    }
}

pub(super) fn read(
    mut table: GameTable,
    flags: PartialRules,
    copies: &mut Copies,
    notes: &mut Vec<String>,
) -> Result<Vec<Matchup>> {
    let mut counter = GameCounter::default();
    let mut seatings = HashMap::new();
    let mut remembered = 0;
    let mut key = Vec::new();
    let mut moves = Vec::new();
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
            Some(_) => counter.add(seating, &read_row(&table, flags, &mut moves)?, copies),
            None => counter.mirrored += 1,
        }
    }
    Ok(counter.finish(notes, copies))
}

fn read_row<'a>(
    table: &GameTable,
    flags: PartialRules,
    moves: &'a mut Vec<Cell>,
) -> Result<ImportedGame<'a>> {
    let outcome = table.outcome()?;
    let plies = table.plies()?;
    if let Some(plies) = plies.filter(|&plies| plies > MAX_CELLS as u64) {
        return Err(table.sheet.error(format!("plies is {plies}, more than any board holds: mend it")));
    }
    // Another tool's moves may be in its own notation, and results do not depend on them.
    let has_moves = table.moves(flags, moves).unwrap_or(false) && (!moves.is_empty() || plies == Some(0));
    if !has_moves {
        table.check_columns(flags)?;
    }
    let moves = has_moves.then_some(&moves[..]);
    let opening = moves
        .zip(table.opening_plies()?)
        .map(|(moves, plies)| &moves[..plies.min(moves.len() as u64) as usize]);
    Ok(ImportedGame {
        outcome,
        number: table.number(),
        plies: plies.map(|plies| plies as usize).or(moves.map(<[Cell]>::len)),
        moves,
        fingerprint: moves.map(fingerprint),
        opening,
    })
}
