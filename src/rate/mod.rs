//! One number for an agent's strength: its place on a board's fixed scale. `docs/rating.md` gives the method.
//!
//! Nothing here plays a game. A [`Scale`] and a [`Placement`] each say which games they need next, and are told how
//! those went.

mod placement;
mod scale;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::board::Rules;
use crate::standings::{Matchup, Tally};
use crate::stats::Elo;

pub(crate) use placement::{Next, Placement, Precision};
pub(crate) use scale::Scale;

/// One board's scale, and the agents that have been placed on it.
pub(crate) struct Ratings {
    pub rules: Rules,
    pub scale: Scale,
    /// In the order in which they were rated.
    pub rows: Vec<Rated>,
}

/// An agent's rating at one step of its training. It never changes once it is made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rated {
    pub name: String,
    pub step: Option<u64>,
    pub seed: u64,
    pub elo: Elo,
    /// Which rungs it stands between.
    pub note: String,
    pub warnings: Vec<String>,
    /// By the rung's name, weakest first. The agent is in seat 0.
    pub tallies: Vec<(String, Tally)>,
}

impl Rated {
    pub fn matchups(&self) -> impl Iterator<Item = Matchup> {
        self.tallies.iter().map(|(rung, tally)| matchup([&self.name, rung], tally))
    }

    /// All its games, whatever the rung.
    pub fn total(&self) -> Tally {
        merged(self.tallies.iter().map(|(_, tally)| tally))
    }

    /// Its name, and its step if it has one.
    pub fn title(&self) -> String {
        title(&self.name, self.step)
    }
}

pub(crate) fn title(name: &str, step: Option<u64>) -> String {
    step.map_or_else(|| name.to_owned(), |step| format!("{name} at step {}", crate::units::grouped(step)))
}

fn merged<'a>(tallies: impl Iterator<Item = &'a Tally>) -> Tally {
    let mut total = Tally::default();
    tallies.for_each(|tally| total.merge(tally));
    total
}

fn matchup(agents: [&str; 2], tally: &Tally) -> Matchup {
    // A rating is defined over random openings, so one that comes up again is as good a draw as any.
    Matchup {
        agents: agents.map(str::to_owned),
        repeats_are_sound: true,
        tally: tally.clone(),
        ..Matchup::default()
    }
}

impl Ratings {
    /// The rows that have a step, as curves in the order of their steps. A name is a curve, but names that each have
    /// one row, at a step of its own, make one together.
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
        let steps = std::collections::BTreeSet::from_iter(singles.iter().map(|row| row.step));
        if singles.len() > 1 && steps.len() == singles.len() {
            curves.retain(|curve| curve.len() > 1);
            curves.push(singles);
        }
        curves.iter_mut().for_each(|curve| curve.sort_by_key(|row| row.step));
        curves
    }
}
