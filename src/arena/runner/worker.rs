//! Plays a run one game at a time on each thread.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::chunk::{Chunk, GameDetails};
use super::dispatch::Dispatcher;
use super::threads::{TICK, Threads};
use super::{Driver, Shared};
use crate::agents::gomocup::GivenUp;
use crate::arena::experiment::{Experiment, Pairing, ScheduledGame};
use crate::arena::referee::{Conditions, Game, Player, Timing, play_out};
use crate::arena::standings::SampleSieve;
use crate::error::Result;
use crate::game::notation::spaced;
use crate::game::{Cell, Outcome, Playout, Position, Reason, Rules};
use crate::records::describe;

/// Reading the clock costs more than a fast move does, so fast pairings time one pair in this many.
pub(super) const TIMED_EVERY: u64 = 64;
/// A pairing whose last game took this long times every move.
const SLOW_GAME: Duration = Duration::from_micros(200);
/// A chunk that has run this long gives the rest of its games back.
const OVERDUE: Duration = Duration::from_millis(100);
/// Only so many pairings get a sieve, since every thread has its own.
const MOST_SIEVES: usize = 20_000;

/// Starts the threads, which take their games from the dispatcher.
pub(super) fn spawn(shared: &Arc<Shared>, threads: usize) -> Result<Threads<Chunk>> {
    let for_workers = Arc::clone(shared);
    Threads::spawn(threads, &shared.experiment.entrants, move |_, send| {
        let mut worker = Worker::new(&for_workers);
        while let Some((games, mut chunk)) = worker.dispatcher.take() {
            let played = worker.play(games, &mut chunk);
            send(chunk);
            played?;
        }
        Ok(())
    })
}

impl Driver for Threads<Chunk> {
    fn advance(&mut self, _: u64, finished: &mut Vec<Chunk>) -> Result<()> {
        self.receive(TICK, finished).map(drop)
    }

    fn wind_down(&mut self) -> Vec<Chunk> {
        Threads::wind_down(self)
    }
}

struct Worker<'a> {
    shared: &'a Shared,
    experiment: &'a Experiment,
    dispatcher: &'a Dispatcher,
    players: Vec<Player<'a>>,
    boards: Vec<BoardState>,
    paces: Vec<Pace>,
    sieves: Vec<SampleSieve>,
}

/// What a thread keeps for one board from game to game.
struct BoardState {
    opening: Opening,
    game: Game,
    playout: Playout,
}

/// The latest opening of one board, which both games of a pair start from.
pub(super) struct Opening {
    start: Position,
    number: Option<u64>,
}

impl Opening {
    pub fn new(rules: Rules) -> Self {
        Self { start: Position::new(rules), number: None }
    }

    #[inline]
    pub fn deal(&mut self, experiment: &Experiment, slot: ScheduledGame) -> Result<&Position> {
        let pairing = &experiment.pairings[slot.pairing];
        let number = pairing.opening(slot.pair);
        if self.number != Some(number) {
            experiment.boards[pairing.board].openings.deal(number, &mut self.start)?;
            self.number = Some(number);
        }
        Ok(&self.start)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// Both agents are `random`, so the playout kernel plays the whole game.
    Kernel,
    Fast,
    Slow,
}

impl<'a> Worker<'a> {
    fn new(shared: &'a Shared) -> Self {
        let Shared { experiment, dispatcher, .. } = shared;
        let new_board = |rules| BoardState {
            opening: Opening::new(rules),
            game: Game::new(Position::new(rules), Conditions::default()),
            playout: Playout::new(rules),
        };
        let pace = |pairing| {
            let plain = experiment
                .seated(pairing)
                .iter()
                .all(|entrant| entrant.is_uniform() && !entrant.clock.is_set());
            if plain && experiment.max_plies.is_none() && !shared.annotated {
                Pace::Kernel
            } else {
                Pace::Slow
            }
        };
        Self {
            shared,
            experiment,
            dispatcher,
            players: experiment
                .entrants
                .iter()
                .map(|entrant| Player::new(entrant, &dispatcher.halt))
                .collect(),
            boards: experiment.boards.iter().map(|board| new_board(board.rules)).collect(),
            paces: experiment.pairings.iter().map(pace).collect(),
            sieves: vec![SampleSieve::default(); experiment.pairings.len().min(MOST_SIEVES)],
        }
    }

