//! Many games that a learner steps together, against a built-in agent or against itself.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::observations::{Observations, cell_of};
use crate::agent::{Agent, AgentFactory, Registry};
use crate::board::{Position, Rules, Side, Stream, entropy};
use crate::error::{Error, Result};
use crate::experiment::threads_or_cores;
use crate::openings::{BookCache, OpeningSpec, Openings};
use crate::referee::{Conditions, Game, State};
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
    groups: Vec<Group>,
    /// The time that the groups took over the last moves, and over the last new games.
    took: [Duration; 2],
}

struct Setup {
    rules: Rules,
    openings: Openings,
    side: Option<Side>,
}

struct Group {
    /// The number of its first game.
    first: usize,
    episodes: Vec<Episode>,
    /// None, one for all the games, or one for each.
    opponents: Vec<Box<dyn Agent + Send>>,
    /// Where openings are dealt.
    start: Position,
}

struct Episode {
    game: Game,
    /// The side that the reward is for.
    learner: Side,
    /// It gives each new game its seed, side and opening.
    stream: Stream,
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
        let group = |first| Group::new(rules, first, share.min(count - first), opponent.as_ref());
        let groups = (0..count).step_by(share).map(group).collect::<Result<_>>()?;
        Ok(Self { setup, groups, took: [Duration::ZERO; 2] })
    }

    pub fn rules(&self) -> Rules {
        self.setup.rules
    }

    fn episodes(&self) -> impl Iterator<Item = &Episode> {
        self.groups.iter().flat_map(|group| &group.episodes)
    }

    /// The position of each game.
    pub fn positions(&self) -> Vec<&Position> {
        self.episodes().map(|episode| episode.game.position()).collect()
    }

    /// Starts every game afresh. One that has no seed goes on with its random numbers.
    ///
    /// # Errors
    /// If no opening can be found, or every game ends before the learner has moved.
    pub fn reset(&mut self, seeds: &[Option<u64>]) -> Result<()> {
        self.for_each(1, |group, setup, index| {
            if let Some(&Some(seed)) = seeds.get(group.first + index) {
                group.episodes[index].stream = Stream::new(seed);
            }
            group.restart(setup, index)
        })
    }

    /// Plays an action in each game, and the opponent's reply. An illegal action loses. Gives the reward of each game
    /// that has ended, for the side that acted.
    ///
    /// # Errors
    /// If there is not one action for each game, or a game is over already.
    pub fn play(&mut self, actions: &[i64]) -> Result<Vec<Option<f32>>> {
        let count = self.groups.iter().map(|group| group.episodes.len()).sum::<usize>();
        if actions.len() != count {
            return Err(Error::input(format!(
                "there are {} actions for {count} games: give one each",
                actions.len()
            )));
        }
        self.for_each(0, |group, _, index| {
            let Episode { game, learner, .. } = &mut group.episodes[index];
            let State::ToMove(side) = game.state() else {
                return Err(Error::input("the game is over: call reset"));
            };
            *learner = side;
            game.answer(cell_of(game.position(), actions[group.first + index])).map_err(Error::failure)?;
            group.reply(index)
        })?;
        let reward = |Episode { game, learner, .. }: &Episode| match game.state() {
            State::Over(outcome) => Some(outcome.reward(*learner).into()),
            State::ToMove(_) => None,
        };
        Ok(self.episodes().map(reward).collect())
    }

    /// Starts a new game in place of each that is over, and gives the last positions of those.
    ///
    /// # Errors
    /// As for [`reset`](Self::reset).
    pub fn restart_finished(&mut self) -> Result<Observations> {
        let finished =
            self.episodes().filter(|episode| episode.is_over()).map(|episode| episode.game.position());
        let last = Observations::of(self.rules(), Vec::from_iter(finished).into_iter());
        self.for_each(1, |group, setup, index| match group.episodes[index].is_over() {
            true => group.restart(setup, index),
            false => Ok(()),
        })?;
        Ok(last)
    }

    /// Does some work on each game of each group, on threads if the last work of this `kind` was slow.
    fn for_each(
        &mut self,
        kind: usize,
        work: impl Fn(&mut Group, &Setup, usize) -> Result<()> + Sync,
    ) -> Result<()> {
        let of_group = |group: &mut Group| -> Result<Duration> {
            let began = Instant::now();
            (0..group.episodes.len())
                .try_for_each(|index| work(group, &self.setup, index))
                .map(|()| began.elapsed())
        };
        self.took[kind] = match &mut self.groups[..] {
            [own, others @ ..] if self.took[kind] >= WORTH_THREADS => std::thread::scope(|scope| {
                let threads = Vec::from_iter(others.iter_mut().map(|group| scope.spawn(|| of_group(group))));
                let others = threads.into_iter().map(|thread| thread.join().expect("built-ins do not panic"));
                [of_group(own)].into_iter().chain(others).sum::<Result<_>>()
            }),
            groups => groups.iter_mut().map(of_group).sum(),
        }?;
        Ok(())
    }
}

