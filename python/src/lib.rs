//! `kinarow._native`: the library as the Python package needs it. `kinarow/_native.pyi` has its types.

mod agents;
mod arrays;
mod board;
mod environments;
mod host;
mod position;
mod search;

use pyo3::prelude::*;

pyo3::import_exception!(kinarow._error, Error);
pyo3::import_exception!(kinarow._error, BadInput);

fn raised(error: kinarow::Error) -> PyErr {
    if error.is_bad_input() {
        BadInput::new_err(error.to_string())
    } else {
        Error::new_err(error.to_string())
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        arrays::{plain_table, samples},
        board::Board,
        environments::Environments,
        host::{call, main},
        search::Search,
    };
}
