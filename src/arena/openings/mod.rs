//! Where each pair of games starts.

mod advice;
mod auto;
mod balanced;
mod book;
mod judges;
mod pool;
mod random;
mod recent;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::game::notation::replay;
use crate::game::{Position, Rules, Stream, fingerprint, mix};
use crate::units::grouped;
use auto::Auto;
use balanced::Balanced;

pub(crate) use advice::{has_even_openings, varied_openings};
pub(crate) use book::{BookCache, BookFile, MAX_CLUSTERS, ShuffledBook, is_book_copy, write_book};

/// The value of `--openings`. A generator's plies are `None` if they are missing or no number, which
/// is refused once the board says how many it allows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum OpeningSpec {
    #[default]
    Auto,
    Empty,
    Random(Option<usize>),
    Balanced(Option<usize>),
    Book(PathBuf),
}

impl OpeningSpec {
    /// Whether these are the openings that gomoku is played with.
    pub fn suggests_gomoku(&self) -> bool {
        matches!(self, Self::Balanced(_) | Self::Book(_))
    }
}

impl FromStr for OpeningSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (word, plies) = text.split_once(':').unwrap_or((text, ""));
        match (word.trim().to_ascii_lowercase().as_str(), plies.trim()) {
            ("auto", "") => Ok(Self::Auto),
            ("empty", "") => Ok(Self::Empty),
            (kind @ ("auto" | "empty"), _) => Err(format!("{kind} takes no number: leave it out")),
            ("random", plies) => Ok(Self::Random(plies.parse().ok())),
            ("balanced", plies) => Ok(Self::Balanced(plies.parse().ok())),
            _ => Ok(Self::Book(text.into())),
        }
    }
}

impl fmt::Display for OpeningSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, plies) = match self {
            Self::Auto => ("auto", &None),
            Self::Empty => ("empty", &None),
            Self::Random(plies) => ("random", plies),
            Self::Balanced(plies) => ("balanced", plies),
            Self::Book(path) => return path.display().fmt(f),
        };
        f.write_str(kind).and_then(|()| plies.map_or(Ok(()), |plies| write!(f, ":{plies}")))
    }
}

/// The source of one board's openings.
#[derive(Clone, Debug)]
pub(crate) struct Openings {
    generator: Generator,
    /// The generator's revision: for a stored run, the one recorded.
    pub revision: u32,
    /// It comes from the seed and the board.
    key: u64,
    /// Whether `auto` finds more openings once it has dealt them all, where it would otherwise deal them again.
    never_repeats: bool,
}

#[derive(Clone, Debug)]
enum Generator {
    Empty,
    Auto(Arc<Auto>),
    Random(usize),
    Balanced(Arc<Balanced>),
    Book(Arc<ShuffledBook>),
}

impl Generator {
    /// Each revision up to this one can be played. Raise a generator's when its openings change.
    fn newest_revision(&self) -> u32 {
        match self {
            Self::Empty => 1,
            Self::Auto(_) => auto::REVISION,
            Self::Random(_) => random::REVISION,
            Self::Balanced(_) => balanced::REVISION,
            Self::Book(_) => book::REVISION,
        }
    }
}

impl Openings {
    /// The openings of `spec`, at `revision` or else at their newest.
    pub fn new(
        spec: &OpeningSpec,
        revision: Option<u32>,
        rules: Rules,
        seed: u64,
        books: &mut BookCache,
    ) -> Result<Self> {
        let key = rules.seeded_key(seed);
        let checked = |kind: &str, plies: Option<usize>, least: usize| {
            plies.filter(|plies| (least..rules.area()).contains(plies)).ok_or_else(|| {
                let most = rules.area() - 1;
                Error::input(format!(
                    "⟨openings={spec}⟩ needs from {least} to {most} plies on {rules}, as in {kind}:4"
                ))
            })
        };
        let generator = match spec {
            OpeningSpec::Auto if revision == Some(1) && auto::has_room_for_four_stones(rules) => {
                Generator::Random(4)
            }
            OpeningSpec::Auto if revision != Some(1) && auto::has_openings(rules) => {
                Generator::Auto(Arc::new(Auto::new(rules, key)?))
            }
            OpeningSpec::Auto | OpeningSpec::Empty => Generator::Empty,
            OpeningSpec::Random(plies) => Generator::Random(checked("random", *plies, 0)?),
            OpeningSpec::Balanced(plies) => {
                Generator::Balanced(Arc::new(Balanced::new(checked("balanced", *plies, 1)?)))
            }
            OpeningSpec::Book(path) => {
                Generator::Book(Arc::new(ShuffledBook::new(books.get(path)?, rules, key)?))
            }
        };
        // The empty board is the same whichever revision of `auto` chose it.
        let revision =
            revision.filter(|_| *spec != OpeningSpec::Auto || !matches!(generator, Generator::Empty));
        Ok(Self {
            revision: revision.unwrap_or(generator.newest_revision()),
            generator,
            key,
            never_repeats: false,
        })
    }

