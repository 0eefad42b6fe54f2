//! The one drawing of a board. A position is the empty board with pieces on it: here for notebooks, files and an
//! environment's frames, and in the page's script, which copies the same pieces into place.

use super::colour::Colour;
use super::picture::{Align, Mark, Medium, Picture, Point, Primitive, label};
use crate::game::{Cell, Position, Rules, Side};

/// What marks the best moves on a board. Numbers would be taken for stones, and so would the O that comes next.
pub const RANK_LETTERS: &str = "ABCDEFGHIJKLMN";

const BLACK: Colour = Colour::fixed(0x1b1b1b);
const WHITE: Colour = Colour::fixed(0xffffff);
const WOOD: Colour = Colour::fixed(0xe6c585);
const GRID: Colour = Colour::fixed(0x584420);
const RACK: Colour = Colour::fixed(0x1d56b3);
const HOLE: Colour = Colour::fixed(0xf2f5fa);
const DISCS: [Colour; 2] = [Colour::fixed(0xd32222), Colour::fixed(0xffd21f)];
const SHEET: Colour = Colour::fixed(0xfaf7ef);
const PENS: [Colour; 2] = [Colour::fixed(0x0b5fa5), Colour::fixed(0xb84a00)];
const ALERT: Colour = Colour::fixed(0xd91a00);
const ADVICE: Colour = Colour::fixed(0x00704f);

/// Each of the `ranked` moves has a letter, from A for the best.
pub fn board_svg(position: &Position, ranked: &[Cell]) -> String {
    picture(position, ranked).to_svg(Medium::File).into_string()
}

/// The width and height, and the pixels row by row.
pub fn board_pixels(position: &Position) -> ([usize; 2], Vec<[u8; 3]>) {
    picture(position, &[]).to_pixels(1.0)
}

fn picture(position: &Position, ranked: &[Cell]) -> Picture {
    let art = BoardArt::new(position.rules());
    let fouls = fouls(position);
    let stones = position.moves().iter().enumerate().map(|(ply, &cell)| {
        (Piece::Stone(Side::after(ply), Some(ply + 1).filter(|_| !fouls.contains(&cell))), cell)
    });
    let mut pieces = Vec::from_iter(stones);
    pieces.extend(position.moves().last().map(|&cell| (Piece::Last, cell)));
    pieces.extend(position.winning_line().into_iter().map(|cell| (Piece::Winning, cell)));
    pieces.extend(fouls.into_iter().map(|cell| (Piece::Foul, cell)));
    pieces.extend(RANK_LETTERS.chars().map(Piece::Ranked).zip(ranked.iter().copied()));
    let mut picture = art.empty();
    picture.marks.extend(pieces.into_iter().flat_map(|(piece, cell)| art.piece(piece, art.centre(cell))));
    picture
}

/// The cells that are forbidden to the side to move, or the forbidden one that was played.
pub(crate) fn fouls(position: &Position) -> Vec<Cell> {
    position.forbidden_cells().chain(position.foul().and(position.moves().last().copied())).collect()
}

/// What can be drawn on a cell.
#[derive(Clone, Copy)]
pub(crate) enum Piece {
    /// With its ply.
    Stone(Side, Option<usize>),
    /// These two go over a stone.
    Last,
    Winning,
    Foul,
    /// A move that would have been better than the last.
    Better,
    Ranked(char),
}

/// A board is drawn as its game's players know it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    /// Black and white stones on the intersections of a wooden board.
    Gomoku,
    /// Red and yellow discs in a blue rack.
    ConnectFour,
    /// X and O in squares.
    TicTacToe,
}

#[derive(Clone, Copy)]
pub(crate) struct BoardArt {
    rules: Rules,
    look: Look,
    /// A cell's width. It is a multiple of 4, so that the frame's sides are even, as video needs.
    pub unit: f64,
}

impl BoardArt {
    pub fn new(rules: Rules) -> Self {
        let side = rules.rows().max(rules.cols());
        let look = match side {
            _ if rules.drops() => Look::ConnectFour,
            ..=4 => Look::TicTacToe,
            _ => Look::Gomoku,
        };
        Self { rules, look, unit: ((448 / (side + 1)).clamp(20, 56) & !3) as f64 }
    }

