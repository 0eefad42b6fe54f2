//! Finding one agent's place on a scale: which rungs to play next, and when to stop.

use std::collections::BTreeMap;

use super::evidence::{Evidence, Misfit, OVERHANG, binomial_variance, weights};
use super::{Rated, Scale};
use crate::arena::standings::Tally;
use crate::arena::stats::{Elo, score_of};
use crate::sorting::Order;
use crate::units::{counted, grouped};

/// An agent plays this many games against a rung before it meets the slow one above.
const CLIMBING_GAMES: u64 = 16;
/// Fewer games than this may agree with each other by chance, and so look surer than they are.
const LEAST_GAMES: f64 = 60.0;
/// Games are shared out for ratings up to this many Elo from the estimate.
const NEAR_END: f64 = 50.0;
/// A round has about so many matches at most, and so many games. No book is shorter than that, so none repeats in a round.
const MOST_MATCHES: u64 = 32;
const MOST_GAMES: u64 = 1000;
/// The rating is checked against the quick rungs that are nearest to these distances from it...
const CHECK_DISTANCES: [f64; 3] = [-700.0, -400.0, 400.0];
/// ...in so many games, or so many if the first look suspicious.
const CHECK_GAMES: [u64; 2] = [40, 128];

/// When to stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precision {
    /// The half-width of the sampling error, in Elo.
    pub within: f64,
    /// An even number.
    pub most_games: u64,
}

/// What a placement needs.
#[derive(Debug, PartialEq)]
pub(crate) enum Next {
    /// A match of so many games against each of these rungs, which may repeat.
    Play {
        rungs: Vec<usize>,
        games: u64,
    },
    ExtendScale,
    Finish,
}

/// The games that are still wanted against each of some rungs.
type Wanted = Vec<(usize, u64)>;

/// An agent's games so far. What it asks for never depends on how much of the scale was known beforehand.
#[derive(Default)]
pub(crate) struct Placement {
    /// By the rung's index, with the agent in seat 0.
    tallies: BTreeMap<usize, Tally>,
}

impl Placement {
    pub fn record(&mut self, rung: usize, tally: &Tally) {
        self.tallies.entry(rung).or_default().merge(tally);
    }

    pub fn games(&self) -> u64 {
        self.tallies.values().map(|tally| tally.wdl().games()).sum()
    }

    fn games_against(&self, rung: usize) -> u64 {
        self.tallies.get(&rung).map_or(0, |tally| tally.wdl().games())
    }

    /// What a rung lacks of so many `games`, if anything.
    fn lacking(&self, rung: usize, games: u64) -> Option<(usize, u64)> {
        (games > self.games_against(rung)).then(|| (rung, games - self.games_against(rung)))
    }

    /// The rating so far with its sampling error, once there is a game.
    pub fn elo(&self, scale: &Scale) -> Option<Elo> {
        (self.games() > 0).then(|| Evidence::new(scale, &self.tallies).elo())
    }

    pub fn next(&self, scale: &Scale, precision: Precision) -> Next {
        let left = (precision.most_games - self.games()).min(MOST_GAMES);
        if left == 0 {
            return Next::Finish;
        } else if scale.rungs.len() < Scale::FIRST_SLOW {
            return Next::ExtendScale;
        }
        let Some(elo) = self.elo(scale) else {
            return round((0..Scale::FIRST_SLOW).map(|rung| (rung, 2)).collect(), left);
        };
        let passed =
            (Scale::FIRST_SLOW - 1..scale.rungs.len()).filter(|&rung| scale.rungs[rung].elo < elo.estimate);
        let passed = Vec::from_iter(passed);
        if let Some(climb) = passed.iter().find_map(|&rung| self.lacking(rung, CLIMBING_GAMES)) {
            return round(vec![climb], left);
        } else if passed.contains(&(scale.rungs.len() - 1)) && !scale.is_complete() {
            return Next::ExtendScale;
        }
        let narrowing = self.narrowing(scale, elo, precision.within);
        round(if narrowing.is_empty() { self.checks(scale, elo.estimate) } else { narrowing }, left)
    }

