use std::collections::HashMap;

use super::tree::ROOT;
use super::*;
use crate::arena::selfplay::{Samples, SelfPlay};
use crate::game::{Position, Rule, Side, Stream, mix};

/// A network that evaluates each position alone, from the mover's plane and the other's.
struct Toy<F>(F, Vec<usize>);

impl<F: FnMut(&[f32], &[f32]) -> (Vec<f32>, f32)> Network for Toy<F> {
    type Error = Error;

    fn evaluate(&mut self, leaves: Observations, seeds: Vec<u64>) -> Result<Evaluations> {
        let area = leaves.rules.area();
        let actions = action_count(leaves.rules);
        assert!(leaves.legal.chunks(actions).all(|legal| legal.contains(&true)), "a finished game was sent");
        self.1.push(seeds.len());
        let each =
            leaves.planes.chunks(3 * area).map(|planes| self.0(&planes[..area], &planes[area..2 * area]));
        let (logits, values): (Vec<Vec<f32>>, _) = each.unzip();
        Ok(Evaluations { logits: logits.iter().flat_map(|row| &row[..actions]).copied().collect(), values })
    }
}

fn toy<F: FnMut(&[f32], &[f32]) -> (Vec<f32>, f32)>(evaluate: F) -> Toy<F> {
    Toy(evaluate, Vec::new())
}

fn hashing(own: &[f32], other: &[f32]) -> (Vec<f32>, f32) {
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
    for (moves, sims, considered, best, visits, target) in rows {
        let search = NetworkSearch { algorithm: Algorithm::Gumbel { considered }, sims, batch_size: 1 };
        let mut trees = [SearchTree::new(search, tic_tac_toe(moves), 0)];
        finish(&mut trees, &mut toy(hashing)).unwrap();
        let [mut tree] = trees;
        let mut policy = Vec::new();
        let mut seen = [0; 9];
        tree.push_policy(&mut policy);
        tree.children(ROOT).for_each(|child| seen[child.action] = child.visits);
        let policy = Vec::from_iter(policy.iter().map(|share| (share * 1e4).round() as i32));
        assert_eq!(
            (tree.best_move(), seen, &policy[..]),
            (Cell::at(best / 3, best % 3), visits, &target[..])
        );
    }
}

/// The value for the mover, which is also noted, by its planes, for each unfinished position from here on.
fn solve(position: &mut Position, known: &mut HashMap<Vec<u8>, (Position, i8)>) -> i8 {
    if let Some(outcome) = position.outcome() {
        return outcome.reward(position.to_move());
    }
    let planes = Observations::of(position.rules(), [&*position].into_iter()).planes;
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
    let mut perfect = toy(|own, other| {
        let key = Vec::from_iter(own.iter().chain(other).map(|&stone| stone as u8));
        (vec![0.0; 9], all[&key].1.into())
    });
    let (positions, values): (Vec<&Position>, Vec<i8>) =
        all.values().map(|(position, value)| (position, *value)).unzip();
    assert_eq!(positions.len(), 4520);
    for name in ["gumbel", "puct"] {
        let search = NetworkSearch::new(name, 32, 256).unwrap();
        let moves = search.choose(&Batch::new(&positions, &[0; 4520]), &mut perfect).unwrap();
        let kept = (0..4520)
            .filter(|&i| value_of(&mut positions[i].clone(), moves[i], &mut known) == values[i])
            .count();
        println!("{name} keeps the value in {kept} of 4520 positions");
        assert!(100 * kept >= 99 * 4520, "{name}: {kept}");
    }
}

fn self_play(rules: Rules, games: u64) -> SelfPlay<'static> {
    SelfPlay { rules, games, seed: Some(1), openings: "random:2", threads: 1, all_symmetries: false }
}

fn arrays(Samples { observations, policy, value, game }: &Samples) -> impl PartialEq {
    (&observations.planes, &observations.legal, policy, value, game)
}

