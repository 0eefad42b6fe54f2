//! Tallies of games, and what follows from them: scores, ratings, verdicts and warnings.

mod matchup;
mod samples;
mod sequential;
mod tally;
#[cfg(test)]
mod tests;
mod verdict;
mod warnings;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use crate::arena::referee::Timing;
use crate::arena::stats::{Estimate, Payoffs, Rating, RatingNote, rate};
use crate::game::{Reason, Rules};
use crate::sorting::{Order, distinct};

pub(crate) use matchup::{Crosstable, Matchup};
pub(crate) use samples::{Extreme, SampleGame, SampleGames, SampleSieve};
pub(crate) use sequential::{TestResult, TestState};
pub(crate) use tally::{FEW_DISTINCT, GameSummary, Tally, Wdl};
pub(crate) use verdict::{Comparison, Finding, Reservations};
pub(crate) use warnings::{Disclosure, Warning, advice_on_repeats};

/// Results arranged for reading: by board, with the agents rated and ranked.
#[derive(Debug)]
pub(crate) struct Standings {
    pub boards: Vec<BoardStandings>,
    pub test: Option<TestResult>,
    /// Whether games are missing, because a run was cut short or is one shard of several.
    pub partial: bool,
    /// Found when first wanted, since their advice is tried out.
    warnings: OnceLock<Vec<Warning>>,
}

#[derive(Debug)]
pub(crate) struct BoardStandings {
    pub rules: Option<Rules>,
    /// In the order of their agents' names.
    pub matchups: Vec<Arc<Matchup>>,
    /// Group by group, strongest first.
    pub ranking: Vec<Standing>,
}

impl Standings {
    /// Each of `anchors` is held at its rating, on the boards where it played.
    pub fn new(Crosstable { matchups, test, partial }: Crosstable, anchors: &[(String, f64)]) -> Self {
        let mut boards: Vec<Vec<Arc<Matchup>>> = Vec::new();
        for matchup in matchups.into_iter().map(Arc::new) {
            match boards.iter_mut().rfind(|board| board[0].board == matchup.board) {
                Some(board) => board.push(matchup),
                None => boards.push(vec![matchup]),
            }
        }
        let mut boards =
            Vec::from_iter(boards.into_iter().map(|matchups| BoardStandings::new(matchups, anchors)));
        let neighbours = boards.iter().flat_map(|board| board.ranking.array_windows());
        for [agent, next] in distinct(neighbours.map(|two| two.each_ref().map(|one| one.name.clone()))) {
            for comparison in verdict::compare(&boards, &agent, &next) {
                let ranking = &mut boards[comparison.board].ranking;
                if let Some(rank) =
                    ranking.array_windows().position(|[a, b]| a.name == agent && b.name == next)
                {
                    ranking[rank].over_next = Some(comparison);
                }
            }
        }
        Self { boards, test, partial, warnings: OnceLock::new() }
    }

    /// `agent` against `other`, on each board where they can be compared.
    pub fn compare(&self, agent: &str, other: &str) -> Vec<Comparison> {
        verdict::compare(&self.boards, agent, other)
    }

    /// The first board on which some agents each surely beat the next and the last the first, and those agents.
    pub fn cycle(&self) -> Option<(usize, Vec<&str>)> {
        verdict::cycle(&self.boards)
    }

    /// If these are a gauntlet's results, its agents, strongest first: those that met everyone, where no two others met.
    pub fn gauntlet(&self) -> Vec<&str> {
        let mut opponents = HashMap::<&str, HashSet<&str>>::new();
        for [one, other] in
            self.boards.iter().flat_map(|board| &board.matchups).map(|matchup| &matchup.agents)
        {
            opponents.entry(one).or_default().insert(other);
            opponents.entry(other).or_default().insert(one);
        }
        let (met_everyone, others): (Vec<&str>, Vec<&str>) =
            self.agents().into_iter().partition(|agent| opponents[agent].len() + 1 == opponents.len());
        let is_gauntlet = others.iter().all(|other| opponents[other].len() == met_everyone.len());
        if is_gauntlet && !others.is_empty() { met_everyone } else { Vec::new() }
    }

