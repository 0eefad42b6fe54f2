//! Decides whether one side can force a win, by running the searches that suit the rules in turn.

use super::context::ProofContext;
use super::dfpn::{Dfpn, LinePosition};
use super::gravity::GravitySearch;
use super::lines::LiveLines;
use super::table::Key;
use crate::board::{Cell, Cells, MOST_WORDS, Position, Rule, Rules, Side, Symmetry, mix, rack_words};
use crate::error::Stopped;
use crate::pattern::{PatternCache, Patterns, Sum, Threat};

/// The nodes of each search's first turn. They double from turn to turn, and the table keeps
/// most of what the last turn proved.
const FIRST_TURN: u64 = 2000;

pub(super) trait Prover: Send {
    /// Whether `attacker` can force a win of an unfinished game.
    fn can_win(
        &mut self,
        position: &Position,
        attacker: Side,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped>;

    /// A lower bound on the [score](super::gravity) of an unfinished game if that is at least `wanted`, and otherwise
    /// an upper bound below it. It is `None` unless this search tells a quick win from a slow one.
    fn score_bound(
        &mut self,
        _: &Position,
        _wanted: i32,
        _: &mut ProofContext<'_>,
    ) -> Result<Option<i32>, Stopped> {
        Ok(None)
    }
}

/// The prover with the narrowest bitsets that hold this board's cells.
pub(super) fn prover_for(rules: Rules) -> Box<dyn Prover> {
    match rules.area() {
        _ if rules.drops() => match rack_words(rules) {
            1 => Box::new(GravitySearch::<1>::new(rules)),
            4 => Box::new(GravitySearch::<4>::new(rules)),
            _ => Box::new(GravitySearch::<MOST_WORDS>::new(rules)),
        },
        ..=64 => Box::new(Searches::<1>::new()),
        65..=256 => Box::new(Searches::<4>::new()),
        _ => Box::new(Searches::<16>::new()),
    }
}

struct Searches<const W: usize> {
    dfpn: Dfpn<W>,
    cache: PatternCache<Patterns>,
}

impl<const W: usize> Searches<W> {
    fn new() -> Self {
        Self { dfpn: Dfpn::new(), cache: PatternCache::new(Patterns::new) }
    }

    /// Whether the defender holds even without threats of its own.
    fn is_blockable(
        &mut self,
        attack: &LiveLines<W>,
        moves: Option<Cells<W>>,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped> {
        let maker_breaker = &mut self.dfpn.maker_breaker;
        match moves {
            None => Ok(maker_breaker.breaker_to_move(attack, context)?.is_none()),
            Some(skipped) if skipped.is_empty() || !attack.within(1).is_empty() => {
                Ok(maker_breaker.maker_to_move(attack.clone(), context)?.is_none())
            }
            Some(skipped) => {
                for cell in (attack.within(usize::MAX) - skipped).iter() {
                    if maker_breaker.breaker_to_move(&attack.claimed(cell), context)?.is_some() {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        }
    }
}

impl<const W: usize> Prover for Searches<W> {
    fn can_win(
        &mut self,
        position: &Position,
        attacker: Side,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped> {
        let grid = position.grid();
        let node = LinePosition {
            attack: LiveLines::of(grid, attacker),
            defence: LiveLines::of(grid, !attacker),
            attacker_to_move: position.to_move() == attacker,
        };
        // If the attacker is to move, the moves that it need not try.
        let moves = node.attacker_to_move.then(|| mirror_images(position));
        let (mut maybe_blockable, mut nodes) = (!grid.restricts(!attacker), FIRST_TURN);
        loop {
            match maybe_blockable
                .then(|| context.within(4 * nodes, |context| self.is_blockable(&node.attack, moves, context)))
                .flatten()
            {
                Some(true) => return Ok(false),
                Some(false) => maybe_blockable = false,
                None => {}
            }
            let answer = context.within(if maybe_blockable { nodes } else { u64::MAX }, |context| match grid
                .rules()
                .rule()
            {
                Rule::Freestyle => self.dfpn.attacker_wins(&node, moves.unwrap_or(Cells::NONE), context),
                _ => plain_search(
                    self.cache.follow(position),
                    plain_key(position, attacker),
                    attacker,
                    context,
                ),
            });
            if let Some(wins) = answer {
                return Ok(wins);
            }
            context.count_node()?;
            nodes = nodes.saturating_mul(2).min(u64::MAX / 4);
        }
    }
}

/// The cells that a symmetry of the position maps onto an earlier cell. Of equally good cells the
/// searches keep the earliest too, so the two cuts never drop all of them.
fn mirror_images<const W: usize>(position: &Position) -> Cells<W> {
    let rules = position.rules();
    let symmetries: Vec<Symmetry> = position.symmetries().collect();
    let is_image = |&(_, cell): &(usize, Cell)| symmetries.iter().any(|symmetry| symmetry.apply(cell) < cell);
    rules.cells().enumerate().filter(is_image).map(|(number, _)| number).collect()
}

const WINS: u8 = 1;
const FAILS: u8 = 2;

fn stone_key(side: Side, cell: Cell) -> Key {
    Key::of_part(mix(side as u64, cell.index() as u64))
}

pub(super) fn plain_key(position: &Position, attacker: Side) -> Key {
    let stones = position.moves().iter().enumerate().map(|(ply, &cell)| stone_key(Side::after(ply), cell));
    stones.fold(Key::of_part(mix(position.rules().key(), attacker as u64)), |sum, stone| sum + stone)
}

/// Whether `attacker` can force a win, under any rule but gravity, with no shortcut but forced moves. Where an
/// overline or a foul can spoil a line an extra stone may hurt, so every empty cell must be tried.
pub(super) fn plain_search(
    patterns: &mut Patterns,
    key: Key,
    attacker: Side,
    context: &mut ProofContext<'_>,
) -> Result<bool, Stopped> {
    context.count_node()?;
    let (grid, side) = (patterns.grid(), patterns.grid().to_move());
    let (attacking, threatened) = (side == attacker, patterns.totals(!side).has(Threat::Five));
    if patterns.totals(side).has(Threat::Five) || (!threatened && patterns.has_unstoppable_four()) {
        return Ok(attacking);
    }
    // With no line left to make, only the other side's foul could win.
    if grid.room() == 0 || (patterns.totals(attacker).to_move() == 0 && !grid.restricts(!attacker)) {
        return Ok(false);
    }
    let began = context.nodes;
    if let Some((answer, _)) = context.table.get(key) {
        return Ok(answer == WINS);
    }
    let mut moves: Vec<Cell> = Vec::new();
    if threatened {
        patterns.push_blocks(&mut moves);
    } else {
        moves.extend(grid.allowed_cells());
        moves.sort_by_key(|&cell| -patterns.score(side, cell) - patterns.score(!side, cell));
    }
    // A side that has no move loses.
    let mut wins = !attacking;
    for cell in moves {
        patterns.make(cell);
        let found = plain_search(patterns, key + stone_key(side, cell), attacker, context);
        patterns.unmake();
        if found? == attacking {
            wins = attacking;
            break;
        }
    }
    context.table.put(key, if wins { WINS } else { FAILS }, 0, context.nodes - began);
    Ok(wins)
}
