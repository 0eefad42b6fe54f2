//! AlphaZero's search (Silver et al., 2018), with KataGo's first-play urgency.

use rand::{Rng, RngExt};
use rand_distr::Gamma;

use super::tree::{Noise, Tree};

/// The Dirichlet noise's usual share of the root's priors, and the usual sum of its alphas.
const NOISE_SHARE: f64 = 0.25;
const NOISE_ALPHAS: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Puct {
    pub c_puct: f64,
    /// An unvisited move is worth its parent's value, less this times the square root of the visited moves' priors.
    pub fpu: f64,
}

impl Puct {
    pub fn select(self, tree: &Tree, parent: usize) -> usize {
        let node = &tree.nodes[parent];
        let untried = -node.q().unwrap_or(0.0) - self.fpu * (1.0 - f64::from(node.unvisited)).max(0.0).sqrt();
        let exploration = self.c_puct * f64::from(node.visits).sqrt();
        tree.best_child(parent, |child| {
            child.q().unwrap_or(untried) + exploration * f64::from(child.prior) / f64::from(1 + child.visits)
        })
    }
}

pub(super) fn add_noise(priors: &mut [f32], Noise { scale, alpha }: Noise, rng: &mut impl Rng) {
    let legal = Vec::from_iter(priors.iter_mut().filter(|prior| **prior > 0.0));
    let gamma =
        Gamma::new(alpha.unwrap_or(NOISE_ALPHAS / legal.len() as f64), 1.0).expect("its shape is positive");
    let draws = Vec::from_iter(legal.iter().map(|_| rng.sample(gamma).max(f64::MIN_POSITIVE)));
    let total: f64 = draws.iter().sum();
    let share = NOISE_SHARE * scale;
    for (prior, draw) in legal.into_iter().zip(draws) {
        // A prior of 0 would make the move illegal.
        *prior = (((1.0 - share) * f64::from(*prior) + share * draw / total) as f32).max(f32::MIN_POSITIVE);
    }
}
