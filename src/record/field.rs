//! Keeps people's text from being run as a formula when a spreadsheet opens a CSV.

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
}
