//! How `pattern`, `minimax` and `expert` play under gravity: one evaluation, searched further and further.

use super::expert::Budget;
use super::minimax::check_full_search;
use crate::agents::context::{Context, Evaluation, SearchInfo};
use crate::agents::solver::{Solver, Value};
use crate::agents::{Agent, AgentError, RankedMove};
use crate::error::Stopped;
use crate::game::pattern::EvalWeights;
use crate::game::{
    Cell, Cells, GravityMasks, GravityPosition, MAX_CELLS, MOST_WORDS, Position, Rules, gravity_words,
};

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
/// A win by the stone of ply p is worth this less p.
const WIN: i32 = 1 << 24;
const NODES_PER_POLL: u64 = 1024;
/// About how many nodes of this search take as long as one of the solver's.
const SOLVER_NODE_COST: u64 = 8;

/// How far an agent looks.
#[derive(Clone, Copy)]
pub(super) enum Lookahead {
    /// At its own move, weighing the opponent's weights by `defence`.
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

/// What has been proved of a position.
struct Known {
    value: Value,
    /// Moves that keep the value, and whether they are all that do.
    keeping: Vec<Cell>,
    is_complete: bool,
}

impl Known {
    /// The least and the most that a move may score.
    fn bounds(&self, cell: Cell) -> [f64; 2] {
        let value = self.value.points();
        match (self.keeping.contains(&cell), self.is_complete) {
            (true, _) => [value; 2],
            (false, true) => [0.0, (value - 0.5).max(0.0)],
            (false, false) => [0.0, value],
        }
    }
}

/// What the solver finds in about the time of `nodes` of the search. Connect
/// Four's only winning first move is the middle one, which would take it seconds.
fn known_best(position: &Position, nodes: u64, context: &Context<'_>) -> Option<Known> {
    let rules = position.rules();
    if position.moves().is_empty() && (rules.rows(), rules.cols(), rules.k()) == (6, 7, 4) {
        return Some(Known { value: Value::Win, keeping: vec![Cell::at(5, 3)], is_complete: true });
    }
    let budget = nodes / SOLVER_NODE_COST;
    let mut solver = if budget < 100_000 { Solver::small(rules) } else { Solver::medium(rules) };
    let within = |most: u64| move |used: u64| used > most || context.should_stop();
    let value = solver.value(position, position.to_move(), &mut within(budget))?;
    let one = solver.best_move(position, value, &mut within(2 * budget))?;
    let all = solver.best_moves(position, &mut within(2 * budget));
    Some(Known { value, is_complete: all.is_some(), keeping: all.map_or(vec![one], |(_, all)| all) })
}

/// What a search of one depth found out about a position.
#[derive(Clone, Copy, Default)]
struct Searched {
    hash: u64,
    lower: i32,
    upper: i32,
    depth: u16,
    best: u16,
}

struct GravityPlayer<const W: usize> {
    masks: GravityMasks<W>,
    lookahead: Lookahead,
    /// Emptied for each move, so that a move depends on nothing before it.
    table: Vec<Searched>,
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

    /// The weights of the side to move, and of the other.
    #[inline(always)]
    fn weights(&self, bitboards: &GravityPosition<W>) -> [i32; 2] {
        WEIGHTS.of(&self.masks, bitboards, self.masks.open_windows(bitboards))
    }

    /// The safe moves with the best weights, or those that leave the opponent no safe move.
    fn most_promising(&self, bitboards: &GravityPosition<W>, defence: f64) -> Cells<W> {
        let mut best = Cells::NONE;
        let mut highest = f64::MIN;
        for bit in self.masks.safe_moves(bitboards).iter() {
            let next = self.masks.after(bitboards, bit);
            let [other, own] = self.weights(&next).map(f64::from);
            let worth =
                if self.masks.safe_moves(&next).is_empty() { f64::MAX } else { own - defence * other };
            if worth >= highest {
                best = Cells::only(bit) | if worth == highest { best } else { Cells::NONE };
                highest = worth;
            }
        }
        best
    }

