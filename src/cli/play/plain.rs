//! Plain text, line by line: for pipes, and terminals that can do no more.

use std::io::{IsTerminal, stdin};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver};

use super::screen::{Leave, Screen, receive};
use crate::board::Position;
use crate::cli::console::print;
use crate::record::Diagram;
use crate::record::text::{on_one_line, read_line};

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
    fn begin(&mut self, heading: &str) -> Result<(), Leave> {
        Ok(print(&format!("\n{heading}\n"))?)
    }

    fn show(&mut self, position: &Position) -> Result<(), Leave> {
        Ok(print(&format!("\n{}\n", Diagram::new(position).plain()))?)
    }

    fn say(&mut self, text: &str) -> Result<(), Leave> {
        Ok(print(&format!("{text}\n"))?)
    }

    fn ask(&mut self, prompt: &str, _: bool) -> Result<String, Leave> {
        print(&format!("{prompt}: "))?;
        let line = receive(&self.lines, self.halt);
        // A terminal has echoed the line itself.
        if line.is_err() || !stdin().is_terminal() {
            self.say(line.as_deref().unwrap_or_default())?;
        }
        line
    }
}
