//! Finds the mistakes in played games, and the move that lost each.

mod judge;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::board::{Cell, Outcome, Position, Rules, Side};
use crate::formats::GameRecord;

pub(crate) use judge::{DEFAULT_NODES, Judge};

/// A side whose expected score is at most this is lost...
const LOST: f64 = 0.1;
/// ...and with at least this, it has its share of the game.
const LEVEL: f64 = 0.45;
/// A score within this of 0 or 1 is a forced result.
const FORCED: f64 = 0.015;

/// How bad a move is. The thresholds are lichess's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Mark {
    pub const ALL: [Self; 3] = [Self::Inaccuracy, Self::Mistake, Self::Blunder];

    pub fn name(self) -> &'static str {
        ["inaccuracy", "mistake", "blunder"][self as usize]
    }

    /// For a move that took its mover's expected score from `before` to `after`.
    fn of(before: f64, after: f64) -> Option<Self> {
        // Walking into a forced loss, or letting a forced win go, is marked even where the scores differ little.
        let changes_result =
            (after < FORCED && before > FORCED) || (before > 1.0 - FORCED && after < 1.0 - FORCED);
        let thresholds = if changes_result { [0.0, 0.025, 0.07] } else { [0.05, 0.1, 0.15] };
        Self::ALL.into_iter().rfind(|&mark| before - after >= thresholds[mark as usize])
    }
}

/// The judge's view of one move. Scores are the mover's.
#[derive(Clone, Debug)]
pub(crate) struct ReviewedMove {
    /// From 1.
    pub ply: usize,
    pub before: f64,
    pub after: f64,
    /// A move that keeps `before`, if this one is marked and the judge found any.
    pub better: Option<Cell>,
    pub mark: Option<Mark>,
    /// Whether both scores are the solver's.
    pub is_proved: bool,
}

impl ReviewedMove {
    pub fn side(&self) -> Side {
        Side::after(self.ply - 1)
    }
}

pub(crate) struct GameReview {
    /// Where the record came from, if from a file.
    pub file: String,
    pub rules: Rules,
    pub record: GameRecord,
    pub outcome: Option<Outcome>,
    /// Those after the opening.
    pub moves: Vec<ReviewedMove>,
    /// Black's expected score once the opening was down.
    pub opening_score: f64,
    /// The index in `moves` of the one that lost the game.
    pub turning_point: Option<usize>,
}

impl Judge {
    /// `None` if it is halted. The record's moves must be legal.
    pub fn review(
        &mut self,
        rules: Rules,
        record: GameRecord,
        outcome: Option<Outcome>,
    ) -> Option<GameReview> {
        let mut position = Position::new(rules);
        crate::formats::replay(&record.moves, &mut position).expect("the game has been refereed");
        // From the end, where proofs are quick, and each shortens the next.
        self.begin(rules);
        let (mut score, mut moves) = (self.assess(&position)?.score, Vec::new());
        let last_score = score;
        while position.moves().len() > record.opening_plies {
            let (played, after) = (position.undo()?, 1.0 - score);
            let found = self.assess_move(&position, played, after)?;
            let mark = found.best.and(Mark::of(found.score, after));
            let (ply, before, better) = (position.moves().len() + 1, found.score, mark.and(found.best));
            moves.push(ReviewedMove { ply, before, after, better, mark, is_proved: found.is_proved });
            score = before;
        }
        moves.reverse();
        let for_side = |side, plies, score: f64| if side == Side::after(plies) { score } else { 1.0 - score };
        let loser = outcome.and_then(Outcome::winner).map(|winner| !winner);
        // A forfeit in a position that was not lost has no turning point.
        let outplayed = loser.filter(|&loser| for_side(loser, record.moves.len(), last_score) <= LOST);
        let turning_point = outplayed.and_then(|loser| mark_turning_point(&mut moves, loser));
        let opening_score = for_side(Side::Black, record.opening_plies, score);
        Some(GameReview { file: String::new(), rules, record, outcome, moves, opening_score, turning_point })
    }
}

/// The loser's largest drop since it last stood level, which is marked even if no better move was found.
fn mark_turning_point(moves: &mut [ReviewedMove], loser: Side) -> Option<usize> {
    let own = || (0..moves.len()).filter(|&index| moves[index].side() == loser);
    let level = own().rfind(|&index| moves[index].before >= LEVEL).unwrap_or(0);
    let drop = |index: usize| moves[index].before - moves[index].after;
    let candidates = own().filter(|&index| index >= level && moves[index].before > LOST && drop(index) > 0.0);
    let index = candidates.max_by(|&one, &other| drop(one).total_cmp(&drop(other)))?;
    let turn = &mut moves[index];
    turn.mark = Mark::of(turn.before, turn.after).or(Some(Mark::Inaccuracy));
    Some(index)
}

impl GameReview {
    /// Whether `side` lost a game that was lost already when the opening ended.
    pub fn is_lost_from_opening(&self, side: Side) -> bool {
        let score = if side == Side::Black { self.opening_score } else { 1.0 - self.opening_score };
        self.outcome.and_then(Outcome::winner) == Some(!side) && score <= LOST
    }

    pub fn mover(&self, reviewed: &ReviewedMove) -> &str {
        self.record.names()[reviewed.side().index()]
    }
}

/// One agent's reviewed games on one board.
#[derive(Clone, Copy, Default)]
pub(crate) struct AgentReview {
    pub games: u64,
    pub moves: u64,
    /// By [`Mark`].
    pub marks: [u64; 3],
    pub losses: u64,
    pub lost_from_opening: u64,
    /// The other losses that have a turning point.
    pub lost_by_a_move: u64,
}

pub(crate) struct Review {
    pub games: Vec<GameReview>,
    /// The one agent whose moves are wanted.
    pub agent: Option<String>,
    /// `expert`'s for each position.
    pub nodes: u64,
}

impl Review {
    pub fn concerns(&self, agent: &str) -> bool {
        self.agent.as_deref().is_none_or(|wanted| wanted == agent)
    }

    /// By board and name.
    pub fn agents(&self) -> BTreeMap<(Rules, &str), AgentReview> {
        let mut agents = BTreeMap::<_, AgentReview>::new();
        for game in &self.games {
            for (side, name) in
                Side::BOTH.into_iter().zip(game.record.names()).filter(|(_, name)| self.concerns(name))
            {
                let agent = agents.entry((game.rules, name)).or_default();
                agent.games += 1;
                for reviewed in game.moves.iter().filter(|reviewed| reviewed.side() == side) {
                    agent.moves += 1;
                    reviewed.mark.into_iter().for_each(|mark| agent.marks[mark as usize] += 1);
                }
                if game.outcome.and_then(Outcome::winner) == Some(!side) {
                    let is_early = game.is_lost_from_opening(side);
                    agent.losses += 1;
                    agent.lost_from_opening += u64::from(is_early);
                    agent.lost_by_a_move += u64::from(!is_early && game.turning_point.is_some());
                }
            }
        }
        agents
    }
}
