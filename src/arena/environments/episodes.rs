//! One environment's game after game, and the games that share a thread and its opponents.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Autoreset, FALSE_STARTS, Interruption, MAX_FALSE_STARTS, Setup, opponent_failure};
use crate::agents::{Agent, AgentError};
use crate::arena::referee::{Conditions, Game, State};
use crate::error::{Error, Result};
use crate::game::{Cell, Position, Rules, Side, Stream, cell_at, cell_of, entropy};

/// A thread's share of the games.
pub(super) struct Slice {
    /// The number of its first game.
    pub first: usize,
    pub episodes: Vec<Episode>,
    /// None, one for all the games, or one for each.
    opponents: Vec<Box<dyn Agent + Send>>,
    /// Where openings are dealt.
    start: Position,
}

#[repr(C)]
pub(super) struct Episode {
    /// The side that the reward is for.
    pub learner: Side,
    /// Whether the learner has been told that the game is over.
    pub has_ended: bool,
    /// It gives each new game its seed, side and opening.
    pub stream: Stream,
    pub game: Game,
}

impl Episode {
    /// Plays the learner's action, unless a new game is about to replace this one.
    #[inline]
    pub fn act(&mut self, action: i64, autoreset: Autoreset) -> Result<()> {
        let game = &mut self.game;
        self.learner = match game.state() {
            State::ToMove(side) => side,
            State::Over(_) if autoreset == Autoreset::NextStep => return Ok(()),
            State::Over(_) => return Err(Error::input("the game is over: call reset")),
        };
        match cell_at(game.position().grid(), action) {
            Some(cell) => game.answer(Ok(cell)),
            None => game.answer(cell_of(game.position(), action).map_err(AgentError::Illegal)),
        }
        .map_err(Error::failure)
    }

    #[inline]
    pub fn awaits_opponent(&self) -> bool {
        self.game.state() == State::ToMove(!self.learner)
    }

    /// An illegal reply loses. A crash is an error, since the learner would be trained on it as a win.
    #[inline]
    pub fn take_reply(&mut self, answer: Result<Cell, AgentError>) -> Result<()> {
        match answer {
            Err(crash @ AgentError::Crash(_)) => Err(crash),
            answer => self.game.answer(answer),
        }
        .map_err(opponent_failure)
    }
}

impl Slice {
    pub fn new(rules: Rules, first: usize, count: usize, opponents: Vec<Box<dyn Agent + Send>>) -> Self {
        let start = Position::new(rules);
        let mut seeds = Stream::new(entropy());
        let episode = |_| Episode {
            game: Game::new(start.clone(), Conditions::default()),
            learner: Side::Black,
            has_ended: false,
            stream: Stream::new(seeds.word()),
        };
        Self { first, episodes: (0..count).map(episode).collect(), opponents, start }
    }

    /// Starts a game, and plays up to the learner's first move.
    pub fn restart(
        &mut self,
        setup: &Setup,
        index: usize,
        Interruption { halt, poll }: Interruption<'_>,
    ) -> Result<()> {
        for _ in 0..MAX_FALSE_STARTS {
            // Polling reads the clock, which is a twentieth of a step of tic-tac-toe.
            if !setup.openings.is_empty_board() {
                poll();
            }
            if halt.load(Ordering::Relaxed) {
                return Err(Error::failure(AgentError::Interrupted));
            }
            let Episode { learner, has_ended, stream, game } = &mut self.episodes[index];
            *has_ended = false;
            setup.openings.deal(stream.word(), &mut self.start)?;
            game.restart(
                &self.start,
                Conditions { seed: stream.word(), interleaved: true, ..Conditions::default() },
            );
            *learner = setup.side.unwrap_or_else(|| Side::after(stream.below(2)));
            self.reply(index, halt)?;
            if let State::ToMove(_) = self.episodes[index].game.state() {
                return Ok(());
            }
        }
        Err(Error::input(FALSE_STARTS))
    }

    /// Has the opponent move, if there is one and it is its turn.
    #[inline]
    pub fn reply(&mut self, index: usize, halt: &AtomicBool) -> Result<()> {
        let episode = &mut self.episodes[index];
        let Some(last) = self.opponents.len().checked_sub(1).filter(|_| episode.awaits_opponent()) else {
            return Ok(());
        };
        let game = &mut episode.game;
        let agent = &mut self.opponents[index.min(last)];
        let begun =
            game.first_turn_seed().map_or(Ok(()), |seed| agent.new_game(game.position().rules(), seed));
        let (position, mut context) = game.ask(halt);
        let answer = begun.and_then(|()| agent.choose(position, &mut context));
        let answer = if context.is_halted() { Err(AgentError::Interrupted) } else { answer };
        episode.take_reply(answer)
    }
}
