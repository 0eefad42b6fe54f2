use std::collections::{HashMap, HashSet};

use proptest::prelude::*;

use super::naive::{self, after, any_rules, freestyle, random_game, seeded};
use super::*;

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn judging_equals_the_naive_grid(rules in any_rules(32), seed: u64) {
        let mut position = Position::new(rules);
        let mut stones = HashMap::new();
        for &cell in random_game(rules, seed).moves() {
            let side = position.to_move();
            let wins = |side| naive::wins(rules, |cell| stones.get(&cell).copied(), side, cell);
            prop_assert_eq!(position.would_win(!side, cell), wins(!side));
            let expected = if wins(side) {
                Some(Outcome::line(side))
            } else if (rules.rule(), side) == (Rule::Renju, Side::Black) && naive::is_foul(rules, &stones, cell) {
                Some(Outcome::forfeit(side, Reason::Forbidden))
            } else {
                (stones.len() + 1 == rules.area()).then_some(Outcome::FULL)
            };
            position.play(cell).unwrap();
            stones.insert(cell, side);
            prop_assert_eq!(position.outcome(), expected);
        }
    }

    #[test]
    fn undo_restores_everything(rules in any_rules(32), seed: u64, keep in 0..60usize) {
        let mut position = random_game(rules, seed);
        while position.moves().len() > keep {
            position.undo();
        }
        let mut fresh = Position::new(rules);
        position.moves().iter().for_each(|&cell| fresh.play(cell).unwrap());
        prop_assert_eq!(position.grid(), fresh.grid());
        prop_assert_eq!(position.empty_cells(), fresh.empty_cells());
        prop_assert_eq!(position.outcome(), fresh.outcome());
    }

    #[test]
    fn near_cells_are_within_two_steps_along_a_line(rules in any_rules(32), seed: u64, keep in 1..12usize) {
        let mut position = random_game(rules, seed);
        while position.moves().len() > keep {
            position.undo();
        }
        let is_near = |cell: &Cell| position.stone(*cell).is_none() && position.moves().iter().any(|stone| {
            let down = stone.row().abs_diff(cell.row());
            let across = stone.col().abs_diff(cell.col());
            down.max(across) <= 2 && (down == across || down == 0 || across == 0)
        });
        let mut near = Vec::new();
        position.grid().for_each_near(|cell| near.push(cell));
        prop_assert_eq!(near, rules.cells().filter(is_near).collect::<Vec<_>>());
    }
}

/// Random games seldom make a fork, so this crowds black's stones together.
#[test]
fn fouls_equal_the_naive_judge_on_crowded_boards() {
    let mut fouls = 0;
    for (mut stream, (rows, cols)) in
        (0..600).map(Stream::new).zip([(8, 9), (8, 9), (5, 32), (32, 5)].into_iter().cycle())
    {
        let rules = Rules::new(rows, cols, 5, Rule::Renju).unwrap();
        let mut grid = Grid::new(rules);
        let mut stones = HashMap::new();
        for cell in rules.cells() {
            let side = [(0.3, Side::Black), (0.08, Side::White)]
                .into_iter()
                .find(|&(share, _)| stream.chance(share));
            if let Some((_, side)) = side.filter(|&(_, side)| !grid.wins(side, cell)) {
                grid.place(side, cell);
                stones.insert(cell, side);
            }
        }
        let mut forbidden = Vec::new();
        for cell in rules.cells().filter(|cell| !stones.contains_key(cell)) {
            let expected = naive::is_foul(rules, &stones, cell);
            assert_eq!(grid.forbids(Side::Black, cell), expected, "{cell} among {stones:?}");
            forbidden.extend(expected.then_some(cell));
        }
        fouls += forbidden.len();
        forbidden.retain(|_| grid.to_move() == Side::Black);
        assert_eq!(Vec::from_iter(grid.fouls().cells()), forbidden, "among {stones:?}");
    }
    assert!(fouls > 1000, "{fouls}");
}

/// Random games seldom make long lines, so this lays a line against every edge of every board.
#[test]
fn lines_of_every_length_win_at_the_edges_of_every_board() {
    for (rows, cols) in (1..=32).flat_map(|rows| (1..=32).map(move |cols| (rows, cols))) {
        for rules in (1..=rows.max(cols)).map(|k| freestyle(rows, cols, k)) {
            for (top, left) in [(true, true), (true, false), (false, true), (false, false)] {
                for (down, across) in [(0, 1), (1, 0), (1, 1)] {
                    let from_edge =
                        |near, side: usize, by| if near { Some(by) } else { (side - 1).checked_sub(by) };
                    let at = |i: usize| {
                        Cell::new(from_edge(top, rows, i * down)?, from_edge(left, cols, i * across)?)
                    };
                    let mut grid = Grid::new(rules);
                    for (i, cell) in
                        (0..rules.k()).map_while(at).take_while(|&cell| rules.contains(cell)).enumerate()
                    {
                        assert_eq!(grid.wins(Side::White, cell), i + 1 == rules.k(), "{rules} {cell}");
                        grid.place(Side::White, cell);
                    }
                }
            }
        }
    }
}

