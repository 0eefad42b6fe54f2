//! An external engine as an [`Agent`]. Its process is kept from game to game if it can empty its
//! board, and replaced after a fault.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::messages::Messages;
use super::protocol::{
    CONNECTX_KEY, FORBIDDEN_KEY, K_KEY, LOG_KEY, REJECTED_KEY, SEED_KEY, UNLIMITED_MS, coordinates,
};
use super::session::{Patience, Session};
use super::settings::{EngineSettings, UNTIMED_LIMIT};
use crate::agents::{Agent, AgentError, CONNECTX_MOVE_TIME, Clock, Context};
use crate::game::{Cell, Position, Rule, Rules};
use crate::records::Said;
use crate::records::text::on_one_line;

/// After this many games lost in a row without a move, the engine is taken to be broken.
const MAX_FAILED_STARTS: u32 = 10;
/// Under `keep_going`, so is one that hangs in this many games in a row, since each such game is a long wait.
const MAX_HANGS: u32 = 2;
/// A loss on time is a hang if there is no clock, or if the clock allows this long for one move.
const LONG_WAIT: Duration = Duration::from_secs(30);
/// The wait for the first answer to `RESTART`, which some engines pass over in silence.
const FIRST_RESTART_WAIT: Duration = Duration::from_secs(2);
/// How long a move gets to follow an `ERROR`, beyond the time that the engine was told it may think.
const LATE_MOVE_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct Engine<'a> {
    settings: Arc<EngineSettings>,
    clock: Clock,
    session: Session<'a>,
    /// Those of its latest game.
    rules: Option<Rules>,
    /// Whether it answered its first `RESTART` with `OK`, once it has been sent one.
    restarts: Option<bool>,
    /// The settings to send with the game's first position.
    preamble: Vec<String>,
    /// The plies of this game that the engine knows of, once it has moved.
    known: Option<usize>,
}

impl<'a> Engine<'a> {
    pub fn new(settings: Arc<EngineSettings>, clock: Clock, halt: &'a AtomicBool) -> Self {
        let session = Session::new(Arc::clone(&settings), halt);
        Self { settings, clock, session, rules: None, restarts: None, preamble: Vec::new(), known: None }
    }

    /// Asks whether the engine plays these rules. Any error is a refusal. Under `keep_going` it is given up on instead.
    pub fn probe(&mut self, rules: Rules) -> Result<(), AgentError> {
        if self.settings.given_up.on(rules).is_some() {
            return Ok(());
        }
        let accepted = self.open_board(rules, 0).and_then(|()| self.probe_rule(rules));
        match accepted.map_err(|error| self.session.abandon(error)) {
            Err(error) if self.settings.keep_going && error != AgentError::Interrupted => {
                // It may play another board, unless it is too slow to wait for again.
                let board = (!matches!(error, AgentError::Timeout(_))).then_some(rules);
                self.settings.given_up.add(board, &format!("it cannot play {rules}: {error}"));
                Ok(())
            }
            accepted => accepted,
        }
    }

    /// Whether it has said that it serves a ConnectX agent.
    pub fn is_connectx(&self) -> bool {
        self.session.is_connectx
    }

    /// Asks for a move that will not be played, so the next position is sent whole.
    pub fn rehearse(&mut self, position: &Position, context: &mut Context<'_>) -> Result<(), AgentError> {
        match self.ask(position, context) {
            Ok(_) | Err(AgentError::Illegal(_)) => Ok(()),
            Err(error) => Err(self.fail(error)),
        }
    }

    fn probe_rule(&mut self, rules: Rules) -> Result<(), AgentError> {
        let rule = rules.rule();
        let info = self.settings.infos(rule, self.clock).swap_remove(0);
        let is_told = rule == Rule::Freestyle || self.session.is_extended();
        if is_told || self.session.accepts(info, start_command(rules))? {
            Ok(())
        } else {
            Err(AgentError::Crash(format!("it refused the {rule} rule: choose another ⟨rule⟩")))
        }
    }

    /// Gets it ready to be asked for a move, or asked `again`, which needs an empty board unless it has the extension.
    pub fn get_ready(&mut self, again: bool) -> Result<(), AgentError> {
        self.session.settle();
        match self.rules.filter(|_| again && !self.session.is_extended()) {
            Some(rules) => self.new_game(rules, 0),
            None => Ok(()),
        }
    }

