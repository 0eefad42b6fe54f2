//! Results go to stdout; notes, warnings and errors to stderr.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use console::{StyledObject, Term, style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::host::{self, StatusLine};
use crate::error::{Error, Result};
use crate::units::abridged;

/// The width to lay text out for when stdout is no terminal.
const PLAIN_WIDTH: usize = 120;
const MOST_LINE_CHARS: usize = 1000;

/// Writes results. A reader that has gone away, as `head` does, is no error.
pub(super) fn print(text: &str) -> Result<()> {
    if let Some(host) = host::current() {
        host.print(text);
        return Ok(());
    }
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

pub(super) fn status(text: impl Display) {
    match host::current() {
        Some(host) => host.status(&format!("{text}\n")),
        None => _ = writeln!(io::stderr(), "{text}"),
    }
}

pub(super) fn note(text: impl Display) {
    labelled(style("note:").cyan(), text);
}

pub(super) fn warning(text: impl Display) {
    labelled(style("warning:").yellow(), text);
}

pub(super) fn error(text: impl Display) {
    labelled(style("error:").red(), text);
}

/// The text may quote a file or an engine, so it is kept from steering or flooding the terminal.
fn labelled(label: StyledObject<&str>, text: impl Display) {
    let text = text.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
    let lines: Vec<String> = text.lines().map(|line| abridged(line, MOST_LINE_CHARS)).collect();
    status(format_args!("{} {}", label.bold().for_stderr(), lines.join("\n")));
}

/// A bar that counts `unit`s up to `total`, with an estimate of the time left, and then any message.
pub(super) fn bar(total: u64, unit: &str, quiet: bool) -> ProgressBar {
    styled(
        total,
        &format!(
            "{{bar:30.cyan/blue}} {{human_pos}}/{{human_len}} {unit}, {{elapsed}} so far, ETA {{eta}}{{msg}}"
        ),
        quiet,
    )
}

pub(super) fn styled(total: u64, template: &str, quiet: bool) -> ProgressBar {
    let target = match host::current() {
        _ if quiet => ProgressDrawTarget::hidden(),
        None => ProgressDrawTarget::stderr(),
        Some(host) if !host.shows_progress() => ProgressDrawTarget::hidden(),
        Some(host) => {
            ProgressDrawTarget::term_like_with_hz(Box::new(StatusLine(host, Default::default())), 5)
        }
    };
    let bar = ProgressBar::with_draw_target(Some(total), target);
    let style = ProgressStyle::with_template(template).expect("the templates are well formed");
    bar.with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}
