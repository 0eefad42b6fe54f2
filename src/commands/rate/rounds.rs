//! Playing `rate`'s rounds of matches, in which no game may be lost by a crash or on time.

use std::path::Path;

use super::scale::{Rung, Scale};
use crate::arena::experiment::Experiment;
use crate::arena::folder::{Folder, files};
use crate::arena::runner::{FEWEST_CHANGES, Replay, Replayer, Sink};
use crate::arena::standings::Tally;
use crate::commands::Monitor;
use crate::error::{Error, Result};
use crate::game::{Reason, Rules};
use crate::records::TranscriptLine;

/// How many of its first moves an agent is asked for again at the end.
const CHECKED_MOVES: usize = 24;

/// What is kept of some rounds. The default keeps nothing.
#[derive(Default)]
pub(super) struct Records<'a> {
    /// Rows of `games.csv`, if they are wanted.
    rows: Option<Vec<u8>>,
    /// How many of those bytes are the first round's.
    first_round: usize,
    first_round_games: u64,
    /// The lines of `transcripts.jsonl`, each after the index of its game among all the rounds'.
    answers: Vec<(u64, TranscriptLine)>,
    /// Where engines' transcripts go, and what tells their names from those of other rounds.
    logs: Option<(&'a Path, String)>,
    logs_every_game: bool,
    /// Those of the rounds that are over.
    games: u64,
    has_timed_out: bool,
}

/// What some rounds add to the folder's `games.csv` and `transcripts.jsonl`.
pub(super) struct Games {
    pub rows: Vec<u8>,
    pub transcripts: String,
}

impl<'a> Records<'a> {
    pub fn new(folder: &'a Path, label: String, keeps_games: bool, logs_every_game: bool) -> Self {
        Self {
            rows: keeps_games.then(Vec::new),
            logs: Some((folder, label)),
            logs_every_game,
            ..Self::default()
        }
    }

    /// The games, numbered through all the rounds. The first round goes last: most of its games are one-sided, and
    /// `review --games` takes the first few.
    pub fn into_games(self) -> Games {
        let mut rows = self.rows.unwrap_or_default();
        rows.rotate_left(self.first_round);
        let renumbered = rows.split_inclusive(|&byte| byte == b'\n').zip(1u64..).map(|(row, game)| {
            // The board's four columns come first, and none of them is ever quoted.
            let mut fields = Vec::from_iter(row.splitn(6, |&byte| byte == b','));
            let game = game.to_string();
            fields[4] = game.as_bytes();
            fields.join(&b',')
        });
        let transcripts = self.answers.into_iter().map(|(index, mut line)| {
            line.game = (index + self.games - self.first_round_games) % self.games + 1;
            line.to_text()
        });
        Games { rows: renumbered.flatten().collect(), transcripts: transcripts.collect() }
    }
}

impl Sink for Records<'_> {
    fn wants_rows(&self) -> bool {
        self.rows.is_some()
    }

    fn rows(&mut self, rows: &[u8]) -> Result<()> {
        self.rows.iter_mut().for_each(|kept| kept.extend(rows));
        Ok(())
    }

    fn answers(&mut self, index: u64, lines: Vec<TranscriptLine>) -> Result<()> {
        self.answers.extend(lines.into_iter().map(|line| (self.games + index, line)));
        Ok(())
    }

    fn wants_all_transcripts(&self) -> bool {
        self.logs_every_game
    }

    fn transcript(&mut self, name: &str, text: &str) -> Result<()> {
        let Some((folder, label)) = &self.logs else { return Ok(()) };
        let name = format!("{name}-{label}-after-{}.log", self.games);
        Folder::wait_for(folder)?.write_in(files::LOGS, &name, text.as_bytes())
    }

    fn forfeit(&mut self, loser: &str, reason: Reason, why: &str) -> Result<()> {
        self.has_timed_out = reason == Reason::Timeout;
        let (what, remedy) = match reason {
            Reason::Crash => ("crashed", "mend it, or have it try a failed call again"),
            Reason::Timeout => ("ran out of time again", "give it more time, or a larger ⟨time_margin⟩"),
            _ => return Ok(()),
        };
        Err(Error::failure(format!(
            "{loser} {what}, and no rating may rest on forfeits: {remedy}. The cause: {why}"
        )))
    }
}

/// Plays a `round`, which the progress calls `what`, and gives the tally of each of its matches.
pub(super) fn play(
    round: &Experiment,
    threads: usize,
    records: &mut Records<'_>,
    what: &str,
    monitor: Monitor<'_>,
) -> Result<Vec<Tally>> {
    let kept = records.rows.as_ref().map_or(0, Vec::len);
    let mut played = play_once(round, threads, records, what, monitor);
    // A single loss on time may be the machine's doing.
    if std::mem::take(&mut records.has_timed_out) {
        records.rows.iter_mut().for_each(|rows| rows.truncate(kept));
        records.answers.retain(|&(index, _)| index < records.games);
        played = play_once(round, threads, records, what, monitor);
    }
    if records.games == 0 {
        records.first_round = records.rows.as_ref().map_or(0, Vec::len);
        records.first_round_games = round.span().end;
    }
    records.games += round.span().end;
    played
}

fn play_once(
    round: &Experiment,
    threads: usize,
    records: &mut Records<'_>,
    what: &str,
    monitor: Monitor<'_>,
) -> Result<Vec<Tally>> {
    let played = records.games;
    let interrupted =
        || Error::failure("interrupted: the ratings that were finished are kept, and so is the scale");
    monitor.play_round(round, threads, records, played, what).ok_or_else(interrupted)?
}

/// Works out the next rungs of a scale, unless it is complete.
pub fn extend(scale: &mut Scale, rules: Rules, threads: usize, monitor: Monitor<'_>) -> Result<()> {
    let Some(trial) = scale.trial(rules) else { return Ok(()) };
    let entrants = trial.rungs.iter().map(Rung::entrant).collect::<Result<Vec<_>>>()?;
    let what = format!("working out the scale up to {}", entrants[entrants.len() - 1].name);
    let board = Scale::board(rules, trial.seed)?;
    let round = Experiment::of_matches(board, entrants, &trial.matches, trial.games, trial.seed);
    let tallies = play(&round, threads, &mut Records::default(), &what, monitor)?;
    scale.record(trial, tallies.iter().map(Tally::wdl));
    Ok(())
}

/// Refuses to rate an agent that no longer plays as it did in its first `round`.
pub(super) fn check_is_unchanged(round: &Experiment, tallies: &[Tally], monitor: Monitor<'_>) -> Result<()> {
    let agent = &round.entrants[0];
    if !agent.is_engine() && !agent.is_in_memory() {
        return Ok(());
    }
    let halt = monitor.front.halt();
    let replayer = Replayer { experiment: round, tallies, entrant: 0, halt: &halt };
    match replayer.compare(CHECKED_MOVES, &mut || monitor.front.poll())? {
        // A network may round a near tie another way in a batch of another size.
        Replay::Different { changed, asked } if changed >= FEWEST_CHANGES => Err(Error::failure(format!(
            "{} changed while it was being rated, as it now plays {changed} of its first {asked} moves differently, \
                 so no rating is kept: rate a copy that stays as it is",
            agent.name
        ))),
        _ => Ok(()),
    }
}
