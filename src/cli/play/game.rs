//! The turns of a sitting.

use std::sync::atomic::{AtomicBool, Ordering};

use super::screen::{Leave, Screen};
use crate::play::{Command, HELP, Sitting, normalise};

/// Plays games until the person wants no more.
pub(super) fn play(sitting: &mut Sitting, screen: &mut dyn Screen, halt: &AtomicBool) -> Result<(), Leave> {
    begin(sitting, screen)?;
    screen.say("Type a move such as b2, or help.")?;
    loop {
        if halt.load(Ordering::Relaxed) {
            return Err(Leave::Interrupted);
        } else if let Some(outcome) = sitting.outcome() {
            screen.say(&format!("{}\n{}", sitting.verdict(outcome), sitting.score()))?;
            if !offer_another(sitting, screen, halt)? {
                return Ok(());
            }
        } else if sitting.computer(sitting.position().to_move()).is_some() {
            let announcement = sitting.reply(halt)?;
            screen.show(sitting.position())?;
            screen.say(&announcement)?;
        } else {
            let line = screen.ask(&sitting.prompt(), true)?;
            obey(&line, sitting, screen, halt)?;
        }
    }
}

fn begin(sitting: &Sitting, screen: &mut dyn Screen) -> Result<(), Leave> {
    screen.begin(&sitting.heading())?;
    screen.show(sitting.position())
}

/// Asks until there is a game to go on with, or the answer is no. The finished game can still
/// be saved or taken back.
fn offer_another(sitting: &mut Sitting, screen: &mut dyn Screen, halt: &AtomicBool) -> Result<bool, Leave> {
    while sitting.outcome().is_some() {
        let line = screen.ask("Play again? (y/n)", false)?;
        match (normalise(&line).as_str(), Command::parse(&line, sitting.position().rules())) {
            ("n" | "no", _) => return Ok(false),
            ("y" | "yes", _) => {
                sitting.next_game();
                begin(sitting, screen)?;
            }
            (_, Ok(Command::Undo | Command::Save(_) | Command::Help | Command::Quit)) => {
                obey(&line, sitting, screen, halt)?
            }
            _ => screen.say("The game is over. Answer y or n, or use undo or save FILE.")?,
        }
    }
    Ok(true)
}

fn obey(line: &str, sitting: &mut Sitting, screen: &mut dyn Screen, halt: &AtomicBool) -> Result<(), Leave> {
    let before = sitting.position().key();
    let reply = match Command::parse(line, sitting.position().rules()) {
        _ if line.is_empty() => Ok(String::new()),
        Ok(Command::Move(cell)) => sitting.play(cell).map(|()| String::new()),
        Ok(Command::Undo) => sitting.undo(),
        Ok(Command::Hint) => Ok(sitting.hint(halt).map_or_else(String::new, |cell| {
            screen.point_at(cell);
            format!("Hint: try {cell}.")
        })),
        Ok(Command::Save(path)) => sitting.save(&path),
        Ok(Command::Help) => Ok(HELP.to_owned()),
        Ok(Command::Quit) => return Err(Leave::Quit),
        Err(problem) => Err(problem),
    };
    if sitting.position().key() != before {
        screen.show(sitting.position())?;
    }
    let (Ok(text) | Err(text)) = reply;
    if text.is_empty() { Ok(()) } else { screen.say(&text) }
}
