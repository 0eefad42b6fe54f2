use std::collections::{HashMap, HashSet};

use crate::board::Rules;
use crate::error::Result;
use crate::record::{SheetReader, Stated};
use crate::tournament::{Contest, MAX_AGENTS, MAX_PAIRINGS};

/// The contests of a table, in the order in which its rows first name them.
#[derive(Default)]
pub(super) struct Contests {
    pub all: Vec<Contest>,
    indices: HashMap<(Option<Rules>, [String; 2]), usize>,
    names: HashSet<String>,
}

impl Contests {
    /// The contest of the sheet's current row, and the seat of the first of `names`.
    pub fn find(
        &mut self,
        sheet: &SheetReader,
        board: Stated,
        mut names: [String; 2],
    ) -> Result<(usize, usize)> {
        let board = (board != Stated::default())
            .then(|| board.rules())
            .transpose()
            .map_err(|error| sheet.error(error))?;
        let seat = usize::from(names[0] > names[1]);
        names.sort();
        self.names.extend(names.clone());
        if self.names.len() > MAX_AGENTS || self.all.len() > MAX_PAIRINGS {
            return Err(sheet.error(format!(
                "there are over {MAX_AGENTS} agents or {MAX_PAIRINGS} pairings: split the table"
            )));
        }
        let index = *self.indices.entry((board, names.clone())).or_insert_with(|| {
            let repeats_are_sound = names.iter().any(|name| name.split('#').next() == Some("random"));
            self.all.push(Contest { board, agents: names, repeats_are_sound, ..Contest::default() });
            self.all.len() - 1
        });
        Ok((index, seat))
    }
}
