//! Classifies what a stone makes on one line: twos, threes, fours and fives.

use crate::game::{MAX_SIDE, Rule, Rules, Side, bits, run_starts};

/// What a stone would make along one line, weakest first.
///
/// The names are gomoku's, and count down from a win: for any k, a *four* lacks one stone, a
/// *three* two and a *two* three. A *one* is the stone alone, and where k is over 5 a *stub* is
/// anything in between. A shape is *open* if some next stone
/// makes the open form of the next shape up, and an open four can be completed on two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    /// No winning line can pass through the stone.
    Dead,
    One,
    OpenOne,
    Stub,
    /// Over a third of the way from a one to a two.
    LongStub,
    /// Over two thirds of the way.
    LongestStub,
    Two,
    OpenTwo,
    /// An open two with room for two open fours.
    WideTwo,
    /// An open two with room for three.
    WidestTwo,
    Three,
    OpenThree,
    /// An open three that can become an open four on either side.
    WideThree,
    Four,
    OpenFour,
    Five,
}

/// One line of a board, a bit to a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Line {
    /// Black's and white's.
    pub stones: [u32; 2],
    /// The cells that are on the board.
    pub span: u32,
}

/// Works out shapes under one k and rule.
#[derive(Clone)]
pub(super) struct Classifier {
    rules: Rules,
    /// By the stones lacking, and the openings up to three.
    names: [[u8; 4]; MAX_SIDE],
}

/// The empty cells of a line's windows that lack equally many stones.
#[derive(Clone, Copy, Default)]
struct Windows {
    gaps: u32,
    /// Those of the latest window that has no closed end.
    last_open: u32,
    /// The cells that have at least one opening, two and three.
    openings: [u32; 3],
}

impl Classifier {
    pub fn new(rules: Rules) -> Self {
        let name = |fewest, openings| Shape::named(fewest, openings, rules.k()) as u8;
        Self {
            rules,
            names: std::array::from_fn(|fewest| [0, 1, 2, 3].map(|openings| name(fewest, openings))),
        }
    }

    /// For each empty cell of a line, black's shape in the low nibble and white's in the high one.
    ///
    /// A *window* is k cells in a row that could still win. Among a cell's windows, those that lack the fewest stones
    /// decide. An *opening* is two successive ones whose gaps differ in a single cell, since they lead to an open four.
    /// Under caro neither may have a closed end, or the stone that blocks one would close the other.
    #[inline(always)]
    pub fn shapes(&self, Line { stones: [black, white], span }: Line) -> [u8; MAX_SIDE] {
        let k = self.rules.k();
        let rule = self.rules.rule();
        let empty = span & !black & !white;
        let mut shapes = [0; MAX_SIDE];
        // The starts of the windows that have one of these stones just before them, and just after.
        let flanks = |stones: u32| [stones << 1, stones.unbounded_shr(k as u32)];
        let starts = run_starts([span & !white, span & !black], k);
        for (side, own, foe) in [(Side::Black, black, white), (Side::White, white, black)] {
            let [before, after] = if rule == Rule::Caro { flanks(foe) } else { [0; 2] };
            let too_long = if rule.overline_wins(side) { [0; 2] } else { flanks(own) };
            let starts = starts[side.index()] & !(before & after | too_long[0] | too_long[1]);
            if starts == 0 {
                continue;
            }
            // By the gaps of a window, less the one that is to be played.
            let mut by_lack = [Windows::default(); MAX_SIDE];
            let mut lacks = 0_u32;
            for start in bits(starts.into()) {
                let gaps = u32::MAX >> (MAX_SIDE - k) << start & empty;
                let lack = (gaps.count_ones() as usize).wrapping_sub(1) % MAX_SIDE;
                let Windows { gaps: all, last_open, openings } = &mut by_lack[lack];
                *all |= gaps;
                lacks |= 1 << lack;
                if gaps != 0 && (before | after) >> start & 1 == 0 {
                    let shared = if (gaps ^ *last_open).count_ones() == 2 { gaps & *last_open } else { 0 };
                    let [one, two, three] = *openings;
                    *openings = [one | shared, two | one & shared, three | two & shared];
                    *last_open = gaps;
                }
            }
            let mut unnamed = empty;
            for lack in bits(lacks.into()) {
                let Windows { gaps, openings: [one, two, three], .. } = by_lack[lack];
                let [none, first, second, third] = self.names[lack].map(|name| name << (4 * side.index()));
                let masks = [gaps, one, two, three].map(|cells| spread(cells & unnamed));
                // Each mask lies within the one before it, so these turn each name into the next.
                let changes = [none, none ^ first, first ^ second, second ^ third];
                for (mask, change) in masks.iter().zip(changes) {
                    (0..MAX_SIDE).for_each(|cell| shapes[cell] ^= mask[cell] & change);
                }
                unnamed &= !gaps;
            }
        }
        shapes
    }
}

/// A byte of ones for each set bit.
#[inline(always)]
fn spread(word: u32) -> [u8; MAX_SIDE] {
    let bytes = word.to_le_bytes();
    std::array::from_fn(|bit| if bytes[bit / 8] & 1 << (bit % 8) == 0 { 0 } else { u8::MAX })
}

impl Shape {
    pub const ALL: [Self; 16] = [
        Self::Dead,
        Self::One,
        Self::OpenOne,
        Self::Stub,
        Self::LongStub,
        Self::LongestStub,
        Self::Two,
        Self::OpenTwo,
        Self::WideTwo,
        Self::WidestTwo,
        Self::Three,
        Self::OpenThree,
        Self::WideThree,
        Self::Four,
        Self::OpenFour,
        Self::Five,
    ];