    /// These openings for a sequential test or a rating, whose pairs must be independent however many it takes.
    pub fn without_repeats(self) -> Self {
        Self { never_repeats: true, ..self }
    }

    /// Which of `auto`'s openings a pair plays.
    fn number(&self, auto: &Auto, pair: u64) -> u64 {
        if self.never_repeats { pair } else { pair % auto.len() }
    }

    /// If this release lacks their revision, moves them to the newest and says so.
    pub fn make_playable(&mut self) -> Option<String> {
        let then = self.revision;
        let newest = self.generator.newest_revision();
        (!(1..=newest).contains(&then)).then(|| {
            self.revision = newest;
            format!("the openings ({self}) were at revision {then} and are now at {newest}")
        })
    }

    /// Turns `position` into the opening of pair number `pair`, from 0. It depends on nothing else.
    #[inline]
    pub fn deal(&self, pair: u64, position: &mut Position) -> Result<()> {
        match &self.generator {
            Generator::Empty => Ok(()),
            Generator::Auto(auto) => auto.deal(self.key, self.number(auto, pair), position),
            Generator::Random(plies) => {
                random::scatter(*plies, random::WIDTH, &mut Stream::new(mix(self.key, pair)), position)
            }
            Generator::Balanced(balanced) => balanced.deal(self.revision, mix(self.key, pair), position),
            Generator::Book(book) => replay(book.opening(pair), position),
        }
    }

    /// The spec that gives them in a run's folder, where a book is the run's own copy.
    pub fn stored_spec(&self) -> OpeningSpec {
        match &self.generator {
            Generator::Empty => OpeningSpec::Empty,
            Generator::Auto(_) => OpeningSpec::Auto,
            Generator::Random(plies) => OpeningSpec::Random(Some(*plies)),
            Generator::Balanced(balanced) => OpeningSpec::Balanced(Some(balanced.plies)),
            Generator::Book(book) => OpeningSpec::Book(book.file.copy_name().into()),
        }
    }

    /// Tells sources apart, whatever their seeds and revisions. Checkpoints depend on its values.
    pub fn digest(&self) -> u64 {
        match &self.generator {
            Generator::Empty => 0,
            Generator::Auto(_) => 4,
            Generator::Random(plies) => mix(1, *plies as u64),
            Generator::Balanced(balanced) => mix(2, balanced.plies as u64),
            Generator::Book(dealt) => {
                (0..dealt.book.len()).map(|i| fingerprint(dealt.book.opening(i))).fold(3, mix)
            }
        }
    }

    /// The stones of the shortest opening.
    pub fn fewest_plies(&self) -> usize {
        match &self.generator {
            Generator::Empty => 0,
            Generator::Auto(auto) => auto.fewest_plies(),
            Generator::Random(plies) => *plies,
            Generator::Balanced(balanced) => balanced.plies,
            Generator::Book(book) => book.fewest_plies(),
        }
    }

    pub fn is_empty_board(&self) -> bool {
        matches!(self.generator, Generator::Empty)
    }

    /// The book that a user gave, if they come from one.
    pub fn book(&self) -> Option<&ShuffledBook> {
        if let Generator::Book(book) = &self.generator { Some(book) } else { None }
    }

    /// If openings may be dealt again, a number that the pairs which play one share.
    #[inline]
    pub fn cluster(&self, pair: u64) -> Option<u64> {
        match &self.generator {
            Generator::Auto(auto) if !self.never_repeats => {
                Some(auto.cluster(self.key, self.number(auto, pair)))
            }
            Generator::Book(book) => Some(book.cluster(pair)),
            _ => None,
        }
    }
}

impl fmt::Display for Openings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.book() {
            Some(book) => write!(f, "a book of {}", grouped(book.len())),
            None => self.stored_spec().fmt(f),
        }
    }
}
