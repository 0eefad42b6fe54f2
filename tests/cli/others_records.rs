//! What `judge` and `export` make of the records that other programs write.

use std::fs;

use walkdir::WalkDir;

use crate::harness::{Sandbox, assert_has, data};
use crate::records::judged;

/// A sandbox that holds the files of one folder of `tests/data/records`.
pub fn with_records(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = data("records").join(name);
    for file in WalkDir::new(&folder).into_iter().map(Result::unwrap).filter(|file| file.path().is_file()) {
        let name = file.path().strip_prefix(&folder).unwrap().to_str().unwrap();
        sandbox.write(name, fs::read(file.path()).unwrap());
    }
    sandbox
}

/// Some of what `judge --json` says of each game, with spaces between.
#[track_caller]
fn verdicts(sandbox: &Sandbox, arguments: &str, keys: &str) -> Vec<String> {
    let words = |game: &serde_json::Value| {
        Vec::from_iter(keys.split(' ').map(|key| game[key].to_string().replace('"', ""))).join(" ")
    };
    judged(sandbox, arguments).iter().map(words).collect()
}

/// Some columns of each game as it is exported, with spaces between.
#[track_caller]
fn exported(sandbox: &Sandbox, arguments: &str, columns: &str) -> Vec<String> {
    sandbox.ok(&format!("export {arguments} -o exported.csv --force"));
    let rows = sandbox.rows("exported.csv");
    rows.iter().map(|row| Vec::from_iter(columns.split(' ').map(|name| row.text(name))).join(" ")).collect()
}

#[test]
fn openings_are_kept_and_give_no_samples() {
    let sandbox = with_records("imported-openings");
    assert_eq!(exported(&sandbox, "match.sgf", "opening_plies"), ["3"; 60]);
    assert_eq!(exported(&sandbox, "league piskvork.psq", "opening_plies"), ["5"; 5]);
    sandbox.ok("export league piskvork.psq --format samples -o samples.csv");
    assert_eq!(sandbox.rows("samples.csv").iter().map(|row| row.number("ply") as u32).min(), Some(5));
}

#[test]
fn an_instant_move_is_no_part_of_an_opening() {
    let sandbox = Sandbox::new();
    for (times, end, opening) in [
        ([0, 0, 0, 9], "-1\n2,Freestyle", "3"),
        // The winner moved first after the opening, and was black.
        ([0, 0, 0, 9], "-1\n1,Freestyle", "2"),
        ([0, 0, 0, 0], "-1\n1,Freestyle", "0"),
        ([0, 9, 0, 9], "15", "0"),
        ([400, 0, 0, 9], "15", "0"),
    ] {
        let moves = String::from_iter(times.iter().zip(1..).map(|(ms, col)| format!("{col},1,{ms}\n")));
        sandbox.write("0_0_1_1.psq", format!("Piskvorky 15x15, 11:11, 0\n{moves}a\nb\n{end}\n"));
        assert_eq!(exported(&sandbox, "0_0_1_1.psq", "opening_plies"), [opening], "{times:?} {end}");
    }
}

#[test]
fn sgf_names_its_rule_in_many_ways() {
    let sandbox = with_records("sgf-rule-names");
    let found = verdicts(&sandbox, "renju.sgf number-2.sgf", "rule result reason plies");
    assert_eq!(found, ["renju white forbidden 9"; 6]);
    let said = sandbox.ok("judge unknown.sgf unknown.sgf").err;
    assert_eq!(said.lines().count(), 1, "{said}");
    assert_has(&said, "\"Lantern\" is unknown, so its games are judged as freestyle: give --rule");
    assert_eq!(sandbox.ok("judge unknown.sgf --rule renju").err, "");
    for (name, rule) in [
        ("basicruleSTANDARDvcnruleNOVCfirstpasswin0maxmoves0", "standard"),
        ("basicruleFREESTYLEvcnruleNOVCfirstpasswin0maxmoves0", "freestyle"),
        ("Taraguchi-10", "renju"),
        ("sakata rule", "renju"),
    ] {
        sandbox.write("game.sgf", format!("(;RU[{name}];B[hh])"));
        assert_eq!(verdicts(&sandbox, "game.sgf --rule caro", "rule"), [rule]);
    }
    sandbox.write("game.sgf", "(;RU[basicruleRENJUvcnruleVC1Bfirstpasswin0maxmoves0];B[hh])");
    assert_has(&sandbox.refused("judge game.sgf"), "a variant that kinarow does not play");
}

