//! A network's games against itself, or against an opponent, as samples to train it on.

mod games_folder;
mod labels;
mod player;
mod samples;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use serde::Deserialize;

use crate::agents::Registry;
use crate::agents::network::{Driver, NetworkSearch, Next, PATIENCE, Pipeline, Slot, Stats, Tree};
use crate::arena::experiment::{one_board, seed_or_random, threads_or_cores};
use crate::arena::openings::{BookCache, OpeningSpec, Openings};
use crate::arena::referee::{BatchPlayer, Entrant, Player, State};
use crate::error::{Error, Result};
use crate::game::notation::replay;
use crate::game::{Cell, Position, Rules, Stream, action_count, mix, mix_text};
use crate::records::PartialRules;
use crate::sorting::Order;
use crate::units::{Count, grouped};
use games_folder::GamesFolder;
use player::{Exploration, SelfPlayer, TARGETS_AT_A_TIME};
use samples::{PlayedGame, ROWS_BYTES};

pub(crate) use samples::read_samples;
pub use samples::{Columns, Samples, StoredSamples};

const MAX_GAMES: u64 = 100_000_000;
/// Play stops unless this much memory is to be had, besides what the games will soon need.
const HEADROOM: usize = 128 << 20;

/// The games that are asked for. Each field is the keyword of `kinarow.self_play`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelfPlayRequest {
    #[serde(flatten, deserialize_with = "one_board")]
    pub(crate) board: PartialRules,
    /// With none, new games start for as long as any are asked for.
    pub(crate) games: Option<Count>,
    pub(crate) seed: Option<Count>,
    pub(crate) openings: Option<OpeningSpec>,
    /// In place of `openings`, the moves of each start.
    pub starts: Option<Vec<String>>,
    pub(crate) threads: Option<Count>,
    pub symmetries: bool,
    pub noise: Option<f64>,
    pub alpha: Option<f64>,
    pub temperature: Option<f64>,
    pub temperature_plies: Option<usize>,
    pub fast_sims: Option<u64>,
    pub fast_share: Option<f64>,
    /// A spec.
    pub opponent: Option<String>,
    pub out: Option<PathBuf>,
    pub force: bool,
}

enum Starts {
    Dealt(Openings),
    /// Shuffled, and played in turn.
    Listed(Vec<Vec<Cell>>),
}

impl Starts {
    fn new(request: &SelfPlayRequest, rules: Rules, seed: u64) -> Result<Self> {
        let Some(texts) = &request.starts else {
            let spec = request.openings.as_ref().unwrap_or(&OpeningSpec::Empty);
            return Openings::new(spec, None, rules, seed, &mut BookCache::default()).map(Self::Dealt);
        };
        let read = |text: &String| match request.board.position_after(text)? {
            start if start.outcome().is_none() => Ok(start.moves().to_vec()),
            _ => Err(Error::input("the game is already over: leave out its last move")),
        };
        let starts = texts
            .iter()
            .zip(0..)
            .map(|(text, index)| read(text).map_err(|error| error.at(format_args!("openings[{index}]"))));
        let mut starts = starts.collect::<Result<Vec<_>>>()?;
        let mut stream = Stream::new(seed);
        (1..starts.len()).rev().for_each(|last| starts.swap(last, stream.below(last + 1)));
        if starts.is_empty() {
            Err(Error::input("⟨openings⟩ is an empty list: give at least one start"))
        } else {
            Ok(Self::Listed(starts))
        }
    }

    /// The start of the game with this `index`, from 0.
    fn deal(&self, index: u64, position: &mut Position) -> Result<()> {
        match self {
            Self::Dealt(openings) => openings.deal(index, position),
            Self::Listed(starts) => replay(&starts[(index % starts.len() as u64) as usize], position),
        }
    }
}

