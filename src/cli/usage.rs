//! What to say when a command line makes no sense, beyond what clap would.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::error::{Error, Result};

/// Words that people try, and what they mean by them. Spelling alone would suggest something else.
const GUESSES: [(&[&str], &str); 9] = [
    (&["compare", "run", "match", "sweep", "bench"], "tournament"),
    (&["continue"], "resume"),
    (&["--board"], "--size"),
    (&["--time", "--timeout", "--tc"], "--move-time"),
    (&["--jobs", "--concurrency"], "--threads"),
    (&["--games"], "--positions"),
    (&["--format"], "--png"),
    (&["--color", "--colour"], "--side"),
    (&["--output"], "--out"),
];

/// Refuses a flag whose value is missing, where clap would take the next flag for it because such a
/// value may start with a minus.
pub(super) fn check_values(words: &[OsString], command: &clap::Command) -> Result<()> {
    for argument in command.get_arguments().filter(|argument| argument.is_allow_hyphen_values_set()) {
        let flag = format!("--{}", argument.get_long().unwrap_or_default());
        if words.windows(2).any(|pair| pair[0] == *flag && is_flag(&pair[1].to_string_lossy(), command)) {
            let value = argument.get_value_names().unwrap_or_default().join(" ");
            return Err(Error::input(format!("{flag} has no value: write {flag} {value} (see --help)")));
        }
    }
    Ok(())
}

fn is_flag(word: &str, command: &clap::Command) -> bool {
    let word = word.split_once('=').map_or(word, |(flag, _)| flag);
    command.get_arguments().any(|argument| {
        argument.get_long().is_some_and(|long| word == format!("--{long}"))
            || argument.get_short().is_some_and(|short| word == format!("-{short}"))
    })
}

/// Gives clap's complaint about `command` a better tip, if there is one.
pub(super) fn with_tip(mut error: clap::Error, command: &clap::Command) -> clap::Error {
    let word = error.get(ContextKind::InvalidSubcommand).or(error.get(ContextKind::InvalidArg));
    let word = word.map(ToString::to_string).unwrap_or_default();
    let applies = |meant: &str| {
        if meant.starts_with("--") { is_flag(meant, command) } else { command.has_subcommands() }
    };
    let tip = match GUESSES.iter().find(|(words, meant)| words.contains(&word.as_str()) && applies(meant)) {
        Some((_, meant)) => format!("did you mean {meant}?"),
        None if error.kind() == ErrorKind::UnknownArgument && !word.starts_with('-') => {
            "put commas in a list, and quotes around a value with spaces".to_owned()
        }
        None => return error,
    };
    error.remove(ContextKind::SuggestedArg);
    error.remove(ContextKind::SuggestedSubcommand);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
