//! A picture as a list of marks in pixels, and those marks as SVG. Charts and boards are both drawn as these.

use maud::{Markup, html};

use super::colour::{Colour, PAPER};
use super::raster::text_advance;

/// DejaVu Sans is built in, for PNGs and for measuring. The others are no wider.
const FONT: &str = "DejaVu Sans, Verdana, Arial, sans-serif";
/// The usual size of text.
pub(crate) const TEXT: f64 = 13.0;
/// How far a line's baseline is below its middle, as a share of its size.
pub(crate) const BASELINE: f64 = 0.35;
/// How much of what is under a shade shows its colour.
pub(crate) const SHADE: f64 = 0.16;

pub(crate) type Point = (f64, f64);

/// Where text lies from its point, which is halfway up its letters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Centre,
    Right,
    /// Turned to read upward, from the point.
    Upward,
}

impl Align {
    /// The share of the text that comes before the point.
    pub fn share(self) -> f64 {
        [0.0, 0.5, 1.0, 0.0][self as usize]
    }
}

#[derive(Clone)]
pub(crate) enum Primitive {
    Box([Point; 2]),
    /// With its width.
    Line(Vec<Point>, f64),
    /// A polygon that what is under it shows through.
    Shade(Vec<Point>),
    /// With its radius.
    Dot(Point, f64),
    /// With the radius and the width of its line.
    Ring(Point, f64, f64),
    Text {
        text: String,
        at: Point,
        size: f64,
        align: Align,
    },
}

impl Primitive {
    /// Its top left corner and its bottom right.
    pub fn bounds(&self) -> [Point; 2] {
        let (points, reach) = match *self {
            Self::Box(corners) => (corners.to_vec(), 0.0),
            Self::Line(ref points, width) => (points.clone(), width),
            Self::Shade(ref points) => (points.clone(), 0.0),
            Self::Dot(centre, radius) => (vec![centre], radius),
            Self::Ring(centre, radius, width) => (vec![centre], radius + width / 2.0),
            Self::Text { ref text, at: (x, y), size, align } => {
                let width = text_width(text) * size / TEXT;
                let half = 0.65 * size;
                let left = x - width * align.share();
                match align {
                    Align::Upward => (vec![(x - half, y - width), (x + half, y)], 0.0),
                    _ => (vec![(left, y - half), (left + width, y + half)], 0.0),
                }
            }
        };
        hull(points.into_iter().flat_map(|(x, y)| [(x - reach, y - reach), (x + reach, y + reach)]))
    }
}

/// The corners of the least box around some points.
pub(crate) fn hull(points: impl Iterator<Item = Point>) -> [Point; 2] {
    points.fold([(f64::MAX, f64::MAX), (f64::MIN, f64::MIN)], |[low, high], (x, y)| {
        [(low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y))]
    })
}

pub(crate) fn label(text: &str, at: Point, size: f64, align: Align) -> Primitive {
    // XML cannot hold these at all.
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    Primitive::Text { text, at, size, align }
}

/// The width of text at the usual size. The built-in font lacks the wide scripts, so their width is estimated.
pub(crate) fn text_width(text: &str) -> f64 {
    let wide = unicode_width::UnicodeWidthStr::width(text).saturating_sub(text.chars().count());
    TEXT * (text_advance(text) + 0.4 * wide as f64)
}

pub(crate) type Mark = (Primitive, Colour);

/// Marks in a frame.
pub(crate) struct Picture {
    pub marks: Vec<Mark>,
    pub corner: Point,
    pub size: Point,
}

/// Where some SVG goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    File,
    /// Each mark also states its dark colour, as `--dark`, for the page's style to use.
    Page,
}

impl Picture {
    pub fn to_svg(&self, medium: Medium) -> Markup {
        let Self { corner: (left, top), size: (width, height), .. } = self;
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) font-family=(FONT) font-size=(TEXT)
                viewBox={ (left) " " (top) " " (width) " " (height) } stroke-linejoin="round" {
                @if medium == Medium::File { rect x=(left) y=(top) width=(width) height=(height) fill=(PAPER.light) {} }
                (elements(&self.marks, medium))
            }
        }
    }
}

/// An SVG element for each mark.
pub(crate) fn elements(marks: &[Mark], medium: Medium) -> Markup {
    let short = |number: f64| (number * 10.0).round() / 10.0;
    let list = |points: &[Point]| {
        Vec::from_iter(points.iter().map(|&(x, y)| format!("{},{}", short(x), short(y)))).join(" ")
    };
    let anchors = [None, Some("middle"), Some("end"), None];
    html! {
        @for (shape, Colour { light, dark }) in marks {
            @let style = (medium == Medium::Page && dark != light).then(|| format!("--dark:{dark}"));
            @match *shape {
                Primitive::Box([(x, y), far]) => {
                    rect x=(short(x)) y=(short(y)) width=(short(far.0 - x)) height=(short(far.1 - y)) fill=(light) style=[style] {}
                }
                Primitive::Line(ref points, width) => {
                    polyline points=(list(points)) fill="none" stroke=(light) stroke-width=(short(width)) style=[style] {}
                }
                Primitive::Shade(ref points) => {
                    polygon points=(list(points)) fill=(light) fill-opacity=(SHADE) style=[style] {}
                }
                Primitive::Dot((x, y), radius) => {
                    circle cx=(short(x)) cy=(short(y)) r=(short(radius)) fill=(light) style=[style] {}
                }
                Primitive::Ring((x, y), radius, width) => {
                    circle cx=(short(x)) cy=(short(y)) r=(short(radius)) fill="none" stroke=(light)
                        stroke-width=(short(width)) style=[style] {}
                }
                Primitive::Text { ref text, at: (x, y), size, align } => {
                    text x=(short(x)) y=(short(y + BASELINE * size)) fill=(light) style=[style]
                        font-size=[(size != TEXT).then(|| short(size))] text-anchor=[anchors[align as usize]]
                        transform=[(align == Align::Upward).then(|| format!("rotate(-90 {})", list(&[(x, y)])))] { (text) }
                }
            }
            "\n"
        }
    }
}
