//! Results as people jot them down, a pairing a line: `quill - basalt: 10 : 2`.

use super::game::check_name;
use super::text::{numbered_lines, on_one_line};
use crate::error::{Error, Result, excerpt};

pub(crate) const MAX_SCORE_LINES_MB: u64 = 16;
const BETWEEN_NAMES: [&str; 7] = [" vs ", " vs. ", " v ", " v. ", " - ", " – ", " — "];
const BETWEEN_COUNTS: [char; 3] = [':', '-', '–'];

/// Two agents, and the games that each won.
pub(crate) struct ScoreLine {
    pub line: u64,
    pub names: [String; 2],
    pub wins: [u64; 2],
}

pub(super) fn is_score_lines(text: &str) -> bool {
    text.lines().any(|line| {
        split_counts(line).is_some_and(|(names, _)| BETWEEN_NAMES.iter().any(|mark| names.contains(mark)))
    })
}

/// Lines with no digit are a title if they come before the first score.
pub(crate) fn read_score_lines(text: &str) -> Result<Vec<ScoreLine>> {
    let is_title = |line: &str| !line.contains(|c: char| c.is_ascii_digit());
    let lines = numbered_lines(text).filter(|(_, line)| !line.starts_with('#'));
    let scores = lines.skip_while(|(_, line)| is_title(line));
    scores.map(|(line, text)| read_line(line, text).map_err(|error| error.on_line(line))).collect()
}

fn read_line(line: u64, text: &str) -> Result<ScoreLine> {
    // A third count could be the draws or the losses, and would be taken for the end of a name. Only a
    // colon set close to it, as in `net 2: 10 : 2`, shows that it is one.
    let has_third = |names: &str| {
        let rest = names.trim_end().strip_suffix(BETWEEN_COUNTS).map(str::trim_end).and_then(last_count);
        let ends_name = names.strip_suffix(": ").is_some_and(|name| !name.ends_with(' '));
        !ends_name && rest.is_some_and(|(rest, _)| rest.ends_with([' ', '\t', ':']))
    };
    let parts =
        split_counts(text).filter(|(names, _)| names.ends_with([' ', '\t', ':']) && !has_third(names));
    let (names, wins) =
        parts.and_then(|(names, wins)| Some((split_names(names)?, wins))).ok_or_else(|| {
            Error::input(format!(
                "{:?} is not two names and their wins: write a - b: 10 : 2, start the line with #, or for \
             draws make a table with the columns agent,opponent,wins,draws,losses",
                excerpt(text)
            ))
        })?;
    names.into_iter().try_for_each(check_name)?;
    Ok(ScoreLine { line, names: names.map(on_one_line), wins })
}

fn last_count(text: &str) -> Option<(&str, u64)> {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((rest, text[rest.len()..].parse::<u32>().ok()?.into()))
}

/// The two counts that end a line, and what comes before them.
fn split_counts(line: &str) -> Option<(&str, [u64; 2])> {
    let (rest, second) = last_count(line.trim_end())?;
    let (names, first) = last_count(rest.trim_end().strip_suffix(BETWEEN_COUNTS)?.trim_end())?;
    Some((names, [first, second]))
}

fn split_names(text: &str) -> Option<[&str; 2]> {
    let text = text.trim().trim_end_matches([':', ',']);
    let mark = BETWEEN_NAMES.into_iter().find(|mark| text.contains(mark))?;
    let names: [&str; 2] = text.split(mark).map(str::trim).collect::<Vec<_>>().try_into().ok()?;
    names
        .iter()
        .all(|name| (1..=1000).contains(&name.chars().count()) && !name.contains(": "))
        .then_some(names)
}
