//! `expert`: a selective search, guided by an evaluation and a policy tuned on its own games.

mod analysis;
pub(crate) mod evaluation;
mod evaluator;
mod margins;
pub(crate) mod model;
mod network;
pub(crate) mod policy;
mod search;
mod selectivity;
mod table;
pub(crate) mod tactics;
#[cfg(test)]
mod tests;
pub(crate) mod value;
mod weights;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::gravity::{Lookahead, WithGravity};
use crate::agents::context::{Context, Evaluation, SearchInfo};
use crate::agents::kind::{Kind, Options};
use crate::agents::{Agent, AgentError};
use crate::error::Result;
use crate::game::pattern::{PatternCache, Threat};
use crate::game::{Cell, MAX_CELLS, Position, Rules};
use crate::units::counted;
use evaluation::EvalBoard;
use evaluator::Evaluator;
use model::Model;
use network::NetworkFile;
use policy::History;
use search::{Search, SearchMemory, SearchResult};
use table::TranspositionTable;
use tactics::{must_block, verdict};
use value::{Eval, is_estimate, is_proven, plies_left, win_in};

/// About 10 ms.
const DEFAULT_NODES: u64 = 20_000;
const MAX_DEPTH: u8 = 60;
/// A rough speed, only for sizing the table.
const NODES_PER_MICROSECOND: u64 = 2;
/// About what the boards, the history and the stacks of a search take, and weights that are an agent's own.
const SEARCH_BYTES: u64 = 600 << 10;
const WEIGHTS_BYTES: u64 = 4 << 20;

pub(crate) fn kind(revision: u32) -> Kind {
    let kind =
        Kind::built_in("expert", "Selective threat search with weights tuned by self-play", move |options| {
            let budget = Budget::of_options(options)?;
            let expert = Expert::new(budget, revision, options.text("weights").map(Path::new))?;
            // Gravity's search takes no weights, so an `Expert` with its own is left to refuse those boards.
            Ok::<Box<dyn Agent + Send>, _>(if expert.has_own_weights {
                Box::new(expert)
            } else {
                Box::new(WithGravity::new(expert, Lookahead::Deepening { budget, proves: revision >= 3 }))
            })
        })
        .revision(revision)
        .searching(|options| match Budget::of_options(options).unwrap_or_default() {
            Budget { nodes: None, depth: Some(depth) } => format!("depth {depth}"),
            budget => format!("{} a move", counted(budget.nodes(None).0, "node")),
        })
        .with_memory(|options, has_clock| {
            let longest = has_clock.then_some(Duration::from_secs(3600));
            let nodes = Budget::of_options(options).unwrap_or_default().nodes(longest).1;
            TranspositionTable::bytes(nodes)
                + SEARCH_BYTES
                + options.text("weights").map_or(0, |_| WEIGHTS_BYTES)
        })
        .numeric_option(
            "nodes",
            "Positions to visit for each move (default 20k, or on a clock as many as fit)",
        )
        .numeric_option("depth", "The depth to stop at, from 1 to 60 (default: none)");
    if revision < 3 {
        kind
    } else {
        kind.text_option("weights", "A file of other weights, from scripts/train_expert.py")
    }
}

/// With neither limit, the clock decides, and without a clock the default.
#[derive(Clone, Copy, Default)]
pub(crate) struct Budget {
    pub nodes: Option<u64>,
    pub depth: Option<u8>,
}

impl Budget {
    fn of_options(options: &Options) -> Result<Self> {
        let nodes = options.count("nodes", 1..=1_000_000_000_000)?;
        Ok(Self { nodes, depth: options.count("depth", 1..=MAX_DEPTH.into())?.map(|depth| depth as u8) })
    }

    pub const fn of_nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), depth: None }
    }

    /// The most nodes that a move may take, and roughly how many it will.
    pub(super) fn nodes(self, time_left: Option<Duration>) -> (u64, u64) {
        let by_time = time_left.map(|time| NODES_PER_MICROSECOND.saturating_mul(time.as_micros() as u64));
        let by_depth = self.depth.map(|depth| 256 << depth.min(20));
        let likely = [self.nodes, by_time, by_depth].into_iter().flatten().min();
        likely.map_or((DEFAULT_NODES, DEFAULT_NODES), |likely| (self.nodes.unwrap_or(u64::MAX), likely))
    }
}

pub(crate) struct Expert {
    budget: Budget,
    revision: u32,
    /// From revision 3.
    networks: Option<Arc<NetworkFile>>,
    /// Whether they are from the user's file, which must then have the board's.
    has_own_weights: bool,
    cache: PatternCache<EvalBoard>,
    /// One for each board seen.
    evaluators: Vec<(Rules, Evaluator)>,
    memory: SearchMemory,
}

