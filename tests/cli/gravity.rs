//! Connect Four, through each command.

use serde_json::Value;

use crate::harness::{REPEATABLE, Sandbox, assert_has, data, public, rows};

fn solved(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.ok(&format!("solve --rule gravity --json --score {flags}")).out.parse().unwrap()
}

/// Checks the value and the length of a perfect game on the known boards with so many cells, and counts them.
fn prove_boards(cells: impl Fn(f64) -> bool) -> usize {
    let sandbox = Sandbox::new();
    let mut known = rows(&data("connect-four-values.csv"));
    known.retain(|row| cells(row.number("rows") * row.number("cols")));
    for row in &known {
        let found = solved(&sandbox, &format!("-n {}x{}", row.text("rows"), row.text("cols")));
        let spare = (row.number("rows") * row.number("cols") + 2.0 - row.number("last_ply")) as i64 / 2;
        let score =
            spare * (i64::from(row.text("value") == "black") - i64::from(row.text("value") == "white"));
        assert_eq!((&found["value"], &found["score"]), (&row.text("value").into(), &score.into()), "{row:?}");
    }
    known.len()
}

#[test]
fn the_known_values_of_the_quick_boards_are_proved() {
    assert_eq!(prove_boards(|cells| cells <= 28.0), 8);
}

#[test]
#[ignore = "takes a minute, in a release build"]
fn the_known_values_of_the_slow_boards_are_proved() {
    assert_eq!(prove_boards(|cells| (29.0..=36.0).contains(&cells) || cells == 42.0), 11);
}

#[test]
#[ignore = "reads other people's files"]
fn pons_scores_are_right() {
    let sandbox = Sandbox::new();
    for (set, count) in [("L3_R1", 60), ("L2_R1", 60), ("L2_R2", 60), ("L1_R1", 60), ("L1_R2", 10)] {
        let text = std::fs::read_to_string(public(&format!("connect-four/Test_{set}"))).unwrap();
        for (moves, score) in text.lines().take(count).map(|line| line.split_once(' ').unwrap()) {
            assert_eq!(solved(&sandbox, &format!("--moves {moves}"))["score"].to_string(), score, "{moves}");
        }
    }
}

#[test]
fn a_file_of_scored_positions_is_a_book_and_records_and_is_graded_by_every_moves_value() {
    let sandbox = Sandbox::new();
    // A win, a draw, a loss and a win in one. The last score is wrong, which must not matter.
    let lines = ["54754571426744623 1", "27214671133226111223 0", "44553 -18", "445566 0"];
    sandbox.write("scored.txt", &(lines.join("\r\n") + "\r\n"));
    let judged = sandbox.ok("judge --rule gravity --json scored.txt").out;
    let plies = |line: &str| line.parse::<Value>().unwrap()["moves"].as_str().unwrap().split(' ').count();
    assert_eq!(Vec::from_iter(judged.lines().map(plies)), [17, 20, 5, 6]);
    sandbox.ok("tournament --rule gravity --openings scored.txt -a random -g 2 --no-report -o run");

    let agents = "perfect,random,random:name=b,random:name=c";
    let graded = sandbox
        .ok(&format!("grade --rule gravity --from scored.txt -a {agents} --seed 1 --json -o graded"))
        .out;
    let graded: Value = graded.parse().unwrap();
    let grades = graded["grades"].as_array().unwrap();
    assert!(grades.iter().all(|row| row["positions"] == 4) && grades[0]["blunders"] == 0);
    let blunders =
        Vec::from_iter(graded["mistakes"].as_array().unwrap().iter().filter(|row| row["blunder"] != ""));
    assert!(blunders.len() > 3);
    for row in blunders {
        let found = solved(
            &sandbox,
            &format!("--all --moves {}", row["position"].as_str().unwrap().replace(' ', "")),
        );
        let [played, better] =
            ["played", "better"].map(|column| &found["values"][row[column].as_str().unwrap()]);
        assert!(*better == found["value"] && played != better, "{row}");
    }
    assert_has(&sandbox.refused("grade --from scored.txt"), "--rule gravity");

    sandbox.write("gomoku.txt", "h8 a1 i8 c1 j8 e1\nh8\nh8\n");
    let partly = sandbox.ok("grade -n 15 --from gomoku.txt -a minimax -o large");
    assert_has(&partly.err, "left out 1 position with no forced win");
    assert_has(&partly.out, "1 position with a forced win");
}

#[test]
fn solve_scores_each_column() {
    let sandbox = Sandbox::new();
    // Black has three on the floor, with both ends open.
    let found = solved(&sandbox, "--moves 44553 --all");
    assert_eq!((&found["score"], &found["scores"]["b6"]), (&(-18).into(), &(-18).into()));
    assert_eq!(found["values"].as_object().unwrap().len(), 7);
    assert_has(&sandbox.ok("solve --rule gravity --moves 4455").out, "A best move: c6 (column 3)");
    assert_has(&sandbox.ok("solve --rule gravity --moves 445566 --all --score").out, "2: 17, 3: 18, 4: 17");
    assert_has(&sandbox.refused("solve -n 3 --score"), "only gravity has scores");
}

