//! What a user may ask for. Each command has a request, which every front fills in, and a `run` that checks it, does
//! the work and gives a typed result. Nothing here prints: a front hears of the work through [`Progress`].

pub(crate) mod analyse;
pub(crate) mod exploit;
pub(crate) mod export;
pub(crate) mod grade;
pub(crate) mod play;
#[allow(missing_docs)]
mod progress;
pub(crate) mod rate;
pub(crate) mod report;
pub(crate) mod review;
pub(crate) mod solve;
pub(crate) mod tournament;

pub(crate) use progress::Monitor;
pub use progress::{Level, Progress, RESULTS, polling};
