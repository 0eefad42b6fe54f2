//! Decides whether one side can force a win, by running the searches that suit the rules in turn.

use super::SOLVABLE_CELLS;
use super::context::{Cut, ProofContext};
use super::dfpn::{Dfpn, LinePosition};
use super::gravity::GravitySearch;
use super::lines::LiveLines;
use super::plain::{plain_key, plain_search, threat_search};
use crate::error::Stopped;
use crate::game::pattern::{PatternCache, Patterns};
use crate::game::{Cell, Cells, MOST_WORDS, Position, Rule, Rules, Side, Symmetry, gravity_words};

/// The nodes of each search's first turn. They double from turn to turn, and the table keeps
/// most of what the last turn proved.
const FIRST_TURN: u64 = 2000;
/// The most moves in a win that is looked for by threats alone.
const LONGEST_ATTACK: u8 = 20;

pub(super) trait Prover: Send {
    /// Whether `attacker` can force a win of an unfinished game.
    fn can_win(
        &mut self,
        position: &Position,
        attacker: Side,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped>;

    /// Whether it can within so many of its own `moves`: under gravity in any way, and otherwise [by threats](threat_search).
    fn wins_within(
        &mut self,
        position: &Position,
        attacker: Side,
        moves: u8,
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
        _ if rules.drops() => match gravity_words(rules) {
            1 => Box::new(GravitySearch::<1>::new(rules)),
            4 => Box::new(GravitySearch::<4>::new(rules)),
            _ => Box::new(GravitySearch::<MOST_WORDS>::new(rules)),
        },
        ..=64 => Box::new(Searches::<1>::new(rules)),
        65..=256 => Box::new(Searches::<4>::new(rules)),
        _ => Box::new(Searches::<16>::new(rules)),
    }
}

struct Searches<const W: usize> {
    dfpn: Dfpn<W>,
    cache: PatternCache<Patterns>,
}

impl<const W: usize> Searches<W> {
    fn new(rules: Rules) -> Self {
        Self { dfpn: Dfpn::new(rules), cache: PatternCache::new(Patterns::new) }
    }

    /// Whether the defender holds even without threats of its own.
    fn is_blockable(
        &mut self,
        node: &LinePosition<W>,
        stones: usize,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped> {
        let weak = if node.attacker_to_move {
            self.dfpn.maker_breaker.maker_to_move(node.attack.clone(), stones, context)
        } else {
            self.dfpn.maker_breaker.breaker_to_move(&node.attack, stones, context)
        };
        Ok(weak?.holds)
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
        let skipped = if node.attacker_to_move && context.uses(Cut::Symmetry) {
            mirror_images(position)
        } else {
            Cells::NONE
        };
        let mut maybe_blockable = !grid.restricts(!attacker) && context.uses(Cut::WeakGame);
        let mut nodes = FIRST_TURN;
        let is_open = position.empty_cells().len() > SOLVABLE_CELLS;
        loop {
            // Among so many moves, the other searches take long to come upon a win by threats.
            if is_open {
                let mut wins = |moves| {
                    context.within(nodes, |context| self.wins_within(position, attacker, moves, context))
                };
                if (2..=LONGEST_ATTACK).map_while(&mut wins).any(|wins| wins) {
                    return Ok(true);
                }
            }
            if maybe_blockable {
                match context.within(4 * nodes, |context| self.is_blockable(&node, grid.stones(), context)) {
                    Some(true) => return Ok(false),
                    Some(false) => maybe_blockable = false,
                    None => {}
                }
            }
            let search = |context: &mut ProofContext<'_>| match grid.rules().rule() {
                Rule::Freestyle => self.dfpn.attacker_wins(&node, skipped, context),
                _ => plain_search(
                    self.cache.follow(position),
                    plain_key(position, attacker),
                    attacker,
                    context,
                ),
            };
            let answer = context.within(if maybe_blockable || is_open { nodes } else { u64::MAX }, search);
            if let Some(wins) = answer {
                return Ok(wins);
            }
            context.count_node()?;
            nodes = nodes.saturating_mul(2).min(u64::MAX / 4);
        }
    }

    fn wins_within(
        &mut self,
        position: &Position,
        attacker: Side,
        moves: u8,
        context: &mut ProofContext<'_>,
    ) -> Result<bool, Stopped> {
        threat_search(
            self.cache.follow(position),
            plain_key(position, attacker),
            (attacker, moves, true),
            context,
        )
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
