//! Exact scores under gravity, by alpha-beta with null windows.
//!
//! Here an extra stone can hurt, since it opens the cell above, so this shares no cut with the other searches. A
//! *score* is for the side to move, with the winner hurrying and the loser stalling: 0 for a draw, 1 for a win with
//! the winner's last stone, and one more for each stone that it has to spare.

use std::ops::ControlFlow::{self, Break, Continue};

use super::context::{Cut, ProofContext};
use super::prover::Prover;
use super::table::Key;
use crate::error::Stopped;
use crate::game::pattern::EvalWeights;
use crate::game::{Cells, GravityMasks, GravityPosition, Position, Rules, Side};

/// What orders the moves. These were tuned for the fewest nodes on 6×7.
const WEIGHTS: EvalWeights = EvalWeights {
    open: 1,
    lacks_three: 0,
    lacks_two: 2,
    threat: 4,
    imminent: [10, 5],
    stacked: 20,
    zugzwang: 6,
};
const PER_REPLY: i32 = -3;
const FOR_KEEPING_THE_MOVE: i32 = 5;
const FOR_THE_TABLES_MOVE: i32 = 5;
/// From this many stones on, a search seldom meets a position's mirror image.
const MIRRORED_STONES: i32 = 10;
/// Threads keep out of each other's way while this many cells are empty. Smaller searches are over too soon.
const SHARED_ROOM: usize = 18;
/// Below every urgency, and above that of a move which has been put off.
const PUT_OFF: i32 = -(1 << 24);
const UNBOUNDED: i32 = i16::MAX as i32;

pub(super) struct GravitySearch<const W: usize> {
    masks: GravityMasks<W>,
    salt: u64,
    /// The children of the nodes on the current path.
    children: Vec<Child<W>>,
}

/// Where a move leads once the forced moves after it have been played.
#[derive(Clone, Copy)]
struct Child<const W: usize> {
    bitboards: GravityPosition<W>,
    key: Key,
    bit: u16,
    /// Whether the side that made the move is to move again.
    is_own_turn: bool,
    urgency: i32,
}

/// What the table holds of a position.
#[derive(Clone, Copy)]
struct ScoreBounds {
    lower: i32,
    upper: i32,
    /// The move that reached `lower`.
    best: u16,
}

impl ScoreBounds {
    #[inline(always)]
    fn stored(key: Key, context: &ProofContext<'_>) -> Self {
        let unknown = Self { lower: -UNBOUNDED, upper: UNBOUNDED, best: u16::MAX };
        context.table.get(key).map_or(unknown, |(_, word)| Self {
            lower: (word as i16).into(),
            upper: ((word >> 16) as i16).into(),
            best: (word >> 32) as u16,
        })
    }

    #[inline(always)]
    fn store(self, key: Key, work: u64, context: &ProofContext<'_>) {
        let word =
            u64::from(self.lower as u16) | u64::from(self.upper as u16) << 16 | u64::from(self.best) << 32;
        context.table.put(key, 1, word, work);
    }
}

/// The score of a win by the stone of `ply`, from 1, or 0 if the board is full before it.
#[inline(always)]
pub(super) fn win_at(rules: Rules, ply: i32) -> i32 {
    (rules.area() as i32 + 2 - ply).max(0) / 2
}

