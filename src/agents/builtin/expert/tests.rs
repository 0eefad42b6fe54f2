use proptest::prelude::*;

use super::model::TUNED;
use super::search::SearchResult;
use super::value::is_proven;
use super::weights::Weights;
use super::*;
use crate::agents::Agent;
use crate::agents::context::Context;
use crate::agents::solver::{Solver, Value};
use crate::game::naive::{after, any_placed_rules, freestyle, games_never_lost, quiet_position, seeded};
use crate::game::{Position, Rule, Rules, Side, Stream};

fn expert(nodes: u64) -> Expert {
    Expert::new(Budget::of_nodes(nodes), 3, None).unwrap()
}

fn think(expert: &mut Expert, position: &Position) -> (SearchResult, String) {
    let mut stream = Stream::new(position.key());
    let mut context = Context::new(&mut stream);
    expert.new_game(position.rules(), 0).unwrap();
    (expert.think(position, &mut context), context.search_info.unwrap().to_string())
}

fn gomoku(rule: Rule) -> Rules {
    Rules::new(15, 15, 5, rule).unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_win_that_it_calls_proven_is_one_and_its_move_keeps_it(
        rules in prop_oneof![any_placed_rules(8), (6..9usize, 0..4usize).prop_map(|(n, rule)| Rules::new(n, n, 5, Rule::ALL[rule]).unwrap())],
        seed: u64,
    ) {
        let mut position = quiet_position(rules, 14, seed).ok_or(TestCaseError::reject("no such position"))?;
        let side = position.to_move();
        let (choice, _) = think(&mut expert(3000), &position);
        prop_assume!(is_proven(choice.value));
        if choice.value > 0 {
            position.play(choice.cell.unwrap()).unwrap();
        }
        let value = Solver::new(rules, 1 << 20).value(&position, side, &mut |_| false);
        prop_assert_eq!(value, Some(if choice.value > 0 { Value::Win } else { Value::Loss }), "{:?}", position.moves());
    }
}

#[test]
fn it_never_loses_tic_tac_toe() {
    let mut expert = expert(DEFAULT_NODES);
    let mut choice = |position: &Position| vec![think(&mut expert, position).0.cell.unwrap()];
    for side in Side::BOTH {
        assert!(games_never_lost(&mut Position::new(freestyle(3, 3, 3)), side, &mut choice) > 50);
    }
}

#[test]
fn as_white_it_wins_renju_by_a_four_whose_block_is_forbidden() {
    // Black's h8 would make two open threes. White's d4 to h8 lacks only g7 and h8.
    let moves = "i8 d4 j8 e5 h9 f6 h10 a15 c3";
    let (choice, search_info) = think(&mut expert(1000), &after(gomoku(Rule::Renju), moves));
    assert_eq!(choice.cell.unwrap().to_string(), "g7");
    assert!(search_info.contains("win-in-3"), "{search_info}");
    assert!(think(&mut expert(1000), &after(gomoku(Rule::Freestyle), moves)).0.value < 0);
}

#[test]
fn it_reports_a_loss_when_a_five_cannot_be_stopped() {
    for (rule, moves) in
        [(Rule::Renju, "i8 d4 j8 e5 h9 f6 h10 a15 c3 g7"), (Rule::Freestyle, "a1 e8 a3 f8 a5 g8 a7 h8")]
    {
        let (_, said) = think(&mut expert(1000), &after(gomoku(rule), moves));
        assert!(said.contains("score loss-in-2"), "{rule}: {said}");
    }
}

#[test]
fn as_black_it_passes_over_a_fork_that_renju_forbids() {
    let moves = "i8 a1 j8 a15 h9 o1 h10 o15";
    let position = after(gomoku(Rule::Renju), moves);
    assert!(position.is_forbidden("h8".parse().unwrap()));
    let (choice, _) = think(&mut expert(5000), &position);
    assert!(choice.value > 0 && !position.is_forbidden(choice.cell.unwrap()));
}

#[test]
fn under_caro_it_picks_the_better_of_two_blocks() {
    // Either d8 or i8 stops both fives. Only one also makes white an open four.
    for (column, block) in [("d5 a15 d6 o15 d7", "d8"), ("i5 a15 i6 o15 i7", "i8")] {
        let position = after(gomoku(Rule::Caro), &format!("e8 c8 f8 j8 a1 {column} g8 m1 h8"));
        assert_eq!(think(&mut expert(1000), &position).0.cell.unwrap().to_string(), block);
    }
}

#[test]
fn it_keeps_to_its_nodes_or_its_depth() {
    let position = after(gomoku(Rule::Freestyle), "h8 h9 a1 i8");
    for nodes in [1, 50, 4000] {
        let (choice, search_info) = think(&mut expert(nodes), &position);
        assert!(choice.cell.is_some() && search_info.ends_with(&format!(" nodes {nodes}")), "{search_info}");
    }
    let mut shallow = Expert::new(Budget { nodes: None, depth: Some(3) }, 3, None).unwrap();
    assert_eq!(think(&mut shallow, &position).0.depth, 3);
}

#[test]
fn a_weights_file_holds_each_of_its_rules_whole_and_nothing_else() {
    for (k, tuned) in TUNED {
        let rules = if k == 5 { &Rule::ALL[..Rule::Gravity as usize] } else { &[Rule::Freestyle] };
        let numbers: usize = rules.iter().map(|&rule| Weights::read(tuned, rule).numbers().count()).sum();
        assert_eq!(numbers * size_of::<i16>(), tuned.len(), "k = {k}");
    }
}
