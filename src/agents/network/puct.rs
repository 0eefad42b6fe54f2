//! AlphaZero's search (Silver et al., 2018), with KataGo's value for a move that has not been tried.

use rand::{Rng, RngExt};
use rand_distr::{Exp1, Gamma};

use super::tree::{ROOT, SearchTree};

/// AlphaZero's 1.25, for values that span 2 rather than 1.
const EXPLORATION: f64 = 2.5;
/// An untried move is worth its parent's value, less this times the root of the prior that has been tried.
const FIRST_PLAY_REDUCTION: f64 = 0.2;
/// The Dirichlet noise's share of the root's priors, and the sum of its alphas.
const NOISE_SHARE: f64 = 0.25;
const NOISE_ALPHAS: f64 = 10.0;

pub(super) fn select(tree: &SearchTree, parent: usize) -> usize {
    let node = &tree.nodes[parent];
    let untried = -node.q().unwrap_or(0.0) - FIRST_PLAY_REDUCTION * (1.0 - node.unvisited).max(0.0).sqrt();
    let exploration = EXPLORATION * f64::from(node.visits).sqrt();
    tree.best_child(parent, |child| {
        child.q().unwrap_or(untried) + exploration * child.prior / f64::from(1 + child.visits)
    })
}

pub(super) fn add_noise(priors: &mut [f32], noise: &mut impl Rng) {
    let legal = Vec::from_iter(priors.iter_mut().filter(|prior| **prior > 0.0));
    let gamma = Gamma::new(NOISE_ALPHAS / legal.len() as f64, 1.0).expect("its shape is positive");
    let draws = Vec::from_iter(legal.iter().map(|_| noise.sample(gamma)));
    let total: f64 = draws.iter().sum();
    for (prior, draw) in legal.into_iter().zip(draws) {
        *prior = ((1.0 - NOISE_SHARE) * f64::from(*prior) + NOISE_SHARE * draw / total) as f32;
    }
}

/// The most visited move, or with `noise` one drawn in proportion to the visits.
pub(super) fn choose(tree: &SearchTree, noise: Option<&mut impl Rng>) -> usize {
    match noise {
        Some(noise) => tree.best_child(ROOT, |child| f64::from(child.visits) / noise.sample::<f64, _>(Exp1)),
        None => tree.best_child(ROOT, |child| (child.visits, child.q())),
    }
}

/// Replaces the root's priors with each move's share of the visits.
pub(super) fn improve(tree: &SearchTree, priors: &mut [f32]) {
    let sims = (tree.nodes[ROOT].visits - 1) as f32;
    priors.fill(0.0);
    tree.children(ROOT).for_each(|child| priors[child.action] = child.visits as f32 / sims);
}