    /// What has been said since this was last called, if it is `wanted`.
    pub fn take_transcript(&mut self, wanted: bool) -> Option<String> {
        let transcript = std::mem::take(&mut self.session.transcript);
        wanted.then(|| transcript.to_text())
    }

    /// Leaves a process waiting at an empty board.
    fn open_board(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        self.known = None;
        self.session.settle();
        // It hears of a game only at its turn, so it may have died in this one.
        self.session.check_health()?;
        let infos = self.settings.infos(rules.rule(), self.clock);
        let k = rules.k();
        let is_kept = self.session.is_running()
            && (self.session.is_extended() || (self.rules == Some(rules) && self.restart()?));
        if !is_kept {
            self.session.launch(&infos, start_command(rules))?;
        }
        self.rules = Some(rules);
        if self.session.is_extended() {
            let lines = [
                format!("INFO rule {}", rules.rule().number()),
                format!("INFO {K_KEY} {k}"),
                format!("INFO {SEED_KEY} {seed}"),
                start_command(rules),
            ];
            self.session.open(&lines, self.settings.startup)?;
        } else if rules.drops() {
            return Err(AgentError::Fatal(
                "the Gomocup protocol has no gravity: use an engine that speaks kinarow's extension of it, as \
                 kinarow.serve does"
                    .to_owned(),
            ));
        } else if !self.settings.ks.contains(&k) {
            return Err(AgentError::Fatal(format!(
                "the Gomocup protocol cannot tell it that k is {k}: if it does play that, give it an \
                 [[agent]] table with k = {k} in a ⟨config⟩"
            )));
        }
        // Some engines forget their settings with their board. Only a clock makes them worth a wait.
        if self.clock.is_set() {
            return self.session.configure(infos);
        }
        self.preamble = infos;
        Ok(())
    }

    /// Tries to empty the process's board. A second `START` would leave the old stones in an engine built
    /// on the official template. An engine need not know `RESTART`, so no answer to it is a fault.
    fn restart(&mut self) -> Result<bool, AgentError> {
        let limit = match self.restarts {
            Some(true) => self.settings.startup,
            None => self.settings.startup.min(FIRST_RESTART_WAIT),
            Some(false) => return Ok(false),
        };
        match self.session.open(&["RESTART".to_owned()], limit) {
            Err(AgentError::Interrupted) => Err(AgentError::Interrupted),
            answer => {
                self.restarts.get_or_insert(answer.is_ok());
                Ok(answer.is_ok())
            }
        }
    }

    /// The lines that ask for a move.
    fn request(&mut self, position: &Position, context: &Context<'_>) -> Vec<String> {
        let mut lines = std::mem::take(&mut self.preamble);
        let moves = position.moves();
        let is_extended = self.session.is_extended();
        let left = context
            .game_time_left()
            .map_or(UNLIMITED_MS, |left| (left.as_millis() as u64).clamp(1, UNLIMITED_MS));
        lines.push(format!("INFO time_left {left}"));
        if is_extended && position.grid().restricts(position.to_move()) {
            let add = |line, cell| format!("{line} {}", coordinates(cell));
            lines.push(position.forbidden_cells().fold(format!("INFO {FORBIDDEN_KEY}"), add));
        }
        if let Some([own, overage]) = context.connectx_clock().filter(|_| self.is_connectx()) {
            lines.push(format!("INFO {CONNECTX_KEY} {},{}", own.as_millis(), overage.as_millis()));
        }
        lines.extend((is_extended && context.said.is_some()).then(|| format!("INFO {LOG_KEY} 1")));
        let rejected = context.rejected().filter(|_| is_extended);
        lines.extend(rejected.map(|why| format!("INFO {REJECTED_KEY} {}", on_one_line(why))));
        match moves {
            // Other engines get an empty `BOARD`, as from Gomocup's referee, since some have no `BEGIN`.
            [] if is_extended && rejected.is_none() => lines.push("BEGIN".to_owned()),
            [.., last] if self.known == Some(moves.len() - 1) && rejected.is_none() => {
                lines.push(format!("TURN {}", coordinates(*last)))
            }
            _ => {
                // In playing order: some engines ignore the third field and alternate colours.
                let stone = |(ply, &cell): (usize, &Cell)| {
                    format!("{},{}", coordinates(cell), 1 + (moves.len() - ply) % 2)
                };
                lines.push("BOARD".to_owned());
                lines.extend(moves.iter().enumerate().map(stone));
                lines.push("DONE".to_owned());
            }
        }
        lines
    }

