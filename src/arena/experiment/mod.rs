//! What is to be played: the settings that ask for it, checked once, and the order of its games.

#[macro_use]
mod setting;
mod agent_files;
mod agent_spec;
mod config;
mod identity;
mod manifest;
mod names;
mod resolve;
mod schedule;
mod spec;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::agents::gomocup::{EngineSettings, Guard};
use crate::arena::openings::{BookFile, Openings};
use crate::arena::referee::{Conditions, Entrant, Source};
use crate::arena::stats::Sprt;
use crate::game::{Rules, mix, mix_text};
use crate::records::{GameId, RowFormat};
use crate::sorting::Order;

pub(crate) use agent_spec::{AgentSpec, Lineup};
pub(crate) use config::{Config, Output, Settings};
pub(crate) use identity::agent_identity;
pub(crate) use manifest::Manifest;
pub(crate) use names::Names;
pub(crate) use resolve::{Notices, seed_or_random, threads_or_cores};
pub(crate) use schedule::{ScheduledGame, Shard};
pub(crate) use setting::{Chance, EloBounds, List, one_board, one_or_many, parsed};
pub(crate) use spec::{Clocks, Spec};

// The largest experiment, whether it is played or imported. `docs/limits.md` lists these.
pub(crate) const MAX_AGENTS: usize = 1000;
/// Enough for every square board, with every k, under every rule.
pub(crate) const MAX_BOARDS: usize = 4096;
pub(crate) const MAX_PAIRINGS: usize = 500_000;
/// For each pairing.
pub(crate) const MAX_GAMES: u64 = 1_000_000_000_000;
pub(super) const MAX_THREADS: u64 = 1024;
const MAX_RETRIES: u64 = 1000;

/// Everything that decides a tournament's games, checked and with no default left open.
#[derive(Clone, Debug)]
pub(crate) struct Experiment {
    pub seed: u64,
    /// For each pairing. Always even.
    pub games: u64,
    pub boards: Vec<Board>,
    pub entrants: Vec<Arc<Entrant>>,
    /// If it has any names, only their pairings are played.
    pub gauntlet: BTreeSet<String>,
    pub max_plies: Option<usize>,
    /// How often in one move an agent is asked again after an illegal answer.
    pub retries: u32,
    /// An SPRT of the first entrant against the second.
    pub sprt: Option<Sprt>,
    pub shard: Option<Shard>,
    /// In schedule order.
    pub pairings: Vec<Pairing>,
}

/// Rules, and where the games under them start.
#[derive(Clone, Debug)]
pub(crate) struct Board {
    pub rules: Rules,
    pub openings: Openings,
}

/// Two entrants on one board.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairing {
    pub board: usize,
    /// The entrant in each seat. Seat 0 has the name that sorts first, and is black in odd games.
    pub seats: [usize; 2],
    key: u64,
    /// Its pair `p` plays opening `first + stride * p`. Pairings share their openings, unless they are `rate`'s.
    first_opening: u64,
    opening_stride: u64,
}

impl Pairing {
    fn new(board: usize, seats: [usize; 2], key: u64) -> Self {
        Self { board, seats, key, first_opening: 0, opening_stride: 1 }
    }

    /// The number of the opening that a pair plays.
    #[inline]
    pub fn opening(&self, pair: u64) -> u64 {
        self.first_opening + self.opening_stride * pair
    }
    /// Every pairing of the entrants on every board, or only those of the agents in `gauntlet`.
    pub fn all(boards: &[Board], entrants: &[Entrant], gauntlet: &BTreeSet<String>, seed: u64) -> Vec<Self> {
        let name = |entrant: usize| entrants[entrant].name.as_str();
        let duos = (0..entrants.len()).flat_map(|i| (i + 1..entrants.len()).map(move |j| [i, j]));
        let duos = duos
            .filter(|duo| gauntlet.is_empty() || duo.iter().any(|&entrant| gauntlet.contains(name(entrant))));
        let pairing = |board: usize, mut seats: [usize; 2]| {
            if name(seats[0]) > name(seats[1]) {
                seats.reverse();
            }
            // Names, not places in the list, so that adding an agent changes no other games.
            Self::new(
                board,
                seats,
                seats.map(name).into_iter().fold(boards[board].rules.seeded_key(seed), mix_text),
            )
        };
        (0..boards.len()).flat_map(|board| duos.clone().map(move |duo| pairing(board, duo))).collect()
    }

    /// The entrants that play black and white in this leg.
    #[inline]
    pub fn colours(&self, leg: usize) -> [usize; 2] {
        [self.seats[leg], self.seats[1 - leg]]
    }

    /// The seed of the game with this number.
    #[inline]
    pub fn seed(&self, game: u64) -> u64 {
        mix(self.key, game)
    }
}

impl Experiment {
    /// So many `games` between each two of `matches`, seated as they are given. They do not depend on the entrants' names.
    pub fn of_matches(
        board: Board,
        entrants: Vec<Entrant>,
        matches: &[[usize; 2]],
        games: u64,
        seed: u64,
    ) -> Self {
        let key = board.rules.seeded_key(seed);
        let pairings = matches
            .iter()
            .zip(0..)
            .map(|(&seats, number)| Pairing::new(0, seats, mix(mix_text(key, "match"), number)))
            .collect();
        let boards = vec![board];
        let entrants = entrants.into_iter().map(Arc::new).collect();
        let (gauntlet, max_plies, retries, sprt, shard) = Default::default();
        Self { seed, games, boards, entrants, gauntlet, max_plies, retries, sprt, shard, pairings }
    }

