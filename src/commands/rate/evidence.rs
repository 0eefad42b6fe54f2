//! The rating that an agent's scores against the rungs give, with its interval and any misfit.
//!
//! It is the rating `r` at which `Σ w(r) · (score − predicted(r)) = 0` over the rungs. The weights `w` fall with a rung's
//! distance from `r`, and owe nothing to how many games it has had. Agents are not quite transitive, so a fit to every
//! game would depend on which rungs happened to be played.

use std::collections::BTreeMap;

use super::Scale;
use crate::arena::standings::Tally;
use crate::arena::stats::{Elo, Estimate, Z, score_of};

/// A rung's weight falls from 1 to 0 as it gets this many Elo further off than the nearest. Of the widths from 200 to
/// 600, those near this one best predicted the matches of agents that are no rungs.
const REACH: f64 = 300.0;
/// Ratings stop this far beyond the ends of the scale, where a score tells too little.
pub(super) const OVERHANG: f64 = 400.0;
/// The games stop when the interval looks narrow, which favours luck. Variances grow by this to allow for it.
const PEEKING: f64 = 1.15;
/// How far a score's interval may miss what a rating predicts, since the rungs themselves fit no better.
pub(super) const SLACK: f64 = 0.03;

/// Wilson's interval is too sure of a lopsided score in fewer games than this.
const FEWEST_FOR_MISFIT: f64 = 24.0;

/// The weight of each of some `rungs`, for an agent of this `rating`. They sum to 1.
pub(super) fn weights(scale: &Scale, rungs: &[usize], rating: f64) -> Vec<f64> {
    let distance = |rung: usize| (scale.rungs[rung].elo - rating).abs();
    let counted = rungs.iter().filter(|&&rung| scale.share(rung, rating) > 0.0);
    let nearest = counted.map(|&rung| distance(rung)).fold(f64::INFINITY, f64::min);
    let weight =
        |&rung: &usize| (1.0 - (distance(rung) - nearest) / REACH).max(0.0) * scale.share(rung, rating);
    let weights = Vec::from_iter(rungs.iter().map(weight));
    let sum: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / sum).collect()
}

/// The variance of one game that is won with this chance, and otherwise lost.
pub(super) fn binomial_variance(score: f64) -> f64 {
    score * (1.0 - score)
}

/// The agent's games against one rung.
#[derive(Clone, Copy)]
struct RungResult {
    rung: usize,
    elo: f64,
    games: f64,
    score: f64,
    /// The sum of the squares of its pairs' distances from `score`.
    spread: f64,
}

impl RungResult {
    fn predicted(&self, rating: f64) -> f64 {
        score_of(rating - self.elo)
    }
}

/// A score that the agent's rating does not predict.
pub(super) struct Misfit {
    pub rung: usize,
    /// Whether it is against that rung and all that are further off on its side.
    pub is_pooled: bool,
    pub games: u64,
    pub score: f64,
    pub predicted: f64,
    /// The rating that would predict it.
    pub explained_at: f64,
}

/// An agent's results against at least one quick rung.
pub(super) struct Evidence<'a> {
    scale: &'a Scale,
    rungs: Vec<usize>,
    results: Vec<RungResult>,
}

impl<'a> Evidence<'a> {
    /// The `tallies` are by rung, with the agent in seat 0.
    pub fn new(scale: &'a Scale, tallies: &BTreeMap<usize, Tally>) -> Self {
        let result = |(&rung, tally): (&usize, &Tally)| {
            let score = tally.wdl().score();
            let square = |(&pairs, half_points): (&u64, u8)| {
                pairs as f64 * (f64::from(half_points) / 4.0 - score).powi(2)
            };
            let spread = tally.pairs.iter().zip(0..).map(square).sum();
            RungResult { rung, elo: scale.rungs[rung].elo, games: tally.wdl().games() as f64, score, spread }
        };
        Self {
            scale,
            rungs: tallies.keys().copied().collect(),
            results: tallies.iter().map(result).collect(),
        }
    }

    /// The lowest rating that is given, and the highest.
    fn limits(&self) -> [f64; 2] {
        [-OVERHANG, self.results.iter().map(|result| result.elo).fold(0.0, f64::max) + OVERHANG]
    }

    /// The rating at which some results' predicted score, over all their games, is `score`.
    fn rating_for(&self, results: &[RungResult], score: f64) -> f64 {
        let [mut low, mut high] = self.limits();
        while high - low > 0.1 {
            let middle = low.midpoint(high);
            let is_too_low = mean(results, |result| result.predicted(middle)) < score;
            *(if is_too_low { &mut low } else { &mut high }) = middle;
        }
        low.round()
    }

