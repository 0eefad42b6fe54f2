//! The syntax of agent specs: `kind[:key=value]…`, with quotes and sweeps.

use crate::error::{Error, Result};
use crate::records::needs_guard;
use crate::units::Count;

/// The most agents that one sweep may stand for.
pub(super) const MAX_SWEEP: usize = 1000;
const MAX_NAME_CHARS: usize = 200;

/// One `key=value`.
pub(super) struct Setting<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub quoted: bool,
}

/// Splits at each `separator` that is outside double quotes.
fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let is_separator = move |c| {
        quoted ^= c == '"';
        c == separator && !quoted
    };
    text.split(is_separator).map(str::trim)
}

/// The specs in a comma-separated list.
pub(crate) fn split_list(list: &str) -> impl Iterator<Item = &str> {
    split_unquoted(list, ',').filter(|spec| !spec.is_empty())
}

/// A spec's kind and settings.
pub(super) fn parse(spec: &str) -> Result<(&str, Vec<Setting<'_>>)> {
    if spec.matches('"').count() % 2 == 1 {
        return Err(Error::input("a double quote is not closed: add the other one"));
    }
    let mut parts = split_unquoted(spec, ':');
    let kind = parts.next().unwrap_or_default();
    let settings = parts.map(|part| {
        let (key, value) = part.split_once('=').ok_or_else(|| {
            Error::input(format!("{part:?} has no value: write options as key=value, as in minimax:depth=4"))
        })?;
        let literal = value.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        Ok(Setting { key: key.trim(), value: literal.unwrap_or(value.trim()), quoted: literal.is_some() })
    });
    Ok((kind, settings.collect::<Result<_>>()?))
}

/// A value as a spec must write it for [`parse`] to read it back.
pub(super) fn quote(value: &str) -> String {
    let special = value.contains([':', ',', '/', '"']) || value.contains("..") || value.trim() != value;
    if special { format!("\"{value}\"") } else { value.to_owned() }
}

/// The values that a numeric option stands for: `1..3/8` is 1, 2, 3 and 8.
pub(super) fn sweep(value: &str) -> Result<Vec<String>> {
    let mut values = Vec::new();
    for part in value.split('/').map(str::trim) {
        match part.split_once("..").map(|(from, to)| (from.parse(), to.parse())) {
            None => values.push(part.to_owned()),
            Some((Ok(Count(from)), Ok(Count(to)))) if from <= to => {
                values.extend((from..=to).take(MAX_SWEEP + 1).map(|value| value.to_string()));
            }
            Some(_) => {
                let remedy = "write whole numbers, lowest first, as in 1..4, or list values, as in 0.1/0.5";
                return Err(Error::input(format!("{part:?} is not a range: {remedy}")));
            }
        }
        if values.len() > MAX_SWEEP {
            break;
        }
    }
    Ok(values)
}

/// Refuses names that a table could not hold, or that a spreadsheet would run as a formula.
pub(crate) fn check_name(name: &str) -> Result<()> {
    // A run records a copy as `NAME#2`, which must be read back however long the name is.
    let copy = name.rsplit_once('#').filter(|(_, number)| number.len() <= 4 && number.parse::<u16>().is_ok());
    let problem = if name.trim().is_empty() {
        "is empty"
    } else if needs_guard(name) {
        "starts with =, +, - or @, which a spreadsheet takes for a formula"
    } else if name.chars().any(char::is_control) {
        "holds a control character"
    } else if name.trim() != name {
        "starts or ends with a space"
    } else if copy.map_or(name, |(original, _)| original).chars().count() > MAX_NAME_CHARS {
        "is longer than 200 characters"
    } else {
        return Ok(());
    };
    Err(Error::input(format!("the name {name:?} {problem}: choose another name")))
}
