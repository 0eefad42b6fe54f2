//! The flags of the commands that work on one board.

use crate::board::Rule;
use crate::record::Stated;
use crate::units::Size;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct BoardFlags {
    /// The board: 15, or 6x7 for rows x columns [default: 15]
    #[arg(short = 'n', long)]
    size: Option<Size>,
    /// Stones in a winning line [default: 5, or the longer side if less]
    #[arg(short, long)]
    k: Option<usize>,
    /// freestyle, standard, renju or caro [default: freestyle]
    #[arg(long)]
    rule: Option<Rule>,
}

impl BoardFlags {
    pub fn stated(self) -> Stated {
        Stated { size: self.size, k: self.k, rule: self.rule }
    }
}
