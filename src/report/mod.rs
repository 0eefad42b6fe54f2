//! Tallies to tables, charts and the HTML page.

mod analysis;
mod charts;
mod grades;
mod matchup;
mod page;
mod screen;
mod standing;
mod summary;
mod sweep;
mod table;
mod tables;
mod verdict;
mod warnings;

pub(crate) use analysis::Analysis;
pub(crate) use charts::{charts, grades_chart, save_charts};
pub(crate) use grades::{grade_tables, render_grades};
pub(crate) use matchup::Matchup;
pub(crate) use page::{Provenance, page};
pub(crate) use screen::render;
pub(crate) use table::Table;
pub(crate) use tables::tables;
pub(crate) use warnings::warnings;
