//! External engines: a mock with a mode for each fault and quirk, and kinarow's own agents.

#[cfg(target_os = "linux")]
use std::process::Stdio;

use crate::harness::{REPEATABLE, Ran, Sandbox, assert_has, data, quoted, signal, wait_until};

pub fn mock(mode: &str) -> String {
    let command = format!("mock=sh {} {mode}", quoted(&data("mock-engine.sh")));
    format!(
        "tournament --engine {} -a random -g 4 --seed 1 --no-report --force -o run",
        shell_words::quote(&command)
    )
}

pub fn is_zombie(pid: u32) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "))
}

/// Waits until none of the processes that the mock has noted is running.
fn assert_none_left(sandbox: &Sandbox) {
    wait_until("all have ended", || {
        sandbox
            .read("pids")
            .lines()
            .map(|pid| pid.parse().unwrap())
            .all(|pid| is_zombie(pid) || !signal("0", pid))
    });
}

#[test]
fn with_retries_an_engine_is_asked_again_on_a_clean_board() {
    let sandbox = Sandbox::new();
    sandbox.ok(&mock("template"));
    let faultless = sandbox.read("run/games.csv");
    sandbox.ok(&format!("{} --retries 1", mock("occupied")));
    assert_eq!(sandbox.read("run/games.csv"), faultless);
    let config = sandbox.read("run/run.toml");
    assert_has(&config, "retries = 1");
    sandbox.write("run/run.toml", config.replace("retries = 1", "retries = 2"));
    assert_has(&sandbox.refused("resume run --games 6"), "run.toml");
    assert_has(&sandbox.refused("tournament --retries 1001"), "--retries 1001 is out of range");
}

#[test]
fn each_fault_costs_its_game_with_its_reason_and_leaves_a_transcript() {
    for (mode, flags, reason, cause) in [
        ("crash", "", "crash", "| it broke"),
        ("orphan", "", "crash", "it exited (exit status: 1)"),
        ("hang", "--move-time 300ms", "timeout", "no answer within"),
        ("flood", "", "timeout", "endless output"),
        ("endless-line", "", "timeout", "endless output"),
        ("stderr-flood", "--move-time 300ms", "timeout", "| y"),
        ("no-network", "", "crash", "it answered \"ERROR no network for this board\" in place of a move"),
        ("no-network", "--move-time 300ms", "crash", "ERROR no network for this board"),
        ("occupied", "", "illegal", "which is taken"),
        ("off-board", "", "illegal", "it played row 0, column 15 (from 0), which is off the board"),
        ("negative", "", "illegal", "off the board"),
        ("steady", "--game-time 500ms --time-margin 0", "timeout", "against random in game 1: "),
    ] {
        let sandbox = Sandbox::new();
        let ran = sandbox.ok(&format!("{} {flags}", mock(mode)));
        assert_has(&ran.err, &format!("mock forfeited 4 games ({reason} 4)"));
        assert_has(&ran.err, cause);
        assert_eq!(sandbox.row("run/ratings.csv", "mock").text(reason), "4");
        for game in sandbox.rows("run/games.csv") {
            assert_eq!((game.text(game.text("result")), game.text("reason")), ("random", reason), "{mode}");
        }
        let logs = sandbox.snapshot("run/logs");
        assert!(
            logs.len() == 4 && logs.values().all(|log| log.starts_with(b"== mock\n") && log.len() < 400_000),
            "{mode}"
        );
        assert_none_left(&sandbox);
    }
}

#[test]
fn no_quirk_changes_a_game_or_needs_a_new_process() {
    let sandbox = Sandbox::new();
    sandbox.ok(&mock("plain"));
    let games = sandbox.read("run/games.csv");
    assert!(sandbox.rows("run/games.csv").iter().all(|game| game.text("reason") == "line"));
    for mode in [
        "chatty",
        "no-about",
        "unknown-about",
        "lone-cr",
        "loose",
        "suggest",
        "hasty",
        "template",
        "grumbles",
        "twice",
        "twice-late",
    ] {
        sandbox.write("pids", "");
        sandbox.ok(&format!("{} -j 1", mock(mode)));
        assert_eq!(sandbox.read("run/games.csv"), games, "{mode}");
        // One is asked about the board beforehand, and one plays every game.
        assert!(sandbox.read("pids").lines().count() == 2 && !sandbox.path("run/logs").exists(), "{mode}");
    }
}

