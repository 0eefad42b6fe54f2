//! One thread's share of a run, and the batches of games that it hands back.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::dispatch::Dispatcher;
use crate::board::{Cell, MAX_CELLS, Outcome, Playout, Position, Reason};
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Pairing, Slot};
use crate::formats::{RowFormat, describe, spaced};
use crate::referee::{Conditions, Game, Player, Timing, play_out};
use crate::standings::{GameSummary, SAMPLES};

/// Reading the clock costs more than a fast move does, so fast pairings time one pair in this many.
const TIMED_EVERY: u64 = 64;
/// A pairing whose last game took this long times every move.
const SLOW_GAME: Duration = Duration::from_micros(200);
/// A batch that has run this long gives the rest of its games back.
const OVERDUE: Duration = Duration::from_millis(100);

pub(super) struct Worker<'a> {
    experiment: &'a Experiment,
    dispatcher: &'a Dispatcher,
    /// For each pairing and leg, if rows are wanted. A row takes about as long to format as a random game
    /// to play, so on the one thread that writes them they would cap the speed of a whole run.
    formats: Option<&'a [[RowFormat; 2]]>,
    all_transcripts: bool,
    players: Vec<Player<'a>>,
    boards: Vec<BoardState>,
    paces: Vec<Pace>,
}

/// What a thread keeps for one board from game to game.
struct BoardState {
    /// The opening of pair number `dealt`.
    start: Position,
    dealt: Option<u64>,
    game: Game,
    playout: Playout,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// Both agents are `random`, so the playout kernel plays the whole game.
    Kernel,
    Fast,
    Slow,
}

impl<'a> Worker<'a> {
    pub fn new(
        experiment: &'a Experiment,
        dispatcher: &'a Dispatcher,
        formats: Option<&'a [[RowFormat; 2]]>,
        all_transcripts: bool,
    ) -> Self {
        let new_board = |rules| {
            let start = Position::new(rules);
            BoardState {
                game: Game::new(start.clone(), Conditions::default()),
                start,
                dealt: None,
                playout: Playout::new(rules),
            }
        };
        let pace = |pairing| {
            let plain = experiment
                .seated(pairing)
                .iter()
                .all(|entrant| entrant.is_uniform() && !entrant.clock.is_set());
            if plain && experiment.max_plies.is_none() { Pace::Kernel } else { Pace::Slow }
        };
        Self {
            experiment,
            dispatcher,
            formats,
            all_transcripts,
            players: experiment
                .entrants
                .iter()
                .map(|entrant| Player::new(entrant, &dispatcher.halt))
                .collect(),
            boards: experiment.boards.iter().map(|board| new_board(board.rules)).collect(),
            paces: experiment.pairings.iter().map(pace).collect(),
        }
    }

    /// Plays `games` into `batch`, or as many whole pairs of them as it can.
    pub fn play(&mut self, games: Range<u64>, batch: &mut Batch) -> Result<()> {
        let began = Instant::now();
        let (mut slot, mut result) = (self.experiment.slot(games.start), Ok(()));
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
            result = self.play_game(slot, timed, batch);
            if result.is_ok() && now.is_some_and(|now| self.is_lost_to_suspension(batch, now)) {
                batch.truncate(batch.games.len() - 1);
                result = self.play_game(slot, timed, batch);
            }
            if result.is_err() {
                batch.truncate(batch.games.len() / 2 * 2);
                break;
            }
            if let Some(now) = now.filter(|_| timed) {
                self.note_cost(slot.pairing, now.elapsed());
            }
            slot = slot.next();
        }
        batch.took = began.elapsed();
        result
    }

    /// Whether the batch's last game was lost on time, and the run was suspended after it `began`. Such a game
    /// is played again, but only once, so that a machine which keeps stalling still ends its run.
    #[inline]
    fn is_lost_to_suspension(&self, batch: &Batch, began: Instant) -> bool {
        batch.games.last().is_some_and(|game| game.outcome.reason() == Reason::Timeout)
            && self.dispatcher.heartbeat.beat() > began
    }

    fn note_cost(&mut self, pairing: usize, cost: Duration) {
        self.dispatcher.record_cost(pairing, cost);
        if self.paces[pairing] != Pace::Kernel {
            self.paces[pairing] = if cost >= SLOW_GAME { Pace::Slow } else { Pace::Fast };
        }
    }

    #[inline]
    fn play_game(&mut self, slot: Slot, timed: bool, batch: &mut Batch) -> Result<()> {
        let pairing: &Pairing = &self.experiment.pairings[slot.pairing];
        let board = &mut self.boards[pairing.board];
        if board.dealt != Some(slot.pair) {
            self.experiment.boards[pairing.board].openings.deal(slot.pair, &mut board.start)?;
            board.dealt = Some(slot.pair);
        }
        let (seed, opening_plies) = (pairing.seed(slot.game()), board.start.moves().len());
        let mut details = GameDetails { offset: batch.games.len(), ..GameDetails::default() };
        let (outcome, moves) = if self.paces[slot.pairing] == Pace::Kernel {
            board.run_kernel(seed, timed.then_some(&mut details.timings))
        } else {
            let seats = [pairing.seats[slot.leg], pairing.seats[1 - slot.leg]];
            let players = self.players.get_disjoint_mut(seats).expect("a pairing has two entrants");
            let (game, clocks) = (&mut board.game, players.each_ref().map(|player| player.entrant.clock));
            game.restart(
                &board.start,
                Conditions { seed, clocks, max_plies: self.experiment.max_plies, timed },
            );
            let outcome =
                play_out(game, players)?.ok_or_else(|| Error::failure("an agent interrupted the run"))?;
            (details.timings, details.fault) = (game.timings, game.fault().map(str::to_owned));
            let wanted = self.all_transcripts || outcome.reason().is_fault();
            if let Some(said) = seats
                .iter()
                .filter_map(|&seat| self.players[seat].take_transcript(wanted))
                .reduce(|a, b| a + "\n" + &b)
            {
                let ending = details.fault.as_ref().map(|fault| format!(": {fault}")).unwrap_or_default();
                details.transcript = Some(format!(
                    "{said}\n== {}\n{}{ending}\n",
                    spaced(game.position().moves()),
                    describe(outcome)
                ));
            }
            (outcome, game.position().moves())
        };

        batch.games.push(GameSummary::new(outcome, opening_plies, moves));
        if let Some(formats) = self.formats {
            formats[slot.pairing][slot.leg].write(
                &mut batch.rows,
                slot.game(),
                outcome,
                opening_plies,
                moves,
            );
        }
        details.moves = (slot.game() <= SAMPLES as u64).then(|| spaced(moves));
        if timed || details.fault.is_some() || details.moves.is_some() || details.transcript.is_some() {
            batch.details.push(details);
        }
        Ok(())
    }
}

