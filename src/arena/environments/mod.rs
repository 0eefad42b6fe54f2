//! Many games that a learner steps together, against an agent or against itself.

mod episodes;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::agents::{Agent, AgentError, Batch, BatchAgent, Registry};
use crate::arena::experiment::threads_or_cores;
use crate::arena::openings::{BookCache, OpeningSpec, Openings};
use crate::arena::referee::State;
use crate::error::{Error, Result};
use crate::game::{Encoder, Encoding, Observations, Planes};
use crate::game::{Position, Rules, Side, Stream, prefetch};
use crate::units::{Count, grouped};
use episodes::{Episode, Slice};

const MAX_ENVIRONMENTS: u64 = 1 << 20;
/// About what a game keeps besides its [`Episode`], and what each of its cells adds to that.
const HEAP_BYTES: [usize; 2] = [256, 8];
/// What the opponents of all the games may keep, in bytes.
const MEMORY: u64 = 8 << 30;
/// Work that took this long last time is worth starting threads for.
const WORTH_THREADS: Duration = Duration::from_millis(1);
/// How often a game may end before the learner's first move.
const MAX_FALSE_STARTS: usize = 1000;
const FALSE_STARTS: &str =
    "the opponent ends every game with its first move: choose another side, k or openings";

/// What environments are asked to be.
pub struct EnvSettings<'a> {
    pub rules: Rules,
    pub count: u64,
    pub encoding: Encoding,
    /// Without one, the learner plays both sides.
    pub opponent: Option<Opponent<'a>>,
    /// As for `--openings`.
    pub openings: &'a str,
    /// The learner's: `black`, `white` or `random`.
    pub side: &'a str,
    pub threads: Option<u64>,
}

/// Whom the learner plays. Only a built-in is ever called on another thread than the learner's.
pub enum Opponent<'a> {
    /// A spec.
    BuiltIn(&'a str),
    /// It makes an instance for each game.
    Own(&'a dyn Fn() -> Box<dyn Agent + Send>),
    Batched(Box<dyn BatchAgent + Send>),
}

/// When a new game takes the place of one that has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Autoreset {
    SameStep,
    /// That step takes no action in the game.
    NextStep,
    Disabled,
}

/// How a front cuts work short.
#[derive(Clone, Copy)]
pub struct Interruption<'a> {
    pub halt: &'a AtomicBool,
    /// Called before each opening is dealt, which may be slow. It may set `halt`.
    pub poll: &'a (dyn Fn() + Sync),
}

/// Each game depends only on its own seed and actions.
pub struct Environments {
    setup: Setup,
    slices: Vec<Slice>,
    count: usize,
    /// An opponent that answers all the games at once, in place of the slices' own.
    batched: Option<Box<dyn BatchAgent + Send>>,
    may_use_threads: bool,
    /// The time that the slices have lately taken together, at most. It starts high if there is an opponent.
    took: Duration,
}

/// What a step leaves, game by game.
pub struct Step {
    pub seen: Observations,
    /// For the side that acted.
    pub rewards: Vec<f32>,
    pub ended: Vec<bool>,
    /// The last positions of the games that new ones have replaced.
    pub replaced: Observations,
    encoder: Encoder,
}

struct Setup {
    rules: Rules,
    encoding: Encoding,
    openings: Openings,
    side: Option<Side>,
}

impl Environments {
    /// The games begin at [`reset`](Self::reset).
    ///
    /// # Errors
    /// If a setting is bad, the opponent refuses the board, or the games do not fit in memory.
    pub fn new(settings: EnvSettings<'_>) -> Result<Self> {
        let EnvSettings { rules, count, encoding, opponent, openings, side, threads } = settings;
        let count = Count(count).up_to(MAX_ENVIRONMENTS, "num_envs")? as usize;
        let openings: OpeningSpec = openings.parse().map_err(Error::input)?;
        let setup = Setup {
            rules,
            encoding,
            openings: Openings::new(&openings, None, rules, 0, &mut BookCache::default())?,
            side: match Side::BOTH.into_iter().find(|other| other.name() == side) {
                None if side != "random" => {
                    return Err(Error::input(format!("{side:?} is not a side: use black, white or random")));
                }
                side => side,
            },
        };
        let (built_in, own, batched) = match opponent {
            Some(Opponent::BuiltIn(spec)) => (Some(Registry::default().single(spec)?), None, None),
            Some(Opponent::Own(make)) => (None, Some(make), None),
            Some(Opponent::Batched(agent)) => (None, None, Some(agent)),
            None => (None, None, None),
        };
        let opponent_bytes = built_in.as_ref().map_or(0, |factory| factory.game_bytes(false));
        check_memory(&setup, count, opponent_bytes)?;
        let build = || {
            let mut agent = built_in.as_ref().map_or_else(
                || Ok(own.expect("there is an opponent")()),
                |factory| factory.build_portable(),
            )?;
            let name = built_in.as_ref().map_or("the opponent", |factory| &factory.name);
            let refusal = |error| Error::input(format!("{name} cannot play {rules}: {error}"));
            agent.new_game(rules, 0).map_err(refusal).map(|()| agent)
        };
        let threads = if built_in.is_some() { threads_or_cores(threads.map(Count))? } else { 1 };
        let share = count.div_ceil(threads);
        let slice = |first: usize| {
            let games = share.min(count - first);
            let instances =
                if own.is_some() || opponent_bytes > 0 { games } else { built_in.is_some().into() };
            Ok(Slice::new(rules, first, games, (0..instances).map(|_| build()).collect::<Result<_>>()?))
        };
        Ok(Self {
            slices: (0..count).step_by(share).map(slice).collect::<Result<_>>()?,
            setup,
            count,
            batched,
            may_use_threads: built_in.is_some(),
            took: if built_in.is_some() { 100 * WORTH_THREADS } else { Duration::ZERO },
        })
    }

