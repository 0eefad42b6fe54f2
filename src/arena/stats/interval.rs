//! 95% intervals for a score.

use crate::sorting::Order;

/// The normal quantile of a two-sided 95% interval.
pub(crate) const Z: f64 = 1.959_963_984_540_054;
/// From this many independent units on, the normal quantile serves.
const MANY_UNITS: f64 = 30.0;
/// What the six decimals of a table may hide.
const ROUNDING: f64 = 2e-6;

/// A sequential test stops when the score has been lucky. At worst that doubles each tail of an interval, by the
/// reflection principle, which a quantile of 2.24 would allow for; estimating the spread from few pairs takes the rest.
const AFTER_STOPPING: f64 = 1.2;

/// A 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// The other side's.
    pub fn reversed(self) -> Self {
        Self { low: 1.0 - self.high, high: 1.0 - self.low }
    }
}

/// Wilson's interval for a proportion seen in `trials` trials. It keeps a width at 0 and 1.
pub(super) fn wilson(proportion: f64, trials: f64) -> Interval {
    let pull = Z * Z / trials;
    let centre = proportion + pull / 2.0;
    let reach = (pull * proportion * (1.0 - proportion) + pull * pull / 4.0).sqrt();
    let [low, high] = [centre - reach, centre + reach].map(|end| end / (1.0 + pull));
    Interval { low: low.clamp(0.0, proportion), high: high.clamp(proportion, 1.0) }
}

/// Student's quantile for a two-sided 95% interval: tabulated at first, then by Fisher's series.
pub(super) fn student(degrees: f64) -> f64 {
    const FIRST: [f64; 4] = [12.706_205, 4.302_653, 3.182_446, 2.776_445];
    FIRST.get(degrees as usize - 1).copied().unwrap_or_else(|| {
        [2.372_271, 2.822_499, 2.555_850, 1.589_534]
            .iter()
            .rev()
            .fold(0.0, |sum, term| (sum + term) / degrees)
            + Z
    })
}

/// The chance that a standard normal variable is this far from 0, or further.
pub(super) fn normal_tails(z: f64) -> f64 {
    libm::erfc(z.abs() / std::f64::consts::SQRT_2)
}

/// Which of several tests are significant by Holm's method, so that 5% of such families have a false one at most.
pub(crate) fn holm(p_values: &[f64]) -> Vec<bool> {
    let mut sorted = p_values.to_vec();
    sorted.order_by(f64::total_cmp);
    let first_failure = sorted.iter().zip((1..=sorted.len()).rev()).find(|&(p, left)| p * left as f64 > 0.05);
    p_values.iter().map(|p| first_failure.is_none_or(|(failure, _)| p < failure)).collect()
}

/// `count` independent units, each of so many games that scored so many points. A unit is a
/// game, a pair, or all the games of one opening.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unit {
    pub count: u64,
    pub games: f64,
    pub points: f64,
}

/// A score, and how sure it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub score: f64,
    pub interval: Interval,
    /// The number of independent units behind it.
    pub units: f64,
    /// Whether the units' spread said nothing, so that Wilson's interval stands in.
    pub is_wilson: bool,
}

impl Estimate {
    /// From the spread between units. Few units, or clusters, get Student's quantile.
    pub fn from_units(units: &[Unit], clustered: bool) -> Self {
        let sum = |term: &dyn Fn(&Unit) -> f64| {
            units.iter().map(|unit| unit.count as f64 * term(unit)).sum::<f64>()
        };
        let count = sum(&|_| 1.0);
        let games = sum(&|unit| unit.games);
        let score = sum(&|unit| unit.points) / games;
        let error = sum(&|unit| (unit.points - score * unit.games).powi(2)).sqrt() / games;
        if count < 2.0 || error < 1e-12 {
            return Self::wilson(score, count);
        }
        let few = clustered || count < MANY_UNITS;
        let reach = error * if few { student(count - 1.0) * (count / (count - 1.0)).sqrt() } else { Z };
        let interval = Interval { low: score - reach, high: score + reach };
        if interval.low <= 0.0 || interval.high >= 1.0 {
            return Self::wilson(score, count);
        }
        Self { score, interval, units: count, is_wilson: false }
    }

    /// From the number of units alone, which errs wide.
    pub fn wilson(score: f64, units: f64) -> Self {
        Self { score, interval: wilson(score, units), units, is_wilson: true }
    }

    /// From an interval that a table states. Its units are the trials that would make Wilson's reach as far.
    pub fn stated(score: f64, interval: Interval, games: f64) -> Self {
        let [below, above] = [score - interval.low, interval.high - score];
        let end = if below > above { interval.low } else { interval.high };
        let units = (Z * Z * end * (1.0 - end) / (score - end).powi(2)).min(games).max(1.0);
        Self { score, interval, units, is_wilson: (below - above).abs() > ROUNDING }
    }

    /// The score of several matches together, given with their games. They share openings, so their
    /// errors are taken to move as one, which errs wide.
    pub fn pooled(parts: &[(Self, f64)]) -> Self {
        let games: f64 = parts.iter().map(|(_, games)| games).sum();
        let mean =
            |of: fn(&Self) -> f64| parts.iter().map(|(part, weight)| weight * of(part)).sum::<f64>() / games;
        Self {
            score: mean(|part| part.score),
            interval: Interval { low: mean(|part| part.interval.low), high: mean(|part| part.interval.high) },
            units: mean(|part| part.units),
            is_wilson: parts.iter().any(|(part, _)| part.is_wilson),
        }
    }

    /// This, with an interval that allows for a sequential test having chosen when to stop.
    pub fn after_stopping(self) -> Self {
        let reach = AFTER_STOPPING * (self.interval.high - self.score);
        let interval = Interval { low: self.score - reach, high: self.score + reach };
        if self.is_wilson || interval.low <= 0.0 || interval.high >= 1.0 {
            return Self::wilson(self.score, self.units / AFTER_STOPPING.powi(2));
        }
        Self { interval, ..self }
    }

    /// The chance that equals would score this far from even. It is 0.05 where the interval ends at a half.
    pub fn p_value(&self) -> f64 {
        let lead = self.score - 0.5;
        if self.is_wilson {
            return normal_tails(2.0 * lead * self.units.sqrt());
        }
        let degrees = (self.units - 1.0).max(1.0);
        let t = student(degrees) * lead / (self.interval.high - self.score);
        // Wallace's (1959) normal equivalent of Student's t.
        normal_tails(
            (degrees * libm::log1p(t * t / degrees)).sqrt() * (8.0 * degrees + 1.0) / (8.0 * degrees + 3.0),
        )
    }

    /// The standard error that would give an interval this wide.
    pub fn error(&self) -> f64 {
        (self.interval.high - self.interval.low) / (2.0 * Z)
    }

    /// The same games from the other side.
    pub fn reversed(self) -> Self {
        Self { score: 1.0 - self.score, interval: self.interval.reversed(), ..self }
    }
}
