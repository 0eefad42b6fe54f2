//! `kinarow analyse`

use serde_json::Value;

use crate::harness::{Sandbox, assert_has, public, quoted};

fn objects(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    sandbox.ok(&format!("analyse {flags} --json")).out.lines().map(|line| line.parse().unwrap()).collect()
}

fn moves(flags: &str) -> Vec<Value> {
    objects(&Sandbox::new(), flags)[0]["moves"].as_array().unwrap().clone()
}

#[test]
fn the_solver_ranks_every_move_by_its_value() {
    let ranked = moves("--size 3 --moves b2 --agent perfect --top 20");
    let scores = Vec::from_iter(ranked.iter().map(|one| one["score"].as_f64().unwrap()));
    assert_eq!(scores, [0.5, 0.5, 0.5, 0.5, 0.0, 0.0, 0.0, 0.0]);
    assert!(ranked.iter().all(|one| one["proved"] == true && one["line"][0] == one["move"]));
    assert_eq!(ranked[0]["line"].as_array().unwrap().len(), 8);
}

#[test]
fn expert_draws_its_moves_on_the_board_and_plays_out_a_win() {
    let ran = Sandbox::new().ok("analyze --size 9 --moves 'c5 a1 d5 a9 e5 i1' --top 2");
    for part in ["black to move, by expert", " X  X  X ", " A ", " B ", "win"] {
        assert_has(&ran.out, part);
    }
    let ranked = moves("--size 9 --moves 'c5 a1 d5 a9 e5 i1'");
    assert!(ranked[0]["proved"] == true && ranked[0]["line"].as_array().unwrap().len() == 3);
}

#[test]
fn a_forced_block_is_the_only_move_and_has_a_score() {
    for (flags, block) in [("--moves 'h8 g8 i8 a1 j8 a15 k8'", "l8"), ("--rule gravity --moves 41414", "d3")]
    {
        let ranked = moves(flags);
        assert!(
            ranked.len() == 1 && ranked[0]["move"] == block && ranked[0]["depth"].as_u64() > Some(1),
            "{ranked:?}"
        );
    }
}

#[test]
fn every_position_of_a_run_gets_different_moves_in_order_with_legal_lines() {
    let sandbox = Sandbox::new();
    for board in ["-n 7 --rule freestyle,standard,renju,caro", "--rule gravity", "-n 4 -k 3"] {
        sandbox.ok(&format!(
            "tournament {board} -a pattern:noise=0.3,pattern -g 4 --seed 1 --no-report -o run --force"
        ));
        for (out, threads) in [("one", 1), ("three", 3)] {
            sandbox.ok(&format!("analyse run -a expert:nodes=500 --top 4 -j {threads} -o {out} --force"));
        }
        sandbox.assert_same("one", "three", &["analysis.csv"]);
        let rows = sandbox.rows("one/analysis.csv");
        let positions = Vec::from_iter(rows.chunk_by(|_, next| next.text("rank") != "1"));
        let plies = sandbox
            .rows("run/games.csv")
            .iter()
            .map(|game| game.number("plies") - game.number("opening_plies"))
            .sum::<f64>();
        assert_eq!(positions.len() as f64, plies);
        for ranked in positions {
            assert!(
                ranked.is_sorted_by(|one, next| one.number("score") >= next.number("score")),
                "{ranked:?}"
            );
            assert!(
                ranked.iter().all(|row| ranked
                    .iter()
                    .filter(|other| other.text("move") == row.text("move"))
                    .count()
                    == 1)
            );
        }
        let game = |row: &crate::harness::Row| {
            let board = ["rows", "cols", "k", "rule"].map(|column| row.text(column)).join(",");
            let winner = ["black", "white"][(row.text("position").split_whitespace().count()
                + usize::from(row.number("score") == 0.0))
                % 2];
            format!("{board},a,b,{winner},{} {}\n", row.text("position"), row.text("line"))
        };
        let decided = rows.iter().filter(|row| row.text("proved") == "true" && row.number("score") != 0.5);
        sandbox.write(
            "lines.csv",
            "rows,cols,k,rule,black,white,result,moves\n".to_owned() + &String::from_iter(decided.map(game)),
        );
        sandbox.ok("judge lines.csv");
    }
}

#[test]
fn any_other_agent_gives_one_move_and_a_file_keeps_its_repeats() {
    let sandbox = Sandbox::new();
    sandbox.write("positions.txt", "h8\n# a comment\nh8 i9\nh8\n");
    let found = objects(&sandbox, "positions.txt --agent minimax --top 3");
    assert_eq!(Vec::from_iter(found.iter().map(|one| &one["position"])), ["h8", "h8 i9", "h8"]);
    assert!(
        found
            .iter()
            .all(|one| one["moves"].as_array().unwrap().len() == 1 && one["moves"][0]["score"].is_f64())
    );
    assert!(!sandbox.path("results").exists());
}

#[cfg(unix)]
#[test]
fn an_interrupted_analysis_prints_the_positions_that_it_has() {
    use std::process::Stdio;

    use crate::harness::{signal, wait_until};

    let sandbox = Sandbox::new();
    sandbox.write("positions.txt", "h8 i9\nh8 j9\n");
    let answers_once = "while read -r line; do case $line in
        START*|RESTART*) echo OK ;;
        ABOUT*) echo 'name=\"once\"' ;;
        DONE*) if [ -e answered ]; then touch thinking; else touch answered; echo 0,0; fi ;;
        esac; done";
    sandbox.write("once.sh", answers_once);
    let mut command = sandbox.command("analyse positions.txt --engine 'once=sh once.sh' --json -j 1");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it is at the second position", || sandbox.path("thinking").exists());
    signal("TERM", child.id());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["position"], "h8 i9");
    assert_has(&String::from_utf8_lossy(&output.stderr), "the analysis of 1 position is above");
}

#[test]
fn bad_input_is_refused_by_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("positions.txt", "h8\nh8 h8\n");
    sandbox.ok("tournament -n 3 -g 2 -o run");
    for (flags, cause) in [
        ("positions.txt", "line 2: move 2: h8 is already taken"),
        ("positions.txt --moves h8", "give one of them"),
        ("-n 3 --moves 'a1 a2 b1 b2 c1'", "the game is over (black wins by a line)"),
        ("--agent minimax:depth=1..2", "an analysis is by one agent"),
        ("--agent perfect", "perfect cannot play 15x15"),
        ("--top 0", "--top"),
        ("run --out run --force", "holds a run, which other results would spoil"),
    ] {
        assert_has(&sandbox.refused(&format!("analyse {flags}")), cause);
    }
}

#[test]
#[ignore = "reads other people's files, for minutes"]
fn the_solver_agrees_with_the_sign_of_each_of_pons_scores() {
    for set in ["L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2"] {
        let path = public(&format!("connect-four/Test_{set}"));
        let found = objects(&Sandbox::new(), &format!("{} --rule gravity --agent perfect", quoted(&path)));
        let text = std::fs::read_to_string(path).unwrap();
        let truths =
            text.lines().map(|line| line.split_once(' ').unwrap().1.parse::<i32>().unwrap().signum());
        assert!(
            found.iter().map(|one| (2.0 * one["moves"][0]["score"].as_f64().unwrap()) as i32 - 1).eq(truths),
            "{set}"
        );
    }
}
