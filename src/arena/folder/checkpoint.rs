//! `checkpoint.json`: how far a run has come. Its types are apart from those in memory, which may then change freely.
//!
//! Every release must read what an earlier one stored, so a field here is never renamed, and a new one has a default.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::checksum::Checksum;
use super::files::{AtomicFile, CHECKPOINT};
use super::locked::Folder;
use super::roster::Roster;
use crate::arena::referee::Timing;
use crate::arena::runner::{Chunk, GameDetails, Ledger};
use crate::arena::standings::{GameSummary, SampleGame, SampleGames, Tally, TestState, Wdl};
use crate::arena::stats::{Distinct, Verdict};
use crate::error::{Error, Result};
use crate::game::{Outcome, Reason};
use crate::records::Exchange;

/// Games that wait for an earlier one are stored only if they took this long, and are otherwise played again.
const WORTH_STORING: Duration = Duration::from_micros(20);

pub(crate) struct Checkpoint {
    /// The experiment's digest, since the ledger knows its pairings only by their places.
    pub experiment: u64,
    /// The part of `games.csv` that holds the games that the ledger has counted.
    pub games: Checksum,
    pub ledger: Ledger,
    /// The agents as they were when each was first played with.
    pub roster: Roster,
}

impl Checkpoint {
    pub fn save(
        folder: &Folder,
        experiment: u64,
        games: Checksum,
        ledger: &Ledger,
        roster: &Roster,
    ) -> Result<()> {
        let ahead =
            ledger.ahead.values().filter(|chunk| chunk.took >= WORTH_STORING * chunk.games.len() as u32);
        let ledger = StoredLedger {
            next: ledger.next,
            tallies: OneByOne(&ledger.tallies),
            ahead: ahead.map(|chunk| (chunk.start, chunk.into())).collect(),
            test: StoredTest {
                verdict: ledger.test.verdict,
                llr: ledger.test.llr,
                path: ledger.test.path.clone(),
            },
        };
        let Roster { files: engine_files, identities, forced } = roster.clone();
        let stored = Stored { experiment, games, ledger, engine_files, identities, forced };
        let mut new_file = AtomicFile::create(&folder.file(CHECKPOINT)?)?;
        new_file.write_with(|file| Ok(serde_json::to_writer(file, &stored)?))?;
        // With a `games.csv` a lost checkpoint can be rebuilt, and syncing would wait for all of it.
        new_file.finish(games.bytes == 0)
    }

    /// `None` if the run has not saved one yet.
    pub fn load(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(CHECKPOINT);
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.map_err(|error| Error::reading(&path, &error))?,
        };
        let stored = serde_json::from_reader(BufReader::new(file)).map_err(|error| error.to_string());
        stored.and_then(Self::read).map(Some).map_err(|cause| {
            let remedy = "delete it, and `kinarow resume` will play the games again";
            Error::input(format!("{} is damaged ({cause}): {remedy}", path.display()))
        })
    }

    fn read(stored: Stored<Vec<StoredTally>>) -> Result<Self, String> {
        let Stored { experiment, games, ledger, engine_files: files, identities, forced } = stored;
        let StoredTest { verdict, llr, path } = ledger.test;
        let ahead = ledger.ahead.into_iter().map(|(start, chunk)| Ok((start, chunk.try_into()?)));
        let ledger = Ledger {
            next: ledger.next,
            tallies: ledger.tallies.into_iter().map(Tally::try_from).collect::<Result<_, _>>()?,
            ahead: ahead.collect::<Result<_, String>>()?,
            test: TestState { verdict, llr, path },
        };
        Ok(Self { experiment, games, ledger, roster: Roster { files, identities, forced } })
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<Tallies> {
    experiment: u64,
    games: Checksum,
    ledger: StoredLedger<Tallies>,
    #[serde(default)]
    engine_files: BTreeMap<String, BTreeMap<String, Checksum>>,
    #[serde(default)]
    identities: BTreeMap<String, u64>,
    #[serde(default)]
    forced: BTreeMap<String, u64>,
}

#[derive(Serialize, Deserialize)]
struct StoredLedger<Tallies> {
    next: u64,
    tallies: Tallies,
    ahead: BTreeMap<u64, StoredChunk>,
    #[serde(default)]
    test: StoredTest,
}

/// A large run's tallies are too many to copy at once.
struct OneByOne<'a>(&'a [Tally]);

impl Serialize for OneByOne<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().cloned().map(StoredTally::from))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct StoredTest {
    verdict: Option<Verdict>,
    llr: f64,
    path: Vec<(u64, f64)>,
}

#[derive(Serialize, Deserialize)]
struct StoredChunk {
    start: u64,
    games: Vec<StoredGame>,
    details: Vec<StoredDetails>,
    rows: String,
    took: Duration,
}

#[derive(Serialize, Deserialize)]
struct StoredDetails {
    offset: usize,
    timings: [Timing; 2],
    fault: Option<String>,
    moves: Option<String>,
    transcript: Option<String>,
    annotations: Option<String>,
    #[serde(default)]
    sent_back: [u64; 2],
    #[serde(default)]
    exchanges: Vec<Exchange>,
}