#[test]
fn a_line_on_the_last_cell_is_a_win_and_a_full_board_a_draw() {
    let rules = freestyle(3, 3, 3);
    assert_eq!(after(rules, "a1 b1 c1 a2 b2 c2 b3 a3 c3").outcome(), Some(Outcome::line(Side::Black)));
    assert_eq!(after(rules, "a1 b1 c1 b2 a2 c2 b3 a3 c3").outcome(), Some(Outcome::FULL));
}

#[test]
fn illegal_moves_are_told_apart_and_change_nothing() {
    let cell = |text: &str| text.parse().unwrap();
    let mut position = after(freestyle(3, 3, 2), "a1 c3");
    assert_eq!(position.play(cell("a1")), Err(MoveError::Occupied(cell("a1"))));
    assert_eq!(position.play(cell("d1")), Err(MoveError::OffBoard(cell("d1"))));
    position.play(cell("a2")).unwrap();
    assert_eq!(position.play(cell("c1")), Err(MoveError::GameOver(cell("c1"))));
    assert_eq!(position.moves().len(), 3);
}

#[test]
fn under_gravity_a_stone_needs_one_under_it() {
    let cell = |text: &str| text.parse().unwrap();
    let mut position = after(naive::gravity(2, 4, 2), "a2 a1 c2");
    assert_eq!(position.legal_moves(), ["b2", "c1", "d2"].map(cell));
    assert_eq!(position.play(cell("b1")), Err(MoveError::Unsupported(cell("b1"))));
    assert_eq!(position.play(cell("c2")), Err(MoveError::Occupied(cell("c2"))));
    assert_eq!(position.play(cell("a1")).unwrap_err().to_string(), "column 1 (a) is full");
    assert!(position.would_win(Side::White, cell("b2")) && !position.would_win(Side::White, cell("b1")));
}

/// The counts are OEIS A212693's.
#[test]
fn connect_four_has_the_known_positions_at_each_ply() {
    fn visit(position: &mut Position, seen: &mut HashSet<u64>, counts: &mut [(u32, u32)]) {
        if let Some((count, later)) = counts.split_first_mut().filter(|_| seen.insert(position.key())) {
            *count = (count.0 + 1, count.1 + u32::from(position.outcome().is_some()));
            for cell in position.legal_moves().into_iter().filter(|_| !later.is_empty()).collect::<Vec<_>>() {
                position.play(cell).unwrap();
                visit(position, seen, later);
                position.undo();
            }
        }
    }
    let mut counts = [(0, 0); 11];
    visit(&mut Position::new(naive::gravity(6, 7, 4)), &mut HashSet::new(), &mut counts);
    let all = [1, 7, 49, 238, 1120, 4263, 16_422, 54_859, 184_275, 558_186, 1_662_623];
    assert_eq!(counts.map(|(all, _)| all), all);
    assert_eq!(counts.map(|(_, finished)| finished), [0, 0, 0, 0, 0, 0, 0, 728, 1892, 19_412, 44_225]);
}

#[test]
fn the_key_ignores_order_but_not_colour_or_rules() {
    let key = |k, moves| after(freestyle(9, 9, k), moves).key();
    assert_eq!(key(5, "a1 b2 c3 d4"), key(5, "c3 d4 a1 b2"));
    assert_ne!(key(5, "a1 b2"), key(5, "b2 a1"));
    assert_ne!(key(5, "a1 b2"), key(4, "a1 b2"));
}

/// Judges a stone on the `*` of a row drawn with `x` for the mover and `o` for the opponent.
fn row_wins(rule: Rule, side: Side, row: &str) -> bool {
    let mut grid = Grid::new(Rules::new(1, row.len(), 5, rule).unwrap());
    for (col, mark) in row.chars().enumerate().filter(|(_, mark)| "xo".contains(*mark)) {
        grid.place(if mark == 'x' { side } else { !side }, Cell::at(0, col));
    }
    grid.wins(side, Cell::at(0, row.find('*').unwrap()))
}

#[test]
fn each_rule_has_its_own_winning_runs() {
    // Freestyle, standard, renju (black), caro. Gravity is as freestyle.
    for (row, expected) in [
        (".xx*xx.", [true, true, true, true]),
        ("oxx*xxo", [true, true, true, false]),
        ("xx*xxo", [true, true, true, true]),
        ("o.xx*xxo", [true, true, true, true]),
        (".xx*xxx.", [true, false, false, false]),
        (".xx*x.x", [false, false, false, false]),
    ] {
        let wins = Rule::ALL.map(|rule| row_wins(rule, Side::Black, row));
        assert_eq!((&wins[..4], wins[4]), (&expected[..], expected[0]), "{row}");
    }
    assert!(row_wins(Rule::Renju, Side::White, ".xx*xxx."));
}
