//! Gumbel AlphaZero (Danihelka et al., "Policy improvement by planning with Gumbel", 2022), as mctx has it.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::tree::{Noise, ROOT, Tree};
use crate::game::action_count;

#[derive(Clone, Copy, Debug)]
pub(super) struct Gumbel {
    /// How many moves the root searches at most.
    pub considered: usize,
    pub c_visit: f64,
    pub c_scale: f64,
}

/// Gives each action e to the power of its Gumbel noise.
pub(super) fn draw_odds(odds: &mut Vec<f32>, actions: usize, noise: Option<Noise>, rng: &mut impl Rng) {
    odds.clear();
    odds.resize(actions, 1.0);
    let Some(Noise { scale, .. }) = noise else { return };
    odds.fill_with(|| rng.sample::<f32, _>(Exp1).max(f32::EPSILON).recip());
    if scale != 1.0 {
        odds.iter_mut().for_each(|odds| *odds = odds.powf(scale as f32));
    }
}

/// Sequential halving: how many visits the move that a simulation takes must have had, from 0 for both.
fn visits_due(mut simulation: u32, mut moves: u32, sims: u32) -> u32 {
    let phases = moves.next_power_of_two().ilog2().max(1);
    let mut visits = 0;
    while moves > 2 {
        let rounds = (sims / (moves * phases)).max(1);
        if simulation < rounds * moves {
            break;
        }
        simulation -= rounds * moves;
        visits += rounds;
        moves = (moves / 2).max(2);
    }
    visits + simulation / moves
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
    fn of(&self, q: Option<f64>) -> f64 {
        self.scale * (q.unwrap_or(self.mixed) - self.best).min(0.0)
    }
}

impl Gumbel {
    #[inline]
    fn sigma(self, tree: &Tree, parent: usize) -> Sigma {
        let [mut weighted, mut priors] = [0.0; 2];
        let [mut most, mut count] = [0; 2];
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for (child, q) in tree.children(parent).filter_map(|child| Some((child, child.q()?))) {
            weighted += f64::from(child.prior) * q;
            priors += f64::from(child.prior);
            low = if q < low { q } else { low };
            high = if q > high { q } else { high };
            most = child.visits.max(most);
            count += 1;
        }
        let node = &tree.nodes[parent];
        let searched = if count > 0 { f64::from(node.visits - 1) * weighted / priors } else { 0.0 };
        let mixed = (f64::from(node.value) + searched) / f64::from(node.visits);
        let best = if node.unvisited > 0.0 { high.max(mixed) } else { high };
        // As in mctx, an illegal action counts as an unvisited move for the range.
        if (count as usize) < action_count(tree.grid.rules()) {
            (low, high) = (low.min(mixed), high.max(mixed));
        }
        Sigma { mixed, best, scale: (self.c_visit + f64::from(most)) * self.c_scale / (high - low).max(1e-8) }
    }

    /// Lists the weight of each child in the improved policy. Returns the factor that turns an unvisited move's prior into
    /// its weight, and the sum of all the weights.
    #[inline]
    fn weigh(self, tree: &Tree, parent: usize, weights: &mut Vec<f64>) -> (f64, f64) {
        let sigma = self.sigma(tree, parent);
        let boost = |q| Some(sigma.of(q)).filter(|&sigma| sigma < 0.0).map_or(1.0, f64::exp);
        let unvisited = f64::from(tree.nodes[parent].unvisited);
        let boost_of_unvisited = if unvisited > 0.0 { boost(None) } else { 0.0 };
        let mut total = 0.0;
        weights.clear();
        for child in tree.children(parent) {
            let weight =
                f64::from(child.prior) * if child.visits > 0 { boost(child.q()) } else { boost_of_unvisited };
            total += if child.visits > 0 { weight } else { 0.0 };
            weights.push(weight);
        }
        (boost_of_unvisited, total + unvisited * boost_of_unvisited)
    }

    /// Below the root, the move whose share of the visits lags the improved policy most.
    pub fn select(self, tree: &Tree, parent: usize, weights: &mut Vec<f64>) -> usize {
        let per_visit = self.weigh(tree, parent, weights).1 / f64::from(tree.nodes[parent].visits);
        let mut weights = weights.iter();
        tree.best_child(parent, |child| weights.next().unwrap_or(&0.0) - per_visit * f64::from(child.visits))
    }

    pub fn select_at_root(self, tree: &Tree) -> usize {
        let simulation = tree.nodes[ROOT].visits - 1;
        if simulation < tree.considered {
            // The root's first children follow it, in the order in which they are tried.
            return ROOT + 1 + simulation as usize;
        }
        self.best_with(tree, visits_due(simulation, tree.considered, tree.sims))
    }

    pub fn choose(self, tree: &Tree) -> usize {
        let visits = tree.children(ROOT).filter(|child| !child.loses()).map(|child| child.visits);
        self.best_with(tree, visits.max().unwrap_or(0))
    }

    /// Among the root's moves that have had so many visits, the one with the highest sum of noise, logit and σ. If proofs
    /// have left none, it is the best of the rest.
    fn best_with(self, tree: &Tree, visits: u32) -> usize {
        let mut due = tree
            .child_indices(ROOT)
            .filter(|&child| tree.nodes[child].visits == visits && !tree.nodes[child].loses());
        let is_any_due = match (due.next(), due.next()) {
            (Some(only), None) => return only,
            (first, _) => first.is_some(),
        };
        let sigma = self.sigma(tree, ROOT);
        tree.best_child(ROOT, |child| {
            let score = || (f64::from(child.prior) * f64::from(child.odds)).ln() + sigma.of(child.q());
            if child.visits == visits || !is_any_due { score() } else { f64::NEG_INFINITY }
        })
    }

    /// Turns the root's priors, which lack those of its children, into the improved policy.
    pub fn improve(self, tree: &Tree, priors: &mut [f32], weights: &mut Vec<f64>) {
        let (boost, total) = self.weigh(tree, ROOT, weights);
        let factor = boost / total;
        priors.iter_mut().for_each(|prior| *prior = (f64::from(*prior) * factor) as f32);
        tree.children(ROOT)
            .zip(weights)
            .for_each(|(child, weight)| priors[tree.action(child)] = (*weight / total) as f32);
    }
}
