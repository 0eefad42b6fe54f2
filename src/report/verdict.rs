//! A sequential test's outcome, in words.

use super::text_tables::{lead, percent};
use crate::standings::{Standings, TestResult};
use crate::stats::{EloModel, Verdict};
use crate::units::counted;

/// The verdict, and then the figures behind it.
pub(super) fn lines(standings: &Standings, test: &TestResult) -> Vec<String> {
    let pairs: u64 = test.pairs.iter().sum();
    let [lower, upper] = test.sprt.thresholds();
    let mut lines = vec![
        format!(
            "SPRT {} after {}: {}",
            test.verdict_name(),
            counted(2 * pairs, "game"),
            meaning(standings, test)
        ),
        format!(
            "{} model, alpha {}, beta {}; LLR {:.2} (H0 at {lower:.2}, H1 at {upper:.2})",
            test.sprt.model.name(),
            test.sprt.alpha,
            test.sprt.beta,
            test.llr()
        ),
    ];
    let mut matchups = standings.boards.iter().flat_map(|board| &board.matchups);
    if let Some(matchup) = matchups.find(|matchup| matchup.agents.contains(&test.agent)) {
        lines.push(format!(
            "measured lead {}, which stopping early biases",
            lead(matchup.estimate(&test.agent))
        ));
        let even = test.pairs[2] as f64 / pairs as f64;
        let hint =
            if even > 0.8 { ", so the openings decide most games: try --openings balanced:4" } else { "" };
        lines.push(format!("{} of pairs were even{hint}", percent(even)));
    }
    lines
}

fn meaning(standings: &Standings, test: &TestResult) -> String {
    let TestResult { agent, opponent, .. } = test;
    let unit = if test.sprt.model == EloModel::Logistic { "logistic Elo" } else { "normalized Elo" };
    let [elo0, elo1] = test.sprt.elo;
    match test.state.verdict {
        Some(Verdict::H1) if elo0 == 0.0 => {
            format!("{agent} is stronger than {opponent} (a lead of {elo1} {unit} is far likelier than none)")
        }
        Some(Verdict::H1) if elo0 >= 0.0 => {
            format!("{agent} is stronger than {opponent}, by more than {elo0} {unit}")
        }
        Some(Verdict::H1) => format!("{agent} is no more than {} {unit} weaker than {opponent}", -elo0),
        Some(Verdict::H0) if elo1 > 0.0 => format!("{agent} is not {elo1} {unit} stronger than {opponent}"),
        Some(Verdict::H0) => format!("{agent} is weaker than {opponent}, by more than {} {unit}", elo1.abs()),
        None if standings
            .boards
            .iter()
            .flat_map(|board| &board.matchups)
            .any(|matchup| matchup.is_repetitive()) =>
        {
            "the games are nearly all repeats; vary them with --openings balanced:4 or random:2".to_owned()
        }
        None if standings.partial => "the run was cut short; resume it".to_owned(),
        None if test.book_ran_out => {
            "the book ran out; use a larger one, or --openings balanced:4".to_owned()
        }
        None => "the games ran out; allow more with --games, or widen the bounds".to_owned(),
    }
}
