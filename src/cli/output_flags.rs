//! The flags that say how to print results.

use crate::tournament::Config;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct OutputFlags {
    /// Print only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl OutputFlags {
    pub fn over(self, config: Config) -> Config {
        Config { quiet: self.quiet, json: self.json, ..config }
    }
}
