//! Piskvork's and Gomocup's records: PSQ, and the older REC, which has no header.

use super::game::{GameRecord, Games, RecordText, Refereed, one_game, player_name, rule_at_start};
use super::text::numbered_lines;
use crate::error::{Error, Result, excerpt};
use crate::game::notation::push_move;
use crate::game::{Cell, Outcome, Reason, Side};
use crate::units::Size;

/// Gomocup played on no other board while it wrote REC.
const REC_SIZE: Size = Size { rows: 20, cols: 20 };
/// Piskvork calls a draw once so few cells are empty.
const DRAWN_CELLS: usize = 25;
/// The most that Piskvork charges for placing an opening's first stone: one tick of Windows' clock.
const FIRST_STONE_MS: u64 = 16;

/// What kinarow puts for a league, before what PSQ has no place for: `opening_plies=4 k=5 rule=renju`.
const OWN_LEAGUE: &str = "kinarow ";

/// A line's number and its text.
type NumberedLine<'a> = (u64, &'a str);

fn at(line: u64, problem: &str) -> Error {
    Error::input(problem).on_line(line)
}

pub(super) fn is_psq(text: &str) -> bool {
    text.trim_start().get(..9).is_some_and(|word| word.eq_ignore_ascii_case("piskvorky"))
}

