//! Files that are not text, named for what they are.

use std::path::Path;

use super::text::extension;
use crate::error::Error;

const SPREADSHEET: &str = "a spreadsheet: save the sheet as CSV";

/// The place and bytes of each kind's signature, and what to say of it.
const SIGNATURES: [(usize, &[u8], &str); 11] = [
    (0, b"PK\x03\x04", "a zip archive: unpack it, and name the files or their folder"),
    (0, b"7z\xbc\xaf", "a 7z archive: unpack it, and name the files or their folder"),
    (0, b"Rar!\x1a", "a RAR archive: unpack it, and name the files or their folder"),
    (257, b"ustar", "a tar archive: unpack it, and name the files or their folder"),
    (0, b"\x1f\x8b", "compressed with gzip: unpack it first, with gunzip"),
    (4, b"1AY&SY", "compressed with bzip2: unpack it first, with bunzip2"),
    (0, b"\xfd7zXZ", "compressed with xz: unpack it first, with unxz"),
    (0, b"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first, with unzstd"),
    (0, b"\xd0\xcf\x11\xe0", SPREADSHEET),
    (0, b"PAR1\x15", "a Parquet table: save it as CSV"),
    (0, b"\xffRenLib", "a RenLib library, which is a tree of positions, not games: save a line of it as SGF"),
];

/// The refusal of a file that starts with these bytes, if they are those of a known binary format.
pub(super) fn refusal(path: &Path, start: &[u8]) -> Option<Error> {
    // A `.pos` is the number of its moves and then a byte for each, but books in pos notation are named so too.
    let is_counted = start.first().is_some_and(|&moves| usize::from(moves) == start.len() - 1);
    let is_plain = start.first().is_some_and(u8::is_ascii_graphic)
        && start.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let signed =
        SIGNATURES.iter().find(|(at, bytes, _)| start.get(*at..).is_some_and(|s| s.starts_with(bytes)));
    let what = match extension(path).as_str() {
        "xlsx" | "xlsm" | "ods" | "numbers" if signed.is_some() => SPREADSHEET,
        "pos" if is_counted && !is_plain => {
            "a binary .pos of RenLib or Yixin-Board: save the game as PSQ or SGF, or give its moves as text"
        }
        _ => signed?.2,
    };
    Some(Error::input(format!("{} is {what}", path.display())))
}
