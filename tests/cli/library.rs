//! Users' own agents, through the public API.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use kinarow::{
    Agent, AgentError, Batch, BatchAgent, Cell, Context, Kind, Position, Registry, Rule, Rules, Score,
    Tournament,
};

use crate::harness::{REPEATABLE, Sandbox, assert_has};

struct Scripted<F>(F);

impl<F: Fn(&Position) -> Result<Cell, AgentError>> Agent for Scripted<F> {
    fn choose(&mut self, position: &Position, _: &mut Context<'_>) -> Result<Cell, AgentError> {
        self.0(position)
    }
}

/// The score of an agent against `random` on an empty 9×9 board.
fn play(
    games: u64,
    choose: impl Fn(&Position) -> Result<Cell, AgentError> + Clone + Send + Sync + 'static,
) -> Result<Score, kinarow::Error> {
    let registry = Registry::default().with(Kind::new("mine", "", move |_| Ok(Scripted(choose.clone()))));
    let board = Rules::new(9, 9, 5, Rule::Freestyle).unwrap();
    let tournament = Tournament::new().board(board).openings("empty").agent("mine").agent("random");
    Ok(tournament
        .games(games)
        .seed(1)
        .threads(2)
        .run(&registry)?
        .scores()
        .iter()
        .find(|score| score.agent() == "mine")
        .unwrap()
        .clone())
}

#[test]
fn a_panic_an_illegal_move_or_a_fault_loses_only_that_game() {
    let faults: [fn() -> Result<Cell, AgentError>; 3] = [
        || panic!("on purpose"),
        || Ok(Cell::new(9, 9).unwrap()),
        || Err(AgentError::Timeout("slow".into())),
    ];
    for fault in faults {
        // As black it fills the first row; as white it fails.
        let first_cell = |position: &Position| *position.empty_cells().iter().min().unwrap();
        let score =
            play(
                200,
                move |position| {
                    if position.moves().len() % 2 == 0 { Ok(first_cell(position)) } else { fault() }
                },
            )
            .unwrap();
        assert!(score.games() == 200 && score.losses() >= 100 && score.wins() >= 90, "{score:?}");
    }
    assert_eq!(
        play(10, |position| Ok(position.moves().first().copied().unwrap_or(position.empty_cells()[0])))
            .unwrap()
            .losses(),
        10
    );
}

#[test]
fn a_fatal_error_stops_the_run_unscored() {
    let error = play(10, |_| Err(AgentError::Fatal("no weights".into()))).unwrap_err();
    assert_eq!((error.to_string().as_str(), error.is_bad_input()), ("agent mine: no weights", false));
}

#[test]
fn the_two_games_of_one_pair_run_at_once() {
    let arrivals = Arc::new((Mutex::new(0), Condvar::new()));
    let score = play(2, move |position| {
        let mut arrived = arrivals.0.lock().unwrap();
        *arrived += 1;
        arrivals.1.notify_all();
        let alone = arrivals
            .1
            .wait_timeout_while(arrived, Duration::from_secs(30), |arrived| *arrived < 2)
            .unwrap()
            .1
            .timed_out();
        if alone {
            Err(AgentError::Fatal("the other game never started".into()))
        } else {
            Ok(position.empty_cells()[0])
        }
    });
    assert_eq!(score.unwrap().games(), 2);
}

#[test]
fn a_run_is_started_merged_and_resumed_from_rust_as_on_the_command_line() {
    let sandbox = Sandbox::new();
    let registry = Registry::default();
    sandbox.ok("tournament -n 9 -a random,pattern,minimax:depth=1 -g 30 --seed 1 -o whole");
    let board = Rules::new(9, 9, 5, Rule::Freestyle).unwrap();
    let tournament = Tournament::new().board(board).agent("random,pattern,minimax:depth=1").games(10).seed(1);
    let shards = [1, 2].map(|index| {
        let folder = sandbox.path(&index.to_string());
        tournament.clone().shard(index, 2).out(&folder).run(&registry).unwrap();
        folder
    });
    let run = sandbox.path("run");
    assert_has(&Tournament::merge(&shards[..1], &run).unwrap_err().to_string(), "missing: shard 2/2");
    assert_eq!(Tournament::merge(&shards, &run).unwrap().scores()[0].games(), 10);
    assert_has(&tournament.resume(&run, &registry).unwrap_err().to_string(), "set only games and threads");
    assert_has(&tournament.clone().out(&run).run(&registry).unwrap_err().to_string(), "already holds a run");

    let resumed = Tournament::new().games(30).resume(&run, &registry).unwrap();
    sandbox.assert_same("whole", "run", &[&REPEATABLE[..], &["run.toml"]].concat());
    assert!(sandbox.path("run/report.html").exists());
    let finished = Tournament::new().resume(&run, &registry).unwrap();
    let in_memory = tournament.games(30).run(&registry).unwrap();
    let [resumed, finished, in_memory] = [resumed, finished, in_memory].map(|results| {
        (
            results.seed(),
            std::collections::BTreeSet::from_iter(results.scores().iter().map(|score| format!("{score:?}"))),
        )
    });
    assert!(resumed == in_memory && finished == in_memory && in_memory.1.len() == 6);
}

