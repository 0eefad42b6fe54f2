use std::sync::LazyLock;

use super::shape::Shape;
use super::star::{STARS, Star, Threat};

/// A total over one side's stars on the empty cells, or one star's term in it.
pub(crate) trait Sum: Copy + Default + 'static {
    /// Whether there is a cell with exactly this threat, which is a double three or better.
    fn has(&self, threat: Threat) -> bool;

    fn replace(&mut self, old: &Self, new: &Self);
}

/// The baseline's sums, packed so that one addition updates them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(16))]
pub(crate) struct Totals {
    /// A count of cells for each threat from a double three up.
    counts: u64,
    value: i64,
}

const COUNT_BITS: usize = 12;

impl Totals {
    fn of(threat: Threat, value: i32) -> Self {
        let counts = if threat >= Threat::DoubleThree { 1 << Self::shift(threat) } else { 0 };
        Self { counts, value: value.into() }
    }

    #[inline]
    const fn shift(threat: Threat) -> usize {
        COUNT_BITS * (threat as usize - Threat::DoubleThree as usize)
    }

    #[inline]
    pub fn value(self) -> i32 {
        self.value as i32
    }
}

impl Sum for Totals {
    #[inline]
    fn has(&self, threat: Threat) -> bool {
        self.counts >> Self::shift(threat) & ((1 << COUNT_BITS) - 1) != 0
    }

    #[inline]
    fn replace(&mut self, old: &Self, new: &Self) {
        self.counts = self.counts.wrapping_add(new.counts).wrapping_sub(old.counts);
        self.value = self.value.wrapping_add(new.value).wrapping_sub(old.value);
    }
}

/// What each star is worth.
pub(crate) struct Weights {
    threats: [Threat; STARS],
    scores: [i32; STARS],
    totals: [Totals; STARS],
}

impl Weights {
    /// The weights of `pattern` and `minimax`. Changing them raises the revision of both.
    pub fn baseline() -> &'static Self {
        static BASELINE: LazyLock<Weights> = LazyLock::new(Weights::new);
        &BASELINE
    }

    fn new() -> Self {
        let mut weights =
            Self { threats: [Threat::None; STARS], scores: [0; STARS], totals: [Totals::default(); STARS] };
        for star in Star::all() {
            weights.threats[star.index()] = star.threat();
            weights.scores[star.index()] = baseline_score(star);
            weights.totals[star.index()] = Totals::of(star.threat(), baseline_value(star));
        }
        weights
    }

    #[inline]
    pub fn threat(&self, star: Star) -> Threat {
        self.threats[star.index()]
    }

    /// The merit of a move that makes this star.
    #[inline]
    pub fn score(&self, star: Star) -> i32 {
        self.scores[star.index()]
    }

    #[inline]
    pub fn terms(&self) -> &[Totals; STARS] {
        &self.totals
    }
}

fn shape_points(star: Star) -> i32 {
    let points = |shape| match shape {
        Shape::Dead => 0,
        Shape::One => 1,
        Shape::OpenOne => 2,
        Shape::Stub => 3,
        Shape::LongStub => 4,
        Shape::LongestStub => 5,
        Shape::Two => 6,
        Shape::OpenTwo => 10,
        Shape::WideTwo => 12,
        Shape::WidestTwo => 14,
        Shape::Three => 14,
        Shape::OpenThree => 32,
        Shape::WideThree => 40,
        Shape::Four => 36,
        Shape::OpenFour | Shape::Five => 80,
    };
    star.shapes().into_iter().map(points).sum()
}

fn baseline_score(star: Star) -> i32 {
    let fork = match star.threat() {
        Threat::None | Threat::OpenThree | Threat::Four => 0,
        Threat::DoubleThree => 300,
        Threat::FourThree => 1_000,
        Threat::OpenFour => 4_000,
        Threat::Five => 16_000,
    };
    shape_points(star) + fork
}

/// A position's value counts forks for less than a move's score does, since the opponent may
/// yet take the cell.
fn baseline_value(star: Star) -> i32 {
    shape_points(star)
        + if matches!(star.threat(), Threat::DoubleThree | Threat::FourThree) { 100 } else { 0 }
}
