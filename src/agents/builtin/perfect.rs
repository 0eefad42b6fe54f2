//! `perfect`: uniform among the moves that keep the best value. From revision 2 it wins soon and loses late.

use crate::agents::context::Context;
use crate::agents::kind::Kind;
use crate::agents::solver::{
    SOLVABLE_CELLS, SOLVABLE_NODES, Solver, StopCheck, Value, by_promise, is_solvable,
};
use crate::agents::{Agent, AgentError, RankedMove};
use crate::game::{Cell, Position, Rules, Side};
use crate::sorting::Order;
use crate::units::grouped;

/// The most positions that are searched for how soon a game ends. The search is its own, so that the solver may change.
const DISTANCE_NODES: u32 = 50_000;
/// The same for each move of a line in an analysis.
const LINE_DISTANCE_NODES: u32 = 1000;

pub(super) fn kind(revision: u32) -> Kind {
    let summary = "Plays a move that keeps the best value, on boards that it can solve";
    let kind = Kind::built_in("perfect", summary, move |_| {
        Ok(Perfect { solver: None, minds_distance: revision >= 2 })
    });
    Kind { caveat, ..kind.revision(revision).searching(|_| "as long as a proof takes".to_owned()) }
}

fn caveat(rules: Rules) -> Option<&'static str> {
    (rules.drops() && rules.area() > 36).then_some(
        "takes seconds to prove a move while few stones are down, and gets quicker as it keeps its proofs",
    )
}

struct Perfect {
    /// That of the latest board.
    solver: Option<Solver>,
    minds_distance: bool,
}

impl Perfect {
    fn solver(&mut self, rules: Rules) -> Result<&mut Solver, AgentError> {
        self.solver.take_if(|solver| solver.rules != rules);
        if self.solver.is_none() && !is_solvable(rules) {
            let budget = format!("{SOLVABLE_CELLS} cells and {} nodes", grouped(SOLVABLE_NODES));
            return Err(AgentError::Fatal(format!(
                "it cannot be solved within {budget}: use a smaller board, such as ⟨size=4⟩ ⟨k=4⟩"
            )));
        }
        Ok(self.solver.get_or_insert_with(|| Solver::lasting(rules)))
    }
}

impl Agent for Perfect {
    fn new_game(&mut self, rules: Rules, _: u64) -> Result<(), AgentError> {
        self.solver(rules).map(drop)
    }

    fn choose(&mut self, position: &Position, context: &mut Context<'_>) -> Result<Cell, AgentError> {
        let ranking = context.ranking.take();
        // It never guesses, so a clock that runs out costs it the game.
        let mut out_of_time =
            |_| context.is_halted() || context.time_left().is_some_and(|left| left.is_zero());
        let timeout = || AgentError::Timeout("it had no time to prove a move".to_owned());
        let solver = self.solver(position.rules())?;
        if let Some(ranking) = ranking {
            let ranked = ranking.cells();
            let mut others = position.legal_moves();
            others.retain(|cell| !ranked.contains(cell));
            let next = (!others.is_empty())
                .then(|| best_line(solver, position, others, &mut out_of_time).ok_or_else(timeout));
            return Ok(ranking.add(next.transpose()?));
        }
        let (value, mut moves) = solver.best_moves(position, &mut out_of_time).ok_or_else(timeout)?;
        if moves.iter().any(|&cell| !position.is_forbidden(cell)) {
            moves.retain(|&cell| !position.is_forbidden(cell));
        }
        if self.minds_distance && value != Value::Draw {
            moves = best_by_distance(position, value, moves, DISTANCE_NODES);
        }
        context.annotate(Some(value.points()), "");
        Ok(moves[context.rng().below(moves.len())])
    }
}

/// The best of some `moves`, with best play from there to the end of the game. Moves are tried in a fixed order, so the line does
/// not depend on what the solver has proved before.
fn best_line(
    solver: &mut Solver,
    position: &Position,
    mut moves: Vec<Cell>,
    should_stop: &mut StopCheck<'_>,
) -> Option<RankedMove> {
    let mut later = position.clone();
    let mut score = None;
    while later.outcome().is_none() {
        let side = later.to_move();
        by_promise(&later, &mut moves);
        let highest = solver.value(&later, side, should_stop)?;
        'values: for value in
            [Value::Win, Value::Draw, Value::Loss].into_iter().filter(|&value| value <= highest)
        {
            let preferred = if value == Value::Draw {
                Vec::new()
            } else {
                best_by_distance(&later, value, moves.clone(), LINE_DISTANCE_NODES)
            };
            for &cell in preferred.iter().chain(&moves) {
                let next = later.after(cell);
                if solver.reaches(&next, side, value, u64::MAX, should_stop)? {
                    score.get_or_insert(value.points());
                    later = next;
                    break 'values;
                }
            }
        }
        moves = later.legal_moves();
    }
    Some(RankedMove::proved(later.moves()[position.moves().len()..].to_vec(), score?))
}