    /// The games that bring the sampling error nearer to `within`, shared out by Neyman allocation.
    fn narrowing(&self, scale: &Scale, elo: Elo, within: f64) -> Wanted {
        let is_open = |&rung: &usize| scale.share(rung, elo.estimate) > 0.0 || self.games_against(rung) > 0;
        let rungs = Vec::from_iter((0..scale.rungs.len()).filter(is_open));
        // The interval's ends rest on the rungs that have weight there.
        let [low, middle, high] =
            [-1.0, 0.0, 1.0].map(|side| weights(scale, &rungs, elo.estimate + side * within.min(NEAR_END)));
        let weights =
            rungs.iter().enumerate().map(|(index, &rung)| (rung, low[index] + middle[index] + high[index]));
        let deviation =
            |rung: usize| binomial_variance(score_of(elo.estimate - scale.rungs[rung].elo)).sqrt();
        let claims = weights.filter(|&(_, weight)| weight > 0.0);
        let claims = Vec::from_iter(claims.map(|(rung, weight)| (rung, weight * deviation(rung))));
        let sum: f64 = claims.iter().map(|(_, claim)| claim).sum();
        let shares = || claims.iter().map(|&(rung, claim)| (rung, claim / sum));
        // The effective sample size: the games that would give the same error if they were shared out ideally.
        let effective =
            1.0 / shares().map(|(rung, share)| share * share / self.games_against(rung) as f64).sum::<f64>();
        let excess = margin(elo) / within;
        if effective >= LEAST_GAMES && excess <= 1.0 {
            return Wanted::new();
        }
        let total = (effective * excess.powi(2).clamp(1.1, 3.0)).max(LEAST_GAMES + 1.0);
        shares().filter_map(|(rung, share)| self.lacking(rung, (total * share).ceil() as u64)).collect()
    }

    /// Games against distant rungs, which show whether one `rating` describes the agent.
    fn checks(&self, scale: &Scale, rating: f64) -> Wanted {
        // With two trials for each game, the intervals are too narrow to prove a misfit, and so raise a suspicion early.
        let suspicions = Evidence::new(scale, &self.tallies).misfits(rating, 2.0);
        let check = |distance: f64| {
            let miss = |rung: &usize| (scale.rungs[*rung].elo - rating - distance).abs();
            let near = (0..Scale::FIRST_SLOW).filter(|rung| miss(rung) <= 150.0);
            let rung = near.min_by(|one, other| miss(one).total_cmp(&miss(other)))?;
            self.lacking(rung, CHECK_GAMES[usize::from(suspicions.iter().any(|misfit| misfit.rung == rung))])
        };
        CHECK_DISTANCES.into_iter().filter_map(check).collect()
    }

    /// Completes a `row` that says who the agent is. It has played some game.
    pub fn finish(self, scale: &Scale, within: f64, mut row: Rated) -> Rated {
        let evidence = Evidence::new(scale, &self.tallies);
        let title = row.title();
        let games = counted(self.games(), "game");
        row.elo = evidence.elo();
        row.note = self.standing(scale, row.elo.estimate);
        if !self.narrowing(scale, row.elo, within).is_empty() {
            row.note += &format!("; not placed to ±{within}");
            row.warnings
                .push(format!("{title} was not placed to ±{within} in {games}: allow more with ⟨games⟩"));
        }
        // The two games of a pair may go the same way, so a pair is one trial.
        let misfits = evidence.misfits(row.elo.estimate, 0.5);
        if let Some(misfit) = widen(&mut row.elo, misfits) {
            row.note += "; no one rating fits its scores, so the interval is widened for the misfit";
            row.warnings.push(format!("{title} {}", describe(&misfit, scale, row.elo.estimate)));
        }
        let forfeits: u64 = self.tallies.values().map(|tally| tally.forfeits(0)).sum();
        if forfeits > 0 {
            row.note += "; it lost games by illegal moves";
            row.warnings.push(format!(
                "{title} lost {} of {games} by an illegal or forbidden move",
                grouped(forfeits)
            ));
        }
        let mut tallies =
            Vec::from_iter(self.tallies.into_iter().map(|(rung, tally)| (&scale.rungs[rung], tally)));
        tallies.order_by(|one, other| one.0.elo.total_cmp(&other.0.elo));
        row.tallies = tallies
            .into_iter()
            .map(|(rung, tally)| (rung.spec.clone(), super::ratings::without_samples(tally)))
            .collect();
        row
    }

