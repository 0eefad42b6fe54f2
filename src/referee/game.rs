//! A game as a state machine: it says whose move it wants, takes an answer, and says when it is
//! over. It calls no agent, so anything may drive it: [`play_out`](super::play_out), or a person.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::timer::{Timer, Timing};
use crate::agent::{AgentError, Clock, Context};
use crate::board::{Cell, Outcome, Position, Reason, Side, Stream, mix};

/// A game's settings, fixed before it begins.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conditions {
    pub seed: u64,
    /// Black's and white's.
    pub clocks: [Clock; 2],
    /// It is a draw once this many stones are down.
    pub max_plies: Option<usize>,
    /// Whether to time the moves even if no clock asks for it.
    pub timed: bool,
}

/// What a game is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    ToMove(Side),
    Over(Outcome),
}

pub(crate) struct Game {
    position: Position,
    opening_plies: usize,
    conditions: Conditions,
    stream: Stream,
    timers: [Timer; 2],
    /// When the side to move was asked, if its move is being timed.
    asked: Option<Instant>,
    /// The outcome and what the loser did wrong, if it has forfeited.
    forfeit: Option<(Outcome, String)>,
    /// Black's and white's.
    pub timings: [Timing; 2],
}

impl Game {
    pub fn new(start: Position, conditions: Conditions) -> Self {
        Self {
            opening_plies: start.moves().len(),
            position: start,
            conditions,
            stream: Stream::new(conditions.seed),
            timers: conditions.clocks.map(Timer::new),
            asked: None,
            forfeit: None,
            timings: Default::default(),
        }
    }

    /// Becomes what [`new`](Self::new) would give, without allocating.
    #[inline]
    pub fn restart(&mut self, start: &Position, conditions: Conditions) {
        let Self { position, opening_plies, conditions: own, stream, timers, asked, forfeit, timings } = self;
        position.clone_from(start);
        (*opening_plies, *own, *stream) = (start.moves().len(), conditions, Stream::new(conditions.seed));
        (*timers, *asked, *forfeit, *timings) =
            (conditions.clocks.map(Timer::new), None, None, Default::default());
    }

    #[inline]
    pub fn state(&self) -> State {
        let too_long = self.conditions.max_plies.is_some_and(|most| self.position.moves().len() >= most);
        let forfeit = self.forfeit.as_ref().map(|(outcome, _)| *outcome);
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
        self.forfeit.as_ref().map(|(_, fault)| fault.as_str())
    }

    /// The seed for [`Agent::new_game`](crate::Agent::new_game), if the side to move has not moved yet.
    /// An agent hears of a game only at its turn, so that a forfeit always falls on the side to move.
    #[inline]
    pub fn first_turn_seed(&self) -> Option<u64> {
        let is_first = self.position.moves().len() < self.opening_plies + 2;
        is_first.then(|| mix(self.conditions.seed, self.position.to_move().index() as u64))
    }

    /// A seed from the game's own random numbers.
    pub fn next_seed(&mut self) -> u64 {
        self.stream.word()
    }

    /// Starts the clock of the side to move, and gives what its agent needs to choose.
    #[inline]
    pub fn ask<'a>(&'a mut self, halt: &'a AtomicBool) -> (&'a Position, Context<'a>) {
        let side = self.position.to_move().index();
        self.asked = (self.conditions.timed || self.conditions.clocks[side].is_set()).then(Instant::now);
        let deadlines = self.asked.and_then(|now| self.timers[side].deadlines(now));
        (&self.position, Context::limited(&mut self.stream, halt, deadlines))
    }

    /// Takes the answer of the side to move. A fault, a late move or an illegal one loses the game.
    /// An error that forfeits nothing (an interruption or a fatal one) is returned, and the game still waits.
    #[inline]
    pub fn answer(&mut self, answer: Result<Cell, AgentError>) -> Result<(), AgentError> {
        let side = self.position.to_move();
        let Err(error) = answer.and_then(|cell| self.play(side, cell)) else { return Ok(()) };
        let Some(reason) = error.reason() else { return Err(error) };
        self.forfeit = Some((Outcome::forfeit(side, reason), error.to_string()));
        Ok(())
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
        }
        Ok(())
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
    use std::time::Duration;

    use super::*;
    use crate::board::naive::{after, freestyle};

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
