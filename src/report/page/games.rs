//! Games as data, which the page's script builds a viewer around.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::board::{Outcome, Rules, Side};
use crate::formats::{Annotation, describe, spaced};
use crate::review::{Cause, GameReview, Review, ReviewedMove};
use crate::standings::{BoardStandings, Extreme, SampleGame};

/// What the viewer needs of any game. `players` are indices into the names, black's first.
fn game(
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

fn viewer(rules: Rules, names: &[&str], games: Vec<Value>, agent: Option<usize>) -> String {
    json!({ "rows": rules.rows(), "cols": rules.cols(), "drops": rules.drops(), "names": names, "agent": agent, "games": games }).to_string()
}

/// A point of a graph: the ply, and black's expected score in percent, given that of `side`.
fn point(ply: usize, side: Side, score: f64) -> [usize; 2] {
    [ply, (100.0 * if side == Side::Black { score } else { 1.0 - score }).round() as usize]
}

/// Up to `each` of every pairing's telling games, with the names in the order of the standings.
pub(super) fn samples(board: &BoardStandings, each: usize) -> Option<String> {
    let (names, mut games) =
        (Vec::from_iter(board.ranking.iter().map(|standing| standing.name.as_str())), Vec::new());
    for matchup in board.matchups.iter().filter(|_| each > 0) {
        let (samples, ranks) = (
            &matchup.tally.samples,
            matchup.agents.each_ref().map(|own| names.iter().position(|name| name == own)),
        );
        let players =
            |sample: &SampleGame| [0, 1].map(|side| ranks[(sample.black_seat ^ side) % 2].unwrap_or(0));
        let extremes = samples
            .0
            .iter()
            .enumerate()
            .filter_map(|(index, sample)| Some((sample, samples.extreme(index)?)));
        let (mut extremes, mut winners) = (Vec::from_iter(extremes), BTreeSet::new());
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

/// Up to `most` of one board's games, those with a turning point first.
pub(super) fn reviewed(review: &Review, games: &[&GameReview], most: usize) -> String {
    let (names, mut shown) = (
        Vec::from_iter(BTreeSet::from_iter(games.iter().flat_map(|game| game.record.names()))),
        games.to_vec(),
    );
    let number = |name: &str| names.partition_point(|other| *other < name);
    shown.sort_by_key(|game| {
        !game.turning_point().is_some_and(|index| review.concerns(game.mover(&game.moves[index])))
    });
    let data = |reviewed: &&GameReview| {
        let GameReview { record, moves, .. } = reviewed;
        let (players, opening) = (record.names().map(number), record.opening_plies);
        let mut game = game(
            record.number.unwrap_or(0),
            players,
            &spaced(&record.moves),
            opening,
            reviewed.outcome,
            &record.annotations,
        );
        let scores = moves.iter().map(|one| point(one.ply, one.side(), one.after));
        let points =
            Vec::from_iter([point(opening, Side::Black, reviewed.opening_score)].into_iter().chain(scores));
        game["graphs"] = json!([{ "by": "the review", "side": "judge", "points": points }]);
        game["marks"] = moves.iter().filter_map(|one| Some((one.ply.to_string(), mark(one)?))).collect();
        game["turn"] = reviewed.turning_point().map(|index| moves[index].ply).into();
        game["why"] = (reviewed.cause == Some(Cause::Opening)).then_some("lost from the opening").into();
        game
    };
    viewer(
        games[0].rules,
        &names,
        shown.iter().take(most).map(data).collect(),
        names.iter().position(|name| Some(*name) == review.agent.as_deref()),
    )
}

fn mark(ReviewedMove { before, after, better, mark, is_proved, .. }: &ReviewedMove) -> Option<Value> {
    let (name, judge) = (mark.as_ref()?.name(), if *is_proved { "proved" } else { "in expert's opinion" });
    let advice = better.map_or("No better move was found".to_owned(), |cell| format!("Better was {cell}"));
    let text = format!(
        "{name}, {judge}: its expected score fell from {:.0}% to {:.0}%. {advice}.",
        100.0 * before,
        100.0 * after
    );
    Some(json!({ "name": name, "text": text, "better": better.map(|cell| cell.to_string()) }))
}
