use super::*;
use crate::board::{Outcome, Side, Stream};
use crate::standings::{GameSummary, Wdl};
use crate::stats::score_of;

const USUAL: Precision = Precision { within: 50.0, most_games: 2000 };

/// A scale whose candidates score this many of 100 games, in turn.
fn extend(scale: &mut Scale) {
    let wins = [85, 60, 52, 93, 70][(scale.trial().unwrap().seed % 5) as usize];
    scale.record(Wdl { wins, draws: 0, losses: 100 - wins });
}

fn whole_scale() -> Scale {
    let mut scale = Scale::default();
    while !scale.is_complete() {
        extend(&mut scale);
    }
    scale
}

/// Rates an agent that wins with the chance that `chance` gives for a rung's rating.
fn place(scale: &mut Scale, precision: Precision, seed: u64, chance: impl Fn(f64) -> f64) -> Rated {
    let (mut placement, mut stream) = (Placement::default(), Stream::new(seed));
    loop {
        match placement.next(scale, precision) {
            Next::Finish => return placement.finish(scale, precision.within, "it", None, seed),
            Next::ExtendScale => extend(scale),
            Next::Play { rung, games } => {
                assert!(games > 0 && games % 2 == 0);
                let mut tally = Tally::default();
                let mut game = |own: Side| {
                    let winner = if stream.chance(chance(scale.rungs[rung].elo)) { own } else { !own };
                    GameSummary::new(Outcome::line(winner), 0, &[])
                };
                (0..games / 2).for_each(|_| tally.add_pair(&Side::BOTH.map(&mut game), None));
                placement.record(rung, &tally);
            }
        }
    }
}

#[test]
fn intervals_are_as_narrow_as_asked_and_hold_the_true_rating() {
    let mut scale = whole_scale();
    let (mut held, mut games, mut warned) = (0, 0, 0);
    for seed in 0..2400 {
        let truth = -100.0 + seed as f64;
        let rated = place(&mut scale, USUAL, seed, |rung| score_of(truth - rung));
        let (low, high) = (rated.elo.low.unwrap(), rated.elo.high.unwrap());
        assert!(high - low <= 100.0 && (low..=high).contains(&rated.elo.estimate), "{rated:?}");
        held += u64::from((low..=high).contains(&truth));
        (games, warned) = (games + rated.total().wdl().games(), warned + rated.warnings.len());
    }
    println!("held {held} of 2,400, in {} games each, with {warned} warnings", games / 2400);
    assert!(100 * held >= 92 * 2400 && games / 2400 < 450 && warned <= 12);
}

#[test]
fn intervals_hold_the_long_run_rating_when_neighbouring_rungs_disagree() {
    let mut scale = whole_scale();
    let [lower, upper] = [1, 2].map(|rung| scale.rungs[rung].elo);
    // Each rung up makes the agent look stronger than the last did.
    let chance = |rung: f64| score_of(upper - 10.0 + 0.6 * (rung - upper).clamp(-100.0, 50.0) - rung);
    let long_run =
        place(&mut scale, Precision { within: 2.0, most_games: 1_000_000 }, 0, chance).elo.estimate;
    assert!((lower..upper).contains(&long_run));
    let holds = |&seed: &u64| {
        let elo = place(&mut scale, USUAL, seed, chance).elo;
        (elo.low..=elo.high).contains(&Some(long_run))
    };
    let held = (1..=500).filter(holds).count();
    println!("held {held} of 500");
    assert!(held >= 450);
}

#[test]
fn only_the_needed_rungs_are_worked_out_and_knowing_more_changes_nothing() {
    for truth in [0.0, 500.0, 2000.0] {
        let (mut cold, mut warm) = (Scale::default(), whole_scale());
        let [first, second] =
            [&mut cold, &mut warm].map(|scale| place(scale, USUAL, 1, |rung| score_of(truth - rung)));
        assert_eq!(format!("{first:?}"), format!("{second:?}"));
        assert!(!cold.is_complete() && warm.rungs.starts_with(&cold.rungs) && cold.is_sound());
    }
}

#[test]
fn beyond_either_end_there_is_a_bound() {
    let mut scale = whole_scale();
    let above = place(&mut scale, USUAL, 1, |_| 1.0);
    assert!(above.elo.low > Some(scale.top().elo + 200.0) && above.elo.high.is_none(), "{above:?}");
    assert!(above.note.starts_with("above the top rung, expert") && above.warnings.is_empty(), "{above:?}");
    let below = place(&mut scale, USUAL, 1, |_| 0.0);
    assert!(
        below.elo.low.is_none() && below.elo.high < Some(-200.0) && below.warnings.is_empty(),
        "{below:?}"
    );
    assert_eq!(below.note, "no stronger than random");
}

#[test]
fn an_agent_that_throws_some_games_away_is_warned_of() {
    let mut scale = whole_scale();
    for share in [0.4, 0.5, 0.6] {
        let erratic = |rung: f64| share * score_of(2000.0 - rung) + (1.0 - share) * score_of(-rung);
        let warns = |seed| {
            let rated = place(&mut scale, USUAL, seed, erratic);
            rated.warnings.iter().any(|w| w.contains("do not fit")) && rated.note.contains("too narrow")
        };
        let warned = (0..20).map(warns).filter(|&warned| warned).count();
        assert!(warned >= 16, "{share}: {warned}");
    }
}

#[test]
fn the_cap_on_games_holds_and_is_owned_up_to() {
    for most_games in [2, 10, 50, 120] {
        let rated =
            place(&mut whole_scale(), Precision { most_games, ..USUAL }, 1, |rung| score_of(900.0 - rung));
        assert_eq!(rated.total().wdl().games(), most_games);
        assert!(
            rated.elo.estimate.is_finite() && rated.warnings[0].contains("allow more with --games"),
            "{rated:?}"
        );
    }
}

#[test]
fn a_name_is_a_curve_and_names_with_one_step_each_make_one() {
    let curves = |rows: &[(&str, u64)]| {
        let row = |&(name, step): &(&str, u64)| Rated {
            name: name.to_owned(),
            step: (step > 0).then_some(step),
            ..place(&mut Scale::default(), Precision { most_games: 2, ..USUAL }, 1, |_| 0.5)
        };
        let rules = Rules::new(3, 3, 3, crate::board::Rule::Freestyle).unwrap();
        let ratings = Ratings { rules, scale: Scale::default(), rows: rows.iter().map(row).collect() };
        let text = |curve: &Vec<&Rated>| {
            String::from_iter(curve.iter().map(|row| format!("{}{}", row.name, row.step.unwrap())))
        };
        Vec::from_iter(ratings.curves().iter().map(text)).join(" ")
    };
    assert_eq!(curves(&[("a", 2), ("c", 5), ("a", 1), ("b", 3), ("d", 0)]), "a1a2 b3c5");
    assert_eq!(curves(&[("a", 1), ("b", 1)]), "a1 b1");
}
