//! `report` on records, on typed tables, and on a `games.csv` that has been sorted, copied or damaged.

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use crate::harness::{Sandbox, assert_has};
use crate::others_records::with_records;

/// An agent's wins, draws and losses against everyone, in the report that is in `out`.
fn record(sandbox: &Sandbox, agent: &str) -> [u32; 3] {
    let rows = sandbox.rows("out/winrates.csv");
    let own = || rows.iter().filter(|row| row.text("agent") == agent);
    ["wins", "draws", "losses"].map(|column| own().map(|row| row.number(column) as u32).sum())
}

const BOOK: &str = "h8i9\nh8i8\ng7j10\nh8j8\nf6h8\n";

#[test]
fn any_order_of_a_games_table_gives_the_runs_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", BOOK);
    for (openings, games) in
        [("book.txt", 80), ("book.txt", 14), ("random:1", 80), ("empty", 40), ("auto", 240), ("random:4", 40)]
    {
        sandbox.ok(&format!(
            "tournament -n 11,15 -a random,pattern,pattern:defence=0.5 --openings {openings} -g {games} \
             --seed 1 --no-report --force -o run"
        ));
        let text = sandbox.read("run/games.csv");
        let mut lines = Vec::from_iter(text.split_inclusive('\n'));
        let orders: [fn(&mut [&str]); 3] = [
            |rows| rows.sort_by_key(|row| row.split(',').nth(5).map(str::to_owned)),
            |rows| rows.reverse(),
            |rows| rows.shuffle(&mut StdRng::seed_from_u64(1)),
        ];
        // A table does not show that its few openings were a generator's, so games that start alike are a cluster.
        if openings == "random:1" {
            sandbox.write("unsorted.csv", &text);
            sandbox.ok("report unsorted.csv -o clustered");
        }
        for order in orders {
            order(&mut lines[1..]);
            sandbox.write("sorted.csv", lines.concat());
            sandbox.ok("report sorted.csv -o out");
            sandbox.assert_same_as_imported(if openings == "random:1" { "clustered" } else { "run" }, "out");
        }
    }
}

#[test]
fn a_trip_through_psq_keeps_the_book() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", BOOK);
    sandbox.ok(
        "tournament -a pattern,pattern:defence=0.5 --openings book.txt -g 100 --seed 1 --no-report -o run",
    );
    sandbox.ok("export run --format psq -o psq");
    sandbox.ok("export psq -o back.csv");
    for input in ["back.csv", "psq"] {
        sandbox.ok(&format!("report {input} -o out"));
        sandbox.assert_same_as_imported("run", "out");
    }
}

#[test]
fn imported_openings_are_clusters_whether_or_not_they_are_marked() {
    let sandbox = with_records("imported-openings");
    sandbox.ok("report same-games.csv -o table");
    sandbox.ok("export match.sgf -o exported.csv");
    sandbox.write("unmarked.sgf", sandbox.read("match.sgf").replace("C[opening move]", ""));
    sandbox.ok("export unmarked.sgf -o unmarked.csv");
    sandbox.ok("export unmarked.sgf --format psq -o unmarked");
    for input in ["match.sgf", "exported.csv", "unmarked.sgf", "unmarked.csv", "unmarked"] {
        assert_has(&sandbox.ok(&format!("report {input} -o out")).out, "60.0% (25.2-87.0)");
        sandbox.assert_same("table", "out", &["winrates.csv"]);
    }
}

#[test]
fn a_folder_of_records_is_rated_unless_one_is_unreadable() {
    let sandbox = with_records("report-psq-folder");
    sandbox.ok("report league -o out");
    let records = ["QUILL.zip", "BASALT.zip", "FENNEL.zip"].map(|agent| record(&sandbox, agent));
    assert_eq!(records, [[3, 0, 1], [2, 0, 2], [1, 0, 3]]);
    sandbox.write("league/copy/0_0_1_1.psq", sandbox.read("league/0_0_1_1.psq"));
    sandbox.write("league/adjourned.sgf", "(;PB[QUILL.zip]PW[BASALT.zip];B[hh])");
    let said = sandbox.ok("report league -o out").err;
    assert_has(&said, "1 game left out");
    assert_has(&said, "left out 1 game that another input holds too");
    sandbox.write("league/cut.sgf", "(;B[hh];W[");
    assert_has(&sandbox.refused("report league -o out"), "cut.sgf: line 1: the file ends inside a game");
}

