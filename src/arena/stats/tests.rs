use std::collections::HashMap;

use proptest::prelude::*;

use super::bradley_terry::{Noise, score_of};
use super::interval::{Z, student, wilson};
use super::*;
use crate::game::Stream;
use crate::game::naive::seeded;

struct Row(HashMap<String, String>);

impl Row {
    fn number(&self, column: &str) -> f64 {
        self.0[column].parse().unwrap()
    }
}

fn rows(name: &str) -> Vec<Row> {
    let mut reader =
        csv::Reader::from_path(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    reader.deserialize().map(|row| Row(row.unwrap())).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

fn pair_units(pairs: [u64; 5]) -> Vec<Unit> {
    (0..5).map(|i| Unit { count: pairs[i], games: 2.0, points: i as f64 / 2.0 }).collect()
}

#[test]
fn wilson_matches_statsmodels() {
    for row in rows("wilson.csv") {
        let interval = wilson(row.number("successes") / row.number("n"), row.number("n"));
        assert_near(interval.low, row.number("lo95"), 1e-8);
        assert_near(interval.high, row.number("hi95"), 1e-8);
    }
}

#[test]
fn student_matches_the_tables() {
    for (degrees, quantile) in [(1.0, 12.706), (5.0, 2.571), (11.0, 2.201), (29.0, 2.045), (1000.0, 1.962)] {
        assert_near(student(degrees), quantile, 1e-3);
    }
}

#[test]
fn llr_and_elo_match_fishtest() {
    let rows: Vec<Row> =
        rows("sprt.csv").into_iter().filter(|row| row.0["model"].ends_with("-penta")).collect();
    assert_eq!(rows.len(), 35);
    for row in rows {
        let pairs = ["ll", "ld", "dd_wl", "wd", "ww"].map(|column| row.number(column) as u64);
        let model = EloModel::ALL.into_iter().find(|model| row.0["model"].starts_with(model.name())).unwrap();
        let sprt = Sprt { model, elo: [row.number("elo0"), row.number("elo1")], alpha: 0.05, beta: 0.05 };
        assert_near(sprt.llr(pairs), row.number("llr"), 1e-5);
        let Estimate { score, interval, is_wilson, .. } = Estimate::from_units(&pair_units(pairs), false);
        assert_eq!(is_wilson, row.0["elo_status"] != "ok");
        for (score, column) in [(score, "elo"), (interval.low, "elo_lo"), (interval.high, "elo_hi")] {
            if !is_wilson {
                assert_near(elo_of(score).unwrap(), row.number(column), 0.05);
            }
        }
    }
}

#[test]
fn ratings_match_choix_statsmodels_and_ordo() {
    for name in ["cycle", "gomocup2023-caro"] {
        let expected = rows(&format!("ratings/{name}.ratings.csv"));
        let index = |player: &str| expected.iter().position(|row| row.0["player"] == player).unwrap();
        let edges: Vec<Edge> = (rows(&format!("ratings/{name}.results.csv")).iter())
            .map(|row| {
                let [wins, draws, losses] = ["a_wins", "draws", "b_wins"].map(|column| row.number(column));
                Edge::new([index(&row.0["a"]), index(&row.0["b"])], wins + draws / 2.0, wins + draws + losses)
            })
            .collect();
        for (rating, row) in rate(expected.len(), &edges, &[]).iter().zip(&expected) {
            for peer in ["elo_choix", "elo_statsmodels", "elo_ordo"] {
                assert_near(rating.elo.estimate, row.number(peer), 1e-4);
            }
            assert_near(
                (rating.elo.high.unwrap() - rating.elo.estimate) / Z,
                row.number("se_statsmodels"),
                1e-3,
            );
            assert_eq!(rating.notes.iter().any(|r| matches!(r, RatingNote::Misfit { .. })), name == "cycle");
        }
    }
}

#[test]
fn a_sweep_is_bounded_as_wilson_bounds_it() {
    let ratings = rate(2, &[Edge::new([0, 1], 100.0, 100.0)], &[(1, 0.0)]);
    assert_near(ratings[0].elo.low.unwrap(), 566.2, 0.1);
    assert_eq!((ratings[0].elo.high, ratings[1].elo.estimate), (None, 0.0));
    assert!(ratings[0].elo.estimate > 566.2);
}

#[test]
fn with_no_anchor_the_bounds_of_a_sweep_lie_wilsons_bound_apart() {
    let two = rate(2, &[Edge::new([0, 1], 100.0, 100.0)], &[]);
    assert_near(two[0].elo.low.unwrap(), 283.1, 0.1);
    assert_near(two[1].elo.high.unwrap(), -283.1, 0.1);
    assert!(two.iter().all(|rating| rating.notes.contains(&RatingNote::ZeroIsPrior)));
}

#[test]
fn in_a_ladder_of_sweeps_only_the_ends_have_a_bound_and_they_mirror_each_other() {
    let ladder = rate(5, &[0, 1, 2, 3].map(|rung| Edge::new([rung, rung + 1], 100.0, 100.0)), &[]);
    assert_near(ladder[0].elo.low.unwrap(), 2.0 * 566.2, 0.2);
    assert_near(ladder[4].elo.high.unwrap(), -2.0 * 566.2, 0.2);
    assert!(
        ladder[1..].iter().all(|rating| rating.elo.low.is_none())
            && ladder[..4].iter().all(|rating| rating.elo.high.is_none())
    );
    ladder[..4].iter().for_each(|rating| assert_near(rating.lead.unwrap().low.unwrap(), 566.2, 0.1));
}

#[test]
fn one_upset_moves_neither_zero_nor_the_others_intervals() {
    let [swept, upset] = [1000.0, 999.0].map(|points| {
        let edges = [([0, 1], 600.0), ([0, 2], 1000.0), ([1, 2], points)];
        rate(3, &edges.map(|(players, points)| Edge::new(players, points, 1000.0)), &[])
    });
    assert_near(upset[0].elo.estimate, swept[0].elo.estimate, 0.5);
    assert_near(upset[0].elo.high.unwrap(), swept[0].elo.high.unwrap(), 0.5);
    assert_eq!((upset[2].elo.low, &upset[2].notes[..]), (None, &[RatingNote::FewUpsets][..]));
}

#[test]
fn a_long_chain_is_fitted_to_its_ends() {
    let ratings =
        rate(400, &Vec::from_iter((0..399).map(|link| Edge::new([link, link + 1], 90.0, 100.0))), &[]);
    assert_near(ratings[0].elo.estimate, 199.5 * elo_of(0.9).unwrap(), 0.01);
}

#[test]
fn anchors_stay_at_their_ratings_and_others_are_fitted_between() {
    let edges = [Edge::new([0, 1], 13.0, 20.0), Edge::new([0, 2], 9.0, 20.0), Edge::new([1, 2], 7.0, 20.0)];
    let ratings = rate(3, &edges, &[(1, 1800.0), (2, 1950.0)]);
    assert_eq!([ratings[1].elo.estimate, ratings[2].elo.estimate], [1800.0, 1950.0]);
    let expected_points: f64 =
        [1800.0, 1950.0].map(|anchor| 20.0 * score_of(ratings[0].elo.estimate - anchor)).iter().sum();
    assert_near(expected_points, 22.0, 1e-6);
    assert_eq!(Vec::from_iter(ratings.iter().map(|rating| rating.rank)), [1, 2, 0]);
}

#[test]
fn a_lead_over_the_next_is_what_anchoring_the_next_would_show() {
    let edges =
        [Edge::new([0, 1], 55.0, 100.0), Edge::new([1, 2], 56.0, 100.0), Edge::new([0, 2], 60.0, 100.0)];
    let lead = rate(3, &edges, &[])[0].lead.unwrap();
    let anchored = rate(3, &edges, &[(1, 0.0)])[0].elo;
    assert_near(lead.estimate, anchored.estimate, 1e-6);
    assert_near(lead.low.unwrap(), anchored.low.unwrap(), 1e-6);
}

#[test]
fn a_swept_agent_does_not_blur_the_others() {
    let close = Edge::new([0, 1], 600.0, 1000.0);
    let alone = rate(2, std::slice::from_ref(&close), &[]);
    let beside = rate(3, &[close, Edge::new([0, 2], 1000.0, 1000.0), Edge::new([2, 1], 0.0, 1000.0)], &[]);
    assert_near(
        beside[0].elo.estimate - beside[1].elo.estimate,
        alone[0].elo.estimate - alone[1].elo.estimate,
        1e-6,
    );
    assert_near(
        beside[0].elo.high.unwrap() - beside[0].elo.estimate,
        alone[0].elo.high.unwrap() - alone[0].elo.estimate,
        1e-6,
    );
    assert_near(beside[0].elo.estimate + beside[1].elo.estimate, 0.0, 1e-6);
    assert!(beside[2].elo.low.is_none() && beside[2].elo.high.unwrap() < beside[1].elo.estimate - 900.0);
}

#[test]
fn groups_that_never_met_are_rated_apart() {
    let ratings = rate(4, &[Edge::new([0, 2], 75.0, 100.0), Edge::new([1, 3], 50.0, 100.0)], &[]);
    assert_eq!(ratings.iter().map(|rating| rating.group).collect::<Vec<_>>(), [0, 1, 0, 1]);
    assert_near(ratings[0].elo.estimate, 95.42, 0.01);
    assert_near(ratings[1].elo.estimate, 0.0, 1e-9);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn ratings_are_finite_and_inside_their_bounds(
        results in prop::collection::vec((0..6usize, 1..6usize, 0..4usize, 0..12i32), 1..14), anchor in 0..12usize,
    ) {
        let edges: Vec<Edge> = results.iter().map(|&(a, step, share, power)| {
            let games = 10f64.powi(power);
            Edge::new([a, (a + step) % 6], [0.0, 0.5, games / 2.0, games][share], games)
        }).collect();
        for rating in rate(6, &edges, &[(anchor, 1500.0), (anchor / 2, 0.0)][..[1, 2, 0, 0][anchor / 3]]) {
            let [low, high] = [rating.elo.low, rating.elo.high].map(|bound| bound.unwrap_or(rating.elo.estimate));
            prop_assert!(low.is_finite() && high.is_finite() && low <= rating.elo.estimate && rating.elo.estimate <= high, "{:?}", rating);
        }
    }

    #[test]
    fn the_llr_is_finite_for_every_allowed_bound(
        pairs in prop::array::uniform5(prop_oneof![Just(0), 0..9u64, 0..100_000_000u64]),
        model in prop::sample::select(&EloModel::ALL), ends in prop::array::uniform2(prop_oneof![Just(1.0), 0.0..1.0]),
    ) {
        let elo = [-ends[0] * model.largest_bound(), ends[1] * model.largest_bound()];
        let llr = Sprt { model, elo, alpha: 0.05, beta: 0.05 }.llr(pairs);
        prop_assert!(llr.is_finite());
        let mirrored = Sprt { model, elo: [-elo[1], -elo[0]], alpha: 0.05, beta: 0.05 }.llr([4, 3, 2, 1, 0].map(|i| pairs[i]));
        prop_assert!((llr + mirrored).abs() <= 1e-3 * (1.0 + llr.abs()), "{} {}", llr, mirrored);
    }
}

/// Draws a pair's half points from their chances.
fn draw(stream: &mut Stream, chances: [f64; 5]) -> usize {
    let mut left = 1.0;
    let mut falls_on = |&i: &usize| {
        let hit = stream.chance(chances[i] / left);
        left -= chances[i];
        hit
    };
    (0..4).find(&mut falls_on).unwrap_or(4)
}

fn mean_score(chances: [f64; 5]) -> f64 {
    (0..5).map(|i| chances[i] * i as f64 / 4.0).sum()
}

/// How often `trial` holds in 2,000 tries.
fn frequency(mut trial: impl FnMut(&mut Stream) -> bool) -> f64 {
    let mut stream = Stream::new(5);
    (0..2000).filter(|_| trial(&mut stream)).count() as f64 / 2000.0
}

#[test]
fn intervals_hold_the_truth_in_ordinary_matches() {
    for chances in [[0.15, 0.0, 0.7, 0.0, 0.15], [0.05, 0.1, 0.4, 0.2, 0.25], [0.01, 0.01, 0.25, 0.03, 0.7]] {
        for length in [10, 25, 100, 500] {
            let coverage = frequency(|stream| {
                let mut pairs = [0; 5];
                (0..length).for_each(|_| pairs[draw(stream, chances)] += 1);
                let Interval { low, high } = Estimate::from_units(&pair_units(pairs), false).interval;
                (low..=high).contains(&mean_score(chances))
            });
            println!("{length} pairs of {chances:?}: {coverage}");
            assert!(
                coverage >= 0.93 && (coverage <= 0.99 || length < 25),
                "{length} pairs of {chances:?}: {coverage}"
            );
        }
    }
}

#[test]
fn intervals_hold_the_truth_when_twelve_openings_repeat() {
    for chances in [[0.15, 0.0, 0.7, 0.0, 0.15], [0.05, 0.1, 0.4, 0.2, 0.25]] {
        let coverage = frequency(|stream| {
            let cluster = |_| Unit { count: 1, games: 800.0, points: 200.0 * draw(stream, chances) as f64 };
            let Interval { low, high } =
                Estimate::from_units(&(0..12).map(cluster).collect::<Vec<_>>(), true).interval;
            (low..=high).contains(&mean_score(chances))
        });
        println!("12 openings of {chances:?}: {coverage}");
        assert!(coverage >= 0.90, "{chances:?}: {coverage}");
    }
}

#[test]
fn rating_intervals_hold_the_truth_with_and_without_repeats() {
    let truth = [100.0, 0.0, -100.0];
    for (openings, repeats, least) in [(200, 1.0, 0.93), (12, 400.0, 0.90)] {
        let coverage = frequency(|stream| {
            let edges = [[0, 1], [0, 2], [1, 2]].map(|agents| {
                let chance = score_of(truth[agents[0]] - truth[agents[1]]);
                let mut pair = |_| {
                    repeats * f64::from(u8::from(stream.chance(chance)) + u8::from(stream.chance(chance)))
                };
                let points: Vec<f64> = (0..openings).map(&mut pair).collect();
                let mean = points.iter().sum::<f64>() / openings as f64;
                let noise = Noise::Clusters((0..).zip(points.iter().map(|points| points - mean)).collect());
                let units = openings as f64;
                Edge { units, noise, ..Edge::new(agents, mean * units, 2.0 * repeats * units) }
            });
            let rating = &rate(3, &edges, &[])[0];
            (rating.elo.low.unwrap_or(f64::MIN)..=rating.elo.high.unwrap_or(f64::MAX)).contains(&truth[0])
        });
        println!("ratings over {openings} openings: {coverage}");
        assert!((least..=0.99).contains(&coverage), "{openings} openings: {coverage}");
    }
}

#[test]
fn pooled_matches_weigh_their_intervals_by_games() {
    let part = |score, low, high| Estimate::stated(score, Interval { low, high }, 1e6);
    let pooled = Estimate::pooled(&[(part(0.5, 0.25, 0.75), 100.0), (part(0.75, 0.625, 0.875), 300.0)]);
    assert_eq!((pooled.score, pooled.interval), (0.6875, Interval { low: 0.53125, high: 0.84375 }));
}

#[test]
fn sprt_errs_as_often_as_alpha_and_beta_say() {
    let even = [0.1, 0.2, 0.4, 0.2, 0.1];
    let ahead = [0.06, 0.17, 0.4, 0.23, 0.14];
    let lead = mean_score(ahead);
    let deviation = (0..5).map(|i| ahead[i] * (i as f64 / 4.0 - lead).powi(2)).sum::<f64>().sqrt();
    let normalized = 347.4356 * (lead - 0.5) / (deviation * std::f64::consts::SQRT_2);
    for (model, elo1) in [(EloModel::Logistic, elo_of(lead).unwrap()), (EloModel::Normalized, normalized)] {
        let sprt = Sprt { model, elo: [0.0, elo1], alpha: 0.05, beta: 0.1 };
        for (chances, wrong, nominal) in [(even, Verdict::H1, sprt.alpha), (ahead, Verdict::H0, sprt.beta)] {
            let rate = frequency(|stream| {
                let mut pairs = [0; 5];
                loop {
                    pairs[draw(stream, chances)] += 1;
                    if let Some(verdict) = sprt.verdict(sprt.llr(pairs)) {
                        return verdict == wrong;
                    }
                }
            });
            println!("{model:?} gave a wrong {wrong:?} in {rate} of tests, for a nominal {nominal}");
            assert!((0.65 * nominal..=1.2 * nominal).contains(&rate), "{model:?} {wrong:?}: {rate}");
        }
    }
}