/// Games in flight. Each depends only on the seed, its number and the network.
pub struct SelfPlay {
    search: NetworkSearch,
    exploration: Exploration,
    seed: u64,
    starts: Starts,
    opponent: Option<Arc<Entrant>>,
    all_symmetries: bool,
    folder: Option<GamesFolder>,
    pipeline: Pipeline<SelfPlayer>,
    /// The games in which the opponent is to move.
    #[allow(clippy::vec_box, reason = "a slot is large, and stays in its box as it is handed about")]
    waiting: Vec<Box<Slot<SelfPlayer>>>,
    /// Those that have not been taken yet, in the order of their ends.
    ended: VecDeque<Arc<PlayedGame>>,
    /// How many games have started and ended, and how many may start.
    started: u64,
    over: u64,
    limit: u64,
    /// How many ended games are being waited for.
    wanted: usize,
    /// Those of the games that have ended.
    untaken_targets: usize,
    /// After how many evaluations and games, together, memory is next looked at.
    next_look: u64,
}

impl SelfPlay {
    /// # Errors
    /// If a setting is bad, the opponent refuses the board, or the folder is taken.
    pub fn new(request: &SelfPlayRequest, search: NetworkSearch, registry: &Registry) -> Result<Self> {
        let rules = request.board.rules()?;
        search.check_board(rules)?;
        let seed = seed_or_random(request.seed);
        let opponent = request.opponent.as_ref().map(|spec| registry.single(spec)).transpose()?;
        let opponent = opponent.map(|factory| Arc::new(Entrant::from(factory)));
        if let Some(entrant) = &opponent
            && let Some(reason) = Player::built(entrant, &AtomicBool::new(false))?.refusal(rules, seed)
        {
            return Err(Error::input(format!("{} cannot play {rules}: {reason}", entrant.name)));
        }
        Ok(Self {
            search,
            exploration: Exploration::new(request, &search, rules)?,
            seed,
            starts: Starts::new(request, rules, seed)?,
            all_symmetries: request.symmetries,
            pipeline: Pipeline::new(search, rules, threads_or_cores(request.threads.or(Some(Count(1))))?)?,
            waiting: Vec::new(),
            ended: VecDeque::new(),
            started: 0,
            over: 0,
            limit: request.games.map_or(Ok(u64::MAX), |games| games.up_to(MAX_GAMES, "games"))?,
            wanted: 0,
            untaken_targets: 0,
            next_look: 256,
            folder: request
                .out
                .as_ref()
                .map(|out| GamesFolder::create(out, request.force, rules, opponent.as_deref()))
                .transpose()?,
            opponent,
        })
    }

    /// Has the [`Driver`] go on until so many games have ended. The network may have changed, so the cache is forgotten.
    ///
    /// # Errors
    /// If that is none, or too many.
    pub fn ask_for(&mut self, games: u64) -> Result<()> {
        self.wanted = Count(games).up_to(MAX_GAMES, "games")? as usize;
        self.pipeline.generation += 1;
        Ok(())
    }

    /// The samples of the games that were asked for, in the order of their numbers, and a warning if memory has run
    /// short before all were played.
    pub fn take(&mut self) -> (Samples, Option<String>) {
        let mut games = Vec::from_iter(self.ended.drain(..self.wanted.min(self.ended.len())));
        self.untaken_targets -= games.iter().map(|game| game.targets.len()).sum::<usize>();
        games.order_by_key(|game| game.number);
        let warning = (games.len() < self.wanted && self.over < self.limit).then(|| {
            let (played, wanted) = (grouped(games.len() as u64), grouped(self.wanted as u64));
            format!("memory ran short, so these are {played} of the {wanted} games: save them, and free them before playing more")
        });
        (Samples::of(self.pipeline.rules(), self.search.encoding, &games, self.all_symmetries), warning)
    }

    pub fn stats(&self) -> Stats {
        self.pipeline.stats
    }

    /// Sends a game to whoever it waits for, or keeps it if it is over.
    fn route(&mut self, mut slot: Box<Slot<SelfPlayer>>) -> Result<()> {
        if let Some(fault) = slot.client.game.fault() {
            self.over += 1;
            let number = slot.client.number;
            return Err(Error::failure(format!(
                "the opponent forfeited game {number}, which would teach nothing: {fault}"
            )));
        }
        match slot.client.game.state() {
            State::ToMove(_) if slot.client.start_search(&mut slot.tree, &self.search) => {
                self.pipeline.fresh.push(slot)
            }
            State::ToMove(_) => self.waiting.push(slot),
            State::Over(outcome) => {
                let game = Arc::new(slot.client.into_played(outcome));
                self.over += 1;
                self.untaken_targets += game.targets.len();
                self.ended.push_back(Arc::clone(&game));
                self.folder.iter_mut().for_each(|folder| folder.add(&game));
            }
        }
        Ok(())
    }

