use std::collections::HashMap;

use serde_json::json;

use super::tree::ROOT;
use super::*;
use crate::agents::solver::Solver;
use crate::game::naive::{after, freestyle, gravity, quiet_position};
use crate::game::{Observations, Position, Rule, Stream, action_count};

/// A network that evaluates each position alone, from the mover's plane and the other's.
pub type Toy<'a> = &'a mut dyn FnMut(&[f32], &[f32]) -> (Vec<f32>, f32);

/// Answers each batch, and gives their sizes.
pub fn drive(driver: &mut dyn Driver, network: Toy<'_>) -> Result<Vec<usize>> {
    let mut sizes = Vec::new();
    loop {
        let leaves = match driver.next_batch()? {
            Next::Batch(leaves) => leaves,
            Next::Busy => continue,
            Next::Done => return Ok(sizes),
        };
        let Observations { rules, encoding, planes, legal, .. } = &leaves.observations;
        let (area, actions) = (rules.area(), action_count(*rules));
        assert!(legal.chunks(actions).all(|legal| legal.contains(&true)), "a finished game was sent");
        let each = planes
            .floats
            .chunks(encoding.planes() * area)
            .map(|planes| network(&planes[..area], &planes[area..2 * area]));
        let (logits, values): (Vec<Vec<f32>>, Vec<f32>) = each.unzip();
        sizes.push(values.len());
        driver.answer(&Vec::from_iter(logits.iter().flat_map(|row| &row[..actions]).copied()), &values)?;
    }
}

pub fn search(settings: serde_json::Value) -> NetworkSearch {
    NetworkSearch::new(&serde_json::from_value(settings).unwrap()).unwrap()
}

pub fn choose(search: NetworkSearch, positions: &[&Position], network: Toy<'_>) -> Result<Vec<Cell>> {
    let seeds = vec![0; positions.len()];
    let batch = Batch::new(positions, &seeds);
    let mut searcher = Searcher::new(search);
    let mut questions = searcher.questions(&batch)?;
    drive(&mut questions, network).map(|_| questions.into_moves())
}

/// A finished search, with no noise.
fn searched(search: NetworkSearch, position: &Position, network: Toy<'_>) -> Tree {
    let rules = position.rules();
    let mut tree = Tree::new(rules);
    let scratch = &mut Scratch::default();
    tree.start(position, search.sims, 0, None);
    while tree.find_leaf(&search, scratch) {
        let plane =
            |side| Vec::from_iter(rules.cells().map(|cell| f32::from(tree.grid.stone(cell) == Some(side))));
        let (logits, value) = network(&plane(tree.grid.to_move()), &plane(!tree.grid.to_move()));
        tree.expand(&logits[..action_count(rules)], value, &search, scratch);
    }
    tree
}

fn visits(tree: &Tree) -> Vec<u32> {
    let mut visits = vec![0; action_count(tree.grid.rules())];
    tree.children(ROOT).for_each(|child| visits[tree.action(child)] = child.visits);
    visits
}

fn policy(tree: &Tree, search: NetworkSearch) -> Vec<f32> {
    let mut policy = vec![0.0; action_count(tree.grid.rules())];
    tree.write_policy(&mut policy, &search, &mut Scratch::default());
    policy
}

pub fn flat(own: &[f32], _: &[f32]) -> (Vec<f32>, f32) {
    (vec![0.0; own.len()], 0.0)
}

pub fn hashing(own: &[f32], other: &[f32]) -> (Vec<f32>, f32) {
    let hash: usize = (0..own.len()).map(|cell| (cell + 1) * (own[cell] + 2.0 * other[cell]) as usize).sum();
    let logits = (0..own.len()).map(|action| ((hash + 3 * action) % 11) as f32 / 4.0);
    (logits.collect(), ((hash % 13) as f32 - 6.0) / 8.0)
}

fn tic_tac_toe(actions: &[usize]) -> Position {
    let moves = Vec::from_iter(actions.iter().map(|action| Cell::at(action / 3, action % 3)));
    Position::set_up(Rules::new(3, 3, 3, Rule::Freestyle).unwrap(), &moves).unwrap()
}

/// The figures are those of mctx 0.0.71, in 64-bit floats and with no noise.
#[test]
fn gumbel_search_agrees_with_mctx() {
    #[rustfmt::skip]
    let rows = [
        (&[][..], 32, 16, 6, [3, 3, 1, 1, 1, 1, 11, 10, 1], [1121, 593, 1657, 665, 17, 7, 2879, 1660, 1401]),
        (&[], 16, 4, 3, [0, 0, 2, 6, 0, 0, 2, 6, 0], [49, 104, 14, 7971, 63, 134, 654, 929, 81]),
        (&[0, 3, 1, 4], 32, 16, 2, [0, 0, 13, 0, 0, 2, 13, 2, 2], [0, 0, 9719, 0, 0, 100, 123, 49, 10]),
        (&[0, 4, 8], 32, 16, 2, [0, 1, 13, 4, 0, 12, 1, 1, 0], [0, 8, 9561, 24, 0, 176, 224, 7, 0]),
        (&[0, 4, 8], 16, 4, 5, [0, 2, 6, 0, 0, 6, 2, 0, 0], [0, 21, 2147, 189, 0, 7158, 242, 243, 0]),
    ];
    for (moves, sims, considered, best, counts, target) in rows {
        let search = search(json!({"sims": sims, "considered": considered}));
        let tree = searched(search, &tic_tac_toe(moves), &mut hashing);
        let shares = Vec::from_iter(policy(&tree, search).iter().map(|share| (share * 1e4).round() as i32));
        assert_eq!(
            (tree.best_move(&search).0, visits(&tree), shares),
            (Cell::at(best / 3, best % 3), counts.to_vec(), target.to_vec())
        );
    }
}

