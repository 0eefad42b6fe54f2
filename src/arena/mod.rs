//! Playing many games: what to play, the playing itself, its results, and the folder that keeps them.

#[allow(missing_docs)]
pub(crate) mod environments;
pub(crate) mod experiment;
pub(crate) mod folder;
pub(crate) mod openings;
pub(crate) mod referee;
pub(crate) mod runner;
#[allow(missing_docs)]
pub(crate) mod selfplay;
pub(crate) mod standings;
pub(crate) mod stats;
