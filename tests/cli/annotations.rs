//! `--annotate`.

use crate::harness::{Sandbox, assert_has};

const RUN: &str = "tournament -n 7 -a random,mcts:sims=9,minimax:depth=2,expert:nodes=99 --seed 1";

/// Its rows without their times.
fn annotations(sandbox: &Sandbox, folder: &str) -> Vec<[String; 9]> {
    let columns = ["game", "black", "white", "ply", "move", "score", "depth", "nodes", "text"];
    let rows = sandbox.rows(&format!("{folder}/annotations.csv"));
    rows.iter().map(|row| columns.map(|column| row.text(column).to_owned())).collect()
}

#[test]
fn every_move_gets_a_row_and_the_games_stay_the_same() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -a random -g 4 -o plain"));
    sandbox.ok(&format!("{RUN} -a random -g 4 -o run --annotate"));
    sandbox.assert_same("plain", "run", &["games.csv"]);
    let games = sandbox.rows("run/games.csv");
    let moves = Vec::from_iter(games.iter().flat_map(|game| game.text("moves").split(' ').skip(4)));
    let rows = sandbox.rows("run/annotations.csv");
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.text("move"))), moves);
    for row in rows.iter().filter(|row| row.text("ply") == "5") {
        let said = ["score", "depth", "nodes"].map(|column| !row.text(column).is_empty());
        assert_eq!(said, [[false; 3], [true, false, true], [true; 3]][kind(row.text("black"))], "{row:?}");
    }
    assert_has(&sandbox.read("run/report.html"), "depth 2");
    assert!(!sandbox.path("plain/annotations.csv").exists());
}

fn kind(name: &str) -> usize {
    ["random", "mcts"].iter().position(|kind| name.starts_with(kind)).unwrap_or(2)
}

#[test]
fn they_survive_resume_and_merge_however_the_file_was_left() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 6 --annotate --no-report -o whole"));
    let text = sandbox.read("whole/annotations.csv");
    let whole = annotations(&sandbox, "whole");
    (1..=2).for_each(|shard| {
        _ = sandbox.ok(&format!("{RUN} -g 6 --annotate --no-report --shard {shard}/2 -o {shard}"))
    });
    sandbox.ok("merge 1 2 -o merged");
    assert_eq!(annotations(&sandbox, "merged"), whole);
    // Rows past the checkpoint, the last of them torn; and then all as a spreadsheet saves them.
    let torn = &text[..text.rfind(",5,freestyle").unwrap() + 4];
    for (left, is_set_aside) in
        [(text.clone(), false), (torn.to_owned(), true), (text.replace(',', ";").replace('\n', "\r\n"), true)]
    {
        sandbox.ok(&format!("{RUN} -g 2 --annotate --no-report --force -o part"));
        sandbox.write("part/annotations.csv", left);
        assert_eq!(sandbox.ok("resume part -g 6").err.contains("the old file is kept"), is_set_aside);
        assert_eq!(annotations(&sandbox, "part"), whole);
    }
}

#[test]
fn neither_sorting_the_rows_nor_a_torn_one_loses_any() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -g 2 --annotate --no-report -o run"));
    let whole = annotations(&sandbox, "run");
    let text = sandbox.read("run/annotations.csv");
    sandbox.ok("export run -o before.sgf");
    let mut lines = Vec::from_iter(text.lines());
    lines[1..].sort_by_key(|line| line.split(',').nth(7));
    sandbox.write("run/annotations.csv", lines.join("\n"));
    sandbox.ok("export run -o after.sgf");
    assert_eq!(sandbox.read("after.sgf"), sandbox.read("before.sgf"));
    sandbox.write("run/annotations.csv", text + "7,7,5,free");
    sandbox.ok("resume run -g 4");
    assert_eq!(annotations(&sandbox, "run")[..whole.len()], whole);
}

#[cfg(unix)]
#[test]
fn an_engines_words_stay_text_in_the_table_the_sgf_and_the_page() {
    let sandbox = Sandbox::new();
    let comment = "=1+1, \"]\\ </script><b>";
    sandbox.write("comment.txt", format!("MESSAGE {comment}\n"));
    let program = shell_words::quote(env!("CARGO_BIN_EXE_kinarow"));
    sandbox.write(
        "engine.sh",
        format!("{program} engine random | while read -r line; do case $line in [0-9]*) cat comment.txt;; esac; echo \"$line\"; done"),
    );
    sandbox.ok(&format!("tournament -n 3 --engine 'talker=sh engine.sh' --engine \"served={program} engine perfect\" -g 2 --annotate -o run"));
    let rows = sandbox.rows("run/annotations.csv");
    assert_eq!([rows[0].text("score"), rows[1].text("text")], ["0.5000", &format!("'{comment}")]);
    sandbox.ok("export run -o games.sgf");
    assert_has(&sandbox.read("games.sgf"), ": =1+1, \"\\]\\\\ </script><b>]");
    assert_eq!(sandbox.ok("judge games.sgf").out.lines().count(), 2);
    let page = sandbox.read("run/report.html");
    assert!(page.contains("\\u003c/script>\\u003cb>") && !page.contains("<b>"));
}
