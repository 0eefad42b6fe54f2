use crate::harness::{Sandbox, assert_has};

#[test]
fn bad_input_gets_one_line_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("typo.toml", "seed = 1\ngmaes = 10\n");
    sandbox.write("table.toml", "[[board]]\nsize = 9\nrules = 'renju'\n");
    sandbox.write("bare.toml", "openings = empty\n");
    sandbox.write("decimal-name.toml", "[[agent]]\nspec = 'random'\nname = 1.10\n");
    sandbox.write("decimal-env.toml", "[[agent]]\nname = 'a'\ncommand = 'a'\nenv = { V = 3.10 }\n");
    sandbox.write("newer.toml", "format = 99\nnovelty = true\n");
    sandbox.write("binary.toml", [0, 0, 0, 1]);
    let before = sandbox.snapshot("");
    let messages = [
        "--size 0",
        "--size 33",
        "--size 3,big",
        "--size 15..7",
        "-n 100",
        "--board 9",
        "--agents minimax pattern",
        "--agents mine,pattern --engine mine=./mine",
        "--out scores.csv",
        "--size 3 --k 4",
        "--k 0",
        "--rule gomoku",
        "--rule renju --k 4",
        "--agents minmax",
        "--agents minimax:dept=2",
        "--agents minimax:depth=0",
        "--agents pattern:noise=2",
        "--agents minimax:depth=full --size 9",
        "--agents ,",
        "--gauntlet patern",
        "--anchor nobody",
        "--games 0",
        "--games -4",
        "--gmaes 4",
        "--threads 0",
        "--seed x",
        "--engine 'python agent.py --rate=3'",
        "--openings random",
        "--openings balanced",
        "--openings random:3 --size 3 --k 2",
        "--openings ballanced:4",
        "--move-time 100",
        "--increment 1s",
        "--sprt 0,10",
        "--sprt --games 100",
        "--sprt -a random,pattern",
        "--sprt 10,0 --agents random,pattern",
        "--sprt 0,10 --agents random,pattern --shard 1/2 --seed 1",
        "--alpha 0.1",
        "--shard 1/2",
        "--shard 0/2 --seed 1",
        "--out typo.toml/run",
        "--config missing.toml",
        "--config typo.toml",
        "--config table.toml",
        "--config bare.toml",
        "--config decimal-name.toml",
        "--config decimal-env.toml",
        "--config newer.toml",
        "--config binary.toml",
    ]
    .map(|flags| {
        let message = sandbox.refused(&format!("tournament {flags}"));
        // clap follows its own complaints with the usage.
        assert!(message.lines().count() == 1 || message.contains("--help"), "{message}");
        format!("{flags}\n  {}", message.replace(env!("CARGO_PKG_VERSION"), "VERSION"))
    });
    insta::assert_snapshot!(messages.concat());
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn an_input_of_the_wrong_kind_is_pointed_to_its_command() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", "(;GM[4]SZ[15];B[hh])");
    assert_has(&sandbox.refused("report game.sgf"), "`kinarow judge`");
    assert_has(&sandbox.refused("judge h8 i9"), "--moves");
}

#[cfg(target_os = "linux")]
#[test]
fn an_unwritable_folder_is_refused_before_any_game() {
    assert_has(&Sandbox::new().refused("tournament --out /proc/kinarow"), "cannot write /proc/kinarow");
}
