//! A file with a [board](crate::game::boards) on each line, which may be a table with a header and other columns.

use super::text::numbered_lines;
use crate::error::{Error, Result};
use crate::game::boards::parse_board;
use crate::game::{Cell, MAX_CELLS, Rules};
use crate::sorting::groups;

const FIELD_ENDS: [char; 3] = [',', ';', '\t'];
/// The most columns that a table may have beside its cells'.
const MOST_OTHERS: usize = 32;
/// The most lines above a header.
const MOST_TITLES: usize = 8;
/// So many marks or numbered names are no chance.
const FEWEST_CELLS: usize = 9;

/// Whether a file begins like boards of some size, or like a header above them.
pub(super) fn has_board(text: &str) -> bool {
    let is_board = |line: &str| {
        let marks = line.chars().take_while(|&c| "xXoOb.012e+-/_[],;\t \"'".contains(c));
        line.contains("\"board\"") || marks.filter(|&c| "xXoOb.012".contains(c)).count() >= FEWEST_CELLS
    };
    // Moves such as `h1,h2,h3` are numbered too, but a header has a row under it.
    let is_header = |line: &str| {
        lines(text).nth(1).is_some()
            && numbered_columns(line, MAX_CELLS).any(|columns| columns.len() >= FEWEST_CELLS)
    };
    lines(text).take(2).any(|(_, line)| is_board(line))
        || lines(text).take(MOST_TITLES + 1).any(|(_, line)| is_header(line))
}

/// Each line's number, and moves that reach its board. `None` unless the file begins with a board of these rules, or has a
/// header that names their cells.
pub(super) fn read(text: &str, rules: Rules) -> Option<impl Iterator<Item = (u64, Result<Vec<Cell>>)>> {
    let mut top = lines(text).take(MOST_TITLES + 1).enumerate();
    let header = top.find_map(|(place, (_, line))| {
        Some((
            place,
            numbered_columns(line, rules.area())
                .find(|columns| columns.len() == rules.area().max(FEWEST_CELLS))?,
        ))
    });
    let skipped = match &header {
        Some((place, _)) => place + 1,
        None => {
            // A full board of ones and twos is a list of columns too.
            let is_board =
                |line: &str| !line.chars().all(|c| "12".contains(c)) && parse_board(line, rules).is_some();
            let may_be_header = |line: &str| line.split(FIELD_ENDS).nth(rules.area() - 1).is_some();
            let (_, first) = lines(text).next()?;
            let is_under_header =
                || may_be_header(first) && lines(text).nth(1).is_some_and(|(_, line)| is_board(line));
            if is_board(first) { 0 } else { is_under_header().then_some(1)? }
        }
    };
    let parse = move |line: &str| {
        let Some((_, columns)) = &header else { return parse_board(line, rules) };
        let fields = Vec::from_iter(line.split(FIELD_ENDS).take(rules.area() + MOST_OTHERS));
        let cells = columns.iter().map(|&column| fields.get(column).copied());
        parse_board(&cells.collect::<Option<Vec<_>>>()?.join(","), rules)
    };
    let unlike = move || {
        Error::input(format!(
            "the line is no board of {rules}: give each cell as 0, 1 and 2 or -1, or as ., X and O"
        ))
    };
    Some(
        lines(text)
            .skip(skipped)
            .map(move |(number, line)| (number, parse(line).unwrap_or_else(|| Err(unlike())))),
    )
}

fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    // A spreadsheet's errors, such as `#N/A` and `#REF!`, are no comments.
    let is_error = |line: &str| {
        line.split(FIELD_ENDS)
            .next()
            .is_some_and(|field| field == "#N/A" || (field.ends_with('!') && !field.contains(' ')))
    };
    numbered_lines(text).filter(move |(_, line)| {
        (!line.starts_with('#') || is_error(line)) && !line.trim_matches(FIELD_ENDS).is_empty()
    })
}

/// Each set of columns whose names differ only in their numbers, such as `pos_01` to `pos_42`, in the order of those.
fn numbered_columns(header: &str, area: usize) -> impl Iterator<Item = Vec<usize>> {
    let mut numbered = Vec::new();
    for (column, name) in header.split(FIELD_ENDS).take(area + MOST_OTHERS).enumerate() {
        let numbers = Vec::<u64>::from_iter(
            name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()),
        );
        if !numbers.is_empty() {
            let stem = name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
            numbered.push((stem, (numbers, column)));
        }
    }
    let in_order = |columns| groups(columns).into_iter().filter_map(|(_, mut alike)| alike.pop()).collect();
    groups(numbered).into_iter().map(move |(_, columns)| in_order(columns))
}
