//! Times judging, playouts and each agent on 15×15 gomoku, beside the textbook way.
//!
//! Each benchmark counts items, so its throughput is in judged moves, games or chosen moves a second.

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use kinarow::{Cell, Context, Position, Registry, Rule, Rules, Stream, Tournament};

const SIDE: usize = 15;

fn main() {
    divan::main();
}

fn gomoku() -> Rules {
    Rules::new(SIDE, SIDE, 5, Rule::Freestyle).unwrap()
}

/// The baseline: a two-dimensional array, rescanned whole after every move.
#[derive(Default)]
struct Textbook([[u8; SIDE]; SIDE]);

impl Textbook {
    fn play(&mut self, row: usize, col: usize, side: u8) -> bool {
        self.0[row][col] = side;
        let at = |row: usize, col: Option<usize>| {
            self.0.get(row).zip(col).and_then(|(row, col)| row.get(col)) == Some(&side)
        };
        let starts_line = |row: usize, col: usize| {
            let reaches = |(down, right): (usize, isize)| {
                (1..5).all(|n| at(row + n * down, col.checked_add_signed(n as isize * right)))
            };
            self.0[row][col] == side && [(0, 1), (1, 0), (1, 1), (1, -1)].into_iter().any(reaches)
        };
        (0..SIDE).any(|row| (0..SIDE).any(|col| starts_line(row, col)))
    }

    /// Plays random moves, found by retrying until one is empty, and returns how many.
    fn random_game(stream: &mut Stream) -> usize {
        let mut board = Self::default();
        let wins = |ply: &usize| loop {
            let (row, col) = (stream.below(SIDE), stream.below(SIDE));
            if board.0[row][col] == 0 {
                return board.play(row, col, 1 + *ply as u8 % 2);
            }
        };
        (1..=SIDE * SIDE).find(wins).unwrap_or(SIDE * SIDE)
    }
}

/// The moves of twenty games between two copies of an agent, each after two random moves.
fn games_of(spec: &str) -> Vec<Vec<Cell>> {
    let registry = Registry::default();
    let mut stream = Stream::new(1);
    let [mut opener, mut agent] = ["random", spec].map(|spec| registry.build(spec).unwrap());
    let game = |_| {
        let mut position = Position::new(gomoku());
        while position.outcome().is_none() {
            let mover = if position.moves().len() < 2 { &mut opener } else { &mut agent };
            position.play(mover.choose(&position, &mut Context::new(&mut stream)).unwrap()).unwrap();
        }
        position.moves().to_vec()
    };
    (0..20).map(game).collect()
}

fn moves_in(games: &[Vec<Cell>]) -> ItemsCount {
    ItemsCount::new(games.iter().map(Vec::len).sum::<usize>())
}

#[divan::bench]
fn judge_textbook(bencher: Bencher) {
    let games = games_of("random");
    bencher.counter(moves_in(&games)).bench_local(|| {
        for game in &games {
            let mut board = Textbook::default();
            for (cell, side) in game.iter().zip([1, 2].into_iter().cycle()) {
                black_box(board.play(cell.row(), cell.col(), side));
            }
        }
    });
}

#[divan::bench]
fn judge_bitboards(bencher: Bencher) {
    let games = games_of("random");
    let start = Position::new(gomoku());
    let mut position = start.clone();
    bencher.counter(moves_in(&games)).bench_local(|| {
        for game in &games {
            position.clone_from(&start);
            game.iter().for_each(|&cell| position.play(cell).unwrap());
            black_box(position.outcome());
        }
    });
}

#[divan::bench]
fn playout_textbook(bencher: Bencher) {
    let mut stream = Stream::new(1);
    bencher
        .counter(ItemsCount::new(100u32))
        .bench_local(|| (0..100).map(|_| Textbook::random_game(&mut stream)).sum::<usize>());
}

/// A whole tournament on one thread, tallies and all.
#[divan::bench(sample_count = 10)]
fn playout_tournament(bencher: Bencher) {
    const GAMES: u64 = 200_000;
    let tournament =
        Tournament::new().board(gomoku()).agent("random").openings("empty").games(GAMES).seed(1).threads(1);
    bencher.counter(ItemsCount::new(GAMES)).bench_local(|| tournament.run(&Registry::default()).unwrap());
}

/// A move in every position of some games between pattern scorers.
#[divan::bench(args = ["random", "pattern", "minimax:depth=2", "minimax:depth=4", "mcts", "expert"], sample_count = 3)]
fn choose(bencher: Bencher, spec: &str) {
    let games = games_of("pattern");
    let start = Position::new(gomoku());
    let fresh_agent = || {
        let mut agent = Registry::default().build(spec).unwrap();
        agent.new_game(gomoku(), 1).unwrap();
        agent
    };
    bencher.counter(moves_in(&games)).with_inputs(fresh_agent).bench_local_refs(|agent| {
        for game in &games {
            let mut position = start.clone();
            let mut stream = Stream::new(1);
            for &cell in game {
                black_box(agent.choose(&position, &mut Context::new(&mut stream)).unwrap());
                position.play(cell).unwrap();
            }
        }
    });
}
