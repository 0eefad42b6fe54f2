//! The manager's side of the protocol: each command to an engine's process, and the wait for its reply.
//!
//! A reply does not say which command it answers. An `ERROR` may be about an earlier setting, and a
//! move may be a second copy of the last one. So such a line is a fault only if nothing better follows.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::listening::blind_pause;
use super::messages::Messages;
use super::process::{NoReply, Process};
use super::protocol::{CONNECTX_KEY, EXTENSION, Reply, SAID_KEY, STOP_WORD, cell_at, split_word};
use super::settings::EngineSettings;
use super::transcript::{Speaker, Transcript};
use crate::agents::AgentError;
use crate::game::{Cell, Position};
use crate::units::{abridged, duration};

/// How long an `OK` gets to follow an `ERROR`.
const LATE_OK_WAIT: Duration = Duration::from_millis(300);
/// How long the answer to `ABOUT` gets to follow one.
const LATE_ABOUT_WAIT: Duration = Duration::from_secs(2);
const TIME_TO_EXIT: Duration = Duration::from_millis(500);
/// The most `ERROR` lines that are remembered.
const MAX_ERRORS: usize = 256;

/// How long to wait for a reply.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub limit: Duration,
    /// The silence that ends the wait early, once a line has looked like a fault.
    pub after_fault: Duration,
}

/// What a line means to the command that waits.
enum Heard<T> {
    Answer(T),
    /// The outcome, unless an answer follows.
    Fault(AgentError),
    Noise,
}

pub(super) struct Session<'a> {
    settings: Arc<EngineSettings>,
    halt: &'a AtomicBool,
    process: Option<Process>,
    /// It outlasts a process, so that it covers a whole game.
    pub transcript: Transcript,
    /// Whether the process answered the latest `ABOUT`.
    answers_about: bool,
    is_extended: bool,
    pub is_connectx: bool,
    /// The pieces so far of an answer that is being sent whole.
    pub said: String,
    /// When its last move came and how long that took, until it is known to listen again.
    last_move: Option<(Instant, Duration)>,
    slowest_move: Duration,
    /// The `ERROR` lines that the process has written. It is ended at a fault, so an answer followed each.
    errors: HashSet<String>,
}

impl<'a> Session<'a> {
    pub fn new(settings: Arc<EngineSettings>, halt: &'a AtomicBool) -> Self {
        let (process, transcript, answers_about, is_extended, last_move, slowest_move, errors) =
            Default::default();
        Self {
            settings,
            halt,
            process,
            transcript,
            answers_about,
            is_extended,
            is_connectx: false,
            said: String::new(),
            last_move,
            slowest_move,
            errors,
        }
    }

    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    /// A crash, if the process has failed while it had nothing to answer.
    pub fn check_health(&mut self) -> Result<(), AgentError> {
        self.process
            .as_mut()
            .and_then(Process::failure)
            .map_or(Ok(()), |how| Err(explain(how, Duration::ZERO)))
    }

    /// Whether the process has said that it takes kinarow's extension.
    pub fn is_extended(&self) -> bool {
        self.is_extended
    }

    /// Replaces the process. The new one gets its settings before `start`, so that the time that it
    /// takes over them is part of its start-up.
    pub fn launch(&mut self, infos: &[String], start: String) -> Result<(), AgentError> {
        self.end();
        self.process = Some(Process::spawn(&self.settings).map_err(AgentError::Fatal)?);
        (self.answers_about, self.is_extended) = (false, false);
        self.errors.clear();
        // Some engines never answer `ABOUT`, so the answer to `START` is what ends the wait for it.
        let lines = [&["ABOUT".to_owned()], infos, &[start]].concat();
        let opened = self.open(&lines, self.settings.startup);
        let is_mute = !self.transcript.has_lines_of(Speaker::Stdout);
        opened.map_err(|error| match error {
            AgentError::Timeout(why) if is_mute => AgentError::Timeout(format!(
                "{why}, and wrote nothing to stdout. It must flush each line, as print(line, flush=True) does \
                 in Python; if it does, check that it speaks the Gomocup protocol, or raise ⟨startup_time⟩"
            )),
            AgentError::Timeout(why) => AgentError::Timeout(format!(
                "{why}: check that it speaks the Gomocup protocol and flushes each line, or raise ⟨startup_time⟩"
            )),
            AgentError::Crash(how) if is_mute && !self.transcript.has_lines_of(Speaker::Stderr) => {
                AgentError::Crash(format!(
                    "{how} at once: check that it speaks the Gomocup protocol, as a Python script does \
                     by calling kinarow.serve(choose)"
                ))
            }
            other => other,
        })
    }

