//! Many games that a learner steps together, against a built-in agent or against itself.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::agents::{Agent, AgentError, AgentFactory, Registry};
use crate::arena::experiment::threads_or_cores;
use crate::arena::openings::{BookCache, OpeningSpec, Openings};
use crate::arena::referee::{Conditions, Game, State};
use crate::error::{Error, Result};
use crate::game::{Encoder, Encoding, Observations, Planes, cell_at, cell_of};
use crate::game::{Position, Rules, Side, Stream, entropy, prefetch};
use crate::units::Count;

const MAX_ENVIRONMENTS: u64 = 1 << 20;
/// What the opponents of all the games may keep, in bytes.
const MEMORY: u64 = 8 << 30;
/// Work that took this long last time is worth starting threads for.
const WORTH_THREADS: Duration = Duration::from_millis(1);
/// How often a game may end before the learner's first move.
const MAX_FALSE_STARTS: usize = 1000;

/// What environments are asked to be.
pub struct EnvSettings<'a> {
    pub rules: Rules,
    pub count: u64,
    /// A spec. Without one, the learner plays both sides.
    pub opponent: Option<&'a str>,
    /// As for `--openings`.
    pub openings: &'a str,
    /// The learner's: `black`, `white` or `random`.
    pub side: &'a str,
    pub threads: Option<u64>,
}

/// Each game depends only on its own seed and actions.
pub struct Environments {
    setup: Setup,
    /// A thread's share of the games.
    slices: Vec<Slice>,
    count: usize,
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
    openings: Openings,
    side: Option<Side>,
}

struct Slice {
    /// The number of its first game.
    first: usize,
    episodes: Vec<Episode>,
    /// None, one for all the games, or one for each.
    opponents: Vec<Box<dyn Agent + Send>>,
    /// Where openings are dealt.
    start: Position,
}

#[repr(C)]
struct Episode {
    /// The side that the reward is for.
    learner: Side,
    /// It gives each new game its seed, side and opening.
    stream: Stream,
    game: Game,
}

impl Environments {
    /// The games begin at [`reset`](Self::reset).
    ///
    /// # Errors
    /// If a setting is bad, or the opponent refuses the board.
    pub fn new(settings: &EnvSettings<'_>) -> Result<Self> {
        let &EnvSettings { rules, count, opponent, openings, side, threads } = settings;
        let count = Count(count).up_to(MAX_ENVIRONMENTS, "num_envs")? as usize;
        let openings: OpeningSpec = openings.parse().map_err(Error::input)?;
        let setup = Setup {
            rules,
            openings: Openings::new(&openings, None, rules, 0, &mut BookCache::default())?,
            side: match Side::BOTH.into_iter().find(|other| other.name() == side) {
                None if side != "random" => {
                    return Err(Error::input(format!("{side:?} is not a side: use black, white or random")));
                }
                side => side,
            },
        };
        let opponent = opponent.map(|spec| Registry::default().single(spec)).transpose()?;
        let bytes = opponent.as_ref().map_or(0, |factory| factory.game_bytes(false)) * count as u64;
        if bytes > MEMORY {
            let gb = bytes as f64 / (1 << 30) as f64;
            return Err(Error::input(format!(
                "the opponents would take {gb:.0} GB: use fewer games, or fewer nodes"
            )));
        }
        let threads = if opponent.is_some() { threads_or_cores(threads.map(Count))? } else { 1 };
        let share = count.div_ceil(threads);
        let slice = |first| Slice::new(rules, first, share.min(count - first), opponent.as_ref());
        let slices = (0..count).step_by(share).map(slice).collect::<Result<_>>()?;
        Ok(Self {
            setup,
            slices,
            count,
            took: if opponent.is_some() { 100 * WORTH_THREADS } else { Duration::ZERO },
        })
    }

