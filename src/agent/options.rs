use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::error::Error;
use crate::units::Count;

/// The `key=value` options of one agent spec. Each reader gives `None` for an option left out.
#[derive(Clone, Debug)]
pub struct Options(pub(super) Vec<(String, String)>);

impl Options {
    /// The value as written, without its quotes.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// A whole number, which may be written `5000`, `5_000`, `5k` or `2M`.
    ///
    /// # Errors
    /// If the value is not a whole number within `range`.
    pub fn count(&self, key: &str, range: RangeInclusive<u64>) -> Result<Option<u64>, Error> {
        self.within(key, range, "a whole number", |text| text.parse().ok().map(|Count(count)| count))
    }

    /// A decimal number.
    ///
    /// # Errors
    /// If the value is not a number within `range`.
    pub fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, Error> {
        self.within(key, range, "a number", |text| text.parse().ok())
    }

    fn within<T: PartialOrd + Display>(
        &self,
        key: &str,
        range: RangeInclusive<T>,
        what: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let checked = |text| {
            parse(text).filter(|value| range.contains(value)).ok_or_else(|| {
                Error::input(format!(
                    "{key}={text} is not valid: use {what} from {} to {}",
                    range.start(),
                    range.end()
                ))
            })
        };
        self.text(key).map(checked).transpose()
    }
}