    /// What the first player and the second are called on it.
    pub fn sides(self) -> [&'static str; 2] {
        match self.look {
            Look::Gomoku => ["black", "white"],
            Look::ConnectFour => ["red", "yellow"],
            Look::TicTacToe => ["X", "O"],
        }
    }

    pub fn background(self) -> Colour {
        match self.look {
            Look::Gomoku => WOOD,
            Look::ConnectFour => RACK,
            Look::TicTacToe => SHEET,
        }
    }

    fn centre(self, cell: Cell) -> Point {
        ((cell.col() as f64 + 0.5) * self.unit, (cell.row() as f64 + 0.5) * self.unit)
    }

    fn text(self, text: &str, at: Point) -> Primitive {
        label(text, at, (0.4 * self.unit).min(15.0), Align::Centre)
    }

    pub fn empty(self) -> Picture {
        let Self { rules, look, unit } = self;
        let (rows, cols) = (rules.rows(), rules.cols());
        let left = if look == Look::Gomoku { -0.75 * unit } else { -0.5 * unit };
        let top = match look {
            Look::TicTacToe => -0.5 * unit,
            _ => -0.75 * unit,
        };
        let size = ((cols + 1) as f64 * unit, (rows + 1) as f64 * unit);
        let mut marks =
            vec![(Primitive::Box([(left, top), (left + size.0, top + size.1)]), self.background())];

        let over = |col: usize| (self.centre(Cell::at(0, col)).0, 0.45 * top);
        let beside = |row: usize| (0.44 * left, self.centre(Cell::at(row, 0)).1);
        if look == Look::ConnectFour {
            marks.extend((0..cols).map(|col| (self.text(&(col + 1).to_string(), over(col)), WHITE)));
        } else {
            marks.extend((0..cols).map(|col| (self.text(&Cell::column_name(col), over(col)), GRID)));
            marks.extend((0..rows).map(|row| (self.text(&(row + 1).to_string(), beside(row)), GRID)));
        }

        let line = |ends: [Point; 2], width: f64| {
            (Primitive::Line(ends.map(|(x, y)| (x * unit, y * unit)).into(), width), GRID)
        };
        let (right, bottom) = (cols as f64, rows as f64);
        match look {
            Look::Gomoku => {
                let middles = |count: usize| (0..count).map(|index| index as f64 + 0.5);
                marks.extend(middles(cols).map(|x| line([(x, 0.5), (x, bottom - 0.5)], 1.0)));
                marks.extend(middles(rows).map(|y| line([(0.5, y), (right - 0.5, y)], 1.0)));
                marks.extend(
                    self.star_points().map(|cell| (Primitive::Dot(self.centre(cell), 0.11 * unit), GRID)),
                );
            }
            Look::ConnectFour => {
                marks
                    .extend(rules.cells().map(|cell| (Primitive::Dot(self.centre(cell), 0.42 * unit), HOLE)));
            }
            Look::TicTacToe => {
                marks.extend((1..cols).map(|x| line([(x as f64, 0.0), (x as f64, bottom)], 2.0)));
                marks.extend((1..rows).map(|y| line([(0.0, y as f64), (right, y as f64)], 2.0)));
            }
        }
        Picture { marks, corner: (left, top), size }
    }

    /// The centre, if a cell is there; from 9×9 one near each corner; and from 19×19 one on each side.
    fn star_points(self) -> impl Iterator<Item = Cell> {
        let (rows, cols) = (self.rules.rows(), self.rules.cols());
        let shorter = rows.min(cols);
        let inset = if shorter >= 12 { 3 } else { 2 };
        self.rules.cells().filter(move |cell| {
            let places = [(cell.row(), rows), (cell.col(), cols)];
            let near_an_edge = places.iter().filter(|&&(at, side)| at.min(side - 1 - at) == inset).count();
            let in_the_middle = places.iter().filter(|&&(at, side)| 2 * at + 1 == side).count();
            in_the_middle == 2
                || (shorter >= 9 && near_an_edge == 2)
                || (shorter >= 19 && near_an_edge + in_the_middle == 2)
        })
    }

