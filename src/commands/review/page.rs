//! The page of a review.

use std::collections::{BTreeMap, BTreeSet};

use maud::html;
use serde_json::{Value, json};

use super::marks::{Cause, GameReview, Review, ReviewedMove};
use super::tables::{review_findings, reviewed};
use crate::game::notation::spaced;
use crate::game::{Rules, Side};
use crate::render::page::games::{game, point, viewer};
use crate::render::page::{MOST_GAMES, answer, document, table, tabs, warning_list};
use crate::units::counted;

pub(crate) fn review_page(review: &Review, warnings: &[String]) -> String {
    let mut boards = BTreeMap::<Rules, Vec<&GameReview>>::new();
    review.games.iter().for_each(|game| boards.entry(game.rules).or_default().push(game));
    let most = (MOST_GAMES / 3 / boards.len().max(1)).max(1);
    for games in boards.values_mut() {
        games.sort_by_key(|game| {
            !game.turning_point().is_some_and(|index| review.concerns(game.mover(&game.moves[index])))
        });
    }
    let panels = boards.iter().map(|(rules, games)| {
        html! {
            h2 { (rules) }
            @if games.len() > most { p.note { "The first " (most) " of " (counted(games.len() as u64, "game")) ", losses first" } }
            div.viewer data-games=(viewer_data(&games[..most.min(games.len())], review.agent.as_deref())) {}
        }
    });
    let content = html! {
        (answer(&review_findings(review)))
        (warning_list(warnings))
        (table(&reviewed(review)))
        (tabs(&Vec::from_iter(boards.keys().map(Rules::to_string)), panels))
    };
    document("kinarow review", content)
}

/// Some games on one board, to be seen from the side of `agent`.
pub(crate) fn viewer_data(games: &[&GameReview], agent: Option<&str>) -> String {
    let names = Vec::from_iter(BTreeSet::from_iter(games.iter().flat_map(|game| game.record.names())));
    let number = |name: &str| names.partition_point(|other| *other < name);
    let data = |reviewed: &&GameReview| {
        let GameReview { record, moves, .. } = reviewed;
        let players = record.names().map(number);
        let opening = record.opening_plies;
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
        games.iter().map(data).collect(),
        names.iter().position(|name| Some(*name) == agent),
    )
}

fn mark(ReviewedMove { before, after, better, mark, is_proved, .. }: &ReviewedMove) -> Option<Value> {
    let name = mark.as_ref()?.name();
    let judge = if *is_proved { "proved" } else { "in expert's opinion" };
    let advice = better.map_or("No better move was found".to_owned(), |cell| format!("Better was {cell}"));
    let text = format!(
        "{name}, {judge}: its expected score fell from {:.0}% to {:.0}%. {advice}.",
        100.0 * before,
        100.0 * after
    );
    Some(json!({ "name": name, "text": text, "better": better.map(|cell| cell.to_string()) }))
}
