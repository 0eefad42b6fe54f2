//! A network's games against itself, as samples to train it on.

use rayon::prelude::*;

use super::samples::{PlayedGame, Samples};
use super::search::{Network, NetworkSearch, Round, SearchTree};
use crate::board::{Position, Rules, mix, mix_text};
use crate::error::{Error, Result};
use crate::experiment::{seed_or_random, threads_or_cores};
use crate::openings::{BookCache, Openings};
use crate::runner::thread_pool;
use crate::units::Count;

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
struct SelfPlayLane {
    tree: SearchTree,
    number: u64,
    seed: u64,
    opening_plies: usize,
    policies: Vec<f32>,
}

impl SelfPlay<'_> {
    /// Plays the games, starting a new one as each ends.
    ///
    /// # Errors
    /// If a setting is bad, or the network fails or gives numbers that cannot be searched with.
    pub fn play<N: Network>(&self, search: NetworkSearch, network: &mut N) -> Result<Samples, N::Error> {
        let (rules, games) = (self.rules, Count(self.games).up_to(MAX_GAMES, "games")?);
        let (seed, spec) =
            (seed_or_random(self.seed.map(Count)), self.openings.parse().map_err(Error::input)?);
        let openings = Openings::new(&spec, None, rules, seed, &mut BookCache::default())?;
        let threads = threads_or_cores(Some(Count(self.threads)))?;
        let pool =
            (threads > 1).then(|| thread_pool(rayon::ThreadPoolBuilder::new(), threads)).transpose()?;
        // Better refused now than after hours of play.
        Samples::with_room(rules, games as usize * rules.k(), self.all_symmetries)?;

        let (width, mut numbers) = (search.lanes(rules), 1..=games);
        let (mut lanes, mut played) = (Vec::new(), Vec::new());
        loop {
            for number in numbers.by_ref().take(width - lanes.len()) {
                let mut opening = Position::new(rules);
                openings.deal(number - 1, &mut opening)?;
                lanes.push(SelfPlayLane::new(
                    search,
                    opening,
                    number,
                    mix(mix_text(seed, "self-play"), number),
                ));
                network.poll()?;
            }
            if lanes.is_empty() {
                played.sort_by_key(|game: &PlayedGame| game.id);
                return Samples::of(rules, played, self.all_symmetries, || network.poll());
            }
            let round = Round::evaluate(lanes.iter().map(|lane| &lane.tree), network)?;
            let advance = |(index, lane): (usize, &mut Box<SelfPlayLane>)| lane.advance(&round, index);
            match &pool {
                Some(pool) => pool.install(|| lanes.par_iter_mut().enumerate().try_for_each(advance)),
                None => lanes.iter_mut().enumerate().try_for_each(advance),
            }?;
            lanes.retain_mut(|lane| lane.take_game().map(|game| played.push(game)).is_none());
        }
    }
}

impl SelfPlayLane {
    fn new(search: NetworkSearch, opening: Position, number: u64, seed: u64) -> Box<Self> {
        let (opening_plies, mut tree) = (opening.moves().len(), SearchTree::new(search, opening, seed));
        tree.explore(seed);
        Box::new(Self { tree, number, seed, opening_plies, policies: Vec::new() })
    }

    /// Goes on with the search, and plays its move if that was the last leaf.
    fn advance(&mut self, round: &Round, index: usize) -> Result<()> {
        let tree = &mut self.tree;
        round.advance(index, tree)?;
        if tree.is_finished() {
            tree.push_policy(&mut self.policies);
            let cell = tree.best_move();
            tree.position.play(cell).expect("the search chooses a legal move");
            tree.explore(mix(self.seed, tree.position.moves().len() as u64));
        }
        Ok(())
    }

    /// The game, if it is over.
    fn take_game(&mut self) -> Option<PlayedGame> {
        Some(PlayedGame {
            outcome: self.tree.position.outcome()?,
            id: self.number as i64,
            moves: self.tree.position.moves().to_vec(),
            opening_plies: self.opening_plies,
            policies: Some(std::mem::take(&mut self.policies)),
        })
    }
}
