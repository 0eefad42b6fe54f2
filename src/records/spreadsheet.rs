//! Reads CSV tables as spreadsheets save them: with any usual separator and encoding, titles
//! above the header, blank rows, and columns in any order and letter case. It streams.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use csv::ByteRecord;

use super::field::{unguard, whole_number};
use super::game::{PartialRules, check_name};
use super::text::{TextFile, on_one_line};
use crate::error::{Error, Result, excerpt};
use crate::game::{Rule, Rules};
use crate::units::Size;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// What a games table needs, and what a win-rate table does.
pub(crate) const GAME_COLUMNS: [&str; 3] = ["black", "white", "result"];
pub(crate) const WIN_RATE_COLUMNS: [&str; 4] = ["agent", "opponent", "wins", "losses"];

/// What people call a column. These count only in a header that lacks its own name.
const OTHER_NAMES: [(&str, &[&str]); 6] = [
    ("agent", &["player", "engine", "bot"]),
    ("opponent", &["vs", "versus", "against"]),
    ("wins", &["w", "win", "won"]),
    ("draws", &["d", "draw", "drawn", "t", "tie", "ties", "tied"]),
    ("losses", &["l", "loss", "lost"]),
    ("result", &["winner"]),
];

/// The places of the columns that have a name, or failing that one of its other names.
fn places<'a>(header: &'a [String], name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let others =
        OTHER_NAMES.iter().find(|(own, _)| *own == name && !header.iter().any(|found| found == name));
    let is_named =
        move |found: &str| found == name || others.is_some_and(|(_, others)| others.contains(&found));
    (0..header.len()).filter(move |&index| is_named(&header[index]))
}

/// Whether a column of kinarow's own holds decimals. Any other number is a count.
fn is_measure(name: &str) -> bool {
    let starts =
        ["score", "elo", "mean_", "max_move", "blunder_", "predicted", "exploitability", "as_", "value_"];
    starts.iter().any(|start| name.starts_with(start))
        || [
            "win_rate",
            "alpha",
            "beta",
            "llr",
            "lower",
            "upper",
            "before",
            "after",
            "prior",
            "nash_weight",
            "cyclic_share",
        ]
        .contains(&name)
}

pub(super) fn is_table(head: &str) -> bool {
    find_header(head.as_bytes(), &[&GAME_COLUMNS, &WIN_RATE_COLUMNS]).is_ok()
}

/// A column that the header has.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    index: usize,
}

/// A table, positioned on one of its rows.
pub(crate) struct CsvReader {
    path: PathBuf,
    reader: csv::Reader<LineCounter>,
    separator: u8,
    header: Vec<String>,
    row: ByteRecord,
}

fn csv_reader<R: Read>(source: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(64 << 10)
        .from_reader(source)
}

fn column_names(row: &ByteRecord) -> Vec<String> {
    let name = |field| {
        String::from_utf8_lossy(field)
            .trim_matches(|c: char| c.is_whitespace() || "\u{feff}\"".contains(c))
            .to_lowercase()
    };
    row.iter().map(|field| name(field).replace([' ', '-', '\u{a0}'], "_")).collect()
}

/// The separator, the number of rows above the header, its names, and which layout they have.
fn find_header(head: &[u8], layouts: &[&[&str]]) -> Result<(u8, usize, Vec<String>, usize), String> {
    let mut nearest = (0, String::new());
    for separator in SEPARATORS {
        for (above, row) in csv_reader(head, separator).byte_records().map_while(Result::ok).enumerate() {
            let names = column_names(&row);
            for (layout, columns) in layouts.iter().enumerate() {
                let (found, missing): (Vec<&str>, _) =
                    columns.iter().partition(|column| places(&names, column).next().is_some());
                if missing.is_empty() {
                    return Ok((separator, above, names, layout));
                } else if found.len() > nearest.0 {
                    nearest =
                        (found.len(), format!("has {} but lacks {}", found.join(","), missing.join(",")));
                }
            }
        }
    }
    let wanted = layouts.iter().map(|layout| layout.join(",")).collect::<Vec<_>>().join(" or ");
    Err(match nearest {
        (2.., nearly) => format!("{nearly}: add or rename columns, so that its header has {wanted}"),
        _ => format!(
            "is no table with the columns {wanted}: give one that is, game records, or a run's folder"
        ),
    })
}

