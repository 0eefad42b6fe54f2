//! A child process that is spoken to in lines, with a deadline on every wait.

mod guard;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod pipes;
#[cfg(all(test, unix))]
mod portable;

use std::collections::VecDeque;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::settings::EngineSettings;
use super::transcript::{Speaker, Transcript};
use crate::records::Secrets;
pub(crate) use guard::{GUARD_COMMAND, Guard, PROGRAM, new_tag, run_guard};
#[cfg(unix)]
use pipes::PolledPipes as Pipes;
#[cfg(not(unix))]
use pipes::ThreadedPipes as Pipes;

/// Longer lines are cut.
const MAX_LINE_BYTES: usize = 4096;
/// More than this in answer to one command is taken for output that will never end.
const MAX_ANSWER_BYTES: usize = 32 << 20;
const PIPE_BYTES: usize = 64 << 10;
/// How often a wait checks whether the run is stopping or the child has gone.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long a child that has closed its output gets to exit, so that its status can be told.
const EXIT_WAIT: Duration = Duration::from_secs(1);

/// Why no line came.
#[derive(Debug, PartialEq)]
pub(super) enum NoReply {
    Exited(String),
    TimedOut,
    Flooded,
    Halted,
}

pub(super) struct Process {
    child: Child,
    pipes: Pipes,
    /// They are put into what it is sent, and taken out of what it says.
    secrets: Secrets,
    /// The unfinished lines of stdout and stderr.
    partial: [Vec<u8>; 2],
    lines: VecDeque<String>,
    received: usize,
    /// Whether a write to it has failed.
    stdin_is_closed: bool,
    /// Whether the answer awaited has been looked for since its deadline.
    has_read_past_deadline: bool,
}