    /// Whether a step may take long enough to be worth threads, and interrupting.
    pub fn is_slow(&self) -> bool {
        self.took >= WORTH_THREADS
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
    pub fn reset(&mut self, seeds: &[Option<u64>], mask: &[bool], halt: &AtomicBool) -> Result<Observations> {
        let step = self.for_each(|slice, setup, index, _| {
            if mask.get(slice.first + index) == Some(&false) {
                return Ok(());
            }
            if let Some(&Some(seed)) = seeds.get(slice.first + index) {
                slice.episodes[index].stream = Stream::new(seed);
            }
            slice.restart(setup, index, halt)
        });
        Ok(step?.seen)
    }

    /// Plays an action in each game, and the opponent's reply. An illegal action loses. With `restarts`, a new game
    /// takes the place of each that ends.
    ///
    /// # Errors
    /// If there is not one action for each game, if a game is over already, or as for [`reset`](Self::reset).
    pub fn step(&mut self, actions: &[i64], restarts: bool, halt: &AtomicBool) -> Result<Step> {
        if actions.len() != self.count {
            let given = actions.len();
            let games = self.count;
            return Err(Error::input(format!("there are {given} actions for {games} games: give one each")));
        }
        self.for_each(|slice, setup, index, step| {
            let Episode { game, learner, .. } = &mut slice.episodes[index];
            let State::ToMove(side) = game.state() else {
                return Err(Error::input("the game is over: call reset"));
            };
            *learner = side;
            let action = actions[slice.first + index];
            match cell_at(game.position().grid(), action) {
                Some(cell) => game.answer(Ok(cell)),
                None => game.answer(cell_of(game.position(), action).map_err(AgentError::Illegal)),
            }
            .map_err(Error::failure)?;
            slice.reply(index, halt)?;
            let game = &slice.episodes[index].game;
            let outcome = if let State::Over(outcome) = game.state() { Some(outcome) } else { None };
            step.rewards.push(outcome.map_or(0, |outcome| outcome.reward(side)).into());
            step.ended.push(outcome.is_some());
            if restarts && outcome.is_some() {
                step.encoder.encode_position(game.position(), &mut step.replaced.push());
                slice.restart(setup, index, halt)?;
            }
            Ok(())
        })
    }

    /// Does some work on each game, and observes it while it is in the cache.
    fn for_each(
        &mut self,
        work: impl Fn(&mut Slice, &Setup, usize, &mut Step) -> Result<()> + Sync,
    ) -> Result<Step> {
        let setup = &self.setup;
        let of_slices = |slices: &mut [Slice]| -> Result<(Step, Duration)> {
            let room = slices.iter().map(|slice| slice.episodes.len()).sum();
            let mut step = Step::with_room(setup.rules, room)?;
            let mut seen = Observations::blank(Encoding::default(), setup.rules, room, Planes::default())?;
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
    fn with_room(rules: Rules, count: usize) -> Result<Self> {
        let none = || Observations::blank(Encoding::default(), rules, 0, Planes::default());
        Ok(Self {
            seen: none()?,
            rewards: Vec::with_capacity(count),
            ended: Vec::with_capacity(count),
            replaced: none()?,
            encoder: Encoder::new(Encoding::default(), rules),
        })
    }

    fn append(&mut self, other: &Self) {
        self.seen.append(&other.seen);
        self.rewards.extend(&other.rewards);
        self.ended.extend(&other.ended);
        self.replaced.append(&other.replaced);
    }
}

impl Slice {
    fn new(rules: Rules, first: usize, count: usize, opponent: Option<&AgentFactory>) -> Result<Self> {
        let build = |factory: &AgentFactory| {
            let mut agent = factory.build_portable()?;
            let refusal = |error| Error::input(format!("{} cannot play {rules}: {error}", factory.name));
            agent.new_game(rules, 0).map_err(refusal).map(|()| agent)
        };
        let instances = opponent.map_or(0, |factory| if factory.game_bytes(false) == 0 { 1 } else { count });
        let start = Position::new(rules);
        let mut seeds = Stream::new(entropy());
        let episode = |_| Episode {
            game: Game::new(start.clone(), Conditions::default()),
            learner: Side::Black,
            stream: Stream::new(seeds.word()),
        };
        let opponents = opponent.into_iter().cycle().take(instances).map(build).collect::<Result<_>>()?;
        Ok(Self { first, episodes: (0..count).map(episode).collect(), opponents, start })
    }

    /// Starts a game, and plays up to the learner's first move.
    fn restart(&mut self, setup: &Setup, index: usize, halt: &AtomicBool) -> Result<()> {
        for _ in 0..MAX_FALSE_STARTS {
            let Episode { learner, stream, game } = &mut self.episodes[index];
            setup.openings.deal(stream.word(), &mut self.start)?;
            game.restart(
                &self.start,
                Conditions { seed: stream.word(), interleaved: true, ..Conditions::default() },
            );
            *learner = setup.side.unwrap_or_else(|| Side::after(stream.below(2)));
            self.reply(index, halt)?;
            if let State::ToMove(_) = self.episodes[index].game.state() {
                return Ok(());
            }
        }
        Err(Error::input(
            "the opponent ends every game with its first move: choose another side, k or openings",
        ))
    }

    /// Has the opponent move, if there is one and it is its turn.
    #[inline]
    fn reply(&mut self, index: usize, halt: &AtomicBool) -> Result<()> {
        let Episode { game, learner, .. } = &mut self.episodes[index];
        let Some(last) =
            self.opponents.len().checked_sub(1).filter(|_| game.state() == State::ToMove(!*learner))
        else {
            return Ok(());
        };
        let agent = &mut self.opponents[index.min(last)];
        let begun =
            game.first_turn_seed().map_or(Ok(()), |seed| agent.new_game(game.position().rules(), seed));
        let (position, mut context) = game.ask(halt);
        let answer = begun.and_then(|()| agent.choose(position, &mut context));
        let answer = if context.is_halted() { Err(AgentError::Interrupted) } else { answer };
        game.answer(answer).map_err(Error::failure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::naive::freestyle;

    static NEVER: AtomicBool = AtomicBool::new(false);

    fn environments(count: u64, opponent: Option<&str>, threads: u64) -> Environments {
        let rules = freestyle(6, 6, 4);
        let threads = Some(threads);
        Environments::new(&EnvSettings {
            rules,
            count,
            opponent,
            openings: "random:2",
            side: "random",
            threads,
        })
        .unwrap()
    }

    /// The reward, the end and the last move of one game's steps, when each plays its first legal action.
    fn history(mut games: Environments, seeds: &[Option<u64>], watched: usize) -> Vec<(f32, bool, i64)> {
        let mut legal = games.reset(seeds, &[], &NEVER).unwrap().legal;
        let step = |_| {
            games.took = WORTH_THREADS;
            let first = |legal: &[bool]| legal.iter().position(|&legal| legal).unwrap() as i64;
            let Step { seen, rewards, ended, replaced, .. } =
                games.step(&Vec::from_iter(legal.chunks(36).map(first)), true, &NEVER).unwrap();
            assert_eq!(replaced.last_move.len(), ended.iter().filter(|&&ended| ended).count());
            legal = seen.legal;
            (rewards[watched], ended[watched], seen.last_move[watched])
        };
        (0..40).map(step).collect()
    }

    #[test]
    fn a_game_depends_on_its_seed_and_not_on_its_neighbours_or_threads() {
        for opponent in ["random", "pattern", "minimax:depth=2", "mcts:sims=20", "expert:nodes=100"] {
            let alone = history(environments(1, Some(opponent), 1), &[Some(3)], 0);
            assert_eq!(
                alone,
                history(environments(5, Some(opponent), 2), &[0, 1, 2, 3, 4].map(Some), 3),
                "{opponent}"
            );
            assert!(alone.iter().any(|&(_, ended, _)| ended));
        }
    }

    #[test]
    fn an_illegal_action_loses_and_a_line_rewards_the_side_that_made_it() {
        let rules = freestyle(3, 3, 3);
        let openings = "empty";
        let side = "random";
        let mut games = Environments::new(&EnvSettings {
            rules,
            count: 3,
            opponent: None,
            openings,
            side,
            threads: None,
        })
        .unwrap();
        games.reset(&[], &[], &NEVER).unwrap();
        for actions in [[0, 0, 0], [3, 3, 3], [1, 1, 1], [4, 4, 4], [8, 8, 8]] {
            assert_eq!(games.step(&actions, false, &NEVER).unwrap().ended, [false; 3]);
        }
        assert_eq!(games.step(&[5, 0, 9], false, &NEVER).unwrap().rewards, [1.0, -1.0, -1.0]);
        assert!(games.step(&[2; 3], false, &NEVER).is_err_and(|error| error.is_bad_input()));
    }
}
