//! Where a game is shown, and the plain form of that: line by line, for pipes and screen readers.

use std::io::{IsTerminal, stdin};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::cli::console::print;
use crate::error::Error;
use crate::game::notation::Diagram;
use crate::game::{Cell, Position};
use crate::records::text::{on_one_line, read_line};

/// Why `play` ends.
pub(super) enum Exit {
    /// By request, or at the end of the input.
    Quit,
    Interrupted,
    Failed(Error),
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) trait Screen {
    /// Starts afresh under a heading, with no board.
    fn begin(&mut self, heading: &str) -> Result<(), Exit>;
    fn show(&mut self, position: &Position) -> Result<(), Exit>;
    fn say(&mut self, text: &str) -> Result<(), Exit>;
    /// Waits for a line. With `for_move`, a cell picked on the board counts as its name.
    fn ask(&mut self, prompt: &str, for_move: bool) -> Result<String, Exit>;
    /// Moves the cursor, if there is one.
    fn point_at(&mut self, _: Cell) {}
}

/// Waits for what an input thread sends, or for a signal.
pub(super) fn receive<T>(input: &Receiver<T>, halt: &AtomicBool) -> Result<T, Exit> {
    while !halt.load(Ordering::Relaxed) {
        match input.recv_timeout(Duration::from_millis(50)) {
            Ok(item) => return Ok(item),
            Err(RecvTimeoutError::Disconnected) if !halt.load(Ordering::Relaxed) => return Err(Exit::Quit),
            Err(_) => {}
        }
    }
    Err(Exit::Interrupted)
}

const MAX_LINE_BYTES: u64 = 4096;

pub(super) struct Plain {
    lines: Receiver<String>,
    halt: &'static AtomicBool,
}

impl Plain {
    pub fn new(halt: &'static AtomicBool) -> Self {
        let (sender, lines) = mpsc::sync_channel(0);
        // A read cannot be interrupted, so it has a thread of its own.
        std::thread::spawn(move || {
            while let Ok(Some(line)) = read_line(&mut stdin().lock(), MAX_LINE_BYTES)
                && sender.send(on_one_line(&line).trim().to_owned()).is_ok()
            {}
        });
        Self { lines, halt }
    }
}

impl Screen for Plain {
    fn begin(&mut self, heading: &str) -> Result<(), Exit> {
        Ok(print(&format!("\n{heading}\n"))?)
    }

    fn show(&mut self, position: &Position) -> Result<(), Exit> {
        Ok(print(&format!("\n{}\n", Diagram::new(position).plain()))?)
    }

    fn say(&mut self, text: &str) -> Result<(), Exit> {
        Ok(print(&format!("{text}\n"))?)
    }

    fn ask(&mut self, prompt: &str, _: bool) -> Result<String, Exit> {
        print(&format!("{prompt}: "))?;
        let line = receive(&self.lines, self.halt);
        // A terminal has echoed the line itself.
        if line.is_err() || !stdin().is_terminal() {
            self.say(line.as_deref().unwrap_or_default())?;
        }
        line
    }
}
