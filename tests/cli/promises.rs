//! What `docs/compatibility.md` promises. Add to these tests, but never change what they hold.

use std::fs;
use std::time::Duration;

use kinarow::{
    Agent, AgentError, Batch, BatchAgent, Cell, CellError, Context, Error, Kind, MoveError, Options, Outcome,
    Position, Reason, Registry, Results, Rule, Rules, RulesError, Score, Side, Stream, Tournament,
};

use crate::harness::{REPEATABLE, Row, Sandbox, assert_has, data, quoted};

fn stored(names: &[&str]) -> Sandbox {
    stored_in("format-1", names)
}

fn stored_in(format: &str, names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        for entry in data(format).join(name).read_dir().unwrap().map(Result::unwrap) {
            sandbox
                .write(&format!("{name}/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
        }
    }
    sandbox
}

/// The tables in `written` have all that those in `stored` do, in the same places. They may have more columns at the end.
#[track_caller]
fn assert_kept(sandbox: &Sandbox, stored: &str, written: &str, files: &[&str]) {
    for file in files {
        let [stored, written] = [stored, written].map(|folder| sandbox.read(&format!("{folder}/{file}")));
        let is_kept = |(old, new): (&str, &str)| new == old || new.starts_with(&format!("{old},"));
        assert_eq!(stored.lines().count(), written.lines().count(), "{file}");
        assert!(stored.lines().zip(written.lines()).all(is_kept), "{file}:\n{stored}\n{written}");
    }
}

/// As `assert_kept`, but for the ratings' `elo` columns and `note`, where release 1 gave wrong values.
fn assert_as_finished(sandbox: &Sandbox, other: &str, files: &[&str]) {
    let (ratings, rest): (Vec<&str>, Vec<&str>) = files.iter().partition(|file| **file == "ratings.csv");
    assert_kept(sandbox, "finished", other, &rest);
    let columns = sandbox.read("finished/ratings.csv").lines().next().unwrap().split(',').count();
    let [stored, written] = ["finished", other].map(|folder| {
        let mut reader = csv::Reader::from_path(sandbox.path(&format!("{folder}/{}", ratings[0]))).unwrap();
        let header = csv::StringRecord::from_iter(reader.headers().unwrap().iter().take(columns));
        let kept = |row: csv::StringRecord| {
            let cells =
                header.iter().zip(&row).filter(|(name, _)| !name.starts_with("elo") && *name != "note");
            Vec::from_iter(cells.map(|(_, cell)| cell.to_owned()))
        };
        let rows = Vec::from_iter(reader.records().map(Result::unwrap).map(kept));
        (header, rows)
    });
    assert_eq!(stored, written);
}

#[test]
fn format_1_folders_open_and_resume() {
    let sandbox = stored(&["finished", "unfinished"]);
    sandbox.ok("report finished -o out");
    assert_as_finished(&sandbox, "out", &[&REPEATABLE[1..], &["timing.csv"]].concat());
    assert_has(&sandbox.ok("report unfinished -o out").out, "(partial): 12 games");
    sandbox.ok("resume unfinished");
    assert_as_finished(&sandbox, "unfinished", &REPEATABLE);
}

#[test]
fn format_1_games_that_wait_their_turn_are_kept() {
    let sandbox = stored(&["waiting"]);
    assert_has(&sandbox.ok("resume waiting").err, "Resuming after");
    sandbox.ok("tournament --config waiting/run.toml -o whole");
    sandbox.assert_same("whole", "waiting", &REPEATABLE);
}

#[test]
fn a_format_1_test_of_an_engine_opens_without_the_engine() {
    let sandbox = stored(&["sprt"]);
    assert_has(&sandbox.ok("report sprt -o out").err, "forfeited");
    assert_kept(&sandbox, "sprt", "out", &["boards.csv", "sprt.csv", "timing.csv"]);
    // Release 1's intervals did not allow for the test's stopping, so they lie within today's.
    for (table, of) in [("winrates.csv", "score"), ("ratings.csv", "elo")] {
        let [stored, written] = ["sprt", "out"].map(|folder| sandbox.rows(&format!("{folder}/{table}")));
        assert_eq!(stored.len(), written.len());
        for (stored, written) in stored.iter().zip(&written) {
            let ends =
                |row: &Row| ["low", "high"].map(|end| row.text(&format!("{of}_{end}")).parse::<f64>().ok());
            let [low, high] = ends(stored);
            let [wider_low, wider_high] = ends(written);
            assert!(wider_low <= low && wider_high >= high, "{stored:?} {written:?}");
            let header = sandbox.read(&format!("sprt/{table}"));
            let is_kept = |column: &&str| {
                !column.starts_with("elo") && !column.starts_with("score_") && *column != "note"
            };
            for column in header.lines().next().unwrap().split(',').filter(is_kept) {
                assert_eq!(stored.text(column), written.text(column), "{column}");
            }
        }
    }
}

#[test]
fn a_format_1_test_is_never_turned_round() {
    let sandbox = stored(&["sprt"]);
    let config = sandbox.read("sprt/run.toml");
    let [head, first, second] = Vec::from_iter(config.split("[[agent]]"))[..] else { panic!("{config}") };
    let names_swapped =
        [head, &first.replacen("random", "mock", 1), &second.replacen("mock", "random", 1)].join("[[agent]]");
    for edited in [[head, second, first].join("[[agent]]"), names_swapped] {
        sandbox.write("sprt/run.toml", edited);
        assert_has(&sandbox.refused("report sprt"), "undo the change");
    }
}

#[test]
fn format_1_shards_without_games_merge() {
    let sandbox = stored(&["shard-1", "shard-2", "merged"]);
    sandbox.ok("merge shard-1 shard-2 -o out");
    assert_kept(&sandbox, "merged", "out", &REPEATABLE[1..]);
}

#[test]
fn a_format_1_config_with_every_key_is_accepted() {
    let plan = Sandbox::new().ok(&format!("tournament --config {}", quoted(&data("format-1/config.toml"))));
    assert_eq!(plan.out.parse::<serde_json::Value>().unwrap()["games"], 8);
}

#[test]
fn format_2_folders_open_resume_and_repeat() {
    let sandbox = stored_in("format-2", &["finished", "half", "python"]);
    sandbox.ok("resume half --games 4");
    sandbox.ok("tournament --config finished/run.toml -o again");
    let moves = |folder: &str| {
        let rows = sandbox.rows(&format!("{folder}/annotations.csv"));
        Vec::from_iter(
            rows.iter().map(|row| ["game", "ply", "move"].map(|column| row.text(column).to_owned())),
        )
    };
    for folder in ["half", "again"] {
        assert_as_finished(&sandbox, folder, &REPEATABLE);
        assert_eq!(moves(folder), moves("finished"));
    }
    for folder in ["finished", "python"] {
        sandbox.ok(&format!("report {folder} -o {folder}-report"));
        assert_kept(&sandbox, folder, &format!("{folder}-report"), &["winrates.csv", "boards.csv"]);
    }
}

#[test]
fn format_2_grades_and_reviews_are_drawn() {
    let sandbox = stored_in("format-2", &["grades", "review"]);
    for _ in 0..2 {
        sandbox.ok("plot grades");
        assert_has(&sandbox.read("grades/report.html"), "Better was");
    }
    sandbox.write("review/report.html", "Its only copy of the games");
    assert_has(&sandbox.ok("plot review").err, "only its charts are drawn");
    assert_eq!(sandbox.read("review/report.html"), "Its only copy of the games");
    assert_has(&sandbox.read("review/plots/marks-3x3-k3-freestyle.svg"), "random");
}

#[test]
fn no_game_is_called_the_longest_where_format_2_looked_at_only_some() {
    let sandbox = stored_in("format-2", &["long"]);
    sandbox.ok("resume long --games 500");
    sandbox.ok("report long");
    let page = sandbox.read("long/report.html");
    assert!(page.contains("\"moves\":") && !page.contains("the longest"));
}

#[test]
fn format_3_folders_open_resume_and_are_drawn() {
    let sandbox = stored_in("format-3", &["finished", "half", "ratings", "grades", "review", "exploits"]);
    sandbox.ok("resume half --games 4");
    sandbox.ok("tournament --config finished/run.toml -o again");
    ["half", "again"].iter().for_each(|folder| assert_kept(&sandbox, "finished", folder, &REPEATABLE));
    for (folder, shown) in [
        ("finished", "nodes"),
        ("ratings", "pattern at step 1"),
        ("grades", "Better was"),
        ("review", "This lost the game"),
    ] {
        sandbox.ok(&format!("plot {folder}"));
        assert_has(&sandbox.read(&format!("{folder}/report.html")), shown);
    }
    sandbox.ok("rate -n 3 -a pattern --step 2 --within 300 -o ratings");
    assert_eq!(sandbox.rows("ratings/ratings.csv").len(), 2);
    assert_has(&sandbox.ok("judge exploits").out, "adversary");
    assert_has(&sandbox.ok("grade -a perfect --from exploits/weak-spots.txt").out, "of the file");
}

#[test]
fn every_released_table_keeps_its_columns() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3 -a random -g 2 --annotate --no-report -o run");
    sandbox.ok("tournament -n 3 -a pattern,random -g 2 --sprt 0,10 --no-report -o sprt");
    sandbox.ok("review run -o review");
    sandbox.ok("grade -a random --positions 5 -o grade");
    sandbox.ok("rate -n 3 -a random --within 300 --no-report -o rate");
    sandbox.ok("analyse run -o analysis");
    sandbox.ok("exploit -n 3 -a random -g 2 -o exploits");
    let lists =
        [2, 3].map(|format| fs::read_to_string(data(&format!("format-{format}/columns.txt"))).unwrap());
    for line in lists.concat().lines() {
        let (table, columns) = line.split_once(": ").unwrap();
        let header = sandbox.read(table).lines().next().unwrap().to_owned() + ",";
        assert!(header.starts_with(&format!("{columns},")), "{table} has {header}");
    }
}

