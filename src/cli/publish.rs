//! Writes results to a folder, and prints them.

use std::path::Path;

use serde_json::json;

use super::console;
use crate::error::Result;
use crate::report::{self, Analysis, Provenance, Table};
use crate::store::{files, write_file};
use crate::tournament::{Config, Experiment, Results};

pub(super) struct Publication<'a> {
    analysis: Analysis<'a>,
    tables: Vec<Table>,
    warnings: Vec<String>,
    /// For `anchor`, `png`, `quiet` and `json`.
    config: &'a Config,
    folder: &'a Path,
    /// The experiment behind the results, if there is just one.
    experiment: Option<&'a Experiment>,
    /// The command that gives them again.
    command: String,
}

impl<'a> Publication<'a> {
    pub fn new(results: &'a Results, config: &'a Config, folder: &'a Path) -> Self {
        let analysis = Analysis::new(results, config.anchor.as_ref().map(|anchor| anchor.0.as_str()));
        let (tables, warnings) = (report::tables(&analysis), report::warnings(&analysis));
        Self { analysis, tables, warnings, config, folder, experiment: None, command: String::new() }
    }

    /// Credits the results to the run in the folder `run`.
    pub fn of_run(self, experiment: &'a Experiment, run: &Path) -> Self {
        let command = format!("kinarow tournament --config {}", console::shell_path(&run.join(files::RUN)));
        Self { experiment: Some(experiment), command, ..self }
    }

    pub fn repeated_by(self, command: String) -> Self {
        Self { command, ..self }
    }

    /// `earlier` are warnings about the inputs, for the page.
    pub fn write(&self, with_report: bool, earlier: &[String]) -> Result<()> {
        self.tables
            .iter()
            .try_for_each(|table| write_file(&self.folder.join(table.file), &table.to_csv()))?;
        if !with_report {
            return Ok(());
        }
        let charts = report::charts(&self.analysis);
        report::save_charts(&charts, self.folder, self.config.png)?;
        let experiment = self.experiment.map(|experiment| {
            // A page gets passed around, and an engine's environment may hold a secret.
            let mut config = Config { anchor: self.config.anchor.clone(), ..experiment.to_config() };
            config.agent.iter_mut().for_each(|agent| agent.env.clear());
            config.to_toml()
        });
        let page = report::page(
            &self.analysis,
            &charts,
            &[earlier, &self.warnings].concat(),
            &Provenance { command: self.command.clone(), experiment },
        );
        write_file(&self.folder.join(files::PAGE), page.as_bytes())
    }

    /// `earlier` are warnings that have been printed already.
    pub fn print(&self, complete: bool, earlier: &[String]) -> Result<()> {
        if self.config.json {
            let mut object = json!({
                "out": self.folder.to_string_lossy(),
                "seed": self.experiment.map(|experiment| experiment.seed),
                "complete": complete,
                "warnings": ([earlier, &self.warnings].concat()),
            });
            self.tables.iter().for_each(|table| object[table.stem()] = table.to_json());
            console::print(&format!("{object}\n"))?;
        } else if !self.config.quiet {
            console::print(&format!(
                "{}\n{}",
                report::render(&self.analysis, console::width()),
                self.whereabouts()
            ))?;
        }
        self.warnings.iter().for_each(console::warning);
        Ok(())
    }

    fn whereabouts(&self) -> String {
        let is_there = |name: &&str| self.folder.join(name).exists();
        let tables = self.tables.iter().map(|table| table.file).chain([files::GAMES]).filter(is_there);
        let mut text =
            format!("Tables in {}: {}\n", self.folder.display(), tables.collect::<Vec<_>>().join(", "));
        if is_there(&files::PAGE) {
            text += &format!("Report with charts: {}\n", self.folder.join(files::PAGE).display());
        }
        if !files::logs(self.folder).is_empty() {
            text += &format!("Engine transcripts: {}\n", self.folder.join(files::LOGS).display());
        }
        text
    }
}
