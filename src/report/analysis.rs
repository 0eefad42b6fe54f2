//! Results arranged for reading: by board, with the agents rated and ranked.

use std::collections::{BTreeSet, HashMap};

use super::matchup::Matchup;
use super::standing::Standing;
use crate::board::{Reason, Rules};
use crate::stats::rate;
use crate::tournament::{Contest, Record, Results, TestResult};

#[derive(Debug)]
pub(crate) struct Analysis<'a> {
    pub boards: Vec<BoardAnalysis<'a>>,
    pub test: Option<&'a TestResult>,
    /// Whether games are missing, because a run was cut short or is one shard of several.
    pub partial: bool,
}

#[derive(Debug)]
pub(crate) struct BoardAnalysis<'a> {
    pub rules: Option<Rules>,
    pub contests: Vec<&'a Contest>,
    /// Group by group, strongest first.
    pub standings: Vec<Standing<'a>>,
}

impl<'a> Analysis<'a> {
    /// Ratings have mean 0, or put `anchor` at 0 on the boards where it played.
    pub fn new(results: &'a Results, anchor: Option<&str>) -> Self {
        let mut boards: Vec<Vec<&Contest>> = Vec::new();
        for contest in &results.contests {
            match boards.iter_mut().rfind(|board| board[0].board == contest.board) {
                Some(board) => board.push(contest),
                None => boards.push(vec![contest]),
            }
        }
        let boards = boards.into_iter().map(|contests| BoardAnalysis::new(contests, anchor)).collect();
        Self { boards, test: results.test.as_ref(), partial: results.partial }
    }

    pub fn games(&self) -> u64 {
        self.boards.iter().map(BoardAnalysis::games).sum()
    }

    /// Every agent, in the order of the last board's standings and then of the earlier ones'.
    pub fn agents(&self) -> Vec<&'a str> {
        let mut seen = BTreeSet::new();
        let standings = self.boards.iter().rev().flat_map(|board| &board.standings);
        standings.map(|standing| standing.name).filter(|&name| seen.insert(name)).collect()
    }

    /// Whether it compares boards rather than agents.
    pub fn is_survey(&self) -> bool {
        self.boards.len() > 1
            && self.boards.iter().all(|board| {
                board.is_self_play()
                    && board.black().is_some()
                    && board.contests[0].agents == self.boards[0].contests[0].agents
            })
    }
}

impl<'a> BoardAnalysis<'a> {
    fn new(mut contests: Vec<&'a Contest>, anchor: Option<&str>) -> Self {
        // Sorted, so that the order in which results arrived changes no digit.
        contests.sort_by_key(|contest| &contest.agents);
        let names: BTreeSet<&str> =
            contests.iter().flat_map(|contest| &contest.agents).map(String::as_str).collect();
        let names: Vec<&str> = names.into_iter().collect();
        let number = |name: &str| names.binary_search(&name).ok();
        let (mut meetings, mut matchups) = (Vec::new(), vec![Vec::new(); names.len()]);
        for matchup in contests.iter().map(|contest| Matchup::new(contest)) {
            let seats = [matchup.agent(), matchup.opponent()]
                .map(|name| number(name).expect("it is among the names"));
            meetings.push(matchup.meeting(seats));
            matchups[seats[0]].push(matchup);
            matchups[seats[1]].push(matchup.reversed());
        }
        let ratings = rate(names.len(), &meetings, anchor.and_then(number));
        let groups = ratings.iter().map(|rating| rating.group + 1).max().unwrap_or(0);
        let standing = |((&name, matchups), rating)| Standing { name, matchups, rating, note: String::new() };
        let mut standings: Vec<Standing<'a>> =
            names.iter().zip(matchups).zip(ratings).map(standing).collect();
        standings
            .sort_by_key(|standing| (standing.rating.group, -(standing.rating.elo * 1e4).round() as i64));
        let ranks: HashMap<&str, usize> = standings.iter().map(|standing| standing.name).zip(0..).collect();
        for standing in &mut standings {
            standing.matchups.sort_by_key(|matchup| ranks[matchup.opponent()]);
            standing.annotate(&names, groups);
        }
        Self { rules: contests[0].board, contests, standings }
    }

    pub fn standing(&self, agent: &str) -> Option<&Standing<'a>> {
        self.standings.iter().find(|standing| standing.name == agent)
    }

    pub fn title(&self) -> String {
        self.rules.map_or_else(|| "Results".to_owned(), |rules| rules.to_string())
    }

    pub fn games(&self) -> u64 {
        self.contests.iter().map(|contest| contest.tally.record().games()).sum()
    }

    /// Where its games started, if that is known.
    pub fn openings(&self) -> Option<String> {
        let kinds: BTreeSet<&str> =
            self.contests.iter().filter_map(|contest| contest.openings.as_deref()).collect();
        (!kinds.is_empty()).then(|| Vec::from_iter(kinds).join(" and "))
    }

    /// Whether one agent only played its copy.
    pub fn is_self_play(&self) -> bool {
        matches!(self.contests[..], [Contest { agents: [agent, copy], .. }] if copy.strip_suffix("#2") == Some(agent))
    }

    /// All the games from black's side, if colours are known.
    pub fn black(&self) -> Option<Record> {
        self.contests.iter().flat_map(|contest| [0, 1].map(|seat| contest.tally.as_black(seat))).sum()
    }

    pub fn mean_plies(&self) -> Option<f64> {
        let plies: Option<u64> = self.contests.iter().map(|contest| contest.tally.plies()).sum();
        plies.map(|plies| plies as f64 / self.games() as f64)
    }

    /// The sum of the pairings' distinct games, if moves are known.
    pub fn distinct_games(&self) -> Option<u64> {
        self.contests.iter().map(|contest| contest.tally.distinct_games()).sum()
    }

    pub fn endings(&self, reason: Reason) -> u64 {
        self.contests.iter().map(|contest| contest.tally.by_reason[reason as usize].games()).sum()
    }
}
