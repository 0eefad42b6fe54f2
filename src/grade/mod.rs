//! Puts the same positions to each agent, and counts its mistakes.

mod exam;
mod positions;
mod question;

pub(crate) use exam::{Grade, examine};
pub(crate) use positions::{Paper, set_paper};