impl CsvReader {
    /// Opens a table whose header has all the columns of one of `layouts`, and says of which.
    pub fn open(file: TextFile, layouts: &[&[&str]]) -> Result<(Self, usize)> {
        let path = file.path.clone();
        let (separator, above, header, layout) = find_header(&file.head, layouts).map_err(|problem| {
            file.check_is_text()
                .err()
                .unwrap_or_else(|| Error::input(format!("{} {problem}", path.display())))
        })?;
        let mut reader = csv_reader(LineCounter::new(file.into_stream()), separator);
        let skipped = reader.byte_records().take(above + 1).try_for_each(|row| row.map(drop));
        skipped.map_err(|error| Error::input(error).at(path.display()))?;
        Ok((Self { path, reader, separator, header, row: ByteRecord::new() }, layout))
    }

    /// Reads one of kinarow's own tables. `each` gets every row, with its board and its `columns`. A name that ends in `?`
    /// is of a column that may be missing.
    pub fn read_own<const N: usize>(
        path: &Path,
        columns: [&'static str; N],
        mut each: impl FnMut(&Self, Rules, [Option<Column>; N]) -> Result<()>,
    ) -> Result<()> {
        let required =
            ["rows", "cols", "k", "rule"].into_iter().chain(columns).filter(|name| !name.ends_with('?'));
        let mut table = Self::open(TextFile::open(path)?, &[&Vec::from_iter(required)])?.0;
        let board = table.board_columns()?;
        let columns = table.columns(columns.map(|name| name.trim_end_matches('?')))?;
        while table.advance()? {
            let rules = table.board(board)?.rules().map_err(|error| table.error(error))?;
            each(&table, rules, columns)?;
        }
        Ok(())
    }

    pub fn column(&self, name: &'static str) -> Result<Option<Column>> {
        let mut found = places(&self.header, name);
        match (found.next(), found.next()) {
            (index, None) => Ok(index.map(|index| Column { index })),
            (first, Some(second)) => Err(Error::input(format!(
                "{} has two columns for {name}, {} and {}: remove or rename one",
                self.path.display(),
                self.header[first.unwrap_or(second)],
                self.header[second]
            ))),
        }
    }

    /// What the header calls a column.
    pub fn heading(&self, column: Option<Column>) -> &str {
        column.map_or("a column", |column| &self.header[column.index])
    }

    pub fn columns<const N: usize>(&self, names: [&'static str; N]) -> Result<[Option<Column>; N]> {
        let mut columns = [None; N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column = self.column(name)?;
        }
        Ok(columns)
    }

    /// Moves to the next row that is not blank, a comment or a copy of the header.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            self.reader.get_mut().begin_row();
            if !self.reader.read_byte_record(&mut self.row).map_err(|error| self.error(error))? {
                return Ok(false);
            }
            let mut filled =
                self.row.iter().map(<[u8]>::trim_ascii).filter(|field| !matches!(field, [] | [0x1a]));
            let Some(first) = filled.next() else { continue };
            if first.starts_with(b"#") && self.row.len() < self.header.len() {
                continue;
            }
            if !first[0].is_ascii_digit() && self.is_header_again() {
                continue;
            }
            if self.row.iter().skip(self.header.len()).any(|field| !field.trim_ascii().is_empty()) {
                let separator = char::from(self.separator);
                return Err(self.error(format!(
                    "the row has more values than the header: quote any that holds a {separator:?}"
                )));
            }
            return Ok(true);
        }
    }

    fn is_header_again(&self) -> bool {
        let last = self.header.iter().rposition(|name| !name.is_empty()).unwrap_or(0);
        self.row.get(last).is_some_and(|field| field.trim_ascii().len() == self.header[last].len())
            && column_names(&self.row) == self.header
    }

