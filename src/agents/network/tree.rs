//! One search, which pauses whenever it needs a leaf evaluated.
//!
//! Both algorithms value all of a node's unvisited moves alike, and so try them in the order of their priors. A node
//! therefore has as children only the moves that it has tried, and the next in line.
//!
//! Thousands of trees take turns on a thread, so each comes from main memory. A tree is kept small: it has a `Grid` and no
//! `Position`, and works out a node's priors only if the search goes through it, which for most it never does.

use std::iter::successors;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::priors::{first_largest, softmax, sum};
use super::tactics::{Finding, Tactics};
use super::{Algorithm, NetworkSearch, gumbel, puct};
use crate::game::{
    Cell, Grid, Position, Rules, action_count, action_of, bits, cell_at, forbidden_actions, mix, prefetch,
};

pub(super) const ROOT: usize = 0;

/// A move, and the position that it leads to.
#[derive(Clone)]
pub(super) struct Node {
    /// The sum of its visits' returns, for the side that made the move.
    total: f64,
    pub prior: f32,
    /// At Gumbel's root, e to the power of the move's noise.
    pub odds: f32,
    /// The network's value, for the side to move.
    pub value: f32,
    /// The sum of the priors of its unvisited moves.
    pub unvisited: f32,
    /// Its own evaluation is the first.
    pub visits: u32,
    /// Where its numbers start in [`Tree::rows`].
    row: u32,
    parent: u32,
    /// The newest. The root, which is nobody's child, stands for none.
    pub first_child: u32,
    sibling: u32,
    pub cell: Cell,
    /// The exact value for the side to move, if the game is over or tactics have proved it.
    pub proof: Option<i8>,
}

impl Node {
    fn new(cell: Cell) -> Self {
        Self {
            total: 0.0,
            prior: 0.0,
            odds: 1.0,
            value: 0.0,
            unvisited: 0.0,
            visits: 0,
            row: 0,
            parent: 0,
            first_child: 0,
            sibling: 0,
            cell,
            proof: None,
        }
    }

    /// The mean return for the side that made the move, once it has been visited.
    #[inline]
    pub fn q(&self) -> Option<f64> {
        (self.visits > 0).then(|| self.total / f64::from(self.visits))
    }

    /// Whether the move is proved to lose.
    #[inline]
    pub fn loses(&self) -> bool {
        self.proof == Some(1)
    }
}

/// The noise at the root of a search in self-play.
#[derive(Clone, Copy)]
pub(crate) struct Noise {
    /// 1 is the published amount.
    pub scale: f64,
    pub alpha: Option<f64>,
}

/// What a thread lends to each tree in turn.
#[derive(Default)]
pub(crate) struct Scratch {
    tactics: Tactics,
    pub(super) weights: Vec<f64>,
    pub(super) numbers: [Vec<f32>; 2],
    pub(super) simulations: u64,
}

#[repr(C)]
pub(crate) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// A number for each action of each evaluated node. They are logits until the node has a child. Then they are priors,
    /// with 0 for a move that is illegal or a child.
    pub(super) rows: Vec<f32>,
    leaf: usize,
    is_waiting: bool,
    pub(super) sims: u32,
    /// How many moves Gumbel's root considers.
    pub(super) considered: u32,
    seed: u64,
    /// That of the leaf that waits for the network, or once the search has finished, of the root.
    pub(super) grid: Grid,
    /// Those that led to the root.
    moves: Vec<Cell>,
    noise: Option<Noise>,
    pub(super) rng: Xoshiro256PlusPlus,
}

impl Tree {
    /// The most that a search can take.
    pub(super) fn bytes(rules: Rules, sims: u32) -> usize {
        size_of::<Self>()
            + (sims as usize + 1) * (size_of::<f32>() * action_count(rules) + 2 * size_of::<Node>())
    }

