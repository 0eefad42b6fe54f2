//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::Result;
use crate::tournament::{Experiment, Ledger, Sink};

/// A bar that counts `unit`s up to `total`, with an estimate of the time left.
pub(super) fn bar(total: u64, unit: &str, quiet: bool) -> ProgressBar {
    styled(
        total,
        &format!("{{bar:30.cyan/blue}} {{human_pos}}/{{human_len}} {unit}, {{elapsed}} so far, ETA {{eta}}"),
        quiet,
    )
}

pub(super) fn styled(total: u64, template: &str, quiet: bool) -> ProgressBar {
    let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(total) };
    let style = ProgressStyle::with_template(template).expect("the templates are well formed");
    bar.with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Shows a run's progress on its way to another sink.
pub(super) struct Watched<'a> {
    sink: &'a mut dyn Sink,
    experiment: &'a Experiment,
    bar: ProgressBar,
}

impl<'a> Watched<'a> {
    pub fn new(sink: &'a mut dyn Sink, experiment: &'a Experiment, ledger: &Ledger, quiet: bool) -> Self {
        let span = experiment.span();
        let bar = match experiment.sprt {
            // A test has no known length, so its LLR says more than a bar would.
            Some(_) => styled(span.end, "{spinner} {human_pos} games, {elapsed} so far, {msg}", quiet),
            None => bar(span.end - span.start, "games", quiet),
        };
        let bar = bar.with_position(ledger.reached() - span.start);
        bar.reset_eta();
        Self { sink, experiment, bar }
    }
}

impl Sink for Watched<'_> {
    fn wants_rows(&self) -> bool {
        self.sink.wants_rows()
    }

    fn rows(&mut self, rows: &[u8]) -> Result<()> {
        self.sink.rows(rows)
    }

    fn wants_all_transcripts(&self) -> bool {
        self.sink.wants_all_transcripts()
    }

    fn transcript(&mut self, name: &str, text: &str) -> Result<()> {
        self.sink.transcript(name, text)
    }

    fn tick(&mut self, ledger: &Ledger) -> Result<()> {
        if let Some([lower, upper]) = self.experiment.sprt.map(|sprt| sprt.thresholds()) {
            self.bar.set_message(format!("LLR {:.2} (H0 at {lower:.2}, H1 at {upper:.2})", ledger.test.llr));
        }
        self.bar.set_position(ledger.reached() - self.experiment.span().start);
        self.sink.tick(ledger)
    }
}
