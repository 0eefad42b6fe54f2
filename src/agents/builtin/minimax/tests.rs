use proptest::prelude::*;

use super::game_tree::{INFINITY, Utility, push_moves, stuck_value};
use super::*;
use crate::game::Stream;
use crate::game::naive::{after, any_placed_rules, freestyle, games_never_lost, random_game, seeded};
use crate::game::pattern::{Sum, Threat};

const NEWEST: GameTree = GameTree { revision: 2, width: DEFAULT_WIDTHS[1] };

/// The value of each move of the agent's own tree, with no pruning and no table.
fn unpruned(patterns: &mut Patterns, depth: Depth, tree: GameTree) -> Vec<(Cell, Utility)> {
    let mut moves = Vec::new();
    let depth = push_moves(patterns, depth, Patterns::push_blocks, &mut moves);
    let urgencies: Vec<i32> = moves.iter().map(|&cell| tree.urgency(patterns, cell)).collect();
    moves.retain(|&cell| tree.makes_the_cut(tree.urgency(patterns, cell), &urgencies, depth));
    assert!(tree.revision == 1 || moves.len() <= tree.width);
    let value = |cell| {
        patterns.make(cell);
        let value = tree.leaf_value(patterns, depth).unwrap_or_else(|| {
            let best = unpruned(patterns, depth, tree).into_iter().map(|(_, value)| value).max();
            best.unwrap_or_else(|| stuck_value(patterns))
        });
        patterns.unmake();
        (cell, -value)
    };
    moves.into_iter().map(value).collect()
}

/// The exact value of a move from the rules alone, with no patterns.
fn exact(position: &mut Position, cell: Cell) -> Utility {
    let side = position.to_move();
    position.play(cell).unwrap();
    let win = INFINITY - position.moves().len() as Utility;
    let value = match position.outcome() {
        Some(outcome) => outcome.winner().map_or(0, |winner| if winner == side { win } else { -win }),
        None => -position.empty_cells().to_vec().into_iter().map(|cell| exact(position, cell)).max().unwrap(),
    };
    position.undo();
    value
}

/// A random game, taken back to where `enough` holds and there is no win to take.
fn rewound_game(rules: Rules, seed: u64, enough: impl Fn(&Position) -> bool) -> Option<Position> {
    let mut position = random_game(rules, seed);
    loop {
        position.undo()?;
        let can_win = position.empty_cells().iter().any(|&cell| position.would_win(position.to_move(), cell));
        if enough(&position) && !can_win {
            return Some(position);
        }
    }
}

fn search(minimax: &mut Minimax, position: &Position, depth: Depth) -> search::BestMoves {
    minimax.searcher.best_moves(minimax.cache.follow(position), depth, &Context::new(&mut Stream::new(0)))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn value_and_best_moves_equal_unpruned_minimax(
        rules in any_placed_rules(7), seed: u64, stones in 0..30usize, plies in 1..=4u8, width in 1..20usize,
        revision in 1..=2u32,
    ) {
        let tree = GameTree { revision, width };
        let position = rewound_game(rules, seed, |p| p.moves().len() <= stones).ok_or(TestCaseError::reject("no such position"))?;
        let depth = Depth::Plies(plies.min(if rules.area() > 25 { 3 } else { 4 }));
        let mut minimax = Minimax::new(Some(depth), tree);
        // What a deeper search leaves in the table must change nothing.
        search(&mut minimax, &position, Depth::Plies(plies + 1));
        let best = search(&mut minimax, &position, depth);

        let patterns = minimax.cache.follow(&position);
        prop_assert!(!patterns.totals(position.to_move()).has(Threat::Five));
        let values = unpruned(patterns, depth, tree);
        let highest = values.iter().map(|&(_, value)| value).max();
        prop_assert_eq!(best.value, highest.filter(|_| values.len() > 1));
        let expected: Vec<Cell> = values.iter().filter(|v| Some(v.1) == highest).map(|v| v.0).collect();
        prop_assert_eq!(best.cells, expected);
    }

    #[test]
    fn full_depth_plays_only_moves_of_the_exact_best_value(rules in any_placed_rules(6), seed: u64) {
        let mut position = rewound_game(rules, seed, |p| p.empty_cells().len() >= 6).ok_or(TestCaseError::reject("no such position"))?;
        prop_assume!(position.empty_cells().len() <= 8);
        let best = search(&mut Minimax::new(None, GameTree { width: 2, ..NEWEST }), &position, Depth::Full);
        let cells = position.empty_cells().to_vec();
        let highest = cells.into_iter().map(|cell| exact(&mut position, cell)).max();
        prop_assert!(best.value.is_none() || best.value == highest);
        for cell in best.cells {
            prop_assert_eq!(Some(exact(&mut position, cell)), highest);
        }
    }
}

/// Follows every move of the opponent, and every move that the agent could draw from its ties.
#[test]
fn the_default_never_loses_tic_tac_toe() {
    let mut minimax = Minimax::new(None, NEWEST);
    let mut choices = |position: &Position| {
        let cells = search(&mut minimax, position, Depth::Full).cells;
        let chosen = minimax.choose(position, &mut Context::new(&mut Stream::new(position.key())));
        assert!(cells.contains(&chosen.unwrap()));
        cells
    };
    for side in crate::game::Side::BOTH {
        assert!(games_never_lost(&mut Position::new(freestyle(3, 3, 3)), side, &mut choices) > 1000);
    }
}

#[test]
fn it_wins_quickly_and_loses_slowly() {
    let best =
        |rules, moves| search(&mut Minimax::new(None, NEWEST), &after(rules, moves), Depth::Plies(4)).cells;
    // An open four wins in three plies; the double three at k12 would take five.
    let cells = best(freestyle(15, 15, 5), "c3 a15 d3 o1 e3 o15 i12 a8 j12 o8 k10 h1 k11 f15");
    assert_eq!(format!("{cells:?}"), "[b3, f3]");
    // White is lost after the block, but would lose sooner without it.
    assert_eq!(format!("{:?}", best(freestyle(3, 3, 3), "a1 b1 b2")), "[c3]");
}
