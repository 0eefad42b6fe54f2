//! Elo ratings with 95% intervals, whatever the results.
//!
//! Agents that met, directly or through others, form a *group*, which is rated alone. Within it,
//! agents that took points from each other form a *tier*. Ratings within a tier come from its own
//! games alone. Between tiers every game went one way and no finite gap fits best, so a prior
//! places them, and their intervals are one-sided.

use std::collections::BTreeMap;

use super::bradley_terry::{Edge, fit, information};
use super::elo::{SLOPE, score_of};
use super::graph::{classes, reach};
use super::interval::Z;
use super::shocks::{Noise, Shocks};

/// The games of two agents, from the side of the first.
#[derive(Clone, Debug)]
pub(crate) struct Meeting {
    pub agents: [usize; 2],
    pub games: f64,
    pub points: f64,
    /// How many independent units the games amount to.
    pub units: f64,
    pub noise: Noise,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rating {
    pub elo: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// From 0, in the order of the groups' first agents.
    pub group: usize,
    pub remarks: Vec<Remark>,
}

impl Rating {
    pub fn is_unbounded(&self) -> bool {
        self.remarks.iter().any(|remark| matches!(remark, Remark::Unbounded { .. }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Remark {
    Anchor,
    /// Its gap to the main tier is set by the prior. `margin` is half its interval within its own
    /// tier, if that has others in it.
    Unbounded {
        margin: Option<f64>,
    },
    /// The ratings mispredict one of its meetings, as in a cycle.
    Misfit {
        opponent: usize,
        scored: f64,
        predicted: f64,
    },
}

/// Rates agents numbered from 0. Each group has mean 0, unless it holds the anchor.
pub(crate) fn rate(agents: usize, meetings: &[Meeting], anchor: Option<usize>) -> Vec<Rating> {
    let met = reach(agents, meetings.iter().flat_map(|m| [m.agents, [m.agents[1], m.agents[0]]]));
    let took_points = reach(agents, meetings.iter().flat_map(scoring_arrows));
    let mut ratings = vec![Rating::default(); agents];
    for (number, group) in classes(0..agents, &met).iter().enumerate() {
        let tiers = classes(group.iter().copied(), &took_points);
        let anchor = anchor.filter(|anchor| group.contains(anchor));
        rate_group(&Tiers::new(agents, tiers, anchor, &took_points), meetings, &mut ratings);
        group.iter().for_each(|&agent| ratings[agent].group = number);
    }
    note_misfits(meetings, &took_points, &mut ratings);
    ratings
}

fn scoring_arrows(meeting: &Meeting) -> impl Iterator<Item = [usize; 2]> {
    let [a, b] = meeting.agents;
    [(meeting.points > 0.0).then_some([a, b]), (meeting.points < meeting.games).then_some([b, a])]
        .into_iter()
        .flatten()
}

/// One group's tiers.
struct Tiers<'a> {
    members: Vec<Vec<usize>>,
    /// Each agent's tier and its place there, if it is in this group.
    places: Vec<Option<[usize; 2]>>,
    /// The tier that intervals refer to: the anchor's, or else the largest and then the strongest.
    main: usize,
    anchor: Option<usize>,
    took_points: &'a [Vec<bool>],
}

impl<'a> Tiers<'a> {
    fn new(
        agents: usize,
        members: Vec<Vec<usize>>,
        anchor: Option<usize>,
        took_points: &'a [Vec<bool>],
    ) -> Self {
        let mut places = vec![None; agents];
        for (tier, members) in members.iter().enumerate() {
            members.iter().enumerate().for_each(|(place, &agent)| places[agent] = Some([tier, place]));
        }
        let claim = |tier: &Vec<usize>| {
            let beaten = took_points[tier[0]].iter().filter(|&&beaten| beaten).count();
            (anchor.is_some_and(|anchor| tier.contains(&anchor)), tier.len(), beaten)
        };
        let main = (0..members.len()).max_by_key(|&tier| claim(&members[tier])).unwrap_or(0);
        Self { members, places, main, anchor, took_points }
    }

    fn locate(&self, meeting: &Meeting) -> Option<[[usize; 2]; 2]> {
        Some([self.places[meeting.agents[0]]?, self.places[meeting.agents[1]]?])
    }
}

fn rate_group(tiers: &Tiers<'_>, meetings: &[Meeting], ratings: &mut [Rating]) {
    let within: Vec<Vec<(f64, f64)>> =
        (0..tiers.members.len()).map(|tier| rate_tier(tiers, tier, meetings)).collect();
    // One virtual draw gives the estimate. z² virtual losses give Wilson's bound on a sweep.
    let [levels, bounds] =
        [(1.0, 0.5), (Z * Z, Z * Z)].map(|prior| place_tiers(tiers, &within, meetings, prior));
    let elo = |[tier, place]: [usize; 2]| levels[tier] + within[tier][place].0;
    let placed = || tiers.places.iter().enumerate().filter_map(|(agent, place)| Some((agent, (*place)?)));
    let origin = match tiers.anchor.and_then(|anchor| tiers.places[anchor]) {
        Some(place) => elo(place),
        None => placed().map(|(_, place)| elo(place)).sum::<f64>() / placed().count() as f64,
    };
    let leader = tiers.members[tiers.main][0];
    // A lone leader that is no anchor is no fixed point either. It takes half the slack of its
    // nearest gap, so that its bound and another's lie as far apart as the agents surely do.
    let is_adrift = tiers.anchor.is_none() && tiers.members[tiers.main].len() == 1;
    let beaten = (0..levels.len())
        .filter(|&tier| is_adrift && tier != tiers.main && tiers.took_points[leader][tiers.members[tier][0]]);
    let shared_slack =
        beaten.map(|tier| (levels[tier] - bounds[tier]).abs() / 2.0).min_by(f64::total_cmp).unwrap_or(0.0);
    for (agent, [tier, place]) in placed() {
        let (rating, margin) = (&mut ratings[agent], within[tier][place].1);
        let has_peers = tiers.members[tier].len() > 1;
        rating.elo = elo([tier, place]) - origin;
        if tiers.anchor == Some(agent) {
            (rating.low, rating.high) = (Some(0.0), Some(0.0));
            rating.remarks.push(Remark::Anchor);
        } else if tier == tiers.main && has_peers {
            (rating.low, rating.high) = (Some(rating.elo - margin), Some(rating.elo + margin));
        } else if tier == tiers.main {
            rating.low = (levels.len() > 1).then_some(rating.elo - shared_slack);
            rating.remarks.push(Remark::Unbounded { margin: None });
        } else {
            let bound = rating.elo - levels[tier] + bounds[tier] - shared_slack;
            rating.low = tiers.took_points[agent][leader].then_some((bound - margin).min(rating.elo));
            rating.high = tiers.took_points[leader][agent].then_some((bound + margin).max(rating.elo));
            rating.remarks.push(Remark::Unbounded { margin: has_peers.then_some(margin) });
        }
    }
}

/// Each member's rating within its tier, and half its interval about the anchor or the mean.
fn rate_tier(tiers: &Tiers<'_>, tier: usize, meetings: &[Meeting]) -> Vec<(f64, f64)> {
    let size = tiers.members[tier].len();
    if size == 1 {
        return vec![(0.0, 0.0)];
    }
    let inside = meetings.iter().filter_map(|meeting| {
        let [a, b] = tiers.locate(meeting).filter(|[a, b]| a[0] == tier && b[0] == tier)?;
        Some((
            Edge { players: [a[1], b[1]], games: meeting.games, points: meeting.points, handicap: 0.0 },
            &meeting.noise,
        ))
    });
    let (edges, noises): (Vec<Edge>, Vec<&Noise>) = inside.unzip();
    let ratings = fit(size, &edges);
    let (information, shocks) = (information(&edges, &ratings), Shocks::new(&edges, &noises, &ratings));
    let anchor = tiers.anchor.and_then(|anchor| tiers.places[anchor]).filter(|place| place[0] == tier);
    let margin = |place: usize| {
        let origin =
            |other| anchor.map_or(1.0 / size as f64, |anchor| f64::from(u8::from(anchor[1] == other)));
        let contrast = (0..size).map(|other| f64::from(u8::from(other == place)) - origin(other));
        Z * SLOPE * shocks.variance(&information.solve(contrast.collect())).sqrt()
    };
    ratings.iter().enumerate().map(|(place, &rating)| (rating, margin(place))).collect()
}

/// Each tier's level above the main one, after giving the swept side of each two tiers that met
/// `virtual_points` out of `virtual_units` more.
fn place_tiers(
    tiers: &Tiers<'_>,
    within: &[Vec<(f64, f64)>],
    meetings: &[Meeting],
    (virtual_units, virtual_points): (f64, f64),
) -> Vec<f64> {
    let across = || meetings.iter().filter_map(|m| Some((m, tiers.locate(m).filter(|[a, b]| a[0] != b[0])?)));
    let key = |[a, b]: [[usize; 2]; 2]| (a[0].min(b[0]), a[0].max(b[0]));
    let mut units = BTreeMap::new();
    across().for_each(|(meeting, places)| *units.entry(key(places)).or_insert(0.0) += meeting.units);
    let edge = |(meeting, [a, b]): (&Meeting, [[usize; 2]; 2])| {
        let share = meeting.units / units[&key([a, b])];
        let (games, conceded) = (meeting.units + share * virtual_units, share * virtual_points);
        let points = if meeting.points > 0.0 { games - conceded } else { conceded };
        Edge { players: [a[0], b[0]], games, points, handicap: within[a[0]][a[1]].0 - within[b[0]][b[1]].0 }
    };
    let levels = fit(tiers.members.len(), &across().map(edge).collect::<Vec<_>>());
    levels.iter().map(|level| level - levels[tiers.main]).collect()
}

/// Remarks on each agent's worst-predicted meeting, if it is off both surely and by much.
fn note_misfits(meetings: &[Meeting], took_points: &[Vec<bool>], ratings: &mut [Rating]) {
    let mut worst = vec![(0.05, None); ratings.len()];
    for meeting in
        meetings.iter().filter(|Meeting { agents: [a, b], .. }| took_points[*a][*b] && took_points[*b][*a])
    {
        let [a, b] = meeting.agents;
        let (scored, predicted) = (meeting.points / meeting.games, score_of(ratings[a].elo - ratings[b].elo));
        let gap = (scored - predicted).abs();
        let sure = gap > 4.0 * (predicted * (1.0 - predicted) / meeting.units).sqrt();
        for (agent, opponent, scored, predicted) in
            [(a, b, scored, predicted), (b, a, 1.0 - scored, 1.0 - predicted)]
        {
            if sure && gap > worst[agent].0 {
                worst[agent] = (gap, Some(Remark::Misfit { opponent, scored, predicted }));
            }
        }
    }
    ratings.iter_mut().zip(worst).for_each(|(rating, (_, remark))| rating.remarks.extend(remark));
}