#[test]
fn every_released_command_keeps_its_flags() {
    let lists = ["format-1/flags.txt", "format-2/flags.txt", "format-3/flags.txt"]
        .map(|list| fs::read_to_string(data(list)).unwrap());
    for line in lists.concat().lines() {
        let (command, flags) = line.split_once(':').unwrap();
        let help = Sandbox::new().ok(&format!("{command} --help")).out;
        for flag in flags.split(';').map(str::trim) {
            let declares = |line: &str| (line.trim().to_owned() + " ").starts_with(&format!("{flag} "));
            assert!(help.lines().any(declares), "{command} has lost {flag}");
        }
    }
}

#[test]
fn the_rust_api_for_stored_runs_keeps_its_signatures() {
    let sandbox = stored(&["finished", "unfinished", "shard-1", "shard-2"]);
    let resumed: Result<Results, Error> =
        Tournament::new().resume(sandbox.path("unfinished"), &Registry::default());
    assert_eq!(resumed.unwrap().seed(), 1);
    assert_as_finished(&sandbox, "unfinished", &REPEATABLE);
    let merged: Result<Results, Error> =
        Tournament::merge(&["shard-1", "shard-2"].map(|name| sandbox.path(name)), sandbox.path("out"));
    assert!(!merged.unwrap().scores().is_empty());
    let _: Tournament = Tournament::new().shard(1u32, 2u32).out("never-written");
}

