//! Writing then reading gives the same game, and no damage to a file can cause a panic.

use proptest::prelude::*;

use super::*;
use crate::error::Result;
use crate::game::naive::{any_rules, random_game, seeded};
use crate::game::notation::spaced;
use crate::game::{Outcome, Reason, Rules, Side};

fn read(name: &str, bytes: &[u8], fallback: PartialRules) -> Vec<Result<Refereed>> {
    let folder = tempfile::tempdir().unwrap();
    let mut games = Vec::new();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let mut keep = |_: &_, game| {
        games.push(game);
        Ok(())
    };
    read_records(&[folder.path().join(name)], fallback, &mut Vec::new(), &mut keep).unwrap();
    games
}

/// A random game, or its start with a forfeit.
fn any_game() -> impl Strategy<Value = Refereed> {
    let name = || {
        prop_oneof![
            r#"[a-z\[\]\\"';(),=+é棋-]([a-z\[\]\\"';(), é]{0,8}[a-z\]\\"])?"#,
            Just("1,2".to_owned()),
            Just("-1".to_owned())
        ]
    };
    (any_rules(32), any::<u64>(), prop::option::of(0..9usize), name(), name()).prop_map(
        |(rules, seed, forfeit, black, white)| {
            let mut moves = random_game(rules, seed).moves().to_vec();
            let recorded = forfeit.map(|plies| {
                moves.truncate(plies.min(moves.len() - 1));
                Outcome::forfeit(Side::after(moves.len()), Reason::Timeout)
            });
            let opening_plies = moves.len().min(3);
            let record = GameRecord {
                board: rules.into(),
                players: [Some(black), Some(white)],
                moves,
                opening_plies,
                recorded,
                ..GameRecord::default()
            };
            record.referee(PartialRules::default()).unwrap()
        },
    )
}

/// Each format's file name and bytes, and what must be said of the board to read it back.
fn files(game: &Refereed) -> [(String, Vec<u8>, PartialRules); 3] {
    let (rules, outcome, [black, white]): (Rules, _, _) =
        (game.position.rules(), game.outcome().unwrap(), game.record.names());
    let mut csv = GAMES_HEADER.as_bytes().to_vec();
    RowFormat::new(rules, black, white).write(
        &mut csv,
        1,
        outcome,
        game.record.opening_plies,
        &game.record.moves,
    );
    [
        ("game.sgf".to_owned(), write_sgf(game).into(), PartialRules::default()),
        ("game.csv".to_owned(), csv, PartialRules::default()),
        (psq_name(1, outcome), write_psq(game).into(), PartialRules { size: None, ..rules.into() }),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_format_reads_back_the_same_game(game in any_game()) {
        for (name, bytes, fallback) in files(&game) {
            let [copy] = <[_; 1]>::try_from(read(&name, &bytes, fallback)).unwrap().map(Result::unwrap);
            prop_assert_eq!((copy.position.rules(), copy.record.names()), (game.position.rules(), game.record.names()), "{}", name);
            prop_assert_eq!((&copy.record.moves, copy.contradiction()), (&game.record.moves, None));
            prop_assert_eq!(copy.outcome().map(Outcome::winner), game.outcome().map(Outcome::winner));
            prop_assert_eq!(copy.record.opening_plies, game.record.opening_plies);
            if !name.ends_with("psq") {
                prop_assert_eq!(copy.outcome(), game.outcome());
            }
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(game in any_game(), place in 0.0..1.0, junk in r"[()\[\];,:x0-9\n\\é-]{0,4}", cut: bool) {
        for (name, mut bytes, fallback) in files(&game) {
            let at = (place * place * bytes.len() as f64) as usize;
            bytes.splice(at..if cut { bytes.len() } else { at + 1 }, junk.bytes());
            for error in read(&name, &bytes, fallback).into_iter().filter_map(Result::err) {
                prop_assert!(error.is_bad_input() && error.to_string().contains(&name), "{}", error);
            }
        }
    }
}

#[test]
fn sgf_gives_each_trees_main_line() {
    let text = b"A note (of mine)\n(;SZ[9:7]PB[\xba\xda\xb7\xbd]PW[\xb0\xd7\xb7\xbd]C[(;B[aa\\])]AB[aa][ba]AW[ab](;W[bb](;B[ig];W[])(;B[cc]))(;W[dd]))\n(;RU[4];b[hh])";
    let games: Vec<Refereed> =
        read("two.sgf", text, PartialRules::default()).into_iter().map(Result::unwrap).collect();
    let summary = |game: &Refereed| {
        format!("{}: {} {}", game.position.rules(), game.record.names()[0], spaced(&game.record.moves))
    };
    assert_eq!(
        games.iter().map(summary).collect::<Vec<_>>(),
        ["7x9 k=5 freestyle: 黑方 a1 a2 b1 b2 i7", "15x15 k=5 renju: unknown black h8"]
    );
}
