//! Fits the evaluation to the scores of the examples, by cross-entropy.

use std::array;

use super::descent::{ByStar, add, descend};
use super::self_play::{TrainingGame, logistic};
use crate::agent::builtin::expert::evaluation::{COUNTED, Head, LANES, LEARNED};
use crate::agent::builtin::expert::model::Model;
use crate::agent::builtin::expert::weights::{Numbers, ValueWeights};
use crate::board::{Rules, Stream};
use crate::pattern::{STARS, Star};

const RATE: f32 = 0.002;
/// A lane beyond this is pulled back, so that even a crowded large board leaves it far from
/// overflowing. Nothing else would stop a lane that is already below zero.
const WIDEST_LANE: f32 = 16.0;
const PULL: f32 = 0.001;

/// Small random weights, for a descent to start from.
pub(super) fn scatter(weights: &mut ValueWeights, stream: &mut Stream) {
    let mut draw = |size: f32| size * (stream.below(1001) as f32 / 500.0 - 1.0);
    weights.numbers().for_each(|number| *number = draw(0.25));
    weights.lanes.0.as_flattened_mut().fill_with(|| draw(0.003));
    weights.head.input_biases = [array::from_fn(|lane| if lane < COUNTED { 0.0 } else { 0.5 }); 2];
}

pub(super) fn fit(weights: &mut [ValueWeights], rules: Rules, games: &[TrainingGame], steps: usize) -> f32 {
    let (mut board, mut stars) = (Model::untuned().empty_board(rules), [Vec::new(), Vec::new()]);
    let mut counts = [false; STARS];
    Star::all().for_each(|star| counts[star.index()] = ValueWeights::counts(star));
    descend(weights, games, (steps, RATE), |weights, batch, gradients| {
        let mut rows: Vec<_> = weights.iter().map(|weights| ByStar::of(&weights.lanes)).collect();
        let mut row_gradients: Vec<_> = weights.iter().map(|_| ByStar::<LEARNED>::zero()).collect();
        let (mut loss, mut examples) = (0.0, 0.0);
        for game in batch {
            game.replay(&mut board, |board, _, example| {
                let (grid, mover) = (board.grid(), board.grid().to_move());
                let (sides, sets) =
                    ([mover, !mover], [mover, !mover].map(|side| side.index() % weights.len()));
                let lanes = array::from_fn(|i| {
                    let empty = rules.cells().filter(|&cell| {
                        counts[board.star(sides[i], cell).index()] && grid.stone(cell).is_none()
                    });
                    stars[i].clear();
                    empty.for_each(|cell| stars[i].push(board.star(sides[i], cell)));
                    let (mut lanes, mut learned) = (board.totals(sides[i]).numbers(), [0.0; LEARNED]);
                    stars[i].iter().for_each(|&star| add(&mut learned, 1.0, rows[sets[i]].row(star)));
                    lanes[COUNTED..].copy_from_slice(&learned);
                    lanes
                });
                let (error, slopes) =
                    propagate(&weights[sets[0]].head, lanes, example.score, &mut gradients[sets[0]].head);
                for (i, slopes) in slopes.iter().enumerate() {
                    let learned = array::from_fn(|lane| slopes[COUNTED + lane]);
                    stars[i].iter().for_each(|&star| add(row_gradients[sets[i]].row(star), 1.0, &learned));
                }
                (loss, examples) = (loss + error, examples + 1.0);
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
