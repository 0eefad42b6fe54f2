//! Every parser as a function of bytes that panics on a fault. `tests/fuzz` drives them with
//! libFuzzer, and the test here with seeded damage to their samples.

mod checks;
mod samples;
#[cfg(test)]
mod tests;

use std::path::Path;

/// One kind of input.
pub struct Parser {
    /// Its name, for choosing it.
    pub name: &'static str,
    /// Sound inputs, to damage.
    pub samples: &'static [&'static str],
    read: fn(&[u8], &Path) -> crate::error::Result<()>,
}

impl Parser {
    /// Reads some bytes and uses the result, with `folder` for its files. Says whether they were accepted.
    pub fn accepts(&self, bytes: &[u8], folder: &Path) -> bool {
        let read = (self.read)(bytes, folder);
        read.inspect_err(|error| assert!(error.is_bad_input(), "{error}")).is_ok()
    }
}

/// All of them.
pub const PARSERS: [Parser; 11] = [
    Parser { name: "spec", samples: samples::SPECS, read: checks::spec },
    Parser { name: "cells", samples: samples::CELLS, read: checks::cells },
    Parser { name: "book", samples: samples::BOOKS, read: checks::book },
    Parser { name: "psq", samples: samples::PSQ, read: checks::psq },
    Parser { name: "sgf", samples: samples::SGF, read: checks::sgf },
    Parser { name: "table", samples: samples::TABLES, read: checks::table },
    Parser { name: "config", samples: samples::CONFIGS, read: checks::config },
    Parser { name: "checkpoint", samples: samples::CHECKPOINTS, read: checks::checkpoint },
    Parser { name: "journal", samples: samples::JOURNALS, read: checks::journal },
    Parser { name: "edited_journal", samples: samples::JOURNALS, read: checks::edited_journal },
    Parser { name: "protocol", samples: samples::PROTOCOL, read: checks::protocol },
];
