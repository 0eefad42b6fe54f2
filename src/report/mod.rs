//! Tallies to tables, charts and the HTML page.

mod board;
mod charts;
mod data_tables;
mod findings;
mod page;
#[cfg(feature = "cli")]
mod screen;
mod text_tables;

#[cfg(feature = "cli")]
pub(crate) use screen::{render, render_grades, render_ratings, render_review, render_so_far};

pub(crate) use board::board_svg;
pub(crate) use charts::{Chart, charts, curve_chart, grades_chart};
pub(crate) use data_tables::{DataTable, grade_tables, rating_tables, review_tables, tables};
pub(crate) use page::{page, ratings_page, review_page};
