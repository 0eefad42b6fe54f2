//! What every built-in must do, and the syntax of specs.

use proptest::prelude::*;

use super::*;
use crate::game::naive::{after, any_rules, freestyle, random_game, seeded};
use crate::game::{Cell, Position, Rule, Rules, Stream};

fn choose(spec: &str, position: &Position, seed: u64) -> Cell {
    let mut agent = Registry::default().build(spec).unwrap();
    agent.new_game(position.rules(), seed).unwrap();
    agent.choose(position, &mut Context::new(&mut Stream::new(seed))).unwrap()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn agents_play_legally_take_a_win_and_block_one(rules in any_rules(20), seed: u64, back in 1..6usize) {
        let mut position = random_game(rules, seed);
        (0..back).for_each(|_| _ = position.undo());
        let side = position.to_move();
        let leaves_no_win = |cell| {
            let mut next = position.clone();
            !position.is_forbidden(cell) && next.play(cell).is_ok() && next.winning_cells(!side).is_empty()
        };
        let can_block = position.winning_cells(!side).len() <= 2 && position.empty_cells().iter().any(|&cell| leaves_no_win(cell));
        for spec in ["random", "mcts:sims=9", "pattern", "pattern:defence=0:noise=1", "minimax:depth=1", "minimax:depth=2:width=3", "expert:nodes=1", "expert:nodes=200"] {
            let cell = choose(spec, &position, seed);
            prop_assert!(position.legal_moves().contains(&cell), "{}", spec);
            let is_tactical = !["random", "mcts:sims=9"].contains(&spec);
            if is_tactical && !position.winning_cells(side).is_empty() {
                prop_assert!(position.would_win(side, cell), "{} misses a win", spec);
            } else if is_tactical && can_block && (!position.winning_cells(!side).is_empty() || (rules.drops() && !spec.contains("noise"))) {
                prop_assert!(leaves_no_win(cell), "{} misses a block", spec);
            }
        }
    }
}

#[test]
fn mcts_takes_every_win_in_one_from_revision_2() {
    let positions: Vec<Position> = (0..200)
        .map(|seed| {
            let mut position = random_game(freestyle(15, 15, 5), seed);
            position.undo();
            position
        })
        .collect();
    let wins = |spec| {
        (0..).zip(&positions).filter(|(seed, p)| p.would_win(p.to_move(), choose(spec, p, *seed))).count()
    };
    assert!(wins("mcts") == 200 && wins("mcts:revision=1") < 200);
}

#[test]
fn mcts_proves_small_endings() {
    // Only an edge holds the draw.
    let position = after(freestyle(3, 3, 3), "a1 b2 c3");
    for seed in 0..50 {
        assert!(["a2", "b1", "b3", "c2"].contains(&choose("mcts", &position, seed).to_string().as_str()));
    }
}

#[test]
fn ties_are_broken_at_random() {
    let position = after(freestyle(3, 3, 3), "b2");
    for spec in ["pattern", "minimax"] {
        let replies: std::collections::BTreeSet<String> =
            (0..60).map(|seed| choose(spec, &position, seed).to_string()).collect();
        assert_eq!(Vec::from_iter(replies), ["a1", "a3", "c1", "c3"], "{spec}");
    }
}

#[test]
fn an_overline_that_cannot_win_is_not_counted() {
    // Black's f8 would make six; white threatens five at e1.
    let moves = "c8 a1 d8 b1 e8 c1 g8 d1 h8 o15";
    for spec in ["pattern", "minimax", "expert"] {
        let reply = |rule| choose(spec, &after(Rules::new(15, 15, 5, rule).unwrap(), moves), 0).to_string();
        assert_eq!(
            [Rule::Freestyle, Rule::Standard, Rule::Renju, Rule::Caro].map(reply),
            ["f8", "e1", "e1", "e1"],
            "{spec}"
        );
    }
}

#[test]
fn random_is_uniform_over_the_cells_that_renju_allows() {
    let position = after(Rules::new(1, 13, 5, Rule::Renju).unwrap(), "a1 h1 b1 k1 c1 l1 e1 m1 f1 j1");
    let mut counts = std::collections::BTreeMap::new();
    (0..2000).for_each(|seed| {
        *counts.entry(position.random_move(&mut Stream::new(seed)).to_string()).or_insert(0) += 1
    });
    assert!(counts.keys().eq(["g1", "i1"]) && (900..1100).contains(&counts["g1"]), "{counts:?}");
}

fn expand(list: &str) -> Result<Vec<String>, String> {
    let registry = Registry::default()
        .with(Kind::new("net", "", |_| Err::<Never, _>("no".into())).text_option("path", ""));
    let specs = split_list(list).map(|spec| registry.expand(spec, None, None)).collect::<Result<Vec<_>, _>>();
    Ok(specs
        .map_err(|error| error.to_string())?
        .concat()
        .iter()
        .map(|b| format!("{} {}", b.name, b.spec))
        .collect())
}

enum Never {}

impl Agent for Never {
    fn choose(&mut self, _: &Position, _: &mut Context<'_>) -> Result<Cell, AgentError> {
        match *self {}
    }
}

#[test]
fn sweeps_expand_and_quotes_are_literal() {
    for (list, expected) in [
        (
            "Minimax:Depth=1..2/full",
            "minimax:depth=1 minimax:depth=1|minimax:depth=2 minimax:depth=2|minimax:depth=full minimax:depth=full",
        ),
        ("pattern:name=p:noise=0/0.5, random", "p-0 pattern:noise=0|p-0.5 pattern:noise=0.5|random random"),
        ("minimax:depth=3:name=deep", "deep minimax:depth=3"),
        (r#"net:path="C:\a,b":name="x, y""#, r#"x, y net:path="C:\a,b""#),
        ("net:path=../a/b:name=n", r#"n net:path="../a/b""#),
    ] {
        assert_eq!(expand(list).unwrap().join("|"), expected);
    }
}

#[test]
fn bad_specs_say_what_to_write() {
    for (list, expected) in [
        ("minmax", r#"unknown agent "minmax": did you mean "minimax"? (see kinarow agents)"#),
        ("pattern:defense=1", r#"did you mean "defence"?"#),
        ("minimax:depth=2,width=3", "join an option to its kind with a colon"),
        ("minimax:4", "write options as key=value"),
        ("minimax:depth=1,2", "put / between an option's values"),
        ("agent.py", "as in ⟨engine="),
        ("minimax:depth=4..1", "lowest first"),
        ("minimax:depth=1..9999999999", "more than 1000 agents"),
        ("minimax:depth=1:depth=2", "given twice"),
        ("random:name==1+1", "takes for a formula"),
        ("random:name=\"a", "quote is not closed"),
    ] {
        let error = expand(list).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
