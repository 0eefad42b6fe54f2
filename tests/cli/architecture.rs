//! The shape of the crate, as `docs/architecture.md` gives it.

use std::fs;

use walkdir::WalkDir;

use crate::harness::repository;

/// From the lowest.
const WINGS: [&str; 7] = ["game", "records", "agents", "arena", "render", "commands", "cli"];

/// The path and the code of each file in a folder of `src`, without its tests.
fn sources(folder: &str) -> Vec<(String, String)> {
    let paths =
        WalkDir::new(repository("src").join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| {
        path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs")
    });
    let code = |path| fs::read_to_string(path).unwrap().split("mod tests {").next().unwrap().to_owned();
    let sources = Vec::from_iter(paths.map(|path| (path.display().to_string(), code(path))));
    assert!(!sources.is_empty(), "{folder}");
    sources
}

#[test]
fn a_wing_imports_only_from_those_below_it_and_only_the_top_one_prints() {
    for (height, wing) in WINGS[..6].iter().enumerate() {
        let above = WINGS[height + 1..].iter().map(|other| format!("crate::{other}"));
        let calls = ["println!", "io::stdout", "io::stderr", "ctrlc::", "signal_hook::", "process::exit"];
        let barred = Vec::from_iter(above.chain(calls.map(str::to_owned)));
        for (file, code) in sources(wing) {
            barred.iter().for_each(|text| assert!(!code.contains(text), "{file} has {text}"));
        }
    }
}

#[test]
fn every_dependency_is_used() {
    let manifest: toml::Table = fs::read_to_string(repository("Cargo.toml")).unwrap().parse().unwrap();
    let code = String::from_iter(sources("").into_iter().map(|(_, code)| code));
    for name in manifest["dependencies"].as_table().unwrap().keys() {
        assert!(code.contains(&format!("{}::", name.replace('-', "_"))), "{name}");
    }
}
