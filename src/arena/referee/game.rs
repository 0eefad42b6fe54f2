//! A game as a state machine: it says whose move it wants, takes an answer, and says when it is
//! over. It calls no agent, so anything may drive it: [`play_out`](super::play_out), or a person.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::timer::{Timer, Timing};
use crate::agents::{AgentError, Clock, Context, Deadlines, answer_seed};
use crate::game::{Cell, Outcome, Position, Reason, Side, Stream, mix};
use crate::records::{Annotation, Exchange, Said, Secrets};
use crate::units::counted;

/// A game's settings, fixed before it begins.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conditions {
    pub seed: u64,
    /// Black's and white's.
    pub clocks: [Clock; 2],
    /// It is a draw once this many stones are down.
    pub max_plies: Option<usize>,
    /// How often in one move an illegal answer is sent back, before it loses.
    pub retries: u32,
    /// Whether its agents' thread plays other games between its moves.
    pub interleaved: bool,
    /// Whether to time the moves even if no clock asks for it.
    pub timed: bool,
    /// Whether to keep each move's time, and what its agent says of it.
    pub annotated: bool,
    /// Whether to keep the whole answers of agents in Python.
    pub logged: bool,
}

/// What a game is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    ToMove(Side),
    Over(Outcome),
}

/// The fields that every move reads come first, since a thousand games in flight do not fit in the cache.
#[repr(C)]
pub(crate) struct Game {
    /// The stones at which it is a draw.
    max_plies: u32,
    retries: u32,
    /// Whether black's and white's moves are timed.
    timed: [bool; 2],
    interleaved: bool,
    opening_plies: u32,
    /// The outcome and what the loser did wrong, if it has forfeited.
    forfeit: Option<Box<(Outcome, String)>>,
    /// How many answers for this move have been sent back, and why the last one was.
    rejected: Option<Box<(u32, String)>>,
    /// When the side to move was asked, if its move is being timed.
    asked: Option<Instant>,
    seed: u64,
    pub stream: Stream,
    position: Position,
    timers: [Timer; 2],
    /// Those of the latest move that was timed.
    deadlines: Option<Deadlines>,
    /// Black's and white's.
    pub timings: [Timing; 2],
    /// If it is annotated: those of the moves so far, and that of the move being chosen.
    annotations: Option<Box<(Vec<Annotation>, Annotation)>>,
    /// How many of black's and white's answers have been sent back.
    pub sent_back: [u64; 2],
    /// If it is logged: the answers so far, and the one that is to be judged.
    log: Option<Box<(Vec<Exchange>, Option<Said>)>>,
}

impl Game {
    pub fn new(start: Position, conditions: Conditions) -> Self {
        let (max_plies, retries, timed, interleaved, opening_plies, forfeit, rejected, asked, seed, timings) =
            Default::default();
        let stream = Stream::new(seed);
        let timers = conditions.clocks.map(Timer::new);
        let mut game = Self {
            max_plies,
            retries,
            timed,
            interleaved,
            opening_plies,
            forfeit,
            rejected,
            asked,
            seed,
            stream,
            position: start,
            timers,
            deadlines: None,
            timings,
            annotations: None,
            sent_back: [0; 2],
            log: None,
        };
        game.begin(&conditions);
        game
    }

    /// Becomes what [`new`](Self::new) would give, without allocating.
    #[inline]
    pub fn restart(&mut self, start: &Position, conditions: Conditions) {
        self.position.clone_from(start);
        self.begin(&conditions);
    }

    #[inline]
    fn begin(
        &mut self,
        &Conditions { seed, ref clocks, max_plies, retries, interleaved, timed, annotated, logged }: &Conditions,
    ) {
        self.seed = seed;
        self.stream = Stream::new(seed);
        self.retries = retries;
        self.interleaved = interleaved;
        self.max_plies = max_plies.map_or(u32::MAX, |plies| plies as u32);
        self.opening_plies = self.position.moves().len() as u32;
        self.timed = clocks.each_ref().map(|clock| timed || annotated || logged || clock.is_set());
        self.annotations = annotated.then(Box::default);
        self.log = logged.then(Box::default);
        self.sent_back = [0; 2];
        if self.timed != [false; 2] {
            self.timers = clocks.map(Timer::new);
        }
        (self.asked, self.rejected, self.forfeit, self.timings) = Default::default();
    }

