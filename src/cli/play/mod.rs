//! `kinarow play`

mod screen;
mod terminal;

use std::io::{IsTerminal, stdin, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::flags::BoardFlags;
use super::interrupt::{self, INTERRUPTED};
use crate::agents::{Registry, STRONGEST};
use crate::arena::experiment::{AgentSpec, Experiment, Spec, seed_or_random};
use crate::arena::referee::State;
use crate::commands::play::{Input, Opponent, Series, help, normalise};
use crate::error::{Error, Result};
use crate::game::{Position, Rule, Rules, Side};
use crate::records::PartialRules;
use crate::units::{Count, Size};
use screen::{Exit, Plain, Screen};

#[derive(clap::Args)]
#[command(after_help = "With no board, opponent, --moves or --side, a menu asks for them.")]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardFlags,
    /// The opponent: an agent spec, easy, medium, hard, or human for two people [default: minimax]
    #[arg(short, long, value_name = "SPEC")]
    agent: Option<String>,
    /// An external engine as the opponent
    #[arg(long, value_name = "NAME=COMMAND", conflicts_with = "agent")]
    engine: Option<String>,
    /// Start from the position after these moves, such as "h8 i9"
    #[arg(long)]
    moves: Option<String>,
    /// Your colour; black moves first [default: the side to move]
    #[arg(long, value_parser = ["black", "white"], ignore_case = true)]
    side: Option<String>,
    /// The same seed and moves get the same replies
    #[arg(long, value_name = "N")]
    seed: Option<Count>,
    /// Print line by line even on a terminal, as for a screen reader
    #[arg(long)]
    plain: bool,
}

pub(super) fn run(args: &Args, registry: &Registry) -> Result<u8> {
    let seed = seed_or_random(args.seed);
    let from_flags = PartialRules::from(args.board) != PartialRules::default()
        || [&args.agent, &args.engine, &args.moves, &args.side].iter().any(|flag| flag.is_some());
    // Bad flags are refused before the screen is taken over.
    let engine = args.engine.as_ref().map(|engine| engine_on_board(engine, args, registry)).transpose()?;
    let _guard = engine.as_ref().and_then(Experiment::guard_engines);
    let series = from_flags.then(|| series_of(args, engine.as_ref(), registry, seed)).transpose()?;
    let halt = &**interrupt::REQUESTED;
    let _ = interrupt::catch();
    let full_screen = !args.plain
        && stdin().is_terminal()
        && stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let mut screen: Box<dyn Screen> =
        if full_screen { Box::new(terminal::Terminal::open(halt)?) } else { Box::new(Plain::new(halt)) };
    let left = match series {
        Some(mut series) => play(&mut series, screen.as_mut(), halt),
        None => (seed..=u64::MAX).try_for_each(|seed| {
            let mut series = ask_for_series(screen.as_mut(), registry, seed)?;
            play(&mut series, screen.as_mut(), halt)
        }),
    };
    match left {
        Ok(()) | Err(Exit::Quit) => Ok(0),
        Err(Exit::Interrupted) => Ok(INTERRUPTED),
        Err(Exit::Failed(error)) => Err(error),
    }
}

/// An experiment that has the engine as its first entrant.
fn engine_on_board(engine: &str, args: &Args, registry: &Registry) -> Result<Experiment> {
    let board = vec![args.board.rules()?.into()];
    let agent = vec![AgentSpec::of_engine(engine)?];
    Ok(Spec { board, agent, ..Spec::default() }.resolve(registry)?.0)
}

fn series_of(
    args: &Args,
    engine: Option<&Experiment>,
    registry: &Registry,
    seed: u64,
) -> Result<Series<'static>> {
    let start = PartialRules::from(args.board).position_after(args.moves.as_deref().unwrap_or_default())?;
    if start.outcome().is_some() {
        return Err(Error::input("the game is over after those --moves: leave out the last"));
    }
    let named = |side: &Side| args.side.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(side.name()));
    let rules = start.rules();
    let side = !Side::BOTH.into_iter().find(named).unwrap_or(start.to_move());
    let opponent = match engine {
        Some(engine) => {
            Some(Opponent::new(Arc::clone(&engine.entrants[0]), rules, side, &interrupt::REQUESTED)?)
        }
        None => opponent(registry, args.agent.as_deref().unwrap_or("minimax"), rules, side)?,
    };
    Ok(Series::new(start, opponent, seed, &interrupt::REQUESTED))
}

