//! The tables of a folder of ratings, as data and as text, and its page.

use maud::html;

use super::ratings::{Rated, Ratings};
use crate::arena::folder::files;
use crate::arena::stats::score_of;
use crate::render::charts::Chart;
use crate::render::data_tables::{
    DataTable, Field, RATING_COLUMNS, WIN_RATE_COLUMNS, answer_fields, rating_row, win_rate_row,
};
use crate::render::page::{Heading, document, figure, table, table_card};
use crate::render::text_tables::{TextTable, elo_interval, percent, score, signed};
use crate::sorting::Order;
use crate::units::grouped;

/// `ratings.csv`, `winrates.csv` and `scale.csv`.
pub(crate) fn rating_tables(Ratings { rules, scale, rows }: &Ratings) -> [DataTable; 3] {
    let board = Some(*rules);
    let revision = Field::Whole(scale.revision.into());
    let mut ratings = DataTable::new(files::RATINGS, RATING_COLUMNS)
        .with_columns(["step", "scale", "clock", "answers", "refused"]);
    let mut win_rates = DataTable::new(files::WIN_RATES, WIN_RATE_COLUMNS).with_columns([
        "step",
        "predicted",
        "against_rung",
    ]);
    for rated in rows {
        let total = rated.total();
        let row = rating_row(&rated.name, total.wdl(), rated.elo, &rated.note, |fault| {
            Some(total.losses(0, fault))
        });
        ratings.push(
            board,
            row.into_iter()
                .chain([rated.step.into(), revision.clone(), rated.clock.as_str().into()])
                .chain(answer_fields(total.answers(0))),
        );
        let against_rungs = rated.matchups().map(|matchup| {
            let rung = scale.rungs.iter().find(|rung| rung.spec == matchup.agents[1]);
            (matchup, rung.map(|rung| score_of(rated.elo.estimate - rung.elo)), true)
        });
        let against_others =
            rated.matches.iter().map(|games| (games.matchup(&rated.name), Some(games.predicted), false));
        for (matchup, predicted, is_rung) in against_rungs.chain(against_others) {
            let more = [rated.step.into(), predicted.map(Field::rate).into(), Field::Flag(is_rung)];
            win_rates.push(board, win_rate_row(&rated.name, &matchup).into_iter().chain(more));
        }
    }
    let mut rungs = DataTable::new(files::SCALE, "rung,revision,elo,scale");
    for rung in scale.ranked() {
        let own = Field::Whole(rung.revision.into());
        rungs.push(board, [rung.spec.as_str().into(), own, Field::measure(rung.elo), revision.clone()]);
    }
    [ratings, win_rates, rungs]
}

/// Which scale some ratings are on.
pub(crate) fn scale_title(ratings: &Ratings) -> String {
    format!("{}, on scale {}, where random is 0", ratings.rules, ratings.scale.revision)
}

/// Agents' places on a scale.
pub(crate) fn placements(rows: &[&Rated]) -> TextTable {
    let has_clocks = rows.iter().any(|rated| !rated.clock.is_empty());
    let row = |rated: &&Rated| {
        let games = grouped(rated.total().wdl().games());
        let cells = [rated.title(), signed(rated.elo.estimate), elo_interval(rated.elo), games];
        cells.into_iter().chain(has_clocks.then(|| rated.clock.clone())).collect()
    };
    let header = ["agent", "elo", "95% interval", "games"].into_iter().chain(has_clocks.then_some("clock"));
    TextTable { header: header.map(str::to_owned).collect(), rows: rows.iter().map(row).collect(), labels: 1 }
}

pub(crate) const HEAD_TO_HEAD: &str = "Against each other, in games that move no rating";

/// The matches of agents that were rated together, each from the side of the one that scored more.
pub(crate) fn matches_of_rated(rows: &[&Rated]) -> Option<TextTable> {
    let matches = rows.iter().flat_map(|rated| rated.matches.iter().map(move |games| (rated, games)));
    let rows = Vec::from_iter(matches.filter_map(|(rated, games)| {
        let played = games.matchup(&rated.name).estimate(&rated.name);
        let verdict = if games.disagrees { "disagrees" } else { "agrees" };
        (played.score > 0.5 || (played.score == 0.5 && games.seat == 0)).then(|| {
            vec![
                rated.title(),
                games.opponent.clone(),
                score(played, false),
                percent(games.predicted),
                verdict.to_owned(),
            ]
        })
    }));
    let header = ["agent", "opponent", "score", "predicted", "the scale"].map(str::to_owned).to_vec();
    (!rows.is_empty()).then_some(TextTable { header, rows, labels: 2 })
}

pub(crate) fn ratings_page(ratings: &Ratings, charts: &[Chart]) -> String {
    let mut rows = Vec::from_iter(&ratings.rows);
    rows.order_by_key(|row| row.step);
    let mut placements = placements(&rows);
    placements.header.insert(1, "stands".to_owned());
    placements.rows.iter_mut().zip(&rows).for_each(|(cells, row)| cells.insert(1, row.note.clone()));
    let rungs = ratings.scale.ranked().into_iter().rev();
    let rungs = rungs.map(|rung| vec![rung.spec.clone(), rung.revision.to_string(), signed(rung.elo)]);
    let header = ["rung", "revision", "elo"].map(str::to_owned).to_vec();
    let content = html! {
        div.cards {
            @for chart in charts { (figure(chart)) }
            (table_card("Ratings", &TextTable { labels: 2, ..placements }, None))
        }
        @if let Some(matches) = matches_of_rated(&rows) { (table_card(HEAD_TO_HEAD, &matches, None)) }
        details.card {
            summary { "The scale" }
            p.note { "The rungs are rated from seeded games with no clock, so they are the same on every machine." }
            (table(&TextTable { header, rows: rungs.collect(), labels: 1 }))
        }
    };
    let highest = rows.iter().max_by(|one, other| one.elo.estimate.total_cmp(&other.elo.estimate));
    let answer = highest.map(|row| {
        let place = if rows.len() > 1 { "is rated highest, at" } else { "is rated" };
        format!(
            "{} {place} {} Elo (95% interval: {}).",
            row.title(),
            signed(row.elo.estimate),
            elo_interval(row.elo)
        )
    });
    let heading = Heading {
        kind: "ratings",
        title: &format!("Ratings on {}", ratings.rules),
        subtitle: &format!("On scale {}, where random is 0", ratings.scale.revision),
        answer: answer.as_slice(),
        warnings: &Vec::from_iter(rows.iter().flat_map(|row| row.warnings.clone())),
    };
    document(heading, content)
}
