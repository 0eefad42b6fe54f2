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
pub(crate) struct Star(u16);

/// A bound on [`Star::index`]. There are 3,876 stars; a power of two spares bounds checks.
pub(crate) const STARS: usize = 4096;

/// The shapes of each star, strongest first, in the order of the stars' numbers.
static SHAPES: LazyLock<Vec<[Shape; 4]>> = LazyLock::new(|| {
    let up_to = |most: Shape| Shape::ALL.into_iter().filter(move |&shape| shape <= most);
    let pairs = up_to(Shape::Five).flat_map(|a| up_to(a).map(move |b| (a, b)));
    pairs.flat_map(|(a, b)| up_to(b).flat_map(move |c| up_to(c).map(move |d| [a, b, c, d]))).collect()
});

/// The star for four shapes packed as four nibbles.
pub(super) static STAR_OF: LazyLock<Box<[Star; 1 << 16]>> = LazyLock::new(|| {
    let stars: Vec<Star> = (0..1usize << 16)
        .map(|nibbles| {
            let mut shapes = [0, 4, 8, 12].map(|shift| nibbles >> shift & 15);
            shapes.sort_unstable();
            // The rank of a multiset in the combinatorial number system.
            let [d, c, b, a] = shapes;
            Star(
                (a * (a + 1) * (a + 2) * (a + 3) / 24 + b * (b + 1) * (b + 2) / 6 + c * (c + 1) / 2 + d)
                    as u16,
            )
        })
        .collect();
    stars.try_into().expect("there is one star for each key")
});

impl Star {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SHAPES.len() as u16).map(Self)
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % STARS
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_its_shapes_in_any_order() {
        assert_eq!(Star::all().count(), 3876);
        for star in Star::all() {
            let [a, b, c, d] = star.shapes().map(|shape| shape as usize);
            assert_eq!(STAR_OF[a | b << 4 | c << 8 | d << 12], star);
            assert_eq!(STAR_OF[c | a << 4 | d << 8 | b << 12], star);
        }
    }
}
