//! One name is one agent: no command pools an engine with what it has since become.

use crate::engines::mock;
use crate::harness::{Sandbox, assert_has};

fn weighted(mode: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("weights.txt", "0");
    sandbox.ok(&mock(mode));
    sandbox
}

#[test]
fn resume_refuses_an_engine_that_plays_differently_whether_or_not_its_command_names_the_file() {
    for (mode, cause) in
        [("weighted weights.txt", "its file weights.txt has changed"), ("weighted", ": it now plays")]
    {
        let sandbox = weighted(mode);
        assert_has(&sandbox.ok("resume run -g 6").err, "note: starting mock in ");
        sandbox.write("weights.txt", "100");
        let before = sandbox.snapshot("run");
        assert_has(&sandbox.refused("resume run -g 8"), cause);
        assert_eq!(sandbox.snapshot("run"), before);

        let trace = "after 6 games the run was resumed with --force";
        assert_has(&sandbox.ok("resume run -g 8 --force").err, trace);
        assert_has(&sandbox.ok("report run").err, trace);
        assert_has(&sandbox.read("run/report.html"), trace);
    }
}

#[test]
fn a_changed_file_or_command_goes_on_only_if_the_moves_repeat() {
    let sandbox = weighted("weighted weights.txt");
    sandbox.write("weights.txt", "0\n");
    assert!(!sandbox.ok("resume run -g 6").err.contains("warning"));
    sandbox.write("same.txt", "0");
    sandbox.write("other.txt", "100");
    let config = sandbox.read("run/run.toml");
    sandbox.write("run/run.toml", config.replace("weights.txt", "other.txt"));
    assert_has(&sandbox.refused("resume run -g 8"), "its command, spec or clock has changed");
    sandbox.write("run/run.toml", config.replace("weights.txt", "same.txt"));
    sandbox.ok("resume run -g 8");
}

#[test]
fn an_engine_that_never_repeats_itself_goes_on_while_its_files_are_the_same() {
    let sandbox = weighted("erratic weights.txt");
    sandbox.ok("resume run -g 6");
    sandbox.write("weights.txt", "1");
    assert_has(&sandbox.refused("resume run -g 8"), "it does not repeat them");
    sandbox.ok("resume run -g 8 --force");
    sandbox.ok("resume run -g 10");
}

#[test]
fn merge_and_report_refuse_runs_whose_engine_had_other_files() {
    let sandbox = Sandbox::new();
    let run = mock("weighted weights.txt");
    for (weights, shard) in [("0", 1), ("100", 2)] {
        sandbox.write("weights.txt", weights);
        sandbox.ok(&format!("{run}{shard} --shard {shard}/2"));
    }
    assert_has(
        &sandbox.refused("merge run1 run2 -o whole"),
        "mock's file weights.txt is not as in the other shards",
    );
    for inputs in ["run1 run2", "run1/games.csv run2/games.csv"] {
        assert_has(
            &sandbox.refused(&format!("report {inputs}")),
            "the agent named mock has another file weights.txt",
        );
    }
}

#[test]
fn merge_and_report_refuse_an_engine_whose_scores_show_that_it_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("engine.sh", format!("exec '{}' engine $(cat spec)", env!("CARGO_BIN_EXE_kinarow")));
    for (spec, shard) in [("random", 1), ("minimax:depth=2", 2)] {
        sandbox.write("spec", spec);
        let flags =
            format!("-n 9 -a pattern:noise=0.3 -g 420 --seed 1 --shard {shard}/2 --no-report -o run{shard}");
        sandbox.ok(&format!("tournament --engine 'net=sh engine.sh' {flags}"));
    }
    assert_has(&sandbox.refused("merge run1 run2 -o whole"), "two agents would be pooled under one name");
    assert_has(&sandbox.refused("report run1 run2"), "too far from that in the other inputs");
    // A late shard has none of a pairing's first games, and still keeps some to check its agents by.
    assert_has(&sandbox.read("run2/checkpoint.json"), "\"game\":211");
}

#[test]
fn rate_keeps_no_rating_of_an_engine_that_changes_under_it() {
    for (mode, cause) in [
        ("weighted weights.txt", "weights.txt has changed"),
        ("weighted", "changed while it was being rated"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("weights.txt", "0");
        sandbox.write("next-weights.txt", "30");
        let engine = mock(mode).split(" -a ").next().unwrap().replace("tournament", "rate");
        let ran = sandbox.run(&format!("{engine} -n 9 -g 32 -j 1 --seed 1 -o rated"));
        assert_eq!(ran.code, Some(1), "{}", ran.err);
        assert_has(&ran.err, cause);
        assert!(!sandbox.path("rated/ratings.csv").exists());
    }
}