    pub fn games(&self) -> u64 {
        self.boards.iter().map(BoardStandings::games).sum()
    }

    /// Every agent, by its mean rating over the boards that it played, strongest first. One board keeps its own order.
    pub fn agents(&self) -> Vec<&str> {
        let mut agents = Vec::new();
        let mut elos = HashMap::<&str, Vec<f64>>::new();
        for standing in self.boards.iter().rev().flat_map(|board| &board.ranking) {
            let own = elos.entry(&standing.name).or_default();
            agents.extend(own.is_empty().then_some(standing.name.as_str()));
            own.push(standing.rating.elo.estimate);
        }
        if self.boards.len() > 1 {
            let mean = |agent: &str| elos[agent].iter().sum::<f64>() / elos[agent].len() as f64;
            agents.order_by(|one, other| mean(other).total_cmp(&mean(one)));
        }
        agents
    }

    /// Whether one agent played only itself on several boards, so that it is the boards that are compared.
    pub fn is_survey(&self) -> bool {
        self.boards.len() > 1
            && self.boards.iter().all(|board| {
                board.is_self_play()
                    && board.black().is_some()
                    && board.matchups[0].agents == self.boards[0].matchups[0].agents
            })
    }
}

impl BoardStandings {
    fn new(mut matchups: Vec<Arc<Matchup>>, anchors: &[(String, f64)]) -> Self {
        // Sorted, so that the order in which results arrived changes no digit.
        matchups.order_by(|one, other| one.agents.cmp(&other.agents));
        let names = matchups.iter().flat_map(|matchup| &matchup.agents).map(String::as_str);
        let names = distinct(names);
        let number = |name: &str| names.binary_search(&name).ok();
        let mut edges = Vec::new();
        let mut by_agent = vec![Vec::new(); names.len()];
        for matchup in &matchups {
            let players = matchup.agents.each_ref().map(|name| number(name).expect("it is among the names"));
            edges.push(matchup.edge(players));
            players.into_iter().for_each(|player| by_agent[player].push(Arc::clone(matchup)));
        }
        let anchors = anchors.iter().filter_map(|(name, elo)| Some((number(name)?, *elo)));
        let ratings = rate(names.len(), &edges, &anchors.collect::<Vec<_>>());
        let groups = ratings.iter().map(|rating| rating.group + 1).max().unwrap_or(0);
        let mut ranked: Vec<_> = names.iter().copied().zip(by_agent).zip(ratings).collect();
        ranked.order_by_key(|(_, rating)| rating.rank);
        let ranks: HashMap<&str, usize> = ranked.iter().map(|((name, _), _)| *name).zip(0..).collect();
        let ranking = ranked.into_iter().map(|((name, mut matchups), rating)| {
            matchups.order_by_key(|matchup| ranks[matchup.opponent(name)]);
            let standing =
                Standing { name: name.to_owned(), matchups, rating, over_next: None, note: String::new() };
            Standing { note: standing.describe_rating(&names, groups), ..standing }
        });
        let ranking = ranking.collect();
        Self { rules: matchups[0].board, matchups, ranking }
    }

    pub fn standing(&self, agent: &str) -> Option<&Standing> {
        self.ranking.iter().find(|standing| standing.name == agent)
    }

    /// Its matchups, each with the rank of the agent in either seat.
    fn by_rank(&self) -> impl Iterator<Item = (&Matchup, [usize; 2])> {
        let ranks: HashMap<&String, usize> =
            self.ranking.iter().map(|standing| &standing.name).zip(0..).collect();
        self.matchups
            .iter()
            .map(move |matchup| (&**matchup, matchup.agents.each_ref().map(|name| ranks[name])))
    }

