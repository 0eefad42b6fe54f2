//! `kinarow play`

mod game;
mod menu;
mod plain;
mod screen;
mod terminal;

use std::io::{IsTerminal, stdin, stdout};
use std::process::ExitCode;

use super::board_flags::BoardFlags;
use super::interrupt::{self, INTERRUPTED};
use crate::agent::Registry;
use crate::board::Side;
use crate::error::Result;
use crate::play::Sitting;
use crate::record::Stated;
use crate::tournament::draw_seed;
use crate::units::Count;
use screen::{Leave, Screen};

#[derive(clap::Args)]
#[command(after_help = "With no board, --agent or --side, a menu asks for them.")]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// The opponent: an agent spec, easy, medium, hard, or human for two people [default: minimax]
    #[arg(short, long, value_name = "SPEC")]
    agent: Option<String>,
    /// Your colour; black moves first [default: black]
    #[arg(long, value_parser = ["black", "white"], ignore_case = true)]
    side: Option<String>,
    /// The same seed and moves get the same replies
    #[arg(long, value_name = "N")]
    seed: Option<Count>,
    /// Print line by line even on a terminal, as for a screen reader
    #[arg(long)]
    plain: bool,
}

pub(super) fn run(args: &Args, registry: &Registry) -> Result<ExitCode> {
    let seed = args.seed.map_or_else(draw_seed, |Count(seed)| seed);
    let from_flags = args.board.stated() != Stated::default() || args.agent.is_some() || args.side.is_some();
    // Bad flags are refused before the screen is taken over.
    let sitting = from_flags.then(|| sitting_of(args, registry, seed)).transpose()?;
    let halt = interrupt::catch();
    let full_screen = !args.plain
        && stdin().is_terminal()
        && stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let mut screen: Box<dyn Screen> = match full_screen {
        true => Box::new(terminal::Terminal::open(halt)?),
        false => Box::new(plain::Plain::new(halt)),
    };
    let left = match sitting {
        Some(mut sitting) => game::play(&mut sitting, screen.as_mut(), halt),
        None => (seed..=u64::MAX).try_for_each(|seed| {
            let mut sitting = menu::ask(screen.as_mut(), registry, seed)?;
            game::play(&mut sitting, screen.as_mut(), halt)
        }),
    };
    match left {
        Ok(()) | Err(Leave::Quit) => Ok(ExitCode::SUCCESS),
        Err(Leave::Interrupted) => Ok(ExitCode::from(INTERRUPTED)),
        Err(Leave::Failed(error)) => Err(error),
    }
}

fn sitting_of(args: &Args, registry: &Registry, seed: u64) -> Result<Sitting> {
    let rules = args.board.stated().rules()?;
    let person = if args.side.as_ref().is_some_and(|side| side.eq_ignore_ascii_case("white")) {
        Side::White
    } else {
        Side::Black
    };
    Sitting::new(
        rules,
        menu::opponent(registry, args.agent.as_deref().unwrap_or("minimax"), rules, !person)?,
        seed,
    )
}
