//! The terminal. Results go to stdout; progress, notes, warnings and errors to stderr.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use console::{Term, style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::interrupt;
use crate::commands::{Level, Progress};
use crate::error::{Error, Result, Spelling, spelled};
use crate::render::screen::aligned;
use crate::render::text_tables::TextTable;

/// The width to lay text out for when stdout is no terminal.
const PLAIN_WIDTH: usize = 120;

/// Writes results. A reader that has gone away, as `head` does, is no error.
pub(super) fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::writing(Path::new("the output"), &error))
        }
        _ => Ok(()),
    }
}

pub(super) fn width() -> usize {
    Term::stdout().size_checked().map_or(PLAIN_WIDTH, |(_, columns)| columns.into())
}

pub(super) fn say(level: Level, text: impl Display) {
    let label = style(level.label()).bold().for_stderr();
    let label = match level {
        Level::Status | Level::Note => label.cyan(),
        Level::Warning => label.yellow(),
        Level::Error => label.red(),
    };
    let _ = writeln!(io::stderr(), "{label}{}", Level::tamed(&spelled(&text.to_string(), Spelling::Flags)));
}

/// The command line, as a command's front.
pub(super) struct Console(RefCell<ProgressBar>);

impl Console {
    pub fn new() -> Self {
        Self(RefCell::new(ProgressBar::hidden()))
    }
}

impl Progress for Console {
    fn say(&self, level: Level, text: &str) {
        self.0.borrow().suspend(|| say(level, text));
    }

    fn begin(&self, done: u64, total: Option<u64>, unit: &str) {
        let template = match total {
            Some(_) => {
                "{bar:30.cyan/blue} {human_pos}/{human_len} {prefix}, {elapsed} so far, ETA {eta}{msg}"
            }
            None => "{spinner} {human_pos} {prefix}, {elapsed} so far{wide_msg}",
        };
        let style = ProgressStyle::with_template(template).expect("the templates are well formed");
        let bar = ProgressBar::new(total.unwrap_or(0)).with_style(style).with_prefix(unit.to_owned());
        self.0.replace(bar.with_position(done).with_finish(ProgressFinish::AndClear));
        self.0.borrow().reset_eta();
    }

    fn advance(&self, done: u64, detail: &str) {
        if !detail.is_empty() {
            self.0.borrow().set_message(format!(", {detail}"));
        }
        self.0.borrow().set_position(done);
    }

    fn show_scores(&self, table: &dyn Fn() -> TextTable) {
        let bar = self.0.borrow();
        if let Some(table) = (!bar.is_hidden()).then(table).filter(|table| !table.rows.is_empty()) {
            bar.set_message(format!("\n{}", aligned(&table).trim_end()));
        }
    }

    fn end(&self) {
        self.0.replace(ProgressBar::hidden());
    }

    fn halt(&self) -> Arc<AtomicBool> {
        interrupt::catch()
    }

    fn prepare(&self, work: &mut (dyn FnMut() + Send)) {
        interrupt::preparing(work);
    }
}
