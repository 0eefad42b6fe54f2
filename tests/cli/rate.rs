//! `kinarow rate`: the fixed scale, and the folder that gathers ratings.

use std::process::Stdio;

use crate::harness::{Sandbox, assert_has, data, quoted, repository, wait_until};

const RATE: &str = "rate -n 6 -k 4 --within 100 --seed 1";

fn mock(mode: &str) -> String {
    let command = format!("mock=sh {} {mode}", quoted(&data("mock-engine.sh")));
    format!("rate -n 9 --within 200 --seed 1 --engine {}", shell_words::quote(&command))
}

fn stored(name: &str) -> String {
    std::fs::read_to_string(data(name)).unwrap()
}

/// Published ratings rest on these rungs. If this fails, the scale needs a new revision.
#[test]
#[ignore = "slow"]
fn a_scale_that_is_worked_out_never_moves_and_its_folder_takes_more_ratings() {
    let sandbox = Sandbox::new();
    sandbox.write("old/ratings.json", stored("scale-2/ratings.json"));
    for out in ["old", "new"] {
        sandbox.ok(&format!(
            "rate -n 4x5 --rule gravity -a expert:nodes=500 --within 100 --seed 1 --step 2 -o {out}"
        ));
    }
    let [old, new] = ["old", "new"].map(|out| sandbox.read(&format!("{out}/scale.csv")));
    assert!(
        new.contains("nodes=1k") && new.lines().all(|rung| old.lines().any(|line| line == rung)),
        "{new}"
    );
    let [old, new] = ["old", "new"].map(|out| sandbox.read(&format!("{out}/ratings.csv")));
    assert_eq!([old.lines().count(), new.lines().count()], [4, 2]);
    assert_eq!(old.lines().last(), new.lines().last());
}

#[test]
#[ignore = "slow"]
fn a_rung_of_a_shipped_scale_comes_out_the_same_when_it_is_played_again() {
    let shipped = std::fs::read_to_string(repository("src/commands/rate/scales/6x7-k4-gravity.csv")).unwrap();
    let replayed = Sandbox::new().ok("scale --rule gravity --rung expert:nodes=1k").out;
    assert!(
        replayed.lines().last().unwrap().starts_with("expert:nodes=1k,2,") && shipped.starts_with(&replayed),
        "{replayed}"
    );
}

#[test]
fn a_folder_on_scale_1_is_drawn_whole_but_takes_no_more() {
    let sandbox = Sandbox::new();
    sandbox.write("old/ratings.json", stored("scale-1/ratings.json"));
    assert_has(
        &sandbox.refused(&format!("{RATE} -a random -o old")),
        "rate its agents again into another --out",
    );
    assert_has(&sandbox.ok("plot old").out, "on scale 1");
    let row = sandbox.row("old/ratings.csv", "expert:nodes=64k");
    assert_eq!([row.text("elo"), row.text("scale")], ["1553.8855", "1"]);
    assert_eq!(sandbox.rows("old/scale.csv").len(), 12);
    assert_has(&sandbox.read("old/report.html"), "<svg");
    assert_eq!(sandbox.read("old/ratings.json"), stored("scale-1/ratings.json"));
}

#[test]
fn a_sixth_checkpoint_leaves_the_five_rows_as_they_were_and_the_curve_is_drawn_again() {
    let sandbox = Sandbox::new();
    let mut before = String::new();
    for (index, sims) in [0, 8, 20, 50, 200, 500].into_iter().enumerate() {
        sandbox.ok(&format!("{RATE} -a mcts:sims={}:name=net --step {sims}k -o run", sims + 1));
        let after = sandbox.read("run/ratings.csv");
        assert!(after.starts_with(&before) && after.lines().count() == index + 2, "{before}\n{after}");
        before = after;
    }
    let rows = sandbox.rows("run/ratings.csv");
    assert!(rows[5].number("elo_low") > rows[0].number("elo_high") + 200.0, "{before}");
    assert!(rows.iter().all(|row| row.text("scale") == "2"));
    assert_has(rows[3].text("note"), "between ");
    assert_has(&sandbox.read("run/plots/curve.svg"), "mcts:sims=100");
    assert_has(&sandbox.read("run/plots/curve.svg"), "Elo by step");

    sandbox.ok("plot run --log-step --no-title --out paper");
    let curve = sandbox.read("paper/plots/curve.svg");
    assert!(
        curve.contains(">10,000<") && curve.contains(">100k<") && !curve.contains(">Elo by step"),
        "{curve}"
    );
    sandbox.assert_same("run", "paper", &["ratings.csv", "winrates.csv", "scale.csv"]);
}

#[test]
fn a_rating_is_the_same_on_any_threads_and_beside_any_other_agent() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RATE} -a mcts:sims=40 -j 1 -o alone"));
    let said = sandbox.ok(&format!("{RATE} -a pattern,mcts:sims=40 -j 3 -o beside")).out;
    let [alone, beside] = ["alone", "beside"].map(|out| sandbox.read(&format!("{out}/ratings.csv")));
    assert_eq!(alone.lines().last(), beside.lines().last());

    assert_has(&said, "Against each other");
    let rows = sandbox.rows("beside/winrates.csv");
    let own = Vec::from_iter(rows.iter().filter(|row| row.text("against_rung") == "false"));
    assert_eq!(Vec::from_iter(own.iter().map(|row| row.text("opponent"))), ["mcts:sims=40", "pattern"]);
    assert!(own[0].number("score") > 0.9 && own[0].number("predicted") > 0.9 && own[1].number("score") < 0.1);
}

