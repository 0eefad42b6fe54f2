//! How `pattern`, `minimax` and `expert` play under gravity: one evaluation, searched further and further.

mod proofs;
mod search;
#[cfg(test)]
mod tests;

use super::expert::Budget;
use super::minimax::check_full_search;
use crate::agents::context::{Context, Evaluation, SearchInfo};
use crate::agents::{Agent, AgentError, RankedMove};
use crate::game::pattern::EvalWeights;
use crate::game::{
    Cell, Cells, GravityMasks, GravityPosition, MAX_CELLS, MOST_WORDS, Position, Rules, gravity_words,
};
use proofs::{Known, known_best};
use search::TableEntry;

/// In the units of [`Evaluation::Estimate`].
const WEIGHTS: EvalWeights = EvalWeights {
    open: 6,
    lacks_three: 2,
    lacks_two: 12,
    threat: 30,
    imminent: [20, 10],
    stacked: 160,
    zugzwang: 120,
};

/// How far an agent looks.
#[derive(Clone, Copy)]
pub(super) enum Lookahead {
    /// At its own move, weighing the opponent's evaluation by `defence`.
    OneMove { defence: f64, noise: f64 },
    /// So many plies, or to the end once `endgame` cells are left.
    Plies { plies: usize, endgame: usize },
    /// As deep as the budget allows. If it `proves`, only among the moves that are known to be best, where any are.
    Deepening { budget: Budget, proves: bool },
}

/// An agent that knows only the rules under which stones stay where they are put, made to play gravity too.
pub(super) struct WithGravity<A> {
    agent: A,
    lookahead: Lookahead,
    /// For each board with gravity that it has seen.
    players: Vec<(Rules, Box<dyn Agent + Send>)>,
}

impl<A: Agent> WithGravity<A> {
    pub fn new(agent: A, lookahead: Lookahead) -> Self {
        Self { agent, lookahead, players: Vec::new() }
    }

    fn player(&mut self, rules: Rules) -> &mut dyn Agent {
        let index = self.players.iter().position(|(seen, _)| *seen == rules).unwrap_or_else(|| {
            let player: Box<dyn Agent + Send> = match gravity_words(rules) {
                1 => Box::new(GravityPlayer::<1>::new(rules, self.lookahead)),
                4 => Box::new(GravityPlayer::<4>::new(rules, self.lookahead)),
                _ => Box::new(GravityPlayer::<MOST_WORDS>::new(rules, self.lookahead)),
            };
            self.players.push((rules, player));
            self.players.len() - 1
        });
        self.players[index].1.as_mut()
    }
}

impl<A: Agent> Agent for WithGravity<A> {
    #[inline]
    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        if position.rules().drops() {
            self.player(position.rules()).choose(position, context)
        } else {
            self.agent.choose(position, context)
        }
    }

    fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        if rules.drops() {
            self.player(rules).new_game(rules, seed)
        } else {
            self.agent.new_game(rules, seed)
        }
    }
}

struct GravityPlayer<const W: usize> {
    masks: GravityMasks<W>,
    lookahead: Lookahead,
    /// Emptied for each move, so that a move depends on nothing before it.
    table: Vec<TableEntry>,
    /// The moves of the nodes on the current path: their urgency, their bit and where they lead.
    moves: Vec<(i32, usize, GravityPosition<W>)>,
    nodes: u64,
    most_nodes: u64,
}

impl<const W: usize> Agent for GravityPlayer<W> {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        match self.lookahead {
            Lookahead::Plies { plies: MAX_CELLS, .. } => check_full_search(rules),
            _ => Ok(()),
        }
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        if let Some(ranking) =
            context.ranking.take_if(|_| matches!(self.lookahead, Lookahead::Deepening { .. }))
        {
            let next = self.next_best(position, &ranking.cells(), context);
            return Ok(ranking.add(next));
        }
        Ok(self.pick(position, None, context).expect("an unfinished game has a move").0)
    }
}

impl<const W: usize> GravityPlayer<W> {
    fn new(rules: Rules, lookahead: Lookahead) -> Self {
        Self {
            masks: GravityMasks::new(rules),
            lookahead,
            table: Vec::new(),
            moves: Vec::new(),
            nodes: 0,
            most_nodes: 0,
        }
    }

