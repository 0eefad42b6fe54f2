//! Signals to a run and its engines. Only one that reaches an engine alone costs a game.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::engines::{is_zombie, mock};
use crate::harness::{Ran, Sandbox, assert_has, data, quoted, signal, wait_until};

/// Two engines, each of which thinks about its second move until there is a file named `go`.
fn two_engines() -> String {
    let other = format!("other=sh {} held", quoted(&data("mock-engine.sh")));
    mock("held").replace("-a random", &format!("-j 1 --engine {}", shell_words::quote(&other)))
}

/// Starts a run, and gives it with the id of an engine that is thinking.
fn start(sandbox: &Sandbox, mut command: Command) -> (Child, u32) {
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let thinker =
        || engines(sandbox).into_iter().find(|pid| sandbox.path(&format!("thinking-{pid}")).exists());
    wait_until("an engine thinks", || sandbox.path("pids").exists() && thinker().is_some());
    (child, thinker().unwrap())
}

/// The ids of the two engines that were started last.
fn engines(sandbox: &Sandbox) -> Vec<u32> {
    sandbox.read("pids").lines().rev().take(2).map(|pid| pid.parse().unwrap()).collect()
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

fn reasons(sandbox: &Sandbox) -> Vec<String> {
    sandbox.rows("run/games.csv").iter().map(|game| game.text("reason").to_owned()).collect()
}

#[test]
fn a_signal_to_every_process_in_any_order_leaves_no_forfeit() {
    // Under `nohup` the runs would inherit an ignored SIGHUP, but a handler is not inherited.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Default::default()).unwrap();
    for (name, place_of_run) in [("TERM", 0), ("TERM", 1), ("TERM", 2), ("HUP", 2), ("INT", 2)] {
        let sandbox = Sandbox::new();
        let (child, _) = start(&sandbox, sandbox.command(&two_engines()));
        let mut order = engines(&sandbox);
        order.insert(place_of_run, child.id());
        let script = format!("for pid; do kill -s {name} $pid; sleep 0.05; done");
        let pids = order.iter().map(u32::to_string);
        Command::new("sh").args(["-c", &script, "sh"]).args(pids).output().unwrap();
        assert_eq!(finish(child).code, Some(130));
        sandbox.write("go", "");
        sandbox.ok("resume run");
        assert_eq!(reasons(&sandbox), ["line"; 4], "{name} to the run in place {place_of_run}");
    }
}

#[test]
fn an_engine_that_alone_is_killed_loses_its_game() {
    let sandbox = Sandbox::new();
    let (child, thinker) = start(&sandbox, sandbox.command(&two_engines()));
    assert!(signal("TERM", thinker));
    sandbox.write("go", "");
    assert_eq!(finish(child).code, Some(0));
    assert_eq!(reasons(&sandbox), ["crash", "line", "line", "line"]);
}

#[test]
fn an_engine_that_is_killed_before_its_first_turn_loses_that_game() {
    let sandbox = Sandbox::new();
    let (child, thinker) = start(&sandbox, sandbox.command(&two_engines().replace("held", "held-later")));
    let waiter = engines(&sandbox).into_iter().find(|&pid| pid != thinker).unwrap();
    assert!(signal("KILL", waiter));
    wait_until("it has died", || is_zombie(waiter));
    sandbox.write("go", "");
    assert_eq!(finish(child).code, Some(0));
    assert_eq!(reasons(&sandbox), ["line", "crash", "line", "line"]);
}

#[test]
fn nohup_protects_a_run_and_its_engines() {
    let sandbox = Sandbox::new();
    let mut nohup = Command::new("sh");
    let script = format!("trap '' HUP; exec \"$0\" {}", two_engines());
    nohup.args(["-c", &script, env!("CARGO_BIN_EXE_kinarow")]).current_dir(sandbox.path(""));
    let (child, thinker) = start(&sandbox, nohup);
    assert!(signal("HUP", child.id()) && signal("HUP", thinker));
    sandbox.write("go", "");
    assert_eq!(finish(child).code, Some(0));
    assert_eq!(reasons(&sandbox), ["line"; 4]);
}

#[test]
fn a_suspended_run_loses_nobody_a_game_on_time() {
    let sandbox = Sandbox::new();
    let (child, _) =
        start(&sandbox, sandbox.command(&format!("{} --move-time 2s --time-margin 0", two_engines())));
    assert!(signal("STOP", child.id()));
    sandbox.write("go", "");
    std::thread::sleep(Duration::from_millis(2100));
    assert!(signal("CONT", child.id()));
    assert_eq!(finish(child).code, Some(0));
    assert_eq!(reasons(&sandbox), ["line"; 4]);
}

#[test]
fn a_signal_is_blamed_on_no_agent() {
    for (command, mode, sign, message) in [
        (
            "grade -n 5 -k 5 --positions 20",
            "stuck",
            "thinking",
            "error: interrupted, so no grades were written",
        ),
        ("tournament", "silent", "pids", "error: interrupted, so nothing was played"),
    ] {
        let sandbox = Sandbox::new();
        let engine = format!("mock=sh {} {mode}", quoted(&data("mock-engine.sh")));
        let mut command = sandbox.command(&format!("{command} -o grades --engine"));
        let child = command.arg(engine).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("it has begun", || sandbox.path(sign).exists());
        assert!(signal("TERM", child.id()));
        let ran = finish(child);
        assert_eq!(ran.code, Some(130));
        assert_has(&ran.err, message);
    }
}
