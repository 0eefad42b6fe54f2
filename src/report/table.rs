//! A table of results, and its forms as CSV and JSON.

use serde_json::Value;

use crate::board::Rules;
use crate::record::guard;

/// One cell of a table.
#[derive(Clone, Debug)]
pub(crate) enum Field {
    /// Undefined or unknown.
    Empty,
    Whole(u64),
    /// A number, written with at most this many decimals.
    Real(f64, usize),
    Text(String),
}

impl Field {
    pub fn rate(value: f64) -> Self {
        Self::Real(value, 6)
    }

    /// Elo, plies, microseconds and the like.
    pub fn measure(value: f64) -> Self {
        Self::Real(value, 4)
    }

    fn to_csv(&self) -> String {
        match self {
            Self::Whole(number) => number.to_string(),
            Self::Real(number, decimals) if number.is_finite() => {
                let digits = format!("{number:.decimals$}");
                // One decimal stays, so that readers take the column for real numbers.
                let kept = digits.trim_end_matches('0').len().max(digits.len() + 1 - decimals);
                if &digits[..kept] == "-0.0" { "0.0".to_owned() } else { digits[..kept].to_owned() }
            }
            Self::Text(text) => guard(text).into_owned(),
            Self::Empty | Self::Real(..) => String::new(),
        }
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Text(text) => text.as_str().into(),
            _ => self.to_csv().parse().unwrap_or(Value::Null),
        }
    }
}

impl From<u64> for Field {
    fn from(number: u64) -> Self {
        Self::Whole(number)
    }
}

impl From<&str> for Field {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A table whose first columns are the board's.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub file: &'static str,
    columns: Vec<&'static str>,
    rows: Vec<Vec<Field>>,
}

impl Table {
    /// `columns` are those after the board's, with commas between them.
    pub fn new(file: &'static str, columns: &'static str) -> Self {
        Self {
            file,
            columns: ["rows", "cols", "k", "rule"].into_iter().chain(columns.split(',')).collect(),
            rows: Vec::new(),
        }
    }

    pub fn push(&mut self, board: Option<Rules>, fields: impl IntoIterator<Item = Field>) {
        let numbers =
            [Rules::rows, Rules::cols, Rules::k].map(|of| board.map(|rules| of(rules) as u64).into());
        let rule = board.map(|rules| rules.rule().name()).into();
        let row: Vec<Field> = numbers.into_iter().chain([rule]).chain(fields).collect();
        debug_assert_eq!(row.len(), self.columns.len());
        self.rows.push(row);
    }

    pub fn stem(&self) -> &'static str {
        self.file.trim_end_matches(".csv")
    }

    pub fn to_csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(&self.columns).expect("memory takes any write");
        for row in &self.rows {
            writer.write_record(row.iter().map(Field::to_csv)).expect("memory takes any write");
        }
        writer.into_inner().expect("memory takes any write")
    }

    /// A list of objects, one for each row.
    pub fn to_json(&self) -> Value {
        let object = |row: &Vec<Field>| {
            self.columns.iter().zip(row).map(|(&name, field)| (name, field.to_json())).collect()
        };
        self.rows.iter().map::<Value, _>(object).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_never_nan() {
        for (number, text) in
            [(0.5, "0.5"), (1.0, "1.0"), (100.0, "100.0"), (-1e-9, "0.0"), (2.0 / 3.0, "0.666667")]
        {
            assert_eq!(Field::rate(number).to_csv(), text);
        }
        for number in [f64::NAN, f64::INFINITY] {
            assert_eq!(
                (Field::rate(number).to_csv(), Field::rate(number).to_json()),
                (String::new(), Value::Null)
            );
        }
    }
}
