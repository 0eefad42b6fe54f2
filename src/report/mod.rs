//! Tallies to tables, charts and the HTML page.

mod board;
mod charts;
mod data_tables;
mod page;
#[cfg(feature = "cli")]
mod screen;
mod text_tables;

#[cfg(feature = "cli")]
pub(crate) use screen::{render, render_grades};

pub(crate) use board::board_svg;
pub(crate) use charts::{Chart, charts, grades_chart};
pub(crate) use data_tables::{DataTable, grade_tables, tables};
pub(crate) use page::{Provenance, page};
