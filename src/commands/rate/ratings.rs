//! The ratings that a folder gathers: each agent's place on the scale, and its matches against the others.

use serde::{Deserialize, Serialize};

use super::evidence;
use super::scale::Scale;

use crate::arena::standings::{Matchup, Tally};
use crate::arena::stats::{Elo, score_of};
use crate::game::Rules;
use crate::sorting::{Order, distinct};

/// One board's scale, and the agents that have been placed on it.
pub(crate) struct Ratings {
    pub rules: Rules,
    pub scale: Scale,
    /// In the order in which they were rated.
    pub rows: Vec<Rated>,
}

/// An agent's rating at one step of its training. It never changes once its call is over.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rated<T = Tally> {
    pub name: String,
    pub step: Option<u64>,
    pub seed: u64,
    /// Such as `100ms a move`, or empty.
    #[serde(default)]
    pub clock: String,
    pub elo: Elo,
    /// Which rungs it stands between, and in a few words each of its warnings, since a program may read only the table.
    pub note: String,
    pub warnings: Vec<String>,
    /// By the rung's name, weakest first. The agent is in seat 0.
    pub tallies: Vec<(String, T)>,
    #[serde(default = "Vec::new")]
    pub matches: Vec<HeadToHead<T>>,
}

/// An agent's games against another of the same call. They move no rating.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HeadToHead<T = Tally> {
    pub opponent: String,
    /// The agent's in the tally.
    pub seat: usize,
    pub tally: T,
    /// The agent's score, by the two ratings.
    pub predicted: f64,
    /// Whether its score is further from that than the errors of both explain.
    pub disagrees: bool,
}

impl HeadToHead {
    pub fn matchup(&self, agent: &str) -> Matchup {
        let mut names = [agent, &self.opponent];
        names.rotate_left(self.seat);
        matchup(names, &self.tally)
    }
}

impl<T> Rated<T> {
    /// The same, with its tallies as they are stored, or as they are in memory.
    pub fn converted<U: TryFrom<T>>(self) -> Result<Rated<U>, U::Error> {
        let Self { name, step, seed, clock, elo, note, warnings, tallies, matches } = self;
        let tallies = tallies
            .into_iter()
            .map(|(rung, tally)| Ok((rung, tally.try_into()?)))
            .collect::<Result<_, _>>()?;
        let converted = |HeadToHead::<T> { opponent, seat, tally, predicted, disagrees }| {
            Ok(HeadToHead { opponent, seat, tally: tally.try_into()?, predicted, disagrees })
        };
        let matches = matches.into_iter().map(converted).collect::<Result<_, _>>()?;
        Ok(Rated { name, step, seed, clock, elo, note, warnings, tallies, matches })
    }
}

impl Rated {
    /// Its games against each rung.
    pub fn matchups(&self) -> impl Iterator<Item = Matchup> {
        self.tallies.iter().map(|(rung, tally)| matchup([&self.name, rung], tally))
    }

    /// All its games against the rungs.
    pub fn total(&self) -> Tally {
        let mut total = Tally::default();
        self.tallies.iter().for_each(|(_, tally)| total.merge(tally));
        total
    }

    /// Its name, and its step if it has one.
    pub fn title(&self) -> String {
        let step = self.step.map(|step| format!(" at step {}", crate::units::grouped(step)));
        self.name.clone() + &step.unwrap_or_default()
    }

    /// Records the games of two agents, given in their seats. The one that did better than its rating is warned of.
    pub fn add_match(agents: [&mut Self; 2], tally: Tally) {
        let tally = without_samples(tally);
        let sides = [0, 1].map(|seat| (agents[seat].name.clone(), agents[seat].elo));
        for (seat, agent) in agents.into_iter().enumerate() {
            let (opponent, elo) = sides[1 - seat].clone();
            let predicted = score_of(agent.elo.estimate - elo.estimate);
            let mut games = HeadToHead { opponent, seat, tally: tally.clone(), predicted, disagrees: false };
            let played = games.matchup(&agent.name).estimate(&agent.name);
            let has_outscored = played.interval.low > best_predicted(agent.elo, elo) + evidence::SLACK;
            games.disagrees = has_outscored
                || 1.0 - played.interval.high > best_predicted(elo, agent.elo) + evidence::SLACK;
            if games.disagrees {
                agent.note += &format!("; its match with {} disagrees with the scale", games.opponent);
            }
            if has_outscored {
                agent.warnings.push(format!(
                    "{} scored {:.0}% against {}, where their ratings predict {:.0}%, so their match disagrees with the scale. \
                     Both can be true: a rating says how an agent fares against many others, and one opponent may suit it",
                    agent.title(),
                    100.0 * played.score,
                    games.opponent,
                    100.0 * predicted
                ));
            }
            agent.matches.push(games);
        }
    }
}

/// The highest score against `other` that two ratings allow.
fn best_predicted(own: Elo, other: Elo) -> f64 {
    let doubts =
        own.high.zip(other.low).map(|(high, low)| libm::hypot(high - own.estimate, other.estimate - low));
    doubts.map_or(1.0, |doubt| score_of(own.estimate - other.estimate + doubt))
}

/// What an agent is called in its games: `net@400` at step 400, so that each checkpoint is an agent of its own.
pub(crate) fn player_name(name: &str, step: Option<u64>) -> String {
    step.map_or_else(|| name.to_owned(), |step| format!("{name}@{step}"))
}

pub(super) fn without_samples(tally: Tally) -> Tally {
    Tally { samples: Default::default(), ..tally }
}

fn matchup(agents: [&str; 2], tally: &Tally) -> Matchup {
    // Openings are drawn at random, so one that comes up again is as good a draw as any.
    Matchup {
        agents: agents.map(str::to_owned),
        repeats_are_sound: true,
        tally: tally.clone(),
        ..Matchup::default()
    }
}

impl Ratings {
    /// Adds a row, in the place of any with its name and step.
    pub fn put(&mut self, row: Rated) {
        match self.rows.iter_mut().find(|other| (&other.name, other.step) == (&row.name, row.step)) {
            Some(other) => *other = row,
            None => self.rows.push(row),
        }
    }
    /// The rows that have a step, as curves in the order of their steps. A name is a curve, but names that each have
    /// one row, at a step of its own and on the same clock, make one together.
    pub fn curves(&self) -> Vec<Vec<&Rated>> {
        let mut curves: Vec<Vec<&Rated>> = Vec::new();
        for row in self.rows.iter().filter(|row| row.step.is_some()) {
            match curves.iter_mut().find(|curve| curve[0].name == row.name) {
                Some(curve) => curve.push(row),
                None => curves.push(vec![row]),
            }
        }
        let singles: Vec<&Rated> =
            curves.iter().filter(|curve| curve.len() == 1).map(|curve| curve[0]).collect();
        let steps = distinct(singles.iter().map(|row| row.step));
        if singles.len() > 1
            && steps.len() == singles.len()
            && singles.iter().all(|row| row.clock == singles[0].clock)
        {
            curves.retain(|curve| curve.len() > 1);
            curves.push(singles);
        }
        curves.iter_mut().for_each(|curve| curve.order_by_key(|row| row.step));
        curves
    }
}
