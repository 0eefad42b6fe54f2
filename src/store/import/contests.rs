use crate::error::Result;
use crate::record::{SheetReader, Stated};
use crate::store::roster::Roster;
use crate::tournament::Contest;

/// The contests of a table, in the order in which its rows first name them.
#[derive(Default)]
pub(super) struct Contests {
    pub all: Vec<Contest>,
    roster: Roster,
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
        let repeats_are_sound = names.iter().any(|name| name.split('#').next() == Some("random"));
        let contest = Contest { board, agents: names, repeats_are_sound, ..Contest::default() };
        let index = self.roster.number(&contest).map_err(|error| sheet.error(error))?;
        if index == self.all.len() {
            self.all.push(contest);
        }
        Ok((index, seat))
    }
}
