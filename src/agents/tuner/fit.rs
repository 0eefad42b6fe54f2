//! Fits the evaluation and the policy to games, by gradient descent on cross-entropy, with Adam.

use std::array;

use super::self_play::{TrainingGame, logistic};
use crate::agents::builtin::expert::evaluation::{COUNTED, Head, LANES, LEARNED};
use crate::agents::builtin::expert::model::Model;
use crate::agents::builtin::expert::policy::{ThreatLevel, distance, last_moves};
use crate::agents::builtin::expert::tactics::push_candidates;
use crate::agents::builtin::expert::weights::{Factors, Numbers, PolicyWeights, ValueWeights, factors};
use crate::game::pattern::{CellPattern, PATTERNS, Shape};
use crate::game::{Rules, Stream};

const VALUE_RATE: f32 = 0.002;
/// A lane beyond this is pulled back, so that even a crowded large board leaves it far from
/// overflowing. Nothing else would stop a lane that is already below zero.
const WIDEST_LANE: f32 = 16.0;
const PULL: f32 = 0.001;

/// Small random weights, for a descent to start from.
pub(super) fn randomise(weights: &mut ValueWeights, stream: &mut Stream) {
    let mut draw = |size: f32| size * (stream.below(1001) as f32 / 500.0 - 1.0);
    weights.numbers().for_each(|number| *number = draw(0.25));
    weights.lanes.0.as_flattened_mut().fill_with(|| draw(0.003));
    weights.head.input_biases = [array::from_fn(|lane| if lane < COUNTED { 0.0 } else { 0.5 }); 2];
}

pub(super) fn fit_value(
    weights: &mut [ValueWeights],
    rules: Rules,
    games: &[TrainingGame],
    steps: usize,
) -> f32 {
    let mut board = Model::untuned().empty_board(rules);
    let mut patterns = [Vec::new(), Vec::new()];
    let mut counts = [false; PATTERNS];
    CellPattern::all().for_each(|pattern| counts[pattern.index()] = ValueWeights::counts(pattern, rules.k()));
    descend(weights, games, (steps, VALUE_RATE), |weights, batch, gradients| {
        let mut rows: Vec<_> = weights.iter().map(|weights| ByStar::of(&weights.lanes)).collect();
        let mut row_gradients: Vec<_> = weights.iter().map(|_| ByStar::<LEARNED>::zero()).collect();
        let (mut loss, mut examples) = (0.0, 0.0);
        for game in batch {
            game.replay(&mut board, |board, _, example| {
                let grid = board.grid();
                let mover = board.grid().to_move();
                let sides = [mover, !mover];
                let sets = [mover, !mover].map(|side| side.index() % weights.len());
                let lanes = array::from_fn(|i| {
                    let empty = rules.cells().filter(|&cell| {
                        counts[board.pattern(sides[i], cell).index()] && grid.stone(cell).is_none()
                    });
                    patterns[i].clear();
                    empty.for_each(|cell| patterns[i].push(board.pattern(sides[i], cell)));
                    let mut lanes = board.totals(sides[i]).numbers();
                    let mut learned = [0.0; LEARNED];
                    patterns[i]
                        .iter()
                        .for_each(|&pattern| add(&mut learned, 1.0, rows[sets[i]].row(pattern)));
                    lanes[COUNTED..].copy_from_slice(&learned);
                    lanes
                });
                let (error, slopes) =
                    propagate(&weights[sets[0]].head, lanes, example.score, &mut gradients[sets[0]].head);
                for (i, slopes) in slopes.iter().enumerate() {
                    let learned = array::from_fn(|lane| slopes[COUNTED + lane]);
                    patterns[i]
                        .iter()
                        .for_each(|&pattern| add(row_gradients[sets[i]].row(pattern), 1.0, &learned));
                }
                loss += error;
                examples += 1.0;
            });
        }
        row_gradients.iter().zip(gradients).for_each(|(rows, gradients)| rows.add_to(&mut gradients.lanes));
        loss / examples
    })
}

/// Adds one position's gradient to `gradient`. Returns its loss, and the gradient of its lanes.
fn propagate(
    head: &Head,
    lanes: [[f32; LANES]; 2],
    target: f32,
    gradient: &mut Head,
) -> (f32, [[f32; LANES]; 2]) {
    let inputs = head.inputs(lanes);
    let hidden = head.hidden(&inputs);
    let score = logistic(head.output(&hidden)).clamp(1e-6, 1.0 - 1e-6);
    let slope = score - target;
    gradient.output_bias += slope;
    add(&mut gradient.output_weights, slope, &hidden);
    let hidden_slopes =
        array::from_fn(|unit| if hidden[unit] > 0.0 { slope * head.output_weights[unit] } else { 0.0 });
    add(&mut gradient.hidden_biases, 1.0, &hidden_slopes);
    let mut slopes = [[0.0; LANES]; 2];
    for (side, lane) in (0..2).flat_map(|side| (0..LANES).map(move |lane| (side, lane))) {
        if inputs[side][lane] > 0.0 {
            add(&mut gradient.hidden_weights[side][lane], inputs[side][lane], &hidden_slopes);
            slopes[side][lane] =
                head.hidden_weights[side][lane].iter().zip(hidden_slopes).map(|(a, b)| a * b).sum();
            gradient.input_biases[side][lane] += slopes[side][lane];
        }
        slopes[side][lane] += PULL * (lanes[side][lane] - lanes[side][lane].clamp(-WIDEST_LANE, WIDEST_LANE));
    }
    (-target * libm::logf(score) - (1.0 - target) * libm::logf(1.0 - score), slopes)
}

