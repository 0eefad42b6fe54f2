//! A test position, what has been proved of it, and the marking of an answer.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::agents::solver::{self, SOLVABLE_NODES, Solver, StopCheck, Value, is_solvable};
use crate::game::{Cell, Position, Rules, Side};

/// The longest forced win that is set as a task, in the winner's moves.
pub(super) const DEEPEST_TASK: u8 = 5;
/// A defence holds if it leaves no forced win within this many moves...
const DEFENCE_HORIZON: u8 = 6;
/// ...and a win is kept if there is still one within this many, since it need not be the quickest.
const WIN_HORIZON: u8 = 12;
/// The most nodes for finding either.
const MARKING_NODES: u64 = 200_000;

/// What a position asks of the side to move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Task {
    /// Whether it is to avoid a loss, or else to keep a win.
    pub is_defence: bool,
    /// The moves that the winner needs, if it wins by threats within [`DEEPEST_TASK`].
    pub depth: Option<u8>,
}

impl Task {
    pub fn name(self) -> &'static str {
        if self.is_defence { "defence" } else { "win" }
    }
}

/// How the value of an answer is found.
enum AnswerKey {
    /// That of each playable cell is known.
    Listed(Vec<(Cell, Value)>),
    /// Only the position's is, and the solver proves an answer's.
    Solver(Value),
    /// The answer is searched for forced wins.
    Threats,
}

pub(crate) struct TestPosition {
    pub moves: Vec<Cell>,
    pub task: Task,
    /// A move that does the task.
    solution: Cell,
    key: AnswerKey,
    /// The cells that win at once.
    wins: Vec<Cell>,
    /// If there are none, and the opponent threatens to win, the cells that leave it no win.
    blocks: Vec<Cell>,
}

/// What is wrong with an answer.
#[derive(Clone, Copy)]
pub(crate) struct Mistake {
    /// The position's value and the answer's, if the answer is proved to give some away. The first is `None` where
    /// a defence leaves no forced win for either side.
    pub blunder: Option<[Option<Value>; 2]>,
    /// Whether it leaves no forced win by threats, and has yet to be proved right or wrong.
    pub is_unsettled: bool,
    pub missed_win: bool,
    pub missed_block: bool,
    pub better: Cell,
}

/// The fewest moves, up to `most`, in which `winner` can force a win by threats. The outer `None` is a stopped search.
fn depth_of_win(
    position: &Position,
    winner: Side,
    most: u8,
    solver: &mut Solver,
    should_stop: &mut StopCheck<'_>,
) -> Option<Option<u8>> {
    for depth in 1..=most {
        if solver.wins_within(position, winner, depth, should_stop)? {
            return Some(Some(depth));
        }
    }
    Some(None)
}

/// A solver for a user's position, and when it should give up. It never does on a board that is known to be solvable.
fn exact_solver(rules: Rules, halt: &AtomicBool) -> (Solver, impl FnMut(u64) -> bool) {
    let (solver, most) = if is_solvable(rules) {
        (Solver::lasting(rules), u64::MAX)
    } else {
        (Solver::medium(rules), SOLVABLE_NODES)
    };
    (solver, move |nodes| nodes > most || halt.load(Ordering::Relaxed))
}

impl TestPosition {
    /// The position with its exact value, if that is proved, even if no move can give it away.
    pub(super) fn by_solver(position: &Position, halt: &AtomicBool) -> Option<Self> {
        let side = position.to_move();
        let (solver, should_stop) = &mut exact_solver(position.rules(), halt);
        let value = solver.value(position, side, should_stop)?;
        let solution = solver.best_move(position, value, should_stop)?;
        let is_defence = value != Value::Win;
        let depth = if is_defence {
            None
        } else {
            depth_of_win(position, side, DEEPEST_TASK, solver, should_stop).flatten()
        };
        Some(Self::new(position, Task { is_defence, depth }, solution, AnswerKey::Solver(value)))
    }

