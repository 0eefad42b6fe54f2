//! Finds `expert`'s weights from nothing but its own games. Every step is seeded and counts nodes
//! rather than time, so the same code gives the same bytes on any number of threads.

mod fit;
mod self_play;

use crate::agents::builtin::expert::model::Model;
use crate::agents::builtin::expert::weights::Weights;
use crate::game::{Rule, Rules, Stream, mix};
use fit::{fit_policy, fit_value, randomise};
use self_play::{TrainingGame, play_games};

/// The games of each round, and the nodes for each of their moves. Freestyle starts from
/// nothing, and gomoku's other rules from freestyle's weights.
const FREESTYLE_ROUNDS: &[(usize, u64)] = &[
    (2_000, 300),
    (3_000, 500),
    (4_000, 700),
    (6_000, 1_000),
    (8_000, 1_000),
    (8_000, 1_500),
    (9_000, 2_000),
    (9_000, 3_000),
];
const OTHER_ROUNDS: &[(usize, u64)] = &[(4_000, 700), (7_000, 1_000)];
/// A round is fitted to its own games and those of the rounds just before it.
const ROUNDS_KEPT: usize = 3;
/// The evaluation takes a step of descent for this many games. The policy needs half as many steps.
const GAMES_PER_STEP: usize = 5;

/// Returns the bytes of the weights file for `k`, with a line to `tell` after each round. Each round plays
/// one game in `thinning`.
pub(crate) fn tune(k: usize, thinning: usize, tell: impl Fn(&str) + Copy) -> Vec<u8> {
    let board = |rule| Rules::new(15, 15, k, rule).expect("only gomoku is tuned under other rules");
    let mut freestyle = Weights::zero(Rule::Freestyle);
    randomise(&mut freestyle.values[0], &mut Stream::new(1));
    improve(&mut freestyle, Model::untuned(), board(Rule::Freestyle), thinning, tell);
    let mut file = Vec::new();
    for rule in Rule::ALL.into_iter().filter(|&rule| (k == 5 && !rule.drops()) || rule == Rule::Freestyle) {
        let mut weights = Weights::zero(rule);
        weights.values.fill(freestyle.values[0].clone());
        weights.policies.fill(freestyle.policies[0].clone());
        if rule != Rule::Freestyle {
            improve(&mut weights, model_of(&freestyle, k), board(rule), thinning, tell);
        }
        weights.write(&mut file);
    }
    file
}

fn improve(
    weights: &mut Weights,
    mut model: &'static Model,
    rules: Rules,
    thinning: usize,
    tell: impl Fn(&str),
) {
    let k = rules.k();
    let rule = rules.rule();
    let rounds = if rule == Rule::Freestyle { FREESTYLE_ROUNDS } else { OTHER_ROUNDS };
    let mut games = Vec::<TrainingGame>::new();
    let mut counts = Vec::new();
    for (round, &(count, nodes)) in rounds.iter().enumerate() {
        counts.push(count.div_ceil(thinning));
        games.extend(play_games(rules, model, nodes, counts[round], mix(rules.key(), round as u64)));
        games.drain(..games.len() - counts.iter().rev().take(ROUNDS_KEPT).sum::<usize>());
        let steps = games.len().div_ceil(GAMES_PER_STEP);
        let (value_loss, policy_loss) = rayon::join(
            || fit_value(&mut weights.values, rules, &games, steps),
            || fit_policy(&mut weights.policies, rules, &games, steps.div_ceil(2)),
        );
        let examples: usize = games.iter().map(|game| game.examples.len()).sum();
        tell(&format!(
            "{rule}, round {} of {}: {examples} positions, value loss {value_loss:.4}, policy loss {policy_loss:.3}",
            round + 1,
            rounds.len()
        ));
        model = model_of(weights, k);
    }
}

/// Boards need `'static` tables, so each round's model is leaked. One takes under a megabyte.
fn model_of(weights: &Weights, k: usize) -> &'static Model {
    Box::leak(Box::new(Model::new(weights, k)))
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_thin_tuning_gives_the_same_bytes_on_any_number_of_threads() {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| tune(5, 4500, |line| assert!(!line.contains("NaN"), "{line}")))
        });
        assert!(one == three);
    }

    #[test]
    fn fitting_learns_from_the_games() {
        let rules = Rules::new(15, 15, 5, Rule::Freestyle).unwrap();
        let games = play_games(rules, Model::untuned(), 100, 24, 1);
        let [before, after] = [1, 100].map(|steps| {
            let mut weights = Weights::zero(Rule::Freestyle);
            randomise(&mut weights.values[0], &mut Stream::new(1));
            let value_loss = fit_value(&mut weights.values, rules, &games, steps);
            [value_loss, fit_policy(&mut weights.policies, rules, &games, steps)]
        });
        assert!(after[0] < 0.9 * before[0] && after[1] < 0.7 * before[1], "{before:?} {after:?}");
    }
}
