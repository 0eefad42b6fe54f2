//! Results as a folder holds them: tables, charts and the page.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::error::Result;
use crate::experiment::{Config, Manifest, Names, Output};
use crate::report::{self, Chart, DataTable};
use crate::runner::Ledger;
use crate::standings::{Crosstable, Disclosure, Standings};
use crate::store::{Folder, annotate_samples, files};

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
        let (complete, mut results) = (ledger.is_complete(experiment), ledger.into_crosstable(experiment));
        annotate_samples(&mut results, folder);
        Self { seed: Some(experiment.seed), ..Self::new(results, &output.anchor, folder, complete) }
    }

    pub(super) fn write_tables(&self, folder: &Folder) -> Result<()> {
        write_tables(&self.tables, folder)
    }

    /// The tables that the folder lacks, or that have lost rows or a block. One that only has other values is left
    /// out, since a person, another anchor or another release may have meant them.
    pub(super) fn damaged_tables(&self) -> Vec<&DataTable> {
        let lines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let is_damaged = |table: &&DataTable| {
            let stored = std::fs::read(self.folder.join(table.file)).unwrap_or_default();
            lines(&stored) < lines(&table.to_csv()) || stored.contains(&0)
        };
        self.tables.iter().filter(is_damaged).collect()
    }

    /// Writes the charts and the page, which shows `warnings` before those about the results.
    pub(super) fn write_page(
        &self,
        folder: &Folder,
        settings: Option<&str>,
        warnings: &[String],
        drawing: Drawing,
    ) -> Result<()> {
        // `report` on a run keeps any chart that an earlier `--all-charts` drew there.
        let is_there = |stem: &str| folder.path().join(files::PLOTS).join(format!("{stem}.svg")).exists();
        let charts = report::charts(&self.standings, &|stem| drawing.all || is_there(stem));
        folder.remove_page()?;
        write_charts(&charts, folder, drawing)?;
        let page = report::page(
            &self.standings,
            &charts,
            &[warnings, &self.standings.warnings(Disclosure::Public)].concat(),
            settings,
        );
        folder.write(files::PAGE, page.as_bytes())
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut object = json!({
            "out": self.folder.to_string_lossy(),
            "seed": self.seed,
            "complete": self.complete,
            "warnings": ([self.input_warnings.clone(), self.standings.warnings(Disclosure::Full)].concat()),
        });
        self.tables.iter().for_each(|table| object[table.stem()] = table.to_json());
        object
    }
}

/// A run's settings as TOML for its page, which gets passed around: without how its engines are started.
pub(super) fn public_settings(manifest: &Manifest) -> String {
    let output = Output { anchor: manifest.output.anchor.clone(), ..Output::default() };
    let mut config = Config { output, ..manifest.to_config() };
    let is_path = |text: &str| text.contains(['/', '\\']);
    for agent in &mut config.spec.agent {
        (agent.command, agent.dir) = (None, None);
        agent.env.clear();
        agent.info.retain(|_, value| !is_path(&value.0));
        agent.spec.take_if(|spec| is_path(spec));
    }
    config.to_toml()
}

pub(super) fn write_tables<'a>(
    tables: impl IntoIterator<Item = &'a DataTable>,
    folder: &Folder,
) -> Result<()> {
    tables.into_iter().try_for_each(|table| folder.write(table.file, &table.to_csv()))
}

/// Which charts to write, and how.
#[derive(Clone, Copy, Default)]
pub(crate) struct Drawing {
    pub png: bool,
    pub all: bool,
    pub untitled: bool,
    /// Whether a learning curve's steps are on a logarithmic axis.
    pub log_step: bool,
}

impl Drawing {
    pub fn usual(png: bool) -> Self {
        Self { png, ..Self::default() }
    }
}

/// Writes charts into a folder's `plots`.
pub(super) fn write_charts(charts: &[Chart], folder: &Folder, drawing: Drawing) -> Result<()> {
    for Chart { stem, scene, .. } in charts {
        let picture = scene.picture(!drawing.untitled);
        folder.write_in(files::PLOTS, &format!("{stem}.svg"), picture.to_svg().into_string().as_bytes())?;
        if drawing.png {
            folder.write_in(files::PLOTS, &format!("{stem}.png"), &picture.to_png())?;
        }
    }
    Ok(())
}
