//! Puts one question to whichever searches suit the rules, in turn, until one answers it.

use super::bench::{Bench, Stopped};
use super::cells::Cells;
use super::lines::Lines;
use super::plain;
use super::strong::{Race, Strong};
use crate::board::{Cell, Position, Rule, Rules, Side, Symmetry};
use crate::pattern::{Follower, Patterns};

/// The nodes of each search's first turn. They double from turn to turn, and the table keeps
/// most of what the last turn proved.
const FIRST_TURN: u64 = 2000;

pub(super) trait Prover: Send {
    /// Whether `attacker` can force a win of an unfinished game.
    fn can_win(
        &mut self,
        position: &Position,
        attacker: Side,
        bench: &mut Bench<'_>,
    ) -> Result<bool, Stopped>;
}

/// The prover with the narrowest sets that hold this board's cells.
pub(super) fn prover_for(rules: Rules) -> Box<dyn Prover> {
    match rules.area() {
        ..=64 => Box::new(Searches::<1>::new()),
        65..=256 => Box::new(Searches::<4>::new()),
        _ => Box::new(Searches::<16>::new()),
    }
}

struct Searches<const W: usize> {
    strong: Strong<W>,
    follower: Follower<Patterns>,
}

impl<const W: usize> Searches<W> {
    fn new() -> Self {
        Self { strong: Strong::new(), follower: Follower::new(Patterns::new) }
    }

    /// Whether the defender holds even without threats of its own.
    fn is_blockable(
        &mut self,
        attack: &Lines<W>,
        moves: Option<Cells<W>>,
        bench: &mut Bench<'_>,
    ) -> Result<bool, Stopped> {
        let weak = &mut self.strong.weak;
        match moves {
            None => Ok(weak.breaker_to_move(attack, bench)?.is_none()),
            Some(skipped) if skipped.is_empty() || !attack.within(1).is_empty() => {
                Ok(weak.maker_to_move(attack.clone(), bench)?.is_none())
            }
            Some(skipped) => {
                for cell in (attack.within(usize::MAX) - skipped).iter() {
                    if weak.breaker_to_move(&attack.claimed(cell), bench)?.is_some() {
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
        bench: &mut Bench<'_>,
    ) -> Result<bool, Stopped> {
        let grid = position.grid();
        let race = Race {
            attack: Lines::of(grid, attacker),
            defence: Lines::of(grid, !attacker),
            attacker_to_move: position.to_move() == attacker,
        };
        // If the attacker is to move, the moves that it need not try.
        let moves = race.attacker_to_move.then(|| mirror_images(position));
        let (mut maybe_blockable, mut nodes) = (!grid.restricts(!attacker), FIRST_TURN);
        loop {
            match maybe_blockable
                .then(|| bench.within(4 * nodes, |bench| self.is_blockable(&race.attack, moves, bench)))
                .flatten()
            {
                Some(true) => return Ok(false),
                Some(false) => maybe_blockable = false,
                None => {}
            }
            let answer = bench.within(if maybe_blockable { nodes } else { u64::MAX }, |bench| {
                match grid.rules().rule() {
                    Rule::Freestyle => self.strong.attacker_wins(&race, moves.unwrap_or(Cells::NONE), bench),
                    _ => plain::can_win(self.follower.follow(position), attacker, bench),
                }
            });
            if let Some(wins) = answer {
                return Ok(wins);
            }
            bench.count_node()?;
            nodes = nodes.saturating_mul(2).min(u64::MAX / 4);
        }
    }
}

/// The cells that a symmetry of the position maps onto an earlier cell. Of equally good cells the
/// searches keep the earliest too, so the two cuts never drop all of them.
fn mirror_images<const W: usize>(position: &Position) -> Cells<W> {
    let rules = position.rules();
    let keeps_stones = |symmetry: &Symmetry| {
        position.moves().iter().all(|&cell| position.stone(symmetry.apply(cell)) == position.stone(cell))
    };
    let symmetries: Vec<Symmetry> = Symmetry::all(rules).filter(keeps_stones).collect();
    let is_image = |&(_, cell): &(usize, Cell)| symmetries.iter().any(|symmetry| symmetry.apply(cell) < cell);
    rules
        .cells()
        .enumerate()
        .filter(is_image)
        .fold(Cells::NONE, |cells, (number, _)| cells | Cells::only(number))
}
