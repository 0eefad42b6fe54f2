//! What is kept of each move beyond its cell, and `annotations.csv`, which holds that.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use super::field::{guard, unguard};
use super::spreadsheet::{Column, CsvReader};
use super::text::{TextFile, on_one_line};
use crate::error::{Error, Result};
use crate::game::{Cell, Rules};
use crate::sorting::Order;
use crate::units::{abridged, counted, duration};

pub(crate) const ANNOTATIONS_HEADER: &str =
    "rows,cols,k,rule,game,black,white,ply,move,time_us,score,depth,nodes,text\n";
const COLUMNS: [&str; 10] =
    ["game", "black", "white", "ply", "move", "time_us", "score", "depth", "nodes", "text"];
const MOST_TEXT_CHARS: usize = 2000;

/// A move's time, and what its agent said of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Annotation {
    /// From 1.
    pub ply: usize,
    pub micros: u64,
    /// The mover's expected score, from 0 to 1.
    pub score: Option<f64>,
    pub depth: Option<u64>,
    pub nodes: Option<u64>,
    pub text: String,
}

impl Annotation {
    /// Keeps a score if it is one, and a comment as one line of bounded length.
    pub fn say(&mut self, score: Option<f64>, text: &str) {
        self.score = score.filter(|score| (0.0..=1.0).contains(score));
        self.text = abridged(on_one_line(text).trim(), MOST_TEXT_CHARS);
    }
}

/// As a comment for people: `1.2 ms, score 61%, depth 4: why not`.
impl fmt::Display for Annotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            Some(if self.micros == 0 {
                "under 1 µs".to_owned()
            } else {
                duration(self.micros as f64 / 1e6)
            }),
            self.score.map(|score| format!("score {:.0}%", 100.0 * score)),
            self.depth.map(|depth| format!("depth {depth}")),
            self.nodes.map(|nodes| counted(nodes, "node")),
        ];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(", "))?;
        if self.text.is_empty() { Ok(()) } else { write!(f, ": {}", self.text) }
    }
}

/// Which game of a run some annotations belong to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GameId {
    pub rules: Rules,
    pub number: u64,
    /// Black's name and white's.
    pub players: [String; 2],
}

/// A game's moves, each with its annotation.
pub(crate) type AnnotatedMoves = Vec<(Cell, Annotation)>;

/// A game's rows of `annotations.csv`.
pub(crate) fn annotation_rows<'a>(
    GameId { rules, number, players }: &GameId,
    moves: impl IntoIterator<Item = (Cell, &'a Annotation)>,
) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let game = (
        rules.rows(),
        rules.cols(),
        rules.k(),
        rules.rule().name(),
        number,
        guard(&players[0]),
        guard(&players[1]),
    );
    for (cell, Annotation { ply, micros, score, depth, nodes, text }) in moves {
        let score = score.map(|score| format!("{score:.4}"));
        let row = (&game, ply, cell.to_string(), micros, score, depth, nodes, guard(text));
        writer.serialize(row).expect("memory takes any write");
    }
    String::from_utf8(writer.into_inner().expect("memory takes any write")).expect("every field is text")
}

/// Reads an `annotations.csv` game by game, however it has been saved.
pub(crate) struct AnnotationReader {
    sheet: CsvReader,
    board: [Option<Column>; 5],
    columns: [Option<Column>; 10],
    /// Whether the sheet is on a row that has not been taken.
    has_row: bool,
    /// Games that were read on the way to another.
    passed: HashMap<GameId, AnnotatedMoves>,
}

impl AnnotationReader {
    pub fn open(path: &Path) -> Result<Self> {
        let mut sheet = CsvReader::open(TextFile::open(path)?, &[&COLUMNS[..5]])?.0;
        let board = sheet.board_columns()?;
        let columns = sheet.columns(COLUMNS)?;
        let has_row = sheet.advance()?;
        Ok(Self { sheet, board, columns, has_row, passed: HashMap::new() })
    }

    pub fn next_game(&mut self) -> Result<Option<(GameId, AnnotatedMoves)>> {
        let Some(game) = self.game_of_row()? else { return Ok(None) };
        let mut moves = Vec::new();
        // A bad row is the next call's error, so that this game is kept.
        while self.game_of_row().is_ok_and(|next| next.as_ref() == Some(&game)) {
            moves.push(self.move_of_row()?);
            self.has_row = self.sheet.advance()?;
        }
        Ok(Some((game, moves)))
    }

    /// The annotations of the game that had these `moves`, of which the last so many were `chosen` by its agents. It is
    /// quick if games are asked for in the file's order.
    pub fn of_game(&mut self, game: &GameId, moves: &[Cell], chosen: usize) -> Result<Vec<Annotation>> {
        while self.passed.get(game).map_or(0, Vec::len) < chosen
            && let Some((other, moves)) = self.next_game()?
        {
            self.passed.entry(other).or_default().extend(moves);
        }
        let mut found = self.passed.remove(game).unwrap_or_default();
        found.order_by_key(|(_, annotation)| annotation.ply);
        let fits =
            |(cell, annotation): &(Cell, Annotation)| moves.get(annotation.ply.wrapping_sub(1)) == Some(cell);
        Ok(found.into_iter().filter(fits).map(|(_, annotation)| annotation).collect())
    }

    fn game_of_row(&self) -> Result<Option<GameId>> {
        let sheet = &self.sheet;
        let [game, black, white, ..] = self.columns;
        let read = || {
            let rules = sheet.board(self.board)?.rules().map_err(|error| sheet.error(error))?;
            let players = [sheet.name(black)?, sheet.name(white)?];
            Ok(GameId { rules, number: sheet.count(game)?.unwrap_or(0), players })
        };
        self.has_row.then(read).transpose()
    }

    fn move_of_row(&self) -> Result<(Cell, Annotation)> {
        let sheet = &self.sheet;
        let [.., ply, cell, micros, score, depth, nodes, text] = self.columns;
        let cell = sheet.text(cell).parse().map_err(|error| sheet.error(Error::input(error)))?;
        let mut annotation = Annotation {
            ply: sheet.count(ply)?.unwrap_or(0) as usize,
            micros: sheet.count(micros)?.unwrap_or(0),
            depth: sheet.count(depth)?,
            nodes: sheet.count(nodes)?,
            ..Annotation::default()
        };
        annotation.say(super::fraction(sheet.text(score)), unguard(sheet.text(text)));
        Ok((cell, annotation))
    }
}
