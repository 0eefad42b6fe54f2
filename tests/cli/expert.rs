//! `expert`'s weights, and its proofs in Connect Four.

use std::fs;

use crate::harness::{Sandbox, repository};

fn built_in_weights() -> Vec<u8> {
    fs::read(repository("src/agents/builtin/expert/tuned/networks.safetensors")).unwrap()
}

#[test]
fn a_copy_of_the_weights_plays_the_same_games_and_other_weights_do_not() {
    let sandbox = Sandbox::new();
    let mut weights = built_in_weights();
    sandbox.write("copy", &weights);
    let length = weights.len();
    weights[length - length / 8 * 7..].fill(0);
    sandbox.write("other", &weights);
    let [built_in, copy, other] = ["", ":weights=copy", ":weights=other"].map(|weights| {
        sandbox.ok(&format!("tournament -n 9 -a expert:nodes=200:name=e{weights},pattern -g 4 --seed 1 --no-report --force -o run"));
        sandbox.read("run/games.csv")
    });
    assert!(built_in == copy && built_in != other);
}

#[test]
fn unsound_weights_are_refused_by_their_cause() {
    let sandbox = Sandbox::new();
    let weights = built_in_weights();
    let renamed = |old: &str, new: &str| {
        let place = weights.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
        [&weights[..place], new.as_bytes(), &weights[place + old.len()..]].concat()
    };
    for (bytes, cause) in [
        (Vec::new(), "no whole safetensors file"),
        (weights[..weights.len() - 1].to_vec(), "no whole safetensors file"),
        (vec![0; 5 << 20], "over 4 MB"),
        (renamed("kinarow-expert-1", "kinarow-expert-9"), "does not give the format kinarow-expert-1"),
        (renamed("freestyle.thresholds", "freestyle.threshold_"), "no f32 tensor"),
        ([&weights[..weights.len() - 4], &f32::NAN.to_le_bytes()].concat(), "not finite"),
    ] {
        sandbox.write("weights", bytes);
        let said = sandbox.refused("tournament -n 9 -a expert:weights=weights,random");
        assert!(said.contains(cause) && said.contains("train_expert.py"), "{said}");
    }
    sandbox.write("weights", &weights);
    for (flags, cause) in [
        ("-k 6 -a expert:weights=weights", "no network for k = 6"),
        ("--rule gravity -a expert:weights=weights", "no network for gravity"),
        ("-a expert:weights=missing", "missing"),
        ("-a expert:revision=2:weights=weights", "weights"),
    ] {
        let said = sandbox.refused(&format!("tournament -n 9 {flags},random"));
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn in_connect_four_it_opens_in_the_middle() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament --rule gravity -a expert:nodes=50 --openings empty -g 10 --no-report -o run");
    assert!(sandbox.rows("run/games.csv").iter().all(|game| game.text("moves").starts_with("d6 ")));
}