const POLICY_RATE: f32 = 0.01;

/// Fits the policy to the moves that the searches chose.
pub(super) fn fit_policy(
    weights: &mut [PolicyWeights],
    rules: Rules,
    games: &[TrainingGame],
    steps: usize,
) -> f32 {
    let mut board = Model::untuned().empty_board(rules);
    let mut moves = Vec::new();
    let mut odds = Vec::new();
    descend(weights, games, (steps, POLICY_RATE), |weights, batch, gradients| {
        let mut rows: Vec<_> = weights.iter().map(|weights| ByStar::of(&weights.patterns)).collect();
        let mut row_gradients: Vec<_> = weights.iter().map(|_| ByStar::zero()).collect();
        let (mut loss, mut examples) = (0.0, 0.0);
        for game in batch {
            game.replay(&mut board, |board, before, example| {
                let grid = board.grid();
                let side = board.grid().to_move();
                moves.clear();
                push_candidates(board, &mut moves);
                moves.retain(|&cell| !grid.forbids(side, cell));
                let Some(best) = moves.iter().position(|&cell| cell == example.best && example.is_open)
                else {
                    return;
                };
                let set = side.index() % weights.len();
                let last_moves = last_moves(before);
                // The mover's terms and the opponent's: their column, pattern and distance.
                let terms = |cell| {
                    [0, 1].map(|i| {
                        (
                            2 * ThreatLevel::of(board) as usize + i,
                            board.pattern([side, !side][i], cell),
                            distance(cell, last_moves[i]),
                        )
                    })
                };
                odds.clear();
                odds.extend(moves.iter().map(|&cell| {
                    let terms = terms(cell).map(|(column, pattern, distance)| {
                        rows[set].row(pattern)[column] + weights[set].distances[distance][column]
                    });
                    libm::expf(terms[0] + terms[1])
                }));
                let total: f32 = odds.iter().sum();
                for (index, (&cell, odds)) in moves.iter().zip(&odds).enumerate() {
                    let slope = odds / total - f32::from(index == best);
                    for (column, pattern, distance) in terms(cell) {
                        row_gradients[set].row(pattern)[column] += slope;
                        gradients[set].distances[distance][column] += slope;
                    }
                }
                loss -= libm::logf(odds[best] / total);
                examples += 1.0;
            });
        }
        row_gradients
            .iter()
            .zip(gradients)
            .for_each(|(rows, gradients)| rows.add_to(&mut gradients.patterns));
        loss / examples
    })
}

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
    let mut stream = Stream::new(games.len() as u64);
    let mut unsettled = [1.0; 2];
    let mut losses = Vec::new();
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

/// A row for each pattern, which spares each position the sums over factors.
pub(super) struct ByStar<const N: usize>(Vec<[f32; N]>);

impl<const N: usize> ByStar<N> {
    pub fn zero() -> Self {
        Self(vec![[0.0; N]; PATTERNS])
    }

    pub fn of(factors: &Factors<N>) -> Self {
        let mut rows = Self::zero();
        patterns().for_each(|pattern| rows.0[pattern.index()] = factors.row(pattern));
        rows
    }

    #[inline]
    pub fn row(&mut self, pattern: CellPattern) -> &mut [f32; N] {
        &mut self.0[pattern.index()]
    }

    /// Passes the gradient of each pattern on to its factors.
    pub fn add_to(&self, gradients: &mut Factors<N>) {
        for pattern in patterns().filter(|pattern| self.0[pattern.index()] != [0.0; N]) {
            factors(pattern)
                .iter()
                .for_each(|&factor| add(&mut gradients.0[factor], 1.0, &self.0[pattern.index()]));
        }
    }
}

/// The patterns that can come up when k is at most 5.
fn patterns() -> impl Iterator<Item = CellPattern> {
    CellPattern::all()
        .filter(|pattern| pattern.shapes().iter().all(|shape| !(Shape::Stub..Shape::Two).contains(shape)))
}

#[inline]
pub(super) fn add<const N: usize>(sum: &mut [f32; N], scale: f32, terms: &[f32; N]) {
    for i in 0..N {
        sum[i] += scale * terms[i];
    }
}