pub(super) fn read_psq(file: RecordText<'_>) -> Games<'_> {
    one_game(psq_game(file))
}

pub(super) fn read_rec(file: RecordText<'_>) -> Games<'_> {
    one_game(rec_game(file))
}

fn psq_game(file: RecordText<'_>) -> Result<GameRecord> {
    let lines = Vec::from_iter(numbered_lines(file.text));
    let (line, header) = lines.first().copied().unwrap_or((1, ""));
    let mut fields = header.get(9..).unwrap_or_default().split(',').map(str::trim);
    let size = fields.next().and_then(|size| size.parse::<Size>().ok()).filter(|_| is_psq(header));
    let size =
        size.ok_or_else(|| at(line, "this is no PSQ header: it should read like Piskvorky 15x15, 11:11, 0"))?;
    let recorded = result_in_name(file.stem).map(|winner| Outcome::new(winner, Reason::Recorded));
    let mut record = GameRecord { line, recorded, ..GameRecord::default() };
    // The header gives the width first.
    record.board.size = Some(Size { rows: size.cols, cols: size.rows });

    // GomocupJudge ends with two names, a status and a result. Counting those from the end keeps a name
    // such as "1,2" from being taken for a move.
    let verdict = match lines[..] {
        [_, .., _, _, (_, "-1"), (_, last)] => last.split_once(','),
        _ => None,
    };
    let times = read_moves(&lines[1..lines.len() - if verdict.is_some() { 4 } else { 0 }], 1, &mut record)?;
    record.opening_plies = opening_plies(&times, if verdict.is_some() { 0 } else { FIRST_STONE_MS });
    let is_status = |(_, line): &&NumberedLine<'_>| ["0", "15", "-1", "-2"].contains(line);
    let status = match lines[1 + times.len()..] {
        [first, second, ref rest @ ..]
            if rest.first().is_none_or(|line| is_status(&line)) && rest.len() <= 2 =>
        {
            record.players = names([first, second], fields.nth(1) == Some("1"))?;
            rest.first()
        }
        ref rest @ ([] | [_]) => rest.first().filter(is_status),
        [bad, ..] => return Err(not_a_move(bad, 1)),
    };
    record.unclosed = status.is_none();
    status.into_iter().for_each(|(_, status)| apply_status(status, &mut record));
    verdict.into_iter().for_each(|(seat, league)| apply_verdict(seat.trim(), league, file, &mut record));
    drop_illegal_move(&mut record);
    Ok(record)
}

fn rec_game(file: RecordText<'_>) -> Result<GameRecord> {
    let lines = Vec::from_iter(numbered_lines(file.text));
    let [first @ (line, _), second, ref rest @ ..] = lines[..] else {
        return Err(at(1, "a REC file starts with two names, and this one does not: copy it again"));
    };
    let mut record = GameRecord { line, ..GameRecord::default() };
    record.board.size = file.flags.size.or(Some(REC_SIZE));
    let times = read_moves(rest, 0, &mut record)?;
    // Only Piskvork writes a status, and it always names the first mover first.
    let swapped = match rest[times.len()..] {
        [] if times.is_empty() => {
            return Err(at(line, "the file has no moves: check that it is a game record"));
        }
        [] => is_even_game(file.stem),
        [(_, status)] if status.parse::<i32>().is_ok() => {
            record.opening_plies = opening_plies(&times, FIRST_STONE_MS);
            apply_status(status, &mut record);
            false
        }
        [bad, ..] => return Err(not_a_move(bad, 0)),
    };
    Ok(GameRecord { players: names([first, second], swapped)?, ..record })
}

/// Whether a name like Gomotur's `0102AIBe02` ends in an even game number, so that the second name moved first.
fn is_even_game(stem: &str) -> bool {
    let digits: Vec<Option<u32>> = stem.chars().map(|c| c.to_digit(10)).collect();
    matches!(digits[..], [Some(_), Some(_), Some(_), Some(_), _, _, _, _, Some(_), Some(last)] if last % 2 == 0)
}

/// Black's name and white's.
fn names(lines: [NumberedLine<'_>; 2], swapped: bool) -> Result<[Option<String>; 2]> {
    let [first, second] = lines.map(|(line, name)| player_name(name).map_err(|error| error.on_line(line)));
    Ok(if swapped { [second?, first?] } else { [first?, second?] })
}

fn not_a_move((number, line): NumberedLine<'_>, origin: i64) -> Error {
    at(number, &format!("{:?} is not a move: write column,row from {origin}, as in 8,8", excerpt(line)))
}

/// Reads lines for as long as they start with two numbers, which count from `origin`. Returns each move's time.
fn read_moves(lines: &[NumberedLine<'_>], origin: i64, record: &mut GameRecord) -> Result<Vec<u64>> {
    let mut times = Vec::new();
    for &(number, line) in lines {
        let mut numbers = line.split(',').map(|field| field.trim().parse::<i64>().ok());
        let (Some(Some(col)), Some(Some(row))) = (numbers.next(), numbers.next()) else { break };
        let index = |n: i64| usize::try_from(n.checked_sub(origin)?).ok();
        let cell = index(row).zip(index(col)).and_then(|(row, col)| Cell::new(row, col));
        let cell = cell.ok_or_else(|| {
            at(number, &format!("{col},{row} is off the board: columns and rows count from {origin}"))
        })?;
        push_move(&mut record.moves, cell).map_err(|error| error.on_line(number))?;
        record.move_lines.push(number);
        times.push(numbers.next().flatten().map_or(0, i64::unsigned_abs));
    }
    Ok(times)
}

/// The opening is the stones at the start that took no time. If none took any, it is unknown.
fn opening_plies(times: &[u64], first_stone_ms: u64) -> usize {
    match times {
        [first, 0, rest @ ..] if *first <= first_stone_ms => {
            rest.iter().position(|&ms| ms > 0).map_or(0, |n| n + 2)
        }
        // Engines often make a game's first move at once, and only GomocupJudge's verdict can tell that apart.
        [0, _, ..] if first_stone_ms == 0 => 1,
        _ => 0,
    }
}

/// Piskvork's status: 0 is a normal end, and with 15 or -2 the side to move has lost.
fn apply_status(status: &str, record: &mut GameRecord) {
    let plies = record.moves.len();
    let loser = Side::after(record.moves.len());
    let cells = record.board.size.map_or(0, |size| size.rows.saturating_mul(size.cols));
    record.adjudicated = match status {
        "15" => Some(Outcome::forfeit(loser, Reason::Timeout)),
        "-2" => Some(Outcome::forfeit(loser, Reason::Crash)),
        "0" if cells <= plies + DRAWN_CELLS => Some(Outcome::new(None, Reason::MaxPlies)),
        _ => None,
    };
}

/// GomocupJudge's last line: 0 for a draw, or 1 if the engine that moved first after the opening won and 2 if it
/// lost, and then the league.
fn apply_verdict(seat: &str, league: &str, file: RecordText<'_>, record: &mut GameRecord) {
    let own = |key: &str| league.strip_prefix(OWN_LEAGUE)?.split(' ').find_map(|word| word.strip_prefix(key));
    if let Some(plies) = own("opening_plies=").and_then(|plies| plies.parse().ok()) {
        record.opening_plies = record.moves.len().min(plies);
        record.states_opening = true;
    }
    match (seat, record.recorded.map(Outcome::winner)) {
        ("0", None) => record.recorded = Some(Outcome::new(None, Reason::Recorded)),
        // If the seat and the colour disagree, the opening's last stone was really an engine's instant move.
        ("1" | "2", Some(Some(winner))) if (seat == "1") != (winner == Side::after(record.opening_plies)) => {
            record.opening_plies = record.opening_plies.saturating_sub(1);
        }
        _ => {}
    }
    record.board.rule = rule_at_start(league).filter(|_| file.flags.rule.is_none());
    record.note = record.board.rule.map(|rule| {
        format!(
            "games whose league is named for {rule} are judged by that rule: give ⟨rule⟩ to choose another"
        )
    });
    record.board.k = own("k=").and_then(|k| k.parse().ok());
    record.board.rule = own("rule=").and_then(|rule| rule.parse().ok()).or(record.board.rule);
}

/// GomocupJudge keeps the move on a taken cell that lost a game.
fn drop_illegal_move(record: &mut GameRecord) {
    let Some((last, before)) = record.moves.split_last() else { return };
    let mover = Side::after(before.len());
    if before.contains(last) && record.recorded.is_some_and(|outcome| outcome.winner() == Some(!mover)) {
        record.moves.pop();
        record.opening_plies = record.opening_plies.min(record.moves.len());
        record.recorded = Some(Outcome::forfeit(mover, Reason::Illegal));
    }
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

pub(crate) fn write_psq(game: &Refereed) -> String {
    let rules = game.position.rules();
    let [black, white] = game.record.names();
    let mut text = format!("Piskvorky {}x{}, 11:11, 0\n", rules.cols(), rules.rows());
    text.extend(game.record.moves.iter().map(|cell| format!("{},{},0\n", cell.col() + 1, cell.row() + 1)));
    text += &format!("{black}\n{white}\n-1\n");
    // Seat 1 moves first after the opening.
    let opening = game.record.opening_plies;
    let seat = |outcome: Outcome| outcome.winner().map_or(0, |winner| 1 + (winner.index() + opening) % 2);
    let seat = game.outcome().map_or("*".to_owned(), |outcome| seat(outcome).to_string());
    text + &format!("{seat},{OWN_LEAGUE}opening_plies={opening} k={} rule={}\n", rules.k(), rules.rule())
}
