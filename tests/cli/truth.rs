//! `solve`, `grade`, and the agents `perfect` and `mcts`.

use std::collections::HashMap;

use kinarow::{Position, Rule, Rules};
use serde_json::Value;

use crate::harness::{Ran, Sandbox, assert_has, data, rows};

fn solved(sandbox: &Sandbox, flags: &str) -> Value {
    // A slow proof outlasts the harness's guard against hangs, and `solve` has a time limit of its own.
    let ran: Ran = sandbox.command(&format!("solve --json {flags}")).output().unwrap().into();
    assert_eq!(ran.code, Some(0), "{flags}\n{}", ran.err);
    ran.out.parse().unwrap()
}

/// The boards of up to 64 cells that take seconds. 8×8 with k = 5 takes minutes.
const SLOW: [&str; 4] = ["4x8 -k 4", "4x9 -k 4", "4x10 -k 4", "8x8 -k 5"];

/// Checks the known values of either the slow boards or the others, and counts them.
fn prove_known_values(slow: bool) -> usize {
    let sandbox = Sandbox::new();
    let mut proved = 0;
    for row in
        rows(&data("mnk-values.csv")).iter().filter(|row| row.number("rows") * row.number("cols") <= 64.0)
    {
        let board = format!("{}x{} -k {}", row.text("rows"), row.text("cols"), row.text("k"));
        if SLOW.contains(&board.as_str()) == slow {
            assert_eq!(solved(&sandbox, &format!("-n {board}"))["value"], row.text("value"), "{board}");
            proved += 1;
        }
    }
    proved
}

#[test]
fn the_known_values_of_the_quick_boards_are_proved() {
    assert_eq!(prove_known_values(false), 26);
}

#[test]
#[ignore = "takes some minutes, in a release build"]
fn the_known_values_of_the_slow_boards_are_proved() {
    assert_eq!(prove_known_values(true), SLOW.len());
}

#[test]
fn solve_shows_every_move_and_admits_what_it_does_not_know() {
    let sandbox = Sandbox::new();
    let out = sandbox.ok("solve -n 3 --moves b2 --all").out;
    assert_has(
        &out,
        "white to move: a draw\nA best move: a1\n\n    a  b  c\n 1  =  -  =\n 2  - [X] -\n 3  =  -  =\n",
    );
    let values = &solved(&sandbox, "-n 3 --moves b2 --all")["values"];
    assert_eq!([&values["a1"], &values["b1"]], ["draw", "black"]);
    assert_eq!(solved(&sandbox, "-n 3 --moves 'a1 a2 b1 b2 c1'")["value"], "black");
    let unknown = solved(&sandbox, "-n 15 --time 50ms --memory 1MB");
    assert_eq!((&unknown["value"], &unknown["best"]), (&"unknown".into(), &Value::Null));
    // An open three on the largest board, under each rule.
    for rule in ["freestyle", "standard", "renju"] {
        let found = solved(&sandbox, &format!("-n 32 --rule {rule} --moves 'p16 a1 q16 a3 r16 a5'"));
        assert!(
            found["value"] == "black" && ["o16", "s16"].contains(&found["best"].as_str().unwrap()),
            "{found}"
        );
    }
    assert_has(&sandbox.refused("solve -n 3 --moves 'a1 a1'"), "a1 is already taken");
}

#[test]
fn perfect_never_loses_a_drawn_board_and_refuses_a_large_one() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3,4 -a perfect,random,pattern,minimax --gauntlet perfect -g 100 --seed 1 --no-report -o run");
    let ratings = sandbox.rows("run/winrates.csv");
    assert_eq!(
        ratings.iter().filter(|row| row.text("agent") == "perfect" && row.text("losses") == "0").count(),
        6
    );
    assert_has(&sandbox.refused("tournament -n 15 -a perfect"), "cannot be solved within 64 cells");
}

/// The value for the side to move. `chances` gains the share of bad moves in each position that has any.
fn enumerate(position: &mut Position, chances: &mut HashMap<u64, f64>) -> i8 {
    if let Some(outcome) = position.outcome() {
        return -i8::from(outcome.winner().is_some());
    }
    let mut values = Vec::new();
    for slot in 0..position.empty_cells().len() {
        position.play(position.empty_cells()[slot]).unwrap();
        values.push(-enumerate(position, chances));
        position.undo();
    }
    let best = *values.iter().max().unwrap();
    let bad = values.iter().filter(|&&value| value < best).count();
    chances.extend((bad > 0).then(|| (position.key(), bad as f64 / values.len() as f64)));
    best
}