    #[inline]
    pub fn state(&self) -> State {
        let too_long = self.position.moves().len() >= self.max_plies as usize;
        let forfeit = self.forfeit.as_deref().map(|(outcome, _)| *outcome);
        let outcome =
            self.position.outcome().or(forfeit).or(too_long.then_some(Outcome::new(None, Reason::MaxPlies)));
        outcome.map_or(State::ToMove(self.position.to_move()), State::Over)
    }

    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// What the loser did wrong, if it has forfeited.
    pub fn fault(&self) -> Option<&str> {
        self.forfeit.as_deref().map(|(_, fault)| fault.as_str())
    }

    /// The seed for [`Agent::new_game`](crate::Agent::new_game), if the side to move has not moved yet.
    /// An agent hears of a game only at its turn, so that a forfeit always falls on the side to move.
    #[inline]
    pub fn first_turn_seed(&self) -> Option<u64> {
        let is_first = self.position.moves().len() < self.opening_plies() + 2 && self.rejected.is_none();
        is_first.then(|| self.side_seed())
    }

    #[inline]
    fn side_seed(&self) -> u64 {
        mix(self.seed, self.position.to_move().index() as u64)
    }

    /// The seed of this answer, for a batch agent.
    #[inline]
    pub fn answer_seed(&self) -> u64 {
        answer_seed(self.side_seed(), &self.position, self.rejections())
    }

    #[inline]
    pub fn rejections(&self) -> u32 {
        self.rejected.as_deref().map_or(0, |&(count, _)| count)
    }

    #[inline]
    pub fn opening_plies(&self) -> usize {
        self.opening_plies as usize
    }

    /// A seed from the game's own random numbers.
    pub fn next_seed(&mut self) -> u64 {
        self.stream.word()
    }

