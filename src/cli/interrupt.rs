//! Ctrl-C and SIGTERM.

use std::sync::atomic::{AtomicBool, Ordering};

/// The exit code of an interrupted command.
pub(super) const INTERRUPTED: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on a signal sets the flag, instead of ending the process.
pub(super) fn catch() -> &'static AtomicBool {
    // This fails only if the program has a handler already, which then stays in charge.
    let _ = ctrlc::set_handler(|| REQUESTED.store(true, Ordering::Relaxed));
    &REQUESTED
}

pub(super) fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Makes the end of stdin count as a signal, so that a run ends when whatever started it dies.
pub(super) fn catch_end_of_input() {
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        REQUESTED.store(true, Ordering::Relaxed);
    });
}
