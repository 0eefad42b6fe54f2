//! What ratings cannot say of a round robin: how much of it is cycles, and which mixture of agents nobody beats.
//!
//! Both measures are from Balduzzi et al., "Re-evaluating evaluation" (2018).

use super::bradley_terry::{Cholesky, Edge, dot};

/// Each row's log-odds against each column.
pub(crate) struct Payoffs(Vec<Vec<f64>>);

impl Payoffs {
    /// `None` unless there are three agents or more, and an edge for each two. A sweep gets one virtual draw.
    pub fn of_round_robin(agents: usize, edges: &[Edge]) -> Option<Self> {
        if agents < 3 || edges.len() != agents * (agents - 1) / 2 {
            return None;
        }
        let mut rows = vec![vec![0.0; agents]; agents];
        for &Edge { players: [one, other], games, points, .. } in edges {
            let drawn = if points == 0.0 || points == games { 0.5 } else { 0.0 };
            rows[one][other] = libm::log((points + drawn) / (games - points + drawn));
            rows[other][one] = -rows[one][other];
        }
        Some(Self(rows))
    }

    /// The share of the squared log-odds that no ratings can explain, by the Hodge decomposition.
    pub fn cyclic_share(&self) -> f64 {
        let ratings = Vec::from_iter(self.0.iter().map(|row| row.iter().sum::<f64>() / row.len() as f64));
        let mut cyclic = 0.0;
        for (row, own) in self.0.iter().zip(&ratings) {
            cyclic +=
                row.iter().zip(&ratings).map(|(odds, other)| (odds - (own - other)).powi(2)).sum::<f64>();
        }
        let whole: f64 = self.0.iter().map(|row| dot(row, row)).sum();
        if whole > 0.0 { cyclic / whole } else { 0.0 }
    }

    /// The Nash equilibrium of greatest entropy.
    ///
    /// With A the payoffs, it is softmax(Aλ) for the λ ≥ 0 that makes ln Σ exp(Aλ) least. That λ may be infinite, so
    /// Newton's method follows it while a barrier, ε Σ (λ - ln λ), fades away.
    pub fn nash_weights(&self) -> Vec<f64> {
        let agents = self.0.len();
        let beats_all = |row: &Vec<f64>| row.iter().filter(|&&odds| odds > 0.0).count() == agents - 1;
        if self.0.iter().any(beats_all) {
            return self.0.iter().map(|row| f64::from(beats_all(row))).collect();
        }
        let mut multipliers = vec![1.0; agents];
        for barrier in (0..=10).map(|power| libm::exp10(-f64::from(power))) {
            for _ in 0..50 {
                let Some(better) = self.newton_step(&multipliers, barrier) else { break };
                multipliers = better;
            }
        }
        self.mixture(&multipliers).0
    }

    /// softmax(Aλ), and ln Σ exp(Aλ).
    fn mixture(&self, multipliers: &[f64]) -> (Vec<f64>, f64) {
        let logits = Vec::from_iter(self.0.iter().map(|row| dot(row, multipliers)));
        let highest = logits.iter().copied().fold(f64::MIN, f64::max);
        let log_sum = highest + libm::log(logits.iter().map(|logit| libm::exp(logit - highest)).sum());
        (logits.iter().map(|logit| libm::exp(logit - log_sum)).collect(), log_sum)
    }

    /// `None` once no step would gain anything.
    fn newton_step(&self, multipliers: &[f64], barrier: f64) -> Option<Vec<f64>> {
        let cost = |point: &[f64]| {
            self.mixture(point).1 + barrier * point.iter().map(|&x| x - libm::log(x)).sum::<f64>()
        };
        let weights = self.mixture(multipliers).0;
        let gains = Vec::from_iter(self.0.iter().map(|row| dot(row, &weights)));
        let descent =
            Vec::from_iter(gains.iter().zip(multipliers).map(|(gain, x)| gain - barrier * (1.0 - 1.0 / x)));
        // The Hessian is the covariance of the rows under the mixture, and the barrier's diagonal.
        let roots = Vec::from_iter(weights.iter().map(|weight| weight.sqrt()));
        let spread = |(row, gain): (&Vec<f64>, &f64)| {
            Vec::from_iter(row.iter().zip(&roots).map(|(odds, root)| root * (odds - gain)))
        };
        let spreads = Vec::from_iter(self.0.iter().zip(&gains).map(spread));
        let lower_row = |i: usize| {
            let mut row = Vec::from_iter(spreads[..=i].iter().map(|other| dot(&spreads[i], other)));
            row[i] += barrier / multipliers[i].powi(2);
            row
        };
        let step = Cholesky::new((0..multipliers.len()).map(lower_row).collect()).solve(descent.clone());
        let promised = dot(&step, &descent);
        if promised < 1e-4 * barrier {
            return None;
        }
        let before = cost(multipliers);
        (0..40).map(|halvings| 0.5_f64.powi(halvings)).find_map(|scale| {
            let moved = Vec::from_iter(multipliers.iter().zip(&step).map(|(x, step)| x + scale * step));
            (moved.iter().all(|&x| x > 0.0) && cost(&moved) <= before - 0.1 * scale * promised)
                .then_some(moved)
        })
    }
}

