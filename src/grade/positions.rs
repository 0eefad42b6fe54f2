//! Samples the test positions.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use crate::agent::{Context, Registry};
use crate::board::{Cell, Position, Rules, Stream, mix};
use crate::solver::{Solver, Value, is_solvable};

/// A board of up to this many cells has few enough positions to list them all.
const LISTABLE_CELLS: usize = 12;
/// Drawing stops once this many candidates in a row have given nothing new.
const MAX_FRUITLESS_TRIES: usize = 20_000;
const CHUNK: usize = 256;
/// A candidate is passed over unless all its moves are valued within this many nodes.
const MOST_NODES: u64 = 50_000;
/// On a board that cannot be solved, positions come from this agent's games against itself.
const SELF_PLAY_AGENT: &str = "pattern:noise=0.3:revision=1";

/// The test positions of one board.
pub(crate) struct PositionSet {
    pub rules: Rules,
    pub solvable: bool,
    pub positions: Vec<TestPosition>,
}

/// Up to `count` distinct positions: on a solvable board ones that allow a blunder, and on any
/// other ones with a win to take or to block. They depend on the seed alone.
pub(crate) fn draw_positions(rules: Rules, count: usize, seed: u64, halt: &AtomicBool) -> PositionSet {
    let solvable = is_solvable(rules);
    let listed =
        (solvable && rules.area() <= LISTABLE_CELLS).then(|| every_position(rules, &mut Stream::new(seed)));
    let candidate = |index: usize| {
        let mut stream = Stream::new(mix(mix(seed, rules.key()), index as u64));
        match &listed {
            Some(all) => Position::set_up(rules, all.get(index)?).ok(),
            None if solvable => random_position(rules, &mut stream),
            None => tactical_position(rules, &mut stream),
        }
    };
    let ask = |position: Position| {
        if !solvable {
            return Some((position.key(), TestPosition::new(&position, Vec::new())));
        }
        let should_stop = &mut |nodes| nodes > MOST_NODES || halt.load(Ordering::Relaxed);
        let values = Solver::small(rules).move_values(&position, should_stop);
        Some((position.key(), TestPosition::new(&position, values?)))
            .filter(|(_, test)| test.allows_a_blunder())
    };
    let (mut positions, mut seen, mut tried, mut last_new) = (Vec::new(), HashSet::new(), 0, 0);
    while positions.len() < count
        && listed.as_ref().map_or(tried < last_new + MAX_FRUITLESS_TRIES, |all| tried < all.len())
        && !halt.load(Ordering::Relaxed)
    {
        let found: Vec<_> =
            (tried..tried + CHUNK).into_par_iter().filter_map(|index| ask(candidate(index)?)).collect();
        tried += CHUNK;
        for (_, test) in found.into_iter().filter(|(key, _)| seen.insert(*key)) {
            positions.push(test);
            last_new = tried;
        }
    }
    positions.truncate(count);
    PositionSet { rules, solvable, positions }
}

/// The moves to each unfinished position, shuffled, with the stages of the game taking turns.
fn every_position(rules: Rules, stream: &mut Stream) -> Vec<Vec<Cell>> {
    fn visit(position: &mut Position, seen: &mut HashSet<u64>, stages: &mut [Vec<Vec<Cell>>]) {
        if position.outcome().is_none() && seen.insert(position.key()) {
            stages[position.moves().len()].push(position.moves().to_vec());
            for cell in Vec::from_iter(position.playable_cells()) {
                position.play(cell).expect("the cell is playable");
                visit(position, seen, stages);
                position.undo();
            }
        }
    }
    let (mut stages, mut all) = (vec![Vec::new(); rules.area()], Vec::new());
    visit(&mut Position::new(rules), &mut HashSet::new(), &mut stages);
    while stages.iter().any(|stage| !stage.is_empty()) {
        all.extend(
            stages
                .iter_mut()
                .filter(|stage| !stage.is_empty())
                .map(|stage| stage.swap_remove(stream.below(stage.len()))),
        );
    }
    all
}