    /// The best of some safe `moves` at `depth`, or at the greatest depth finished within the nodes and the clock.
    fn deepen(
        &mut self,
        bitboards: &GravityPosition<W>,
        moves: Cells<W>,
        depth: usize,
        (most_nodes, likely_nodes): (u64, u64),
        context: &mut Context<'_>,
    ) -> Cells<W> {
        self.table.clear();
        self.table
            .resize((likely_nodes / 4).clamp(1, 1 << 20).next_power_of_two() as usize, Searched::default());
        self.moves.clear();
        self.nodes = 0;
        self.most_nodes = most_nodes;
        let mut best = moves;
        for depth in 1..=depth {
            let Ok((found, value)) = self.search_root(bitboards, depth as u16, [best, moves - best], context)
            else {
                break;
            };
            let is_proven = value.abs() > WIN / 2;
            let evaluation = if is_proven {
                Evaluation::Proven { wins: value > 0, plies: WIN - value.abs() - bitboards.stones }
            } else {
                Evaluation::Estimate(value)
            };
            context.report(SearchInfo { depth: depth.min(255) as u8, evaluation, nodes: self.nodes });
            best = found;
            if is_proven {
                break;
            }
        }
        best
    }

    /// Every move of the highest value, and that value.
    fn search_root(
        &mut self,
        bitboards: &GravityPosition<W>,
        depth: u16,
        [favourites, others]: [Cells<W>; 2],
        context: &Context<'_>,
    ) -> Result<(Cells<W>, i32), Stopped> {
        let mut best = Cells::NONE;
        let mut highest = -WIN;
        for bit in favourites.iter().chain(others.iter()) {
            // A window that opens one below the best so far tells a tie from a worse move.
            let value =
                -self.value(self.masks.after(bitboards, bit), depth - 1, (-WIN, 1 - highest), context)?;
            if value >= highest {
                best = Cells::only(bit) | if value == highest { best } else { Cells::NONE };
                highest = value;
            }
        }
        Ok((best, highest))
    }

    /// The value of a position with no win in one, exact if it lies inside the window and a bound otherwise.
    fn value(
        &mut self,
        bitboards: GravityPosition<W>,
        depth: u16,
        window: (i32, i32),
        context: &Context<'_>,
    ) -> Result<i32, Stopped> {
        self.nodes += 1;
        if self.nodes > self.most_nodes
            || (self.nodes.is_multiple_of(NODES_PER_POLL) && context.should_stop())
        {
            return Err(Stopped);
        }
        Cells::<W>::vectorised(
            #[inline(always)]
            || self.search(&bitboards, depth, window, context),
        )
    }

