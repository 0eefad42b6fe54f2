//! Every agent's score against every other.

use plotters::style::RGBColor;

use super::parts::{board_scene, ink_on, names, shown, whole_percent};
use super::scene::{Align, BAD, GOOD, INK, MUTED, Scene, TOP, text_width};
use crate::standings::BoardStandings;

pub(super) fn draw(board: &BoardStandings) -> Option<Scene> {
    let mut scene = board_scene(board, "Score in percent", "Row against column; a draw counts half");
    let (agents, mut labels) = (shown(board), names(board));
    let widest = labels.iter().map(|label| text_width(label)).fold(0.0, f64::max) + 12.0;
    let named = widest * agents.len() as f64 <= 760.0;
    let width =
        if named { widest.max(72.0) } else { (760.0 / agents.len() as f64).clamp(30.0, 72.0).floor() };
    let (height, top) = (width.min(44.0), TOP + 20.0);
    let columns: Vec<String> =
        if named { labels.clone() } else { (1..=agents.len()).map(|rank| rank.to_string()).collect() };
    if !named {
        labels.iter_mut().zip(&columns).for_each(|(label, rank)| *label = format!("{label}  {rank}"));
    }
    let left = scene.row_labels(&labels, top, height);
    for (col, (opponent, label)) in agents.iter().zip(&columns).enumerate() {
        let x = left + col as f64 * width;
        scene.text(label, (x + width / 2.0, top - 12.0), Align::Centre, INK);
        for (row, agent) in agents.iter().enumerate() {
            let (y, matchup) = (
                top + row as f64 * height,
                agent.matchups.iter().find(|m| m.opponent(&agent.name) == opponent.name),
            );
            let centre = (x + width / 2.0, y + height / 2.0);
            match matchup.map(|matchup| matchup.estimate(&agent.name).score) {
                Some(score) => {
                    scene.fill((x + 1.0, y + 1.0), (width - 2.0, height - 2.0), shade(score));
                    scene.text(&whole_percent(score), centre, Align::Centre, ink_on(shade(score)));
                }
                None => scene.text("·", centre, Align::Centre, MUTED),
            }
        }
    }
    Some(scene)
}

/// From orange at 0 through near white to blue at 1.
fn shade(score: f64) -> RGBColor {
    let (RGBColor(red, green, blue), strength) =
        (if score < 0.5 { BAD } else { GOOD }, (2.0 * score - 1.0).abs());
    let mix = |channel: u8| (240.0 + strength * (f64::from(channel) - 240.0)) as u8;
    RGBColor(mix(red), mix(green), mix(blue))
}
