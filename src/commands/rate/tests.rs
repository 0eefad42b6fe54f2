use super::*;
use crate::arena::standings::Tally;
use crate::arena::standings::{GameSummary, Wdl};
use crate::arena::stats::Elo;
use crate::arena::stats::score_of;
use crate::game::{Outcome, Rule, Side, Stream};

const USUAL: Precision = Precision { within: 50.0, most_games: 2000 };
/// The true ratings of the candidates, in their order.
const TRUTH: [f64; 24] = [
    0.0, 320.0, 500.0, 600.0, 760.0, 850.0, 1130.0, 1360.0, 1680.0, 1940.0, 2240.0, 2470.0, 2700.0, 2900.0,
    3090.0, 3160.0, 3330.0, 3470.0, 3760.0, 4000.0, 4200.0, 4350.0, 4500.0, 4650.0,
];

/// A board whose scale is not shipped.
fn rules() -> Rules {
    Rules::new(11, 11, 5, Rule::Freestyle).unwrap()
}

/// Works out the next rungs, from the scores that their `truth` predicts.
fn extend(scale: &mut Scale, truth: &[f64]) {
    let trial = scale.trial(rules()).unwrap();
    let result = |&[one, other]: &[usize; 2]| {
        let wins = (1e6 * score_of(truth[one] - truth[other])) as u64;
        Wdl { wins, draws: 0, losses: 1_000_000 - wins }
    };
    let results = Vec::from_iter(trial.matches.iter().map(result));
    scale.record(trial, results);
}

fn whole_scale(truth: &[f64]) -> Scale {
    let mut scale = Scale::default();
    while !scale.is_complete() {
        extend(&mut scale, truth);
    }
    scale
}

/// Rates an agent whose two games from one opening have the half points that `pair` gives for a rung's rating.
fn place_by_pairs(
    scale: &mut Scale,
    precision: Precision,
    seed: u64,
    pair: impl Fn(f64, &mut Stream) -> [usize; 2],
) -> Rated {
    let mut placement = Placement::default();
    let mut stream = Stream::new(seed);
    loop {
        match placement.next(scale, precision) {
            Next::Finish => {
                return placement.finish(
                    scale,
                    precision.within,
                    Rated { name: "it".to_owned(), ..Rated::default() },
                );
            }
            Next::ExtendScale => extend(scale, &TRUTH),
            Next::Play { rungs, games } => {
                assert!(games > 0 && games % 2 == 0 && games * rungs.len() as u64 <= 1000);
                for rung in rungs {
                    let mut tally = Tally::default();
                    for _ in 0..games / 2 {
                        let points = pair(scale.rungs[rung].elo, &mut stream);
                        let game = |own: Side| {
                            let outcomes = [Outcome::line(!own), Outcome::FULL, Outcome::line(own)];
                            GameSummary::new(outcomes[points[own.index()]], 0, &[])
                        };
                        tally.add_pair(&Side::BOTH.map(game), None);
                    }
                    placement.record(rung, &tally);
                }
            }
        }
    }
}

fn two_games(chance: f64, stream: &mut Stream) -> [usize; 2] {
    [(); 2].map(|()| 2 * usize::from(stream.chance(chance)))
}

/// Rates an agent that wins with the chance that `chance` gives for a rung's rating.
fn place(scale: &mut Scale, precision: Precision, seed: u64, chance: impl Fn(f64) -> f64) -> Rated {
    place_by_pairs(scale, precision, seed, |rung, stream| two_games(chance(rung), stream))
}

#[test]
fn the_fit_finds_the_rungs_true_ratings_and_a_new_rung_moves_none() {
    let mut scale = Scale::default();
    let mut before = Vec::new();
    while !scale.is_complete() {
        extend(&mut scale, &TRUTH);
        assert!(scale.rungs.starts_with(&before) && scale.is_sound());
        before.clone_from(&scale.rungs);
    }
    assert_eq!(scale.rungs.len(), TRUTH.len());
    assert!(scale.rungs.iter().zip(TRUTH).all(|(rung, truth)| (rung.elo - truth).abs() <= 2.0), "{scale:?}");

    let level = whole_scale(&TRUTH.map(|elo| elo.min(3770.0)));
    assert!(level.has_levelled_off && level.rungs == scale.rungs[..19]);
}

