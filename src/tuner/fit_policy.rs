//! Fits the policy to the moves that the searches chose, by cross-entropy.

use super::descent::{ByStar, descend};
use super::self_play::TrainingGame;
use crate::agent::builtin::expert::model::Model;
use crate::agent::builtin::expert::policy::{ThreatLevel, distance, last_moves};
use crate::agent::builtin::expert::tactics::push_candidates;
use crate::agent::builtin::expert::weights::PolicyWeights;
use crate::board::Rules;

const RATE: f32 = 0.01;

pub(super) fn fit(weights: &mut [PolicyWeights], rules: Rules, games: &[TrainingGame], steps: usize) -> f32 {
    let (mut board, mut moves, mut odds) = (Model::untuned().empty_board(rules), Vec::new(), Vec::new());
    descend(weights, games, (steps, RATE), |weights, batch, gradients| {
        let mut rows: Vec<_> = weights.iter().map(|weights| ByStar::of(&weights.stars)).collect();
        let mut row_gradients: Vec<_> = weights.iter().map(|_| ByStar::zero()).collect();
        let (mut loss, mut examples) = (0.0, 0.0);
        for game in batch {
            game.replay(&mut board, |board, before, example| {
                let (grid, side) = (board.grid(), board.grid().to_move());
                moves.clear();
                push_candidates(board, &mut moves);
                moves.retain(|&cell| !grid.forbids(side, cell));
                let Some(best) = moves.iter().position(|&cell| cell == example.best && example.is_open)
                else {
                    return;
                };
                let (set, last_moves) = (side.index() % weights.len(), last_moves(before));
                // The mover's terms and the opponent's: their column, star and distance.
                let terms = |cell| {
                    [0, 1].map(|i| {
                        (
                            2 * ThreatLevel::of(board) as usize + i,
                            board.star([side, !side][i], cell),
                            distance(cell, last_moves[i]),
                        )
                    })
                };
                odds.clear();
                odds.extend(moves.iter().map(|&cell| {
                    let terms = terms(cell).map(|(column, star, distance)| {
                        rows[set].row(star)[column] + weights[set].distances[distance][column]
                    });
                    libm::expf(terms[0] + terms[1])
                }));
                let total: f32 = odds.iter().sum();
                for (index, (&cell, odds)) in moves.iter().zip(&odds).enumerate() {
                    let slope = odds / total - f32::from(index == best);
                    for (column, star, distance) in terms(cell) {
                        row_gradients[set].row(star)[column] += slope;
                        gradients[set].distances[distance][column] += slope;
                    }
                }
                (loss, examples) = (loss - libm::logf(odds[best] / total), examples + 1.0);
            });
        }
        row_gradients.iter().zip(gradients).for_each(|(rows, gradients)| rows.add_to(&mut gradients.stars));
        loss / examples
    })
}
