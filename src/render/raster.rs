//! A picture as PNG. Every mark is an outline, filled with exact coverage, so text is as smooth as in a browser.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId, OutlineCurve};
use ab_glyph_rasterizer::{Rasterizer, point};

use super::picture::{Align, BASELINE, Picture, Point, Primitive, SHADE, hull};

/// Sharp enough to print.
const SCALE: f64 = 2.0;
/// The sides of the polygon that stands for a dot.
const SIDES: u32 = 32;

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid"));

fn ems(units: f32) -> f64 {
    f64::from(units / FONT.units_per_em().unwrap_or(1.0))
}

/// Each glyph of some text, with where it starts and ends, in ems.
fn layout(text: &str) -> impl Iterator<Item = (GlyphId, [f64; 2])> {
    let mut end = 0.0;
    let mut previous = None;
    text.chars().map(|c| FONT.glyph_id(c)).map(move |glyph| {
        let start =
            end + previous.replace(glyph).map_or(0.0, |previous| ems(FONT.kern_unscaled(previous, glyph)));
        end = start + ems(FONT.h_advance_unscaled(glyph));
        (glyph, [start, end])
    })
}

/// Whether the font has a character, and setting it after the one before is all that its script needs.
pub(crate) fn can_draw(character: char) -> bool {
    let is_right_to_left_or_shaped = matches!(character,
        '\u{590}'..='\u{109f}' | '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{feff}');
    FONT.glyph_id(character).0 != 0 && !is_right_to_left_or_shaped
}

/// The width of some text, in ems.
pub(crate) fn text_advance(text: &str) -> f64 {
    layout(text).last().map_or(0.0, |(_, [_, end])| end)
}

/// A quadratic curve: its start, its control point and its end.
type Bezier = [Point; 3];

fn polygon(corners: &[Point]) -> Vec<Bezier> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, from, to]).collect()
}

fn disc((x, y): Point, radius: f64) -> Vec<Bezier> {
    let angles = (0..SIDES).map(|side| std::f64::consts::TAU * f64::from(side) / f64::from(SIDES));
    polygon(&Vec::from_iter(angles.map(|angle| (x + radius * angle.cos(), y + radius * angle.sin()))))
}

/// The parts of a shape all turn the same way, so they do not cancel where they overlap.
fn outline(shape: &Primitive) -> Vec<Bezier> {
    match *shape {
        Primitive::Box([near, far]) => polygon(&[near, (far.0, near.1), far, (near.0, far.1)]),
        Primitive::Shade(ref corners) => polygon(corners),
        Primitive::Dot(centre, radius) => disc(centre, radius),
        // The inner edge turns the other way, which leaves a hole.
        Primitive::Ring(centre, radius, width) => {
            let inner = disc(centre, radius - width / 2.0).into_iter().map(|[from, _, to]| [to, to, from]);
            inner.chain(disc(centre, radius + width / 2.0)).collect()
        }
        Primitive::Line(ref points, width) => {
            let stroke = |ends: &[Point]| {
                let [(x, y), (to_x, to_y)] = [ends[0], ends[1]];
                let scale = width / 2.0 / (to_x - x).hypot(to_y - y).max(1e-9);
                let (dx, dy) = ((to_y - y) * scale, (x - to_x) * scale);
                polygon(&[(x + dx, y + dy), (to_x + dx, to_y + dy), (to_x - dx, to_y - dy), (x - dx, y - dy)])
            };
            let joints = points.windows(3).flat_map(|three| disc(three[1], width / 2.0));
            points.windows(2).flat_map(stroke).chain(joints).collect()
        }
        Primitive::Text { ref text, at: (x, y), size, align } => {
            let before = text_advance(text) * align.share();
            let glyphs =
                layout(text).filter_map(|(glyph, [start, _])| Some((FONT.outline(glyph)?.curves, start)));
            let place = |start: f64, at: ab_glyph::Point| {
                let along = size * (start - before + ems(at.x));
                let down = size * (BASELINE - ems(at.y));
                if align == Align::Upward { (x + down, y - along) } else { (x + along, y + down) }
            };
            // The font has no cubic curves.
            let points = |curve| match curve {
                OutlineCurve::Line(from, to) | OutlineCurve::Cubic(from, _, _, to) => [from, from, to],
                OutlineCurve::Quad(from, control, to) => [from, control, to],
            };
            glyphs
                .flat_map(|(curves, start)| {
                    curves.into_iter().map(move |curve| points(curve).map(|at| place(start, at)))
                })
                .collect()
        }
    }
}

impl Picture {
    /// Its width and height at this `scale`, and its pixels row by row.
    pub fn to_pixels(&self, scale: f64) -> ([usize; 2], Vec<[u8; 3]>) {
        let [width, height] = [self.size.0, self.size.1].map(|side| (side * scale) as usize);
        let mut pixels = vec![[0xff_u8; 3]; width * height];
        for (shape, colour) in &self.marks {
            let to_pixels = |(x, y): Point| ((x - self.corner.0) * scale, (y - self.corner.1) * scale);
            let curves = Vec::from_iter(outline(shape).into_iter().map(|curve| curve.map(to_pixels)));
            let [low, high] = hull(curves.iter().flatten().copied().chain([to_pixels(shape.bounds()[0])]));
            let left = low.0.floor().max(0.0);
            let top = low.1.floor().max(0.0);
            let mut rasterizer = Rasterizer::new((high.0 - left) as usize + 2, (high.1 - top) as usize + 2);
            for curve in curves {
                let [from, control, to] =
                    curve.map(|(x, y)| point((x - left).max(0.0) as f32, (y - top).max(0.0) as f32));
                if from == control {
                    rasterizer.draw_line(from, to)
                } else {
                    rasterizer.draw_quad(from, control, to)
                }
            }
            let opacity = if let Primitive::Shade(_) = shape { SHADE as f32 } else { 1.0 };
            rasterizer.for_each_pixel_2d(|x, y, coverage| {
                let x = left as usize + x as usize;
                let y = top as usize + y as usize;
                let share = opacity * coverage.min(1.0);
                if x < width && y < height {
                    for (channel, ink) in pixels[y * width + x].iter_mut().zip(colour.light.0) {
                        *channel = (f32::from(*channel) * (1.0 - share) + f32::from(ink) * share + 0.5) as u8;
                    }
                }
            });
        }
        ([width, height], pixels)
    }

    pub fn to_png(&self) -> Vec<u8> {
        let ([width, height], pixels) = self.to_pixels(SCALE);
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written =
            encoder.write_header().and_then(|mut image| image.write_image_data(pixels.as_flattened()));
        written.expect("the sizes agree");
        file
    }
}