    /// This, with no opening played by two pairings, so that their scores are independent.
    pub fn with_own_openings_for_each_match(mut self) -> Self {
        let count = self.pairings.len() as u64;
        for (pairing, number) in self.pairings.iter_mut().zip(0..) {
            pairing.first_opening = number;
            pairing.opening_stride = count;
        }
        self
    }

    /// This, with its openings dealt from the one with this number.
    pub fn with_first_opening(mut self, number: u64) -> Self {
        self.pairings.iter_mut().for_each(|pairing| pairing.first_opening = number);
        self
    }

    /// The indices of the games to play.
    pub fn span(&self) -> Range<u64> {
        let pairs = self.games / 2 * self.pairings.len() as u64;
        let Range { start, end } = self.shard.map_or(0..pairs, |shard| shard.part_of(pairs));
        2 * start..2 * end
    }

    /// The files of its books, each once.
    pub fn books(&self) -> Vec<&BookFile> {
        let mut files: Vec<&BookFile> =
            self.boards.iter().filter_map(|board| Some(&*board.openings.book()?.file)).collect();
        files.order_by_key(|file| file.number);
        files.dedup_by_key(|file| file.number);
        files
    }

    /// How many of a pairing's pairs come before the game at `index`.
    pub fn pairs_before(&self, index: u64, pairing: usize) -> u64 {
        (index / 2).saturating_sub(pairing as u64).div_ceil(self.pairings.len() as u64)
    }

    pub fn slot(&self, index: u64) -> ScheduledGame {
        ScheduledGame::at(index, self.pairings.len())
    }

    #[inline]
    pub fn seated(&self, pairing: &Pairing) -> [&Entrant; 2] {
        pairing.seats.map(|entrant| &*self.entrants[entrant])
    }

    /// Whether a pairing's confidence interval stays valid when games repeat.
    pub fn repeats_are_sound(&self, pairing: &Pairing) -> bool {
        self.boards[pairing.board].openings.book().is_some()
            || self.seated(pairing).iter().any(|entrant| entrant.is_uniform())
    }

    /// Its engines, with their names.
    pub fn engines(&self) -> impl Iterator<Item = (&str, &EngineSettings)> {
        self.entrants.iter().filter_map(|entrant| match &entrant.source {
            Source::Engine(settings) => Some((entrant.name.as_str(), &**settings)),
            _ => None,
        })
    }

    /// A guard that ends its engines when it is dropped, if it has any.
    pub fn guard_engines(&self) -> Option<Guard> {
        let tags = Vec::from_iter(self.engines().map(|(_, settings)| settings.tag.as_str()));
        (!tags.is_empty()).then(|| Guard::spawn(&tags))
    }

    pub fn has_agents_in_memory(&self) -> bool {
        self.entrants.iter().any(|entrant| entrant.is_in_memory())
    }

    /// Whether any agent in memory answers one position at a time.
    pub fn has_functions(&self) -> bool {
        self.entrants.iter().any(|entrant| entrant.is_in_memory() && !entrant.is_batched())
    }

    /// The settings of the game in this slot, untimed and played alone.
    #[inline]
    pub fn conditions(&self, slot: ScheduledGame) -> Conditions {
        let pairing = &self.pairings[slot.pairing];
        Conditions {
            seed: pairing.seed(slot.game()),
            clocks: pairing.colours(slot.leg).map(|entrant| self.entrants[entrant].clock),
            max_plies: self.max_plies,
            retries: self.retries,
            interleaved: false,
            timed: false,
            annotated: false,
            logged: false,
        }
    }

    pub fn game_id(&self, slot: ScheduledGame) -> GameId {
        let pairing = &self.pairings[slot.pairing];
        let players = pairing.colours(slot.leg).map(|entrant| self.entrants[entrant].name.clone());
        GameId { rules: self.boards[pairing.board].rules, number: slot.game(), players }
    }

    /// A file name for the game at `index`, such as `game-7-15x15-k5-freestyle-3-mine-v-pattern`.
    /// The pairing's number keeps it unique whatever becomes of the names.
    pub fn game_label(&self, index: u64) -> String {
        let slot = self.slot(index);
        let tame = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let pairing = &self.pairings[slot.pairing];
        let names =
            self.seated(pairing).map(|entrant| entrant.name.chars().take(40).map(tame).collect::<String>());
        let board = self.boards[pairing.board].rules.label();
        format!(
            "game-{}-{board}-{}-{}-v-{}",
            slot.game(),
            slot.pairing + 1,
            names[slot.leg],
            names[1 - slot.leg]
        )
    }

    /// How `games.csv` writes each pairing's first and second leg.
    pub fn row_formats(&self) -> Vec<[RowFormat; 2]> {
        let formats = self.pairings.iter().map(|pairing| {
            let rules = self.boards[pairing.board].rules;
            let [first, second] = self.seated(pairing);
            [
                RowFormat::new(rules, &first.name, &second.name),
                RowFormat::new(rules, &second.name, &first.name),
            ]
        });
        formats.collect()
    }
}
