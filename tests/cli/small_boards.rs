//! Counts and odds that plain enumeration gives for small boards.

use std::collections::HashMap;

use kinarow::{Position, Rules};

use crate::harness::{Row, Sandbox, data, rows};

/// The complete games from here. `known` gains an entry for each position reached.
fn count_games(position: &mut Position, known: &mut HashMap<u64, u64>) -> u64 {
    if let Some(&games) = known.get(&position.key()) {
        return games;
    }
    let mut games = u64::from(position.outcome().is_some());
    for slot in (0..position.empty_cells().len()).take(if games == 0 { usize::MAX } else { 0 }) {
        position.play(position.empty_cells()[slot]).unwrap();
        games += count_games(position, known);
        position.undo();
    }
    known.insert(position.key(), games);
    games
}

fn check_counts(wanted: impl Fn(&Row) -> bool) -> usize {
    let check = |row: Row| {
        let [rows, cols, k] = ["rows", "cols", "k"].map(|column| row.number(column) as usize);
        let rules = Rules::new(rows, cols, k, row.text("rule").parse().unwrap()).unwrap();
        let mut known = HashMap::new();
        let games = count_games(&mut Position::new(rules), &mut known);
        assert_eq!(
            [known.len() as f64, games as f64],
            [row.number("positions"), row.number("games")],
            "{rules}"
        );
    };
    rows(&data("small-boards.csv")).into_iter().filter(wanted).map(check).count()
}

#[test]
fn positions_and_games_of_the_smaller_boards() {
    assert_eq!(check_counts(|row| row.number("positions") < 1e6), 8);
}

#[test]
#[ignore = "takes half a minute"]
fn positions_and_games_of_the_larger_boards() {
    assert_eq!(check_counts(|row| row.number("positions") >= 1e6), 4);
}

#[test]
fn random_play_has_the_exact_odds() {
    const GAMES: f64 = 100_000.0;
    let sandbox = Sandbox::new();
    for expected in rows(&data("small-boards.csv")) {
        let [rows, cols, k, rule] = ["rows", "cols", "k", "rule"].map(|column| expected.text(column));
        sandbox.ok(&format!("tournament -n {rows}x{cols} -k {k} --rule {rule} -a random -g {GAMES} --seed 1 --no-games --force -o run"));
        let found = &sandbox.rows("run/boards.csv")[0];
        for (count, odds) in
            [("black_wins", "random_black"), ("white_wins", "random_white"), ("draws", "random_draw")]
        {
            let share = found.number(count) / GAMES;
            let odds = expected.number(odds);
            assert!(
                (share - odds).abs() <= 4.0 * (odds * (1.0 - odds) / GAMES).sqrt(),
                "{count} {share} for {expected:?}"
            );
        }
        assert!((found.number("mean_plies") - expected.number("random_plies")).abs() < 0.03, "{found:?}");
    }
}
