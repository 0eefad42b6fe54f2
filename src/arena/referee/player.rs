//! Who plays: an entrant, and one thread's instance of it. An agent's panic is caught here, and costs it one game.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once};
use std::time::Instant;

use super::game::{Conditions, Game};
use crate::agents::gomocup::{Engine, EngineSettings};
use crate::agents::{Agent, AgentError, AgentFactory, Batch, BatchAgent, Clock, Ranking, in_memory_name};
use crate::error::{Error, Result};
use crate::game::{Position, Rules};

/// A competitor.
#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    pub name: String,
    pub source: Source,
    pub clock: Clock,
}

/// Where an entrant's moves come from.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Kind(AgentFactory),
    Engine(Arc<EngineSettings>),
    /// What a stored run says of an agent. Reading a run needs no more, so it opens whatever has
    /// become of the agent since.
    Recorded {
        spec: String,
        revision: Option<u32>,
    },
}

impl Entrant {
    pub fn build(&self) -> Result<Box<dyn Agent>> {
        match &self.source {
            Source::Kind(factory) => factory.build(),
            _ => Err(Error::failure(format!("{} is no agent of this program", self.name))),
        }
    }

    pub fn is_engine(&self) -> bool {
        matches!(self.source, Source::Engine(_))
    }

    pub fn factory(&self) -> Option<&AgentFactory> {
        if let Source::Kind(factory) = &self.source { Some(factory) } else { None }
    }

    /// The files that its command or its options name, by those names.
    pub fn files(&self) -> Vec<(&str, PathBuf)> {
        match &self.source {
            Source::Engine(settings) => settings.files().collect(),
            Source::Kind(factory) if !self.is_in_memory() => factory.files().collect(),
            _ => Vec::new(),
        }
    }

    /// About what each game in flight needs of it. With 0, one instance can serve them all.
    pub fn game_bytes(&self) -> u64 {
        self.factory().map_or(u64::MAX, |factory| factory.game_bytes(self.clock.is_set()))
    }

    /// An error of its agent that ends the run.
    #[cold]
    pub fn failure(&self, error: &AgentError) -> Error {
        Error::failure(error).at(format_args!("agent {}", self.name))
    }

    /// What to tell whoever is about to wait for it on this board.
    pub fn caveat(&self, rules: Rules) -> Option<String> {
        Some(format!("on {rules}, {} {}", self.name, (self.factory()?.kind.caveat)(rules)?))
    }

    pub fn is_batched(&self) -> bool {
        self.factory().is_some_and(|factory| factory.kind.is_batched())
    }

    /// Whether it lives in Python's memory, where a stored run cannot find it again.
    pub fn is_in_memory(&self) -> bool {
        self.spec().is_some_and(|(spec, _)| in_memory_name(spec).is_some())
    }

    /// Whether it is the built-in `random`.
    pub fn is_uniform(&self) -> bool {
        match &self.source {
            Source::Kind(factory) => factory.kind.uniform,
            Source::Engine(_) => false,
            Source::Recorded { spec, .. } => spec == "random",
        }
    }

    /// The spec and the revision of an agent that is no engine.
    pub fn spec(&self) -> Option<(&str, Option<u32>)> {
        match &self.source {
            Source::Kind(factory) => Some((&factory.spec, Some(factory.kind.revision))),
            Source::Engine(_) => None,
            Source::Recorded { spec, revision } => Some((spec, *revision)),
        }
    }
}

impl From<AgentFactory> for Entrant {
    fn from(factory: AgentFactory) -> Self {
        Self { name: factory.name.clone(), source: Source::Kind(factory), clock: Clock::default() }
    }
}

impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if let Source::Engine(settings) = &self.source {
            write!(f, " = {}", shell_words::join(&settings.command))?;
        }
        if let Some((spec, revision)) = self.spec() {
            (spec != self.name).then(|| write!(f, " = {spec}")).transpose()?;
            revision.map(|revision| write!(f, ", revision {revision}")).transpose()?;
        }
        self.clock.fmt(f)
    }
}

pub(crate) struct Player<'a> {
    pub entrant: Arc<Entrant>,
    instance: Instance<'a>,
    halt: &'a AtomicBool,
}

enum Instance<'a> {
    /// Built when first needed, and again after a panic.
    Local(Option<Box<dyn Agent>>),
    Engine(Box<Engine<'a>>),
}

impl<'a> Player<'a> {
    pub fn new(entrant: &Arc<Entrant>, halt: &'a AtomicBool) -> Self {
        silence_caught_panics();
        let instance = match &entrant.source {
            Source::Engine(settings) => {
                Instance::Engine(Box::new(Engine::new(Arc::clone(settings), entrant.clock, halt)))
            }
            _ => Instance::Local(None),
        };
        Self { entrant: Arc::clone(entrant), instance, halt }
    }

