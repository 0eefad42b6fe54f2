//! The numbers that say which kinarow wrote something.

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The version of the run folder and config formats.
pub(crate) const FORMAT: u32 = 1;
