//! The run folder: writing it as games finish, and reading it back.

mod checkpoint;
pub(crate) mod files;
mod folder;
mod journal;

pub(crate) use folder::Folder;
pub(crate) use journal::Journal;
