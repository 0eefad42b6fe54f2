//! Writes a file so that it is never seen half written.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// Replaces a file in one step.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, false)
}

/// With `durable`, the bytes reach the disk first, so that a power cut leaves the old or the new.
pub(super) fn replace(path: &Path, bytes: &[u8], durable: bool) -> Result<()> {
    let mut new_file = AtomicFile::create(path)?;
    new_file.write(bytes)?;
    new_file.finish(durable)
}

/// A file that is written beside its place, and put there only once it is whole.
pub(super) struct AtomicFile {
    path: PathBuf,
    file: BufWriter<fs::File>,
    /// Deleted unless it is finished. Its name is fixed, so kills leave at most one behind.
    temporary: TempPath,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        let unwritable = |error| Error::writing(path, &error);
        let temporary =
            TempPath::try_from_path(path.with_added_extension("kinarow-part")).map_err(unwritable)?;
        let file = BufWriter::with_capacity(64 << 10, fs::File::create(&temporary).map_err(unwritable)?);
        Ok(Self { path: path.to_owned(), file, temporary })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_with(|file| file.write_all(bytes))
    }

    pub fn write_with(
        &mut self,
        write: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>,
    ) -> Result<()> {
        write(&mut self.file).map_err(|error| Error::writing(&self.path, &error))
    }

    /// With `durable`, the bytes reach the disk.
    pub fn flush(&mut self, durable: bool) -> Result<()> {
        self.write_with(|file| {
            file.flush().and_then(|()| if durable { file.get_ref().sync_data() } else { Ok(()) })
        })
    }

    pub fn finish(mut self, durable: bool) -> Result<()> {
        self.flush(durable)?;
        self.temporary.persist(&self.path).map_err(|failed| Error::writing(&self.path, &failed.error))
    }
}
