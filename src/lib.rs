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

// Some code is reached only from the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod agent;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod bindings;
mod board;
#[cfg(feature = "cli")]
pub mod cli;
mod error;
mod experiment;
mod formats;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod gomocup;
mod grade;
#[allow(missing_docs)]
mod learn;
mod openings;
mod pattern;
mod play;
mod rate;
mod referee;
mod report;
mod review;
mod run;
mod runner;
mod solver;
mod standings;
mod stats;
mod store;
#[cfg(any(test, feature = "tuner"))]
mod tuner;
mod units;

pub use agent::{Agent, AgentError, Batch, BatchAgent, Context, Kind, Options, Registry};
pub use board::{
    Cell, CellError, MoveError, Outcome, Position, Reason, Rule, Rules, RulesError, Side, Stream,
};
pub use error::Error;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use fuzz::{PARSERS, Parser};
pub use run::{Results, Score, Tournament};

const VERSION: &str = env!("CARGO_PKG_VERSION");