    /// In the order of the ranking, if it is a round robin of three or more.
    pub fn payoffs(&self) -> Option<Payoffs> {
        let edges = Vec::from_iter(self.by_rank().map(|(matchup, ranks)| matchup.edge(ranks)));
        Payoffs::of_round_robin(self.ranking.len(), &edges)
    }

    pub fn title(&self) -> String {
        self.rules.map_or_else(|| "Results".to_owned(), |rules| rules.to_string())
    }

    pub fn games(&self) -> u64 {
        self.matchups.iter().map(|matchup| matchup.tally.wdl().games()).sum()
    }

    pub fn draws(&self) -> u64 {
        self.matchups.iter().map(|matchup| matchup.tally.wdl().draws).sum()
    }

    /// Where its games started, if that is known.
    pub fn openings(&self) -> Option<String> {
        let kinds = distinct(self.matchups.iter().filter_map(|matchup| matchup.openings.as_deref()));
        (!kinds.is_empty()).then(|| kinds.join(" and "))
    }

    /// Whether one agent only played its copy.
    pub fn is_self_play(&self) -> bool {
        matches!(&self.matchups[..], [only] if only.agents[1].strip_suffix("#2") == Some(&only.agents[0]))
    }

    /// All the games from black's side, if colours are known.
    pub fn black(&self) -> Option<Wdl> {
        self.matchups.iter().flat_map(|matchup| [0, 1].map(|seat| matchup.tally.as_black(seat))).sum()
    }

    pub fn mean_plies(&self) -> Option<f64> {
        let plies: Option<u64> = self.matchups.iter().map(|matchup| matchup.tally.plies()).sum();
        plies.map(|plies| plies as f64 / self.games() as f64)
    }

    /// The sum of the pairings' distinct games, if moves are known.
    pub fn distinct_games(&self) -> Option<u64> {
        self.matchups.iter().map(|matchup| matchup.tally.distinct_games()).sum()
    }

    /// The agents whose mean is 0, if that is not plain: there is no anchor, and only some ratings are bounded.
    pub fn zero(&self) -> Option<Vec<&str>> {
        let bounded = self.ranking.iter().filter(|standing| standing.rating.elo.is_bounded());
        let names: Vec<&str> = bounded.map(|standing| standing.name.as_str()).collect();
        let is_anchored =
            self.ranking.iter().any(|standing| standing.rating.notes.contains(&RatingNote::Anchor));
        (!is_anchored && (1..self.ranking.len()).contains(&names.len())).then_some(names)
    }

    /// Whether `--max-plies` ended every game, so that they say nothing of strength.
    pub fn is_all_cut_off(&self) -> bool {
        self.endings(Reason::MaxPlies) == self.games()
    }

    pub fn endings(&self, reason: Reason) -> u64 {
        self.matchups.iter().map(|matchup| matchup.tally.by_reason[reason as usize].games()).sum()
    }
}

/// One agent's results on one board.
#[derive(Clone, Debug)]
pub(crate) struct Standing {
    pub name: String,
    /// Against each opponent that it met, in the order of the standings.
    pub matchups: Vec<Arc<Matchup>>,
    pub rating: Rating,
    /// Against the agent below it in the standings, if the two can be compared.
    pub over_next: Option<Comparison>,
    /// What a reader should know about the rating.
    pub note: String,
}

impl Standing {
    /// The tally of each of its matchups, with its seat there.
    pub fn tallies(&self) -> impl Iterator<Item = (&Tally, usize)> {
        self.matchups.iter().map(|matchup| (&matchup.tally, matchup.seat(&self.name)))
    }

    pub fn wdl(&self) -> Wdl {
        self.matchups.iter().map(|matchup| matchup.wdl(&self.name)).sum()
    }

    /// Its score against all its opponents.
    pub fn estimate(&self) -> Estimate {
        let parts = self.matchups.iter().map(|m| (m.estimate(&self.name), m.tally.wdl().games() as f64));
        Estimate::pooled(&parts.collect::<Vec<_>>())
    }

