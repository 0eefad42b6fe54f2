//! Ratings from whole simulated round robins, against the truth that they were drawn from.

use super::*;
use crate::game::{Outcome, Side, Stream, mix};

/// A round robin in which an opening favours one colour, and a book's openings each suit some agents.
fn round_robin(truth: &[f64], pairs: u64, book: Option<u64>, stream: &mut Stream) -> Crosstable {
    let duos = (0..truth.len()).flat_map(|a| (a + 1..truth.len()).map(move |b| [a, b]));
    let mut matchup = |seats: [usize; 2]| {
        let score = 1.0 / (1.0 + 10f64.powf((truth[seats[1]] - truth[seats[0]]) / 400.0));
        let mut tally = Tally::default();
        let key = stream.word();
        for pair in 0..pairs {
            // Half the time, the agents play a book's opening just as they did before.
            let opening = book.map(|book| pair % book);
            let repeated = opening.filter(|_| stream.chance(0.5));
            let mut game = Stream::new(repeated.map_or_else(|| stream.word(), |opening| mix(key, opening)));
            let edge = 0.3 * score.min(1.0 - score);
            let draws = 0.2 * score.min(1.0 - score);
            let games = [(Side::Black, score + edge), (Side::White, score - edge)].map(|(side, score)| {
                let wins = (score - draws / 2.0) / (1.0 - draws);
                let winner = (!game.chance(draws)).then(|| if game.chance(wins) { side } else { !side });
                GameSummary {
                    outcome: Outcome::new(winner, Reason::Line),
                    plies: 9,
                    opening_plies: 0,
                    fingerprint: game.word(),
                }
            });
            tally.add_pair(&games, opening);
        }
        Matchup {
            agents: seats.map(|seat| seat.to_string()),
            repeats_are_sound: true,
            tally,
            ..Matchup::default()
        }
    };
    Crosstable { matchups: duos.map(&mut matchup).collect(), ..Crosstable::default() }
}

#[test]
fn rating_intervals_hold_the_truth_in_round_robins() {
    let mut stream = Stream::new(7);
    for (what, gap, outlier, pairs, book) in [
        ("close agents", 40.0, 0.0, 50, None),
        ("a short run", 100.0, 0.0, 15, None),
        ("a ladder", 300.0, 0.0, 100, None),
        ("one agent nearly swept", 100.0, 900.0, 200, None),
        ("a book of 12", 80.0, 0.0, 120, Some(12)),
        ("a book of 40 and near-sweeps", 250.0, 600.0, 120, Some(40)),
    ] {
        let mut held = [0.0; 2];
        let mut intervals = [0.0; 2];
        for agents in (3..=8).cycle().take(900) {
            let truth = Vec::from_iter(
                (0..agents).map(|agent| gap * agent as f64 - if agent == 0 { outlier } else { 0.0 }),
            );
            let standings = Standings::new(round_robin(&truth, pairs, book, &mut stream), &[]);
            let ranking = &standings.boards[0].ranking;
            let true_elo = |standing: &Standing| truth[standing.name.parse::<usize>().unwrap()];
            let bounded = Vec::from_iter(ranking.iter().filter(|standing| standing.rating.elo.is_bounded()));
            let zero = bounded.iter().map(|standing| true_elo(standing)).sum::<f64>() / bounded.len() as f64;
            let ratings = bounded.iter().map(|standing| (0, standing.rating.elo, true_elo(standing) - zero));
            let leads =
                ranking.array_windows().map(|[a, b]| (1, a.rating.lead.unwrap(), true_elo(a) - true_elo(b)));
            for (kind, elo, truth) in ratings.chain(leads) {
                intervals[kind] += 1.0;
                held[kind] +=
                    f64::from((elo.low.unwrap_or(f64::MIN)..=elo.high.unwrap_or(f64::MAX)).contains(&truth));
            }
        }
        let [ratings, leads] = [0, 1].map(|kind| held[kind] / intervals[kind]);
        println!("{what}: ratings {ratings:.3}, leads {leads:.3}");
        assert!((0.93..=0.98).contains(&ratings) && leads >= 0.93, "{what}: {ratings} {leads}");
    }
}

#[test]
fn a_league_with_a_true_order_is_seldom_said_to_have_a_cycle() {
    let mut stream = Stream::new(3);
    for (gap, pairs, book) in [(0.0, 5, None), (0.0, 50, None), (10.0, 100, Some(12)), (200.0, 50, None)] {
        let has_cycle = |&agents: &usize| {
            let truth = Vec::from_iter((0..agents).map(|agent| gap * agent as f64));
            Standings::new(round_robin(&truth, pairs, book, &mut stream), &[]).cycle().is_some()
        };
        let named = (3..=12).cycle().take(200).filter(has_cycle).count();
        println!("gap {gap}, {pairs} pairs: {named} of 200");
        assert!(named <= 10, "gap {gap}, {pairs} pairs: {named} of 200");
    }
}