    #[inline(always)]
    fn search(
        &mut self,
        bitboards: &GravityPosition<W>,
        depth: u16,
        (alpha, beta): (i32, i32),
        context: &Context<'_>,
    ) -> Result<i32, Stopped> {
        let safe = self.masks.safe_moves(bitboards);
        let room = self.masks.empty(bitboards).len();
        let Some(first) = safe.iter().next() else {
            return Ok(if room == 0 { 0 } else { bitboards.stones + 2 - WIN });
        };
        if safe.has_at_most(1) {
            // A forced move costs no depth.
            return Ok(-self.value(self.masks.after(bitboards, first), depth, (-beta, -alpha), context)?);
        } else if depth == 0 {
            let [own, other] = self.weights(bitboards);
            return Ok(own - other);
        }
        let hash = bitboards.own.hash(bitboards.other.hash(0));
        let slot = hash as usize & (self.table.len() - 1);
        let known = Some(self.table[slot]).filter(|known| known.hash == hash);
        match known.filter(|known| known.depth == depth) {
            Some(known) if known.lower >= beta || known.lower == known.upper => return Ok(known.lower),
            Some(known) if known.upper <= alpha => return Ok(known.upper),
            _ => {}
        }
        let start = self.moves.len();
        for bit in safe.iter() {
            let next = self.masks.after(bitboards, bit);
            // Ordering leaves would cost as much as valuing them.
            let [other, own] = if depth > 1 { self.weights(&next) } else { [0; 2] };
            let is_favourite = known.is_some_and(|known| usize::from(known.best) == bit);
            self.moves.push((if is_favourite { WIN } else { own - other }, bit, next));
        }
        let mut best = first;
        let mut highest = -WIN;
        while let Some(index) =
            (start..self.moves.len()).max_by_key(|&i| self.moves[i].0).filter(|_| highest < beta)
        {
            let (_, bit, next) = self.moves.swap_remove(index);
            let value = -self.value(next, depth - 1, (-beta, -alpha.max(highest)), context)?;
            (highest, best) = if value > highest { (value, bit) } else { (highest, best) };
        }
        self.moves.truncate(start);
        let (lower, upper) =
            (if highest > alpha { highest } else { -WIN }, if highest < beta { highest } else { WIN });
        self.table[slot] = Searched { hash, lower, upper, depth, best: best as u16 };
        Ok(highest)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::Stream;
    use crate::game::naive::{gravity, quiet_position, seeded};

    fn plain_minimax(player: &GravityPlayer<1>, bitboards: &GravityPosition<1>, depth: u16) -> i32 {
        let safe = player.masks.safe_moves(bitboards);
        if depth == 0 && safe.len() > 1 {
            return player.weights(bitboards).into_iter().reduce(|own, other| own - other).unwrap();
        }
        let depth = depth - u16::from(safe.len() > 1);
        let values =
            safe.iter().map(|bit| -plain_minimax(player, &player.masks.after(bitboards, bit), depth));
        values.max().unwrap_or(if bitboards.stones == 42 { 0 } else { bitboards.stones + 2 - WIN })
    }

    #[test]
    fn a_search_that_proves_keeps_the_value_where_a_shallow_one_alone_does_not() {
        let rules = gravity(6, 7, 4);
        let mistakes = [true, false].map(|proves| {
            let budget = Budget { nodes: None, depth: Some(1) };
            let mut player = GravityPlayer::<1>::new(rules, Lookahead::Deepening { budget, proves });
            let positions = (0..200).filter_map(|seed| quiet_position(rules, 12, seed));
            positions
                .filter(|position| {
                    let cell = player.choose(position, &mut Context::new(&mut Stream::new(0))).unwrap();
                    !Solver::small(rules).best_moves(position, &mut |_| false).unwrap().1.contains(&cell)
                })
                .count()
        });
        assert!(mistakes[0] == 0 && mistakes[1] > 0, "{mistakes:?}");
    }

    #[test]
    fn a_ranked_move_that_is_called_proved_is_so_and_none_is_above_a_known_value() {
        let rules = gravity(6, 7, 4);
        let budget = Budget { nodes: None, depth: Some(1) };
        let mut player = GravityPlayer::<1>::new(rules, Lookahead::Deepening { budget, proves: true });
        let is_known = |position: &Position| {
            known_best(position, budget.nodes(None).1, &Context::new(&mut Stream::new(0))).is_some()
        };
        let positions =
            Vec::from_iter((0..200).filter_map(|seed| quiet_position(rules, 12, seed)).filter(is_known));
        assert!(positions.len() > 20);
        for position in positions {
            let values = Solver::small(rules).move_values(&position, &mut |_| false).unwrap();
            let best = values.iter().map(|(_, value)| value.points()).fold(0.0, f64::max);
            let mut ranked = Vec::new();
            while let Some(next) =
                player.next_best(&position, &ranked, &mut Context::new(&mut Stream::new(0)))
            {
                let truth = values.iter().find(|(cell, _)| *cell == next.cell()).unwrap().1.points();
                assert!(
                    if next.is_proved { next.score == Some(truth) } else { next.score < Some(best) },
                    "{next:?}"
                );
                ranked.push(next.cell());
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn the_search_finds_the_moves_that_plain_minimax_does(room in 6..42usize, depth in 1..5u16, seed: u64) {
            let position = quiet_position(gravity(6, 7, 4), room, seed).ok_or(TestCaseError::reject("no such position"))?;
            let mut player = GravityPlayer::<1>::new(position.rules(), Lookahead::Plies { plies: 0, endgame: 0 });
            let bitboards = player.masks.bitboards(&position);
            let moves = player.masks.safe_moves(&bitboards);
            prop_assume!(moves.len() > 1);
            let value = |bit, depth| -plain_minimax(&player, &player.masks.after(&bitboards, bit), depth - 1);
            let highest = |depth| moves.iter().map(|bit| value(bit, depth)).max().unwrap();
            // It stops at the first depth that proves the result.
            let last = (1..depth).find(|&depth| highest(depth).abs() > WIN / 2).unwrap_or(depth);
            let expected = moves.iter().filter(|&bit| value(bit, last) == highest(last)).collect();
            let found = player.deepen(&bitboards, moves, depth.into(), (u64::MAX, 256), &mut Context::new(&mut Stream::new(0)));
            prop_assert!(found == expected);
        }
    }
}
