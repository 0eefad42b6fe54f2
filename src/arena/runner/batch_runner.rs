//! Plays a run that has a batch agent, with many games in flight.
//!
//! Each game is in a slot. The calling thread queues the slots that wait for each batch agent, and asks it when a
//! queue is full. It plays `random` itself. Any other agent's turn goes to a helper thread, always the same one for
//! a slot, since that thread holds the slot's instance of the agent.

use std::collections::{BTreeMap, HashMap};
use std::iter::{Flatten, Peekable};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::chunk::{Chunk, GameDetails};
use super::threads::{TICK, Threads};
use super::worker::{Opening, TIMED_EVERY, transcript};
use super::{Driver, Shared};
use crate::arena::experiment::{Experiment, ScheduledGame};
use crate::arena::referee::{BatchPlayer, Conditions, Entrant, Game, Player, State};
use crate::error::Result;
use crate::game::Position;

/// What the agents of all the games in flight may keep, in bytes.
const MEMORY: u64 = 1 << 30;
const MAX_SLOTS: usize = 1 << 16;
/// No game starts more than this many times the slots ahead of the ledger. This bounds memory.
const LEAD: u64 = 32;
/// How long a helper may keep slots that it has done with, so as to send many back at once.
const HOLD: Duration = Duration::from_millis(1);

struct GameSlot {
    number: usize,
    /// The game's place in the schedule.
    index: u64,
    scheduled: ScheduledGame,
    /// The entrants that play black and white.
    colours: [usize; 2],
    game: Game,
    began: Instant,
    /// Whether a helper has yet to collect its engines' transcripts.
    has_engine: bool,
    transcript: Option<String>,
}

/// Boxed, since a game is large and moves from queue to queue.
type SlotList = Vec<Box<GameSlot>>;

/// Where an entrant's moves are made.
enum Seat<'a> {
    Batch(BatchPlayer),
    Inline(Player<'a>),
    Helper,
}

pub(super) struct BatchRunner<'a> {
    shared: &'a Shared,
    unplayed: Peekable<Flatten<std::vec::IntoIter<Range<u64>>>>,
    openings: Vec<Opening>,
    seats: Vec<Seat<'a>>,
    /// The numbers of the slots that have not been needed yet.
    unused: Range<usize>,
    free: SlotList,
    /// By entrant and board.
    queues: BTreeMap<(usize, usize), SlotList>,
    /// For each helper, the way to it and the slots about to go.
    outboxes: Vec<(Sender<SlotList>, SlotList)>,
    helpers: Threads<SlotList>,
    /// How many slots the helpers have.
    away: usize,
}

impl<'a> BatchRunner<'a> {
    pub fn new(shared: &'a Arc<Shared>, gaps: Vec<Range<u64>>, threads: usize) -> Result<Self> {
        let experiment = &shared.experiment;
        let seat = |entrant: &Arc<Entrant>| {
            Ok(match BatchPlayer::new(entrant)? {
                Some(player) => Seat::Batch(player),
                None if entrant.is_uniform() => Seat::Inline(Player::new(entrant, &shared.dispatcher.halt)),
                None => Seat::Helper,
            })
        };
        let seats = experiment.entrants.iter().map(seat).collect::<Result<Vec<_>>>()?;
        let (senders, inboxes): (Vec<_>, Vec<_>) =
            (0..threads).map(|_| mpsc::channel()).map(|(sender, inbox)| (sender, Mutex::new(inbox))).unzip();
        let for_helpers = Arc::clone(shared);
        let helpers = Threads::spawn(threads, &experiment.entrants, move |thread, send| {
            help(&for_helpers, &inboxes[thread].lock().expect("it has one user"), send)
        })?;
        Ok(Self {
            shared,
            unplayed: gaps.into_iter().flatten().peekable(),
            openings: experiment.boards.iter().map(|board| Opening::new(board.rules)).collect(),
            unused: 0..slots(experiment, &seats, threads),
            seats,
            free: Vec::new(),
            queues: BTreeMap::new(),
            outboxes: senders.into_iter().map(|sender| (sender, Vec::new())).collect(),
            helpers,
            away: 0,
        })
    }

