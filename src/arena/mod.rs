//! Playing many games: what to play, the playing itself, its results, and the folder that keeps them.

#[cfg(any(test, feature = "python"))]
#[allow(missing_docs)]
pub(crate) mod environments;
pub(crate) mod experiment;
pub(crate) mod folder;
pub(crate) mod openings;
pub(crate) mod referee;
pub(crate) mod runner;
#[cfg(any(test, feature = "python"))]
#[allow(missing_docs)]
pub(crate) mod selfplay;
pub(crate) mod standings;
pub(crate) mod stats;
