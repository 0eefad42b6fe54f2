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

#[cfg(unix)]
#[test]
fn a_folder_named_like_a_generator_finds_its_book() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "a1\nb2\n");
    sandbox.ok("tournament -n 3 -a random -g 4 --openings book.txt -o balanced:4");
    assert_has(&sandbox.ok("report balanced:4").out, "a book of 2");
}
