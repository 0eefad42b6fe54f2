//! The Gomocup (Piskvork) pipe protocol, from both sides: driving an engine, and being one.

mod engine;
mod files;
mod listening;
mod messages;
mod process;
mod protocol;
#[allow(missing_docs)]
mod server;
mod session;
mod settings;
mod transcript;

#[cfg(any(test, fuzzing))]
pub(crate) use protocol::Reply;

pub(crate) use engine::Engine;
#[cfg(any(test, fuzzing))]
pub(crate) use messages::Messages;
pub(crate) use process::{GUARD_COMMAND, Guard, PROGRAM, new_tag, run_guard};
pub use server::{Served, Server};
pub(crate) use settings::{DEFAULT_STARTUP, EngineSettings, GivenUp, UNTIMED_HINT, UNTIMED_LIMIT};
