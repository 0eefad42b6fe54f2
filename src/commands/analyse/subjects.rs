//! The positions to analyse: one, a list, the lines of a file, or all those of some games.

use std::path::Path;
use std::sync::Arc;

use super::AnalyseRequest;
use crate::error::{Error, Result};
use crate::game::{Cell, Position, Rules};
use crate::records::text::TextFile;
use crate::records::{Book, MAX_BOOK_MB, PartialRules, describe, has_game_records, read_records};
use crate::units::grouped;

const MAX_POSITIONS: usize = 5_000_000;

/// An unfinished position: the first so many `plies` of a game.
pub(crate) struct Subject {
    pub rules: Rules,
    game: Arc<[Cell]>,
    plies: usize,
}

impl Subject {
    fn after(rules: Rules, moves: &[Cell]) -> Self {
        Self { rules, game: moves.into(), plies: moves.len() }
    }

    pub fn moves(&self) -> &[Cell] {
        &self.game[..self.plies]
    }

    pub fn position(&self) -> Position {
        Position::set_up(self.rules, self.moves()).expect("its moves have been refereed")
    }
}

/// At least one. It adds `notes` of what was assumed about any files.
pub(super) fn read(request: &AnalyseRequest, notes: &mut Vec<String>) -> Result<Vec<Subject>> {
    let board = request.board;
    let subjects = match (&request.path, &request.positions, &request.moves) {
        (None, None, moves) => vec![of_moves(moves.as_deref().unwrap_or_default(), board)?],
        (Some(path), None, None) => of_file(path, board, notes)?,
        (None, Some(list), None) => {
            let read = |(moves, number): (&String, u64)| {
                of_moves(moves, board).map_err(|error| error.at(format_args!("position {number}")))
            };
            list.iter().zip(1..).map(read).collect::<Result<_>>()?
        }
        _ => return Err(Error::input("there are both a file and ⟨moves⟩ to analyse: give one of them")),
    };
    check_count(subjects.len())?;
    if subjects.is_empty() {
        Err(Error::input("there is no position to analyse: give some, or games with moves"))
    } else {
        Ok(subjects)
    }
}

fn check_count(count: usize) -> Result<()> {
    if count > MAX_POSITIONS {
        let most = grouped(MAX_POSITIONS as u64);
        return Err(Error::input(format!("there are over {most} positions: analyse them in parts")));
    }
    Ok(())
}

fn of_moves(moves: &str, board: PartialRules) -> Result<Subject> {
    let position = board.position_after(moves)?;
    match position.outcome() {
        Some(outcome) => Err(Error::input(format!(
            "the game is over ({}), so there is no move to find: leave out its last move",
            describe(outcome)
        ))),
        None => Ok(Subject::after(position.rules(), position.moves())),
    }
}

fn of_file(path: &Path, board: PartialRules, notes: &mut Vec<String>) -> Result<Vec<Subject>> {
    if !path.is_dir() {
        let file = TextFile::open(path)?;
        if !has_game_records(&file) {
            let rules = board.rules()?;
            let book = Book::parse_every_line(&file.into_text(MAX_BOOK_MB)?, rules)
                .map_err(|error| error.at(path.display()))?;
            check_count(book.len())?;
            return Ok((0..book.len()).map(|index| Subject::after(rules, book.opening(index))).collect());
        } else if !path.is_file() {
            return Err(Error::input(
                "games cannot be read from a pipe here: save them as a file, and name that",
            ));
        }
    }
    let mut subjects = Vec::new();
    read_records(&[path.to_owned()], board, notes, &mut |_, game| {
        let game = game?;
        let rules = game.position.rules();
        let moves: Arc<[Cell]> = game.record.moves.into();
        let unfinished =
            game.record.opening_plies..moves.len() + usize::from(game.position.outcome().is_none());
        subjects.extend(unfinished.map(|plies| Subject { rules, game: Arc::clone(&moves), plies }));
        check_count(subjects.len())
    })?;
    Ok(subjects)
}