    /// One of the best moves, and what the solver knows of the position. An analysis has it pass over those that are `ranked`.
    fn pick(
        &mut self,
        position: &Position,
        ranked: Option<&[Cell]>,
        context: &mut Context<'_>,
    ) -> Option<(Cell, Option<Known>)> {
        let masks = &self.masks;
        let bits = |cells: &[Cell]| -> Cells<W> { cells.iter().map(|&cell| masks.bit(cell)).collect() };
        let passed_over = bits(ranked.unwrap_or_default());
        let mut known = None;
        let room = position.empty_cells().len();
        let bitboards = masks.bitboards(position);
        let wins = masks.wins(&bitboards);
        let safe = masks.safe_moves(&bitboards);
        let blocks = masks.playable(&bitboards) & bitboards.other_threats;
        let proven =
            |wins, plies| SearchInfo { depth: 1, evaluation: Evaluation::Proven { wins, plies }, nodes: 1 };
        let best = match self.lookahead {
            _ if !wins.is_empty() => {
                context.report(proven(true, 1));
                wins
            }
            _ if safe.is_empty() => {
                context.report(proven(false, 2));
                if blocks.is_empty() { masks.playable(&bitboards) } else { blocks }
            }
            Lookahead::OneMove { noise, .. }
                if blocks.is_empty() && noise > 0.0 && context.rng().chance(noise) =>
            {
                masks.playable(&bitboards)
            }
            Lookahead::OneMove { defence, .. } => self.most_promising(&bitboards, defence),
            Lookahead::Plies { plies, endgame } => {
                let depth = if room <= endgame { room } else { plies.min(room) };
                self.deepen(&bitboards, safe, depth, (u64::MAX, 4 << (2 * depth.min(10))), context)
            }
            Lookahead::Deepening { budget, proves } => {
                let nodes = budget.nodes(context.time_left());
                let moves = Some(safe - passed_over).filter(|moves| !moves.is_empty())?;
                if proves && (safe.len() > 1 || ranked.is_some()) {
                    known = known_best(position, nodes.1, context);
                }
                let keeping = known.as_ref().map_or(Cells::NONE, |known| moves & bits(&known.keeping));
                let depth = budget.depth.map_or(room, usize::from).min(room);
                self.deepen(
                    &bitboards,
                    if keeping.is_empty() { moves } else { keeping },
                    depth,
                    nodes,
                    context,
                )
            }
        } - passed_over;
        let bit = best.iter().nth(context.rng().below(best.len().max(1)))?;
        Some((self.masks.cell(bit), known))
    }

    /// `None` if any other move would miss a win in one, or allow one.
    fn next_best(
        &mut self,
        position: &Position,
        ranked: &[Cell],
        context: &mut Context<'_>,
    ) -> Option<RankedMove> {
        let (cell, known) = self.pick(position, Some(ranked), context)?;
        let mut later = position.after(cell);
        while later.outcome().is_none()
            && let Some(bit) = self.expected_move(&self.masks.bitboards(&later))
        {
            later.play(self.masks.cell(bit)).expect("the move is playable");
        }
        let line = later.moves()[position.moves().len()..].to_vec();
        let mut next = match context.search_info {
            Some(info) => RankedMove::searched(line, info),
            None => RankedMove { line, ..RankedMove::default() },
        };
        if let Some([least, most]) = known.map(|known| known.bounds(cell)).filter(|_| !next.is_proved) {
            // A guess stays below a proof.
            next.is_proved = least == most;
            next.score =
                if next.is_proved { Some(most) } else { next.score.map(|score| score.min(most - 0.01)) };
        }
        Some(next)
    }

    /// A win, a forced move, or else the table's.
    fn expected_move(&self, bitboards: &GravityPosition<W>) -> Option<usize> {
        let safe = self.masks.safe_moves(bitboards);
        let playable = self.masks.playable(bitboards);
        if let Some(win) = self.masks.wins(bitboards).iter().next() {
            return Some(win);
        } else if safe.has_at_most(1) {
            return safe
                .iter()
                .chain((playable & bitboards.other_threats).iter())
                .chain(playable.iter())
                .next();
        }
        let hash = bitboards.own.hash(bitboards.other.hash(0));
        let known = self.table.get(hash as usize & self.table.len().wrapping_sub(1))?;
        Some(usize::from(known.best)).filter(|&bit| known.hash == hash && safe.has(bit))
    }

    /// The evaluation of the side to move, and of the other.
    #[inline(always)]
    fn evaluate(&self, bitboards: &GravityPosition<W>) -> [i32; 2] {
        WEIGHTS.of(&self.masks, bitboards, self.masks.open_windows(bitboards))
    }

    /// The safe moves with the best evaluation, or those that leave the opponent no safe move.
    fn most_promising(&self, bitboards: &GravityPosition<W>, defence: f64) -> Cells<W> {
        let mut best = Cells::NONE;
        let mut highest = f64::MIN;
        for bit in self.masks.safe_moves(bitboards).iter() {
            let next = self.masks.after(bitboards, bit);
            let [other, own] = self.evaluate(&next).map(f64::from);
            let worth =
                if self.masks.safe_moves(&next).is_empty() { f64::MAX } else { own - defence * other };
            if worth >= highest {
                best = Cells::only(bit) | if worth == highest { best } else { Cells::NONE };
                highest = worth;
            }
        }
        best
    }
}
