//! The threads that agents run on.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

/// Room for a user's agent to recurse.
const STACK_BYTES: usize = 16 << 20;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A pool of `threads`, with whatever else `builder` asks for.
pub(crate) fn thread_pool(builder: ThreadPoolBuilder, threads: usize) -> Result<ThreadPool> {
    builder.num_threads(threads).stack_size(STACK_BYTES).build().map_err(|error| {
        Error::failure(format!("cannot start {threads} threads: {error}; use fewer with --threads"))
    })
}
