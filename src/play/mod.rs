//! Games with people: their state, and what people type. `cli` shows them.

mod input;
mod sitting;

pub(crate) use input::{Command, HELP, normalise};
pub(crate) use sitting::{Opponent, Sitting};
