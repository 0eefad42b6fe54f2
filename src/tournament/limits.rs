//! The largest experiment, whether it is played or imported. `docs/limits.md` lists these.

pub(crate) const MAX_AGENTS: usize = 1000;
/// Enough for every square board, with every k, under every rule.
pub(crate) const MAX_BOARDS: usize = 4096;
pub(crate) const MAX_PAIRINGS: usize = 500_000;
/// For each pairing.
pub(crate) const MAX_GAMES: u64 = 1_000_000_000_000;
pub(super) const MAX_THREADS: u64 = 1024;
