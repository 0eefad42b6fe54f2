//! `expert`: a selective search, guided by an evaluation and a policy tuned on its own games.

pub(crate) mod evaluation;
pub(crate) mod model;
pub(crate) mod policy;
mod search;
mod selectivity;
mod table;
pub(crate) mod tactics;
#[cfg(test)]
mod tests;
pub(crate) mod value;
pub(crate) mod weights;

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
use model::Model;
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
/// About what the boards, the history and the stacks of a search take.
const SEARCH_BYTES: u64 = 256 << 10;

pub(crate) fn kind(revision: u32) -> Kind {
    Kind::built_in("expert", "Selective threat search with weights tuned by self-play", move |options| {
        let budget = Budget::of_options(options)?;
        let expert = Expert::new(budget, move |rules| Model::for_rules(rules, revision));
        Ok(WithGravity::new(
            Expert { skips_dead_boards: revision >= 2, ..expert },
            Lookahead::Deepening(budget),
        ))
    })
    .revision(revision)
    .searching(|options| match Budget::of_options(options).unwrap_or_default() {
        Budget { nodes: None, depth: Some(depth) } => format!("depth {depth}"),
        budget => format!("{} a move", counted(budget.nodes(None).0, "node")),
    })
    .with_memory(|options, has_clock| {
        let longest = has_clock.then_some(Duration::from_secs(3600));
        let nodes = Budget::of_options(options).unwrap_or_default().nodes(longest).1;
        TranspositionTable::bytes(nodes) + SEARCH_BYTES
    })
    .numeric_option("nodes", "Positions to visit for each move (default 20k, or on a clock as many as fit)")
    .numeric_option("depth", "The depth to stop at, from 1 to 60 (default: none)")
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

    #[cfg(any(test, feature = "tuner"))]
    pub fn of_nodes(nodes: u64) -> Self {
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
    model: Box<dyn Fn(Rules) -> &'static Model + Send>,
    cache: PatternCache<EvalBoard>,
    memory: SearchMemory,
    /// Whether it plays without a search where no line can be made any more.
    skips_dead_boards: bool,
}

impl Expert {
    pub fn new(budget: Budget, model: impl Fn(Rules) -> &'static Model + Copy + Send + 'static) -> Self {
        let cache = PatternCache::new(move |rules| model(rules).empty_board(rules));
        Self {
            budget,
            model: Box::new(model),
            cache,
            memory: SearchMemory::default(),
            skips_dead_boards: false,
        }
    }

    pub fn think(&mut self, position: &Position, context: &mut Context<'_>) -> SearchResult {
        let (most_nodes, likely_nodes) = self.budget.nodes(context.time_left());
        let tie_break = context.rng().below(MAX_CELLS);
        let memory = &mut self.memory;
        memory.table.begin_turn(likely_nodes);
        memory.history.fade();
        memory.ranks.clear();
        position.moves().clone_into(&mut memory.path);
        let board = self.cache.follow(position);
        let model = (self.model)(position.rules());
        let mut search = Search { board, model, memory, context, nodes: 0, most_nodes, tie_break };
        let choice = search.choose(self.budget.depth.unwrap_or(MAX_DEPTH));
        let nodes = search.nodes;
        let board = &*search.board;
        // With a five to stop there is no search, so its value is only the estimate.
        let lost = (must_block(board) && choice.cell.is_none()).then(|| -win_in(board.grid(), 2));
        let value = verdict(board).filter(|_| must_block(board)).or(lost).unwrap_or(choice.value);
        context.report(SearchInfo { depth: choice.depth, evaluation: evaluation(position, value), nodes });
        choice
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
        self.cache.prepare(rules);
        self.memory.table.clear();
        self.memory.history = History::default();
        Ok(())
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        if self.skips_dead_boards && position.grid().is_dead() {
            return Ok(position.random_move(context.rng()));
        }
        let cell = self.think(position, context).cell.or_else(|| self.longest_resistance(position));
        Ok(cell.unwrap_or_else(|| position.random_move(context.rng())))
    }
}