    /// Its games as black and as white, if colours are known.
    pub fn by_colour(&self) -> Option<[Wdl; 2]> {
        let black: Option<Wdl> = self.tallies().map(|(tally, seat)| tally.as_black(seat)).sum();
        let opposite: Option<Wdl> = self.tallies().map(|(tally, seat)| tally.as_black(1 - seat)).sum();
        Some([black?, opposite?.reversed()])
    }

    pub fn losses(&self, reason: Reason) -> u64 {
        self.tallies().map(|(tally, seat)| tally.losses(seat, reason)).sum()
    }

    /// The games that it lost by a fault of its own.
    pub fn forfeits(&self) -> u64 {
        self.matchups.iter().map(|matchup| matchup.tally.forfeits(matchup.seat(&self.name))).sum()
    }

    /// Whether the cause of each of its losses is known, which an imported table may not say.
    pub fn has_reasons(&self) -> bool {
        let known = Reason::ALL.into_iter().filter(|&reason| reason != Reason::Recorded);
        known.map(|reason| self.losses(reason)).sum::<u64>() == self.wdl().losses
    }

    pub fn moves(&self) -> u64 {
        self.tallies().map(|(tally, seat)| tally.moves[seat]).sum()
    }

    /// As [`Tally::answers`].
    pub fn answers(&self) -> Option<[u64; 2]> {
        self.tallies().try_fold([0_u64; 2], |sums, (tally, seat)| {
            tally.answers(seat).map(|counts| [0, 1].map(|count| sums[count].saturating_add(counts[count])))
        })
    }

    pub fn timing(&self) -> Timing {
        let mut timing = Timing::default();
        self.tallies().for_each(|(tally, seat)| timing.merge(tally.timings[seat]));
        timing
    }

    /// The mean time of a move. Pairings time different shares of their moves, so each one's
    /// mean is weighted by all the moves made in it.
    pub fn seconds_per_move(&self) -> Option<f64> {
        let mut nanos = 0.0;
        let mut moves = 0.0;
        for (tally, seat) in self.tallies().filter(|&(tally, seat)| tally.timings[seat].moves > 0) {
            let timing = tally.timings[seat];
            let made = tally.moves[seat] as f64;
            nanos += made * timing.mean_nanos();
            moves += made;
        }
        (moves > 0.0).then(|| nanos / moves / 1e9)
    }

    /// Puts the rating's notes into words. `names` are by the ratings' numbering.
    fn describe_rating(&self, names: &[&str], groups: usize) -> String {
        let wdl = self.wdl();
        let mut notes = Vec::new();
        if groups > 1 {
            notes.push(format!(
                "group {} of {groups} that never met: compare only within it",
                self.rating.group + 1
            ));
        }
        if wdl.draws == wdl.games() {
            notes.push("drew every game".to_owned());
        }
        if self.matchups.iter().any(|m| m.is_repetitive()) {
            notes.push("rests on a few repeated games".to_owned());
        }
        notes.extend(self.rating.notes.iter().map(|note| match *note {
            RatingNote::Anchor => "anchor".to_owned(),
            RatingNote::Unbounded { margin } => {
                let cause = match wdl {
                    Wdl { wins: 0, draws: 0, .. } => "lost every game",
                    Wdl { draws: 0, losses: 0, .. } => "won every game",
                    _ => "won or lost every game against some agents",
                };
                let peers = margin.map(|margin| format!(" (±{margin:.0} among the agents near it)"));
                format!(
                    "{cause}, so the gap has no upper bound and its elo is a guess{}",
                    peers.unwrap_or_default()
                )
            }
            RatingNote::FewUpsets => "nearly all its games went one way, so its rating is rough".to_owned(),
            RatingNote::ZeroIsPrior => "0 is only the mean of such guesses".to_owned(),
            RatingNote::Misfit { opponent, scored, predicted } => format!(
                "scored {:.0}% against {} where the ratings predict {:.0}%",
                100.0 * scored,
                names[opponent],
                100.0 * predicted
            ),
        }));
        notes.join("; ")
    }
}
