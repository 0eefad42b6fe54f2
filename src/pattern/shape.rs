//! Classifies what a stone makes on one line: twos, threes, fours and fives.

use crate::board::{Rule, Side, ends};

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

/// One line from one side's point of view, a bit to a cell.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub own: u32,
    pub foe: u32,
    /// The cells that are on the board.
    pub span: u32,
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

    /// The shape that a stone of `side` makes at `bit`.
    pub(super) fn of(line: Line, bit: usize, k: usize, rule: Rule, side: Side) -> Self {
        let (own, foe) = (u64::from(line.own | 1 << bit), u64::from(line.foe));
        let usable = u64::from(line.span) & !foe;
        // Among the windows that could still win, those that lack the fewest stones decide. Two
        // of them whose gaps differ in a single cell lead to an open four. Under caro neither may
        // have a closed end, or the stone that blocks one would close the other.
        let (mut fewest, mut openings, mut last_gaps) = (u32::MAX, 0, None);
        for start in bit.saturating_sub(k - 1)..=bit {
            let window = ((1u64 << k) - 1) << start;
            let ends = ends(window);
            let too_long = ends & own != 0 && !rule.overline_wins(side);
            let closed_ends = if rule == Rule::Caro { (ends & foe).count_ones() } else { 0 };
            if window & !usable != 0 || too_long || closed_ends == 2 {
                continue;
            }
            let gaps = window & !own;
            let lacking = gaps.count_ones();
            if lacking < fewest {
                (fewest, openings, last_gaps) = (lacking, 0, None);
            }
            if lacking == fewest && closed_ends == 0 {
                openings +=
                    u32::from(last_gaps.replace(gaps).is_some_and(|last| (gaps ^ last).count_ones() == 2));
            }
        }
        match (fewest, openings) {
            (u32::MAX, _) => Self::Dead,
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
            _ if (fewest as usize) < k - 1 => {
                [Self::Stub, Self::LongStub, Self::LongestStub][(3 * (k - 1 - fewest as usize) - 1) / (k - 5)]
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

    /// The shape at the `*` of a line drawn with `x` for the mover and `o` for the opponent.
    fn shape(drawing: &str, k: usize, rule: Rule) -> Shape {
        let marks = |mark| drawing.chars().rev().fold(0, |word, c| word << 1 | u32::from(c == mark));
        let line = Line { own: marks('x'), foe: marks('o'), span: (1 << drawing.len()) - 1 };
        Shape::of(line, drawing.find('*').unwrap(), k, rule, Side::Black)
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