#[test]
fn pgn_credits_the_name_tagged_white_with_1_0() {
    let sandbox = with_records("report-pgn");
    let as_black = || sandbox.row("out/winrates.csv", "quill").text("wins_as_black").to_owned();
    sandbox.write("pasted.txt", sandbox.read("cgc.pgn").replace(' ', "\u{a0}"));
    for input in ["cgc.pgn", "pasted.txt"] {
        sandbox.ok(&format!("report {input} -o out"));
        assert_eq!((record(&sandbox, "quill"), as_black().as_str()), ([4, 1, 1], "2"));
    }
    sandbox.write("folder/games.pgn", sandbox.read("dummy-moves.pgn"));
    sandbox.write("longer.pgn", sandbox.read("dummy-moves.pgn").replace("d5", "d5 2. c4 e6"));
    for input in ["longer.pgn", "folder", "dummy-moves.pgn"] {
        sandbox.ok(&format!("report {input} -o out"));
        let records = ["quill", "basalt", "fennel"].map(|agent| record(&sandbox, agent));
        assert_eq!(records, [[3, 0, 1], [1, 1, 2], [1, 1, 2]], "{input}");
    }
    assert_eq!(as_black(), "");
    assert_has(&sandbox.refused("judge cgc.pgn"), "no moves: rate it with `kinarow report`");
}

#[test]
fn kinarows_own_pgn_keeps_boards_colours_and_results() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3,7 -a random,pattern:noise=0.5 -g 20 --seed 1 --no-report -o run");
    sandbox.ok("export run -o games.pgn");
    assert_eq!(sandbox.ok("report games.pgn -o out").err, "");
    let counts = |folder: &str| {
        let columns = [
            "rows",
            "k",
            "agent",
            "wins",
            "draws",
            "losses",
            "wins_as_black",
            "losses_as_black",
            "score_low",
        ];
        let rows = sandbox.rows(&format!("{folder}/winrates.csv"));
        Vec::from_iter(rows.iter().map(|row| columns.map(|name| row.text(name).to_owned())))
    };
    assert_eq!(counts("out"), counts("run"));
}

#[test]
fn a_row_of_totals_is_no_agent() {
    let sandbox = with_records("total-row");
    let table = sandbox.read("results.csv");
    for name in ["Total", "TOTAL:", "Grand total", "all opponents"] {
        sandbox.write("results.csv", table.replace("Total", name));
        assert_has(&sandbox.ok("report results.csv -o out").err, "line 4: left out 1 row of totals");
        assert_eq!((record(&sandbox, "quill"), sandbox.rows("out/ratings.csv").len()), ([17, 1, 7], 3));
    }
    sandbox.write("results.csv", table.replace("Total", "Gesamt"));
    assert_has(
        &sandbox.ok("report results.csv -o out").err,
        "quill against Gesamt is the sum of quill's others",
    );
}

