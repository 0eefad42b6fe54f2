use serde_json::{Value, json};

use super::*;
use crate::agents::network::tests::{Toy, choose, drive, flat, hashing, search};
use crate::game::naive::freestyle;
use crate::game::{Grid, Rule, Side};

fn games(settings: Value, search: NetworkSearch) -> SelfPlay {
    let mut request: SelfPlayRequest = serde_json::from_value(settings).unwrap();
    request.seed = request.seed.or(Some(Count(1)));
    SelfPlay::new(&request, search, &Registry::default()).unwrap()
}

fn play(settings: Value, search: NetworkSearch, network: Toy<'_>) -> (Samples, Stats) {
    let mut games = games(settings, search);
    games.ask_for(games.limit).unwrap();
    drive(&mut games, network).unwrap();
    (games.take().0, games.stats())
}

fn arrays(samples: &Samples) -> impl PartialEq + use<> {
    let Columns { game, action, value, root_value, .. } = samples.columns();
    (
        samples.observations().unwrap().planes.floats,
        samples.policies().unwrap(),
        game,
        action,
        value,
        root_value,
    )
}

#[test]
fn a_seed_gives_the_same_samples_at_any_batch_size_threads_and_cache_under_every_rule() {
    let searches = [("gumbel", false), ("puct", false), ("gumbel", true)];
    for (rule, (name, tactics)) in
        Rule::ALL.into_iter().flat_map(|rule| searches.map(|search| (rule, search)))
    {
        let played = |batch_size: u32, threads: u32, cache: u32, seed: u32| {
            let search = search(
                json!({"search": name, "tactics": tactics, "sims": 8, "batch_size": batch_size, "cache": cache}),
            );
            let board = json!({"size": "6x7", "k": 5, "rule": rule.to_string(), "openings": "random:2", "games": 12, "threads": threads, "seed": seed});
            play(board, search, &mut hashing)
        };
        let (one, plain) = played(1, 1, 0, 1);
        let (five, cached) = played(5, 3, 1000, 1);
        assert!(
            arrays(&one) == arrays(&five) && arrays(&one) != arrays(&played(5, 1, 0, 2).0),
            "{rule} {name}"
        );
        assert!(cached.cache_hits > 0 && cached.evaluations + cached.cache_hits == plain.evaluations);
        let numbers = one.columns().game;
        assert!(numbers.is_sorted() && (numbers[0], numbers.last()) == (1, Some(&12)));
        let actions = if rule.drops() { 7 } else { 42 };
        for (policy, legal) in
            one.policies().unwrap().chunks(actions).zip(one.observations().unwrap().legal.chunks(actions))
        {
            assert!((policy.iter().sum::<f32>() - 1.0).abs() < 1e-5);
            assert!(policy.iter().zip(legal).all(|(&share, &legal)| legal || share == 0.0));
        }
    }
}

#[test]
fn large_batches_that_threads_share_give_the_same_samples() {
    let played = |batch_size: u32, threads: u32| {
        play(
            json!({"size": 4, "k": 3, "games": 1500, "threads": threads}),
            search(json!({"sims": 4, "batch_size": batch_size})),
            &mut hashing,
        )
        .0
    };
    assert!(
        arrays(&played(100, 1)) == arrays(&played(600, 2))
            && arrays(&played(100, 1)) == arrays(&played(4096, 3))
    );
}

