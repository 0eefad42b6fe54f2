//! Runs an experiment on a pool of threads. They only play; the calling thread counts the games
//! in schedule order and passes them on.

mod dispatch;
mod ledger;
mod signals;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::board::Position;
use crate::error::{Error, Result};
use crate::experiment::Experiment;
use crate::formats::RowFormat;
use crate::referee::Player;
use dispatch::Dispatcher;
use signals::HeldForfeits;
use worker::Worker;

pub(crate) use ledger::Ledger;
pub(crate) use worker::{Batch, GameDetails};

/// How often progress is reported, and an interruption is noticed.
const TICK: Duration = Duration::from_millis(50);
/// How long the threads get to stop. An agent that never asks whether to stop is left behind.
const GRACE: Duration = Duration::from_millis(1200);

/// What the threads share.
struct Shared {
    experiment: Experiment,
    dispatcher: Dispatcher,
    formats: Option<Vec<[RowFormat; 2]>>,
    all_transcripts: bool,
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
            sink.wants_rows(),
        ),
        formats: sink.wants_rows().then(|| experiment.row_formats()),
        all_transcripts: sink.wants_all_transcripts(),
    });
    let batches = spawn_workers(&shared, threads)?;
    let mut held = HeldForfeits::default();
    let result = collect(&shared, &batches, &mut held, ledger, sink, progress, interrupt);

    shared.dispatcher.stop();
    let deadline = Instant::now() + GRACE;
    while let Ok(late) = batches.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        late.ok().and_then(|batch| held.screen(batch)).into_iter().for_each(|batch| ledger.accept(batch));
    }
    // An error has ended the run, and the forfeits that led to it count unless a signal still comes.
    while !(held.is_empty() || ledger.is_complete(experiment) || interrupt.load(Ordering::Relaxed)) {
        held.release().map_or_else(|| std::thread::sleep(TICK), |batch| ledger.accept(batch));
    }
    // The games before an agent's failure are sound, but after the sink's nothing more can be stored.
    result?.and(count_due(&shared, ledger, sink))
}

fn spawn_workers(shared: &Arc<Shared>, threads: usize) -> Result<Receiver<Result<Batch>>> {
    let (sender, receiver) = mpsc::channel();
    let on_panic = sender.clone();
    let builder = rayon::ThreadPoolBuilder::new().panic_handler(move |_| {
        drop(on_panic.send(Err(Error::failure("a thread failed: this is a bug in kinarow"))))
    });
    let pool = thread_pool(builder, threads)?;
    let shared = Arc::clone(shared);
    pool.spawn_broadcast(move |_| work(&shared, &sender));
    Ok(receiver)
}

fn work(shared: &Shared, sender: &Sender<Result<Batch>>) {
    let mut worker = Worker::new(
        &shared.experiment,
        &shared.dispatcher,
        shared.formats.as_deref(),
        shared.all_transcripts,
    );
    while let Some((games, mut batch)) = shared.dispatcher.take() {
        let played = worker.play(games, &mut batch);
        // A send fails only once the run is over, and then nothing is waiting for it.
        let _ = sender.send(Ok(batch));
        if let Err(error) = played {
            let _ = sender.send(Err(error));
            return;
        }
    }
}

/// The outer error is the sink's, and the inner one a thread's.
fn collect(
    shared: &Shared,
    batches: &Receiver<Result<Batch>>,
    held: &mut HeldForfeits,
    ledger: &mut Ledger,
    sink: &mut dyn Sink,
    progress: &mut dyn FnMut(&Ledger),
    interrupt: &AtomicBool,
) -> Result<Result<()>> {
    let mut last_tick = Instant::now();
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
        if let Some(batch) = held.release() {
            ledger.accept(batch);
            continue;
        }
        match batches.recv_timeout(TICK) {
            Ok(Ok(batch)) => held.screen(batch).into_iter().for_each(|batch| ledger.accept(batch)),
            Ok(Err(error)) => return Ok(Err(error)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(Error::failure("the threads ended early")),
        }
    }
}

fn count_due(shared: &Shared, ledger: &mut Ledger, sink: &mut dyn Sink) -> Result<()> {
    while !ledger.is_complete(&shared.experiment)
        && let Some(mut batch) = ledger.take_due()
    {
        ledger.count(&shared.experiment, &mut batch);
        sink.rows(&batch.rows)?;
        for (offset, text) in
            batch.details.iter().filter_map(|details| Some((details.offset, details.transcript.as_ref()?)))
        {
            sink.transcript(&shared.experiment.game_label(batch.start + offset as u64), text)?;
        }
        shared.dispatcher.retire(batch);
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

    /// Whether to keep engines' transcripts of every game, and not only of faulty ones.
    fn wants_all_transcripts(&self) -> bool {
        false
    }

    /// Takes what engines said in a game. The name is fit for a file, and unique in the run.
    fn transcript(&mut self, _name: &str, _text: &str) -> Result<()> {
        Ok(())
    }

    /// Called several times a second, when the rows and the ledger agree.
    fn tick(&mut self, _ledger: &Ledger) -> Result<()> {
        Ok(())
    }
}

/// Keeps nothing, for when the ledger has all that is wanted.
impl Sink for () {}

/// Room for a user's agent to recurse.
const STACK_BYTES: usize = 16 << 20;

/// A pool of `threads`, with whatever else `builder` asks for.
pub(crate) fn thread_pool(builder: ThreadPoolBuilder, threads: usize) -> Result<ThreadPool> {
    builder.num_threads(threads).stack_size(STACK_BYTES).build().map_err(|error| {
        Error::failure(format!("cannot start {threads} threads: {error}; use fewer with --threads"))
    })
}

/// Checks that every board has openings, and that every agent starts and accepts every board.
pub(crate) fn preflight(experiment: &Experiment, halt: &AtomicBool) -> Result<()> {
    for board in &experiment.boards {
        board.openings.deal(0, &mut Position::new(board.rules))?;
    }
    for entrant in &experiment.entrants {
        let mut player = Player::built(entrant, halt)?;
        for board in &experiment.boards {
            if let Some(reason) = player.refusal(board.rules, experiment.seed) {
                return Err(match halt.load(Ordering::Relaxed) {
                    true => Error::failure("interrupted, so nothing was played"),
                    false => Error::input(format!("{} cannot play {}: {reason}", entrant.name, board.rules)),
                });
            }
        }
    }
    Ok(())
}
