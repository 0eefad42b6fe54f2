//! Whether one agent is stronger than another: the one rule behind every verdict.
//!
//! Two agents that met are compared by their own games, whoever else played. Their ratings stand in only if they
//! never met. Holm's method then allows for the number of boards on which they are compared.

use std::sync::Arc;

use super::{BoardStandings, Matchup, Wdl};
use crate::arena::stats::{Elo, find_cycle, holm};

/// How one agent stands against another on one board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Finding {
    Ahead,
    Behind,
    Unclear,
    AllDrawn,
    CutOff,
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    /// An index into the boards.
    pub board: usize,
    /// `None` if they are compared only through other agents.
    pub matchup: Option<Arc<Matchup>>,
    /// With its 95% interval on this board alone.
    pub lead: Elo,
    pub finding: Finding,
}

impl Comparison {
    pub fn is_sure(&self) -> bool {
        matches!(self.finding, Finding::Ahead | Finding::Behind)
    }
}

/// `agent` against `other`, on each board where they met or are neighbours in the standings.
pub(super) fn compare(boards: &[BoardStandings], agent: &str, other: &str) -> Vec<Comparison> {
    let compared =
        boards.iter().enumerate().filter_map(|(index, board)| on_board(index, board, agent, other));
    let (mut comparisons, p_values): (Vec<Comparison>, Vec<f64>) = compared.unzip();
    if comparisons.len() > 1 {
        for (comparison, is_significant) in comparisons.iter_mut().zip(holm(&p_values)) {
            if comparison.is_sure() && !is_significant {
                comparison.finding = Finding::Unclear;
            }
        }
    }
    comparisons
}

/// The comparison as if there were no other board, and the chance of so large a lead between equals.
fn on_board(index: usize, board: &BoardStandings, agent: &str, other: &str) -> Option<(Comparison, f64)> {
    let matchup = board.standing(agent)?.matchups.iter().find(|matchup| matchup.opponent(agent) == other);
    let (lead, p_value) = match matchup.map(|matchup| matchup.estimate(agent)) {
        Some(estimate) => (Elo::of_score(estimate), estimate.p_value()),
        None => rated_lead(board, agent, other).map(|lead| (lead, lead.p_value()))?,
    };
    let finding = match matchup.map(|matchup| matchup.tally.wdl()) {
        _ if board.is_all_cut_off() => Finding::CutOff,
        _ if lead.low.is_some_and(|low| low > 0.0) => Finding::Ahead,
        _ if lead.high.is_some_and(|high| high < 0.0) => Finding::Behind,
        Some(Wdl { wins: 0, losses: 0, .. }) => Finding::AllDrawn,
        _ => Finding::Unclear,
    };
    Some((Comparison { board: index, matchup: matchup.cloned(), lead, finding }, p_value))
}

/// The gap between two neighbours' ratings, unless anchors fixed it.
fn rated_lead(board: &BoardStandings, agent: &str, other: &str) -> Option<Elo> {
    let lead = board.ranking.array_windows().find_map(|[upper, lower]| match [&*upper.name, &*lower.name] {
        names if names == [agent, other] => upper.rating.lead,
        names if names == [other, agent] => upper.rating.lead.map(Elo::reversed),
        _ => None,
    });
    lead.filter(|lead| lead.low.is_none() || lead.low != lead.high)
}

/// A cycle of wins that are each significant by Holm's method over every pairing. Where there is a true order, a cycle
/// needs a false win, so at most 5% of such runs are said to have one.
pub(super) fn cycle(boards: &[BoardStandings]) -> Option<(usize, Vec<&str>)> {
    let estimate = |matchup: &Matchup| matchup.estimate(&matchup.agents[0]);
    let matchups = boards.iter().flat_map(|board| &board.matchups);
    let mut are_sure = holm(&Vec::from_iter(matchups.map(|matchup| estimate(matchup).p_value()))).into_iter();
    boards.iter().enumerate().find_map(|(index, board)| {
        let mut beaten = vec![Vec::new(); board.ranking.len()];
        for (matchup, ranks) in board.by_rank().filter(|_| are_sure.next() == Some(true)) {
            let winner = usize::from(estimate(matchup).score < 0.5);
            beaten[ranks[winner]].push(ranks[1 - winner]);
        }
        Some((index, find_cycle(&beaten)?.into_iter().map(|rank| &*board.ranking[rank].name).collect()))
    })
}

/// What keeps a lead from showing that the leader is the stronger.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reservations {
    /// The loser's results, and how many of its losses were forfeits.
    pub loser: Wdl,
    pub forfeits: u64,
    /// The leader's timed moves, and how many of them passed their limit.
    pub moves: u64,
    pub late_moves: u64,
}

impl Reservations {
    pub fn about<'a>(leader: &str, matchups: impl IntoIterator<Item = &'a Matchup>) -> Self {
        matchups.into_iter().fold(Self::default(), |sum, matchup| {
            let seat = matchup.seat(leader);
            let timing = matchup.tally.timings[seat];
            Self {
                loser: sum.loser + matchup.wdl(leader).reversed(),
                forfeits: sum.forfeits + matchup.tally.forfeits(1 - seat),
                moves: sum.moves + timing.moves,
                late_moves: sum.late_moves + timing.late_moves,
            }
        })
    }

    pub fn is_often_late(self) -> bool {
        is_often_late(self.late_moves, self.moves)
    }

    /// Whether the leader only outscored the loser: it was often late, or forfeits make a fifth of its margin.
    pub fn spoil_the_verdict(self) -> bool {
        let margin = self.loser.losses.saturating_sub(self.loser.wins);
        self.is_often_late() || (self.forfeits > 0 && 5 * self.forfeits >= margin)
    }
}

/// A stray late move is the machine's doing, so it takes one in fifty.
pub(super) fn is_often_late(late_moves: u64, moves: u64) -> bool {
    late_moves > moves / 50
}
