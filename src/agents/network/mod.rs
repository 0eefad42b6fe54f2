//! Tree search for a user's network, over many games at once.
//!
//! A batch has one leaf from each of many searches. No search sees another, so a game is the same in any batch.

mod cache;
mod choice;
mod group;
mod gumbel;
mod pipeline;
mod priors;
mod puct;
mod tactics;
#[cfg(test)]
pub(crate) mod tests;
mod tree;

use std::ops::RangeInclusive;

use serde::Deserialize;

use super::{Batch, Ranking};
use crate::error::{Error, Result, suggest};
use crate::game::{Cell, Encoding, Rules};
use crate::units::{Size, grouped};
use gumbel::Gumbel;
use puct::Puct;

pub use group::Leaves;
pub(crate) use group::{Client, Slot};
pub use pipeline::{Next, Stats};
pub(crate) use pipeline::{PATIENCE, Pipeline};
pub(crate) use tree::{Noise, Scratch, Tree};

const MAX_SIMS: u64 = 100_000;
const MAX_BATCH: u64 = 65_536;
/// In a match, the search has a thread for so many of a batch's leaves.
const LEAVES_FOR_A_THREAD: usize = 512;
/// What the trees of all the games in flight may take, in bytes.
const MEMORY: usize = 2 << 30;

/// How a search is asked to be. Each field is the keyword of `kinarow.network`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchRequest {
    pub sims: u64,
    pub search: String,
    pub batch_size: u64,
    pub considered: Option<u64>,
    pub c_visit: f64,
    pub c_scale: f64,
    pub c_puct: f64,
    pub fpu: f64,
    pub tactics: bool,
    pub features: Vec<String>,
    pub dtype: String,
    pub cache: usize,
    /// The board that the network is for, as far as that is said.
    pub size: Option<String>,
    pub k: Option<usize>,
}

