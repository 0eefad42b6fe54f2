//! The sequential probability ratio test on pairs of games, in the generalised form that
//! fishtest and fastchess use.

use std::f64::consts::SQRT_2;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::bradley_terry::{SLOPE, score_of};
use crate::error::suggest;

/// The score of a pair that took 0 to 4 half points.
const SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// What the bounds of a test measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EloModel {
    /// The usual Elo, which fixes the expected score.
    Logistic,
    /// The score's distance from even in standard deviations, scaled to look like Elo.
    Normalized,
}

impl EloModel {
    pub const ALL: [Self; 2] = [Self::Logistic, Self::Normalized];

    pub fn name(self) -> &'static str {
        match self {
            Self::Logistic => "logistic",
            Self::Normalized => "normalized",
        }
    }

    /// The largest bound, either way, that has been tested. The normalized fit fails beyond it.
    pub fn largest_bound(self) -> f64 {
        match self {
            Self::Logistic => 1000.0,
            Self::Normalized => 100.0,
        }
    }
}

impl FromStr for EloModel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|model| model.name().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| format!("unknown model {text:?}: {}", suggest(text, Self::ALL.map(Self::name))))
    }
}

impl fmt::Display for EloModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The hypothesis that a sequential test has accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// The lead is the lower bound, and not the upper.
    H0,
    /// The lead is the upper bound, and not the lower.
    H1,
}

/// A test of "the lead is `elo[0]`" (H0) against "the lead is `elo[1]`" (H1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sprt {
    pub model: EloModel,
    pub elo: [f64; 2],
    /// The chance of accepting H1 when H0 is true.
    pub alpha: f64,
    /// The chance of accepting H0 when H1 is true.
    pub beta: f64,
}

impl Sprt {
    /// The log-likelihood ratios at which H0 and H1 are accepted.
    pub fn thresholds(&self) -> [f64; 2] {
        [self.beta / (1.0 - self.alpha), (1.0 - self.beta) / self.alpha].map(libm::log)
    }

    pub fn verdict(&self, llr: f64) -> Option<Verdict> {
        let [lower, upper] = self.thresholds();
        (llr <= lower).then_some(Verdict::H0).or((llr >= upper).then_some(Verdict::H1))
    }

    /// The log-likelihood ratio of H1 to H0, given the pairs by their half points.
    pub fn llr(&self, pairs: [u64; 5]) -> f64 {
        if pairs == [0; 5] {
            return 0.0;
        }
        let counts = pairs.map(|count| if count == 0 { 1e-3 } else { count as f64 });
        let total: f64 = counts.iter().sum();
        let seen = counts.map(|count| count / total);
        let [h0, h1] = self.elo.map(|elo| match self.model {
            EloModel::Logistic => best_fit(seen, SCORES.map(|score| score - score_of(elo))),
            EloModel::Normalized => best_normalized_fit(seen, SQRT_2 * elo * SLOPE / 2.0),
        });
        (0..5).map(|i| counts[i] * libm::log(h1[i] / h0[i])).sum()
    }
}

/// The distribution that makes `seen` likeliest among those under which `gaps` has mean 0.
fn best_fit(seen: [f64; 5], gaps: [f64; 5]) -> [f64; 5] {
    let tilted = |x: f64| std::array::from_fn::<_, 5, _>(|i| seen[i] / (1.0 + x * gaps[i]));
    let extreme = |pick: fn(f64, f64) -> f64| -1.0 / gaps.into_iter().fold(0.0, pick);
    // The mean falls steadily as x crosses this range. Newton's method finds its root, and
    // bisection steps in whenever Newton would leave the bracket.
    let mut low = extreme(f64::max);
    let mut high = extreme(f64::min);
    let mut x = 0.0;
    for _ in 0..200 {
        let terms = gaps.map(|gap| gap / (1.0 + x * gap));
        let mean: f64 = (0..5).map(|i| seen[i] * terms[i]).sum();
        let slope: f64 = (0..5).map(|i| seen[i] * terms[i] * terms[i]).sum();
        *(if mean > 0.0 { &mut low } else { &mut high }) = x;
        let newton = x + mean / slope;
        if mean.abs() < 1e-14 || newton == x {
            break;
        }
        x = if low < newton && newton < high { newton } else { low.midpoint(high) };
    }
    tilted(x)
}

/// The same among distributions whose mean is `t` standard deviations above a half. That
/// constraint is not linear, so it is linearised about the last answer until that settles.
fn best_normalized_fit(seen: [f64; 5], t: f64) -> [f64; 5] {
    let mut fit = [0.2; 5];
    for _ in 0..10 {
        let mean: f64 = (0..5).map(|i| fit[i] * SCORES[i]).sum();
        let deviation = (0..5).map(|i| fit[i] * (SCORES[i] - mean).powi(2)).sum::<f64>().sqrt();
        let gaps = SCORES
            .map(|score| score - 0.5 - t * deviation / 2.0 * (1.0 + ((score - mean) / deviation).powi(2)));
        if !(gaps.iter().any(|&gap| gap < 0.0) && gaps.iter().any(|&gap| gap > 0.0)) {
            break;
        }
        let last = std::mem::replace(&mut fit, best_fit(seen, gaps));
        if (0..5).all(|i| (fit[i] - last[i]).abs() < 1e-9) {
            break;
        }
    }
    fit
}
