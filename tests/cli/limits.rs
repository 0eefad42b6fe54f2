//! Input past a limit of `docs/limits.md` is refused, by a process that may use little memory.

use std::fs::File;
use std::process::Command;

use crate::harness::{Ran, Sandbox, assert_has};

const MEMORY_MB: u32 = 128;

fn capped(sandbox: &Sandbox, line: &str) -> Ran {
    let script = format!("ulimit -d {}; exec \"$0\" {line}", MEMORY_MB << 10);
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_kinarow")]).current_dir(sandbox.path(""));
    command.output().unwrap().into()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn input_past_each_limit_is_refused_in_little_memory_and_few_words() {
    let sandbox = Sandbox::new();
    for name in ["huge.toml", "huge.txt", "huge.psq", "huge.sgf", "huge.sav", "huge.rif", "huge.pgn"] {
        File::create(sandbox.path(name)).unwrap().set_len(1 << 30).unwrap();
    }
    for (name, text) in [
        ("values.toml", format!("k = [{}]", "1,".repeat(2_000_000))),
        ("nested.toml", format!("k = {}", "[".repeat(90_000))),
        ("ks.toml", format!("k = '{}'", "1..32,".repeat(30_000))),
        ("agents.toml", format!("agents = '{}'", "random,".repeat(90_000))),
        ("word.toml", format!("games = '{}'", "x".repeat(4_000_000))),
        ("long.txt", "h8".repeat(5_000_000)),
        ("psq.sgf", "Piskvorky 15x15\n".to_owned() + &"1,1\n".repeat(5_000_000)),
        ("moves.txt", "h8\n".repeat(400_000)),
        ("scores.txt", "a - b: 1 : 0\n".repeat(1_400_000)),
        ("deep.sgf", "(".repeat(5_000_000)),
        ("values.sgf", "(;C".to_owned() + &"[]".repeat(5_000_000)),
        ("row.csv", "black,white,result\na,\"b".to_owned() + &"x\n".repeat(5_000_000)),
        ("header.csv", "\n".repeat(70_000) + "black,white,result\na,b,draw\n"),
        ("name.csv", format!("black,white,result\na,{},draw\n", "b".repeat(1001))),
        ("games.csv", "agent,opponent,wins,draws,losses\na,b,999999999999999,0,0\n".to_owned()),
        ("agents.csv", "black,white,result\n".to_owned() + &lines(1000, |n| format!("a,{n},draw"))),
        (
            "boards.csv",
            "black,white,result,rows,cols,k\n".to_owned()
                + &lines(5000, |n| format!("a,b,draw,{},{},{}", 16 + n % 17, 1 + n / 17 % 32, 1 + n / 544)),
        ),
    ] {
        sandbox.write(name, text);
    }
    for (line, cause) in [
        ("tournament --size 1..9999999999", "each side must be from 1 to 32"),
        (
            "tournament --size 1..32,6x7 --k 1..32 --rule freestyle,standard,renju,caro",
            "more than 4096 boards",
        ),
        ("tournament --games 2000G", "from 1 to 1,000,000,000,000"),
        ("tournament --agents mcts:sims=1..1000:c=1..1000", "more than 1000 agents"),
        ("tournament --agents mcts:sims=1..1000", "over the limit of 500,000"),
        ("tournament --threads 1025", "from 1 to 1,024"),
        ("tournament --move-time 1001h", "up to 1000h"),
        (&format!("tournament --agents random:name={}", "x".repeat(201)), "longer than 200"),
        (&format!("tournament --agents random:name={}#2", "x".repeat(200)), "longer than 200"),
        ("tournament --config huge.toml", "limit of 4 MB"),
        ("tournament --config values.toml", "too many lines and values"),
        ("tournament --config nested.toml", "line 1"),
        ("tournament --config ks.toml", "more than 4096 values"),
        ("tournament --config agents.toml", "more than 1000 agents"),
        ("tournament --config word.toml", "is not a count"),
        ("tournament --openings huge.txt", "limit of 256 MB"),
        ("tournament --openings /dev/zero", "not a text file"),
        ("tournament --openings long.txt", "more moves than any board has cells"),
        ("openings --count 11M", "from 1 to 10,000,000"),
        ("grade --positions 2M", "from 1 to 1,000,000"),
        ("review games.csv --games 1M", "from 1 to 100,000"),
        ("judge huge.psq", "limit of 1 MB"),
        ("judge psq.sgf", "limit of 1 MB"),
        ("judge huge.sgf", "limit of 256 MB"),
        ("judge huge.sav", "limit of 1 MB"),
        ("judge moves.txt", "limit of 1 MB"),
        ("judge huge.rif", "limit of 256 MB"),
        ("report huge.pgn", "limit of 256 MB"),
        ("report scores.txt", "limit of 16 MB"),
        ("judge deep.sgf", "10,000 deep"),
        ("judge values.sgf", "100,000 values"),
        ("report row.csv", "over 1 MB long"),
        ("report header.csv", "is no table"),
        ("report name.csv", "1 to 1,000 characters"),
        ("report games.csv", "over 1,000,000,000,000 games"),
        ("report agents.csv", "over 1000 agents"),
        ("report boards.csv", "4096 boards"),
    ] {
        let ran = capped(&sandbox, line);
        assert!(ran.code == Some(2) && ran.err.len() < 1100, "{line}: {:?} {:.2000}", ran.code, ran.err);
        assert_has(&ran.err, cause);
    }
}

#[test]
fn a_run_resumes_when_the_longest_name_plays_its_own_copy() {
    let sandbox = Sandbox::new();
    let name = "x".repeat(200);
    sandbox.ok(&format!("tournament -n 3 -a random:name={name} -g 2 --no-report -o run"));
    sandbox.ok("resume run -g 4");
    assert_eq!(sandbox.read("run/games.csv").matches(&format!("{name}#2")).count(), 4);
}

#[test]
fn a_deep_proof_needs_no_more_than_the_main_stack_of_windows() {
    let script = "ulimit -s 1024; exec \"$0\" solve --rule gravity --size 32 --k 7 --time 1s --json";
    let ran: Ran =
        Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_kinarow")]).output().unwrap().into();
    assert_has(&ran.out, "unknown");
}

#[test]
fn an_overlong_line_is_one_command() {
    let input = format!("INFO folder {}END\nSTART 15\n", "x".repeat(4096 - "INFO folder ".len()));
    assert_eq!(Sandbox::new().typing("engine random", input).out, "OK\n");
}