    /// Fills the free slots. Says whether it had time for all, as dealing an opening may be slow.
    fn start_games(&mut self) -> Result<bool> {
        let rules = self.pipeline.rules();
        let began = Instant::now();
        while self.started < self.limit.min(self.over + self.search.games_in_flight(rules) as u64) {
            let mut start = Position::new(rules);
            // Against an opponent, each start is played with both colours.
            self.starts.deal(self.started / if self.opponent.is_some() { 2 } else { 1 }, &mut start)?;
            self.started += 1;
            let seed = mix(mix_text(self.seed, "self-play"), self.started);
            let client =
                SelfPlayer::new(start, self.started, seed, self.exploration, self.opponent.is_some());
            self.route(Box::new(Slot { tree: Tree::new(rules), client }))?;
            if began.elapsed() > PATIENCE {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Has the opponent move in the games that wait for it. Says whether it had time for all.
    fn play_opponent(&mut self) -> Result<bool> {
        let Some(entrant) = self.opponent.clone().filter(|_| !self.waiting.is_empty()) else {
            return Ok(true);
        };
        let never = AtomicBool::new(false);
        let mut batch_player = BatchPlayer::new(&entrant)?;
        let mut player = Player::new(&entrant, &never);
        let began = Instant::now();
        while !self.waiting.is_empty() && began.elapsed() < PATIENCE {
            let first = self
                .waiting
                .len()
                .saturating_sub(batch_player.as_ref().map_or(1, |player| player.batch_size));
            let mut games =
                Vec::from_iter(self.waiting[first..].iter_mut().map(|slot| &mut *slot.client.game));
            let seeds = Vec::from_iter(games.iter().map(|game| game.answer_seed()));
            match &mut batch_player {
                Some(player) => player.take_turns(&mut games, &seeds)?,
                // One instance serves every game, so to it each move is a new one.
                None => {
                    player.take_turn(games[0], Some(seeds[0])).map_err(|error| entrant.failure(&error))?
                }
            }
            let routed =
                Vec::from_iter(self.waiting.split_off(first).into_iter().map(|slot| self.route(slot)));
            routed.into_iter().collect::<Result<()>>()?;
        }
        Ok(self.waiting.is_empty())
    }

    /// Whether there may be no room to play on and then hand the samples over. It looks only now and then.
    fn is_short_of_memory(&mut self) -> bool {
        let Stats { evaluations, .. } = self.pipeline.stats;
        if evaluations + self.over < self.next_look {
            return false;
        }
        let rules = self.pipeline.rules();
        let growth =
            self.search.games_in_flight(rules) * TARGETS_AT_A_TIME * action_count(rules) * size_of::<f32>();
        let needed = HEADROOM + growth + self.untaken_targets * ROWS_BYTES;
        let mut room = Vec::<u8>::new();
        let is_short = room.try_reserve_exact(needed).is_err();
        drop(std::hint::black_box(room));
        self.next_look = if is_short { 0 } else { evaluations + self.over + 256 };
        is_short
    }
}

impl Driver for SelfPlay {
    fn next_batch(&mut self) -> Result<Next> {
        while let Some(slot) = self.pipeline.finished.pop() {
            self.route(slot)?;
        }
        self.folder.iter_mut().try_for_each(GamesFolder::flush)?;
        if self.ended.len() >= self.wanted || self.is_short_of_memory() {
            return Ok(Next::Done);
        } else if !(self.start_games()? && self.play_opponent()?) {
            return Ok(Next::Busy);
        }
        // With nothing to search, every game may just have ended by the opponent's move.
        Ok(match self.pipeline.next()? {
            Next::Done if self.started < self.limit => Next::Busy,
            next => next,
        })
    }

    fn answer(&mut self, logits: &[f32], values: &[f32]) -> Result<()> {
        self.pipeline.answer(logits, values)
    }
}
