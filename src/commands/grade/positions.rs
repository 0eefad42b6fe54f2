//! The test positions: drawn from a seed, or the user's own.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::test_position::{DEEPEST_TASK, TestPosition};
use crate::agents::Registry;
use crate::agents::solver::{SOLVABLE_CELLS, Solver};
use crate::arena::referee::{Conditions, Game, Player, State};
use crate::game::{Cell, Position, Rules, Stream, mix};
use crate::parallel;
use crate::records::Book;
use crate::sorting::Order;

/// A board of up to this many cells has few enough positions to list them all.
const LISTABLE_CELLS: usize = 12;
/// On a board too large for exact values, positions come from this agent's games against itself.
const SELF_PLAY_AGENT: &str = "pattern:noise=0.1:revision=1";
/// A candidate is passed over unless its answers are known within this many nodes.
const CANDIDATE_NODES: u64 = 50_000;
/// The same for a position of the user's, on a board too large for exact values.
const GIVEN_NODES: u64 = 1_000_000;
/// What making a candidate is charged for each cell of the board, in nodes.
const SET_UP_NODES: u64 = 16;
/// Sampling stops once this many nodes have given nothing new...
const FRUITLESS_NODES: u64 = 10_000_000;
/// ...or once it has spent this many more for each position that is wanted.
const NODES_PER_POSITION: u64 = 200_000;
/// It also stops once it has so many times the positions that are wanted, though some depth still lacks its share.
const POOL: usize = 2;
const QUIET_SHARE: f64 = 0.85;
const PLIES_AROUND_A_THREAT: usize = 6;
const CHUNK: usize = 64;

/// The test positions of one board.
pub(crate) struct PositionSet {
    pub rules: Rules,
    pub positions: Vec<TestPosition>,
}

/// Whether every move of every test position has an exact value. If not, they are forced wins and defences.
pub(crate) fn has_exact_values(rules: Rules) -> bool {
    rules.area() <= SOLVABLE_CELLS
}

/// Those of a book's first `count` positions whose answers can be proved. `done` counts those that have been tried.
pub(crate) fn prove_positions(
    book: &Book,
    rules: Rules,
    count: usize,
    done: &AtomicU64,
    halt: &AtomicBool,
) -> PositionSet {
    let mut set = PositionSet { rules, positions: Vec::new() };
    let is_exact = has_exact_values(set.rules);
    let prove = |index: usize| {
        if halt.load(Ordering::Relaxed) {
            return None;
        }
        let position = Position::set_up(rules, book.opening(index)).expect("a book's moves are legal");
        let test = if is_exact {
            TestPosition::by_solver(&position, halt)
        } else {
            let idle = position.random_move(&mut Stream::new(position.key()));
            let should_stop = &mut |nodes| nodes > GIVEN_NODES || halt.load(Ordering::Relaxed);
            TestPosition::by_threats(&position, idle, &mut Solver::small(rules), should_stop)
        };
        done.fetch_add(1, Ordering::Relaxed);
        test
    };
    set.positions = parallel::map(book.len().min(count), prove).into_iter().flatten().collect();
    set
}

