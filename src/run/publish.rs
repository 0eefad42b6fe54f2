//! Results as a folder holds them: tables, charts and the page.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::error::{Error, Result};
use crate::experiment::{Config, Manifest, Names, Output};
use crate::formats::text::shell_path;
use crate::report::{self, Chart, DataTable, Provenance};
use crate::runner::Ledger;
use crate::standings::{Crosstable, Standings};
use crate::store::files::{self, write_file};

/// The results of a run or a report, for the caller to show.
pub(crate) struct Publication {
    pub folder: PathBuf,
    /// If the results are those of one experiment.
    pub seed: Option<u64>,
    /// False if a run behind the results has games of its own still to play.
    pub complete: bool,
    pub standings: Standings,
    pub tables: Vec<DataTable>,
    /// About the settings or the files read. They have been shown already, before the results.
    pub input_warnings: Vec<String>,
}

impl Publication {
    pub(super) fn new(results: Crosstable, anchors: &Names, folder: &Path, complete: bool) -> Self {
        // An anchor may have no games yet, or have been excluded.
        let anchors: Vec<_> = anchors.anchors(&results.names()).into_iter().flatten().collect();
        let standings = Standings::new(results, &anchors);
        let tables = report::tables(&standings);
        Self {
            folder: folder.to_owned(),
            seed: None,
            complete,
            standings,
            tables,
            input_warnings: Vec::new(),
        }
    }

    pub(super) fn of_run(
        Manifest { experiment, output, .. }: &Manifest,
        ledger: Ledger,
        folder: &Path,
    ) -> Self {
        let (complete, results) = (ledger.is_complete(experiment), ledger.into_crosstable(experiment));
        Self { seed: Some(experiment.seed), ..Self::new(results, &output.anchor, folder, complete) }
    }

    pub(super) fn write_tables(&self) -> Result<()> {
        write_tables(&self.tables, &self.folder)
    }

    /// Writes the charts and the page, which shows `warnings` before those about the results.
    pub(super) fn write_page(&self, provenance: &Provenance, warnings: &[String], png: bool) -> Result<()> {
        let charts = report::charts(&self.standings);
        write_charts(&charts, &self.folder, png)?;
        let page = report::page(
            &self.standings,
            &charts,
            &[warnings, &self.standings.warnings()].concat(),
            provenance,
        );
        write_file(&self.folder.join(files::PAGE), page.as_bytes())
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut object = json!({
            "out": self.folder.to_string_lossy(),
            "seed": self.seed,
            "complete": self.complete,
            "warnings": ([self.input_warnings.clone(), self.standings.warnings()].concat()),
        });
        self.tables.iter().for_each(|table| object[table.stem()] = table.to_json());
        object
    }
}

/// How to repeat the run in `folder`.
pub(super) fn provenance(manifest: &Manifest, folder: &Path) -> Provenance {
    let output = Output { anchor: manifest.output.anchor.clone(), ..Output::default() };
    let mut config = Config { output, ..manifest.to_config() };
    // A page gets passed around, and an engine's environment may hold a secret.
    config.spec.agent.iter_mut().for_each(|agent| agent.env.clear());
    let command = format!("kinarow tournament --config {}", shell_path(&folder.join(files::RUN)));
    Provenance { command, experiment: Some(config.to_toml()) }
}

pub(super) fn write_tables(tables: &[DataTable], folder: &Path) -> Result<()> {
    tables.iter().try_for_each(|table| write_file(&folder.join(table.file), &table.to_csv()))
}

/// Writes charts into a folder's `plots`.
pub(super) fn write_charts(charts: &[Chart], folder: &Path, png: bool) -> Result<()> {
    let plots = folder.join(files::PLOTS);
    std::fs::create_dir_all(&plots).map_err(|error| Error::writing(&plots, &error))?;
    for chart in charts {
        write_file(&plots.join(format!("{}.svg", chart.stem)), chart.svg.as_bytes())?;
        if png {
            write_file(&plots.join(format!("{}.png", chart.stem)), &chart.to_png())?;
        }
    }
    Ok(())
}
