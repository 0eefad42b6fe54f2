//! One search, which pauses whenever it needs a leaf evaluated.
//!
//! Both algorithms value all of a node's unvisited moves alike, and so try them in the order of their priors. A node
//! therefore has as children only the moves that it has tried, and the next in line.

use std::cell::Cell as Memo;
use std::cmp::Reverse;
use std::iter::successors;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::{Algorithm, NetworkSearch, gumbel, puct};
use crate::game::{Cell, Position, Rules, mix};
use crate::game::{action_count, cell_at};

pub(super) const ROOT: usize = 0;

/// A move, and the position that it leads to.
#[derive(Clone, Default)]
pub(super) struct SearchNode {
    pub action: usize,
    pub prior: f64,
    /// Its own evaluation is the first.
    pub visits: u32,
    /// The sum of its visits' returns, for the side that made the move.
    total: f64,
    mean: f64,
    /// Its share of the improved policy, up to a factor, while Gumbel search chooses among its siblings.
    pub weight: Memo<f64>,
    /// The network's value, for the side to move.
    pub value: f64,
    /// The sum of the priors of its unvisited moves.
    pub unvisited: f64,
    /// Where its numbers start in [`SearchTree::rows`].
    row: u32,
    parent: u32,
    /// The root, which is nobody's child, stands for none.
    first_child: u32,
    sibling: u32,
}

impl SearchNode {
    /// The mean return for the side that made the move, once it has been visited.
    pub fn q(&self) -> Option<f64> {
        (self.visits > 0).then_some(self.mean)
    }
}

pub(crate) struct SearchTree {
    /// That of the leaf that waits for the network, or once the search has finished, of the root.
    pub position: Position,
    search: NetworkSearch,
    seed: u64,
    /// In self-play, where the noise comes from.
    noise: Option<Xoshiro256PlusPlus>,
    pub(super) nodes: Vec<SearchNode>,
    /// A number for each action of each evaluated node. They are logits until the node has a child, which most never
    /// do. Then they are priors, with 0 for a move that is illegal or a child.
    rows: Vec<f32>,
    leaf: usize,
    pub(super) halving: gumbel::Halving,
}

impl SearchTree {
    /// The most that a search can take.
    pub(super) fn bytes(rules: Rules, sims: u32) -> usize {
        (sims as usize + 1) * (size_of::<f32>() * action_count(rules) + 2 * size_of::<SearchNode>())
    }

    /// A search with no noise, which waits for the root's evaluation.
    pub fn new(search: NetworkSearch, position: Position, seed: u64) -> Self {
        let rows = Vec::with_capacity((search.sims as usize + 1) * action_count(position.rules()));
        let nodes = vec![SearchNode::default()];
        let halving = gumbel::Halving::default();
        Self { position, search, seed, noise: None, nodes, rows, leaf: ROOT, halving }
    }

    /// Starts afresh from `position`, with the noise of self-play.
    pub fn explore(&mut self, seed: u64) {
        self.seed = seed;
        self.noise = Some(Xoshiro256PlusPlus::seed_from_u64(seed));
        self.leaf = ROOT;
        self.nodes.clear();
        self.nodes.push(SearchNode::default());
        self.rows.clear();
    }

    pub fn is_finished(&self) -> bool {
        self.nodes[ROOT].visits > self.search.sims
    }

    pub(super) fn leaf_seed(&self) -> u64 {
        mix(self.seed, self.nodes[ROOT].visits.into())
    }

    /// Takes the leaf's evaluation, and simulates until another leaf needs one. A finished game needs none.
    pub(super) fn advance(&mut self, logits: &[f32], legal: &[bool], value: f64) {
        let leaf = &mut self.nodes[self.leaf];
        leaf.value = value;
        leaf.row = self.rows.len() as u32;
        self.rows.extend(
            logits.iter().zip(legal).map(|(&logit, &legal)| if legal { logit } else { f32::NEG_INFINITY }),
        );
        if self.leaf == ROOT {
            self.open_root();
        }
        self.back_up(value);
        while !self.is_finished() {
            self.descend();
            let Some(outcome) = self.position.outcome() else { return };
            self.back_up(outcome.reward(self.position.to_move()).into());
        }
    }

    /// Goes from the root to a node that is new, or ends the game.
    fn descend(&mut self) {
        while self.nodes[self.leaf].visits > 0 && self.position.outcome().is_none() {
            let parent = self.leaf;
            if self.nodes[parent].first_child == 0 {
                softmax(self.row(parent));
                self.add_child(parent);
            }
            let newest = self.nodes[parent].first_child as usize;
            self.leaf = match self.search.algorithm {
                _ if self.nodes[newest].sibling == 0 => newest,
                Algorithm::Gumbel { .. } if parent == ROOT => gumbel::select_at_root(self),
                Algorithm::Gumbel { .. } => gumbel::select(self, parent),
                Algorithm::Puct => puct::select(self, parent),
            };
            if self.nodes[self.leaf].visits == 0 {
                self.add_child(parent);
            }
            self.position.play(self.cell(self.leaf)).expect("a child's move is legal");
        }
    }

