//! The notations of games and openings, and the text files that hold them.

mod archive;
mod book;
mod diagram;
mod field;
mod game;
mod game_rows;
mod game_table;
mod notation;
mod pgn;
mod psq;
mod samples;
mod sgf;
mod sgf_syntax;
mod sheet;
mod sheet_lines;
mod sheet_numbers;
mod stated;
#[cfg(test)]
mod tests;
pub(crate) mod text;

pub(crate) use archive::{is_game_record, read_records, record_files};
pub(crate) use book::{Book, MAX_BOOK_MB};
pub(crate) use diagram::{CELL_WIDTH, Diagram, MARGIN, symbol};
pub(crate) use field::{guard, needs_guard};
pub(crate) use game::{GameRecord, Refereed, describe};
pub(crate) use game_rows::{GAMES_HEADER, RowFormat};
pub(crate) use game_table::{GAME_COLUMNS, GameTable};
pub(crate) use notation::{alternate, joined, parse_cells, replay, spaced};
pub(crate) use pgn::write_pgn;
pub(crate) use psq::{psq_caveat, psq_name, write_psq};
pub(crate) use samples::{SAMPLES_HEADER, write_samples};
pub(crate) use sgf::write_sgf;
pub(crate) use sheet::{Column, SheetReader};
pub(crate) use sheet_numbers::fraction;
pub(crate) use stated::Stated;
