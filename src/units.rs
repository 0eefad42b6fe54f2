//! Counts, times, sizes and long texts, as people write and read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::error::Error;

/// A whole number: `5000`, `5_000`, `5k` or `2.5M`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count(pub u64);

impl Count {
    /// The number, if it is from 1 to `most`.
    pub fn up_to(self, most: u64, setting: &str) -> Result<u64, Error> {
        Some(self.0).filter(|count| (1..=most).contains(count)).ok_or_else(|| {
            Error::input(format!(
                "⟨{setting}={self}⟩ is out of range: use a number from 1 to {}",
                grouped(most)
            ))
        })
    }
}

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = text.trim().replace('_', "").to_ascii_lowercase();
        scaled(&plain, &[("k", 1_000), ("m", 1_000_000), ("g", 1_000_000_000), ("", 1)])
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not a count: write a whole number such as 5000, 5k or 2M"))
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A length of time: `100ms`, `2s`, `3m` or `1.5h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Time(pub Duration);

/// The units of time in microseconds. One that ends with another comes before it.
const TIME_UNITS: [(&str, u64); 6] = [
    ("us", 1),
    ("ms", 1_000),
    ("s", 1_000_000),
    ("m", 60_000_000),
    ("min", 60_000_000),
    ("h", 3_600_000_000),
];
pub(crate) const LONGEST_TIME: Duration = Duration::from_secs(1000 * 3600);

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = text.trim().to_ascii_lowercase();
        let micros = if plain == "0" { Some(0) } else { scaled(&plain, &TIME_UNITS) };
        let time = micros.map(Duration::from_micros).filter(|&time| time <= LONGEST_TIME).map(Self);
        time.ok_or_else(|| {
            format!("{text:?} is not a time: write a number and a unit, as in 100ms, 2s or 3m, up to 1000h")
        })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let micros = self.0.as_micros() as u64;
        let (name, unit) =
            TIME_UNITS[..3].iter().rfind(|(_, unit)| micros.is_multiple_of(*unit)).unwrap_or(&TIME_UNITS[0]);
        write!(f, "{}{name}", micros / unit)
    }
}

/// An amount of memory: a number of bytes, or `512KB`, `350MB` or `2GB` in powers of 1,024.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bytes(pub u64);

impl FromStr for Bytes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = text.trim().replace('_', "").to_ascii_lowercase();
        let plain = plain.strip_suffix("ib").or(plain.strip_suffix('b')).unwrap_or(&plain);
        scaled(plain, &[("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30), ("", 1)])
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not an amount of memory: write one such as 350MB or 2GB"))
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A decimal number times the unit that follows it, if that comes to a whole number.
fn scaled(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let (number, unit) = units.iter().find_map(|&(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)))?;
    let (whole, fraction) = number.trim_end().split_once('.').unwrap_or((number.trim_end(), ""));
    let digits = format!("{whole}{fraction}");
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let product = digits.parse::<u128>().ok()?.checked_mul(unit.into())?;
    let divisor = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
    (product % divisor == 0).then(|| (product / divisor).try_into().ok())?
}

/// A board's size: `15`, or `6x7` for rows × columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    pub rows: usize,
    pub cols: usize,
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (rows, cols) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        match (rows.trim().parse(), cols.trim().parse()) {
            (Ok(rows), Ok(cols)) => Ok(Self { rows, cols }),
            _ => Err(format!("{text:?} is not a size: write 15, or 6x7 for rows x columns")),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.cols)
    }
}

/// A number with commas between its thousands.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A number with its noun: `1 game`, `2,000 games`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A length of time to about three figures, in a unit that suits it.
pub(crate) fn duration(seconds: f64) -> String {
    let units = [(3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let number = seconds / size;
    format!("{number:.*} {unit}", usize::from(number < 100.0))
}

/// Text of at most `most` characters. It loses its middle, since messages end with a remedy and
/// the specs of a sweep differ at their ends.
pub(crate) fn abridged(text: &str, most: usize) -> String {
    let length = text.chars().count();
    let head = 5 * most / 12;
    if length > most {
        text.chars().take(head).chain(['…']).chain(text.chars().skip(length + head + 1 - most)).collect()
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_take_separators_and_suffixes() {
        for (text, count) in
            [("5000", 5000), ("5_000", 5000), ("5k", 5000), ("2M", 2_000_000), ("1.5K", 1500)]
        {
            assert_eq!(text.parse(), Ok(Count(count)));
        }
        assert_eq!(u64::MAX.to_string().parse(), Ok(Count(u64::MAX)));
        for text in ["", "k", "-1", "1.5", "1e3", "1,000", "5kk", "99999999999999999999", "."] {
            assert!(text.parse::<Count>().is_err(), "{text}");
        }
    }

    #[test]
    fn times_need_a_unit_and_read_back() {
        for (text, written) in
            [("100ms", "100ms"), ("2 S", "2s"), ("1.5m", "90s"), ("0.5ms", "500us"), ("0", "0s")]
        {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), written);
            assert_eq!(written.parse::<Time>(), text.parse());
        }
        for text in ["100", "-1s", "s", "1001h", "1d"] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 12_034_005].map(grouped), ["0", "999", "1,000", "12,034,005"]);
    }

    #[test]
    fn sizes_are_square_or_rows_by_columns() {
        assert_eq!("15".parse(), Ok(Size { rows: 15, cols: 15 }));
        assert_eq!("6 X 7".parse(), Ok(Size { rows: 6, cols: 7 }));
        assert!("6x".parse::<Size>().is_err());
    }
}
