use crate::harness::{REPEATABLE, Sandbox, assert_has};

#[test]
fn shards_merge_in_any_order_to_the_bytes_of_one_run() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "a1\nb2\nc3\nb1\nc2\n");
    for (flags, files) in [
        ("-n 3,9 -a random,pattern,minimax:depth=1 -g 50", &REPEATABLE[..]),
        ("-n 3,9 -a random,pattern,minimax:depth=1 -g 50 --no-games --openings book.txt", &REPEATABLE[1..]),
        // More distinct games than are counted exactly, and then fewer pairs than shards.
        ("-n 9 -a random -g 30k --no-games", &REPEATABLE[1..]),
        ("-n 3 -a random -g 4", &REPEATABLE[..]),
    ] {
        let run = format!("tournament {flags} --seed 1 --force");
        sandbox.ok(&format!("{run} -o whole"));
        for count in [1, 3, 7] {
            (1..=count)
                .for_each(|index| _ = sandbox.ok(&format!("{run} --shard {index}/{count} -o {index}")));
            let folders: Vec<String> = (1..=count).rev().map(|index| index.to_string()).collect();
            sandbox.ok(&format!("merge {} --force -o merged", folders.join(" ")));
            sandbox.assert_same("whole", "merged", &[files, &["run.toml"]].concat());
        }
    }
}

#[test]
fn each_shard_has_an_equal_share_of_every_pairing() {
    let sandbox = Sandbox::new();
    for index in 1..=3 {
        sandbox.ok(&format!("tournament -n 3 -g 100 --seed 1 --no-report --shard {index}/3 -o {index}"));
        assert!(
            sandbox
                .rows(&format!("{index}/winrates.csv"))
                .iter()
                .all(|row| ["32", "34"].contains(&row.text("games")))
        );
    }
}

#[test]
fn merge_names_everything_that_is_wrong() {
    let sandbox = Sandbox::new();
    for (shard, seed, out) in [(1, 1, "a"), (1, 1, "b"), (2, 1, "c"), (3, 2, "d")] {
        sandbox.ok(&format!("tournament -n 3 -g 20 --no-report --seed {seed} --shard {shard}/4 -o {out}"));
    }
    sandbox.write("c/INCOMPLETE", "");
    let message = sandbox.refused("merge a b c d -o merged");
    for part in [
        "shard 1/4 is repeated, in a and b",
        "2/4 in c is unfinished",
        "d is from another experiment than a (they differ in seed)",
        "missing: shard 3/4, 4/4",
    ] {
        assert_has(&message, part);
    }
    assert!(!sandbox.path("merged").exists());
    assert_has(&sandbox.refused("merge a --force -o a"), "one of the shards");
    assert_has(&sandbox.refused("resume a --games 40"), "merge the shards");
}

#[test]
fn the_tables_of_runs_are_pooled_as_the_runs_are() {
    let sandbox = Sandbox::new();
    let run = "tournament -n 3 --openings empty -g 8 --seed 1 --no-report";
    for shard in 1..=2 {
        sandbox.ok(&format!("{run} -a perfect,minimax:name=m --shard {shard}/2 -o {shard}"));
    }
    assert_eq!(sandbox.read("1/boards.csv"), sandbox.read("2/boards.csv"));
    assert_has(&sandbox.ok("report 1/games.csv 2/games.csv -o out").out, "8 games");

    sandbox.ok(&format!("{run} -a random,pattern:name=m -o 3"));
    assert_has(&sandbox.refused("report 1/games.csv 3/games.csv -o out"), "the agent named m");
    sandbox.write("3/games.csv", sandbox.read("3/games.csv").replace(",m,", ",other,"));
    assert_has(&sandbox.ok("report 1/games.csv 3/games.csv -o out").out, "other");
    for lost in ["2/checkpoint.json", "2/games.csv"] {
        std::fs::remove_file(sandbox.path(lost)).unwrap();
    }
    assert_has(&sandbox.ok("report 1 2 -o out").err, "2 has 0 of its 4 games");
}
