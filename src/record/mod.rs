//! The notations of games and openings, and the text files that hold them.

mod book;
mod field;
mod game_rows;
mod notation;
pub(crate) mod text;

pub(crate) use book::{Book, MAX_BOOK_MB};
pub(crate) use field::{guard, unguard};
pub(crate) use game_rows::{GAMES_HEADER, RowFormat};
pub(crate) use notation::{joined, parse_cells, replay, spaced};