#[test]
fn games_stay_in_flight_so_every_batch_is_full_and_none_is_lost_to_an_error() {
    let search = search(json!({"sims": 4, "batch_size": 64}));
    let mut playing = games(json!({"size": 5, "k": 4}), search);
    let all = play(json!({"size": 5, "k": 4, "games": 500}), search, &mut hashing).0;
    let numbers = all.columns().game;
    let mut sizes = Vec::new();
    for _ in 0..10 {
        playing.ask_for(30).unwrap();
        assert!(
            drive(&mut playing, &mut |own, _| (vec![f32::NAN; own.len()], 0.0)).is_err()
                || playing.ended.len() >= 30
        );
        // The other group has had its numbers too.
        sizes.extend(
            drive(&mut playing, &mut hashing).or_else(|_| drive(&mut playing, &mut hashing)).unwrap(),
        );
        let taken = playing.take().0;
        let own = taken.columns().game;
        let places = Vec::from_iter((0..numbers.len()).filter(|&place| own.contains(&numbers[place])));
        assert!(
            own.chunk_by(i64::eq).count() == 30 && arrays(&taken) == arrays(&all.select(&places).unwrap())
        );
    }
    assert!(
        100 * sizes.iter().sum::<usize>() >= 95 * 64 * sizes.len() && sizes.iter().all(|&size| size <= 64),
        "{sizes:?}"
    );
}

#[test]
fn a_sample_has_the_movers_result_and_its_policy_and_move_turn_with_its_planes() {
    let settings = json!({"size": 4, "k": 3, "openings": "random:2", "games": 1, "symmetries": true});
    let all = play(settings, search(json!({"sims": 64})), &mut hashing).0;
    for samples in [all.draw(200, 1).unwrap(), all] {
        let Columns { action, ply, plies_left, value, root_value, .. } = samples.columns();
        let planes = samples.observations().unwrap().planes.floats;
        let mut winning_moves = Vec::new();
        for (row, (planes, policy)) in
            planes.chunks(48).zip(samples.policies().unwrap().chunks(16)).enumerate()
        {
            assert_eq!(planes[..32].iter().sum::<f32>(), ply[row] as f32);
            assert_eq!(value[row], if plies_left[row] % 2 == 1 { 1.0 } else { -1.0 });
            if plies_left[row] == 1 {
                let best = (0..16).max_by(|&a, &b| policy[a].total_cmp(&policy[b])).unwrap();
                let cell = |action: usize| Cell::at(action / 4, action % 4);
                let mut grid = Grid::new(samples.rules);
                (0..16)
                    .filter(|&action| planes[action] == 1.0)
                    .for_each(|action| grid.place(Side::Black, cell(action)));
                assert!(
                    [best, action[row] as usize].iter().all(|&action| grid.wins(Side::Black, cell(action)))
                        && root_value[row] > 0.0
                );
                winning_moves.push(action[row]);
            }
        }
        assert!(winning_moves.iter().any(|&action| action != winning_moves[0]));
    }
}

#[test]
fn noise_and_temperature_set_how_often_the_policys_favourite_is_played() {
    let network: Toy<'_> =
        &mut |_, _| ([1.0_f32, 1.0, 1.0, 1.0, 12.0, 1.0, 1.0, 1.0, 1.0].map(f32::ln).to_vec(), 0.0);
    let policy_alone = search(json!({"sims": 0}));
    assert_eq!(
        choose(policy_alone, &[&Position::new(freestyle(3, 3, 3))], network).unwrap(),
        [Cell::at(1, 1)]
    );
    let puct = search(json!({"search": "puct", "sims": 20, "c_puct": 1000}));
    // The share of the centre is 12^p / (12^p + 8) under a power p. Dirichlet noise evens out its share of the priors.
    for (search, mut settings, expected) in [
        (policy_alone, json!({}), 0.6),
        (search(json!({"search": "puct", "sims": 0})), json!({}), 0.6),
        (policy_alone, json!({"noise": 0}), 1.0),
        (policy_alone, json!({"noise": 0.5}), 0.947),
        (policy_alone, json!({"noise": 0, "temperature": 2}), 0.302),
        (policy_alone, json!({"noise": 0, "temperature_plies": 1}), 0.6),
        (policy_alone, json!({"noise": 0, "temperature": 2, "temperature_plies": 0}), 1.0),
        (puct, json!({"noise": 0}), 0.6),
        (puct, json!({"temperature": 0}), 1.0),
        (puct, json!({"noise": 4, "alpha": 0.001, "temperature": 0}), 0.111),
        (puct, json!({"noise": 2, "alpha": 1000, "temperature": 0}), 1.0),
    ] {
        settings["size"] = 3.into();
        settings["games"] = 1000.into();
        let Columns { action, ply, .. } = play(settings.clone(), search, network).0.columns();
        let share =
            action.iter().zip(ply).filter(|&(&action, ply)| (action, ply) == (4, 0)).count() as f64 / 1000.0;
        assert!((share - expected).abs() < 0.04, "{settings}: {share}");
    }
}

