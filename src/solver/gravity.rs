//! Exact scores under gravity, by alpha-beta with null windows.
//!
//! Here an extra stone can hurt, since it opens the cell above, so this shares no cut with the other searches. A
//! *score* is for the side to move, with the winner hurrying and the loser stalling: 0 for a draw, 1 for a win with
//! the winner's last stone, and one more for each stone that it has to spare.

use std::ops::ControlFlow::{self, Break, Continue};

use super::context::{Cut, ProofContext};
use super::prover::Prover;
use super::table::Key;
use crate::board::{Cells, Position, Rack, Rules, Side, Stacks};
use crate::error::Stopped;
use crate::pattern::Prospects;

/// What orders the moves. These were tuned for the fewest nodes on 6×7.
const PROSPECTS: Prospects = Prospects {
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
    rack: Rack<W>,
    salt: u64,
    /// The children of the nodes on the current path.
    children: Vec<Child<W>>,
}

/// Where a move leads once the forced moves after it have been played.
#[derive(Clone, Copy)]
struct Child<const W: usize> {
    stacks: Stacks<W>,
    key: Key,
    bit: u16,
    /// Whether the side that made the move is to move again.
    is_own_turn: bool,
    urgency: i32,
}

/// What the table holds of a position.
#[derive(Clone, Copy)]
struct ScoreBounds {
    least: i32,
    most: i32,
    /// The move that reached `least`.
    best: u16,
}

impl ScoreBounds {
    #[inline(always)]
    fn stored(key: Key, context: &ProofContext<'_>) -> Self {
        let unknown = Self { least: -UNBOUNDED, most: UNBOUNDED, best: u16::MAX };
        context.table.get(key).map_or(unknown, |(_, word)| Self {
            least: (word as i16).into(),
            most: ((word >> 16) as i16).into(),
            best: (word >> 32) as u16,
        })
    }

