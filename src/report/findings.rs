//! The answer, in a few plain sentences: who is stronger than whom, by how much, where, and what casts doubt on that.

use std::collections::BTreeMap;

use super::text_tables::{self, percent, signed};
use crate::board::Rules;
use crate::review::{AgentReview, Review};
use crate::standings::{BoardStandings, Matchup, Standings, Wdl};
use crate::stats::{Elo, elo_of};
use crate::units::{counted, grouped};

/// Only so many of the strongest agents are compared in words.
const MOST_AGENTS: usize = 4;
/// Boards are counted, and not named, if naming them would take more parts than this.
const MOST_PARTS: usize = 4;
/// Over this many boards, a lead that only just shows may be chance.
const MANY_BOARDS: usize = 4;

pub(super) fn findings(standings: &Standings) -> Vec<String> {
    let agents = standings.agents();
    let mut sentences = match &standings.test {
        Some(test) => text_tables::verdict(standings, test)[..1].to_vec(),
        None if standings.boards.iter().all(BoardStandings::is_self_play) => {
            Vec::from_iter(colours(standings))
        }
        None => agents
            .windows(2)
            .take(MOST_AGENTS - 1)
            .filter_map(|two| compare(standings, two[0], two[1]))
            .collect(),
    };
    sentences.dedup();
    if agents.len() > MOST_AGENTS && !sentences.is_empty() {
        sentences.insert(0, format!("The top {MOST_AGENTS} of the {} agents:", agents.len()));
    }
    sentences.extend(doubts(standings));
    sentences
}

/// How one agent stands against another on one board.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Ahead,
    Behind,
    Unclear,
    AllDrawn,
    CutOff,
}

struct Comparison<'a> {
    board: usize,
    /// `None` if they are compared only through other agents.
    matchup: Option<&'a Matchup>,
    lead: Elo,
    finding: Finding,
}

impl<'a> Comparison<'a> {
    /// Neighbours in the standings are compared by their ratings, as the table does, and others by their own games.
    fn new(standings: &'a Standings, board: usize, agent: &str, other: &str) -> Option<Self> {
        let of_board = &standings.boards[board];
        let matchups = &of_board.standing(agent)?.matchups;
        let matchup =
            matchups.iter().map(|matchup| &**matchup).find(|matchup| matchup.opponent(agent) == other);
        let neighbours = of_board.ranking.windows(2).find(|two| two[0].name == agent && two[1].name == other);
        let rated = neighbours.and_then(|two| two[0].rating.lead).filter(|lead| lead.low != lead.high);
        let played = matchup.map(|matchup| text_tables::elo_lead(matchup.estimate(agent)));
        let lead = rated.filter(|_| of_board.ranking.len() > 2).or(played)?;
        let finding = match matchup.map(|matchup| matchup.tally.wdl()) {
            _ if of_board.is_all_cut_off() => Finding::CutOff,
            _ if lead.low.is_some_and(|low| low > 0.0) => Finding::Ahead,
            _ if lead.high.is_some_and(|high| high < 0.0) => Finding::Behind,
            Some(Wdl { wins: 0, losses: 0, .. }) => Finding::AllDrawn,
            _ => Finding::Unclear,
        };
        Some(Self { board, matchup, lead, finding })
    }

    /// The lead of whichever is ahead, and the least that it may be.
    fn gap(&self) -> [f64; 2] {
        let least =
            if self.finding == Finding::Behind { self.lead.high } else { self.lead.low }.unwrap_or(0.0);
        [if self.lead.is_bounded() { self.lead.estimate } else { least }, least].map(f64::abs)
    }
}

fn compare(standings: &Standings, agent: &str, other: &str) -> Option<String> {
    let all = Vec::from_iter(
        (0..standings.boards.len()).filter_map(|board| Comparison::new(standings, board, agent, other)),
    );
    let mut groups = BTreeMap::<Finding, Vec<&Comparison<'_>>>::new();
    all.iter().for_each(|comparison| groups.entry(comparison.finding).or_default().push(comparison));
    if groups.contains_key(&Finding::Unclear)
        && let Some(drawn) = groups.remove(&Finding::AllDrawn)
    {
        let unclear = groups.entry(Finding::Unclear).or_default();
        unclear.extend(drawn);
        unclear.sort_by_key(|comparison| comparison.board);
    }
    let parts = groups.iter().enumerate().map(|(index, (finding, group))| {
        let place = on_boards(standings, group.iter().map(|comparison| comparison.board));
        let between = if index == 0 { format!(" between {agent} and {other}") } else { String::new() };
        match (finding, &all[..]) {
            (Finding::Ahead, _) => stronger([agent, other], group, &place, all.len()),
            (Finding::Behind, _) => stronger([other, agent], group, &place, all.len()),
            (Finding::Unclear, [Comparison { matchup: Some(only), .. }]) if only.wdl(agent).score() == 1.0 => {
                format!("No clear difference yet{place}: {agent} won every game against {other}, but they were too few.")
            }
            (Finding::Unclear, [only]) => {
                format!("No clear difference{place}: {agent} is at {} against {other}.", text_tables::lead(only.lead))
            }
            (Finding::Unclear, _) => format!("No clear difference{between}{place}."),
            (Finding::AllDrawn, _) => format!("Every game{between} was drawn{place}."),
            (Finding::CutOff, _) => format!("No verdict{place}: --max-plies cut off every game."),
        }
    });
    Some(Vec::from_iter(parts).join(" ")).filter(|text| !text.is_empty())
}

