use std::collections::HashMap;

use proptest::prelude::*;

use super::*;
use crate::board::naive::{any_rules, quiet_position, seeded};
use crate::board::{Position, Rule, Rules};

/// The value for the side to move, by plain enumeration. `visit` sees each unfinished position once.
fn enumerate(
    position: &mut Position,
    known: &mut HashMap<u64, Value>,
    visit: &mut dyn FnMut(&Position, Value),
) -> Value {
    if let Some(outcome) = position.outcome() {
        return outcome.winner().map_or(Value::Draw, |winner| {
            if winner == position.to_move() { Value::Win } else { Value::Loss }
        });
    } else if let Some(&value) = known.get(&position.key()) {
        return value;
    }
    let values = position.empty_cells().to_vec().into_iter().map(|cell| {
        position.play(cell).unwrap();
        let value = enumerate(position, known, visit);
        position.undo();
        [Value::Win, Value::Draw, Value::Loss][value as usize]
    });
    let value = values.max().unwrap();
    known.insert(position.key(), value);
    visit(position, value);
    value
}

#[test]
fn it_equals_enumeration_on_every_position_of_the_smallest_boards() {
    for (rows, cols, k) in [(3, 3, 3), (3, 4, 3), (3, 4, 4), (3, 3, 2)] {
        for rule in [Rule::Freestyle, Rule::Standard, Rule::Caro] {
            let rules = Rules::new(rows, cols, k, rule).unwrap();
            let mut solver = Solver::new(rules, 1 << 20);
            enumerate(&mut Position::new(rules), &mut HashMap::new(), &mut |position, value| {
                assert_eq!(
                    solver.value(position, position.to_move(), &mut |_| false),
                    Some(value),
                    "{rules} {:?}",
                    position.moves()
                );
            });
        }
    }
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn it_equals_enumeration_on_larger_boards(
        rules in prop_oneof![any_rules(9), (4..7usize, 4..7usize, 3..5usize).prop_map(|(r, c, k)| Rules::new(r, c, k, Rule::Freestyle).unwrap())],
        seed: u64,
    ) {
        let Some(mut position) = quiet_position(rules, 11, seed) else { return Ok(()) };
        let (mut solver, mut known) = (Solver::new(rules, 1 << 16), HashMap::new());
        let value = enumerate(&mut position, &mut known, &mut |position, value| {
            if position.empty_cells().len() >= 8 {
                assert_eq!(solver.value(position, position.to_move(), &mut |_| false), Some(value), "{rules} {:?}", position.moves());
            }
        });
        let best = solver.best_move(&position, value, &mut |_| false).unwrap();
        position.play(best).unwrap();
        prop_assert_eq!(enumerate(&mut position, &mut known, &mut |_, _| {}) as usize, 2 - value as usize);
    }

    /// The plain search shares none of freestyle's cuts, and reaches further than enumeration.
    #[test]
    fn freestyles_cuts_agree_with_the_plain_search(rows in 4..7usize, cols in 4..7usize, seed: u64) {
        let rules = Rules::new(rows, cols, 4, Rule::Freestyle).unwrap();
        let Some(position) = quiet_position(rules, 17, seed) else { return Ok(()) };
        let mut cache = crate::pattern::PatternCache::new(crate::pattern::Patterns::new);
        let mut table = ProofTable::new(1 << 24);
        let mut context = ProofContext { table: &mut table, nodes: 0, limit: u64::MAX, halted: false, should_stop: &mut |_| false };
        let mut can_win = |side| prover::plain_search(cache.follow(&position), side, &mut context).unwrap();
        let side = position.to_move();
        let expected = if can_win(side) { Value::Win } else if can_win(!side) { Value::Loss } else { Value::Draw };
        prop_assert_eq!(Solver::new(rules, 1 << 24).value(&position, side, &mut |_| false), Some(expected));
    }
}
