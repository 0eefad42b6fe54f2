//! `expert`: a selective search, guided by an evaluation and a policy tuned on its own games.

mod deepening;
pub(crate) mod evaluation;
mod fours;
mod history;
mod model;
mod picker;
mod player;
pub(crate) mod policy;
mod search;
mod selectivity;
mod table;
pub(crate) mod tactics;
#[cfg(test)]
mod tests;
pub(crate) mod value;
mod walk;
pub(crate) mod weights;

pub(crate) use player::{Expert, kind};
#[cfg(any(test, feature = "tuner"))]
pub(crate) use {model::Model, player::Budget};
