//! An external engine as an [`Agent`]. Its process is kept from game to game, and replaced after
//! a fault.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use super::process::{NoReply, Process};
use super::protocol::{EXTENSION, FORBIDDEN_KEY, K_KEY, Reply, SEED_KEY, UNLIMITED_MS, cell_at, coordinates};
use super::transcript::Transcript;
use crate::agent::{Agent, AgentError, Clock, Context};
use crate::board::{Cell, Position, Rule, Rules};
use crate::error::plain;
use crate::units::duration;

/// With no clock, an engine is told that it has this long for a move...
pub(crate) const UNTIMED_HINT: Duration = Duration::from_secs(1);
/// ...and forfeits only after this long.
pub(crate) const UNTIMED_LIMIT: Duration = Duration::from_secs(60);
pub(crate) const DEFAULT_STARTUP: Duration = Duration::from_secs(30);

/// How to run one external engine.
#[derive(Debug)]
#[cfg_attr(test, derive(Default))]
pub(crate) struct EngineSettings {
    /// The program and its arguments. A program with a slash is relative to `dir`.
    pub command: Vec<String>,
    pub dir: PathBuf,
    pub env: BTreeMap<String, String>,
    /// Sent as they are, in place of any of ours with the same key.
    pub info: BTreeMap<String, String>,
    /// The bytes that it is told it may use.
    pub memory: Option<u64>,
    /// The least time between its move and our next command.
    pub pause: Option<Duration>,
    /// How long it may take to start, and to accept a board.
    pub startup: Duration,
    /// The line lengths that it is known to play without being told.
    pub ks: Vec<usize>,
    /// How many games in a row it has lost without making a move, over all threads.
    pub failed_starts: AtomicU32,
}

const DEFAULT_MEMORY: u64 = 100_000_000;
/// After this many games lost in a row without a move, the engine is taken to be broken.
const MAX_FAILED_STARTS: u32 = 10;
/// Rapfi prints its move before it listens again, and loses what comes in between.
const RAPFI_PAUSE: Duration = Duration::from_millis(5);
/// An `ERROR` may be about an earlier line, so an `OK` gets this long to follow it.
const LATE_OK_WAIT: Duration = Duration::from_millis(300);
const TIME_TO_EXIT: Duration = Duration::from_millis(500);

pub(crate) struct Engine<'a> {
    settings: Arc<EngineSettings>,
    clock: Clock,
    halt: &'a AtomicBool,
    process: Option<Process>,
    /// The process's answer to `ABOUT`, in lower case.
    about: String,
    transcript: Transcript,
    /// The settings to send with the game's first position.
    preamble: Vec<String>,
    /// The plies of this game that the engine knows of, once it has moved.
    known: Option<usize>,
    last_move: Instant,
}

impl<'a> Engine<'a> {
    pub fn new(settings: Arc<EngineSettings>, clock: Clock, halt: &'a AtomicBool) -> Self {
        let (about, transcript, preamble) = Default::default();
        Self {
            settings,
            clock,
            halt,
            process: None,
            about,
            transcript,
            preamble,
            known: None,
            last_move: Instant::now(),
        }
    }

    /// Asks whether the engine plays these rules. Any error is a refusal.
    pub fn probe(&mut self, rules: Rules) -> Result<(), AgentError> {
        let accepted = self.open_board(rules, 0).and_then(|()| self.probe_rule(rules));
        accepted.map_err(|error| self.with_last_output(error))
    }

    /// `INFO` has no reply, so an engine's complaint about a rule shows only as an `ERROR` before
    /// the answer to the next command.
    fn probe_rule(&mut self, rules: Rules) -> Result<(), AgentError> {
        if rules.rule() == Rule::Freestyle || self.is_extended() {
            return Ok(());
        }
        let rule = self.infos(&[("rule", rules.rule().number().to_string())]).swap_remove(0);
        self.send(&[rule, start_command(rules)]);
        let deadline = Instant::now() + self.settings.startup;
        loop {
            match Reply::parse(&self.receive(deadline, self.settings.startup)?) {
                Reply::Ok => return Ok(()),
                Reply::Refusal => {
                    return Err(AgentError::Crash(format!(
                        "it refused the {} rule: choose another --rule",
                        rules.rule()
                    )));
                }
                _ => {}
            }
        }
    }

