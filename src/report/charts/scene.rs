//! A chart as a list of marks in pixels, which can be drawn as SVG or PNG.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// DejaVu Sans is built in, for PNGs and for measuring. The others are no wider.
const FONT: &str = "DejaVu Sans, Verdana, Arial, sans-serif";
pub(super) const TEXT: f64 = 15.0;
const TITLE: f64 = 20.0;
pub(super) const MARGIN: f64 = 16.0;
/// Where a chart's own content starts, under its two headings.
pub(super) const TOP: f64 = 72.0;

pub(super) const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub(super) const MUTED: RGBColor = RGBColor(0x66, 0x66, 0x66);
pub(super) const FAINT: RGBColor = RGBColor(0xe2, 0xe2, 0xe2);
/// Okabe and Ito's colours, which stay apart under every common colour blindness.
pub(super) const PALETTE: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x00, 0x00, 0x00),
    RGBColor(0xf0, 0xe4, 0x42),
];
pub(super) const GOOD: RGBColor = PALETTE[0];
pub(super) const BAD: RGBColor = PALETTE[1];

pub(super) type Point = (f64, f64);

#[derive(Clone, Copy)]
pub(super) enum Align {
    Left,
    Centre,
    Right,
}

enum Mark {
    Box([Point; 2], RGBColor),
    Line(Vec<Point>, RGBColor, f64),
    /// A polygon that what is under it shows through.
    Shade(Vec<Point>, RGBColor),
    Dot(Point, f64, RGBColor),
    /// Centred vertically on its point.
    Text {
        text: String,
        at: Point,
        size: f64,
        align: Align,
        colour: RGBColor,
    },
}

/// A picture that grows to hold whatever is drawn on it.
pub(crate) struct Scene {
    marks: Vec<Mark>,
    extent: Point,
}

impl Scene {
    pub(super) fn new(title: &str, subtitle: &str) -> Self {
        let mut scene = Self { marks: Vec::new(), extent: (0.0, 0.0) };
        scene.sized_text(title, (MARGIN, 24.0), TITLE, Align::Left, INK);
        scene.text(subtitle, (MARGIN, 47.0), Align::Left, MUTED);
        scene
    }

    fn add(&mut self, (x, y): Point, mark: Mark) {
        self.extent = (self.extent.0.max(x), self.extent.1.max(y));
        self.marks.push(mark);
    }

    pub(super) fn fill(&mut self, corner: Point, (width, height): Point, colour: RGBColor) {
        let far = (corner.0 + width, corner.1 + height);
        self.add(far, Mark::Box([corner, far], colour));
    }

    pub(super) fn line(&mut self, points: impl IntoIterator<Item = Point>, colour: RGBColor, width: f64) {
        let points: Vec<Point> = points.into_iter().collect();
        self.add(far_corner(&points), Mark::Line(points, colour, width));
    }

    pub(super) fn shade(&mut self, outline: Vec<Point>, colour: RGBColor) {
        self.add(far_corner(&outline), Mark::Shade(outline, colour));
    }

    pub(super) fn dot(&mut self, centre: Point, radius: f64, colour: RGBColor) {
        self.add((centre.0 + radius, centre.1 + radius), Mark::Dot(centre, radius, colour));
    }

    pub(super) fn text(&mut self, text: &str, at: Point, align: Align, colour: RGBColor) {
        self.sized_text(text, at, TEXT, align, colour);
    }

    pub(super) fn sized_text(&mut self, text: &str, at: Point, size: f64, align: Align, colour: RGBColor) {
        let reach = text_width(text) * size / TEXT * [1.0, 0.5, 0.0][align as usize];
        // XML cannot hold these at all.
        let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        self.add((at.0 + reach, at.1 + size / 2.0), Mark::Text { text, at, size, align, colour });
    }

    fn size(&self, scale: f64) -> (u32, u32) {
        (((self.extent.0 + MARGIN) * scale) as u32, ((self.extent.1 + MARGIN) * scale) as u32)
    }

    pub fn to_svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, self.size(1.0)).into_drawing_area(), 1.0, 0.0)
            .expect("memory takes any write");
        svg
    }

    /// At twice the size, which is sharp enough to print.
    pub fn to_png(&self) -> Vec<u8> {
        let ((width, height), mut file) = (self.size(2.0), Vec::new());
        let mut pixels = vec![0; 3 * width as usize * height as usize];
        // The bitmap backend centres text too high.
        self.draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area(), 2.0, 2.0)
            .expect("memory takes any write");
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()
            .and_then(|mut image| image.write_image_data(&pixels))
            .expect("the sizes agree");
        file
    }

    fn draw<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        scale: f64,
        text_drop: f64,
    ) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
        let pixel = |&(x, y): &Point| ((x * scale).round() as i32, (y * scale).round() as i32);
        area.fill(&WHITE)?;
        for mark in &self.marks {
            match mark {
                Mark::Box(corners, colour) => {
                    area.draw(&Rectangle::new(corners.each_ref().map(pixel), colour.filled()))
                }
                Mark::Line(points, colour, width) => {
                    // The bitmap backend draws spikes at the sharp corners of a thick path.
                    let style = colour.stroke_width((width * scale) as u32);
                    points.windows(2).try_for_each(|ends| {
                        area.draw(&PathElement::new([pixel(&ends[0]), pixel(&ends[1])], style))
                    })
                }
                Mark::Shade(outline, colour) => {
                    area.draw(&Polygon::new(Vec::from_iter(outline.iter().map(pixel)), colour.mix(0.2)))
                }
                Mark::Dot(centre, radius, colour) => {
                    area.draw(&Circle::new(pixel(centre), (radius * scale) as i32, colour.filled()))
                }
                Mark::Text { text, at, size, align, colour } => {
                    let anchor =
                        Pos::new([HPos::Left, HPos::Center, HPos::Right][*align as usize], VPos::Center);
                    area.draw_text(
                        text,
                        &font(size * scale).color(colour).pos(anchor),
                        pixel(&(at.0, at.1 + text_drop)),
                    )
                }
            }?;
        }
        area.present()
    }
}

fn far_corner(points: &[Point]) -> Point {
    points.iter().fold((0.0, 0.0), |far, point| (point.0.max(far.0), point.1.max(far.1)))
}

fn font(size: f64) -> FontDesc<'static> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        let registered = plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular());
        assert!(registered.is_ok(), "the built-in font is valid");
    });
    FontDesc::new(FontFamily::Name(FONT), size, FontStyle::Normal)
}

/// The width of text at the usual size. The built-in font lacks the wide scripts, so their
/// width is estimated.
pub(super) fn text_width(text: &str) -> f64 {
    let measured = font(TEXT).box_size(text).map_or(0, |(width, _)| width);
    f64::from(measured)
        + 0.4 * TEXT * unicode_width::UnicodeWidthStr::width(text).saturating_sub(text.chars().count()) as f64
}
