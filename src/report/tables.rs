//! The small tables of a run folder.

use super::analysis::Analysis;
use super::standing::Standing;
use super::table::{Field, Table};
use crate::board::Reason;
use crate::store::files;
use crate::tournament::{Record, TestResult};

/// Every table that the results have something for.
pub(crate) fn tables(analysis: &Analysis<'_>) -> Vec<Table> {
    let timed =
        analysis.boards.iter().flat_map(|board| &board.standings).any(|standing| standing.timing().moves > 0);
    let always = [win_rates(analysis), boards(analysis), ratings(analysis)];
    always
        .into_iter()
        .chain((timed || analysis.games() == 0).then(|| timing(analysis)))
        .chain(analysis.test.map(sprt))
        .collect()
}

/// A table with the rows that `rows` gives for each agent on each board.
fn by_agent(
    mut table: Table,
    analysis: &Analysis<'_>,
    rows: impl Fn(&Standing<'_>) -> Vec<Vec<Field>>,
) -> Table {
    for board in &analysis.boards {
        board.standings.iter().flat_map(&rows).for_each(|row| table.push(board.rules, row));
    }
    table
}

fn counts(record: Option<Record>) -> [Field; 3] {
    [record.map(|r| r.wins), record.map(|r| r.draws), record.map(|r| r.losses)].map(Field::from)
}

fn win_rates(analysis: &Analysis<'_>) -> Table {
    let columns = "agent,opponent,games,wins,draws,losses,win_rate,score,score_low,score_high,\
                   wins_as_black,draws_as_black,losses_as_black,distinct_games,mean_plies";
    by_agent(Table::new(files::WIN_RATES, columns), analysis, |standing| {
        let rows = standing.matchups.iter().map(|matchup| {
            let (record, tally, interval) = (matchup.record(), matchup.tally(), matchup.estimate.interval);
            let games = record.games() as f64;
            let mut row = vec![matchup.agent().into(), matchup.opponent().into(), record.games().into()];
            row.extend(counts(Some(record)));
            row.extend(
                [record.wins as f64 / games, record.score(), interval.low, interval.high].map(Field::rate),
            );
            row.extend(counts(tally.as_black(matchup.seat)));
            row.extend([
                tally.distinct_games().into(),
                tally.plies().map(|plies| Field::measure(plies as f64 / games)).into(),
            ]);
            row
        });
        rows.collect()
    })
}

fn boards(analysis: &Analysis<'_>) -> Table {
    let mut table = Table::new(files::BOARDS, "games,black_wins,white_wins,draws,mean_plies");
    for board in &analysis.boards {
        let [black, _, white] = counts(board.black());
        let draws: u64 = board.contests.iter().map(|contest| contest.tally.record().draws).sum();
        table.push(
            board.rules,
            [board.games().into(), black, white, draws.into(), board.mean_plies().map(Field::measure).into()],
        );
    }
    table
}

fn ratings(analysis: &Analysis<'_>) -> Table {
    let columns = "agent,games,score,elo,elo_low,elo_high,note,forbidden,illegal,timeout,crash";
    by_agent(Table::new(files::RATINGS, columns), analysis, |standing| {
        let (record, rating) = (standing.record(), &standing.rating);
        let mut row = vec![standing.name.into(), record.games().into(), Field::rate(record.score())];
        row.extend([Some(rating.elo), rating.low, rating.high].map(|elo| elo.map(Field::measure).into()));
        row.push(standing.note.as_str().into());
        row.extend(
            Reason::ALL
                .into_iter()
                .filter(|reason| reason.is_fault())
                .map(|fault| standing.has_reasons().then(|| standing.losses(fault)).into()),
        );
        vec![row]
    })
}

fn timing(analysis: &Analysis<'_>) -> Table {
    by_agent(
        Table::new(files::TIMING, "agent,moves,mean_move_us,max_move_us,timed_moves"),
        analysis,
        |standing| {
            let (timing, mean) = (standing.timing(), standing.seconds_per_move());
            let micros = [mean.map(|seconds| seconds * 1e6), mean.map(|_| timing.slowest_nanos as f64 / 1e3)];
            let [mean, slowest] = micros.map(|micros| micros.map(Field::measure).into());
            vec![vec![standing.name.into(), standing.moves().into(), mean, slowest, timing.moves.into()]]
        },
    )
}

fn sprt(test: &TestResult) -> Table {
    let columns = "agent,opponent,model,elo0,elo1,alpha,beta,ll,ld,even,wd,ww,llr,lower,upper,verdict";
    let (mut table, sprt) = (Table::new(files::SPRT, columns), &test.sprt);
    let mut row = vec![test.agent.as_str().into(), test.opponent.as_str().into(), sprt.model.name().into()];
    row.extend([sprt.elo[0], sprt.elo[1], sprt.alpha, sprt.beta].map(|number| Field::Real(number, 9)));
    row.extend(test.pairs.map(Field::from));
    row.extend([test.llr(), sprt.thresholds()[0], sprt.thresholds()[1]].map(Field::rate));
    row.push(test.verdict_name().into());
    table.push(Some(test.board), row);
    table
}
