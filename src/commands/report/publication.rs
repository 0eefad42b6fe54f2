//! Results as a folder holds them: tables, charts and the page.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::arena::experiment::{Config, Manifest, Names, Output};
use crate::arena::folder::{Folder, annotate_samples, files};
use crate::arena::runner::Ledger;
use crate::arena::standings::{Crosstable, Disclosure, Standings};
use crate::commands::Monitor;
use crate::error::{Result, Spelling, spelled};
use crate::render::charts::charts;
use crate::render::data_tables::{DataTable, tables, with_tables};
use crate::render::files::{Drawing, write_charts, write_tables};
use crate::render::page::standings_page;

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
    pub(crate) fn new(results: Crosstable, anchors: &Names, folder: &Path, complete: bool) -> Self {
        // An anchor may have no games yet, or have been excluded.
        let anchors: Vec<_> = anchors.anchors(&results.names()).into_iter().flatten().collect();
        let standings = Standings::new(results, &anchors);
        let tables = tables(&standings);
        Self {
            folder: folder.to_owned(),
            seed: None,
            complete,
            standings,
            tables,
            input_warnings: Vec::new(),
        }
    }

    pub(crate) fn of_run(
        Manifest { experiment, output, .. }: &Manifest,
        ledger: Ledger,
        folder: &Path,
    ) -> Self {
        let complete = ledger.is_complete(experiment);
        let mut results = ledger.into_crosstable(experiment);
        annotate_samples(&mut results, folder);
        Self { seed: Some(experiment.seed), ..Self::new(results, &output.anchor, folder, complete) }
    }

    pub(crate) fn write_tables(&self, folder: &Folder) -> Result<()> {
        write_tables(&self.tables, folder)
    }

    /// The tables that the folder lacks, or that have lost rows or a block. One that only has other values is left
    /// out, since a person, another anchor or another release may have meant them.
    pub(crate) fn damaged_tables(&self) -> Vec<&DataTable> {
        let lines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let is_damaged = |table: &&DataTable| {
            let stored = std::fs::read(self.folder.join(table.file)).unwrap_or_default();
            lines(&stored) < lines(&table.to_csv()) || stored.contains(&0)
        };
        self.tables.iter().filter(is_damaged).collect()
    }

    /// Writes the charts and the page, which shows `warnings` before those about the results.
    pub(crate) fn write_page(
        &self,
        folder: &Folder,
        settings: Option<&str>,
        warnings: &[String],
        drawing: Drawing,
    ) -> Result<()> {
        // `report` on a run keeps any chart that an earlier `--all-charts` drew there.
        let is_there = |stem: &str| folder.path().join(files::PLOTS).join(format!("{stem}.svg")).exists();
        let charts = charts(&self.standings, &|stem| drawing.all_charts || is_there(stem));
        folder.remove_page()?;
        write_charts(&charts, folder, drawing)?;
        let page = standings_page(
            &self.standings,
            &charts,
            &[warnings, &self.standings.warning_texts(Disclosure::Public)].concat(),
            settings,
        );
        folder.write(files::PAGE, page.as_bytes())
    }

    /// Gives the warnings about the results.
    pub fn announced(self, monitor: Monitor<'_>) -> Self {
        self.standings.warning_texts(Disclosure::Full).iter().for_each(|warning| monitor.warning(warning));
        self
    }

    pub fn to_json(&self) -> serde_json::Value {
        let warnings = [self.input_warnings.clone(), self.standings.warning_texts(Disclosure::Full)].concat();
        let warnings = Vec::from_iter(warnings.iter().map(|warning| spelled(warning, Spelling::Flags)));
        let out = self.folder.to_string_lossy();
        let object =
            json!({ "out": out, "seed": self.seed, "complete": self.complete, "warnings": warnings });
        with_tables(object, &self.tables)
    }
}

/// A run's settings as TOML for its page, which gets passed around: without how its engines are started.
pub(crate) fn public_settings(manifest: &Manifest) -> String {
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
