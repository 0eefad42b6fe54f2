//! Played games as training arrays.

use std::collections::BTreeSet;
use std::path::Path;

use super::observations::{Observations, action_count, action_of};
use crate::board::{Cell, Outcome, Position, Rules, Symmetry};
use crate::error::{Error, Result};
use crate::formats::{PartialRules, read_records, teaches};
use crate::units::grouped;

/// A row for each move that an agent chose, in the order of `kinarow export --format samples`.
#[derive(Debug)]
pub struct Samples {
    pub observations: Observations,
    /// A weight for each action.
    pub policy: Vec<f32>,
    /// The game's result for the mover: 1, 0 or -1.
    pub value: Vec<f32>,
    /// The `game_id` that `export` gives.
    pub game: Vec<i64>,
}

struct PlayedGame {
    id: i64,
    moves: Vec<Cell>,
    opening_plies: usize,
    outcome: Outcome,
}

/// The samples of a run's games on the one board that fits `board`. `poll` may end the work with an error.
pub(crate) fn read_samples(
    folder: &Path,
    board: PartialRules,
    all_symmetries: bool,
    poll: &dyn Fn() -> Result<()>,
) -> Result<Samples> {
    let (mut games, mut boards, mut id) = (Vec::new(), BTreeSet::new(), 0);
    read_records(&[folder.to_owned()], PartialRules::default(), &mut |_, game| {
        let game = game?;
        let Some(outcome) = game.outcome().filter(|&outcome| teaches(outcome)) else { return Ok(()) };
        let rules = game.position.rules();
        id += 1;
        if board.or(rules.into()) == rules.into() {
            boards.insert(rules);
            games.push(PlayedGame {
                id,
                opening_plies: game.record.opening_plies,
                moves: game.record.moves,
                outcome,
            });
        }
        poll()
    })?;
    let rules = only_board(&boards).map_err(|error| error.at(folder.display()))?;
    let symmetries = Symmetry::all(rules).take(if all_symmetries { usize::MAX } else { 1 });
    let count = symmetries.clone().count()
        * games.iter().map(|game| game.moves.len() - game.opening_plies).sum::<usize>();
    let mut samples = Samples::with_room(rules, count).ok_or_else(|| {
        Error::input(format!(
            "{} samples do not fit in memory: use a run of fewer games",
            grouped(count as u64)
        ))
    })?;
    for game in &games {
        symmetries.clone().for_each(|symmetry| samples.add(game, symmetry));
        poll()?;
    }
    Ok(samples)
}

fn only_board(boards: &BTreeSet<Rules>) -> Result<Rules> {
    match Vec::from_iter(boards)[..] {
        [&rules] => Ok(rules),
        [] => Err(Error::input("no game on that board was played to its end: check size, k and rule")),
        ref several => Err(Error::input(format!(
            "an array holds one board, and it has games on {}: choose with size, k and rule",
            Vec::from_iter(several.iter().map(ToString::to_string)).join(", ")
        ))),
    }
}

impl Samples {
    /// `None` if the system does not have the memory.
    fn with_room(rules: Rules, count: usize) -> Option<Self> {
        let (mut observations, mut policy) = (Observations::expecting(rules, 0), Vec::new());
        observations.planes.try_reserve_exact(count * 3 * rules.area()).ok()?;
        policy.try_reserve_exact(count * action_count(rules)).ok()?;
        Some(Self { observations, policy, value: Vec::new(), game: Vec::new() })
    }

    fn add(&mut self, game: &PlayedGame, symmetry: Symmetry) {
        let rules = self.observations.rules;
        let mut position = Position::new(rules);
        for (ply, cell) in game.moves.iter().map(|&cell| symmetry.apply(cell)).enumerate() {
            if ply >= game.opening_plies {
                self.observations.push(&position);
                let first = self.policy.len();
                self.policy.resize(first + action_count(rules), 0.0);
                self.policy[first + action_of(rules, cell)] = 1.0;
                self.value.push(game.outcome.reward(position.to_move()).into());
                self.game.push(game.id);
            }
            position.play(cell).expect("the game has been refereed");
        }
    }
}
