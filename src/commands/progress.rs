//! How a command tells its front what it is doing, and hears when to stop.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::{panic, thread};

use crate::arena::experiment::Experiment;
use crate::arena::runner::{self, Ledger, Sink, TICK};
use crate::arena::standings::Tally;
use crate::error::Result;
use crate::render::text_tables::TextTable;
use crate::units::abridged;

pub const RESULTS: &str = "results";
const MOST_LINE_CHARS: usize = 1000;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    Status,
    Note,
    Warning,
    /// Of one input, which the command goes on without.
    Error,
}

impl Level {
    pub fn label(self) -> &'static str {
        ["", "note: ", "warning: ", "error: "][self as usize]
    }

    /// A message may quote a file or an engine, so it is kept from steering or flooding a terminal.
    pub fn tamed(text: &str) -> String {
        let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
        Vec::from_iter(text.lines().map(|line| abridged(line, MOST_LINE_CHARS))).join("\n")
    }
}

/// A front, as a command sees it. It is called only on the thread that started the command.
pub trait Progress {
    /// The text may [name settings](crate::error::spelled).
    fn say(&self, _level: Level, _text: &str) {}
    /// Starts to count `unit`s, from those that are `done` already.
    fn begin(&self, _done: u64, _total: Option<u64>, _unit: &str) {}
    fn advance(&self, _done: u64, _detail: &str) {}
    /// For a front that has room for them beside the count.
    fn show_scores(&self, _table: &dyn Fn() -> TextTable) {}
    fn end(&self) {}
    /// Where a command makes its folder, if it is not told.
    fn results(&self) -> PathBuf {
        RESULTS.into()
    }
    /// The flag that stops the command.
    fn halt(&self) -> Arc<AtomicBool> {
        Arc::default()
    }
    /// Called several times a second, so that the front can set that flag.
    fn poll(&self) {}
    /// Does work that never calls `poll`, and leaves nothing to save.
    fn prepare(&self, work: &mut (dyn FnMut() + Send)) {
        work();
    }
}

/// Shows nothing, and never stops a command.
impl Progress for () {}

/// Does `work` on another thread, and calls `poll` on this one several times a second.
pub fn polling<T: Send>(mut poll: impl FnMut(), work: impl FnOnce() -> T + Send) -> T {
    let mut result = None;
    poll_during(&mut poll, Box::new(|| result = Some(work())));
    result.expect("the work has been done")
}

fn poll_during(poll: &mut dyn FnMut(), work: Box<dyn FnOnce() + Send + '_>) {
    let (done, waiting) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let worker = scope.spawn(move || {
            work();
            drop(done);
        });
        while waiting.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
            poll();
        }
        worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
    });
}

/// A command's hold on its front. If the request is `quiet`, only warnings and errors are passed on.
#[derive(Clone, Copy)]
pub(crate) struct Monitor<'a> {
    pub front: &'a dyn Progress,
    pub quiet: bool,
}

impl Monitor<'_> {
    pub fn say(self, level: Level, text: &str) {
        if !self.quiet || level >= Level::Warning {
            self.front.say(level, text);
        }
    }

    pub fn warning(self, text: &str) {
        self.say(Level::Warning, text);
    }

    pub fn begin(self, done: u64, total: Option<u64>, unit: &str) {
        if !self.quiet {
            self.front.begin(done, total, unit);
        }
    }

    pub fn advance(self, done: u64, detail: &str) {
        self.front.poll();
        self.front.advance(done, detail);
    }

    /// Plays one round of a longer job, which has `played` so many games and is doing `what`. `None` if it is halted.
    pub fn play_round(
        self,
        round: &Experiment,
        threads: usize,
        sink: &mut dyn Sink,
        played: u64,
        what: &str,
    ) -> Option<Result<Vec<Tally>>> {
        let mut ledger = Ledger::new(round);
        let mut progress = |ledger: &Ledger| self.advance(played + ledger.reached(), what);
        progress(&ledger);
        let halt = self.front.halt();
        let result = runner::run(round, &mut ledger, threads, sink, &mut progress, &halt);
        (!halt.load(Ordering::Relaxed)).then(|| result.map(|()| ledger.tallies))
    }

    /// As [`Progress::prepare`], with the flag that the work should watch.
    pub fn prepare<T: Send>(self, mut work: impl FnMut(&AtomicBool) -> T + Send) -> T {
        let halt = self.front.halt();
        let mut result = None;
        self.front.prepare(&mut || result = Some(work(&halt)));
        result.expect("a front does the work that it is given")
    }
}