    /// A player whose agent has been built, so that a bad option is refused before any game.
    pub fn built(entrant: &Arc<Entrant>, halt: &'a AtomicBool) -> Result<Self> {
        let mut player = Self::new(entrant, halt);
        if let Instance::Local(agent) = &mut player.instance {
            let failed =
                |panic| Error::input(format!("agent {} could not be built: it {panic}", entrant.name));
            *agent = Some(catch_panic(|| entrant.build()).map_err(failed)??);
        }
        Ok(player)
    }

    /// Why the player will not play this board, if it will not. A local agent's other errors are
    /// left to cost it games.
    pub fn refusal(&mut self, rules: Rules, seed: u64) -> Option<AgentError> {
        match &mut self.instance {
            Instance::Engine(engine) => engine.probe(rules).err(),
            Instance::Local(_) => self.new_game(rules, seed).err().filter(|error| error.reason().is_none()),
        }
    }

    pub fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        self.call(|agent| agent.new_game(rules, seed)).map_err(|error| *error)
    }

    /// Answers for the side to move, as [`Game::answer`] says. With a `new_game` seed, it first tells
    /// the agent that a game begins.
    #[inline]
    pub fn take_turn(&mut self, game: &mut Game, new_game: Option<u64>) -> Result<(), AgentError> {
        self.answer(game, new_game, None)
    }

    /// As [`take_turn`](Self::take_turn), with up to `top` moves ranked if the agent can rank any.
    pub fn rank(&mut self, game: &mut Game, seed: u64, top: usize) -> Result<Ranking, AgentError> {
        let plies = game.position().moves().len();
        let mut ranking = Ranking::default();
        self.answer(game, Some(seed), (top > 0).then_some(&mut ranking))?;
        while game.awaits_retry() {
            self.answer(game, None, None)?;
        }
        for rank in 1..top {
            if ranking.moves.len() == rank && game.fault().is_none() {
                game.take_back(plies);
                self.answer(game, None, Some(&mut ranking))?;
                // A fault now costs only this rank.
                game.take_back(plies);
            }
        }
        Ok(ranking)
    }

    #[inline(always)]
    fn answer(
        &mut self,
        game: &mut Game,
        new_game: Option<u64>,
        ranking: Option<&mut Ranking>,
    ) -> Result<(), AgentError> {
        if let Some(seed) = new_game
            && let Err(error) =
                self.new_game(game.position().rules(), seed).and_then(|()| self.show_start(game))
        {
            return game.answer(Err(error));
        }
        if let Instance::Engine(engine) = &mut self.instance
            && let Err(error) = engine.get_ready(game.rejections() > 0)
        {
            return game.answer(Err(error));
        }
        let (position, mut context) = game.ask(self.halt);
        context.ranking = ranking;
        // The cell comes out by itself and any error in a box, since copying a whole result that was just written stalls the processor.
        let mut cell = crate::game::Cell::ORIGIN;
        let answer = self.call(|agent| agent.choose(position, &mut context).map(|chosen| cell = chosen));
        match answer {
            // A search that was cut short has not given the move that it would have.
            _ if context.is_halted() => Err(AgentError::Interrupted),
            Ok(()) => game.answer(Ok(cell)),
            Err(error) => game.answer(Err(*error)),
        }
    }

    /// A ConnectX agent sets itself up at its first `step`, which an opening has skipped, so it is shown that position too.
    /// With no clock `kinarow.connectx` does so by itself. With one, that would come out of the time for its real move.
    #[inline]
    fn show_start(&mut self, game: &Game) -> Result<(), AgentError> {
        if self.entrant.clock.is_set() && game.position().moves().len() >= 2 && self.is_connectx() {
            self.rehearse(game.position())?;
        }
        Ok(())
    }

    fn is_connectx(&self) -> bool {
        match &self.instance {
            Instance::Engine(engine) => engine.is_connectx(),
            Instance::Local(_) => self.entrant.factory().is_some_and(|factory| factory.kind.is_connectx),
        }
    }

    /// Asks for the mover's first move of the game that led to `position`, on a clock of its own, and drops the answer.
    #[cold]
    fn rehearse(&mut self, position: &Position) -> Result<(), AgentError> {
        let moves = position.moves();
        let start =
            Position::set_up(position.rules(), &moves[..moves.len() % 2]).expect("they have been played");
        let mut game =
            Game::new(start, Conditions { clocks: [self.entrant.clock; 2], ..Conditions::default() });
        let (start, mut context) = game.ask(self.halt);
        if let Instance::Engine(engine) = &mut self.instance {
            return engine.rehearse(start, &mut context);
        }
        let answer = self.call(|agent| agent.choose(start, &mut context).map(drop));
        answer.or_else(|error| if matches!(*error, AgentError::Illegal(_)) { Ok(()) } else { Err(*error) })
    }

    /// Takes the next turn of a game that it plays from start to end. An error leaves the game unscored.
    #[inline]
    pub fn play_on(&mut self, game: &mut Game) -> Result<()> {
        self.take_turn(game, game.first_turn_seed()).map_err(|error| self.entrant.failure(&error))
    }

    /// Ends an engine's transcript of a game, and gives it if it is `wanted`.
    #[inline]
    pub fn take_transcript(&mut self, wanted: bool) -> Option<String> {
        let Instance::Engine(engine) = &mut self.instance else { return None };
        Some(format!("== {}\n{}", self.entrant.name, engine.take_transcript(wanted)?))
    }

    #[inline]
    fn call(
        &mut self,
        method: impl FnOnce(&mut dyn Agent) -> Result<(), AgentError>,
    ) -> Result<(), Box<AgentError>> {
        let slot = match &mut self.instance {
            Instance::Engine(engine) => return Ok(method(engine.as_mut())?),
            Instance::Local(slot) => slot,
        };
        let result = catch_panic(|| {
            let agent = match slot {
                Some(agent) => agent,
                None => {
                    slot.insert(self.entrant.build().map_err(|error| AgentError::Fatal(error.to_string()))?)
                }
            };
            Ok(method(agent.as_mut())?)
        });
        result.unwrap_or_else(|message| {
            // Whatever state the panic left it in must not reach the next game.
            let _ = catch_panic(|| *slot = None);
            Err(AgentError::Crash(message).into())
        })
    }
}

