//! Maximum-likelihood Elo ratings under the Bradley-Terry model, and their standard errors.

use std::collections::BTreeMap;
use std::f64::consts::LN_10;

use super::interval::{Z, student};

/// Log-odds for each point of Elo.
pub(super) const SLOPE: f64 = LN_10 / 400.0;

/// The score that a lead of `elo` predicts.
pub(crate) fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-SLOPE * elo))
}

/// The lead that predicts `score`, or `None` for a clean sweep.
pub(crate) fn elo_of(score: f64) -> Option<f64> {
    Some(libm::log(score / (1.0 - score)) / SLOPE).filter(|elo| elo.is_finite())
}

/// The games between two players, from the side of the first: an edge of the graph that is rated.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub players: [usize; 2],
    pub games: f64,
    pub points: f64,
    /// How many independent units the games amount to.
    pub units: f64,
    pub noise: Noise,
    /// Elo that the first has over the second, beyond their ratings.
    pub handicap: f64,
}

impl Edge {
    /// Games that are independent of each other, with no handicap.
    pub fn new(players: [usize; 2], points: f64, games: f64) -> Self {
        Self { players, games, points, units: games, noise: Noise::Binomial(1.0), handicap: 0.0 }
    }

    fn lead(&self, ratings: &[f64]) -> f64 {
        ratings[self.players[0]] - ratings[self.players[1]] + self.handicap
    }

    pub fn expected(&self, ratings: &[f64]) -> f64 {
        score_of(self.lead(ratings))
    }
}

/// The ratings, with mean 0, at which each player's expected points are its actual points.
/// Every player must have taken points from every other, directly or through others.
pub(crate) fn fit(players: usize, edges: &[Edge]) -> Vec<f64> {
    /// Far from the answer a Newton step overshoots, so it may change no edge's lead by more than this.
    /// A limit on the ratings themselves would need a step for each link of a long chain.
    const LONGEST_STEP: f64 = 300.0;
    let mut ratings = starting_point(players, edges);
    for _ in 0..500 {
        let mut gradient = vec![0.0; players];
        for edge in edges {
            let surplus = SLOPE * (edge.points - edge.games * edge.expected(&ratings));
            gradient[edge.players[0]] += surplus;
            gradient[edge.players[1]] -= surplus;
        }
        let step = information(edges, &ratings).solve(gradient);
        let change = |edge: &Edge| (step[edge.players[0]] - step[edge.players[1]]).abs();
        let length = edges.iter().map(change).fold(0.0, f64::max);
        let moved = |scale: f64| {
            ratings.iter().zip(&step).map(|(rating, elo)| rating + scale * elo).collect::<Vec<_>>()
        };
        let mut scale = (LONGEST_STEP / length).min(1.0);
        let before = log_likelihood(edges, &ratings);
        while scale * length > 1.0 && log_likelihood(edges, &moved(scale)) < before {
            scale /= 2.0;
        }
        ratings = moved(scale);
        if length < 1e-6 {
            break;
        }
    }
    let mean = ratings.iter().sum::<f64>() / players as f64;
    ratings.iter().map(|rating| rating - mean).collect()
}

/// Ratings that cancel the handicaps along a spanning tree, so that none starts where the likelihood is flat.
fn starting_point(players: usize, edges: &[Edge]) -> Vec<f64> {
    let mut neighbours = vec![Vec::new(); players];
    for &Edge { players: [a, b], handicap, .. } in edges {
        neighbours[a].push((b, handicap));
        neighbours[b].push((a, -handicap));
    }
    let mut ratings = vec![None; players];
    let mut open = vec![(0, 0.0)];
    while let Some((player, rating)) = open.pop() {
        if ratings[player].is_none() {
            ratings[player] = Some(rating);
            open.extend(neighbours[player].iter().map(|&(other, handicap)| (other, rating + handicap)));
        }
    }
    ratings.into_iter().map(Option::unwrap_or_default).collect()
}

fn log_likelihood(edges: &[Edge], ratings: &[f64]) -> f64 {
    let ln_score = |lead: f64| -libm::log1p(libm::exp(-SLOPE * lead));
    let term = |edge: &Edge| {
        edge.points * ln_score(edge.lead(ratings))
            + (edge.games - edge.points) * ln_score(-edge.lead(ratings))
    };
    edges.iter().map(term).sum()
}

/// The information matrix, factored. Only differences of ratings are determined, so player 0 is
/// tied down; that changes no solution for a vector that sums to 0, beyond a constant.
pub(super) fn information(edges: &[Edge], ratings: &[f64]) -> Cholesky {
    let mut matrix = vec![vec![0.0; ratings.len()]; ratings.len()];
    for edge in edges {
        let [a, b] = edge.players;
        let lead = edge.lead(ratings);
        let weight = SLOPE * SLOPE * edge.games * score_of(lead) * score_of(-lead);
        for (row, col, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
            matrix[row][col] += sign * weight;
        }
    }
    matrix[0][0] = if edges.is_empty() { 1.0 } else { 2.0 * matrix[0][0] };
    Cholesky::new(matrix)
}

/// The Cholesky factor of a symmetric, positive definite matrix.
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// It reads only the lower triangle.
    pub fn new(mut matrix: Vec<Vec<f64>>) -> Self {
        for i in 0..matrix.len() {
            for j in 0..=i {
                let rest = matrix[i][j] - dot(&matrix[i][..j], &matrix[j][..j]);
                // The floor keeps rounding from turning a nearly singular matrix into NaN.
                matrix[i][j] = if i == j {
                    rest.max(matrix[i][i] * 1e-14).max(1e-200).sqrt()
                } else {
                    rest / matrix[j][j]
                };
            }
        }
        Self(matrix)
    }

    /// The x for which the matrix times x is `vector`.
    pub fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (i, row) in self.0.iter().enumerate() {
            vector[i] = (vector[i] - dot(&row[..i], &vector[..i])) / row[i];
        }
        for (i, row) in self.0.iter().enumerate().rev() {
            vector[i] /= row[i];
            let solved = vector[i];
            vector[..i].iter_mut().zip(row).for_each(|(x, factor)| *x -= factor * solved);
        }
        vector
    }
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// How an edge's points would vary if it were played again.
#[derive(Clone, Debug)]
pub(crate) enum Noise {
    /// As the model says: each game is a toss of a weighted coin, and the variance is this many times theirs.
    Binomial(f64),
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
        let mut single = Vec::new();
        let mut clusters = BTreeMap::new();
        for edge in edges {
            match &edge.noise {
                Noise::Binomial(dispersion) => single.push((
                    edge.players,
                    dispersion * edge.games * edge.expected(ratings) * (1.0 - edge.expected(ratings)),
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
