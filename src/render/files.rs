//! Tables and charts as a folder's files.

use super::charts::Chart;
use super::data_tables::DataTable;
use crate::arena::folder::{Folder, files};
use crate::error::Result;

pub(crate) fn write_tables<'a>(
    tables: impl IntoIterator<Item = &'a DataTable>,
    folder: &Folder,
) -> Result<()> {
    tables.into_iter().try_for_each(|table| folder.write(table.file, &table.to_csv()))
}

/// Which charts to write, and how.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Drawing {
    pub png: bool,
    pub all_charts: bool,
    pub no_title: bool,
    /// Whether a learning curve's steps are on a logarithmic axis.
    pub log_step: bool,
}

impl Drawing {
    pub fn usual(png: bool) -> Self {
        Self { png, ..Self::default() }
    }
}

/// Writes charts into a folder's `plots`.
pub(crate) fn write_charts(charts: &[Chart], folder: &Folder, drawing: Drawing) -> Result<()> {
    for Chart { stem, scene, .. } in charts {
        let picture = scene.picture(!drawing.no_title);
        folder.write_in(files::PLOTS, &format!("{stem}.svg"), picture.to_svg().into_string().as_bytes())?;
        if drawing.png {
            folder.write_in(files::PLOTS, &format!("{stem}.png"), &picture.to_png())?;
        }
    }
    Ok(())
}
