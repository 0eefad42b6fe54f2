//! Depth-first proof-number search (df-pn) for freestyle. Unlike in the maker-breaker game, the defender's
//! own threats must be answered.

use super::context::{Cut, ProofContext};
use super::lines::{LiveLines, Survey};
use super::maker_breaker::MakerBreaker;
use super::table::Key;
use crate::error::Stopped;
use crate::game::{Cells, MAX_CELLS, Rules};

const SALTS: [u64; 3] = [0x6174_7461, 0x6465_6665, 0x666f_7572];
/// The nodes that the maker-breaker search gets at each of the defender's turns.
const WEAK_NODES: u64 = 40;
/// How much harder each move is taken to be than the one before it, until it has been tried.
const HEAD_START: u32 = 2;
/// How many times harder a move may look, and still be taken to keep out of another thread's way.
const DETOUR: u32 = 3;
/// After this many nodes, other threads may have changed the numbers of the other moves.
const STALE_NODES: u64 = 100;
/// An infinite proof number.
const INFINITE: u32 = 1 << 30;

/// Proof and disproof numbers, from the point of view of the side to move.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ProofNumbers {
    own: u32,
    other: u32,
}

impl ProofNumbers {
    const WON: Self = Self { own: 0, other: INFINITE };
    const LOST: Self = Self { own: INFINITE, other: 0 };

    fn reversed(self) -> Self {
        Self { own: self.other, other: self.own }
    }

    fn is_solved(self) -> bool {
        self.own == 0 || self.other == 0
    }

    fn reach(self, limits: Self) -> bool {
        self.own >= limits.own || self.other >= limits.other
    }

    fn stored(key: Key, context: &ProofContext<'_>) -> Option<Self> {
        context.table.get(key).map(|(_, word)| Self { own: word as u32, other: (word >> 32) as u32 })
    }
}

#[derive(Clone)]
pub(super) struct LinePosition<const W: usize> {
    pub attack: LiveLines<W>,
    pub defence: LiveLines<W>,
    pub attacker_to_move: bool,
}

impl<const W: usize> LinePosition<W> {
    #[inline(always)]
    fn attacked(&self, cell: usize) -> Self {
        Self {
            attack: self.attack.claimed(cell),
            defence: self.defence.blocked(cell),
            attacker_to_move: false,
        }
    }

    #[inline(always)]
    fn defended(&self, cell: usize) -> Self {
        Self {
            attack: self.attack.blocked(cell),
            defence: self.defence.claimed(cell),
            attacker_to_move: true,
        }
    }

    #[inline(always)]
    fn after(&self, cell: usize) -> Self {
        if self.attacker_to_move { self.attacked(cell) } else { self.defended(cell) }
    }

    /// The lines of the side to move, and the other side's.
    fn sides(&self) -> [&LiveLines<W>; 2] {
        if self.attacker_to_move { [&self.attack, &self.defence] } else { [&self.defence, &self.attack] }
    }

    #[inline(always)]
    fn key(&self) -> Key {
        self.attack.key(SALTS[0]) + self.defence.key(SALTS[1] + u64::from(self.attacker_to_move))
    }
}

/// A move that has been expanded, with the numbers from the side of whoever played it.
struct Branch<const W: usize> {
    node: LinePosition<W>,
    key: Key,
    numbers: ProofNumbers,
}

pub(super) struct Dfpn<const W: usize> {
    pub maker_breaker: MakerBreaker<W>,
    survey: Survey<W>,
}

impl<const W: usize> Dfpn<W> {
    pub fn new(rules: Rules) -> Self {
        Self { maker_breaker: MakerBreaker::new(rules), survey: Survey::new() }
    }

