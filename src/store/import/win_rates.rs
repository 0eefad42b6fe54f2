//! Tallies a win-rate table, which may give each pairing from one side or from both.

use std::path::Path;

use super::MatchupList;
use crate::error::{Error, Result};
use crate::experiment::MAX_GAMES;
use crate::formats::{Column, CsvReader, fraction};
use crate::standings::{FEW_DISTINCT, Matchup, Wdl};
use crate::stats::Interval;
use crate::units::grouped;

pub(super) const COLUMNS: [&str; 5] = ["agent", "opponent", "wins", "draws", "losses"];

/// What the rows from one seat's side add up to.
#[derive(Clone, Copy, Default)]
struct OneSide {
    rows: usize,
    record: Wdl,
    as_black: Option<Wdl>,
    distinct: Option<u64>,
    interval: Option<Interval>,
}

pub(super) fn read(mut sheet: CsvReader, path: &Path, notes: &mut Vec<String>) -> Result<Vec<Matchup>> {
    let [agent, opponent, wins, draws, losses] = sheet.columns(COLUMNS)?;
    let (board, distinct) = (sheet.board_columns()?, sheet.column("distinct_games")?);
    let black = sheet.columns(["wins_as_black", "draws_as_black", "losses_as_black"])?;
    let (scores, mut doubt) = (sheet.columns(["score", "score_low", "score_high"])?, None);
    let (mut matchups, mut sides) = (MatchupList::default(), Vec::<[OneSide; 2]>::new());
    while sheet.advance()? {
        let names = [sheet.name(agent)?, sheet.name(opponent)?];
        let total = record(&sheet, [wins, draws, losses]);
        if names[0] == names[1] {
            // The diagonal of a cross-table.
            continue;
        }
        let total = total?
            .ok_or_else(|| sheet.error("wins, draws and losses each need a number: write 0 for none"))?;
        let as_black = record(&sheet, black)?;
        if as_black.is_some_and(|part| minus(total, part).is_none()) {
            return Err(sheet.error("the games as black are more than all the games: mend the row"));
        }
        let (index, seat) = matchups.find(&sheet, sheet.board(board)?, names)?;
        sides.resize(matchups.all.len(), Default::default());
        let side = &mut sides[index][seat];
        if side.rows > 0 {
            let remedy =
                "add them up in one row, or tell their boards apart with columns named size, k and rule";
            return Err(sheet.error(format!("an earlier row has the same agent and opponent: {remedy}")));
        }
        let interval = interval(&sheet, scores, total).unwrap_or_else(|error| {
            doubt.get_or_insert(error.to_string());
            None
        });
        *side = OneSide { rows: 1, record: total, as_black, distinct: sheet.count(distinct)?, interval };
    }
    notes.extend(doubt);
    for (matchup, sides) in matchups.all.iter_mut().zip(sides) {
        fill(matchup, sides).map_err(|error| error.at(path.display()))?;
    }
    matchups.all.retain(|matchup| matchup.tally.wdl().games() > 0);
    Ok(matchups.all)
}

fn record(sheet: &CsvReader, [wins, draws, losses]: [Option<Column>; 3]) -> Result<Option<Wdl>> {
    Ok(match (sheet.count(wins)?, sheet.count(draws)?, sheet.count(losses)?) {
        (Some(wins), Some(draws), Some(losses)) if wins + draws + losses > MAX_GAMES => {
            return Err(sheet.error(format!("there are over {} games: check the row", grouped(MAX_GAMES))));
        }
        (Some(wins), Some(draws), Some(losses)) => Some(Wdl { wins, draws, losses }),
        _ => None,
    })
}

/// The interval of the score that a row states, if it states one.
fn interval(sheet: &CsvReader, scores: [Option<Column>; 3], total: Wdl) -> Result<Option<Interval>> {
    /// What a table rounded to whole percents may hide.
    const ROUNDING: f64 = 0.005_001;
    let [score, low, high] = scores.map(|column| sheet.text(column));
    if low.is_empty() && high.is_empty() || total.games() == 0 {
        return Ok(None);
    }
    // If the counts were edited, the stated score no longer matches or the interval is too narrow.
    let is_current = fraction(score).is_none_or(|score| (score - total.score()).abs() <= ROUNDING);
    let narrowest = 1.5 / total.games() as f64;
    match (fraction(low), fraction(high)) {
        (Some(low), Some(high))
            if is_current && high - low >= narrowest && (low..=high).contains(&total.score()) =>
        {
            Ok(Some(Interval { low, high }))
        }
        _ => Err(sheet.error(
            "score, score_low and score_high do not fit the counts, so in such rows each game \
             counts as independent: mend or remove them",
        )),
    }
}

fn minus(all: Wdl, part: Wdl) -> Option<Wdl> {
    Some(Wdl {
        wins: all.wins.checked_sub(part.wins)?,
        draws: all.draws.checked_sub(part.draws)?,
        losses: all.losses.checked_sub(part.losses)?,
    })
}

fn fill(matchup: &mut Matchup, sides: [OneSide; 2]) -> Result<()> {
    if sides[0].rows == sides[1].rows && sides[0].record != sides[1].record.reversed() {
        let [first, second] = &matchup.agents;
        return Err(Error::input(format!(
            "the rows of {first} against {second} and of {second} against {first} do not mirror each other: \
             if they are different games, add them up in one row"
        )));
    }
    let seat = usize::from(sides[0].rows == 0);
    let (side, tally) = (sides[seat], &mut matchup.tally);
    tally.unpaired = side.record.for_seat(seat);
    matchup.stated = side.interval.map(|interval| if seat == 0 { interval } else { interval.reversed() });
    match side.as_black.and_then(|black| Some([black, minus(side.record, black)?])) {
        Some([black, white]) => {
            (tally.by_colour[seat], tally.by_colour[1 - seat]) = (black.for_seat(seat), white.for_seat(seat))
        }
        None => tally.colourless = tally.unpaired,
    }
    // Only a small count matters to the interval, and stand-in fingerprints carry it.
    (0..side.distinct.filter(|&count| count < FEW_DISTINCT as u64).unwrap_or(0))
        .for_each(|game| tally.distinct.insert(game));
    Ok(())
}