#[test]
fn columns_are_read_wherever_moves_are() {
    let sandbox = Sandbox::new();
    sandbox.write("games.txt", "# two games\r\n4453\r\n1 2 1 2 1 2 1\r\n");
    sandbox.write("games.csv", "rule,black,white,result,moves\ngravity,a,b,black,1212121\n");
    let judged = sandbox.ok("judge --rule gravity --json --moves 4453 games.txt games.csv").out;
    let moves = judged.lines().map(|line| line.parse::<Value>().unwrap()["moves"].clone());
    let [short, won] = ["d6 d5 e6 c6", "a6 b6 a5 b5 a4 b4 a3"];
    assert_eq!(Vec::from_iter(moves), [short, short, won, won]);
    sandbox.write("book.txt", "4453\n");
    sandbox.ok("tournament --rule gravity --openings book.txt -a random -g 2 --no-report -o run");
    assert!(sandbox.rows("run/games.csv")[0].text("moves").starts_with(short));
    for (flags, cause) in [
        ("--rule gravity --moves 4444444", "move 7: column 4 (d) is full"),
        ("--rule gravity --moves 408", "'0' is not a column: use 1 to 7"),
        ("--rule gravity --moves '6146 18'", "give only the columns"),
        ("--rule gravity --moves d5", "d5 has no stone under it"),
        ("--rule gravity -n 6x10 --moves 44", "more than 9 columns"),
        ("--moves 4453", "--rule gravity"),
    ] {
        assert_has(&sandbox.refused(&format!("judge {flags}")), cause);
        assert_has(&sandbox.refused(&format!("solve {flags}")), cause);
    }
}

#[test]
fn a_tournament_has_varied_games_and_a_ladder() {
    let sandbox = Sandbox::new();
    let run = "tournament --rule gravity -a random,pattern,minimax:depth=2,expert:nodes=1k -g 40 --seed 1 --no-report";
    assert_has(&sandbox.ok(&format!("{run} -j 1 -o one")).out, "6x7 k=4 gravity");
    sandbox.ok(&format!("{run} -j 3 -o three"));
    sandbox.assert_same("one", "three", &REPEATABLE);
    let order =
        Vec::from_iter(sandbox.rows("one/ratings.csv").iter().map(|row| row.text("agent").to_owned()));
    assert_eq!(order, ["expert:nodes=1k", "minimax:depth=2", "pattern", "random"]);
    assert!(sandbox.rows("one/winrates.csv").iter().all(|row| row.number("distinct_games") > 36.0));
    let plan = sandbox.ok("tournament --rule gravity,renju -a perfect --dry-run -n 5 -k 3").out;
    assert_has(&plan, "5x5 k=3 gravity");
    let plan = sandbox.ok("tournament --rule gravity,renju -a random --dry-run").out;
    ["15x15 k=5 renju", "6x7 k=4 gravity"].iter().for_each(|board| assert_has(&plan, board));
    assert_has(&sandbox.ok("tournament --rule gravity -a perfect --dry-run").err, "perfect takes seconds");
}

#[test]
fn samples_are_only_mirrored() {
    let sandbox = Sandbox::new();
    sandbox.write("game.txt", "1212121");
    sandbox.ok("export game.txt --rule gravity --format samples --symmetries -o samples.csv");
    let samples = sandbox.read("samples.csv");
    let last = Vec::from_iter(
        samples.lines().filter(|line| line.contains(",1,6,")).map(|line| line.rsplit(',').nth(1)),
    );
    assert_eq!(last, [Some("a3"), Some("g3")]);
}

#[test]
fn grades_fall_up_the_ladder() {
    let sandbox = Sandbox::new();
    sandbox.ok("grade --rule gravity -n 5 -a random,pattern,perfect --positions 100 --seed 1 -o out");
    let blunders = Vec::from_iter(sandbox.rows("out/grades.csv").iter().map(|row| row.number("blunders")));
    assert!(blunders[0] > blunders[1] && blunders[2] == 0.0, "{blunders:?}");
}

#[test]
fn play_takes_a_column() {
    let out = Sandbox::new().typing("play --rule gravity -a human", "1\nb\n1\n2\n9\n1\n2\na3\nn\n").out;
    assert_has(&out, "\"9\" is not a column");
    assert_has(&out, " 6 *X* O  .  .  .  .  .\n    1  2  3  4  5  6  7\n\nBlack wins by a line.");
}

#[cfg(unix)]
#[test]
fn only_an_engine_with_the_extension_plays_it() {
    let sandbox = Sandbox::new();
    let engine = |command: String| shell_words::quote(&format!("mine={command}")).into_owned();
    let served = engine(format!("{} engine pattern", shell_words::quote(env!("CARGO_BIN_EXE_kinarow"))));
    sandbox.ok(&format!(
        "tournament --rule gravity --engine {served} -a random -g 10 --seed 1 --no-report -o run"
    ));
    assert_eq!(sandbox.row("run/winrates.csv", "mine").text("wins"), "10");
    let plain = engine(format!("sh {}", crate::harness::quoted(&data("mock-engine.sh"))));
    let refusal = sandbox.refused(&format!("tournament --rule gravity --engine {plain} -a random -o other"));
    assert_has(&refusal, "the Gomocup protocol has no gravity");
    assert!(!sandbox.path("other").exists());
}
