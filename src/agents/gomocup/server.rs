//! Serves an [`Agent`] to a manager such as Piskvork or c-gomoku-cli.

use std::io::{self, BufRead, Write};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::protocol::{
    CONNECTX_KEY, EXTENSION, K_KEY, LOG_KEY, REJECTED_KEY, SAID_KEY, SCORE_KEY, SEED_KEY, STOP_WORD,
    UNLIMITED_MS, cell_at, coordinates, numbers, split_word,
};
use crate::agents::{Agent, AgentError, Context, Deadlines};
use crate::error::excerpt;
use crate::game::notation::alternate;
use crate::game::{Cell, MAX_CELLS, Position, Rule, Stream, entropy};
use crate::records::text::{self, on_one_line};
use crate::records::{Annotation, PartialRules, Said};
use crate::units::{LONGEST_TIME, Size};

const MAX_LINE_BYTES: u64 = 4096;
/// The most of a move's time that is kept back for the pipe and the scheduler.
const LATENCY: Duration = Duration::from_millis(30);

/// Answers a manager's commands with an agent's moves.
pub struct Server {
    agent: Box<dyn Agent>,
    name: String,
    /// An agent in Python's memory plays here as it does in a tournament: it hears of each game once, with the
    /// manager's own seed, is told the whole of its time, and is refused in the same words.
    is_in_memory: bool,
    /// Whether the agent was written for Kaggle's ConnectX.
    pub is_connectx: bool,
    /// Such an agent's time for the next move, and its overage, if it has a clock.
    connectx_clock: Option<[Duration; 2]>,
    /// Whether the manager wants the next answer whole.
    is_logged: bool,
    /// The last that the manager sent.
    seed: Option<u64>,
    /// Why the agent can answer no more.
    failure: Option<AgentError>,
    size: Option<Size>,
    k: Option<usize>,
    /// An unknown number is kept, to be refused at the next command that has a reply.
    rule: Result<Rule, String>,
    moves: Vec<Cell>,
    /// Whether the agent has heard of this game.
    begun: bool,
    stream: Stream,
    turn_time: Option<Duration>,
    has_game_time: bool,
    time_left: Option<Duration>,
    /// Why its last answer was refused, until it gives the next.
    rejected: Option<String>,
    /// The lines of a `BOARD` that has not had its `DONE`.
    block: Option<Vec<String>>,
}

/// What comes of one line from the manager.
pub enum Served {
    Silence,
    Reply(String),
    End,
    /// The agent has crashed or been interrupted.
    Failure(AgentError),
}

impl Server {
    /// `seed` is for managers that send none.
    pub fn new(agent: Box<dyn Agent>, name: &str, seed: Option<u64>, is_in_memory: bool) -> Self {
        Self {
            agent,
            name: name.to_owned(),
            is_in_memory,
            is_connectx: false,
            connectx_clock: None,
            is_logged: false,
            seed: None,
            failure: None,
            size: None,
            k: None,
            rule: Ok(Rule::Freestyle),
            moves: Vec::new(),
            begun: false,
            stream: Stream::new(seed.unwrap_or_else(entropy)),
            turn_time: None,
            has_game_time: true,
            time_left: None,
            rejected: None,
            block: None,
        }
    }

    /// Answers commands until `END`, the end of the input, or the agent's failure, which it gives.
    pub(crate) fn serve(
        &mut self,
        mut input: impl BufRead,
        mut output: impl Write,
    ) -> io::Result<Option<AgentError>> {
        while let Some(line) = text::read_line(&mut input, MAX_LINE_BYTES)? {
            match self.obey(&line) {
                Served::Silence => {}
                Served::Reply(reply) => output.write_all(reply.as_bytes()).and_then(|()| output.flush())?,
                Served::End => break,
                Served::Failure(error) => return Ok(Some(error)),
            }
        }
        Ok(None)
    }