    /// Goes back to the root with a `value` for the side to move at the leaf.
    fn back_up(&mut self, mut value: f64) {
        loop {
            let node = &mut self.nodes[self.leaf];
            value = -value;
            node.visits += 1;
            node.total += value;
            node.mean = node.total / f64::from(node.visits);
            if self.leaf == ROOT {
                return;
            }
            self.leaf = node.parent as usize;
            self.position.undo();
        }
    }

    fn open_root(&mut self) {
        softmax(&mut self.rows);
        match (self.search.algorithm, &mut self.noise) {
            (Algorithm::Gumbel { considered }, noise) => {
                self.halving.plan(&self.rows, considered, self.search.sims, noise.as_mut());
            }
            (Algorithm::Puct, Some(noise)) => puct::add_noise(&mut self.rows, noise),
            (Algorithm::Puct, None) => {}
        }
        self.add_child(ROOT);
    }

    /// Makes a child of the next move in line, if any is left.
    fn add_child(&mut self, parent: usize) {
        let row = &mut self.rows[self.nodes[parent].row as usize..][..action_count(self.position.rules())];
        let index = self.nodes.len() as u32;
        let node = &mut self.nodes[parent];
        node.unvisited = row.iter().sum::<f32>().into();
        let next = match &self.halving.odds {
            odds if parent == ROOT && !odds.is_empty() => {
                first_largest(row.iter().zip(odds).map(|(p, odds)| p * odds))
            }
            _ => first_largest(row.iter().copied()),
        };
        if let Some(action) = next {
            let prior = std::mem::take(&mut row[action]).into();
            let sibling = node.first_child;
            node.first_child = index;
            self.nodes.push(SearchNode {
                action,
                prior,
                parent: parent as u32,
                sibling,
                ..SearchNode::default()
            });
        }
    }

    fn row(&mut self, node: usize) -> &mut [f32] {
        &mut self.rows[self.nodes[node].row as usize..][..action_count(self.position.rules())]
    }

    fn cell(&self, node: usize) -> Cell {
        cell_at(&self.position, self.nodes[node].action as i64)
            .expect("a child has one of the board's actions")
    }

    fn child_indices(&self, parent: usize) -> impl Iterator<Item = usize> + Clone {
        let link = |index: u32| (index != 0).then_some(index as usize);
        successors(link(self.nodes[parent].first_child), move |&child| link(self.nodes[child].sibling))
    }

    pub(super) fn children(&self, parent: usize) -> impl Iterator<Item = &SearchNode> + Clone {
        self.child_indices(parent).map(|child| &self.nodes[child])
    }

    /// The child with the highest score, and among equals the lowest action.
    pub(super) fn best_child<S: PartialOrd>(
        &self,
        parent: usize,
        mut score: impl FnMut(&SearchNode) -> S,
    ) -> usize {
        let scored = self.child_indices(parent).map(|child| {
            let node = &self.nodes[child];
            ((score(node), Reverse(node.action)), child)
        });
        scored
            .reduce(|best, other| if other.0 > best.0 { other } else { best })
            .expect("the game is still on")
            .1
    }

    /// The move that a finished search plays.
    pub fn best_move(&mut self) -> Cell {
        let is_early = self.position.moves().len() < self.position.rules().cols();
        let mut noise = self.noise.take().filter(|_| is_early);
        self.cell(match self.search.algorithm {
            Algorithm::Gumbel { .. } => gumbel::choose(self),
            Algorithm::Puct => puct::choose(self, noise.as_mut()),
        })
    }

    /// The mover's expected score after the move that was `chosen`, or if that was not searched the network's own.
    pub fn score(&self, chosen: Cell) -> f64 {
        let action = crate::game::action_of(self.position.rules(), chosen);
        let searched = self.children(ROOT).find(|child| child.action == action).and_then(SearchNode::q);
        searched.unwrap_or(self.nodes[ROOT].value).midpoint(1.0)
    }

    /// Appends what a finished search would have the network's policy be.
    pub fn push_policy(&self, policies: &mut Vec<f32>) {
        let start = policies.len();
        policies.extend(&self.rows[..action_count(self.position.rules())]);
        match self.search.algorithm {
            Algorithm::Gumbel { .. } => gumbel::improve(self, &mut policies[start..]),
            Algorithm::Puct => puct::improve(self, &mut policies[start..]),
        }
    }
}

/// Turns logits into priors. Only minus infinity gives 0, so that every legal move can be tried.
fn softmax(row: &mut [f32]) {
    const LEAST: f32 = 1e-24;
    let top = row.iter().copied().fold(f32::MIN, f32::max);
    for logit in row.iter_mut() {
        *logit = if logit.is_finite() { (*logit - top).exp().max(LEAST) } else { 0.0 };
    }
    let scale = row.iter().sum::<f32>().recip();
    row.iter_mut().for_each(|prior| *prior *= scale);
}

/// The place of the first of the largest numbers, unless they are all 0. None is negative.
fn first_largest(mut numbers: impl Iterator<Item = f32> + Clone) -> Option<usize> {
    // Their bits have the same order, and the compiler vectorises a maximum only of integers.
    let largest = numbers.clone().map(|number| number.to_bits() as i32).fold(0, i32::max);
    numbers.position(|number| number.to_bits() as i32 == largest).filter(|_| largest > 0)
}
