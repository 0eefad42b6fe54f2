//! Elo against the value of an option, for agents that differ only in that.

use super::parts::{Axis, BandPoint, HEIGHT, WIDTH, board_scene, labels_on};
use super::scene::Scene;
use crate::arena::standings::{BoardStandings, Standing};
use crate::render::colour::PALETTE;
use crate::render::labels::labels;
use crate::render::text_tables::signed;
use crate::sorting::{Order, groups};
use crate::units::Count;

/// Fewer values than this show no trend.
const FEWEST_VALUES: usize = 3;
/// Values that span this factor get a logarithmic axis.
const WIDE: f64 = 16.0;
/// So many agents outside the sweep are drawn for comparison.
const MOST_OTHERS: usize = 4;

/// A number in an agent's name.
struct OptionValue<'a> {
    key: &'a str,
    /// The name without it.
    family: String,
    written: &'a str,
    value: f64,
}

/// Those of a spec, or of a swept `name=`, which ends in `-VALUE`. `full` comes after every number.
fn settings(name: &str) -> impl Iterator<Item = OptionValue<'_>> {
    let options = name.split(':').filter_map(|part| {
        let (key, written) = part.split_once('=')?;
        Some((key, Vec::from_iter(name.split(':').filter(|other| *other != part)).join(":"), written))
    });
    let suffix =
        name.rsplit_once('-').map(|(family, written)| ("the number in its name", family.to_owned(), written));
    options.chain(suffix).filter_map(|(key, family, written)| {
        let number = written.parse().ok().or(written.parse().ok().map(|Count(count)| count as f64));
        let value = number
            .filter(|number: &f64| number.is_finite())
            .or((written == "full").then_some(f64::INFINITY))?;
        Some(OptionValue { key, family, written, value })
    })
}

type Families<'a> = Vec<(String, Vec<(OptionValue<'a>, &'a Standing)>)>;

/// The option that most agents are a sweep of, and those agents in its order.
fn swept(board: &BoardStandings) -> Option<(&str, Families<'_>)> {
    let mut members = Vec::new();
    for standing in &board.ranking {
        members.extend(settings(&standing.name).map(|setting| (setting, standing)));
    }
    members.order_by(|one, other| one.0.value.total_cmp(&other.0.value));
    let by_key = groups(members.into_iter().map(|member| (member.0.key, member)));
    let sweeps = by_key.into_iter().map(|(key, members)| {
        let mut families = groups(members.into_iter().map(|member| (member.0.family.clone(), member)));
        families.retain(|(_, members)| members.len() >= FEWEST_VALUES);
        (key, families)
    });
    let size = |families: &Families<'_>| {
        (families.iter().map(|(_, members)| members.len()).sum::<usize>(), usize::MAX - families.len())
    };
    sweeps.filter(|(_, families)| !families.is_empty()).max_by_key(|(_, families)| size(families))
}

pub(crate) fn draw(board: &BoardStandings) -> Option<Scene> {
    let (key, families) = swept(board)?;
    let more = (families.len() > PALETTE.len())
        .then(|| format!("; the first {} of {} sweeps", PALETTE.len(), families.len()));
    let mut scene = board_scene(
        board,
        &format!("Elo against {key}"),
        &format!("With 95% bands{}", more.unwrap_or_default()),
    );
    let members = || families.iter().take(PALETTE.len()).flat_map(|(_, members)| members);
    let numbers = || members().map(|(setting, _)| setting.value).filter(|value| value.is_finite());
    let [least, most] = [numbers().reduce(f64::min)?, numbers().reduce(f64::max)?];
    let is_wide = least > 0.0 && most >= WIDE * least;
    let scaled = |value: f64| if is_wide { value.log10() } else { value };
    let place = |value: f64| scaled(value).min(scaled(most) + (scaled(most) - scaled(least)) / 3.0);
    let point = |(setting, agent): &(OptionValue<'_>, &Standing)| {
        BandPoint::of_elo(place(setting.value), agent.rating.elo)
    };

    let is_member = |agent: &&Standing| {
        families.iter().flat_map(|(_, members)| members).any(|(_, member)| member.name == agent.name)
    };
    let others = board.ranking.iter().filter(|agent| !is_member(agent) && agent.rating.elo.is_bounded());
    let others = Vec::from_iter(others.take(MOST_OTHERS));
    let elos = members()
        .flat_map(|member| point(member).ends())
        .chain(others.iter().map(|agent| agent.rating.elo.estimate));
    let x = Axis::around(members().map(|member| point(member).x), 1e-9, [0.0, WIDTH]);
    let y = Axis::around(elos, 20.0, [HEIGHT, 0.0]);
    let mut ticks =
        Vec::from_iter(members().map(|(setting, _)| (place(setting.value), setting.written.to_owned())));
    ticks.order_by(|one, other| one.0.total_cmp(&other.0));
    scene.labelled_x_axis(
        x,
        [0.0, HEIGHT],
        &format!("{key}{}", if is_wide { ", on a log scale" } else { "" }),
        &ticks,
    );
    scene.y_axis(y, x.pixels, "Elo", signed);
    let names = labels_on(board);
    scene.levels(
        WIDTH,
        others.iter().map(|agent| (y.at(agent.rating.elo.estimate), names[agent.name.as_str()].clone())),
    );
    for ((_, members), colour) in families.iter().zip(PALETTE) {
        scene.band(&Vec::from_iter(members.iter().map(point)), [x, y], colour);
    }
    scene.legend(
        (0.0, HEIGHT + 58.0),
        labels(families.iter().map(|(name, _)| name.as_str())).into_iter().zip(PALETTE),
    );
    Some(scene)
}
