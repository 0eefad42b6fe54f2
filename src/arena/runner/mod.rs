//! Runs an experiment. A driver plays the games; the calling thread counts them in schedule order and
//! passes them on.

mod batch_runner;
mod chunk;
mod dispatch;
mod ledger;
mod questions;
mod replay;
mod signals;
mod threads;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::arena::experiment::{Board, Experiment, ScheduledGame};
use crate::arena::referee::{Entrant, Player, Source};
use crate::arena::standings::GameSummary;
use crate::error::{Error, Result};
use crate::game::{Position, Reason};
use crate::records::{RowFormat, TranscriptLine};
use batch_runner::BatchRunner;
use dispatch::Dispatcher;
use signals::HeldForfeits;

pub(crate) use chunk::{Chunk, GameDetails};
pub(crate) use ledger::Ledger;
pub(crate) use questions::{Answer, OnProgress, Questions};
pub(crate) use replay::{FEWEST_CHANGES, Replay, Replayer};
pub(crate) use threads::{TICK, Threads, thread_pool};

/// A way to get the schedule played.
trait Driver {
    /// Plays or waits for a moment, and adds what has `finished`. The ledger has `counted` the games before that index.
    fn advance(&mut self, counted: u64, finished: &mut Vec<Chunk>) -> Result<()>;

    /// Gives what still comes in once the run has been halted.
    fn wind_down(&mut self) -> Vec<Chunk>;
}

/// What the threads share.
struct Shared {
    experiment: Experiment,
    dispatcher: Dispatcher,
    /// For each pairing and leg, if rows are wanted. A row takes about as long to format as a random game to play, so on
    /// the one thread that writes them they would cap the speed of a whole run.
    row_formats: Option<Vec<[RowFormat; 2]>>,
    /// Whether every game's moves are wanted, and not only those that may become samples.
    all_moves: bool,
    all_transcripts: bool,
    annotated: bool,
}

impl Shared {
    #[inline]
    fn row_format(&self, slot: ScheduledGame) -> Option<&RowFormat> {
        Some(&self.row_formats.as_ref()?[slot.pairing][slot.leg])
    }
}

/// Plays what `ledger` lacks, until it is complete or `interrupt` is set.
pub(crate) fn run(
    experiment: &Experiment,
    ledger: &mut Ledger,
    threads: usize,
    sink: &mut dyn Sink,
    progress: &mut dyn FnMut(&Ledger),
    interrupt: &AtomicBool,
) -> Result<()> {
    if ledger.is_complete(experiment) {
        return Ok(());
    }
    let threads = threads.min((experiment.span().end - ledger.next).try_into().unwrap_or(usize::MAX));
    let pairings = experiment.pairings.len();
    let shared = Arc::new(Shared {
        experiment: experiment.clone(),
        dispatcher: Dispatcher::new(
            ledger.gaps(experiment),
            ledger.next,
            pairings,
            threads,
            sink.wants_rows() || sink.wants_annotations(),
        ),
        row_formats: sink.wants_rows().then(|| experiment.row_formats()),
        all_moves: sink.wants_games(),
        all_transcripts: sink.wants_all_transcripts(),
        annotated: sink.wants_annotations(),
    });
    let mut driver: Box<dyn Driver> = if experiment.entrants.iter().any(|entrant| entrant.is_batched()) {
        Box::new(BatchRunner::new(&shared, ledger.gaps(experiment), threads)?)
    } else {
        Box::new(worker::spawn(&shared, threads)?)
    };
    let mut held = HeldForfeits::default();
    let result = collect(&shared, driver.as_mut(), &mut held, ledger, sink, progress, interrupt);

    shared.dispatcher.stop();
    driver
        .wind_down()
        .into_iter()
        .filter_map(|chunk| held.screen(chunk))
        .for_each(|chunk| ledger.accept(chunk));
    // An error has ended the run, and the forfeits that led to it count unless a signal still comes.
    while !(held.is_empty() || ledger.is_complete(experiment) || interrupt.load(Ordering::Relaxed)) {
        held.release().map_or_else(|| std::thread::sleep(TICK), |chunk| ledger.accept(chunk));
    }
    // The games before an agent's failure are sound, but after the sink's nothing more can be stored.
    result?.and(count_due(&shared, ledger, sink))
}

/// The outer error is the sink's, and the inner one the driver's.
fn collect(
    shared: &Shared,
    driver: &mut dyn Driver,
    held: &mut HeldForfeits,
    ledger: &mut Ledger,
    sink: &mut dyn Sink,
    progress: &mut dyn FnMut(&Ledger),
    interrupt: &AtomicBool,
) -> Result<Result<()>> {
    let mut last_tick = Instant::now();
    let mut finished = Vec::new();
    loop {
        count_due(shared, ledger, sink)?;
        if ledger.is_complete(&shared.experiment) || interrupt.load(Ordering::Relaxed) {
            return Ok(Ok(()));
        }
        if last_tick.elapsed() >= TICK {
            shared.dispatcher.heartbeat.beat();
            progress(ledger);
            sink.tick(ledger)?;
            last_tick = Instant::now();
        }
        if let Some(chunk) = held.release() {
            ledger.accept(chunk);
            continue;
        }
        let advanced = driver.advance(ledger.next, &mut finished);
        finished.drain(..).filter_map(|chunk| held.screen(chunk)).for_each(|chunk| ledger.accept(chunk));
        // An agent may be the first to hear of an interruption.
        if advanced.is_err() && !interrupt.load(Ordering::Relaxed) {
            return Ok(advanced);
        }
    }
}

