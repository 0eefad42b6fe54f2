//! `kinarow rate`: the fixed scale, and the folder that gathers ratings.

use std::process::Stdio;

use crate::harness::{Sandbox, assert_has, data, wait_until};

const RATE: &str = "rate -n 7 -k 4 --within 100 --seed 1";

/// Published ratings rest on these rungs. If this fails, the scale needs a new revision.
#[test]
fn revision_1_of_the_scale_never_moves_and_its_folder_takes_more_ratings() {
    let (sandbox, stored) = (Sandbox::new(), std::fs::read_to_string(data("scale-1/ratings.json")).unwrap());
    sandbox.write("old/ratings.json", &stored);
    for out in ["old", "new"] {
        sandbox.ok(&format!(
            "rate -n 6 -k 4 -a expert:nodes=64k -g 200 --within 200 --seed 1 --step 2 -o {out}"
        ));
    }
    sandbox.assert_same("old", "new", &["scale.csv"]);
    let [old, new] = ["old", "new"].map(|out| sandbox.read(&format!("{out}/ratings.csv")));
    assert_eq!([old.lines().count(), new.lines().count()], [3, 2]);
    assert_eq!(old.lines().last(), new.lines().last());
    assert_has(&new, "the top rung");
}

#[test]
fn a_sixth_checkpoint_leaves_the_five_rows_as_they_were() {
    let (sandbox, mut before) = (Sandbox::new(), String::new());
    for (step, sims) in [2, 8, 20, 50, 200, 500].into_iter().enumerate() {
        sandbox.ok(&format!("{RATE} -a mcts:sims={sims}:name=net --step {step} -o run"));
        let after = sandbox.read("run/ratings.csv");
        assert!(after.starts_with(&before) && after.lines().count() == step + 2, "{before}\n{after}");
        before = after;
    }
    let rows = sandbox.rows("run/ratings.csv");
    assert!(rows[5].number("elo_low") > rows[0].number("elo_high") + 200.0, "{before}");
    assert!(rows.iter().all(|row| row.text("scale") == "1"));
    assert_has(rows[3].text("note"), "between ");
    assert_has(&sandbox.read("run/plots/curve.svg"), "mcts:sims=30");
    assert_has(&sandbox.read("run/report.html"), "<svg");
}

#[test]
fn a_rating_is_the_same_on_any_threads_and_beside_any_other_agent() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RATE} -a mcts:sims=40 -j 1 -o alone"));
    sandbox.ok(&format!("{RATE} -a pattern,mcts:sims=40 -j 3 -o beside"));
    let [alone, beside] = ["alone", "beside"].map(|out| sandbox.read(&format!("{out}/ratings.csv")));
    assert_eq!(alone.lines().last(), beside.lines().last());
    assert!(sandbox.read("beside/scale.csv").starts_with(&sandbox.read("alone/scale.csv")));
}

#[test]
fn nothing_in_a_folder_is_replaced_unasked() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RATE} -a random --step 1 -o run"));
    sandbox.ok("tournament -n 3 -a random -g 2 -o games");
    let before = ["run", "games"].map(|folder| sandbox.snapshot(folder));
    for (line, message) in [
        (format!("{RATE} -a random --step 1 -o run"), "already has a rating of random at step 1"),
        ("rate -n 9 -a random -o run".to_owned(), "is for 7x7 k=4 freestyle, not 9x9"),
        (format!("{RATE} -a random -o games --force"), "cannot add to"),
        ("report run".to_owned(), "holds ratings on a fixed scale"),
        ("tournament -n 3 -g 2 -o run".to_owned(), "--force"),
        ("rate --within 0".to_owned(), "use from 1 to 1,000"),
    ] {
        assert_has(&sandbox.refused(&line), message);
    }
    assert_eq!(["run", "games"].map(|folder| sandbox.snapshot(folder)), before);
    sandbox.ok(&format!("{RATE} -a pattern:name=random --step 1 -o run --force"));
    let rows = sandbox.rows("run/ratings.csv");
    assert!(rows.len() == 1 && rows[0].number("elo") > 500.0, "{rows:?}");
}

#[test]
fn a_kill_keeps_the_finished_ratings_and_the_scale() {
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
    sandbox.ok(&format!("{RATE} -a mcts:sims=20,pattern -o whole"));
    sandbox.assert_same("killed", "whole", &["ratings.csv", "winrates.csv", "scale.csv"]);
}
