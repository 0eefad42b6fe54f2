//! A command replaces only what it wrote, leaves nothing stale, and reads no game twice unawares.

use crate::harness::{Sandbox, assert_has};

const RUN: &str = "tournament -n 3 -a random,pattern --seed 1";
const CHART: &str = "plots/ratings-3x3-k3-freestyle";

#[test]
fn other_people_s_pictures_and_drafts_are_left_alone() {
    let sandbox = Sandbox::new();
    let mine = ["paper/plots/speed.png", "paper/plots/ratings.svg", "paper/all.sgf.part"];
    mine.iter().for_each(|file| sandbox.write(file, "mine"));
    sandbox.ok(&format!("{RUN} -g 2 -o run"));
    assert_has(&sandbox.refused("report run -o paper"), "--force");
    sandbox.ok(&format!("{RUN} -g 2 -o paper"));
    sandbox.ok(&format!("{RUN} -g 2 -o paper --force"));
    sandbox.ok("resume paper -g 4");
    sandbox.ok("export run -o paper/all.sgf");
    assert_eq!(mine.map(|file| sandbox.read(file)), ["mine"; 3]);

    sandbox.write("talk/plots/boards.png", "mine");
    assert_has(&sandbox.refused(&format!("{RUN} -o talk")), "boards.png");
}

#[test]
fn charts_that_were_asked_for_once_stay_current() {
    let sandbox = Sandbox::new();
    let png = || std::fs::read(sandbox.path(&format!("run/{CHART}.png"))).unwrap();
    sandbox.ok(&format!("{RUN} -g 20 -o run --no-report"));
    sandbox.ok("report run --png");
    let first = png();
    sandbox.ok("resume run -g 200");
    let extended = png();
    sandbox.ok("report run --anchor random -o run");
    assert!(first != extended && extended != png());
    assert_has(&sandbox.read("run/report.html"), "anchor = [&quot;random&quot;]");

    sandbox.ok("grade -n 3 -k 2,3 -a random --positions 5 -o grades");
    sandbox.ok("grade -n 3 -a random --positions 5 -o grades --force");
    assert_eq!(sandbox.snapshot("grades/plots").len(), 1);
}

#[test]
fn export_neither_reads_nor_replaces_a_file_in_an_input_folder() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 10 -o all/run"));
    assert_has(&sandbox.ok("export all/run all -f psq -o all/psq").err, "Wrote 20 games");
    sandbox.ok("export all/run -o all/notes.sgf");
    for out in ["all/notes.sgf", "all/run/games.csv"] {
        assert_has(&sandbox.refused(&format!("export all -o {out} --force")), "is one of the inputs");
    }
}

#[test]
fn a_run_s_table_is_known_by_its_run() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 10 -o short"));
    sandbox.ok(&format!("{RUN} -g 20 -o long"));
    for inputs in ["short/games.csv long/games.csv", "long short/winrates.csv"] {
        assert_has(&sandbox.refused(&format!("report {inputs}")), "the same games twice");
    }
    assert_has(&sandbox.ok("export short long -o both.sgf").err, "the same games twice");
    sandbox.ok("tournament -n 3 -a random,pattern --seed 2 -g 10 --max-plies 4 -o capped");
    assert_has(&sandbox.ok("report long capped").err, "another --max-plies");
}

#[test]
fn whatever_is_made_from_an_unfinished_run_says_so() {
    let sandbox = Sandbox::new();
    let complete =
        |line: &str| sandbox.ok(line).out.parse::<serde_json::Value>().unwrap()["complete"].clone();
    sandbox.ok(&format!("{RUN} -g 20 -o run"));
    sandbox.write("run/run.toml", sandbox.read("run/run.toml").replace("games = 20", "games = 40"));
    sandbox.write("run/INCOMPLETE", "");
    assert_has(&sandbox.ok("export run -o games.sgf").err, "unfinished");
    for input in ["run", "run/games.csv"] {
        assert_eq!(complete(&format!("report {input} --json -o out")), false);
        assert!(sandbox.path("out/INCOMPLETE").exists());
    }
    assert_eq!(complete(&format!("{RUN} -g 20 --shard 1/2 --json -o shard")), true);
    assert_eq!(complete("report shard --json -o out"), true);
    assert!(!sandbox.path("out/INCOMPLETE").exists());

    sandbox.ok(&format!("{RUN} -g 2 --shard 1/50 -o empty"));
    assert_has(&sandbox.refused("report empty"), "merge it");
}

#[test]
fn a_folder_says_what_kind_it_is_and_opens_without_saying_so() {
    let sandbox = Sandbox::new();
    for (command, kind) in [
        ("tournament -n 3 -a random -g 2", "run"),
        ("report run", "report"),
        ("review run", "review"),
        ("grade -a random --positions 5", "grades"),
        ("rate --rule gravity -a random --games 2", "ratings"),
    ] {
        sandbox.ok(&format!("{command} -o {kind}"));
        assert_eq!(sandbox.read(&format!("{kind}/kind.txt")), format!("{kind}\n"));
    }
    assert_has(&sandbox.refused("resume review"), "it holds a review");
    std::fs::remove_file(sandbox.path("ratings/kind.txt")).unwrap();
    assert_has(&sandbox.ok("plot ratings").out, "on scale 2");
    sandbox.write("report/kind.txt", "league");
    assert_has(&sandbox.refused("report run -o report"), "upgrade");
}