#[test]
fn grades_on_tic_tac_toe_match_enumeration() {
    let sandbox = Sandbox::new();
    let mut chances = HashMap::new();
    enumerate(&mut Position::new(Rules::new(3, 3, 3, Rule::Freestyle).unwrap()), &mut chances);
    let grade = "grade -a perfect,minimax,random,pattern --positions 100k --seed 1";
    sandbox.ok(&format!("{grade} -j 1 -o one"));
    sandbox.ok(&format!("{grade} -j 3 -o three"));
    sandbox.assert_same(
        "one",
        "three",
        &["grades.csv", "grades_by_depth.csv", "mistakes.csv", "plots/grades-3x3-k3-freestyle.svg"],
    );
    assert_eq!(
        ["perfect", "minimax"].map(|agent| sandbox.row("one/grades.csv", agent).number("blunders")),
        [0.0; 2]
    );
    let random = sandbox.row("one/grades.csv", "random");
    let (mean, variance) =
        chances.values().fold((0.0, 0.0), |(mean, variance), p| (mean + p, variance + p * (1.0 - p)));
    assert_eq!(random.number("positions"), chances.len() as f64);
    assert!((random.number("blunders") - mean).abs() < 4.0 * f64::sqrt(variance), "{random:?} for {mean}");
    let worst = sandbox.row("one/mistakes.csv", "random");
    let value = |cell| {
        solved(&sandbox, &format!("-n 3 --moves '{} {}'", worst.text("position"), worst.text(cell)))["value"]
            .clone()
    };
    assert!(worst.text("blunder") == "win_to_loss" && value("played") != value("better"));
    assert_has(&sandbox.refused("grade -o one"), "add --force");
}

#[test]
fn on_gomoku_forced_wins_and_defences_tell_agents_apart() {
    let sandbox = Sandbox::new();
    let served = format!("served={} engine pattern", shell_words::quote(env!("CARGO_BIN_EXE_kinarow")));
    let agents = format!("-a random,expert:nodes=4k --engine {}", shell_words::quote(&served));
    sandbox.ok(&format!("grade -n 15 {agents} --positions 200 --seed 1 -o out"));
    let [random, served, expert] =
        ["random", "served", "expert:nodes=4k"].map(|agent| sandbox.row("out/grades.csv", agent));
    assert_eq!(
        ["positions", "missed_wins", "missed_blocks"].map(|column| served.text(column)),
        ["200", "0", "0"]
    );
    assert!(random.number("missed_wins") > 10.0 && random.number("missed_blocks") > 10.0);
    assert!(
        random.number("blunder_rate") > 0.75 && served.number("blunders") > 2.0 * expert.number("blunders")
    );

    let mut by_depth = sandbox.rows("out/grades_by_depth.csv");
    by_depth.retain(|row| row.text("agent") == "served");
    let tasks =
        Vec::from_iter(by_depth.iter().map(|row| format!("{}{}", &row.text("task")[..1], row.text("depth"))));
    assert_eq!(tasks.join(" "), "w1 w2 w3 w4 w5 d1 d2 d3 d4 d5");
    for column in ["positions", "blunders"] {
        assert_eq!(by_depth.iter().map(|row| row.number(column)).sum::<f64>(), served.number(column));
    }
    for worst in sandbox.rows("out/mistakes.csv").iter().filter(|row| row.text("agent") == "random").take(5) {
        let mover = worst.text("position").split(' ').count() % 2;
        let winner = |cell| {
            solved(&sandbox, &format!("-n 15 --moves '{} {}'", worst.text("position"), worst.text(cell)))["value"].clone()
        };
        assert_eq!(worst.text("blunder"), "win_to_loss");
        assert_eq!(
            [winner("better"), winner("played")],
            [mover, 1 - mover].map(|side| ["black", "white"][side])
        );
    }
}

#[test]
fn grade_ends_on_boards_with_hard_positions_or_none() {
    let sandbox = Sandbox::new();
    for (board, positions) in
        [("-n 6 -k 4", 20.0), ("-n 9 --rule renju", 20.0), ("-n 24 -k 12", 20.0), ("-n 2 -k 2", 0.0)]
    {
        sandbox.ok(&format!("grade {board} -a random --positions 20 --seed 1 -o out --force"));
        assert_eq!(sandbox.row("out/grades.csv", "random").number("positions"), positions, "{board}");
    }
}

#[test]
fn balanced_openings_on_a_small_board_are_drawn() {
    let sandbox = Sandbox::new();
    let draws = |revision: u32| {
        sandbox.write("run.toml", format!("openings = 'balanced:4'\nopenings_revision = {revision}"));
        sandbox.ok(
            "tournament --config run.toml -n 5x6 -k 4 -a random -g 12 --seed 1 --no-report -o run --force",
        );
        let games = sandbox.rows("run/games.csv");
        let openings = games
            .iter()
            .step_by(2)
            .map(|game| Vec::from_iter(game.text("moves").split(' ').take(4)).join(" "));
        openings
            .filter(|moves| solved(&sandbox, &format!("-n 5x6 -k 4 --moves '{moves}'"))["value"] == "draw")
            .count()
    };
    assert!(draws(2) == 6 && draws(1) < 6);
}

#[test]
fn mcts_grows_stronger_with_simulations() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 6 -k 4 -a random,mcts:sims=20/200/2k -g 40 --seed 1 --no-report -o run");
    let order: Vec<String> =
        sandbox.rows("run/ratings.csv").iter().map(|row| row.text("agent").to_owned()).collect();
    assert_eq!(order, ["mcts:sims=2k", "mcts:sims=200", "mcts:sims=20", "random"]);
}
