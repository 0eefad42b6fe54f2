//! A folder of results: writing a run's games as they finish, and reading them back.

mod annotations;
mod checkpoint;
mod checksum;
pub(crate) mod files;
mod games_file;
mod journal;
mod kind;
mod locked;
mod roster;
mod stored;
mod transcripts;

pub(crate) use annotations::{Annotator, annotate_samples};
#[cfg(test)]
pub(crate) use checkpoint::Checkpoint;
pub(crate) use checkpoint::StoredTally;
pub(crate) use checksum::Checksum;
pub(crate) use journal::Journal;
pub(crate) use kind::FolderKind;
pub(crate) use locked::Folder;
pub(crate) use roster::Roster;
pub(crate) use stored::{Saved, StoredRun, resume_command};
pub(crate) use transcripts::retain_transcripts;
