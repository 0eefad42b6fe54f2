use std::collections::HashMap;

use proptest::prelude::*;

use super::context::{Cut, ProofContext};
use super::*;
use crate::game::naive::{any_gravity, any_rules, quiet_position, seeded};
use crate::game::{Position, Rule, Rules};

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
    #![proptest_config(seeded(200))]

    #[test]
    fn it_equals_enumeration_on_larger_boards(
        rules in prop_oneof![any_rules(9), (4..7usize, 4..7usize, 3..5usize).prop_map(|(r, c, k)| Rules::new(r, c, k, Rule::Freestyle).unwrap())],
        seed: u64,
    ) {
        let mut position = quiet_position(rules, 11, seed).ok_or(TestCaseError::reject("no such position"))?;
        let mut solver = Solver::new(rules, 1 << 16);
        let mut known = HashMap::new();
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
        let mut position = quiet_position(rules, 14, seed).ok_or(TestCaseError::reject("no such position"))?;
        let mut solver = Solver::new(rules, 1 << 16);
        let mut known = HashMap::new();
        let score = enumerate_scores(&mut position, &mut known, &mut |position, score| {
            if position.empty_cells().len() >= 7 {
                assert_eq!(solver.score(position, position.to_move(), &mut |_| false), [score; 2], "{rules} {:?}", position.moves());
            }
        });
        position.play(solver.move_with_score(&position, score, &mut |_| false).unwrap()).unwrap();
        prop_assert_eq!(enumerate_scores(&mut position, &mut known, &mut |_, _| {}), -score);
    }

    /// The plain search shares none of freestyle's cuts, and reaches further than enumeration.
    #[test]
    fn freestyles_cuts_agree_with_the_plain_search(rows in 4..7usize, cols in 4..7usize, seed: u64) {
        let rules = Rules::new(rows, cols, 4, Rule::Freestyle).unwrap();
        let position = quiet_position(rules, 17, seed).ok_or(TestCaseError::reject("no such position"))?;
        let mut cache = crate::game::pattern::PatternCache::new(crate::game::pattern::Patterns::new);
        let memory = ProofMemory::new(1 << 24);
        let never = &mut |_| false;
        let mut context = ProofContext::new(&memory, 0, never);
        let mut can_win = |side| plain::plain_search(cache.follow(&position), plain::plain_key(&position, side), side, &mut context).unwrap();
        let side = position.to_move();
        let expected = if can_win(side) { Value::Win } else if can_win(!side) { Value::Loss } else { Value::Draw };
        prop_assert_eq!(Solver::new(rules, 1 << 24).value(&position, side, &mut |_| false), Some(expected));
    }
}

/// Whether `attacker` wins, by trying every move. It shares no code with the solver.
fn plainly_wins(position: &mut Position, attacker: Side, known: &mut HashMap<u64, bool>) -> bool {
    let attacking = position.to_move() == attacker;
    if let Some(outcome) = position.outcome() {
        return outcome.winner() == Some(attacker);
    } else if !position.winning_cells(position.to_move()).is_empty() {
        return attacking;
    } else if let Some(&wins) = known.get(&position.key()) {
        return wins;
    }
    let prevails = Vec::from_iter(position.playable_cells()).into_iter().any(|cell| {
        position.play(cell).unwrap();
        let wins = plainly_wins(position, attacker, known);
        position.undo();
        wins == attacking
    });
    known.insert(position.key(), prevails == attacking);
    prevails == attacking
}

const CUTS: [Cut; 12] = {
    use Cut::*;
    [
        WeakGame,
        Potential,
        Twins,
        Pairing,
        Domination,
        FreeThreats,
        MakersZones,
        BreakersZones,
        Symmetry,
        ThreatSequences,
        FollowUp,
        DeadStones,
    ]
};

