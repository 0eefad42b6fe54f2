//! Openings to suggest for a board. Each is tried first, so that no remedy is itself refused.

use std::collections::HashSet;

use super::auto::has_openings;
use super::{BookCache, OpeningSpec, Openings};
use crate::game::{Position, Rules, fingerprint};

/// Enough different starts for an interval that rests on more than repeats.
const ENOUGH: usize = 30;

/// How many different openings are among the first `pairs`, or 0 if the board refuses them.
fn distinct(spec: &OpeningSpec, rules: Rules, pairs: u64) -> usize {
    let Ok(openings) = Openings::new(spec, None, rules, 0, &mut BookCache::default()) else { return 0 };
    let mut position = Position::new(rules);
    let dealt =
        (0..pairs).map(|pair| openings.deal(pair, &mut position).map(|()| fingerprint(position.moves())));
    dealt.collect::<Result<HashSet<u64>, _>>().map_or(0, |dealt| dealt.len())
}

/// Whether `auto` may find openings that neither side has won. With k under 4 there are next to none.
pub(crate) fn has_even_openings(rules: Rules) -> bool {
    has_openings(rules) && rules.k() >= 4
}

/// Openings that start games in many ways, and in more than those `in_use` do.
pub(crate) fn varied_openings(rules: Rules, in_use: &str) -> Option<OpeningSpec> {
    if has_openings(rules) && in_use != "auto" {
        return Some(OpeningSpec::Auto);
    }
    let plies = match in_use.parse() {
        Ok(OpeningSpec::Random(plies) | OpeningSpec::Balanced(plies)) => plies.unwrap_or(0),
        _ => 0,
    };
    let mut random = ((plies + 1).max(2)..plies + 5).map(|plies| OpeningSpec::Random(Some(plies)));
    random.find(|spec| distinct(spec, rules, 3 * ENOUGH as u64) >= ENOUGH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::naive::freestyle;

    #[test]
    fn advice_is_never_refused_and_never_what_is_in_use() {
        for (rules, in_use, expected) in [
            (freestyle(3, 3, 3), "empty", Some("random:2")),
            (freestyle(3, 3, 3), "random:2", Some("random:3")),
            (freestyle(9, 9, 5), "a book of 3", Some("auto")),
            (freestyle(1, 5, 2), "empty", None),
        ] {
            assert_eq!(
                varied_openings(rules, in_use).map(|spec| spec.to_string()).as_deref(),
                expected,
                "{rules}"
            );
        }
    }
}
