//! Played games as training data. They are kept as moves and targets, and become arrays only when those are asked for.

use std::collections::{BTreeSet, HashMap};
use std::iter::repeat_n;
use std::path::PathBuf;
use std::sync::Arc;

use super::labels::read_labels;
use crate::arena::experiment::Names;
use crate::arena::folder::files;
use crate::error::{Error, Result};
use crate::game::notation::replay;
use crate::game::{
    Cell, Encoder, Encoding, Grid, Observations, Outcome, Planes, Position, Reason, Rules, Side, Stream,
    Symmetry, action_count, action_of, mix_text, too_large,
};
use crate::records::{PartialRules, is_trainable, read_records};

/// A board has at most so many.
const SYMMETRIES: usize = 8;

/// A position that a network should learn of.
pub(super) struct Target {
    /// The stones that were down.
    pub ply: u16,
    /// NaN if there was no search.
    pub root_value: f32,
}

pub(super) struct PlayedGame {
    /// Its number in self-play, or else the `game_id` that `export` gives.
    pub number: i64,
    pub moves: Vec<Cell>,
    pub opening_plies: usize,
    /// `None` for a position that was only analysed. Its last move is the best one.
    pub outcome: Option<Outcome>,
    pub targets: Box<[Target]>,
    /// A weight for each action of each target. If it is empty, each move played has all the weight.
    pub policies: Box<[f32]>,
}

/// The most that the rows of one target take.
pub(super) const ROWS_BYTES: usize = SYMMETRIES * (size_of::<Arc<PlayedGame>>() + size_of::<View>());

/// One of a game's targets, under one of the board's symmetries.
#[derive(Clone, Copy)]
struct View(u16);

impl View {
    fn new(target: usize, symmetry: usize) -> Self {
        Self((target * SYMMETRIES + symmetry) as u16)
    }

    fn target(self) -> usize {
        usize::from(self.0) / SYMMETRIES
    }

    fn symmetry(self) -> usize {
        usize::from(self.0) % SYMMETRIES
    }
}

/// A row for each position that has a target.
pub struct Samples {
    pub rules: Rules,
    pub encoding: Encoding,
    /// One of each for every row.
    games: Vec<Arc<PlayedGame>>,
    views: Vec<View>,
}

/// One number for each row.
#[derive(Default)]
pub struct Columns {
    pub game: Vec<i64>,
    /// The action that was played.
    pub action: Vec<i64>,
    pub ply: Vec<i64>,
    /// From this position to the end of its game.
    pub plies_left: Vec<i64>,
    /// The game's result for the mover: 1, 0 or -1.
    pub value: Vec<f32>,
    pub root_value: Vec<f32>,
}

/// Samples as a file holds them. Each part of a game follows that of the game before.
#[derive(Default)]
pub struct StoredSamples {
    /// For each game: its number, black's result or 2 for none, its plies, those of its opening, and how many targets and how many of
    /// the `policies` it has.
    pub games: Vec<[i64; 6]>,
    /// A row and a column.
    pub moves: Vec<[u8; 2]>,
    /// One of each for every target.
    pub plies: Vec<u16>,
    pub root_values: Vec<f32>,
    pub policies: Vec<f32>,
    /// For each row: the index of its game, and 8 times that of its target in the game plus that of its symmetry.
    pub rows: Vec<[u32; 2]>,
}

impl Samples {
    /// In the order of `kinarow export --format samples`.
    pub(super) fn of(
        rules: Rules,
        encoding: Encoding,
        games: &[Arc<PlayedGame>],
        all_symmetries: bool,
    ) -> Self {
        let symmetries = if all_symmetries { Symmetry::all(rules).count() } else { 1 };
        let rows = games.iter().map(|game| game.targets.len() * symmetries).sum();
        let mut samples =
            Self { rules, encoding, games: Vec::with_capacity(rows), views: Vec::with_capacity(rows) };
        for (game, symmetry) in
            games.iter().flat_map(|game| (0..symmetries).map(move |symmetry| (game, symmetry)))
        {
            samples.games.extend(repeat_n(Arc::clone(game), game.targets.len()));
            samples.views.extend((0..game.targets.len()).map(|target| View::new(target, symmetry)));
        }
        samples
    }

    /// Samples like these, with so many other `rows`.
    fn with_rows<'a>(
        &self,
        count: usize,
        rows: impl Iterator<Item = (&'a Arc<PlayedGame>, View)>,
    ) -> Result<Self> {
        let mut parts = (Vec::new(), Vec::new());
        parts
            .0
            .try_reserve_exact(count)
            .and(parts.1.try_reserve_exact(count))
            .map_err(|_| too_large(count))?;
        parts.extend(rows.map(|(game, view)| (Arc::clone(game), view)));
        Ok(Self { games: parts.0, views: parts.1, ..*self })
    }

    fn rows(&self) -> impl Iterator<Item = (&Arc<PlayedGame>, View)> {
        self.games.iter().zip(self.views.iter().copied())
    }

