//! File formats: games, openings and tables, and the text files that hold them.

mod annotations;
mod archive;
mod assumed;
mod binary;
mod board_lines;
mod book;
mod episode;
mod field;
mod game;
mod games_csv;
mod move_text;
mod pgn;
mod psq;
mod rif;
mod samples;
mod sav;
mod score_lines;
mod secrets;
mod sgf;
mod sgf_trees;
mod spreadsheet;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod transcripts;

pub(crate) use annotations::{ANNOTATIONS_HEADER, Annotation, AnnotationReader, GameId, annotation_rows};
pub(crate) use archive::{
    Content, RecordReader, content_of, has_game_records, read_first_records, read_pasted, read_records,
    record_files,
};
pub(crate) use book::{Book, MAX_BOOK_MB};
pub(crate) use field::{fraction, guard, needs_guard};
pub(crate) use game::{Detail, GameRecord, PartialRules, Refereed, describe, describe_end, ending};
pub(crate) use games_csv::{GAMES_HEADER, GameTable, RowFormat};
pub(crate) use pgn::{BAYESELO_NAME_BYTES, write_pgn};
pub(crate) use psq::{psq_name, write_psq};
pub(crate) use samples::{SAMPLES_HEADER, is_trainable, write_samples};
pub(crate) use score_lines::{MAX_SCORE_LINES_MB, read_score_lines};
pub(crate) use secrets::{Secrets, without_secrets_names};
pub(crate) use sgf::write_sgf;
pub(crate) use spreadsheet::{Column, CsvReader, GAME_COLUMNS, WIN_RATE_COLUMNS};
pub(crate) use transcripts::{Exchange, Said, TranscriptLine};
