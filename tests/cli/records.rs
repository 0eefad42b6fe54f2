//! `judge` and `export`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::harness::{REPEATABLE, Sandbox, assert_has, data, public, quoted, rows};

pub fn judged(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    sandbox.ok(&format!("judge --json {arguments}")).out.lines().map(|line| line.parse().unwrap()).collect()
}

fn forbidden(game: &Value) -> BTreeSet<&str> {
    game["forbidden"].as_array().unwrap().iter().map(|cell| cell.as_str().unwrap()).collect()
}

#[test]
fn renju_positions_have_exactly_their_forbidden_cells() {
    let sandbox = Sandbox::new();
    let expected = rows(&data("renju-forbidden.csv"));
    let table: String = expected.iter().map(|row| format!("a,b,,{}\n", row.text("moves"))).collect();
    sandbox.write("games.csv", format!("black,white,result,moves\n{table}"));
    let found = judged(&sandbox, "games.csv --rule renju");
    assert_eq!((found.len(), expected.len()), (301, 301));
    for (game, row) in found.iter().zip(&expected) {
        assert_eq!(
            forbidden(game),
            row.text("forbidden").split_whitespace().collect(),
            "position {}",
            row.text("id")
        );
    }
}

#[test]
fn judge_shows_results_boards_and_contradictions() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "wrong.sgf",
        "(;SZ[3]PB[a]PW[b]RE[W+];B[aa];W[ab];B[ba];W[bb];B[ca])\n(;SZ[3]RE[B+T]KE[timeout];B[aa])",
    );
    let shown = [
        "wrong.sgf --show",
        "-n 7 --rule renju --show --moves 'c4 a1 e4 g1 d3 a7 d5 g7'",
        "-n 7 --rule renju --moves 'c4 a1 e4 g1 d3 a7 d5 g7 d4'",
        // Five wins even beside an overline.
        "--rule renju --moves 'e8 a1 f8 c1 g8 e1 i8 g1 j8 i1 h4 k1 h5 m1 h6 o1 h7 a3 h8'",
    ];
    insta::assert_snapshot!(shown.map(|arguments| sandbox.ok(&format!("judge {arguments}")).out).concat());
}

#[test]
fn a_bad_file_is_named_and_the_rest_are_still_judged() {
    let sandbox = Sandbox::new();
    let psq = "Piskvorky 15x15, 11:11, 0\r\n8,8,0\r\n9,9,0\r\n";
    let bad: [(&str, Vec<u8>, &str); 8] = [
        ("taken.psq", format!("{psq}8,8,0\r\n-1").into(), "taken.psq: line 4: move 3: h8 is already taken"),
        ("cut.psq", format!("{psq}7,").into(), "cut.psq: line 3: the file stops in mid-game"),
        ("huge.psq", psq.repeat(50_000).into(), "huge.psq is over the limit of 1 MB"),
        ("cut.sgf", b"(;SZ[15]\n;B[hh];W[i".into(), "cut.sgf: line 2: the file ends inside a game"),
        ("deep.sgf", "(;".repeat(1_000_000).into(), "deep.sgf: line 1: variations nest over 10,000 deep"),
        ("turn.sgf", b"(;B[hh]\n;B[ii])".into(), "turn.sgf: line 2: black plays out of turn"),
        ("binary.sgf", vec![0xff, 0, 0, 1], "binary.sgf is not a text file"),
        ("empty.rec", Vec::new(), "empty.rec: line 1: a REC file starts with two names"),
    ];
    bad.iter().for_each(|(name, bytes, _)| sandbox.write(&format!("archive/{name}"), bytes));
    sandbox.write("archive/more/z.PSQ", format!("{psq}-1"));
    let ran = sandbox.run("judge archive missing.sgf");
    assert_eq!((ran.code, ran.out.lines().count(), ran.err.lines().count()), (Some(2), 1, 9), "{}", ran.err);
    bad.iter().for_each(|(_, _, message)| assert_has(&ran.err, message));
}