#[test]
fn self_play_is_the_same_for_any_batch_size_and_threads_under_every_rule() {
    for (rule, name) in Rule::ALL.into_iter().flat_map(|rule| [(rule, "gumbel"), (rule, "puct")]) {
        let play = |batch_size, threads, seed| {
            let asked =
                SelfPlay { threads, seed: Some(seed), ..self_play(Rules::new(6, 7, 5, rule).unwrap(), 12) };
            let mut network = toy(hashing);
            (asked.play(NetworkSearch::new(name, 8, batch_size).unwrap(), &mut network).unwrap(), network.1)
        };
        let (one, _) = play(1, 1, 1);
        let (five, sizes) = play(5, 3, 1);
        let (other, _) = play(5, 1, 2);
        assert!(arrays(&one) == arrays(&five) && arrays(&one) != arrays(&other), "{rule} {name}");
        assert!(
            sizes[0] == 5 && sizes.is_sorted_by(|earlier, later| earlier >= later),
            "the batch is kept full"
        );
        assert!(one.game.is_sorted() && (one.game[0], one.game.last()) == (1, Some(&12)));
        let actions = if rule.drops() { 7 } else { 42 };
        for (policy, legal) in one.policy.chunks(actions).zip(one.observations.legal.chunks(actions)) {
            assert!((policy.iter().sum::<f32>() - 1.0).abs() < 1e-5);
            assert!(policy.iter().zip(legal).all(|(&share, &legal)| legal || share == 0.0));
        }
    }
}

#[test]
fn a_sample_has_the_movers_result_and_its_policy_turns_with_its_planes() {
    let asked =
        SelfPlay { all_symmetries: true, ..self_play(Rules::new(4, 4, 3, Rule::Freestyle).unwrap(), 1) };
    let samples = asked.play(NetworkSearch::new("gumbel", 64, 1).unwrap(), &mut toy(hashing)).unwrap();
    let plies = samples.value.len() / 8;
    assert!(
        samples.value[..plies]
            .iter()
            .rev()
            .zip([1.0, -1.0].iter().cycle())
            .all(|(value, result)| value == result)
    );
    for last in (1..=8).map(|turn| turn * plies - 1) {
        let planes = &samples.observations.planes[48 * last..][..48];
        let policy = &samples.policy[16 * last..][..16];
        let best = (0..16).max_by(|&a, &b| policy[a].total_cmp(&policy[b])).unwrap();
        let mut grid = crate::game::Grid::new(asked.rules);
        (0..16)
            .filter(|&cell| planes[cell] == 1.0)
            .for_each(|cell| grid.place(Side::Black, Cell::at(cell / 4, cell % 4)));
        assert!(grid.wins(Side::Black, Cell::at(best / 4, best % 4)), "the last target is the winning move");
    }
}

#[test]
fn with_no_simulations_matches_take_the_best_logit_and_self_play_samples_the_policy() {
    let mut network =
        toy(|_, _| ([1.0_f32, 1.0, 1.0, 1.0, 12.0, 1.0, 1.0, 1.0, 1.0].map(f32::ln).to_vec(), 0.0));
    for name in ["gumbel", "puct"] {
        let search = NetworkSearch::new(name, 0, 64).unwrap();
        let empty = tic_tac_toe(&[]);
        assert_eq!(search.choose(&Batch::new(&[&empty], &[1]), &mut network).unwrap(), [Cell::at(1, 1)]);
        let asked = SelfPlay { openings: "empty", ..self_play(empty.rules(), 2000) };
        let Samples { observations, policy, .. } = asked.play(search, &mut network).unwrap();
        let centres = observations.last_move.windows(2).filter(|moves| moves == &[-1, 4]).count();
        assert!((1130..1270).contains(&centres) && (policy[4] - 0.6).abs() < 1e-6, "{centres}");
    }
}

#[test]
fn extreme_numbers_and_long_searches_leave_a_sound_policy() {
    for (name, sims, scale) in
        [("gumbel", 20_000, 1.0), ("gumbel", 50, 3e38), ("puct", 50, 3e38), ("gumbel", 1, 90.0)]
    {
        let mut stream = Stream::new(mix(sims, 1));
        let mut draw = move || stream.below(3) as f32 - 1.0;
        let mut network = toy(|_, _| (Vec::from_iter((0..9).map(|_| scale * draw())), draw()));
        let asked = self_play(tic_tac_toe(&[]).rules(), 3);
        let samples = asked.play(NetworkSearch::new(name, sims, 3).unwrap(), &mut network).unwrap();
        assert!(
            samples.policy.chunks(9).all(|policy| (policy.iter().sum::<f32>() - 1.0).abs() < 1e-5),
            "{name} {sims}"
        );
    }
}

#[test]
fn numbers_that_cannot_be_searched_with_are_named() {
    let answer = |action: usize, logit: f32, value: f32| {
        let mut network =
            toy(|_, _| (Vec::from_iter((0..9).map(|a| if a == action { logit } else { 0.0 })), value));
        let moves = NetworkSearch::new("puct", 4, 1)
            .unwrap()
            .choose(&Batch::new(&[&tic_tac_toe(&[4])], &[0]), &mut network);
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
