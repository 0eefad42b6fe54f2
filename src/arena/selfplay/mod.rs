//! A network's games against itself, as samples to train it on.

mod samples;

use rayon::prelude::*;

use crate::agents::network::{Network, NetworkSearch, Round, SearchTree};
use crate::arena::experiment::{seed_or_random, threads_or_cores};
use crate::arena::openings::{BookCache, Openings};
use crate::arena::referee::{Conditions, Game, State};
use crate::arena::runner::thread_pool;
use crate::error::{Error, Result};
use crate::game::{Position, Rules, mix, mix_text};
use crate::units::Count;
use samples::PlayedGame;

pub use samples::Samples;
pub(crate) use samples::read_samples;

const MAX_GAMES: u64 = 100_000_000;

/// The games that are asked for. Each depends only on the seed and its number.
pub struct SelfPlay<'a> {
    pub rules: Rules,
    pub games: u64,
    pub seed: Option<u64>,
    /// As for `--openings`.
    pub openings: &'a str,
    /// For the search. The network is called on the caller's thread.
    pub threads: u64,
    pub all_symmetries: bool,
}

/// The place of one game in flight.
struct GameSlot {
    game: Game,
    tree: SearchTree,
    number: u64,
    seed: u64,
    policies: Vec<f32>,
}

impl SelfPlay<'_> {
    /// Plays the games, starting a new one as each ends.
    ///
    /// # Errors
    /// If a setting is bad, or the network fails or gives numbers that cannot be searched with.
    pub fn play<N: Network>(&self, search: NetworkSearch, network: &mut N) -> Result<Samples, N::Error> {
        let rules = self.rules;
        let games = Count(self.games).up_to(MAX_GAMES, "games")?;
        let seed = seed_or_random(self.seed.map(Count));
        let spec = self.openings.parse().map_err(Error::input)?;
        let openings = Openings::new(&spec, None, rules, seed, &mut BookCache::default())?;
        let threads = threads_or_cores(Some(Count(self.threads)))?;
        let pool =
            (threads > 1).then(|| thread_pool(rayon::ThreadPoolBuilder::new(), threads)).transpose()?;
        // Better refused now than after hours of play.
        Samples::with_room(rules, games as usize * rules.k(), self.all_symmetries)?;

        let width = search.slots(rules);
        let mut numbers = 1..=games;
        let (mut slots, mut played) = (Vec::new(), Vec::new());
        loop {
            for number in numbers.by_ref().take(width - slots.len()) {
                let mut opening = Position::new(rules);
                openings.deal(number - 1, &mut opening)?;
                slots.push(GameSlot::new(search, opening, number, mix(mix_text(seed, "self-play"), number)));
                network.poll()?;
            }
            if slots.is_empty() {
                played.sort_by_key(|game: &PlayedGame| game.id);
                return Samples::of(rules, played, self.all_symmetries, || network.poll());
            }
            let round = Round::evaluate(slots.iter().map(|slot| &slot.tree), network)?;
            let advance = |(index, slot): (usize, &mut Box<GameSlot>)| slot.advance(&round, index);
            match &pool {
                Some(pool) => pool.install(|| slots.par_iter_mut().enumerate().try_for_each(advance)),
                None => slots.iter_mut().enumerate().try_for_each(advance),
            }?;
            slots.retain_mut(|slot| slot.take_game().map(|game| played.push(game)).is_none());
        }
    }
}

impl GameSlot {
    fn new(search: NetworkSearch, opening: Position, number: u64, seed: u64) -> Box<Self> {
        let mut tree = SearchTree::new(search, opening.clone(), seed);
        tree.explore(seed);
        Box::new(Self {
            game: Game::new(opening, Conditions::default()),
            tree,
            number,
            seed,
            policies: Vec::new(),
        })
    }

    /// Goes on with the search, and plays its move if that was the last leaf.
    fn advance(&mut self, round: &Round, index: usize) -> Result<()> {
        let tree = &mut self.tree;
        round.advance(index, tree)?;
        if tree.is_finished() {
            tree.push_policy(&mut self.policies);
            let cell = tree.best_move();
            self.game.answer(Ok(cell)).map_err(Error::failure)?;
            tree.position.play(cell).expect("the search chooses a legal move");
            tree.explore(mix(self.seed, tree.position.moves().len() as u64));
        }
        Ok(())
    }

    /// The game, if it is over.
    fn take_game(&mut self) -> Option<PlayedGame> {
        let State::Over(outcome) = self.game.state() else { return None };
        Some(PlayedGame {
            outcome,
            id: self.number as i64,
            moves: self.game.position().moves().to_vec(),
            opening_plies: self.game.opening_plies(),
            policies: Some(std::mem::take(&mut self.policies)),
        })
    }
}