#[test]
fn a_run_exported_and_brought_back_has_the_same_games_and_ratings() {
    let sandbox = Sandbox::new();
    sandbox.ok(r#"tournament -n 7x9 --rule renju,caro -a 'pattern:name=a[1]\,random:name="x,y"' -g 12 --max-plies 14 --no-report -o run"#);
    sandbox.ok("export run --format sgf -o games.sgf");
    std::fs::create_dir(sandbox.path("back")).unwrap();
    sandbox.ok("export games.sgf --format csv -o back/games.csv");
    sandbox.ok("report back/games.csv -o rated");
    sandbox.assert_same("run", "back", &REPEATABLE[..1]);
    sandbox.assert_same_as_imported("run", "rated");
    sandbox.ok("export run --format psq -o psq");
    let moves = |games: Vec<Value>| {
        games
            .iter()
            .map(|game| format!("{} {} {}", game["black"], game["moves"], game["recorded"]))
            .collect::<Vec<_>>()
    };
    sandbox.ok("tournament -n 7x9 -k 4 --rule caro -a random -g 12 --no-report -o caro");
    sandbox.ok("export caro --format psq -o caro-psq");
    assert_eq!(moves(judged(&sandbox, "caro-psq -k 4 --rule caro")), moves(judged(&sandbox, "caro")));
    for (arguments, cause) in [
        ("sgf -o games.sgf", "add --force"),
        ("psq -o psq", "already holds"),
        ("csv --force -o run/games.csv", "one of the inputs"),
    ] {
        assert_has(&sandbox.refused(&format!("export run --format {arguments}")), cause);
    }
}

#[test]
fn samples_and_pgn_take_the_right_side_and_guess_no_result() {
    let sandbox = Sandbox::new();
    sandbox.write("games.sgf", "(;SZ[3:2]KR[2]KP[1]PB[say \"b\"]PW[w];B[aa];W[cb];B[ba])(;B[hh])");
    assert_has(
        &sandbox.ok("export games.sgf --format samples -o samples.csv").err,
        "left out 1 game whose result neither",
    );
    let samples = "rows,cols,k,rule,game_id,ply,position,move,outcome\n2,3,2,freestyle,1,1,a1,c2,-1\n2,3,2,freestyle,1,2,a1 c2,b1,1\n";
    assert_eq!(sandbox.read("samples.csv"), samples);
    sandbox.ok("export games.sgf --format samples --symmetries -o all.csv");
    let firsts: Vec<String> = sandbox
        .rows("all.csv")
        .iter()
        .step_by(2)
        .map(|row| format!("{}{}", row.text("position"), row.text("move")))
        .collect();
    assert_eq!(firsts, ["a1c2", "a2c1", "c1a2", "c2a1"]);
    sandbox.ok("export games.sgf --format pgn -o games.pgn");
    assert_has(&sandbox.read("games.pgn"), "[White \"say \\\"b\\\"\"]\n[Black \"w\"]\n[Result \"1-0\"]\n");
}

#[test]
#[ignore = "reads other people's files"]
fn real_games_are_judged_as_their_referees_did() {
    let sandbox = Sandbox::new();
    let expected = rows(&public("psq/expected.csv"));
    assert_eq!(expected.len(), 59);
    for row in expected {
        let game =
            &judged(&sandbox, &format!("{} --rule {}", quoted(&public(row.text("file"))), row.text("rule")))
                [0];
        let on_the_board =
            if ["line", "draw"].contains(&row.text("ended_by")) { row.text("winner") } else { "unfinished" };
        assert_eq!([&game["result"], &game["recorded"]], [on_the_board, row.text("winner")], "{row:?}");
        assert_eq!(
            (game["plies"].as_f64(), &game["contradiction"]),
            (Some(row.number("plies")), &Value::Null)
        );
        if row.text("ended_by") == "forbidden" {
            assert_eq!(forbidden(game), row.text("black_forbidden_points").split_whitespace().collect());
        }
    }
    let others = judged(&sandbox, &quoted(&public("psq/other")));
    assert_eq!(
        others.iter().map(|game| format!("{} {}", game["result"], game["plies"])).collect::<Vec<_>>(),
        ["\"white\" 30", "\"white\" 16"]
    );
    assert_eq!(judged(&sandbox, &quoted(&public("sgf"))).len(), 9);
}

#[test]
#[ignore = "reads other people's files"]
fn real_games_show_their_rules_and_openings() {
    let sandbox = Sandbox::new();
    for row in rows(&public("psq/expected.csv")) {
        sandbox.ok(&format!("export {} -o game.csv --force", quoted(&public(row.text("file")))));
        let game = &sandbox.rows("game.csv")[0];
        let columns = ["rule", "opening_plies"];
        assert_eq!(columns.map(|name| game.text(name)), columns.map(|name| row.text(name)), "{row:?}");
    }
}

#[test]
fn a_foul_is_called_by_its_name() {
    for (moves, foul) in [
        ("h8 a1 i8 b1 g9 c1 g10 e1 g8", "a double three"),
        ("h8 a1 i8 b1 j8 c1 g9 e1 g10 a3 g11 b3 g8", "a double four"),
        ("e8 a1 f8 b1 h8 c1 i8 e1 j8 a3 g8", "an overline"),
    ] {
        assert_has(
            &Sandbox::new().ok(&format!("judge --rule renju --moves '{moves}'")).out,
            &format!("black loses by {foul}"),
        );
        let name = foul.split_once(' ').unwrap().1;
        let json = Sandbox::new().ok(&format!("judge --rule renju --moves '{moves}' --json")).out;
        assert_has(&json, &format!(r#""foul":"{name}""#));
    }
}
