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

    /// The same error, with its settings as one front spells them.
    pub(crate) fn spelled(self, spelling: Spelling) -> Self {
        Self { message: spelled(&self.message, spelling), ..self }
    }

    pub(crate) fn on_line(self, line: u64) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// Says where the error arose, as in `book.txt, line 3: …`.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

/// How a front spells a setting.
#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    /// `--max-plies`, `--max-plies 9` and `--force`.
    Flags,
    /// `max_plies=`, `max_plies=9` and `force=True`.
    Keywords,
    /// `max_plies`, `max_plies(9)` and `force`.
    Methods,
}

/// A message with its settings spelled for a front. The library writes one as `⟨max_plies⟩`, with a value as
/// `⟨max_plies=9⟩`, and a switch as `⟨force=true⟩`.
pub(crate) fn spelled(message: &str, spelling: Spelling) -> String {
    let mut pieces = message.split('⟨');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let spelt = piece.split_once('⟩').and_then(|(setting, rest)| Some(spell(setting, spelling)? + rest));
        text + &spelt.unwrap_or_else(|| format!("⟨{piece}"))
    })
}

fn spell(setting: &str, spelling: Spelling) -> Option<String> {
    let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
    let flag = name.replace('_', "-");
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let is_bare = ["", "N"].contains(&value) || value.parse::<f64>().is_ok();
    let literal = if is_bare { value.to_owned() } else { format!("{value:?}") };
    is_name.then(|| match (spelling, value) {
        (Spelling::Flags, "" | "true") => format!("--{flag}"),
        (Spelling::Flags, _) if value.contains(' ') => format!("--{flag} {}", shell_words::quote(value)),
        (Spelling::Flags, _) => format!("--{flag} {value}"),
        (Spelling::Keywords, "true") => format!("{name}=True"),
        (Spelling::Keywords, _) => format!("{name}={literal}"),
        (Spelling::Methods, "" | "true") => format!("`{name}`"),
        (Spelling::Methods, _) => format!("`{name}({literal})`"),
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_front_spells_a_setting_in_its_own_way() {
        let message = "⟨max_plies⟩ ⟨k=4⟩ ⟨force=true⟩ ⟨engine=a=b c⟩ ⟨Ψ⟩ ⟨";
        for (spelling, expected) in [
            (Spelling::Flags, "--max-plies --k 4 --force --engine 'a=b c' ⟨Ψ⟩ ⟨"),
            (Spelling::Keywords, "max_plies= k=4 force=True engine=\"a=b c\" ⟨Ψ⟩ ⟨"),
            (Spelling::Methods, "`max_plies` `k(4)` `force` `engine(\"a=b c\")` ⟨Ψ⟩ ⟨"),
        ] {
            assert_eq!(spelled(message, spelling), expected);
        }
    }
}