#[test]
fn each_shipped_scale_is_whole_and_as_its_command_writes_it() {
    for (label, text) in scale::SHIPPED {
        let flag = |name| text.split([' ', '\n']).skip_while(|word| *word != name).nth(1).unwrap();
        let title = format!("{} k={} {}", flag("--size"), flag("--k"), flag("--rule"));
        let rules = crate::records::PartialRules::of_title(&title).unwrap().rules().unwrap();
        let scale = Scale::of(rules);
        assert!(rules.label() == label && scale.is_complete() && scale.is_sound());
        assert_eq!(scale.to_shipped(rules), text);
    }
}

#[test]
fn intervals_are_as_narrow_as_asked_and_hold_the_true_rating() {
    let mut scale = whole_scale(&TRUTH);
    let mut held = 0;
    let mut games = 0;
    let mut warned = 0;
    for seed in 0..1000 {
        let truth = -100.0 + 4.5 * seed as f64;
        let rated = place(&mut scale, USUAL, seed, |rung| score_of(truth - rung));
        let (low, high) = (rated.elo.low.unwrap(), rated.elo.high.unwrap());
        assert!(high - low <= 100.0 || rated.note.contains("widened"), "{rated:?}");
        assert!((low..=high).contains(&rated.elo.estimate));
        held += u64::from((low..=high).contains(&truth));
        games += rated.total().wdl().games();
        warned += rated.warnings.len();
    }
    println!("held {held} of 1,000, in {} games each, with {warned} warnings", games / 1000);
    assert!(held >= 930 && games / 1000 < 500 && warned <= 5);
}

#[test]
fn intervals_hold_the_long_run_rating_when_draws_squeeze_the_scores() {
    let mut scale = whole_scale(&TRUTH);
    let pair = |rung: f64, stream: &mut Stream| {
        let is_drawn = (rung - 3000.0).abs() < 500.0 && stream.chance(0.4);
        if is_drawn { [1, 1] } else { two_games(score_of(3050.0 - rung), stream) }
    };
    let long_run =
        place_by_pairs(&mut scale, Precision { within: 2.0, most_games: 1_000_000 }, 0, pair).elo.estimate;
    let holds = |&seed: &u64| {
        let elo = place_by_pairs(&mut scale, USUAL, seed, pair).elo;
        (elo.low..=elo.high).contains(&Some(long_run))
    };
    let held = (1..=400).filter(holds).count();
    println!("held {held} of 400");
    assert!(held >= 368);
}

#[test]
fn only_the_needed_rungs_are_worked_out_and_knowing_more_changes_nothing() {
    for (truth, needed) in [(0.0, 18), (2000.0, 18), (3650.0, 19), (4100.0, 21)] {
        let mut cold = Scale::default();
        let mut warm = whole_scale(&TRUTH);
        let [first, second] =
            [&mut cold, &mut warm].map(|scale| place(scale, USUAL, 1, |rung| score_of(truth - rung)));
        assert_eq!(format!("{first:?}"), format!("{second:?}"));
        assert!((needed..=needed + 1).contains(&cold.rungs.len()), "{truth}: {}", cold.rungs.len());
    }
}

#[test]
fn beyond_either_end_there_is_a_bound_and_a_better_score_is_never_rated_lower() {
    let mut scale = whole_scale(&TRUTH);
    let top = scale.ranked().last().unwrap().elo;
    let above = place(&mut scale, USUAL, 1, |_| 1.0);
    assert!(above.elo.low > Some(top + 300.0) && above.elo.high.is_none(), "{above:?}");
    assert!(above.note.starts_with("above the top rung, expert") && above.warnings.is_empty(), "{above:?}");
    let below = [-3000.0, -800.0, -500.0, -250.0, -100.0]
        .map(|truth| place(&mut scale, USUAL, 1, |rung| score_of(truth - rung)));
    assert!(below.iter().map(|rated| rated.elo.estimate).is_sorted(), "{below:?}");
    for Rated { elo, warnings, .. } in &below {
        let width = elo.high.unwrap() - elo.low.unwrap_or(elo.estimate);
        assert!(
            warnings.is_empty() && width <= if elo.low.is_some() { 100.0 } else { 50.0 },
            "{elo:?} {warnings:?}"
        );
    }
    assert_eq!((below[0].elo.estimate, below[0].elo.low), (-400.0, None));
    assert!(
        below[0].note.starts_with("far weaker than random") && below[4].note == "no stronger than random"
    );
}

