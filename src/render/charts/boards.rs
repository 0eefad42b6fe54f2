//! Results across boards: against the size or k, as a grid of the two, or board by board.

use super::parts::{Axis, BandPoint, HEIGHT, ROW, WIDTH};
use super::scene::Scene;
use crate::arena::standings::{BoardStandings, Standings};
use crate::arena::stats::Estimate;
use crate::game::Rules;
use crate::render::colour::{FAINT, GOOD, GREY, INK, PALETTE};
use crate::render::labels::labels;
use crate::render::picture::Align;
use crate::render::text_tables::short_titles;
use crate::sorting::{Order, distinct, groups};

const MOST_BOARDS: usize = 120;
const MOST_PANELS: usize = 8;

/// Whose scores are drawn. Of two agents only the first's are, as the other has the rest.
enum Subject<'a> {
    /// Of an agent that played itself.
    Black,
    Agent(&'a str),
}

impl<'a> Subject<'a> {
    fn all(standings: &'a Standings) -> Vec<Self> {
        let agents = standings.agents();
        if standings.is_survey() {
            vec![Self::Black]
        } else {
            agents
                .iter()
                .take(if agents.len() == 2 { 1 } else { PALETTE.len() })
                .map(|name| Self::Agent(name))
                .collect()
        }
    }

    fn score(&self, board: &BoardStandings) -> Option<Estimate> {
        match self {
            Self::Black => board.black().map(|black| Estimate::wilson(black.score(), black.games() as f64)),
            Self::Agent(name) => Some(board.standing(name)?.estimate()),
        }
    }
}

/// Whose score it is and against whom, for the first so many subjects.
fn describe(standings: &Standings, subjects: usize) -> String {
    match &labels(standings.agents())[..] {
        _ if standings.is_survey() => {
            let agent = labels([standings.boards[0].matchups[0].agents[0].as_str()]).concat();
            format!("Black's score when {agent} plays itself")
        }
        [first, second] => format!("The score of {first} against {second}"),
        [first, ..] if subjects == 1 => format!("The score of {first} against all the others"),
        all if all.len() > subjects => {
            format!("The scores of the top {subjects} of {} agents against all the others", all.len())
        }
        _ => "Each agent's score against all the others".to_owned(),
    }
}

/// The boards of a sweep, which all state their rules.
struct Sweep<'a> {
    boards: Vec<(Rules, &'a BoardStandings)>,
    /// Smallest first, by their cells and then their rows.
    sizes: Vec<(usize, usize)>,
}

impl<'a> Sweep<'a> {
    fn of(standings: &'a Standings) -> Option<Self> {
        let boards: Vec<_> =
            standings.boards.iter().map(|board| Some((board.rules?, board))).collect::<Option<_>>()?;
        let sizes = distinct(boards.iter().map(|(rules, _)| (rules.area(), rules.rows())));
        Some(Self { boards, sizes })
    }

    fn is_square(&self) -> bool {
        self.sizes.iter().all(|&(area, rows)| area == rows * rows)
    }

    fn place_of_size(&self, rules: Rules) -> usize {
        self.sizes.partition_point(|&size| size < (rules.area(), rules.rows()))
    }

    fn size_label(&self, (area, rows): (usize, usize)) -> String {
        if self.is_square() { rows.to_string() } else { format!("{rows}x{}", area / rows) }
    }

    /// Where a board lies along the axis, and its label there: by its size, or if that never varies by its k.
    fn tick(&self, rules: Rules) -> (f64, String) {
        match self.sizes.len() {
            1 => (rules.k() as f64, rules.k().to_string()),
            _ if self.is_square() => (rules.rows() as f64, rules.rows().to_string()),
            _ => (self.place_of_size(rules) as f64, self.size_label((rules.area(), rules.rows()))),
        }
    }