/// Plays games until the person wants no more.
fn play(series: &mut Series<'_>, screen: &mut dyn Screen, halt: &AtomicBool) -> Result<(), Exit> {
    begin(series, screen)?;
    screen.say(&series.introduction())?;
    loop {
        if halt.load(Ordering::Relaxed) {
            return Err(Exit::Interrupted);
        }
        match series.state() {
            State::Over(outcome) => {
                let offer = if series.is_lost() { "\nType why to see where the game turned." } else { "" };
                screen.say(&format!("{}\n{}{offer}", series.verdict(outcome), series.score()))?;
                if !offer_another(series, screen)? {
                    return Ok(());
                }
            }
            State::ToMove(side) if series.computer(side).is_some() => {
                let announcement = series.reply()?;
                screen.show(series.position())?;
                screen.say(&announcement)?;
            }
            State::ToMove(_) => handle(&screen.ask(&series.prompt(), true)?, series, screen)?,
        }
    }
}

fn begin(series: &Series<'_>, screen: &mut dyn Screen) -> Result<(), Exit> {
    screen.begin(&series.heading())?;
    screen.show(series.position())
}

/// Asks until there is a game to go on with, or the answer is no. The finished game can still
/// be saved or taken back.
fn offer_another(series: &mut Series<'_>, screen: &mut dyn Screen) -> Result<bool, Exit> {
    while series.outcome().is_some() {
        let line = screen.ask("Play again? (y/n)", false)?;
        match (normalise(&line).as_str(), Input::parse(&line, series.position())) {
            ("n" | "no", _) => return Ok(false),
            ("why", _) if series.is_lost() => {
                if let Some((position, text)) = series.turning_point() {
                    screen.show(&position)?;
                    screen.say(&text)?;
                }
            }
            ("y" | "yes", _) => {
                series.next_game();
                begin(series, screen)?;
            }
            (_, Ok(Input::Undo | Input::Save(_) | Input::Help | Input::Quit)) => {
                handle(&line, series, screen)?
            }
            _ => {
                let why = if series.is_lost() { "why, " } else { "" };
                screen.say(&format!("The game is over. Answer y or n, or use {why}undo or save FILE."))?;
            }
        }
    }
    Ok(true)
}

fn handle(line: &str, series: &mut Series<'_>, screen: &mut dyn Screen) -> Result<(), Exit> {
    let before = series.position().key();
    let reply = match Input::parse(line, series.position()) {
        _ if line.is_empty() => Ok(String::new()),
        Ok(Input::Move(cell)) => series.play(cell).map(|()| String::new()),
        Ok(Input::Undo) => series.undo(),
        Ok(Input::Hint) => Ok(series.hint().map_or_else(String::new, |(cell, text)| {
            screen.point_at(cell);
            text
        })),
        Ok(Input::Save(path)) => series.save(&path),
        Ok(Input::Help) => Ok(help(series.position().rules())),
        Ok(Input::Quit) => return Err(Exit::Quit),
        Err(problem) => Err(problem),
    };
    if series.position().key() != before {
        screen.show(series.position())?;
    }
    let (Ok(text) | Err(text)) = reply;
    if text.is_empty() { Ok(()) } else { screen.say(&text) }
}

/// Each difficulty, and the agent behind it.
const LEVELS: [(&str, &str); 3] = [("easy", "pattern:noise=0.5"), ("medium", "pattern"), ("hard", STRONGEST)];

/// The opponent that a level or a spec names, or `None` for a person.
fn opponent(
    registry: &Registry,
    choice: &str,
    rules: Rules,
    side: Side,
) -> Result<Option<Opponent<'static>>> {
    let word = normalise(choice);
    let spec = LEVELS.iter().find(|(level, _)| *level == word).map_or(choice, |(_, spec)| spec);
    (!["human", "person"].contains(&word.as_str()))
        .then(|| Opponent::new(Arc::new(registry.single(spec)?.into()), rules, side, &interrupt::REQUESTED))
        .transpose()
}

