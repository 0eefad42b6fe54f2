//! A run's `run.toml` as the config of another command.

use crate::harness::{Sandbox, assert_has};

#[test]
fn new_agents_get_the_clock_that_the_recorded_ones_shared() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3 -a random,pattern -g 2 --move-time 7s -o run");
    let plan = sandbox.ok("tournament --config run/run.toml -a minimax,mcts --dry-run").out;
    assert_eq!(plan.matches("7s").count(), 2, "{plan}");

    sandbox.write("own.toml", "[[agent]]\nspec = 'random'\nmove_time = '7s'\n");
    assert!(!sandbox.ok("tournament --config own.toml -a minimax --dry-run").out.contains("7s"));
    sandbox.write("own.toml", format!("format = 1\nagents = 'pattern'\n{}", sandbox.read("own.toml")));
    assert_eq!(sandbox.ok("tournament --config own.toml --dry-run").out.matches("7s").count(), 1);
}

#[test]
fn a_test_says_whom_it_is_of_and_grade_passes_over_it() {
    let sandbox = Sandbox::new();
    let said = sandbox.ok("tournament -n 3 -a pattern,random --sprt 0,10 --anchor random -g 2 -o run").err;
    assert_has(&said, "testing whether pattern leads random by 10 Elo or only 0");
    let plan = sandbox.ok("tournament --config run/run.toml -a minimax,random --dry-run").out;
    assert_has(&plan, "testing whether minimax leads random");
    sandbox.ok("grade --config run/run.toml -a pattern,minimax,mcts:sims=9 --positions 5 -o grades");
    assert_eq!(sandbox.rows("grades/grades.csv").len(), 3);
}

#[test]
fn a_new_agent_in_a_test_takes_the_place_of_the_one_that_it_replaces() {
    let sandbox = Sandbox::new();
    let engine = format!("{} engine random", shell_words::quote(env!("CARGO_BIN_EXE_kinarow")));
    let [old, new] =
        ["old", "new"].map(|name| format!("--engine {}", shell_words::quote(&format!("{name}={engine}"))));
    for (stored, flags, test) in [
        (format!("{old} -a random"), "-a pattern", "old leads pattern"),
        (format!("{old} -a random"), &new, "new leads random"),
        (format!("-a random {old}"), "-a pattern", "pattern leads old"),
        (format!("-a random {old}"), &new, "random leads new"),
    ] {
        sandbox.ok(&format!("tournament -n 3 {stored} --sprt 0,10 -g 2 --no-report --force -o run"));
        assert_has(&sandbox.ok(&format!("tournament --config run/run.toml {flags} --dry-run")).out, test);
    }
}

#[cfg(unix)]
#[test]
fn a_folder_named_like_a_generator_finds_its_book() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "a1\nb2\n");
    sandbox.ok("tournament -n 3 -a random -g 4 --openings book.txt -o balanced:4");
    assert_has(&sandbox.ok("report balanced:4").out, "a book of 2");
}