    pub fn count(&self) -> usize {
        self.views.len()
    }

    /// The rows at these places, none of which may be past the last.
    pub fn select(&self, places: &[usize]) -> Result<Self> {
        self.with_rows(places.len(), places.iter().map(|&place| (&self.games[place], self.views[place])))
    }

    /// # Errors
    /// If the two are not of one board and one set of planes.
    pub fn joined(&self, other: &Self) -> Result<Self> {
        if self.rules != other.rules {
            return Err(Error::input(format!(
                "samples on {} cannot join those on {}",
                other.rules, self.rules
            )));
        } else if self.encoding != other.encoding {
            return Err(Error::input(
                "samples with other ⟨features⟩ or another ⟨dtype⟩ cannot be joined: play both with the same",
            ));
        }
        self.with_rows(self.count() + other.count(), self.rows().chain(other.rows()))
    }

    /// So many rows, drawn with replacement, each under a random symmetry.
    ///
    /// # Errors
    /// If there are none to draw from, or so many do not fit in memory.
    pub fn draw(&self, count: usize, seed: u64) -> Result<Self> {
        if self.count() == 0 {
            return Err(Error::input("there are no samples to draw from: play some games first"));
        }
        let mut stream = Stream::new(mix_text(seed, "draw"));
        let symmetries = Symmetry::all(self.rules).count();
        let draw = |_| {
            let place = stream.below(self.count());
            (&self.games[place], View::new(self.views[place].target(), stream.below(symmetries)))
        };
        self.with_rows(count, (0..count).map(draw))
    }

    fn each(&self) -> impl Iterator<Item = (&PlayedGame, &Target, Symmetry)> {
        let symmetries = Vec::from_iter(Symmetry::all(self.rules));
        self.rows()
            .map(move |(game, view)| (&**game, &game.targets[view.target()], symmetries[view.symmetry()]))
    }

    /// # Errors
    /// If they do not fit in memory.
    pub fn observations(&self) -> Result<Observations> {
        let mut observations =
            Observations::blank(self.encoding, self.rules, self.count(), Planes::default())?;
        let mut encoder = Encoder::new(self.encoding, self.rules);
        let empty = Grid::new(self.rules);
        let mut grid = empty.clone();
        for (mut row, (game, target, symmetry)) in observations.rows().zip(self.each()) {
            let moves = game.moves[..target.ply.into()].iter().map(|&cell| symmetry.apply(cell));
            grid.copy_stones(&empty);
            moves.clone().for_each(|cell| grid.make(cell));
            encoder.encode(&grid, moves.rev(), &mut row);
        }
        Ok(observations)
    }

    /// A weight for each action of each row.
    ///
    /// # Errors
    /// If they do not fit in memory.
    pub fn policies(&self) -> Result<Vec<f32>> {
        let actions = action_count(self.rules);
        let turn = |symmetry: Symmetry| {
            self.rules.cells().take(actions).map(move |cell| action_of(self.rules, symmetry.apply(cell)))
        };
        let turned = Vec::from_iter(Symmetry::all(self.rules).map(|symmetry| Vec::from_iter(turn(symmetry))));
        let mut policies = Vec::new();
        policies.try_reserve_exact(actions * self.count()).map_err(|_| too_large(self.count()))?;
        policies.resize(actions * self.count(), 0.0);
        for (policy, (game, view)) in policies.chunks_mut(actions).zip(self.rows()) {
            let turned = &turned[view.symmetry()];
            if let Some(weights) = game.policies.chunks(actions).nth(view.target()) {
                turned.iter().zip(weights).for_each(|(&action, &weight)| policy[action] = weight);
            } else {
                let played = game.moves[usize::from(game.targets[view.target()].ply)];
                policy[turned[action_of(self.rules, played)]] = 1.0;
            }
        }
        Ok(policies)
    }

    pub fn columns(&self) -> Columns {
        let mut columns = Columns::default();
        for (game, target, symmetry) in self.each() {
            let ply = usize::from(target.ply);
            columns.game.push(game.number);
            columns.action.push(action_of(self.rules, symmetry.apply(game.moves[ply])) as i64);
            columns.ply.push(ply as i64);
            columns.plies_left.push(game.outcome.map_or(0, |_| (game.moves.len() - ply) as i64));
            columns.value.push(
                game.outcome.map_or(target.root_value, |outcome| outcome.reward(Side::after(ply)).into()),
            );
            columns.root_value.push(target.root_value);
        }
        columns
    }