    /// How far the agent has outscored this `rating`, in the weighted mean.
    fn surplus(&self, rating: f64) -> f64 {
        let terms = self.results.iter().zip(weights(self.scale, &self.rungs, rating));
        terms.map(|(result, weight)| weight * (result.score - result.predicted(rating))).sum()
    }

    /// The first whole rating from `start`, in the `direction` 1 or -1, that passes a `test` within the limits.
    fn first_from(&self, start: f64, direction: f64, test: impl Fn(f64) -> bool) -> Option<f64> {
        let [floor, ceiling] = self.limits();
        let ratings = (0..).map(|steps| start + direction * f64::from(steps));
        ratings.take_while(|rating| (floor..=ceiling).contains(rating)).find(|&rating| test(rating))
    }

    /// The solution that is nearest to the plain maximum-likelihood rating.
    pub fn estimate(&self) -> f64 {
        let start = self.rating_for(&self.results, mean(&self.results, |result| result.score));
        let direction = self.surplus(start).signum();
        self.first_from(start, direction, |rating| direction * self.surplus(rating) <= 0.0)
            .unwrap_or(self.limits()[usize::from(direction > 0.0)])
    }

    /// The rating with its sampling error: a score interval, which holds the ratings that the surplus does not rule out.
    pub fn elo(&self) -> Elo {
        let estimate = self.estimate();
        let weights = weights(self.scale, &self.rungs, estimate);
        let inflation = PEEKING * self.dispersion(&weights);
        let error = |rating: f64| {
            let variance = |(result, weight): (&RungResult, &f64)| {
                weight * weight * binomial_variance(result.predicted(rating)) / result.games
            };
            (inflation * self.results.iter().zip(&weights).map(variance).sum::<f64>()).sqrt()
        };
        let [low, high] = [-1.0, 1.0].map(|direction| {
            self.first_from(estimate, direction, |rating| {
                -direction * self.surplus(rating) > Z * error(rating)
            })
        });
        Elo { estimate, low, high }
    }

    /// The pairs' variance as a multiple of the binomial one. Draws lower it, and openings that suit one side raise it.
    fn dispersion(&self, weights: &[f64]) -> f64 {
        /// Added to both sums, so that a few pairs say little.
        const PRIOR: f64 = 0.25;
        let sum = |term: fn(&RungResult) -> f64| {
            PRIOR
                + self.results.iter().zip(weights).map(|(result, weight)| weight * term(result)).sum::<f64>()
        };
        sum(|result| result.spread)
            / sum(|result| (result.games / 2.0 - 1.0) * binomial_variance(result.score) / 2.0)
    }

    /// The scores that this `rating` does not predict, by Wilson's interval with so many trials for each game.
    pub fn misfits(&self, rating: f64, trials_a_game: f64) -> Vec<Misfit> {
        let misfit = |rung: usize, group: &[RungResult]| {
            let games: f64 = group.iter().map(|result| result.games).sum();
            let score = mean(group, |result| result.score);
            let predicted = mean(group, |result| result.predicted(rating));
            let interval = Estimate::wilson(score, trials_a_game * games).interval;
            let nearest = predicted.clamp(interval.low, interval.high);
            (games >= FEWEST_FOR_MISFIT && (nearest - predicted).abs() > SLACK).then(|| Misfit {
                rung,
                is_pooled: group.len() > 1,
                games: games as u64,
                score,
                predicted,
                // One virtual draw keeps a sweep finite.
                explained_at: self.rating_for(group, (score * games + 0.5) / (games + 1.0)),
            })
        };
        let misfits = self.results.iter().flat_map(|result| {
            let is_further =
                |other: &&RungResult| (other.elo - result.elo) * (result.elo - rating).signum() >= 0.0;
            let further = Vec::from_iter(self.results.iter().filter(is_further).copied());
            [misfit(result.rung, &[*result]), misfit(result.rung, &further)]
        });
        misfits.flatten().collect()
    }
}

/// The mean of a `term` over some results' games.
fn mean(results: &[RungResult], term: impl Fn(&RungResult) -> f64) -> f64 {
    let games: f64 = results.iter().map(|result| result.games).sum();
    results.iter().map(|result| result.games * term(result)).sum::<f64>() / games
}
