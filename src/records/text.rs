//! Text files as people save them, in any encoding and with any kind of line end. This is the one
//! place where a file's bytes become text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::binary;
use crate::error::{Error, Result};

/// The encoding is guessed from this much of a file.
const GUESSED_BYTES: u64 = 1 << 20;
/// A format must show itself, and a table its header, within this many bytes of the start.
const HEAD_BYTES: u64 = 64 << 10;
/// The path that stands for standard input.
pub(crate) const STDIN: &str = "-";

/// Decodes a file that begins with `start` to UTF-8, by its byte-order mark or else by chardetng's guess.
fn decoded(start: Vec<u8>, rest: Box<dyn Read>) -> Box<dyn Read> {
    let is_whole = (start.len() as u64) < GUESSED_BYTES;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&start, is_whole);
    // The `uk` hint makes it prefer Windows-1252, which Excel saves, to the other Latin encodings.
    let encoding = detector.guess(Some(b"uk"), Utf8Detection::Allow);
    // A terminal that is asked again after its end waits for more.
    let bytes = Cursor::new(start).chain(rest.take(if is_whole { 0 } else { u64::MAX }));
    // Asked for fewer than four bytes at the end of a file, the decoder gives part of a character.
    Box::new(BufReader::new(
        DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(bytes),
    ))
}

/// A file that is open, with its start read so that its format can be told. A pipe cannot be opened twice.
pub(crate) struct TextFile {
    pub path: PathBuf,
    /// UTF-8, but for a last character that may be cut in two.
    pub(super) head: Vec<u8>,
    rest: Box<dyn Read>,
    /// Zero for a pipe or a device.
    length: u64,
}

impl TextFile {
    /// Opens a file, or standard input for [`STDIN`]. A known binary format is refused by name.
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |error| Error::reading(path, &error);
        let (mut source, length): (Box<dyn Read>, _) = if path == Path::new(STDIN) {
            (Box::new(io::stdin()), 0)
        } else {
            (Box::new(File::open(path).map_err(unreadable)?), path.metadata().map_err(unreadable)?.len())
        };
        let mut start = Vec::new();
        let mut head = Vec::new();
        source.by_ref().take(GUESSED_BYTES).read_to_end(&mut start).map_err(unreadable)?;
        binary::refusal(path, &start).map_or(Ok(()), Err)?;
        let mut rest = decoded(start, source);
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        Ok(Self { path: path.to_owned(), head, rest, length })
    }

    pub(super) fn check_is_text(&self) -> Result<()> {
        if self.head.contains(&0) { Err(not_text(&self.path)) } else { Ok(()) }
    }

    pub(super) fn into_stream(self) -> impl Read {
        Cursor::new(self.head).chain(self.rest)
    }

    /// The whole of it, if it is at most `limit_mb` megabytes, with every line ending in a plain line feed.
    pub fn into_text(self, limit_mb: u64) -> Result<String> {
        let path = self.path.clone();
        let limit = limit_mb << 20;
        if self.length > limit {
            return Err(too_large(&path, limit_mb));
        }
        let mut stream = self.into_stream();
        let mut bytes = Vec::new();
        let unreadable = |e| Error::reading(&path, &e);
        while let length @ 1.. = stream.by_ref().take(1 << 20).read_to_end(&mut bytes).map_err(unreadable)? {
            if bytes[bytes.len() - length..].contains(&0) {
                return Err(not_text(&path));
            } else if bytes.len() as u64 > limit {
                return Err(too_large(&path, limit_mb));
            }
        }
        // DOS editors end a file with Ctrl-Z.
        bytes.pop_if(|byte| *byte == 0x1a);
        let text = String::from_utf8(bytes).expect("it has been decoded");
        Ok(if text.contains('\r') {
            text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text
        })
    }
}

/// A whole file of at most `limit_mb` megabytes, with every line ending in a plain line feed.
pub(crate) fn read(path: &Path, limit_mb: u64) -> Result<String> {
    TextFile::open(path)?.into_text(limit_mb)
}

/// The lines that hold anything, trimmed, with their numbers.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (u64, &str)> + Clone {
    // Files that were joined keep their byte-order marks.
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// In lower case, and empty if there is none.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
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

/// A path as a shell would need it typed.
pub(crate) fn shell_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into_owned() };
    if cfg!(windows) {
        // cmd.exe keeps single quotes, and no path there holds a double one.
        let is_plain = text.chars().all(|c| c.is_alphanumeric() || r"\/:._-".contains(c));
        return if is_plain { text } else { format!("\"{text}\"") };
    }
    shell_words::quote(&text).into_owned()
}

fn too_large(path: &Path, limit_mb: u64) -> Error {
    Error::input(format!(
        "{} is over the limit of {limit_mb} MB: check that it is the right file",
        path.display()
    ))
}

fn not_text(path: &Path) -> Error {
    Error::input(format!("{} is not a text file: save it as plain text or CSV", path.display()))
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
        ] {
            let path = folder.path().join("file");
            std::fs::write(&path, &bytes).unwrap();
            assert_eq!(read(&path, 1).unwrap(), "café\nb\n", "{bytes:?}");
        }
    }

    #[test]
    fn a_file_that_ends_inside_a_character_is_still_text() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for length in 0..70 {
            let text = "a".repeat(length);
            let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
            for whole in [utf16, format!("\u{feff}{text}").into_bytes()] {
                std::fs::write(&file, [whole, vec![0xc3]].concat()).unwrap();
                assert_eq!(read(file.path(), 1).unwrap(), format!("{text}\u{fffd}"));
            }
        }
    }

    #[test]
    fn an_accent_reads_rightly_anywhere_in_the_first_megabyte() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for name in ["naïve", "µ-net", "Hélène", "Größe v Käärme", "é"] {
            for before in [0, HEAD_BYTES - 3, HEAD_BYTES - 1, GUESSED_BYTES - 30] {
                let text = format!("{}{name},b\n", "\n".repeat(before as usize));
                for encoding in [encoding_rs::UTF_8, encoding_rs::WINDOWS_1252] {
                    std::fs::write(&file, encoding.encode(&text).0).unwrap();
                    assert_eq!(read(file.path(), 1).unwrap().trim_start(), text.trim_start(), "{before}");
                }
            }
        }
    }
}
