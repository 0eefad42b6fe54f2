//! What several charts are made of: axes, labels, legends, bands and bars.

use std::collections::HashMap;

use super::scene::{LINE, Scene};
use crate::arena::standings::{BoardStandings, Standing};
use crate::arena::stats::Elo;
use crate::render::colour::{Colour, FAINT, GREY, INK, MUTED};
use crate::render::labels::labels_by_name;
use crate::render::picture::{Align, Point, text_width};
use crate::render::text_tables::whole_percent;

/// The height of a row.
pub(crate) const ROW: f64 = 24.0;
/// The size of the area that most charts plot in, which starts at the origin. With its labels it suits a phone, or a
/// column of a paper.
pub(crate) const WIDTH: f64 = 320.0;
pub(crate) const HEIGHT: f64 = 240.0;
/// A chart of more agents than this shows the strongest.
pub(crate) const MOST_AGENTS: usize = 40;

/// Maps values onto pixels.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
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
    pub(crate) fn x_axis(
        &mut self,
        x: Axis,
        [top, bottom]: [f64; 2],
        finest: f64,
        title: &str,
        label: impl Fn(f64) -> String,
    ) {
        let ticks = Vec::from_iter(x.ticks(52.0, finest).map(|tick| (tick, label(tick))));
        self.labelled_x_axis(x, [top, bottom], title, &ticks);
    }

    /// As [`x_axis`](Self::x_axis), with these ticks in order. It leaves out any label that has no room.
    pub(crate) fn labelled_x_axis(
        &mut self,
        x: Axis,
        [top, bottom]: [f64; 2],
        title: &str,
        ticks: &[(f64, String)],
    ) {
        let mut free = f64::MIN;
        for (tick, label) in ticks {
            let at = x.at(*tick);
            let half = text_width(label) / 2.0;
            if at - half >= free {
                self.line([(at, top), (at, bottom)], FAINT, 1.0);
                self.text(label, (at, bottom + 13.0), Align::Centre, MUTED);
                free = at + half + 8.0;
            }
        }
        self.text(title, (x.pixels[0].midpoint(x.pixels[1]), bottom + 34.0), Align::Centre, INK);
    }

    /// Horizontal grid lines from `left` to `right`, with their labels and a title over them.
    pub(crate) fn y_axis(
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
        self.text(title, (left - 40.0, y.pixels[1] - 18.0), Align::Left, INK);
    }

    /// Labels rows of `height` from 0 down, to the left of the plot.
    pub(crate) fn row_labels(&mut self, labels: &[String], height: f64) {
        for (label, row) in labels.iter().zip(0..) {
            self.text(label, (-10.0, (f64::from(row) + 0.5) * height), Align::Right, INK);
        }
    }

    /// As [`row_labels`](Self::row_labels), each with its figure, so that a narrow screen shows the two together.
    pub(crate) fn rows_with_figures(&mut self, labels: &[String], figures: &[String]) {
        let width = figures.iter().map(|figure| text_width(figure)).fold(0.0, f64::max);
        for ((label, figure), row) in labels.iter().zip(figures).zip(0..) {
            let y = (f64::from(row) + 0.5) * ROW;
            self.text(label, (-22.0 - width, y), Align::Right, INK);
            self.text(figure, (-10.0, y), Align::Right, MUTED);
        }
    }

    /// Swatches with their labels from `corner` on, in lines no wider than the plot.
    pub(crate) fn legend<T: AsRef<str>>(
        &mut self,
        corner: Point,
        keys: impl IntoIterator<Item = (T, Colour)>,
    ) {
        let (mut x, mut y) = corner;
        for (label, colour) in keys {
            let width = 17.0 + text_width(label.as_ref());
            if x > corner.0 && x + width > corner.0 + WIDTH {
                (x, y) = (corner.0, y + LINE + 2.0);
            }
            self.fill((x, y - 6.0), (12.0, 12.0), colour);
            self.text(label.as_ref(), (x + 17.0, y), Align::Left, INK);
            x += width + 16.0;
        }
    }

    /// Lines across the plot at these heights, from the top down, named on the right. Where they crowd together, the
    /// names give way downward.
    pub(crate) fn levels(&mut self, right: f64, levels: impl IntoIterator<Item = (f64, String)>) {
        let mut free = f64::MIN;
        for (height, name) in levels {
            free = height.max(free);
            self.line([(0.0, height), (right, height), (right + 12.0, free)], GREY, 1.0);
            self.text(&name, (right + 16.0, free), Align::Left, MUTED);
            free += LINE - 2.0;
        }
    }

    /// A line through some points, in a band that shows their intervals. An arrow marks an interval with no end.
    pub(crate) fn band(&mut self, points: &[BandPoint], [x, y]: [Axis; 2], colour: Colour) {
        let edge = |side: usize| points.iter().map(move |point| (x.at(point.x), y.at(point.ends()[side])));
        match points {
            [_] => self.line(edge(0).chain(edge(1)), colour, 2.0),
            _ => self.shade(edge(0).chain(edge(1).rev()).collect(), colour),
        }
        self.line(points.iter().map(|point| (x.at(point.x), y.at(point.y))), colour, 2.0);
        for point in points {
            let (x, y) = (x.at(point.x), y.at(point.y));
            self.dot((x, y), 3.0, colour);
            for (_, way) in point.interval.into_iter().zip([1.0, -1.0]).filter(|(end, _)| end.is_none()) {
                self.line(
                    [(x - 4.0, y + 7.0 * way), (x, y + 13.0 * way), (x + 4.0, y + 7.0 * way)],
                    colour,
                    2.0,
                );
            }
        }
    }

    /// Squares with their scores in percent, row by row, and under them the scale of their shades.
    pub(crate) fn score_grid(
        &mut self,
        [rows, columns]: [&[String]; 2],
        score: impl Fn(usize, usize) -> Option<f64>,
    ) {
        let widest = columns.iter().map(|label| text_width(label)).fold(0.0, f64::max) + 10.0;
        let is_level = widest * columns.len() as f64 <= 1.2 * WIDTH;
        let width =
            (WIDTH / columns.len() as f64).clamp(28.0, 64.0).max(if is_level { widest } else { 0.0 }).floor();
        let height = width.min(36.0);
        self.row_labels(rows, height);
        for (col, label) in columns.iter().enumerate() {
            let x = col as f64 * width;
            let (lift, align) = if is_level { (12.0, Align::Centre) } else { (6.0, Align::Upward) };
            self.text(label, (x + width / 2.0, -lift), align, INK);
            for (y, score) in (0..rows.len()).filter_map(|row| Some((row as f64 * height, score(row, col)?)))
            {
                self.fill((x + 1.0, y + 1.0), (width - 2.0, height - 2.0), Colour::of_score(score));
                self.text(
                    &whole_percent(score),
                    (x + width / 2.0, y + height / 2.0),
                    Align::Centre,
                    Colour::of_score(score).ink(),
                );
            }
        }
        let top = rows.len() as f64 * height + 12.0;
        for step in (0..=20).map(f64::from) {
            self.fill((8.0 * step, top), (8.5, 10.0), Colour::of_score(step / 20.0));
        }
        for percent in [0.0, 50.0, 100.0] {
            self.text(&format!("{percent}%"), (4.0 + 1.6 * percent, top + 22.0), Align::Centre, MUTED);
        }
    }

    /// One row's bar, split by counts, with each part's percentage where it fits.
    pub(crate) fn stacked_bar(&mut self, (mut x, top): Point, width: f64, parts: [(u64, Colour); 3]) {
        let total: u64 = parts.iter().map(|(count, _)| count).sum();
        for (count, colour) in parts.into_iter().filter(|&(count, _)| count > 0) {
            let share = count as f64 / total as f64;
            let label = whole_percent(share) + "%";
            self.fill((x, top + 3.0), (share * width, ROW - 6.0), colour);
            if text_width(&label) + 4.0 < share * width {
                self.text(&label, (x + share * width / 2.0, top + ROW / 2.0), Align::Centre, colour.ink());
            }
            x += share * width;
        }
    }
}