    fn ask(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        // A ConnectX agent with no clock is told that it has that long on top of its move's own time.
        let untimed = UNTIMED_LIMIT + if self.is_connectx() { CONNECTX_MOVE_TIME } else { Duration::ZERO };
        let limit = context.time_to_forfeit().unwrap_or(untimed);
        let after_fault = if self.clock.is_set() {
            limit
        } else {
            self.settings.thinking_time(self.clock).min(limit) + LATE_MOVE_WAIT
        };
        let previous = self.known.and_then(|plies| position.moves().get(plies - 1).copied());
        let request = self.request(position, context);
        let patience = Patience { limit, after_fault };
        let mut messages = context.annotation.is_some().then(Messages::default);
        let cell = self.session.ask(&request, position, previous, patience, messages.as_mut());
        if !self.session.said.is_empty()
            && let Ok(said) = serde_json::from_str::<Said>(&std::mem::take(&mut self.session.said))
        {
            context.record(|| said.without(&self.settings.secrets));
        }
        let cell = cell?;
        messages
            .zip(context.annotation.as_deref_mut())
            .into_iter()
            .for_each(|(said, annotation)| said.annotate(annotation));
        Ok(cell)
    }

    fn fail(&mut self, error: AgentError) -> AgentError {
        let error = self.session.abandon(error);
        let EngineSettings { keep_going, failed_starts, has_moved, hangs, given_up, .. } = &*self.settings;
        let is_broken = error.reason().is_some()
            && self.known.is_none()
            && failed_starts.fetch_add(1, Ordering::Relaxed) + 1 >= MAX_FAILED_STARTS;
        let how = format!("it failed {MAX_FAILED_STARTS} games in a row without making a move");
        if is_broken && !keep_going {
            return AgentError::Fatal(format!(
                "{how}. Mend it and start a new run, since those games stay lost if this one is resumed. The last time {error}"
            ));
        }
        // One that only often fails must still be scored on its other games.
        if is_broken && !has_moved.load(Ordering::Relaxed) && !matches!(error, AgentError::Illegal(_)) {
            given_up.add(self.rules, &format!("{how}. The last time {error}"));
        } else if *keep_going
            && self.is_hang(&error)
            && hangs.fetch_add(1, Ordering::Relaxed) + 1 >= MAX_HANGS
        {
            given_up
                .add(self.rules, &format!("it hung in {MAX_HANGS} games in a row. The last time {error}"));
        }
        error
    }

    fn is_hang(&self, error: &AgentError) -> bool {
        let limit = self.clock.move_time.into_iter().chain(self.clock.game_time).min();
        matches!(error, AgentError::Timeout(_))
            && limit.is_none_or(|limit| limit + self.clock.margin >= LONG_WAIT)
    }
}

impl Agent for Engine<'_> {
    fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        if let Some(error) = self.settings.given_up.on(rules) {
            return Err(error);
        }
        // A process that has moved and is still there has got through a game.
        if self.known.is_some() && self.session.is_running() {
            self.settings.hangs.store(0, Ordering::Relaxed);
        }
        self.open_board(rules, seed).map_err(|error| self.fail(error))
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let cell = self.ask(position, context).map_err(|error| match error {
            AgentError::Illegal(_) if context.may_retry => error,
            _ => self.fail(error),
        })?;
        if self.known.replace(position.moves().len() + 1).is_none() {
            self.settings.failed_starts.store(0, Ordering::Relaxed);
            self.settings.has_moved.store(true, Ordering::Relaxed);
        }
        Ok(cell)
    }
}

fn start_command(rules: Rules) -> String {
    match (rules.cols(), rules.rows()) {
        (cols, rows) if cols == rows => format!("START {cols}"),
        (cols, rows) => format!("RECTSTART {cols},{rows}"),
    }
}