#[cfg(unix)]
#[test]
fn an_engine_is_tested_on_a_clock_from_rust_as_on_the_command_line() {
    let sandbox = Sandbox::new();
    let program = env!("CARGO_BIN_EXE_kinarow");
    let test = Tournament::new().engine("mine", &[program, "engine", "pattern"]).agent("random").seed(1);
    let test = test
        .game_time(Duration::from_secs(60), Duration::from_secs(1))
        .sprt(0.0, 100.0)
        .error_rates(0.1, 0.1);
    let results = test.clone().out(sandbox.path("rust")).run(&Registry::default()).unwrap();
    assert_eq!(results.verdict(), Some(kinarow::SprtVerdict::H1));
    let flags = "-a random --seed 1 --game-time 1m --increment 1s --sprt 0,100 --alpha 0.1 --beta 0.1";
    sandbox.ok(&format!("tournament --engine \"mine='{program}' engine pattern\" {flags} -o flags"));
    sandbox.assert_same("rust", "flags", &["games.csv", "sprt.csv"]);
    let error = test.games(0).run(&Registry::default()).unwrap_err();
    assert_has(&error.to_string(), "`games(0)` is out of range");
}

/// Answers by its seeds, in batches of the given size, until `fault` has something else to say.
struct Seeded {
    size: usize,
    fault: fn(&mut Vec<Result<Cell, AgentError>>),
}

impl BatchAgent for Seeded {
    fn choose(&mut self, batch: &Batch<'_>) -> Vec<Result<Cell, AgentError>> {
        assert!(batch.positions().len() <= self.size);
        let pick = |(position, &seed): (&&Position, _)| {
            Ok(*kinarow::Stream::new(seed).pick(&position.legal_moves()).unwrap())
        };
        let mut answers = batch.positions().iter().zip(batch.seeds()).map(pick).collect();
        (self.fault)(&mut answers);
        answers
    }

    fn batch_size(&self) -> usize {
        self.size
    }
}

/// Checks that it is shown one game at a time, from start to end.
struct Follower(Vec<Cell>);

impl Agent for Follower {
    fn new_game(&mut self, _: Rules, _: u64) -> Result<(), AgentError> {
        self.0.clear();
        Ok(())
    }

    fn choose(&mut self, position: &Position, _: &mut Context<'_>) -> Result<Cell, AgentError> {
        let follows =
            position.moves().starts_with(&std::mem::replace(&mut self.0, position.moves().to_vec()));
        if follows { Ok(position.legal_moves()[0]) } else { Err(AgentError::Fatal("another game".into())) }
    }
}

fn with_batches(size: usize, fault: fn(&mut Vec<Result<Cell, AgentError>>)) -> Registry {
    Registry::default().with(Kind::batched("seeded", "", move |_| Ok(Seeded { size, fault })))
}

#[test]
fn a_batch_agent_plays_the_games_that_it_would_one_at_a_time() {
    let sandbox = Sandbox::new();
    let singly = Kind::new("seeded", "", |_| Ok(with_batches(1, |_| ()).build("seeded")?));
    let registries = [
        Registry::default().with(singly),
        with_batches(1, |_| ()),
        with_batches(7, |_| ()),
        with_batches(256, |_| ()),
    ];
    for (number, registry) in registries.into_iter().enumerate() {
        let boards = [Rules::new(7, 7, 5, Rule::Renju), Rules::new(4, 5, 3, Rule::Caro)].map(Result::unwrap);
        let agents = "seeded,follower,random,pattern,minimax:depth=1,mcts:sims=5,expert:nodes=30";
        let tournament = Tournament::new().board(boards[0]).board(boards[1]).agent(agents).games(20).seed(1);
        let registry = registry.with(Kind::new("follower", "", |_| Ok(Follower(Vec::new()))));
        tournament.threads(1 + number).out(sandbox.path(&number.to_string())).run(&registry).unwrap();
        for file in REPEATABLE {
            assert_eq!(
                sandbox.read(&format!("{number}/{file}")),
                sandbox.read(&format!("0/{file}")),
                "{number}"
            );
        }
    }
}

#[test]
fn a_batchs_bad_answer_loses_one_game_and_a_bad_batch_stops_the_run() {
    let run = |fault| Tournament::new().agent("seeded,random").games(20).run(&with_batches(4, fault));
    let lost = run(|answers| answers[0] = Err(AgentError::Crash("no".into()))).unwrap();
    assert!(lost.scores().iter().all(|score| score.games() == 20));
    assert_has(&run(|_| panic!("on purpose")).unwrap_err().to_string(), "on purpose");
    assert_has(&run(|answers| answers.clear()).unwrap_err().to_string(), "it gave 0 answers to 4 positions");
}