    #[inline(always)]
    fn store(self, key: Key, work: u64, context: &ProofContext<'_>) {
        let word =
            u64::from(self.least as u16) | u64::from(self.most as u16) << 16 | u64::from(self.best) << 32;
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
        Ok(match attacker == position.to_move() {
            true => self.bound(position, 1, context)? >= 1,
            false => self.bound(position, 0, context)? < 0,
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
        let score = win_at(self.rack.rules, last_ply).max(1);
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
        Self { rack: Rack::new(rules), salt: rules.key(), children: Vec::new() }
    }

    /// As [`Prover::score_bound`].
    fn bound(
        &mut self,
        position: &Position,
        wanted: i32,
        context: &mut ProofContext<'_>,
    ) -> Result<i32, Stopped> {
        let stacks = self.rack.stacks(position);
        if !self.rack.wins(&stacks).is_empty() {
            return Ok(win_at(self.rack.rules, stacks.stones + 1));
        }
        self.children.clear();
        match self.settle(stacks, 1 - wanted, context) {
            Continue(child) => self.search_child(child, 1 - wanted, context).map(|bound| -bound),
            Break(bound) => Ok(-bound),
        }
    }

    /// Plays any forced moves from `stacks`, where there is no win in one. It breaks with any bound that needs no search. That
    /// and `wanted` are for the side that has just moved.
    #[inline(always)]
    fn settle(
        &self,
        mut stacks: Stacks<W>,
        wanted: i32,
        context: &ProofContext<'_>,
    ) -> ControlFlow<i32, Child<W>> {
        let (rack, mut is_own_turn) = (&self.rack, false);
        let mut moves = rack.safe_moves(&stacks);
        while let Some(forced) = moves.iter().next().filter(|_| moves.has_at_most(1)) {
            (stacks, is_own_turn) = (rack.after(&stacks, forced), !is_own_turn);
            moves = rack.safe_moves(&stacks);
        }
        let (sign, wanted) = if is_own_turn { (1, wanted) } else { (-1, 1 - wanted) };
        let win_in = |plies| win_at(rack.rules, stacks.stones + plies);
        if moves.is_empty() {
            return Break(sign * -win_in(2));
        } else if -win_in(4) >= wanted {
            return Break(sign * -win_in(4));
        }
        let most =
            win_in(3).min(if context.uses(Cut::FollowUp) { self.follow_up(&stacks) } else { UNBOUNDED });
        if most < wanted {
            return Break(sign * most);
        }
        let open = rack.open_windows(&stacks);
        let live = match context.uses(Cut::DeadStones) {
            true => [rack.covered_by(open[0]), rack.covered_by(open[1])],
            false => [rack.cells; 2],
        };
        if live[usize::from(wanted <= 0)].is_empty() {
            return Break(0);
        }
        let [mover, other] = PROSPECTS.of(rack, &stacks, open);
        let tempo = if is_own_turn { FOR_KEEPING_THE_MOVE } else { PER_REPLY * moves.len() as i32 };
        let (key, urgency) = (self.key(&stacks, live, context), sign * (mover - other) + tempo);
        Continue(Child { stacks, key, bit: 0, is_own_turn, urgency })
    }

    /// A stone in none of its side's open windows only fills a cell, so its colour is left out.
    #[inline(always)]
    fn key(&self, stacks: &Stacks<W>, live: [Cells<W>; 2], context: &ProofContext<'_>) -> Key {
        let mut sets = [stacks.own & live[0] | self.rack.skyline(stacks), stacks.other & live[1]];
        if stacks.stones < MIRRORED_STONES && context.uses(Cut::Symmetry) {
            sets = sets.min(sets.map(|set| self.rack.mirrored(set)));
        }
        Key::of_sets(self.salt, sets)
    }

    /// The most that the side to move can score if the other only ever follows up: it answers on top of a stone
    /// that leaves its column an odd number of cells, and otherwise in another such column. That takes an even number
    /// of cells. With an odd number, it needs a threat an odd number below the top, where it ends that column.
    #[inline(always)]
    fn follow_up(&self, stacks: &Stacks<W>) -> i32 {
        let rack = &self.rack;
        let (empty, mut most) = (rack.empty(stacks), UNBOUNDED);
        let later = empty - rack.skyline(stacks);
        if empty.len().is_multiple_of(2) {
            return self.against_claims(stacks, later & rack.alternate_rows);
        }
        for threat in ((stacks.other_threats & later) - rack.alternate_rows).iter() {
            let column = rack.column(threat);
            let rows = (rack.alternate_rows - column) | (column - rack.alternate_rows);
            most = most.min(self.against_claims(stacks, later & rows));
        }
        most
    }

    /// The most that the side to move can score if the other is sure to get the `claimed` cells.
    #[inline(always)]
    fn against_claims(&self, stacks: &Stacks<W>, claimed: Cells<W>) -> i32 {
        let rack = &self.rack;
        let unreachable = rack.above(stacks.other_threats & claimed);
        if rack.has_line(rack.cells - stacks.other - claimed - unreachable) {
            UNBOUNDED
        } else if rack.has_line(stacks.other | claimed) {
            -win_at(rack.rules, (rack.rules.area() - unreachable.len()) as i32)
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
        let (mut known, began) = (ScoreBounds::stored(node.key, context), context.nodes);
        if known.least >= wanted {
            return Ok(known.least);
        } else if known.most < wanted {
            return Ok(known.most);
        }
        let (first, mut highest) = (self.children.len(), -UNBOUNDED);
        for bit in self.rack.safe_moves(&node.stacks).iter() {
            match self.settle(self.rack.after(&node.stacks, bit), wanted, context) {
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
            Some(best) => (known.least, known.best) = (highest, best),
            None => known.most = highest,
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
            let ScoreBounds { least, most, .. } = ScoreBounds::stored(child.key, context);
            let (least, most) = if child.is_own_turn { (least, most) } else { (-most, -least) };
            if least >= wanted {
                *highest = least;
                return Ok(Some(child.bit));
            } else if most < wanted {
                *highest = most.max(*highest);
                self.children.swap_remove(index);
            }
        }
        // The first child usually settles it, so all threads go there. After that they spread out.
        let mut is_eldest = true;
        while let Some(next) = (first..self.children.len()).max_by_key(|&index| self.children[index].urgency)
        {
            let child = &mut self.children[next];
            let is_shared = context.occupied.is_some() && self.rack.empty(&child.stacks).len() >= SHARED_ROOM;
            if is_shared && !is_eldest && child.urgency > PUT_OFF && context.is_occupied(child.key) {
                child.urgency += 2 * PUT_OFF;
                continue;
            }
            let child = self.children.swap_remove(next);
            let bound = match is_shared {
                true => context.inside(child.key, |context| self.search_child(child, wanted, context)),
                false => self.search_child(child, wanted, context),
            };
            (*highest, is_eldest) = (bound?.max(*highest), false);
            if *highest >= wanted {
                return Ok(Some(child.bit));
            }
        }
        Ok(None)
    }
}
