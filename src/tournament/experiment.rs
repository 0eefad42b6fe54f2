use std::ops::Range;

use super::config::{BoardConfig, Config};
use super::entrant::Entrant;
use super::openings::{BookFile, Openings};
use super::schedule::{Shard, Slot};
use super::value::Value;
use crate::board::{Position, Rules, mix, mix_text};
use crate::error::Result;
use crate::record::RowFormat;
use crate::release::FORMAT;
use crate::stats::Sprt;

/// Everything that decides a tournament's games, checked and with no default left open.
#[derive(Clone, Debug)]
pub(crate) struct Experiment {
    pub seed: u64,
    /// For each pairing. Always even.
    pub games: u64,
    pub boards: Vec<Board>,
    pub entrants: Vec<Entrant>,
    pub gauntlet: Option<String>,
    pub max_plies: Option<usize>,
    /// A test of the first entrant against the second.
    pub sprt: Option<Sprt>,
    pub shard: Option<Shard>,
    /// In schedule order.
    pub pairings: Vec<Pairing>,
    /// The release that plays it, and its generators' revision: for a stored run, those recorded.
    pub version: String,
    pub openings_revision: u32,
}

/// Rules, and where the games under them start.
#[derive(Clone, Debug)]
pub(crate) struct Board {
    pub rules: Rules,
    pub openings: Openings,
    key: u64,
}

/// Two entrants on one board.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairing {
    pub board: usize,
    /// The entrant in each seat. Seat 0 has the name that sorts first, and is black in odd games.
    pub seats: [usize; 2],
    key: u64,
}

impl Board {
    pub fn new(rules: Rules, openings: Openings, seed: u64) -> Self {
        Self { rules, openings, key: Self::key(rules, seed) }
    }

    pub fn key(rules: Rules, seed: u64) -> u64 {
        mix(rules.key(), seed)
    }

    /// Turns a position on this board into the opening of pair number `pair`, from 0.
    #[inline]
    pub fn deal(&self, pair: u64, position: &mut Position) -> Result<()> {
        self.openings.deal(self.key, pair, position)
    }
}

impl Pairing {
    /// Every pairing of the entrants on every board, or only those of `gauntlet`.
    pub fn all(boards: &[Board], entrants: &[Entrant], gauntlet: Option<&str>) -> Vec<Self> {
        let name = |entrant: usize| entrants[entrant].name.as_str();
        let duos = (0..entrants.len()).flat_map(|i| (i + 1..entrants.len()).map(move |j| [i, j]));
        let duos = duos.filter(|duo| gauntlet.is_none_or(|wanted| duo.map(name).contains(&wanted)));
        let pairing = |board: usize, mut seats: [usize; 2]| {
            seats.sort_by_key(|&entrant| name(entrant));
            // Names, not places in the list, so that adding an agent changes no other games.
            Self { board, seats, key: seats.map(name).into_iter().fold(boards[board].key, mix_text) }
        };
        (0..boards.len()).flat_map(|board| duos.clone().map(move |duo| pairing(board, duo))).collect()
    }

    /// The seed of the game with this number.
    #[inline]
    pub fn seed(&self, game: u64) -> u64 {
        mix(self.key, game)
    }
}

impl Experiment {
    /// The indices of the games to play.
    pub fn span(&self) -> Range<u64> {
        let pairs = self.games / 2 * self.pairings.len() as u64;
        let Range { start, end } = self.shard.map_or(0..pairs, |shard| shard.part_of(pairs));
        2 * start..2 * end
    }

    /// The files of its books, each once.
    pub fn books(&self) -> Vec<&BookFile> {
        let mut files: Vec<&BookFile> =
            self.boards.iter().filter_map(|board| board.openings.file()).collect();
        files.sort_by_key(|file| file.number);
        files.dedup_by_key(|file| file.number);
        files
    }

    /// How many of a pairing's pairs come before the game at `index`.
    pub fn pairs_before(&self, index: u64, pairing: usize) -> u64 {
        (index / 2).saturating_sub(pairing as u64).div_ceil(self.pairings.len() as u64)
    }

    pub fn slot(&self, index: u64) -> Slot {
        Slot::at(index, self.pairings.len())
    }

    #[inline]
    pub fn seated(&self, pairing: &Pairing) -> [&Entrant; 2] {
        pairing.seats.map(|entrant| &self.entrants[entrant])
    }

    /// Whether a pairing's repeated games leave its interval sound.
    pub fn repeats_are_sound(&self, pairing: &Pairing) -> bool {
        self.boards[pairing.board].openings.book().is_some()
            || self.seated(pairing).iter().any(|entrant| entrant.is_uniform())
    }

    pub fn has_engines(&self) -> bool {
        self.entrants.iter().any(Entrant::is_engine)
    }

    /// A file name for the game at `index`, such as `game-7-15x15-k5-freestyle-3-mine-v-pattern`.
    /// The pairing's number keeps it unique whatever becomes of the names.
    pub fn game_label(&self, index: u64) -> String {
        let (slot, tame) = (self.slot(index), |c: char| if c.is_ascii_alphanumeric() { c } else { '_' });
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
            let (rules, [first, second]) = (self.boards[pairing.board].rules, self.seated(pairing));
            [
                RowFormat::new(rules, &first.name, &second.name),
                RowFormat::new(rules, &second.name, &first.name),
            ]
        });
        formats.collect()
    }

    /// A digest of what its tallies mean. Checkpoints store it, so it must never change. It leaves
    /// out what may be edited between two sittings: the number of games, clocks and engines' commands.
    pub fn digest(&self) -> u64 {
        let pairings = self.pairings.iter().map(|pairing| pairing.key);
        let openings = self.boards.iter().map(|board| board.openings.digest());
        // In order, since a test is of the first.
        let agents = self.entrants.iter().map(|entrant| {
            mix_text(mix_text(0, &entrant.name), &entrant.to_config().spec.unwrap_or_default())
        });
        let test = self.sprt.into_iter().flat_map(|Sprt { model, elo, alpha, beta }| {
            [elo[0], elo[1], alpha, beta].map(f64::to_bits).into_iter().chain([mix_text(0, model.name())])
        });
        pairings.chain(openings).chain(agents).chain(test).fold(self.max_plies.unwrap_or(0) as u64, mix)
    }

    /// The config that resolves to this experiment.
    pub fn to_config(&self) -> Config {
        let board = |Board { rules, openings, .. }: &Board| BoardConfig {
            openings: Some(Value(openings.file().map_or_else(|| openings.to_string(), BookFile::copy_name))),
            ..BoardConfig::of(*rules)
        };
        Config {
            format: Some(FORMAT),
            version: Some(self.version.clone()),
            openings_revision: Some(self.openings_revision),
            seed: Some(Value::from(&self.seed)),
            games: Some(Value::from(&self.games)),
            gauntlet: self.gauntlet.as_ref().map(Value::from),
            max_plies: self.max_plies.as_ref().map(Value::from),
            sprt: self.sprt.map(|sprt| Value(format!("{},{}", sprt.elo[0], sprt.elo[1]))),
            sprt_model: self.sprt.map(|sprt| Value::from(&sprt.model.name())),
            alpha: self.sprt.map(|sprt| Value::from(&sprt.alpha)),
            beta: self.sprt.map(|sprt| Value::from(&sprt.beta)),
            shard: self.shard.as_ref().map(Value::from),
            board: self.boards.iter().map(board).collect(),
            agent: self.entrants.iter().map(Entrant::to_config).collect(),
            ..Config::default()
        }
    }
}
