//! Plays an experiment into its folder, from the start or from a checkpoint.

use std::process::ExitCode;
use std::time::Instant;

use super::interrupt::{self, INTERRUPTED};
use super::progress::Watched;
use super::publish::Publication;
use super::{console, plan};
use crate::error::{Error, Result};
use crate::store::{Folder, Journal, Written};
use crate::tournament::{self, Config, Experiment, Ledger, Results};
use crate::units::{counted, duration};

pub(super) struct Run {
    pub experiment: Experiment,
    pub config: Config,
    pub folder: Folder,
    /// Those already printed.
    pub warnings: Vec<String>,
}

impl Run {
    /// Plays what `ledger` lacks, appending to what is `written` of `games.csv`.
    pub fn play(self, mut ledger: Ledger, written: Written) -> Result<ExitCode> {
        let (experiment, threads, quiet) = (&self.experiment, self.config.threads()?, self.config.quiet);
        let resume = format!("kinarow resume {}", console::shell_path(self.folder.path()));
        let resumable =
            |error: Error| Error::failure(format!("{error}\nTo go on from the games so far: {resume}"));
        let interrupt = interrupt::catch();
        if !quiet {
            console::status(plan::headline(experiment, ledger.reached() - experiment.span().start, threads));
            plan::terms(experiment).into_iter().for_each(console::note);
        }

        let (began, before) = (Instant::now(), ledger.reached());
        let mut journal =
            Journal::open(&self.folder, experiment, &self.config, written).map_err(resumable)?;
        // Any older checkpoint may speak of games that have just been cut from `games.csv`.
        journal.save(&ledger).map_err(resumable)?;
        let mut watched = Watched::new(&mut journal, experiment, &ledger, quiet);
        let played = tournament::run(experiment, &mut ledger, threads, &mut watched, interrupt);
        drop(watched);
        played.and(journal.save(&ledger)).map_err(resumable)?;
        if !quiet {
            let games = counted(ledger.reached().saturating_sub(before), "game");
            console::status(format_args!("Played {games} in {}\n", duration(began.elapsed().as_secs_f64())));
        }

        if self.conclude(ledger).map_err(resumable)? {
            return Ok(ExitCode::SUCCESS);
        }
        console::status(format_args!("Interrupted. Continue with: {resume}"));
        Ok(ExitCode::from(INTERRUPTED))
    }

    /// Writes and prints the results, and says whether the run is complete.
    pub fn conclude(&self, ledger: Ledger) -> Result<bool> {
        let complete = ledger.is_complete(&self.experiment);
        let results = Results::new(&self.experiment, ledger);
        let publication = Publication::new(&results, &self.config, self.folder.path())
            .of_run(&self.experiment, self.folder.path());
        // Charts can take seconds, and whoever interrupts a run wants it to stop.
        publication.write(complete && !self.config.no_report, &[])?;
        if complete {
            self.folder.finish()?;
        }
        publication.print(complete, &self.warnings)?;
        Ok(complete)
    }
}
