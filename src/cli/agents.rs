//! `kinarow agents`

use console::style;

use super::console::print;
use crate::agents::Registry;
use crate::error::Result;

const SPECS: &str = "\
A spec is kind[:key=value]..., as in minimax:depth=3:name=quick. Any kind takes name=.
It plays the newest revision of its kind, unless it names another, as in minimax:revision=1.
A numeric option can be swept: depth=1..4 or noise=0/0.1/0.5 gives one agent for each value.
";

pub(super) fn run(registry: &Registry) -> Result<()> {
    let mut text = String::new();
    for kind in registry.kinds() {
        text += &format!("{} (revision {}): {}\n", style(&kind.name).bold(), kind.revision, kind.summary);
        for option in &kind.options {
            text += &format!("  {:<10} {}\n", format!("{}=", option.key), option.help);
        }
        text.push('\n');
    }
    print(&(text + SPECS))
}
