//! The flags that several commands share.

use std::fmt::Display;
use std::str::FromStr;

use crate::board::Rule;
use crate::error::{Error, Result};
use crate::experiment::{AgentSpec, List};
use crate::formats::PartialRules;
use crate::units::Size;

// The flags of the commands that work on one board.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct BoardFlags {
    /// The board: 15, or 6x7 for rows x columns [default: 15]
    #[arg(short = 'n', long)]
    size: Option<Size>,
    /// Stones in a winning line [default: 5, or the longer side if less]
    #[arg(short, long)]
    k: Option<usize>,
    /// freestyle, standard, renju or caro [default: freestyle]
    #[arg(long)]
    rule: Option<Rule>,
}

impl BoardFlags {
    pub fn partial_rules(self) -> PartialRules {
        PartialRules { size: self.size, k: self.k, rule: self.rule }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct PrintFlags {
    /// Print only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
}

/// Reads a flag that takes a list, and may be repeated.
pub(crate) fn list<T: FromStr<Err: Display> + PartialEq>(
    flag: &str,
    texts: &[String],
) -> Result<Option<List<T>>> {
    (!texts.is_empty()).then(|| List::read(flag, &texts.join(","))).transpose()
}

pub(super) fn sizes(texts: &[String]) -> Result<Option<List<Size>>> {
    list("--size", texts).map_err(|error| Error::input(format!("{error}; a list is 5,7,9 or 5..9")))
}

/// The tables of `--agents` and of `--engine`.
pub(super) fn agent_tables(agents: &[String], engines: &[String]) -> Result<[Vec<AgentSpec>; 2]> {
    let engines = engines.iter().map(|engine| AgentSpec::of_engine(engine)).collect::<Result<_>>()?;
    Ok([agents.iter().flat_map(|list| AgentSpec::of_list(list)).collect(), engines])
}
