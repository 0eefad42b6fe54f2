//! `kinarow._native`: the library as the Python package needs it. `kinarow/_native.pyi` has its types.

mod agents;
mod arrays;
mod board;
mod engine;
mod environments;
mod front;
mod moves;
mod position;
mod samples;
mod search;

use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;

pyo3::import_exception!(kinarow._error, Error);
pyo3::import_exception!(kinarow._error, BadInput);

/// Whether this process is a command line, as `kinarow.cluster` is.
static SPEAKS_OF_FLAGS: AtomicBool = AtomicBool::new(false);

/// A message with its `⟨settings⟩` as the user would write them.
#[pyfunction]
fn spelled(text: &str) -> String {
    kinarow::bindings::spelled(text, SPEAKS_OF_FLAGS.load(Ordering::Relaxed))
}

/// A share as every table shows it.
#[pyfunction]
fn percent(share: f64) -> String {
    kinarow::bindings::percent(share)
}

fn raised(error: kinarow::Error) -> PyErr {
    let message = spelled(&error.to_string());
    if error.is_bad_input() { BadInput::new_err(message) } else { Error::new_err(message) }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = kinarow::bindings::VERSION;
    #[pymodule_export]
    const RANK_LETTERS: &str = kinarow::bindings::RANK_LETTERS;

    #[pymodule_export]
    use super::{
        arrays::{Encoding, folder_kind, plain_table},
        board::Board,
        engine::Server,
        environments::Environments,
        front::{main, read_flags, run},
        percent,
        samples::Rows,
        search::{Games, Search},
        spelled,
    };
}