    /// Whether the attacker can force a line. The side to move need not try `skipped`.
    pub fn attacker_wins(
        &mut self,
        node: &LinePosition<W>,
        skipped: Cells<W>,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped> {
        let numbers =
            self.search(node, node.key(), skipped, ProofNumbers { own: INFINITE, other: INFINITE }, context)?;
        Ok((numbers == ProofNumbers::WON) == node.attacker_to_move)
    }

    /// Works on a position until one of its numbers reaches its limit.
    fn search(
        &mut self,
        node: &LinePosition<W>,
        key: Key,
        skipped: Cells<W>,
        limits: ProofNumbers,
        context: &mut ProofContext<'_>,
    ) -> Result<ProofNumbers, Stopped> {
        Cells::<W>::vectorised(
            #[inline(always)]
            || self.visit(node, key, skipped, limits, context),
        )
    }

    #[inline(always)]
    fn visit(
        &mut self,
        node: &LinePosition<W>,
        key: Key,
        skipped: Cells<W>,
        limits: ProofNumbers,
        context: &mut ProofContext<'_>,
    ) -> Result<ProofNumbers, Stopped> {
        context.count_node()?;
        let [own, other] = node.sides();
        let began = context.nodes;
        let threats = other.within(1);
        if !own.within(1).is_empty() || (threats.is_empty() && own.fork().is_some()) {
            return Ok(ProofNumbers::WON);
        } else if threats.len() > 1 {
            return Ok(ProofNumbers::LOST);
        } else if node.attack.0.is_empty() {
            return Ok(if node.attacker_to_move { ProofNumbers::LOST } else { ProofNumbers::WON });
        }
        let known = ProofNumbers::stored(key, context);
        let numbers = match (known, threats.iter().next()) {
            (Some(numbers), _) if numbers.reach(limits) => return Ok(numbers),
            (_, Some(forced)) => {
                let next = node.after(forced);
                self.search(&next, next.key(), Cells::NONE, limits.reversed(), context)?.reversed()
            }
            (None, None) if self.wins_outright(node, context)? => ProofNumbers::WON,
            (_, None) => {
                let moves = self.moves(node, skipped, context)?;
                self.try_moves(node, &moves, limits, context)?
            }
        };
        // Another thread may have solved it meanwhile.
        let solved = context
            .occupied
            .and_then(|_| ProofNumbers::stored(key, context))
            .filter(|known| known.is_solved());
        let numbers = solved.unwrap_or(numbers);
        context.table.put(
            key,
            1,
            u64::from(numbers.own) | u64::from(numbers.other) << 32,
            context.nodes - began,
        );
        Ok(numbers)
    }

    /// Whether the attacker wins by threats alone, or the defender holds by blocks alone.
    #[inline(always)]
    fn wins_outright(
        &mut self,
        node: &LinePosition<W>,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped> {
        if node.attacker_to_move {
            Ok(win_by_threats(node, context)?.is_some())
        } else if context.uses(Cut::WeakGame) {
            let weak = context.within(WEAK_NODES, |context| {
                self.maker_breaker.breaker_to_move(&node.attack, MAX_CELLS, context)
            });
            Ok(weak.is_some_and(|weak| weak.holds))
        } else {
            Ok(false)
        }
    }

    #[inline(always)]
    fn moves(
        &mut self,
        node: &LinePosition<W>,
        skipped: Cells<W>,
        context: &mut ProofContext<'_>,
    ) -> Result<Vec<usize>, Stopped> {
        // If passing would lose to threats alone, only a move that bears on them can help.
        let relevant = if node.attacker_to_move { None } else { win_by_threats(node, context)? };
        self.survey.clear();
        self.survey.add(&node.attack);
        self.survey.add(&node.defence);
        let mut moves = self.survey.moves(context).0;
        moves.retain(|&cell| (relevant.unwrap_or(Cells::ALL) - skipped).has(cell));
        Ok(moves)
    }

    /// Expands moves heaviest first, each once the ones before it have come to look harder.
    #[inline(always)]
    fn try_moves(
        &mut self,
        node: &LinePosition<W>,
        moves: &[usize],
        limits: ProofNumbers,
        context: &mut ProofContext<'_>,
    ) -> Result<ProofNumbers, Stopped> {
        let mut branches: Vec<Branch<W>> = Vec::new();
        loop {
            let unopened = (moves.len() - branches.len()) as u32;
            let next_effort = if unopened == 0 { INFINITE } else { 1 + HEAD_START * branches.len() as u32 };
            let mut best = None;
            let mut least = next_effort;
            let mut second = next_effort;
            let mut live = unopened;
            let mut hardest = unopened.min(1);
            for (index, Branch { numbers, .. }) in branches.iter().enumerate() {
                if numbers.own <= least {
                    best = Some(index);
                    second = least;
                    least = numbers.own;
                } else {
                    second = second.min(numbers.own);
                }
                live += u32::from(numbers.other > 0);
                hardest = hardest.max(numbers.other);
            }
            // A sum would count a position once for each order of moves that reaches it.
            let numbers = match least {
                0 => ProofNumbers::WON,
                INFINITE.. => ProofNumbers::LOST,
                _ => ProofNumbers { own: least, other: hardest + live - 1 },
            };
            if numbers.reach(limits) {
                return Ok(numbers);
            }
            // If another thread is in the best move, one that looks not much harder will do.
            if best.is_some_and(|index| context.is_occupied(branches[index].key)) {
                let free = branches.iter().enumerate().filter(|(_, branch)| !context.is_occupied(branch.key));
                let options = free
                    .map(|(index, branch)| (branch.numbers.own, Some(index)))
                    .chain([(next_effort, None)]);
                if let Some((own, other)) =
                    options.min().filter(|&(own, _)| own < limits.own && own / DETOUR <= least)
                {
                    best = other;
                    second = own;
                }
            }
            let Some(branch) = best.map(|index| &mut branches[index]) else {
                let next = node.after(moves[branches.len()]);
                let key = next.key();
                let fresh = ProofNumbers { own: next_effort, other: 1 };
                branches.push(Branch {
                    node: next,
                    key,
                    numbers: ProofNumbers::stored(key, context).map_or(fresh, ProofNumbers::reversed),
                });
                continue;
            };
            // Staying a while past the point where another move looks easier avoids thrashing.
            let within = ProofNumbers {
                own: limits.own.min(second + second / 2 + 1),
                other: limits.other - (live - 1),
            };
            let Branch { node, key, numbers } = branch;
            let began = context.nodes;
            *numbers = context
                .inside(*key, |context| self.search(node, *key, Cells::NONE, within.reversed(), context))?
                .reversed();
            if context.occupied.is_some() && context.nodes - began > STALE_NODES {
                for branch in branches.iter_mut().filter(|branch| !branch.numbers.is_solved()) {
                    branch.numbers = ProofNumbers::stored(branch.key, context)
                        .map_or(branch.numbers, ProofNumbers::reversed);
                }
            }
        }
    }
}

/// Looks for a win in which each of the attacker's moves threatens to win at once. It gives the
/// cells on which one more stone of the defender's could spoil that win.
fn win_by_threats<const W: usize>(
    node: &LinePosition<W>,
    context: &mut ProofContext<'_>,
) -> Result<Option<Cells<W>>, Stopped> {
    if context.uses(Cut::ThreatSequences) {
        Cells::<W>::vectorised(
            #[inline(always)]
            || try_threats(node, context),
        )
    } else {
        Ok(None)
    }
}

#[inline(always)]
fn try_threats<const W: usize>(
    node: &LinePosition<W>,
    context: &mut ProofContext<'_>,
) -> Result<Option<Cells<W>>, Stopped> {
    let counters = node.defence.within(1);
    let mut moves = node.attack.within(2);
    if !counters.is_empty() {
        moves = if counters.len() == 1 { moves & counters } else { Cells::NONE };
    } else if let Some(fork) = node.attack.fork() {
        return Ok(Some(fork | node.defence.within(2)));
    }
    let key = node.attack.key(SALTS[2]) + node.defence.key(SALTS[1]);
    let began = context.nodes;
    if moves.is_empty() || (moves.len() > 2 && context.table.get(key).is_some()) {
        return Ok(None);
    }
    for cell in moves.iter() {
        context.count_node()?;
        let next = node.attacked(cell);
        let threats = next.attack.within(1);
        let rest = match threats.iter().next() {
            Some(forced) if threats.len() == 1 => win_by_threats(&next.defended(forced), context)?,
            _ => Some(Cells::NONE),
        };
        if let Some(rest) = rest {
            return Ok(Some(rest | threats | Cells::only(cell) | node.defence.within(2)));
        }
    }
    if moves.len() > 2 {
        context.table.put(key, 1, 0, context.nodes - began);
    }
    Ok(None)
}