#[test]
fn the_interval_of_an_agent_that_throws_some_games_away_is_widened() {
    let mut scale = whole_scale(&TRUTH);
    for careless in [0.2, 0.4, 0.6] {
        let pair = |rung: f64, stream: &mut Stream| {
            two_games(score_of(if stream.chance(careless) { 0.0 } else { 2900.0 } - rung), stream)
        };
        let is_widened = |&seed: &u64| {
            let Rated { elo, note, warnings, .. } = place_by_pairs(&mut scale, USUAL, seed, pair);
            note.contains("widened") && !warnings.is_empty() && elo.high.unwrap() - elo.low.unwrap() > 200.0
        };
        let widened = (0..40).filter(is_widened).count();
        println!("{careless}: {widened} of 40");
        assert!(widened >= 34);
    }
}

#[test]
fn the_cap_on_games_holds_and_is_owned_up_to() {
    for most_games in [2, 10, 50, 120] {
        let rated = place(&mut whole_scale(&TRUTH), Precision { most_games, ..USUAL }, 1, |rung| {
            score_of(900.0 - rung)
        });
        assert_eq!(rated.total().wdl().games(), most_games);
        assert!(
            rated.elo.estimate.is_finite() && rated.warnings[0].contains("allow more with ⟨games⟩"),
            "{rated:?}"
        );
    }
}

#[test]
fn a_match_disagrees_with_the_scale_only_beyond_the_errors_of_both() {
    let verdicts = |wins: usize| {
        let mut agents = [("old", 1000.0), ("new", 1040.0)].map(|(name, estimate)| Rated {
            name: name.to_owned(),
            elo: Elo { estimate, low: Some(estimate - 50.0), high: Some(estimate + 50.0) },
            ..Rated::default()
        });
        let mut tally = Tally::default();
        for pair in 0..50 {
            let game = |old: Side| {
                let is_won_by_new = pair + 50 * old.index() < wins;
                GameSummary::new(Outcome::line(if is_won_by_new { !old } else { old }), 0, &[])
            };
            tally.add_pair(&Side::BOTH.map(game), None);
        }
        Rated::add_match(agents.each_mut(), tally);
        assert!(
            agents.iter().all(|agent| agent.note.contains("disagrees") == agents[0].matches[0].disagrees)
        );
        agents.map(|agent| agent.warnings.len())
    };
    assert_eq!([56, 70, 89, 15].map(verdicts), [[0, 0], [0, 0], [0, 1], [1, 0]]);
}

#[test]
fn a_name_is_a_curve_and_names_with_one_step_each_make_one() {
    let curves = |rows: &[(&str, u64)]| {
        let row = |&(name, step): &(&str, u64)| Rated {
            name: name.to_owned(),
            step: (step > 0).then_some(step),
            clock: if name == "timed" { "1s a move" } else { "" }.to_owned(),
            ..Rated::default()
        };
        let ratings =
            Ratings { rules: rules(), scale: Scale::default(), rows: rows.iter().map(row).collect() };
        let text = |curve: &Vec<&Rated>| {
            String::from_iter(curve.iter().map(|row| format!("{}{}", row.name, row.step.unwrap())))
        };
        Vec::from_iter(ratings.curves().iter().map(text)).join(" ")
    };
    assert_eq!(curves(&[("a", 2), ("c", 5), ("a", 1), ("b", 3), ("d", 0)]), "a1a2 b3c5");
    assert_eq!(curves(&[("a", 1), ("b", 1)]), "a1 b1");
    assert_eq!(curves(&[("a", 1), ("timed", 2)]), "a1 timed2");
}