fn count_due(shared: &Shared, ledger: &mut Ledger, sink: &mut dyn Sink) -> Result<()> {
    while !ledger.is_complete(&shared.experiment)
        && let Some(mut chunk) = ledger.take_due()
    {
        ledger.count(&shared.experiment, &mut chunk);
        // These come first, so that every game in `games.csv` has its own.
        chunk
            .details
            .iter()
            .flat_map(|details| &details.annotations)
            .try_for_each(|rows| sink.annotations(rows))?;
        for details in chunk.details.iter().filter(|details| !details.exchanges.is_empty()) {
            let index = chunk.start + details.offset as u64;
            let game = shared.experiment.game_id(shared.experiment.slot(index));
            sink.answers(
                index,
                details.exchanges.iter().map(|one| TranscriptLine::new(&game, one)).collect(),
            )?;
        }
        sink.rows(&chunk.rows)?;
        for details in &chunk.details {
            let slot = shared.experiment.slot(chunk.start + details.offset as u64);
            details.moves.iter().for_each(|moves| sink.game(slot, chunk.games[details.offset], moves));
        }
        for (offset, text) in
            chunk.details.iter().filter_map(|details| Some((details.offset, details.transcript.as_ref()?)))
        {
            sink.transcript(&shared.experiment.game_label(chunk.start + offset as u64), text)?;
        }
        for (offset, why) in
            chunk.details.iter().filter_map(|details| Some((details.offset, details.fault.as_ref()?)))
        {
            let slot = shared.experiment.slot(chunk.start + offset as u64);
            let outcome = chunk.games[offset].outcome;
            let colours = shared.experiment.pairings[slot.pairing].colours(slot.leg);
            if let Some(winner) = outcome.winner() {
                sink.forfeit(
                    &shared.experiment.entrants[colours[(!winner).index()]].name,
                    outcome.reason(),
                    why,
                )?;
            }
        }
        shared.dispatcher.retire(chunk);
    }
    Ok(())
}

/// Where a run's games go.
pub(crate) trait Sink {
    /// Whether to format the games as rows.
    fn wants_rows(&self) -> bool {
        false
    }

    /// Takes the next rows of `games.csv`, just after the ledger has counted their games.
    fn rows(&mut self, _rows: &[u8]) -> Result<()> {
        Ok(())
    }

    /// Whether to hear of every game, and not only of those that may become samples.
    fn wants_games(&self) -> bool {
        false
    }

    /// Hears of the next game, with its moves spaced.
    fn game(&mut self, _slot: ScheduledGame, _summary: GameSummary, _moves: &str) {}

    fn wants_annotations(&self) -> bool {
        false
    }

    /// Takes the next rows of `annotations.csv`.
    fn annotations(&mut self, _rows: &str) -> Result<()> {
        Ok(())
    }

    /// Takes the lines of `transcripts.jsonl` for the game at this index of the schedule.
    fn answers(&mut self, _index: u64, _lines: Vec<TranscriptLine>) -> Result<()> {
        Ok(())
    }

    /// Whether to keep Python's answers, and engines' transcripts of every game and not only of faulty ones.
    fn wants_all_transcripts(&self) -> bool {
        false
    }

    /// Takes what engines said in a game. The name is fit for a file, and unique in the run.
    fn transcript(&mut self, _name: &str, _text: &str) -> Result<()> {
        Ok(())
    }

    /// Hears of a game that was lost by a fault. An error ends the run.
    fn forfeit(&mut self, _loser: &str, _reason: Reason, _why: &str) -> Result<()> {
        Ok(())
    }

    /// Called several times a second, when the rows and the ledger agree.
    fn tick(&mut self, _ledger: &Ledger) -> Result<()> {
        Ok(())
    }
}

/// Keeps nothing, for when the ledger has all that is wanted.
impl Sink for () {}

/// Checks that every board has openings, and that every agent starts and accepts every board.
pub(crate) fn preflight(experiment: &Experiment, halt: &AtomicBool) -> Result<()> {
    let interrupted = || Error::failure("interrupted, so nothing was played");
    for board in &experiment.boards {
        board.openings.deal(0, &mut Position::new(board.rules))?;
        if halt.load(Ordering::Relaxed) {
            return Err(interrupted());
        }
    }
    let try_out = |entrant: &Arc<Entrant>| {
        let mut player = Player::built(entrant, halt)?;
        experiment.boards.iter().try_for_each(|board| match player.refusal(board.rules, experiment.seed) {
            None => Ok(()),
            Some(_) if halt.load(Ordering::Relaxed) => Err(interrupted()),
            Some(reason) => {
                Err(Error::input(format!("{} cannot play {}: {reason}", entrant.name, board.rules)))
            }
        })
    };
    for entrant in &experiment.entrants {
        match &entrant.source {
            Source::Engine(settings) => settings.find_files(|| try_out(entrant))?,
            _ => try_out(entrant)?,
        }
    }
    for Board { rules, .. } in &experiment.boards {
        let failures = Vec::from_iter(
            experiment.engines().filter_map(|(name, engine)| Some((name, engine.given_up.on(*rules)?))),
        );
        if let Some((name, why)) = failures.first().filter(|_| failures.len() == experiment.entrants.len()) {
            return Err(Error::input(format!("no agent can play {rules}. The first is {name}: {why}")));
        }
    }
    Ok(())
}
