//! Run folders that a person or another program has changed.

use std::fs;

use crate::harness::{REPEATABLE, Sandbox, assert_has};

const RUN: &str = "tournament -n 3,9 -a random,pattern --seed 4 --no-report";

fn edit(sandbox: &Sandbox, file: &str, change: impl Fn(&str) -> String) -> String {
    let text = change(&sandbox.read(file));
    sandbox.write(file, &text);
    text
}

fn without_line(text: &str, number: usize) -> String {
    text.split_inclusive('\n').zip(1..).filter(|&(_, n)| n != number).map(|(line, _)| line).collect()
}

/// As Windows, Excel, pandas and someone who adds notes save a table.
const SAVINGS: [fn(&str) -> String; 7] = [
    |text| text.replace('\n', "\r\n"),
    |text| text.replace('\n', "\r"),
    |text| format!("\u{feff}{}", text.replace(',', ";")),
    |text| text.lines().zip(0..).map(|(line, index)| format!("{index},{line}\n")).collect(),
    |text| text.to_owned() + "# a note\n",
    |text| text.to_owned() + "# two lines\n# of notes\n",
    |text| text.trim_end().to_owned(),
];

#[test]
fn games_saved_by_another_program_are_extended_and_that_copy_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 30 -o whole"));
    for (save, copy) in SAVINGS.into_iter().zip(1..) {
        sandbox.ok(&format!("{RUN} -g 20 -o run --force"));
        let saved = edit(&sandbox, "run/games.csv", save);
        let said = sandbox.ok("resume run -g 30").err;
        assert_has(&said, &format!("games-{copy}.csv"));
        assert_has(&said, "Played 20 games");
        assert_eq!(sandbox.read(&format!("run/games-{copy}.csv")), saved);
        sandbox.assert_same("whole", "run", &REPEATABLE);
    }
}

#[test]
fn games_saved_by_another_program_stand_in_for_a_lost_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 20 -o whole"));
    // With no checksum, the last of them cannot be told from a file that was cut short.
    for save in &SAVINGS[..SAVINGS.len() - 1] {
        sandbox.ok(&format!("{RUN} -g 20 -o run --force"));
        fs::remove_file(sandbox.path("run/checkpoint.json")).unwrap();
        edit(&sandbox, "run/games.csv", save);
        sandbox.ok("merge run -o merged --force");
        sandbox.assert_same("whole", "merged", &REPEATABLE);
        assert_has(&sandbox.ok("resume run").err, "Played 0 games");
        sandbox.assert_same("whole", "run", &REPEATABLE);
    }
}

#[test]
fn a_last_move_that_has_lost_a_digit_is_played_again() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "a11 b1 a12 b3 a13 b5 a14 b7\n");
    sandbox.ok("tournament -n 15 -a pattern -g 2 --seed 1 --openings book.txt --no-report -o run");
    let whole = sandbox.read("run/games.csv");
    assert!(whole.ends_with(" a10\n") || whole.ends_with(" a15\n"), "{whole}");
    let cut = &whole[..whole.len() - 2];
    for marker in ["run/INCOMPLETE", "finished"] {
        sandbox.write("run/games.csv", cut);
        sandbox.write(marker, "");
        fs::remove_file(sandbox.path("run/checkpoint.json")).unwrap();
        assert_has(&sandbox.refused("merge run -o merged"), "unfinished");
        sandbox.ok("resume run");
        assert_eq!(sandbox.read("run/games.csv"), whole);
    }
    assert_eq!(sandbox.read("run/games-1.csv"), cut);
}

#[test]
fn a_corrected_result_reaches_the_tables_as_the_refusal_says() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 9 -a pattern,random -g 20 --seed 1 -o run");
    assert_eq!(sandbox.row("run/winrates.csv", "random").text("wins"), "0");
    edit(&sandbox, "run/games.csv", |text| SAVINGS[0](&text.replacen(",black,line,", ",white,line,", 1)));
    assert_has(&sandbox.refused("resume run"), "delete checkpoint.json");
    fs::remove_file(sandbox.path("run/checkpoint.json")).unwrap();
    sandbox.ok("resume run");
    assert_eq!(sandbox.row("run/winrates.csv", "random").text("wins"), "1");
    assert_has(&sandbox.ok("resume run").err, "the run is finished");
}

