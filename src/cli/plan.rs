//! What a tournament is about to do, and what to beware of before it does.

use std::collections::BTreeMap;

use serde_json::json;

use crate::board::{Playout, Position};
use crate::gomocup::{UNTIMED_HINT, UNTIMED_LIMIT};
use crate::tournament::{Config, Experiment, cores};
use crate::units::{Time, counted, grouped};

const LARGE_FILE: f64 = 1e9;

/// One line, such as `Playing 9,000 games: 3 agents on 3 boards, seed 7, 2 threads`. `played`
/// games are behind it already.
pub(super) fn headline(experiment: &Experiment, played: u64, threads: usize) -> String {
    let span = experiment.span();
    format!(
        "{} {}{}{}: {} on {}, seed {}, {}",
        if played == 0 { "Playing".to_owned() } else { format!("Resuming after {} of", grouped(played)) },
        if experiment.sprt.is_some() { "up to " } else { "" },
        counted(span.end - span.start, "game"),
        experiment.shard.map(|shard| format!(" as shard {shard}")).unwrap_or_default(),
        counted(experiment.entrants.len() as u64, "agent"),
        counted(experiment.boards.len() as u64, "board"),
        experiment.seed,
        counted(threads as u64, "thread"),
    )
}

/// Whom a test is of, and what clocks apply.
pub(super) fn terms(experiment: &Experiment) -> Vec<String> {
    test(experiment).into_iter().chain(clocks(experiment)).collect()
}

fn test(experiment: &Experiment) -> Option<String> {
    let ([low, high], entrants) = (experiment.sprt?.elo, &experiment.entrants);
    Some(format!(
        "testing whether {} leads {} by {high} Elo or only {low}",
        entrants[0].name, entrants[1].name
    ))
}

/// What clocks apply, if there are any or there are engines.
fn clocks(experiment: &Experiment) -> Vec<String> {
    let mut groups = BTreeMap::<String, Vec<&str>>::new();
    for entrant in &experiment.entrants {
        let terms = match (entrant.clock.is_set(), entrant.is_engine()) {
            (true, _) => {
                format!("{}, and a margin of {}", &entrant.clock.to_string()[2..], Time(entrant.clock.margin))
            }
            (false, true) => format!(
                "no clock: told {} a move, and forfeited only after {}",
                Time(UNTIMED_HINT),
                Time(UNTIMED_LIMIT)
            ),
            (false, false) => continue,
        };
        groups.entry(terms).or_default().push(&entrant.name);
    }
    let whose = |names: Vec<&str>| {
        if names.len() == experiment.entrants.len() { "every agent".to_owned() } else { names.join(", ") }
    };
    groups.into_iter().map(|(terms, names)| format!("for {}, {terms}", whose(names))).collect()
}

/// The whole plan, for `--dry-run`.
pub(super) fn describe(
    experiment: &Experiment,
    config: &Config,
    threads: usize,
    warnings: &[String],
) -> String {
    if config.json {
        let span = experiment.span();
        let books: BTreeMap<String, &str> =
            experiment.books().into_iter().map(|book| (book.copy_name(), book.text.as_str())).collect();
        let plan = json!({
            "out": config.out.as_ref().map(|out| out.to_string_lossy()),
            "seed": experiment.seed,
            "complete": false,
            "warnings": warnings,
            "games": span.end - span.start,
            "seed_is_drawn": config.seed.is_none(),
            "config": config.recorded(experiment).to_toml(),
            "books": books,
            "threads": config.threads.as_ref().map(|_| threads),
            "force": config.force,
            "quiet": config.quiet,
        });
        return format!("{plan}\n");
    }
    let mut text = headline(experiment, 0, threads).replacen("Playing", "Would play", 1) + "\n\nBoards\n";
    for board in &experiment.boards {
        text += &format!("  {}, openings: {}\n", board.rules, board.openings);
    }
    text += "Agents\n";
    for entrant in &experiment.entrants {
        text += &format!("  {entrant}\n");
    }
    let pairings = counted(experiment.pairings.len() as u64, "pairing");
    let test = test(experiment).map(|test| format!(", {test}")).unwrap_or_default();
    text + &format!("{pairings} of {} each{test}\n", counted(experiment.games, "game"))
}

pub(super) fn warnings(experiment: &Experiment, config: &Config, threads: usize) -> Vec<String> {
    let mut warnings = Vec::new();
    let bytes = if config.no_games { 0.0 } else { games_file_bytes(experiment) };
    if bytes > LARGE_FILE {
        warnings.push(format!(
            "games.csv will take about {:.1} GB: add --no-games to keep only the tables",
            bytes / 1e9
        ));
    }
    if threads > cores()
        && experiment.entrants.iter().any(|entrant| entrant.clock.is_set() || entrant.is_engine())
    {
        warnings.push(format!(
            "{threads} timed games at once on {} will starve each other and may lose on time: use --threads {}",
            counted(cores() as u64, "core"),
            cores()
        ));
    }
    warnings
}

/// An estimate of the size of `games.csv`. Random games are sampled; others seldom outlast ten
/// plies for each stone in a line.
fn games_file_bytes(experiment: &Experiment) -> f64 {
    const SAMPLES: u64 = 32;
    const ROW_OVERHEAD: usize = 46;
    let random_plies = experiment.boards.iter().map(|board| {
        let (start, mut playout) = (Position::new(board.rules), Playout::new(board.rules));
        (0..SAMPLES).map(|seed| playout.play(&start, seed).1.len()).sum::<usize>() / SAMPLES as usize
    });
    let random_plies: Vec<usize> = random_plies.collect();
    let row_bytes = experiment.pairings.iter().map(|pairing| {
        let (rules, seated) = (experiment.boards[pairing.board].rules, experiment.seated(pairing));
        let random = seated.iter().all(|entrant| entrant.is_uniform());
        let plies = random_plies[pairing.board].min(if random { usize::MAX } else { 10 * rules.k() });
        let per_move = 3.0 + rules.rows().saturating_sub(9) as f64 / rules.rows() as f64;
        (ROW_OVERHEAD + seated[0].name.len() + seated[1].name.len()) as f64 + per_move * plies as f64
    });
    let span = experiment.span();
    row_bytes.sum::<f64>() / experiment.pairings.len() as f64 * (span.end - span.start) as f64
}
