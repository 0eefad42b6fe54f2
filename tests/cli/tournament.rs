use std::process::Stdio;

use crate::harness::{REPEATABLE, Ran, Sandbox, assert_has, quoted};

const MIXED: &str =
    "tournament -n 3,9,17 -a random,random,pattern,minimax:depth=2 -g 60 --seed 5 --no-report";

#[test]
fn one_seed_gives_the_same_bytes_however_it_is_played() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{MIXED} -j 1 -o one"));
    for threads in ["2", "7"] {
        sandbox.ok(&format!("{MIXED} -j {threads} -o {threads}"));
        sandbox.assert_same("one", threads, &REPEATABLE);
    }
    assert!(
        sandbox
            .command(&format!("{MIXED} -o portable"))
            .env("KINAROW_NO_SIMD", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    sandbox.assert_same("one", "portable", &REPEATABLE);
    sandbox.ok("tournament --config one/run.toml -o again");
    sandbox.assert_same("one", "again", &[&REPEATABLE[..], &["run.toml"]].concat());
    sandbox.ok(&format!("{MIXED} --no-games -o tables"));
    sandbox.assert_same("one", "tables", &REPEATABLE[1..]);
    assert!(!sandbox.path("tables/games.csv").exists() && !sandbox.path("tables/INCOMPLETE").exists());
}

#[test]
fn the_playout_kernel_gives_the_games_of_the_game_loop() {
    let sandbox = Sandbox::new();
    let random = "tournament -n 3,8,15,20 -a random -g 500 --seed 1 --no-report";
    sandbox.ok(&format!("{random} -o kernel"));
    sandbox.ok(&format!("{random} --max-plies 1024 -o loop"));
    sandbox.assert_same("kernel", "loop", &REPEATABLE);
}

#[test]
fn more_agents_or_games_change_no_earlier_game() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 9 -a random,pattern -g 20 --seed 3 --no-report -o few");
    sandbox.ok("tournament -n 9 -a random,pattern -g 30 --seed 3 --no-report -o longer");
    sandbox.ok("tournament -n 7,9 -a minimax:depth=1,pattern,random -g 20 --seed 3 --no-report -o wider");
    let few = sandbox.read("few/games.csv");
    let wider = sandbox.read("wider/games.csv");
    assert!(sandbox.read("longer/games.csv").starts_with(&few));
    assert!(few.lines().eq(wider.lines().filter(|row| !row.contains("minimax") && !row.starts_with('7'))));
}

#[test]
fn a_pair_is_one_opening_with_colours_swapped_and_every_pairing_gets_it() {
    let sandbox = Sandbox::new();
    sandbox
        .ok("tournament -n 9 -a random:name=c,random:name=a,random:name=b --openings random:4 -g 3 --seed 1 --no-report -o run");
    let games = sandbox.rows("run/games.csv");
    let order: Vec<String> = games
        .iter()
        .map(|game| ["game", "black", "white"].map(|column| game.text(column)).concat())
        .collect();
    assert_eq!(order.join(" "), "1ac 2ca 1bc 2cb 1ab 2ba 3ac 4ca 3bc 4cb 3ab 4ba");
    let openings: Vec<&str> = games.iter().map(|game| &game.text("moves")[..11]).collect();
    assert_eq!(openings, [[openings[0]; 6], [openings[6]; 6]].concat());
    assert_ne!(openings[0], openings[6]);
}

#[test]
#[ignore = "slow"]
fn the_ladder_is_in_order_on_gomoku() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 15 -a pattern,random -g 1000 --seed 1 --no-report -o low");
    assert!(sandbox.row("low/winrates.csv", "pattern").number("score") >= 0.995);
    sandbox.ok("tournament -n 15 -a minimax,pattern -g 100 --seed 1 --no-report -o high");
    assert!(sandbox.row("high/winrates.csv", "minimax").number("score") >= 0.70);
    sandbox.ok("tournament -n 15 -a expert,minimax -g 40 --openings balanced:4 --seed 1 --no-report -o top");
    assert!(sandbox.row("top/winrates.csv", "expert").number("score") >= 0.90);
}

