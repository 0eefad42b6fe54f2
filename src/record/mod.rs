//! The notations of games and openings, and the text files that hold them.

mod book;
mod field;
mod game_rows;
mod game_table;
mod notation;
mod sheet;
mod stated;
pub(crate) mod text;

pub(crate) use book::{Book, MAX_BOOK_MB};
pub(crate) use field::guard;
pub(crate) use game_rows::{GAMES_HEADER, RowFormat};
pub(crate) use game_table::{GAME_COLUMNS, GameTable};
pub(crate) use notation::{joined, parse_cells, replay, spaced};
pub(crate) use sheet::{Column, SheetReader};
pub(crate) use stated::Stated;
