//! Tables, charts, boards and the page, for any command to show its results with.

pub(crate) mod board;
pub(crate) mod charts;
pub(crate) mod colour;
pub(crate) mod data_tables;
pub(crate) mod files;
mod findings;
pub(crate) mod labels;
pub(crate) mod page;
pub(crate) mod picture;
mod raster;
#[cfg(feature = "cli")]
pub(crate) mod screen;
pub(crate) mod text_tables;
