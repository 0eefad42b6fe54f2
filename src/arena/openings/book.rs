//! Opening books: playing one in a shuffled order, and writing one from a generator.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::balanced::{MARGIN, is_drawn};
use super::judges::{Balance, Judges};
use super::{OpeningSpec, Openings};
use crate::error::{Error, Result};
use crate::game::{Cell, Position, Rules, Stream, Symmetry, fingerprint, mix};
use crate::parallel;
use crate::records::{Book, MAX_BOOK_MB, text};
use crate::units::counted;

/// The revision of the order in which a book is dealt.
pub(super) const REVISION: u32 = 1;
/// A larger book's openings share this many clusters. That is still a sound basis for errors,
/// and keeps tallies small.
pub(crate) const MAX_CLUSTERS: u64 = 4096;

/// How the names of the opening rules begin in which a player may change colours.
const SWAP_RULES: [&str; 7] = ["swap", "soosyrv", "taraguchi", "yamaguchi", "tarannikov", "sakata", "rif"];

/// The text of a book, which a run folder keeps a copy of.
#[derive(Debug)]
pub(crate) struct BookFile {
    pub path: PathBuf,
    pub text: String,
    /// From 1, among the experiment's books.
    pub number: usize,
}

impl BookFile {
    pub fn copy_name(&self) -> String {
        format!("run-book-{}.txt", self.number)
    }
}

pub(crate) fn is_book_copy(name: &str) -> bool {
    name.strip_prefix("run-book-")
        .and_then(|rest| rest.strip_suffix(".txt"))
        .is_some_and(|n| n.parse::<usize>().is_ok())
}

/// The books read so far, so that boards can share one.
#[derive(Default)]
pub(crate) struct BookCache(Vec<Arc<BookFile>>);

impl BookCache {
    pub(super) fn get(&mut self, path: &Path) -> Result<Arc<BookFile>> {
        if let Some(file) = self.0.iter().find(|file| file.path == path) {
            return Ok(Arc::clone(file));
        }
        if !path.exists() {
            let word = path.to_string_lossy().to_lowercase();
            if SWAP_RULES.iter().any(|rule| word.starts_with(rule)) && !word.contains(['.', '/', '\\']) {
                return Err(Error::input(format!(
                    "⟨openings={word}⟩: swap rules are not played, as no agent places stones or chooses its colour: \
                     for even starts use balanced:4, or a book of positions that arose under the rule"
                )));
            }
            let remedy = if path.file_name().is_some_and(|name| is_book_copy(&name.to_string_lossy())) {
                "it is the run's copy of its book, so put it back or copy the book there"
            } else {
                "use auto, empty, random:PLIES, balanced:PLIES or the path of a book"
            };
            return Err(Error::input(format!(
                "⟨openings={}⟩: there is no such file; {remedy}",
                path.display()
            )));
        }
        let file = BookFile {
            path: path.to_owned(),
            text: text::read(path, MAX_BOOK_MB)?,
            number: self.0.len() + 1,
        };
        self.0.push(Arc::new(file));
        Ok(Arc::clone(&self.0[self.0.len() - 1]))
    }
}

#[derive(Debug)]
pub(crate) struct ShuffledBook {
    pub file: Arc<BookFile>,
    pub book: Book,
    order: Vec<u32>,
}

impl ShuffledBook {
    pub(super) fn new(file: Arc<BookFile>, rules: Rules, key: u64) -> Result<Self> {
        let book = Book::parse(&file.text, rules).map_err(|error| error.at(file.path.display()))?;
        let (mut order, mut stream): (Vec<u32>, _) = ((0..book.len() as u32).collect(), Stream::new(key));
        for last in (1..order.len()).rev() {
            order.swap(last, stream.below(last + 1));
        }
        Ok(Self { file, book, order })
    }

    pub fn len(&self) -> u64 {
        self.order.len() as u64
    }

    pub(super) fn fewest_plies(&self) -> usize {
        (0..self.book.len()).map(|index| self.book.opening(index).len()).min().unwrap_or(0)
    }

    /// A hash of the first few openings that it deals.
    pub fn first_openings(&self) -> u64 {
        (0..8).map(|pair| fingerprint(self.opening(pair))).fold(0, mix)
    }

    pub(super) fn opening(&self, pair: u64) -> &[Cell] {
        self.book.opening(self.order[(pair % self.len()) as usize] as usize)
    }

    /// In a small book an opening is known by its moves, so that it is still one cluster when
    /// runs with other seeds are pooled.
    pub(super) fn cluster(&self, pair: u64) -> u64 {
        if self.len() <= MAX_CLUSTERS {
            fingerprint(self.opening(pair))
        } else {
            pair % self.len() % MAX_CLUSTERS
        }
    }
}

/// This many openings in a row that are repeats, or that the judge rejects, mean that there are no more to be had.
const MAX_FRUITLESS_TRIES: u64 = 2000;

/// Whether an agent finds an opening near even. `perfect` passes only a draw, so it need not find its moves.
fn is_passed_by(judge: &str, position: &Position) -> Result<bool> {
    match judge.split(':').next() {
        Some("perfect") => Ok(is_drawn(position)),
        Some("expert" | "minimax") => Ok(Judges::new(&[(judge, MARGIN)])?.balance(position) == Balance::Even),
        _ => Err(Error::input(format!(
            "⟨judge={judge}⟩ gives no value of a position: use expert, minimax or perfect, as in expert:nodes=200k"
        ))),
    }
}

/// Passes on the first `count` openings of a generator that are distinct up to symmetry, and that any `judge` passes.
pub(crate) fn write_book(
    rules: Rules,
    spec: &OpeningSpec,
    judge: Option<&str>,
    seed: u64,
    count: u64,
    mut write: impl FnMut(&[Cell]),
) -> Result<()> {
    let openings = Openings::new(spec, None, rules, seed, &mut BookCache::default())?;
    let deal = |position: &mut Position, pair| {
        openings.deal(pair, position)?;
        let is_kept = judge.map_or(Ok(true), |judge| is_passed_by(judge, position))?;
        Ok::<_, Error>(is_kept.then(|| position.moves().to_vec()))
    };
    let mut seen = HashSet::new();
    let mut dealt = 0;
    let mut repeats = 0;
    loop {
        let wanted = (count as usize - seen.len()).clamp(4, 512);
        let deal_next = |position: &mut Position, index| deal(position, dealt + index as u64);
        let candidates = parallel::map_with(wanted, wanted.div_ceil(64), || Position::new(rules), deal_next);
        dealt += wanted as u64;
        for moves in candidates {
            repeats += 1;
            if let Some(moves) = moves?.filter(|moves| seen.insert(Symmetry::canonical_hash(rules, moves))) {
                write(&moves);
                repeats = 0;
            }
            if seen.len() as u64 == count {
                return Ok(());
            } else if repeats == MAX_FRUITLESS_TRIES {
                let found = counted(seen.len() as u64, "distinct opening");
                return Err(Error::input(format!(
                    "found only {found} for {spec} on {rules}: lower ⟨count⟩, or raise ⟨plies⟩"
                )));
            }
        }
    }
}
