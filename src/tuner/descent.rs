//! Gradient descent over games, with Adam.

use super::self_play::TrainingGame;
use crate::agent::builtin::expert::weights::{Factors, Numbers, factors};
use crate::board::Stream;
use crate::pattern::{STARS, Shape, Star};

const GAMES_PER_STEP: usize = 24;
/// How much of the mean gradient, and of its mean square, each step keeps.
const MEMORY: [f32; 2] = [0.9, 0.999];
/// Pulls weights toward 0, so that those of rare factors stay small.
const DECAY: f32 = 0.02;

/// Takes `steps` steps, at a rate that falls from `rate` to nothing. `slope` adds the gradient
/// for some games to its last argument, and returns their mean loss. The result is the mean loss
/// over the last tenth of the steps.
pub(super) fn descend<W: Numbers>(
    weights: &mut [W],
    games: &[TrainingGame],
    (steps, rate): (usize, f32),
    mut slope: impl FnMut(&[W], &[&TrainingGame], &mut [W]) -> f32,
) -> f32 {
    let mut moments = vec![[0.0; 2]; weights.iter_mut().flat_map(W::numbers).count()];
    let (mut stream, mut unsettled, mut losses) = (Stream::new(games.len() as u64), [1.0; 2], Vec::new());
    for step in 0..steps {
        let batch: Vec<&TrainingGame> = (0..GAMES_PER_STEP).filter_map(|_| stream.pick(games)).collect();
        let mut gradients = vec![W::default(); weights.len()];
        losses.push(slope(weights, &batch, &mut gradients));
        unsettled = [unsettled[0] * MEMORY[0], unsettled[1] * MEMORY[1]];
        let rate = rate * (1.0 - step as f32 / steps as f32).min(step as f32 / 50.0);
        let numbers = weights.iter_mut().flat_map(W::numbers).zip(gradients.iter_mut().flat_map(W::numbers));
        for ((weight, &mut gradient), [mean, square]) in numbers.zip(&mut moments) {
            *mean = flushed(gradient + MEMORY[0] * (*mean - gradient));
            *square = gradient * gradient + MEMORY[1] * (*square - gradient * gradient);
            let direction = *mean / (1.0 - unsettled[0]) / ((*square / (1.0 - unsettled[1])).sqrt() + 0.01);
            *weight = flushed(*weight - rate * (direction + DECAY * *weight));
        }
    }
    let last = &losses[steps - steps.div_ceil(10)..];
    last.iter().sum::<f32>() / last.len() as f32
}

/// Subnormal numbers are very slow.
fn flushed(number: f32) -> f32 {
    if number.abs() < 1e-20 { 0.0 } else { number }
}

/// A row for each star, which spares each position the sums over factors.
pub(super) struct ByStar<const N: usize>(Vec<[f32; N]>);

impl<const N: usize> ByStar<N> {
    pub fn zero() -> Self {
        Self(vec![[0.0; N]; STARS])
    }

    pub fn of(factors: &Factors<N>) -> Self {
        let mut rows = Self::zero();
        stars().for_each(|star| rows.0[star.index()] = factors.row(star));
        rows
    }

    #[inline]
    pub fn row(&mut self, star: Star) -> &mut [f32; N] {
        &mut self.0[star.index()]
    }

    /// Passes the gradient of each star on to its factors.
    pub fn add_to(&self, gradients: &mut Factors<N>) {
        for star in stars().filter(|star| self.0[star.index()] != [0.0; N]) {
            factors(star)
                .iter()
                .for_each(|&factor| add(&mut gradients.0[factor], 1.0, &self.0[star.index()]));
        }
    }
}

/// The stars that can come up when k is 5.
fn stars() -> impl Iterator<Item = Star> {
    Star::all().filter(|star| star.shapes().iter().all(|shape| !(Shape::Stub..Shape::Two).contains(shape)))
}

#[inline]
pub(super) fn add<const N: usize>(sum: &mut [f32; N], scale: f32, terms: &[f32; N]) {
    for i in 0..N {
        sum[i] += scale * terms[i];
    }
}
