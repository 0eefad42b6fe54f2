//! Iterative deepening of an alpha-beta search, with a transposition table.

use super::GravityPlayer;
use crate::agents::context::{Context, Evaluation, SearchInfo};
use crate::error::Stopped;
use crate::game::{Cells, GravityPosition};

/// A win by the stone of ply p is worth this less p.
pub(super) const WIN: i32 = 1 << 24;
const NODES_PER_POLL: u64 = 1024;

/// What a search of one depth found out about a position.
#[derive(Clone, Copy, Default)]
pub(super) struct TableEntry {
    pub hash: u64,
    lower: i32,
    upper: i32,
    depth: u16,
    pub best: u16,
}

impl<const W: usize> GravityPlayer<W> {
    /// The best of some safe `moves` at `depth`, or at the greatest depth finished within the nodes and the clock.
    pub(super) fn deepen(
        &mut self,
        bitboards: &GravityPosition<W>,
        moves: Cells<W>,
        depth: usize,
        (most_nodes, likely_nodes): (u64, u64),
        context: &mut Context<'_>,
    ) -> Cells<W> {
        self.table.clear();
        self.table
            .resize((likely_nodes / 4).clamp(1, 1 << 20).next_power_of_two() as usize, TableEntry::default());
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
        [earlier_best, others]: [Cells<W>; 2],
        context: &Context<'_>,
    ) -> Result<(Cells<W>, i32), Stopped> {
        let mut best = Cells::NONE;
        let mut highest = -WIN;
        for bit in earlier_best.iter().chain(others.iter()) {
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
            let [own, other] = self.evaluate(bitboards);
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
            let [other, own] = if depth > 1 { self.evaluate(&next) } else { [0; 2] };
            let is_tt_move = known.is_some_and(|known| usize::from(known.best) == bit);
            self.moves.push((if is_tt_move { WIN } else { own - other }, bit, next));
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
        self.table[slot] = TableEntry { hash, lower, upper, depth, best: best as u16 };
        Ok(highest)
    }
}
