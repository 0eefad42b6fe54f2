//! What each parser's result is put through. An error is a refusal, and a panic is a fault.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::{CHECKPOINTS, RUN};
use crate::agents::gomocup::Messages;
use crate::agents::gomocup::{Reply, Server};
use crate::agents::{Registry, split_list};
use crate::arena::experiment::{Config, Manifest};
use crate::arena::folder::{Folder, StoredRun, files};
use crate::arena::openings::OpeningSpec;
use crate::arena::runner;
use crate::arena::standings::{Crosstable, Standings};
use crate::arena::stats::Estimate;
use crate::commands::play::Input;
use crate::commands::rate::{self, open_ratings, ratings_to_add_to};
use crate::commands::report::Pool;
use crate::error::{Error, Result};
use crate::game::notation::{Diagram, joined, parse_cells, parse_move, parse_moves, replay, spaced};
use crate::game::{Position, Rule, Rules};
use crate::records::{
    ANNOTATIONS_HEADER, Annotation, AnnotationReader, Book, PartialRules, Refereed, TranscriptLine,
    annotation_rows, read_records, text, write_sgf,
};
use crate::render;
use crate::units::{Bytes, Count, Size, Time};

fn connect_four() -> Rules {
    Rules::new(6, 7, 4, Rule::Gravity).unwrap()
}

fn gomoku() -> Rules {
    PartialRules::default().rules().unwrap()
}

fn saved(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

/// A run records each agent's spec, so that must stand for the same agent again.
pub(super) fn spec(bytes: &[u8], _: &Path) -> Result<()> {
    let registry = Registry::default();
    for spec in split_list(&String::from_utf8_lossy(bytes)) {
        for factory in registry.expand(spec, None, None)?.into_iter().take(3) {
            factory.build()?;
            assert_eq!(registry.single(&factory.spec).unwrap().spec, factory.spec);
        }
    }
    Ok(())
}

/// Cells, and the other short things that people type.
pub(super) fn cells(bytes: &[u8], _: &Path) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    let mut moves = Vec::new();
    let mut again = Vec::new();
    for rules in [gomoku(), connect_four()] {
        if let Ok(Input::Move(cell)) = Input::parse(&text, &Position::new(rules)) {
            assert!(rules.contains(cell));
        }
        _ = parse_move(&text, &Position::new(rules));
        if parse_moves(&text, rules, &mut moves).is_ok() && !text.contains(char::is_alphabetic) {
            assert!(moves.iter().all(|&cell| rules.contains(cell)));
        }
    }
    text.parse::<Count>().into_iter().for_each(|count| assert_eq!(count.to_string().parse(), Ok(count)));
    text.parse::<Time>().into_iter().for_each(|time| assert_eq!(time.to_string().parse(), Ok(time)));
    text.parse::<Size>().into_iter().for_each(|size| assert_eq!(size.to_string().parse(), Ok(size)));
    text.parse::<Bytes>().into_iter().for_each(|size| assert_eq!(size.0.to_string().parse(), Ok(size)));
    parse_cells(&text, &mut moves)?;
    for written in [spaced(&moves), joined(&moves)] {
        parse_cells(&written, &mut again).unwrap();
        assert_eq!(again, moves);
    }
    Ok(())
}

/// What is read is written as the same rows.
pub(super) fn annotations(bytes: &[u8], folder: &Path) -> Result<()> {
    let rewritten = |bytes: &[u8]| -> Result<String> {
        let mut reader = AnnotationReader::open(&saved(folder, "said.csv", bytes))?;
        let mut text = ANNOTATIONS_HEADER.to_owned();
        while let Some((game, moves)) = reader.next_game()? {
            text += &annotation_rows(&game, moves.iter().map(|(cell, annotation)| (*cell, annotation)));
        }
        Ok(text)
    };
    let once = rewritten(bytes)?;
    if let Ok(twice) = rewritten(once.as_bytes()) {
        assert_eq!(once.lines().count(), twice.lines().count());
    }
    Ok(())
}

/// What is read is written as a line that reads the same.
pub(super) fn transcript(bytes: &[u8], _: &Path) -> Result<()> {
    let line = TranscriptLine::parse(bytes).ok_or_else(|| Error::input("it is no line of a transcript"))?;
    assert_eq!(TranscriptLine::parse(line.to_text().as_bytes()).unwrap().game_id(), line.game_id());
    Ok(())
}