#[test]
fn under_renju_expert_never_fouls_and_wins_games_by_forcing_a_foul() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament --rule renju -a expert:nodes=1k,pattern --openings random:4 -g 200 --seed 1 --no-report -o run");
    let renju = kinarow::Rules::new(15, 15, 5, kinarow::Rule::Renju).unwrap();
    let mut forced = 0;
    for game in sandbox.rows("run/games.csv") {
        assert_ne!(game.text("reason"), "forbidden");
        let mut position = kinarow::Position::new(renju);
        let moves: Vec<kinarow::Cell> =
            game.text("moves").split(' ').map(|cell| cell.parse().unwrap()).collect();
        moves[..moves.len() - 2].iter().for_each(|&cell| position.play(cell).unwrap());
        // White's last move is on the cell that black was not allowed to block.
        forced +=
            usize::from(game.text("white") != "pattern" && position.is_forbidden(moves[moves.len() - 1]));
    }
    assert!(forced > 0);
}

#[test]
fn the_screen_and_the_tables() {
    let sandbox = Sandbox::new();
    let ran = sandbox.ok("tournament -n 3,9 -a random,pattern,minimax:depth=2 -g 100 --seed 1 -o run");
    let one = sandbox.ok("tournament -n 9 -a random,pattern,minimax:depth=2 -g 100 --seed 1 -o one").out;
    sandbox.ok("report run --all-charts");
    // The last column of the standings is a time.
    let untimed = |line: &str| {
        if line.ends_with("per move")
            || line.ends_with(" ns")
            || line.ends_with("µs")
            || line.ends_with(" ms")
        {
            line.rsplit_once("  ").unwrap().0.trim_end().to_owned()
        } else {
            line.replace('\\', "/")
        }
    };
    insta::assert_snapshot!(
        "screen",
        ran.out.lines().chain(one.lines()).map(untimed).collect::<Vec<_>>().join("\n")
    );
    let tables =
        ["winrates.csv", "boards.csv", "ratings.csv"].map(|name| sandbox.read(&format!("run/{name}")));
    insta::assert_snapshot!("tables", tables.join("\n"));
    insta::assert_snapshot!("heatmap", sandbox.read("run/plots/heatmap-9x9-k5-freestyle.svg"));
    assert!(sandbox.read("run/timing.csv").starts_with("rows,cols,k,rule,agent,moves,mean_move_us,"));
    assert!(sandbox.rows("run/timing.csv").iter().all(|row| row.number("mean_move_us") > 0.0));
    assert!(!ran.err.contains("warning") && !(ran.out + &ran.err).contains('\x1b'));
}

#[test]
fn help_and_agents() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(
        ["--help", "tournament --help", "agents"].map(|line| sandbox.ok(line).out).join("\n")
    );
    for words in ["--gauntlet", "freestyle standard renju caro", "random mcts pattern"] {
        assert_has(&sandbox.ok("completions bash").out, words);
    }
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert_has(&sandbox.ok(&format!("completions {shell}")).out, "gauntlet");
    }
}

#[test]
fn agents_outside_a_gauntlet_of_several_do_not_meet() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "tournament -n 3 -a random,pattern,minimax,mcts --gauntlet pattern --gauntlet minimax -g 2 -o run",
    );
    sandbox.ok("resume run -g 4");
    let games = ["random", "mcts", "pattern", "minimax"]
        .map(|agent| sandbox.row("run/ratings.csv", agent).number("games"));
    assert_eq!(games, [8.0, 8.0, 12.0, 12.0]);
}