/// Up to `count` distinct positions that allow a blunder, with an equal share for each depth as far as it has enough.
/// Each candidate has a solver of its own, so they depend on the seed alone.
pub(crate) fn draw_positions(rules: Rules, count: usize, seed: u64, halt: &AtomicBool) -> PositionSet {
    let mut set = PositionSet { rules, positions: Vec::new() };
    let is_exact = has_exact_values(set.rules);
    let listed = (rules.area() <= LISTABLE_CELLS).then(|| every_position(rules, &mut Stream::new(seed)));
    let candidate = |index: usize, solver: &mut Solver| {
        let mut stream = Stream::new(mix(mix(seed, rules.key()), index as u64));
        let position = match &listed {
            Some(all) => Position::set_up(rules, all.get(index)?).ok(),
            None if is_exact => random_position(rules, &mut stream),
            None => self_play_position(rules, &mut stream),
        }?;
        let should_stop = &mut |nodes| nodes > CANDIDATE_NODES || halt.load(Ordering::Relaxed);
        let test = if is_exact {
            TestPosition::by_values(&position, solver, should_stop)
        } else {
            TestPosition::by_threats(&position, position.random_move(&mut stream), solver, should_stop)
        };
        Some((position.key(), test?))
    };
    let mut by_depth = BTreeMap::<Option<u8>, Vec<TestPosition>>::new();
    let mut seen = HashSet::new();
    let mut tried = 0;
    let mut spent = 0;
    let mut last_new = 0;
    let has_budget =
        |spent, last_new: u64| spent < FRUITLESS_NODES + last_new.min(count as u64 * NODES_PER_POSITION);
    // Only exact values give wins that are deeper than the deepest task.
    let depths = usize::from(DEEPEST_TASK) + usize::from(is_exact);
    while by_depth.values().filter(|found| found.len() * depths >= count).count() < depths
        && seen.len() < POOL * count
        && listed.as_ref().map_or(has_budget(spent, last_new), |all| tried < all.len())
        && !halt.load(Ordering::Relaxed)
    {
        let charged = |index| {
            let mut solver = Solver::small(rules);
            (candidate(index, &mut solver), SET_UP_NODES * rules.area() as u64 + solver.nodes)
        };
        for (found, nodes) in parallel::map(CHUNK, |index| charged(tried + index)) {
            spent += nodes;
            if let Some((_, test)) = found.filter(|(key, _)| seen.insert(*key)) {
                by_depth.entry(test.task.depth).or_default().push(test);
                last_new = spent;
            }
        }
        tried += CHUNK;
    }
    let mut turns = Vec::from_iter(by_depth.into_values().flat_map(|found| found.into_iter().enumerate()));
    turns.order_by_key(|&(turn, _)| turn);
    set.positions = turns.into_iter().take(count).map(|(_, test)| test).collect();
    set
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
    let mut stages = vec![Vec::new(); rules.area()];
    let mut all = Vec::new();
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

/// A random game stopped at a random stage, unless it has ended by then. In most, no move leaves a win in one,
/// since nearly every position would otherwise have one.
fn random_position(rules: Rules, stream: &mut Stream) -> Option<Position> {
    let mut position = Position::new(rules);
    let is_quiet = stream.chance(QUIET_SHARE);
    for _ in 0..stream.below(rules.area()) {
        let leaves_no_win = |&cell: &Cell| {
            let next = position.after(cell);
            next.outcome().is_none() && next.winning_cells(next.to_move()).is_empty()
        };
        let mut draws = std::iter::repeat_with(|| position.random_move(stream)).take(rules.area());
        let cell = draws.find(|cell| !is_quiet || leaves_no_win(cell))?;
        position = Some(position.after(cell)).filter(|next| next.outcome().is_none())?;
    }
    Some(position)
}

/// One of the positions in a game of [`SELF_PLAY_AGENT`].
fn self_play_position(rules: Rules, stream: &mut Stream) -> Option<Position> {
    let never = AtomicBool::new(false);
    let mut player = Player::new(&Arc::new(Registry::default().single(SELF_PLAY_AGENT).ok()?.into()), &never);
    let mut game = Game::new(Position::new(rules), Conditions::default());
    game.stream = stream.clone();
    let mut threats = Vec::new();
    while let State::ToMove(side) = game.state() {
        if rules.k() > 5 && !game.position().winning_cells(!side).is_empty() {
            threats.push(game.position().moves().len());
        }
        player.play_on(&mut game).ok()?;
    }
    stream.clone_from(&game.stream);
    let position = game.position();
    // With longer lines than gomoku's, next to nothing is forced except in the plies that lead to a threat.
    let plies = match stream.pick(&threats) {
        Some(threat) => (threat + 1).saturating_sub(stream.below(PLIES_AROUND_A_THREAT)),
        None => stream.below(position.moves().len()),
    };
    Position::set_up(rules, &position.moves()[..plies]).ok().filter(|position| position.outcome().is_none())
}
