//! Tree search for a user's network, over many games at once.
//!
//! Each round takes one leaf from every game, and the network evaluates them together. No search sees another, so a
//! game is the same in any batch.

mod gumbel;
mod puct;
#[cfg(test)]
mod tests;
mod tree;

use crate::agents::Batch;
use crate::error::{Error, Result, suggest};
use crate::game::notation::spaced;
use crate::game::{Cell, Rules};
use crate::game::{Observations, action_count};
use crate::units::grouped;

pub(crate) use tree::SearchTree;

const MAX_SIMS: u64 = 100_000;
/// What the trees of all the games in flight may take, in bytes.
const MEMORY: usize = 1 << 30;
/// Rounding may take a value a little past 1.
const LARGEST_VALUE: f32 = 1.001;

/// What guides a search.
pub trait Network {
    type Error: From<Error>;

    /// Evaluates unfinished games. Each seed depends only on its game, move and simulation.
    fn evaluate(&mut self, leaves: Observations, seeds: Vec<u64>) -> Result<Evaluations, Self::Error>;

    /// Called often during any other long work, which an error ends.
    fn poll(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// A network's answer, position by position.
pub struct Evaluations {
    /// One for each action.
    pub logits: Vec<f32>,
    /// From -1 to 1, for the side to move.
    pub values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Algorithm {
    /// It searches at most so many moves at the root.
    Gumbel {
        considered: usize,
    },
    Puct,
}

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct NetworkSearch {
    algorithm: Algorithm,
    /// For each move, besides the evaluation of the root.
    sims: u32,
    pub batch_size: usize,
}

impl NetworkSearch {
    /// # Errors
    /// If `name` is not `gumbel` or `puct`, or there are too many simulations.
    pub fn new(name: &str, sims: u64, batch_size: usize) -> Result<Self> {
        let gumbel = Algorithm::Gumbel { considered: gumbel::CONSIDERED };
        let algorithm = match name {
            "gumbel" => gumbel,
            // It would have no visits to choose by, and Gumbel search falls back on the policy.
            "puct" if sims == 0 => gumbel,
            "puct" => Algorithm::Puct,
            _ => {
                return Err(Error::input(format!(
                    "unknown search {name:?}: {}",
                    suggest(name, ["gumbel", "puct"])
                )));
            }
        };
        if sims > MAX_SIMS {
            return Err(Error::input(format!(
                "sims={sims} is over the limit: use at most {}",
                grouped(MAX_SIMS)
            )));
        }
        Ok(Self { algorithm, sims: sims as u32, batch_size })
    }

    /// How many games to search at once.
    pub(crate) fn slots(&self, rules: Rules) -> usize {
        self.batch_size.min(MEMORY / SearchTree::bytes(rules, self.sims)).max(1)
    }

    /// A move for each position, with no noise.
    ///
    /// # Errors
    /// If the network fails, or gives numbers that cannot be searched with.
    pub fn choose<N: Network>(&self, batch: &Batch<'_>, network: &mut N) -> Result<Vec<Cell>, N::Error> {
        let slots = self.slots(batch.positions()[0].rules());
        let mut moves = Vec::new();
        let mut scores = Vec::new();
        for (positions, seeds) in batch.positions().chunks(slots).zip(batch.seeds().chunks(slots)) {
            let trees = positions
                .iter()
                .zip(seeds)
                .map(|(&position, &seed)| SearchTree::new(*self, position.clone(), seed));
            let mut trees: Vec<SearchTree> = trees.collect();
            finish(&mut trees, network)?;
            for tree in &mut trees {
                let cell = tree.best_move();
                moves.push(cell);
                scores.push(tree.score(cell));
            }
        }
        batch.scores.get_or_init(|| scores);
        Ok(moves)
    }
}

fn finish<N: Network>(trees: &mut [SearchTree], network: &mut N) -> Result<(), N::Error> {
    let mut waiting: Vec<&mut SearchTree> = trees.iter_mut().collect();
    while !waiting.is_empty() {
        let round = Round::evaluate(waiting.iter().map(|tree| &**tree), network)?;
        waiting.iter_mut().enumerate().try_for_each(|(index, tree)| round.advance(index, tree))?;
        waiting.retain(|tree| !tree.is_finished());
    }
    Ok(())
}

/// What the network said of one leaf from each of several trees.
pub(crate) struct Round {
    evaluations: Evaluations,
    /// A copy, since the network may write on its own.
    legal: Vec<bool>,
}

impl Round {
    pub fn evaluate<'a, N: Network>(
        trees: impl ExactSizeIterator<Item = &'a SearchTree> + Clone,
        network: &mut N,
    ) -> Result<Self, N::Error> {
        let rules = trees.clone().next().expect("some tree is waiting").position.rules();
        let leaves = Observations::of(rules, trees.clone().map(|tree| &tree.position));
        let legal = leaves.legal.clone();
        Ok(Self { evaluations: network.evaluate(leaves, trees.map(SearchTree::leaf_seed).collect())?, legal })
    }

    /// Takes the tree at `index` on to its next leaf, or to the end of its search.
    pub fn advance(&self, index: usize, tree: &mut SearchTree) -> Result<()> {
        let actions = action_count(tree.position.rules());
        let value = self.evaluations.values[index];
        let row = index * actions..(index + 1) * actions;
        let (logits, legal) = (&self.evaluations.logits[row.clone()], &self.legal[row]);
        let is_sound =
            |(&logit, &legal): (&f32, &bool)| logit.is_finite() | (!legal & (logit == f32::NEG_INFINITY));
        let (what, remedy) = if !logits.iter().zip(legal).fold(true, |all, pair| all & is_sound(pair)) {
            let action = logits.iter().zip(legal).position(|pair| !is_sound(pair)).unwrap_or(0);
            let remedy =
                "logits must be finite, though an illegal action's may be -inf; has the training diverged?";
            (format!("action {action} the logit {}", logits[action]), remedy)
        } else if !(-LARGEST_VALUE..=LARGEST_VALUE).contains(&value) {
            (format!("the value {value}"), "values must be finite and from -1 to 1, as tanh makes them")
        } else {
            tree.advance(logits, legal, value.into());
            return Ok(());
        };
        let place = match tree.position.moves() {
            [] => "on the empty board".to_owned(),
            moves => format!("after {}", spaced(moves)),
        };
        Err(Error::input(format!("the network gave {what} {place}: {remedy}")))
    }
}