/// The value for the mover, which is also noted, by its planes, for each unfinished position from here on.
fn solve(position: &mut Position, known: &mut HashMap<Vec<u8>, (Position, i8)>) -> i8 {
    if let Some(outcome) = position.outcome() {
        return outcome.reward(position.to_move());
    }
    let planes = Observations::of(Encoding::default(), position.rules(), [&*position].into_iter())
        .unwrap()
        .planes
        .floats;
    let key = Vec::from_iter(planes[..18].iter().map(|&stone| stone as u8));
    if !known.contains_key(&key) {
        let value =
            position.legal_moves().into_iter().map(|cell| value_of(position, cell, known)).max().unwrap();
        known.insert(key.clone(), (position.clone(), value));
    }
    known[&key].1
}

fn value_of(position: &mut Position, cell: Cell, known: &mut HashMap<Vec<u8>, (Position, i8)>) -> i8 {
    position.play(cell).unwrap();
    (-solve(position, known), position.undo()).0
}

#[test]
fn with_perfect_values_each_search_keeps_the_value_of_tic_tac_toe() {
    let mut known = HashMap::new();
    solve(&mut tic_tac_toe(&[]), &mut known);
    let all = known.clone();
    let mut perfect = |own: &[f32], other: &[f32]| {
        let key = Vec::from_iter(own.iter().chain(other).map(|&stone| stone as u8));
        (vec![0.0; 9], all[&key].1.into())
    };
    let (positions, values): (Vec<&Position>, Vec<i8>) =
        all.values().map(|(position, value)| (position, *value)).unzip();
    assert_eq!(positions.len(), 4520);
    for name in ["gumbel", "puct"] {
        let moves =
            choose(search(json!({"search": name, "batch_size": 1024})), &positions, &mut perfect).unwrap();
        let kept = (0..4520)
            .filter(|&i| value_of(&mut positions[i].clone(), moves[i], &mut known) == values[i])
            .count();
        println!("{name} keeps the value in {kept} of 4520 positions");
        assert!(100 * kept >= 99 * 4520, "{name}: {kept}");
    }
}

#[test]
fn numbers_that_cannot_be_searched_with_are_named() {
    let answer = |action: usize, logit: f32, value: f32| {
        let network: Toy<'_> =
            &mut |_, _| (Vec::from_iter((0..9).map(|a| if a == action { logit } else { 0.0 })), value);
        let moves = choose(search(json!({"search": "puct", "sims": 4})), &[&tic_tac_toe(&[4])], network);
        moves.map_or_else(|error| error.to_string(), |_| String::new())
    };
    assert_eq!(answer(4, f32::NEG_INFINITY, 1.0), "");
    assert!(
        answer(3, f32::NEG_INFINITY, 0.0).starts_with("the network gave action 3 the logit -inf after b2: ")
    );
    assert!(answer(4, f32::NAN, 0.0).contains("NaN") && answer(4, f32::INFINITY, 0.0).contains("finite"));
    assert!(
        answer(0, 0.0, f32::NAN).contains("the value NaN") && answer(0, 0.0, -1.5).contains("from -1 to 1")
    );
}

#[test]
fn gumbel_considers_more_moves_in_a_longer_search_and_so_finds_a_win_in_one() {
    let position = after(freestyle(15, 15, 5), "k15 j15 l15 a1 m15 c1 n15 e1");
    let tried = |settings| {
        visits(&searched(search(settings), &position, &mut flat)).iter().filter(|&&count| count > 0).count()
    };
    assert_eq!(
        [json!({"sims": 512}), json!({"sims": 1024}), json!({"considered": 5})].map(tried),
        [16, 32, 5]
    );
    assert_eq!(
        choose(search(json!({"sims": 10_000})), &[&position], &mut flat).unwrap(),
        ["o15".parse().unwrap()]
    );
}

