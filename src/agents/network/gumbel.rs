//! Gumbel AlphaZero (Danihelka et al., "Policy improvement by planning with Gumbel", 2022), with mctx's defaults.

use std::iter::repeat_n;

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::tree::{ROOT, SearchNode, SearchTree};

/// How many moves the root searches at most.
pub(super) const CONSIDERED: usize = 16;
/// The paper's `c_visit` and `c_scale`.
const VISIT_BASE: f64 = 50.0;
const VALUE_SCALE: f64 = 0.1;

/// The root's plan for sequential halving.
#[derive(Default)]
pub(super) struct Halving {
    /// For each simulation, how many visits the move that it takes must have had.
    visits: Vec<u32>,
    /// For each action, e to the power of its Gumbel noise. It is empty if there is no noise.
    pub odds: Vec<f32>,
}

impl Halving {
    pub fn plan(&mut self, priors: &[f32], considered: usize, sims: u32, noise: Option<&mut impl Rng>) {
        let mut moves = priors.iter().filter(|&&prior| prior > 0.0).count().min(considered);
        let sims = sims as usize;
        let phases = moves.next_power_of_two().ilog2().max(1) as usize;
        let mut visits = 0;
        self.visits.clear();
        while self.visits.len() < sims {
            for _ in 0..(sims / (moves * phases)).max(1) {
                self.visits.extend(repeat_n(visits, moves));
                visits += 1;
            }
            moves = (moves / 2).max(2).min(moves);
        }
        self.odds.clear();
        if let Some(noise) = noise {
            self.odds.extend(priors.iter().map(|_| noise.sample::<f32, _>(Exp1).max(f32::EPSILON).recip()));
        }
    }
}

/// The paper's σ of completed Q-values, which is what the search adds to each logit at a node. The largest is 0.
struct Sigma {
    /// The value of an unvisited move.
    mixed: f64,
    best: f64,
    scale: f64,
}

impl Sigma {
    #[inline]
    fn at(tree: &SearchTree, parent: usize) -> Self {
        let visited = tree.children(parent).filter_map(|child| Some((child, child.q()?)));
        let (mut weighted, mut priors, mut most, mut count) = (0.0, 0.0, 0, 0);
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for (child, q) in visited {
            weighted += child.prior * q;
            priors += child.prior;
            low = low.min(q);
            high = high.max(q);
            most = child.visits.max(most);
            count += 1;
        }
        let node = &tree.nodes[parent];
        let searched = if count > 0 { f64::from(node.visits - 1) * weighted / priors } else { 0.0 };
        let mixed = (node.value + searched) / f64::from(node.visits);
        let best = if node.unvisited > 0.0 { high.max(mixed) } else { high };
        // As in mctx, an illegal action counts as an unvisited move for the range.
        if count < crate::game::action_count(tree.position.rules()) {
            (low, high) = (low.min(mixed), high.max(mixed));
        }
        Self { mixed, best, scale: (VISIT_BASE + f64::from(most)) * VALUE_SCALE / (high - low).max(1e-8) }
    }

    fn of(&self, q: Option<f64>) -> f64 {
        self.scale * (q.unwrap_or(self.mixed) - self.best).min(0.0)
    }
}

/// Sets the weight of each child in the improved policy. Returns the factor that turns an unvisited move's prior into
/// its weight, and the sum of all the weights.
#[inline]
fn weigh(tree: &SearchTree, parent: usize) -> (f64, f64) {
    let sigma = Sigma::at(tree, parent);
    let boost = |q| Some(sigma.of(q)).filter(|&sigma| sigma < 0.0).map_or(1.0, f64::exp);
    let unvisited = tree.nodes[parent].unvisited;
    let boost_of_unvisited = if unvisited > 0.0 { boost(None) } else { 0.0 };
    let mut total = 0.0;
    for child in tree.children(parent) {
        if child.visits > 0 {
            child.weight.set(child.prior * boost(child.q()));
            total += child.weight.get();
        } else {
            child.weight.set(child.prior * boost_of_unvisited);
        }
    }
    (boost_of_unvisited, total + unvisited * boost_of_unvisited)
}

/// Below the root, the move whose share of the visits lags the improved policy most.
pub(super) fn select(tree: &SearchTree, parent: usize) -> usize {
    let per_visit = weigh(tree, parent).1 / f64::from(tree.nodes[parent].visits);
    tree.best_child(parent, |child| child.weight.get() - per_visit * f64::from(child.visits))
}

pub(super) fn select_at_root(tree: &SearchTree) -> usize {
    match tree.halving.visits[tree.nodes[ROOT].visits as usize - 1] {
        0 => tree.best_child(ROOT, |child| child.visits == 0),
        visits => best_with(tree, visits),
    }
}

pub(super) fn choose(tree: &SearchTree) -> usize {
    best_with(tree, tree.children(ROOT).map(|child| child.visits).max().unwrap_or(0))
}

/// Among the root's moves that have had so many visits, the one with the highest sum of noise, logit and σ.
fn best_with(tree: &SearchTree, visits: u32) -> usize {
    let sigma = Sigma::at(tree, ROOT);
    let odds = |child: &SearchNode| tree.halving.odds.get(child.action).map_or(1.0, |&odds| f64::from(odds));
    tree.best_child(ROOT, |child| {
        (child.visits == visits).then(|| (child.prior * odds(child)).ln() + sigma.of(child.q()))
    })
}

/// Turns the root's priors, which lack those of its children, into the improved policy.
pub(super) fn improve(tree: &SearchTree, priors: &mut [f32]) {
    let (boost, total) = weigh(tree, ROOT);
    priors.iter_mut().for_each(|prior| *prior = (f64::from(*prior) * boost / total) as f32);
    tree.children(ROOT).for_each(|child| priors[child.action] = (child.weight.get() / total) as f32);
}
