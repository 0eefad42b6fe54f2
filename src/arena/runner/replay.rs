//! Asks an agent again for its moves in recorded games, to tell whether it is still the agent that played them.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::arena::experiment::{Experiment, ScheduledGame};
use crate::arena::referee::{Entrant, Game, Player, State};
use crate::arena::standings::{SampleGame, Tally};
use crate::error::Result;
use crate::game::notation::{parse_cells, replay};
use crate::game::{Cell, Position};
use crate::sorting::Order;

/// An agent that is slow, or is paid for by the move, is asked for only this long...
const PATIENCE: Duration = Duration::from_secs(5);
/// ...unless it has changed a move. It then takes this many to tell another agent from one with randomness of its own.
const FEWEST_MOVES: usize = 32;

/// An agent whose files are the same must change this many moves, since it may seldom draw a random one.
pub(crate) const FEWEST_CHANGES: usize = 3;

/// How an agent's answers compare with its recorded moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Replay {
    Same,
    /// It gave other moves, and the same ones when it was asked once more.
    Different {
        changed: usize,
        asked: usize,
    },
    /// It does not repeat itself, or no move of its is recorded.
    Unknown,
}

/// The recorded games of one entrant, with the tallies' samples as the record.
pub(crate) struct Replayer<'a> {
    pub experiment: &'a Experiment,
    pub tallies: &'a [Tally],
    pub entrant: usize,
    pub halt: &'a AtomicBool,
}

/// Takes an answer and the recorded move, and says whether to go on.
type Listener<'a> = dyn FnMut(Option<Cell>, Cell) -> bool + 'a;

impl Replayer<'_> {
    /// Asks for at most `most` moves, and calls `tick` after each.
    pub fn compare(&self, most: usize, tick: &mut dyn FnMut()) -> Result<Replay> {
        // Both rounds have one process, so that an engine whose tables carry over shows that it varies.
        let mut players =
            Vec::from_iter(self.experiment.entrants.iter().map(|one| Player::new(one, self.halt)));
        let began = Instant::now();
        let mut answers = Vec::new();
        let mut changed = 0;
        self.ask(&mut players, &mut |answer, recorded| {
            tick();
            answers.push(answer);
            changed += usize::from(answer != Some(recorded));
            let has_time = began.elapsed() < PATIENCE || (changed > 0 && answers.len() < FEWEST_MOVES);
            answers.len() < most && has_time
        })?;
        if changed == 0 {
            return Ok(if answers.is_empty() { Replay::Unknown } else { Replay::Same });
        }
        let mut repeated = 0;
        self.ask(&mut players, &mut |answer, _| {
            tick();
            let is_same = answers[repeated] == answer;
            repeated += usize::from(is_same);
            is_same && repeated < answers.len()
        })?;
        Ok(if repeated == answers.len() {
            Replay::Different { changed, asked: repeated }
        } else {
            Replay::Unknown
        })
    }

    fn ask(&self, players: &mut [Player<'_>], listener: &mut Listener<'_>) -> Result<()> {
        let pairings = self.experiment.pairings.iter().zip(self.tallies).enumerate();
        let own = pairings.filter(|(_, (pairing, _))| pairing.seats.contains(&self.entrant));
        let mut games = Vec::from_iter(
            own.flat_map(|(number, (_, tally))| tally.samples.games.iter().map(move |game| (number, game))),
        );
        games.order_by_key(|(_, game)| game.game);
        for (pairing, game) in games {
            let slot = ScheduledGame::of_game(game.game, pairing, self.experiment.pairings.len());
            if !self.ask_in(slot, game, players, listener)? {
                break;
            }
        }
        Ok(())
    }

    /// Goes through one game, and says whether to go on.
    fn ask_in(
        &self,
        slot: ScheduledGame,
        sample: &SampleGame,
        players: &mut [Player<'_>],
        listener: &mut Listener<'_>,
    ) -> Result<bool> {
        let Experiment { pairings, boards, entrants, .. } = self.experiment;
        let pairing = &pairings[slot.pairing];
        let mut moves = Vec::new();
        let mut start = Position::new(boards[pairing.board].rules);
        parse_cells(&sample.moves, &mut moves)?;
        let (opening, chosen) = moves.split_at(moves.len().min(sample.summary.opening_plies.into()));
        replay(opening, &mut start)?;
        let mut game = Game::new(start, self.experiment.conditions(slot));
        // An agent whose answer was not played must hear of the game afresh.
        let mut seeds = [None; 2];
        let mut has_strayed = [false; 2];
        for &recorded in chosen {
            let State::ToMove(side) = game.state() else { break };
            let plies = game.position().moves().len();
            let mover = pairing.colours(slot.leg)[side.index()];
            let seed = *seeds[side.index()].get_or_insert(game.first_turn_seed());
            if mover == self.entrant
                || [mover, self.entrant].iter().all(|&one| shares_the_stream(&entrants[one]))
            {
                let mut new_game = if has_strayed[side.index()] { seed } else { game.first_turn_seed() };
                while game.state() == State::ToMove(side) {
                    let turn = players[mover].take_turn(&mut game, new_game.take());
                    turn.map_err(|error| entrants[mover].failure(&error))?;
                }
                let answer = game.position().moves().get(plies).copied();
                if mover == self.entrant && !listener(answer, recorded) {
                    return Ok(false);
                }
                has_strayed[side.index()] = answer != Some(recorded);
            }
            game.impose(plies, recorded);
        }
        Ok(true)
    }
}

/// Whether it draws on the game's own random numbers, as an agent in Rust does, so that its opponent's draws matter.
fn shares_the_stream(entrant: &Entrant) -> bool {
    !entrant.is_engine() && !entrant.is_in_memory() && !entrant.is_batched()
}
