//! Games as rows of a table: writing `games.csv`, and reading it or any table with `black`, `white` and `result`.

use super::field::{guard, unguard};
use super::game::{GameRecord, PartialRules};
use super::move_text::COLUMNS_FROM_ZERO;
use super::spreadsheet::{Column, CsvReader, GAME_COLUMNS};
use super::text::TextFile;
use crate::error::{Result, excerpt};
use crate::game::notation::{is_columns, parse_cells, parse_moves, push_spaced};
use crate::game::{Cell, Outcome, Reason, Rule, Rules, Side};

pub(crate) const GAMES_HEADER: &str =
    "rows,cols,k,rule,game,black,white,result,reason,plies,opening_plies,moves\n";

/// The fixed part of the rows for one board and one seating.
pub(crate) struct RowFormat {
    board: String,
    players: Vec<u8>,
}

impl RowFormat {
    pub fn new(rules: Rules, black: &str, white: &str) -> Self {
        let mut players = csv::WriterBuilder::new().buffer_capacity(64).from_writer(Vec::new());
        players.write_record(["", &guard(black), &guard(white), ""]).expect("memory takes any write");
        let mut players = players.into_inner().expect("memory takes any write");
        players.pop();
        Self { board: format!("{},{},{},{},", rules.rows(), rules.cols(), rules.k(), rules.rule()), players }
    }

    /// Appends one game's row.
    #[inline]
    pub fn write(
        &self,
        out: &mut Vec<u8>,
        game: u64,
        outcome: Outcome,
        opening_plies: usize,
        moves: &[Cell],
    ) {
        let mut digits = itoa::Buffer::new();
        out.extend_from_slice(self.board.as_bytes());
        out.extend_from_slice(digits.format(game).as_bytes());
        out.extend_from_slice(&self.players);
        let mut field = |text: &str| {
            out.extend_from_slice(text.as_bytes());
            out.push(b',');
        };
        field(outcome.result());
        field(outcome.reason().name());
        field(digits.format(moves.len()));
        field(digits.format(opening_plies));

        push_spaced(out, moves);
        out.push(b'\n');
    }
}

/// The winner that a word for a result gives: `Some(None)` is a draw.
#[inline]
fn winner_of_word(word: &str) -> Option<Option<Side>> {
    Outcome::winner_named(word).or_else(|| match word.to_lowercase().as_str() {
        "b" => Some(Some(Side::Black)),
        "w" => Some(Some(Side::White)),
        "d" | "tie" | "1/2-1/2" => Some(None),
        _ => None,
    })
}

pub(crate) struct GameTable {
    pub sheet: CsvReader,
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
    pub fn new(sheet: CsvReader) -> Result<Self> {
        let [result, reason, game, plies, opening_plies, moves] =
            sheet.columns(["result", "reason", "game", "plies", "opening_plies", "moves"])?;
        let board = sheet.board_columns()?;
        let players = sheet.columns(["black", "white"])?;
        Ok(Self { sheet, board, players, result, reason, game, plies, opening_plies, moves })
    }

    /// Opens a table that must have the games' moves.
    pub fn with_moves(file: TextFile) -> Result<Self> {
        Self::new(CsvReader::open(file, &[&[&GAME_COLUMNS[..], &["moves"]].concat()])?.0)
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

    pub fn board(&self) -> Result<PartialRules> {
        self.sheet.board(self.board)
    }

    /// Black's name and white's.
    pub fn players(&self) -> Result<[String; 2]> {
        Ok([self.sheet.name(self.players[0])?, self.sheet.name(self.players[1])?])
    }

    /// The winner, by colour or by name. Under `winner` a name comes first, and among agents called `a` and `c`,
    /// `b` is no colour. Under `result` a colour comes first.
    #[inline]
    fn winner(&self, result: &str) -> Option<Option<Side>> {
        let name = |side: Side| unguard(self.sheet.text(self.players[side.index()]));
        let named = || Side::BOTH.into_iter().find(|&side| name(side) == unguard(result)).map(Some);
        let are_names_clear = || Side::BOTH.into_iter().all(|side| winner_of_word(name(side)).is_none());
        match self.sheet.heading(self.result) {
            "winner" if result.len() == 1 && Side::BOTH.into_iter().any(|side| name(side).len() == 1) => {
                named()
            }
            "winner" => named().or_else(|| winner_of_word(result)),
            _ => winner_of_word(result).or_else(|| named().filter(|_| are_names_clear())),
        }
    }

    #[inline]
    pub fn outcome(&self) -> Result<Outcome> {
        let result = self.sheet.text(self.result);
        let winner = self.winner(result).ok_or_else(|| {
            let heading = self.sheet.heading(self.result);
            let result = excerpt(result);
            let more = match heading {
                "winner" => ", or the name of one of the row's players",
                _ if result.contains(['0', '1']) => ", as tools differ on which side a score puts first",
                _ => "",
            };
            self.sheet.error(format!("{heading} is {result:?}: write black, white or draw{more}"))
        })?;
        // Another tool's reasons are in its own words.
        Ok(Outcome::new(winner, Reason::named(self.sheet.text(self.reason)).unwrap_or(Reason::Recorded)))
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

    /// Refuses a table whose moves are columns, if the current row shows that they count from 0.
    pub fn check_columns(&self, flags: PartialRules) -> Result<()> {
        let text = self.sheet.text(self.moves);
        let is_from_zero = is_columns(text)
            && text.contains('0')
            && self.board().is_ok_and(|board| board.or(flags).rule.is_some_and(Rule::drops));
        if is_from_zero { Err(self.sheet.error(COLUMNS_FROM_ZERO)) } else { Ok(()) }
    }

    /// The current row as a whole game. Its result may be blank.
    pub fn record(&self, flags: PartialRules) -> Result<GameRecord> {
        let mut moves = Vec::new();
        self.moves(flags, &mut moves)?;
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
            states_opening: self.opening_plies()?.is_some(),
            number: self.number(),
            recorded: (!self.sheet.bytes(self.result).is_empty()).then(|| self.outcome()).transpose()?,
            moves,
            ..GameRecord::default()
        })
    }

    /// Reads the moves into `moves`, and says whether the table has any.
    #[inline]
    pub fn moves(&self, flags: PartialRules, moves: &mut Vec<Cell>) -> Result<bool> {
        let text = self.sheet.text(self.moves);
        // Only columns need the board, which is slow to read.
        if text.starts_with(|c: char| c.is_ascii_digit()) {
            self.board()?.or(flags).rules().and_then(|rules| parse_moves(text, rules, moves))
        } else {
            parse_cells(text, moves)
        }
        .map_err(|error| self.sheet.error(error))?;
        Ok(self.moves.is_some())
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::game::naive::freestyle;
    use crate::game::{Reason, Side};

    #[test]
    fn rows_are_quoted_csv() {
        let format = RowFormat::new(freestyle(32, 32, 5), "a,\"b\"", "=c");
        let mut out = Vec::new();
        format.write(&mut out, 7, Outcome::FULL, 1, &[Cell::at(0, 0), Cell::at(31, 31)]);
        format.write(&mut out, 8, Outcome::forfeit(Side::Black, Reason::Crash), 0, &[]);
        let expected = "32,32,5,freestyle,7,\"a,\"\"b\"\"\",'=c,draw,full,2,1,a1 af32\n\
                        32,32,5,freestyle,8,\"a,\"\"b\"\"\",'=c,white,crash,0,0,\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