    /// The shape of a stone whose best windows lack `fewest` more, and have this many openings.
    fn named(fewest: usize, openings: u32, k: usize) -> Self {
        match (fewest, openings) {
            (0, _) => Self::Five,
            (1, 0) => Self::Four,
            (1, _) => Self::OpenFour,
            (2, 0) => Self::Three,
            (2, 1) => Self::OpenThree,
            (2, _) => Self::WideThree,
            (3, 0) => Self::Two,
            (3, 1) => Self::OpenTwo,
            (3, 2) => Self::WideTwo,
            (3, _) => Self::WidestTwo,
            _ if fewest < k - 1 => {
                [Self::Stub, Self::LongStub, Self::LongestStub][(3 * (k - 1 - fewest) - 1) / (k - 5)]
            }
            (_, 0) => Self::One,
            (_, _) => Self::OpenOne,
        }
    }

    pub fn is_open_three(self) -> bool {
        matches!(self, Self::OpenThree | Self::WideThree)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Shape {
        /// The shape that a stone of `side` makes at `bit`, found window by window.
        pub(in crate::game::pattern) fn naive(
            line: Line,
            bit: usize,
            k: usize,
            rule: Rule,
            side: Side,
        ) -> Self {
            let own = u64::from(line.stones[side.index()] | 1 << bit);
            let foe = u64::from(line.stones[(!side).index()]);
            let usable = u64::from(line.span) & !foe;
            let mut fewest = u32::MAX;
            let mut openings = 0;
            let mut last_gaps = None;
            for start in bit.saturating_sub(k - 1)..=bit {
                let window = ((1u64 << k) - 1) << start;
                let ends = (window << 1 | window >> 1) & !window;
                let too_long = ends & own != 0 && !rule.overline_wins(side);
                let closed_ends = if rule == Rule::Caro { (ends & foe).count_ones() } else { 0 };
                if window & !usable != 0 || too_long || closed_ends == 2 {
                    continue;
                }
                let gaps = window & !own;
                let lacking = gaps.count_ones();
                if lacking < fewest {
                    fewest = lacking;
                    openings = 0;
                    last_gaps = None;
                }
                if lacking == fewest && closed_ends == 0 {
                    openings += u32::from(
                        last_gaps.replace(gaps).is_some_and(|last| (gaps ^ last).count_ones() == 2),
                    );
                }
            }
            if fewest == u32::MAX { Self::Dead } else { Self::named(fewest as usize, openings, k) }
        }
    }

    /// The shape at the `*` of a line drawn with `x` for the mover and `o` for the opponent.
    fn shape(drawing: &str, k: usize, rule: Rule) -> Shape {
        let marks = |mark| drawing.chars().rev().fold(0, |word, c| word << 1 | u32::from(c == mark));
        let line = Line { stones: [marks('x'), marks('o')], span: (1 << drawing.len()) - 1 };
        let shapes = Classifier::new(Rules::new(32, 32, k, rule).unwrap()).shapes(line);
        Shape::ALL[usize::from(shapes[drawing.find('*').unwrap()] & 15)]
    }

    #[test]
    fn gomoku_shapes_have_their_usual_names() {
        for (drawing, expected) in [
            ("xx*xx", Shape::Five),
            (".xx*x.", Shape::OpenFour),
            ("x.x*x.x", Shape::OpenFour),
            ("oxx*x.", Shape::Four),
            (".xx*.x.", Shape::Four),
            ("..xx*..", Shape::WideThree),
            ("o.xx*..", Shape::OpenThree),
            ("..x.x*..", Shape::OpenThree),
            ("o.xx*.o", Shape::Three),
            ("..x.*.x..", Shape::Three),
            ("...x*...", Shape::WidestTwo),
            ("...x.*...", Shape::WideTwo),
            ("...x..*...", Shape::OpenTwo),
            ("ox*....", Shape::Two),
            ("....*....", Shape::OpenOne),
            ("*....", Shape::One),
            ("oxx*xo", Shape::Dead),
        ] {
            assert_eq!(shape(drawing, 5, Rule::Freestyle), expected, "{drawing}");
        }
    }

    #[test]
    fn other_lengths_count_down_from_a_win() {
        assert_eq!(shape("x*.", 3, Rule::Freestyle), Shape::Four);
        assert_eq!(shape("..*..", 3, Rule::Freestyle), Shape::WideThree);
        assert_eq!(shape(".xxxx*xxx.", 9, Rule::Freestyle), Shape::OpenFour);
        assert_eq!(shape("x*......", 8, Rule::Freestyle), Shape::Stub);
        assert_eq!(shape("xxx*....", 8, Rule::Freestyle), Shape::LongestStub);
    }

    #[test]
    fn a_line_that_cannot_win_does_not_count() {
        assert_eq!(shape("xx*xxx", 5, Rule::Standard), Shape::Dead);
        assert_eq!(shape(".xx*x.x", 5, Rule::Standard), Shape::Four);
        assert_eq!(shape("oxx*x.o", 5, Rule::Caro), Shape::Dead);
        assert_eq!(shape("o.xx*x..", 5, Rule::Caro), Shape::Four);
        assert_eq!(shape("o..xx*x..", 5, Rule::Caro), Shape::OpenFour);
    }
}