/// A random game stopped at a random stage, unless it has ended by then.
fn random_position(rules: Rules, stream: &mut Stream) -> Option<Position> {
    let mut position = Position::new(rules);
    for _ in 0..stream.below(rules.area()) {
        position.play(position.random_move(stream)).ok()?;
    }
    position.outcome().is_none().then_some(position)
}

/// One of the positions in a game that have a win to take or to block.
fn tactical_position(rules: Rules, stream: &mut Stream) -> Option<Position> {
    let (mut agent, mut position, mut plies) =
        (Registry::default().build(SELF_PLAY_AGENT).ok()?, Position::new(rules), Vec::new());
    while position.outcome().is_none() {
        let test = TestPosition::new(&position, Vec::new());
        plies.extend((!test.wins.is_empty() || !test.blocks.is_empty()).then_some(position.moves().len()));
        position.play(agent.choose(&position, &mut Context::new(stream)).ok()?).ok()?;
    }
    Position::set_up(rules, &position.moves()[..*stream.pick(&plies)?]).ok()
}

/// A position, and what is known of its moves.
pub(crate) struct TestPosition {
    pub moves: Vec<Cell>,
    /// The value of each playable cell, on a solvable board.
    pub(super) values: Vec<(Cell, Value)>,
    /// The cells that win at once.
    pub(super) wins: Vec<Cell>,
    /// If there are none, and the opponent threatens to win, the cells that leave it no win.
    pub(super) blocks: Vec<Cell>,
}

/// What is wrong with an answer.
pub(crate) struct Mistake {
    /// The position's value and the answer's, if the answer gives some away.
    pub blunder: Option<[Value; 2]>,
    pub missed_win: bool,
    pub missed_block: bool,
    pub better: Cell,
}

impl TestPosition {
    pub(super) fn new(position: &Position, values: Vec<(Cell, Value)>) -> Self {
        let side = position.to_move();
        let (wins, threats) = (position.winning_cells(side), position.winning_cells(!side));
        let mut blocks = if wins.is_empty() && !threats.is_empty() { threats } else { Vec::new() };
        if !blocks.is_empty() {
            position.grid().turn_into_blocks(&mut blocks, 0);
        }
        blocks.retain(|&cell| {
            let mut next = position.clone();
            next.play(cell).is_ok() && next.winning_cells(!side).is_empty()
        });
        Self { moves: position.moves().to_vec(), values, wins, blocks }
    }

    pub(super) fn allows_a_blunder(&self) -> bool {
        self.values.iter().any(|(_, value)| *value != self.values[0].1)
    }

    /// Grades an answer. No answer, or an illegal one, loses the game.
    pub(super) fn mark(&self, answer: Option<Cell>) -> Option<Mistake> {
        let misses =
            |cells: &[Cell]| !cells.is_empty() && answer.is_none_or(|answer| !cells.contains(&answer));
        let best = self.values.iter().max_by_key(|(_, value)| value);
        let got = self
            .values
            .iter()
            .find(|(cell, _)| Some(*cell) == answer)
            .map_or(Value::Loss, |&(_, value)| value);
        let blunder = best.map(|&(_, value)| [value, got]).filter(|[value, got]| got < value);
        let (missed_win, missed_block) = (misses(&self.wins), misses(&self.blocks));
        let better = *self.wins.first().or(self.blocks.first()).or(best.map(|(cell, _)| cell))?;
        (blunder.is_some() || missed_win || missed_block).then_some(Mistake {
            blunder,
            missed_win,
            missed_block,
            better,
        })
    }
}

impl Mistake {
    /// Higher for a worse mistake: by the value given away, and then by how plain it was.
    pub fn severity(&self) -> (u8, bool, bool) {
        (self.blunder.map_or(0, |[had, got]| had as u8 - got as u8), self.missed_win, self.missed_block)
    }
}
