//! `mcts`: UCT with one uniformly random playout for each simulation.
//!
//! Revision 2 plays as OpenSpiel's `MCTSBot` does by default: it proves the games that end inside its
//! tree, and passes proofs up (MCTS-Solver). Revision 1 treats such a game as one more playout.

use crate::agents::context::Context;
use crate::agents::kind::Kind;
use crate::agents::{Agent, AgentError};
use crate::game::{Cell, Playout, Position, Side, Stream};

const DEFAULT_SIMS: u64 = 1000;
const DEFAULT_C: f64 = 2.0;
/// The tree stops growing at this many moves, which take about 100 MB.
const MOST_MOVES: usize = 4_000_000;
const SIMS_PER_POLL: u64 = 64;
const LANES: usize = 8;

pub(super) fn kind(revision: u32) -> Kind {
    Kind::built_in("mcts", "Monte Carlo tree search: UCT with random playouts", move |options| {
        let c = options.number("c", 0.0..=100.0)?.unwrap_or(DEFAULT_C) as f32;
        Ok(Mcts {
            sims: options.count("sims", 1..=1_000_000_000)?,
            c,
            tree: Tree { proves: revision >= 2, ..Tree::default() },
        })
    })
    .revision(revision)
    .searching(|options| format!("{} simulations a move", options.text("sims").unwrap_or("1,000")))
    .numeric_option("sims", "Simulations for each move (default 1000, or on a clock as many as fit)")
    .numeric_option("c", "The exploration constant, for rewards from -1 to 1 (default 2)")
}

struct Mcts {
    sims: Option<u64>,
    c: f32,
    tree: Tree,
}

/// A position in the tree. Its moves are consecutive, and the first `tried` have been visited.
#[derive(Clone, Copy)]
struct TreeNode {
    first: usize,
    len: usize,
    tried: usize,
}

#[derive(Clone, Copy)]
struct Move {
    cell: Cell,
    visits: u32,
    /// Wins less losses, for the side that plays it.
    reward: i32,
    /// The node that it leads to, or 0 if that has not been expanded.
    child: u32,
    /// The reward with best play, once that is proved.
    proven: Option<i8>,
}

#[derive(Default)]
struct Tree {
    proves: bool,
    nodes: Vec<TreeNode>,
    moves: Vec<Move>,
    /// For each move, its mean reward and 1/sqrt(visits). They have arrays of their own so that selection
    /// vectorises.
    means: Vec<f32>,
    explorations: Vec<f32>,
    path: Vec<usize>,
}

impl Tree {
    fn reset(&mut self, position: &Position) {
        self.nodes.clear();
        self.moves.clear();
        self.means.clear();
        self.explorations.clear();
        self.expand(position);
    }

    fn expand(&mut self, position: &Position) -> usize {
        let first = self.moves.len();
        let cells = position.playable_cells();
        let unvisited = |cell: Cell| Move { cell, visits: 0, reward: 0, child: 0, proven: None };
        let fouls = position.grid().fouls();
        self.moves.extend(cells.clone().filter(|&cell| !fouls.has(cell)).map(unvisited));
        if self.moves.len() == first {
            self.moves.extend(cells.map(unvisited));
        }
        self.nodes.push(TreeNode { first, len: self.moves.len() - first, tried: 0 });
        // Padding to whole vectors, with moves that can never be the best.
        let end = self.moves.len().next_multiple_of(LANES);
        self.moves.resize(end, unvisited(Cell::ORIGIN));
        self.means.resize(end, f32::MIN);
        self.explorations.resize(end, 0.0);
        self.nodes.len() - 1
    }

    /// A random move not yet tried, or else the one with the highest upper confidence bound.
    fn select(&mut self, node: usize, visits: u32, c: f32, stream: &mut Stream) -> usize {
        let TreeNode { first, len, tried } = self.nodes[node];
        if tried < len {
            self.moves.swap(first + tried, first + tried + stream.below(len - tried));
            self.nodes[node].tried += 1;
            return first + tried;
        }
        let reach = c * libm::logf(visits as f32).sqrt();
        let span = first..first + len.next_multiple_of(LANES);
        let means = self.means[span.clone()].as_chunks::<LANES>().0;
        let explorations = self.explorations[span].as_chunks::<LANES>().0;
        let mut highest = [f32::MIN; LANES];
        for (means, explorations) in means.iter().zip(explorations) {
            for lane in 0..LANES {
                let bound = means[lane] + reach * explorations[lane];
                highest[lane] = if bound > highest[lane] { bound } else { highest[lane] };
            }
        }
        // The moves were tried in random order, so any fixed way to break ties is a random one.
        let lane = (1..LANES).fold(0, |best, lane| if highest[lane] > highest[best] { lane } else { best });
        let row = means
            .iter()
            .zip(explorations)
            .position(|(means, explorations)| means[lane] + reach * explorations[lane] == highest[lane]);
        first + LANES * row.unwrap_or(0) + lane
    }

