//! Ratings as a report gives them: their zero, their anchors and their intervals.

use crate::harness::{Ran, Sandbox, assert_has};

fn report(rows: &str, flags: &str) -> (Sandbox, Ran) {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", format!("agent,opponent,wins,draws,losses\n{rows}\n"));
    let ran = sandbox.ok(&format!("report table.csv -o out {flags}"));
    (sandbox, ran)
}

fn line_of<'a>(ran: &'a Ran, agent: &str) -> &'a str {
    ran.out.lines().find(|line| line.split_whitespace().nth(1) == Some(agent)).expect(agent)
}

#[test]
fn several_anchors_are_held_at_their_ratings() {
    let rows = "new,quill,12,2,6\nnew,basalt,8,2,10\nquill,basalt,6,2,12";
    for flags in ["--anchor quill=1800 --anchor basalt=1950", "--anchor basalt=1950,quill=1800"] {
        let (sandbox, _) = report(rows, flags);
        let elo = ["quill", "new", "basalt"]
            .map(|agent| sandbox.row("out/ratings.csv", agent).number("elo").round());
        assert_eq!(elo, [1800.0, 1912.0, 1950.0]);
        assert_has(&sandbox.refused("report table.csv --anchor quill=strong"), "as in quill=1500");
        assert_has(&sandbox.refused("report table.csv --anchor quill=1 --anchor quill=2"), "two ratings");
    }
}

#[test]
fn a_run_keeps_its_anchors_though_a_name_holds_an_equals_sign() {
    let sandbox = Sandbox::new();
    let anchors = "--anchor pattern:noise=0.5 --anchor pattern:noise=0.2=400";
    sandbox.ok(&format!("tournament -n 9 -a pattern:noise=0/0.2/0.5 -g 20 {anchors} --no-report -o run"));
    sandbox.ok("resume run -g 40");
    let elo = ["pattern:noise=0.5", "pattern:noise=0.2"]
        .map(|agent| sandbox.row("run/ratings.csv", agent).number("elo"));
    assert_eq!(elo, [0.0, 400.0]);
}

#[test]
fn each_row_says_how_sure_its_lead_over_the_next_is() {
    let (_, ran) = report("quill,basalt,55,0,45\nbasalt,fennel,76,0,24\nquill,fennel,80,0,20", "");
    assert_has(line_of(&ran, "quill"), "unsure: +");
    assert!(
        line_of(&ran, "basalt").contains(" ±") && !line_of(&ran, "basalt").contains("unsure"),
        "{}",
        ran.out
    );
}

#[test]
fn zero_is_the_mean_of_the_ratings_that_the_games_bound() {
    let (sandbox, ran) = report("a,b,80,0,20\na,c,100,0,0\nb,c,100,0,0", "");
    let elo = ["a", "b"].map(|agent| sandbox.row("out/ratings.csv", agent).number("elo").round());
    assert_eq!(elo, [120.0, -120.0]);
    assert_has(&ran.out, "0 Elo is the mean of a and b");
    assert_has(&report("a,b,10,0,0", "").1.out, "0 is only the mean of such guesses");
}

#[test]
fn one_upset_in_thousands_of_games_leaves_the_intervals_narrow() {
    let sandbox = Sandbox::new();
    let run = "tournament -n 15 -a random,pattern:noise=0/0.3/0.6/0.9 --openings random:4 --no-report";
    let [swept, upset] = [1, 7].map(|seed| {
        sandbox.ok(&format!("{run} --seed {seed} -o {seed}"));
        let [random, row] =
            ["random", "pattern:noise=0.3"].map(|agent| sandbox.row(&format!("{seed}/ratings.csv"), agent));
        (random.number("score"), row.number("elo"), row.number("elo_high") - row.number("elo_low"))
    });
    assert!(swept.0 == 0.0 && upset.0 > 0.0, "{swept:?} {upset:?}");
    assert!((swept.1 - upset.1).abs() < 40.0 && upset.2 < 1.2 * swept.2, "{swept:?} {upset:?}");

    sandbox.ok("report 7 --anchor pattern:noise=0.3 -o anchored");
    let [random, weak] =
        ["random", "pattern:noise=0.9"].map(|agent| sandbox.row("anchored/ratings.csv", agent));
    assert!(random.number("elo_high") < weak.number("elo_low"), "{random:?} {weak:?}");
}

#[test]
fn the_middle_of_a_ladder_of_sweeps_has_no_bound() {
    let (sandbox, _) = report("a1,a2,100,0,0\na2,a3,100,0,0\na3,a4,100,0,0\na4,a5,100,0,0", "");
    let [top, middle, bottom] = ["a1", "a2", "a5"].map(|agent| sandbox.row("out/ratings.csv", agent));
    assert_eq!([middle.text("elo_low"), middle.text("elo_high")], ["", ""]);
    assert_eq!(top.number("elo_low"), -bottom.number("elo_high"));
}
