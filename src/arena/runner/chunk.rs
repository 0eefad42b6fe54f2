//! Finished games on their way to the ledger.

use std::time::Duration;

use crate::arena::experiment::{Experiment, ScheduledGame};
use crate::arena::referee::{Game, Timing};
use crate::arena::standings::GameSummary;
use crate::game::notation::spaced;
use crate::game::{Cell, MAX_CELLS, Outcome};
use crate::records::{Exchange, RowFormat, annotation_rows};

/// Consecutive games of the schedule: whole pairs, or a single game.
#[derive(Clone, Debug, Default)]
pub(crate) struct Chunk {
    /// The schedule index of the first game.
    pub start: u64,
    pub games: Vec<GameSummary>,
    /// For the few games that have any, in order.
    pub details: Vec<GameDetails>,
    /// The games as rows of `games.csv`, if they are wanted.
    pub rows: Vec<u8>,
    pub took: Duration,
}

impl Chunk {
    pub fn end(&self) -> u64 {
        self.start + self.games.len() as u64
    }

    /// Adds the next game: its outcome, the plies of its opening and its moves. `format` is that of its row, if rows are
    /// wanted.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        slot: ScheduledGame,
        (outcome, opening_plies, moves): (Outcome, usize, &[Cell]),
        details: Option<GameDetails>,
        format: Option<&RowFormat>,
    ) {
        if let Some(details) = details {
            self.details.push(GameDetails { offset: self.games.len(), ..details });
        }
        self.games.push(GameSummary::new(outcome, opening_plies, moves));
        if let Some(format) = format {
            format.write(&mut self.rows, slot.game(), outcome, opening_plies, moves);
        }
    }

    /// Whether a stored chunk is one that a thread could have played.
    pub fn is_well_formed(&self) -> bool {
        let whole_pairs =
            self.start.is_multiple_of(2) && self.games.len().is_multiple_of(2) && !self.games.is_empty();
        let sound =
            |game: &GameSummary| game.opening_plies <= game.plies && usize::from(game.plies) <= MAX_CELLS;
        let belongs = |details: &GameDetails| {
            let timed_moves = details.timings[0].moves.max(details.timings[1].moves);
            details.exchanges.iter().all(|exchange| exchange.ply > 0)
                && self.games.get(details.offset).is_some_and(|game| timed_moves <= u64::from(game.plies) + 1)
        };
        (whole_pairs || self.games.len() == 1)
            && self.games.iter().all(sound)
            && self.details.iter().all(belongs)
    }

    /// The rows of the first `games` games.
    pub fn rows_of(&self, games: usize) -> &[u8] {
        if games == self.games.len() {
            return &self.rows;
        }
        &self.rows[..self.rows.split_inclusive(|&byte| byte == b'\n').take(games).map(<[u8]>::len).sum()]
    }

    /// Keeps only the first `games` games.
    pub fn truncate(&mut self, games: usize) {
        self.rows.truncate(self.rows_of(games).len());
        self.games.truncate(games);
        self.details.retain(|details| details.offset < games);
    }

    /// Adds the chunk that follows this one.
    pub fn append(&mut self, next: Self) {
        let shift =
            |details: GameDetails| GameDetails { offset: details.offset + self.games.len(), ..details };
        self.details.extend(next.details.into_iter().map(shift));
        self.games.extend(next.games);
        self.rows.extend(next.rows);
        self.took += next.took;
    }
}

/// What only some games carry.
#[derive(Clone, Debug, Default)]
pub(crate) struct GameDetails {
    /// The game's place in its chunk.
    pub offset: usize,
    /// Black's and white's, if the moves were timed.
    pub timings: [Timing; 2],
    pub fault: Option<String>,
    /// The moves, if the game may become a sample.
    pub moves: Option<String>,
    /// What engines said, if that is to be kept.
    pub transcript: Option<String>,
    /// Its rows of `annotations.csv`.
    pub annotations: Option<String>,
    /// How many of black's and white's answers were sent back.
    pub sent_back: [u64; 2],
    /// The answers for `transcripts.jsonl`.
    pub exchanges: Vec<Exchange>,
}

impl GameDetails {
    /// Any `details`, and the moves too.
    pub(super) fn with_moves(details: Option<Self>, moves: &[Cell]) -> Self {
        Self { moves: Some(spaced(moves)), ..details.unwrap_or_default() }
    }

    /// `None` if the game has none.
    #[inline]
    pub(super) fn of(
        game: &Game,
        experiment: &Experiment,
        slot: ScheduledGame,
        transcript: Option<String>,
    ) -> Option<Self> {
        let annotations = game.annotations().map(|annotations| {
            let moves = annotations
                .iter()
                .map(|annotation| (game.position().moves()[annotation.ply - 1], annotation));
            annotation_rows(&experiment.game_id(slot), moves)
        });
        let fault = game.fault().map(str::to_owned);
        let is_timed = game.timings.iter().any(|timing| timing.moves > 0);
        let has_any = is_timed || fault.is_some() || transcript.is_some() || annotations.is_some();
        (has_any || game.sent_back != [0; 2] || !game.exchanges().is_empty()).then(|| Self {
            timings: game.timings,
            fault,
            transcript,
            annotations,
            sent_back: game.sent_back,
            exchanges: game.exchanges().to_vec(),
            ..Self::default()
        })
    }
}