#[test]
fn the_engines_that_a_flag_drops_from_a_config_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("old.toml", "agents = 'random'\nengine = ['old=./old', 'new=./new']\n");
    let engine = format!("new={} engine random", quoted(env!("CARGO_BIN_EXE_kinarow").as_ref()));
    let ran = sandbox
        .ok(&format!("tournament --config old.toml --engine {} --dry-run", shell_words::quote(&engine)));
    assert_has(&ran.err, "so these do not play: old;");
}

#[test]
fn json_holds_the_small_tables_and_quiet_prints_nothing() {
    let sandbox = Sandbox::new();
    let json: serde_json::Value =
        sandbox.ok("tournament -n 3 -a random -g 10 --seed 18446744073709551615 --json").out.parse().unwrap();
    assert_eq!(
        (json["seed"].as_u64(), &json["complete"], &json["boards"][0]["games"]),
        (Some(u64::MAX), &true.into(), &10.into())
    );
    assert!(json["winrates"].as_array().unwrap().iter().any(|row| row["agent"] == "random#2"));
    let out = json["out"].as_str().unwrap();
    assert!(out.starts_with("results"));
    let ran = sandbox.ok(&format!("tournament --config '{out}/run.toml' --quiet -o again"));
    assert_eq!(ran.out + &ran.err, "");
    sandbox.assert_same(out, "again", &REPEATABLE);
}

#[test]
fn a_dry_run_shows_the_plan_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .ok("tournament -n 3..4,6x7 -k 3,5 -a random,minimax:depth=1..3 --gauntlet random -g 3M --dry-run");
    for part in
        ["6x7 k=5 freestyle, openings: auto", "minimax:depth=3, revision 2", "12 pairings of 3,000,000 games"]
    {
        assert_has(&ran.out, part);
    }
    assert_has(&ran.err, "note: skipping boards that k does not fit: 3x3 k=5 freestyle, 4x4 k=5 freestyle");
    assert_has(&ran.err, "GB: add --no-games");
    assert!(!sandbox.ok("tournament -n 15 -a random -g 2M --dry-run").err.contains("GB"));
    assert!(sandbox.snapshot("").is_empty());
}

#[test]
fn flags_override_a_config_whose_paths_are_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("study/book.txt", "e5\nd4\n");
    let config = "seed = 7\ngames = '1k'\nopenings = 'book.txt'\nout = 'run'\nagents = ['pattern']\n\n\
                  [[board]]\nsize = 9\nrule = 'standard'\n\n[[agent]]\nname = 'deep'\nspec = 'minimax:depth=1..2'\n";
    sandbox.write("study/config.toml", format!("\u{feff}{}", config.replace('\n', "\r\n")));
    sandbox.ok("tournament --config study/config.toml -g 4 -k 4 --no-report");
    let row = sandbox.row("study/run/winrates.csv", "deep-2");
    assert_eq!(["rows", "k", "rule", "games"].map(|column| row.text(column)), ["9", "4", "standard", "4"]);
}

#[test]
fn force_replaces_only_a_runs_own_files() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3 -a random -g 2 -o run");
    let mine = ["run/notes.txt", "run/plots/ratings-mine.svg"];
    mine.iter().for_each(|name| sandbox.write(name, "mine"));
    let before = sandbox.snapshot("run");
    assert_has(&sandbox.refused("tournament -n 4 -a random -g 2 -o run"), "add --force");
    assert_has(&sandbox.refused("tournament -n 4 -a nobody -g 2 -o run --force"), "unknown agent");
    assert_eq!(sandbox.snapshot("run"), before);
    sandbox.ok("tournament -n 4 -a random -g 2 -o run --force --no-games --no-report");
    assert_eq!(mine.map(|name| sandbox.read(name)), ["mine"; 2]);
    assert!(!sandbox.path("run/games.csv").exists() && sandbox.snapshot("run/plots").len() == 1);
}

#[test]
fn a_closed_stdout_is_no_error() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::from(
        sandbox
            .command("tournament -n 3 -g 10 -o run")
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap(),
    );
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    assert_eq!(sandbox.rows("run/games.csv").len(), 30);
}
