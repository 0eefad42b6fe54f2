//! The published study is what this code gives.

use std::fs;

use crate::harness::{Sandbox, quoted, repository};

#[test]
fn part_of_the_study_comes_out_as_the_same_bytes() {
    let sandbox = Sandbox::new();
    let study = repository("results/baseline");
    sandbox.ok(&format!("tournament --config {} -o run", quoted(&study.join("configs/ladder-3x3.toml"))));
    for table in ["winrates.csv", "ratings.csv", "boards.csv"] {
        let published = fs::read_to_string(study.join("ladder-3x3").join(table)).unwrap();
        assert_eq!(sandbox.read(&format!("run/{table}")), published, "run scripts/baseline.py");
    }
}

#[test]
fn a_pairing_of_the_large_ladder_comes_out_as_the_same_rows() {
    let sandbox = Sandbox::new();
    let study = repository("results/baseline");
    let config = quoted(&study.join("configs/ladder.toml"));
    sandbox.ok(&format!("tournament --config {config} --agents pattern,random -o run"));
    let published = fs::read_to_string(study.join("ladder/winrates.csv")).unwrap();
    let rows = sandbox.read("run/winrates.csv");
    assert_eq!(rows.lines().filter(|row| published.lines().any(|other| other == *row)).count(), 5, "{rows}");
}