#[test]
fn fast_moves_take_their_own_simulations_and_leave_no_sample() {
    let settings = json!({"size": 5, "k": 5, "games": 200, "fast_sims": 2, "fast_share": 0.6});
    let (samples, stats) = play(settings, search(json!({"sims": 16})), &mut flat);
    let full = samples.count() as f64;
    let fast = (stats.simulations as f64 - 16.0 * full) / 2.0;
    assert!((fast / (fast + full) - 0.6).abs() < 0.03, "{fast} {full}");
}

#[test]
fn against_an_opponent_each_start_is_played_with_both_colours_and_only_the_networks_moves_are_samples() {
    let settings =
        json!({"size": 7, "games": 12, "opponent": "pattern", "starts": ["a1 b2", "a1 b2", "d4 d5"]});
    let samples = play(settings, search(json!({"sims": 2})), &mut flat).0;
    let Columns { game, ply, value, .. } = samples.columns();
    assert!(
        game.iter().zip(&ply).all(|(game, ply)| (game + ply) % 2 == 1)
            && value.iter().all(|&value| value == -1.0)
    );
    let last_moves = samples.observations().unwrap().last_move;
    let starts =
        Vec::from_iter(last_moves.iter().zip(&ply).filter(|&(_, &ply)| ply == 2).map(|(&last, _)| last));
    assert_eq!([8, 31].map(|last| starts.iter().filter(|&&other| other == last).count()), [4, 2]);
}

#[test]
fn extreme_numbers_and_long_searches_leave_a_sound_policy() {
    for (name, sims, scale) in
        [("gumbel", 20_000, 1.0), ("gumbel", 50, 3e38), ("puct", 50, 3e38), ("gumbel", 1, 90.0)]
    {
        let mut stream = Stream::new(mix(sims, 1));
        let mut draw = move || stream.below(3) as f32 - 1.0;
        let network: Toy<'_> = &mut |_, _| (Vec::from_iter((0..9).map(|_| scale * draw())), draw());
        let samples =
            play(json!({"size": 3, "games": 3}), search(json!({"search": name, "sims": sims})), network).0;
        assert!(
            samples
                .policies()
                .unwrap()
                .chunks(9)
                .all(|policy| (policy.iter().sum::<f32>() - 1.0).abs() < 1e-5),
            "{name} {sims}"
        );
    }
}

#[test]
fn stored_samples_come_back_whole_and_damaged_ones_never_panic() {
    let samples = play(
        json!({"size": 4, "k": 3, "games": 3, "symmetries": true}),
        search(json!({"sims": 2})),
        &mut hashing,
    )
    .0;
    let restored = |stored: &StoredSamples| Samples::from_stored(samples.rules, samples.encoding, stored);
    assert!(arrays(&restored(&samples.to_stored()).unwrap()) == arrays(&samples));
    let mut stream = Stream::new(1);
    let refused = (0..2000).filter(|_| {
        let mut stored = samples.to_stored();
        let number = *stream.pick(&[-1, 0, 1, 2, 5, 40, 1000, i64::MAX]).unwrap();
        match stream.below(4) {
            0 => stored.games[stream.below(3)][stream.below(6)] = number,
            1 => stored.moves[stream.below(15)][stream.below(2)] = number as u8,
            2 => stored.plies[stream.below(15)] = number as u16,
            _ => stored.rows[stream.below(15)][stream.below(2)] = number as u32,
        }
        restored(&stored).inspect(|samples| drop(arrays(samples))).is_none()
    });
    assert!(refused.count() > 1000);
}
