//! The network's side of one game of self-play: how it explores, and the targets that it leaves.

use super::SelfPlayRequest;
use super::samples::{PlayedGame, Target};
use crate::agents::network::{Client, NetworkSearch, Noise, Scratch, Tree, within};
use crate::arena::referee::{Conditions, Game, State};
use crate::error::Result;
use crate::game::{Outcome, Position, Rules, Side, Stream, action_count, mix, mix_text};

/// A game makes room for so many more targets at a time. Doubling would have thousands of games ask for much at once.
pub(super) const TARGETS_AT_A_TIME: usize = 16;

/// What keeps the games varied.
#[derive(Clone, Copy)]
pub(super) struct Exploration {
    noise: Option<Noise>,
    /// Until so many stones are down, moves are drawn from the search's policy.
    temperature_plies: usize,
    temperature: f64,
    /// Playout cap randomisation: the simulations of a fast move, and the chance that a move is one.
    fast: Option<(u32, f64)>,
}

impl Exploration {
    pub fn new(request: &SelfPlayRequest, search: &NetworkSearch, rules: Rules) -> Result<Self> {
        let scale = within("noise", request.noise.unwrap_or(1.0), 0.0..=4.0)?;
        let alpha = request.alpha.map(|alpha| within("alpha", alpha, 0.001..=1e3)).transpose()?;
        let temperature = within("temperature", request.temperature.unwrap_or(1.0), 0.0..=100.0)?;
        let fast_share = within("fast_share", request.fast_share.unwrap_or(0.75), 0.0..=0.99)?;
        let fast_sims = request
            .fast_sims
            .map(|sims| within("fast_sims", sims as f64, 0.0..=search.sims.into()))
            .transpose()?;
        // Gumbel's noise draws its move already, so as published it has no temperature.
        let usual_plies = if search.is_puct() || temperature != 1.0 { rules.cols() } else { 0 };
        Ok(Self {
            noise: (scale > 0.0).then_some(Noise { scale, alpha }),
            temperature_plies: if temperature > 0.0 {
                request.temperature_plies.unwrap_or(usual_plies)
            } else {
                0
            },
            temperature,
            fast: fast_sims.map(|sims| (sims as u32, fast_share)),
        })
    }
}

pub(super) struct SelfPlayer {
    /// Boxed, since it is large and needed only once a move.
    pub game: Box<Game>,
    /// From 1.
    pub number: u64,
    seed: u64,
    exploration: Exploration,
    /// The network's, if it has an opponent.
    side: Option<Side>,
    /// Whether the move being searched is a fast one, which leaves no target.
    is_fast: bool,
    targets: Vec<Target>,
    policies: Vec<f32>,
}

impl SelfPlayer {
    pub fn new(
        start: Position,
        number: u64,
        seed: u64,
        exploration: Exploration,
        has_opponent: bool,
    ) -> Self {
        let game = Box::new(Game::new(start, Conditions { seed, ..Conditions::default() }));
        let side = has_opponent.then(|| Side::after(number as usize + 1));
        Self {
            game,
            number,
            seed,
            exploration,
            side,
            is_fast: false,
            targets: Vec::new(),
            policies: Vec::new(),
        }
    }

    /// Starts the tree on the game's position if the network is to move, and says whether it is.
    pub fn start_search(&mut self, tree: &mut Tree, search: &NetworkSearch) -> bool {
        if !matches!(self.game.state(), State::ToMove(side) if self.side.is_none_or(|own| own == side)) {
            return false;
        }
        let plies = self.game.position().moves().len();
        let seed = if plies == self.game.opening_plies() { self.seed } else { mix(self.seed, plies as u64) };
        let fast =
            self.exploration.fast.filter(|&(_, share)| Stream::new(mix_text(seed, "fast")).chance(share));
        self.is_fast = fast.is_some();
        let (sims, noise) = fast.map_or((search.sims, self.exploration.noise), |(sims, _)| (sims, None));
        tree.start(self.game.position(), sims, seed, noise);
        true
    }

    pub fn into_played(self, outcome: Outcome) -> PlayedGame {
        let moves = self.game.position().moves().to_vec();
        PlayedGame {
            number: self.number as i64,
            moves,
            opening_plies: self.game.opening_plies(),
            outcome: Some(outcome),
            targets: self.targets.into(),
            policies: self.policies.into(),
        }
    }
}

impl Client for SelfPlayer {
    fn use_search(&mut self, tree: &mut Tree, search: &NetworkSearch, scratch: &mut Scratch) -> bool {
        let ply = self.game.position().moves().len();
        let start = self.policies.len();
        let actions = action_count(self.game.position().rules());
        if self.policies.capacity() < start + actions {
            self.policies.reserve_exact(TARGETS_AT_A_TIME * actions);
        }
        self.policies.resize(start + actions, 0.0);
        let policy = &mut self.policies[start..];
        tree.write_policy(policy, search, scratch);
        let cell = if ply < self.exploration.temperature_plies {
            tree.draw_move(policy, self.exploration.temperature, search)
        } else {
            tree.best_move(search).0
        };
        if self.is_fast {
            self.policies.truncate(start);
        } else {
            self.targets.push(Target { ply: ply as u16, root_value: tree.root_value() });
        }
        self.game.answer(Ok(cell)).expect("a move is no error");
        self.start_search(tree, search)
    }
}
