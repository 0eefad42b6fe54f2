//! Fuzzes the parser that `PARSER` names, from its samples. `docs/architecture.md` has the command.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use kinarow::{PARSERS, Parser};

static CHOSEN: LazyLock<(&Parser, PathBuf)> = LazyLock::new(|| {
    let name = env::var("PARSER").unwrap_or_default();
    let parser = PARSERS.iter().find(|parser| parser.name == name);
    let parser =
        parser.unwrap_or_else(|| panic!("set PARSER to one of {:?}", PARSERS.map(|parser| parser.name)));
    (parser, env::temp_dir().join(format!("kinarow-fuzz-{name}")))
});

/// Puts the samples in the corpus folder, which is the last argument that is no flag.
fn prepare() {
    let (parser, scratch) = &*CHOSEN;
    let corpus =
        env::args().rfind(|word| !word.starts_with('-')).map(PathBuf::from).filter(|path| path.is_dir());
    for (corpus, (number, sample)) in corpus.iter().cycle().zip(parser.samples.iter().enumerate()) {
        fs::write(corpus.join(format!("sample-{number}")), sample).unwrap();
    }
    fs::create_dir_all(scratch).unwrap();
}

libfuzzer_sys::fuzz_target!(init: prepare(), |bytes: &[u8]| {
    CHOSEN.0.accepts(bytes, &CHOSEN.1);
});