    /// Where a `rating` stands among the rungs that were played.
    fn standing(&self, scale: &Scale, rating: f64) -> String {
        let mut played = Vec::from_iter(self.tallies.keys().map(|&rung| &scale.rungs[rung]));
        played.order_by(|one, other| one.elo.total_cmp(&other.elo));
        let (below, above) = played.split_at(played.partition_point(|rung| rung.elo < rating));
        match (below.last(), above.first()) {
            _ if rating <= -OVERHANG => format!("far weaker than random: no rating is lower than {rating}"),
            (None, _) => "no stronger than random".to_owned(),
            (Some(lower), Some(upper)) => format!("between {} and {}", lower.spec, upper.spec),
            (Some(top), None) if !scale.is_complete() || scale.ranked().last() != Some(top) => {
                format!("had passed {} when its games ran out", top.spec)
            }
            (Some(top), None) if scale.has_levelled_off => {
                format!("above the top rung, {}: this board cannot tell stronger built-ins apart", top.spec)
            }
            (Some(top), None) => format!("above the top rung, {}", top.spec),
        }
    }
}

/// The games that are wanted as matches of one length, with at most `left` games in all.
fn round(wanted: Wanted, left: u64) -> Next {
    let total = wanted.iter().map(|(_, games)| games).sum::<u64>();
    let games = (total.min(left) / MOST_MATCHES).max(2) & !1;
    let all =
        wanted.iter().flat_map(|&(rung, wanted)| std::iter::repeat_n(rung, wanted.div_ceil(games) as usize));
    let all = Vec::from_iter(all);
    let kept = all.len().min((left / games) as usize);
    let rungs = Vec::from_iter((0..kept).map(|place| all[(2 * place + 1) * all.len() / (2 * kept)]));
    if rungs.is_empty() { Next::Finish } else { Next::Play { rungs, games } }
}

/// An interval's half-width, or the distance to its only end.
fn margin(Elo { estimate, low, high }: Elo) -> f64 {
    match (low, high) {
        (Some(low), Some(high)) => (high - low) / 2.0,
        (Some(end), None) | (None, Some(end)) => (estimate - end).abs(),
        (None, None) => f64::INFINITY,
    }
}

/// Stretches an interval to the ratings that would explain the `misfits`, and gives the one that stretched it most.
fn widen(elo: &mut Elo, mut misfits: Vec<Misfit>) -> Option<Misfit> {
    let sampled = elo.low.unwrap_or(f64::MIN)..=elo.high.unwrap_or(f64::MAX);
    misfits.retain(|misfit| !sampled.contains(&misfit.explained_at));
    for misfit in &misfits {
        elo.low = elo.low.map(|low| low.min(misfit.explained_at));
        elo.high = elo.high.map(|high| high.max(misfit.explained_at));
    }
    let distance = |misfit: &Misfit| (misfit.explained_at - elo.estimate).abs();
    misfits.into_iter().max_by(|one, other| distance(one).total_cmp(&distance(other)))
}

fn describe(misfit: &Misfit, scale: &Scale, rating: f64) -> String {
    let rung = &scale.rungs[misfit.rung];
    let further = if rung.elo < rating { " and weaker rungs" } else { " and stronger rungs" };
    format!(
        "scored {:.0}% in {} games against {}{}, where its rating predicts {:.0}%, so its interval is widened. \
         Its strength depends on the opponent more than one rating can say: see winrates.csv",
        100.0 * misfit.score,
        grouped(misfit.games),
        rung.spec,
        if misfit.is_pooled { further } else { "" },
        100.0 * misfit.predicted
    )
}
