//! Nothing is called a mistake, or a good move, without cause.

use crate::harness::{Sandbox, assert_has};

#[test]
fn perfect_misses_no_win_in_one_and_nobody_is_stronger() {
    let sandbox = Sandbox::new();
    sandbox.ok("grade -n 3 -a perfect,perfect:revision=1 --seed 1 -o grades");
    let missed = |agent| sandbox.row("grades/grades.csv", agent).number("missed_wins");
    assert!(missed("perfect") == 0.0 && missed("perfect:revision=1") > 0.0);
    let out =
        sandbox.ok("tournament -n 4 -k 3 -a perfect,minimax,mcts:sims=30 -g 200 --seed 1 --no-report").out;
    assert!(!out.contains("stronger than perfect") && out.contains("stronger than mcts"), "{out}");
}

#[test]
fn review_marks_no_proved_loss_against_a_guess_nor_any_move_of_perfects() {
    let sandbox = Sandbox::new();
    for name in ["perfect", "unknown"] {
        let rows = ["a6 d6 b6 f6 b5 e6 f5 g6", "g6 b6 a6 b5 f6 b4 g5 b3"]
            .map(|moves| format!("6,7,4,gravity,{name},minimax,white,4,{moves}\n"));
        sandbox.write(
            "games.csv",
            format!("rows,cols,k,rule,black,white,result,opening_plies,moves\n{}", rows.concat()),
        );
        let out = sandbox.ok(&format!("review games.csv -a {name} -o {name}")).out;
        assert_has(&out, "lost 2 of its 2 games: 2 already lost when the opening ended.");
        assert_eq!(sandbox.rows(&format!("{name}/turning_points.csv")).len(), 0);
    }
}

#[test]
fn each_loss_has_one_cause() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 15 -a pattern,minimax -g 12 --seed 1 --openings random:4 --no-report -o run");
    let out = sandbox.ok("review run --nodes 3k -o why").out;
    let summary = sandbox.rows("why/review.csv");
    let marks = sandbox.rows("why/turning_points.csv");
    let by_a_move = marks.iter().filter(|mark| mark.text("lost_the_game") == "true").count() as f64;
    let sum = |column| summary.iter().map(|agent| agent.number(column)).sum::<f64>();
    assert!(by_a_move > 0.0 && sum("lost_from_opening") > 0.0, "{out}");
    assert_eq!(by_a_move + sum("lost_from_opening"), sum("losses"), "{out}");
    assert!(!sandbox.path("why/INCOMPLETE").exists());
}

#[cfg(unix)]
#[test]
fn an_interrupted_review_says_so_in_its_folder_and_on_its_page() {
    use crate::harness::{signal, wait_until};

    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 15 -a pattern -g 2000 --seed 1 --no-report -o run");
    let mut command = sandbox.command("review run -q -o why");
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    wait_until("it has begun", || sandbox.path("why/INCOMPLETE").exists());
    signal("TERM", child.id());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(sandbox.path("why/INCOMPLETE").exists());
    assert_has(&sandbox.read("why/report.html"), "This review is partial");
}

#[test]
fn grade_counts_only_proved_blunders() {
    let sandbox = Sandbox::new();
    sandbox.ok("grade -n 15 -a random --positions 40 --seed 1 -o grades");
    let row = sandbox.row("grades/grades.csv", "random");
    let settled = row.number("positions") - row.number("unsettled");
    assert!(
        settled < 40.0 && (row.number("blunder_rate") - row.number("blunders") / settled).abs() < 1e-6,
        "{row:?}"
    );
    assert!(
        sandbox
            .rows("grades/mistakes.csv")
            .iter()
            .all(|mistake| !mistake.text("blunder").ends_with("unknown"))
    );
}

#[test]
fn a_name_with_a_replacement_character_is_graded() {
    let sandbox = Sandbox::new();
    sandbox.ok("grade -n 3 --positions 20 -a random:name=caf\u{fffd} -o grades");
    assert_has(&sandbox.read("grades/report.html"), "caf\u{fffd}");
}

#[test]
fn a_hint_asks_the_solver_first() {
    let moves = "f6 e6 d6 b6 f5 d5 b5 g6 b4 f4 f3 a6 e5 e4 e3 f2 e2";
    let out =
        Sandbox::new().typing(&format!("play --rule gravity --plain --moves '{moves}'"), "hint\nquit\n").out;
    assert_has(&out, "try d4 (column 4): with best play it wins");
}

#[test]
fn expert_gives_no_score_that_it_has_not_searched_for() {
    let said = |stones: &str| {
        let board = String::from_iter(stones.split(' ').map(|stone| format!("{stone}\n")));
        Sandbox::new().typing("engine expert", format!("START 15\nBOARD\n{board}DONE\nEND\n")).out
    };
    assert_eq!(said("7,7,2 6,7,1 8,7,2 0,0,1 9,7,2 0,5,1 10,7,2"), "OK\n11,7\n");
    assert_has(&said("7,7,2 6,7,1 8,7,2"), "MESSAGE depth");
}