    /// Starts games in the free slots. Says whether it had time for all, as dealing an opening may be slow.
    fn start_games(&mut self, counted: u64, finished: &mut Vec<Chunk>) -> Result<bool> {
        let experiment = &self.shared.experiment;
        let began = Instant::now();
        let horizon = counted + LEAD * self.unused.end.max(256) as u64;
        while !(self.free.is_empty() && self.unused.is_empty())
            && let Some(index) = self.unplayed.next_if(|&index| index < horizon)
        {
            let scheduled = experiment.slot(index);
            let now = Instant::now();
            let pairing = &experiment.pairings[scheduled.pairing];
            let start = self.openings[pairing.board].deal(experiment, scheduled)?;
            let colours = pairing.colours(scheduled.leg);
            let has_helper = colours.iter().any(|&entrant| matches!(self.seats[entrant], Seat::Helper));
            let timed = has_helper || scheduled.pair.is_multiple_of(TIMED_EVERY);
            let mut slot = self
                .free
                .pop()
                .unwrap_or_else(|| GameSlot::new(self.unused.next().unwrap_or(0), scheduled, start));
            slot.game.restart(
                start,
                Conditions {
                    timed,
                    interleaved: true,
                    annotated: self.shared.annotated,
                    logged: self.shared.all_transcripts,
                    ..experiment.conditions(scheduled)
                },
            );
            slot.index = index;
            slot.scheduled = scheduled;
            slot.colours = colours;
            slot.began = now;
            slot.has_engine = colours.iter().any(|&entrant| experiment.entrants[entrant].is_engine());
            self.route(slot, finished)?;
            if now - began > TICK {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Sends a slot to whoever it waits for, or finishes its game.
    fn route(&mut self, mut slot: Box<GameSlot>, finished: &mut Vec<Chunk>) -> Result<()> {
        while let State::ToMove(side) = slot.game.state() {
            let entrant = slot.colours[side.index()];
            match &mut self.seats[entrant] {
                Seat::Inline(player) => player.play_on(&mut slot.game)?,
                Seat::Batch(_) => {
                    let board = self.shared.experiment.pairings[slot.scheduled.pairing].board;
                    self.queues.entry((entrant, board)).or_default().push(slot);
                    return Ok(());
                }
                Seat::Helper => break,
            }
        }
        match slot.game.state() {
            State::Over(outcome) if !slot.has_engine => {
                let mut chunk = Chunk { start: slot.index, took: slot.began.elapsed(), ..Chunk::default() };
                let details = GameDetails::of(
                    &slot.game,
                    &self.shared.experiment,
                    slot.scheduled,
                    slot.transcript.take(),
                );
                let moves = slot.game.position().moves();
                chunk.push(
                    slot.scheduled,
                    (outcome, slot.game.opening_plies(), moves),
                    Some(GameDetails::with_moves(details, moves)),
                    self.shared.row_format(slot.scheduled),
                );
                finished.push(chunk);
                self.free.push(slot);
            }
            _ => {
                let helper = slot.number % self.outboxes.len();
                self.outboxes[helper].1.push(slot);
                self.away += 1;
            }
        }
        Ok(())
    }

    /// Sends off the slots for helpers, and takes in any that come back within `patience`. Says whether any did.
    fn exchange(&mut self, patience: Duration, finished: &mut Vec<Chunk>) -> Result<bool> {
        for (sender, slots) in self.outboxes.iter_mut().filter(|(_, slots)| !slots.is_empty()) {
            // A helper that has gone has sent its error.
            let _ = sender.send(std::mem::take(slots));
        }
        let mut back = Vec::new();
        let any = self.away > 0 && self.helpers.receive(patience, &mut back)?;
        self.away -= back.iter().map(Vec::len).sum::<usize>();
        back.into_iter().flatten().try_for_each(|slot| self.route(slot, finished)).map(|()| any)
    }

    /// The queue to answer next, and whether it fills a batch.
    fn longest_queue(&self) -> Option<(bool, (usize, usize))> {
        let fills = |entrant: usize, slots: usize| matches!(&self.seats[entrant], Seat::Batch(player) if slots >= player.batch_size);
        let queues = self.queues.iter().filter(|(_, slots)| !slots.is_empty());
        let longest = queues.map(|(&key, slots)| (fills(key.0, slots.len()), slots.len(), key)).max();
        longest.map(|(is_full, _, key)| (is_full, key))
    }

    fn answer(&mut self, key: (usize, usize), finished: &mut Vec<Chunk>) -> Result<()> {
        let (Seat::Batch(player), Some(queue)) = (&mut self.seats[key.0], self.queues.get_mut(&key)) else {
            unreachable!("only batch agents have queues")
        };
        let mut slots = Vec::from_iter(queue.drain(..queue.len().min(player.batch_size)));
        let seeds = Vec::from_iter(slots.iter().map(|slot| slot.game.answer_seed()));
        player.take_turns(&mut Vec::from_iter(slots.iter_mut().map(|slot| &mut slot.game)), &seeds)?;
        slots.into_iter().try_for_each(|slot| self.route(slot, finished))
    }
}

impl Driver for BatchRunner<'_> {
    fn advance(&mut self, counted: u64, finished: &mut Vec<Chunk>) -> Result<()> {
        let has_games = self.start_games(counted, finished)?;
        let has_news = self.exchange(Duration::ZERO, finished)?;
        match self.longest_queue() {
            Some((true, key)) => self.answer(key, finished),
            // A batch that is not full is worth a wait for more slots, but not a long one.
            _ if !has_games || has_news || self.exchange(TICK, finished)? => Ok(()),
            Some((false, key)) => self.answer(key, finished),
            None => {
                // With no game in flight, the ledger is waiting for a forfeit that is being held.
                std::thread::sleep(if finished.is_empty() && self.away == 0 { TICK } else { Duration::ZERO });
                Ok(())
            }
        }
    }

    fn wind_down(&mut self) -> Vec<Chunk> {
        self.outboxes.clear();
        self.helpers.wind_down();
        Vec::new()
    }
}

impl GameSlot {
    fn new(number: usize, scheduled: ScheduledGame, start: &Position) -> Box<Self> {
        let game = Game::new(start.clone(), Conditions::default());
        let began = Instant::now();
        Box::new(Self {
            number,
            index: 0,
            scheduled,
            colours: [0; 2],
            game,
            began,
            has_engine: false,
            transcript: None,
        })
    }
}

/// Enough slots for some queue always to be full, as far as memory allows.
fn slots(experiment: &Experiment, seats: &[Seat<'_>], threads: usize) -> usize {
    let mut wanted = 0_usize;
    let mut bytes = None;
    for (entrant, seat) in experiment.entrants.iter().zip(seats) {
        match seat {
            // An engine is a process for each game in flight.
            _ if entrant.is_engine() => return threads,
            Seat::Batch(player) => wanted = wanted.saturating_add(player.batch_size),
            Seat::Helper => bytes = bytes.max(Some(entrant.game_bytes())),
            Seat::Inline(_) => {}
        }
    }
    let wanted = wanted.saturating_mul(experiment.boards.len()).min(MAX_SLOTS);
    // Twice as many let the helpers work on one half while the other is in a batch.
    bytes.map_or(wanted, |bytes| (2 * wanted).min((MEMORY / (2 * bytes).max(1)) as usize).max(threads))
}

/// A helper's instances of the agents.
struct Players<'a> {
    shared: &'a Shared,
    /// By entrant and slot. An agent that keeps nothing between moves has one instance, under no slot.
    seated: HashMap<(usize, Option<usize>), Player<'a>>,
    /// By entrant, those that no game has.
    idle: Vec<Vec<Player<'a>>>,
    keeps_state: Vec<bool>,
    /// The entrants of each slot's latest game.
    colours: HashMap<usize, [usize; 2]>,
}

impl<'a> Players<'a> {
    fn of(&mut self, slot: &GameSlot, entrant: usize) -> &mut Player<'a> {
        let earlier = self.colours.insert(slot.number, slot.colours).into_iter().flatten();
        for gone in earlier.filter(|entrant| !slot.colours.contains(entrant)) {
            self.idle[gone].extend(self.seated.remove(&(gone, Some(slot.number))));
        }
        let Shared { experiment, dispatcher, .. } = self.shared;
        self.seated.entry((entrant, self.keeps_state[entrant].then_some(slot.number))).or_insert_with(|| {
            self.idle[entrant]
                .pop()
                .unwrap_or_else(|| Player::new(&experiment.entrants[entrant], &dispatcher.halt))
        })
    }
}

/// A helper's life: it plays each slot on until a batch agent is to move, or the game is over.
fn help(shared: &Shared, inbox: &Receiver<SlotList>, send: &dyn Fn(SlotList)) -> Result<()> {
    let entrants = &shared.experiment.entrants;
    let mut players = Players {
        shared,
        seated: HashMap::new(),
        idle: entrants.iter().map(|_| Vec::new()).collect(),
        keeps_state: entrants.iter().map(|entrant| entrant.game_bytes() > 0).collect(),
        colours: HashMap::new(),
    };
    for slots in inbox {
        let mut done = Vec::new();
        let mut since = Instant::now();
        for mut slot in slots {
            while let State::ToMove(side) = slot.game.state()
                && !entrants[slot.colours[side.index()]].is_batched()
            {
                players.of(&slot, slot.colours[side.index()]).play_on(&mut slot.game)?;
            }
            if let (State::Over(outcome), true) = (slot.game.state(), slot.has_engine) {
                let said =
                    |side: usize, wanted| players.of(&slot, slot.colours[side]).take_transcript(wanted);
                slot.transcript = transcript(shared, &slot.game, outcome, said);
                slot.has_engine = false;
            }
            done.push(slot);
            if since.elapsed() > HOLD {
                send(std::mem::take(&mut done));
                since = Instant::now();
            }
        }
        send(done);
    }
    Ok(())
}