#[test]
fn rows_after_the_last_game_are_warned_of_and_set_aside() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 20 -o run"));
    let whole = sandbox.read("run/games.csv");
    for (rows, copy) in [(1, "run/games-1.csv"), (40, "run/games-2.csv")] {
        let added: String = whole.split_inclusive('\n').skip(1).take(rows).collect();
        let longer = edit(&sandbox, "run/games.csv", |text| text.to_owned() + &added);
        assert_has(&sandbox.ok("report run/games.csv -o out").err, "no longer holds");
        assert_has(&sandbox.refused("merge run -o merged"), "rows after the run's last game");
        sandbox.ok("resume run");
        assert_eq!([sandbox.read("run/games.csv"), sandbox.read(copy)], [whole.clone(), longer]);
    }
}

#[test]
fn fewer_games_in_run_toml_cost_none_that_were_played() {
    let sandbox = Sandbox::new();
    for flags in ["", "--no-games"] {
        sandbox.ok(&format!("{RUN} -g 20 {flags} -o run --force"));
        edit(&sandbox, "run/run.toml", |text| text.replace("games = 20", "games = 10"));
        assert_has(&sandbox.refused("resume run"), "undo any edit to its games or shard");
    }
}

#[test]
fn comments_in_run_toml_outlast_a_resume() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3 -a random -g 2 --no-report -o run");
    edit(&sandbox, "run/run.toml", |text| {
        format!("k = [ # in a list\n]\n{}# for chapter 2\r\n", text.replace("#2\"", "#2\" # the copy"))
    });
    for games in [4, 6] {
        sandbox.ok(&format!("resume run -g {games}"));
        let config = sandbox.read("run/run.toml");
        assert_eq!(
            Vec::from_iter(config.lines().skip(1).take(4)),
            ["# in a list", "# the copy", "# for chapter 2", "format = 3"]
        );
    }
}

#[test]
fn games_saved_by_another_program_are_merged() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 20 -o whole"));
    sandbox.ok(&format!("{RUN} -g 20 --shard 1/2 -o 1"));
    for save in SAVINGS {
        sandbox.ok(&format!("{RUN} -g 20 --shard 2/2 -o 2 --force"));
        edit(&sandbox, "2/games.csv", save);
        sandbox.ok("merge 1 2 -o merged --force");
        sandbox.assert_same("whole", "merged", &REPEATABLE);
    }
    edit(&sandbox, "1/games.csv", |text| without_line(text, 21));
    assert_has(&sandbox.refused("merge 1 2 -o short"), "has lost some of its games");
}

#[test]
fn a_missing_row_or_file_is_refused_and_each_remedy_works() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 30 -o whole"));
    sandbox.ok(&format!("{RUN} -g 20 -o run"));
    edit(&sandbox, "run/games.csv", |text| without_line(text, 7).replace('\n', "\r\n"));
    let before = sandbox.snapshot("run");
    assert_has(
        &sandbox.refused("resume run -g 30"),
        "line 7: the run wrote game 4 of random against pattern on 3x3",
    );
    assert_eq!(sandbox.snapshot("run"), before);
    edit(&sandbox, "run/games.csv", |text| text.split_inclusive('\n').take(6).collect());
    assert_has(&sandbox.ok("resume run -g 30").err, "will be played again");
    sandbox.assert_same("whole", "run", &REPEATABLE);

    sandbox.ok(&format!("{RUN} -g 20 -o run --force"));
    fs::rename(sandbox.path("run/games.csv"), sandbox.path("away.csv")).unwrap();
    assert_has(&sandbox.refused("resume run -g 30"), "no_games = true");
    edit(&sandbox, "run/run.toml", |text| format!("no_games = true\n{text}"));
    assert_has(&sandbox.ok("resume run -g 30").err, "Played 20 games");
    sandbox.assert_same("whole", "run", &REPEATABLE[1..]);
    fs::rename(sandbox.path("away.csv"), sandbox.path("run/games.csv")).unwrap();
    assert_has(&sandbox.ok("export run -o games.sgf").err, "no longer holds");
}

#[test]
fn a_recount_that_falls_short_replaces_no_tables() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 20 -o run"));
    fs::remove_file(sandbox.path("run/checkpoint.json")).unwrap();
    edit(&sandbox, "run/games.csv", |text| without_line(text, 11));
    let before = sandbox.snapshot("run");
    assert_has(&sandbox.refused("report run"), "line 11: the run wrote game 6");
    assert_has(&sandbox.refused("resume run"), "line 11: the run wrote game 6");
    assert_eq!(sandbox.snapshot("run"), before);
    assert_has(&sandbox.ok("report run/games.csv").out, "39 games");

    edit(&sandbox, "run/games.csv", |text| text.split_inclusive('\n').take(9).collect());
    let before = sandbox.snapshot("run");
    assert_has(&sandbox.ok("report run").err, "partial");
    assert_eq!(sandbox.snapshot("run"), before);
}

