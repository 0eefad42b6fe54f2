//! The agent: its options, its budget for a move, and what it keeps during a game.

use super::deepening::Choice;
use super::evaluation::Board;
use super::history::History;
use super::model::Model;
use super::value::{PER_LOGIT, is_estimate, is_proven, plies_left};
use super::walk::{Memory, Walk};
use crate::agent::context::Context;
use crate::agent::contract::{Agent, AgentError};
use crate::agent::kind::Kind;
use crate::agent::thought::{Outlook, Thought};
use crate::board::{Cell, MAX_CELLS, Position, Rules, Stream};
use crate::pattern::{Follower, Threat};

/// About 10 ms.
const DEFAULT_NODES: u64 = 20_000;
const MAX_DEPTH: u8 = 60;
/// A rough speed, only for sizing the table.
const NODES_PER_MICROSECOND: u64 = 2;

pub(crate) fn kind() -> Kind {
    Kind::new("expert", "Selective threat search with weights tuned by self-play", |options| {
        let nodes = options.count("nodes", 1..=1_000_000_000_000)?;
        let depth = options.count("depth", 1..=MAX_DEPTH.into())?.map(|depth| depth as u8);
        Ok(Expert::new(Budget { nodes, depth }, Model::for_rules))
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
    pub fn of_nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), depth: None }
    }

    /// The most nodes that a move may take, and roughly how many it will.
    fn nodes(self, context: &Context<'_>) -> (u64, u64) {
        let by_time =
            context.time_left().map(|time| NODES_PER_MICROSECOND.saturating_mul(time.as_micros() as u64));
        let by_depth = self.depth.map(|depth| 256 << depth.min(20));
        let likely = [self.nodes, by_time, by_depth].into_iter().flatten().min();
        likely.map_or((DEFAULT_NODES, DEFAULT_NODES), |likely| (self.nodes.unwrap_or(u64::MAX), likely))
    }
}

pub(crate) struct Expert {
    budget: Budget,
    model: Box<dyn Fn(Rules) -> &'static Model + Send>,
    follower: Follower<Board>,
    memory: Memory,
}

impl Default for Expert {
    fn default() -> Self {
        Self::new(Budget::default(), Model::for_rules)
    }
}

impl Expert {
    pub fn new(budget: Budget, model: impl Fn(Rules) -> &'static Model + Copy + Send + 'static) -> Self {
        let follower = Follower::new(move |rules| model(rules).empty_board(rules));
        Self { budget, model: Box::new(model), follower, memory: Memory::default() }
    }

    pub fn think(&mut self, position: &Position, context: &mut Context<'_>) -> Choice {
        self.search(position, self.budget, context)
    }

    fn search(&mut self, position: &Position, budget: Budget, context: &mut Context<'_>) -> Choice {
        let ((most_nodes, likely_nodes), tie_break) = (budget.nodes(context), context.rng().below(MAX_CELLS));
        let memory = &mut self.memory;
        memory.table.begin_turn(likely_nodes);
        memory.history.fade();
        memory.ranks.clear();
        position.moves().clone_into(&mut memory.path);
        let (board, model) = (self.follower.follow(position), (self.model)(position.rules()));
        let mut walk = Walk { board, model, memory, context, nodes: 0, most_nodes, tie_break };
        let choice = walk.choose(budget.depth.unwrap_or(MAX_DEPTH));
        let nodes = walk.nodes;
        context.thought = Some(Thought { depth: choice.depth, outlook: outlook(position, choice), nodes });
        choice
    }

    /// The log-odds that the side to move wins, from a search that owes nothing to earlier ones.
    /// `None` if the game is decided.
    pub fn appraise(&mut self, position: &Position, nodes: u64) -> Option<f32> {
        self.forget();

        let Choice { cell, value, .. } =
            self.search(position, Budget::of_nodes(nodes), &mut Context::new(&mut Stream::new(0)));
        (cell.is_some() && is_estimate(value)).then_some(value as f32 / PER_LOGIT)
    }

    fn forget(&mut self) {
        self.memory.table.clear();
        self.memory.history = History::default();
    }

    /// In a lost position, the cell that the opponent wants most, so as to make it find the win.
    fn last_stand(&mut self, position: &Position) -> Option<Cell> {
        let (board, mut moves) = (self.follower.follow(position), Vec::new());
        board.push_moves(&mut moves, |cell| board.threat(!position.to_move(), cell) > Threat::None);
        moves.into_iter().max_by_key(|&cell| board.score(!position.to_move(), cell))
    }
}

fn outlook(position: &Position, Choice { value, .. }: Choice) -> Outlook {
    match value {
        _ if is_estimate(value) => Outlook::Estimate(value),
        _ if is_proven(value) => {
            Outlook::Proven { wins: value > 0, plies: plies_left(position.grid(), value) }
        }
        _ => Outlook::Likely { wins: value > 0 },
    }
}

impl Agent for Expert {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        self.follower.prepare(rules);
        self.forget();
        Ok(())
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let cell = self.think(position, context).cell.or_else(|| self.last_stand(position));
        Ok(cell.unwrap_or_else(|| position.random_move(context.rng())))
    }
}