/// mctx's constants, AlphaZero's 1.25 for values that span 2 and not 1, and KataGo's reduction.
impl Default for SearchRequest {
    fn default() -> Self {
        Self {
            sims: 32,
            search: "gumbel".to_owned(),
            batch_size: 256,
            considered: None,
            c_visit: 50.0,
            c_scale: 0.1,
            c_puct: 2.5,
            fpu: 0.2,
            tactics: false,
            features: Vec::new(),
            dtype: "float32".to_owned(),
            cache: 0,
            size: None,
            k: None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Algorithm {
    Gumbel(Gumbel),
    Puct(Puct),
}

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct NetworkSearch {
    algorithm: Algorithm,
    /// For each move, besides the evaluation of the root.
    pub(crate) sims: u32,
    batch_size: usize,
    tactics: bool,
    pub encoding: Encoding,
    cache: usize,
    size: Option<Size>,
    k: Option<usize>,
}

/// A setting's number, if it is within a range.
pub(crate) fn within(setting: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64> {
    let end = |end: f64| if end >= 1000.0 { grouped(end as u64) } else { end.to_string() };
    range.contains(&value).then_some(value).ok_or_else(|| {
        let (low, high) = (end(*range.start()), end(*range.end()));
        Error::input(format!("⟨{setting}={value}⟩ is out of range: use a number from {low} to {high}"))
    })
}

impl NetworkSearch {
    /// # Errors
    /// If a setting is unknown or out of range.
    pub fn new(request: &SearchRequest) -> Result<Self> {
        let sims = within("sims", request.sims as f64, 0.0..=MAX_SIMS as f64)? as u32;
        // Among only 16 moves, a long search would often miss a win in one.
        let considered = request.considered.unwrap_or((request.sims / 32).max(16));
        let gumbel = Gumbel {
            considered: within("considered", considered as f64, 1.0..=MAX_SIMS as f64)? as usize,
            c_visit: within("c_visit", request.c_visit, 0.0..=1e6)?,
            c_scale: within("c_scale", request.c_scale, 0.0..=1e3)?,
        };
        let puct = Puct {
            c_puct: within("c_puct", request.c_puct, 0.0..=1e3)?,
            fpu: within("fpu", request.fpu, -10.0..=10.0)?,
        };
        let algorithm = match request.search.as_str() {
            "puct" if sims > 0 => Algorithm::Puct(puct),
            // PUCT would have no visits to choose by, and Gumbel search falls back on the policy.
            "gumbel" | "puct" => Algorithm::Gumbel(gumbel),
            name => {
                return Err(Error::input(format!(
                    "unknown search {name:?}: {}",
                    suggest(name, ["gumbel", "puct"])
                )));
            }
        };
        Ok(Self {
            algorithm,
            sims,
            batch_size: within("batch_size", request.batch_size as f64, 1.0..=MAX_BATCH as f64)? as usize,
            tactics: request.tactics,
            encoding: Encoding::new(&request.features, &request.dtype)?,
            cache: request.cache,
            size: request.size.as_deref().map(str::parse).transpose().map_err(Error::input)?,
            k: request.k,
        })
    }

    /// # Errors
    /// If the network is for another board.
    pub fn check_board(&self, rules: Rules) -> Result<()> {
        let given = (Size { rows: rules.rows(), cols: rules.cols() }, rules.k());
        match (self.size.unwrap_or(given.0), self.k.unwrap_or(given.1)) {
            own if own == given => Ok(()),
            (size, k) => Err(Error::input(format!(
                "this network plays only on {size} with k={k}: give that size and k"
            ))),
        }
    }

    pub(crate) fn is_puct(&self) -> bool {
        matches!(self.algorithm, Algorithm::Puct(_))
    }

    /// How many games keep the network busy: two batches.
    pub fn games_wanted(&self) -> usize {
        2 * self.batch_size
    }

    /// How many games to have in flight, as far as memory allows: those wanted, and a reserve for each batch.
    pub(crate) fn games_in_flight(&self, rules: Rules) -> usize {
        (self.games_wanted() + 2 * self.batch_size.div_ceil(4))
            .min(MEMORY / Tree::bytes(rules, self.sims))
            .max(1)
    }
}

/// One position of a batch.
struct Question {
    place: usize,
    top: usize,
    /// Once it has been searched, the move and its score.
    answer: Option<(Cell, f64)>,
    ranking: Ranking,
}

impl Client for Question {
    fn use_search(&mut self, tree: &mut Tree, search: &NetworkSearch, _: &mut Scratch) -> bool {
        self.answer = Some(tree.best_move(search));
        if self.top > 0 {
            self.ranking = tree.ranking(self.top, search);
        }
        false
    }
}

/// Finds a network's moves in matches, with no noise.
pub struct Searcher {
    search: NetworkSearch,
    /// For the board of the latest batch.
    pipeline: Option<Pipeline<Question>>,
}

impl Searcher {
    pub fn new(search: NetworkSearch) -> Self {
        Self { search, pipeline: None }
    }

    /// The searches for a batch's moves, which are then to be driven until they are done.
    pub fn questions<'a>(&'a mut self, batch: &'a Batch<'a>) -> Result<Questions<'a>> {
        let rules = batch.positions()[0].rules();
        self.search.check_board(rules)?;
        let pipeline = match self.pipeline.take().filter(|pipeline| pipeline.rules() == rules) {
            Some(pipeline) => pipeline,
            None => {
                let cores = std::thread::available_parallelism().map_or(1, usize::from);
                Pipeline::new(
                    self.search,
                    rules,
                    cores.min(self.search.batch_size.div_ceil(LEAVES_FOR_A_THREAD)),
                )?
            }
        };
        Ok(Questions { searcher: self, batch, pipeline, asked: 0, answers: Vec::new() })
    }
}

/// Searches that wait for a network.
pub trait Driver: Send {
    fn next_batch(&mut self) -> Result<Next>;
    /// Takes a logit for each action of each position in the batch, and a value for each position.
    fn answer(&mut self, logits: &[f32], values: &[f32]) -> Result<()>;
}

pub struct Questions<'a> {
    searcher: &'a mut Searcher,
    batch: &'a Batch<'a>,
    pipeline: Pipeline<Question>,
    asked: usize,
    answers: Vec<Question>,
}

impl Questions<'_> {
    /// The move for each position, once the searches are done.
    pub fn into_moves(mut self) -> Vec<Cell> {
        self.searcher.pipeline = Some(self.pipeline);
        self.answers.sort_unstable_by_key(|question| question.place);
        let (moves, scores) = self.answers.iter().filter_map(|question| question.answer).unzip();
        self.batch.scores.get_or_init(|| scores);
        self.batch
            .rankings
            .get_or_init(|| self.answers.into_iter().map(|question| question.ranking).collect());
        moves
    }
}

impl Driver for Questions<'_> {
    fn next_batch(&mut self) -> Result<Next> {
        let rules = self.pipeline.rules();
        self.answers.extend(self.pipeline.finished.drain(..).map(|slot| slot.client));
        let end =
            self.batch.seeds().len().min(self.answers.len() + self.searcher.search.games_in_flight(rules));
        for place in self.asked..end {
            let client = Question { place, top: self.batch.top, answer: None, ranking: Ranking::default() };
            let mut slot = Box::new(Slot { tree: Tree::new(rules), client });
            slot.tree.start(
                self.batch.positions()[place],
                self.searcher.search.sims,
                self.batch.seeds()[place],
                None,
            );
            self.pipeline.fresh.push(slot);
        }
        self.asked = end;
        self.pipeline.next()
    }

    fn answer(&mut self, logits: &[f32], values: &[f32]) -> Result<()> {
        self.pipeline.answer(logits, values)
    }
}