    /// The position with the exact value of every move, if they are proved and differ.
    pub(super) fn by_values(
        position: &Position,
        solver: &mut Solver,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Self> {
        let side = position.to_move();
        let values = solver.move_values(position, should_stop)?;
        let &(solution, best) = values.iter().max_by_key(|(_, value)| value)?;
        let blunders = Vec::from_iter(values.iter().filter(|&&(_, value)| value < best));
        blunders.first()?;
        let mut depth = |position: &Position, winner| {
            depth_of_win(position, winner, DEEPEST_TASK, solver, &mut |_| false)?
        };
        let depth = match best {
            Value::Win => depth(position, side),
            _ => blunders.iter().filter_map(|(cell, _)| depth(&position.after(*cell), !side)).min(),
        };
        Some(Self::new(
            position,
            Task { is_defence: best != Value::Win, depth },
            solution,
            AnswerKey::Listed(values),
        ))
    }

    /// The position, if the side to move has a forced win, or would meet one after an `idle` move and can prevent that.
    pub(super) fn by_threats(
        position: &Position,
        idle: Cell,
        solver: &mut Solver,
        should_stop: &mut StopCheck<'_>,
    ) -> Option<Self> {
        let side = position.to_move();
        let own = depth_of_win(position, side, DEEPEST_TASK, solver, should_stop)?;
        let depth =
            own.or_else(|| depth_of_win(&position.after(idle), !side, DEEPEST_TASK, solver, should_stop)?)?;
        let must_block = !position.winning_cells(!side).is_empty();
        let solution = solver::moves_by_urgency(position).into_iter().find(|&cell| {
            let next = position.after(cell);
            match own {
                Some(depth) => {
                    solver.wins_within(&next, side, depth - u8::from(!must_block), should_stop) == Some(true)
                }
                // A four would only put off the question.
                None => {
                    next.winning_cells(side).is_empty()
                        && depth_of_win(&next, !side, DEFENCE_HORIZON, solver, should_stop) == Some(None)
                }
            }
        })?;
        Some(Self::new(
            position,
            Task { is_defence: own.is_none(), depth: Some(depth) },
            solution,
            AnswerKey::Threats,
        ))
    }

    fn new(position: &Position, task: Task, solution: Cell, key: AnswerKey) -> Self {
        let side = position.to_move();
        let wins = position.winning_cells(side);
        let threats = position.winning_cells(!side);
        let mut blocks = if wins.is_empty() && !threats.is_empty() { threats } else { Vec::new() };
        if !blocks.is_empty() {
            position.grid().turn_into_blocks(&mut blocks, 0);
        }
        blocks.retain(|&cell| {
            let mut next = position.clone();
            next.play(cell).is_ok() && next.winning_cells(!side).is_empty()
        });
        Self { moves: position.moves().to_vec(), task, solution, key, wins, blocks }
    }

    /// Its exact value, if that is known.
    pub(super) fn value(&self) -> Option<Value> {
        match self.key {
            AnswerKey::Listed(ref values) => values.iter().map(|&(_, value)| value).max(),
            AnswerKey::Solver(value) => Some(value),
            AnswerKey::Threats => None,
        }
    }

    /// Its moves and its solution, unless that ends the game.
    pub(super) fn after_solution(&self, rules: Rules) -> Option<Vec<Cell>> {
        let next = self.position(rules).after(self.solution);
        next.outcome().is_none().then(|| next.moves().to_vec())
    }

    fn position(&self, rules: Rules) -> Position {
        Position::set_up(rules, &self.moves).expect("a test position's moves are legal")
    }

    /// The value of a legal move, as far as it is known.
    fn value_of(&self, rules: Rules, cell: Cell, halt: &AtomicBool) -> Option<Value> {
        match self.key {
            AnswerKey::Listed(ref values) => {
                values.iter().find(|(other, _)| *other == cell).map(|&(_, value)| value)
            }
            AnswerKey::Solver(value) if cell == self.solution || value == Value::Loss => Some(value),
            AnswerKey::Solver(_) => {
                let position = self.position(rules);
                let (solver, should_stop) = &mut exact_solver(rules, halt);
                solver.value(&position.after(cell), position.to_move(), should_stop)
            }
            AnswerKey::Threats if cell == self.solution => (!self.task.is_defence).then_some(Value::Win),
            AnswerKey::Threats => self.value_by_threats(rules, cell),
        }
    }

    fn value_by_threats(&self, rules: Rules, cell: Cell) -> Option<Value> {
        let position = self.position(rules);
        let side = position.to_move();
        let next = position.after(cell);
        let wins = |winner, most| {
            let should_stop = &mut |nodes| nodes > MARKING_NODES;
            depth_of_win(&next, winner, most, &mut Solver::small(rules), should_stop).flatten().is_some()
        };
        if wins(!side, DEFENCE_HORIZON) {
            return Some(Value::Loss);
        }
        (!self.task.is_defence && wins(side, WIN_HORIZON)).then_some(Value::Win)
    }

    /// Grades an answer. No answer, or an illegal one, loses the game.
    pub(super) fn mark(&self, rules: Rules, answer: Option<Cell>, halt: &AtomicBool) -> Option<Mistake> {
        let misses =
            |cells: &[Cell]| !cells.is_empty() && answer.is_none_or(|answer| !cells.contains(&answer));
        let missed_win = misses(&self.wins);
        let missed_block = misses(&self.blocks);
        let [had, got] = [Some(self.solution), answer]
            .map(|cell| cell.map_or(Some(Value::Loss), |cell| self.value_of(rules, cell, halt)));
        let is_unsettled = had.is_some() && got.is_none();
        let blunder = (got != had && !is_unsettled).then_some([had, got]);
        let better = *self.wins.first().or(self.blocks.first()).unwrap_or(&self.solution);
        Some(Mistake { blunder, is_unsettled, missed_win, missed_block, better })
            .filter(|mistake| mistake.is_one() || is_unsettled)
    }

    /// Has the solver search an unsettled answer, for at most so many nodes.
    pub(super) fn settle(&self, rules: Rules, answer: Option<Cell>, nodes: u64, mistake: Mistake) -> Mistake {
        let position = self.position(rules);
        let value = answer.and_then(|cell| {
            Solver::medium(rules).value(&position.after(cell), position.to_move(), &mut |spent| spent > nodes)
        });
        let had = if let AnswerKey::Solver(value) = self.key { value } else { Value::Win };
        let blunder = value.filter(|&value| value < had).map(|value| [Some(had), Some(value)]);
        Mistake { blunder, is_unsettled: value.is_none(), ..mistake }
    }
}

impl Mistake {
    /// Whether anything is known to be wrong.
    pub fn is_one(&self) -> bool {
        self.blunder.is_some() || self.missed_win || self.missed_block
    }
    /// Higher for a worse mistake: by the value given away, and then by how plain it was.
    pub fn severity(&self) -> (u8, bool, bool) {
        let rank = |value: Option<Value>| value.unwrap_or(Value::Draw) as u8;
        (self.blunder.map_or(0, |[had, got]| rank(had) - rank(got)), self.missed_win, self.missed_block)
    }
}
