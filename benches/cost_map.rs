//! What a move costs on each size and k, as a multiple of its cost on 15×15 with k = 5. It fails if there is a cliff.
//!
//! `cargo bench --bench cost_map -- pattern` maps one agent.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use kinarow::{Cell, Context, Position, Registry, Rule, Rules, Stream};

const AGENTS: [&str; 4] = ["pattern", "minimax", "mcts", "expert"];
const SIZES: [usize; 5] = [7, 9, 15, 19, 32];
const RULES: [Rule; 4] = [Rule::Freestyle, Rule::Standard, Rule::Renju, Rule::Caro];
/// A multiple over this is a cliff. Above gomoku's 225 cells, the limit grows with the cells.
const CLIFF: f64 = 5.0;

/// Four random stones in the middle, which are too few to end a game.
fn opening(rules: Rules, stream: &mut Stream) -> Position {
    let mut position = Position::new(rules);
    while position.moves().len() < 4 {
        let [row, col] = [rules.rows(), rules.cols()].map(|side| side / 2 - 2 + stream.below(5));
        let _ = position.play(Cell::new(row, col).unwrap());
    }
    position
}

/// The mean seconds of a move in an agent's games against itself: whole games, for at least this long.
fn mean_move(spec: &str, rules: Rules, at_least: Duration) -> f64 {
    let mut agents = [(); 2].map(|()| Registry::default().build(spec).unwrap());
    let mut stream = Stream::new(1);
    let mut took = Duration::ZERO;
    let mut moves = 0;
    while took < at_least {
        agents.iter_mut().for_each(|agent| agent.new_game(rules, 1).unwrap());
        let mut position = opening(rules, &mut stream);
        let began = Instant::now();
        while position.outcome().is_none() {
            let cell = agents[moves % 2].choose(&position, &mut Context::new(&mut stream));
            position.play(cell.unwrap()).unwrap();
            moves += 1;
        }
        took += began.elapsed();
    }
    took.as_secs_f64() / moves as f64
}

/// Prints an agent's map, with the dearest rule in each cell, and gives the number of cliffs.
fn map(spec: &str) -> usize {
    let gomoku = mean_move(spec, Rules::new(15, 15, 5, Rule::Freestyle).unwrap(), Duration::from_secs(5));
    println!("\n| `{spec}` | k = 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 |");
    println!("{}|", "|---".repeat(9));
    let mut cliffs = 0;
    for size in SIZES {
        print!("| {size}×{size} |");
        for k in 3..=10 {
            let boards = RULES.into_iter().filter_map(|rule| Rules::new(size, size, k, rule).ok());
            let costs = boards.map(|rules| mean_move(spec, rules, Duration::from_millis(100)) / gomoku);
            match costs.reduce(f64::max) {
                None => print!(" |"),
                Some(cost) if cost <= CLIFF * (size * size).max(225) as f64 / 225.0 => print!(" {cost:.1} |"),
                Some(cost) => {
                    print!(" **{cost:.1}** |");
                    cliffs += 1;
                }
            }
        }
        println!();
    }
    cliffs
}

fn main() -> ExitCode {
    let asked = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let agents =
        AGENTS.into_iter().filter(|agent| asked.is_empty() || asked.iter().any(|word| word == agent));
    ExitCode::from(u8::from(agents.map(map).sum::<usize>() > 0))
}
