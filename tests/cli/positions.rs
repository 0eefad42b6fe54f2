//! Positions and games as people have them: boards without moves, sites' move lists and Kaggle's episodes.

use crate::harness::{Sandbox, assert_has, data, quoted};

fn sample(name: &str) -> String {
    quoted(&data("as-people-have-them").join(name))
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(data("as-people-have-them").join(name)).unwrap()
}

/// The last board that `judge --show` draws, without its mark on the last move.
fn diagram(sandbox: &Sandbox, moves: &str) -> String {
    let shown = sandbox.ok(&format!("judge --rule gravity --show --moves '{moves}'")).out;
    Vec::from_iter(shown.replace(['[', ']'], " ").lines().skip(1).map(str::trim_end)).join("\n")
}

#[test]
fn a_board_is_a_position_wherever_moves_are() {
    let sandbox = Sandbox::new();
    for (line, moves) in text_of("cells.data").lines().zip(["66772366", "24646347"]) {
        assert_eq!(diagram(&sandbox, line), diagram(&sandbox, moves));
    }
    for (line, score) in text_of("boards.jsonl").lines().zip([-5, 1]) {
        assert_has(
            &sandbox.ok(&format!("solve --rule gravity --score --moves '{line}'")).out,
            &format!(": {score}\n"),
        );
    }
    let header = Vec::from_iter((1..=43).map(|column| format!("pos_{column}"))).join(",");
    sandbox.write("table.csv", format!("{header}\r\n{}", text_of("cells.data")));
    for (file, plies) in
        [(sample("cells.data"), 8.0), ("table.csv".to_owned(), 8.0), (sample("boards.jsonl"), 13.0)]
    {
        sandbox.ok(&format!(
            "tournament --rule gravity -a pattern,random -g 4 --openings {file} --no-report -o run --force"
        ));
        assert!(
            sandbox.rows("run/games.csv").iter().any(|game| game.number("opening_plies") == plies),
            "{file}"
        );
        assert_eq!(sandbox.ok(&format!("judge {file} --rule gravity")).out.matches("unfinished").count(), 2);
        assert_eq!(sandbox.ok(&format!("analyse {file} --rule gravity --json")).out.lines().count(), 2);
    }
    sandbox.write("ids.csv", "id,c1,c2,c3,c4,c5,c6,c7,c8,c9\n57,1,0,0,0,0,0,0,0,2\n");
    assert_has(&sandbox.ok("judge ids.csv -n 3").out, "black to move (2 moves");
    assert_has(&sandbox.refused(&format!("judge {}", sample("boards.jsonl"))), "the board has 42 cells");
}

#[test]
fn a_sites_move_list_is_read_on_one_line_or_many() {
    let sandbox = Sandbox::new();
    for (name, result) in [
        ("rows-from-bottom.txt", "black wins by a line (13 moves"),
        ("numbered-columns.txt", "white wins by a line (12 moves"),
    ] {
        let text = text_of(name);
        for saved in [text.clone(), text.replace(" 3.", "\n3.").replace(" 7.", "\r\n7.")] {
            sandbox.write("game.txt", saved);
            assert_has(&sandbox.ok("judge game.txt --rule gravity").out, result);
        }
    }
}

#[test]
fn kaggles_episodes_are_records() {
    let sandbox = Sandbox::new();
    let judged = sandbox.ok(&format!("judge {}", sample("episodes"))).out;
    assert_has(&judged, "quill v basalt: black wins by a line (15 moves, 6x7 k=4 gravity)");
    assert_has(
        &judged,
        "basalt v quill: unfinished, black to move (4 moves, 6x7 k=4 gravity); recorded as: black loses on time",
    );
    sandbox.ok(&format!("report {} -o report", sample("episodes")));
    assert_eq!(sandbox.row("report/ratings.csv", "basalt").number("timeout"), 1.0);
    sandbox.ok(&format!("review {} -o review", sample("episodes")));
    assert_eq!(sandbox.row("review/review.csv", "quill").number("games"), 2.0);

    let whole = text_of("episodes/101.json");
    sandbox.write("cut.json", &whole[..whole.len() / 2]);
    assert_has(&sandbox.refused("judge cut.json"), "no whole episode");
    sandbox.write("edited.json", whole.replace("\"ACTIVE", "\"active"));
    assert_has(&sandbox.refused("judge edited.json"), "\"active\" is no status");
    sandbox.write("large.json", whole + &" ".repeat(16 << 20));
    assert_has(&sandbox.refused("judge large.json"), "over the limit of 16 MB");
}