    /// An error about the current row.
    pub fn error(&self, problem: impl std::fmt::Display) -> Error {
        Error::input(problem).at(format_args!("{}, line {}", self.path.display(), self.line()))
    }

    /// The line on which the current row ends.
    pub fn line(&self) -> u64 {
        self.reader.get_ref().line()
    }

    /// The bytes of a value, or none if the table or the row lacks the column.
    #[inline]
    pub fn bytes(&self, column: Option<Column>) -> &[u8] {
        column.and_then(|column| self.row.get(column.index)).unwrap_or_default().trim_ascii()
    }

    pub fn text(&self, column: Option<Column>) -> &str {
        str::from_utf8(self.bytes(column)).expect("the file has been decoded").trim()
    }

    /// An agent's name in a table that anyone may have saved, and that may so have lost characters.
    pub fn name(&self, column: Option<Column>) -> Result<String> {
        check_name(self.text(column)).map_err(|error| self.error(error))?;
        self.own_name(column)
    }

    /// An agent's name, as it was before any guard against formulas.
    pub fn own_name(&self, column: Option<Column>) -> Result<String> {
        let text = self.text(column);
        match text.chars().count() {
            1..=1000 => Ok(on_one_line(unguard(text))),
            _ => Err(self.error(format!(
                "{} needs a name of 1 to 1,000 characters: fill it in, or remove the row",
                self.heading(column)
            ))),
        }
    }

    /// A whole number, or `None` for an empty value.
    #[inline]
    pub fn count(&self, column: Option<Column>) -> Result<Option<u64>> {
        let bytes = self.bytes(column);
        if bytes.len() < 16 && bytes.iter().all(u8::is_ascii_digit) {
            return Ok((!bytes.is_empty())
                .then(|| bytes.iter().fold(0, |n, digit| 10 * n + u64::from(digit - b'0'))));
        }
        let text = self.text(column);
        whole_number(text, self.separator).map(Some).map_err(|problem| {
            let text = excerpt(text);
            self.error(format!(
                "{} is {text:?}, which {problem}: write it in plain digits",
                self.heading(column)
            ))
        })
    }

    /// Whole numbers, with 0 for an empty value.
    pub fn counts<const N: usize>(&self, columns: [Option<Column>; N]) -> Result<[u64; N]> {
        let mut counts = [0; N];
        for (count, column) in counts.iter_mut().zip(columns) {
            *count = self.count(column)?.unwrap_or(0);
        }
        Ok(counts)
    }

    /// The whole table in UTF-8, with commas between its values and points in its decimals. The columns in `texts`
    /// hold no numbers.
    pub fn into_plain(mut self, texts: &[String]) -> Result<Vec<u8>> {
        let named = Vec::from_iter((0..self.header.len()).filter(|&index| !self.header[index].is_empty()));
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(named.iter().map(|&index| &self.header[index])).expect("memory takes any write");
        while self.advance()? {
            for &index in &named {
                let column = Some(Column { index });
                let value = if texts.contains(&self.header[index]) {
                    self.text(column).into()
                } else {
                    self.number(column)?
                };
                writer.write_field(value.as_bytes()).expect("memory takes any write");
            }
            writer.write_record(None::<&[u8]>).expect("memory takes any write");
        }
        Ok(writer.into_inner().expect("memory takes any write"))
    }

