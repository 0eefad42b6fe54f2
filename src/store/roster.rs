use std::collections::{HashMap, HashSet};

use crate::board::Rules;
use crate::error::{Error, Result};
use crate::tournament::{Contest, MAX_AGENTS, MAX_BOARDS, MAX_PAIRINGS};

/// Numbers contests in the order in which they come, and keeps them within the limits.
#[derive(Default)]
pub(super) struct Roster {
    numbers: HashMap<(Option<Rules>, [String; 2]), usize>,
    agents: HashSet<String>,
    boards: HashSet<Option<Rules>>,
}

impl Roster {
    /// The number of the contest between these agents on this board. A new one gets the next.
    pub fn number(&mut self, Contest { board, agents, .. }: &Contest) -> Result<usize> {
        self.agents.extend(agents.clone());
        self.boards.insert(*board);
        let next = self.numbers.len();
        let number = *self.numbers.entry((*board, agents.clone())).or_insert(next);
        if self.agents.len() > MAX_AGENTS || self.boards.len() > MAX_BOARDS || number >= MAX_PAIRINGS {
            return Err(Error::input(format!(
                "there are over {MAX_AGENTS} agents, {MAX_BOARDS} boards or {MAX_PAIRINGS} pairings: \
                 report the results in parts"
            )));
        }
        Ok(number)
    }
}
