//! Finding one agent's place on a scale: which rung to play next, and the rating that the scores give.
//!
//! The agent climbs until it meets a rung that it does not beat. Its rating comes from that rung and the one below
//! alone: real agents are not quite transitive, so a fit to every game would depend on the path taken. For the same
//! reason, an end of the interval that reaches past one of the two rests on the next rung out as well.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use super::{Rated, Scale, matchup, merged};
use crate::standings::Tally;
use crate::stats::{Elo, Estimate, elo_of, score_of};
use crate::units::{counted, grouped};

/// The games against each rung on the way up.
const CLIMBING_GAMES: u64 = 8;
const LEAST_ROUND: u64 = 16;
/// Fewer games than this may agree with each other by chance, and so look surer than they are.
const LEAST_GAMES: u64 = 60;
/// The games stop when the interval looks narrow, which favours luck. Variances grow by this to allow for it.
const PEEKING: f64 = 1.15;
/// Beyond the end of the scale, a score that is surely this lopsided needs no more games.
const LOPSIDED: f64 = 0.8;
/// The rating is checked against a rung at least this many Elo away on each side, in so many games.
const CHECK_DISTANCE: f64 = 300.0;
const CHECK_GAMES: u64 = 32;
/// How far a score's interval may miss what the rating predicts. The scale is not quite transitive itself.
const MISFIT_SLACK: f64 = 0.1;

/// When to stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precision {
    /// The interval's half-width, in Elo.
    pub within: f64,
    /// An even number.
    pub most_games: u64,
}

/// What a placement needs.
#[derive(Debug, PartialEq)]
pub(crate) enum Next {
    Play { rung: usize, games: u64 },
    ExtendScale,
    Finish,
}

/// An agent's games so far. What it asks for never depends on how much of the scale was known beforehand.
#[derive(Default)]
pub(crate) struct Placement {
    /// By the rung's number, with the agent in seat 0.
    tallies: BTreeMap<usize, Tally>,
}

impl Placement {
    pub fn record(&mut self, rung: usize, tally: &Tally) {
        self.tallies.entry(rung).or_default().merge(tally);
    }

    pub fn games(&self, rungs: impl RangeBounds<usize>) -> u64 {
        self.tallies.range(rungs).map(|(_, tally)| tally.wdl().games()).sum()
    }

    /// Wilson's interval, for as many trials as the pairs' spread is worth. One that rests on the spread alone is
    /// narrowest just when the score has been lucky, and the games would stop there.
    fn estimate(&self, rung: usize) -> Estimate {
        let plain = matchup(["", ""], &self.tallies[&rung]).estimate("");
        // As if one more pair had been a sweep, since a rare kind of pair may not have come up yet.
        let variance = plain.error().powi(2) + (0.5 / plain.units).powi(2);
        let trials = if plain.is_wilson { plain.units } else { plain.score * (1.0 - plain.score) / variance };
        Estimate::wilson(plain.score, trials / PEEKING)
    }

    /// The lowest rung that the agent has played and not matched, after the one that it has played below that.
    fn bracket(&self) -> [Option<usize>; 2] {
        let upper = self.tallies.iter().find(|(_, tally)| tally.wdl().score() < 0.5).map(|(&rung, _)| rung);
        [self.tallies.range(..upper.unwrap_or(usize::MAX)).next_back().map(|(&rung, _)| rung), upper]
    }

    /// The rung below the bracket and the one above it, if the agent might yet prove to be on that side.
    fn neighbours(&self) -> [Option<usize>; 2] {
        let is_unsure = |&rung: &usize| {
            let interval = self.estimate(rung).interval;
            (interval.low..=interval.high).contains(&0.5)
        };
        let [lower, upper] = self.bracket().map(|rung| rung.filter(is_unsure));
        [lower.and_then(|rung| rung.checked_sub(1)), upper.map(|rung| rung + 1)]
    }

