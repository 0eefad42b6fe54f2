//! `auto`: varied openings, as even as the board allows. A common board has a book, and any other a pool.

use std::sync::Arc;

use super::book::{BookFile, ShuffledBook};
use super::pool::{self, Pools};
use crate::error::Result;
use crate::game::notation::replay;
use crate::game::{Position, Rules, mix};

/// Revision 1 is `random:4` on a board with room for it, and otherwise the empty board.
pub(super) const REVISION: u32 = 2;

/// By their boards' labels. Each begins with the command that made it, and none may ever change.
const BOOKS: [(&str, &str); 8] = [
    ("15x15-k5-freestyle", include_str!("books/15x15-k5-freestyle.txt")),
    ("15x15-k5-standard", include_str!("books/15x15-k5-standard.txt")),
    ("15x15-k5-renju", include_str!("books/15x15-k5-renju.txt")),
    ("15x15-k5-caro", include_str!("books/15x15-k5-caro.txt")),
    ("20x20-k5-freestyle", include_str!("books/20x20-k5-freestyle.txt")),
    ("9x9-k5-freestyle", include_str!("books/9x9-k5-freestyle.txt")),
    ("6x6-k4-freestyle", include_str!("books/6x6-k4-freestyle.txt")),
    ("6x7-k4-gravity", include_str!("books/6x7-k4-gravity.txt")),
];

/// Whether revision 1 starts from four random stones, which must leave most of the game to the agents.
pub(super) fn has_room_for_four_stones(rules: Rules) -> bool {
    let (least_k, least_side) = if rules.drops() { (4, 4) } else { (5, 7) };
    rules.k() >= least_k && rules.rows().min(rules.cols()) >= least_side
}

/// Whether a board is larger than tic-tac-toe's, and its first stone does not end the game.
pub(super) fn has_openings(rules: Rules) -> bool {
    rules.area() > 9 && rules.k() > 1
}

#[derive(Debug)]
pub(super) struct Auto {
    rules: Rules,
    book: Option<ShuffledBook>,
    pools: Pools,
}

impl Auto {
    pub fn new(rules: Rules, key: u64) -> Result<Self> {
        let book = BOOKS.iter().find(|(label, _)| *label == rules.label()).map(|(_, text)| {
            let file = BookFile { path: rules.label().into(), text: (*text).to_owned(), number: 0 };
            ShuffledBook::new(Arc::new(file), rules, key)
        });
        Ok(Self { rules, book: book.transpose()?, pools: Pools::default() })
    }

    /// How many openings are dealt before any is dealt again.
    pub fn len(&self) -> u64 {
        self.book.as_ref().map_or(pool::SIZE, ShuffledBook::len)
    }

    /// The opening with this `number`, from 0. From [`len`](Self::len) on they come from further pools.
    pub fn deal(&self, key: u64, number: u64, position: &mut Position) -> Result<()> {
        match &self.book {
            Some(book) if number < book.len() => replay(book.opening(number), position),
            _ => self.pools.deal(key, number, position),
        }
    }

    pub fn cluster(&self, key: u64, number: u64) -> u64 {
        self.book.as_ref().map_or_else(|| mix(key, number), |book| book.cluster(number))
    }

    pub fn fewest_plies(&self) -> usize {
        self.book.as_ref().map_or(pool::fewest_plies(self.rules), ShuffledBook::fewest_plies)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::arena::openings::balanced::is_drawn;
    use crate::arena::openings::random::scatter;
    use crate::arena::openings::{OpeningSpec, write_book};
    use crate::game::naive::{freestyle, gravity};
    use crate::game::{Rule, Stream, Symmetry};

    fn dealt(rules: Rules, numbers: std::ops::Range<u64>) -> Vec<Position> {
        let auto = Auto::new(rules, 1).unwrap();
        let deal = |number| {
            let mut position = Position::new(rules);
            auto.deal(1, number, &mut position).unwrap();
            position
        };
        numbers.map(deal).collect()
    }

    #[test]
    fn a_pool_is_varied_even_where_every_opening_is_won_or_there_are_few() {
        let boards = [
            freestyle(5, 5, 2),
            freestyle(5, 5, 3),
            freestyle(1, 25, 3),
            gravity(13, 2, 4),
            gravity(5, 5, 3),
        ];
        for rules in boards {
            let openings = dealt(rules, 0..pool::SIZE);
            assert!(openings.iter().all(|position| position.outcome().is_none()), "{rules}");
            let hashes = openings.iter().map(|position| Symmetry::canonical_hash(rules, position.moves()));
            assert_eq!(hashes.collect::<HashSet<_>>().len(), 100, "{rules}");
        }
    }

    #[test]
    fn a_pool_has_far_more_draws_than_random_openings_do() {
        let rules = freestyle(5, 6, 4);
        let random = (0..30).map(|seed| {
            let mut position = Position::new(rules);
            scatter(4, 11, &mut Stream::new(seed), &mut position).unwrap();
            position
        });
        let [pooled, random] = [dealt(rules, 0..30), random.collect()]
            .map(|openings| openings.iter().filter(|position| is_drawn(position)).count());
        assert!(pooled >= 20 && pooled >= random + 10, "{pooled} {random}");
    }

    #[test]
    fn every_book_begins_as_its_command_would_make_it() {
        for (label, text) in BOOKS {
            let command = text.lines().next().unwrap();
            let flag = |name| command.split(' ').skip_while(|word| *word != name).nth(1).unwrap();
            let title = format!("{} k={} {}", flag("--size"), flag("--k"), flag("--rule"));
            let rules = crate::records::PartialRules::of_title(&title).unwrap().rules().unwrap();
            assert!(command.starts_with("# kinarow openings ") && rules.label() == label);
            assert_eq!(Auto::new(rules, 0).unwrap().len().to_string(), flag("--count"));
            if (rules.rows(), rules.rule()) == (9, Rule::Freestyle) {
                let spec = OpeningSpec::Balanced(flag("--plies").parse().ok());
                let mut made = String::new();
                let write = |moves: &[_]| made = crate::game::notation::joined(moves);
                write_book(rules, &spec, Some(flag("--judge")), flag("--seed").parse().unwrap(), 1, write)
                    .unwrap();
                assert_eq!(text.lines().nth(1), Some(made.as_str()));
            }
        }
    }
}