#[test]
fn an_engine_that_cannot_restart_gets_a_new_process_for_each_game_and_no_fault() {
    let sandbox = Sandbox::new();
    sandbox.ok(&mock("plain"));
    let games = sandbox.read("run/games.csv");
    for mode in ["no-restart", "ignores-restart", "exits-on-restart"] {
        sandbox.write("pids", "");
        sandbox.ok(&format!("{} -j 1", mock(mode)));
        assert_eq!(sandbox.read("run/games.csv"), games, "{mode}");
        assert_eq!(sandbox.read("pids").lines().count(), 1 + 4, "{mode}");
        assert_none_left(&sandbox);
    }
}

#[test]
fn each_game_begins_on_an_empty_board_of_its_own_size_even_without_begin() {
    let sandbox = Sandbox::new();
    let games = ["plain", "template", "no-begin"].map(|mode| {
        sandbox.ok(&format!("{} -j 1 -n 7,9 --rule freestyle,standard --openings empty", mock(mode)));
        assert!(!sandbox.path("run/logs").exists(), "{mode}");
        sandbox.read("run/games.csv")
    });
    assert!(games.iter().all(|played| *played == games[0]));
}

#[test]
fn the_time_that_settings_take_is_on_no_clock() {
    for mode in ["slow-info", "always-slow-info", "slow-info-no-about"] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("{} -j 4 --move-time 1800ms --time-margin 0", mock(mode)));
        assert!(sandbox.rows("run/games.csv").iter().all(|game| game.text("reason") == "line"), "{mode}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_engine_that_is_deaf_for_a_moment_after_its_move_loses_nothing_by_it() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{} --max-plies 12", mock("template")));
    let faultless = sandbox.read("run/games.csv");
    for mode in ["inattentive", "inattentive-no-about"] {
        sandbox.ok(&format!("{} --max-plies 12 --move-time 5s", mock(mode)));
        assert_eq!(sandbox.read("run/games.csv"), faultless, "{mode}");
    }
}

#[test]
fn an_engine_that_cannot_play_stops_the_run_before_game_one() {
    let sandbox = Sandbox::new();
    for (mode, flags, cause) in [
        ("dies", "", "| no such model"),
        ("silent", "--startup-time 500ms", "| loading weights"),
        ("unflushed", "--startup-time 500ms", "wrote nothing to stdout. It must flush each line"),
        ("refuses", "", "| ERROR unsupported size"),
        ("no-rectstart", "-n 12x15 --startup-time 2s", "after RECTSTART 15,12"),
        ("no-caro", "--rule caro", "it refused the caro rule"),
        ("plain", "-k 4", "cannot tell it that k is 4"),
    ] {
        assert_has(&sandbox.refused(&format!("{} {flags}", mock(mode))), cause);
    }
    assert_has(&sandbox.refused("tournament --engine x=./missing -o run"), "cannot start ./missing");
    assert_has(
        &sandbox.refused(r"tournament --engine 'x=C:\engines\e.exe'"),
        r"cannot start C:\engines\e.exe",
    );
    assert_has(&sandbox.refused("tournament --engine x=agent.py"), "'mine=python agent.py'");
    assert_has(&sandbox.refused("tournament --engine x=true"), "kinarow.serve(choose)");
    // Written by another process, since a file that one of our threads has open cannot be run.
    let script = r"printf '#!/bin/sh\r\n' > crlf; chmod +x crlf";
    std::process::Command::new("sh").args(["-c", script]).current_dir(sandbox.path("")).status().unwrap();
    assert_has(&sandbox.refused("tournament --engine x=./crlf"), "check its #! line");
    sandbox.write("engine.toml", "engine = 'x=touch started'");
    assert_has(&sandbox.refused("grade --config engine.toml"), "starts no command that a config names");
    assert!(!sandbox.path("started").exists());
    assert_has(&sandbox.refused("tournament --engine ./missing"), "write NAME=COMMAND");
    assert!(!sandbox.path("run").exists());
    assert_none_left(&sandbox);
}

