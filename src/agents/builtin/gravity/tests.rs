use proptest::prelude::*;

use super::search::WIN;
use super::*;
use crate::agents::solver::Solver;
use crate::game::Stream;
use crate::game::naive::{gravity, quiet_position, seeded};

fn plain_minimax(player: &GravityPlayer<1>, bitboards: &GravityPosition<1>, depth: u16) -> i32 {
    let safe = player.masks.safe_moves(bitboards);
    if depth == 0 && safe.len() > 1 {
        return player.evaluate(bitboards).into_iter().reduce(|own, other| own - other).unwrap();
    }
    let depth = depth - u16::from(safe.len() > 1);
    let values = safe.iter().map(|bit| -plain_minimax(player, &player.masks.after(bitboards, bit), depth));
    values.max().unwrap_or(if bitboards.stones == 42 { 0 } else { bitboards.stones + 2 - WIN })
}

#[test]
fn a_search_that_proves_keeps_the_value_where_a_shallow_one_alone_does_not() {
    let rules = gravity(6, 7, 4);
    let mistakes = [true, false].map(|proves| {
        let budget = Budget { nodes: None, depth: Some(1) };
        let mut player = GravityPlayer::<1>::new(rules, Lookahead::Deepening { budget, proves });
        let positions = (0..200).filter_map(|seed| quiet_position(rules, 12, seed));
        positions
            .filter(|position| {
                let cell = player.choose(position, &mut Context::new(&mut Stream::new(0))).unwrap();
                !Solver::small(rules).best_moves(position, &mut |_| false).unwrap().1.contains(&cell)
            })
            .count()
    });
    assert!(mistakes[0] == 0 && mistakes[1] > 0, "{mistakes:?}");
}

#[test]
fn a_ranked_move_that_is_called_proved_is_so_and_none_is_above_a_known_value() {
    let rules = gravity(6, 7, 4);
    let budget = Budget { nodes: None, depth: Some(1) };
    let mut player = GravityPlayer::<1>::new(rules, Lookahead::Deepening { budget, proves: true });
    let is_known = |position: &Position| {
        known_best(position, budget.nodes(None).1, &Context::new(&mut Stream::new(0))).is_some()
    };
    let positions =
        Vec::from_iter((0..200).filter_map(|seed| quiet_position(rules, 12, seed)).filter(is_known));
    assert!(positions.len() > 20);
    for position in positions {
        let values = Solver::small(rules).move_values(&position, &mut |_| false).unwrap();
        let best = values.iter().map(|(_, value)| value.points()).fold(0.0, f64::max);
        let mut ranked = Vec::new();
        while let Some(next) = player.next_best(&position, &ranked, &mut Context::new(&mut Stream::new(0))) {
            let truth = values.iter().find(|(cell, _)| *cell == next.cell()).unwrap().1.points();
            assert!(
                if next.is_proved { next.score == Some(truth) } else { next.score < Some(best) },
                "{next:?}"
            );
            ranked.push(next.cell());
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_search_finds_the_moves_that_plain_minimax_does(room in 6..42usize, depth in 1..5u16, seed: u64) {
        let position = quiet_position(gravity(6, 7, 4), room, seed).ok_or(TestCaseError::reject("no such position"))?;
        let mut player = GravityPlayer::<1>::new(position.rules(), Lookahead::Plies { plies: 0, endgame: 0 });
        let bitboards = player.masks.bitboards(&position);
        let moves = player.masks.safe_moves(&bitboards);
        prop_assume!(moves.len() > 1);
        let value = |bit, depth| -plain_minimax(&player, &player.masks.after(&bitboards, bit), depth - 1);
        let highest = |depth| moves.iter().map(|bit| value(bit, depth)).max().unwrap();
        // It stops at the first depth that proves the result.
        let last = (1..depth).find(|&depth| highest(depth).abs() > WIN / 2).unwrap_or(depth);
        let expected = moves.iter().filter(|&bit| value(bit, last) == highest(last)).collect();
        let found = player.deepen(&bitboards, moves, depth.into(), (u64::MAX, 256), &mut Context::new(&mut Stream::new(0)));
        prop_assert!(found == expected);
    }
}
