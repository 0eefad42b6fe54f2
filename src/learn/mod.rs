//! Games as a learner wants them: arrays, environments to step, search, and samples to train on.

mod environments;
mod observations;
mod samples;
mod search;
mod self_play;

pub use environments::{EnvSettings, Environments, Step};
pub use observations::{Observations, action_count, cell_of};
pub use samples::Samples;
pub use search::{Evaluations, Network, NetworkSearch};
pub use self_play::SelfPlay;

pub(crate) use samples::read_samples;
