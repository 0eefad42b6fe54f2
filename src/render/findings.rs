//! The answer, in a few plain sentences: who is stronger than whom, by how much, where, and what casts doubt on that.

use super::text_tables::{self, percent, signed};
use crate::arena::standings::{BoardStandings, Comparison, Finding, Reservations, Standings};
use crate::arena::stats::{Elo, elo_of};
use crate::sorting::{Order, groups};

/// Only so many of the strongest agents are compared in words.
const MOST_AGENTS: usize = 4;
/// A gauntlet's agent is compared in words with so many of its opponents.
const MOST_OPPONENTS: usize = 5;
/// Boards are counted, and not named, if naming them would take more parts than this.
const MOST_PARTS: usize = 4;

pub(crate) fn findings(standings: &Standings) -> Vec<String> {
    let gauntlet = standings.gauntlet();
    let mut sentences = match &standings.test {
        Some(test) => text_tables::verdict(standings, test)[..1].to_vec(),
        None if standings.boards.iter().all(BoardStandings::is_self_play) => {
            Vec::from_iter(colours(standings))
        }
        None if gauntlet.is_empty() => the_strongest(standings),
        None => {
            let shown = MOST_AGENTS.min(gauntlet.len());
            let each = MOST_OPPONENTS / gauntlet.len();
            gauntlet[..shown].iter().flat_map(|agent| against_the_field(standings, agent, each)).collect()
        }
    };
    sentences.dedup();
    sentences.splice(..0, cycle(standings));
    sentences.extend(caution(standings));
    sentences
}

fn cycle(standings: &Standings) -> Option<String> {
    let (board, agents) = standings.cycle()?;
    let wins =
        agents.iter().zip(agents.iter().cycle().skip(1)).map(|(agent, next)| format!("{agent} beats {next}"));
    let share = standings.boards[board].payoffs().map(|payoffs| {
        format!(
            " Cycles make up {} of the results, so read nash_weight in ratings.csv beside the Elo.",
            percent(payoffs.cyclic_share())
        )
    });
    Some(format!(
        "There is no true order{}: {}, each by more than chance explains.{}",
        on_boards(standings, [board]),
        text_tables::listed(&Vec::from_iter(wins)),
        share.unwrap_or_default()
    ))
}

/// Each of the top agents against the next. One that cannot be told from the next is also set against the first that it can.
fn the_strongest(standings: &Standings) -> Vec<String> {
    let agents = standings.agents();
    let top = &agents[..agents.len().min(MOST_AGENTS)];
    let mut sentences = Vec::new();
    for (rank, agent) in top.iter().enumerate() {
        for (distance, other) in top[rank + 1..].iter().enumerate() {
            let comparisons = standings.compare(agent, other);
            let is_sure = comparisons.iter().any(Comparison::is_sure);
            if is_sure || distance == 0 {
                sentences.extend(in_words(standings, [agent, other], &comparisons));
            }
            if is_sure {
                break;
            }
        }
    }
    if agents.len() > top.len() && !sentences.is_empty() {
        sentences.insert(0, format!("The top {MOST_AGENTS} of the {} agents:", agents.len()));
    }
    sentences
}

/// A gauntlet's agent against the `most` opponents that stand nearest to it, after a count of them all if there are more.
fn against_the_field(standings: &Standings, agent: &str, most: usize) -> Vec<String> {
    let mut opponents = standings.agents();
    let rank = opponents.iter().position(|other| *other == agent).unwrap_or(0);
    opponents.remove(rank);
    let all = Vec::from_iter(opponents.iter().map(|other| (*other, standings.compare(agent, other))));
    let count = |finding: Finding, opposite: Finding| {
        let has = |some: &[Comparison], finding| some.iter().any(|comparison| comparison.finding == finding);
        all.iter().filter(|(_, some)| has(some, finding) && !has(some, opposite)).count()
    };
    let summary = (all.len() > most).then(|| {
        format!(
            "Of its {} opponents, {agent} surely outscored {}, and {} surely outscored it.",
            all.len(),
            count(Finding::Ahead, Finding::Behind),
            count(Finding::Behind, Finding::Ahead)
        )
    });
    let nearest =
        all.iter().skip(rank.saturating_sub(most / 2).min(all.len().saturating_sub(most))).take(most);
    summary
        .into_iter()
        .chain(nearest.filter_map(|(other, some)| in_words(standings, [agent, other], some)))
        .collect()
}

