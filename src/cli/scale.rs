//! `kinarow scale`, which makes the scales that are shipped.

use super::flags::BoardFlags;
use super::{console, interrupt};
use crate::error::{Error, Result};
use crate::experiment::threads_or_cores;
use crate::rate::Scale;
use crate::run::Watcher;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// Work out only this rung, above the shipped ones that come before it
    #[arg(long, value_name = "SPEC")]
    rung: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let rules = args.board.partial_rules().rules()?;
    let bar = console::styled(0, "{spinner} {elapsed} so far, {wide_msg}", false);
    let mut progress = |text: &str| bar.set_message(text.to_owned());
    let mut watcher = Watcher { progress: &mut progress, halt: &interrupt::catch() };
    let threads = threads_or_cores(None)?;
    let mut scale = Scale::default();
    if let Some(rung) = &args.rung {
        scale = Scale::of(rules).before(rung).ok_or_else(|| {
            Error::input(format!(
                "{rung} is no slow rung that the shipped scale of {rules} reaches: leave out --rung"
            ))
        })?;
        watcher.extend(&mut scale, rules, threads)?;
    }
    while args.rung.is_none() && !scale.is_complete() {
        watcher.extend(&mut scale, rules, threads)?;
    }
    bar.finish_and_clear();
    console::print(&scale.to_shipped(rules))
}
