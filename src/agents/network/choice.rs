//! What a finished search says: its move, its ranking of the moves, and the targets to train a network on.

use std::iter::successors;

use rand::RngExt;
use rand_distr::Exp1;

use super::priors::sum;
use super::tree::{ROOT, Scratch, Tree};
use super::{Algorithm, NetworkSearch};
use crate::agents::{RankedMove, Ranking};
use crate::game::{Cell, action_count, cell_at};
use crate::sorting::Order;

impl Tree {
    fn winning_child(&self) -> Option<usize> {
        self.child_indices(ROOT)
            .find(|&child| self.nodes[child].proof == Some(-1) && self.nodes[ROOT].proof == Some(1))
    }

    fn chosen_child(&self, search: &NetworkSearch) -> usize {
        self.winning_child().unwrap_or_else(|| match search.algorithm {
            Algorithm::Gumbel(gumbel) => gumbel.choose(self),
            Algorithm::Puct(_) => self.best_child(ROOT, |child| (child.visits, child.q())),
        })
    }

    /// The move that a finished search plays, and the mover's expected score after it. If it was not searched, that is the
    /// network's own.
    pub fn best_move(&self, search: &NetworkSearch) -> (Cell, f64) {
        let child = &self.nodes[self.chosen_child(search)];
        (child.cell, child.q().unwrap_or(self.root_value().into()).midpoint(1.0))
    }

    /// A finished search's `top` moves: the one that it plays, and then the others by their visits and their priors.
    pub(super) fn ranking(&self, top: usize, search: &NetworkSearch) -> Ranking {
        let most_visited = |&parent: &usize| {
            let child = (self.nodes[parent].first_child != 0)
                .then(|| self.best_child(parent, |child| (child.visits, child.q())));
            child.filter(|&child| self.nodes[child].visits > 0)
        };
        // Tactics may settle the root before the network is asked.
        let priors = self.rows.get(..action_count(self.grid.rules()));
        let ranked = |index: usize| {
            let child = &self.nodes[index];
            RankedMove {
                line: successors(Some(index), most_visited).map(|node| self.nodes[node].cell).collect(),
                score: child.q().map(|q| q.midpoint(1.0)),
                is_proved: child.proof.is_some(),
                depth: None,
                nodes: Some(child.visits.into()),
                prior: priors.map(|_| child.prior),
            }
        };
        let untried = priors.into_iter().flatten().zip(0..).filter(|&(&prior, _)| prior > 0.0).map(
            |(&prior, action)| RankedMove {
                line: Vec::from_iter(cell_at(&self.grid, action)),
                nodes: Some(0),
                prior: Some(prior),
                ..RankedMove::default()
            },
        );
        let chosen = self.chosen_child(search);
        let mut moves = Vec::from_iter(
            self.child_indices(ROOT).filter(|&child| child != chosen).map(ranked).chain(untried),
        );
        let merit = |one: &RankedMove| (one.nodes, one.score, one.prior);
        moves.order_by(|one, other| merit(other).partial_cmp(&merit(one)).expect("no score or prior is NaN"));
        moves.insert(0, RankedMove { score: Some(self.best_move(search).1), ..ranked(chosen) });
        moves.truncate(top);
        moves.shrink_to_fit();
        Ranking { moves, network_value: priors.map(|_| self.nodes[ROOT].value) }
    }

    /// A move drawn in proportion to its share of a finished search's `policy`, to the power of 1 / `temperature`.
    pub fn draw_move(&mut self, policy: &[f32], temperature: f64, search: &NetworkSearch) -> Cell {
        let mut actions = match search.algorithm {
            Algorithm::Gumbel(_) => Vec::from_iter(0..policy.len()),
            Algorithm::Puct(_) => Vec::from_iter(self.children(ROOT).map(|child| self.action(child))),
        };
        let mut race = |action: usize| {
            f64::from(policy[action]).ln() / temperature - self.rng.sample::<f64, _>(Exp1).ln()
        };
        let best = actions
            .drain(..)
            .map(|action| (race(action), action))
            .max_by(|one, other| one.0.total_cmp(&other.0));
        best.and_then(|(_, action)| cell_at(&self.grid, action as i64)).expect("the game is still on")
    }

    /// The mean return of a finished search for the side to move, or what it has proved.
    pub fn root_value(&self) -> f32 {
        -self.nodes[ROOT].q().unwrap_or(0.0) as f32
    }

    /// What a finished search would have the network's policy be. A move that is proved to lose has no share, unless all do.
    pub fn write_policy(&self, policy: &mut [f32], search: &NetworkSearch, scratch: &mut Scratch) {
        let chosen = &self.nodes[self.chosen_child(search)];
        let has_visits = self.children(ROOT).any(|child| child.visits > 0 && !child.loses());
        match search.algorithm {
            Algorithm::Gumbel(gumbel) if self.winning_child().is_none() => {
                policy.copy_from_slice(&self.rows[..policy.len()]);
                gumbel.improve(self, policy, &mut scratch.weights);
            }
            Algorithm::Puct(_) if self.winning_child().is_none() && has_visits => {
                self.children(ROOT).for_each(|child| policy[self.action(child)] = child.visits as f32);
            }
            _ => policy[self.action(chosen)] = 1.0,
        }
        for child in self.children(ROOT).filter(|child| child.loses() && !chosen.loses()) {
            policy[self.action(child)] = 0.0;
        }
        let total = sum(policy);
        if total > 0.0 {
            policy.iter_mut().for_each(|share| *share /= total);
        } else {
            policy[self.action(chosen)] = 1.0;
        }
    }
}
