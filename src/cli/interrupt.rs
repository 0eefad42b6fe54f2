//! Ctrl-C, SIGTERM and SIGHUP, or a host's word in their place.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::time::Duration;

use super::host;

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
pub(super) fn preparing<T: Send>(work: impl FnOnce(&AtomicBool) -> T + Send) -> T {
    if let Some(host) = host::current() {
        return host::polling(host.as_ref(), work);
    }
    PREPARING.store(true, Ordering::Relaxed);
    let result = work(&catch());
    PREPARING.store(false, Ordering::Relaxed);
    result
}

/// Runs work that watches the flag, and saves what it has if that is set.
pub(super) fn watching<T: Send>(work: impl FnOnce(&Arc<AtomicBool>) -> T + Send) -> T {
    let halt = catch();
    match host::current() {
        Some(host) => host::polling(host.as_ref(), |_| work(&halt)),
        None => work(&halt),
    }
}

/// From now on a signal sets the flag, instead of ending the process.
pub(super) fn catch() -> Arc<AtomicBool> {
    static ONCE: Once = Once::new();
    host::current().map(|host| host.halt()).unwrap_or_else(|| {
        ONCE.call_once(set_handlers);
        Arc::clone(&REQUESTED)
    })
}

#[cfg(unix)]
fn set_handlers() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    // `nohup` works by ignoring SIGHUP, which a handler would undo, for the engines too.
    let hangup = (is_ignored(SIGHUP) == Some(false)).then_some(SIGHUP);
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))
    {
        std::thread::spawn(move || signals.forever().for_each(|_| request()));
    }
}

/// `None` where the system does not say.
#[cfg(unix)]
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1) & 1 == 1)
}

#[cfg(not(unix))]
fn set_handlers() {
    // This fails only if the program has a handler already, which then stays in charge.
    let _ = ctrlc::set_handler(request);
}

/// Long work must ask this several times a second, since a host looks for signals only then.
pub(super) fn is_requested() -> bool {
    let halt = host::current().inspect(|host| host.poll()).map(|host| host.halt());
    halt.as_ref().unwrap_or(&REQUESTED).load(Ordering::Relaxed)
}

/// Makes the end of stdin count as a signal, so that a run ends when whatever started it dies.
pub(super) fn catch_end_of_input() {
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        request();
    });
}
