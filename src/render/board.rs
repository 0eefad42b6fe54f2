//! A position as a picture: SVG for a notebook, and pixels for an environment's frames.

use std::ops::RangeInclusive;

use super::charts::scene::{Align, BAD, Colour, INK, MUTED, Picture, Point, Primitive, WHITE, label};
use crate::game::notation::Diagram;
use crate::game::{Cell, Position, Side};

/// What marks the best moves on a board. Numbers would be taken for stones, and so would the O that comes next.
pub(crate) const RANK_LETTERS: RangeInclusive<char> = 'A'..='N';
const WOOD: Colour = Colour(0xef, 0xdc, 0xb0);
const GRID: Colour = Colour(0xbf, 0xa9, 0x79);
const STONES: [Colour; 2] = [INK, WHITE];
const RACK: Colour = Colour(0x2f, 0x6d, 0xb5);
const ADVICE: Colour = Colour(0x00, 0x79, 0x5a);

/// Each of the `ranked` moves has a letter, from A for the best.
pub fn board_svg(position: &Position, ranked: &[Cell]) -> String {
    picture(position, ranked).to_svg().into_string()
}

/// The width and height, and the pixels row by row.
pub fn board_pixels(position: &Position) -> ([usize; 2], Vec<[u8; 3]>) {
    picture(position, &[]).to_pixels(1.0)
}

/// The stones are numbered, and the last move and a winning line are ringed.
fn picture(position: &Position, ranked: &[Cell]) -> Picture {
    let rules = position.rules();
    let diagram = Diagram::new(position);
    let (rows, cols) = (rules.rows(), rules.cols());
    // A cell's width. It is a multiple of 4, so that the frame's sides are even, as video needs.
    let unit = ((440 / (rows.max(cols) + 1)).clamp(20, 44) & !3) as f64;
    let at = |row: usize, col: usize| ((col as f64 + 0.5) * unit, (row as f64 + 0.5) * unit);
    let centre = |cell: Cell| at(cell.row(), cell.col());
    let square =
        |(x, y): Point, side: f64| Primitive::Box([-0.5, 0.5].map(|half| (x + half * side, y + half * side)));
    let text = |text: &str, at: Point| label(text, at, 0.38 * unit, Align::Centre);

    let frame = Primitive::Box([(-1.0, -1.0), (cols as f64 * unit + 1.0, rows as f64 * unit + 1.0)]);
    let mut marks = vec![(frame, if rules.drops() { RACK } else { GRID })];
    marks.extend((0..cols).map(|col| (text(&Cell::column_name(col), (at(0, col).0, -0.35 * unit)), MUTED)));
    marks.extend((0..rows).map(|row| (text(&(row + 1).to_string(), (-0.4 * unit, at(row, 0).1)), MUTED)));
    for cell in rules.cells() {
        let place = if rules.drops() {
            Primitive::Dot(centre(cell), 0.44 * unit)
        } else {
            square(centre(cell), unit - 1.0)
        };
        marks.push((place, WOOD));
    }
    marks.extend(position.forbidden_cells().map(|cell| (text("×", centre(cell)), BAD)));
    for (&cell, letter) in ranked.iter().zip(RANK_LETTERS) {
        marks.extend([
            (square(centre(cell), 0.7 * unit), ADVICE),
            (text(&letter.to_string(), centre(cell)), WHITE),
        ]);
    }
    for (ply, &cell) in position.moves().iter().enumerate() {
        let side = Side::after(ply);
        let is_ringed = ply + 1 == position.moves().len() || diagram.is_winning(cell);
        let (ring, width) = if is_ringed { (BAD, 0.1 * unit) } else { (INK, 1.0) };
        marks.push((Primitive::Dot(centre(cell), 0.44 * unit), ring));
        marks.push((Primitive::Dot(centre(cell), 0.44 * unit - width), STONES[side.index()]));
        marks.push((text(&(ply + 1).to_string(), centre(cell)), STONES[(!side).index()]));
    }
    Picture {
        marks,
        corner: (-0.75 * unit, -0.75 * unit),
        size: ((cols + 1) as f64 * unit, (rows + 1) as f64 * unit),
    }
}