#[test]
fn a_folder_gives_its_sgfs_files_and_counts_what_it_passes_over() {
    let sandbox = with_records("sgfs-files");
    assert_eq!(exported(&sandbox, "selfplay", "opening_plies"), ["4", "4", "4", "0"]);
    assert_eq!(sandbox.ok("judge selfplay").err, "");
    sandbox.write("empty.csv", "black,white,result,moves\n");
    assert_has(&sandbox.ok("judge empty.csv").err, "empty.csv: there are no games");
    ["selfplay/more.sgf.gz", "selfplay/old/notes.txt"].iter().for_each(|name| sandbox.write(name, ""));
    for command in ["judge selfplay", "export selfplay -o all.sgf", "report selfplay -o out"] {
        assert_has(&sandbox.ok(command).err, "passed over 2 files in selfplay");
    }
}

#[test]
fn a_renju_servers_sgf_has_its_draws_and_its_rule() {
    let sandbox = with_records("sgf-renju-server");
    let found = verdicts(&sandbox, "drawn.sgf fifth-move.sgf", "rule recorded plies");
    assert_eq!(found, ["renju draw 8", "renju white 6"]);
}

#[test]
fn the_corners_of_the_sgf_standard_are_read() {
    let sandbox = with_records("sgf-corners");
    assert_eq!(
        verdicts(&sandbox, ".", "black white result recorded plies"),
        [
            "null null black null 9",
            "Größe Käärme unfinished black 3",
            "quill basalt black null 9",
            "null null unfinished black 3",
            "quill basalt unfinished black 3",
        ]
    );
    assert_eq!(exported(&sandbox, "compressed.sgf", "opening_plies"), ["8"]);
}

#[test]
fn a_gomocup_league_gives_its_rule_unless_a_flag_does() {
    let sandbox = with_records("psq-league-rule");
    assert_eq!(exported(&sandbox, ".", "rule result"), ["renju white", "standard white"]);
    assert_has(&sandbox.ok("judge 0_0_1_2.psq").err, "league is named for renju");
    assert_eq!(verdicts(&sandbox, "0_0_1_2.psq --rule freestyle", "rule"), ["freestyle"]);
}

#[test]
fn piskvorks_status_gives_forfeits() {
    let sandbox = with_records("psq-forfeits");
    assert_eq!(exported(&sandbox, ".", "result reason"), ["white crash", "black timeout"]);
    sandbox.write("unknown.psq", sandbox.read("error.psq").replace("\n-2", "\n-1"));
    assert_eq!(verdicts(&sandbox, "unknown.psq", "recorded"), ["null"]);
}

#[test]
fn piskvork_draws_with_25_cells_left_and_no_more() {
    let sandbox = with_records("psq-piskvork-draw");
    assert_eq!(exported(&sandbox, ".", "result plies"), ["draw 75"]);
    let text = sandbox.read("0x1-75(1).psq");
    sandbox.write(
        "shorter.psq",
        String::from_iter(text.split_inclusive('\n').filter(|l| !l.starts_with("7,2,"))),
    );
    assert_eq!(verdicts(&sandbox, "shorter.psq", "recorded plies"), ["null 74"]);
}

#[test]
fn a_last_move_on_a_taken_cell_is_a_forfeit_if_it_lost() {
    let sandbox = with_records("psq-illegal-last-move");
    assert_eq!(exported(&sandbox, "4_0_1_2.psq", "result reason plies"), ["white illegal 6"]);
    sandbox.write("4_0_1_1.psq", sandbox.read("4_0_1_2.psq"));
    assert_has(&sandbox.refused("judge 4_0_1_1.psq"), "move 7: i9 is already taken");
}

#[test]
fn rec_counts_from_0_and_changes_colours_in_even_games() {
    let sandbox = with_records("rec-files");
    let found = verdicts(&sandbox, ".", "black result moves");
    let starts = ["quill black k11 j10", "basalt white k11 j10", "quill black a3 b3 a4 b4 a5 b5 a6 b6 a7"];
    assert!(
        found.len() == 3 && found.iter().zip(starts).all(|(game, start)| game.starts_with(start)),
        "{found:?}"
    );
}