/// The one instance of an entrant that answers in batches.
pub(crate) struct BatchPlayer {
    entrant: Arc<Entrant>,
    agent: Box<dyn BatchAgent>,
    pub batch_size: usize,
}

impl BatchPlayer {
    /// `None` for an entrant that does not answer in batches.
    pub fn new(entrant: &Arc<Entrant>) -> Result<Option<Self>> {
        silence_caught_panics();
        let agent = entrant.factory().and_then(AgentFactory::build_batched).transpose()?;
        Ok(agent.map(|agent| Self {
            entrant: Arc::clone(entrant),
            batch_size: agent.batch_size().max(1),
            agent,
        }))
    }

    /// Answers for the side to move in each game, and shares out the time that it took.
    pub fn take_turns(&mut self, games: &mut [&mut Game], seeds: &[u64]) -> Result<()> {
        self.rank(games, seeds, 0).map(drop)
    }

    /// The same, with up to `top` moves ranked for each game. It gives no rankings if the agent cannot rank.
    pub fn rank(&mut self, games: &mut [&mut Game], seeds: &[u64], top: usize) -> Result<Vec<Ranking>> {
        let positions = Vec::from_iter(games.iter().map(|game| game.position()));
        let began = Instant::now();
        let mut batch = Batch::new(&positions, seeds);
        batch.top = top;
        let answers = catch_panic(|| batch.ask(self.agent.as_mut())).map_err(AgentError::Fatal).flatten();
        let share = began.elapsed() / seeds.len() as u32;
        let rankings = batch.rankings.into_inner().unwrap_or_default();
        let mut scores = batch.scores.into_inner().into_iter().flatten();
        let answer = |(game, answer): (&mut &mut Game, _)| {
            let plies = game.position().moves().len();
            let score = scores.next();
            game.answer_from_batch(answer)?;
            if game.position().moves().len() > plies {
                game.charge_last_move(share, score);
            }
            Ok(())
        };
        answers
            .and_then(|answers| games.iter_mut().zip(answers).try_for_each(answer))
            .map(|()| rankings)
            .map_err(|error| self.entrant.failure(&error))
    }
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Keeps the panics that [`catch_panic`] catches off the screen. Any other goes to the hook that was
/// there before.
pub(crate) fn silence_caught_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CATCHING.get() {
                CAUGHT.set(Some(info.to_string().replace('\n', " ")))
            } else {
                previous(info)
            }
        }));
    });
}

/// Runs `call`, and turns a panic into its message.
#[inline]
pub(crate) fn catch_panic<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    CATCHING.set(false);
    result.map_err(|_| CAUGHT.take().unwrap_or_else(|| "panicked".to_owned()))
}