    pub fn to_stored(&self) -> StoredSamples {
        let mut stored = StoredSamples::default();
        let mut places = HashMap::new();
        for (game, view) in self.rows() {
            let place = *places.entry(Arc::as_ptr(game)).or_insert_with(|| {
                let counts = [game.moves.len(), game.opening_plies, game.targets.len(), game.policies.len()];
                let [plies, opening, targets, weights] = counts.map(|count| count as i64);
                stored.games.push([
                    game.number,
                    game.outcome.map_or(2, |outcome| outcome.reward(Side::Black).into()),
                    plies,
                    opening,
                    targets,
                    weights,
                ]);
                stored.moves.extend(game.moves.iter().map(|cell| [cell.row() as u8, cell.col() as u8]));
                stored.plies.extend(game.targets.iter().map(|target| target.ply));
                stored.root_values.extend(game.targets.iter().map(|target| target.root_value));
                stored.policies.extend(&game.policies);
                stored.games.len() as u32 - 1
            });
            stored.rows.push([place, view.0.into()]);
        }
        stored
    }

    /// `None` unless its parts agree, and its games are legal.
    pub fn from_stored(rules: Rules, encoding: Encoding, stored: &StoredSamples) -> Option<Self> {
        let mut cells = &stored.moves[..];
        let mut targets = stored
            .plies
            .iter()
            .zip(&stored.root_values)
            .map(|(&ply, &root_value)| Target { ply, root_value });
        let mut policies = &stored.policies[..];
        let mut position = Position::new(rules);
        let mut games = Vec::new();
        for &[number, result, ref counts @ ..] in &stored.games {
            let [plies, opening_plies, count, weights] = counts.map(|count| count as usize);
            let moves = cells.split_off(..plies)?.iter().map(|&[row, col]| Cell::new(row.into(), col.into()));
            let winner = *[Some(Some(Side::White)), Some(None), Some(Some(Side::Black)), None]
                .get(result.wrapping_add(1) as usize)?;
            let game = PlayedGame {
                number,
                moves: moves.collect::<Option<_>>()?,
                opening_plies,
                outcome: winner.map(|winner| Outcome::new(winner, Reason::Recorded)),
                targets: targets.by_ref().take(count).collect(),
                policies: policies.split_off(..weights)?.into(),
            };
            let is_sound = replay(&game.moves, &mut position).is_ok()
                && game.targets.len() == count
                && game.targets.iter().all(|target| usize::from(target.ply) < plies)
                && [0, count * action_count(rules)].contains(&weights);
            games.push(is_sound.then(|| Arc::new(game))?);
        }
        let symmetries = Symmetry::all(rules).count();
        let row = |&[game, view]: &[u32; 2]| {
            let game: &Arc<PlayedGame> = games.get(game as usize)?;
            let view = View(view.try_into().ok()?);
            (view.target() < game.targets.len() && view.symmetry() < symmetries)
                .then(|| (Arc::clone(game), view))
        };
        let (games, views) = stored.rows.iter().map(row).collect::<Option<_>>()?;
        Some(Self { rules, encoding, games, views })
    }
}

/// The samples of a run's games, or of an analysis, on the one board that fits `board`. `poll` may end the work with an error.
pub(crate) fn read_samples(
    paths: &[PathBuf],
    assumed: PartialRules,
    board: PartialRules,
    excluded: &Names,
    encoding: Encoding,
    all_symmetries: bool,
    poll: &dyn Fn() -> Result<()>,
) -> Result<Samples> {
    let table = paths.first().ok_or_else(|| Error::input("there are no records: name some"))?;
    if table.ends_with(files::ANALYSIS) {
        let (rules, labels) = read_labels(table, board, poll)?;
        return Ok(Samples::of(rules, encoding, &labels, all_symmetries));
    }
    let mut games = Vec::new();
    let mut boards = BTreeSet::new();
    let mut number = 0;
    read_records(paths, assumed, &mut Vec::new(), &mut |_, game| {
        let game = game?;
        let Some(outcome) = game.outcome().filter(|&outcome| is_trainable(outcome)) else { return Ok(()) };
        let rules = game.position.rules();
        number += 1;
        let is_excluded = game.record.names().iter().any(|name| excluded.mentions(name));
        if board.or(rules.into()) == rules.into() && !is_excluded {
            boards.insert(rules);
            let (moves, opening_plies) = (game.record.moves, game.record.opening_plies);
            let target = |ply| Target { ply: ply as u16, root_value: f32::NAN };
            let targets = (opening_plies..moves.len()).map(target).collect();
            games.push(Arc::new(PlayedGame {
                number,
                moves,
                opening_plies,
                outcome: Some(outcome),
                targets,
                policies: Box::default(),
            }));
        }
        poll()
    })?;
    let rules = only_board(&boards).map_err(|error| error.at(table.display()))?;
    Ok(Samples::of(rules, encoding, &games, all_symmetries))
}

pub(super) fn only_board(boards: &BTreeSet<Rules>) -> Result<Rules> {
    match Vec::from_iter(boards)[..] {
        [&rules] => Ok(rules),
        [] => Err(Error::input("no game on that board was played to its end: check size, k and rule")),
        ref several => Err(Error::input(format!(
            "an array holds one board, and it has games on {}: choose with size, k and rule",
            Vec::from_iter(several.iter().map(ToString::to_string)).join(", ")
        ))),
    }
}