    /// Whether a built-in may think long enough to be worth threads, and interrupting.
    pub fn is_slow(&self) -> bool {
        self.may_use_threads && self.took >= WORTH_THREADS
    }

    /// The position of each game.
    pub fn positions(&self) -> impl Iterator<Item = &Position> {
        self.slices.iter().flat_map(|slice| &slice.episodes).map(|episode| episode.game.position())
    }

    /// Starts afresh each game that `mask` does not leave out. One that has no seed goes on with its random numbers.
    ///
    /// # Errors
    /// If no opening can be found, every game ends before the learner has moved, or `halt` is set. The games must
    /// then be reset.
    pub fn reset(
        &mut self,
        seeds: &[Option<u64>],
        mask: &[bool],
        interruption: Interruption<'_>,
    ) -> Result<Observations> {
        let step = self.for_each(|slice, setup, index, _| {
            if mask.get(slice.first + index) == Some(&false) {
                return Ok(());
            }
            if let Some(&Some(seed)) = seeds.get(slice.first + index) {
                slice.episodes[index].stream = Stream::new(seed);
            }
            slice.restart(setup, index, interruption)
        })?;
        Ok(self.open_in_batches(step, interruption)?.seen)
    }

    /// Plays an action in each game, and the opponent's reply. An illegal action loses.
    ///
    /// # Errors
    /// If there is not one action for each game, if a game is over and is not to be reset, if the opponent fails, or as for
    /// [`reset`](Self::reset).
    pub fn step(
        &mut self,
        actions: &[i64],
        autoreset: Autoreset,
        interruption: Interruption<'_>,
    ) -> Result<Step> {
        if actions.len() != self.count {
            let given = actions.len();
            let games = self.count;
            return Err(Error::input(format!("there are {given} actions for {games} games: give one each")));
        }
        let is_batched = self.batched.is_some();
        if is_batched {
            let episodes = self.slices[0].episodes.iter_mut();
            episodes.zip(actions).try_for_each(|(episode, &action)| episode.act(action, autoreset))?;
            self.reply_in_batches()?;
        }
        let step = self.for_each(|slice, setup, index, step| {
            if !is_batched {
                slice.episodes[index].act(actions[slice.first + index], autoreset)?;
                slice.reply(index, interruption.halt)?;
            }
            let Episode { game, learner, has_ended, .. } = &mut slice.episodes[index];
            let is_due_to_restart = *has_ended;
            let outcome = match game.state() {
                State::Over(outcome) if !is_due_to_restart => Some(outcome),
                _ => None,
            };
            *has_ended = outcome.is_some();
            step.rewards.push(outcome.map_or(0, |outcome| outcome.reward(*learner)).into());
            step.ended.push(outcome.is_some());
            if autoreset == Autoreset::SameStep && outcome.is_some() {
                step.encoder.encode_position(game.position(), &mut step.replaced.push());
            } else if !is_due_to_restart {
                return Ok(());
            }
            slice.restart(setup, index, interruption)
        })?;
        self.open_in_batches(step, interruption)
    }

    /// Has a batched opponent move wherever it is its turn, and gives the numbers of those games.
    fn reply_in_batches(&mut self) -> Result<Vec<usize>> {
        let Some(agent) = &mut self.batched else { return Ok(Vec::new()) };
        let episodes = self.slices[0].episodes.iter_mut().enumerate();
        let mut waiting = Vec::from_iter(episodes.filter(|(_, episode)| episode.awaits_opponent()));
        for some in waiting.chunks_mut(agent.batch_size().max(1)) {
            let positions = Vec::from_iter(some.iter().map(|(_, episode)| episode.game.position()));
            let seeds = Vec::from_iter(some.iter().map(|(_, episode)| episode.game.answer_seed()));
            let answers = Batch::new(&positions, &seeds).ask(agent.as_mut()).map_err(opponent_failure)?;
            some.iter_mut().zip(answers).try_for_each(|((_, episode), answer)| episode.take_reply(answer))?;
        }
        Ok(waiting.into_iter().map(|(index, _)| index).collect())
    }

