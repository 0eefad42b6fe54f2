use std::collections::HashMap;

use proptest::prelude::*;

use super::*;
use crate::board::naive::{any_gravity, any_rules, quiet_position, seeded};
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
    let values = Vec::from_iter(position.playable_cells()).into_iter().map(|cell| {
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

/// The score for the side to move, by plain enumeration.
fn enumerate_scores(
    position: &mut Position,
    known: &mut HashMap<u64, i32>,
    visit: &mut dyn FnMut(&Position, i32),
) -> i32 {
    if let Some(outcome) = position.outcome() {
        return outcome.winner().map_or(0, |_| -(position.empty_cells().len() as i32 + 2) / 2);
    } else if let Some(&score) = known.get(&position.key()) {
        return score;
    }
    let scores = position.legal_moves().into_iter().map(|cell| {
        position.play(cell).unwrap();
        let score = -enumerate_scores(position, known, visit);
        position.undo();
        score
    });
    let score = scores.max().unwrap();
    known.insert(position.key(), score);
    visit(position, score);
    score
}

#[test]
fn it_equals_enumeration_on_every_position_of_the_smallest_boards() {
    for (rows, cols, k) in [(3, 3, 3), (3, 4, 3), (3, 4, 4), (3, 3, 2)] {
        for rule in [Rule::Freestyle, Rule::Standard, Rule::Caro, Rule::Gravity] {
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

    #[test]
    fn gravitys_scores_equal_enumeration(rules in prop_oneof![12 => any_gravity(8), 1 => any_gravity(14)], seed: u64) {
        let Some(mut position) = quiet_position(rules, 14, seed) else { return Ok(()) };
        let mut solver = Solver::new(rules, 1 << 16);
        let mut known = HashMap::new();
        let score = enumerate_scores(&mut position, &mut known, &mut |position, score| {
            if position.empty_cells().len() >= 7 {
                assert_eq!(solver.score(position, position.to_move(), &mut |_| false), Some(score), "{rules} {:?}", position.moves());
            }
        });
        position.play(solver.move_with_score(&position, score, &mut |_| false).unwrap()).unwrap();
        prop_assert_eq!(enumerate_scores(&mut position, &mut known, &mut |_, _| {}), -score);
    }

    /// The plain search shares none of freestyle's cuts, and reaches further than enumeration.
    #[test]
    fn freestyles_cuts_agree_with_the_plain_search(rows in 4..7usize, cols in 4..7usize, seed: u64) {
        let rules = Rules::new(rows, cols, 4, Rule::Freestyle).unwrap();
        let Some(position) = quiet_position(rules, 17, seed) else { return Ok(()) };
        let mut cache = crate::pattern::PatternCache::new(crate::pattern::Patterns::new);
        let (memory, never) = (ProofMemory::new(1 << 24), &mut |_| false);
        let mut context = ProofContext::new(&memory, 0, never);
        let mut can_win = |side| prover::plain_search(cache.follow(&position), prover::plain_key(&position, side), side, &mut context).unwrap();
        let side = position.to_move();
        let expected = if can_win(side) { Value::Win } else if can_win(!side) { Value::Loss } else { Value::Draw };
        prop_assert_eq!(Solver::new(rules, 1 << 24).value(&position, side, &mut |_| false), Some(expected));
    }
}
