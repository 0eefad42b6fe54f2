//! A file with a [board](crate::game::boards) on each line, which may be a table with a header and other columns.

use std::ops::Range;

use super::text::numbered_lines;
use crate::error::{Error, Result};
use crate::game::boards::parse_board;
use crate::game::{Cell, Rules};

const FIELD_ENDS: [char; 3] = [',', ';', '\t'];
/// The most columns that a table may have beside its cells'.
const MOST_OTHERS: usize = 32;

/// Whether a file's first line, or the one under a header, looks like a board of some size.
pub(super) fn has_board(text: &str) -> bool {
    const FEWEST_CELLS: usize = 9;
    let is_board = |line: &str| {
        let marks = line.chars().take_while(|&c| "xXoOb.012-/_[],;\t \"'".contains(c));
        line.contains("\"board\"") || marks.filter(|&c| "xXoOb.012".contains(c)).count() >= FEWEST_CELLS
    };
    lines(text).take(2).any(|(_, line)| is_board(line))
}

/// Each line's number, and moves that reach its board. `None` unless the file begins with a board of these rules.
pub(super) fn read(text: &str, rules: Rules) -> Option<impl Iterator<Item = (u64, Result<Vec<Cell>>)>> {
    let mut lines = lines(text).peekable();
    let &(_, first) = lines.peek()?;
    let has_header =
        parse_board(first, rules).is_none() && first.split(FIELD_ENDS).nth(rules.area() - 1).is_some();
    let columns = lines.next_if(|_| has_header).and_then(|(_, header)| cell_columns(header, rules.area()));
    let parse = move |line: &str| match &columns {
        Some(columns) => parse_board(
            &Vec::from_iter(line.split(FIELD_ENDS).take(columns.end).skip(columns.start)).join(","),
            rules,
        ),
        None => parse_board(line, rules),
    };
    // A full board of ones and twos is a list of columns too.
    _ = lines
        .peek()
        .filter(|(_, line)| !line.chars().all(|c| "12".contains(c)))
        .and_then(|(_, line)| parse(line))?;
    let unlike = move || {
        Error::input(format!("the line is no board of {rules}, as the first is: mend it, or start it with #"))
    };
    Some(lines.map(move |(number, line)| (number, parse(line).unwrap_or_else(|| Err(unlike())))))
}

fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    numbered_lines(text)
        .filter(|(_, line)| !line.starts_with('#') && !line.trim_matches(FIELD_ENDS).is_empty())
}

/// The columns whose names differ only in a number, such as `pos_01` to `pos_42`, if there is one for each cell.
fn cell_columns(header: &str, area: usize) -> Option<Range<usize>> {
    let names = header.split(FIELD_ENDS).take(area + MOST_OTHERS).map(|name| name.trim().trim_matches('"'));
    let stems = Vec::from_iter(names.map(|name| {
        name.contains(|c: char| c.is_ascii_digit()).then(|| name.replace(|c: char| c.is_ascii_digit(), ""))
    }));
    let first =
        stems.windows(area).position(|run| run.iter().all(|stem| stem.is_some() && *stem == run[0]))?;
    Some(first..first + area)
}
