//! The words of the protocol, and kinarow's extension of it.

use crate::game::Cell;

/// An engine whose `ABOUT` reply has this pair takes the `INFO` keys below.
pub(super) const EXTENSION: &str = "kinarow=\"1\"";
pub(super) const K_KEY: &str = "kinarow_k";
pub(super) const SEED_KEY: &str = "kinarow_seed";
pub(super) const FORBIDDEN_KEY: &str = "kinarow_forbidden";
pub(super) const REJECTED_KEY: &str = "kinarow_rejected";
/// Asks for the next answer whole. It comes as pieces of JSON, each a JSON string after `DEBUG` and [`SAID_KEY`].
pub(super) const LOG_KEY: &str = "kinarow_log";
pub(super) const SAID_KEY: &str = "kinarow_said";
/// In `ABOUT`, as `kinarow_connectx="1"`: it serves a ConnectX agent. In `INFO`: that agent's time and overage, in milliseconds.
pub(super) const CONNECTX_KEY: &str = "kinarow_connectx";
/// After `MESSAGE`, from such an engine: its expected score.
pub(super) const SCORE_KEY: &str = "kinarow_score";
/// After `ERROR`, from such an engine: stop the run, and do not score the game.
pub(super) const STOP_WORD: &str = "kinarow_stop";
/// The `time_left` of a game with no limit.
pub(super) const UNLIMITED_MS: u64 = 2_147_483_647;

/// A line from an engine.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    Ok,
    /// A column and a row, which may be off the board.
    Move(i64, i64),
    Suggest(i64, i64),
    Error,
    Unknown,
    /// `MESSAGE` or `DEBUG`.
    Chatter,
    /// The answer to `ABOUT`, or noise.
    Other,
}

/// A line's first word in capitals, and the rest.
pub(super) fn split_word(line: &str) -> (String, &str) {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    (word.to_ascii_uppercase(), rest.trim())
}

/// Exactly `N` numbers with commas between them.
pub(super) fn numbers<const N: usize>(text: &str) -> Option<[i64; N]> {
    let mut fields = text.split(',').map(|field| field.trim().parse().ok());
    let mut numbers = [0; N];
    for number in &mut numbers {
        *number = fields.next()??;
    }
    fields.next().is_none().then_some(numbers)
}

impl Reply {
    pub fn parse(line: &str) -> Self {
        if let Some([col, row]) = numbers(line) {
            return Self::Move(col, row);
        }
        let (word, rest) = split_word(line);
        match word.trim_end_matches(':') {
            "OK" => Self::Ok,
            "ERROR" => Self::Error,
            "UNKNOWN" => Self::Unknown,
            "MESSAGE" | "DEBUG" => Self::Chatter,
            "SUGGEST" => numbers(rest).map_or(Self::Other, |[col, row]| Self::Suggest(col, row)),
            _ => Self::Other,
        }
    }
}

pub(super) fn cell_at(col: i64, row: i64) -> Option<Cell> {
    Cell::new(row.try_into().ok()?, col.try_into().ok()?)
}

/// A cell as the protocol writes it: the column, then the row, both from 0.
pub(super) fn coordinates(cell: Cell) -> String {
    format!("{},{}", cell.col(), cell.row())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_are_read_leniently() {
        for (line, reply) in [
            (" 7 , 8 ", Reply::Move(7, 8)),
            ("-1,99", Reply::Move(-1, 99)),
            ("ok - ready", Reply::Ok),
            ("Suggest 1,2", Reply::Suggest(1, 2)),
            ("ERROR", Reply::Error),
            ("MESSAGE best: [8,8] val=-1176", Reply::Chatter),
            ("-\u{fffd} ev -53 nd 90k", Reply::Other),
            ("1,2,3", Reply::Other),
        ] {
            assert_eq!(Reply::parse(line), reply, "{line}");
        }
    }
}