pub(super) fn messages(bytes: &[u8], _: &Path) -> Result<()> {
    let mut messages = Messages::default();
    let mut annotation = Annotation::default();
    String::from_utf8_lossy(bytes).lines().for_each(|line| messages.hear(line));
    messages.annotate(&mut annotation);
    assert!(
        annotation.score.is_none_or(|score| (0.0..=1.0).contains(&score))
            && !annotation.text.contains(char::is_control)
    );
    Ok(())
}

pub(super) fn book(bytes: &[u8], folder: &Path) -> Result<()> {
    let text = text::read(&saved(folder, "book.txt", bytes), 1)?;
    let check = |rules| {
        let book = Book::parse(&text, rules)?;
        let mut position = Position::new(rules);
        for index in 0..book.len() {
            replay(book.opening(index), &mut position).unwrap();
            assert_eq!(position.outcome(), None);
        }
        Ok(())
    };
    check(gomoku()).or(check(connect_four()))
}

/// Games of Connect Four, as lines of digits.
pub(super) fn columns(bytes: &[u8], folder: &Path) -> Result<()> {
    let paths = [saved(folder, "columns.txt", bytes)];
    read_records(&paths, connect_four().into(), &mut Vec::new(), &mut |_, game| {
        let game = game?;
        replay(&game.record.moves, &mut Position::new(game.position.rules())).unwrap();
        Ok(())
    })
}

/// Boards without their moves, as a book and as records.
pub(super) fn boards(bytes: &[u8], folder: &Path) -> Result<()> {
    let paths = [saved(folder, "boards.csv", bytes)];
    let check = |rule| {
        let rules = Rules::new(3, 3, 3, rule).unwrap();
        read_records(&paths, rules.into(), &mut Vec::new(), &mut |_, game| game.map(drop)).ok();
        let book = Book::parse(&text::read(&paths[0], 1)?, rules)?;
        (0..book.len()).for_each(|index| replay(book.opening(index), &mut Position::new(rules)).unwrap());
        Ok(())
    };
    check(Rule::Freestyle).or(check(Rule::Gravity))
}

pub(super) fn episode(bytes: &[u8], folder: &Path) -> Result<()> {
    results(saved(folder, "episode.json", bytes))
}

pub(super) fn psq(bytes: &[u8], folder: &Path) -> Result<()> {
    records(&saved(folder, "game.rec", bytes.splitn(2, |&byte| byte == b'\n').last().unwrap())).ok();
    records(&saved(folder, "1_0_1_1.psq", bytes))
}

pub(super) fn sgf(bytes: &[u8], folder: &Path) -> Result<()> {
    records(&saved(folder, "games.sgf", bytes))
}

pub(super) fn sav(bytes: &[u8], folder: &Path) -> Result<()> {
    records(&saved(folder, "game.sav", bytes))
}

pub(super) fn unnamed(bytes: &[u8], folder: &Path) -> Result<()> {
    results(saved(folder, "unnamed", bytes))
}

fn games_in(path: &Path) -> Result<Vec<Refereed>> {
    let mut games = Vec::new();
    read_records(&[path.to_owned()], PartialRules::default(), &mut Vec::new(), &mut |_, game| {
        game.map(|game| games.push(game))
    })?;
    Ok(games)
}

/// Whatever game is read can be drawn, and exported without loss.
fn records(path: &Path) -> Result<()> {
    for game in games_in(path)?.iter().take(3) {
        let rules = game.position.rules();
        assert_eq!(
            Diagram::new(&game.position).plain().lines().count(),
            rules.rows() + 1 + usize::from(rules.drops())
        );
        let copy = games_in(&saved(path.parent().unwrap(), "copy.sgf", write_sgf(game).as_bytes())).unwrap();
        let summary = |game: &Refereed| (game.position.rules(), game.record.moves.clone(), game.outcome());
        assert_eq!(Vec::from_iter(copy.iter().map(summary)), [summary(game)]);
    }
    Ok(())
}

pub(super) fn table(bytes: &[u8], folder: &Path) -> Result<()> {
    results(saved(folder, "table.csv", bytes))
}

fn results(path: PathBuf) -> Result<()> {
    records(&path).ok();
    Pool::read(&[path], PartialRules::default()).map(|pool| publish(pool.results))
}

/// Whatever results are read can be shown in every form, with every score inside its interval.
fn publish(results: Crosstable) {
    for matchup in &results.matchups {
        let estimate @ Estimate { score, interval, .. } = matchup.estimate(&matchup.agents[0]);
        assert!([0.0, interval.low, score, interval.high, 1.0].is_sorted(), "{estimate:?}");
    }
    let standings = Standings::new(results, &[]);
    let page = render::page::standings_page(
        &standings,
        &render::charts::charts(&standings, &|_| true),
        &standings.warning_texts(crate::arena::standings::Disclosure::Full),
        None,
    );
    assert_eq!(page.matches("<script").count(), 1 + page.matches("<div class=\"viewer").count());
    assert!(render::data_tables::tables(&standings).iter().all(|table| table.to_json().is_array()));
    #[cfg(feature = "cli")]
    render::screen::render(&standings, 80);
}