#[test]
fn the_rust_api_keeps_its_signatures() {
    fn is_shareable<T: Clone + Send + Sync + std::fmt::Debug>() {}
    fn is_error<T: std::error::Error + Send + Sync>() {}
    is_shareable::<(
        Cell,
        Position,
        Rules,
        Outcome,
        Stream,
        Kind,
        Registry,
        Tournament,
        Results,
        Score,
        Options,
    )>();
    let _ = (
        is_error::<Error>,
        is_error::<AgentError>,
        is_error::<CellError>,
        is_error::<MoveError>,
        is_error::<RulesError>,
    );
    let _: fn(Registry) -> std::process::ExitCode = kinarow::cli::main;
    let _: fn(Kind, u32) -> Kind = Kind::revision;
    let _: [fn(Kind, &str, &str) -> Kind; 2] = [Kind::numeric_option, Kind::text_option];
    let _ = [AgentError::Crash, AgentError::Illegal, AgentError::Timeout, AgentError::Fatal];
    let _ = (AgentError::Interrupted, [MoveError::OffBoard, MoveError::Occupied, MoveError::GameOver]);
    let _ =
        [Reason::Full, Reason::MaxPlies, Reason::Forbidden, Reason::Illegal, Reason::Timeout, Reason::Crash];
    let _ = (Reason::Recorded, [Rule::Freestyle, Rule::Standard, Rule::Renju, Rule::Caro]);

    let rules = Rules::new(2, 3, 1, "caro".parse().unwrap()).unwrap();
    let a1 = Cell::new(0, 0).unwrap();
    assert_eq!((rules.rows(), rules.cols(), rules.k(), rules.rule()), (2usize, 3usize, 1usize, Rule::Caro));
    assert!(
        rules.contains(a1)
            && rules.cells().next() == "a1".parse().ok()
            && (a1.row(), a1.col()) == (0usize, 0usize)
    );
    let mut position = Position::new(rules);
    assert!(position.would_win(!Side::White, a1) && !position.is_forbidden(a1) && position.play(a1).is_ok());
    assert_eq!(
        (position.moves(), position.stone(a1), position.to_move()),
        (&[a1][..], Some(Side::Black), Side::White)
    );
    assert_eq!(
        position.outcome().map(|end| (end.winner(), end.reason())),
        Some((Some(Side::Black), Reason::Line))
    );
    assert_eq!((position.undo(), position.rules(), position.empty_cells().len()), (Some(a1), rules, 6));
    let _: u64 = position.key();

    let mut stream = Stream::new(1);
    let mut context = Context::new(&mut stream);
    assert_eq!((context.time_left(), context.should_stop()), (None::<Duration>, false));
    assert!(context.rng().chance(1.0) && context.rng().below(1) == 0 && context.rng().pick(&[7]) == Some(&7));
    let mut agent: Box<dyn Agent> = Registry::default().build("random").unwrap();
    assert!(agent.new_game(rules, 1).and_then(|()| agent.choose(&position, &mut context)).is_ok());

    struct First;
    impl Agent for First {
        fn choose(&mut self, position: &Position, _: &mut Context<'_>) -> Result<Cell, AgentError> {
            Ok(position.empty_cells()[0])
        }
    }
    let kind = Kind::new("first", "", |options: &Options| {
        let read = (options.count("n", 0..=9)?, options.number("n", 0.0..=9.0)?, options.text("n"));
        assert_eq!(read, (Some(2u64), Some(2f64), Some("2")));
        Ok(First)
    });
    let _ = Kind::new("boxed", "", |_| Ok(Registry::default().build("random")?));
    let registry = Registry::default().with(kind.numeric_option("n", ""));
    let tournament =
        Tournament::new().board(rules).agent("first:n=2").openings("empty").games(2).seed(7).threads(1);
    let results: Results = tournament.run(&registry).unwrap();
    let score: &Score = &results.scores()[0];
    assert_eq!(
        (results.seed(), score.rules(), score.agent(), score.opponent()),
        (7, rules, "first:n=2", "first:n=2#2")
    );
    assert_eq!([score.games(), score.wins(), score.draws(), score.losses()], [2u64, 1, 0, 1]);
    assert!(score.interval().0 < score.score() && score.score() < score.interval().1);
    assert!(tournament.agent("nobody").run(&registry).unwrap_err().is_bad_input());
}

