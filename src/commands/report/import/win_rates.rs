//! Tallies a win-rate table or lines of scores, which may give each pairing from one side or from both.

use std::collections::HashMap;
use std::path::Path;

use super::MatchupList;
use crate::arena::experiment::MAX_GAMES;
use crate::arena::standings::{FEW_DISTINCT, Matchup, Wdl};
use crate::arena::stats::Interval;
use crate::error::{Error, Result};
use crate::records::text::TextFile;
use crate::records::{
    Column, CsvReader, MAX_SCORE_LINES_MB, PartialRules, WIN_RATE_COLUMNS, fraction, read_score_lines,
};
use crate::units::{counted, grouped};

/// What spreadsheets and people call a row that sums up others.
const TOTALS: [&str; 9] = ["total", "totals", "subtotal", "sum", "all", "overall", "average", "mean", "σ"];

/// What the rows from one seat's side add up to.
#[derive(Clone, Copy, Default)]
struct OneSide {
    rows: usize,
    record: Wdl,
    as_black: Option<Wdl>,
    distinct: Option<u64>,
    interval: Option<Interval>,
}

/// The rows read so far.
#[derive(Default)]
struct WinRateRows {
    matchups: MatchupList,
    sides: Vec<[OneSide; 2]>,
    /// The lines of those left out as totals.
    totals: Vec<u64>,
}

/// Whether a name is such as `Total`, `Grand total:` or `All opponents`.
fn is_total(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    match (words.next(), words.next_back()) {
        (Some(only), None) => TOTALS.contains(&only),
        (Some("total"), _) | (_, Some("total" | "totals")) => true,
        (first, last) => {
            first == Some("all") && matches!(last, Some("opponents" | "agents" | "players" | "games"))
        }
    }
}

/// An agent, and an opponent whose row adds up two or more others: a total under a name that [`is_total`] lacks.
fn unnamed_total(matchups: &[Matchup]) -> Option<[&str; 2]> {
    let rows =
        || matchups.iter().flat_map(|matchup| matchup.agents.iter().map(move |agent| (matchup, agent)));
    let mut sums = HashMap::<_, (usize, Wdl)>::new();
    for (matchup, agent) in rows() {
        let (count, sum) = sums.entry((matchup.board, agent)).or_default();
        *count += 1;
        *sum += matchup.wdl(agent);
    }
    rows().find_map(|(matchup, agent)| {
        let (count, sum) = sums[&(matchup.board, agent)];
        let own = matchup.wdl(agent);
        (count > 2 && own + own == sum).then(|| [agent.as_str(), matchup.opponent(agent)])
    })
}

impl WinRateRows {
    /// Whether a row is the diagonal of a cross-table, or a total.
    fn leaves_out(&mut self, names: &[String; 2], line: u64) -> bool {
        let is_total = names.iter().any(|name| is_total(name));
        self.totals.extend(is_total.then_some(line));
        is_total || names[0] == names[1]
    }

    fn add(&mut self, board: PartialRules, names: [String; 2], row: OneSide) -> Result<()> {
        let (index, seat) = self.matchups.find(board, names)?;
        self.sides.resize(self.matchups.all.len(), Default::default());
        match std::mem::replace(&mut self.sides[index][seat], row).rows {
            0 => Ok(()),
            _ => Err(Error::input(
                "an earlier row has the same agent and opponent: add them up in one row, or tell their boards \
                 apart with columns named size, k and rule",
            )),
        }
    }

    fn finish(mut self, path: &Path, notes: &mut Vec<String>) -> Result<Vec<Matchup>> {
        notes.extend(self.totals.first().map(|line| {
            let path = path.display();
            let rows = counted(self.totals.len() as u64, "row");
            format!(
                "{path}, line {line}: left out {rows} of totals; if that is an agent, give it another name"
            )
        }));
        for (matchup, sides) in self.matchups.all.iter_mut().zip(self.sides) {
            fill(matchup, sides).map_err(|error| error.at(path.display()))?;
        }
        self.matchups.all.retain(|matchup| matchup.tally.wdl().games() > 0);
        notes.extend(unnamed_total(&self.matchups.all).map(|[agent, opponent]| {
            format!(
                "in {}, the row of {agent} against {opponent} is the sum of {agent}'s others: if it is a total, \
                 remove it",
                path.display()
            )
        }));
        Ok(self.matchups.all)
    }
}

