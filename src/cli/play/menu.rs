//! The questions before a game.

use super::screen::{Exit, Screen};
use crate::agent::{Registry, STRONGEST};
use crate::board::{Rules, Side};
use crate::cli::interrupt;
use crate::error::{Error, Result};
use crate::formats::PartialRules;
use crate::play::{Opponent, Series, normalise};
use crate::units::Size;

/// Each difficulty, and the agent behind it.
const LEVELS: [(&str, &str); 3] = [("easy", "pattern:noise=0.5"), ("medium", "pattern"), ("hard", STRONGEST)];

/// The opponent that a level or a spec names, or `None` for a person.
pub(super) fn opponent(
    registry: &Registry,
    choice: &str,
    rules: Rules,
    side: Side,
) -> Result<Option<Opponent<'static>>> {
    let word = normalise(choice);
    let spec = LEVELS.iter().find(|(level, _)| *level == word).map_or(choice, |(_, spec)| spec);
    (!["human", "person"].contains(&word.as_str()))
        .then(|| Opponent::new(registry, spec, rules, side, &interrupt::REQUESTED))
        .transpose()
}

pub(super) fn ask(screen: &mut dyn Screen, registry: &Registry, seed: u64) -> Result<Series<'static>, Exit> {
    screen.begin("kinarow")?;
    let board = match choose(screen, "Which game?", &["tic-tac-toe", "gomoku", "custom size and k", "exit"])?
    {
        0 => PartialRules { size: Some(Size { rows: 3, cols: 3 }), ..PartialRules::default() },
        1 => PartialRules::default(),
        2 => custom_board(screen)?,
        _ => return Err(Exit::Quit),
    };
    let rules = board.rules()?;
    let mut opponent = choose_opponent(screen, registry, rules)?;
    if let Some(opponent) = &mut opponent {
        opponent.side = !Side::BOTH[choose(screen, "Who starts?", &["you", "the computer"])?];
    }
    Ok(Series::new(rules, opponent, seed, &interrupt::REQUESTED)?)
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
    until_valid(screen, "Which rule: freestyle, standard, renju or caro?", "Rule [freestyle]", |answer| {
        checked(PartialRules {
            rule: Some(or_default(answer, "freestyle".into()).parse().map_err(Error::input)?),
            ..with_k
        })
    })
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
            || items[*i].as_ref().split(' ').next() == Some(&answer)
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