impl<const W: usize> Prover for GravitySearch<W> {
    fn can_win(
        &mut self,
        position: &Position,
        attacker: Side,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped> {
        Ok(if attacker == position.to_move() {
            self.bound(position, 1, context)? >= 1
        } else {
            self.bound(position, 0, context)? < 0
        })
    }

    fn wins_within(
        &mut self,
        position: &Position,
        attacker: Side,
        moves: u8,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped> {
        let is_to_move = attacker == position.to_move();
        let last_ply = position.moves().len() as i32 + 2 * i32::from(moves) - i32::from(is_to_move);
        let score = win_at(self.masks.rules, last_ply).max(1);
        Ok(if is_to_move {
            self.bound(position, score, context)? >= score
        } else {
            self.bound(position, 1 - score, context)? <= -score
        })
    }

    fn score_bound(
        &mut self,
        position: &Position,
        wanted: i32,
        context: &mut ProofContext<'_>,
    ) -> Result<Option<i32>, Stopped> {
        self.bound(position, wanted, context).map(Some)
    }
}

impl<const W: usize> GravitySearch<W> {
    pub fn new(rules: Rules) -> Self {
        Self { masks: GravityMasks::new(rules), salt: rules.key(), children: Vec::new() }
    }

    /// As [`Prover::score_bound`].
    fn bound(
        &mut self,
        position: &Position,
        wanted: i32,
        context: &mut ProofContext<'_>,
    ) -> Result<i32, Stopped> {
        let bitboards = self.masks.bitboards(position);
        if !self.masks.wins(&bitboards).is_empty() {
            return Ok(win_at(self.masks.rules, bitboards.stones + 1));
        }
        self.children.clear();
        match self.settle(bitboards, 1 - wanted, context) {
            Continue(child) => self.search_child(child, 1 - wanted, context).map(|bound| -bound),
            Break(bound) => Ok(-bound),
        }
    }

    /// Plays any forced moves from `bitboards`, where there is no win in one. It breaks with any bound that needs no search. That
    /// and `wanted` are for the side that has just moved.
    #[inline(always)]
    fn settle(
        &self,
        mut bitboards: GravityPosition<W>,
        wanted: i32,
        context: &ProofContext<'_>,
    ) -> ControlFlow<i32, Child<W>> {
        let masks = &self.masks;
        let mut is_own_turn = false;
        let mut moves = masks.safe_moves(&bitboards);
        while let Some(forced) = moves.iter().next().filter(|_| moves.has_at_most(1)) {
            bitboards = masks.after(&bitboards, forced);
            is_own_turn = !is_own_turn;
            moves = masks.safe_moves(&bitboards);
        }
        let (sign, wanted) = if is_own_turn { (1, wanted) } else { (-1, 1 - wanted) };
        let win_in = |plies| win_at(masks.rules, bitboards.stones + plies);
        if moves.is_empty() {
            return Break(sign * -win_in(2));
        } else if -win_in(4) >= wanted {
            return Break(sign * -win_in(4));
        }
        let upper =
            win_in(3).min(if context.uses(Cut::FollowUp) { self.follow_up(&bitboards) } else { UNBOUNDED });
        if upper < wanted {
            return Break(sign * upper);
        }
        let open = masks.open_windows(&bitboards);
        let live = if context.uses(Cut::DeadStones) {
            [masks.covered_by(open[0]), masks.covered_by(open[1])]
        } else {
            [masks.cells; 2]
        };
        if live[usize::from(wanted <= 0)].is_empty() {
            return Break(0);
        }
        let [mover, other] = WEIGHTS.of(masks, &bitboards, open);
        let tempo = if is_own_turn { FOR_KEEPING_THE_MOVE } else { PER_REPLY * moves.len() as i32 };
        let key = self.key(&bitboards, live, context);
        let urgency = sign * (mover - other) + tempo;
        Continue(Child { bitboards, key, bit: 0, is_own_turn, urgency })
    }

    /// A stone in none of its side's open windows only fills a cell, so its colour is left out.
    #[inline(always)]
    fn key(&self, bitboards: &GravityPosition<W>, live: [Cells<W>; 2], context: &ProofContext<'_>) -> Key {
        let mut sets = [bitboards.own & live[0] | self.masks.skyline(bitboards), bitboards.other & live[1]];
        if bitboards.stones < MIRRORED_STONES && context.uses(Cut::Symmetry) {
            sets = sets.min(sets.map(|set| self.masks.mirrored(set)));
        }
        Key::of_sets(self.salt, sets)
    }

    /// The most that the side to move can score if the other only ever follows up: it answers on top of a stone
    /// that leaves its column an odd number of cells, and otherwise in another such column. That takes an even number
    /// of cells. With an odd number, it needs a threat an odd number below the top, where it ends that column.
    #[inline(always)]
    fn follow_up(&self, bitboards: &GravityPosition<W>) -> i32 {
        let masks = &self.masks;
        let empty = masks.empty(bitboards);
        let mut upper = UNBOUNDED;
        let later = empty - masks.skyline(bitboards);
        if empty.len().is_multiple_of(2) {
            return self.against_claims(bitboards, later & masks.alternate_rows);
        }
        for threat in ((bitboards.other_threats & later) - masks.alternate_rows).iter() {
            let column = masks.column(threat);
            let rows = (masks.alternate_rows - column) | (column - masks.alternate_rows);
            upper = upper.min(self.against_claims(bitboards, later & rows));
        }
        upper
    }

    /// The most that the side to move can score if the other is sure to get the `claimed` cells.
    #[inline(always)]
    fn against_claims(&self, bitboards: &GravityPosition<W>, claimed: Cells<W>) -> i32 {
        let masks = &self.masks;
        let unreachable = masks.above(bitboards.other_threats & claimed);
        if masks.has_line(masks.cells - bitboards.other - claimed - unreachable) {
            UNBOUNDED
        } else if masks.has_line(bitboards.other | claimed) {
            -win_at(masks.rules, (masks.rules.area() - unreachable.len()) as i32)
        } else {
            0
        }
    }

    /// As [`bound`](Self::bound), for the side whose move led to `child`.
    fn search_child(
        &mut self,
        child: Child<W>,
        wanted: i32,
        context: &mut ProofContext<'_>,
    ) -> Result<i32, Stopped> {
        let (sign, wanted) = if child.is_own_turn { (1, wanted) } else { (-1, 1 - wanted) };
        let first = self.children.len();
        let bound = Cells::<W>::vectorised(
            #[inline(always)]
            || self.search(&child, wanted, context),
        );
        self.children.truncate(first);
        Ok(sign * bound?)
    }

    #[inline(always)]
    fn search(
        &mut self,
        node: &Child<W>,
        wanted: i32,
        context: &mut ProofContext<'_>,
    ) -> Result<i32, Stopped> {
        context.count_node()?;
        let mut known = ScoreBounds::stored(node.key, context);
        let began = context.nodes;
        if known.lower >= wanted {
            return Ok(known.lower);
        } else if known.upper < wanted {
            return Ok(known.upper);
        }
        let first = self.children.len();
        let mut highest = -UNBOUNDED;
        for bit in self.masks.safe_moves(&node.bitboards).iter() {
            match self.settle(self.masks.after(&node.bitboards, bit), wanted, context) {
                Break(bound) if bound >= wanted => return Ok(bound),
                Break(bound) => highest = highest.max(bound),
                Continue(child) => {
                    context.table.prefetch(child.key);
                    let bonus = if bit as u16 == known.best { FOR_THE_TABLES_MOVE } else { 0 };
                    self.children.push(Child { bit: bit as u16, urgency: child.urgency + bonus, ..child });
                }
            }
        }
        match self.try_children(first, wanted, &mut highest, context)? {
            Some(best) => (known.lower, known.best) = (highest, best),
            None => known.upper = highest,
        }
        known.store(node.key, context.nodes - began, context);
        Ok(highest)
    }

    /// Finds a move that reaches `wanted` among the children from `first` on, and raises `highest` by their bounds. It
    /// looks them all up before it searches any.
    #[inline(always)]
    fn try_children(
        &mut self,
        first: usize,
        wanted: i32,
        highest: &mut i32,
        context: &mut ProofContext<'_>,
    ) -> Result<Option<u16>, Stopped> {
        for index in (first..self.children.len()).rev() {
            let child = &self.children[index];
            let ScoreBounds { lower, upper, .. } = ScoreBounds::stored(child.key, context);
            let (lower, upper) = if child.is_own_turn { (lower, upper) } else { (-upper, -lower) };
            if lower >= wanted {
                *highest = lower;
                return Ok(Some(child.bit));
            } else if upper < wanted {
                *highest = upper.max(*highest);
                self.children.swap_remove(index);
            }
        }
        // The first child usually settles it, so all threads go there. After that they spread out.
        let mut is_eldest = true;
        while let Some(next) = (first..self.children.len()).max_by_key(|&index| self.children[index].urgency)
        {
            let child = &mut self.children[next];
            let is_shared =
                context.occupied.is_some() && self.masks.empty(&child.bitboards).len() >= SHARED_ROOM;
            if is_shared && !is_eldest && child.urgency > PUT_OFF && context.is_occupied(child.key) {
                child.urgency += 2 * PUT_OFF;
                continue;
            }
            let child = self.children.swap_remove(next);
            let bound = if is_shared {
                context.inside(child.key, |context| self.search_child(child, wanted, context))
            } else {
                self.search_child(child, wanted, context)
            };
            *highest = bound?.max(*highest);
            is_eldest = false;
            if *highest >= wanted {
                return Ok(Some(child.bit));
            }
        }
        Ok(None)
    }
}
