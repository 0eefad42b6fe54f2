//! What several charts are made of: axes, row labels, legends and stacked bars.

use plotters::style::{RGBColor, WHITE};

use super::scene::{Align, FAINT, INK, MARGIN, MUTED, Point, Scene, text_width};
use crate::standings::{BoardStandings, Standing};
use crate::units::abridged;

/// The height of a row.
pub(super) const ROW: f64 = 26.0;
/// A chart of more agents than this shows the strongest.
const MOST_AGENTS: usize = 40;
const MOST_LABEL_CHARS: usize = 48;

/// Maps values onto pixels.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub values: [f64; 2],
    pub pixels: [f64; 2],
}

impl Axis {
    /// An axis that holds all the values with room to spare, and spans at least `least`.
    pub fn around(values: impl IntoIterator<Item = f64>, least: f64, pixels: [f64; 2]) -> Self {
        let (low, high) =
            values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(v), high.max(v)));
        let reach = 0.56 * (high - low).max(least);
        Self { values: [low.midpoint(high) - reach, low.midpoint(high) + reach], pixels }
    }

    pub fn at(&self, value: f64) -> f64 {
        let share = (value - self.values[0]) / (self.values[1] - self.values[0]);
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    /// Round values about `gap` pixels apart, and no less than `finest` apart themselves.
    pub fn ticks(&self, gap: f64, finest: f64) -> impl Iterator<Item = f64> + use<> {
        let [low, high] = self.values;
        let wanted = ((high - low) * gap / (self.pixels[1] - self.pixels[0]).abs()).max(finest);
        let magnitude = 10f64.powf(wanted.log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|step| step * magnitude >= wanted).unwrap_or(10.0) * magnitude;
        ((low / step).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(move |tick| tick as f64 * step)
    }
}

impl Scene {
    /// Vertical grid lines from `top` to `bottom`, with their labels and a title under them.
    pub(super) fn x_axis(
        &mut self,
        x: Axis,
        [top, bottom]: [f64; 2],
        finest: f64,
        title: &str,
        label: impl Fn(f64) -> String,
    ) {
        for tick in x.ticks(64.0, finest) {
            self.line([(x.at(tick), top), (x.at(tick), bottom)], FAINT, 1.0);
            self.text(&label(tick), (x.at(tick), bottom + 13.0), Align::Centre, MUTED);
        }
        self.text(title, (x.pixels[0].midpoint(x.pixels[1]), bottom + 34.0), Align::Centre, INK);
    }

    /// Horizontal grid lines from `left` to `right`, with their labels and a title over them.
    pub(super) fn y_axis(
        &mut self,
        y: Axis,
        [left, right]: [f64; 2],
        title: &str,
        label: impl Fn(f64) -> String,
    ) {
        for tick in y.ticks(28.0, 1.0) {
            self.line([(left, y.at(tick)), (right, y.at(tick))], FAINT, 1.0);
            self.text(&label(tick), (left - 8.0, y.at(tick)), Align::Right, MUTED);
        }
        self.text(title, (left - 8.0, y.pixels[1] - 16.0), Align::Right, INK);
    }

    /// Labels rows of `height` from `top` down, and returns where their content may start.
    pub(super) fn row_labels(&mut self, labels: &[String], top: f64, height: f64) -> f64 {
        let right = MARGIN + labels.iter().map(|label| text_width(label)).fold(0.0, f64::max);
        for (label, row) in labels.iter().zip(0..) {
            self.text(label, (right, top + (f64::from(row) + 0.5) * height), Align::Right, INK);
        }
        right + 12.0
    }

    /// A swatch and its label, for a legend. Returns where the next one may start.
    pub(super) fn key(&mut self, (x, y): Point, label: &str, colour: RGBColor) -> f64 {
        self.fill((x, y - 6.0), (12.0, 12.0), colour);
        self.text(label, (x + 17.0, y), Align::Left, INK);
        x + 35.0 + text_width(label)
    }

    /// One row's bar, split by counts, with each part's percentage where it fits.
    pub(super) fn stacked_bar(&mut self, (mut x, top): Point, width: f64, parts: [(u64, RGBColor); 3]) {
        let total: u64 = parts.iter().map(|(count, _)| count).sum();
        for (count, colour) in parts.into_iter().filter(|&(count, _)| count > 0) {
            let share = count as f64 / total as f64;
            let label = whole_percent(share) + "%";
            self.fill((x, top + 3.0), (share * width, ROW - 6.0), colour);
            if text_width(&label) + 4.0 < share * width {
                self.text(&label, (x + share * width / 2.0, top + ROW / 2.0), Align::Centre, ink_on(colour));
            }
            x += share * width;
        }
    }
}

/// A share out of 100, never rounded to 0 or 100 unless it is exactly that.
pub(super) fn whole_percent(share: f64) -> String {
    format!("{:.0}", 100.0 * if share > 0.0 && share < 1.0 { share.clamp(0.01, 0.99) } else { share })
}

/// The colour of text that can be read on `background`.
pub(super) fn ink_on(RGBColor(red, green, blue): RGBColor) -> RGBColor {
    let brightness = 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue);
    if brightness < 1350 { WHITE } else { INK }
}

pub(super) fn shortened(name: &str) -> String {
    abridged(name, MOST_LABEL_CHARS)
}

/// The agents that a board's charts show.
pub(super) fn shown(board: &BoardStandings) -> &[Standing] {
    &board.ranking[..board.ranking.len().min(MOST_AGENTS)]
}

pub(super) fn names(board: &BoardStandings) -> Vec<String> {
    shown(board).iter().map(|standing| shortened(&standing.name)).collect()
}

/// A scene headed with what it shows, and on which board.
pub(super) fn board_scene(board: &BoardStandings, title: &str, how_to_read: &str) -> Scene {
    let title = board.rules.map_or_else(|| title.to_owned(), |rules| format!("{title}, {rules}"));
    match board.ranking.len() {
        agents if agents > MOST_AGENTS => {
            Scene::new(&title, &format!("{how_to_read}; the top {MOST_AGENTS} of {agents} agents"))
        }
        _ => Scene::new(&title, how_to_read),
    }
}
