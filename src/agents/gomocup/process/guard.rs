//! Makes sure, on Linux, that no engine and nothing that it started outlives this process: not
//! one that has left its process group, and not if this process is killed outright.
//!
//! Each engine inherits a tag in its environment. A second copy of this program waits for a word from us,
//! or for our pipe to close, and then kills whatever has one of the run's tags.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::OnceLock;

use crate::game::entropy;

/// The hidden command that runs [`run_guard`].
pub(crate) const GUARD_COMMAND: &str = "guard-engines";
const TAG_PREFIX: &str = "KINAROW_RUN_";

/// The words that start the command line. A program that only calls the library has none, and so no guard.
pub(crate) static PROGRAM: OnceLock<Vec<OsString>> = OnceLock::new();

/// The name of a variable. A name, not a value, so that an engine which is itself a manager adds its tags to ours.
pub(crate) fn new_tag() -> String {
    format!("{TAG_PREFIX}{:016X}", entropy())
}

/// Ends the engines that have its tags when it is dropped, or when this process dies.
pub(crate) struct Guard(Option<Child>);

impl Guard {
    #[cfg(target_os = "linux")]
    pub fn spawn(tags: &[&str]) -> Self {
        use std::os::unix::process::CommandExt;
        use std::process::{Command, Stdio};
        let Some(program) = PROGRAM.get() else { return Self(None) };
        let mut command = Command::new(&program[0]);
        if program.len() == 1 {
            command.arg0("kinarow");
        }
        command.args(&program[1..]).args([GUARD_COMMAND, &tags.join(",")]).process_group(0);
        Self(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok())
    }

    #[cfg(not(target_os = "linux"))]
    pub fn spawn(_: &[&str]) -> Self {
        Self(None)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            // Closing the pipe is not enough, since a fork of this process may hold it open.
            let _ = child.stdin.take().map(|mut stdin| stdin.write_all(b"\n"));
            let _ = child.wait();
        }
    }
}

/// Waits for a byte on stdin or for its end, and kills every process with one of the comma-separated tags.
pub(crate) fn run_guard(tags: &str) {
    let _ = std::io::stdin().read_exact(&mut [0]);
    let pairs = Vec::from_iter(
        tags.split(',').filter(|tag| tag.starts_with(TAG_PREFIX)).map(|tag| format!("{tag}=1")),
    );
    // One may start another while it is being killed.
    for _ in 0..100 {
        if kill_tagged(&pairs) == 0 {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}

#[cfg(target_os = "linux")]
fn kill_tagged(tags: &[String]) -> usize {
    use rustix::process::{Pid, Signal, kill_process};
    let tagged = std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let environment = std::fs::read(entry.path().join("environ")).ok()?;
        environment
            .split(|&byte| byte == 0)
            .any(|pair| tags.iter().any(|tag| pair == tag.as_bytes()))
            .then_some(pid)
    });
    tagged.filter(|&pid| kill_process(pid, Signal::KILL).is_ok()).count()
}

#[cfg(not(target_os = "linux"))]
fn kill_tagged(_: &[String]) -> usize {
    0
}
