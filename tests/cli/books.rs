use std::collections::BTreeSet;

use crate::harness::{REPEATABLE, Sandbox, assert_has, public, quoted};

#[test]
fn a_book_is_shuffled_once_dealt_in_turn_and_kept_with_the_run() {
    let sandbox = Sandbox::new();
    let lines: Vec<String> = (1..=9).map(|row| format!("a{row}")).collect();
    sandbox.write("book.txt", lines.join("\n"));
    let ran = sandbox.ok("tournament -n 9 -a random -g 36 --openings book.txt --seed 1 --no-report -o run");
    assert_has(&ran.err, "the book of 9 openings runs out after 18 games");
    let dealt: Vec<String> = sandbox
        .rows("run/games.csv")
        .iter()
        .step_by(2)
        .map(|game| game.text("moves")[..2].to_owned())
        .collect();
    assert!(
        dealt[..9] == dealt[9..] && dealt[..9] != lines && BTreeSet::from_iter(&dealt).into_iter().eq(&lines)
    );
    std::fs::remove_file(sandbox.path("book.txt")).unwrap();
    sandbox.ok("tournament --config run/run.toml -o again");
    sandbox.assert_same("run", "again", &REPEATABLE);
}

#[test]
fn a_bad_line_stops_the_run_before_game_one() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "h8\n".repeat(500) + "h8i9h8\n");
    assert_has(
        &sandbox.refused("tournament --openings book.txt -g 2 -o run"),
        "book.txt: line 501: move 3: h8 is already taken",
    );
    assert!(!sandbox.path("run").exists());
}

#[test]
fn written_books_are_repeatable_and_distinct_up_to_symmetry() {
    let sandbox = Sandbox::new();
    // Tic-tac-toe has 12 positions of two stones, up to symmetry.
    assert_eq!(
        sandbox.ok("openings -n 3 --kind random --plies 2 --count 12 --seed 1").out.lines().count(),
        12
    );
    assert_has(
        &sandbox.refused("openings -n 3 --kind random --plies 2 --count 13"),
        "found only 12 distinct openings",
    );
    sandbox.ok("openings --count 6 --seed 1 -o book.txt");
    assert_eq!(sandbox.ok("openings --count 6 --seed 1").out, sandbox.read("book.txt"));
    assert_has(&sandbox.refused("openings --count 6 -o book.txt"), "add --force");
    assert_has(
        &sandbox.ok("tournament --openings book.txt --dry-run").out,
        "15x15 k=5 freestyle, openings: a book of 6",
    );
}

#[test]
#[ignore = "reads other people's files"]
fn every_public_book_loads_on_its_board() {
    let sandbox = Sandbox::new();
    let books =
        ["openings/offset", "openings/pos"].into_iter().flat_map(|folder| public(folder).read_dir().unwrap());
    let check = |path: std::path::PathBuf| {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let rule =
            ["renju", "caro", "standard"].into_iter().find(|rule| stem.contains(rule)).unwrap_or("freestyle");
        let text = std::fs::read_to_string(&path).unwrap();
        let openings =
            text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<BTreeSet<_>>().len();
        let flags =
            format!("-n {} --rule {rule} --openings {}", stem.rsplit('-').next().unwrap(), quoted(&path));
        assert_has(
            &sandbox.ok(&format!("tournament {flags} -a pattern -g 2 --force -o run")).out,
            &format!("a book of {openings}\n"),
        );
    };
    assert_eq!(books.map(|entry| check(entry.unwrap().path())).count(), 12);
}
