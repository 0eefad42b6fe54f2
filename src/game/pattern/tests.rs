use proptest::prelude::*;

use super::cell_pattern::Totals;
use super::shape::{Line, Shape};
use super::*;
use crate::game::naive::{any_placed_rules, random_game, seeded};
use crate::game::{Direction, Position, Side};

/// Checks every pattern and total against a recount from the stones.
fn assert_fresh(patterns: &Patterns, scores: &mut Scores, position: &Position) {
    let grid = position.grid();
    let rules = position.rules();
    assert_eq!(patterns.grid(), grid);
    for side in Side::BOTH {
        let mut totals = Totals::default();
        for &cell in position.empty_cells() {
            let mut shapes = Direction::ALL.map(|direction| {
                let stones = Side::BOTH.map(|side| grid.line(side, direction, cell));
                let line = Line { stones, span: direction.span(rules, cell) };
                Shape::naive(line, direction.bit(cell), rules.k(), rules.rule(), side)
            });
            assert_eq!(Direction::ALL.map(|direction| patterns.shape(side, cell, direction)), shapes);
            shapes.sort_by(|a, b| b.cmp(a));
            assert_eq!(patterns.pattern(side, cell).shapes(), shapes, "{rules} {side} {cell}");
            assert_eq!(patterns.threat(side, cell) == Threat::Five, position.would_win(side, cell));
            assert_eq!(i32::from(scores.score(side, cell)), (4 * patterns.score(side, cell) + 4).min(32768));
            totals.replace(
                &Default::default(),
                &StarWeights::baseline().terms()[patterns.pattern(side, cell).index()],
            );
        }
        assert_eq!(patterns.totals(side), &totals);
        let mut wins = Vec::new();
        scores.push_wins(side, &mut wins);
        assert!(wins.is_empty() || scores.may_have_five());
        assert!(wins.into_iter().eq(rules.cells().filter(|&cell| position.would_win(side, cell))));
    }
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn updates_equal_a_recount(rules in any_placed_rules(32), seed: u64, split in 0.0..1.0) {
        let game = random_game(rules, seed);
        let (followed, made) = game.moves().split_at((split * game.moves().len() as f64) as usize);
        let mut cache = PatternCache::new(Patterns::new);
        let mut scores = PatternCache::new(Scores::new);
        cache.follow(&random_game(rules, !seed));

        let mut position = Position::new(rules);
        followed.iter().for_each(|&cell| position.play(cell).unwrap());
        let patterns = cache.follow(&position);
        assert_fresh(patterns, scores.follow(&position), &position);

        for &cell in made {
            let foreseen = patterns.totals_after(cell);
            patterns.make(cell);
            prop_assert_eq!(foreseen, Side::BOTH.map(|side| *patterns.totals(side)));
        }
        assert_fresh(patterns, scores.follow(&game), &game);
        made.iter().for_each(|_| patterns.unmake());
        assert_fresh(patterns, scores.follow(&position), &position);
    }
}
