//! The boards that a spec asks for.

use super::Notices;
use crate::arena::experiment::setting::List;
use crate::arena::experiment::spec::{BoardSpec, Spec};
use crate::arena::experiment::{Board, MAX_BOARDS};
use crate::arena::openings::{BookCache, OpeningSpec, Openings};
use crate::error::{Error, Result};
use crate::game::{Rule, Rules};
use crate::units::{Count, Size, counted};

impl Spec {
    /// If it `is_random_alone`, games vary by themselves, and `auto` leaves them the game's true odds.
    pub(super) fn boards(
        &self,
        seed: u64,
        is_random_alone: bool,
        notices: &mut Notices,
    ) -> Result<Vec<Board>> {
        if !self.board.is_empty() && self.size.is_some() {
            return Err(Error::input("the config has both size and [[board]] tables: keep one of them"));
        }
        let top_level = self.top_level_boards();
        let mut boards = Vec::<Board>::new();
        let mut skipped = Vec::new();
        let mut books = BookCache::default();
        let mut room = MAX_BOARDS;
        for table in if self.board.is_empty() { &top_level[..] } else { &self.board } {
            let openings = table.openings.as_ref().or(self.openings.as_ref()).unwrap_or(&OpeningSpec::Auto);
            let revision = table.openings_revision.or(self.openings_revision);
            let (openings, revision) = match openings {
                OpeningSpec::Auto if is_random_alone && revision != Some(1) => (&OpeningSpec::Empty, None),
                _ => (openings, revision),
            };
            let combinations = self.combinations(table, &mut room)?;
            for rules in combinations {
                match rules {
                    Ok(rules) if boards.iter().any(|board| board.rules == rules) => {}
                    Ok(rules) => {
                        let openings = Openings::new(openings, revision, rules, seed, &mut books)?;
                        let openings =
                            if self.sprt.is_some() { openings.without_repeats() } else { openings };
                        boards.push(Board { rules, openings });
                    }
                    Err(misfit) => skipped.push(misfit),
                }
            }
        }
        if boards.is_empty() {
            return Err(Error::input(
                skipped.pop().map_or("there is no board: give a ⟨size⟩".to_owned(), |(_, why)| why),
            ));
        }
        if !skipped.is_empty() {
            let names: Vec<String> = skipped.into_iter().map(|(name, _)| name).collect();
            notices.notes.push(format!("skipping boards that k does not fit: {}", names.join(", ")));
        }
        if let Some(book) =
            boards.iter().filter_map(|board| board.openings.book()).find(|book| book.book.repeated > 0)
        {
            let lines = counted(book.book.repeated, "repeated line");
            notices.notes.push(format!("leaving out {lines} of {}", book.file.path.display()));
        }
        notices.notes.extend(self.varying_defaults(&boards));
        Ok(boards)
    }

    /// Notes for a list of sizes over which the default k or openings change too.
    fn varying_defaults(&self, boards: &[Board]) -> Vec<String> {
        let varies = |of: fn(&Board) -> String| {
            self.size.is_some() && boards.iter().any(|board| of(board) != of(&boards[0]))
        };
        let drifts = [
            ("k", self.k.is_none() && varies(|board| board.rules.k().to_string())),
            ("openings", self.openings.is_none() && varies(|board| board.openings.to_string())),
        ];
        let note = |(flag, _)| {
            format!("the default --{flag} differs between these boards: give one to hold it still")
        };
        drifts.into_iter().filter(|&(_, drifts)| drifts).map(note).collect()
    }

    /// The tables that `size` stands for. With no size given, gravity has a board of its own.
    fn top_level_boards(&self) -> Vec<BoardSpec> {
        let rules = self.rule.iter().flat_map(|List(rules)| rules);
        let (dropped, placed): (Vec<Rule>, Vec<Rule>) = rules.partition(|rule| rule.drops());
        if self.size.is_some() || dropped.is_empty() {
            return vec![BoardSpec::of_sizes(self.sizes())];
        }
        let table = |rules: Vec<Rule>| {
            let sizes = List(vec![rules.first()?.default_size()]);
            Some(BoardSpec { rule: Some(List(rules)), ..BoardSpec::of_sizes(sizes) })
        };
        [placed, dropped].into_iter().filter_map(table).collect()
    }

    /// The sizes asked for, or the default ones: the whole range for a first look, and gomoku's
    /// board when anything else suggests gomoku.
    fn sizes(&self) -> List<Size> {
        let gomoku = self.rule.iter().flat_map(|List(rules)| rules).any(|&rule| rule != Rule::Freestyle)
            || self.sprt.is_some()
            || self.agent.iter().any(|agent| agent.is_engine() || agent.in_memory_name().is_some())
            || self.openings.as_ref().is_some_and(OpeningSpec::suggests_gomoku);
        let sides = if gomoku { &[15][..] } else { &[3, 9, 15] };
        self.size
            .clone()
            .unwrap_or_else(|| List(sides.iter().map(|&side| Size { rows: side, cols: side }).collect()))
    }

    /// Every combination of a table's sizes, ks and rules: its rules, or its name and why it has none.
    /// Each uses up some of `room`.
    fn combinations(
        &self,
        table: &BoardSpec,
        room: &mut usize,
    ) -> Result<Vec<Result<Rules, (String, String)>>> {
        let ks = table.k.as_ref().or(self.k.as_ref()).map_or(&[][..], |List(ks)| ks);
        let rules = table.rule.as_ref().or(self.rule.as_ref()).map_or(&[][..], |List(rules)| rules);
        let mut combinations = Vec::new();
        for &Size { rows, cols } in &table.size.0 {
            let hint = if rows == cols && rows >= 50 {
                " (⟨size⟩ is the board's; the number of games is ⟨games⟩)"
            } else {
                ""
            };
            Rules::new(rows, cols, 1, Rule::Freestyle)
                .map_err(|error| Error::input(format!("{error}{hint}")))?;
            for index in 0..ks.len().max(1) {
                for &rule in if rules.is_empty() { &[Rule::Freestyle][..] } else { rules } {
                    let k = ks.get(index).map_or(rule.default_k(rows, cols) as u64, |&Count(k)| k);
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
