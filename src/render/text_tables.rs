//! What a person reads of the results, on the screen or on the page.

use super::labels::{labels, labels_by_name};
use crate::arena::experiment::Experiment;
use crate::arena::standings::{
    BoardStandings, Comparison, Reservations, Standing, Standings, TestResult, advice_on_repeats,
};
use crate::arena::standings::{Tally, Wdl};
use crate::arena::stats::{Elo, EloModel, Estimate, Verdict};
use crate::game::Reason;
use crate::sorting::{Order, distinct};
use crate::units::{counted, duration, grouped};

/// Rows of text under a header. The first `labels` columns are words, and the rest are figures.
pub struct TextTable {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub labels: usize,
}

impl TextTable {
    /// A numbered row for each agent. The first of the `columns` is its name.
    pub fn ranking<T>(agents: &[T], columns: impl Iterator<Item = (&'static str, fn(&T) -> String)>) -> Self {
        let (names, cells): (Vec<_>, Vec<_>) = columns.unzip();
        let row = |(agent, rank): (&T, usize)| {
            [rank.to_string()].into_iter().chain(cells.iter().map(|cell| cell(agent))).collect()
        };
        Self {
            header: ["#"].into_iter().chain(names).map(str::to_owned).collect(),
            rows: agents.iter().zip(1..).map(row).collect(),
            labels: 2,
        }
    }
}

/// A share as a whole number of `steps`. A tie goes to the even number, so two sides' scores add up to the whole. Only a
/// share of exactly 0 or 1 gives either end.
fn in_steps(share: f64, steps: f64) -> f64 {
    // Two ways of summing one score may differ in the last bit, which must not decide a tie.
    let rounded = ((share * steps * 1e9).round() / 1e9).round_ties_even();
    if share > 0.0 && share < 1.0 { rounded.clamp(1.0, steps - 1.0) } else { rounded }
}

/// Such as `16.4%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", in_steps(share, 1000.0) / 10.0)
}

/// Such as `16`.
pub(crate) fn whole_percent(share: f64) -> String {
    in_steps(share, 100.0).to_string()
}

pub(crate) fn signed(elo: f64) -> String {
    if elo.round() == 0.0 { "0".to_owned() } else { format!("{elo:+.0}") }
}

pub(crate) fn elo_interval(elo: Elo) -> String {
    match (elo.low.map(signed), elo.high.map(signed)) {
        (Some(_), Some(_)) if elo.low == elo.high => "anchor".to_owned(),
        (Some(low), Some(high)) => format!("{low} to {high}"),
        (Some(low), None) => format!("at least {low}"),
        (None, Some(high)) => format!("at most {high}"),
        (None, None) => "unbounded".to_owned(),
    }
}

/// A score with its interval, unless it must be `compact`.
pub(crate) fn score(Estimate { score, interval, is_wilson, .. }: Estimate, compact: bool) -> String {
    let [low, high] = [interval.low, interval.high].map(|end| percent(end).replace('%', ""));
    match (compact, is_wilson) {
        (true, _) => percent(score),
        // Wilson's interval is lopsided.
        (false, true) => format!("{} ({low}-{high})", percent(score)),
        (false, false) => format!("{} ±{:.1}", percent(score), (100.0 * (interval.high - score)).max(0.1)),
    }
}

/// The line under a board's title.
pub(crate) fn subtitle(board: &BoardStandings) -> String {
    let mut text = counted(board.games(), "game");
    if let Some(distinct) = board.distinct_games() {
        let exact = board.matchups.iter().all(|matchup| matchup.tally.distinct.is_exact());
        text += &format!(" ({}{} distinct)", if exact { "" } else { "about " }, grouped(distinct));
    }
    text.extend(board.openings().map(|openings| format!(", openings: {openings}")));
    text
}

/// An agent's lead over the next, as the verdict has it.
fn lead_over_next(standing: &Standing) -> String {
    let Some(comparison @ &Comparison { lead, .. }) = standing.over_next.as_ref() else {
        return String::new();
    };
    match (lead.low, lead.high) {
        // A lopsided interval as a ± could seem to hold 0.
        (Some(low), Some(high)) if !comparison.is_sure() || (high - low) / 2.0 < lead.estimate.abs() => {
            let doubt = if comparison.is_sure() { "" } else { "unsure: " };
            format!("{doubt}{} ±{:.0}", signed(lead.estimate), (high - low) / 2.0)
        }
        _ if comparison.is_sure() => elo_interval(lead),
        _ => "unsure".to_owned(),
    }
}

