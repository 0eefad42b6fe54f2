//! Records that leave something unsaid, which must not be read as another game.

use crate::harness::{Sandbox, assert_has};

#[test]
fn a_k_or_rule_is_not_assumed_where_another_explains_the_results() {
    for (board, agents, remedy) in [
        ("-n 9 -k 4", "pattern,minimax:depth=2", "--k 4 --rule freestyle"),
        ("-n 9 -k 6", "pattern,random", "--k 6 --rule freestyle"),
        ("-n 9 --rule renju", "random", "--k 5 --rule renju"),
        ("-n 9 --rule standard", "random", "--k 5 --rule standard"),
        ("--rule gravity", "pattern,random", "--k 4 --rule gravity"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!(
            "tournament {board} -a {agents} -g 100 --openings random:4 --seed 1 --no-report -o run"
        ));
        sandbox.ok("export run -f psq -o psq");
        sandbox.ok("report psq -o stated");
        sandbox.assert_same("run", "stated", &["boards.csv"]);
        for (path, text) in sandbox.snapshot("psq") {
            let text = String::from_utf8(text).unwrap();
            std::fs::write(path, text.split(" k=").next().unwrap()).unwrap();
        }
        // Random games under renju that end by no foul are also games of freestyle.
        if !board.contains("renju") {
            for command in ["judge psq", "review psq -g 4", "export psq -o out.csv"] {
                assert_has(&sandbox.refused(command), remedy);
            }
            assert_has(&sandbox.refused("report psq"), "--rule");
        }
        sandbox.ok(&format!("report psq {remedy} -o told"));
        sandbox.assert_same("run", "told", &["boards.csv"]);
    }
}

fn sgf(result: &str, moves: &str) -> String {
    let moves =
        moves.split(' ').zip(["B", "W"].iter().cycle()).map(|(cell, side)| format!(";{side}[{cell}]"));
    format!("(;GM[4]SZ[15]PB[a]PW[b]RE[{result}]{})\n", String::from_iter(moves))
}

#[test]
fn a_foul_shows_renju_but_a_resignation_or_a_forfeit_shows_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("overline.sgf", sgf("W+", "ah aa bh ca ch ea eh ga fh ia dh"));
    assert_has(&sandbox.refused("judge overline.sgf"), "--k 5 --rule renju");
    // An open four, a four-three, a four that is said to be resigned to, and a three before a forfeit.
    for (result, moves) in [
        ("B+", "hh aa ih ca jh ea kh"),
        ("B+", "hh gh ih aa jh ca kf ea kg ga kh"),
        ("B+R", "hh gh ih aa jh ca kh"),
        ("B+", "hh aa ih ca jh"),
    ] {
        sandbox.write("game.sgf", sgf(result, moves));
        assert_has(&sandbox.ok("judge game.sgf").out, "recorded as: black wins");
    }
}

#[test]
fn one_column_0_speaks_for_its_whole_file() {
    let sandbox = Sandbox::new();
    let games = ["3,2,2,3,3,3,2,2,3,2,4,3,1,2,4,1,1,4,4", "0,3,3,3,3,3,3,4,4,0,4,2,5,1"];
    sandbox.write("actions.txt", games.join("\n"));
    let rows = games.map(|moves| format!("a,b,black,\"{moves}\"\n")).concat();
    sandbox.write("actions.csv", format!("black,white,result,moves\n{rows}"));
    for command in
        ["export actions.txt -o games.csv", "export actions.csv -o games.csv", "report actions.csv"]
    {
        assert_has(&sandbox.refused(&format!("{command} --rule gravity")), "the file seems to count from 0");
    }
    assert!(!sandbox.path("games.csv").exists());
}

#[test]
fn a_result_in_chinese_japanese_or_korean_is_read_and_any_other_gets_a_warning() {
    let sandbox = Sandbox::new();
    let results = ["黑胜", "白胜", "和棋", "黑中盘胜", "黑超时负", "黒勝ち", "백승"];
    sandbox.write("games.sgf", results.map(|result| sgf(result, "hh ii")).concat());
    assert!(!sandbox.ok("export games.sgf -o games.csv").err.contains("warning"));
    let read = Vec::from_iter(sandbox.rows("games.csv").iter().map(|game| game.text("result").to_owned()));
    assert_eq!(read, ["black", "white", "draw", "black", "white", "black", "white"]);
    sandbox.write("odd.sgf", sgf("Schwarz gewinnt", "hh ii") + &sgf("?", "hh ii"));
    let said = sandbox.ok("judge odd.sgf").err;
    assert_has(&said, "the result \"Schwarz gewinnt\" is not understood");
    assert_eq!(said.lines().count(), 1, "{said}");
}
