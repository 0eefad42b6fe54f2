//! Games as a learner wants them: arrays, environments to step, and samples to train on.

mod environments;
mod observations;
mod samples;

pub use environments::{EnvSettings, Environments, Step};
pub use observations::{Observations, action_count, cell_of};
pub use samples::Samples;

pub(crate) use samples::read_samples;
