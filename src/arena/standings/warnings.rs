//! What could mislead a reader of the results.

use std::collections::HashMap;

use super::verdict::is_often_late;
use super::{BoardStandings, Matchup, Standings};
use crate::arena::openings::{has_even_openings, varied_openings};
use crate::arena::referee::Timing;
use crate::game::{Reason, Rules};
use crate::units::{counted, duration, grouped};

/// A board names this many repetitive pairings, and counts the rest.
const MOST_NAMED: usize = 5;

/// Gives a board's warnings of one kind.
type Check = fn(&BoardStandings) -> Vec<Wording>;

const CHECKS: [(&str, Check); 5] = [
    ("a few games were only repeated", repeats),
    ("the start decides most games", decisive_openings),
    ("most games were cut off", cut_off),
    ("games were forfeited", faults),
    ("moves were late", late_moves),
];

/// How much a warning tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Disclosure {
    Full,
    /// Without what a failing agent said, which may be a traceback, and is not for a page that is sent on.
    Public,
}

#[derive(Debug)]
struct Wording {
    text: String,
    /// What a failing agent said, to follow the text.
    quote: String,
}

impl From<String> for Wording {
    fn from(text: String) -> Self {
        Self { text, quote: String::new() }
    }
}

/// One reason to be wary of one board's results.
#[derive(Debug)]
pub(crate) struct Warning {
    /// An index into the boards.
    pub board: usize,
    /// In a few words, the same for all of its kind.
    pub gist: &'static str,
    wording: Wording,
}

impl Standings {
    pub fn warnings(&self) -> &[Warning] {
        let of_board = |board: usize| {
            CHECKS.into_iter().flat_map(move |(gist, check)| {
                check(&self.boards[board]).into_iter().map(move |wording| Warning { board, gist, wording })
            })
        };
        self.warnings.get_or_init(|| (0..self.boards.len()).flat_map(of_board).collect())
    }

    pub fn warning_texts(&self, disclosure: Disclosure) -> Vec<String> {
        let partial = "these results are partial: some of the experiment's games are missing";
        // A warning that holds word for word on several boards is given once.
        let mut order = Vec::new();
        let mut boards = HashMap::<String, Vec<String>>::new();
        for Warning { board, wording, .. } in self.warnings() {
            let quote = if disclosure == Disclosure::Full { wording.quote.as_str() } else { "" };
            let warning = format!("{}{quote}", wording.text);
            order.extend((!boards.contains_key(&warning)).then(|| warning.clone()));
            boards
                .entry(warning)
                .or_default()
                .extend(self.boards[*board].rules.map(|rules| rules.to_string()));
        }
        let placed = |warning: String| match &boards[&warning][..] {
            [] => warning,
            [first, others @ ..] if others.len() >= MOST_NAMED => {
                format!("on {first} and {} other boards, {warning}", others.len())
            }
            boards => format!("on {}, {warning}", boards.join(" and ")),
        };
        self.partial.then(|| partial.to_owned()).into_iter().chain(order.into_iter().map(placed)).collect()
    }
}

fn repeats(board: &BoardStandings) -> Vec<Wording> {
    let mut repetitive = board.matchups.iter().filter(|matchup| matchup.is_repetitive());
    let mut advice = None;
    let named = repetitive.by_ref().take(MOST_NAMED).map(|matchup| {
        let [first, second] = &matchup.agents;
        let tally = &matchup.tally;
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
    warnings.into_iter().map(Wording::from).collect()
}

/// Whether the same colour won both games of nearly every pair. Between equals it would be half.
fn decisive_openings(board: &BoardStandings) -> Vec<Wording> {
    const FEWEST_PAIRS: u64 = 20;
    let share = |matchup: &Matchup| {
        let pairs = matchup.tally.pairs.iter().sum::<u64>();
        let split = matchup.tally.split_pairs();
        (pairs >= FEWEST_PAIRS && !matchup.is_repetitive() && 5 * split > 4 * pairs)
            .then(|| split as f64 / pairs as f64)
    };
    let decided: Vec<_> =
        board.matchups.iter().filter_map(|matchup| Some((matchup, share(matchup)?))).collect();
    let Some(&(matchup, share)) = decided.first().filter(|_| !board.is_self_play()) else {
        return Vec::new();
    };
    let [first, second] = &matchup.agents;
    let in_use = matchup.openings.as_deref().unwrap_or_default();
    let others = (decided.len() > 1)
        .then(|| format!(" (and of {})", counted(decided.len() as u64 - 1, "more pairing")));
    let are_even = in_use == "auto" || in_use.starts_with("balanced");
    let advice = if !are_even && board.rules.is_some_and(has_even_openings) {
        "use ⟨openings=auto⟩"
    } else {
        "use a board that is harder to win on, such as one with a larger k"
    };
    vec![format!(
        "one colour won both games in {:.0}% of the pairs of {first} and {second}{}, so the start decides most games and hides any lead: {advice}",
        100.0 * share,
        others.unwrap_or_default()
    ).into()]
}

fn cut_off(board: &BoardStandings) -> Vec<Wording> {
    let cut = board.endings(Reason::MaxPlies);
    let games = board.games();
    Vec::from_iter((2 * cut > games).then(|| {
        format!(
            "⟨max_plies⟩ cut off {} of {}, which count as draws and hide any lead: raise it",
            grouped(cut),
            counted(games, "game")
        )
        .into()
    }))
}

fn late_moves(board: &BoardStandings) -> Vec<Wording> {
    let of_agent = board.ranking.iter().filter_map(|standing| {
        let Timing { moves, late_moves, most_late_nanos, .. } = standing.timing();
        is_often_late(late_moves, moves).then(|| {
            format!(
                "{} passed its time limit in {} of {}, by up to {}, so no lead of its counts as strength: give every agent more time",
                standing.name,
                grouped(late_moves),
                counted(moves, "move"),
                duration(most_late_nanos as f64 / 1e9)
            ).into()
        })
    });
    of_agent.collect()
}

/// How to get different games on this board, from the openings `in_use`.
pub(crate) fn advice_on_repeats(rules: Option<Rules>, in_use: Option<&str>) -> String {
    match rules.map(|rules| varied_openings(rules, in_use.unwrap_or_default())) {
        Some(Some(openings)) => format!("vary the games with ⟨openings={openings}⟩"),
        Some(None) => "this board has too few openings to vary them, so use a larger board or k".to_owned(),
        None => "vary the games' openings".to_owned(),
    }
}

fn faults(board: &BoardStandings) -> Vec<Wording> {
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
        (total > 0).then(|| Wording {
            text: format!("{} forfeited {lost} ({})", standing.name, reasons.join(", ")),
            quote: first.unwrap_or_default(),
        })
    });
    of_agent.collect()
}
