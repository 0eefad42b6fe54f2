use crate::harness::{REPEATABLE, Sandbox, assert_has};

/// Black always wins here, and these agents have only a handful of ways to go about it.
const DETERMINISTIC: &str = "tournament -n 1x5 -k 2 -a pattern,minimax --openings empty --seed 1 --no-report";

#[test]
fn a_few_games_repeated_get_a_warning_a_wide_interval_and_no_verdict() {
    let sandbox = Sandbox::new();
    let ran = sandbox.ok(&format!("{DETERMINISTIC} -g 10k --sprt 0,10 -o run"));
    assert_has(&ran.err, "distinct games over 10,000 games");
    assert_has(&ran.err, "too few openings to vary them");
    assert_has(&ran.out, "SPRT inconclusive after 10,000 games: the games are nearly all repeats");
    let row = sandbox.row("run/winrates.csv", "pattern");
    assert!(row.number("score_high") - row.number("score_low") > 0.3, "{row:?}");
    let test = &sandbox.rows("run/sprt.csv")[0];
    assert!(test.text("verdict") == "inconclusive" && test.number("llr") < test.number("lower"));
}

#[test]
fn games_that_repeat_by_chance_are_sound_samples() {
    let sandbox = Sandbox::new();
    assert!(
        !sandbox.ok("tournament -n 2 -a random -g 1000 --seed 1 --no-report -o run").err.contains("warning")
    );
    assert_eq!(sandbox.row("run/winrates.csv", "random").text("distinct_games"), "24");
    assert!(!sandbox.ok("tournament -n 3 --seed 1 --no-report -o default").err.contains("warning"));
}

#[test]
fn sprt_stops_at_the_same_game_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let test = "tournament --sprt 0,10 --seed 1 --no-report";
    for threads in ["1", "7"] {
        let ran = sandbox.ok(&format!(
            "{test} -a pattern:name=new,pattern:noise=0.05:name=earlier -j {threads} -o {threads}"
        ));
        assert_has(&ran.out, "new is stronger than earlier");
    }
    sandbox.assert_same("1", "7", &[&REPEATABLE[..], &["sprt.csv"]].concat());
    let row = sandbox.row("1/sprt.csv", "new");
    let pairs: f64 = ["ll", "ld", "even", "wd", "ww"].iter().map(|column| row.number(column)).sum();
    assert!(row.text("verdict") == "H1" && row.number("ww") > row.number("ll"));
    assert_eq!(2.0 * pairs, sandbox.rows("1/games.csv").len() as f64);
    assert_has(&sandbox.ok("resume 1 --games 1M").err, "its test has a verdict");

    let ran =
        sandbox.ok(&format!("{test} -a pattern:noise=0.05,pattern --sprt-model normalized -o reversed"));
    assert_has(&ran.out, "SPRT H0");
    assert_has(&ran.out, "pattern:noise=0.05 is not 10 normalized Elo stronger than pattern");
}

#[test]
fn sprt_uses_each_opening_of_a_book_once() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "h8\nh8h9\nh8i9\n");
    let ran = sandbox.ok("tournament -a pattern --sprt -5,5 --openings book.txt -o run");
    assert_has(&ran.out, "SPRT inconclusive after 6 games: the book ran out; use a larger one");
    assert!(sandbox.path("run/plots/sprt.svg").exists());
}

#[test]
fn a_cycled_book_does_not_narrow_the_interval_of_a_settled_result() {
    let sandbox = Sandbox::new();
    sandbox.ok("openings -n 4 -k 3 --kind random --plies 2 --count 12 --seed 1 -o book.txt");
    let width = |games: u32| {
        sandbox.ok(&format!(
            "tournament -n 4 -k 3 -a pattern,minimax --openings book.txt -g {games} --seed 1 --force -o run"
        ));
        let [score, elo] = [("winrates", "score"), ("ratings", "elo")].map(|(table, column)| {
            let row = sandbox.row(&format!("run/{table}.csv"), "minimax");
            row.number(&format!("{column}_high")) - row.number(&format!("{column}_low"))
        });
        (score, elo)
    };
    let few = width(480);
    let many = width(4800);
    assert!(many.0 > 0.7 * few.0 && many.1 > 0.7 * few.1, "{few:?} {many:?}");
}

#[test]
fn every_degenerate_table_gets_finite_ratings_and_a_note() {
    let sandbox = Sandbox::new();
    for (rows, agent, note) in [
        ("a,b,10,0,0", "a", "won every game"),
        ("a,b,0,10,0", "a", "drew every game"),
        ("a,b,6,0,4\nc,d,5,0,5", "a", "group 1 of 2 that never met"),
        ("a,b,90,0,10\nb,c,90,0,10\nc,a,90,0,10", "a", "where the ratings predict 50%"),
        ("a,b,6,0,4\nc,d,5,0,5\nb,c,9,0,0\nd,e,1,0,0", "c", "won or lost every game against some agents"),
    ] {
        sandbox.write("table.csv", format!("agent,opponent,wins,draws,losses\n{rows}\n"));
        let ran = sandbox.ok("report table.csv -o out");
        assert_has(sandbox.row("out/ratings.csv", agent).text("note"), note);
        let files = [sandbox.snapshot("out"), sandbox.snapshot("out/plots")].into_iter().flatten();
        for text in files.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).chain([ran.out]) {
            assert!(
                !text.split(|c: char| !c.is_alphabetic()).any(|word| word == "NaN" || word == "inf"),
                "{text}"
            );
        }
    }
}
