//! Adds an agent, and gets every `kinarow` command with it:
//!
//!     cargo run --release --example custom_agent -- tournament --agents huddle:tries=1/8,random

use kinarow::{Agent, AgentError, Cell, Context, Kind, Position, Registry};

/// Wins if it can, and otherwise plays the nearest to the last move of a few random cells.
struct Huddle {
    tries: u64,
}

impl Agent for Huddle {
    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let legal = position.legal_moves();
        let last = position.moves().last().unwrap_or(&legal[0]);
        let win = legal.iter().find(|&&cell| position.would_win(position.to_move(), cell));
        let tries = (0..self.tries).filter_map(|_| context.rng().pick(&legal));
        let nearest =
            tries.min_by_key(|cell| cell.row().abs_diff(last.row()) + cell.col().abs_diff(last.col()));
        Ok(*win.or(nearest).unwrap_or(&legal[0]))
    }
}

fn main() -> std::process::ExitCode {
    let huddle = Kind::new("huddle", "Stays close to the last move", |options| {
        Ok(Huddle { tries: options.count("tries", 1..=1000)?.unwrap_or(8) })
    });
    kinarow::cli::main(
        Registry::default().with(huddle.numeric_option("tries", "Cells to choose among (default 8)")),
    )
}
