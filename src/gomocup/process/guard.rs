//! Makes sure, on Linux, that no engine and nothing that it started outlives this process: not
//! one that has left its process group, and not if this process is killed outright.
//!
//! Engines inherit a tag in their environment. A second copy of this program waits for a pipe
//! from us to close, and then kills whatever has the tag.

use std::process::{Child, Command};
use std::sync::LazyLock;

/// The hidden command that runs [`run_guard`].
pub(crate) const GUARD_COMMAND: &str = "guard-engines";

/// The name of the tag. A name, not a value, so that an engine which is itself a manager adds
/// its tag to ours.
static TAG: LazyLock<String> = LazyLock::new(|| format!("KINAROW_RUN_{:016X}", rand::random::<u64>()));

pub(super) fn tag(command: &mut Command) {
    command.env(&*TAG, "1");
}

/// Ends all engines when it is dropped, or when this process dies.
pub(crate) struct Guard(Option<Child>);

impl Guard {
    #[cfg(target_os = "linux")]
    pub fn spawn() -> Self {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut command = Command::new("/proc/self/exe");
        command.arg0("kinarow").args([GUARD_COMMAND, &TAG]).process_group(0);
        Self(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok())
    }

    #[cfg(not(target_os = "linux"))]
    pub fn spawn() -> Self {
        Self(None)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        let _ = self.0.as_mut().map(Child::wait);
    }
}

/// Waits for the end of stdin, and kills every process with the tag.
pub(crate) fn run_guard(tag: &str) {
    let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
    // One may start another while it is being killed.
    for _ in 0..100 {
        if !tag.starts_with("KINAROW_RUN_") || kill_tagged(&format!("{tag}=1")) == 0 {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}

#[cfg(target_os = "linux")]
fn kill_tagged(tag: &str) -> usize {
    use rustix::process::{Pid, Signal, kill_process};
    let tagged = std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let environment = std::fs::read(entry.path().join("environ")).ok()?;
        environment.split(|&byte| byte == 0).any(|pair| pair == tag.as_bytes()).then_some(pid)
    });
    tagged.filter(|&pid| kill_process(pid, Signal::KILL).is_ok()).count()
}

#[cfg(not(target_os = "linux"))]
fn kill_tagged(_: &str) -> usize {
    0
}
