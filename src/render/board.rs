//! A position as a picture.

use std::ops::RangeInclusive;

use maud::html;

use crate::game::notation::Diagram;
use crate::game::{Cell, Position, Side};

/// What marks the best moves on a board. Numbers would be taken for stones, and so would the O that comes next.
pub(crate) const RANK_LETTERS: RangeInclusive<char> = 'A'..='N';
const WOOD: [&str; 2] = ["#efdcb0", "#bfa979"];
const INKS: [&str; 2] = ["#222", "#fff"];
const RACK: &str = "#2f6db5";
const ADVICE: &str = "#00795a";
const MARK: &str = "#d55e00";

/// SVG in the page's colours. The stones are numbered, and the last move and a winning line are ringed. Each of the `ranked`
/// moves has a letter, from A for the best.
pub fn board_svg(position: &Position, ranked: &[Cell]) -> String {
    let rules = position.rules();
    let diagram = Diagram::new(position);
    let (rows, cols) = (rules.rows(), rules.cols());
    let scale = (440 / (rows.max(cols) + 1)).clamp(20, 44);
    // A cell is 10 units wide, and its middle is at ten times its number from 1.
    let (x, y) = (|cell: Cell| 10 * cell.col() + 10, |cell: Cell| 10 * cell.row() + 10);
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(scale * (cols + 1)) height=(scale * (rows + 1))
            viewBox={ "-4 -4 " (10 * cols + 10) " " (10 * rows + 10) } font-family="sans-serif" font-size="4.2"
            text-anchor="middle" fill="#888" {
            @for col in 0..cols { text x=(10 * col + 10) y="2.5" { (Cell::column_name(col)) } }
            @for row in 0..rows { text x="0.5" y=(10 * row + 10) dy="1.5" { (row + 1) } }
            @if rules.drops() { rect x="4.5" y="4.5" width=(10 * cols + 1) height=(10 * rows + 1) rx="1.5" fill=(RACK) {} }
            @for cell in rules.cells() {
                rect x=(x(cell) - 5) y=(y(cell) - 5) width="10" height="10" fill=(WOOD[0]) stroke=(WOOD[1]) stroke-width="0.3" rx=[rules.drops().then_some(5)] {}
            }
            @for cell in position.forbidden_cells() { text x=(x(cell)) y=(y(cell)) dy="1.5" fill=(MARK) { "×" } }
            @for (&cell, letter) in ranked.iter().zip(RANK_LETTERS) {
                rect x=(x(cell) - 4) y=(y(cell) - 4) width="8" height="8" rx="1.5" fill=(ADVICE) {}
                text x=(x(cell)) y=(y(cell)) dy="1.5" fill=(INKS[1]) font-weight="bold" { (letter) }
            }
            @for (ply, &cell) in position.moves().iter().enumerate() {
                @let (side, is_ringed) = (Side::after(ply), ply + 1 == position.moves().len() || diagram.is_winning(cell));
                circle cx=(x(cell)) cy=(y(cell)) r="4.2" fill=(INKS[side.index()])
                    stroke=(if is_ringed { MARK } else { INKS[0] }) stroke-width=(if is_ringed { "1.1" } else { "0.4" }) {}
                text x=(x(cell)) y=(y(cell)) dy="1.5" fill=(INKS[(!side).index()]) { (ply + 1) }
            }
        }
    };
    svg.into_string()
}