pub(crate) fn standings(board: &BoardStandings) -> TextTable {
    let any = |has: fn(&Standing) -> bool| board.ranking.iter().any(has);
    let column =
        |name: &'static str, is_shown: bool, cell: fn(&Standing) -> String| is_shown.then_some((name, cell));
    let columns = [
        column("agent", true, |standing| standing.name.clone()),
        column("elo", true, |standing| signed(standing.rating.elo.estimate)),
        column("95% interval", true, |standing| elo_interval(standing.rating.elo)),
        // Between two agents, the findings give it.
        column("lead over next", board.ranking.len() > 2, lead_over_next),
        column("score", true, |standing| percent(standing.wdl().score())),
        column("wins", true, |standing| grouped(standing.wdl().wins)),
        column("draws", true, |standing| grouped(standing.wdl().draws)),
        column("losses", true, |standing| grouped(standing.wdl().losses)),
        column("by forfeit", any(|standing| standing.forfeits() > 0), |standing| {
            grouped(standing.forfeits())
        }),
        column(
            "answers refused",
            any(|standing| {
                standing.answers().is_some_and(|[_, refused]| refused > standing.losses(Reason::Illegal))
            }),
            |standing| {
                standing
                    .answers()
                    .map(|[all, refused]| format!("{} of {}", grouped(refused), grouped(all)))
                    .unwrap_or_default()
            },
        ),
        column("per move", any(|standing| standing.seconds_per_move().is_some()), |standing| {
            standing.seconds_per_move().map(duration).unwrap_or_default()
        }),
    ];
    TextTable::ranking(&board.ranking, columns.into_iter().flatten())
}

/// Each row's score against each column. A `compact` one numbers its columns and drops the margins.
pub(crate) fn head_to_head(board: &BoardStandings, compact: bool) -> TextTable {
    let row = |(standing, rank): (&Standing, usize)| {
        let mut matchups = standing.matchups.iter().peekable();
        let agent = &standing.name;
        let against = |other: &Standing| {
            let matchup = matchups.next_if(|m| m.opponent(agent) == other.name);
            matchup.map_or("-".to_owned(), |matchup| score(matchup.estimate(agent), compact))
        };
        [rank.to_string(), standing.name.to_owned()]
            .into_iter()
            .chain(board.ranking.iter().map(against))
            .collect()
    };
    let label = |(other, rank): (&Standing, usize)| {
        if compact { format!("#{rank}") } else { other.name.to_owned() }
    };
    let labels = board.ranking.iter().zip(1..).map(label);
    TextTable {
        header: [String::new(), "score against".to_owned()].into_iter().chain(labels).collect(),
        rows: board.ranking.iter().zip(1..).map(row).collect(),
        labels: 2,
    }
}

/// A lead with its interval, as in `+218 Elo (+184 to +254)`.
pub(crate) fn lead(lead: Elo) -> String {
    if lead.is_bounded() {
        format!("{} Elo ({})", signed(lead.estimate), elo_interval(lead))
    } else if lead.low.or(lead.high).is_none() {
        "an unknown distance".to_owned()
    } else {
        format!("{} Elo", elo_interval(lead))
    }
}

/// What to add to a verdict, if its loser forfeited or its leader was often late.
pub(crate) fn but([leader, loser]: [&str; 2], reservations: Reservations) -> String {
    let Reservations { loser: results, forfeits, moves, late_moves } = reservations;
    let forfeited = (forfeits > 0).then(|| {
        format!("{} of {loser}'s {} losses were forfeits", grouped(forfeits), grouped(results.losses))
    });
    let late = reservations
        .is_often_late()
        .then(|| format!("{leader} was late on {} of its moves", percent(late_moves as f64 / moves as f64)));
    let reasons = Vec::from_iter(forfeited.into_iter().chain(late));
    if reasons.is_empty() { String::new() } else { format!(", but {}", reasons.join(", and ")) }
}

