//! Refuses to judge records by a k or a rule that they do not state, if another explains their results and it does not.

use std::path::{Path, PathBuf};

use super::game::{Detail, GameRecord, PartialRules};
use crate::error::{Error, Result};
use crate::game::notation::replay;
use crate::game::{Position, Reason, Rule, Rules, Side};
use crate::units::{counted, grouped};

/// The lengths of line that are tried. An early forfeit often follows a side's first or second stone.
const KS: std::ops::RangeInclusive<usize> = 3..=8;
/// It sometimes follows its first three in a row too, so k = 3 must explain this many games.
const FEWEST_FOR_THREE: u64 = 3;

/// How a record fares under some rules.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    /// The last move ends the game, as recorded.
    Ends,
    /// The game goes on, and the record has no winner, says why there is one, or stops where a player would resign.
    Stops,
    /// The game goes on, and nothing shows why the record has a winner.
    Unexplained,
    /// The game ends before the last move, or in another way.
    Contradicts,
}

fn fit(record: &GameRecord, board: PartialRules) -> Fit {
    let Ok(mut position) = board.rules().map(Position::new) else { return Fit::Contradicts };
    if replay(&record.moves, &mut position).is_err() {
        return Fit::Contradicts;
    }
    match (position.outcome(), record.recorded) {
        (Some(outcome), Some(recorded)) if outcome.winner() != recorded.winner() => Fit::Contradicts,
        (Some(_), _) => Fit::Ends,
        (None, Some(recorded)) if let Some(winner) = recorded.winner() => match recorded.reason() {
            Reason::Line | Reason::Forbidden => Fit::Unexplained,
            Reason::Recorded if !record.is_conceded && !is_about_to_win(&position, winner) => {
                Fit::Unexplained
            }
            _ => Fit::Stops,
        },
        (None, _) => Fit::Stops,
    }
}

/// Whether `winner`, who has just moved, has an open four or a four-three.
fn is_about_to_win(position: &Position, winner: Side) -> bool {
    match position.winning_cells(winner)[..] {
        _ if position.to_move() == winner => false,
        [] => false,
        [block] if position.grid().is_playable(block) => {
            let blocked = position.after(block);
            blocked.legal_moves().into_iter().any(|cell| blocked.after(cell).winning_cells(winner).len() > 1)
        }
        ref cells => cells.len() > 1,
    }
}

/// Another k or rule that all the games so far allow.
struct Rival {
    board: PartialRules,
    /// The games that end under it, and that the assumed rules do not explain.
    explained: u64,
}

/// The records that state the same of their board.
struct RecordGroup {
    stated: PartialRules,
    assumed: Rules,
    first_file: PathBuf,
    unexplained: u64,
    /// The narrowest rules first, since a game under gravity is also one of freestyle.
    rivals: Vec<Rival>,
}

impl RecordGroup {
    fn new(stated: PartialRules, assumed: Rules, file: &Path) -> Self {
        let ks = stated.k.map_or_else(|| Vec::from_iter(KS), |k| vec![k]);
        let rules = [Rule::Gravity, Rule::Freestyle, Rule::Renju, Rule::Standard, Rule::Caro];
        let rules = rules.into_iter().filter(|&rule| stated.rule.is_none_or(|stated| stated == rule));
        let boards = rules.flat_map(|rule| {
            ks.iter().map(move |&k| PartialRules { k: Some(k), rule: Some(rule), ..stated })
        });
        let rivals = boards.filter(|board| board.rules().is_ok_and(|rules| rules != assumed));
        let rivals = rivals.map(|board| Rival { board, explained: 0 }).collect();
        Self { stated, assumed, first_file: file.to_owned(), unexplained: 0, rivals }
    }

    fn add(&mut self, record: &GameRecord) {
        if self.rivals.is_empty() {
            return;
        }
        let own = fit(record, self.stated);
        let is_unexplained = matches!(own, Fit::Unexplained | Fit::Contradicts);
        self.unexplained += u64::from(is_unexplained);
        self.rivals.retain_mut(|rival| match fit(record, rival.board) {
            Fit::Ends => {
                rival.explained += u64::from(is_unexplained);
                true
            }
            // A record that no rules fit is damaged, and says nothing of them.
            Fit::Contradicts => own == Fit::Contradicts,
            Fit::Stops | Fit::Unexplained => own != Fit::Ends,
        });
    }

    fn refusal(&self) -> Option<Error> {
        let best = self.rivals.iter().rev().max_by_key(|rival| rival.explained)?;
        let rules = best.board.rules().ok()?;
        let fewest = if rules.k() == 3 { FEWEST_FOR_THREE } else { 1 };
        (best.explained >= fewest && 2 * best.explained > self.unexplained).then(|| {
            Error::input(format!(
                "{}: the records do not state k or the rule, and {} does not explain the results of {}, of which \
                 {rules} explains {}: give ⟨k={}⟩ ⟨rule={}⟩, or whichever they were played under",
                self.first_file.display(),
                self.assumed,
                counted(self.unexplained, "game"),
                grouped(best.explained),
                rules.k(),
                rules.rule()
            ))
        })
    }
}

/// The evidence of the records so far.
#[derive(Default)]
pub(super) struct Assumptions(Vec<RecordGroup>);

impl Assumptions {
    /// Takes a record of the `file`, whose board `flags` may complete.
    pub fn add(&mut self, record: &GameRecord, flags: PartialRules, file: &Path) {
        let stated = record.board.or(flags);
        let is_assumed = record.detail == Detail::Moves && (stated.k.is_none() || stated.rule.is_none());
        let Some(assumed) = stated.rules().ok().filter(|_| is_assumed) else { return };
        let place = self.0.iter().position(|group| group.stated == stated).unwrap_or_else(|| {
            self.0.push(RecordGroup::new(stated, assumed, file));
            self.0.len() - 1
        });
        self.0[place].add(record);
    }

    pub fn check(&self) -> Result<()> {
        self.0.iter().find_map(RecordGroup::refusal).map_or(Ok(()), Err)
    }
}
