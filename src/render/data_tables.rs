//! The small tables of a run folder, and their forms as CSV and JSON.

use serde_json::Value;

use crate::arena::folder::files;
use crate::arena::standings::{Matchup, Standing, Standings, TestResult, Wdl};
use crate::arena::stats::Elo;
use crate::game::{Reason, Rules};
use crate::records::guard;

/// Every table that the results have something for.
pub(crate) fn tables(standings: &Standings) -> Vec<DataTable> {
    let timed =
        standings.boards.iter().flat_map(|board| &board.ranking).any(|standing| standing.timing().moves > 0);
    let always = [win_rates(standings), boards(standings), ratings(standings)];
    always
        .into_iter()
        .chain((timed || standings.games() == 0).then(|| timing(standings)))
        .chain(standings.test.as_ref().map(sprt))
        .collect()
}

/// A table with the rows that `rows` gives for each agent on each board.
fn by_agent(
    mut table: DataTable,
    standings: &Standings,
    rows: impl Fn(&Standing) -> Vec<Vec<Field>>,
) -> DataTable {
    for board in &standings.boards {
        board.ranking.iter().flat_map(&rows).for_each(|row| table.push(board.rules, row));
    }
    table
}

fn counts(wdl: Option<Wdl>) -> [Field; 3] {
    [wdl.map(|r| r.wins), wdl.map(|r| r.draws), wdl.map(|r| r.losses)].map(Field::from)
}

pub(crate) const WIN_RATE_COLUMNS: &str = "agent,opponent,games,wins,draws,losses,win_rate,score,score_low,score_high,\
                                wins_as_black,draws_as_black,losses_as_black,distinct_games,mean_plies";
pub(crate) const RATING_COLUMNS: &str =
    "agent,games,score,elo,elo_low,elo_high,note,forbidden,illegal,timeout,crash";

fn win_rates(standings: &Standings) -> DataTable {
    by_agent(DataTable::new(files::WIN_RATES, WIN_RATE_COLUMNS), standings, |standing| {
        standing.matchups.iter().map(|matchup| win_rate_row(&standing.name, matchup)).collect()
    })
}

pub(crate) fn win_rate_row(agent: &str, matchup: &Matchup) -> Vec<Field> {
    let tally = &matchup.tally;
    let wdl = matchup.wdl(agent);
    let interval = matchup.estimate(agent).interval;
    let games = wdl.games() as f64;
    let mut row = vec![agent.into(), matchup.opponent(agent).into(), wdl.games().into()];
    row.extend(counts(Some(wdl)));
    row.extend([wdl.wins as f64 / games, wdl.score(), interval.low, interval.high].map(Field::rate));
    row.extend(counts(tally.as_black(matchup.seat(agent))));
    row.extend([
        tally.distinct_games().into(),
        tally.plies().map(|plies| Field::measure(plies as f64 / games)).into(),
    ]);
    row
}

fn boards(standings: &Standings) -> DataTable {
    let mut table =
        DataTable::new(files::BOARDS, "games,black_wins,white_wins,draws,mean_plies,cyclic_share");
    for board in &standings.boards {
        let [black, _, white] = counts(board.black());
        table.push(
            board.rules,
            [
                board.games().into(),
                black,
                white,
                board.draws().into(),
                board.mean_plies().map(Field::measure).into(),
                board.payoffs().map(|payoffs| Field::rate(payoffs.cyclic_share())).into(),
            ],
        );
    }
    table
}

fn ratings(standings: &Standings) -> DataTable {
    let mut table =
        DataTable::new(files::RATINGS, RATING_COLUMNS).with_columns(["nash_weight", "answers", "refused"]);
    for board in &standings.boards {
        let weights = board.payoffs().map(|payoffs| payoffs.nash_weights());
        for (rank, standing) in board.ranking.iter().enumerate() {
            let losses = |fault| standing.has_reasons().then(|| standing.losses(fault));
            let mut row =
                rating_row(&standing.name, standing.wdl(), standing.rating.elo, &standing.note, losses);
            row.push(weights.as_ref().map(|weights| Field::measure(weights[rank])).into());
            row.extend(answer_fields(standing.answers()));
            table.push(board.rules, row);
        }
    }
    table
}

/// The columns `answers` and `refused`.
pub(crate) fn answer_fields(counts: Option<[u64; 2]>) -> [Field; 2] {
    [0, 1].map(|column| counts.map(|counts| counts[column]).into())
}

pub(crate) fn rating_row(
    agent: &str,
    wdl: Wdl,
    elo: Elo,
    note: &str,
    losses: impl Fn(Reason) -> Option<u64>,
) -> Vec<Field> {
    let mut row = vec![agent.into(), wdl.games().into(), Field::rate(wdl.score())];
    row.extend([Some(elo.estimate), elo.low, elo.high].map(|elo| elo.map(Field::measure).into()));
    row.push(note.into());
    row.extend(Reason::ALL.into_iter().filter(|reason| reason.is_fault()).map(|fault| losses(fault).into()));
    row
}