fn in_words(standings: &Standings, [agent, other]: [&str; 2], all: &[Comparison]) -> Option<String> {
    let is_any_unclear = all.iter().any(|comparison| comparison.finding == Finding::Unclear);
    let groups = groups(all.iter().map(|comparison| match comparison.finding {
        Finding::AllDrawn if is_any_unclear => (Finding::Unclear, comparison),
        finding => (finding, comparison),
    }));
    let parts = groups.iter().enumerate().map(|(index, (finding, group))| {
        let place = on_boards(standings, group.iter().map(|comparison| comparison.board));
        let between = if index == 0 { format!(" between {agent} and {other}") } else { String::new() };
        match (finding, all) {
            (Finding::Ahead, _) => stronger([agent, other], group, &place),
            (Finding::Behind, _) => stronger([other, agent], group, &place),
            (Finding::Unclear, [Comparison { matchup: Some(only), .. }]) if only.wdl(agent).score() == 1.0 => {
                format!("No clear difference yet{place}: {agent} won every game against {other}, but they were too few.")
            }
            (Finding::Unclear, [only]) => {
                format!("No clear difference{place}: {agent} is at {} against {other}.", text_tables::lead(only.lead))
            }
            (Finding::Unclear, _) if group.iter().any(|comparison| comparison.lead.excludes_zero()) => {
                format!("No clear difference{between}{place}, once the number of boards is allowed for.")
            }
            (Finding::Unclear, _) => format!("No clear difference{between}{place}."),
            (Finding::AllDrawn, _) => format!("Every game{between} was drawn{place}."),
            (Finding::CutOff, _) => format!("No verdict{place}: --max-plies cut off every game."),
        }
    });
    Some(Vec::from_iter(parts).join(" ")).filter(|text| !text.is_empty())
}

/// A lead that is sure on each board of the `group`.
fn stronger([leader, other]: [&str; 2], group: &[&Comparison], place: &str) -> String {
    let reservations =
        Reservations::about(leader, group.iter().filter_map(|comparison| comparison.matchup.as_deref()));
    let verb = if reservations.spoil_the_verdict() { "outscored" } else { "is stronger than" };
    let leads = Vec::from_iter(group.iter().map(|comparison| match comparison.finding {
        Finding::Behind => comparison.lead.reversed(),
        _ => comparison.lead,
    }));
    let least = |of: fn(&Elo) -> f64| leads.iter().map(of).fold(f64::MAX, f64::min);
    let amount = match leads[..] {
        _ if leads.iter().any(|lead| !lead.is_bounded()) => {
            format!("at least {:.0} Elo", least(|lead| lead.low.unwrap_or(0.0)))
        }
        [Elo { estimate, low: Some(low), high: Some(high) }] => {
            format!("{estimate:.0} Elo (95% interval: {low:.0} to {high:.0})")
        }
        _ => format!(
            "{:.0} to {:.0} Elo, each with 95% confidence",
            least(|lead| lead.estimate),
            -least(|lead| -lead.estimate)
        ),
    };
    format!("{leader} {verb} {other}{place}, by {amount}{}.", text_tables::but([leader, other], reservations))
}

/// Of an agent against itself.
fn colours(standings: &Standings) -> Option<String> {
    let shares =
        standings.boards.iter().enumerate().map(|(index, board)| Some((board.black()?.score(), index)));
    let mut shares = shares.collect::<Option<Vec<_>>>()?;
    shares.order_by(|one, other| one.0.total_cmp(&other.0));
    let at = |&(score, board): &(f64, usize)| percent(score) + &on_boards(standings, [board]);
    let agent = &standings.boards.first()?.matchups[0].agents[0];
    Some(match &shares[..] {
        [lowest, .., highest] => {
            format!("When {agent} plays itself, black scores from {} to {}.", at(lowest), at(highest))
        }
        _ => {
            let edge =
                elo_of(shares[0].0).map(|elo| format!(", so the first move is worth {} Elo", signed(elo)));
            format!("When {agent} plays itself, black scores {}{}.", at(&shares[0]), edge.unwrap_or_default())
        }
    })
}

fn caution(standings: &Standings) -> Option<String> {
    let boards = groups(standings.warnings().iter().map(|warning| (warning.gist, warning.board)));
    let placed = boards.into_iter().map(|(gist, mut boards)| {
        boards.dedup();
        format!("{gist}{}", on_boards(standings, boards))
    });
    let gists =
        Vec::from_iter(standings.partial.then(|| "games are missing".to_owned()).into_iter().chain(placed));
    (!gists.is_empty()).then(|| format!("Take care: {}. See the warnings.", gists.join("; ")))
}

/// Such as ` on 5x5 and 7x7 to 15x15`, for some boards in order. It is empty if there is only one board.
fn on_boards(standings: &Standings, boards: impl IntoIterator<Item = usize>) -> String {
    let boards = Vec::from_iter(boards);
    let all = standings.boards.len();
    let names = text_tables::short_titles(standings);
    // A range is plain only where a single thing varies.
    let is_sweep = names.iter().all(|name| !name.contains(' '));
    let parts = boards.chunk_by(|one, next| is_sweep && one + 1 == *next).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{} to {}", names[*first], names[*last])],
        _ => run.iter().map(|&board| names[board].clone()).collect(),
    });
    match Vec::from_iter(parts) {
        _ if all == 1 => String::new(),
        _ if boards.len() == all && all > 2 => format!(" on all {all} boards"),
        parts if parts.len() > MOST_PARTS => format!(" on {} of the {all} boards", boards.len()),
        parts => format!(" on {}", text_tables::listed(&parts)),
    }
}
