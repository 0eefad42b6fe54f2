//! Opens text files as people save them: with or without a byte-order mark, in UTF-8 or UTF-16,
//! or in Windows' legacy encoding, with any kind of line end.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};

/// The bytes of `source` without a byte-order mark, turned into UTF-8 if they are UTF-16.
pub(crate) fn transcode(mut source: impl BufRead) -> io::Result<impl Read> {
    // Without a mark, UTF-16 shows in the zero half of its first characters.
    let unmarked = match source.fill_buf()? {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    };
    Ok(DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).strip_bom(true).build(source))
}

/// Bytes as UTF-8 if they are, and otherwise as Windows-1252, which is what Excel saves.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}

/// A whole file of at most `limit_mb` megabytes, [`transcode`]d, with plain line feeds.
pub(crate) fn read_bytes(path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let limit = limit_mb << 20;
    let unreadable = |error| Error::reading(path, &error);
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > limit {
        return Err(too_large(path, limit_mb));
    }
    let (mut text, mut bytes) = (transcode(BufReader::new(file)).map_err(unreadable)?, Vec::new());
    // A pipe or a device has no length to check beforehand.
    while let length @ 1.. = text.by_ref().take(1 << 20).read_to_end(&mut bytes).map_err(unreadable)? {
        if bytes[bytes.len() - length..].contains(&0) {
            return Err(not_text(path));
        } else if bytes.len() as u64 > limit {
            return Err(too_large(path, limit_mb));
        }
    }
    // DOS editors end a file with Ctrl-Z.
    bytes.pop_if(|byte| *byte == 0x1a);
    Ok(with_line_feeds(bytes))
}

/// The next line of a pipe, cut to `most` bytes, or `None` at its end.
pub(crate) fn read_line(source: &mut impl BufRead, most: u64) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    source.by_ref().take(most).read_until(b'\n', &mut line)?;
    if line.len() as u64 == most && !line.ends_with(b"\n") {
        source.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
}

/// The text with a space for each control character.
pub(crate) fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub(super) fn too_large(path: &Path, limit_mb: u64) -> Error {
    Error::input(format!(
        "{} is over the limit of {limit_mb} MB: check that it is the right file",
        path.display()
    ))
}

pub(crate) fn not_text(path: &Path) -> Error {
    Error::input(format!("{} is not a text file: save it as plain text or CSV", path.display()))
}

/// A whole file as text, with every line ending in a plain line feed.
pub(crate) fn read(path: &Path, limit_mb: u64) -> Result<String> {
    Ok(String::from_utf8(read_bytes(path, limit_mb)?)
        .unwrap_or_else(|other| decode(other.as_bytes()).into_owned()))
}

/// Carriage returns before a line feed go, and any other becomes one.
fn with_line_feeds(mut bytes: Vec<u8>) -> Vec<u8> {
    let (mut kept, Some(first)) = (0, memchr::memchr(b'\r', &bytes)) else { return bytes };
    for at in first..bytes.len() {
        if !matches!(bytes[at..], [b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..]) {
            bytes[first + kept] = if bytes[at] == b'\r' { b'\n' } else { bytes[at] };
            kept += 1;
        }
    }
    bytes.truncate(first + kept);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_saved_form_reads_as_the_same_text() {
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let folder = tempfile::tempdir().unwrap();
        for bytes in [
            "café\nb\n".as_bytes().to_vec(),
            "\u{feff}café\r\nb\r\n".as_bytes().to_vec(),
            b"caf\xe9\rb\r\x1a".to_vec(),
            utf16("\u{feff}café\r\nb\r\n", u16::to_le_bytes),
            utf16("\u{feff}café\nb\n", u16::to_be_bytes),
            utf16("café\nb\n", u16::to_le_bytes),
        ] {
            let path = folder.path().join("file");
            std::fs::write(&path, &bytes).unwrap();
            assert_eq!(read(&path, 1).unwrap(), "café\nb\n", "{bytes:?}");
        }
    }
}
