use std::io::{self, BufRead, BufReader, Read};

const MAX_ROW_BYTES: usize = 1 << 20;

/// Feeds the CSV reader one line at a time, and counts them. The reader's own count misses blank
/// lines and lone carriage returns. It also fails a row that never ends, as an open quote's may not.
pub(super) struct Lines {
    source: BufReader<Box<dyn Read>>,
    /// The line of the last byte handed out, and that byte.
    line: u64,
    last: u8,
    /// How many more bytes the current row may have.
    left: usize,
}

impl Lines {
    pub fn new(source: impl Read + 'static) -> Self {
        Self {
            source: BufReader::with_capacity(64 << 10, Box::new(source)),
            line: 1,
            last: 0,
            left: MAX_ROW_BYTES,
        }
    }

    pub fn begin_row(&mut self) {
        self.left = MAX_ROW_BYTES;
    }

    /// The line of the last byte read.
    pub fn line(&self) -> u64 {
        self.line
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.source.fill_buf()?;
        let length =
            memchr::memchr2(b'\n', b'\r', available).map_or(available.len(), |end| end + 1).min(buffer.len());
        let Some(&last) = available[..length].last() else { return Ok(0) };
        buffer[..length].copy_from_slice(&available[..length]);
        self.line += u64::from(self.last == b'\n' || (self.last == b'\r' && buffer[0] != b'\n'));
        self.last = last;
        self.source.consume(length);
        self.left = self
            .left
            .checked_sub(length)
            .ok_or_else(|| io::Error::other("a row is over 1 MB long, or a quote is not closed"))?;
        Ok(length)
    }
}