    /// Waits out the pause after its last move. This is not on its clock.
    pub fn settle(&self) {
        let pause = self.settings.pause.unwrap_or(if self.about.contains("rapfi") {
            RAPFI_PAUSE
        } else {
            Duration::ZERO
        });
        if !pause.is_zero() {
            std::thread::sleep(pause.saturating_sub(self.last_move.elapsed()));
        }
    }

    /// What has been said since this was last called, if it is `wanted`.
    pub fn take_transcript(&mut self, wanted: bool) -> Option<String> {
        Some(std::mem::take(&mut self.transcript)).filter(|_| wanted).map(|transcript| transcript.to_text())
    }

    fn is_extended(&self) -> bool {
        self.about.contains(EXTENSION)
    }

    fn open_board(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        self.known = None;
        if self.process.is_none() {
            self.launch(rules, seed)?;
        } else {
            self.settle();
            self.start(rules, seed, None)?;
        }
        if !self.is_extended() && !self.settings.ks.contains(&rules.k()) {
            let remedy = format!(
                "if it does play that, give it an [[agent]] table with k = {} in a --config",
                rules.k()
            );
            return Err(AgentError::Fatal(format!(
                "the Gomocup protocol cannot tell it that k is {}: {remedy}",
                rules.k()
            )));
        }
        let millis = |time: Duration| time.as_millis().max(1).to_string();
        self.preamble = self.infos(&[
            ("rule", rules.rule().number().to_string()),
            ("timeout_turn", millis(self.clock.move_time.or(self.clock.game_time).unwrap_or(UNTIMED_HINT))),
            ("timeout_match", self.clock.game_time.map_or("0".to_owned(), millis)),
            ("max_memory", self.settings.memory.unwrap_or(DEFAULT_MEMORY).to_string()),
        ]);
        Ok(())
    }

    /// Our `INFO` lines with the user's values in place of ours, and then the user's others.
    fn infos(&self, ours: &[(&str, String)]) -> Vec<String> {
        let theirs = &self.settings.info;
        let merged = ours.iter().map(|(key, value)| (*key, theirs.get(*key).unwrap_or(value)));
        let others = theirs
            .iter()
            .map(|(key, value)| (key.as_str(), value))
            .filter(|(key, _)| ours.iter().all(|(our, _)| our != key));
        merged.chain(others).map(|(key, value)| format!("INFO {key} {value}")).collect()
    }

    fn launch(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        let process = Process::spawn(&self.settings).map_err(|error| {
            let (program, dir) = (&self.settings.command[0], &self.settings.dir);
            let remedy = match (dir.join(program).is_file(), error.kind()) {
                _ if !dir.is_dir() => {
                    "there is no such folder, so set the engine's dir in the config or run.toml".to_owned()
                }
                _ if program.ends_with(".py") => {
                    format!("name its interpreter, as in 'mine=python {program}'")
                }
                (true, ErrorKind::NotFound) if program.contains('/') => {
                    "check its #! line, and that its line ends are not Windows'".to_owned()
                }
                (true, ErrorKind::NotFound) => "write ./ before a local program".to_owned(),
                (true, ErrorKind::PermissionDenied) => {
                    "make it executable, or name its interpreter".to_owned()
                }
                _ => "check the command".to_owned(),
            };
            AgentError::Fatal(format!(
                "cannot start {program} in {}: {}; {remedy}",
                dir.display(),
                plain(&error)
            ))
        })?;
        (self.process, self.about) = (Some(process), String::new());
        // Some engines never answer `ABOUT`, so the answer to `START` is what ends the wait for it.
        self.start(rules, seed, Some("ABOUT"))?;
        if self.is_extended() { self.start(rules, seed, None) } else { Ok(()) }
    }

