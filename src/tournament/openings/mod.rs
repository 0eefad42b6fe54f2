//! Where each pair of games starts.

mod balanced;
mod random;
mod shuffled;

use std::fmt;
use std::sync::Arc;

use crate::board::{Position, Rules, Stream, fingerprint, mix};
use crate::error::{Error, Result};
use crate::record::replay;
use balanced::Balanced;
use shuffled::Shuffled;
pub(crate) use shuffled::{BookFile, MAX_CLUSTERS, Shelf, is_book_copy};

/// Raise this whenever a generator's openings, or the order of a book, change.
pub(crate) const OPENINGS_REVISION: u32 = 1;

/// The source of one board's openings.
#[derive(Clone, Debug)]
pub(crate) enum Openings {
    Empty,
    Random(usize),
    Balanced(Arc<Balanced>),
    Book(Arc<Shuffled>),
}

/// A value of `--openings` as its kind and number of plies, unless it is the path of a book.
fn keyword(text: &str) -> Option<(&'static str, &str)> {
    let (word, plies) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
    let kind =
        ["auto", "empty", "random", "balanced"].into_iter().find(|kind| kind.eq_ignore_ascii_case(word));
    kind.map(|kind| (kind, plies.trim()))
}

pub(crate) fn names_a_book(text: &str) -> bool {
    keyword(text).is_none()
}

/// Whether these openings are the kind that gomoku is played with.
pub(super) fn suggests_gomoku(text: &str) -> bool {
    keyword(text).is_none_or(|(kind, _)| kind == "balanced")
}

impl Openings {
    /// Reads the value of `--openings`. `key` is the board's, and shuffles a book.
    pub fn parse(text: &str, rules: Rules, key: u64, shelf: &mut Shelf) -> Result<Self> {
        let plies = |kind: &str, number: &str, least: usize| {
            number.parse().ok().filter(|plies| (least..rules.area()).contains(plies)).ok_or_else(|| {
                let most = rules.area() - 1;
                Error::input(format!(
                    "--openings {text} needs from {least} to {most} plies on {rules}, as in {kind}:4"
                ))
            })
        };
        match keyword(text) {
            // From one start, good agents replay a handful of games.
            Some(("auto", "")) if rules.k() >= 5 && rules.rows().min(rules.cols()) >= 7 => {
                Ok(Self::Random(4))
            }
            Some(("auto" | "empty", "")) => Ok(Self::Empty),
            Some(("random", number)) => plies("random", number, 0).map(Self::Random),
            Some(("balanced", number)) => {
                Ok(Self::Balanced(Arc::new(Balanced::new(plies("balanced", number, 1)?))))
            }
            Some((kind, _)) => Err(Error::input(format!("--openings {kind} takes no number: leave it out"))),
            None => Ok(Self::Book(Arc::new(Shuffled::new(shelf.get(text)?, rules, key)?))),
        }
    }

    /// Turns `position` into the opening of pair number `pair`, from 0. It is a pure function of
    /// `key` and `pair`.
    #[inline]
    pub fn deal(&self, key: u64, pair: u64, position: &mut Position) -> Result<()> {
        match self {
            Self::Empty => Ok(()),
            Self::Random(plies) => {
                random::scatter(*plies, random::WIDTH, &mut Stream::new(mix(key, pair)), position)
            }
            Self::Balanced(balanced) => balanced.deal(mix(key, pair), position),
            Self::Book(book) => replay(book.opening(pair), position),
        }
    }

    /// Tells sources apart, whatever the generators' revision.
    pub fn digest(&self) -> u64 {
        match self {
            Self::Empty => 0,
            Self::Random(plies) => mix(1, *plies as u64),
            Self::Balanced(balanced) => mix(2, balanced.plies as u64),
            Self::Book(dealt) => {
                (0..dealt.book.len()).map(|i| fingerprint(dealt.book.opening(i))).fold(3, mix)
            }
        }
    }

    pub fn book(&self) -> Option<&Shuffled> {
        if let Self::Book(book) = self { Some(book) } else { None }
    }

    pub fn file(&self) -> Option<&BookFile> {
        self.book().map(|book| &*book.file)
    }

    /// With a book, a number that the pairs which play one opening share.
    #[inline]
    pub fn cluster(&self, pair: u64) -> Option<u64> {
        self.book().map(|book| book.cluster(pair))
    }
}

impl fmt::Display for Openings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("empty"),
            Self::Random(plies) => write!(f, "random:{plies}"),
            Self::Balanced(balanced) => write!(f, "balanced:{}", balanced.plies),
            Self::Book(book) => write!(f, "a book of {}", crate::units::grouped(book.len())),
        }
    }
}
