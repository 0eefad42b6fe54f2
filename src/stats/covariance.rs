//! The errors behind the ratings' intervals.

use std::collections::BTreeMap;

use super::bradley_terry::{Edge, dot};
use super::interval::{Z, student};

/// How an edge's points would vary if it were played again.
#[derive(Clone, Debug)]
pub(crate) enum Noise {
    /// As if each game were a toss of a weighted coin.
    Binomial,
    /// With this variance, independently of other edges.
    Variance(f64),
    /// By each opening's residual: its points less those expected. Edges that share an opening vary together.
    Clusters(Vec<(u64, f64)>),
}

/// The covariance of the players' points, as a sum of independent terms. It is the middle matrix of a
/// sandwich estimator.
pub(super) struct ScoreCovariance {
    /// Two players, and the variance of the points that pass between them.
    single: Vec<([usize; 2], f64)>,
    /// For each opening, every player's surplus on it.
    clusters: Vec<Vec<f64>>,
}

impl ScoreCovariance {
    pub fn new(edges: &[Edge], ratings: &[f64]) -> Self {
        let (mut single, mut clusters) = (Vec::new(), BTreeMap::new());
        for edge in edges {
            match &edge.noise {
                Noise::Binomial => single.push((
                    edge.players,
                    edge.games * edge.expected(ratings) * (1.0 - edge.expected(ratings)),
                )),
                Noise::Variance(variance) => single.push((edge.players, *variance)),
                Noise::Clusters(surpluses) => {
                    for &(opening, surplus) in surpluses {
                        let players = clusters.entry(opening).or_insert_with(|| vec![0.0; ratings.len()]);
                        players[edge.players[0]] += surplus;
                        players[edge.players[1]] -= surplus;
                    }
                }
            }
        }
        Self { single, clusters: clusters.into_values().collect() }
    }

    /// The variance of the players' points, weighted by `weights`.
    pub fn variance(&self, weights: &[f64]) -> f64 {
        let single: f64 =
            self.single.iter().map(|&([a, b], variance)| variance * (weights[a] - weights[b]).powi(2)).sum();
        let clustered: f64 = self.clusters.iter().map(|surpluses| dot(surpluses, weights).powi(2)).sum();
        let count = self.clusters.len().max(2) as f64;
        single + clustered * count / (count - 1.0) * (student(count - 1.0) / Z).powi(2)
    }
}