#[test]
fn a_change_that_keeps_the_length_is_seen_too() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 20 -o run"));
    let games = sandbox.read("run/games.csv");
    let mut swapped: Vec<&str> = games.split_inclusive('\n').collect();
    swapped.swap(1, 2);
    let zeroed = format!("{}{}{}", &games[..500], "\0".repeat(100), &games[600..]);
    for (changed, reason) in [
        (swapped.concat(), "line 2: the run wrote game 1"),
        (zeroed, "not a text file"),
        (games.replacen(",black,line,", ",white,line,", 1), "other results or moves"),
        (games.replacen("reason", "why", 1), "other results or moves"),
    ] {
        sandbox.write("run/games.csv", changed);
        let before = sandbox.snapshot("run");
        for command in ["resume run", "resume run -g 30", "merge run -o merged"] {
            assert_has(&sandbox.refused(command), reason);
        }
        assert_eq!(sandbox.snapshot("run"), before);
    }
}

#[test]
fn a_finished_shard_that_was_cut_short_is_warned_of_and_played_again() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 20 --shard 2/2 -o run"));
    let whole = sandbox.read("run/games.csv");
    edit(&sandbox, "run/games.csv", |text| text.split_inclusive('\n').take(9).collect());
    assert_has(&sandbox.ok("export run -o games.sgf").err, "no longer holds");
    sandbox.ok("report run/games.csv -o out");
    assert_has(&sandbox.read("out/report.html"), "no longer holds");
    assert_has(&sandbox.ok("resume run").err, "Played 12 games");
    assert_eq!(sandbox.read("run/games.csv"), whole);
}

#[cfg(unix)]
#[test]
fn a_rewrite_that_fails_leaves_the_games_where_they_were() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 100 -o run"));
    edit(&sandbox, "run/games.csv", SAVINGS[0]);
    let before = sandbox.snapshot("run");
    assert_has(&sandbox.with_file_limit(4, "resume run -g 200").err, "cannot write run/games.csv");
    assert_eq!(sandbox.snapshot("run"), before);
}

#[test]
fn an_edited_experiment_never_takes_the_results_of_the_old() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "a1\nb2\nc3\n");
    sandbox.ok("tournament -n 3 -a random,pattern --sprt 0,10 --openings book.txt --no-report -o run");
    for (file, from, to) in [
        ("run/run.toml", "name = \"random\"", "name = \"baseline\""),
        ("run/run.toml", "spec = \"pattern\"", "spec = \"minimax\""),
        ("run/run.toml", "run-book-1.txt", "random:1"),
        ("run/run.toml", "format = 3", "format = 3\nmax_plies = 4"),
        ("run/run.toml", "0,10", "0,20"),
        ("run/run-book-1.txt", "b2", "b1"),
    ] {
        let sound = sandbox.read(file);
        sandbox.write(file, sound.replace(from, to));
        for command in ["report run", "resume run -g 30", "merge run -o merged"] {
            assert_has(&sandbox.refused(command), "undo the change");
        }
        sandbox.write(file, sound.replace('\n', "\r\n"));
        sandbox.ok("report run");
    }
    fs::remove_file(sandbox.path("run/run-book-1.txt")).unwrap();
    assert_has(&sandbox.refused("report run"), "put it back");
}

#[test]
fn merge_keeps_the_release_that_played_the_games() {
    let sandbox = Sandbox::new();
    let older = |text: &str| {
        text.replace("openings_revision = 1", "openings_revision = 0")
            .replace(env!("CARGO_PKG_VERSION"), "0.0.1")
    };
    (1..=2).for_each(|shard| _ = sandbox.ok(&format!("{RUN} -g 20 --shard {shard}/2 -o {shard}")));
    edit(&sandbox, "1/run.toml", older);
    assert_has(&sandbox.refused("merge 1 2 -o merged"), "they differ in openings_revision");
    edit(&sandbox, "2/run.toml", older);
    sandbox.ok("merge 1 2 -o merged");
    assert_has(&sandbox.refused("resume merged -g 30"), "resume with kinarow 0.0.1");
}
