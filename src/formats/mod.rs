//! The notations of games and openings, and the text files that hold them.

mod archive;
mod book;
mod field;
mod game;
mod games_csv;
mod notation;
mod pgn;
mod psq;
mod samples;
mod sgf;
mod spreadsheet;
#[cfg(test)]
mod tests;
pub(crate) mod text;

pub(crate) use archive::{is_game_record, read_records, record_files};
pub(crate) use book::{Book, MAX_BOOK_MB};
pub(crate) use field::{fraction, guard, needs_guard};
pub(crate) use game::{GameRecord, PartialRules, Refereed, describe};
pub(crate) use games_csv::{GAME_COLUMNS, GAMES_HEADER, GameTable, RowFormat};
pub(crate) use notation::{
    CELL_WIDTH, Diagram, MARGIN, alternate, joined, parse_cells, replay, spaced, symbol,
};
pub(crate) use pgn::write_pgn;
pub(crate) use psq::{psq_caveat, psq_name, write_psq};
pub(crate) use samples::{SAMPLES_HEADER, write_samples};
pub(crate) use sgf::write_sgf;
pub(crate) use spreadsheet::{Column, CsvReader};
