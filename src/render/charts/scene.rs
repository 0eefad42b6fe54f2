//! A chart as a list of marks in pixels, and those marks as SVG.

use std::fmt;

use maud::{Markup, html};

use super::raster::text_advance;

/// DejaVu Sans is built in, for PNGs and for measuring. The others are no wider.
const FONT: &str = "DejaVu Sans, Verdana, Arial, sans-serif";
pub(crate) const TEXT: f64 = 13.0;
/// The height of a line of text.
pub(crate) const LINE: f64 = 17.0;
const TITLE: f64 = 16.0;
/// How far a line's baseline is below its middle, as a share of its size.
pub(crate) const BASELINE: f64 = 0.35;
const MARGIN: f64 = 10.0;
/// How much of what is under a shade shows its colour.
pub(crate) const SHADE: f64 = 0.2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Colour(pub u8, pub u8, pub u8);

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

pub(crate) const WHITE: Colour = Colour(0xff, 0xff, 0xff);
pub(crate) const INK: Colour = Colour(0x22, 0x22, 0x22);
pub(crate) const MUTED: Colour = Colour(0x66, 0x66, 0x66);
pub(crate) const GREY: Colour = Colour(0xb4, 0xb4, 0xb4);
pub(crate) const FAINT: Colour = Colour(0xe2, 0xe2, 0xe2);
/// Okabe and Ito's colours, which stay apart under every common colour blindness.
pub(crate) const PALETTE: [Colour; 8] = [
    Colour(0x00, 0x72, 0xb2),
    Colour(0xd5, 0x5e, 0x00),
    Colour(0x00, 0x9e, 0x73),
    Colour(0xcc, 0x79, 0xa7),
    Colour(0xe6, 0x9f, 0x00),
    Colour(0x56, 0xb4, 0xe9),
    Colour(0x00, 0x00, 0x00),
    Colour(0xf0, 0xe4, 0x42),
];
pub(crate) const GOOD: Colour = PALETTE[0];
pub(crate) const BAD: Colour = PALETTE[1];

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

/// A chart. It may be drawn anywhere, since its picture is cut to fit it.
pub(crate) struct Scene {
    pub title: String,
    /// How to read it.
    pub subtitle: String,
    marks: Vec<(Primitive, Colour)>,
}

impl Scene {
    pub(crate) fn new(title: &str, subtitle: &str) -> Self {
        Self { title: title.to_owned(), subtitle: subtitle.to_owned(), marks: Vec::new() }
    }

    pub(crate) fn fill(&mut self, corner: Point, (width, height): Point, colour: Colour) {
        self.marks.push((Primitive::Box([corner, (corner.0 + width, corner.1 + height)]), colour));
    }

    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = Point>, colour: Colour, width: f64) {
        self.marks.push((Primitive::Line(points.into_iter().collect(), width), colour));
    }

    pub(crate) fn shade(&mut self, outline: Vec<Point>, colour: Colour) {
        self.marks.push((Primitive::Shade(outline), colour));
    }

    pub(crate) fn dot(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.marks.push((Primitive::Dot(centre, radius), colour));
    }

    pub(crate) fn text(&mut self, text: &str, at: Point, align: Align, colour: Colour) {
        self.marks.push((label(text, at, TEXT, align), colour));
    }

    /// Its marks, under its title and subtitle if it is to be `titled`.
    pub fn picture(&self, titled: bool) -> Picture {
        let mut marks = self.marks.clone();
        let around = |marks: &[(Primitive, Colour)]| hull(marks.iter().flat_map(|(shape, _)| shape.bounds()));
        let [(left, mut top), (right, _)] = around(&marks);
        for (text, size, colour) in
            [(&self.subtitle, TEXT, MUTED), (&self.title, TITLE, INK)].into_iter().filter(|_| titled)
        {
            top -= if size == TEXT { 8.0 } else { 2.0 };
            for line in wrapped(text, (right - left).max(360.0) * TEXT / size).iter().rev() {
                top -= size + 4.0;
                marks.push((label(line, (left, top + size / 2.0), size, Align::Left), colour));
            }
        }
        let [low, high] = around(&marks);
        let corner = ((low.0 - MARGIN).floor(), (low.1 - MARGIN).floor());
        Picture {
            marks,
            corner,
            size: ((high.0 + MARGIN - corner.0).ceil(), (high.1 + MARGIN - corner.1).ceil()),
        }
    }
}

pub(crate) fn label(text: &str, at: Point, size: f64, align: Align) -> Primitive {
    // XML cannot hold these at all.
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    Primitive::Text { text, at, size, align }
}

/// Lines no wider than `width` at the usual size, unless a word is.
fn wrapped(text: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| text_width(&format!("{line} {word}")) <= width) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// The width of text at the usual size. The built-in font lacks the wide scripts, so their width is estimated.
pub(crate) fn text_width(text: &str) -> f64 {
    let wide = unicode_width::UnicodeWidthStr::width(text).saturating_sub(text.chars().count());
    TEXT * (text_advance(text) + 0.4 * wide as f64)
}

/// Marks in a frame.
pub(crate) struct Picture {
    pub(crate) marks: Vec<(Primitive, Colour)>,
    pub(crate) corner: Point,
    pub size: Point,
}

impl Picture {
    pub fn to_svg(&self) -> Markup {
        let short = |number: f64| (number * 10.0).round() / 10.0;
        let list = |points: &[Point]| {
            Vec::from_iter(points.iter().map(|&(x, y)| format!("{},{}", short(x), short(y)))).join(" ")
        };
        let Self { corner: (left, top), size: (width, height), .. } = self;
        let anchors = ["", "middle", "end", ""];
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) font-family=(FONT) font-size=(TEXT)
                viewBox={ (left) " " (top) " " (width) " " (height) } stroke-linejoin="round" {
                rect x=(left) y=(top) width=(width) height=(height) fill=(WHITE) {}
                @for (shape, colour) in &self.marks {
                    @match *shape {
                        Primitive::Box([(x, y), far]) => {
                            rect x=(short(x)) y=(short(y)) width=(short(far.0 - x)) height=(short(far.1 - y)) fill=(colour) {}
                        }
                        Primitive::Line(ref points, width) => {
                            polyline points=(list(points)) fill="none" stroke=(colour) stroke-width=(width) {}
                        }
                        Primitive::Shade(ref points) => { polygon points=(list(points)) fill=(colour) fill-opacity=(SHADE) {} }
                        Primitive::Dot((x, y), radius) => { circle cx=(short(x)) cy=(short(y)) r=(radius) fill=(colour) {} }
                        Primitive::Text { ref text, at: (x, y), size, align } => {
                            text x=(short(x)) y=(short(y + BASELINE * size)) fill=(colour) font-size=[(size != TEXT).then_some(size)]
                                text-anchor=[Some(anchors[align as usize]).filter(|anchor| !anchor.is_empty())]
                                transform=[(align == Align::Upward).then(|| format!("rotate(-90 {})", list(&[(x, y)])))] { (text) }
                        }
                    }
                    "\n"
                }
            }
        }
    }
}
