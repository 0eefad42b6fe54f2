//! A chart while it is being drawn.

use crate::render::colour::{Colour, INK, MUTED};
use crate::render::picture::{Align, Mark, Picture, Point, Primitive, TEXT, hull, label, text_width};

/// The height of a line of text.
pub(crate) const LINE: f64 = 17.0;
const TITLE: f64 = 16.0;
const MARGIN: f64 = 10.0;

/// A chart. It may be drawn anywhere, since its picture is cut to fit it.
#[derive(Clone)]
pub(crate) struct Scene {
    pub title: String,
    /// How to read it.
    pub subtitle: String,
    marks: Vec<Mark>,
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

    /// It goes under all else, so that it hides no line.
    pub(crate) fn shade(&mut self, outline: Vec<Point>, colour: Colour) {
        self.marks.insert(0, (Primitive::Shade(outline), colour));
    }

    pub(crate) fn dot(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.marks.push((Primitive::Dot(centre, radius), colour));
    }

    pub(crate) fn text(&mut self, text: &str, at: Point, align: Align, colour: Colour) {
        self.marks.push((label(text, at, TEXT, align), colour));
    }

    /// All its words, with its title and subtitle last.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let labels = self.marks.iter_mut().filter_map(|(shape, _)| match shape {
            Primitive::Text { text, .. } => Some(text),
            _ => None,
        });
        labels.chain([&mut self.title, &mut self.subtitle])
    }

    /// Its marks, under its title and subtitle if it is to be `titled`.
    pub fn picture(&self, titled: bool) -> Picture {
        let mut marks = self.marks.clone();
        let around = |marks: &[Mark]| hull(marks.iter().flat_map(|(shape, _)| shape.bounds()));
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
