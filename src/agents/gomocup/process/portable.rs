//! A child's pipes where they cannot be polled: a thread for each.

use std::io::{self, Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Duration;

pub(super) struct ThreadedPipes {
    input: Sender<Vec<u8>>,
    output: Receiver<(usize, Vec<u8>)>,
    closed: bool,
}

impl ThreadedPipes {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut child = command.spawn()?;
        let (input, pending) = mpsc::channel::<Vec<u8>>();
        let (sender, output) = mpsc::sync_channel(16);
        let mut stdin = child.stdin.take().expect("stdin is piped");
        thread::spawn(move || pending.into_iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        forward(0, child.stdout.take().expect("stdout is piped"), sender.clone());
        forward(1, child.stderr.take().expect("stderr is piped"), sender);
        Ok((child, Self { input, output, closed: false }))
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.input.send(bytes.to_vec()).map_err(io::Error::other)
    }

    /// Whether stdout has ended.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Waits for output, and passes it on with its stream's number. No bytes mark a stream's end.
    pub fn read(&mut self, patience: Duration, mut take: impl FnMut(usize, &[u8])) {
        if let Ok((stream, bytes)) = self.output.recv_timeout(patience) {
            self.closed |= stream == 0 && bytes.is_empty();
            take(stream, &bytes);
        }
    }
}

fn forward(stream: usize, mut source: impl Read + Send + 'static, sender: SyncSender<(usize, Vec<u8>)>) {
    thread::spawn(move || {
        let mut buffer = [0; 16 << 10];
        loop {
            let length = source.read(&mut buffer).unwrap_or(0);
            if sender.send((stream, buffer[..length].to_vec())).is_err() || length == 0 {
                return;
            }
        }
    });
}

pub(super) fn kill(child: &mut Child) {
    let _ = child.kill();
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Stdio;

    use super::*;

    #[test]
    fn both_streams_arrive_and_the_end_of_stdout_is_seen() {
        let mut command = Command::new("sh");
        command.args(["-c", "read line; echo $line >&2; echo $line $line; exec sleep 60 >&-"]);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, mut pipes) = ThreadedPipes::spawn(piped).unwrap();
        let mut said = [Vec::<u8>::new(), Vec::new()];
        pipes.write(b"hello\n").unwrap();
        for _ in 0..600 {
            if !pipes.is_closed() || said[1].is_empty() {
                pipes.read(Duration::from_millis(100), |stream, bytes| said[stream].extend(bytes));
            }
        }
        kill(&mut child);
        assert!(pipes.is_closed() && !child.wait().unwrap().success());
        assert_eq!(said, [&b"hello hello\n"[..], b"hello\n"]);
    }
}