    pub fn obey(&mut self, line: &str) -> Served {
        // Replies quote commands and agents' errors, and a manager would take a second line for a move.
        let line = on_one_line(line);
        let (word, rest) = split_word(line.trim_start_matches('\u{feff}'));
        if word == "END" {
            return Served::End;
        }
        let reply = self
            .handle(&word, rest)
            .unwrap_or_else(|problem| Some(format!("ERROR {}", on_one_line(&problem))));
        self.failure
            .take()
            .map(Served::Failure)
            .or(reply.map(|reply| Served::Reply(reply + "\n")))
            .unwrap_or(Served::Silence)
    }

    fn handle(&mut self, word: &str, rest: &str) -> Result<Option<String>, String> {
        let ok = || Some("OK".to_owned());
        match (word, &mut self.block) {
            ("", _) => Ok(None),
            ("INFO", _) => Ok(self.note(rest)),
            ("DONE", Some(_)) => self.set_up().and_then(|()| self.answer()).map(Some),
            (_, Some(block)) => {
                block.extend((block.len() <= MAX_CELLS).then(|| format!("{word}{rest}")));
                Ok(None)
            }
            ("ABOUT", _) => Ok(Some(self.about())),
            ("START", _) => self.start(numbers(rest).map(|[side]| [side, side])).map(|()| ok()),
            ("RECTSTART", _) => self.start(numbers(rest)).map(|()| ok()),
            ("RESTART", _) => {
                self.start(self.size.map(|size| [size.cols as i64, size.rows as i64])).map(|()| ok())
            }
            ("BEGIN", _) => self.answer().map(Some),
            ("TURN", _) => self.hear(rest).and_then(|()| self.answer()).map(Some),
            ("TAKEBACK", _) => self.take_back(rest).map(|()| ok()),
            ("BOARD", block) => {
                *block = Some(Vec::new());
                Ok(None)
            }
            _ => Ok(Some(format!("UNKNOWN {}", excerpt(word)))),
        }
    }

    fn about(&self) -> String {
        let connectx = if self.is_connectx { format!("{CONNECTX_KEY}=\"1\", ") } else { String::new() };
        format!(
            "name=\"{}\", version=\"{}\", {connectx}{EXTENSION}",
            self.name.replace('"', "'"),
            crate::VERSION
        )
    }

    /// Takes a setting. It has no reply, whatever its key or value.
    fn note(&mut self, setting: &str) -> Option<String> {
        let (key, value) = split_word(setting);
        let time = |ms: i64| Duration::from_millis(ms.clamp(0, UNLIMITED_MS as i64) as u64);
        let millis = value.parse().ok().map(time);
        match key.to_lowercase().as_str() {
            "timeout_turn" => self.turn_time = millis,
            "timeout_match" => self.has_game_time = millis != Some(Duration::ZERO),
            "time_left" => self.time_left = millis.filter(|left| left.as_millis() < UNLIMITED_MS.into()),
            "rule" => (self.rule, self.begun) = (rule(value), false),
            K_KEY => (self.k, self.begun) = (value.parse().ok(), false),
            REJECTED_KEY => self.rejected = Some(value.to_owned()),
            LOG_KEY => self.is_logged = true,
            CONNECTX_KEY => self.connectx_clock = numbers(value).map(|both| both.map(time)),
            SEED_KEY => self.stream = Stream::new(*self.seed.insert(value.parse().ok()?)),
            _ => {}
        }
        None
    }

    fn start(&mut self, sides: Option<[i64; 2]>) -> Result<(), String> {
        let [cols, rows] =
            sides.ok_or("give a size, as in START 15")?.map(|side| side.try_into().unwrap_or(0));
        self.size = Some(Size { rows, cols });
        self.moves = Vec::new();
        self.begun = false;
        self.begin().map(drop)
    }

    /// The position so far, with the agent ready to play it.
    fn begin(&mut self) -> Result<Position, String> {
        let size = self.size.ok_or("there is no board yet: send START first")?;
        let rules = PartialRules { size: Some(size), k: self.k, rule: Some(self.rule.clone()?) }
            .rules()
            .map_err(|error| error.to_string())?;
        if !self.begun {
            let seed = self.seed.filter(|_| self.is_in_memory).unwrap_or_else(|| self.stream.word());
            self.agent.new_game(rules, seed).map_err(|error| error.to_string())?;
            self.begun = true;
        }
        Position::set_up(rules, &self.moves).map_err(|error| error.to_string())
    }

