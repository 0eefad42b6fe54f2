use std::time::Instant;
#[cfg(unix)]
use std::{fs, process::Stdio};

use crate::harness::{REPEATABLE, Sandbox, assert_has, wait_until};

const RUN: &str = "tournament -n 3,9 -a random,pattern,minimax:depth=2 --seed 4 --no-report";

/// Makes a finished run of 20 games look like one of 40 that was killed.
fn half_played(sandbox: &Sandbox, flags: &str, out: &str) {
    sandbox.ok(&format!("{RUN} -g 20 {flags} -o {out}"));
    let config = format!("{out}/run.toml");
    sandbox.write(&config, sandbox.read(&config).replace("games = 20", "games = 40"));
    sandbox.write(&format!("{out}/INCOMPLETE"), "");
}

/// Kills a run at 20 random moments of its life, resuming it each time.
fn survives_kills(flags: &str, files: &[&str]) {
    let sandbox = Sandbox::new();
    let began = Instant::now();
    sandbox.ok(&format!("{flags} -j 2 -o whole"));
    let life = began.elapsed();
    let mut stream = kinarow::Stream::new(1);
    let mut child = sandbox.command(&format!("{flags} -q -o killed")).spawn().unwrap();
    wait_until("the run has begun", || sandbox.path("killed/run.toml").exists());
    let mut hits = 0;
    for kill in 0..20 {
        // Most kills come early, so that there is still something left for the last ones to hit.
        let longest = if kill % 7 == 0 { life / 4 } else { life / 20 };
        std::thread::sleep(longest.mul_f64(stream.below(1000) as f64 / 1000.0));
        child.kill().unwrap();
        child.wait().unwrap();
        hits += usize::from(sandbox.path("killed/INCOMPLETE").exists());
        child = sandbox.command("resume killed -q -j 3").spawn().unwrap();
    }
    assert!(hits > 0, "no kill hit an unfinished run");
    assert!(child.wait().unwrap().success());
    sandbox.assert_same("whole", "killed", files);
    assert!(!sandbox.path("killed/INCOMPLETE").exists());
}

#[test]
fn a_run_killed_twenty_times_ends_with_the_same_bytes() {
    survives_kills(&format!("{RUN} -g 3000"), &REPEATABLE);
}

#[test]
#[ignore = "needs runs long enough to pass several checkpoints"]
fn long_runs_killed_twenty_times_end_with_the_same_bytes() {
    survives_kills(&format!("{RUN} -g 12k"), &REPEATABLE);
    survives_kills(&format!("{RUN} -g 12k --no-games"), &REPEATABLE[1..]);
    let test = "tournament -a minimax:depth=2 --sprt -1,1 -g 6k --openings random:4 --seed 1 --no-report";
    survives_kills(test, &[&REPEATABLE[..], &["sprt.csv"]].concat());
}

#[test]
fn a_torn_line_or_a_lost_checkpoint_costs_only_games_played_again() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 40 -o whole"));
    type Damage = fn(String) -> String;
    let damages: [(&str, Damage); 6] = [
        ("games.csv", |text| text + "9,9,5,freestyle,21,mini"),
        ("games.csv", |text| text[..text.len() - 4].to_owned()),
        ("games.csv", |text| text[..text.len() / 2].to_owned()),
        ("games.csv", |_| String::new()),
        ("checkpoint.json", |text| text[..text.len() / 2].to_owned()),
        ("checkpoint.json", |text| text.replace("\"next\":120", "\"next\":122")),
    ];
    for (i, (file, damage)) in damages.into_iter().enumerate() {
        half_played(&sandbox, "", &i.to_string());
        let file = format!("{i}/{file}");
        sandbox.write(&file, damage(sandbox.read(&file)));
        sandbox.ok(&format!("resume {i}"));
        sandbox.assert_same("whole", &i.to_string(), &REPEATABLE);
    }
}

#[test]
fn a_finished_run_is_left_alone_or_extended() {
    let sandbox = Sandbox::new();
    for (flags, files) in [("--force", &REPEATABLE[..]), ("--force --no-games", &REPEATABLE[1..])] {
        sandbox.ok(&format!("{RUN} -g 60 {flags} -o whole"));
        sandbox.ok(&format!("{RUN} -g 20 {flags} -o run"));
        let before = sandbox.snapshot("run");
        assert_has(&sandbox.ok("resume run").err, "the run is finished");
        assert_has(&sandbox.refused("resume run --games 10"), "can only extend");
        assert_eq!(sandbox.snapshot("run"), before);
        assert_has(&sandbox.ok("resume run --games 60").err, "Played 240 games");
        sandbox.assert_same("whole", "run", &[files, &["run.toml"]].concat());
    }
}

#[test]
fn a_finished_runs_damaged_tables_are_written_again() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 20 -o run"));
    let before = sandbox.snapshot("run");
    let winrates = sandbox.read("run/winrates.csv");
    sandbox.write("run/winrates.csv", &winrates[..winrates.len() - 3]);
    sandbox.write("run/boards.csv", sandbox.read("run/boards.csv").replace("freestyle", "\0\0\0"));
    std::fs::remove_file(sandbox.path("run/ratings.csv")).unwrap();
    let said = sandbox.ok("resume run").err;
    for table in ["winrates", "boards", "ratings"] {
        assert_has(&said, &format!("{table}.csv was damaged or missing"));
    }
    assert!(!said.contains("nothing has changed"));
    assert_eq!(sandbox.snapshot("run"), before);
}

