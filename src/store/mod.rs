//! The run folder: writing it as games finish, and reading it back.

mod checkpoint;
mod draft;
mod export;
pub(crate) mod files;
mod folder;
mod games_file;
mod import;
mod journal;
mod merge;
mod overlap;
mod pool;
mod roster;
mod stored;
mod stored_games;
mod written;

pub(crate) use draft::write_file;
pub(crate) use export::{Exporter, Format};
pub(crate) use folder::Folder;
pub(crate) use journal::Journal;
pub(crate) use merge::Shards;
pub(crate) use overlap::Overlap;
pub(crate) use pool::Pool;
pub(crate) use stored::StoredRun;
pub(crate) use written::Written;