    /// Sends `START` and waits for `OK`. It is sent once more after an `ERROR`, since an engine
    /// that was still busy may have seen only part of it.
    fn start(&mut self, rules: Rules, seed: u64, greeting: Option<&str>) -> Result<(), AgentError> {
        let lines = |engine: &Self| {
            let extension = [
                format!("INFO rule {}", rules.rule().number()),
                format!("INFO {K_KEY} {}", rules.k()),
                format!("INFO {SEED_KEY} {seed}"),
            ];
            Vec::from_iter(
                extension.into_iter().filter(|_| engine.is_extended()).chain([start_command(rules)]),
            )
        };
        self.send(&[Vec::from_iter(greeting.map(str::to_owned)), lines(self)].concat());
        let (mut deadline, mut refusals) = (Instant::now() + self.settings.startup, 0);
        loop {
            let line = match self.receive(deadline, self.settings.startup) {
                Err(AgentError::Timeout(_)) if refusals > 0 => {
                    return Err(AgentError::Crash("it refused the board: choose another --size".to_owned()));
                }
                Err(AgentError::Timeout(why)) => {
                    return Err(AgentError::Timeout(format!(
                        "{why} after {}: check that it speaks the Gomocup protocol, or raise --startup-time",
                        start_command(rules)
                    )));
                }
                Err(AgentError::Crash(how)) if greeting.is_some() && self.transcript.is_one_sided() => {
                    return Err(AgentError::Crash(format!(
                        "{how} at once: check that it speaks the Gomocup protocol, as a Python script does \
                         by calling kinarow.serve(choose)"
                    )));
                }
                line => line?,
            };
            match Reply::parse(&line) {
                Reply::Ok => return Ok(()),
                Reply::Other if greeting.is_some() && self.about.len() < 1 << 16 => {
                    self.about += &line.to_lowercase()
                }
                Reply::Refusal if refusals == 0 => {
                    refusals += 1;
                    self.send(&lines(self));
                }
                Reply::Refusal => deadline = deadline.min(Instant::now() + LATE_OK_WAIT),
                _ => {}
            }
        }
    }

    /// The lines that ask for a move.
    fn request(&mut self, position: &Position, context: &Context<'_>) -> Vec<String> {
        let (mut lines, moves) = (std::mem::take(&mut self.preamble), position.moves());
        let left = context
            .game_time_left()
            .map_or(UNLIMITED_MS, |left| (left.as_millis() as u64).clamp(1, UNLIMITED_MS));
        lines.push(format!("INFO time_left {left}"));
        if self.is_extended() && position.grid().restricts(position.to_move()) {
            let forbidden = position.forbidden_cells();
            lines.push(
                forbidden.fold(format!("INFO {FORBIDDEN_KEY}"), |line, cell| {
                    format!("{line} {}", coordinates(cell))
                }),
            );
        }
        match moves {
            [] => lines.push("BEGIN".to_owned()),
            [.., last] if self.known == Some(moves.len() - 1) => {
                lines.push(format!("TURN {}", coordinates(*last)))
            }
            _ => {
                // In playing order: some engines ignore the third field and alternate colours.
                let stone = |(ply, &cell): (usize, &Cell)| {
                    format!("{},{}", coordinates(cell), 1 + (moves.len() - ply) % 2)
                };
                lines.extend(
                    ["BOARD".to_owned()]
                        .into_iter()
                        .chain(moves.iter().enumerate().map(stone))
                        .chain(["DONE".to_owned()]),
                );
            }
        }
        lines
    }

