//! Results from tables and game records, kinarow's own or anyone's.

mod copies;
mod games;
mod pairs;
mod records;
mod win_rates;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::arena::experiment::{MAX_AGENTS, MAX_BOARDS, MAX_PAIRINGS};
use crate::arena::standings::Matchup;
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::records::text::TextFile;
use crate::records::{
    Content, CsvReader, GAME_COLUMNS, GameTable, PartialRules, WIN_RATE_COLUMNS, content_of,
};

pub(super) use copies::Copies;
pub(super) use records::RecordCounter;

/// Returns the matchups of a table, or adds a file of games to `records`. `flags` supply what the file does not
/// state of its board, and `notes` gets whatever had to be assumed or left out.
pub(super) fn read(
    path: &Path,
    flags: PartialRules,
    (records, copies): (&mut RecordCounter, &mut Copies),
    notes: &mut Vec<String>,
) -> Result<Option<Vec<Matchup>>> {
    let file = TextFile::open(path)?;
    let matchups = match content_of(&file) {
        Some(Content::Records(..)) => return records.add_file(file, copies).map(|()| None),
        Some(Content::ScoreLines) => win_rates::read_lines(file, flags, notes)?,
        Some(Content::Table) | None => {
            let (sheet, layout) = CsvReader::open(file, &[&GAME_COLUMNS, &WIN_RATE_COLUMNS])?;
            notes.extend(sheet.warning_about_board(flags)?);
            match layout {
                0 => {
                    copies.begin_input();
                    games::read(GameTable::new(sheet)?, flags, copies, notes)
                        .inspect(|_| copies.begin_input())?
                }
                _ => win_rates::read(sheet, path, flags, notes)?,
            }
        }
    };
    if matchups.is_empty() {
        return Err(Error::input(format!(
            "{} holds no games between two agents: add rows under its header",
            path.display()
        )));
    }
    Ok(Some(matchups))
}

/// Matchups in the order in which they are first named, kept within the limits of an experiment.
#[derive(Default)]
pub(super) struct MatchupList {
    pub all: Vec<Matchup>,
    places: HashMap<(Option<Rules>, [String; 2]), usize>,
    agents: BTreeSet<String>,
    boards: HashSet<Option<Rules>>,
}

impl MatchupList {
    /// The place of the matchup between the same agents on the same board, which is `all.len()` if it is new.
    pub fn place(&mut self, Matchup { board, agents, .. }: &Matchup) -> Result<usize> {
        self.agents.extend(agents.clone());
        self.boards.insert(*board);
        let place = *self.places.entry((*board, agents.clone())).or_insert(self.all.len());
        if self.agents.len() > MAX_AGENTS || self.boards.len() > MAX_BOARDS || place >= MAX_PAIRINGS {
            return Err(Error::input(format!(
                "there are over {MAX_AGENTS} agents, {MAX_BOARDS} boards or {MAX_PAIRINGS} pairings: \
                 report the results in parts"
            )));
        }
        Ok(place)
    }

    /// Names two agents that may be one, since only case, spaces, a last stop or the form of a letter parts them.
    pub fn warning_about_spellings(&self) -> Option<String> {
        let mut spellings = HashMap::new();
        self.agents.iter().find_map(|name| {
            let letters = name.trim_end_matches(['.', ',', ';', ':']).nfkc().filter(|c| !c.is_whitespace());
            let other = spellings.insert(String::from_iter(letters).to_lowercase(), name)?;
            Some(format!("{other:?} and {name:?} are rated as two agents: if they are one, spell it one way"))
        })
    }

    /// The place of the matchup between `names`, and the seat of the first of them.
    fn find(&mut self, board: PartialRules, mut names: [String; 2]) -> Result<(usize, usize)> {
        let board = (board != PartialRules::default()).then(|| board.rules()).transpose()?;
        let seat = usize::from(names[0] > names[1]);
        names.rotate_left(seat);
        let repeats_are_sound = names.iter().any(|name| name.split('#').next() == Some("random"));
        let matchup = Matchup { board, agents: names, repeats_are_sound, ..Matchup::default() };
        let place = self.place(&matchup)?;
        self.all.extend((place == self.all.len()).then_some(matchup));
        Ok((place, seat))
    }
}
