//! The rows of a games table: kinarow's own `games.csv`, or any with `black`, `white` and `result`.

use std::path::Path;

use super::game::GameRecord;
use super::notation::parse_cells;
use super::sheet::{Column, SheetReader};
use super::stated::Stated;
use crate::board::{Cell, Outcome, Reason};
use crate::error::{Result, excerpt};

pub(crate) const GAME_COLUMNS: [&str; 3] = ["black", "white", "result"];

pub(crate) struct GameTable {
    pub sheet: SheetReader,
    board: [Option<Column>; 5],
    players: [Option<Column>; 2],
    result: Option<Column>,
    reason: Option<Column>,
    game: Option<Column>,
    plies: Option<Column>,
    opening_plies: Option<Column>,
    moves: Option<Column>,
}

impl GameTable {
    pub fn new(sheet: SheetReader) -> Result<Self> {
        let [result, reason, game, plies, opening_plies, moves] =
            sheet.columns(["result", "reason", "game", "plies", "opening_plies", "moves"])?;
        let (board, players) = (sheet.board_columns()?, sheet.columns(["black", "white"])?);
        Ok(Self { sheet, board, players, result, reason, game, plies, opening_plies, moves })
    }

    /// Opens a table that must have the games' moves.
    pub fn with_moves(path: &Path) -> Result<Self> {
        Self::new(SheetReader::open(path, &[&[&GAME_COLUMNS[..], &["moves"]].concat()])?.0)
    }

    /// Replaces `key` with bytes that are the same for rows of one board and seating.
    #[inline]
    pub fn seating_key(&self, key: &mut Vec<u8>) {
        key.clear();
        for &column in self.board.iter().chain(&self.players) {
            key.extend_from_slice(self.sheet.bytes(column));
            key.push(0);
        }
    }

    pub fn board(&self) -> Result<Stated> {
        self.sheet.board(self.board)
    }

    /// Black's name and white's.
    pub fn players(&self) -> Result<[String; 2]> {
        Ok([self.sheet.name(self.players[0])?, self.sheet.name(self.players[1])?])
    }

    #[inline]
    pub fn outcome(&self) -> Result<Outcome> {
        let result = self.sheet.text(self.result);
        let winner = Outcome::winner_named(&result).or_else(|| match result.to_lowercase().as_str() {
            "b" => Outcome::winner_named("black"),
            "w" => Outcome::winner_named("white"),
            "d" | "tie" | "1/2-1/2" => Some(None),
            _ => None,
        });
        let winner = winner.ok_or_else(|| {
            let doubt = if result.contains(['0', '1']) {
                ", as tools differ on which side a score puts first"
            } else {
                ""
            };
            let result = excerpt(&result);
            self.sheet.error(format!("result is {result:?}: write black, white or draw{doubt}"))
        })?;
        // Another tool's reasons are in its own words.
        Ok(Outcome::new(winner, Reason::named(&self.sheet.text(self.reason)).unwrap_or(Reason::Recorded)))
    }

    /// The game's number within its pairing. Other tools' labels are passed over.
    pub fn number(&self) -> Option<u64> {
        self.sheet.count(self.game).ok().flatten()
    }

    pub fn plies(&self) -> Result<Option<u64>> {
        self.sheet.count(self.plies)
    }

    pub fn opening_plies(&self) -> Result<Option<u64>> {
        self.sheet.count(self.opening_plies)
    }

    /// The current row as a whole game. Its result may be blank.
    pub fn record(&self) -> Result<GameRecord> {
        let mut moves = Vec::new();
        self.moves(&mut moves)?;
        if let Some(plies) = self.plies()?.filter(|&plies| plies != moves.len() as u64) {
            return Err(self.sheet.error(format!(
                "plies is {plies} but there are {} moves, so the row may be cut short: mend or remove it",
                moves.len()
            )));
        }
        Ok(GameRecord {
            line: self.sheet.line(),
            board: self.board()?,
            players: self.players()?.map(Some),
            opening_plies: self.opening_plies()?.unwrap_or(0).min(moves.len() as u64) as usize,
            number: self.number(),
            recorded: (!self.sheet.bytes(self.result).is_empty()).then(|| self.outcome()).transpose()?,
            moves,
            ..GameRecord::default()
        })
    }

    /// Reads the moves into `moves`, and says whether the table has any.
    #[inline]
    pub fn moves(&self, moves: &mut Vec<Cell>) -> Result<bool> {
        parse_cells(&self.sheet.text(self.moves), moves).map_err(|error| self.sheet.error(error))?;
        Ok(self.moves.is_some())
    }
}