fn timing(standings: &Standings) -> DataTable {
    by_agent(
        DataTable::new(files::TIMING, "agent,moves,mean_move_us,max_move_us,timed_moves"),
        standings,
        |standing| {
            let timing = standing.timing();
            let mean = standing.seconds_per_move();
            let micros = [mean.map(|seconds| seconds * 1e6), mean.map(|_| timing.slowest_nanos as f64 / 1e3)];
            let [mean, slowest] = micros.map(|micros| micros.map(Field::measure).into());
            vec![vec![
                standing.name.as_str().into(),
                standing.moves().into(),
                mean,
                slowest,
                timing.moves.into(),
            ]]
        },
    )
}

fn sprt(test: &TestResult) -> DataTable {
    let columns = "agent,opponent,model,elo0,elo1,alpha,beta,ll,ld,even,wd,ww,llr,lower,upper,verdict";
    let mut table = DataTable::new(files::SPRT, columns);
    let sprt = &test.sprt;
    let mut row = vec![test.agent.as_str().into(), test.opponent.as_str().into(), sprt.model.name().into()];
    row.extend([sprt.elo[0], sprt.elo[1], sprt.alpha, sprt.beta].map(|number| Field::Real(number, 9)));
    row.extend(test.pairs.map(Field::from));
    row.extend([test.llr(), sprt.thresholds()[0], sprt.thresholds()[1]].map(Field::rate));
    row.push(test.verdict_name().into());
    table.push(Some(test.board), row);
    table
}

/// One cell of a table.
#[derive(Clone, Debug)]
pub(crate) enum Field {
    /// Undefined or unknown.
    Empty,
    Flag(bool),
    Whole(u64),
    /// A number, written with at most this many decimals.
    Real(f64, usize),
    Text(String),
}

impl Field {
    pub fn rate(value: f64) -> Self {
        Self::Real(value, 6)
    }

    /// Elo, plies, microseconds and the like.
    pub fn measure(value: f64) -> Self {
        Self::Real(value, 4)
    }

    fn to_csv(&self) -> String {
        match self {
            Self::Flag(flag) => flag.to_string(),
            Self::Whole(number) => number.to_string(),
            Self::Real(number, decimals) if number.is_finite() => {
                let digits = format!("{number:.decimals$}");
                // One decimal stays, so that readers take the column for real numbers.
                let kept = digits.trim_end_matches('0').len().max(digits.len() + 1 - decimals);
                if &digits[..kept] == "-0.0" { "0.0".to_owned() } else { digits[..kept].to_owned() }
            }
            Self::Text(text) => guard(text).into_owned(),
            Self::Empty | Self::Real(..) => String::new(),
        }
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Text(text) => text.as_str().into(),
            _ => self.to_csv().parse().unwrap_or(Value::Null),
        }
    }
}

impl From<u64> for Field {
    fn from(number: u64) -> Self {
        Self::Whole(number)
    }
}

impl From<&str> for Field {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A table whose first columns are the board's.
#[derive(Clone, Debug)]
pub(crate) struct DataTable {
    pub file: &'static str,
    columns: Vec<&'static str>,
    rows: Vec<Vec<Field>>,
}

impl DataTable {
    /// `columns` are those after the board's, with commas between them.
    pub fn new(file: &'static str, columns: &'static str) -> Self {
        Self {
            file,
            columns: ["rows", "cols", "k", "rule"].into_iter().chain(columns.split(',')).collect(),
            rows: Vec::new(),
        }
    }

    pub(crate) fn with_columns<const N: usize>(mut self, more: [&'static str; N]) -> Self {
        self.columns.extend(more);
        self
    }

    pub fn push(&mut self, board: Option<Rules>, fields: impl IntoIterator<Item = Field>) {
        let numbers =
            [Rules::rows, Rules::cols, Rules::k].map(|of| board.map(|rules| of(rules) as u64).into());
        let rule = board.map(|rules| rules.rule().name()).into();
        let row: Vec<Field> = numbers.into_iter().chain([rule]).chain(fields).collect();
        debug_assert_eq!(row.len(), self.columns.len());
        self.rows.push(row);
    }

    pub fn stem(&self) -> &'static str {
        self.file.trim_end_matches(".csv")
    }

    pub fn to_csv(&self) -> Vec<u8> {
        [format!("{}\n", self.columns.join(",")).into_bytes(), self.rows_to_csv()].concat()
    }

    /// Without the header.
    pub fn rows_to_csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in &self.rows {
            writer.write_record(row.iter().map(Field::to_csv)).expect("memory takes any write");
        }
        writer.into_inner().expect("memory takes any write")
    }

    /// A list of objects, one for each row.
    pub fn to_json(&self) -> Value {
        let object = |row: &Vec<Field>| {
            self.columns.iter().zip(row).map(|(&name, field)| (name, field.to_json())).collect()
        };
        self.rows.iter().map::<Value, _>(object).collect()
    }
}

/// A JSON `object`, with each table under its name.
pub(crate) fn with_tables(mut object: Value, tables: &[DataTable]) -> Value {
    tables.iter().for_each(|table| object[table.stem()] = table.to_json());
    object
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn numbers_are_short_and_never_nan() {
        for (number, text) in
            [(0.5, "0.5"), (1.0, "1.0"), (100.0, "100.0"), (-1e-9, "0.0"), (2.0 / 3.0, "0.666667")]
        {
            assert_eq!(Field::rate(number).to_csv(), text);
        }
        for number in [f64::NAN, f64::INFINITY] {
            assert_eq!(
                (Field::rate(number).to_csv(), Field::rate(number).to_json()),
                (String::new(), Value::Null)
            );
        }
    }
}
