//! Ctrl-C, SIGTERM and SIGHUP.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::time::Duration;

/// The exit code of an interrupted command.
pub(super) const INTERRUPTED: u8 = 130;

/// Set by a signal, once [`catch`] has been called.
pub(super) static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static PREPARING: AtomicBool = AtomicBool::new(false);

/// How long preparations get to notice a signal, and to close any engine.
const GRACE: Duration = Duration::from_secs(1);

fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
    std::thread::sleep(GRACE);
    if PREPARING.load(Ordering::Relaxed) {
        std::process::exit(INTERRUPTED.into());
    }
}

/// Runs work that leaves nothing to save, so a signal that it does not notice ends the process.
pub(super) fn preparing(work: impl FnOnce()) {
    PREPARING.store(true, Ordering::Relaxed);
    work();
    PREPARING.store(false, Ordering::Relaxed);
}

/// From now on a signal sets the flag, instead of ending the process.
pub(super) fn catch() -> Arc<AtomicBool> {
    static ONCE: Once = Once::new();
    ONCE.call_once(set_handlers);
    Arc::clone(&REQUESTED)
}

pub(super) fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

#[cfg(unix)]
fn set_handlers() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    // `nohup` works by ignoring SIGHUP, which a handler would undo, for the engines too.
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))
    {
        std::thread::spawn(move || signals.forever().for_each(|_| request()));
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn set_handlers() {
    // This fails only if the program has a handler already, which then stays in charge.
    let _ = ctrlc::set_handler(request);
}