/// Such as `a, b and c`.
pub(crate) fn listed<T: AsRef<str>>(items: &[T]) -> String {
    let items = Vec::from_iter(items.iter().map(T::as_ref));
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Each board's title, with only as much as tells it from the others.
pub(crate) fn short_titles(standings: &Standings) -> Vec<String> {
    let titles = Vec::from_iter(standings.boards.iter().map(BoardStandings::title));
    let with = |parts: &[usize]| {
        let words =
            |title: &String| Vec::from_iter(parts.iter().filter_map(|&i| title.split(' ').nth(i))).join(" ");
        Vec::from_iter(titles.iter().map(words))
    };
    let mut forms = [&[0][..], &[1], &[2], &[0, 1], &[0, 2]].into_iter().map(with);
    forms
        .find(|names| distinct(names).len() == names.len() && !names.contains(&String::new()))
        .unwrap_or(titles)
}

/// Black's wins, white's wins and the draws.
pub(crate) fn colour_shares(board: &BoardStandings) -> Option<[String; 3]> {
    let black = board.black()?;
    Some([black.wins, black.losses, black.draws].map(|games| percent(games as f64 / black.games() as f64)))
}

/// How the two sides, which have these names, fared and how long games were, as far as is known.
pub(crate) fn shares(board: &BoardStandings, [black, white]: [&str; 2]) -> Option<String> {
    let [wins, losses, draws] = colour_shares(board)?;
    let length = board.mean_plies().map(|plies| format!("; {plies:.1} plies a game")).unwrap_or_default();
    Some(format!("{black} wins {wins}, {white} wins {losses}, draws {draws}{length}"))
}

/// What zero is, if that is not plain, and then the ratings' notes, each after its agent's name.
pub(crate) fn notes(board: &BoardStandings) -> impl Iterator<Item = String> {
    let noted = board.ranking.iter().filter(|standing| !["", "anchor"].contains(&standing.note.as_str()));
    let zero = board.zero().map(|names| match names.len() {
        ..=4 => format!("0 Elo is the mean of {}", listed(&names)),
        agents => format!("0 Elo is the mean of the {agents} agents whose ratings are no guess"),
    });
    zero.into_iter().chain(noted.map(|standing| format!("{}: {}", standing.name, standing.note)))
}

/// How the colours fared.
pub(crate) fn colours(boards: &[BoardStandings]) -> TextTable {
    let row = |board: &BoardStandings| {
        let mut row = vec![board.title(), board.openings().unwrap_or_default(), grouped(board.games())];
        row.extend(colour_shares(board).unwrap_or_default());
        row.extend(board.mean_plies().map(|plies| format!("{plies:.1}")));
        row
    };
    let header = ["board", "openings", "games", "black wins", "white wins", "draws", "plies"];
    TextTable {
        header: header.map(str::to_owned).to_vec(),
        rows: boards.iter().map(row).collect(),
        labels: 2,
    }
}

/// Each agent's score against all the others, and between just two the first one's lead. A `compact` table has the
/// bare scores.
pub(crate) fn scores(standings: &Standings, compact: bool) -> TextTable {
    let agents = standings.agents();
    let leader = (agents.len() == 2 && !compact).then(|| agents[0]);
    // The second of two agents has what the first leaves.
    let shown = if leader.is_some() { &agents[..1] } else { &agents };
    let row = |board: &BoardStandings| {
        let estimate = |agent| board.standing(agent).map(|standing| standing.estimate());
        let mut row = vec![board.title()];
        row.extend(shown.iter().map(|agent| estimate(agent).map_or("-".to_owned(), |e| score(e, compact))));
        row.extend(leader.map(|leader| estimate(leader).map(Elo::of_score).map(lead).unwrap_or_default()));
        row.push(percent(board.draws() as f64 / board.games() as f64));
        row
    };
    let header = ["score on"].iter().chain(shown).chain(leader.map(|_| &"its lead")).chain(&["draws"]);
    TextTable {
        header: header.map(|&name| name.to_owned()).collect(),
        rows: standings.boards.iter().map(row).collect(),
        labels: 1,
    }
}

/// The first two agents of each board, for when there are too many for [`scores`].
pub(crate) fn leaders(standings: &Standings) -> TextTable {
    let short = labels_by_name(standings.agents());
    let row = |board: &BoardStandings| {
        let [first, second] = [0, 1].map(|rank| &board.ranking[rank]);
        let lead = lead_over_next(first);
        vec![board.title(), short[first.name.as_str()].clone(), short[second.name.as_str()].clone(), lead]
    };
    let header = ["board", "first", "second", "lead in Elo"].map(str::to_owned).to_vec();
    TextTable { header, rows: standings.boards.iter().map(row).collect(), labels: 3 }
}

/// A sequential test's verdict, and then the figures behind it.
pub(crate) fn verdict(standings: &Standings, test: &TestResult) -> Vec<String> {
    let pairs: u64 = test.pairs.iter().sum();
    let [lower, upper] = test.sprt.thresholds();
    let matchups = || standings.boards.iter().flat_map(|board| &board.matchups).map(|matchup| &**matchup);
    let mut names = [test.agent.as_str(), test.opponent.as_str()];
    if test.llr() < 0.0 {
        names.reverse();
    }
    let reservations = Reservations::about(names[0], matchups());
    let mut lines = vec![
        format!(
            "SPRT {} after {}: {}{}",
            test.verdict_name(),
            counted(2 * pairs, "game"),
            meaning(standings, test, reservations),
            but(names, reservations)
        ),
        format!(
            "{} model, alpha {}, beta {}; LLR {:.2} (H0 at {lower:.2}, H1 at {upper:.2})",
            test.sprt.model.name(),
            test.sprt.alpha,
            test.sprt.beta,
            test.llr()
        ),
    ];
    if let Some(matchup) = matchups().find(|matchup| matchup.agents.contains(&test.agent)) {
        lines.push(format!("measured lead {}", lead(Elo::of_score(matchup.estimate(&test.agent)))));
        let even = test.pairs[2] as f64 / pairs as f64;
        lines.push(format!("{} of pairs were even", percent(even)));
    }
    lines
}

/// `reservations` are about the agent that the test favours.
fn meaning(standings: &Standings, test: &TestResult, reservations: Reservations) -> String {
    let TestResult { agent, opponent, .. } = test;
    let unit = if test.sprt.model == EloModel::Logistic { "logistic Elo" } else { "normalized Elo" };
    let [elo0, elo1] = test.sprt.elo;
    let board = standings.boards.first();
    let openings = board.and_then(BoardStandings::openings);
    let is_spoilt = reservations.spoil_the_verdict();
    match test.state.verdict {
        Some(Verdict::H1) if elo0 >= 0.0 && is_spoilt => format!("{agent} outscored {opponent}"),
        Some(Verdict::H0) if elo1 <= 0.0 && is_spoilt => format!("{opponent} outscored {agent}"),
        Some(Verdict::H1) if elo0 == 0.0 => {
            format!("{agent} is stronger than {opponent} (a lead of {elo1} {unit} is far likelier than none)")
        }
        Some(Verdict::H1) if elo0 >= 0.0 => {
            format!("{agent} is stronger than {opponent}, by more than {elo0} {unit}")
        }
        Some(Verdict::H1) => format!("{agent} is no more than {} {unit} weaker than {opponent}", -elo0),
        Some(Verdict::H0) if elo1 > 0.0 => format!("{agent} is not {elo1} {unit} stronger than {opponent}"),
        Some(Verdict::H0) => format!("{agent} is weaker than {opponent}, by more than {} {unit}", elo1.abs()),
        None if board.is_some_and(BoardStandings::is_all_cut_off) => {
            "--max-plies cut off every game; raise it".to_owned()
        }
        None if board.is_some_and(|board| board.matchups[0].is_repetitive()) => {
            format!(
                "the games are nearly all repeats; {}",
                advice_on_repeats(Some(test.board), openings.as_deref())
            )
        }
        None if standings.partial => "the run was cut short; resume it".to_owned(),
        None if test.book_ran_out => "the book ran out; use a larger one, or --openings auto".to_owned(),
        None => "the games ran out; allow more with --games, or widen the bounds".to_owned(),
    }
}

/// The most agents that are shown while a run goes on.
const MOST_SO_FAR: usize = 8;

/// Each agent's score over all boards in a run that goes on.
pub(crate) fn scores_so_far(experiment: &Experiment, tallies: &[Tally]) -> TextTable {
    let names = labels(experiment.entrants.iter().map(|entrant| entrant.name.as_str()));
    let mut agents = Vec::from_iter(names.iter().map(|name| (name, Wdl::default())));
    for (pairing, tally) in experiment.pairings.iter().zip(tallies) {
        (0..2).for_each(|seat| agents[pairing.seats[seat]].1 += tally.wdl().for_seat(seat));
    }
    agents.retain(|(_, wdl)| wdl.games() > 0);
    agents.order_by(|one, other| other.1.score().total_cmp(&one.1.score()));
    let row = |&(name, wdl): &(&String, Wdl)| {
        [
            [name.clone(), percent(wdl.score())].to_vec(),
            [wdl.wins, wdl.draws, wdl.losses].map(grouped).to_vec(),
        ]
        .concat()
    };
    let header = ["so far", "score", "wins", "draws", "losses"].map(str::to_owned).to_vec();
    TextTable { header, rows: agents.iter().take(MOST_SO_FAR).map(row).collect(), labels: 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_sides_of_a_match_add_up_to_the_whole() {
        assert_eq!([0.1635, 0.8365, 1e-9, 1.0].map(percent), ["16.4%", "83.6%", "0.1%", "100.0%"]);
        for half_points in 0..=2000 {
            let share = f64::from(half_points) / 2000.0;
            for steps in [100.0, 1000.0] {
                assert_eq!(in_steps(share, steps) + in_steps(1.0 - share, steps), steps, "{share}");
            }
        }
    }
}
