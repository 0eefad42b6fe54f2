//! What a game needs of the place where it is shown.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::board::{Cell, Position};
use crate::error::Error;

/// Why `play` ends.
pub(super) enum Leave {
    /// By request, or at the end of the input.
    Quit,
    Interrupted,
    Failed(Error),
}

impl From<Error> for Leave {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) trait Screen {
    /// Starts afresh under a heading, with no board.
    fn begin(&mut self, heading: &str) -> Result<(), Leave>;
    fn show(&mut self, position: &Position) -> Result<(), Leave>;
    fn say(&mut self, text: &str) -> Result<(), Leave>;
    /// Waits for a line. With `for_move`, a cell picked on the board counts as its name.
    fn ask(&mut self, prompt: &str, for_move: bool) -> Result<String, Leave>;
    /// Moves the cursor, if there is one.
    fn point_at(&mut self, _: Cell) {}
}

/// Waits for what an input thread sends, or for a signal.
pub(super) fn receive<T>(input: &Receiver<T>, halt: &AtomicBool) -> Result<T, Leave> {
    while !halt.load(Ordering::Relaxed) {
        match input.recv_timeout(Duration::from_millis(50)) {
            Ok(item) => return Ok(item),
            Err(RecvTimeoutError::Disconnected) if !halt.load(Ordering::Relaxed) => return Err(Leave::Quit),
            Err(_) => {}
        }
    }
    Err(Leave::Interrupted)
}