#[test]
fn each_constant_has_its_effect() {
    let tree = |settings| searched(search(settings), &tic_tac_toe(&[0, 4, 8]), &mut hashing);
    let sharpness = |settings: serde_json::Value| {
        policy(&tree(settings.clone()), search(settings)).into_iter().fold(0.0, f32::max)
    };
    assert!(sharpness(json!({"c_scale": 0.01})) < sharpness(json!({})), "values count for less");
    assert!(sharpness(json!({"c_visit": 0})) < sharpness(json!({})), "values count for less at first");
    let most_visits = |c_puct, fpu| {
        let tree = searched(
            search(json!({"search": "puct", "c_puct": c_puct, "fpu": fpu})),
            &tic_tac_toe(&[]),
            &mut flat,
        );
        visits(&tree).into_iter().max().unwrap()
    };
    assert_eq!(most_visits(100.0, 0.2), 4, "the visits follow the priors");
    assert!(most_visits(0.01, 0.2) > 20 && most_visits(2.5, 10.0) > 20 && most_visits(2.5, 0.0) < 6);
}

#[test]
fn tactics_take_wins_block_and_win_by_fours_whatever_the_network_says() {
    let gomoku = |rule, moves| after(Rules::new(15, 15, 5, rule).unwrap(), moves);
    // Black has two closed threes, and a four on one leads to two fours.
    let fours = "h8 g8 i8 a1 j8 c1 l9 l12 l10 e1 l11 g1";
    for (position, best, value) in [
        (gomoku(Rule::Freestyle, "k15 j15 l15 a1 m15 c1 n15 e1"), "o15", 1.0),
        (gomoku(Rule::Standard, "k15 j15 l15 a1 m15 c1 n15"), "o15", 0.0),
        (gomoku(Rule::Freestyle, fours), "l8", 1.0),
        (gomoku(Rule::Renju, fours), "k8", 0.0),
        (after(gravity(6, 7, 4), "c6 c5 d6 d5"), "b6", 1.0),
    ] {
        for name in ["gumbel", "puct"] {
            let search = search(json!({"search": name, "sims": 2, "tactics": true}));
            let tree = searched(search, &position, &mut flat);
            let chosen = tree.best_move(&search).0.to_string();
            assert_eq!(tree.root_value(), value, "{:?}", position.moves());
            // Renju forbids the two fours, so there it must prove nothing.
            assert!(chosen == best || position.rules().rule() == Rule::Renju, "{chosen} for {best}");
        }
    }
}

/// Holds the proofs at and below the root against the solver, until so many roots have been proved.
fn assert_proofs_are_sound(roots: u64) {
    let boards = [
        (Rule::Freestyle, [(5, 4, 14), (6, 4, 20), (8, 5, 30), (4, 3, 13)]),
        (Rule::Standard, [(5, 3, 12), (6, 4, 13), (8, 5, 14), (4, 3, 10)]),
        (Rule::Caro, [(5, 3, 12), (6, 4, 13), (8, 5, 14), (4, 3, 10)]),
        (Rule::Renju, [(6, 5, 12), (7, 5, 13), (8, 5, 14), (9, 5, 14)]),
        (Rule::Gravity, [(4, 3, 14), (6, 4, 22), (7, 4, 20), (7, 5, 20)]),
    ];
    for (rule, (side, k, most_room)) in
        boards.into_iter().flat_map(|(rule, boards)| boards.map(|board| (rule, board)))
    {
        let rules = Rules::new(side, side, k, rule).unwrap();
        let mut solver = Solver::medium(rules);
        let mut value = |position: &Position| {
            solver.value(position, position.to_move(), &mut |_| false).unwrap() as i8 - 1
        };
        let mut stream = Stream::new(1);
        let mut counts = [0; 3];
        while counts.iter().sum::<u64>() < roots / 20 {
            let room = most_room - stream.below(most_room - 3);
            let mut position =
                quiet_position(rules, room, stream.word()).unwrap_or_else(|| Position::new(rules));
            for _ in 0..stream.below(3) + position.empty_cells().len().saturating_sub(most_room) {
                position.play(position.random_move(&mut stream)).ok();
            }
            if position.outcome().is_some() {
                continue;
            }
            let search = search(
                json!({"search": stream.pick(&["gumbel", "puct"]), "sims": stream.pick(&[1, 16, 64]), "tactics": true}),
            );
            let tree = searched(search, &position, &mut hashing);
            for child in tree.children(ROOT).filter(|child| child.proof.is_some()) {
                position.play(child.cell).unwrap();
                assert_eq!(child.proof, Some(value(&position)), "{rules} {:?}", position.moves());
                position.undo();
            }
            if let Some(proof) = tree.nodes[ROOT].proof {
                assert_eq!(proof, value(&position), "{rules} {:?}", position.moves());
                position.play(tree.best_move(&search).0).unwrap();
                assert_eq!(
                    -proof,
                    value(&position),
                    "the move keeps the value: {rules} {:?}",
                    position.moves()
                );
                counts[(proof + 1) as usize] += 1;
            }
        }
        println!("{rules}: {counts:?} losses, draws and wins");
    }
}

#[test]
fn what_tactics_prove_agrees_with_the_solver_under_every_rule() {
    assert_proofs_are_sound(2_000);
}

#[test]
#[ignore = "slow"]
fn what_tactics_prove_agrees_with_the_solver_in_100_000_positions() {
    assert_proofs_are_sound(100_000);
}