#[test]
fn tables_are_read_as_people_type_them() {
    let sandbox = with_records("typed-tables");
    sandbox.write("w-l-d.csv", "Engine,Vs,W,L,D\nquill,basalt,10,2,1\n");
    for (file, expected) in [
        ("no-draws.csv", [10.0, 0.0, 2.0]),
        ("score-lines.txt", [10.0, 0.0, 2.0]),
        ("w-d-l.csv", [10.0, 1.0, 2.0]),
        ("w-l-d.csv", [10.0, 1.0, 2.0]),
        ("winner-name.csv", [2.0, 1.0, 1.0]),
    ] {
        sandbox.ok(&format!("report {file} -o out"));
        let rows = sandbox.rows("out/winrates.csv");
        let row = rows.iter().find(|row| [row.text("agent"), row.text("opponent")] == ["quill", "basalt"]);
        assert_eq!(["wins", "draws", "losses"].map(|name| row.unwrap().number(name)), expected, "{file}");
    }
    sandbox.write("versions.txt", "Results\nnet 1 - net 2: 10 : 2\nnet 1 vs. net-3 4-5\n");
    sandbox.ok("report versions.txt -o out");
    assert_eq!(["net 2", "net-3"].map(|agent| record(&sandbox, agent)), [[2, 0, 10], [5, 0, 4]]);
    for (table, cause) in [
        ("black,white,winner\nquill,basalt,quill\nquill,basalt,fennel", "line 3: winner is \"fennel\""),
        ("black,white,winner\na,c,b", "line 2: winner is \"b\""),
        ("agent,opponent,games,wins,losses\na,b,13,10,2", "line 2: games is not wins plus losses"),
        ("player,opponent,w,l,t\na,b,10,2,12", "line 2: t could be the ties or the total"),
        ("a - b: 10 : 2\na - c: 10 : 1 : 2", "line 2: \"a - c: 10 : 1 : 2\" is not two names"),
        ("a - b: 1 000 : 2", "line 1: \"a - b: 1 000 : 2\" is not two names"),
        ("a vs b 10-1-2", "line 1: \"a vs b 10-1-2\" is not two names"),
        ("a-b: 10 : 2\na - c: 10 : 1", "line 1: \"a-b: 10 : 2\" is not two names"),
    ] {
        sandbox.write("typed.txt", table);
        assert_has(&sandbox.refused("report typed.txt -o out"), cause);
    }
}

#[test]
fn names_that_may_be_one_agents_are_warned_of() {
    let sandbox = Sandbox::new();
    for (one, other, are_alike) in [
        ("quill", "QUILL", true),
        ("quill", "quill.", true),
        ("quill 2", "ｑｕｉｌｌ2", true),
        ("quill\u{e9}", "quille\u{301}", true),
        ("quill:c=1.5", "quill:c=15", false),
    ] {
        sandbox.write("scores.txt", format!("{one} - basalt: 3 : 1\r{other} - fennel: 2 : 2\r"));
        let said = sandbox.ok("report scores.txt -o out").err;
        assert_eq!(said.contains("are rated as two agents"), are_alike, "{other}: {said}");
    }
}

#[test]
fn copies_from_a_short_and_a_long_run_of_one_seed_are_left_out() {
    let sandbox = Sandbox::new();
    for (flags, name) in
        [("-g 100 --seed 1", "short"), ("-g 200 --seed 1", "long"), ("-g 200 --seed 2", "other")]
    {
        sandbox.ok(&format!("tournament -n 9 -a random,pattern {flags} --no-report -o {name}"));
        sandbox.write(&format!("{name}.csv"), sandbox.read(&format!("{name}/games.csv")));
    }
    sandbox.ok("export short -o short.sgf");
    let long = sandbox.read("long.csv");
    let lines = Vec::from_iter(long.split_inclusive('\n'));
    sandbox.write("end.csv", [&lines[..1], &lines[151..]].concat().concat());
    for inputs in [
        "short.csv long.csv",
        "long short.csv",
        "long.csv end.csv",
        "short.sgf long.csv",
        "other.csv short.csv long.csv",
    ] {
        assert_has(&sandbox.ok(&format!("report {inputs} -o out")).err, "so each counts once");
    }
    assert!(!sandbox.ok("report short.csv other.csv -o out").err.contains("left out"));
}

#[test]
fn a_block_of_nuls_is_named_with_a_remedy_that_works() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 9 -a random,pattern -g 100 --seed 1 --no-report -o run");
    let whole = sandbox.read("run/games.csv");
    let sound = String::from_iter(whole.split_inclusive('\n').take(30));
    let mut damaged = whole.clone().into_bytes();
    damaged[sound.len() + 9..][..1024].fill(0);
    sandbox.write("run/games.csv", damaged);
    for command in ["resume run -g 110", "report run/games.csv -o out"] {
        let said = sandbox.refused(command);
        assert_has(&said, "line 31: NUL bytes start here");
        assert!(said.len() < 400, "{said}");
    }
    sandbox.write("run/games.csv", sound);
    sandbox.ok("resume run");
    assert_eq!(sandbox.read("run/games.csv"), whole);
}
