//! Exact values, proved by search.
//!
//! A value comes from asking of each side, "can it force a line?". Freestyle is answered by
//! [`strong`], whose cuts rest on an extra stone never hurting. The other rules are answered by
//! [`plain`]. Both first try [`weak`], the game in which the defender only blocks: an attacker
//! that cannot fill a line there cannot win under any rule.

mod bench;
mod cells;
mod lines;
mod plain;
mod prover;
mod strong;
mod table;
#[cfg(test)]
mod tests;
mod values;
mod weak;

pub(crate) use values::{SOLVABLE_CELLS, SOLVABLE_NODES, Solver, Value};