/// The menu.
fn ask_for_series(screen: &mut dyn Screen, registry: &Registry, seed: u64) -> Result<Series<'static>, Exit> {
    screen.begin("kinarow")?;
    let games = ["tic-tac-toe", "gomoku", "custom size and k", "Connect Four", "exit"];
    let board = match choose(screen, "Which game?", &games)? {
        0 => PartialRules { size: Some(Size { rows: 3, cols: 3 }), ..PartialRules::default() },
        1 => PartialRules::default(),
        2 => custom_board(screen)?,
        3 => PartialRules { rule: Some(Rule::Gravity), ..PartialRules::default() },
        _ => return Err(Exit::Quit),
    };
    let rules = board.rules()?;
    let mut opponent = choose_opponent(screen, registry, rules)?;
    if let Some(opponent) = &mut opponent {
        opponent.side = !Side::BOTH[choose(screen, "Who starts?", &["you", "the computer"])?];
    }
    Ok(Series::new(Position::new(rules), opponent, seed, &interrupt::REQUESTED))
}

fn choose_opponent(
    screen: &mut dyn Screen,
    registry: &Registry,
    rules: Rules,
) -> Result<Option<Opponent<'static>>, Exit> {
    let mut items: Vec<String> = LEVELS.iter().map(|(level, spec)| format!("{level} ({spec})")).collect();
    items.push("a second person".to_owned());
    let question =
        listing("Which opponent? You may also type an agent spec, such as minimax:depth=2.", &items);
    until_valid(screen, &question, "Choice [1]", |answer| {
        let choice = match picked(answer, &items) {
            Ok(index) => LEVELS.get(index).map_or("human", |(level, _)| level),
            Err(error) if normalise(answer).parse::<i64>().is_ok() => return Err(error),
            Err(_) => answer,
        };
        opponent(registry, choice, rules, Side::White)
    })
}

fn custom_board(screen: &mut dyn Screen) -> Result<PartialRules, Exit> {
    let checked = |board: PartialRules| board.rules().map(|_| board);
    let or_default = |answer: &str, default: String| {
        Some(normalise(answer)).filter(|answer| !answer.is_empty()).unwrap_or(default)
    };
    let sized =
        until_valid(screen, "How large? Type 9, or 6x7 for rows x columns.", "Size [15]", |answer| {
            checked(PartialRules {
                size: Some(or_default(answer, "15".into()).parse().map_err(Error::input)?),
                ..PartialRules::default()
            })
        })?;
    let usual = sized.rules()?.k();
    let with_k = until_valid(screen, "How many in a row win?", &format!("k [{usual}]"), |answer| {
        let k =
            or_default(answer, usual.to_string()).parse().map_err(|_| Error::input("type a whole number"))?;
        checked(PartialRules { k: Some(k), ..sized })
    })?;
    until_valid(
        screen,
        "Which rule: freestyle, standard, renju, caro or gravity?",
        "Rule [freestyle]",
        |answer| {
            checked(PartialRules {
                rule: Some(or_default(answer, "freestyle".into()).parse().map_err(Error::input)?),
                ..with_k
            })
        },
    )
}

fn listing(question: &str, items: &[impl AsRef<str>]) -> String {
    items
        .iter()
        .zip(1..)
        .fold(question.to_owned(), |text, (item, number)| format!("{text}\n  {number}) {}", item.as_ref()))
}

/// The item that an answer gives by its number or its first word. No answer gives the first.
fn picked(answer: &str, items: &[impl AsRef<str>]) -> Result<usize> {
    let answer = normalise(answer);
    let names = |i: &usize| {
        answer.is_empty()
            || answer == (i + 1).to_string()
            || items[*i].as_ref().to_lowercase().split(' ').next() == answer.split(' ').next()
    };
    (0..items.len())
        .find(names)
        .ok_or_else(|| Error::input(format!("type a number from 1 to {}", items.len())))
}

fn choose(screen: &mut dyn Screen, question: &str, items: &[&str]) -> Result<usize, Exit> {
    until_valid(screen, &listing(question, items), "Choice [1]", |answer| picked(answer, items))
}

fn until_valid<T>(
    screen: &mut dyn Screen,
    question: &str,
    prompt: &str,
    read: impl Fn(&str) -> Result<T>,
) -> Result<T, Exit> {
    loop {
        screen.say(question)?;
        let answer = screen.ask(prompt, false)?;
        if ["quit", "exit", "q"].contains(&normalise(&answer).as_str()) {
            return Err(Exit::Quit);
        }
        match read(&answer) {
            Ok(value) => return Ok(value),
            Err(error) => screen.say(&format!("Sorry, {error}."))?,
        }
    }
}