pub(super) fn read_lines(
    file: TextFile,
    flags: PartialRules,
    notes: &mut Vec<String>,
) -> Result<Vec<Matchup>> {
    let path = file.path.clone();
    let mut rows = WinRateRows::default();
    let in_file = |error: Error| error.at(path.display());
    for score in read_score_lines(&file.into_text(MAX_SCORE_LINES_MB)?).map_err(in_file)? {
        let record = Wdl { wins: score.wins[0], draws: 0, losses: score.wins[1] };
        if !rows.leaves_out(&score.names, score.line) {
            let row = OneSide { rows: 1, record, ..OneSide::default() };
            rows.add(flags, score.names, row).map_err(|error| in_file(error.on_line(score.line)))?;
        }
    }
    rows.finish(&path, notes)
}

pub(super) fn read(
    mut sheet: CsvReader,
    path: &Path,
    flags: PartialRules,
    notes: &mut Vec<String>,
) -> Result<Vec<Matchup>> {
    let [agent, opponent, wins, losses] = sheet.columns(WIN_RATE_COLUMNS)?;
    let [draws, games, distinct] = sheet.columns(["draws", "games", "distinct_games"])?;
    let board = sheet.board_columns()?;
    let black = sheet.columns(["wins_as_black", "draws_as_black", "losses_as_black"])?;
    let scores = sheet.columns(["score", "score_low", "score_high"])?;
    let mut doubt = None;
    if draws.or(games).is_none() {
        notes.push(format!(
            "{} has no column draws, so none are counted: add one if there were any",
            path.display()
        ));
    }
    let mut rows = WinRateRows::default();
    while sheet.advance()? {
        let names = [sheet.name(agent)?, sheet.name(opponent)?];
        // A run writes no totals, so in its rows any name is an agent's.
        let is_from_run = !sheet.bytes(distinct).is_empty() && !sheet.bytes(scores[1]).is_empty();
        if (!is_from_run || names[0] == names[1]) && rows.leaves_out(&names, sheet.line()) {
            continue;
        }
        let record = counts(&sheet, [wins, draws, losses])?
            .ok_or_else(|| sheet.error("wins, draws and losses each need a number: write 0 for none"))?;
        if draws.is_none() && sheet.count(games)?.is_some_and(|games| games != record.games()) {
            return Err(sheet.error("games is not wins plus losses: add a column draws"));
        }
        if sheet.heading(draws) == "t" && record.draws > 0 && record.draws >= record.wins + record.losses {
            return Err(sheet.error("t could be the ties or the total: rename it to draws or to games"));
        }
        let as_black = counts(&sheet, black)?.filter(|_| black[1].is_some() || record.draws == 0);
        if as_black.is_some_and(|part| minus(record, part).is_none()) {
            return Err(sheet.error("the games as black are more than all the games: mend the row"));
        }
        let interval = interval(&sheet, scores, record).unwrap_or_else(|error| {
            doubt.get_or_insert(error.to_string());
            None
        });
        let row = OneSide { rows: 1, record, as_black, distinct: sheet.count(distinct)?, interval };
        rows.add(sheet.board(board)?.or(flags), names, row).map_err(|error| sheet.error(error))?;
    }
    notes.extend(doubt);
    rows.finish(path, notes)
}

/// The counts of the current row, if it has them all. A table with no column of draws has none.
fn counts(sheet: &CsvReader, [wins, draws, losses]: [Option<Column>; 3]) -> Result<Option<Wdl>> {
    let drawn = if draws.is_some() { sheet.count(draws)? } else { Some(0) };
    Ok(match (sheet.count(wins)?, drawn, sheet.count(losses)?) {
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
    let side = sides[seat];
    let tally = &mut matchup.tally;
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