#[test]
fn a_run_needs_its_engine_only_for_games_still_to_play() {
    let sandbox = Sandbox::new();
    sandbox.ok(&mock("plain"));
    let config = sandbox.read("run/run.toml").replace("dir = \"", "dir = \"moved");
    sandbox.write("run/run.toml", &config);
    assert_has(&sandbox.refused("resume run -g 6"), "there is no such folder, so set the engine's dir");
    sandbox.write("run/INCOMPLETE", "");
    assert_has(&sandbox.ok("resume run").err, "Played 0 games");
    assert!(!sandbox.path("run/INCOMPLETE").exists());
}

#[test]
fn ten_games_without_a_move_stop_the_run() {
    let ran = Sandbox::new().run(&mock("stillborn").replace("-g 4", "-g 1000"));
    assert_eq!(ran.code, Some(1));
    assert_has(&ran.err, "failed 10 games in a row without making a move");
    assert_has(&ran.err, "| it broke");
}

#[test]
fn with_no_clock_a_slow_engine_is_not_forfeited() {
    let sandbox = Sandbox::new();
    let ran = sandbox.ok(&format!("{} -j 4 --max-plies 8", mock("slow")));
    assert_has(&ran.err, "for mock, no clock: told 1s a move, and forfeited only after 60s");
    assert!(
        sandbox
            .rows("run/games.csv")
            .iter()
            .all(|game| ["result", "reason", "plies"].map(|c| game.text(c)) == ["draw", "max_plies", "8"])
    );
}

#[test]
fn a_config_gives_an_engine_its_own_settings() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "study/engines/mock.sh",
        format!("echo \"$GREETING $1\" >&2; set -- plain\n. {}", quoted(&data("mock-engine.sh"))),
    );
    sandbox.write(
        "study/config.toml",
        "size = '6x7'\nk = 4\nopenings = 'empty'\ngames = 2\nagents = 'random'\nmove_time = '9s'\nlog = true\n[[agent]]\nname = 'mock'\n\
         command = ['sh', 'mock.sh', '$HOME; x']\ndir = 'engines'\nenv = { GREETING = 'hello' }\nk = [4, 5]\nmemory = '2MB'\n\
         pause = '2ms'\ngame_time = '20s'\ninfo = { max_node = 8000, RULE = 8 }\n",
    );
    sandbox.ok("tournament --config study/config.toml -j 1 -o run");
    let log = sandbox.read("run/logs/game-1-6x7-k4-freestyle-1-mock-v-random.log");
    let settings = "> INFO rule 8\n> INFO timeout_turn 9000\n> INFO timeout_match 20000\n> INFO max_memory 2097152\n\
                    > INFO max_node 8000\n";
    let [before, after] = ["> RECTSTART 7,6\n", "> ABOUT\n"].map(|next| format!("{settings}{next}"));
    for part in
        [&before, &after, "! hello $HOME; x\n", "> INFO time_left 20000\n> BOARD\n> DONE\n", "\n> TURN "]
    {
        assert_has(&log, part);
    }
    assert!(!sandbox.read("run/report.html").contains("GREETING"));
    sandbox.ok("resume run --games 4");
    assert_eq!(sandbox.snapshot("run/logs").len(), 4);
}

