//! Played games as training arrays.

use std::collections::BTreeSet;
use std::path::Path;

use crate::error::{Error, Result};
use crate::game::{Cell, Outcome, Position, Rules, Symmetry};
use crate::game::{Observations, action_count, action_of};
use crate::records::{PartialRules, is_trainable, read_records};
use crate::units::grouped;

/// A row for each move that an agent chose, in the order of `kinarow export --format samples`.
#[derive(Debug)]
pub struct Samples {
    pub observations: Observations,
    /// A weight for each action.
    pub policy: Vec<f32>,
    /// The game's result for the mover: 1, 0 or -1.
    pub value: Vec<f32>,
    /// The game's number in self-play, or else the `game_id` that `export` gives.
    pub game: Vec<i64>,
}

pub(super) struct PlayedGame {
    pub id: i64,
    pub moves: Vec<Cell>,
    pub opening_plies: usize,
    pub outcome: Outcome,
    /// A weight for each action of each move after the opening. Without them, the move played has all the weight.
    pub policies: Option<Vec<f32>>,
}

/// The samples of a run's games on the one board that fits `board`. `poll` may end the work with an error.
pub(crate) fn read_samples(
    folder: &Path,
    board: PartialRules,
    all_symmetries: bool,
    poll: &dyn Fn() -> Result<()>,
) -> Result<Samples> {
    let (mut games, mut boards, mut id) = (Vec::new(), BTreeSet::new(), 0);
    read_records(&[folder.to_owned()], PartialRules::default(), &mut Vec::new(), &mut |_, game| {
        let game = game?;
        let Some(outcome) = game.outcome().filter(|&outcome| is_trainable(outcome)) else { return Ok(()) };
        let rules = game.position.rules();
        id += 1;
        if board.or(rules.into()) == rules.into() {
            boards.insert(rules);
            games.push(PlayedGame {
                id,
                opening_plies: game.record.opening_plies,
                moves: game.record.moves,
                outcome,
                policies: None,
            });
        }
        poll()
    })?;
    let rules = only_board(&boards).map_err(|error| error.at(folder.display()))?;
    Samples::of(rules, games, all_symmetries, poll)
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

fn symmetries(rules: Rules, all: bool) -> impl Iterator<Item = Symmetry> {
    Symmetry::all(rules).take(if all { usize::MAX } else { 1 })
}

impl Samples {
    pub(super) fn of<E: From<Error>>(
        rules: Rules,
        games: Vec<PlayedGame>,
        all_symmetries: bool,
        mut poll: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        let moves = games.iter().map(|game| game.moves.len() - game.opening_plies).sum();
        let mut samples = Self::with_room(rules, moves, all_symmetries)?;
        for game in games {
            symmetries(rules, all_symmetries).for_each(|symmetry| samples.add(&game, symmetry));
            poll()?;
        }
        Ok(samples)
    }

    pub(super) fn with_room(rules: Rules, moves: usize, all_symmetries: bool) -> Result<Self> {
        let count = moves * symmetries(rules, all_symmetries).count();
        let mut observations = Observations::expecting(rules, 0);
        let mut policy = Vec::new();
        let room = observations.planes.try_reserve_exact(count * 3 * rules.area());
        room.and(policy.try_reserve_exact(count * action_count(rules))).map_err(|_| {
            Error::input(format!("{} samples do not fit in memory: use fewer games", grouped(count as u64)))
        })?;
        Ok(Self { observations, policy, value: Vec::new(), game: Vec::new() })
    }

    fn add(&mut self, game: &PlayedGame, symmetry: Symmetry) {
        let rules = self.observations.rules;
        let mut position = Position::new(rules);
        let turned = Vec::from_iter(
            rules.cells().take(action_count(rules)).map(|cell| action_of(rules, symmetry.apply(cell))),
        );
        for (ply, cell) in game.moves.iter().map(|&cell| symmetry.apply(cell)).enumerate() {
            if ply >= game.opening_plies {
                self.observations.push(&position);
                let first = self.policy.len();
                self.policy.resize(first + action_count(rules), 0.0);
                let policy = &mut self.policy[first..];
                match &game.policies {
                    None => policy[action_of(rules, cell)] = 1.0,
                    Some(policies) => {
                        let weights = &policies[(ply - game.opening_plies) * policy.len()..];
                        turned.iter().zip(weights).for_each(|(&action, &weight)| policy[action] = weight);
                    }
                }
                self.value.push(game.outcome.reward(position.to_move()).into());
                self.game.push(game.id);
            }
            position.play(cell).expect("the game has been refereed");
        }
    }
}