/// A shortest cycle through the first agent that is on any, where `beaten` lists those that each agent beats.
pub(crate) fn find_cycle(beaten: &[Vec<usize>]) -> Option<Vec<usize>> {
    (0..beaten.len()).find_map(|start| {
        let mut came_from = vec![None; beaten.len()];
        let mut queue = std::collections::VecDeque::from([start]);
        while let Some(agent) = queue.pop_front() {
            for &next in &beaten[agent] {
                if next == start {
                    let mut cycle =
                        Vec::from_iter(std::iter::successors(Some(agent), |&agent| came_from[agent]));
                    cycle.reverse();
                    return Some(cycle);
                } else if came_from[next].is_none() {
                    came_from[next] = Some(agent);
                    queue.push_back(next);
                }
            }
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Stream;

    /// From the scores of the first agent against each later one, then the second's, and so on.
    fn payoffs(agents: usize, scores: &[f64]) -> Payoffs {
        let duos = (0..agents).flat_map(|one| (one + 1..agents).map(move |other| [one, other]));
        let edges = Vec::from_iter(duos.zip(scores).map(|(duo, score)| Edge::new(duo, 100.0 * score, 100.0)));
        Payoffs::of_round_robin(agents, &edges).unwrap()
    }

    #[test]
    fn shares_and_weights_match_the_worked_examples() {
        let (third, sixth) = (1.0 / 3.0, 1.0 / 6.0);
        for (scores, share, weights) in [
            (&[0.6, 0.8, 0.7][..], Some(0.0021), &[1.0, 0.0, 0.0][..]),
            (&[0.6, 0.2, 0.7], Some(0.8279), &[0.3211, 0.5253, 0.1536]),
            (&[0.9, 0.1, 0.6, 0.9, 0.8, 0.7], Some(0.8587), &[third, third, third, 0.0]),
            (&[0.9, 0.1, 0.1, 0.6, 0.9, 0.9, 0.8, 0.5, 0.7, 0.7], None, &[third, third, sixth, sixth, 0.0]),
            (&[1.0, 0.0, 1.0], Some(1.0), &[third; 3]),
            (&[0.5, 0.5, 0.5], Some(0.0), &[third; 3]),
            (&[0.5, 1.0, 0.6], None, &[0.5, 0.5, 0.0]),
        ] {
            let payoffs = payoffs(weights.len(), scores);
            assert!(share.is_none_or(|share| (payoffs.cyclic_share() - share).abs() < 6e-5), "{scores:?}");
            let found = payoffs.nash_weights();
            assert!(
                found.iter().zip(weights).all(|(found, weight)| (found - weight).abs() < 6e-5),
                "{found:?}"
            );
        }
    }

    #[test]
    fn nobody_beats_the_nash_mixture() {
        let mut stream = Stream::new(1);
        for agents in (3..30).cycle().take(100) {
            let steps = [2, 100][stream.below(2)];
            let scores =
                Vec::from_iter((0..agents * agents).map(|_| stream.below(steps + 1) as f64 / steps as f64));
            let payoffs = payoffs(agents, &scores);
            let weights = payoffs.nash_weights();
            assert!(payoffs.0.iter().all(|row| dot(row, &weights) < 1e-6), "{agents}: {weights:?}");
        }
    }

    #[test]
    fn the_cycle_found_is_a_shortest_one() {
        assert_eq!(find_cycle(&[vec![1, 2], vec![2], vec![]]), None);
        assert_eq!(find_cycle(&[vec![1], vec![2, 3], vec![3], vec![4], vec![1]]), Some(vec![1, 3, 4]));
    }
}
