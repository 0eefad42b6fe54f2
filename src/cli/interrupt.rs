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
