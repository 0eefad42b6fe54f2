//! What could mislead a reader of the results.

use std::collections::HashMap;

use super::{BoardStandings, Matchup, Standings};
use crate::board::{Reason, Rules};
use crate::openings::{balanced_openings, varied_openings};
use crate::referee::Timing;
use crate::units::{counted, duration, grouped};

/// A board names this many repetitive pairings, and counts the rest.
const MOST_NAMED: usize = 5;

/// Gives a board's warnings of one kind.
type Check = fn(&BoardStandings) -> Vec<String>;

const CHECKS: [(&str, Check); 6] = [
    ("a few games were only repeated", repeats),
    ("the book ran out", reused_book),
    ("the start decides most games", decisive_openings),
    ("most games were cut off", cut_off),
    ("games were forfeited", faults),
    ("moves were late", late_moves),
];

/// One reason to be wary of one board's results.
#[derive(Debug)]
pub(crate) struct Doubt {
    /// An index into the boards.
    pub board: usize,
    /// In a few words, the same for all of its kind.
    pub gist: &'static str,
    warning: String,
}

impl Standings {
    pub fn doubts(&self) -> &[Doubt] {
        let of_board = |board: usize| {
            CHECKS.into_iter().flat_map(move |(gist, check)| {
                check(&self.boards[board]).into_iter().map(move |warning| Doubt { board, gist, warning })
            })
        };
        self.doubts.get_or_init(|| (0..self.boards.len()).flat_map(of_board).collect())
    }

    pub fn warnings(&self) -> Vec<String> {
        let partial = "these results are partial: some of the experiment's games are missing";
        // A warning that holds word for word on several boards is given once.
        let (mut order, mut boards) = (Vec::new(), HashMap::<&str, Vec<String>>::new());
        for Doubt { board, warning, .. } in self.doubts() {
            order.extend((!boards.contains_key(&warning[..])).then_some(&warning[..]));
            boards
                .entry(warning)
                .or_default()
                .extend(self.boards[*board].rules.map(|rules| rules.to_string()));
        }
        let placed = |warning: &str| match &boards[warning][..] {
            [] => warning.to_owned(),
            [first, others @ ..] if others.len() >= MOST_NAMED => {
                format!("on {first} and {} other boards, {warning}", others.len())
            }
            boards => format!("on {}, {warning}", boards.join(" and ")),
        };
        self.partial.then(|| partial.to_owned()).into_iter().chain(order.into_iter().map(placed)).collect()
    }
}

fn repeats(board: &BoardStandings) -> Vec<String> {
    let mut repetitive = board.matchups.iter().filter(|matchup| matchup.is_repetitive());
    let mut advice = None;
    let named = repetitive.by_ref().take(MOST_NAMED).map(|matchup| {
        let ([first, second], tally) = (&matchup.agents, &matchup.tally);
        format!(
            "{first} and {second} repeated {} over {}, so their interval rests on {}: {}",
            counted(tally.distinct.count(), "distinct game"),
            counted(tally.wdl().games(), "game"),
            counted(matchup.distinct_pairs(), "pair"),
            advice.get_or_insert_with(|| advice_on_repeats(board.rules, matchup.openings.as_deref())),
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
             for narrower ones use a larger book{}",
            counted(openings, "cluster"),
            or_generated(board.rules)
        )
    }))
}

/// Whether the same colour won both games of nearly every pair. Between equals it would be half.
fn decisive_openings(board: &BoardStandings) -> Vec<String> {
    const FEWEST_PAIRS: u64 = 20;
    let share = |matchup: &Matchup| {
        let (pairs, split) = (matchup.tally.pairs.iter().sum::<u64>(), matchup.tally.split_pairs());
        (pairs >= FEWEST_PAIRS && !matchup.is_repetitive() && 5 * split > 4 * pairs)
            .then(|| split as f64 / pairs as f64)
    };
    let decided: Vec<_> =
        board.matchups.iter().filter_map(|matchup| Some((matchup, share(matchup)?))).collect();
    let Some(&(matchup, share)) = decided.first().filter(|_| !board.is_self_play()) else {
        return Vec::new();
    };
    let ([first, second], in_use) = (&matchup.agents, matchup.openings.as_deref().unwrap_or_default());
    let others = (decided.len() > 1)
        .then(|| format!(" (and of {})", counted(decided.len() as u64 - 1, "more pairing")));
    let advice = match board.rules.filter(|_| !in_use.starts_with("balanced")).and_then(balanced_openings) {
        Some(openings) => format!("use --openings {openings}"),
        None => "use a board that is harder to win on, such as one with a larger k".to_owned(),
    };
    vec![format!(
        "one colour won both games in {:.0}% of the pairs of {first} and {second}{}, so the start decides most games and hides any lead: {advice}",
        100.0 * share,
        others.unwrap_or_default()
    )]
}

fn cut_off(board: &BoardStandings) -> Vec<String> {
    let (cut, games) = (board.endings(Reason::MaxPlies), board.games());
    Vec::from_iter((2 * cut > games).then(|| {
        format!(
            "--max-plies cut off {} of {}, which count as draws and hide any lead: raise it",
            grouped(cut),
            counted(games, "game")
        )
    }))
}

/// A stray late move is the machine's doing, so it takes one in fifty.
fn late_moves(board: &BoardStandings) -> Vec<String> {
    let of_agent = board.ranking.iter().filter_map(|standing| {
        let Timing { moves, late_moves, most_late_nanos, .. } = standing.timing();
        (late_moves > moves / 50).then(|| {
            format!(
                "{} passed its time limit in {} of {}, by up to {}, and was let off: lower --time-margin to have such moves forfeit, or give every agent more time",
                standing.name,
                grouped(late_moves),
                counted(moves, "move"),
                duration(most_late_nanos as f64 / 1e9)
            )
        })
    });
    of_agent.collect()
}

/// How to get different games on this board, from the openings `in_use`.
pub(crate) fn advice_on_repeats(rules: Option<Rules>, in_use: Option<&str>) -> String {
    match rules.map(|rules| varied_openings(rules, in_use.unwrap_or_default())) {
        Some(Some(openings)) => format!("vary the games with --openings {openings}"),
        Some(None) => "this board has too few openings to vary them, so use a larger board or k".to_owned(),
        None => "vary the games' openings".to_owned(),
    }
}

/// An alternative to a larger book, if the board has one.
pub(crate) fn or_generated(rules: Option<Rules>) -> String {
    let openings = rules.and_then(|rules| varied_openings(rules, ""));
    openings.map(|openings| format!(", or --openings {openings}")).unwrap_or_default()
}

fn faults(board: &BoardStandings) -> Vec<String> {
    let of_agent = board.ranking.iter().filter_map(|standing| {
        let counts = Reason::ALL
            .into_iter()
            .filter(|reason| reason.is_fault())
            .map(|reason| (reason, standing.losses(reason)));
        let counts: Vec<(Reason, u64)> = counts.filter(|&(_, games)| games > 0).collect();
        let total = standing.forfeits();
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
