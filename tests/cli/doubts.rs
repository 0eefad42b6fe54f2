//! Runs whose scores would mislead, and what is said of them.

use crate::harness::{Sandbox, assert_has};

#[test]
fn a_verdict_that_rests_on_forfeits_says_so() {
    let sandbox = Sandbox::new();
    let game = |number: u32| {
        let (seats, winner) = if number % 2 == 1 { ("llm,random", "white") } else { ("random,llm", "black") };
        format!("{seats},{winner},{}\n", if number > 10 { "illegal" } else { "line" })
    };
    sandbox
        .write("games.csv", format!("black,white,result,reason\n{}", String::from_iter((1..=100).map(game))));
    let ran = sandbox.ok("report games.csv -o out");
    assert_has(&ran.out, "by forfeit");
    assert_has(&ran.out, "random outscored llm");
    assert_has(&ran.out, "but 90 of llm's 100 losses were forfeits");
    assert!(
        !ran.out.contains("stronger") && sandbox.read("out/report.html").contains("losses were forfeits")
    );
}

#[test]
fn games_that_were_cut_off_give_no_verdict() {
    let sandbox = Sandbox::new();
    let run = "tournament -n 15 -a pattern,random --seed 1 --no-report --force -o run";
    for plies in [3, 4] {
        assert_has(&sandbox.refused(&format!("{run} --max-plies {plies}")), "in its opening (auto)");
    }
    let ran = sandbox.ok(&format!("{run} --max-plies 8 -g 200"));
    assert_has(&ran.out, "No verdict: --max-plies cut off every game");
    assert_has(&ran.err, "nobody can make a line");
    let ran = sandbox.ok(&format!("{run} --max-plies 8 -g 2000 --sprt 0,10"));
    assert_has(&ran.out, "SPRT inconclusive");
    assert!(
        ran.out.contains("--max-plies cut off every game") && !ran.out.contains("--openings"),
        "{}",
        ran.out
    );
}

#[test]
fn openings_that_decide_the_games_get_a_warning_and_a_remedy_that_works() {
    let sandbox = Sandbox::new();
    let run = "tournament --seed 1 --no-report --force -o run";
    let ran = sandbox.ok(&format!("{run} -n 15 -a pattern,minimax:depth=2 --openings random:40 -g 400"));
    assert_has(&ran.err, "the start decides most games and hides any lead: use --openings auto");
    let ran = sandbox.ok(&format!("{run} -n 9 -k 3 -a pattern,minimax:depth=2 --openings random:2 -g 400"));
    assert_has(&ran.err, "use a board that is harder to win on");
    let ran = sandbox.ok(&format!("{run} -n 3 -a perfect,minimax --openings balanced:4 --sprt 0,10 -g 200"));
    assert!(!(ran.out + &ran.err).contains("--openings balanced"));
}

#[test]
fn swap_rules_are_refused_by_name() {
    for rule in ["swap2", "Swap", "soosyrv8"] {
        assert_has(
            &Sandbox::new().refused(&format!("tournament --openings {rule}")),
            "swap rules are not played",
        );
    }
}

#[cfg(unix)]
mod clocks {
    use super::*;
    use crate::harness::{data, quoted};

    fn steady(flags: &str) -> (Sandbox, String) {
        let sandbox = Sandbox::new();
        let engine = format!("mock=sh {} steady", quoted(&data("mock-engine.sh")));
        let engine = shell_words::quote(&engine);
        let ran = sandbox
            .ok(&format!("tournament --engine {engine} -a random -g 2 --seed 1 --no-report -o run {flags}"));
        (sandbox, ran.err)
    }

    #[test]
    fn moves_that_only_the_margin_lets_off_get_a_warning() {
        let (_, said) = steady("--move-time 20ms --time-margin 30s --max-plies 10");
        assert_has(&said, "mock passed its time limit in 6 of 6 moves, by up to ");
    }

    #[test]
    fn overruns_add_up_against_the_margin() {
        let (sandbox, said) = steady("--move-time 20ms --time-margin 400ms");
        assert_eq!(sandbox.row("run/ratings.csv", "mock").text("timeout"), "2", "{said}");
    }

    #[test]
    fn an_engine_that_is_often_late_is_never_called_stronger() {
        let sandbox = Sandbox::new();
        let slow = format!(
            "'{}' engine pattern | while read line; do sleep 0.005; echo $line; done",
            env!("CARGO_BIN_EXE_kinarow")
        );
        sandbox.write("slow.sh", slow);
        for test in ["", "--sprt 0,200"] {
            let flags = format!("-n 9 -a random -g 40 --move-time 1ms --time-margin 30s --seed 1 {test}");
            let out = sandbox.ok(&format!("tournament --engine 'slow=sh slow.sh' {flags}")).out;
            assert_has(&out, "slow outscored random");
            assert_has(&out, "but slow was late on 100.0% of its moves");
        }
    }

    #[test]
    fn with_no_clock_the_note_gives_every_budget() {
        let (_, said) = steady("-a expert,mcts:sims=5 --max-plies 5");
        for budget in [
            "mock, no clock: told 1s a move",
            "expert, no clock: 20,000 nodes a move",
            "5 simulations a move",
        ] {
            assert_has(&said, budget);
        }
    }

    #[test]
    fn a_games_clock_runs_out_though_no_one_move_passes_the_margin() {
        let (sandbox, _) = steady("--game-time 50ms --time-margin 400ms");
        assert_eq!(sandbox.row("run/ratings.csv", "mock").text("timeout"), "2");
    }
}
