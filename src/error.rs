//! Errors, and the pieces that their messages are made of.

use std::fmt::Display;
use std::io;
use std::path::Path;

/// Why a command could not do its job. The message names the cause and, where there is one, the
/// remedy.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    bad_input: bool,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whether the input was at fault, as opposed to something failing along the way.
    pub fn is_bad_input(&self) -> bool {
        self.bad_input
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self { message: message.to_string(), bad_input: true }
    }

    pub(crate) fn failure(message: impl Display) -> Self {
        Self { message: message.to_string(), bad_input: false }
    }

    pub(crate) fn reading(path: &Path, error: &io::Error) -> Self {
        Self::input(format!("cannot read {}: {}; check the path", path.display(), plain(error)))
    }

    pub(crate) fn writing(path: &Path, error: &io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space",
            _ => "choose a place that you can write to",
        };
        Self::failure(format!("cannot write {}: {}; {remedy}", path.display(), plain(error)))
    }

    /// The same error, blamed on the input: for what fails before any work has begun.
    pub(crate) fn into_input(self) -> Self {
        Self { bad_input: true, ..self }
    }

    pub(crate) fn on_line(self, line: u64) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// Says where the error arose, as in `book.txt, line 3: …`.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

/// Why a search has no answer: its budget ran out, or it was told to stop.
#[derive(Debug)]
pub(crate) struct Stopped;

/// An I/O error without its trailing `(os error 2)`.
pub(crate) fn plain(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

/// As much of some text as a message should quote.
pub(crate) fn excerpt(text: &str) -> String {
    const MOST_CHARS: usize = 60;
    text.chars().take(MOST_CHARS).chain(text.chars().nth(MOST_CHARS).map(|_| '…')).collect()
}

/// What to say after an unknown word: the nearest known one if any is near, else all of them.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let word = excerpt(word).to_lowercase();
    let likeness = |other: &str| strsim::normalized_damerau_levenshtein(&word, &other.to_lowercase());
    match known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(best) if likeness(best) >= 0.6 => format!("did you mean {best:?}?"),
        Some(_) => format!("use one of {}", known.join(", ")),
        None => "there are none".to_owned(),
    }
}
