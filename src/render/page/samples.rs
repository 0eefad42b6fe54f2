//! A board's sample games, for the viewer.

use std::collections::{BTreeMap, HashMap};

use maud::Markup;

use super::viewer::{GameResult, Graph, ShownGame, Viewer, point};
use crate::arena::standings::{BoardStandings, Extreme, SampleGame, Tally};
use crate::game::notation::parse_cells;
use crate::game::{Reason, Rules, Side};
use crate::sorting::Order;
use crate::units::grouped;

/// The viewers of one page cover so many pairings in all, since they count each one's results.
const MOST_PAIRINGS: usize = 5000;

struct Candidate<'a> {
    result: GameResult,
    sample: &'a SampleGame,
    why: String,
}

/// `None` if the moves are unknown. It is one of so many `viewers` on its page.
pub(super) fn viewer_of_samples(board: &BoardStandings, viewers: usize) -> Option<Markup> {
    let rules = board.rules?;
    let names = Vec::from_iter(board.ranking.iter().map(|standing| standing.name.as_str()));
    let ranks = HashMap::<_, _>::from_iter(names.iter().copied().zip(0..));
    let seated = board
        .matchups
        .iter()
        .map(|matchup| (matchup.agents.each_ref().map(|name| ranks[name.as_str()]), &matchup.tally));
    let mut pairings = Vec::from_iter(seated);
    pairings.order_by_key(|&([one, other], _): &([usize; 2], _)| (one.min(other), one.max(other)));
    pairings.truncate(MOST_PAIRINGS.div_ceil(viewers));

    let candidates = Vec::from_iter(pairings.iter().flat_map(|&(seats, tally)| candidates(seats, tally)));
    candidates.first()?;
    let mut totals = BTreeMap::new();
    for &(seats, tally) in &pairings {
        for black_seat in 0..2 {
            let black = tally.by_colour[black_seat].for_seat(black_seat);
            let players = [seats[black_seat], seats[1 - black_seat]];
            let counts = [(Some(0), black.wins), (Some(1), black.losses), (None, black.draws)];
            totals.extend(counts.map(|(winner, games)| (GameResult { players, winner }, games)));
        }
    }
    let results = Vec::from_iter(candidates.iter().map(|candidate| candidate.result));
    let mut viewer =
        Viewer::new(&names, &results, Some(totals), viewers, |index| show(&candidates[index], rules, &names));
    viewer.is_partial = pairings.len() < board.matchups.len();
    let scope = if viewer.is_partial {
        format!(
            "The page has room for the first {} of {} pairings. ",
            grouped(pairings.len() as u64),
            grouped(board.matchups.len() as u64)
        )
    } else {
        String::new()
    };
    Some(viewer.of_games(
        rules,
        &format!("{scope}A run has every game in games.csv, and kinarow review shows more of them."),
    ))
}

/// A pairing's samples, with any upset first, and then from the quickest. `seats` are its agents' ranks.
fn candidates(seats: [usize; 2], tally: &Tally) -> Vec<Candidate<'_>> {
    let samples = &tally.samples;
    let knows_extremes = !samples.has_gaps && tally.plies().is_some();
    let candidate = |(index, sample): (usize, &'_ SampleGame)| {
        let (black_seat, winner, is_forfeit) = sample.ending();
        let count = |ending| samples.games.iter().filter(|other| other.ending() == ending).count();
        let extreme = samples.extreme(index).filter(|_| knows_extremes && count(sample.ending()) > 1);
        let forfeits = if count((black_seat, winner, true)) > 0 { " won by a line" } else { "" };
        let why = match extreme {
            _ if sample.summary.outcome.reason() == Reason::Forbidden => "by a foul".to_owned(),
            _ if is_forfeit => "by forfeit".to_owned(),
            Some(Extreme::Quickest) => format!("the quickest{forfeits}"),
            Some(Extreme::Longest) => format!("the longest{forfeits}"),
            None => String::new(),
        };
        let players = [0, 1].map(|side| seats[(black_seat ^ side) % 2]);
        Candidate {
            result: GameResult { players, winner: winner.map(Side::index) },
            sample: &samples.games[index],
            why,
        }
    };
    let mut candidates = Vec::from_iter(samples.games.iter().enumerate().map(candidate));
    candidates.order_by_key(|Candidate { result, sample, .. }| {
        (std::cmp::Reverse(result.winner.map(|side| result.players[side])), sample.summary.plies)
    });
    candidates
}

fn show(Candidate { result, sample, why }: &Candidate<'_>, rules: Rules, names: &[&str]) -> ShownGame {
    let SampleGame { game, summary, annotations, .. } = sample;
    let mut moves = Vec::new();
    parse_cells(&sample.moves, &mut moves).unwrap_or_else(|_| moves.clear());
    let opinions = |side: Side| {
        let own = annotations.iter().filter(|said| Side::after(said.ply + 1) == side);
        let points = Vec::from_iter(own.filter_map(|said| Some(point(said.ply, side, said.score?))));
        (!points.is_empty()).then(|| Graph { by: names[result.players[side.index()]].to_owned(), points })
    };
    ShownGame {
        number: *game,
        opening: summary.opening_plies.into(),
        why: why.clone(),
        graphs: Side::BOTH.into_iter().filter_map(opinions).collect(),
        ..ShownGame::new(rules, result.players, &moves, Some(summary.outcome), annotations)
    }
}
