//! One value of a table as spreadsheets treat it: numbers in their spellings, and text that must not run as a formula.

use std::borrow::Cow;

/// Text that is a formula, or that would read back as a guarded one.
pub(crate) fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}

/// The text, behind a `'` if it needs one.
pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The text that [`guard`] was given.
pub(crate) fn unguard(field: &str) -> &str {
    field.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(field)
}

const NOT_WHOLE: &str = "is not a whole number";
const TOO_LARGE: u64 = 1_000_000_000_000_000;

/// Reads `1,234`, `1 234`, `1.234,00`, `12.0` or `1e+05`. A count has no fraction, which settles most
/// doubts over what a point or a comma means.
pub(super) fn whole_number(text: &str, separator: u8) -> Result<u64, &'static str> {
    let text = text.trim_start_matches(['+', '\'']);
    if let Some((mantissa, exponent)) = text.split_once(['e', 'E']) {
        return scientific(mantissa, exponent);
    }
    let mut groups: Vec<&str> = text.split(['.', ',', ' ', '\'', '’', '_', '\u{a0}', '\u{202f}']).collect();
    let marks: Vec<char> = text.chars().filter(|c| !c.is_ascii_digit()).collect();
    if let (&[.., mark @ ('.' | ',')], &[first, .., last]) = (&marks[..], &groups[..]) {
        let may_be_decimal =
            last.bytes().all(|digit| digit == b'0') && !marks[..marks.len() - 1].contains(&mark);
        let may_group = last.len() == 3
            && first.len() <= 3
            && !first.starts_with('0')
            && marks.iter().all(|&other| other == mark);
        // A file that separates by commas has decimal points.
        match (may_be_decimal, may_group) {
            (true, true) if !(mark == ',' && separator == b',') => return Err("could be ones or thousands"),
            (true, false) => drop(groups.pop()),
            (false, false) => return Err(NOT_WHOLE),
            (false, true) if mark == '.' && marks.len() == 1 && separator == b',' => return Err(NOT_WHOLE),
            _ => {}
        }
    }
    let well_grouped = groups[1..].iter().all(|group| group.len() == 3);
    groups.concat().parse().ok().filter(|&count| well_grouped && count < TOO_LARGE).ok_or(NOT_WHOLE)
}

/// Reads R's `1e+05` or NumPy's `1.230000e+02`, but not a spreadsheet's `1.23E+06`, which hides digits.
fn scientific(mantissa: &str, exponent: &str) -> Result<u64, &'static str> {
    let (units, decimals) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let exponent: u8 = exponent.parse().map_err(|_| NOT_WHOLE)?;
    let count: f64 = format!("{units}.{decimals}e{exponent}").parse().map_err(|_| NOT_WHOLE)?;
    if !(0.0..TOO_LARGE as f64).contains(&count) || count.fract() != 0.0 {
        return Err(NOT_WHOLE);
    }
    if (1..usize::from(exponent)).contains(&decimals.len()) {
        Err("may have been rounded")
    } else {
        Ok(count as u64)
    }
}

/// Reads a number from 0 to 1: `0.25`, `0,25` or `25%`.
pub(crate) fn fraction(text: &str) -> Option<f64> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let number: f64 = number.trim_start_matches('\'').trim().replace(',', ".").parse().ok()?;
    Some(number / whole).filter(|fraction| (0.0..=1.0).contains(fraction))
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn guarded_text_reads_back_as_itself() {
        for (text, field) in
            [("=1+1", "'=1+1"), ("@a", "'@a"), ("'=a", "''=a"), ("'tis", "'tis"), ("a-b", "a-b")]
        {
            assert_eq!(guard(text), field);
            assert_eq!(unguard(field), text);
        }
    }

    #[test]
    fn fractions_lie_between_0_and_1() {
        assert_eq!(["0.25", "0,25", "25%", "25,0\u{a0}%", "2.5E-01"].map(fraction), [Some(0.25); 5]);
        assert_eq!(["25", "-0.1", "NaN", ""].map(fraction), [None; 4]);
    }

    #[test]
    fn counts_are_read_only_where_they_can_mean_one_thing() {
        for (text, separator, expected) in [
            ("12.0", b',', Some(12)),
            ("12,00", b';', Some(12)),
            ("1,234", b',', Some(1234)),
            ("1,000", b',', Some(1000)),
            ("1.234", b';', Some(1234)),
            ("1.234,00", b';', Some(1234)),
            ("1.000.000", b';', Some(1_000_000)),
            ("1\u{a0}000", b';', Some(1000)),
            ("1e+05", b',', Some(100_000)),
            ("9E+00", b',', Some(9)),
            ("1,50E+01", b';', Some(15)),
            ("1.230000000000000000e+02", b',', Some(123)),
            ("1.23E+06", b',', None),
            ("1.25E+01", b',', None),
            ("1e-01", b',', None),
            ("1e+99", b',', None),
            ("-1e+02", b',', None),
            ("none", b',', None),
            ("1.000", b';', None),
            ("1.234", b',', None),
            ("12.5", b',', None),
            ("0.125", b';', None),
            ("-3", b',', None),
            ("1 2", b',', None),
            ("n/a", b',', None),
            (".", b',', None),
        ] {
            assert_eq!(whole_number(text, separator).ok(), expected, "{text}");
        }
    }
}