#[cfg(target_os = "linux")]
#[test]
fn no_child_or_grandchild_outlives_the_run() {
    let sandbox = Sandbox::new();
    sandbox.ok(&mock("deaf"));
    assert_none_left(&sandbox);
    for (name, code) in [("INT", Some(130)), ("KILL", None)] {
        let sandbox = Sandbox::new();
        let child =
            sandbox.command(&mock("spawner")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("it thinks", || sandbox.path("thinking").exists());
        assert!(signal(name, child.id()));
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).code, code);
        assert_none_left(&sandbox);
        assert_eq!(sandbox.rows("run/games.csv").len(), 0);
    }
}

#[test]
fn built_ins_play_as_engines_on_any_board_and_repeat_with_the_seed() {
    let sandbox = Sandbox::new();
    let served =
        format!("served={} engine pattern:noise=0.1", shell_words::quote(env!("CARGO_BIN_EXE_kinarow")));
    let run = format!(
        "tournament --engine {} -a random -n 3,6x9 -k 3,5 --rule freestyle,renju,caro -g 10 --seed 1",
        shell_words::quote(&served)
    );
    for threads in ["1", "3"] {
        assert!(
            !sandbox.ok(&format!("{run} -j {threads} --no-report -o {threads}")).err.contains("forfeited 1")
        );
    }
    sandbox.assert_same("1", "3", &REPEATABLE);
    assert!(sandbox.rows("1/games.csv").iter().all(|game| ["line", "full"].contains(&game.text("reason"))));
    assert!(
        sandbox
            .rows("1/ratings.csv")
            .iter()
            .all(|row| (row.number("score") > 0.5) == (row.text("agent") == "served"))
    );
    let test = format!(
        "tournament --engine {} -a random --sprt 0,100 --no-report -o test",
        shell_words::quote(&served)
    );
    assert_has(&sandbox.ok(&test).out, "served is stronger than random");
}

#[test]
fn a_copy_named_pbrain_is_an_engine() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_kinarow"), sandbox.path("pbrain-kinarow")).unwrap();
    let output = assert_cmd::Command::new(sandbox.path("pbrain-kinarow"))
        .write_stdin("START 15\r\nINFO timeout_turn 20\r\nBOARD\r\n7,7,1\r\n0,0,2\r\n8,7,1\r\n0,2,2\r\n9,7,1\r\n0,4,2\r\n10,7,1\r\n6,7,2\r\nDONE\r\n")
        .output()
        .unwrap();
    let out = Ran::from(output).out;
    assert_eq!(Vec::from_iter(out.lines()), ["OK", "MESSAGE depth 0 score win-in-1 nodes 0", "11,7"]);
}

#[test]
fn a_clock_stops_a_built_in_search_and_many_timed_games_get_a_warning() {
    let sandbox = Sandbox::new();
    let run = "tournament -n 15 -a minimax:depth=32:width=200,random -g 2 --move-time 20ms --time-margin 30s --no-report";
    assert_has(&sandbox.ok(&format!("{run} -j 1000 -o run")).err, "1000 timed games at once");
    assert!(
        !sandbox
            .ok(&format!("{} -j 1000", mock("plain").replace("-o run", "-o untimed")))
            .err
            .contains("at once")
    );
    assert_eq!(sandbox.row("run/winrates.csv", "random").text("losses"), "2");
    sandbox.ok("tournament -n 15 -a expert:depth=60 -g 2 --max-plies 8 --game-time 300ms --time-margin 30s --no-report -o deep");
    assert!(sandbox.rows("deep/games.csv").iter().all(|game| game.text("reason") != "timeout"));
}

#[test]
#[ignore = "needs pbrain-figrid on the PATH"]
fn figrid_plays_under_every_rule_without_a_fault() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament --engine figrid=pbrain-figrid -a pattern --rule freestyle,standard,renju,caro -g 4 --move-time 200ms --time-margin 10s -o run");
    let games = sandbox.rows("run/games.csv");
    assert!(
        games.len() == 16
            && games.iter().all(|game| ["line", "full", "forbidden"].contains(&game.text("reason"))),
        "{games:?}"
    );
    assert_has(&sandbox.refused("tournament --engine figrid=pbrain-figrid -n 9"), "it refused the board");
}
