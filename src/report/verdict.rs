//! A sequential test's outcome, in words.

use super::analysis::Analysis;
use super::summary::{lead, percent};
use crate::stats::{Model, Verdict};
use crate::tournament::TestResult;
use crate::units::counted;

/// The verdict, and then the figures behind it.
pub(super) fn lines(analysis: &Analysis<'_>, test: &TestResult) -> Vec<String> {
    let pairs: u64 = test.pairs.iter().sum();
    let [lower, upper] = test.sprt.thresholds();
    let mut lines = vec![
        format!(
            "SPRT {} after {}: {}",
            test.verdict_name(),
            counted(2 * pairs, "game"),
            meaning(analysis, test)
        ),
        format!(
            "{} model, alpha {}, beta {}; LLR {:.2} (H0 at {lower:.2}, H1 at {upper:.2})",
            test.sprt.model.name(),
            test.sprt.alpha,
            test.sprt.beta,
            test.llr()
        ),
    ];
    let standings = analysis.boards.iter().flat_map(|board| &board.standings);
    if let Some(matchup) = standings.flat_map(|standing| &standing.matchups).find(|m| m.agent() == test.agent)
    {
        lines.push(format!("measured lead {}, which stopping early biases", lead(matchup.estimate)));
        let even = test.pairs[2] as f64 / pairs as f64;
        let hint =
            if even > 0.8 { ", so the openings decide most games: try --openings balanced:4" } else { "" };
        lines.push(format!("{} of pairs were even{hint}", percent(even)));
    }
    lines
}

fn meaning(analysis: &Analysis<'_>, test: &TestResult) -> String {
    let TestResult { agent, opponent, .. } = test;
    let unit = if test.sprt.model == Model::Logistic { "logistic Elo" } else { "normalized Elo" };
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
        None if analysis
            .boards
            .iter()
            .flat_map(|board| &board.contests)
            .any(|contest| contest.is_repetitive()) =>
        {
            "the games are nearly all repeats; vary them with --openings balanced:4 or random:2".to_owned()
        }
        None if analysis.partial => "the run was cut short; resume it".to_owned(),
        None if test.book_ran_out => {
            "the book ran out; use a larger one, or --openings balanced:4".to_owned()
        }
        None => "the games ran out; allow more with --games, or widen the bounds".to_owned(),
    }
}