impl Expert {
    pub fn new(budget: Budget, revision: u32, weights: Option<&Path>) -> Result<Self> {
        let networks = match weights {
            Some(path) => Some(Arc::new(NetworkFile::read(path)?)),
            None => (revision >= 3).then(NetworkFile::built_in),
        };
        let cache = PatternCache::new(move |rules| Model::for_rules(rules, revision).empty_board(rules));
        Ok(Self {
            budget,
            revision,
            networks,
            has_own_weights: weights.is_some(),
            cache,
            evaluators: Vec::new(),
            memory: SearchMemory::default(),
        })
    }

    /// Builds what a board needs, and gives the index of its evaluator.
    fn prepare(&mut self, rules: Rules) -> usize {
        self.cache.prepare(rules);
        self.evaluators.iter().position(|(seen, _)| *seen == rules).unwrap_or_else(|| {
            let evaluator = match self.networks.as_ref().and_then(|file| file.perspectives(rules)) {
                Some(sides) => Evaluator::Network(Box::new(sides)),
                None => Evaluator::Model(Model::for_rules(rules, self.revision)),
            };
            self.evaluators.push((rules, evaluator));
            self.evaluators.len() - 1
        })
    }

    pub fn think(&mut self, position: &Position, context: &mut Context<'_>) -> SearchResult {
        let (choice, info) = self.search(position, self.budget, None, context);
        context.report(info);
        choice
    }

    fn search(
        &mut self,
        position: &Position,
        budget: Budget,
        ranked: Option<&[Cell]>,
        context: &mut Context<'_>,
    ) -> (SearchResult, SearchInfo) {
        let (most_nodes, likely_nodes) = budget.nodes(context.time_left());
        let tie_break = context.rng().below(MAX_CELLS);
        let index = self.prepare(position.rules());
        let memory = &mut self.memory;
        memory.table.begin_turn(likely_nodes);
        memory.history.fade();
        memory.ranks.clear();
        position.moves().clone_into(&mut memory.path);
        let board = self.cache.follow(position);
        let evaluator = &mut self.evaluators[index].1;
        let mut search = Search {
            margins: evaluator.margins(),
            estimates: [0; MAX_CELLS],
            board,
            evaluator,
            memory,
            context,
            nodes: 0,
            most_nodes,
            tie_break,
            ranked,
        };
        let choice = search.choose(budget.depth.unwrap_or(MAX_DEPTH));
        let nodes = search.nodes;
        let board = &*search.board;
        // With a five to stop there is no search, so its value is only the estimate.
        let lost = (must_block(board) && choice.cell.is_none()).then(|| -win_in(board.grid(), 2));
        let value = verdict(board).filter(|_| must_block(board)).or(lost).unwrap_or(choice.value);
        (choice, SearchInfo { depth: choice.depth, evaluation: evaluation(position, value), nodes })
    }

    /// In a lost position, the cell that the opponent wants most, so as to make it find the win.
    fn longest_resistance(&mut self, position: &Position) -> Option<Cell> {
        let board = self.cache.follow(position);
        let mut moves = Vec::new();
        board.push_moves(&mut moves, |cell| board.threat(!position.to_move(), cell) > Threat::None);
        moves.into_iter().max_by_key(|&cell| board.score(!position.to_move(), cell))
    }
}

fn evaluation(position: &Position, value: Eval) -> Evaluation {
    match value {
        _ if is_estimate(value) => Evaluation::Estimate(value),
        _ if is_proven(value) => {
            Evaluation::Proven { wins: value > 0, plies: plies_left(position.grid(), value) }
        }
        _ => Evaluation::Likely { wins: value > 0 },
    }
}

impl Agent for Expert {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        let index = self.prepare(rules);
        if self.has_own_weights && (rules.drops() || matches!(self.evaluators[index].1, Evaluator::Model(_)))
        {
            let board = if rules.drops() { "gravity".to_owned() } else { format!("k = {}", rules.k()) };
            return Err(AgentError::Fatal(format!(
                "its weights have no network for {board}: use another board, or leave out weights"
            )));
        }
        self.memory.table.clear();
        self.memory.history = History::default();
        Ok(())
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        if let Some(ranking) = context.ranking.take() {
            let next = self.next_best(position, &ranking.cells(), context);
            return Ok(ranking.add(next));
        } else if self.revision >= 2 && position.grid().is_dead() {
            return Ok(position.random_move(context.rng()));
        }
        let cell = self.think(position, context).cell.or_else(|| self.longest_resistance(position));
        Ok(cell.unwrap_or_else(|| position.random_move(context.rng())))
    }
}
