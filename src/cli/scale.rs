//! `kinarow scale`

use super::console::{self, Console};
use super::flags::BoardFlags;
use crate::commands::rate::work_out_scale;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// Work out only this rung, above the shipped ones that come before it
    #[arg(long, value_name = "SPEC")]
    rung: Option<String>,
}

pub(super) fn run(Args { board, rung }: Args) -> Result<()> {
    console::print(&work_out_scale(board.rules()?, rung.as_deref(), &Console::new())?)
}
