//! What could mislead a reader of the results.

use super::{BoardStandings, Standings};
use crate::board::Reason;
use crate::units::counted;

/// A board names this many repetitive pairings, and counts the rest.
const MOST_NAMED: usize = 5;

impl Standings {
    pub fn warnings(&self) -> Vec<String> {
        let partial = "these results are partial: some of the experiment's games are missing";
        let of_board = |board: &BoardStandings| {
            let place = board.rules.map(|rules| format!("on {rules}, ")).unwrap_or_default();
            let warnings = [repeats(board), reused_book(board), faults(board)].concat();
            warnings.into_iter().map(move |warning| format!("{place}{warning}"))
        };
        let of_boards = self.boards.iter().flat_map(of_board);
        self.partial.then(|| partial.to_owned()).into_iter().chain(of_boards).collect()
    }
}

fn repeats(board: &BoardStandings) -> Vec<String> {
    let mut repetitive = board.matchups.iter().filter(|matchup| matchup.is_repetitive());
    let plies = if board.rules.is_some_and(|rules| rules.k() < 5) { "random:2" } else { "balanced:4" };
    let named = repetitive.by_ref().take(MOST_NAMED).map(|matchup| {
        let ([first, second], tally) = (&matchup.agents, &matchup.tally);
        format!(
            "{first} and {second} repeated {} over {}, so their interval rests on {}: vary the games with --openings {plies}",
            counted(tally.distinct.count(), "distinct game"),
            counted(tally.wdl().games(), "game"),
            counted(matchup.distinct_pairs(), "pair"),
        )
    });
    let mut warnings: Vec<String> = named.collect();
    let more = repetitive.count() as u64;
    warnings.extend(
        (more > 0).then(|| format!("{} only repeated a few games too", counted(more, "more pairing"))),
    );
    warnings
}

fn reused_book(board: &BoardStandings) -> Vec<String> {
    let reused = board.matchups.iter().filter(|matchup| matchup.reuses_book());
    let openings = reused.map(|matchup| matchup.tally.clusters.len() as u64).max();
    Vec::from_iter(openings.map(|openings| {
        format!(
            "the book ran out and its openings were dealt again, so intervals rest on {} of games: \
             for narrower ones use a larger book, or --openings balanced:4",
            counted(openings, "cluster")
        )
    }))
}

fn faults(board: &BoardStandings) -> Vec<String> {
    let of_agent = board.ranking.iter().filter_map(|standing| {
        let counts = Reason::ALL
            .into_iter()
            .filter(|reason| reason.is_fault())
            .map(|reason| (reason, standing.losses(reason)));
        let counts: Vec<(Reason, u64)> = counts.filter(|&(_, games)| games > 0).collect();
        let total: u64 = counts.iter().map(|(_, games)| games).sum();
        let reasons: Vec<String> = counts.iter().map(|(reason, games)| format!("{reason} {games}")).collect();
        let first = standing.matchups.iter().find_map(|matchup| {
            let fault = matchup.tally.first_faults[matchup.seat(&standing.name)].as_ref()?;
            Some(format!("; against {} in {fault}", matchup.opponent(&standing.name)))
        });
        let lost = counted(total, "game");
        (total > 0).then(|| {
            format!(
                "{} forfeited {lost} ({}){}",
                standing.name,
                reasons.join(", "),
                first.unwrap_or_default()
            )
        })
    });
    of_agent.collect()
}
