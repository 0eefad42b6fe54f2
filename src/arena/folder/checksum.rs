//! Tells whether a file still has the bytes that it had.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// How many bytes, and their CRC-32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checksum {
    pub bytes: u64,
    crc32: u32,
}

impl Checksum {
    pub(crate) fn of_file(path: &Path) -> io::Result<Self> {
        let mut checksum = Self::default();
        io::copy(&mut BufReader::with_capacity(256 << 10, File::open(path)?), &mut checksum)?;
        Ok(checksum)
    }

    pub(crate) fn add(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(bytes);
        *self = Self { bytes: self.bytes + bytes.len() as u64, crc32: hasher.finalize() };
    }
}

impl Write for Checksum {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
