//! Tallies of games, and what follows from them: scores, ratings, verdicts and warnings.

mod matchup;
mod sequential;
mod standing;
mod tally;
mod warnings;
mod wdl;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::board::{Reason, Rules};
use crate::stats::rate;

pub(crate) use matchup::{Crosstable, Matchup};
pub(crate) use sequential::{TestResult, TestState};
pub(crate) use standing::Standing;
pub(crate) use tally::{FEW_DISTINCT, GameSummary, SAMPLES, SampleGame, Tally};
pub(crate) use wdl::Wdl;

/// Results arranged for reading: by board, with the agents rated and ranked.
#[derive(Debug)]
pub(crate) struct Standings {
    pub boards: Vec<BoardStandings>,
    pub test: Option<TestResult>,
    /// Whether games are missing, because a run was cut short or is one shard of several.
    pub partial: bool,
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
    /// Ratings have mean 0, or put `anchor` at 0 on the boards where it played.
    pub fn new(Crosstable { matchups, test, partial }: Crosstable, anchor: Option<&str>) -> Self {
        let mut boards: Vec<Vec<Arc<Matchup>>> = Vec::new();
        for matchup in matchups.into_iter().map(Arc::new) {
            match boards.iter_mut().rfind(|board| board[0].board == matchup.board) {
                Some(board) => board.push(matchup),
                None => boards.push(vec![matchup]),
            }
        }
        let boards = boards.into_iter().map(|matchups| BoardStandings::new(matchups, anchor)).collect();
        Self { boards, test, partial }
    }

    pub fn games(&self) -> u64 {
        self.boards.iter().map(BoardStandings::games).sum()
    }

    /// Every agent, in the order of the last board's standings and then of the earlier ones'.
    pub fn agents(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        let standings = self.boards.iter().rev().flat_map(|board| &board.ranking);
        standings.map(|standing| standing.name.as_str()).filter(|&name| seen.insert(name)).collect()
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
    fn new(mut matchups: Vec<Arc<Matchup>>, anchor: Option<&str>) -> Self {
        // Sorted, so that the order in which results arrived changes no digit.
        matchups.sort_by(|one, other| one.agents.cmp(&other.agents));
        let names = matchups.iter().flat_map(|matchup| &matchup.agents).map(String::as_str);
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        let number = |name: &str| names.binary_search(&name).ok();
        let (mut edges, mut by_agent) = (Vec::new(), vec![Vec::new(); names.len()]);
        for matchup in &matchups {
            let players = matchup.agents.each_ref().map(|name| number(name).expect("it is among the names"));
            edges.push(matchup.edge(players));
            players.into_iter().for_each(|player| by_agent[player].push(Arc::clone(matchup)));
        }
        let ratings = rate(names.len(), &edges, anchor.and_then(number));
        let groups = ratings.iter().map(|rating| rating.group + 1).max().unwrap_or(0);
        let mut ranked: Vec<_> = names.iter().copied().zip(by_agent).zip(ratings).collect();
        ranked.sort_by_key(|(_, rating)| (rating.group, -(rating.elo * 1e4).round() as i64));
        let ranks: HashMap<&str, usize> = ranked.iter().map(|((name, _), _)| *name).zip(0..).collect();
        let ranking = ranked.into_iter().map(|((name, mut matchups), rating)| {
            matchups.sort_by_key(|matchup| ranks[matchup.opponent(name)]);
            let standing = Standing { name: name.to_owned(), matchups, rating, note: String::new() };
            Standing { note: standing.describe_rating(&names, groups), ..standing }
        });
        let ranking = ranking.collect();
        Self { rules: matchups[0].board, matchups, ranking }
    }

    pub fn standing(&self, agent: &str) -> Option<&Standing> {
        self.ranking.iter().find(|standing| standing.name == agent)
    }

    pub fn title(&self) -> String {
        self.rules.map_or_else(|| "Results".to_owned(), |rules| rules.to_string())
    }

    pub fn games(&self) -> u64 {
        self.matchups.iter().map(|matchup| matchup.tally.wdl().games()).sum()
    }

    /// Where its games started, if that is known.
    pub fn openings(&self) -> Option<String> {
        let kinds: BTreeSet<&str> =
            self.matchups.iter().filter_map(|matchup| matchup.openings.as_deref()).collect();
        (!kinds.is_empty()).then(|| Vec::from_iter(kinds).join(" and "))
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

    pub fn endings(&self, reason: Reason) -> u64 {
        self.matchups.iter().map(|matchup| matchup.tally.by_reason[reason as usize].games()).sum()
    }
}
