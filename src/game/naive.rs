//! For tests: a judge that walks the grid cell by cell, and generators of boards and games.

use std::collections::{BTreeSet, HashMap};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::cell::Cell;
use super::position::Position;
use super::rules::{Rule, Rules, Side};
use super::stream::Stream;

/// Settings under which a property test tries the same cases every time. One that it rejects does not count.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        max_global_rejects: 20 * cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Any rules with sides up to `most`, with short lines as likely as long ones.
pub fn any_rules(most: usize) -> impl Strategy<Value = Rules> {
    let k = prop_oneof![1..=6usize, 1..=most];
    (1..=most, 1..=most, k, prop::sample::select(&Rule::ALL)).prop_map(|(rows, cols, k, rule)| {
        let k = if rule == Rule::Renju { 5 } else { k };
        let fallback = || Rules::new(rows, cols, rows.max(cols), Rule::Freestyle).unwrap();
        Rules::new(rows, cols, k, rule).unwrap_or_else(|_| fallback())
    })
}

/// As [`any_rules`], but for gravity, which the line patterns do not serve.
pub fn any_placed_rules(most: usize) -> impl Strategy<Value = Rules> {
    any_rules(most).prop_filter("stones fall", |rules| !rules.drops())
}

/// Gravity on any board with sides up to `most`, and mostly with k = 4.
pub fn any_gravity(most: usize) -> impl Strategy<Value = Rules> {
    (1..=most, 1..=most, prop_oneof![Just(4), 1..=6usize])
        .prop_map(|(rows, cols, k)| gravity(rows, cols, k.min(rows.max(cols))))
}

pub fn gravity(rows: usize, cols: usize, k: usize) -> Rules {
    Rules::new(rows, cols, k, Rule::Gravity).unwrap()
}

pub fn freestyle(rows: usize, cols: usize, k: usize) -> Rules {
    Rules::new(rows, cols, k, Rule::Freestyle).unwrap()
}

/// The position after space-separated moves.
pub fn after(rules: Rules, moves: &str) -> Position {
    let mut position = Position::new(rules);
    for cell in moves.split_whitespace() {
        position.play(cell.parse().unwrap()).unwrap();
    }
    position
}

/// A finished game of random moves.
pub fn random_game(rules: Rules, seed: u64) -> Position {
    let mut position = Position::new(rules);
    let mut stream = Stream::new(seed);
    while position.outcome().is_none() {
        position.play(position.random_move(&mut stream)).unwrap();
    }
    position
}

/// Follows each of `side`'s `choices` and every reply, asserts that `side` loses no game, and counts them.
pub fn games_never_lost(
    position: &mut Position,
    side: Side,
    choices: &mut dyn FnMut(&Position) -> Vec<Cell>,
) -> u64 {
    if let Some(outcome) = position.outcome() {
        assert_ne!(outcome.winner(), Some(!side), "{:?}", position.moves());
        return 1;
    }
    let cells =
        if position.to_move() == side { choices(position) } else { position.playable_cells().collect() };
    let games = cells.into_iter().map(|cell| {
        position.play(cell).unwrap();
        let games = games_never_lost(position, side, choices);
        position.undo();
        games
    });
    games.sum()
}

/// A random game in which nobody ever has a win in one, until `room` cells are left.
pub fn quiet_position(rules: Rules, room: usize, seed: u64) -> Option<Position> {
    let mut position = Position::new(rules);
    let mut stream = Stream::new(seed);
    for _ in 0..2000 {
        if position.empty_cells().len() <= room {
            return Some(position);
        }
        position.play(position.random_move(&mut stream)).unwrap();
        if position.outcome().is_some()
            || Side::BOTH.iter().any(|&side| !position.winning_cells(side).is_empty())
        {
            (0..=stream.below(2)).for_each(|_| _ = position.undo());
        }
    }
    None
}

/// Whether a stone of `side` on `cell` wins, among the stones that `stone` tells of.
pub fn wins(rules: Rules, stone: impl Fn(Cell) -> Option<Side>, side: Side, cell: Cell) -> bool {
    [(0, 1), (1, 0), (1, 1), (1, -1)].into_iter().any(|(down, right): (isize, isize)| {
        let at = |steps: isize| {
            let row = cell.row().checked_add_signed(steps * down)?;
            stone(Cell::new(row, cell.col().checked_add_signed(steps * right)?)?)
        };
        let end =
            |sign: isize| (1..).map(|steps| steps * sign).find(|&steps| at(steps) != Some(side)).unwrap();
        let length = (end(1) - end(-1) - 1) as usize;
        match (rules.rule(), side) {
            (Rule::Freestyle | Rule::Gravity, _) | (Rule::Renju, Side::White) => length >= rules.k(),
            (Rule::Caro, _) => length == rules.k() && [at(end(1)), at(end(-1))] != [Some(!side); 2],
            _ => length == rules.k(),
        }
    })
}

/// Whether renju forbids black the empty `cell`, straight from the definitions.
pub fn is_foul(rules: Rules, stones: &HashMap<Cell, Side>, cell: Cell) -> bool {
    let wins_at = |stones: &HashMap<Cell, Side>, cell| {
        wins(rules, |cell| stones.get(&cell).copied(), Side::Black, cell)
    };
    if wins_at(stones, cell) {
        return false;
    }
    let mut stones = stones.clone();
    stones.insert(cell, Side::Black);
    let mut overline = false;
    let mut fours = 0;
    let mut threes = 0;
    for (down, right) in [(0, 1), (1, 0), (1, 1), (1, -1)] {
        // Places are steps along the line from `cell`.
        let at = |place: isize| {
            let (row, col) =
                (cell.row().checked_add_signed(place * down)?, cell.col().checked_add_signed(place * right)?);
            Cell::new(row, col).filter(|&cell| rules.contains(cell))
        };
        let is_empty = |place| at(place).is_some_and(|cell| !stones.contains_key(&cell));
        // The run through `cell`, with black stones on the `added` places too.
        let run = |added: &[isize]| {
            let is_black = |place: isize| {
                added.contains(&place)
                    || at(place).is_some_and(|cell| stones.get(&cell) == Some(&Side::Black))
            };
            let reach = |sign: isize| (1..).take_while(|steps| is_black(sign * steps)).count() as isize;
            -reach(-1)..reach(1) + 1
        };
        let makes_five =
            |added: &[isize]| added.iter().all(|&place| is_empty(place)) && run(added).len() == 5;
        overline |= run(&[]).len() > 5;
        let four = |place: isize| Vec::from_iter(run(&[place]).filter(|&other| other != place));
        fours += BTreeSet::from_iter((-4..=4).filter(|&place| makes_five(&[place])).map(four)).len();
        threes += usize::from((-3..=3).any(|place| {
            let four = run(&[place]);
            let is_straight = four.len() == 4
                && four.contains(&place)
                && makes_five(&[place, four.start - 1])
                && makes_five(&[place, four.end]);
            is_straight
                && at(place).is_some_and(|next| !wins_at(&stones, next) && !is_foul(rules, &stones, next))
        }));
    }
    overline || fours >= 2 || threes >= 2
}