/// A lead that is sure on each board of the `group`, which is among so many `boards`.
fn stronger([leader, other]: [&str; 2], group: &[&Comparison<'_>], place: &str, boards: usize) -> String {
    let matchups = || group.iter().filter_map(|comparison| comparison.matchup);
    let forfeits: u64 = matchups().map(|matchup| matchup.tally.forfeits(matchup.seat(other))).sum();
    let wdl: Wdl = matchups().map(|matchup| matchup.wdl(other)).sum();
    let verb = if text_tables::rests_on_forfeits(forfeits, wdl) { "outscored" } else { "is stronger than" };
    let gaps = || group.iter().map(|comparison| comparison.gap()[0]);
    let [least, most] = [gaps().fold(f64::MAX, f64::min), gaps().fold(0.0, f64::max)];
    let amount = match group {
        _ if group.iter().any(|comparison| !comparison.lead.is_bounded()) => {
            format!(
                "at least {:.0} Elo",
                group.iter().map(|comparison| comparison.gap()[1]).fold(f64::MAX, f64::min)
            )
        }
        [only] => {
            let far = if only.finding == Finding::Behind { only.lead.low } else { only.lead.high };
            format!("{least:.0} Elo (95% interval: {:.0} to {:.0})", only.gap()[1], far.unwrap_or(0.0).abs())
        }
        _ => format!("{least:.0} to {most:.0} Elo, each with 95% confidence"),
    };
    // A lead is under three standard errors if its lower bound, 1.96 of them below it, is under this share of it.
    let share = 1.0 - 1.96 / 3.0;
    let is_marginal = group.iter().all(|comparison| comparison.gap()[1] < share * comparison.gap()[0]);
    let chance =
        if is_marginal && boards >= MANY_BOARDS { ", which over so many boards may be chance" } else { "" };
    let but = (forfeits > 0).then(|| {
        format!(", but {} of {other}'s {} losses were forfeits", grouped(forfeits), grouped(wdl.losses))
    });
    format!("{leader} {verb} {other}{place}, by {amount}{chance}{}.", but.unwrap_or_default())
}

/// Of an agent against itself.
fn colours(standings: &Standings) -> Option<String> {
    let shares =
        standings.boards.iter().enumerate().map(|(index, board)| Some((board.black()?.score(), index)));
    let mut shares = shares.collect::<Option<Vec<_>>>()?;
    shares.sort_by(|one, other| one.0.total_cmp(&other.0));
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

fn doubts(standings: &Standings) -> Option<String> {
    let mut boards = BTreeMap::<&str, Vec<usize>>::new();
    standings.doubts().iter().for_each(|doubt| boards.entry(doubt.gist).or_default().push(doubt.board));
    let placed = boards.into_iter().map(|(gist, mut boards)| {
        boards.dedup();
        format!("{gist}{}", on_boards(standings, boards))
    });
    let doubts =
        Vec::from_iter(standings.partial.then(|| "games are missing".to_owned()).into_iter().chain(placed));
    (!doubts.is_empty()).then(|| format!("Take care: {}. See the warnings.", doubts.join("; ")))
}

/// Such as ` on 5x5 and 7x7 to 15x15`, for some boards in order. It is empty if there is only one board.
fn on_boards(standings: &Standings, boards: impl IntoIterator<Item = usize>) -> String {
    let (boards, all, names) =
        (Vec::from_iter(boards), standings.boards.len(), text_tables::short_titles(standings));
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

/// Why each agent lost, and who says so.
pub(super) fn review_findings(review: &Review) -> Vec<String> {
    let agents = review.agents();
    let has_one_board =
        agents.keys().all(|(rules, _)| Some(*rules) == review.games.first().map(|game| game.rules));
    let why = |(&(rules, name), agent): (&(Rules, &str), &AgentReview)| {
        let place = if has_one_board { String::new() } else { format!(" on {rules}") };
        let causes = [
            (agent.lost_from_opening, "already lost when the opening ended"),
            (agent.lost_by_a_move, "lost by a move of its own"),
            (agent.losses - agent.lost_from_opening - agent.lost_by_a_move, "forfeited or given up"),
        ];
        let causes = causes
            .iter()
            .filter(|(games, _)| *games > 0)
            .map(|(games, how)| format!("{} {how}", grouped(*games)));
        let causes = text_tables::listed(&Vec::from_iter(causes));
        match (agent.losses, counted(agent.games, "game")) {
            (0, games) => format!("{name} lost none of its {games}{place}."),
            (losses, games) => format!("{name} lost {} of its {games}{place}: {causes}.", grouped(losses)),
        }
    };
    let mut losers = Vec::from_iter(&agents);
    losers.sort_by_key(|(_, agent)| std::cmp::Reverse(agent.losses));
    let moves = || review.games.iter().flat_map(|game| &game.moves);
    let (all, proved) =
        (moves().count() as u64, moves().filter(|reviewed| reviewed.is_proved).count() as u64);
    let judges = match proved == all {
        true => "The solver proved the value of every move.".to_owned(),
        false => format!(
            "The solver proved {} of the {}. The rest are the opinion of expert, at {} a position.",
            grouped(proved),
            counted(all, "move"),
            counted(review.nodes, "node")
        ),
    };
    losers.into_iter().take(MOST_AGENTS).map(why).chain([judges]).collect()
}