/// A value with its interval, either end of which may be unknown.
#[derive(Clone, Copy)]
pub(crate) struct BandPoint {
    pub x: f64,
    pub y: f64,
    pub interval: [Option<f64>; 2],
}

impl BandPoint {
    pub fn of_elo(x: f64, elo: Elo) -> Self {
        Self { x, y: elo.estimate, interval: [elo.low, elo.high] }
    }

    /// Its interval, which stops at the value where it has no end.
    pub fn ends(&self) -> [f64; 2] {
        self.interval.map(|end| end.unwrap_or(self.y))
    }
}

/// The agents that a board's charts show.
pub(crate) fn shown(board: &BoardStandings) -> &[Standing] {
    &board.ranking[..board.ranking.len().min(MOST_AGENTS)]
}

/// The labels of the agents that are shown.
pub(crate) fn names(board: &BoardStandings) -> Vec<String> {
    let labels = labels_on(board);
    shown(board).iter().map(|standing| labels[standing.name.as_str()].clone()).collect()
}

/// Each agent's label, which is the same in all of a board's charts.
pub(crate) fn labels_on(board: &BoardStandings) -> HashMap<&str, String> {
    labels_by_name(board.ranking.iter().map(|standing| standing.name.as_str()))
}

/// A scene headed with what it shows, and on which board.
pub(crate) fn board_scene(board: &BoardStandings, title: &str, how_to_read: &str) -> Scene {
    let title = board.rules.map_or_else(|| title.to_owned(), |rules| format!("{title}, {rules}"));
    Scene::new(&title, &format!("{how_to_read}{}", the_top_of(board.ranking.len())))
}

/// What a chart's subtitle ends with, if it cannot show all its agents.
pub(crate) fn the_top_of(agents: usize) -> String {
    if agents > MOST_AGENTS { format!("; the top {MOST_AGENTS} of {agents} agents") } else { String::new() }
}
