//! The run folder: writing it as games finish, and reading it back.

mod annotations;
mod checksum;
mod export;
pub(crate) mod files;
mod folder;
mod games_file;
mod import;
mod journal;
mod pool;
mod ratings;
mod roster;
mod shards;
mod stored;

pub(crate) use annotations::{Annotator, annotate_samples};
pub(crate) use checksum::Checksum;
pub(crate) use export::{Exporter, Format};
pub(crate) use folder::Folder;
pub(crate) use journal::Journal;
pub(crate) use pool::{Overlap, Pool};
pub(crate) use ratings::{add_rated_games, holds_ratings, open_ratings, ratings_to_add_to, write_ratings};
pub(crate) use roster::Roster;
pub(crate) use shards::Shards;
pub(crate) use stored::StoredRun;