impl BoardState {
    /// Plays a game with the kernel, and shares its time out among the moves if asked.
    #[inline]
    fn run_kernel(&mut self, seed: u64, timings: Option<&mut [Timing; 2]>) -> (Outcome, &[Cell]) {
        let clock = timings.map(|timings| (timings, Instant::now()));
        let (outcome, moves) = self.playout.play(&self.start, seed);
        if let Some((timings, began)) = clock {
            let (half, plies) = (began.elapsed() / 2, moves.len() - self.start.moves().len());
            timings.iter_mut().for_each(|timing| timing.add(plies.div_ceil(2) as u64, half));
        }
        (outcome, moves)
    }
}

/// Consecutive games of the schedule: whole pairs, or a single game.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Batch {
    /// The schedule index of the first game.
    pub start: u64,
    pub games: Vec<GameSummary>,
    /// For the few games that have any, in order.
    pub details: Vec<GameDetails>,
    /// The games as rows of `games.csv`, if they are wanted.
    #[serde(with = "as_text")]
    pub rows: Vec<u8>,
    pub took: Duration,
}

impl Batch {
    pub fn end(&self) -> u64 {
        self.start + self.games.len() as u64
    }

    /// Whether a stored batch is one that a thread could have played.
    pub fn is_well_formed(&self) -> bool {
        let whole_pairs =
            self.start.is_multiple_of(2) && self.games.len().is_multiple_of(2) && !self.games.is_empty();
        let sound =
            |game: &GameSummary| game.opening_plies <= game.plies && usize::from(game.plies) <= MAX_CELLS;
        let belongs = |details: &GameDetails| {
            let timed_moves = details.timings[0].moves.max(details.timings[1].moves);
            self.games.get(details.offset).is_some_and(|game| timed_moves <= u64::from(game.plies) + 1)
        };
        (whole_pairs || self.games.len() == 1)
            && self.games.iter().all(sound)
            && self.details.iter().all(belongs)
    }

    /// The rows of the first `games` games.
    pub fn rows_of(&self, games: usize) -> &[u8] {
        if games == self.games.len() {
            return &self.rows;
        }
        &self.rows[..self.rows.split_inclusive(|&byte| byte == b'\n').take(games).map(<[u8]>::len).sum()]
    }

    /// Keeps only the first `games` games.
    pub fn truncate(&mut self, games: usize) {
        self.rows.truncate(self.rows_of(games).len());
        self.games.truncate(games);
        self.details.retain(|details| details.offset < games);
    }

    /// Adds the batch that follows this one.
    pub fn append(&mut self, next: Self) {
        let shift =
            |details: GameDetails| GameDetails { offset: details.offset + self.games.len(), ..details };
        self.details.extend(next.details.into_iter().map(shift));
        self.games.extend(next.games);
        self.rows.extend(next.rows);
        self.took += next.took;
    }
}

/// What only some games carry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GameDetails {
    /// The game's place in its batch.
    pub offset: usize,
    /// Black's and white's, if the moves were timed.
    pub timings: [Timing; 2],
    pub fault: Option<String>,
    /// The moves, if the game is to be a sample.
    pub moves: Option<String>,
    /// What engines said, if that is to be kept.
    pub transcript: Option<String>,
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&String::from_utf8_lossy(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        String::deserialize(deserializer).map(String::into_bytes)
    }
}
