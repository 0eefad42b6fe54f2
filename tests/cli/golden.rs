//! Every revision of every agent and opening generator plays the games that it always has.
//!
//! Rows of `golden-games.csv` are only ever added. One that fails calls for a new revision, not a new digest.

use std::collections::BTreeSet;

use crate::harness::{Ran, Row, Sandbox, data, rows};

/// A config that asks for a row's revision without changing any name, since names seed the games. Its
/// flags are the row's, less those that the config stands for.
fn pinned(row: &Row) -> (String, String) {
    let mut flags: Vec<&str> = row.text("flags").split(' ').collect();
    let mut take = |flag| {
        let place = flags.iter().position(|word| *word == flag)?;
        flags.drain(place..place + 2).next_back()
    };
    let spec = take("-a").unwrap();
    let openings = take("--openings").unwrap_or("auto");
    let [agent, generator] =
        ["agent", "openings"].map(|of| if row.text("of") == of { row.text("revision") } else { "1" });
    let config = format!(
        "openings = '{openings}'\nopenings_revision = {generator}\n[[agent]]\nspec = '{spec}'\nrevision = {agent}\n"
    );
    (config, flags.join(" "))
}

#[test]
fn golden_games() {
    play_golden_games("0");
}

#[test]
#[ignore = "slow"]
fn golden_games_without_simd() {
    play_golden_games("1");
}

fn play_golden_games(no_simd: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("columns.txt", "4\n4453\n17\nd6 e6\n");
    sandbox.write("book.txt", "a1\nb2\nc3 a1\nb1 b2 b3\nc1\n");
    for row in rows(&data("golden-games.csv")) {
        let (config, flags) = pinned(&row);
        sandbox.write("pinned.toml", config);
        let mut command = sandbox.command(&format!(
            "tournament --config pinned.toml {flags} -g 10 --seed 1 --no-report --force -o run"
        ));
        let ran = Ran::from(command.env("KINAROW_NO_SIMD", no_simd).output().unwrap());
        assert!(ran.code == Some(0) && !ran.err.contains("at revision"), "{row:?}: {}", ran.err);
        let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let digest = sandbox.read("run/games.csv").bytes().fold(0xcbf2_9ce4_8422_2325, fnv);
        assert_eq!(format!("{digest:016x}"), row.text("digest"), "{row:?}");
    }
}

#[test]
fn every_revision_has_golden_games_under_every_rule() {
    let sandbox = Sandbox::new();
    let rows = rows(&data("golden-games.csv"));
    let listing = sandbox.ok("agents").out;
    let agents = listing.lines().filter_map(|line| line.split_once("): ")?.0.split_once(" (revision "));
    let mut newest: Vec<_> =
        agents.map(|(kind, revision)| ("agent", kind, revision.parse().unwrap())).collect();
    assert!(newest.len() >= 6, "{listing}");
    sandbox.write("book.txt", "a1\n");
    for (kind, openings) in
        [("auto", "auto"), ("random", "random:2"), ("balanced", "balanced:2"), ("book", "book.txt")]
    {
        sandbox.ok(&format!("tournament -n 7 -a pattern -g 2 --openings {openings} --no-report -o {kind}"));
        let manifest: toml::Table = sandbox.read(&format!("{kind}/run.toml")).parse().unwrap();
        newest.push(("openings", kind, manifest["openings_revision"].as_integer().unwrap()));
    }
    for (of, kind, newest) in newest {
        for revision in (1..=newest).map(|revision: i64| revision.to_string()) {
            let own = rows.iter().filter(|row| {
                ["of", "kind", "revision"].map(|column| row.text(column)) == [of, kind, &revision]
            });
            let rules = own.flat_map(|row| {
                row.text("flags")
                    .split_once("--rule ")
                    .map_or("freestyle", |(_, rest)| rest)
                    .split([',', ' '])
            });
            let rules = BTreeSet::from_iter(rules);
            let all = BTreeSet::from(["freestyle", "standard", "renju", "caro", "gravity"]);
            assert!(rules.is_superset(&all), "{of} {kind} {revision}: {rules:?}");
        }
    }
}

#[test]
fn only_a_revision_that_the_user_wrote_is_in_a_name() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3 -a pattern,pattern:revision=1 -g 2 --no-report -o run");
    sandbox.ok("resume run -g 4");
    let game = &sandbox.rows("run/games.csv")[2];
    assert_eq!([game.text("black"), game.text("white")], ["pattern", "pattern:revision=1"]);
    assert!(sandbox.refused("tournament -a pattern:revision=99").contains("there is no revision 99: use 1"));
}
