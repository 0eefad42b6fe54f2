//! A *pattern* is a cell's four line shapes taken together. This gives its threat class and its weight.

use std::sync::LazyLock;

use super::shape::Shape;

/// The class of a move, from its shapes in all four directions, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Threat {
    None,
    OpenThree,
    /// Two open threes.
    DoubleThree,
    Four,
    /// A four and an open three.
    FourThree,
    /// An open four, or two fours: either way, two cells to win on.
    OpenFour,
    Five,
}

/// One side's four shapes at a cell, without regard to which direction has which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CellPattern(pub(super) u16);

/// A bound on [`CellPattern::index`]. There are 3,876 patterns; a power of two spares bounds checks.
pub(crate) const PATTERNS: usize = 4096;

/// The shapes of each pattern, strongest first, in the order of the patterns' numbers.
static SHAPES: LazyLock<Vec<[Shape; 4]>> = LazyLock::new(|| {
    let up_to = |most: Shape| Shape::ALL.into_iter().filter(move |&shape| shape <= most);
    let pairs = up_to(Shape::Five).flat_map(|a| up_to(a).map(move |b| (a, b)));
    pairs.flat_map(|(a, b)| up_to(b).flat_map(move |c| up_to(c).map(move |d| [a, b, c, d]))).collect()
});

/// The pattern for four shapes packed as four nibbles.
pub(super) static PATTERN_OF: LazyLock<Box<[CellPattern; 1 << 16]>> = LazyLock::new(|| {
    let patterns: Vec<CellPattern> = (0..1usize << 16)
        .map(|nibbles| {
            let mut shapes = [0, 4, 8, 12].map(|shift| nibbles >> shift & 15);
            shapes.sort_unstable();
            // The rank of a multiset in the combinatorial number system.
            let [d, c, b, a] = shapes;
            CellPattern(
                (a * (a + 1) * (a + 2) * (a + 3) / 24 + b * (b + 1) * (b + 2) / 6 + c * (c + 1) / 2 + d)
                    as u16,
            )
        })
        .collect();
    patterns.try_into().expect("there is one pattern for each key")
});

impl CellPattern {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SHAPES.len() as u16).map(Self)
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % PATTERNS
    }

    /// The four shapes, strongest first.
    pub fn shapes(self) -> [Shape; 4] {
        SHAPES[self.index()]
    }

    pub fn threat(self) -> Threat {
        match self.shapes() {
            [Shape::Five, ..] => Threat::Five,
            [Shape::OpenFour, ..] | [Shape::Four, Shape::Four, ..] => Threat::OpenFour,
            [Shape::Four, second, ..] if second.is_open_three() => Threat::FourThree,
            [Shape::Four, ..] => Threat::Four,
            [_, second, ..] if second.is_open_three() => Threat::DoubleThree,
            [first, ..] if first.is_open_three() => Threat::OpenThree,
            _ => Threat::None,
        }
    }
}

/// A total over one side's patterns on the empty cells, or one pattern's term in it.
pub(crate) trait Sum: Copy + Default + 'static {
    /// Whether there is a cell with exactly this threat, which is a double three or better.
    fn has(&self, threat: Threat) -> bool;

    fn replace(&mut self, old: &Self, new: &Self);
}

/// The totals that `minimax` evaluates, packed so that one addition updates them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(16))]
pub(crate) struct Totals {
    /// A count of cells for each threat from a double three up.
    counts: u64,
    /// What they are worth to a side that is to move, and in the high half to one that is not.
    values: i64,
}

const COUNT_BITS: usize = 12;

impl Totals {
    /// Each pattern's term, from what it is `worth` to a side that is to move and to one that is not. Neither may be negative.
    pub fn terms(worth: impl Fn(CellPattern) -> [i32; 2]) -> [Self; PATTERNS] {
        let mut terms = [Self::default(); PATTERNS];
        for pattern in CellPattern::all() {
            let threat = pattern.threat();
            let [to_move, waiting] = worth(pattern).map(i64::from);
            let counts = if threat >= Threat::DoubleThree { 1 << Self::shift(threat) } else { 0 };
            terms[pattern.index()] = Self { counts, values: to_move | waiting << 32 };
        }
        terms
    }

    #[inline]
    const fn shift(threat: Threat) -> usize {
        COUNT_BITS * (threat as usize - Threat::DoubleThree as usize)
    }

    #[inline]
    pub fn to_move(self) -> i32 {
        self.values as i32
    }

    #[inline]
    pub fn waiting(self) -> i32 {
        (self.values >> 32) as i32
    }

    /// Whether there is a cell that makes a four of any kind, or a five.
    #[inline]
    pub fn has_four(self) -> bool {
        self.counts >> Self::shift(Threat::Four) != 0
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
        self.values = self.values.wrapping_add(new.values).wrapping_sub(old.values);
    }
}

/// What each pattern is worth.
pub(crate) struct StarWeights {
    threats: [Threat; PATTERNS],
    scores: [i32; PATTERNS],
    terms: [Totals; PATTERNS],
}

impl StarWeights {
    /// The weights of `pattern` and `minimax`. Changing them raises the revision of both.
    pub fn baseline() -> &'static Self {
        static BASELINE: LazyLock<StarWeights> = LazyLock::new(StarWeights::new);
        &BASELINE
    }

    fn new() -> Self {
        let mut weights = Self {
            threats: [Threat::None; PATTERNS],
            scores: [0; PATTERNS],
            terms: Totals::terms(|pattern| [3, 2].map(|tempo| tempo * baseline_value(pattern))),
        };
        for pattern in CellPattern::all() {
            weights.threats[pattern.index()] = pattern.threat();
            weights.scores[pattern.index()] = baseline_score(pattern);
        }
        weights
    }

    #[inline]
    pub fn threat(&self, pattern: CellPattern) -> Threat {
        self.threats[pattern.index()]
    }

    /// The merit of a move that makes this pattern.
    #[inline]
    pub fn score(&self, pattern: CellPattern) -> i32 {
        self.scores[pattern.index()]
    }

    #[inline]
    pub fn terms(&self) -> &[Totals; PATTERNS] {
        &self.terms
    }
}

pub(crate) fn baseline_points(shape: Shape) -> i32 {
    match shape {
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
    }
}

fn shape_points(pattern: CellPattern) -> i32 {
    pattern.shapes().into_iter().map(baseline_points).sum()
}

fn baseline_score(pattern: CellPattern) -> i32 {
    let fork = match pattern.threat() {
        Threat::None | Threat::OpenThree | Threat::Four => 0,
        Threat::DoubleThree => 300,
        Threat::FourThree => 1_000,
        Threat::OpenFour => 4_000,
        Threat::Five => 16_000,
    };
    shape_points(pattern) + fork
}

/// What a pattern on an empty cell adds to a position's value, for revision 1 of `minimax` and `expert`. Forks count for
/// less than in a move's score, since the opponent may yet take the cell.
pub(crate) fn baseline_value(pattern: CellPattern) -> i32 {
    shape_points(pattern)
        + if matches!(pattern.threat(), Threat::DoubleThree | Threat::FourThree) { 100 } else { 0 }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_pattern_is_its_shapes_in_any_order() {
        assert_eq!(CellPattern::all().count(), 3876);
        for pattern in CellPattern::all() {
            let [a, b, c, d] = pattern.shapes().map(|shape| shape as usize);
            assert_eq!(PATTERN_OF[a | b << 4 | c << 8 | d << 12], pattern);
            assert_eq!(PATTERN_OF[c | a << 4 | d << 8 | b << 12], pattern);
        }
    }
}