    fn hear(&mut self, text: &str) -> Result<(), String> {
        let cell = cell(text)?;
        self.begin()?.play(cell).map_err(|error| error.to_string())?;
        self.moves.push(cell);
        Ok(())
    }

    fn take_back(&mut self, text: &str) -> Result<(), String> {
        let cell = cell(text)?;
        self.begun = false;
        self.moves
            .pop_if(|last| *last == cell)
            .map(drop)
            .ok_or_else(|| format!("{text} is not the last move"))
    }

    /// Reads the stones of a `BOARD`, which may come in any order.
    fn set_up(&mut self) -> Result<(), String> {
        let mut own = Vec::new();
        let mut others = Vec::new();
        for line in self.block.take().unwrap_or_default() {
            match numbers(&line).and_then(|[col, row, whose]| Some((cell_at(col, row)?, whose))) {
                Some((cell, 1)) => own.push(cell),
                Some((cell, 2)) => others.push(cell),
                _ => {
                    return Err(format!(
                        "{line:?} is not a stone: write column,row,1 for mine or column,row,2 for the other's"
                    ));
                }
            }
        }
        let moves = alternate(if own.len() == others.len() { [&own, &others] } else { [&others, &own] });
        self.moves = moves.ok_or("it cannot be my turn with these numbers of stones")?;
        self.begun &= self.is_in_memory;
        Ok(())
    }

    fn answer(&mut self) -> Result<String, String> {
        let now = Instant::now();
        let position = self.begin()?;
        if position.empty_cells().is_empty() {
            return Err("the board is full".to_owned());
        }
        let deadlines = self.deadlines(now);
        let never = AtomicBool::new(false);
        let rejected = self.rejected.take();
        let mut annotation = Annotation::default();
        let mut whole = None;
        let mut context = Context::limited(&mut self.stream, &never, deadlines.as_ref());
        context.said = std::mem::take(&mut self.is_logged).then_some(&mut whole);
        context.rejected = rejected.as_deref();
        context.annotation = Some(&mut annotation);
        let checked = |cell| match position.check(cell) {
            Err(why) if self.is_in_memory => Err(AgentError::Illegal(why.to_string())),
            _ => Ok(cell),
        };
        let answer = self.agent.choose(&position, &mut context).and_then(checked);
        let search_info = context.search_info;
        let whole = whole.as_ref().map(in_pieces).unwrap_or_default();
        let cell = match answer {
            Ok(cell) => cell,
            Err(AgentError::Illegal(why)) => {
                return Ok(format!("{whole}MESSAGE {}\n-1,-1", on_one_line(&why)));
            }
            Err(AgentError::Fatal(why)) => return Err(format!("{STOP_WORD} {why}")),
            Err(AgentError::Timeout(why)) => return Err(why),
            Err(failure) => return Err(self.failure.insert(failure).to_string()),
        };
        self.moves.push(cell);
        let said = match search_info.filter(|info| info.is_searched()) {
            Some(info) => [Some(info.to_string()), None],
            None => [annotation.score.map(|score| format!("{SCORE_KEY} {score:.4}")), Some(annotation.text)],
        };
        let messages = said
            .into_iter()
            .flatten()
            .filter(|text| !text.is_empty())
            .map(|text| format!("MESSAGE {text}\n"));
        Ok(whole + &messages.collect::<String>() + &coordinates(cell))
    }

    fn deadlines(&mut self, now: Instant) -> Option<Deadlines> {
        if self.is_connectx {
            let [own, margin] = self.connectx_clock.take()?;
            return Deadlines::new(now, Some(own), None, Duration::ZERO)
                .map(|deadlines| Deadlines { margin, ..deadlines });
        }
        let spare = |time: Duration| if self.is_in_memory { time } else { time - LATENCY.min(time / 10) };
        let game_left = self.time_left.filter(|_| self.has_game_time);
        let deadlines = Deadlines::new(now, self.turn_time.map(spare), game_left.map(spare), Duration::ZERO);
        // It is for the manager to say when an answer is too late.
        deadlines.map(|deadlines| Deadlines { margin: LONGEST_TIME, ..deadlines })
    }
}

