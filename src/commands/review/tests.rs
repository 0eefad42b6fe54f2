use std::collections::HashMap;
use std::sync::Arc;

use super::marks::*;
use super::*;
use crate::agents::{Context, Registry};
use crate::game::Position;
use crate::game::Stream;
use crate::game::naive::{after, freestyle, gravity};

fn review(judge: &mut Judge, game: &Position, opening_plies: usize) -> GameReview {
    let record = GameRecord { moves: game.moves().to_vec(), opening_plies, ..GameRecord::default() };
    judge.review(game.rules(), record, game.outcome(), [false; 2]).unwrap()
}

fn played_out(mut position: Position, specs: [&str; 2], seed: u64) -> Position {
    let mut agents = specs.map(|spec| Registry::default().build(spec).unwrap());
    let mut stream = Stream::new(seed);
    while position.outcome().is_none() {
        let cell = agents[position.to_move().index()].choose(&position, &mut Context::new(&mut stream));
        position.play(cell.unwrap()).unwrap();
    }
    position
}

/// The expected score of the side to move, by a search of every move.
fn plain_score(position: &mut Position, known: &mut HashMap<u64, f64>) -> f64 {
    if let Some(outcome) = position.outcome() {
        return outcome.winner().map_or(0.5, |_| 0.0);
    } else if let Some(&score) = known.get(&position.key()) {
        return score;
    }
    let mut best = f64::from(!position.winning_cells(position.to_move()).is_empty());
    for cell in position.legal_moves() {
        if best < 1.0 {
            position.play(cell).unwrap();
            best = best.max(1.0 - plain_score(position, known));
            position.undo();
        }
    }
    known.insert(position.key(), best);
    best
}

#[test]
fn proved_marks_equal_those_of_a_plain_search_and_perfect_gets_none() {
    let mut judge = Judge::new(100, Arc::default());
    let mut known = HashMap::new();
    let mut marks = 0;
    let starts = [
        (freestyle(3, 3, 3), ""),
        (freestyle(4, 4, 3), ""),
        (freestyle(4, 4, 4), "a1 b2 c4 d2"),
        (gravity(4, 4, 4), ""),
    ];
    for (rules, opening) in starts {
        for (seed, specs) in
            (0..18).zip([["random"; 2], ["perfect", "random"], ["random", "perfect"]].into_iter().cycle())
        {
            let mut position = after(rules, opening);
            let game = played_out(position.clone(), specs, seed);
            for reviewed in review(&mut judge, &game, position.moves().len()).moves {
                let before = plain_score(&mut position, &mut known);
                let kept =
                    reviewed.better.map(|cell| 1.0 - plain_score(&mut position.after(cell), &mut known));
                position.play(game.moves()[reviewed.ply - 1]).unwrap();
                let after = 1.0 - plain_score(&mut position, &mut known);
                let expected = (after < before).then_some((Mark::Blunder, before));
                assert_eq!(
                    (reviewed.before, reviewed.after, reviewed.mark.zip(kept)),
                    (before, after, expected)
                );
                assert!(
                    reviewed.is_proved && (expected.is_none() || specs[reviewed.side().index()] == "random")
                );
                marks += expected.iter().count();
            }
        }
    }
    assert!(marks > 50, "{marks}");
}

#[test]
fn the_turning_point_is_the_move_that_lost_unless_the_opening_did() {
    let mut judge = Judge::new(100, Arc::default());
    let game = after(freestyle(3, 3, 3), "b2 b1 a1 c3 a3 a2 c1");
    let whole = review(&mut judge, &game, 0);
    assert_eq!(whole.cause, Some(Cause::Move(1)));
    let later = review(&mut judge, &game, 2);
    assert_eq!(later.cause, Some(Cause::Opening));
}

#[test]
fn a_missed_block_in_gomoku_is_found_at_its_ply() {
    // Black has a closed four, and white plays elsewhere.
    let game = after(freestyle(15, 15, 5), "a1 h8 b1 i9 c1 h10 d1 o15 e1");
    let review = review(&mut Judge::new(2000, Arc::default()), &game, 7);
    let turn = &review.moves[review.turning_point().unwrap()];
    assert_eq!((turn.ply, turn.better, turn.mark), (8, "e1".parse().ok(), Some(Mark::Blunder)));
}
