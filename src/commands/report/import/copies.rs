//! Finds the games that an earlier input already holds. Repeats within one input are chance, and all count.

use std::collections::{HashMap, HashSet};

use crate::game::mix;

/// A game, as far as telling copies goes.
#[derive(Clone, Copy)]
pub(super) struct GameKey {
    /// A hash of its board and of its players by colour.
    pub seating: u64,
    /// The fingerprint of its moves.
    pub moves: u64,
    pub number: Option<u64>,
}

impl GameKey {
    fn played(self) -> u64 {
        mix(self.seating, self.moves)
    }

    fn place(self) -> u64 {
        mix(!self.seating, self.number.unwrap_or(0))
    }

    fn numbered(self, number: Option<u64>) -> u64 {
        mix(self.played(), number.unwrap_or(0))
    }
}

/// The default looks for none, and so takes no memory.
#[derive(Default)]
pub(crate) struct Copies {
    is_wanted: bool,
    /// The earlier inputs' games, each with its number and without, and the numbers alone.
    held: HashSet<u64>,
    /// For each seating, their games and how many of those were repeats.
    repeats: HashMap<u64, [u64; 2]>,
    current: Vec<GameKey>,
    /// The seatings whose latest game in the current input was not the one that an earlier input has under its number.
    diverged: HashSet<u64>,
    /// How many have been found.
    pub found: u64,
}

impl Copies {
    pub fn among_inputs() -> Self {
        Self { is_wanted: true, ..Self::default() }
    }

    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// The games so far are those of earlier inputs.
    pub fn begin_input(&mut self) {
        for game in self.current.drain(..) {
            let [games, repeats] = self.repeats.entry(game.seating).or_default();
            *games += 1;
            *repeats += u64::from(!self.held.insert(game.played()));
            self.held.extend([game.numbered(game.number), game.place()]);
        }
        self.diverged.clear();
    }

    /// Whether to leave out a game of the current input.
    pub(super) fn is_copy(&mut self, game: GameKey) -> bool {
        let is_copy = self.held.contains(&game.played()) && !self.is_coincidence(game);
        if self.held.contains(&game.numbered(game.number)) {
            self.diverged.remove(&game.seating);
        } else if self.held.contains(&game.place()) {
            self.diverged.insert(game.seating);
        }
        self.found += u64::from(is_copy);
        self.current.extend((self.is_wanted && !is_copy).then_some(game));
        is_copy
    }

    /// Agents who often repeat a game, as on a small board, do so in another run too. Leaving those games out would favour
    /// rare ones, so there a copy must not have another number, nor follow a game that differed.
    fn is_coincidence(&self, game: GameKey) -> bool {
        let [games, repeats] = self.repeats.get(&game.seating).copied().unwrap_or_default();
        let is_held_as = |number| self.held.contains(&game.numbered(number));
        let is_in_step = is_held_as(game.number) && !self.diverged.contains(&game.seating);
        repeats > games / 50 && game.number.is_some() && !is_in_step && !is_held_as(None)
    }
}