/// Makes a `$to` of a game's details. It goes both ways, so a field that is added to either type must be named here.
macro_rules! converted_details {
    ($from:ident => $to:ident) => {
        $to {
            offset: $from.offset,
            timings: $from.timings,
            fault: $from.fault,
            moves: $from.moves,
            transcript: $from.transcript,
            annotations: $from.annotations,
            sent_back: $from.sent_back,
            exchanges: $from.exchanges,
        }
    };
}

impl From<&Chunk> for StoredChunk {
    fn from(Chunk { start, games, details, rows, took }: &Chunk) -> Self {
        let games = games.iter().map(|&game| game.into()).collect();
        let stored = |details: GameDetails| converted_details!(details => StoredDetails);
        let details = details.iter().cloned().map(stored).collect();
        Self { start: *start, games, details, rows: String::from_utf8_lossy(rows).into(), took: *took }
    }
}

impl TryFrom<StoredChunk> for Chunk {
    type Error = String;

    fn try_from(StoredChunk { start, games, details, rows, took }: StoredChunk) -> Result<Self, String> {
        let games = games.into_iter().map(GameSummary::try_from).collect::<Result<_, _>>()?;
        let read = |details: StoredDetails| converted_details!(details => GameDetails);
        Ok(Self {
            start,
            games,
            details: details.into_iter().map(read).collect(),
            rows: rows.into_bytes(),
            took,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredGame {
    /// The `result` and `reason` of `games.csv`.
    outcome: [Cow<'static, str>; 2],
    plies: u16,
    opening_plies: u16,
    fingerprint: u64,
}

impl From<GameSummary> for StoredGame {
    fn from(GameSummary { outcome, plies, opening_plies, fingerprint }: GameSummary) -> Self {
        Self {
            outcome: [outcome.result().into(), outcome.reason().name().into()],
            plies,
            opening_plies,
            fingerprint,
        }
    }
}

impl TryFrom<StoredGame> for GameSummary {
    type Error = String;

    fn try_from(
        StoredGame { outcome, plies, opening_plies, fingerprint }: StoredGame,
    ) -> Result<Self, String> {
        let winner = Outcome::winner_named(&outcome[0]).ok_or("an unknown result")?;
        Ok(Self { outcome: Outcome::new(winner, reason(&outcome[1])?), plies, opening_plies, fingerprint })
    }
}

fn reason(name: &str) -> Result<Reason, &'static str> {
    Reason::named(name).ok_or("an unknown reason")
}

#[derive(Serialize, Deserialize)]
struct StoredSample {
    game: u64,
    black_seat: usize,
    summary: StoredGame,
    moves: String,
}

/// `ratings.json` stores these too.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredTally {
    by_colour: [Wdl; 2],
    colourless: Wdl,
    /// By name, so that a release may add a reason.
    by_reason: BTreeMap<String, Wdl>,
    pairs: [u64; 5],
    unpaired: Wdl,
    clustered_pairs: [u64; 5],
    clusters: BTreeMap<u64, [u64; 2]>,
    lengths: Vec<u64>,
    distinct: Distinct,
    distinct_pairs: BTreeSet<u64>,
    moves: [u64; 2],
    sent_back: Option<[u64; 2]>,
    timings: [Timing; 2],
    first_faults: [Option<String>; 2],
    samples: Vec<StoredSample>,
    /// Whether every game was offered as a sample. Up to format 2, only a pairing's first 200 were.
    sampled_all: bool,
}

/// Makes a `$to` of a `$from`, with the fields that the two hold alike, and then the rest.
macro_rules! converted {
    ($from:ident => $to:ident { $($rest:tt)* }) => {
        converted!($from => $to { $($rest)* } by_colour colourless pairs unpaired clustered_pairs clusters lengths
            distinct distinct_pairs moves sent_back timings first_faults)
    };
    ($from:ident => $to:ident { $($rest:tt)* } $($field:ident)+) => { $to { $($field: $from.$field,)+ $($rest)* } };
}

impl From<Tally> for StoredTally {
    fn from(tally: Tally) -> Self {
        let by_reason = Reason::ALL.map(|reason| reason.name().to_owned()).into_iter().zip(tally.by_reason);
        let by_reason = by_reason.filter(|(_, wdl)| wdl.games() > 0).collect();
        let sample = |SampleGame { game, black_seat, summary, moves, .. }| StoredSample {
            game,
            black_seat,
            summary: summary.into(),
            moves,
        };
        let sampled_all = !tally.samples.has_gaps;
        let samples = tally.samples.games.into_iter().map(sample).collect();
        converted!(tally => Self { by_reason, samples, sampled_all })
    }
}

impl TryFrom<StoredTally> for Tally {
    type Error = String;

    fn try_from(stored: StoredTally) -> Result<Self, String> {
        let mut by_reason = [Wdl::default(); Reason::ALL.len()];
        for (name, wdl) in stored.by_reason {
            by_reason[reason(&name)? as usize] = wdl;
        }
        let games = stored.lengths.iter().copied().fold(0, u64::saturating_add);
        let mut samples = SampleGames { games: Vec::new(), has_gaps: !stored.sampled_all && games > 200 };
        for StoredSample { game, black_seat, summary, moves } in stored.samples {
            samples.games.push(SampleGame {
                game,
                black_seat,
                summary: summary.try_into()?,
                moves,
                annotations: Vec::new(),
            });
        }
        Ok(converted!(stored => Self { by_reason, samples }))
    }
}
