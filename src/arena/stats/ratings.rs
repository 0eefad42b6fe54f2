//! Elo ratings with 95% intervals, whatever the results.
//!
//! Agents that met, directly or through others, form a *group*, which is rated alone. Within it,
//! agents that took points from each other form a *tier*. Ratings within a tier come from its own
//! games alone. Between tiers every game went one way and no finite gap fits best, so a prior
//! places them, and their intervals are one-sided.
//!
//! Anchors fix the scale. With none, zero is the mean of the main tier's *core*: the agents that
//! more than a few upsets tie together. So neither a prior nor one lucky game moves every rating.

use crate::sorting::Order;
use std::collections::HashMap;

use super::bradley_terry::{Cholesky, Edge, SLOPE, ScoreCovariance, elo_of, fit, information, score_of};
use super::interval::{Estimate, Z, normal_tails};

/// A pairing whose weaker side scores less than this is nearly a sweep.
const NEAR_SWEEP: f64 = 0.01;
/// Near sweeps that hold fewer upsets than this, all told, do not bound a gap from above.
const FEW_UPSETS: f64 = 5.0;

/// A number of Elo points, with each end of its interval that the games give.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Elo {
    pub estimate: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Elo {
    fn within(estimate: f64, margin: f64) -> Self {
        Self { estimate, low: Some(estimate - margin), high: Some(estimate + margin) }
    }

    fn plus(self, elo: f64) -> Self {
        Self {
            estimate: self.estimate + elo,
            low: self.low.map(|low| low + elo),
            high: self.high.map(|high| high + elo),
        }
    }

    /// A score as a lead. A sweep has only its bound to show.
    pub fn of_score(Estimate { score, interval, .. }: Estimate) -> Self {
        let [estimate, low, high] = [score, interval.low, interval.high].map(elo_of);
        Self { estimate: estimate.or(low).or(high).unwrap_or(0.0), low, high }
    }

    /// The other side's lead.
    pub fn reversed(self) -> Self {
        Self { estimate: -self.estimate, low: self.high.map(|high| -high), high: self.low.map(|low| -low) }
    }

    pub fn excludes_zero(self) -> bool {
        self.low.is_some_and(|low| low > 0.0) || self.high.is_some_and(|high| high < 0.0)
    }

    /// The chance of so large a lead between equals, going by the end of the interval that faces 0.
    pub fn p_value(self) -> f64 {
        let end = if self.estimate > 0.0 { self.low } else { self.high };
        end.map_or(1.0, |end| normal_tails(Z * self.estimate / (self.estimate - end).abs().max(1e-9)))
    }

    pub fn is_bounded(self) -> bool {
        self.low.is_some() && self.high.is_some()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rating {
    pub elo: Elo,
    /// Over the next agent of its group, if there is one.
    pub lead: Option<Elo>,
    /// From 0, in the order of the groups' first agents.
    pub group: usize,
    /// From 0: group by group, strongest first.
    pub rank: usize,
    pub notes: Vec<RatingNote>,
}

impl Rating {
    pub fn is_set_by_prior(&self) -> bool {
        self.notes.iter().any(|note| matches!(note, RatingNote::Unbounded { .. }))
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
    /// Only a few upsets tie it to the core.
    FewUpsets,
    /// The games bound no rating in its group, so zero is the mean of those that the prior sets.
    ZeroIsPrior,
    /// The ratings mispredict its score against one opponent, as in rock-paper-scissors.
    Misfit {
        opponent: usize,
        scored: f64,
        predicted: f64,
    },
}

/// Rates agents numbered from 0. Each of `anchors` is held at its rating.
pub(crate) fn rate(agents: usize, edges: &[Edge], anchors: &[(usize, f64)]) -> Vec<Rating> {
    // The anchors are fitted as one player at 0, and each one's rating is its handicap.
    let anchor = anchors.first().map(|&(first, _)| first);
    let held = HashMap::<_, _>::from_iter(anchors.iter().copied());
    let player = |agent: usize| anchor.filter(|_| held.contains_key(&agent)).unwrap_or(agent);
    let handicap = |agent: usize| held.get(&agent).copied().unwrap_or(0.0);
    let fitted = edges.iter().filter(|edge| player(edge.players[0]) != player(edge.players[1])).map(|edge| {
        let [a, b] = edge.players;
        Edge { players: [player(a), player(b)], handicap: handicap(a) - handicap(b), ..edge.clone() }
    });
    let fitted: Vec<Edge> = fitted.collect();
    let met = reach(agents, fitted.iter().flat_map(both_arrows));
    let took_points = reach(agents, fitted.iter().flat_map(scoring_arrows));

    let mut ratings = vec![Rating::default(); agents];
    let mut ranks = 0..;
    for (number, players) in
        classes((0..agents).filter(|&agent| player(agent) == agent), &met).iter().enumerate()
    {
        let group =
            Group::new(players, &fitted, anchor.filter(|anchor| players.contains(anchor)), &took_points);
        let mut members: Vec<usize> = (0..agents).filter(|&agent| met[players[0]][player(agent)]).collect();
        for &agent in &members {
            let (elo, notes) = group.rating(player(agent));
            ratings[agent] =
                Rating { elo: elo.plus(handicap(agent)), group: number, notes, ..Rating::default() };
        }
        members.order_by_key(|&agent| -(ratings[agent].elo.estimate * 1e4).round() as i64);
        members.iter().zip(&mut ranks).for_each(|(&agent, rank)| ratings[agent].rank = rank);
        for &[a, b] in members.array_windows() {
            ratings[a].lead = Some(group.lead(player(a), player(b)).plus(handicap(a) - handicap(b)));
        }
    }
    let in_one_tier = |edge: &&Edge| {
        let [a, b] = edge.players.map(player);
        took_points[a][b] && took_points[b][a]
    };
    note_misfits(edges.iter().filter(in_one_tier), &mut ratings);
    ratings
}

fn both_arrows(edge: &Edge) -> [[usize; 2]; 2] {
    [edge.players, [edge.players[1], edge.players[0]]]
}

/// From each side that scored anything to the other.
fn scoring_arrows(edge: &Edge) -> impl Iterator<Item = [usize; 2]> {
    let scored = [edge.points > 0.0, edge.points < edge.games];
    both_arrows(edge).into_iter().zip(scored).filter_map(|(arrow, scored)| scored.then_some(arrow))
}

/// A tier's own fit. Its players are known by their places in it.
struct Tier {
    ratings: Vec<f64>,
    edges: Vec<Edge>,
    information: Cholesky,
    covariance: ScoreCovariance,
}

impl Tier {
    fn new(size: usize, edges: Vec<Edge>) -> Self {
        let ratings = fit(size, &edges);
        let information = information(&edges, &ratings);
        let covariance = ScoreCovariance::new(&edges, &ratings);
        Self { ratings, edges, information, covariance }
    }

    fn places(&self) -> Vec<usize> {
        (0..self.ratings.len()).collect()
    }

    /// Half the interval of a player's distance from the mean of the players in `origin`.
    fn margin(&self, place: usize, origin: &[usize]) -> f64 {
        let mut contrast = vec![0.0; self.ratings.len()];
        origin.iter().for_each(|&other| contrast[other] -= 1.0 / origin.len() as f64);
        contrast[place] += 1.0;
        Z * SLOPE * self.covariance.variance(&self.information.solve(contrast)).sqrt()
    }

    /// The most players that more than a few upsets tie together, or all of them if no two are.
    fn core(&self) -> Vec<usize> {
        let weaker_score = |edge: &Edge| 0.5 - (edge.expected(&self.ratings) - 0.5).abs();
        let upsets = |edge: &Edge| edge.games * weaker_score(edge);
        let firm =
            self.edges.iter().filter(|edge| weaker_score(edge) >= NEAR_SWEEP || upsets(edge) >= FEW_UPSETS);
        let tied = reach(self.ratings.len(), firm.flat_map(both_arrows));
        let mut parts = classes(self.places().into_iter(), &tied);
        parts.order_by(|a, b| a.len().cmp(&b.len()).then(self.ratings[a[0]].total_cmp(&self.ratings[b[0]])));
        let Some(mut core) = parts.pop().filter(|core| core.len() > 1) else { return self.places() };
        // A part joins it by enough upsets against all of the others together.
        for part in parts {
            let crossing = self
                .edges
                .iter()
                .filter(|edge| tied[part[0]][edge.players[0]] != tied[part[0]][edge.players[1]]);
            if crossing.map(upsets).sum::<f64>() >= FEW_UPSETS {
                core.extend(part);
            }
        }
        core
    }
}

/// The players that met, in their tiers.
struct Group<'a> {
    tiers: Vec<Tier>,
    /// Each player's tier and its place there.
    places: HashMap<usize, [usize; 2]>,
    anchor: Option<usize>,
    /// The tier that intervals refer to: the anchor's, or else the largest and then the strongest.
    main: usize,
    /// The places there whose mean is zero. It is empty if the games bound no rating.
    origin: Vec<usize>,
    /// The players whose mean is zero: those of `origin`, or else all.
    reference: Vec<usize>,
    /// Each tier's level by the prior, and its level with every gap as small as the games allow.
    levels: [Vec<f64>; 2],
    took_points: &'a [Vec<bool>],
}

const ESTIMATE: usize = 0;
const BOUND: usize = 1;

impl<'a> Group<'a> {
    fn new(players: &[usize], edges: &[Edge], anchor: Option<usize>, took_points: &'a [Vec<bool>]) -> Self {
        let members = classes(players.iter().copied(), took_points);
        let mut places = HashMap::new();
        for (tier, members) in members.iter().enumerate() {
            places.extend(members.iter().zip(0..).map(|(&player, place)| (player, [tier, place])));
        }
        let mut inside = vec![Vec::new(); members.len()];
        let mut across = Vec::new();
        for edge in edges.iter().filter(|edge| places.contains_key(&edge.players[0])) {
            match edge.players.map(|player| places[&player]) {
                [a, b] if a[0] == b[0] => inside[a[0]].push(Edge { players: [a[1], b[1]], ..edge.clone() }),
                ends => across.push((edge, ends)),
            }
        }
        let tiers: Vec<Tier> =
            members.iter().zip(inside).map(|(members, edges)| Tier::new(members.len(), edges)).collect();
        let claim = |tier: &Vec<usize>| {
            let beaten = took_points[tier[0]].iter().filter(|&&beaten| beaten).count();
            (anchor.is_some_and(|anchor| tier.contains(&anchor)), tier.len(), beaten)
        };
        let main = (0..members.len()).max_by_key(|&tier| claim(&members[tier])).unwrap_or(0);
        let origin = match anchor {
            Some(anchor) => vec![places[&anchor][1]],
            None if members[main].len() > 1 => tiers[main].core(),
            None => Vec::new(),
        };
        let reference = if origin.is_empty() {
            players.to_vec()
        } else {
            origin.iter().map(|&place| members[main][place]).collect()
        };
        // One virtual draw gives the estimate. z² virtual losses give Wilson's bound on a sweep.
        let levels = [(1.0, 0.5), (Z * Z, Z * Z)].map(|prior| place_tiers(&tiers, &across, prior));
        Self { tiers, places, anchor, main, origin, reference, levels, took_points }
    }

    /// A player's distance from the mean of `others`, by the `ESTIMATE` or the `BOUND` of the gaps between tiers.
    fn distance(&self, by: usize, player: usize, others: &[usize]) -> f64 {
        let level = |player: &usize| {
            let [tier, place] = self.places[player];
            self.levels[by][tier] + self.tiers[tier].ratings[place]
        };
        level(&player) - others.iter().map(level).sum::<f64>() / others.len() as f64
    }

    /// Half a player's interval within its own tier.
    fn own_margin(&self, player: usize) -> f64 {
        let [tier, place] = self.places[&player];
        self.tiers[tier].margin(place, &self.tiers[tier].places())
    }

    /// A distance that crosses sweeps has a bound only if they all go one way.
    fn across_sweeps(&self, player: usize, others: &[usize], margin: f64) -> Elo {
        let [estimate, bound] = [ESTIMATE, BOUND].map(|by| self.distance(by, player, others));
        Elo {
            estimate,
            low: others
                .iter()
                .all(|&other| self.took_points[player][other])
                .then_some((bound - margin).min(estimate)),
            high: others
                .iter()
                .all(|&other| self.took_points[other][player])
                .then_some((bound + margin).max(estimate)),
        }
    }

    fn rating(&self, player: usize) -> (Elo, Vec<RatingNote>) {
        let [tier, place] = self.places[&player];
        if self.anchor == Some(player) {
            return (Elo::within(0.0, 0.0), vec![RatingNote::Anchor]);
        } else if tier != self.main || self.origin.is_empty() {
            let margin = self.own_margin(player);
            let has_peers = self.tiers[tier].ratings.len() > 1;
            let mut notes = vec![RatingNote::Unbounded { margin: has_peers.then_some(margin) }];
            notes.extend(self.origin.is_empty().then_some(RatingNote::ZeroIsPrior));
            return (self.across_sweeps(player, &self.reference, margin), notes);
        }
        let elo = Elo::within(
            self.distance(ESTIMATE, player, &self.reference),
            self.tiers[tier].margin(place, &self.origin),
        );
        if self.anchor.is_some() || self.origin.contains(&place) {
            (elo, Vec::new())
        } else if elo.estimate > 0.0 {
            (Elo { high: None, ..elo }, vec![RatingNote::FewUpsets])
        } else {
            (Elo { low: None, ..elo }, vec![RatingNote::FewUpsets])
        }
    }

    fn lead(&self, player: usize, other: usize) -> Elo {
        match [player, other].map(|player| self.places[&player]) {
            [[tier, place], [same, others]] if tier == same => Elo::within(
                self.distance(ESTIMATE, player, &[other]),
                self.tiers[tier].margin(place, &[others]),
            ),
            _ => self.across_sweeps(player, &[other], self.own_margin(player).hypot(self.own_margin(other))),
        }
    }
}

/// Each tier's level, after giving the swept side of each two tiers that met `virtual_points` out of
/// `virtual_units` more. `across` has the edges between tiers, with the tier and the place of each end.
fn place_tiers(
    tiers: &[Tier],
    across: &[(&Edge, [[usize; 2]; 2])],
    (virtual_units, virtual_points): (f64, f64),
) -> Vec<f64> {
    let key = |[a, b]: [[usize; 2]; 2]| (a[0].min(b[0]), a[0].max(b[0]));
    let mut units = HashMap::new();
    across.iter().for_each(|&(edge, ends)| *units.entry(key(ends)).or_insert(0.0) += edge.units);
    let with_prior = |&(edge, [a, b]): &(&Edge, [[usize; 2]; 2])| {
        let share = edge.units / units[&key([a, b])];
        let games = edge.units + share * virtual_units;
        let conceded = share * virtual_points;
        let points = if edge.points > 0.0 { games - conceded } else { conceded };
        let handicap = edge.handicap + tiers[a[0]].ratings[a[1]] - tiers[b[0]].ratings[b[1]];
        Edge { handicap, ..Edge::new([a[0], b[0]], points, games) }
    };
    fit(tiers.len(), &across.iter().map(with_prior).collect::<Vec<_>>())
}

/// Notes the opponent against whom each agent's rating predicts worst, if the miss is large and significant.
fn note_misfits<'a>(edges: impl Iterator<Item = &'a Edge>, ratings: &mut [Rating]) {
    let mut worst = vec![(0.05, None); ratings.len()];
    for edge in edges {
        let [a, b] = edge.players;
        let scored = edge.points / edge.games;
        let predicted = score_of(ratings[a].elo.estimate - ratings[b].elo.estimate);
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
    ratings.iter_mut().zip(worst).for_each(|(rating, (_, note))| rating.notes.extend(note));
}

/// For each two nodes, whether arrows lead from the first to the second.
fn reach(nodes: usize, arrows: impl Iterator<Item = [usize; 2]>) -> Vec<Vec<bool>> {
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
fn classes(nodes: impl Iterator<Item = usize>, reach: &[Vec<bool>]) -> Vec<Vec<usize>> {
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for node in nodes {
        match classes.iter_mut().find(|class| reach[class[0]][node] && reach[node][class[0]]) {
            Some(class) => class.push(node),
            None => classes.push(vec![node]),
        }
    }
    classes
}
