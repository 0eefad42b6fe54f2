//! SGF's syntax: trees of nodes, whose properties have values in brackets.

use std::borrow::Cow;

use crate::error::{Error, Result};

const MAX_DEPTH: usize = 10_000;
const MAX_VALUES: usize = 100_000;

/// One value of a property, with its escapes still in.
pub(super) struct Property<'a> {
    pub line: u64,
    name: &'a str,
    raw: &'a str,
}

impl Property<'_> {
    /// Its name in capitals. Old files spell names out, as in `SiZe`, and there only the capitals count.
    pub fn name(&self) -> Cow<'_, str> {
        let is_small = |c: char| c.is_ascii_lowercase();
        match self.name.len() {
            _ if !self.name.contains(is_small) => self.name.into(),
            ..=2 => self.name.to_ascii_uppercase().into(),
            _ => self.name.replace(is_small, "").into(),
        }
    }

    pub fn value(&self) -> String {
        let mut value = String::new();
        let mut chars = self.raw.trim_start().chars();
        while let Some(c) = chars.next() {
            value.extend(if c == '\\' { chars.next().filter(|&next| next != '\n') } else { Some(c) });
        }
        value.trim_end().to_owned()
    }
}

pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace(']', "\\]")
}

/// Reads the trees of a file one by one.
pub(super) struct Trees<'a> {
    text: &'a str,
    at: usize,
    line: u64,
}

impl<'a> Iterator for Trees<'a> {
    type Item = Result<(u64, Vec<Property<'a>>)>;

    /// Nothing is read after an error.
    fn next(&mut self) -> Option<Self::Item> {
        self.next_tree().inspect_err(|_| self.at = self.text.len()).transpose()
    }
}

impl<'a> Trees<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, line: 1 }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn take(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.at += 1;
        self.line += u64::from(byte == b'\n');
        Some(byte)
    }

    fn error(&self, problem: &str) -> Error {
        Error::input(problem).on_line(self.line)
    }

    fn cut_short(&self) -> Error {
        self.error("the file ends inside a game, so it may be cut short: copy it again")
    }

    /// The line on which the next tree starts, and its main line's properties in order. Text
    /// between trees is passed over.
    fn next_tree(&mut self) -> Result<Option<(u64, Vec<Property<'a>>)>> {
        loop {
            match self.take() {
                None => return Ok(None),
                Some(b'(')
                    if self.text[self.at..].trim_start().chars().next().is_none_or(|c| ";(".contains(c)) =>
                {
                    break;
                }
                Some(_) => {}
            }
        }
        let start = self.line;
        let mut properties = Vec::new();
        let mut name = "";
        let mut depth = 1;
        let mut on_main_line = true;
        while depth > 0 {
            match self.take().ok_or_else(|| self.cut_short())? {
                b'(' if depth == MAX_DEPTH => {
                    return Err(self.error("variations nest over 10,000 deep: save only the main line"));
                }
                b'(' => (depth, name) = (depth + 1, ""),
                b')' => (depth, on_main_line, name) = (depth - 1, false, ""),
                b';' => name = "",
                b'[' if properties.len() == MAX_VALUES => {
                    return Err(self.error("the game has over 100,000 values: check the file"));
                }
                b'[' if !name.is_empty() => {
                    let property = Property { line: self.line, name, raw: self.raw_value()? };
                    properties.extend(on_main_line.then_some(property));
                }
                byte if byte.is_ascii_alphanumeric() => {
                    let from = self.at - 1;
                    while self.peek().is_some_and(|byte| byte.is_ascii_alphanumeric()) {
                        self.take();
                    }
                    name = &self.text[from..self.at];
                }
                byte if byte.is_ascii_whitespace() => {}
                _ => return Err(self.error("this is not SGF: a property should follow, as in ;B[hh]")),
            }
        }
        Ok(Some((start, properties)))
    }

    fn raw_value(&mut self) -> Result<&'a str> {
        let from = self.at;
        loop {
            match self.take().ok_or_else(|| self.cut_short())? {
                b']' => return Ok(&self.text[from..self.at - 1]),
                b'\\' => drop(self.take()),
                _ => {}
            }
        }
    }
}
