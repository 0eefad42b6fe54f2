//! `review`, and the part of it that `play` offers.

use crate::harness::{Sandbox, assert_has};

#[test]
fn it_says_why_each_agent_lost_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3 -a perfect,random --openings random:2 -g 40 --seed 1 --no-report -o run");
    let out = sandbox.ok("review run -j 1 -o one").out;
    sandbox.ok("review run -j 3 -o three");
    sandbox.assert_same("one", "three", &["review.csv", "turning_points.csv", "report.html"]);
    let [perfect, random] = ["perfect", "random"].map(|agent| sandbox.row("one/review.csv", agent));
    assert_eq!(
        (perfect.number("blunders"), perfect.number("losses")),
        (0.0, perfect.number("lost_from_opening"))
    );
    let turns = sandbox.rows("one/turning_points.csv");
    let lost_by_a_move = turns.iter().filter(|row| row.text("lost_the_game") == "true").count() as f64;
    assert_eq!(random.number("lost_from_opening") + lost_by_a_move, random.number("losses"));
    assert!(lost_by_a_move > 0.0 && random.number("lost_from_opening") > 0.0);
    assert_has(&out, &format!("random lost {} of its 40 games: ", random.text("losses")));
    assert_has(&out, "The solver proved the value of every move.");
}

#[test]
fn it_takes_one_agents_first_games_and_replaces_nothing_unasked() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 9 -a random,pattern,mcts:sims=9 -g 4 --seed 1 -o run");
    let review = "review run --agent pattern --games 3 --nodes 200";
    let json: serde_json::Value = sandbox.ok(&format!("{review} --json -o out")).out.parse().unwrap();
    assert_eq!((json["review"].as_array().unwrap().len(), &json["review"][0]["games"]), (1, &3.into()));
    let before = sandbox.snapshot("run");
    assert_has(&sandbox.refused(&format!("{review} -o out")), "add --force");
    assert_has(&sandbox.refused(&format!("{review} -o run --force")), "choose another --out");
    assert_has(&sandbox.refused("review run --agent patern"), "did you mean \"pattern\"?");
    assert_has(&sandbox.refused("review run/winrates.csv"), "moves");
    assert_has(&sandbox.refused("report run -o out"), "holds a review");
    assert_eq!(sandbox.snapshot("run"), before);
}

#[test]
fn a_part_of_an_archive_keeps_its_games_places_and_its_warnings() {
    let sandbox = Sandbox::new();
    let game =
        |black| format!("(;GM[4]SZ[3]KR[3]RU[odd]PB[{black}]PW[w]RE[W+];B[bb];W[ba];B[aa];W[ca];B[cc])\n");
    sandbox.write("games.sgf", game("a") + &game("b").replace("PW[w]", "PW[x]") + &game("c"));
    let ran = sandbox.ok("review games.sgf --agent x --games 1 -o out");
    assert_has(&ran.err, "odd");
    assert_has(
        &ran.err,
        "contradict the recorded result in 1 game, so they decide; the first is at games.sgf:2",
    );
    let rows = sandbox.rows("out/turning_points.csv");
    assert_eq!(["game", "file", "line"].map(|column| rows[0].text(column)), ["2", "games.sgf", "2"]);
}

#[test]
fn play_starts_from_a_position_and_explains_its_hints_and_a_loss() {
    let session = |flags: &str, typed: &str| {
        Sandbox::new().typing(&format!("play -n 3 {flags}"), typed.replace('|', "\n")).out
    };
    assert_has(
        &session("--moves 'a1 a2 b1 b2'", "hint|undo|"),
        "Hint: try c1: it wins.\nYour move (X): undo\nThere is nothing",
    );
    assert_has(&session("--moves 'a1 a2 b1'", "hint|"), "Hint: try c1: it blocks a win.");
    let lost = session("-a human --moves b2", "b1|a1|c3|a3|a2|c1|why|");
    assert_has(&lost, "Type why to see where the game turned.");
    assert_has(&lost, "It turned at move 2, when O's b1 turned a draw into a loss. Better was a1.");
    let engine = format!("mine={} engine perfect", shell_words::quote(env!("CARGO_BIN_EXE_kinarow")));
    let against =
        session(&format!("--engine {} --moves 'a1 a2 b1' --side black", shell_words::quote(&engine)), "");
    assert_has(&against, "mine plays ");
    assert_has(&Sandbox::new().refused("play -n 3 --moves 'a1 a2 b1 b2 c1'"), "the game is over");
}
