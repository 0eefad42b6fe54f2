//! Agents: the trait, the registry of kinds, specs, and the built-in players.

mod builtin;
mod clock;
mod context;
mod contract;
pub(crate) mod expert;
mod kind;
mod mcts;
mod minimax;
mod options;
mod pattern;
mod perfect;
mod random;
mod registry;
mod spec;
#[cfg(test)]
mod tests;
mod thought;

pub use context::Context;
pub use contract::{Agent, AgentError};
pub use kind::Kind;
pub use options::Options;
pub use registry::Registry;

pub(crate) use builtin::STRONGEST;
pub(crate) use clock::{Clock, DEFAULT_MARGIN, Deadlines, Timer};
pub(crate) use registry::Blueprint;
pub(crate) use spec::{check_name, split_list};