/// What a run records of a config is the same experiment again. No book is opened, and no engine started.
pub(super) fn config(bytes: &[u8], _: &Path) -> Result<()> {
    let Config { mut spec, output, .. } = Config::parse(&String::from_utf8_lossy(bytes))?;
    for openings in spec.board.iter_mut().map(|board| &mut board.openings).chain([&mut spec.openings]) {
        openings.take_if(|openings| !matches!(openings, OpeningSpec::Random(_)));
    }
    let recorded = Manifest::new(spec.resolve(&Registry::default())?.0, &output)?.to_config().to_toml();
    let again = Manifest::from_config(Config::parse(&recorded).unwrap()).unwrap();
    assert_eq!(again.to_config().to_toml(), recorded);
    Ok(())
}

pub(super) fn checkpoint(bytes: &[u8], folder: &Path) -> Result<()> {
    resume(folder, files::CHECKPOINT, bytes)
}

/// A folder of `rate`, which must draw and take another agent.
pub(super) fn ratings(bytes: &[u8], folder: &Path) -> Result<()> {
    saved(folder, files::RATED, bytes);
    let ratings = open_ratings(folder)?;
    let drawing = render::files::Drawing { log_step: true, ..Default::default() };
    rate::publish(&ratings, &Folder::make(&folder.join("drawn"))?, Some(drawing)).unwrap();
    if let Ok(ratings) = ratings_to_add_to(folder, ratings.rules) {
        ratings.scale.rungs.iter().for_each(|rung| drop(rung.entrant().unwrap()));
    }
    Ok(())
}

/// A run's `games.csv`, when its checkpoint is lost.
pub(super) fn journal(bytes: &[u8], folder: &Path) -> Result<()> {
    resume(folder, files::GAMES, bytes)
}

/// A run's `games.csv` beside its checkpoint. Mending loses no byte, and leaves it ready for the next game.
pub(super) fn edited_journal(bytes: &[u8], folder: &Path) -> Result<()> {
    RUN.iter().for_each(|(name, text)| drop(saved(folder, name, text.as_bytes())));
    saved(folder, files::CHECKPOINT, CHECKPOINTS[0].as_bytes());
    let path = saved(folder, files::GAMES, bytes);
    let mut run = StoredRun::read(folder).unwrap();
    let mended = run.repair_games();
    let kept = folder.join("games-1.csv");
    assert_eq!(std::fs::read(if kept.exists() { &kept } else { &path }).unwrap(), bytes);
    files::remove(&kept).and(mended)?;
    assert!(run.ledger.fits(run.experiment()));
    // As `resume` does next, which makes a torn tail something to drop.
    let marker = saved(folder, files::INCOMPLETE, b"");
    assert!(run.written.bytes == 0 || run.check_games().is_ok());
    files::remove(&marker)
}

/// A run that opens can be reported, and played to its end.
fn resume(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    RUN.iter().for_each(|(name, text)| drop(saved(folder, name, text.as_bytes())));
    saved(folder, name, bytes);
    let StoredRun { manifest: Manifest { mut experiment, .. }, mut ledger, .. } = StoredRun::read(folder)?;
    experiment.bind_agents(&Registry::default()).unwrap();
    publish(ledger.clone().into_crosstable(&experiment));
    runner::run(&experiment, &mut ledger, 1, &mut (), &mut |_| (), &AtomicBool::new(false)).unwrap();
    assert_eq!(Standings::new(ledger.into_crosstable(&experiment), &[]).games(), experiment.span().end);
    Ok(())
}

/// Both sides: any line from an engine has a meaning, and ours says nothing that lacks one.
pub(super) fn protocol(bytes: &[u8], _: &Path) -> Result<()> {
    String::from_utf8_lossy(bytes).lines().for_each(|line| _ = Reply::parse(line));
    let agent = Registry::default().build("expert:nodes=20").unwrap();
    let mut said = Vec::new();
    Server::new(agent, "expert", Some(1), false).serve(bytes, &mut said).unwrap();
    for line in String::from_utf8(said).unwrap().split_terminator(['\r', '\n']) {
        assert!(Reply::parse(line) != Reply::Other || line.starts_with("name="), "{line:?}");
    }
    Ok(())
}