    /// Sends lines that end in `START`, `RECTSTART` or `RESTART`, and waits for `OK`. They are sent once
    /// more after an `ERROR`, since an engine that was still busy may have seen only part of them.
    pub fn open(&mut self, lines: &[String], limit: Duration) -> Result<(), AgentError> {
        let command = &lines[lines.len() - 1];
        let was_extended = self.is_extended;
        let refusal =
            || AgentError::Crash("it refused the board: choose another ⟨size⟩ or ⟨rule⟩".to_owned());
        let mut attempt = |is_second: bool| {
            self.send(lines);
            self.listen(Patience { limit, after_fault: LATE_OK_WAIT }, |session, line| {
                match Reply::parse(line) {
                    _ if session.take_about(line) => Heard::Noise,
                    Reply::Ok => Heard::Answer(()),
                    // It has not been told k yet, and will be asked again when it has.
                    Reply::Error if session.is_extended && !was_extended => Heard::Answer(()),
                    // A new error that comes late is about a setting, and a slow start may follow it.
                    Reply::Error if session.is_new_error(line) && is_second => Heard::Noise,
                    // Every engine knows `START`, so this is about a line before it.
                    Reply::Unknown if command.starts_with("START") => Heard::Noise,
                    Reply::Error | Reply::Unknown => Heard::Fault(refusal()),
                    _ => Heard::Noise,
                }
            })
        };
        match attempt(false) {
            Err(error) if error == refusal() => attempt(true)
                .map_err(|second| if matches!(second, AgentError::Timeout(_)) { error } else { second }),
            Err(AgentError::Timeout(why)) => Err(AgentError::Timeout(format!("{why} after {command}"))),
            other => other,
        }
    }

    /// Notes what a line says of the engine, if it is the answer to `ABOUT`. That may follow a line that
    /// the engine left unfinished.
    fn take_about(&mut self, line: &str) -> bool {
        let is_extension = line.to_lowercase().contains(EXTENSION);
        let is_about = is_extension || (line.contains("=\"") && Reply::parse(line) == Reply::Other);
        if is_about {
            self.answers_about = true;
            self.is_extended = self.is_extended || is_extension;
            self.is_connectx = is_extension && line.contains(CONNECTX_KEY);
        }
        is_about
    }

    fn is_new_error(&mut self, line: &str) -> bool {
        if self.errors.len() < MAX_ERRORS {
            self.errors.insert(line.to_owned())
        } else {
            !self.errors.contains(line)
        }
    }

    /// Whether it takes an `INFO` line without complaint. `INFO` has no reply, so a complaint shows
    /// only as an `ERROR` before the answer to the next command, which is `start`.
    pub fn accepts(&mut self, info: String, start: String) -> Result<bool, AgentError> {
        self.send(&[info, start]);
        self.listen(self.startup_patience(), |_, line| match Reply::parse(line) {
            Reply::Ok => Heard::Answer(true),
            Reply::Error | Reply::Unknown => Heard::Answer(false),
            _ => Heard::Noise,
        })
    }

    /// Sends `INFO` lines, and waits until they have been taken in if the engine can show that, by
    /// answering `ABOUT` after them.
    pub fn configure(&mut self, mut infos: Vec<String>) -> Result<(), AgentError> {
        if !std::mem::take(&mut self.answers_about) {
            // It had this one at its launch, and might set up a table again, on its clock.
            infos.retain(|info| !info.starts_with("INFO max_memory "));
            self.send(&infos);
            return Ok(());
        }
        infos.push("ABOUT".to_owned());
        self.send(&infos);
        let shown = self.listen(self.startup_patience(), |session, line| match Reply::parse(line) {
            _ if session.take_about(line) => Heard::Answer(()),
            Reply::Error | Reply::Unknown => Heard::Fault(AgentError::Timeout(line.to_owned())),
            _ => Heard::Noise,
        });
        // An engine need not answer, and then it is not asked again.
        shown.or_else(|error| if matches!(error, AgentError::Timeout(_)) { Ok(()) } else { Err(error) })
    }

    fn startup_patience(&self) -> Patience {
        Patience { limit: self.settings.startup, after_fault: LATE_ABOUT_WAIT }
    }

    /// Waits until it listens again after its last move, and passes over what it has written since, which answers
    /// nothing. This is not on its clock.
    pub fn settle(&mut self) {
        if let Some((came, took)) = self.last_move.take() {
            let pause = if self.answers_about { Duration::ZERO } else { blind_pause(self.slowest_move) };
            let pause = self.settings.pause.unwrap_or(pause);
            if !pause.is_zero() {
                std::thread::sleep(pause.saturating_sub(came.elapsed()));
            }
            if self.answers_about && self.settings.hearing.needs_asking(took) {
                let settings = Arc::clone(&self.settings);
                self.answers_about = settings.hearing.wait_for_answer(|limit| self.ask_about(limit));
            }
        }
        self.process.iter_mut().for_each(|process| process.skip_output(&mut self.transcript));
    }

    /// Whether there is nothing more to wait for. If the process has gone, its next command will find that out.
    fn ask_about(&mut self, limit: Duration) -> bool {
        self.send(&["ABOUT".to_owned()]);
        let heard = self.listen(Patience { limit, after_fault: limit }, |session, line| {
            if session.take_about(line) { Heard::Answer(()) } else { Heard::Noise }
        });
        !matches!(heard, Err(AgentError::Timeout(_)))
    }