    /// The rungs that the interval's low end lies between, and those of its high end.
    fn spans(&self) -> [[Option<usize>; 2]; 2] {
        let [below, above] =
            self.neighbours().map(|rung| rung.filter(|rung| self.tallies.contains_key(rung)));
        let bracket @ [lower, upper] = self.bracket();
        [below.map_or(bracket, |_| [below, lower]), above.map_or(bracket, |_| [upper, above])]
    }

    pub fn next(&self, scale: &Scale, precision: Precision) -> Next {
        let left = precision.most_games - self.games(..);
        let climb = |rung| Next::Play { rung, games: CLIMBING_GAMES };
        let next = match self.bracket() {
            _ if left == 0 => Next::Finish,
            [None, None] => climb(0),
            [Some(lower), Some(upper)] if lower + 1 < upper => climb(lower + 1),
            [Some(lower), None] if lower + 1 < scale.rungs.len() || !scale.is_complete() => {
                match lower + 1 + usize::from(self.tallies[&lower].wdl().score() == 1.0) {
                    rung if rung < scale.rungs.len() => climb(rung),
                    _ if scale.is_complete() => climb(lower + 1),
                    _ => Next::ExtendScale,
                }
            }
            _ => (self.narrow(scale, precision.within).or_else(|| self.meet_neighbours(scale)))
                .unwrap_or_else(|| self.cross_check(scale)),
        };
        match next {
            Next::Play { rung, games } => Next::Play { rung, games: games.next_multiple_of(2).min(left) },
            other => other,
        }
    }

    /// More games, unless the rating is sure enough.
    fn narrow(&self, scale: &Scale, within: f64) -> Option<Next> {
        let (elo, rungs) = (self.elo(scale), Vec::from_iter(self.bracket().into_iter().flatten()));
        let (played, excess) =
            (rungs.iter().map(|&rung| self.games(rung..=rung)).sum::<u64>(), margin(elo) / within);
        if played >= LEAST_GAMES && (excess <= 1.0 || self.is_far_outside()) {
            return None;
        }
        let games = ((played as f64 * (excess * excess - 1.0)) as u64).min(played).max(LEAST_ROUND);
        // Each rung's games are kept in proportion to its weight at the interval's ends.
        let mut weights = BTreeMap::<usize, f64>::new();
        for ([lower, upper], end) in self.spans().into_iter().zip([elo.low, elo.high]) {
            let [lower, upper] = [lower.or(upper)?, upper.or(lower)?];
            let [from, to] = [lower, upper].map(|rung| scale.rungs[rung].elo);
            let weight = ((end.unwrap_or(elo.estimate) - from) / (to - from).max(1.0)).clamp(0.0, 1.0);
            *weights.entry(lower).or_default() += 1.0 - weight;
            *weights.entry(upper).or_default() += weight;
        }
        let due = weights.into_iter().map(|(rung, weight)| (rung, weight / self.games(rung..=rung) as f64));
        let (rung, _) = due.max_by(|one, other| one.1.total_cmp(&other.1))?;
        Some(Next::Play { rung, games: games.min(self.games(rung..=rung).max(LEAST_ROUND)) })
    }

    /// First games against a neighbour that the interval reaches toward. No slow rung is worked out for this.
    fn meet_neighbours(&self, scale: &Scale) -> Option<Next> {
        let rung = self.neighbours().into_iter().flatten().find(|rung| !self.tallies.contains_key(rung))?;
        match scale.rungs.get(rung) {
            None => (!scale.has_all_quick_rungs()).then_some(Next::ExtendScale),
            Some(known) => (known.is_quick() || Some(rung) < self.bracket()[0])
                .then_some(Next::Play { rung, games: CLIMBING_GAMES }),
        }
    }

    fn is_far_outside(&self) -> bool {
        match self.bracket() {
            [Some(top), None] => self.estimate(top).interval.low > LOPSIDED,
            [None, Some(random)] => self.estimate(random).interval.high < 1.0 - LOPSIDED,
            _ => false,
        }
    }

