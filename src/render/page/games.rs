//! Games as data, which the page's script builds a viewer around.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::arena::standings::{BoardStandings, Extreme, SampleGame};
use crate::game::{Outcome, Rules, Side};
use crate::records::{Annotation, describe};

/// What the viewer needs of any game. `players` are indices into the names, black's first.
pub(crate) fn game(
    number: u64,
    players: [usize; 2],
    moves: &str,
    opening: usize,
    outcome: Option<Outcome>,
    said: &[Annotation],
) -> Value {
    json!({
        "number": number,
        "players": players,
        "moves": moves,
        "opening": opening,
        "winner": outcome.and_then(Outcome::winner).map(Side::index),
        "ending": outcome.map_or("unfinished".to_owned(), describe),
        "said": said.iter().map(|said| (said.ply.to_string(), said.to_string())).collect::<Value>(),
    })
}

pub(crate) fn viewer(rules: Rules, names: &[&str], games: Vec<Value>, agent: Option<usize>) -> String {
    json!({ "rows": rules.rows(), "cols": rules.cols(), "drops": rules.drops(), "names": names, "agent": agent, "games": games }).to_string()
}

/// A point of a graph: the ply, and black's expected score in percent, given that of `side`.
pub(crate) fn point(ply: usize, side: Side, score: f64) -> [usize; 2] {
    [ply, (100.0 * if side == Side::Black { score } else { 1.0 - score }).round() as usize]
}

/// Up to `each` of every pairing's telling games, with the names in the order of the standings.
pub(crate) fn samples(board: &BoardStandings, each: usize) -> Option<String> {
    let names = Vec::from_iter(board.ranking.iter().map(|standing| standing.name.as_str()));
    let mut games = Vec::new();
    for matchup in board.matchups.iter().filter(|_| each > 0) {
        let samples = &matchup.tally.samples;
        let ranks = matchup.agents.each_ref().map(|own| names.iter().position(|name| name == own));
        let players =
            |sample: &SampleGame| [0, 1].map(|side| ranks[(sample.black_seat ^ side) % 2].unwrap_or(0));
        let extremes = samples
            .0
            .iter()
            .enumerate()
            .filter_map(|(index, sample)| Some((sample, samples.extreme(index)?)));
        let mut extremes = Vec::from_iter(extremes);
        let mut winners = BTreeSet::new();
        // An upset comes first, and each kind of result once before any comes again.
        let winner =
            |sample: &SampleGame| sample.summary.outcome.winner().map(|side| players(sample)[side.index()]);
        extremes.sort_by_key(|&(sample, extreme)| {
            (extreme, std::cmp::Reverse(winner(sample)), sample.summary.plies)
        });
        let mut extremes =
            Vec::from_iter(extremes.into_iter().map(|entry| (!winners.insert(winner(entry.0)), entry)));
        extremes.sort_by_key(|&(is_again, _)| is_again);
        for (_, (sample @ SampleGame { summary, annotations, .. }, extreme)) in
            extremes.into_iter().take(each)
        {
            let opening = summary.opening_plies.into();
            let mut game = game(
                sample.game,
                players(sample),
                &sample.moves,
                opening,
                Some(summary.outcome),
                annotations,
            );
            game["why"] = if extreme == Extreme::Quickest { "the quickest" } else { "the longest" }.into();
            let opinions = |side: Side| {
                let own = annotations.iter().filter(|said| Side::after(said.ply + 1) == side);
                let points = Vec::from_iter(own.filter_map(|said| Some(point(said.ply, side, said.score?))));
                (!points.is_empty()).then(|| json!({ "by": names[players(sample)[side.index()]], "side": side.name(), "points": points }))
            };
            game["graphs"] = Side::BOTH.into_iter().filter_map(opinions).collect();
            games.push(game);
        }
    }
    Some(viewer(board.rules.filter(|_| !games.is_empty())?, &names, games, None))
}