    /// Has a batched opponent begin the new games that it is to begin, and gives the `step` as it is after that.
    fn open_in_batches(&mut self, step: Step, interruption: Interruption<'_>) -> Result<Step> {
        for false_starts in 0..MAX_FALSE_STARTS {
            let opened = self.reply_in_batches()?;
            if opened.is_empty() && false_starts == 0 {
                return Ok(step);
            } else if opened.is_empty() {
                return Ok(Step { seen: self.for_each(|_, _, _, _| Ok(()))?.seen, ..step });
            }
            let slice = &mut self.slices[0];
            for index in opened {
                if let State::Over(_) = slice.episodes[index].game.state() {
                    slice.restart(&self.setup, index, interruption)?;
                }
            }
        }
        Err(Error::input(FALSE_STARTS))
    }

    /// Does some work on each game, and observes it while it is in the cache.
    fn for_each(
        &mut self,
        work: impl Fn(&mut Slice, &Setup, usize, &mut Step) -> Result<()> + Sync,
    ) -> Result<Step> {
        let setup = &self.setup;
        let of_slices = |slices: &mut [Slice]| -> Result<(Step, Duration)> {
            let room = slices.iter().map(|slice| slice.episodes.len()).sum();
            let mut step = Step::with_room(setup, room)?;
            let mut seen = Observations::blank(setup.encoding, setup.rules, room, Planes::default())?;
            let mut rows = seen.rows();
            let began = Instant::now();
            for slice in slices {
                for (index, mut row) in (0..slice.episodes.len()).zip(&mut rows) {
                    // A thousand games do not fit in the cache.
                    slice.episodes.get(index + 2).inspect(|later| prefetch(later.game.position()));
                    slice.episodes.get(index + 2).inspect(|&later| prefetch(later));
                    slice.episodes.get(index + 1).inspect(|next| next.game.position().prefetch());
                    work(slice, setup, index, &mut step)?;
                    step.encoder.encode_position(slice.episodes[index].game.position(), &mut row);
                }
            }
            drop(rows);
            Ok((Step { seen, ..step }, began.elapsed()))
        };
        let shared = if self.is_slow() { 1 } else { self.slices.len() };
        let (own, others) = self.slices.split_at_mut(shared);
        let (step, took) = std::thread::scope(|scope| {
            let threads = Vec::from_iter(others.chunks_mut(1).map(|one| scope.spawn(|| of_slices(one))));
            threads.into_iter().try_fold(of_slices(own)?, |(mut step, took), thread| {
                let (part, spent) = thread.join().expect("built-ins do not panic")?;
                step.append(&part);
                Ok::<_, Error>((step, took + spent))
            })
        })?;
        self.took = took.max(self.took * 7 / 8);
        Ok(step)
    }
}

impl Step {
    fn with_room(&Setup { rules, encoding, .. }: &Setup, count: usize) -> Result<Self> {
        let none = || Observations::blank(encoding, rules, 0, Planes::default());
        Ok(Self {
            seen: none()?,
            rewards: Vec::with_capacity(count),
            ended: Vec::with_capacity(count),
            replaced: none()?,
            encoder: Encoder::new(encoding, rules),
        })
    }

    fn append(&mut self, other: &Self) {
        self.seen.append(&other.seen);
        self.rewards.extend(&other.rewards);
        self.ended.extend(&other.ended);
        self.replaced.append(&other.replaced);
    }
}

/// Refuses games that would not fit. An allocation that fails later would end the whole process.
fn check_memory(Setup { rules, encoding, .. }: &Setup, count: usize, opponent_bytes: u64) -> Result<()> {
    let gigabytes = |bytes: u64| bytes as f64 / (1 << 30) as f64;
    let for_opponents = opponent_bytes * count as u64;
    if for_opponents > MEMORY {
        let gb = gigabytes(for_opponents);
        return Err(Error::input(format!(
            "the opponents would take {gb:.0} GB: use fewer games, or fewer nodes"
        )));
    }
    // The learner holds one step's planes while the next are made.
    let for_a_cell =
        HEAP_BYTES[1] + 2 * encoding.planes() * if encoding.as_bytes { 1 } else { size_of::<f32>() };
    let bytes =
        for_opponents + (count * (size_of::<Episode>() + HEAP_BYTES[0] + rules.area() * for_a_cell)) as u64;
    let mut trial = Vec::<u8>::new();
    let fits = trial.try_reserve_exact(bytes as usize).is_ok();
    drop(std::hint::black_box(trial));
    if !fits {
        let (games, gb) = (grouped(count as u64), gigabytes(bytes));
        return Err(Error::input(format!(
            "{games} games take {gb:.1} GB, which do not fit in memory: use fewer"
        )));
    }
    Ok(())
}

fn opponent_failure(error: AgentError) -> Error {
    Error::failure(error).at("the opponent")
}