#[cfg(unix)]
#[test]
fn a_run_whose_folder_is_deleted_stops_and_leaves_the_next_run_there_alone() {
    let sandbox = Sandbox::new();
    let endless = "tournament -n 15 -a random,pattern -g 1000M --no-games -j 1 -q -o run";
    let child = sandbox.command(endless).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it plays", || sandbox.path("run/checkpoint.json").exists());
    // Held still, so that the next run is there before it can notice.
    assert!(crate::harness::signal("STOP", child.id()));
    wait_until("the folder has gone", || fs::remove_dir_all(sandbox.path("run")).is_ok());
    sandbox.ok(&format!("{RUN} -g 10 -o run"));
    let next = sandbox.snapshot("run");
    assert!(crate::harness::signal("CONT", child.id()));
    let ran = crate::harness::Ran::from(child.wait_with_output().unwrap());
    assert_eq!(ran.code, Some(1));
    assert_has(&ran.err, "was deleted or moved while this command was using it");
    assert_eq!(sandbox.snapshot("run"), next);
}

#[test]
fn a_changed_or_missing_agent_cannot_play_on_but_can_be_reported() {
    let sandbox = Sandbox::new();
    half_played(&sandbox, "--no-games", "tallies");
    sandbox.write(
        "tallies/run.toml",
        sandbox.read("tallies/run.toml").replace("\nrevision = 1", "\nrevision = 0"),
    );
    assert_has(&sandbox.refused("resume tallies"), "pattern was at revision 0 and is now at 1");
    assert_has(&sandbox.ok("report tallies").err, "these results are partial");

    half_played(&sandbox, "", "run");
    // Without it, the edits below pass for what the run recorded.
    std::fs::remove_file(sandbox.path("run/checkpoint.json")).unwrap();
    let config = sandbox.read("run/run.toml");
    for (from, to, reason) in [
        (
            "\"pattern\"\nrevision = 1",
            "\"pattern\"\nrevision = 0",
            "pattern was at revision 0 and is now at 1",
        ),
        ("spec = \"pattern\"", "spec = \"someone_elses\"", "unknown agent"),
    ] {
        sandbox.write("run/run.toml", config.replace(from, to));
        assert_has(&sandbox.refused("resume run"), reason);
        assert_has(&sandbox.ok("report run").err, "these results are partial");
    }
    sandbox.write("run/run.toml", config.replace("format = 3", "format = 99"));
    assert_has(&sandbox.refused("resume run"), "install a newer kinarow");
    assert_has(&sandbox.refused("resume ."), "has no run.toml");
}

#[cfg(unix)]
#[test]
fn a_signal_stops_a_run_in_mid_search_and_nobody_else_can_use_its_folder() {
    for name in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        // The second pairing's search would never end.
        let line = "tournament -n 15 -a random,pattern,minimax:depth=32:width=200 --gauntlet pattern -j 1 --seed 1 -o 'my run'";
        let child = sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("a pair is written", || {
            fs::read_to_string(sandbox.path("my run/games.csv")).is_ok_and(|text| text.lines().count() == 3)
        });
        assert_has(&sandbox.refused("resume 'my run'"), "another kinarow is working in");
        assert_has(&sandbox.refused("tournament --force -o 'my run'"), "another kinarow is working in");
        assert!(crate::harness::signal(name, child.id()));
        let ran = crate::harness::Ran::from(child.wait_with_output().unwrap());
        assert_eq!(ran.code, Some(130));
        assert_has(&ran.err, "Continue with: kinarow resume 'my run'");
        assert_has(&ran.out, "(partial): 2 games");
        assert!(sandbox.path("my run/INCOMPLETE").exists() && sandbox.rows("my run/winrates.csv").len() == 2);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_stops_the_run_and_it_can_be_resumed() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 400 -o whole"));
    let ran = sandbox.with_file_limit(100, &format!("{RUN} -g 400 -o run"));
    assert_eq!(ran.code, Some(1), "{}", ran.err);
    assert_has(&ran.err, "cannot write run/games.csv");
    assert_has(&ran.err, "kinarow resume run");
    sandbox.ok("resume run");
    sandbox.assert_same("whole", "run", &REPEATABLE);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_check_that_never_looks_up() {
    let sandbox = Sandbox::new();
    // The engine shows that the checks have begun. `perfect` would then take minutes to refuse the board.
    let engine = format!("mock=sh {} plain", crate::harness::quoted(&crate::harness::data("mock-engine.sh")));
    let mut command = sandbox.command("tournament -n 8 -o run --engine");
    let mut child = command.args([&engine, "-a", "perfect"]).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the engine has been and gone", || {
        fs::read_to_string(sandbox.path("pids"))
            .is_ok_and(|pid| pid.trim().parse().is_ok_and(|pid| !crate::harness::signal("0", pid)))
    });
    assert!(crate::harness::signal("TERM", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(std::io::read_to_string(child.stderr.unwrap()).unwrap(), "");
    assert!(!sandbox.path("run").exists());
}
