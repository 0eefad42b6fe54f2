//! The boards that a config asks for.

use super::remarks::Remarks;
use crate::board::{Rule, Rules};
use crate::error::{Error, Result};
use crate::tournament::config::{BoardConfig, Config};
use crate::tournament::experiment::Board;
use crate::tournament::limits::MAX_BOARDS;
use crate::tournament::openings::{OPENINGS_REVISION, Openings, Shelf, suggests_gomoku};
use crate::tournament::value::{Value, list};
use crate::units::{Count, Size, counted};

impl Config {
    pub(super) fn boards(&self, seed: u64, remarks: &mut Remarks) -> Result<Vec<Board>> {
        if !self.board.is_empty() && !self.size.is_empty() {
            return Err(Error::input("the config has both size and [[board]] tables: keep one of them"));
        }
        if self.openings_revision.is_some_and(|revision| revision != OPENINGS_REVISION) {
            remarks.revised.push(format!("the opening generators are now at revision {OPENINGS_REVISION}"));
        }
        let top_level = [BoardConfig { size: self.default_size()?, k: None, rule: None, openings: None }];
        let (mut boards, mut skipped, mut shelf) = (Vec::<Board>::new(), Vec::new(), Shelf::default());
        let mut room = MAX_BOARDS;
        for table in if self.board.is_empty() { &top_level[..] } else { &self.board } {
            let openings =
                table.openings.as_ref().or(self.openings.as_ref()).map_or("auto", |value| &value.0);
            let combinations = self.combinations(table, &mut room)?;
            for rules in combinations {
                match rules {
                    Ok(rules) if boards.iter().any(|board| board.rules == rules) => {}
                    Ok(rules) => {
                        let openings = Openings::parse(openings, rules, Board::key(rules, seed), &mut shelf)?;
                        boards.push(Board::new(rules, openings, seed));
                    }
                    Err(misfit) => skipped.push(misfit),
                }
            }
        }
        if boards.is_empty() {
            return Err(Error::input(
                skipped.pop().map_or("there is no board: give a --size".to_owned(), |(_, why)| why),
            ));
        }
        if !skipped.is_empty() {
            let names: Vec<String> = skipped.into_iter().map(|(name, _)| name).collect();
            remarks.notes.push(format!("skipping boards that k does not fit: {}", names.join(", ")));
        }
        if let Some(book) =
            boards.iter().filter_map(|board| board.openings.book()).find(|book| book.book.repeated > 0)
        {
            let lines = counted(book.book.repeated, "repeated line");
            remarks.notes.push(format!("leaving out {lines} of {}", book.file.path.display()));
        }
        remarks.notes.extend(self.drifting_defaults(&boards));
        Ok(boards)
    }

    /// A sweep of sizes changes more than the size, if other settings are left to follow it.
    fn drifting_defaults(&self, boards: &[Board]) -> Vec<String> {
        let varies = |of: fn(&Board) -> String| {
            !self.size.is_empty() && boards.iter().any(|board| of(board) != of(&boards[0]))
        };
        let drifts = [
            ("k", self.k.is_empty() && varies(|board| board.rules.k().to_string())),
            ("openings", self.openings.is_none() && varies(|board| board.openings.to_string())),
        ];
        let note = |(flag, _)| {
            format!("the default --{flag} differs between these boards: give one to hold it still")
        };
        drifts.into_iter().filter(|&(_, drifts)| drifts).map(note).collect()
    }

    /// The sizes asked for, or the default ones: the whole range for a first look, and gomoku's
    /// board when anything else suggests gomoku.
    fn default_size(&self) -> Result<Value> {
        let gomoku = list::<Rule>("--rule", &self.rule)?.iter().any(|&rule| rule != Rule::Freestyle)
            || self.sprt.is_some()
            || !self.engine.is_empty()
            || self.agent.iter().any(|agent| agent.command.is_some())
            || self.openings.as_ref().is_some_and(|Value(openings)| suggests_gomoku(openings));
        let sizes: Vec<&str> = self.size.iter().map(|size| size.0.as_str()).collect();
        Ok(Value(if !sizes.is_empty() {
            sizes.join(",")
        } else if gomoku {
            "15".into()
        } else {
            "3,9,15".into()
        }))
    }

    /// Every combination of a table's sizes, ks and rules: its rules, or its name and why it has none.
    /// Each uses up some of `room`.
    fn combinations(
        &self,
        table: &BoardConfig,
        room: &mut usize,
    ) -> Result<Vec<Result<Rules, (String, String)>>> {
        let own_or =
            |own: &Option<Value>, top: &[Value]| own.clone().map_or_else(|| top.to_vec(), |own| vec![own]);
        let ks = list::<Count>("--k", &own_or(&table.k, &self.k))?;
        let rules = list::<Rule>("--rule", &own_or(&table.rule, &self.rule))?;
        let mut combinations = Vec::new();
        let sizes = list("--size", std::slice::from_ref(&table.size));
        for Size { rows, cols } in
            sizes.map_err(|error| Error::input(format!("{error}; a list is 5,7,9 or 5..9")))?
        {
            let hint = if rows == cols && rows >= 50 {
                " (-n is --size; the number of games is --games)"
            } else {
                ""
            };
            Rules::new(rows, cols, 1, Rule::Freestyle)
                .map_err(|error| Error::input(format!("{error}{hint}")))?;
            let default = [Count(Rules::default_k(rows, cols) as u64)];
            for &Count(k) in if ks.is_empty() { &default[..] } else { &ks } {
                for &rule in if rules.is_empty() { &[Rule::Freestyle][..] } else { &rules } {
                    *room = room.checked_sub(1).ok_or_else(|| {
                        Error::input(format!(
                            "there are more than {MAX_BOARDS} boards: list fewer sizes, ks or rules"
                        ))
                    })?;
                    let made = Rules::new(rows, cols, k.try_into().unwrap_or(usize::MAX), rule);
                    combinations.push(
                        made.map_err(|error| (format!("{rows}x{cols} k={k} {rule}"), error.to_string())),
                    );
                }
            }
        }
        Ok(combinations)
    }
}