/// Of `moves` that all win or all lose, those that win soonest or lose latest, as far as iterative deepening gets.
fn best_by_distance(position: &Position, value: Value, mut moves: Vec<Cell>, nodes: u32) -> Vec<Cell> {
    let side = position.to_move();
    let is_winning = value == Value::Win;
    let mut search = DistanceSearch { winner: if is_winning { side } else { !side }, nodes_left: nodes };
    for plies in (usize::from(!is_winning)..position.empty_cells().len()).step_by(2) {
        let ends =
            moves.iter().map(|&cell| Some((cell, search.is_won_within(&mut position.after(cell), plies)?)));
        let Some(ends) = ends.collect::<Option<Vec<_>>>() else { break };
        let better =
            Vec::from_iter(ends.iter().filter(|&&(_, ends)| ends == is_winning).map(|&(cell, _)| cell));
        match (is_winning, better.is_empty()) {
            (true, false) => return better,
            (false, false) => moves = better,
            (false, true) => break,
            (true, true) => {}
        }
        if moves.len() == 1 {
            break;
        }
    }
    // Against two threats it still blocks one, since the opponent may miss the other.
    if !is_winning {
        let threats = |cell: Cell| position.after(cell).winning_cells(!side).len();
        let fewest = moves.iter().map(|&cell| threats(cell)).min();
        moves.retain(|&cell| Some(threats(cell)) == fewest);
    }
    moves
}

/// A depth-limited search of every move.
struct DistanceSearch {
    winner: Side,
    nodes_left: u32,
}

impl DistanceSearch {
    /// Whether the winner can force its win within so many plies, or `None` if the nodes have run out.
    fn is_won_within(&mut self, position: &mut Position, plies: usize) -> Option<bool> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        let side = position.to_move();
        let is_winners_turn = side == self.winner;
        if let Some(outcome) = position.outcome() {
            return Some(outcome.winner() == Some(self.winner));
        } else if plies > 0 && !position.winning_cells(side).is_empty() {
            return Some(is_winners_turn);
        } else if plies < 2 {
            return Some(false);
        }
        // A block is the likeliest refutation, so it goes first.
        let mut moves = position.legal_moves();
        moves.order_by_cached_key(|&cell| (!position.would_win(!side, cell), cell));
        for cell in moves {
            position.play(cell).expect("the move is legal");
            let is_won = self.is_won_within(position, plies - 1);
            position.undo();
            if is_won? == is_winners_turn {
                return Some(is_winners_turn);
            }
        }
        Some(!is_winners_turn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::Registry;
    use crate::game::Stream;
    use crate::game::naive::{freestyle, gravity};

    /// The value for the side to move, by plain minimax: the cells left at the end, and negative for a loss.
    fn distance_value(position: &Position) -> i32 {
        match position.outcome() {
            Some(outcome) => {
                i32::from(outcome.reward(position.to_move())) * (position.empty_cells().len() as i32 + 1)
            }
            None => position
                .legal_moves()
                .iter()
                .map(|&cell| -distance_value(&position.after(cell)))
                .max()
                .unwrap(),
        }
    }

    #[test]
    fn it_takes_the_quickest_win_and_the_longest_defence() {
        let mut agent = Registry::default().build("perfect").unwrap();
        let mut stream = Stream::new(1);
        let mut decided = 0;
        for (rules, stones) in
            [(freestyle(3, 3, 3), 2), (freestyle(3, 4, 3), 4), (gravity(4, 4, 3), 6)].repeat(30)
        {
            let mut position = Position::new(rules);
            while position.outcome().is_none() {
                if position.moves().len() >= stones {
                    let cell = agent.choose(&position, &mut Context::new(&mut stream)).unwrap();
                    let value = distance_value(&position);
                    assert_eq!(
                        -distance_value(&position.after(cell)),
                        value,
                        "{rules}: {:?}",
                        position.moves()
                    );
                    decided += usize::from(value != 0);
                }
                position.play(position.random_move(&mut stream)).unwrap();
            }
        }
        assert!(decided > 200, "{decided}");
    }
}