    /// Plays `games` into `chunk`, or as many whole pairs of them as it can.
    fn play(&mut self, games: Range<u64>, chunk: &mut Chunk) -> Result<()> {
        let began = Instant::now();
        let mut slot = self.experiment.slot(games.start);
        let mut result = Ok(());
        for index in games.clone() {
            let pace = self.paces[slot.pairing];
            let timed =
                pace == Pace::Slow || slot.pair.is_multiple_of(TIMED_EVERY) || games.end - games.start == 1;
            // The kernel's games are all alike, so only the timed ones look at the clock.
            let now = (timed || pace != Pace::Kernel).then(Instant::now);
            if slot.leg == 0 && index > games.start && now.is_some_and(|now| now - began > OVERDUE) {
                self.dispatcher.give_back(index..games.end);
                break;
            }
            result = self.play_game(slot, timed, chunk);
            if result.is_ok() && now.is_some_and(|now| self.is_lost_to_suspension(chunk, now)) {
                chunk.truncate(chunk.games.len() - 1);
                result = self.play_game(slot, timed, chunk);
            }
            if result.is_err() {
                chunk.truncate(chunk.games.len() / 2 * 2);
                break;
            }
            if let Some(now) = now.filter(|_| timed) {
                self.note_cost(slot.pairing, now.elapsed());
            }
            slot = slot.next();
        }
        chunk.took = began.elapsed();
        result
    }

    /// Whether the chunk's last game was lost on time, and the run was suspended after it `began`. Such a game
    /// is played again, but only once, so that a machine which keeps stalling still ends its run.
    #[inline]
    fn is_lost_to_suspension(&self, chunk: &Chunk, began: Instant) -> bool {
        chunk.games.last().is_some_and(|game| game.outcome.reason() == Reason::Timeout)
            && self.dispatcher.heartbeat.beat() > began
    }

    fn note_cost(&mut self, pairing: usize, cost: Duration) {
        self.dispatcher.record_cost(pairing, cost);
        if self.paces[pairing] != Pace::Kernel {
            self.paces[pairing] = if cost >= SLOW_GAME { Pace::Slow } else { Pace::Fast };
        }
    }

    #[inline]
    fn play_game(&mut self, slot: ScheduledGame, timed: bool, chunk: &mut Chunk) -> Result<()> {
        let pairing: &Pairing = &self.experiment.pairings[slot.pairing];
        let BoardState { opening, game, playout } = &mut self.boards[pairing.board];
        let start = opening.deal(self.experiment, slot)?;
        let mut details: Option<GameDetails> = None;
        let (outcome, moves) = if self.paces[slot.pairing] == Pace::Kernel {
            let timings = timed.then(|| &mut details.get_or_insert_default().timings);
            run_kernel(playout, start, pairing.seed(slot.game()), timings)
        } else {
            let colours = pairing.colours(slot.leg);
            game.restart(
                start,
                Conditions {
                    timed,
                    annotated: self.shared.annotated,
                    logged: self.shared.all_transcripts,
                    ..self.experiment.conditions(slot)
                },
            );
            let outcome =
                play_out(game, self.players.get_disjoint_mut(colours).expect("a pairing has two entrants"))?;
            let said = |side: usize, wanted| self.players[colours[side]].take_transcript(wanted);
            details =
                GameDetails::of(game, self.experiment, slot, transcript(self.shared, game, outcome, said));
            (outcome, game.position().moves())
        };
        let may_be_sample =
            |sieve: &mut SampleSieve| sieve.passes(slot.game(), slot.leg, outcome, moves.len() as u16);
        if self.shared.all_moves
            || self.paces[slot.pairing] == Pace::Slow
            || self.sieves.get_mut(slot.pairing).is_none_or(may_be_sample)
        {
            details = Some(GameDetails::with_moves(details, moves));
        }
        chunk.push(slot, (outcome, start.moves().len(), moves), details, self.shared.row_format(slot));
        Ok(())
    }
}

/// Plays a game with the kernel, and shares its time out among the moves if asked.
#[inline]
fn run_kernel<'a>(
    playout: &'a mut Playout,
    start: &Position,
    seed: u64,
    timings: Option<&mut [Timing; 2]>,
) -> (Outcome, &'a [Cell]) {
    let clock = timings.map(|timings| (timings, Instant::now()));
    let (outcome, moves) = playout.play(start, seed);
    if let Some((timings, began)) = clock {
        let half = began.elapsed() / 2;
        let plies = moves.len() - start.moves().len();
        timings.iter_mut().for_each(|timing| timing.add(plies.div_ceil(2) as u64, half));
    }
    (outcome, moves)
}

/// What a finished game's engines said, if that is to be kept. `said` ends a side's transcript, and gives it if asked.
#[inline]
pub(super) fn transcript(
    shared: &Shared,
    game: &Game,
    outcome: Outcome,
    mut said: impl FnMut(usize, bool) -> Option<String>,
) -> Option<String> {
    // An engine that has been given up on has nothing new to say.
    let is_news = game.fault().is_none_or(|fault| !GivenUp::explains(fault));
    let wanted = shared.all_transcripts || (outcome.reason().is_fault() && is_news);
    let said = (0..2).filter_map(|side| said(side, wanted)).reduce(|black, white| black + "\n" + &white)?;
    let ending = game.fault().map(|fault| format!(": {fault}")).unwrap_or_default();
    Some(format!("{said}\n== {}\n{}{ending}\n", spaced(game.position().moves()), describe(outcome)))
}