#[test]
fn nothing_in_a_folder_is_replaced_unasked() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RATE} -a random --step 1 -o run"));
    sandbox.ok("tournament -n 3 -a random -g 2 -o games");
    let before = ["run", "games"].map(|folder| sandbox.snapshot(folder));
    for (line, message) in [
        (format!("{RATE} -a random --step 1 -o run"), "already has a rating of random at step 1"),
        (
            format!("{RATE} -a random --step 2 --move-time 1s -o run"),
            "with no clock, and one curve cannot mix that with 1s a move",
        ),
        ("rate -n 9 -a random -o run".to_owned(), "is for 6x6 k=4 freestyle, not 9x9"),
        (format!("{RATE} -a random -o games --force"), "cannot add to"),
        ("report run games".to_owned(), "holds ratings on a fixed scale"),
        ("report games -o run".to_owned(), "holds ratings on a fixed scale"),
        ("plot run -o games".to_owned(), "choose another --out"),
        ("plot games --log-step".to_owned(), "is for a learning curve"),
        ("tournament -n 3 -g 2 -o run".to_owned(), "--force"),
        ("rate --within 0".to_owned(), "use from 1 to 1,000"),
    ] {
        assert_has(&sandbox.refused(&line), message);
    }
    assert_eq!(["run", "games"].map(|folder| sandbox.snapshot(folder)), before);
    sandbox.ok(&format!("{RATE} -a pattern:name=random --step 1 --move-time 9s -o run --force"));
    let rows = sandbox.rows("run/ratings.csv");
    assert!(rows.len() == 1 && rows[0].number("elo") > 500.0, "{rows:?}");
    assert_eq!(sandbox.rows("run/games.csv").len() as f64, rows[0].number("games"));
    assert_eq!(rows[0].text("clock"), "9s a move");
    assert_has(&sandbox.read("run/report.html"), "9s a move");
}

#[test]
fn jobs_share_a_folder_and_each_checkpoints_games_can_be_reviewed() {
    let sandbox = Sandbox::new();
    let job = |step| {
        sandbox
            .command(&format!("{RATE} -q -a pattern:noise=0.4:name=net --step {step} -o run"))
            .spawn()
            .unwrap()
    };
    assert!([1, 2, 3, 4].map(job).into_iter().all(|mut job| job.wait().unwrap().success()));
    let rows = sandbox.rows("run/ratings.csv");
    assert_eq!(rows.len(), 4);
    assert_eq!(
        sandbox.rows("run/games.csv").len() as f64,
        rows.iter().map(|row| row.number("games")).sum::<f64>()
    );

    assert!(!sandbox.ok("review run --agent net@3 --games 4 -o third").err.contains("warning"));
    assert_eq!(sandbox.row("third/review.csv", "net@3").number("games"), 4.0);
    assert_ne!(sandbox.rows("run/games.csv")[0].text("white"), "random (rung)");
    sandbox.ok("review run --agent net --games 2 -o any");
    assert!(sandbox.rows("any/review.csv")[0].text("agent").starts_with("net@"));

    let saved_again = sandbox.read("run/games.csv").replace(',', ";");
    sandbox.write("run/games.csv", &saved_again);
    sandbox.ok(&format!("{RATE} -a random -o run"));
    assert_eq!(sandbox.read("run/games-1.csv"), saved_again);
}

#[test]
fn a_crash_or_a_second_loss_on_time_stops_it_and_no_rating_is_stored() {
    for (mode, flags, cause) in
        [("crash", "", "it broke"), ("hang", "--move-time 20ms", "ran out of time again")]
    {
        let sandbox = Sandbox::new();
        let ran = sandbox.run(&format!("{} {flags} -o run", mock(mode)));
        assert_eq!(ran.code, Some(1));
        assert_has(&ran.err, cause);
        assert_has(&sandbox.read("run/ratings.json"), "\"rows\":[]");
    }
}

#[test]
fn an_illegal_move_loses_its_game_unless_a_retry_mends_it() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.ok(&format!("{} -o run", mock("off-board"))).err, "by an illegal or forbidden move");
    let row = sandbox.row("run/ratings.csv", "mock");
    assert_eq!([row.number("elo"), row.number("illegal")], [-400.0, row.number("games")]);
    sandbox.ok(&format!("{} --retries 1 -g 8 -o again", mock("off-board")));
    assert_eq!(sandbox.row("again/ratings.csv", "mock").number("illegal"), 0.0);
}

#[test]
fn a_kill_keeps_the_finished_ratings() {
    let sandbox = Sandbox::new();
    let line = format!("{RATE} -a mcts:sims=20,mcts:sims=100M -o killed");
    let mut child = sandbox.command(&line).stderr(Stdio::null()).spawn().unwrap();
    wait_until("one agent is rated", || {
        std::fs::read_to_string(sandbox.path("killed/ratings.json"))
            .is_ok_and(|text| text.contains("sims=20"))
    });
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.ok(&format!("{RATE} -a pattern -o killed"));
    for agent in ["mcts:sims=20", "pattern"] {
        sandbox.ok(&format!("{RATE} -a {agent} -o whole"));
    }
    sandbox.assert_same("killed", "whole", &["ratings.csv", "winrates.csv", "scale.csv", "games.csv"]);
}