    /// The boards that differ only along the axis, by what they share. If each size comes once, they are one family.
    fn families(&self) -> Vec<(String, Vec<(Rules, &'a BoardStandings)>)> {
        let has_ks = (2..self.boards.len()).contains(&self.sizes.len());
        let has_rules = self.boards.iter().any(|(rules, _)| rules.rule() != self.boards[0].0.rule());
        let shared = |rules: Rules| (has_rules.then_some(rules.rule()), has_ks.then_some(rules.k()));
        let families = groups(self.boards.iter().map(|&board @ (rules, _)| (shared(rules), board)));
        let named = families.into_iter().map(|((rule, k), mut boards)| {
            boards.order_by_key(|(rules, _)| (rules.area(), *rules));
            let words = [k.map(|k| format!("k={k}")), rule.map(|rule| rule.to_string())];
            (Vec::from_iter(words.into_iter().flatten()).join(" "), boards)
        });
        named.collect()
    }
}

/// Score against the board's size or k, with bands. One subject has a line for each family, and several a panel.
pub(crate) fn sweep(standings: &Standings) -> Option<Scene> {
    let sweep = Sweep::of(standings)?;
    let subjects = Subject::all(standings);
    let mut families = sweep.families();
    families.iter().find(|(_, boards)| boards.len() > 1)?;
    let mut ticks = Vec::from_iter(sweep.boards.iter().map(|(rules, _)| sweep.tick(*rules)));
    ticks.order_by(|one, other| one.0.total_cmp(&other.0));
    let mut hint = format!("{}, with 95% bands", describe(standings, subjects.len()));
    hint.extend(
        (families.len() > MOST_PANELS)
            .then(|| format!("; the first {MOST_PANELS} of {} kinds of board", families.len())),
    );
    let ks = distinct(sweep.boards.iter().map(|(rules, _)| rules.k()));
    let (what, axis) = match (sweep.sizes.len(), ks) {
        (1, _) => ("k", "k, the length of a winning line".to_owned()),
        (_, ks) if ks.len() == 1 => ("board size", format!("board size N, with k={}", ks[0])),
        (_, _) if families.len() == 1 => ("board size", "board size N; k varies with it".to_owned()),
        _ => ("board size", "board size N".to_owned()),
    };
    let mut scene = Scene::new(&format!("Score against {what}"), &hint);
    families.truncate(MOST_PANELS);

    let line = |subject: &Subject<'_>, boards: &[(Rules, &BoardStandings)]| {
        let point = |&(rules, board): &(Rules, _)| {
            let Estimate { score, interval, .. } = subject.score(board)?;
            let interval = [interval.low, interval.high].map(|end| Some(100.0 * end));
            Some(BandPoint { x: sweep.tick(rules).0, y: 100.0 * score, interval })
        };
        Vec::from_iter(boards.iter().filter_map(point))
    };
    let (keys, panels): (Vec<String>, Vec<(&str, Vec<_>)>) = match &subjects[..] {
        [only] => (
            families.iter().map(|(name, _)| name.clone()).filter(|name| !name.is_empty()).collect(),
            vec![("", families.iter().map(|(_, boards)| line(only, boards)).collect())],
        ),
        _ => (
            labels(standings.agents()),
            families
                .iter()
                .map(|(name, boards)| (&name[..], subjects.iter().map(|one| line(one, boards)).collect()))
                .collect(),
        ),
    };
    let ends = panels.iter().flat_map(|(_, lines)| lines).flatten().flat_map(BandPoint::ends).chain([50.0]);
    let values = Axis::around(ends, 10.0, [0.0; 2]).values.map(|percent| percent.clamp(-2.0, 102.0));
    let height = if panels.len() > 1 { 0.6 * HEIGHT } else { HEIGHT };
    let gap = 84.0;
    let x = Axis::around(ticks.iter().map(|tick| tick.0), 1.0, [0.0, 1.2 * WIDTH]);
    for (index, (name, lines)) in panels.iter().enumerate() {
        let top = index as f64 * (height + gap);
        let y = Axis { values, pixels: [top + height, top] };
        scene.labelled_x_axis(x, [top, top + height], &axis, &ticks);
        scene.y_axis(y, x.pixels, format!("score, {name}").trim_end_matches(", "), |percent| {
            format!("{percent:.0}%")
        });
        scene.line(x.pixels.map(|x| (x, y.at(50.0))), GREY, 1.5);
        lines.iter().zip(PALETTE).for_each(|(points, colour)| scene.band(points, [x, y], colour));
    }
    scene.legend((0.0, panels.len() as f64 * (height + gap) - 24.0), keys.iter().zip(PALETTE));
    Some(scene)
}

/// The first subject's score by size and k, if both were swept.
pub(crate) fn grid(standings: &Standings) -> Option<Scene> {
    let sweep = Sweep::of(standings)?;
    let subject = Subject::all(standings).into_iter().next()?;
    let families = Some(sweep.families()).filter(|families| families.len() > 1 && sweep.sizes.len() > 1)?;
    families.iter().find(|(_, boards)| boards.len() > 1)?;
    let hint = format!("{}, in percent; the columns are board sizes", describe(standings, 1));
    let mut scene = Scene::new("Score by board size and k", &hint);
    let rows = Vec::from_iter(families.iter().map(|(name, _)| name.clone()));
    scene.score_grid(
        [&rows, &Vec::from_iter(sweep.sizes.iter().map(|&size| sweep.size_label(size)))],
        |row, col| {
            let (_, board) = families[row].1.iter().find(|(rules, _)| sweep.place_of_size(*rules) == col)?;
            Some(subject.score(board)?.score)
        },
    );
    Some(scene)
}

/// A row for each board, with who wins by colour.
pub(crate) fn colours(standings: &Standings) -> Option<Scene> {
    standings.boards.get(1)?;
    let boards = &standings.boards[..standings.boards.len().min(MOST_BOARDS)];
    let hint = if boards.len() < standings.boards.len() {
        format!("; the first {MOST_BOARDS} boards")
    } else {
        String::new()
    };
    let mut scene = Scene::new("Who wins on each board", &format!("Black moves first{hint}"));
    scene.row_labels(&short_titles(standings)[..boards.len()], ROW);
    for (row, board) in boards.iter().enumerate() {
        let top = row as f64 * ROW;
        match board.black() {
            Some(black) => scene.stacked_bar(
                (0.0, top),
                WIDTH,
                [(black.wins, GOOD), (black.draws, FAINT), (black.losses, PALETTE[4])],
            ),
            None => scene.text("colours unknown", (0.0, top + ROW / 2.0), Align::Left, INK),
        }
    }
    scene.legend(
        (0.0, boards.len() as f64 * ROW + 16.0),
        [("black wins", GOOD), ("draw", FAINT), ("white wins", PALETTE[4])],
    );
    Some(scene)
}