    pub fn piece(self, piece: Piece, centre: Point) -> Vec<Mark> {
        let Self { look, unit, .. } = self;
        let at = |x: f64, y: f64| (centre.0 + x * unit, centre.1 + y * unit);
        let dot = |radius: f64| Primitive::Dot(centre, radius * unit);
        let ring = |radius: f64, width: f64| Primitive::Ring(centre, radius * unit, width * unit);
        let cross = |reach: f64, colour: Colour| {
            let stroke = |x: f64| (Primitive::Line(vec![at(-x, -reach), at(x, reach)], 0.11 * unit), colour);
            vec![stroke(reach), stroke(-reach)]
        };
        let square =
            |reach: f64| vec![at(-reach, -reach), at(reach, -reach), at(reach, reach), at(-reach, reach)];
        let number =
            |ply: Option<usize>, colour: Colour| Some((self.text(&ply?.to_string(), centre), colour));
        match (piece, look) {
            (Piece::Stone(side, ply), Look::Gomoku) => {
                let face = [BLACK, WHITE][side.index()];
                let stone = [(dot(0.48), BLACK), (dot(0.45), face)];
                stone.into_iter().chain(number(ply, face.ink())).collect()
            }
            (Piece::Stone(side, ply), Look::ConnectFour) => {
                let face = DISCS[side.index()];
                [(dot(0.43), face)].into_iter().chain(number(ply, face.ink())).collect()
            }
            (Piece::Stone(side, ply), Look::TicTacToe) => {
                let pen = PENS[side.index()];
                let mut marks =
                    if side == Side::Black { cross(0.21, pen) } else { vec![(ring(0.23, 0.1), pen)] };
                let in_the_corner =
                    |ply: usize| label(&ply.to_string(), at(0.43, 0.36), 0.17 * unit, Align::Right);
                marks.extend(ply.map(|ply| (in_the_corner(ply), GRID)));
                marks
            }
            (Piece::Last, Look::Gomoku) => vec![(ring(0.46, 0.07), ALERT)],
            (Piece::Last, Look::ConnectFour) => vec![(ring(0.32, 0.04), BLACK)],
            (Piece::Last, Look::TicTacToe) => {
                vec![(Primitive::Line(vec![at(-0.2, 0.37), at(0.2, 0.37)], 0.04 * unit), GRID)]
            }
            (Piece::Winning, Look::Gomoku) => vec![(ring(0.45, 0.17), ALERT)],
            (Piece::Winning, Look::ConnectFour) => vec![(ring(0.43, 0.13), WHITE)],
            (Piece::Winning, Look::TicTacToe) => vec![(Primitive::Shade(square(0.48)), ADVICE)],
            (Piece::Foul, _) => cross(0.22, ALERT),
            (Piece::Better, _) => {
                let tick = vec![at(-0.16, 0.0), at(-0.04, 0.13), at(0.17, -0.13)];
                vec![(dot(0.32), ADVICE), (Primitive::Line(tick, 0.08 * unit), WHITE)]
            }
            (Piece::Ranked(letter), _) => {
                let tile = Primitive::Box([at(-0.32, -0.32), at(0.32, 0.32)]);
                vec![(tile, ADVICE), (self.text(&letter.to_string(), centre), WHITE)]
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::naive::freestyle;
    use crate::game::notation::spaced;

    #[test]
    fn star_points_are_where_players_expect_them() {
        let stars = |side| spaced(&Vec::from_iter(BoardArt::new(freestyle(side, side, 5)).star_points()));
        assert_eq!(stars(15), "d4 l4 h8 d12 l12");
        assert_eq!(stars(19), "d4 j4 p4 d10 j10 p10 d16 j16 p16");
        assert_eq!(stars(20), "d4 q4 d17 q17");
        assert_eq!([stars(7), stars(6)], ["d4", ""]);
    }
}
