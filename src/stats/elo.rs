use std::f64::consts::LN_10;

/// Log-odds for each point of Elo.
pub(super) const SLOPE: f64 = LN_10 / 400.0;

/// The score that a lead of `elo` predicts.
pub(super) fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-SLOPE * elo))
}

/// The lead that predicts `score`, or `None` for a clean sweep.
pub(crate) fn elo_of(score: f64) -> Option<f64> {
    Some(libm::log(score / (1.0 - score)) / SLOPE).filter(|elo| elo.is_finite())
}