    /// Sends the lines that ask for a move, and gives it if it is legal. `previous` is its last move of the game.
    pub fn ask(
        &mut self,
        request: &[String],
        position: &Position,
        previous: Option<Cell>,
        patience: Patience,
        mut messages: Option<&mut Messages>,
    ) -> Result<Cell, AgentError> {
        let asked = Instant::now();
        self.send(request);
        let mut message = None;
        let answer = self.listen(patience, |session, line| match Reply::parse(line) {
            Reply::Chatter if let Some(piece) = split_word(line).1.strip_prefix(SAID_KEY) => {
                session.said += &serde_json::from_str::<String>(piece).unwrap_or_default();
                Heard::Noise
            }
            Reply::Other => {
                messages.iter_mut().for_each(|messages| messages.hear_remainder(line));
                Heard::Noise
            }
            Reply::Chatter => {
                messages.iter_mut().for_each(|messages| messages.hear(split_word(line).1));
                message = session.is_extended.then(|| split_word(line).1.to_owned());
                Heard::Noise
            }
            // With the extension, this is how an engine says why it has no move.
            Reply::Move(-1, -1) if let Some(why) = message.take() => {
                Heard::Answer(Err(AgentError::Illegal(why)))
            }
            Reply::Error if let Some(why) = split_word(line).1.strip_prefix(STOP_WORD) => {
                Heard::Answer(Err(AgentError::Fatal(why.trim().to_owned())))
            }
            Reply::Move(col, row) => match legal_move(position, col, row) {
                Err(why) if previous.is_some() && cell_at(col, row) == previous => {
                    let fault = AgentError::Illegal(format!("{why}: it sent its last move again"));
                    // With the extension, one question has one answer.
                    if session.is_extended { Heard::Answer(Err(fault)) } else { Heard::Fault(fault) }
                }
                cell => Heard::Answer(cell.map_err(AgentError::Illegal)),
            },
            Reply::Suggest(col, row) => {
                session.send(&[format!("PLAY {col},{row}")]);
                Heard::Noise
            }
            Reply::Error | Reply::Unknown if session.is_new_error(line) => Heard::Fault(AgentError::Crash(
                format!("it answered \"{}\" in place of a move", abridged(line, 200)),
            )),
            _ => Heard::Noise,
        });
        let came = Instant::now();
        self.last_move = Some((came, came - asked));
        self.slowest_move = self.slowest_move.max(came - asked);
        answer?
    }

    fn send(&mut self, lines: &[String]) {
        self.process.iter_mut().for_each(|process| process.send(lines, &mut self.transcript));
    }

    /// Gives each line to `hear`, until one is the answer.
    fn listen<T>(
        &mut self,
        Patience { limit, after_fault }: Patience,
        mut hear: impl FnMut(&mut Self, &str) -> Heard<T>,
    ) -> Result<T, AgentError> {
        let end = Instant::now() + limit;
        let mut fault = None;
        loop {
            let deadline = if fault.is_some() { end.min(Instant::now() + after_fault) } else { end };
            let process =
                self.process.as_mut().ok_or_else(|| AgentError::Crash("it is not running".to_owned()))?;
            let line = match (process.receive(deadline, self.halt, &mut self.transcript), &mut fault) {
                (Err(NoReply::TimedOut), Some(fault)) => return Err(AgentError::clone(fault)),
                (line, _) => line.map_err(|silence| explain(silence, limit))?,
            };
            match hear(self, &line) {
                Heard::Answer(answer) => return Ok(answer),
                Heard::Fault(error) => fault = Some(error),
                Heard::Noise => {}
            }
        }
    }

    /// Ends the process with `END`. Some engines ignore both that and the end of their input, and are killed.
    fn end(&mut self) {
        self.settle();
        self.send(&["END".to_owned()]);
        self.process.take().iter_mut().for_each(|process| process.linger(TIME_TO_EXIT, &mut self.transcript));
    }

    /// Kills the process, whose state is now unknown, and quotes it if it broke down.
    pub fn abandon(&mut self, error: AgentError) -> AgentError {
        (self.process, self.last_move) = (None, None);
        match error {
            AgentError::Crash(what) => AgentError::Crash(what + &self.transcript.last_output()),
            AgentError::Timeout(what) => AgentError::Timeout(what + &self.transcript.last_output()),
            other => other,
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

fn legal_move(position: &Position, col: i64, row: i64) -> Result<Cell, String> {
    let what = match cell_at(col, row).filter(|&cell| position.rules().contains(cell)) {
        Some(cell) if position.stone(cell).is_none() => return Ok(cell),
        Some(cell) => format!("taken ({cell})"),
        None => "off the board".to_owned(),
    };
    Err(format!("it played row {row}, column {col} (from 0), which is {what}"))
}

fn explain(silence: NoReply, limit: Duration) -> AgentError {
    match silence {
        NoReply::Exited(how) => AgentError::Crash(format!("it {how}")),
        NoReply::TimedOut => {
            AgentError::Timeout(format!("it gave no answer within {}", duration(limit.as_secs_f64())))
        }
        NoReply::Flooded => AgentError::Timeout("it wrote endless output and no answer".to_owned()),
        NoReply::Halted => AgentError::Interrupted,
    }
}