    /// Starts the clock of the side to move, and gives what its agent needs to choose. All the answers for
    /// one move share its time.
    #[inline(always)]
    pub fn ask<'a>(&'a mut self, halt: &'a AtomicBool) -> (&'a Position, Context<'a>) {
        let side = self.position.to_move().index();
        let may_retry = self.may_retry();
        if self.rejected.is_none() {
            self.asked = self.timed[side].then(Instant::now);
        }
        let deadlines = self.asked.and_then(|now| {
            self.deadlines = self.timers[side].deadlines(now);
            self.deadlines.as_ref()
        });
        let rejected = self.rejected.as_deref().map(|(_, why)| why.as_str());
        let stream = &mut self.stream;
        let is_interleaved = self.interleaved;
        let annotation = self.annotations.as_deref_mut().map(|(_, next)| next);
        let context = Context {
            stream,
            halt,
            deadlines,
            rejected,
            may_retry,
            is_interleaved,
            search_info: None,
            annotation,
            said: self.log.as_deref_mut().map(|(_, next)| next),
            ranking: None,
        };
        (&self.position, context)
    }

    #[inline]
    fn may_retry(&self) -> bool {
        self.rejections() < self.retries
    }

    /// Takes the answer of the side to move. A fault or a late move loses the game, and so does an illegal one
    /// once the retries are used up. An error that forfeits nothing (an interruption or a fatal one) is returned,
    /// and the game still waits.
    #[inline]
    pub fn answer(&mut self, answer: Result<Cell, AgentError>) -> Result<(), AgentError> {
        match answer {
            Ok(cell) if self.retries == 0 && self.asked.is_none() && self.position.play(cell).is_ok() => {
                Ok(())
            }
            // Taken apart, so that the usual answer stays in a register.
            Ok(cell) => self.judge(Ok(cell)),
            Err(error) => self.judge(Err(error)),
        }
    }

    fn judge(&mut self, answer: Result<Cell, AgentError>) -> Result<(), AgentError> {
        let ply = self.position.moves().len() + 1;
        self.rule_on(answer)?;
        if let Some(said) = self.log.as_deref_mut().and_then(|(_, next)| next.take()) {
            let refused = self.fault().or(self.rejected.as_deref().map(|(_, why)| why.as_str()));
            let refused = refused.map(|why| Secrets::of_environment().redact(why));
            self.log.get_or_insert_default().0.push(Exchange { ply, said, refused });
        }
        Ok(())
    }

    fn rule_on(&mut self, answer: Result<Cell, AgentError>) -> Result<(), AgentError> {
        let side = self.position.to_move();
        let answer = if self.retries > 0 && self.sends_back(&answer) {
            self.sent_back[side.index()] += 1;
            let Some(why) = self.lateness(side) else { return Ok(()) };
            Err(AgentError::Timeout(format!(
                "{why}, in {}",
                counted(self.rejections().into(), "refused answer")
            )))
        } else {
            answer
        };
        let Err(error) = answer.and_then(|cell| self.play(side, cell)) else { return Ok(()) };
        let Some(reason) = error.reason() else { return Err(error) };
        let fault = Secrets::of_environment().redact(&error.to_string());
        self.forfeit = Some(Box::new((Outcome::forfeit(side, reason), fault)));
        Ok(())
    }

    /// Why even an answer that came now would be too late, if it would.
    fn lateness(&self, side: Side) -> Option<String> {
        self.timers[side.index()].clone().charge(self.asked?.elapsed()).err()
    }

    fn sends_back(&mut self, answer: &Result<Cell, AgentError>) -> bool {
        let objection = match answer {
            Ok(cell) => self.position.objection(*cell),
            Err(AgentError::Illegal(why)) => Some(why.clone()),
            Err(_) => None,
        };
        self.rejected =
            objection.filter(|_| self.may_retry()).map(|why| Box::new((self.rejections() + 1, why)));
        if let (Some((_, next)), Some(_)) = (self.annotations.as_deref_mut(), &self.rejected) {
            *next = Annotation::default();
        }
        self.rejected.is_some()
    }

    #[inline]
    fn play(&mut self, side: Side, cell: Cell) -> Result<(), AgentError> {
        let spent = self.asked.take().map(|asked| asked.elapsed());
        let late = spent
            .map(|spent| self.timers[side.index()].charge(spent))
            .transpose()
            .map_err(AgentError::Timeout)?;
        self.position.play(cell).map_err(|error| AgentError::Illegal(error.to_string()))?;
        if let Some((spent, late)) = spent.zip(late) {
            self.timings[side.index()].add(1, spent);
            self.timings[side.index()].add_lateness(late);
            self.annotate_last_move(spent);
        }
        Ok(())
    }

    /// Counts the time of a move that was chosen in a batch, with the `score` that came with it.
    pub fn charge_last_move(&mut self, spent: Duration, score: Option<f64>) {
        self.timings[(!self.position.to_move()).index()].add(1, spent);
        self.annotations.iter_mut().for_each(|annotations| annotations.1.say(score, ""));
        self.annotate_last_move(spent);
    }

    fn annotate_last_move(&mut self, spent: Duration) {
        if let Some((done, next)) = self.annotations.as_deref_mut() {
            let ply = self.position.moves().len();
            let micros = spent.as_micros() as u64;
            done.push(Annotation { ply, micros, ..std::mem::take(next) });
        }
    }

    /// As [`answer`](Self::answer), for an agent that was not asked with a context, in which to leave its answer for the log.
    #[inline]
    pub fn answer_from_batch(&mut self, answer: Result<Cell, AgentError>) -> Result<(), AgentError> {
        let Some((_, next)) = self.log.as_deref_mut() else { return self.answer(answer) };
        *next = Some(Said {
            answer: answer.as_ref().map_or_else(ToString::to_string, ToString::to_string),
            ..Said::default()
        });
        self.judge(answer)
    }

    /// The answers that it has logged.
    #[inline]
    pub fn exchanges(&self) -> &[Exchange] {
        self.log.as_deref().map_or(&[], |(done, _)| done)
    }

    /// Whether the side to move is to be asked again.
    pub fn awaits_retry(&self) -> bool {
        self.rejected.is_some() && self.forfeit.is_none()
    }

    /// `None` unless it is annotated.
    pub fn annotations(&self) -> Option<&[Annotation]> {
        self.annotations.as_deref().map(|(done, _)| &done[..])
    }

    /// Makes `cell` the move after the first `plies`, whatever was answered there. If it is illegal, nothing is.
    pub fn impose(&mut self, plies: usize, cell: Cell) {
        self.take_back(plies);
        (self.asked, self.rejected) = (None, None);
        self.position.play(cell).ok();
    }

    /// Takes back any forfeit, and every move after the first `plies`. Time and random numbers stay spent.
    pub fn take_back(&mut self, plies: usize) {
        self.forfeit = None;
        while self.position.moves().len() > plies {
            self.position.undo();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::naive::{after, freestyle};

    fn game(opening: &str, conditions: Conditions) -> Game {
        Game::new(after(freestyle(3, 3, 3), opening), conditions)
    }

    fn answer(game: &mut Game, cell: &str) -> State {
        game.ask(&AtomicBool::new(false));
        game.answer(Ok(cell.parse().unwrap())).unwrap();
        game.state()
    }

    #[test]
    fn it_asks_each_side_in_turn_until_a_line_or_the_limit() {
        let last = State::Over(Outcome::line(Side::Black));
        for max_plies in [Some(5), None] {
            let mut game = game("a1 a2", Conditions { max_plies, ..Conditions::default() });
            let states =
                ["b1", "b2", "c1"].map(|cell| (game.first_turn_seed().is_some(), answer(&mut game, cell)));
            assert_eq!(
                states,
                [(true, State::ToMove(Side::White)), (true, State::ToMove(Side::Black)), (false, last)]
            );
        }
        let mut short = game("a1", Conditions { max_plies: Some(2), ..Conditions::default() });
        assert_eq!(answer(&mut short, "b2"), State::Over(Outcome::new(None, Reason::MaxPlies)));
    }

    #[test]
    fn a_fault_loses_and_any_other_error_leaves_the_game_open() {
        let mut game = game("a1", Conditions::default());
        for error in [AgentError::Interrupted, AgentError::Fatal("no weights".into())] {
            assert_eq!(
                (game.answer(Err(error.clone())), game.state()),
                (Err(error), State::ToMove(Side::White))
            );
        }
        assert_eq!(answer(&mut game, "a1"), State::Over(Outcome::forfeit(Side::White, Reason::Illegal)));
        assert_eq!(game.fault(), Some("a1 is already taken"));
        game.take_back(0);
        assert_eq!((game.state(), game.fault()), (State::ToMove(Side::Black), None));
    }

    #[test]
    fn an_illegal_answer_is_sent_back_with_its_reason_until_the_retries_run_out() {
        let mut game = game("a1", Conditions { retries: 2, ..Conditions::default() });
        let halt = AtomicBool::new(false);
        let mut heard = Vec::new();
        for cell in ["a1", "d1", "b1", "b1", "a1", "a1"] {
            let is_new = game.first_turn_seed().is_some();
            heard.push(format!("{is_new} {}", game.ask(&halt).1.rejected().unwrap_or("-")));
            game.answer(Ok(cell.parse().unwrap())).unwrap();
        }
        let expected = "true -|false a1 is already taken|false d1 is off the board|true -|false b1 is already taken|false a1 is already taken";
        assert_eq!(heard.join("|"), expected);
        assert_eq!(game.state(), State::Over(Outcome::forfeit(Side::Black, Reason::Illegal)));
    }

    #[test]
    fn a_late_move_is_not_played() {
        let clock =
            Clock { move_time: Some(Duration::from_millis(1)), margin: Duration::ZERO, ..Clock::default() };
        let mut game = game("", Conditions { clocks: [clock, Clock::default()], ..Conditions::default() });
        game.ask(&AtomicBool::new(false));
        std::thread::sleep(Duration::from_millis(2));
        game.answer(Ok(Cell::ORIGIN)).unwrap();
        assert_eq!(game.state(), State::Over(Outcome::forfeit(Side::Black, Reason::Timeout)));
        assert!(game.position().moves().is_empty());
    }
}
