//! Finds `expert`'s weights from nothing but its own games. Every step is seeded and counts nodes
//! rather than time, so the same code gives the same bytes on any number of threads.

mod descent;
mod fit_policy;
mod fit_value;
mod plan;
mod self_play;

#[cfg(feature = "tuner")]
pub(crate) use plan::tune;