    /// Games against distant rungs, which show whether one rating describes the agent. No slow rung is worked out
    /// for this.
    fn cross_check(&self, scale: &Scale) -> Next {
        let (elo, rungs) = (self.elo(scale).estimate, &scale.rungs);
        let below = rungs.iter().rposition(|rung| rung.elo <= elo - CHECK_DISTANCE);
        let above = rungs.iter().position(|rung| rung.elo >= elo + CHECK_DISTANCE && rung.is_quick());
        if above.is_none() && !scale.has_all_quick_rungs() {
            return Next::ExtendScale;
        }
        let lacking =
            |rung| Some((rung, CHECK_GAMES.checked_sub(self.games(rung..=rung)).filter(|&games| games > 0)?));
        let check = below.into_iter().chain(above).find_map(lacking);
        check.map_or(Next::Finish, |(rung, games)| Next::Play { rung, games })
    }

    /// The rating so far. It has played some game.
    pub fn elo(&self, scale: &Scale) -> Elo {
        let result = |rung: usize| Meeting { elo: scale.rungs[rung].elo, estimate: self.estimate(rung) };
        let ends = |spans: [[Option<usize>; 2]; 2], doubt| {
            let [[lower, upper], high] = spans.map(|span| span.map(|rung| rung.map(result)));
            let low = lower.or(upper).and_then(|near| near.lowest_rating(lower.and(upper), doubt));
            let [lower, upper] = high.map(|meeting| meeting.map(Meeting::mirrored));
            [
                low,
                upper.or(lower).and_then(|near| near.lowest_rating(upper.and(lower), doubt)).map(|elo| -elo),
            ]
        };
        let bracket @ [_, upper] = self.bracket();
        let ([low, high], [from, to]) = (ends(self.spans(), true), ends([bracket; 2], false));
        // A sweep gives only a bound.
        let estimate = from.zip(to).map(|(from, to)| from.midpoint(to)).or(low).or(high).unwrap_or(0.0);
        Elo { estimate, low, high: high.filter(|_| upper.is_some()) }
    }

    pub fn finish(self, scale: &Scale, within: f64, name: &str, step: Option<u64>, seed: u64) -> Rated {
        let elo = self.elo(scale);
        let ran_out = (margin(elo) > within && !self.is_far_outside()) || !self.is_bracketed(scale);
        let ran_out = ran_out.then(|| {
            format!(
                "was not placed to ±{within} in {}: allow more with --games",
                counted(self.games(..), "game")
            )
        });
        let (misfit, forfeits) = (self.misfit(scale, elo.estimate), self.forfeits(scale));
        // A training loop may read only the table.
        let note = self.note(scale)
            + misfit
                .as_ref()
                .map_or("", |_| "; but no one rating fits its scores, so the interval is too narrow")
            + forfeits.as_ref().map_or("", |_| "; it forfeited games");
        let warnings = misfit.into_iter().chain(ran_out).chain(forfeits);
        let warnings = warnings.map(|warning| format!("{} {warning}", super::title(name, step))).collect();
        let named = |(rung, tally): (usize, Tally)| {
            (scale.rungs[rung].spec.clone(), Tally { samples: Default::default(), ..tally })
        };
        let tallies = self.tallies.into_iter().map(named).collect();
        Rated { name: name.to_owned(), step, seed, elo, note, warnings, tallies }
    }

    /// Whether the climb is over: the agent has met a stronger rung, or the last.
    fn is_bracketed(&self, scale: &Scale) -> bool {
        let [lower, upper] = self.bracket();
        upper.is_some() || (scale.is_complete() && lower == Some(scale.rungs.len() - 1))
    }

