//! Who is called stronger, and from which openings, when nothing is asked for.

use std::collections::BTreeSet;

use crate::harness::{Sandbox, assert_has};

fn openings(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let opening = |game: &crate::harness::Row| {
        Vec::from_iter(game.text("moves").split(' ').take(game.number("opening_plies") as usize)).join(" ")
    };
    sandbox.rows(&format!("{folder}/games.csv")).iter().map(opening).collect()
}

fn headline(sandbox: &Sandbox, line: &str) -> String {
    let out = sandbox.ok(line).out;
    out.trim_start().split("\n\n").next().unwrap().to_owned()
}

#[test]
fn auto_openings_are_varied_except_at_tic_tac_toe_and_for_random_alone() {
    let sandbox = Sandbox::new();
    for (flags, expected) in [
        ("-n 15 -a pattern", 120),
        ("-n 6 -k 4 -a pattern", 120),
        ("--rule gravity -a pattern", 120),
        ("-n 5 -k 3 -a pattern,random", 100),
        ("-n 3 -a pattern", 1),
        ("-n 15 -a random", 1),
        ("-n 9 -a random:name=a,random:name=b", 1),
    ] {
        let ran = sandbox.ok(&format!("tournament {flags} -g 240 --seed 1 --no-report --force -o run"));
        assert_eq!(BTreeSet::from_iter(openings(&sandbox, "run")).len(), expected, "{flags}");
        assert!(!ran.err.contains("book"), "{}", ran.err);
    }
}

#[test]
fn a_pool_that_is_dealt_again_makes_clusters_and_a_test_never_deals_it_again() {
    let sandbox = Sandbox::new();
    let run = "tournament -n 5 -k 3 -a pattern,random --seed 1 --no-report";
    sandbox.ok(&format!("{run} -g 1000 -o run"));
    sandbox.write("games.csv", sandbox.read("run/games.csv"));
    sandbox.ok("report games.csv -o imported");
    sandbox.assert_same("run", "imported", &["winrates.csv"]);
    sandbox.ok(&format!("{run} -g 300 --sprt 0,1 -o test"));
    let dealt = openings(&sandbox, "run");
    let tested = openings(&sandbox, "test");
    assert_eq!((&dealt[..100], &dealt[..200]), (&dealt[200..300], &tested[..200]));
    assert!(BTreeSet::from_iter(&tested).len() > 140);
}

#[test]
fn even_openings_show_a_lead_that_won_ones_hide() {
    let sandbox = Sandbox::new();
    let [even, won] = ["auto", "random:4"].map(|openings| {
        let agents = "expert:nodes=1k:name=more,expert:nodes=250";
        sandbox.ok(&format!(
            "tournament -n 15 -a {agents} -g 160 --seed 1 --openings {openings} --force -o run"
        ));
        sandbox.row("run/winrates.csv", "more").number("score")
    });
    assert!(even > won + 0.05, "{even} {won}");
    let said = headline(
        &sandbox,
        "tournament -n 6 -k 4 -a expert:nodes=2k,minimax,pattern -g 200 --seed 1 -o small",
    );
    assert!(said.starts_with("expert:nodes=2k is stronger than minimax"), "{said}");
}

#[test]
fn a_balanced_opening_on_a_long_board_needs_no_proof() {
    let book = Sandbox::new().ok("openings --size 4x9 --rule gravity --count 8 --seed 1").out;
    assert_eq!(book.lines().count(), 8);
}

#[test]
fn two_agents_that_met_are_judged_by_their_own_games_whoever_else_played() {
    let sandbox = Sandbox::new();
    // `a` beats the weak one more often, and so is rated far above `b`, whom it did not outscore.
    let rows = "agent,opponent,wins,draws,losses\na,b,500,0,500\na,weak,990,0,10\nb,weak,600,0,400\n";
    sandbox.write("level.csv", rows);
    let out = sandbox.ok("report level.csv -o out").out;
    assert_has(&out, "No clear difference: a is at 0 Elo");
    assert!(!out.contains("a is stronger than b") && out.contains("unsure: 0 ±"), "{out}");
    assert_has(&out, "a is stronger than weak");

    let said = headline(&sandbox, "tournament -n 9 -a random,pattern,mcts:sims=100 -g 20 --seed 1 -o sweep");
    assert_has(&said, "pattern is stronger than mcts:sims=100");
    sandbox.ok("tournament -n 3 --seed 1 -o three");
    let with_all = headline(&sandbox, "report three");
    assert_has(&with_all, &headline(&sandbox, "report three --exclude random -o two"));
    assert_has(&with_all, "minimax is stronger than pattern");
}

#[test]
fn a_verdict_allows_for_the_number_of_boards() {
    let sandbox = Sandbox::new();
    let table = |wins: u32, boards: usize| {
        let level = (8..).take(boards - 1).map(|size| format!("{size},5,a,b,500,0,500\n"));
        let rows = format!("7,5,a,b,{wins},0,{}\n{}", 1000 - wins, String::from_iter(level));
        sandbox.write("table.csv", format!("size,k,agent,opponent,wins,draws,losses\n{rows}"));
        headline(&sandbox, "report table.csv -o out")
    };
    assert_has(&table(535, 1), "a is stronger than b");
    assert_eq!(
        table(535, 9),
        "No clear difference between a and b on all 9 boards, once the number of boards is allowed for."
    );
    assert_has(&table(550, 9), "a is stronger than b on 7x7");
}

