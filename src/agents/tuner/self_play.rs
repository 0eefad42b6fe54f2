//! The games that the weights are fitted to.

use crate::agents::builtin::expert::Expert;
use crate::agents::builtin::expert::evaluation::EvalBoard;
use crate::agents::builtin::expert::tactics::{must_block, push_candidates, verdict};
use crate::agents::{Agent, Context, PER_LOGIT};
use crate::game::{Cell, Position, Rules, Stream};

/// An opening is drawn again if its first search gives either side more than this chance.
const MOST_LOPSIDED: f32 = 0.85;
/// The chance of a random move. A search mostly weighs positions that follow a bad move.
const STRAY: f64 = 0.12;
/// A stray move is the most urgent of up to this many random candidates.
const MOST_DRAWN: usize = 12;
const LONGEST_GAME: usize = 140;
/// How much of a position's target comes from the later searches of its game, per turn.
const LOOK_AHEAD: f32 = 0.6;

/// A position to learn from: one that was searched.
pub(super) struct Example {
    /// How many of the game's moves lead to it.
    pub ply: usize,
    pub best: Cell,
    /// The expected score of the side to move.
    pub score: f32,
    /// Whether the search saw no loss, so that its move says something of good play.
    pub is_open: bool,
}

pub(super) struct TrainingGame {
    pub moves: Vec<Cell>,
    pub examples: Vec<Example>,
}

impl TrainingGame {
    /// Visits each example with its position and the moves before it. `board` is left empty again.
    pub fn replay(&self, board: &mut EvalBoard, mut visit: impl FnMut(&EvalBoard, &[Cell], &Example)) {
        for example in &self.examples {
            self.moves[board.grid().stones()..example.ply].iter().for_each(|&cell| board.make(cell));
            if verdict(board).is_none() && !must_block(board) {
                visit(board, &self.moves[..example.ply], example);
            }
        }
        (0..board.grid().stones()).for_each(|_| board.unmake());
    }
}

pub(super) fn play_game(expert: &mut Expert, board: &mut EvalBoard, stream: &mut Stream) -> TrainingGame {
    let mut position = fair_opening(expert, board.grid().rules(), stream);
    let mut examples = Vec::new();
    while position.outcome().is_none() && position.moves().len() < LONGEST_GAME {
        let choice = expert.think(&position, &mut Context::new(stream));
        let Some(best) = choice.cell else { break };
        let score = logistic(choice.value as f32 / PER_LOGIT);
        let mut cell = best;
        if choice.depth > 0 {
            examples.push(Example { ply: position.moves().len(), best, score, is_open: score > 0.0 });
            if stream.chance(STRAY) {
                cell = stray_move(&position, board, stream).unwrap_or(best);
            }
        } else if score == 1.0 {
            break;
        }
        position.play(cell).expect("expert plays legally");
    }
    look_ahead(&mut examples, position.moves());
    TrainingGame { moves: position.moves().to_vec(), examples }
}

/// A few random stones in a square of random size, anywhere on the board.
fn fair_opening(expert: &mut Expert, rules: Rules, stream: &mut Stream) -> Position {
    loop {
        let mut position = Position::new(rules);
        let width = (4 + stream.below(8)).min(rules.rows());
        let corner = [rules.rows(), rules.cols()].map(|side| stream.below(side - width + 1));
        for _ in 0..2 + stream.below(7) {
            let [row, col] = corner.map(|start| start + stream.below(width));
            // A stone that falls on another is left out.
            let _ = position.play(Cell::at(row, col));
        }
        expert.new_game(rules, 0).expect("expert plays any board");
        if position.outcome().is_none() {
            let score = logistic(expert.think(&position, &mut Context::new(stream)).value as f32 / PER_LOGIT);
            if score.max(1.0 - score) < MOST_LOPSIDED {
                return position;
            }
        }
    }
}

fn stray_move(position: &Position, board: &mut EvalBoard, stream: &mut Stream) -> Option<Cell> {
    position.moves().iter().for_each(|&cell| board.make(cell));
    let mut moves = Vec::new();
    if !must_block(board) {
        push_candidates(board, &mut moves);
    }
    let side = position.to_move();
    let drawn = (0..1 + stream.below(MOST_DRAWN)).filter_map(|_| stream.pick(&moves).copied());
    let cell = drawn
        .filter(|&cell| !position.is_forbidden(cell))
        .max_by_key(|&cell| board.score(side, cell) + board.score(!side, cell));
    position.moves().iter().for_each(|_| board.unmake());
    cell
}

/// Blends each score with those that followed it, as far as the next stray move: TD(λ).
fn look_ahead(examples: &mut [Example], moves: &[Cell]) {
    for later in (1..examples.len()).rev() {
        let [example, next] = examples.get_disjoint_mut([later - 1, later]).expect("they are neighbours");
        let is_decided = example.score == 0.0 || example.score == 1.0;
        if moves[example.ply] == example.best && !is_decided {
            let ahead = if (next.ply - example.ply) % 2 == 0 { next.score } else { 1.0 - next.score };
            example.score += LOOK_AHEAD * (ahead - example.score);
        }
    }
}

pub(super) fn logistic(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}
