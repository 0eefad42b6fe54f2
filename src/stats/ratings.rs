//! Elo ratings with 95% intervals, whatever the results.
//!
//! Agents that met, directly or through others, form a *group*, which is rated alone. Within it,
//! agents that took points from each other form a *tier*. Ratings within a tier come from its own
//! games alone. Between tiers every game went one way and no finite gap fits best, so a prior
//! places them, and their intervals are one-sided.

use std::collections::BTreeMap;

use super::bradley_terry::{Edge, SLOPE, ScoreCovariance, fit, information, score_of};
use super::interval::Z;

#[derive(Clone, Debug, Default)]
pub(crate) struct Rating {
    pub elo: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// From 0, in the order of the groups' first agents.
    pub group: usize,
    pub notes: Vec<RatingNote>,
}

impl Rating {
    pub fn is_unbounded(&self) -> bool {
        self.notes.iter().any(|remark| matches!(remark, RatingNote::Unbounded { .. }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RatingNote {
    Anchor,
    /// Its gap to the main tier is set by the prior. `margin` is half its interval within its own
    /// tier, if that has others in it.
    Unbounded {
        margin: Option<f64>,
    },
    /// The ratings mispredict its score against one opponent, as in rock-paper-scissors.
    Misfit {
        opponent: usize,
        scored: f64,
        predicted: f64,
    },
}

/// Rates agents numbered from 0. Each group has mean 0, unless it holds the anchor.
pub(crate) fn rate(agents: usize, edges: &[Edge], anchor: Option<usize>) -> Vec<Rating> {
    let met = reach(agents, edges.iter().flat_map(|m| [m.players, [m.players[1], m.players[0]]]));
    let took_points = reach(agents, edges.iter().flat_map(scoring_arrows));
    let mut ratings = vec![Rating::default(); agents];
    for (number, group) in classes(0..agents, &met).iter().enumerate() {
        let tiers = classes(group.iter().copied(), &took_points);
        let anchor = anchor.filter(|anchor| group.contains(anchor));
        rate_group(&Tiers::new(agents, tiers, anchor, &took_points), edges, &mut ratings);
        group.iter().for_each(|&agent| ratings[agent].group = number);
    }
    note_misfits(edges, &took_points, &mut ratings);
    ratings
}

fn scoring_arrows(edge: &Edge) -> impl Iterator<Item = [usize; 2]> {
    let [a, b] = edge.players;
    [(edge.points > 0.0).then_some([a, b]), (edge.points < edge.games).then_some([b, a])]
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

    fn locate(&self, edge: &Edge) -> Option<[[usize; 2]; 2]> {
        Some([self.places[edge.players[0]]?, self.places[edge.players[1]]?])
    }
}

fn rate_group(tiers: &Tiers<'_>, edges: &[Edge], ratings: &mut [Rating]) {
    let within: Vec<Vec<(f64, f64)>> =
        (0..tiers.members.len()).map(|tier| rate_tier(tiers, tier, edges)).collect();
    // One virtual draw gives the estimate. z² virtual losses give Wilson's bound on a sweep.
    let [levels, bounds] =
        [(1.0, 0.5), (Z * Z, Z * Z)].map(|prior| place_tiers(tiers, &within, edges, prior));
    let elo = |[tier, place]: [usize; 2]| levels[tier] + within[tier][place].0;
    let placed = || tiers.places.iter().enumerate().filter_map(|(agent, place)| Some((agent, (*place)?)));
    let origin = match tiers.anchor.and_then(|anchor| tiers.places[anchor]) {
        Some(place) => elo(place),
        None => placed().map(|(_, place)| elo(place)).sum::<f64>() / placed().count() as f64,
    };
    let leader = tiers.members[tiers.main][0];
    // If the main tier is one agent that is not the anchor, its own rating is uncertain too. It shares
    // the distance from estimate to bound with the nearest tier, so that the two bounds differ by
    // exactly the gap that the games prove.
    let is_lone_leader = tiers.anchor.is_none() && tiers.members[tiers.main].len() == 1;
    let beaten = (0..levels.len()).filter(|&tier| {
        is_lone_leader && tier != tiers.main && tiers.took_points[leader][tiers.members[tier][0]]
    });
    let shared_slack =
        beaten.map(|tier| (levels[tier] - bounds[tier]).abs() / 2.0).min_by(f64::total_cmp).unwrap_or(0.0);
    for (agent, [tier, place]) in placed() {
        let (rating, margin) = (&mut ratings[agent], within[tier][place].1);
        let has_peers = tiers.members[tier].len() > 1;
        rating.elo = elo([tier, place]) - origin;
        if tiers.anchor == Some(agent) {
            (rating.low, rating.high) = (Some(0.0), Some(0.0));
            rating.notes.push(RatingNote::Anchor);
        } else if tier == tiers.main && has_peers {
            (rating.low, rating.high) = (Some(rating.elo - margin), Some(rating.elo + margin));
        } else if tier == tiers.main {
            rating.low = (levels.len() > 1).then_some(rating.elo - shared_slack);
            rating.notes.push(RatingNote::Unbounded { margin: None });
        } else {
            let bound = rating.elo - levels[tier] + bounds[tier] - shared_slack;
            rating.low = tiers.took_points[agent][leader].then_some((bound - margin).min(rating.elo));
            rating.high = tiers.took_points[leader][agent].then_some((bound + margin).max(rating.elo));
            rating.notes.push(RatingNote::Unbounded { margin: has_peers.then_some(margin) });
        }
    }
}

/// Each member's rating within its tier, and half its interval about the anchor or the mean.
fn rate_tier(tiers: &Tiers<'_>, tier: usize, edges: &[Edge]) -> Vec<(f64, f64)> {
    let size = tiers.members[tier].len();
    if size == 1 {
        return vec![(0.0, 0.0)];
    }
    let inside = edges.iter().filter_map(|edge| {
        let [a, b] = tiers.locate(edge).filter(|[a, b]| a[0] == tier && b[0] == tier)?;
        Some(Edge { players: [a[1], b[1]], ..edge.clone() })
    });
    let edges: Vec<Edge> = inside.collect();
    let ratings = fit(size, &edges);
    let (information, covariance) = (information(&edges, &ratings), ScoreCovariance::new(&edges, &ratings));
    let anchor = tiers.anchor.and_then(|anchor| tiers.places[anchor]).filter(|place| place[0] == tier);
    let margin = |place: usize| {
        let origin =
            |other| anchor.map_or(1.0 / size as f64, |anchor| f64::from(u8::from(anchor[1] == other)));
        let contrast = (0..size).map(|other| f64::from(u8::from(other == place)) - origin(other));
        Z * SLOPE * covariance.variance(&information.solve(contrast.collect())).sqrt()
    };
    ratings.iter().enumerate().map(|(place, &rating)| (rating, margin(place))).collect()
}

/// Each tier's level above the main one, after giving the swept side of each two tiers that met
/// `virtual_points` out of `virtual_units` more.
fn place_tiers(
    tiers: &Tiers<'_>,
    within: &[Vec<(f64, f64)>],
    edges: &[Edge],
    (virtual_units, virtual_points): (f64, f64),
) -> Vec<f64> {
    let across = || edges.iter().filter_map(|m| Some((m, tiers.locate(m).filter(|[a, b]| a[0] != b[0])?)));
    let key = |[a, b]: [[usize; 2]; 2]| (a[0].min(b[0]), a[0].max(b[0]));
    let mut units = BTreeMap::new();
    across().for_each(|(edge, places)| *units.entry(key(places)).or_insert(0.0) += edge.units);
    let with_prior = |(edge, [a, b]): (&Edge, [[usize; 2]; 2])| {
        let share = edge.units / units[&key([a, b])];
        let (games, conceded) = (edge.units + share * virtual_units, share * virtual_points);
        let points = if edge.points > 0.0 { games - conceded } else { conceded };
        Edge {
            handicap: within[a[0]][a[1]].0 - within[b[0]][b[1]].0,
            ..Edge::new([a[0], b[0]], points, games)
        }
    };
    let levels = fit(tiers.members.len(), &across().map(with_prior).collect::<Vec<_>>());
    levels.iter().map(|level| level - levels[tiers.main]).collect()
}

/// Notes the opponent against whom each agent's rating predicts worst, if the miss is large and significant.
fn note_misfits(edges: &[Edge], took_points: &[Vec<bool>], ratings: &mut [Rating]) {
    let mut worst = vec![(0.05, None); ratings.len()];
    for edge in edges.iter().filter(|Edge { players: [a, b], .. }| took_points[*a][*b] && took_points[*b][*a])
    {
        let [a, b] = edge.players;
        let (scored, predicted) = (edge.points / edge.games, score_of(ratings[a].elo - ratings[b].elo));
        let gap = (scored - predicted).abs();
        let sure = gap > 4.0 * (predicted * (1.0 - predicted) / edge.units).sqrt();
        for (agent, opponent, scored, predicted) in
            [(a, b, scored, predicted), (b, a, 1.0 - scored, 1.0 - predicted)]
        {
            if sure && gap > worst[agent].0 {
                worst[agent] = (gap, Some(RatingNote::Misfit { opponent, scored, predicted }));
            }
        }
    }
    ratings.iter_mut().zip(worst).for_each(|(rating, (_, remark))| rating.notes.extend(remark));
}

/// For each two nodes, whether arrows lead from the first to the second.
pub(super) fn reach(nodes: usize, arrows: impl Iterator<Item = [usize; 2]>) -> Vec<Vec<bool>> {
    let mut reach: Vec<Vec<bool>> =
        (0..nodes).map(|from| (0..nodes).map(|to| from == to).collect()).collect();
    arrows.for_each(|[from, to]| reach[from][to] = true);
    for via in 0..nodes {
        let onward = reach[via].clone();
        for row in reach.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(reaches, &onward)| *reaches |= onward);
        }
    }
    reach
}

/// Splits nodes into sets that reach each other both ways.
pub(super) fn classes(nodes: impl Iterator<Item = usize>, reach: &[Vec<bool>]) -> Vec<Vec<usize>> {
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for node in nodes {
        match classes.iter_mut().find(|class| reach[class[0]][node] && reach[node][class[0]]) {
            Some(class) => class.push(node),
            None => classes.push(vec![node]),
        }
    }
    classes
}
