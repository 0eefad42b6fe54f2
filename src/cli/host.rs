//! Running a command inside another program, as the Python package does. The host stands in for the terminal and
//! for signals.

use std::cell::RefCell;
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, panic, thread};

use indicatif::TermLike;

use crate::runner::TICK;

/// The width of a progress bar's line, in characters.
const WIDTH: u16 = 79;

/// A program that runs commands in its own process.
pub trait Host: Send + Sync {
    /// Takes what would go to stdout.
    fn print(&self, text: &str);
    /// Takes what would go to stderr.
    fn status(&self, text: &str);
    /// Whether `status` leads to a person, and can write over a line.
    fn shows_progress(&self) -> bool;
    /// The flag that stops the command.
    fn halt(&self) -> Arc<AtomicBool>;
    /// Called on the command's own thread several times a second, so that the host can set that flag.
    fn poll(&self);
}

thread_local! {
    static HOST: RefCell<Option<Arc<dyn Host>>> = const { RefCell::new(None) };
}

/// The host of the command that this thread is running, if it has one.
pub(super) fn current() -> Option<Arc<dyn Host>> {
    HOST.with_borrow(Clone::clone)
}

pub(super) fn hosted<T>(host: Arc<dyn Host>, command: impl FnOnce() -> T) -> T {
    // An agent may itself run a command.
    let outer = HOST.replace(Some(host));
    let result = command();
    HOST.set(outer);
    result
}

/// Does `work` on another thread, and polls the host on this one.
pub fn polling<T: Send>(host: &dyn Host, work: impl FnOnce(&AtomicBool) -> T + Send) -> T {
    let ((done, waiting), halt) = (mpsc::channel::<()>(), host.halt());
    thread::scope(|scope| {
        let worker = scope.spawn(move || (work(&halt), drop(done)).0);
        while waiting.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            host.poll();
        }
        worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

/// A terminal of one line, which is as much as a notebook has.
pub(super) struct StatusLine(pub Arc<dyn Host>, pub Mutex<String>);

impl fmt::Debug for StatusLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("StatusLine")
    }
}

impl TermLike for StatusLine {
    fn width(&self) -> u16 {
        WIDTH
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.1.lock().unwrap_or_else(PoisonError::into_inner).push_str(text);
        Ok(())
    }

    fn write_line(&self, text: &str) -> io::Result<()> {
        self.write_str(text)
    }

    fn flush(&self) -> io::Result<()> {
        let line = std::mem::take(&mut *self.1.lock().unwrap_or_else(PoisonError::into_inner));
        self.0.status(&format!("{:1$}\r", line.trim(), WIDTH.into()));
        Ok(())
    }

    fn clear_line(&self) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_up(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_down(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_right(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_left(&self, _: usize) -> io::Result<()> {
        Ok(())
    }
}
