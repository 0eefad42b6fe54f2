//! `kinarow completions`

use clap::builder::{PossibleValuesParser, ValueHint};
use clap::{Arg, Command};

use super::console;
use crate::agents::Registry;
use crate::arena::stats::EloModel;
use crate::error::Result;
use crate::game::Rule;

const EXAMPLES: &str = "\
Put one of these in your shell's start-up file:
  source <(kinarow completions bash)
  source <(kinarow completions zsh)
  kinarow completions fish | source";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shell that will read it
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &Args, command: Command, registry: &Registry) -> Result<()> {
    let mut command = command.mut_subcommands(|command| command.mut_args(|flag| with_values(flag, registry)));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "kinarow", &mut script);
    console::print(&String::from_utf8_lossy(&script))
}

/// These flags take more than a list of words could say, so only completion is given one.
fn with_values(flag: Arg, registry: &Registry) -> Arg {
    let words: Vec<&str> = match flag.get_id().as_str() {
        "agent" | "agents" | "spec" => registry.kinds().map(|kind| kind.name.as_str()).collect(),
        "rule" => Rule::ALL.map(Rule::name).to_vec(),
        "sprt_model" => EloModel::ALL.map(EloModel::name).to_vec(),
        "openings" | "engine" => return flag,
        _ if flag.get_action().takes_values() && flag.get_value_hint() == ValueHint::Unknown => {
            return flag.value_hint(ValueHint::Other);
        }
        _ => return flag,
    };
    flag.value_parser(PossibleValuesParser::new(words.into_iter().map(str::to_owned)))
}
