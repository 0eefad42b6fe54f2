//! Kaggle's replays of ConnectX: a JSON object whose `steps` hold both players' states after each move.

use serde::Deserialize;
use serde_json::Value;

use super::game::{GameRecord, Games, RecordText, one_game, player_name};
use crate::error::{Error, Result, excerpt};
use crate::game::{Outcome, Position, Reason, Rule, Rules, Side, cell_of};

#[derive(Deserialize)]
struct Episode {
    configuration: Configuration,
    #[serde(default)]
    info: Info,
    steps: Vec<[State; 2]>,
}

#[derive(Deserialize)]
struct Configuration {
    rows: usize,
    columns: usize,
    inarow: usize,
}

/// An episode that was played locally has no names.
#[derive(Default, Deserialize)]
struct Info {
    #[serde(rename = "TeamNames", default)]
    names: [Option<String>; 2],
}

#[derive(Deserialize)]
struct State {
    /// The column from 0 that led to this step, if the player was `ACTIVE` at the step before.
    #[serde(default)]
    action: Value,
    status: String,
    reward: Option<f64>,
}

pub(super) fn is_episode(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains("\"configuration\"")
}

pub(super) fn read(file: RecordText<'_>) -> Games<'_> {
    one_game(read_game(file.text))
}

fn read_game(text: &str) -> Result<GameRecord> {
    let Episode { configuration: Configuration { rows, columns, inarow }, info, steps } =
        serde_json::from_str(text).map_err(|error| {
            let cause = excerpt(&error.to_string());
            Error::input(format!(
                "this is no whole episode of Kaggle's ConnectX ({cause}): download it again"
            ))
        })?;
    let rules = Rules::new(rows, columns, inarow, Rule::Gravity).map_err(Error::input)?;
    if let Some(State { status, .. }) = steps.iter().flatten().find(|state| !is_known(&state.status)) {
        return Err(Error::input(format!(
            "{:?} is no status of Kaggle's: download the episode again",
            excerpt(status)
        )));
    }
    let mut position = Position::new(rules);
    let mut recorded = None;
    for (step, states) in steps.iter().enumerate().skip(1) {
        let mover = position.to_move();
        if steps[step - 1][mover.index()].status != "ACTIVE" {
            break;
        }
        let State { action, status, .. } = &states[mover.index()];
        if let Some(reason) = fault(status) {
            recorded = Some(Outcome::forfeit(mover, reason));
            break;
        }
        let cell = action.as_i64().and_then(|column| cell_of(&position, column).ok());
        cell.and_then(|cell| position.play(cell).ok()).ok_or_else(|| {
            let action = excerpt(&action.to_string());
            Error::input(format!(
                "step {step}: the action {action} is no legal column: download the episode again"
            ))
        })?;
        recorded = result(states);
    }
    let [black, white] = info.names.map(|name| player_name(&name.unwrap_or_default()));
    Ok(GameRecord {
        line: 1,
        board: rules.into(),
        players: [black?, white?],
        moves: position.moves().to_vec(),
        states_opening: true,
        recorded,
        ..GameRecord::default()
    })
}

fn is_known(status: &str) -> bool {
    fault(status).is_some() || ["ACTIVE", "INACTIVE", "DONE"].contains(&status)
}

fn fault(status: &str) -> Option<Reason> {
    match status {
        "TIMEOUT" => Some(Reason::Timeout),
        "ERROR" => Some(Reason::Crash),
        _ => (status == "INVALID" || status.starts_with("Invalid column")).then_some(Reason::Illegal),
    }
}

/// What the rewards say, once both players are done.
fn result([black, white]: &[State; 2]) -> Option<Outcome> {
    let lead = black.reward.zip(white.reward).map(|(black, white)| black - white)?;
    let winner = (lead != 0.0).then_some(if lead > 0.0 { Side::Black } else { Side::White });
    (black.status == "DONE" && white.status == "DONE").then(|| Outcome::new(winner, Reason::Recorded))
}
