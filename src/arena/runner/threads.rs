//! Threads on which agents play, and which can be left behind if an agent never returns.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::arena::referee::Entrant;
use crate::error::{Error, Result};

/// How often progress is reported, and an interruption is noticed.
pub(crate) const TICK: Duration = Duration::from_millis(50);
/// How long the threads get to stop. An agent that never asks whether to stop is left behind.
const GRACE: Duration = Duration::from_millis(1200);
/// A Python function cannot ask, and Ctrl-C must still take less than a second.
const GRACE_IN_PYTHON: Duration = Duration::from_millis(400);
/// Room for a user's agent to recurse.
const STACK_BYTES: usize = 16 << 20;

/// A pool of `threads`, with whatever else `builder` asks for.
pub(crate) fn thread_pool(builder: ThreadPoolBuilder, threads: usize) -> Result<ThreadPool> {
    builder.num_threads(threads).stack_size(STACK_BYTES).build().map_err(|error| {
        Error::failure(format!("cannot start {threads} threads: {error}; use fewer with ⟨threads⟩"))
    })
}

/// Threads that send back what they have done.
pub(crate) struct Threads<T> {
    results: Receiver<Result<T>>,
    grace: Duration,
}

impl<T: Send + 'static> Threads<T> {
    /// Runs `work` on each of `count` threads, with the thread's number and a way to send results.
    pub fn spawn(
        count: usize,
        entrants: &[Arc<Entrant>],
        work: impl Fn(usize, &dyn Fn(T)) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Self> {
        // A send fails only once the run is over, and then nothing is waiting for it.
        fn send<T>(sender: &Sender<T>, result: T) {
            let _ = sender.send(result);
        }
        let (sender, results) = mpsc::channel();
        let on_panic = sender.clone();
        let bug = || Error::failure("a thread failed: this is a bug in kinarow");
        let pool =
            thread_pool(ThreadPoolBuilder::new().panic_handler(move |_| send(&on_panic, Err(bug()))), count)?;
        let wrapper = entrants.iter().find_map(|entrant| entrant.factory()?.kind.thread_wrapper);
        pool.spawn_broadcast(move |thread| {
            let number = thread.index();
            wrapper.unwrap_or(|work| work())(&mut || {
                work(number, &|done| send(&sender, Ok(done)))
                    .unwrap_or_else(|error| send(&sender, Err(error)));
            });
        });
        Ok(Self { results, grace: if wrapper.is_some() { GRACE_IN_PYTHON } else { GRACE } })
    }

    /// Waits up to `patience` for a result, and adds all that there are to `done`. Says whether there was any.
    pub fn receive(&self, patience: Duration, done: &mut Vec<T>) -> Result<bool> {
        match self.results.recv_timeout(patience) {
            Ok(first) => {
                let mut all = [first].into_iter().chain(self.results.try_iter());
                all.try_for_each(|result| result.map(|result| done.push(result))).map(|()| true)
            }
            Err(RecvTimeoutError::Timeout) => Ok(false),
            Err(RecvTimeoutError::Disconnected) => Err(Error::failure("the threads ended early")),
        }
    }

    /// Waits a moment for threads that have been told to stop, and gives what they still send.
    pub fn wind_down(&self) -> Vec<T> {
        let deadline = Instant::now() + self.grace;
        let next = || self.results.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        std::iter::from_fn(next).flatten().collect()
    }
}