impl Episode {
    #[inline]
    fn is_over(&self) -> bool {
        matches!(self.game.state(), State::Over(_))
    }
}

impl Group {
    fn new(rules: Rules, first: usize, count: usize, opponent: Option<&AgentFactory>) -> Result<Self> {
        let build = |factory: &AgentFactory| {
            let mut agent = factory.build_portable()?;
            let refusal = |error| Error::input(format!("{} cannot play {rules}: {error}", factory.name));
            agent.new_game(rules, 0).map_err(refusal).map(|()| agent)
        };
        let instances = opponent.map_or(0, |factory| if factory.game_bytes(false) == 0 { 1 } else { count });
        let (start, mut seeds) = (Position::new(rules), Stream::new(entropy()));
        let episode = |_| Episode {
            game: Game::new(start.clone(), Conditions::default()),
            learner: Side::Black,
            stream: Stream::new(seeds.word()),
        };
        let opponents = opponent.into_iter().cycle().take(instances).map(build).collect::<Result<_>>()?;
        Ok(Self { first, episodes: (0..count).map(episode).collect(), opponents, start })
    }

    /// Starts a game, and plays up to the learner's first move.
    fn restart(&mut self, setup: &Setup, index: usize) -> Result<()> {
        for _ in 0..MAX_FALSE_STARTS {
            let Episode { game, learner, stream } = &mut self.episodes[index];
            setup.openings.deal(stream.word(), &mut self.start)?;
            game.restart(
                &self.start,
                Conditions { seed: stream.word(), interleaved: true, ..Conditions::default() },
            );
            *learner = setup.side.unwrap_or_else(|| Side::after(stream.below(2)));
            self.reply(index)?;
            if !self.episodes[index].is_over() {
                return Ok(());
            }
        }
        Err(Error::input(
            "the opponent ends every game with its first move: choose another side, k or openings",
        ))
    }

    /// Has the opponent move, if there is one and it is its turn.
    #[inline]
    fn reply(&mut self, index: usize) -> Result<()> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let Episode { game, learner, .. } = &mut self.episodes[index];
        let Some(last) =
            self.opponents.len().checked_sub(1).filter(|_| game.state() == State::ToMove(!*learner))
        else {
            return Ok(());
        };
        let agent = &mut self.opponents[index.min(last)];
        let begun =
            game.first_turn_seed().map_or(Ok(()), |seed| agent.new_game(game.position().rules(), seed));
        let (position, mut context) = game.ask(&NEVER);
        let answer = begun.and_then(|()| agent.choose(position, &mut context));
        game.answer(answer).map_err(Error::failure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::naive::freestyle;

    fn environments(count: u64, opponent: Option<&str>, threads: u64) -> Environments {
        let (rules, threads) = (freestyle(6, 6, 4), Some(threads));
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

    /// The rewards and the last moves of one game's steps, when each plays its first legal action.
    fn history(mut games: Environments, seeds: &[Option<u64>], watched: usize) -> Vec<(Option<f32>, i64)> {
        games.reset(seeds).unwrap();
        let step = |_| {
            games.took = [WORTH_THREADS; 2];
            let seen = Observations::of(games.rules(), games.positions().into_iter());
            let first = |legal: &[bool]| legal.iter().position(|&legal| legal).unwrap() as i64;
            let rewards = games.play(&Vec::from_iter(seen.legal.chunks(36).map(first))).unwrap();
            assert_eq!(games.restart_finished().unwrap().last_move.len(), rewards.iter().flatten().count());
            (rewards[watched], seen.last_move[watched])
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
            assert!(alone.iter().any(|(reward, _)| reward.is_some()));
        }
    }

    #[test]
    fn an_illegal_action_loses_and_a_line_rewards_the_side_that_made_it() {
        let (rules, openings, side) = (freestyle(3, 3, 3), "empty", "random");
        let mut games = Environments::new(&EnvSettings {
            rules,
            count: 3,
            opponent: None,
            openings,
            side,
            threads: None,
        })
        .unwrap();
        games.reset(&[]).unwrap();
        for actions in [[0, 0, 0], [3, 3, 3], [1, 1, 1], [4, 4, 4], [8, 8, 8]] {
            assert_eq!(games.play(&actions).unwrap(), [None; 3]);
        }
        assert_eq!(games.play(&[5, 0, 9]).unwrap(), [Some(1.0), Some(-1.0), Some(-1.0)]);
        assert!(games.play(&[2; 3]).unwrap_err().is_bad_input());
    }
}
