//! The shape of the crate, as `docs/architecture.md` gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::harness::repository;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// Each source file's code, without its comments and its tests.
fn sources(folder: &Path, module: &[String], found: &mut BTreeMap<Module, String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let own = [module, &[stem.to_owned()][..usize::from(!["mod", "lib"].contains(&stem))]].concat();
        if path.is_dir() {
            sources(&path, &own, found);
        } else if path.extension().unwrap() == "rs" && !["tests", "naive", "main"].contains(&stem) {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("mod tests {").next().unwrap().lines();
            found.insert(
                own,
                code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
            );
        }
    }
}

/// The paths in some code, with `a::{b, c}` as `a::b` and `a::c`.
fn paths(code: &str) -> Vec<Module> {
    let spaced =
        ["::", "{", "}"].iter().fold(code.to_owned(), |code, mark| code.replace(mark, &format!(" {mark} ")));
    let words =
        spaced.split(|c: char| !c.is_alphanumeric() && !"_:{}".contains(c)).filter(|word| !word.is_empty());
    let (mut found, mut prefixes, mut path, mut joined) = (Vec::new(), vec![Vec::new()], Vec::new(), false);
    for word in words {
        match word {
            "::" => {}
            "{" => prefixes.push(if joined { std::mem::take(&mut path) } else { Vec::new() }),
            "}" => prefixes.truncate(prefixes.len().max(2) - 1),
            _ if joined => path.push(word.to_owned()),
            _ => found.push(std::mem::replace(
                &mut path,
                [prefixes.last().unwrap(), &[word.to_owned()][..]].concat(),
            )),
        }
        joined = word == "::";
    }
    found.into_iter().chain([path]).filter(|path| path.len() > 1).collect()
}

/// For each file, the files that it names.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let mut files = BTreeMap::new();
    sources(&repository("src"), &[], &mut files);
    let target = |from: &Module, path: Module| {
        let supers = path.iter().take_while(|word| *word == "super").count();
        let mut path = match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            _ => [&from[..from.len() - supers], &path[supers..]].concat(),
        };
        while !files.contains_key(&path) {
            path.pop();
        }
        Some(path).filter(|path| path != from && !path.is_empty())
    };
    let named = |(file, code): (&Module, &String)| {
        (file.clone(), paths(code).into_iter().filter_map(|path| target(file, path)).collect())
    };
    files.iter().map(named).collect()
}

#[test]
fn no_two_types_share_a_name() {
    let (mut files, mut seen) = (BTreeMap::new(), BTreeMap::new());
    sources(&repository("src"), &[], &mut files);
    for (file, code) in &files {
        for line in code.lines() {
            let mut words = line
                .split([' ', '<', '(', ';', ':'])
                .skip_while(|word| ["pub", "crate)", "super)"].contains(word));
            if let (Some("struct" | "enum" | "trait" | "type"), Some(name)) = (words.next(), words.next()) {
                let other = seen.insert(name, file).filter(|_| name != "Args");
                assert_eq!(other, None, "{name} is in {file:?} too");
            }
        }
    }
    assert!(seen.contains_key("Position") && seen.contains_key("Tally"));
}

#[test]
fn only_the_command_line_prints_handles_signals_or_exits() {
    let mut files = BTreeMap::new();
    sources(&repository("src"), &[], &mut files);
    for (file, code) in files.iter().filter(|(file, _)| file.first().is_none_or(|module| module != "cli")) {
        for call in ["println!", "io::stdout", "io::stderr", "ctrlc::", "signal_hook::", "process::exit"] {
            assert!(!code.contains(call), "{file:?} has {call}");
        }
    }
}

#[test]
fn a_module_imports_only_from_the_rows_below_its_own() {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let rows: Vec<&str> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next()).collect();
    let row = |module: &str| {
        rows.iter().position(|row| row.split(['`', '/']).any(|name| name == module)).expect(module)
    };
    let imports = imports();
    assert!(imports[&vec!["run".to_owned()]].contains(&vec!["runner".to_owned()]));
    for (file, others) in imports.iter().filter(|(file, _)| !file.is_empty()) {
        for other in others.iter().filter(|other| other[0] != file[0]) {
            assert!(row(&file[0]) < row(&other[0]), "{file:?} imports {other:?}");
        }
    }
}

#[test]
fn every_dependency_is_used() {
    let manifest: toml::Table = fs::read_to_string(repository("Cargo.toml")).unwrap().parse().unwrap();
    let mut files = BTreeMap::new();
    sources(&repository("src"), &[], &mut files);
    let used: BTreeSet<String> =
        files.values().flat_map(|code| paths(code)).map(|path| path[0].clone()).collect();
    for name in manifest["dependencies"].as_table().unwrap().keys() {
        assert!(used.contains(&name.replace('-', "_")), "{name}");
    }
}