#[test]
fn a_gauntlets_verdict_is_about_its_agent() {
    let agents = "pattern:noise=0/0.1/0.2/0.3/0.4,pattern:noise=0.5:name=mine";
    let said =
        headline(&Sandbox::new(), &format!("tournament -n 9 -a {agents} --gauntlet mine -g 200 --seed 1"));
    assert_eq!(said.lines().filter(|line| line.contains("mine")).count(), 5, "{said}");
    assert_eq!(said.lines().count(), 5, "{said}");
}

#[test]
fn the_interval_after_a_test_allows_for_its_stopping() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "tournament -n 9 -a pattern:noise=0.1:name=a,pattern:noise=0.13:name=b --sprt 0,50 --seed 0 -o run",
    );
    sandbox.write("games.csv", sandbox.read("run/games.csv"));
    sandbox.ok("report games.csv -o fixed");
    sandbox.ok("report run/games.csv -o own");
    let [test, fixed, own] = ["run", "fixed", "own"].map(|folder| {
        let row = sandbox.row(&format!("{folder}/winrates.csv"), "a");
        row.number("score_high") - row.number("score_low")
    });
    assert!((test / fixed - 1.2).abs() < 0.01 && own == test, "{test} {fixed} {own}");
}

#[test]
fn a_game_that_an_earlier_input_holds_counts_once() {
    let sandbox = Sandbox::new();
    let games = |inputs: &str| {
        sandbox.ok(&format!("report {inputs} -o out"));
        sandbox.rows("out/winrates.csv")[0].number("games")
    };
    for (name, flags) in
        [("long", "-g 200 --seed 1"), ("short", "-g 180 --seed 1"), ("other", "-g 100 --seed 2")]
    {
        sandbox.ok(&format!(
            "tournament -n 9 -a pattern:noise=0.1:name=a,pattern:noise=0.1:name=b {flags} -o {name}"
        ));
        sandbox.write(&format!("{name}.csv"), sandbox.read(&format!("{name}/games.csv")));
    }
    for target in ["s.pgn", "s.sgf", "psq -f psq"] {
        sandbox.ok(&format!("export short -o {target}"));
    }
    for inputs in
        ["long.csv short.csv", "short.csv long.csv", "long s.pgn", "s.pgn long", "s.sgf psq long.csv s.pgn"]
    {
        assert_eq!(games(inputs), 200.0, "{inputs}");
    }
    assert_eq!(games("long.csv other.csv"), 300.0);

    // On a small board two runs share many games by chance, and those are sound samples.
    for seed in [1, 2] {
        sandbox.ok(&format!(
            "tournament -n 3 -a pattern,minimax -g 1000 --seed {seed} --no-report -o small{seed}"
        ));
        sandbox.write(&format!("small{seed}.csv"), sandbox.read(&format!("small{seed}/games.csv")));
    }
    sandbox.write("again.csv", sandbox.read("small1.csv"));
    assert_eq!([games("small1.csv"), games("small1.csv again.csv")], [1000.0; 2]);
    assert!(games("small1.csv small2.csv") > 1990.0);

    sandbox.ok("tournament --config short/run.toml --no-games -o bare");
    assert_has(&sandbox.refused("report bare long.csv -o out"), "would count the same games twice");
}

#[test]
fn imported_games_that_start_alike_are_a_cluster() {
    let sandbox = Sandbox::new();
    let book = "j7h7h9g9 f6g7j8g6 g10g7f7g9 f9f7i7f8 f9i10h9g8 g7f6j9i10 h9h8f7h7 f8g7f7g8 h10j9f10f7 i10i8f8f7 g7h10f9f6 h8g9f8h10";
    sandbox.write("book.txt", book.replace(' ', "\n"));
    let agents = "pattern:defence=0.8:name=a,pattern:defence=0.75:name=b";
    let verdict = headline(
        &sandbox,
        &format!("tournament -n 15 -a {agents} -g 480 --openings book.txt --seed 0 -o run"),
    );
    assert_has(&verdict, "No clear difference");
    sandbox.ok("export run -o games.pgn");
    sandbox.ok("export run -o games.sgf");
    let bare = sandbox.read("games.sgf").replace("KP[4]", "");
    sandbox.write("bare.sgf", &bare);
    sandbox.write("unnumbered.sgf", bare.replace("GN[", "XX["));
    sandbox.ok("export bare.sgf -o bare.csv");
    for file in ["games.pgn", "bare.sgf", "unnumbered.sgf", "bare.csv"] {
        assert_eq!(headline(&sandbox, &format!("report {file} -o out")), verdict, "{file}");
    }
}

#[test]
fn a_cycle_is_named_only_if_chance_does_not_explain_it() {
    let sandbox = Sandbox::new();
    for (tens, is_named) in [(1, false), (100, true)] {
        let rows = [("a,b", 6), ("b,c", 7), ("c,a", 8)]
            .map(|(duo, wins)| format!("{duo},{},{}\n", tens * wins, tens * (10 - wins)));
        sandbox.write("league.csv", format!("agent,opponent,wins,losses\n{}", rows.concat()));
        let ran = sandbox.ok("report league.csv --out league");
        let verdict =
            "There is no true order: b beats c, c beats a and a beats b, each by more than chance explains.";
        assert_eq!(ran.out.contains(verdict), is_named, "{}", ran.out);
        assert_eq!(sandbox.rows("league/boards.csv")[0].text("cyclic_share")[..5], *"0.827");
        let weights =
            ["a", "b", "c"].map(|agent| sandbox.row("league/ratings.csv", agent).number("nash_weight"));
        assert_eq!(weights, [0.3211, 0.5253, 0.1536]);
    }
}
