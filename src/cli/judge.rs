//! `kinarow judge`

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console;
use super::flags::BoardFlags;
use crate::commands::Level;
use crate::error::{Error, Result};
use crate::game::Cell;
use crate::game::notation::{Diagram, spaced};
use crate::records::{Refereed, describe, describe_end, read_pasted, read_records};
use crate::render::board::board_svg;
use crate::units::counted;

const EXAMPLES: &str = "\
--size, --k and --rule supply what a file does not state. PSQ states its size, and
Gomocup's the rule too, by the name of its league.

Examples:
  kinarow judge archive/ --rule renju
  kinarow judge --moves \"h8 a1 i8 b1 g9 c1 g10 e1\" --rule renju --show
  kinarow judge --moves \"h8 i9 h9\" --svg > figure.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// PSQ, REC, SGF, RIF, SAV or games.csv files, or folders of them; or moves as text, such as PlayOK's.
    /// - is standard input
    #[arg(value_name = "FILE", required_unless_present = "moves")]
    paths: Vec<PathBuf>,
    /// Judge these moves, such as "h8 i9" or "1. h8 i9 2. h9"
    #[arg(long)]
    moves: Option<String>,
    #[command(flatten)]
    board: BoardFlags,
    /// Draw each game's last position
    #[arg(long, conflicts_with = "json")]
    show: bool,
    /// Print the position after --moves as an SVG picture
    #[arg(long, requires = "moves", conflicts_with_all = ["json", "show", "paths"])]
    svg: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<u8> {
    if args.paths.iter().any(|path| !path.exists() && path.to_string_lossy().parse::<Cell>().is_ok()) {
        return Err(Error::input("a cell is no file: give moves in quotes, as in --moves \"h8 i9\""));
    }
    if let Some(text) = &args.moves {
        read_pasted(text, args.board.into())?.iter().try_for_each(|game| print(args, None, game))?;
    }
    let mut all_read = true;
    let mut notes = Vec::new();
    read_records(&args.paths, args.board.into(), &mut notes, &mut |path, game| match game {
        Ok(game) => print(args, Some(path), &game),
        Err(error) => {
            console::say(Level::Error, error);
            all_read = false;
            Ok(())
        }
    })?;
    notes.iter().for_each(|note| console::say(Level::Warning, note));
    Ok(if all_read { 0 } else { 2 })
}

fn print(args: &Args, file: Option<&Path>, game: &Refereed) -> Result<()> {
    if args.json {
        return console::print(&format!("{}\n", to_json(file, game)));
    } else if args.svg {
        return console::print(&format!("{}\n", board_svg(&game.position, &[])));
    }
    let position = &game.position;
    let record = &game.record;
    let mut text = file.map(|file| format!("{}:{}: ", file.display(), record.line)).unwrap_or_default();
    if record.players != [None, None] {
        text += &format!("{}: ", game.record.names().join(" v "));
    }
    text += &describe_end(position).unwrap_or_else(|| format!("unfinished, {} to move", position.to_move()));
    text += &format!(" ({}, {})", counted(record.moves.len() as u64, "move"), position.rules());
    match (game.contradiction(), record.recorded.filter(|_| position.outcome().is_none())) {
        (Some(contradiction), _) => text += &format!("\n  {contradiction}"),
        (None, Some(recorded)) => text += &format!("; recorded as: {}", describe(recorded)),
        (None, None) => {}
    }
    if position.outcome().is_none() && position.grid().restricts(position.to_move()) {
        let cells: Vec<Cell> = position.forbidden_cells().collect();
        text += &format!(
            "\n  forbidden to black: {}",
            if cells.is_empty() { "none".to_owned() } else { spaced(&cells) }
        );
    }
    console::print(&if args.show {
        format!("{text}\n{}\n", Diagram::new(position).plain())
    } else {
        text + "\n"
    })
}

fn to_json(file: Option<&Path>, game: &Refereed) -> serde_json::Value {
    let outcome = game.position.outcome();
    let rules = game.position.rules();
    let record = &game.record;
    json!({
        "result": outcome.map_or("unfinished", |outcome| outcome.result()),
        "reason": outcome.map(|outcome| outcome.reason().name()),
        "foul": game.position.foul().map(|foul| foul.split_once(' ').map_or(foul, |(_article, name)| name)),
        "plies": record.moves.len(),
        "forbidden": game.position.forbidden_cells().map(|cell| cell.to_string()).collect::<Vec<_>>(),
        "recorded": record.recorded.map(|outcome| outcome.result()),
        "contradiction": game.contradiction(),
        "file": file.map(Path::to_string_lossy),
        "line": file.map(|_| record.line),
        "black": record.players[0],
        "white": record.players[1],
        "rows": rules.rows(),
        "cols": rules.cols(),
        "k": rules.k(),
        "rule": rules.rule().name(),
        "moves": spaced(&record.moves),
    })
}
