//! Piskvork's and Gomocup's records: PSQ, and the older REC, which has no header.

use super::game::{GameRecord, PartialRules, Refereed, player_name};
use super::notation::push_move;
use crate::board::{Cell, Outcome, Reason, Rule, Rules, Side};
use crate::error::{Error, Result, excerpt};
use crate::units::Size;

pub(super) const MAX_PSQ_MB: u64 = 1;
/// Gomocup played on no other board while it wrote REC.
pub(super) const REC_SIZE: Size = Size { rows: 20, cols: 20 };

/// The lines that hold anything, with their numbers.
fn numbered(text: &str) -> Vec<(u64, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()).collect()
}

fn at(line: u64, problem: &str) -> Error {
    Error::input(problem).on_line(line)
}

pub(super) fn is_psq(text: &str) -> bool {
    text.trim_start().get(..9).is_some_and(|word| word.eq_ignore_ascii_case("piskvorky"))
}

/// `stem` is the file's name without its extension, where Gomocup puts the result.
pub(super) fn read_psq(text: &str, stem: &str) -> Result<GameRecord> {
    let lines = numbered(text);
    let (number, header) = lines.first().copied().unwrap_or((1, ""));
    let mut fields = header.get(9..).unwrap_or_default().split(',').map(str::trim);
    let size = fields.next().and_then(|size| size.parse::<Size>().ok()).filter(|_| is_psq(header));
    let size = size
        .ok_or_else(|| at(number, "this is no PSQ header: it should read like Piskvorky 15x15, 11:11, 0"))?;
    // The header gives the width first.
    let board =
        PartialRules { size: Some(Size { rows: size.cols, cols: size.rows }), ..PartialRules::default() };
    let mut record = GameRecord { line: number, board, ..GameRecord::default() };

    // A whole trailer is two names, a status and a result. Counting it from the end keeps a name
    // such as "1,2" from being taken for a move.
    let has_whole_trailer = matches!(lines[..], [_, .., _, _, (_, "-1"), (_, last)] if last.contains(','));
    let moves = read_moves(&lines[1..lines.len() - if has_whole_trailer { 4 } else { 0 }], &mut record)?;
    let trailer: Vec<&str> = lines[1 + moves..].iter().map(|&(_, line)| line).collect();
    let is_status = |line: &str| ["0", "15", "-1", "-2"].contains(&line);
    match trailer[..] {
        [first, second, ref rest @ ..]
            if rest.first().is_none_or(|line| is_status(line)) && rest.len() <= 2 =>
        {
            record.players = [first, second].map(player_name);
            if fields.nth(1) == Some("1") {
                record.players.reverse();
            }
            record.unclosed = rest.is_empty();
        }
        [] | [_] => record.unclosed = !trailer.first().is_some_and(|line| is_status(line)),
        _ => return Err(not_a_move(lines[1 + moves])),
    }
    // The result line names a seat, not a colour, so it settles only a draw.
    let drawn = has_whole_trailer && trailer[3].starts_with("0,");
    record.recorded =
        result_in_name(stem).or(drawn.then_some(None)).map(|winner| Outcome::new(winner, Reason::Recorded));
    Ok(record)
}

pub(super) fn read_rec(text: &str) -> Result<GameRecord> {
    let lines = numbered(text);
    let [(line, black), (_, white), ref rest @ ..] = lines[..] else {
        return Err(at(1, "a REC file starts with two names, and this one does not: copy it again"));
    };
    let mut record = GameRecord { line, players: [black, white].map(player_name), ..GameRecord::default() };
    let moves = read_moves(rest, &mut record)?;
    match rest[moves..] {
        [] if moves == 0 => Err(at(line, "the file has no moves: check that it is a game record")),
        [] => Ok(record),
        [(_, status)] if status.parse::<i32>().is_ok() => Ok(record),
        [bad, ..] => Err(not_a_move(bad)),
    }
}

fn not_a_move((number, line): (u64, &str)) -> Error {
    at(number, &format!("{:?} is not a move: write column,row from 1, as in 8,8", excerpt(line)))
}

/// Reads lines for as long as they start with two numbers, and says how many it read.
fn read_moves(lines: &[(u64, &str)], record: &mut GameRecord) -> Result<usize> {
    for &(number, line) in lines {
        let mut numbers = line.split(',').map(|field| field.trim().parse::<i64>().ok());
        let (Some(Some(col)), Some(Some(row))) = (numbers.next(), numbers.next()) else { break };
        let from_one = |n: i64| usize::try_from(n).ok()?.checked_sub(1);
        let cell = from_one(row).zip(from_one(col)).and_then(|(row, col)| Cell::new(row, col));
        let cell = cell.ok_or_else(|| {
            at(number, &format!("{col},{row} is off the board: columns and rows count from 1"))
        })?;
        push_move(&mut record.moves, cell).map_err(|error| error.on_line(number))?;
        record.move_lines.push(number);
    }
    Ok(record.moves.len())
}

/// The winner that a name like Gomocup's `round_first_second_result` gives.
fn result_in_name(stem: &str) -> Option<Option<Side>> {
    let parts: Vec<&str> = stem.rsplitn(4, '_').collect();
    let [result, second, first, round] = parts[..] else { return None };
    let numbered = first.parse::<u32>().is_ok()
        && second.parse::<u32>().is_ok()
        && round.ends_with(|c: char| c.is_ascii_digit());
    [None, Some(Side::Black), Some(Side::White)]
        .get(result.parse::<usize>().ok().filter(|_| numbered)?)
        .copied()
}

/// A file name that carries the result, as Gomocup's do.
pub(crate) fn psq_name(number: u64, outcome: Outcome) -> String {
    format!("{number}_0_1_{}.psq", outcome.winner().map_or(0, |winner| winner.index() + 1))
}

/// The flags that a PSQ file of a game under these rules must be read with, if any.
pub(crate) fn psq_caveat(rules: Rules) -> Option<String> {
    let (k, rule) = (rules.k(), rules.rule());
    (k != Rules::default_k(rules.rows(), rules.cols()) || rule != Rule::default())
        .then(|| format!("PSQ states only a board's size, so read it with --k {k} --rule {rule}"))
}

pub(crate) fn write_psq(game: &Refereed) -> String {
    let (rules, [black, white]) = (game.position.rules(), game.players());
    let mut text = format!("Piskvorky {}x{}, 11:11, 0\n", rules.cols(), rules.rows());
    text.extend(game.record.moves.iter().map(|cell| format!("{},{},0\n", cell.col() + 1, cell.row() + 1)));
    text += &format!("{black}\n{white}\n-1\n");
    // Seat 1 moves first after the opening.
    let seat = |winner: Side| 1 + (winner.index() + game.record.opening_plies) % 2;
    text.extend(game.outcome().map(|outcome| format!("{},kinarow\n", outcome.winner().map_or(0, seat))));
    text
}