impl Process {
    /// An error says why it cannot be started, with the remedy.
    pub fn spawn(settings: &EngineSettings) -> Result<Self, String> {
        settings.check_files()?;
        settings.info.values().try_for_each(|value| settings.reveal(value).map(drop))?;
        let words =
            settings.command.iter().map(|word| settings.reveal(word)).collect::<Result<Vec<_>, _>>()?;
        let program = Path::new(&words[0]);
        let program =
            if program.components().count() > 1 { settings.dir.join(program) } else { program.to_owned() };
        let mut command = Command::new(program);
        command.args(&words[1..]).current_dir(&settings.dir);
        if cfg!(windows) {
            // Unless the child's `PATH` is set, a bare name is first looked for beside this program, where a virtual
            // environment has its base Python.
            command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        }
        for (name, value) in &settings.env {
            command.env(name, settings.reveal(value)?);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env(&settings.tag, "1");
        let (child, pipes) = Pipes::spawn(&mut command).map_err(|error| settings.cannot_start(&error))?;
        let secrets = settings.secrets.clone();
        let (partial, lines, received, stdin_is_closed, has_read_past_deadline) = Default::default();
        Ok(Self { child, pipes, secrets, partial, lines, received, stdin_is_closed, has_read_past_deadline })
    }

    /// Sends lines in one write. Whatever has been read before cannot be their answer.
    ///
    /// Whether a child exits just before the write or just after is chance, so a write never fails:
    /// it is always `receive` that finds the child gone.
    pub fn send(&mut self, lines: &[String], transcript: &mut Transcript) {
        (self.received, self.lines, self.has_read_past_deadline) = (0, VecDeque::new(), false);
        lines.iter().for_each(|line| transcript.add(Speaker::Manager, line));
        let text = lines.join("\r\n") + "\r\n";
        self.stdin_is_closed |=
            self.pipes.write(self.secrets.reveal(&text).unwrap_or(text).as_bytes()).is_err();
    }

    /// Reads past what it has written so far, or as much of that as a full pipe holds.
    pub fn skip_output(&mut self, transcript: &mut Transcript) {
        let most = self.received + PIPE_BYTES;
        while self.received < most && self.read(Duration::ZERO, transcript) {}
        self.lines.clear();
    }

    /// The next line of stdout that is not empty.
    pub fn receive(
        &mut self,
        deadline: Instant,
        halt: &AtomicBool,
        transcript: &mut Transcript,
    ) -> Result<String, NoReply> {
        loop {
            if let Some(line) = self.lines.pop_front() {
                return Ok(line);
            }
            let left = deadline.saturating_duration_since(Instant::now());
            // An answer may have come in time while this thread was held up.
            if left.is_zero() && std::mem::replace(&mut self.has_read_past_deadline, true) {
                return Err(NoReply::TimedOut);
            } else if halt.load(Ordering::Relaxed) {
                return Err(NoReply::Halted);
            } else if self.received > MAX_ANSWER_BYTES {
                return Err(NoReply::Flooded);
            }
            // A grandchild may hold the pipes open after the engine has gone. The second read is for
            // what it wrote just before it went.
            let gone = !self.read(left.min(POLL_INTERVAL), transcript)
                && (self.stdin_is_closed || self.has_exited())
                && !self.read(Duration::ZERO, transcript);
            if self.lines.is_empty() && (gone || self.pipes.is_closed()) {
                return Err(self.wait_for_exit(transcript));
            }
        }
    }

    fn read(&mut self, patience: Duration, transcript: &mut Transcript) -> bool {
        let before = self.received;
        self.pipes.read(patience, |stream, bytes| {
            self.received += bytes.len();
            // The end of a stream ends its last line.
            for piece in
                (if bytes.is_empty() { b"\n" } else { bytes }).split_inclusive(|byte| b"\r\n".contains(byte))
            {
                let partial = &mut self.partial[stream];
                partial.extend(piece.iter().take(MAX_LINE_BYTES.saturating_sub(partial.len())));
                if piece.ends_with(b"\r") || piece.ends_with(b"\n") {
                    let mut line = String::from_utf8_lossy(partial).trim_end().to_owned();
                    if !line.bytes().all(|byte| byte.is_ascii_digit() || byte == b',') || !line.contains(',')
                    {
                        line = self.secrets.redact(&line);
                    }
                    partial.clear();
                    if !line.is_empty() {
                        transcript.add([Speaker::Stdout, Speaker::Stderr][stream], &line);
                        self.lines.extend((stream == 0).then_some(line));
                    }
                }
            }
        });
        self.received > before
    }

    /// How it ended, if it has been killed or has exited with an error.
    pub fn failure(&mut self) -> Option<NoReply> {
        self.child.try_wait().ok().flatten().filter(|status| !status.success()).map(exited)
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Gives a child that has stopped talking a moment to exit, and collects what it wrote last.
    fn wait_for_exit(&mut self, transcript: &mut Transcript) -> NoReply {
        self.linger(EXIT_WAIT, transcript);
        match self.child.try_wait() {
            Ok(Some(status)) => exited(status),
            _ => NoReply::Exited("closed its output or stopped reading its input".to_owned()),
        }
    }

    /// Keeps reading until the child has exited and has no more to say, or the time is up.
    pub fn linger(&mut self, most: Duration, transcript: &mut Transcript) {
        let deadline = Instant::now() + most;
        while Instant::now() < deadline {
            let exited = self.has_exited();
            if !self.read(Duration::from_millis(1), transcript) && exited {
                return;
            }
            self.lines.clear();
        }
    }
}

fn exited(status: ExitStatus) -> NoReply {
    NoReply::Exited(format!("exited ({status})"))
}

impl Drop for Process {
    fn drop(&mut self) {
        pipes::kill(&mut self.child);
        let _ = self.child.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str) -> Process {
        let command = ["sh", "-c", script].map(str::to_owned).to_vec();
        Process::spawn(&EngineSettings { command, dir: ".".into(), tag: new_tag(), ..Default::default() })
            .unwrap()
    }

    fn ask(process: &mut Process) {
        process.send(&["START 15".to_owned()], &mut Transcript::default());
    }

    fn receive(process: &mut Process, seconds: u64) -> Result<String, NoReply> {
        let deadline = Instant::now() + Duration::from_secs(seconds);
        process.receive(deadline, &AtomicBool::new(false), &mut Transcript::default())
    }

    #[test]
    fn a_child_that_has_gone_before_the_first_write_is_still_heard_out() {
        let mut process = shell("echo OK; exit 3");
        process.child.wait().unwrap();
        ask(&mut process);
        assert_eq!(receive(&mut process, 0), Ok("OK".to_owned()));
        assert_eq!(receive(&mut process, 60), Err(NoReply::Exited("exited (exit status: 3)".to_owned())));
    }

    #[test]
    fn a_child_that_has_closed_its_input_is_not_waited_for() {
        let mut process = shell("exec <&-; echo closed; exec sleep 1000");
        receive(&mut process, 60).unwrap();
        // Another test's child may hold the pipe for a moment, between its fork and its exec.
        let deadline = Instant::now() + Duration::from_secs(60);
        while !process.stdin_is_closed && Instant::now() < deadline {
            ask(&mut process);
        }
        assert!(
            matches!(receive(&mut process, 60), Err(NoReply::Exited(how)) if how.contains("stopped reading"))
        );
    }

    #[test]
    fn endless_output_does_not_put_off_the_deadline() {
        let mut process = shell("exec yes");
        receive(&mut process, 60).unwrap();
        let late = std::iter::repeat_with(|| receive(&mut process, 0)).take_while(Result::is_ok).count();
        // What was left of one read, and one more.
        assert!(late <= 16 << 10, "{late}");
    }
}