    /// One that must be [started](Self::start).
    pub fn new(rules: Rules) -> Self {
        Self {
            nodes: Vec::new(),
            rows: Vec::new(),
            leaf: ROOT,
            is_waiting: false,
            sims: 0,
            considered: 0,
            seed: 0,
            grid: Grid::new(rules),
            moves: Vec::new(),
            noise: None,
            rng: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// Begins a search of an unfinished game.
    pub fn start(&mut self, position: &Position, sims: u32, seed: u64, noise: Option<Noise>) {
        self.grid.clone_from(position.grid());
        self.moves.truncate(0);
        self.moves.extend(position.moves());
        self.nodes.clear();
        self.nodes.reserve(2 * sims.min(64) as usize + 2);
        self.nodes.push(Node::new(Cell::ORIGIN));
        self.rows.clear();
        self.rows.reserve_exact((sims as usize + 1) * action_count(position.rules()));
        self.leaf = ROOT;
        self.is_waiting = false;
        self.sims = sims;
        self.seed = seed;
        self.noise = noise;
        self.rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    }

    /// Starts to fetch its own fields.
    #[inline]
    pub(super) fn prefetch_fields(&self, rules: Rules) {
        prefetch(&self.nodes);
        prefetch(&self.seed);
        self.grid.prefetch(rules);
    }

    /// Starts to fetch what its fields lead to, and the next simulation will touch.
    #[inline]
    pub(super) fn prefetch_nodes(&self) {
        prefetch(self.moves.as_ptr());
        prefetch(self.moves.as_ptr_range().end);
        self.nodes.iter().take(48).for_each(|node| prefetch(node));
        let rows = self.rows.as_ptr_range().end;
        (0..action_count(self.grid.rules()) + 16)
            .step_by(16)
            .for_each(|ahead| prefetch(rows.wrapping_add(ahead)));
    }

    pub(super) fn leaf_seed(&self) -> u64 {
        mix(self.seed, self.nodes[ROOT].visits.into())
    }

    /// The moves that led to the leaf, from the latest.
    #[inline]
    pub(super) fn recent_moves(&self) -> impl Iterator<Item = Cell> + Clone {
        let path = successors(Some(self.leaf), |&node| Some(self.nodes[node].parent as usize));
        path.take_while(|&node| node != ROOT)
            .map(|node| self.nodes[node].cell)
            .chain(self.moves.iter().rev().copied())
    }

    /// Simulates until a leaf needs the network, and says whether one does. If not, the search has finished.
    pub(super) fn find_leaf(&mut self, search: &NetworkSearch, scratch: &mut Scratch) -> bool {
        while !self.is_waiting {
            let root = &self.nodes[ROOT];
            if root.visits > self.sims || root.proof.is_some() {
                return false;
            } else if root.visits > 0 {
                scratch.simulations += 1;
                self.descend(search, scratch);
            } else if search.tactics
                && let Finding::Win(cell) = scratch.tactics.examine(&mut self.grid, true)
            {
                self.nodes.push(Node { proof: Some(-1), ..Node::new(cell) });
                self.nodes[ROOT].first_child = 1;
                self.nodes[ROOT].proof = Some(1);
            }
            match self.nodes[self.leaf].proof {
                Some(value) => self.back_up(value.into(), search.tactics),
                None => self.is_waiting = true,
            }
        }
        true
    }

    /// Takes the evaluation of the leaf that waits.
    pub(super) fn expand(
        &mut self,
        logits: &[f32],
        value: f32,
        search: &NetworkSearch,
        scratch: &mut Scratch,
    ) {
        let leaf = &mut self.nodes[self.leaf];
        leaf.value = value;
        leaf.row = self.rows.len() as u32;
        self.rows.extend_from_slice(logits);
        if self.leaf == ROOT {
            self.open_root(search, scratch);
        }
        self.is_waiting = false;
        self.back_up(value.into(), false);
    }

    /// Goes from the root to a node that is new or proved.
    fn descend(&mut self, search: &NetworkSearch, scratch: &mut Scratch) {
        while self.nodes[self.leaf].proof.is_none() {
            let parent = self.leaf;
            if self.nodes[parent].first_child == 0 {
                self.work_out_priors(search, scratch);
                self.add_child(None);
            }
            let newest = self.nodes[parent].first_child as usize;
            let child = match search.algorithm {
                _ if self.nodes[newest].sibling == 0 => newest,
                Algorithm::Gumbel(gumbel) if parent == ROOT => gumbel.select_at_root(self),
                Algorithm::Gumbel(gumbel) => gumbel.select(self, parent, &mut scratch.weights),
                Algorithm::Puct(puct) => puct.select(self, parent),
            };
            let Node { cell, visits, .. } = self.nodes[child];
            if visits == 0 && child == newest {
                self.add_child(None);
            }
            let outcome = if visits == 0 { self.grid.judge(cell) } else { None };
            self.grid.make(cell);
            self.leaf = child;
            if visits == 0 {
                self.nodes[child].proof = match outcome {
                    Some(outcome) => Some(outcome.reward(self.grid.to_move())),
                    None if search.tactics => match scratch.tactics.examine(&mut self.grid, false) {
                        Finding::Win(_) => Some(1),
                        Finding::Loss => Some(-1),
                        Finding::Open => None,
                    },
                    None => None,
                };
                return;
            }
        }
    }

    /// Goes back to the root with a `value` for the side to move at the leaf, and if asked carries its proof up.
    fn back_up(&mut self, mut value: f64, mut carries_proof: bool) {
        loop {
            let node = &mut self.nodes[self.leaf];
            value = -node.proof.map_or(value, f64::from);
            node.visits += 1;
            node.total =
                if node.proof.is_some() { value * f64::from(node.visits) } else { node.total + value };
            if self.leaf == ROOT {
                return;
            }
            self.grid.unmake(node.cell);
            self.leaf = node.parent as usize;
            if carries_proof {
                // One winning move is enough. Anything less needs every move, and an unvisited one has no proof.
                let values = self.children(self.leaf).map(|child| child.proof.map(|value| -value));
                let best = values.clone().max().flatten();
                let is_whole = values.into_iter().all(|value| value.is_some());
                self.nodes[self.leaf].proof = best.filter(|&best| best == 1 || is_whole);
                carries_proof = self.nodes[self.leaf].proof.is_some();
            }
        }
    }

    /// Turns the leaf's logits into priors over the moves that are worth trying. Says whether one block is all there is.
    fn work_out_priors(&mut self, search: &NetworkSearch, scratch: &mut Scratch) -> bool {
        let rules = self.grid.rules();
        let row = &mut self.rows[self.nodes[self.leaf].row as usize..][..action_count(rules)];
        let blocks = if search.tactics { scratch.tactics.blocks(&mut self.grid) } else { &[] };
        if blocks.is_empty() {
            for (number, logits) in row.chunks_mut(rules.cols()).enumerate() {
                bits(self.grid.taken_in_row(number).into()).for_each(|col| logits[col] = f32::NEG_INFINITY);
            }
            forbidden_actions(&self.grid).into_iter().for_each(|action| row[action] = f32::NEG_INFINITY);
        } else {
            let kept = &mut scratch.numbers[0];
            kept.clear();
            kept.extend(blocks.iter().map(|&cell| row[action_of(rules, cell)]));
            row.fill(f32::NEG_INFINITY);
            blocks.iter().zip(kept).for_each(|(&cell, logit)| row[action_of(rules, cell)] = *logit);
        }
        softmax(row);
        blocks.len() == 1
    }

    fn open_root(&mut self, search: &NetworkSearch, scratch: &mut Scratch) {
        if self.work_out_priors(search, scratch) {
            self.sims = 0;
        }
        let Algorithm::Gumbel(gumbel) = search.algorithm else {
            self.noise.inspect(|&noise| puct::add_noise(&mut self.rows, noise, &mut self.rng));
            self.add_child(None);
            return;
        };
        // All that sequential halving will consider are added now, while the priors are in the cache.
        self.considered =
            self.rows.iter().filter(|&&prior| prior > 0.0).count().min(gumbel.considered) as u32;
        let [odds, noisy] = &mut scratch.numbers;
        gumbel::draw_odds(odds, self.rows.len(), self.noise, &mut self.rng);
        noisy.clear();
        noisy.extend(self.rows.iter().zip(&*odds).map(|(prior, odds)| prior * odds));
        for _ in 0..self.considered.min(self.sims) {
            let action = first_largest(noisy).expect("so many moves have a prior");
            noisy[action] = 0.0;
            self.push_child(action).odds = odds[action];
        }
        self.add_child(first_largest(noisy));
    }

    /// Makes a child of the leaf's next move in line, if any is left. That is the likeliest, unless it is `chosen`.
    fn add_child(&mut self, chosen: Option<usize>) {
        let row = &self.rows[self.nodes[self.leaf].row as usize..][..action_count(self.grid.rules())];
        self.nodes[self.leaf].unvisited = sum(row);
        if let Some(action) = chosen.or_else(|| first_largest(row)) {
            self.push_child(action);
        }
    }

    fn push_child(&mut self, action: usize) -> &mut Node {
        let index = self.nodes.len();
        let parent = &mut self.nodes[self.leaf];
        let prior = std::mem::take(&mut self.rows[parent.row as usize + action]);
        let sibling = std::mem::replace(&mut parent.first_child, index as u32);
        let cell = cell_at(&self.grid, action as i64).expect("it is one of the board's actions");
        self.nodes.push(Node { prior, parent: self.leaf as u32, sibling, ..Node::new(cell) });
        &mut self.nodes[index]
    }

    #[inline]
    pub(super) fn child_indices(&self, parent: usize) -> impl Iterator<Item = usize> + Clone {
        let link = |index: u32| (index != 0).then_some(index as usize);
        successors(link(self.nodes[parent].first_child), move |&child| link(self.nodes[child].sibling))
    }

    #[inline]
    pub(super) fn children(&self, parent: usize) -> impl Iterator<Item = &Node> + Clone {
        self.child_indices(parent).map(|child| &self.nodes[child])
    }

    pub(super) fn action(&self, node: &Node) -> usize {
        action_of(self.grid.rules(), node.cell)
    }

    /// The child with the highest score, and among equals the lowest action. One that is proved to lose comes last.
    #[inline]
    pub(super) fn best_child<S: PartialOrd>(
        &self,
        parent: usize,
        mut score: impl FnMut(&Node) -> S,
    ) -> usize {
        let mut scored = self.child_indices(parent).map(|child| (child, score(&self.nodes[child])));
        let (mut best, mut best_score) = scored.next().expect("the game is still on");
        for (child, score) in scored {
            let (node, leader) = (&self.nodes[child], &self.nodes[best]);
            let is_better = if node.loses() != leader.loses() {
                leader.loses()
            } else {
                score > best_score || (score == best_score && self.action(node) < self.action(leader))
            };
            if is_better {
                (best, best_score) = (child, score);
            }
        }
        best
    }
}