/// Solves a seeded position with every cut, with each turned off, with none, and on 2 and 8 threads. Gives its value.
fn check_every_way(seed: u64) -> Option<Value> {
    let mut stream = crate::game::Stream::new(seed);
    let rule = *stream.pick(&[&Rule::ALL[..], &[Rule::Freestyle; 2]].concat())?;
    let k = if rule == Rule::Renju { 5 } else { *stream.pick(&[3, 4, 4, 4, 5])? };
    let rules = Rules::new(3 + stream.below(k), k + stream.below(3), k, rule).ok()?;
    let mut position = quiet_position(rules, 8 + stream.below(if rules.drops() { 12 } else { 6 }), seed)?;
    let side = position.to_move();
    let mut wins = |side| plainly_wins(&mut position, side, &mut HashMap::new());
    let expected = if wins(side) {
        Value::Win
    } else if wins(!side) {
        Value::Loss
    } else {
        Value::Draw
    };
    let ways =
        CUTS.map(|cut| (1 << cut as u16, 1)).into_iter().chain([(0, 1), (u16::MAX, 1), (0, 2), (0, 8)]);
    for (without, threads) in ways {
        let mut solver = Solver { without, threads, ..Solver::new(rules, 1 << 14) };
        let value = solver.value(&position, side, &mut |_| false);
        assert_eq!(
            value,
            Some(expected),
            "{rules} {:?}, without {without:b}, on {threads}",
            position.moves()
        );
    }
    // A win within a few moves is a win.
    for (side, value) in [(side, Value::Win), (!side, Value::Loss)] {
        let is_quick = Solver::new(rules, 1 << 14).wins_within(&position, side, 5, &mut |_| false)?;
        assert!(!is_quick || expected == value, "{rules} {:?}", position.moves());
    }
    Some(expected)
}

fn check_positions(count: usize) {
    use rayon::prelude::*;
    let values: Vec<Value> = (0..count as u64 * 5 / 4).into_par_iter().filter_map(check_every_way).collect();
    let decided = values.iter().filter(|&&value| value != Value::Draw).count();
    assert!(values.len() >= count && decided > values.len() / 5, "{decided} of {}", values.len());
    println!("{} positions, {decided} of them won or lost", values.len());
}

#[test]
fn no_cut_and_no_number_of_threads_changes_a_value() {
    check_positions(300);
}

#[test]
#[ignore = "takes minutes"]
fn no_cut_and_no_number_of_threads_changes_a_value_on_many_slow_boards() {
    check_positions(100_000);
}

/// Pairings and zones come into their own only with more room than a plain search can take on.
#[test]
fn the_weak_games_cuts_agree_with_each_other_on_open_boards() {
    let mut held = Vec::new();
    for seed in 0..150 {
        let (rows, cols, k) = [(4, 6, 4), (5, 5, 4), (4, 7, 4), (6, 6, 5), (6, 7, 5)][seed as usize % 5];
        let rules = Rules::new(rows, cols, k, Rule::Freestyle).unwrap();
        let position = quiet_position(rules, rules.area() - 2 - seed as usize % 7, seed).unwrap();
        let holds = |without| {
            let memory = ProofMemory::new(1 << 20);
            let never = &mut |_| false;
            let mut context = ProofContext::new(&memory, 0, never);
            context.without = without;
            let lines = lines::LiveLines::<1>::of(position.grid(), Side::Black);
            let stones = position.moves().len();
            maker_breaker::MakerBreaker::new(rules).maker_to_move(lines, stones, &mut context).unwrap().holds
        };
        let without =
            [Cut::Pairing, Cut::BreakersZones, Cut::Symmetry].map(|cut| 1 << cut as u16).iter().sum();
        assert_eq!(holds(0), holds(without), "{rules} {:?}", position.moves());
        held.push(holds(0));
    }
    assert!(held.iter().filter(|&&holds| !holds).count() > 20 && held.contains(&true));
}

#[test]
fn a_win_by_threats_is_a_win_on_open_boards() {
    let mut depths = Vec::new();
    for seed in 0..200 {
        let rules = Rules::new(8, 8, 5, Rule::Freestyle).unwrap();
        let position = quiet_position(rules, 36 + seed as usize % 12, seed).unwrap();
        for side in Side::BOTH {
            let mut wins = |&moves: &u8| {
                Solver::small(rules).wins_within(&position, side, moves, &mut |_| false).unwrap()
            };
            if let Some(depth) = (2..=6).find(&mut wins) {
                assert_eq!(
                    Solver::small(rules).value(&position, side, &mut |_| false),
                    Some(Value::Win),
                    "{:?}",
                    position.moves()
                );
                depths.push(depth);
            }
        }
    }
    assert!(depths.iter().filter(|&&depth| depth > 3).count() > 10, "{depths:?}");
}
