//! A child's pipes on Unix. The game's own thread polls them, so a move costs no extra wake-up.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

pub(super) struct PolledPipes {
    input: ChildStdin,
    /// Stdout and stderr, until they end.
    outputs: [Option<File>; 2],
    buffer: Vec<u8>,
}

impl PolledPipes {
    /// The child leads a process group, so its own children can be ended with it, and the
    /// terminal's Ctrl-C does not make it look as if it had crashed.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut child = command.process_group(0).spawn()?;
        let input = child.stdin.take().expect("stdin is piped");
        // A child that stops reading must not be able to block us.
        let _ = rustix::io::ioctl_fionbio(&input, true);
        let outputs = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        Ok((
            child,
            Self { input, outputs: outputs.map(|output| output.map(File::from)), buffer: vec![0; 16 << 10] },
        ))
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.input.write_all(bytes)
    }

    /// Whether stdout has ended.
    pub fn is_closed(&self) -> bool {
        self.outputs[0].is_none()
    }

    /// Waits for output, and passes it on with its stream's number. No bytes mark a stream's end.
    pub fn read(&mut self, patience: Duration, mut take: impl FnMut(usize, &[u8])) {
        let mut open: Vec<PollFd<'_>> =
            self.outputs.iter().flatten().map(|file| PollFd::new(file, PollFlags::IN)).collect();
        let _ = poll(&mut open, Timespec::try_from(patience).ok().as_ref());
        let mut events = open.iter().map(|polled| !polled.revents().is_empty());
        let ready = self.outputs.each_ref().map(|output| output.is_some() && events.next() == Some(true));
        for (stream, output) in self.outputs.iter_mut().enumerate().filter(|&(stream, _)| ready[stream]) {
            match output.as_mut().map(|file| file.read(&mut self.buffer)) {
                Some(Ok(length @ 1..)) => take(stream, &self.buffer[..length]),
                Some(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
                _ => {
                    *output = None;
                    take(stream, &[]);
                }
            }
        }
    }
}

pub(super) fn kill(child: &mut Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    let _ = child.kill();
}