/// A whole answer as lines of the extension, each short enough to be read uncut.
fn in_pieces(said: &Said) -> String {
    const PIECE_CHARS: usize = 800;
    let characters = Vec::from_iter(serde_json::json!(said).to_string().chars());
    let line = |piece| format!("DEBUG {SAID_KEY} {}\n", serde_json::json!(String::from_iter(piece)));
    characters.chunks(PIECE_CHARS).map(line).collect()
}

/// The rule with this number, or a refusal that says what the number means.
fn rule(text: &str) -> Result<Rule, String> {
    let number: Option<u32> = text.parse().ok();
    let meaning = match number {
        Some(bits) if bits & 2 != 0 => " (a continuous game)",
        Some(8) => " (caro in which overlines win)",
        _ => "",
    };
    number.and_then(Rule::numbered).ok_or_else(|| {
        format!(
            "rule {text}{meaning} is not supported: use 0 (freestyle), 1 (standard), 4 (renju), 9 (caro) or 256 (gravity)"
        )
    })
}

fn cell(text: &str) -> Result<Cell, String> {
    numbers(text)
        .and_then(|[col, row]| cell_at(col, row))
        .ok_or_else(|| format!("{text:?} is not a cell: write column,row from 0"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::agents::Registry;
    use crate::game::naive::seeded;

    fn replies(commands: &str) -> String {
        let agent = Registry::default().build("pattern").unwrap();
        let mut output = Vec::new();
        Server::new(agent, "kinarow pattern", Some(1), false)
            .serve(commands.replace('|', "\r\n").as_bytes(), &mut output)
            .unwrap();
        String::from_utf8(output).unwrap().trim_end().replace('\n', "|")
    }

    #[test]
    fn it_answers_as_managers_expect() {
        for (commands, expected) in [
            ("info RULE 1|INFO novelty 3||start 15|begin|RESTART|BOARD|DONE|END|BEGIN", "OK|7,7|OK|7,7"),
            (
                "INFO rule 8\r7,7|START 9|X\r7,7",
                "ERROR rule 8 7,7 is not supported: use 0 (freestyle), 1 (standard), 4 (renju), 9 (caro) or 256 (gravity)|UNKNOWN X",
            ),
            ("RECTSTART 7,5|BEGIN|TAKEBACK 3,2|BEGIN|YXSTOP", "OK|3,2|OK|3,2|UNKNOWN YXSTOP"),
            ("START 15|BOARD|0,0,1|1,0,1|2,0,1|3,0,1|9,9,2|9,7,2|7,9,2|5,5,2|0,9,2|DONE", "OK|4,0"),
            ("INFO kinarow_k 3|START 9|BOARD|0,0,2|8,8,1|1,0,2|DONE", "OK|2,0"),
            (
                "BEGIN|START 33",
                "ERROR there is no board yet: send START first|ERROR a 33x33 board is out of range: each side must be from 1 to 32",
            ),
            (
                "START 15|BEGIN|TURN 7,7|INFO rule 8|TURN 0,0",
                "OK|7,7|ERROR h8 is already taken|ERROR rule 8 (caro in which overlines win) is not supported: use 0 (freestyle), 1 (standard), 4 (renju), 9 (caro) or 256 (gravity)",
            ),
            (
                "INFO rule 2|START 15|INFO rule 4|START 15",
                "ERROR rule 2 (a continuous game) is not supported: use 0 (freestyle), 1 (standard), 4 (renju), 9 (caro) or 256 (gravity)|OK",
            ),
        ] {
            assert_eq!(replies(commands), expected);
        }
        assert!(
            replies("ABOUT").starts_with("name=\"kinarow pattern\", ")
                && replies("ABOUT").ends_with(EXTENSION)
        );
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn no_run_of_commands_stops_it_answering(commands in "(((START|RECTSTART|TURN|TAKEBACK|INFO (rule|kinarow_k|time_left)|) -?[0-4](,[0-2]){0,2}|BEGIN|BOARD|DONE|RESTART)\\|){0,30}") {
            let replies = replies(&format!("{commands}DONE|ABOUT"));
            prop_assert!(replies.ends_with(EXTENSION));
        }
    }
}