    /// Walks down to a move's first visit or the end of the game, and says who wins from there.
    fn descend(
        &mut self,
        position: &mut Position,
        done: u32,
        c: f32,
        playout: &mut Playout,
        stream: &mut Stream,
    ) -> Option<Side> {
        let mut node = 0;
        let mut visits = done;
        loop {
            let index = self.select(node, visits, c, stream);
            let chosen = self.moves[index];
            self.path.push(index);
            position.play(chosen.cell).expect("the tree's moves are legal");
            if let Some(outcome) = position.outcome() {
                return outcome.winner();
            } else if chosen.visits == 0 || (chosen.child == 0 && self.moves.len() >= MOST_MOVES) {
                return playout.winner(position, stream.word());
            } else if chosen.child == 0 {
                self.moves[index].child = self.expand(position) as u32;
            }
            node = self.moves[index].child as usize;
            visits = chosen.visits;
        }
    }

    /// Credits the moves of the last descent, and takes them back. Says whether that has proved the root.
    fn back_up(&mut self, position: &mut Position, winner: Option<Side>) -> bool {
        // The value of the last move taken back, for as long as a proof is being passed up.
        let mut proof = None;
        let mut ends_game = self.proves && position.outcome().is_some();
        while let Some(index) = self.path.pop() {
            position.undo();
            let reward = winner.map_or(0, |winner| if winner == position.to_move() { 1 } else { -1 });
            proof = if std::mem::take(&mut ends_game) {
                Some(reward)
            } else {
                proof.and_then(|_| self.proven_value(self.moves[index].child as usize)).map(|value| -value)
            };
            let step = &mut self.moves[index];
            step.visits += 1;
            step.reward += i32::from(reward);
            step.proven = proof.or(step.proven);
            (self.means[index], self.explorations[index]) = match step.proven {
                Some(value) => (value.into(), 0.0),
                None => (step.reward as f32 / step.visits as f32, 1.0 / (step.visits as f32).sqrt()),
            };
        }
        proof.is_some() && self.proven_value(0).is_some()
    }

    /// A node's value for its side to move, if one of its moves is a proven win or all of them are proven.
    fn proven_value(&self, node: usize) -> Option<i8> {
        let TreeNode { first, len, .. } = self.nodes[node];
        let mut values = self.moves[first..first + len].iter().map(|step| step.proven);
        values.clone().flatten().max().filter(|&best| best == 1 || values.all(|value| value.is_some()))
    }
}

impl Agent for Mcts {
    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        if self.tree.proves && position.grid().is_dead() {
            return Ok(position.random_move(context.rng()));
        }
        let sims =
            self.sims.unwrap_or(if context.time_left().is_some() { i32::MAX as u64 } else { DEFAULT_SIMS });
        let mut playout = Playout::new(position.rules());
        let mut position = position.clone();
        self.tree.reset(&position);
        for done in 0..sims {
            if done % SIMS_PER_POLL == 1 && context.should_stop() {
                break;
            }
            let winner = self.tree.descend(&mut position, done as u32, self.c, &mut playout, context.rng());
            if self.tree.back_up(&mut position, winner) {
                break;
            }
        }
        let tried = &self.tree.moves[..self.tree.nodes[0].tried];
        let best = tried.iter().max_by_key(|step| (step.proven.unwrap_or(0), step.visits, step.reward));
        let best = best.expect("one simulation has run");
        if let Some(annotation) = &mut context.annotation {
            let reward = best.proven.map_or(f64::from(best.reward) / f64::from(best.visits), f64::from);
            annotation.score = Some(reward.midpoint(1.0));
            annotation.nodes = Some(tried.iter().map(|step| u64::from(step.visits)).sum());
        }
        Ok(best.cell)
    }
}