#[test]
fn the_rust_api_for_batches_gravity_and_retries_keeps_its_signatures() {
    struct Leftmost;
    impl BatchAgent for Leftmost {
        fn choose(&mut self, batch: &Batch<'_>) -> Vec<Result<Cell, AgentError>> {
            let (positions, seeds): (&[&Position], &[u64]) = (batch.positions(), batch.seeds());
            assert_eq!(positions.len(), seeds.len());
            positions.iter().map(|position| Ok(position.legal_moves()[0])).collect()
        }

        fn batch_size(&self) -> usize {
            2
        }
    }
    let rules = Rules::new(6, 7, 4, Rule::Gravity).unwrap();
    let position = Position::new(rules);
    let legal: Vec<Cell> = position.legal_moves();
    assert_eq!((legal.len(), legal[0]), (7, "a6".parse().unwrap()));
    assert_eq!(Leftmost.choose(&Batch::new(&[&position], &[1u64]))[0].as_ref().ok(), Some(&legal[0]));
    let _: [fn(Cell) -> MoveError; 2] = [MoveError::Unsupported, MoveError::ColumnFull];

    let mut stream = Stream::new(1);
    let mut context = Context::new(&mut stream);
    context.annotate(Some(0.5f64), "even");
    assert_eq!(context.rejected(), None::<&str>);

    let registry = Registry::default().with(Kind::batched("leftmost", "", |_: &Options| Ok(Leftmost)));
    let results = Tournament::new().board(rules).agent("leftmost").retries(1u32).games(2).run(&registry);
    assert_eq!(results.unwrap().scores()[0].games(), 2);
}
