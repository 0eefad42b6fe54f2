//! A log of the lines exchanged with an engine, for error messages and `--log`.

use std::collections::VecDeque;

use super::protocol::EXTENSION;
use crate::records::text::on_one_line;
use crate::sorting::Order;

const MAX_BYTES: usize = 256 << 10;

/// Who wrote a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Speaker {
    Manager,
    Stdout,
    Stderr,
}

/// The latest lines that passed between us and an engine.
#[derive(Default)]
pub(super) struct Transcript {
    lines: VecDeque<(Speaker, String)>,
    bytes: usize,
    dropped: u64,
}

impl Transcript {
    pub fn add(&mut self, speaker: Speaker, line: &str) {
        self.bytes += line.len() + 3;
        self.lines.push_back((speaker, line.to_owned()));
        while self.bytes > MAX_BYTES
            && let Some((_, oldest)) = self.lines.pop_front()
        {
            self.bytes -= oldest.len() + 3;
            self.dropped += 1;
        }
    }

    pub fn has_lines_of(&self, wanted: Speaker) -> bool {
        self.lines.iter().any(|(speaker, _)| *speaker == wanted)
    }

    /// The engine's last lines, to follow a message. A traceback is worth more than chatter, so
    /// stderr gets the more room, and a routine answer gets none.
    pub fn last_output(&self) -> String {
        let latest = |wanted, most| {
            let lines = self
                .lines
                .iter()
                .enumerate()
                .rev()
                .filter(move |(_, (speaker, line))| *speaker == wanted && !is_routine(line));
            lines.take(most).map(|(i, (_, line))| (i, line.chars().take(200).collect::<String>()))
        };
        let mut lines: Vec<(usize, String)> =
            latest(Speaker::Stdout, 3).chain(latest(Speaker::Stderr, 16)).collect();
        lines.order_by_key(|&(index, _)| index);
        lines.dedup_by(|later, earlier| later.1 == earlier.1);
        let quoted: String = lines.iter().map(|(_, line)| format!("\n  | {line}")).collect();
        if quoted.is_empty() { quoted } else { format!(". Its last output:{quoted}") }
    }

    /// `>` is ours, `<` the engine's, and `!` its stderr.
    pub fn to_text(&self) -> String {
        let dropped = (self.dropped > 0).then(|| format!("({} earlier lines are left out)\n", self.dropped));
        let line = |(speaker, line): &(Speaker, String)| {
            format!("{} {}\n", ['>', '<', '!'][*speaker as usize], on_one_line(line))
        };
        dropped.into_iter().chain(self.lines.iter().map(line)).collect()
    }
}

fn is_routine(line: &str) -> bool {
    line == "OK" || line.contains(EXTENSION)
}
