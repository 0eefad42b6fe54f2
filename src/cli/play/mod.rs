//! `kinarow play`

mod menu;
mod screen;
mod terminal;

use std::io::{IsTerminal, stdin, stdout};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use super::flags::BoardFlags;
use super::interrupt::{self, INTERRUPTED};
use crate::agent::Registry;
use crate::board::Side;
use crate::error::Result;
use crate::experiment::seed_or_random;
use crate::formats::PartialRules;
use crate::play::{HELP, Input, Series, normalise};
use crate::referee::State;
use crate::units::Count;
use screen::{Exit, Plain, Screen};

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
    let seed = seed_or_random(args.seed);
    let from_flags =
        args.board.partial_rules() != PartialRules::default() || args.agent.is_some() || args.side.is_some();
    // Bad flags are refused before the screen is taken over.
    let series = from_flags.then(|| series_of(args, registry, seed)).transpose()?;
    let halt = interrupt::catch();
    let full_screen = !args.plain
        && stdin().is_terminal()
        && stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let mut screen: Box<dyn Screen> = match full_screen {
        true => Box::new(terminal::Terminal::open(halt)?),
        false => Box::new(Plain::new(halt)),
    };
    let left = match series {
        Some(mut series) => play(&mut series, screen.as_mut(), halt),
        None => (seed..=u64::MAX).try_for_each(|seed| {
            let mut series = menu::ask(screen.as_mut(), registry, seed)?;
            play(&mut series, screen.as_mut(), halt)
        }),
    };
    match left {
        Ok(()) | Err(Exit::Quit) => Ok(ExitCode::SUCCESS),
        Err(Exit::Interrupted) => Ok(ExitCode::from(INTERRUPTED)),
        Err(Exit::Failed(error)) => Err(error),
    }
}

fn series_of(args: &Args, registry: &Registry, seed: u64) -> Result<Series<'static>> {
    let rules = args.board.partial_rules().rules()?;
    let person = if args.side.as_ref().is_some_and(|side| side.eq_ignore_ascii_case("white")) {
        Side::White
    } else {
        Side::Black
    };
    Series::new(
        rules,
        menu::opponent(registry, args.agent.as_deref().unwrap_or("minimax"), rules, !person)?,
        seed,
        &interrupt::REQUESTED,
    )
}

/// Plays games until the person wants no more.
fn play(series: &mut Series<'_>, screen: &mut dyn Screen, halt: &AtomicBool) -> Result<(), Exit> {
    begin(series, screen)?;
    screen.say("Type a move such as b2, or help.")?;
    loop {
        if halt.load(Ordering::Relaxed) {
            return Err(Exit::Interrupted);
        }
        match series.state() {
            State::Over(outcome) => {
                screen.say(&format!("{}\n{}", series.verdict(outcome), series.score()))?;
                if !offer_another(series, screen)? {
                    return Ok(());
                }
            }
            State::ToMove(side) if series.computer(side).is_some() => {
                let announcement = series.reply()?;
                screen.show(series.position())?;
                screen.say(&announcement)?;
            }
            State::ToMove(_) => obey(&screen.ask(&series.prompt(), true)?, series, screen)?,
        }
    }
}

fn begin(series: &Series<'_>, screen: &mut dyn Screen) -> Result<(), Exit> {
    screen.begin(&series.heading())?;
    screen.show(series.position())
}

/// Asks until there is a game to go on with, or the answer is no. The finished game can still
/// be saved or taken back.
fn offer_another(series: &mut Series<'_>, screen: &mut dyn Screen) -> Result<bool, Exit> {
    while series.outcome().is_some() {
        let line = screen.ask("Play again? (y/n)", false)?;
        match (normalise(&line).as_str(), Input::parse(&line, series.position().rules())) {
            ("n" | "no", _) => return Ok(false),
            ("y" | "yes", _) => {
                series.next_game();
                begin(series, screen)?;
            }
            (_, Ok(Input::Undo | Input::Save(_) | Input::Help | Input::Quit)) => obey(&line, series, screen)?,
            _ => screen.say("The game is over. Answer y or n, or use undo or save FILE.")?,
        }
    }
    Ok(true)
}

fn obey(line: &str, series: &mut Series<'_>, screen: &mut dyn Screen) -> Result<(), Exit> {
    let before = series.position().key();
    let reply = match Input::parse(line, series.position().rules()) {
        _ if line.is_empty() => Ok(String::new()),
        Ok(Input::Move(cell)) => series.play(cell).map(|()| String::new()),
        Ok(Input::Undo) => series.undo(),
        Ok(Input::Hint) => Ok(series.hint().map_or_else(String::new, |cell| {
            screen.point_at(cell);
            format!("Hint: try {cell}.")
        })),
        Ok(Input::Save(path)) => series.save(&path),
        Ok(Input::Help) => Ok(HELP.to_owned()),
        Ok(Input::Quit) => return Err(Exit::Quit),
        Err(problem) => Err(problem),
    };
    if series.position().key() != before {
        screen.show(series.position())?;
    }
    let (Ok(text) | Err(text)) = reply;
    if text.is_empty() { Ok(()) } else { screen.say(&text) }
}