    /// A value in plain digits, if it is a number.
    fn number(&self, column: Option<Column>) -> Result<Cow<'_, str>> {
        let text = self.text(column);
        let is_number = text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        let decimal = || text.replace(',', ".");
        let may_have_thousands = text.rsplit_once([',', '.']).is_some_and(|(_, last)| last.len() == 3);
        if !is_number || text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(text.into());
        } else if is_measure(self.heading(column)) {
            let problem = || format!("{} is {:?}: write it as in 0.25", self.heading(column), excerpt(text));
            return decimal().parse::<f64>().map(|_| decimal().into()).map_err(|_| self.error(problem()));
        }
        match self.count(column) {
            Ok(count) => Ok(count.unwrap_or(0).to_string().into()),
            Err(error) if may_have_thousands => Err(error),
            // The column is the user's own.
            Err(_) => Ok(if decimal().parse::<f64>().is_ok() { decimal().into() } else { text.into() }),
        }
    }

    /// The columns that say which board a row is of.
    pub fn board_columns(&self) -> Result<[Option<Column>; 5]> {
        self.columns(["rows", "cols", "size", "k", "rule"])
    }

    /// What the header and the `flags` leave unsaid of the board, if its reader might think otherwise.
    pub fn warning_about_board(&self, flags: PartialRules) -> Result<Option<String>> {
        let [rows, _, size, k, _] = self.board_columns()?;
        let path = self.path.display();
        let lookalike = self.header.iter().find(|name| name.contains("size") || name.contains("board"));
        let has_size = rows.or(size).is_some();
        let has_k = k.is_some();
        Ok(match lookalike {
            _ if has_size && !has_k && flags.k.is_none() => Some(format!(
                "{path} has no column k, so 5 or the longer side is assumed: add one, or give ⟨k⟩"
            )),
            _ if has_k && !has_size && flags.size.is_none() => {
                Some(format!("{path} has no column size, so 15 is assumed: add one, or give ⟨size⟩"))
            }
            Some(name) if !has_size => Some(format!(
                "{path} has no column size, so all its rows are of one board: if {name} is the size, rename it to size"
            )),
            _ => None,
        })
    }

    /// What the current row states of its board.
    pub fn board(&self, [rows, cols, size, k, rule]: [Option<Column>; 5]) -> Result<PartialRules> {
        let number = |column| Ok::<_, Error>(self.count(column)?.map(|n| n.try_into().unwrap_or(usize::MAX)));
        let sides = match (number(rows)?, number(cols)?, self.text(size)) {
            (Some(rows), Some(cols), _) => Some(Size { rows, cols }),
            (None, None, "") => None,
            (None, None, size) => Some(size.parse().map_err(|error| self.error(error))?),
            _ => return Err(self.error("only one of rows and cols is given: give both")),
        };
        let rule = Some(self.text(rule)).filter(|rule| !rule.is_empty()).map(|rule| rule.parse::<Rule>());
        Ok(PartialRules {
            size: sides,
            k: number(k)?,
            rule: rule.transpose().map_err(|error| self.error(error))?,
        })
    }
}

const MAX_ROW_BYTES: usize = 1 << 20;

/// Feeds the CSV reader one line at a time, and counts them. The reader's own count misses blank
/// lines and lone carriage returns. It also fails a row that never ends, as an open quote's may not,
/// and one with NULs.
pub(super) struct LineCounter {
    source: BufReader<Box<dyn Read>>,
    /// The line of the last byte handed out, and that byte.
    line: u64,
    last: u8,
    /// How many more bytes the current row may have.
    left: usize,
}

impl LineCounter {
    pub fn new(source: impl Read + 'static) -> Self {
        Self {
            source: BufReader::with_capacity(64 << 10, Box::new(source)),
            line: 1,
            last: 0,
            left: MAX_ROW_BYTES,
        }
    }

    pub fn begin_row(&mut self) {
        self.left = MAX_ROW_BYTES;
    }

    /// The line of the last byte read.
    pub fn line(&self) -> u64 {
        self.line
    }
}

impl Read for LineCounter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.source.fill_buf()?;
        let length = memchr::memchr3(b'\n', b'\r', 0, available)
            .map_or(available.len(), |end| end + 1)
            .min(buffer.len());
        let Some(&last) = available[..length].last() else { return Ok(0) };
        buffer[..length].copy_from_slice(&available[..length]);
        self.line += u64::from(self.last == b'\n' || (self.last == b'\r' && buffer[0] != b'\n'));
        self.last = last;
        self.source.consume(length);
        if last == 0 {
            return Err(io::Error::other(
                "NUL bytes start here, as a crash can leave them, so the rest is not a text file: restore it, or \
                 delete this line and those below",
            ));
        }
        self.left = self.left.checked_sub(length).ok_or_else(|| {
            io::Error::other("a row is over 1 MB long, or a quote is not closed: mend the file")
        })?;
        Ok(length)
    }
}
