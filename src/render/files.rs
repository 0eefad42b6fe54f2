//! Tables and charts as a folder's files.

use super::charts::Chart;
use super::data_tables::DataTable;
use super::labels::Key;
use super::picture::Medium;
use crate::arena::folder::{Folder, files};
use crate::error::Result;
use crate::sorting::distinct;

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

/// Writes charts into a folder's `plots`. One that is there as a PNG is drawn as that again.
pub(crate) fn write_charts(charts: &[Chart], folder: &Folder, drawing: Drawing) -> Result<()> {
    let mut key = Key::default();
    for Chart { stem, scene, .. } in charts {
        let svg = scene.picture(!drawing.no_title).to_svg(Medium::File).into_string();
        folder.write_in(files::PLOTS, &format!("{stem}.svg"), svg.as_bytes())?;
        let png = format!("{stem}.png");
        if !drawing.png && !folder.path().join(files::PLOTS).join(&png).exists() {
            continue;
        }
        let mut scene = scene.clone();
        let numbers = distinct(scene.texts().flat_map(|text| key.number(text)));
        if !numbers.is_empty() {
            let name = format!("{stem}{}", files::CHART_KEY);
            scene.subtitle += &format!(". The numbers in brackets stand for the names in {name}");
            folder.write_in(files::PLOTS, &name, key.lines(numbers).as_bytes())?;
        }
        folder.write_in(files::PLOTS, &png, &scene.picture(!drawing.no_title).to_png())?;
    }
    Ok(())
}