#[test]
fn a_rif_database_is_read_and_no_text_in_brackets_is_a_game() {
    let sandbox = with_records("rif-database");
    let games = ["Quill Engine renju black black 9", "Basalt Engine renju unfinished draw 5"];
    let text = sandbox.read("with-note.rif");
    sandbox.write("database.xml", &text);
    for file in ["plain.rif", "with-note.rif", "database.xml"] {
        assert_eq!(verdicts(&sandbox, file, "black rule result recorded plies"), games);
    }
    sandbox.write("namesakes.rif", text.replace("Basalt", "Quill"));
    assert_eq!(verdicts(&sandbox, "namesakes.rif", "black"), ["Quill Engine", "Quill Engine (2)"]);
    sandbox.write("cut.rif", &text[..text.find("<games>").unwrap()]);
    assert_has(&sandbox.refused("judge cut.rif"), "it ends before </database>");
    for name in ["note.txt", "note.sgf"] {
        sandbox.write(name, "a short one (;)");
        assert_has(&sandbox.refused(&format!("judge {name}")), "there is no game here");
    }
}

#[test]
fn names_that_bayeselo_would_join_are_named() {
    let sandbox = with_records("pgn-long-names");
    let said = sandbox.ok("export games.csv -o games.pgn").err;
    ["BayesElo keeps 63 bytes", "step-010000", "step-020000"].iter().for_each(|part| assert_has(&said, part));
    sandbox.write("apart.csv", sandbox.read("games.csv").replace("seed-1/step-02", "seed-2/step-02"));
    assert!(!sandbox.ok("export apart.csv -o apart.pgn").err.contains("BayesElo"));
}

#[test]
fn pasted_moves_are_read_from_a_file_a_flag_or_standard_input() {
    let sandbox = with_records("move-text");
    for (file, verdict) in [
        ("numbered.txt", "black wins by a line (9 moves"),
        ("underscores.txt", "black wins by a line (9 moves"),
        ("playok.txt", "quill v basalt: white wins by a line (10 moves"),
        ("number-pairs.txt", "the top left cell is a1"),
    ] {
        let text = sandbox.read(file);
        let flag = format!("judge --moves {}", shell_words::quote(&text));
        for ran in
            [sandbox.run(&format!("judge {file}")), sandbox.run(&flag), sandbox.typing("judge -", text)]
        {
            assert_has(if ran.code == Some(0) { &ran.out } else { &ran.err }, verdict);
            assert_eq!(ran.code, Some(if file == "number-pairs.txt" { 2 } else { 0 }));
        }
    }
    assert_has(
        &sandbox.refused("judge --moves '1. h8 h9 2. i8 i9 5. j8 j9 k8 7. k9'"),
        "move 8 is numbered 7",
    );
    assert_has(&sandbox.refused("judge --moves 'h8 -- h9'"), "move 2 is a pass");
}

#[test]
fn playoks_players_change_colours_when_the_second_takes_black() {
    let sandbox = with_records("move-text");
    let tags = sandbox.read("playok.txt").split("1. d4").next().unwrap().to_owned();
    sandbox.write("swap.txt", tags + "1. d4 h8 2. m3 black 3. h9 b12 0-1\n");
    assert_eq!(verdicts(&sandbox, "swap.txt", "black white recorded plies"), ["basalt quill black 5"]);
}

#[test]
fn a_yixin_board_game_is_read_whole_or_refused() {
    let sandbox = with_records("sav-file");
    let found = verdicts(&sandbox, "game.sav", "rows cols result moves");
    assert_eq!(found, ["15 15 black d8 d9 e8 e9 f8 f9 g8 g9 h8"]);
    sandbox.write("cut.sav", "15\n15\n9\n7 3\n");
    assert_has(&sandbox.refused("judge cut.sav"), "as many moves as it says");
}

#[test]
fn archives_and_binary_records_are_named_for_what_they_are() {
    let sandbox = with_records("wrong-remedy");
    sandbox.write("results.xlsx", fs::read(sandbox.path("games.zip")).unwrap());
    sandbox.write("letters.pos", b"\x09pq`aPQ@A0");
    for (file, remedy) in [
        ("games.zip", "a zip archive: unpack it"),
        ("games.sgf.gz", "gzip: unpack it"),
        ("openings.lib", "a tree of positions, not games"),
        ("game.pos", "save the game as PSQ or SGF"),
        ("letters.pos", "save the game as PSQ or SGF"),
        ("results.xlsx", "save the sheet as CSV"),
    ] {
        for command in ["judge", "report", "export -o out.sgf"] {
            assert_has(&sandbox.refused(&format!("{command} {file}")), remedy);
        }
    }
    sandbox.write("text.pos", "h8i9h10\n");
    assert_eq!(verdicts(&sandbox, "text.pos", "moves"), ["h8 i9 h10"]);
}