    fn ask(&mut self, position: &Position, context: &Context<'_>) -> Result<Cell, AgentError> {
        let patience = context.time_left().map_or(UNTIMED_LIMIT, |left| left + self.clock.margin);
        let (deadline, request) = (Instant::now() + patience, self.request(position, context));
        self.send(&request);
        let (col, row) = loop {
            match Reply::parse(&self.receive(deadline, patience)?) {
                Reply::Move(col, row) => break (col, row),
                Reply::Suggest(col, row) => self.send(&[format!("PLAY {col},{row}")]),
                // An `ERROR` is often about a setting, and a move still follows.
                _ => {}
            }
        };
        self.last_move = Instant::now();
        match cell_at(col, row).filter(|&cell| position.rules().contains(cell)) {
            Some(cell) if position.stone(cell).is_none() => Ok(cell),
            cell => {
                let what = cell.map_or("off the board".to_owned(), |cell| format!("taken ({cell})"));
                Err(AgentError::Illegal(format!(
                    "it played row {row}, column {col} (from 0), which is {what}"
                )))
            }
        }
    }

    fn send(&mut self, lines: &[String]) {
        self.process.iter_mut().for_each(|process| process.send(lines, &mut self.transcript));
    }

    fn receive(&mut self, deadline: Instant, patience: Duration) -> Result<String, AgentError> {
        let process =
            self.process.as_mut().ok_or_else(|| AgentError::Crash("it is not running".to_owned()))?;
        process
            .receive(deadline, self.halt, &mut self.transcript)
            .map_err(|silence| explain(silence, patience))
    }

    /// Ends the process, whose state is now unknown, and quotes it if it broke down.
    fn with_last_output(&mut self, error: AgentError) -> AgentError {
        self.process = None;
        match error {
            AgentError::Crash(what) => AgentError::Crash(what + &self.transcript.last_output()),
            AgentError::Timeout(what) => AgentError::Timeout(what + &self.transcript.last_output()),
            other => other,
        }
    }

    fn fail(&mut self, error: AgentError) -> AgentError {
        let error = self.with_last_output(error);
        let made_no_move = error.reason().is_some() && self.known.is_none();
        match made_no_move
            && self.settings.failed_starts.fetch_add(1, Ordering::Relaxed) + 1 >= MAX_FAILED_STARTS
        {
            true => AgentError::Fatal(format!(
                "it failed {MAX_FAILED_STARTS} games in a row without making a move. Mend it and start a new run, \
                 since those games stay lost if this one is resumed. The last time {error}"
            )),
            false => error,
        }
    }
}

impl Agent for Engine<'_> {
    fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        self.open_board(rules, seed).map_err(|error| self.fail(error))
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let cell = self.ask(position, context).map_err(|error| self.fail(error))?;
        if self.known.replace(position.moves().len() + 1).is_none() {
            self.settings.failed_starts.store(0, Ordering::Relaxed);
        }
        Ok(cell)
    }
}

impl Drop for Engine<'_> {
    /// Some engines ignore both `END` and the end of their input, and are killed.
    fn drop(&mut self) {
        self.settle();
        self.send(&["END".to_owned()]);
        if let Some(process) = &mut self.process {
            process.linger(TIME_TO_EXIT, &mut self.transcript);
        }
    }
}

fn start_command(rules: Rules) -> String {
    match (rules.cols(), rules.rows()) {
        (cols, rows) if cols == rows => format!("START {cols}"),
        (cols, rows) => format!("RECTSTART {cols},{rows}"),
    }
}

fn explain(silence: NoReply, patience: Duration) -> AgentError {
    match silence {
        NoReply::Exited(how) => AgentError::Crash(format!("it {how}")),
        NoReply::TimedOut => {
            AgentError::Timeout(format!("it gave no answer within {}", duration(patience.as_secs_f64())))
        }
        NoReply::Flooded => AgentError::Timeout("it wrote endless output and no answer".to_owned()),
        NoReply::Halted => AgentError::Interrupted,
    }
}