    fn note(&self, scale: &Scale) -> String {
        match self.bracket().map(|rung| rung.map(|rung| &scale.rungs[rung].spec)) {
            [Some(lower), Some(upper)] => format!("between {lower} and {upper}"),
            [None, _] => "no stronger than random".to_owned(),
            [Some(lower), None] if !self.is_bracketed(scale) => {
                format!("had reached {lower} when its games ran out")
            }
            [Some(top), None] => {
                let is_above = self.estimate(scale.rungs.len() - 1).interval.low > 0.5;
                let why = if scale.has_levelled_off() {
                    ": this board cannot tell stronger built-ins apart"
                } else {
                    ""
                };
                format!("{} the top rung, {top}{why}", if is_above { "above" } else { "level with" })
            }
        }
    }

    /// The worst of the scores that the rating fails to predict.
    fn misfit(&self, scale: &Scale, elo: f64) -> Option<String> {
        let misses = self.tallies.iter().map(|(&rung, tally)| {
            let (wdl, rung) = (tally.wdl(), &scale.rungs[rung]);
            // A game's variance is at most a coin's, so this is cautious however the games are paired.
            let (interval, expected) =
                (Estimate::wilson(wdl.score(), (wdl.games() / 2) as f64).interval, score_of(elo - rung.elo));
            ((interval.low - expected).max(expected - interval.high), rung, wdl, expected)
        });
        let (_, rung, wdl, expected) =
            misses.filter(|miss| miss.0 > MISFIT_SLACK).max_by(|one, other| one.0.total_cmp(&other.0))?;
        Some(format!(
            "has scores that do not fit one rating: {:.0}% in {} games against {}, where its rating predicts {:.0}%. \
             It may blunder now and then, or suit some opponents: see winrates.csv",
            100.0 * wdl.score(),
            grouped(wdl.games()),
            rung.spec,
            100.0 * expected
        ))
    }

    fn forfeits(&self, scale: &Scale) -> Option<String> {
        let (&rung, fault) =
            self.tallies.iter().find_map(|(rung, tally)| Some((rung, tally.first_faults[0].as_ref()?)))?;
        let forfeits = merged(self.tallies.values()).forfeits(0);
        let (games, rung) = (counted(self.games(..), "game"), &scale.rungs[rung].spec);
        Some(format!("forfeited {} of {games}; against {rung} in {fault}", grouped(forfeits)))
    }
}

/// An interval's half-width, or the distance to its only end.
fn margin(Elo { estimate, low, high }: Elo) -> f64 {
    match (low, high) {
        (Some(low), Some(high)) => (high - low) / 2.0,
        (Some(end), None) | (None, Some(end)) if end != estimate => (estimate - end).abs(),
        _ => f64::INFINITY,
    }
}

/// The agent's score against a rung of this rating.
#[derive(Clone, Copy)]
struct Meeting {
    elo: f64,
    estimate: Estimate,
}

impl Meeting {
    /// The same in a world where weaker is better, whose lowest ratings are our highest.
    fn mirrored(self) -> Self {
        Self { elo: -self.elo, estimate: self.estimate.reversed() }
    }

    /// The lowest rating at which the agent has not scored more than it should, or with `doubt` not surely more.
    /// Weight moves evenly from this rung to the `upper` one as the rating does.
    fn lowest_rating(self, upper: Option<Self>, doubt: bool) -> Option<f64> {
        const STEP: f64 = 0.1;
        let reach = |Self { estimate, .. }| if doubt { estimate.score - estimate.interval.low } else { 0.0 };
        let floor = self.estimate.score - reach(self);
        let Some(upper) = upper.filter(|_| floor > 0.5) else { return Some(self.elo + elo_of(floor)?) };
        let fits = |&rating: &f64| {
            let weight = (rating - self.elo) / (upper.elo - self.elo);
            let surplus = |meeting: Self| meeting.estimate.score - score_of(rating - meeting.elo);
            let doubt = libm::hypot((1.0 - weight) * reach(self), weight * reach(upper));
            (1.0 - weight) * surplus(self) + weight * surplus(upper) <= doubt
        };
        let ratings = (0..).map(|steps| self.elo + STEP * f64::from(steps));
        ratings.take_while(|&rating| rating < upper.elo).find(fits).or(Some(upper.elo))
    }
}
