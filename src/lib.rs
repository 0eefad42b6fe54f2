//! Fast, repeatable tournaments between agents for k-in-a-row games, from tic-tac-toe to gomoku.
//!
//! Implement [`Agent`], add it to a [`Registry`] as a [`Kind`], and hand that to [`cli::main`] to
//! get every `kinarow` command with your agent in it. Or run a [`Tournament`] from code:
//!
//! ```
//! use kinarow::{Registry, Rule, Rules, Tournament};
//!
//! let results = Tournament::new()
//!     .board(Rules::new(3, 3, 3, Rule::Freestyle)?)
//!     .agent("minimax")
//!     .agent("random")
//!     .games(100)
//!     .seed(1)
//!     .run(&Registry::default())?;
//! let minimax = results.scores().iter().find(|score| score.agent() == "minimax").unwrap();
//! assert_eq!((minimax.games(), minimax.losses()), (100, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Some code is reached only from the command line, or only from Python.
#![cfg_attr(not(feature = "python"), allow(dead_code, unused_imports))]

mod agents;
mod arena;
#[cfg(feature = "python")]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod bindings;
#[cfg(feature = "cli")]
pub mod cli;
mod commands;
mod error;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod game;
mod parallel;
mod records;
mod render;
mod sorting;
mod units;

pub use agents::{Agent, AgentError, Batch, BatchAgent, Context, Kind, Options, Registry};
pub use arena::stats::Verdict as SprtVerdict;
pub use commands::tournament::{Results, Score, Tournament};
pub use error::Error;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use fuzz::{PARSERS, Parser};
pub use game::{
    Cell, CellError, MoveError, Outcome, Position, Reason, Rule, Rules, RulesError, Side, Stream,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
