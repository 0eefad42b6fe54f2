//! Draws the positions to put to the agents.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::question::Question;
use crate::agent::{Context, Registry};
use crate::board::{Cell, Position, Rules, Stream, mix};
use crate::solver::Solver;

/// A board of up to this many cells has few enough positions to list them all.
const LISTABLE_CELLS: usize = 12;
/// Drawing stops once this many candidates in a row have given nothing new.
const PATIENCE: usize = 20_000;
const CHUNK: usize = 256;
const SOLVER_MEMORY: u64 = 256 << 20;
/// On a board that cannot be solved, positions come from this agent's games against itself.
const SPARRING: &str = "pattern:noise=0.3";

/// The questions for one board.
pub(crate) struct Paper {
    pub rules: Rules,
    pub solvable: bool,
    pub questions: Vec<Question>,
}

/// Up to `count` distinct positions: on a solvable board ones that allow a blunder, and on any
/// other ones with a win to take or to block. They depend on the seed alone.
pub(crate) fn set_paper(rules: Rules, count: usize, seed: u64, halt: &AtomicBool) -> Paper {
    let solvable = Solver::new(rules, SOLVER_MEMORY).can_solve_board();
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
    let solvers = Mutex::new(Vec::<Solver>::new());
    let ask = |position: Position| {
        if !solvable {
            return Some((position.key(), Question::new(&position, Vec::new())));
        }
        let mut solver = solvers.lock().ok()?.pop().unwrap_or_else(|| Solver::new(rules, SOLVER_MEMORY));
        let values = solver.move_values(&position, &mut |_| halt.load(Ordering::Relaxed));
        solvers.lock().ok()?.push(solver);
        Some((position.key(), Question::new(&position, values?)))
            .filter(|(_, question)| question.allows_a_blunder())
    };
    let (mut questions, mut seen, mut tried, mut last_new) = (Vec::new(), HashSet::new(), 0, 0);
    while questions.len() < count
        && listed.as_ref().map_or(tried < last_new + PATIENCE, |all| tried < all.len())
        && !halt.load(Ordering::Relaxed)
    {
        let found: Vec<_> =
            (tried..tried + CHUNK).into_par_iter().filter_map(|index| ask(candidate(index)?)).collect();
        tried += CHUNK;
        for (_, question) in found.into_iter().filter(|(key, _)| seen.insert(*key)) {
            questions.push(question);
            last_new = tried;
        }
    }
    questions.truncate(count);
    Paper { rules, solvable, questions }
}

/// The moves to each unfinished position, shuffled, with the stages of the game taking turns.
fn every_position(rules: Rules, stream: &mut Stream) -> Vec<Vec<Cell>> {
    fn visit(position: &mut Position, seen: &mut HashSet<u64>, stages: &mut [Vec<Vec<Cell>>]) {
        if position.outcome().is_none() && seen.insert(position.key()) {
            stages[position.moves().len()].push(position.moves().to_vec());
            for cell in position.empty_cells().to_vec() {
                position.play(cell).expect("the cell is empty");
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
        (Registry::default().build(SPARRING).ok()?, Position::new(rules), Vec::new());
    while position.outcome().is_none() {
        let question = Question::new(&position, Vec::new());
        plies.extend(
            (!question.wins.is_empty() || !question.blocks.is_empty()).then_some(position.moves().len()),
        );
        position.play(agent.choose(&position, &mut Context::new(stream)).ok()?).ok()?;
    }
    Position::set_up(rules, &position.moves()[..*stream.pick(&plies)?]).ok()
}
