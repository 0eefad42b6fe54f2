//! Agents that answer for many games at once.

use std::sync::OnceLock;

use super::{Agent, AgentError, Context, Ranking};
use crate::game::{Cell, Position, Rules, mix};

/// A player that is handed one position from each of many games, as a neural network wants them.
///
/// A tournament builds one instance, and calls it on the thread that started the run. It has no clock. If each answer
/// depends only on its own position and seed, the games are the same for any batch size.
///
/// ```
/// use kinarow::{AgentError, Batch, BatchAgent, Cell, Kind, Registry, Tournament};
///
/// struct FirstCells;
///
/// impl BatchAgent for FirstCells {
///     fn choose(&mut self, batch: &Batch<'_>) -> Vec<Result<Cell, AgentError>> {
///         batch.positions().iter().map(|position| Ok(position.legal_moves()[0])).collect()
///     }
/// }
///
/// let registry = Registry::default().with(Kind::batched("first", "Plays the first cell", |_| Ok(FirstCells)));
/// let results = Tournament::new().agent("first,random").games(100).run(&registry)?;
/// assert_eq!(results.scores()[0].games(), 100);
/// # Ok::<(), kinarow::Error>(())
/// ```
pub trait BatchAgent {
    /// Picks a move for each position, in order. An error or an illegal move does to its own game what it does for
    /// an [`Agent`]. A panic, or the wrong number of answers, stops the run with those games unscored.
    fn choose(&mut self, batch: &Batch<'_>) -> Vec<Result<Cell, AgentError>>;

    /// The most positions to be handed at once.
    fn batch_size(&self) -> usize {
        256
    }

    /// Refuses a board before any game is played on it. It is not promised.
    #[doc(hidden)]
    fn check_board(&self, _: Rules) -> Result<(), AgentError> {
        Ok(())
    }
}

/// Positions of unfinished games, at least one, all on the same board.
#[derive(Debug)]
pub struct Batch<'a> {
    positions: &'a [&'a Position],
    seeds: &'a [u64],
    /// How many of each position's moves are wanted with their lines. A match wants none.
    pub(crate) top: usize,
    /// The mover's expected score in each position, if the agent has said.
    pub(crate) scores: OnceLock<Vec<f64>>,
    pub(crate) rankings: OnceLock<Vec<Ranking>>,
}

impl<'a> Batch<'a> {
    /// A batch for calling an agent outside a tournament.
    ///
    /// # Panics
    /// If there are no positions, or not one seed for each.
    pub fn new(positions: &'a [&'a Position], seeds: &'a [u64]) -> Self {
        assert!(!positions.is_empty() && positions.len() == seeds.len(), "give a seed for each position");
        Self { positions, seeds, top: 0, scores: OnceLock::new(), rankings: OnceLock::new() }
    }

    /// The positions to answer.
    pub fn positions(&self) -> &'a [&'a Position] {
        self.positions
    }

    /// A seed for each answer, which depends only on its game and move.
    pub fn seeds(&self) -> &'a [u64] {
        self.seeds
    }

    /// An agent's answers, or the error that leaves all their games unscored.
    pub(crate) fn ask(
        &self,
        agent: &mut dyn BatchAgent,
    ) -> Result<Vec<Result<Cell, AgentError>>, AgentError> {
        let answers = agent.choose(self);
        let asked = self.positions.len();
        match answers.iter().filter_map(|answer| answer.as_ref().err()).find(|error| error.reason().is_none())
        {
            Some(error) => Err(error.clone()),
            None if answers.len() == asked => Ok(answers),
            None => Err(AgentError::Fatal(format!(
                "it gave {} answers to {asked} positions: give one for each",
                answers.len()
            ))),
        }
    }
}

/// The seed of one answer, from the seed that [`Agent::new_game`] would get.
#[inline]
pub(crate) fn answer_seed(game_seed: u64, position: &Position, rejections: u32) -> u64 {
    mix(game_seed, position.moves().len() as u64 | u64::from(rejections) << 32)
}

/// Asks a batch agent one position at a time, with the seeds that it would get in a tournament.
pub(super) struct Singly {
    agent: Box<dyn BatchAgent>,
    game_seed: u64,
    rejections: u32,
}

impl Singly {
    pub fn new(agent: Box<dyn BatchAgent>) -> Self {
        Self { agent, game_seed: 0, rejections: 0 }
    }
}

impl Agent for Singly {
    fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        self.game_seed = seed;
        self.agent.check_board(rules)
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        self.rejections = context.rejected.map_or(0, |_| self.rejections + 1);
        let seed = answer_seed(self.game_seed, position, self.rejections);
        Batch::new(&[position], &[seed]).ask(self.agent.as_mut())?.swap_remove(0)
    }
}
