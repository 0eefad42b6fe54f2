//! Counts distinct games from their hashes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// Up to this many distinct values are counted exactly.
const EXACT: usize = 10_000;
/// 2^15 registers give a standard error of 0.6%.
const INDEX_BITS: u32 = 15;
const REGISTERS: usize = 1 << INDEX_BITS;
const MAX_RANK: u8 = (u64::BITS - INDEX_BITS + 1) as u8;

/// Counts distinct hashes in bounded memory: exactly at first, then as a HyperLogLog sketch.
/// The state depends on the set of hashes alone, so parts merge to the same answer in any order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Distinct {
    Exact(BTreeSet<u64>),
    Sketch(Sketch),
}

/// For each register, the most leading zeros seen, plus one. Stored as one character each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Sketch(Box<[u8; REGISTERS]>);

impl Default for Distinct {
    fn default() -> Self {
        Self::Exact(BTreeSet::new())
    }
}

impl Distinct {
    #[inline]
    pub fn insert(&mut self, hash: u64) {
        match self {
            Self::Sketch(sketch) => sketch.insert(hash),
            Self::Exact(hashes) => {
                if hashes.insert(hash) && hashes.len() > EXACT {
                    let mut sketch = Sketch(Box::new([0; REGISTERS]));
                    hashes.iter().for_each(|&hash| sketch.insert(hash));
                    *self = Self::Sketch(sketch);
                }
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        match (&mut *self, other) {
            (_, Self::Exact(hashes)) => hashes.iter().for_each(|&hash| self.insert(hash)),
            (Self::Sketch(own), Self::Sketch(other)) => {
                own.0.iter_mut().zip(other.0.iter()).for_each(|(own, &other)| *own = other.max(*own));
            }
            (Self::Exact(_), Self::Sketch(_)) => {
                let exact = std::mem::replace(self, other.clone());
                self.merge(&exact);
            }
        }
    }

    /// Whether the count is under `limit`, which is small enough to be exact. Unlike
    /// [`count`](Self::count), this is cheap.
    #[inline]
    pub fn is_under(&self, limit: usize) -> bool {
        matches!(self, Self::Exact(hashes) if hashes.len() < limit)
    }

    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Exact(_))
    }

    pub fn count(&self) -> u64 {
        match self {
            Self::Exact(hashes) => hashes.len() as u64,
            Self::Sketch(sketch) => (sketch.estimate().round() as u64).max(EXACT as u64 + 1),
        }
    }
}

impl Sketch {
    #[inline]
    fn insert(&mut self, hash: u64) {
        let register = &mut self.0[hash as usize % REGISTERS];
        let rank = (hash | (REGISTERS as u64 - 1)).leading_zeros() as u8 + 1;
        *register = rank.max(*register);
    }

    /// Ertl's estimator, which needs no correction for small counts.
    fn estimate(&self) -> f64 {
        let registers = REGISTERS as f64;
        let filled = self.0.iter().filter(|&&rank| rank > 0);
        let mut empty = 1.0 - filled.clone().count() as f64 / registers;
        let mut weight = 1.0;
        let mut sigma = empty;
        while empty > 1e-12 && empty < 1.0 {
            empty *= empty;
            sigma += empty * weight;
            weight *= 2.0;
        }
        let sum: f64 = filled.map(|&rank| 1.0 / (1u64 << rank) as f64).sum();
        registers * registers / (2.0 * std::f64::consts::LN_2 * (sum + registers * sigma))
    }
}

impl From<Sketch> for String {
    fn from(sketch: Sketch) -> Self {
        sketch.0.iter().map(|&rank| char::from(b'0' + rank)).collect()
    }
}

impl TryFrom<String> for Sketch {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let ranks: Option<Vec<u8>> =
            text.bytes().map(|c| c.checked_sub(b'0').filter(|&rank| rank <= MAX_RANK)).collect();
        ranks.and_then(|ranks| ranks.try_into().ok()).map(Self).ok_or("a damaged sketch")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::mix;

    fn of(values: std::ops::Range<u64>, salt: u64) -> Distinct {
        let mut distinct = Distinct::default();
        values.clone().chain(values).for_each(|value| distinct.insert(mix(salt, value)));
        distinct
    }

    #[test]
    fn exact_to_ten_thousand_and_within_three_percent_above() {
        assert_eq!(of(0..10_000, 0).count(), 10_000);
        for count in [10_001, 12_000, 40_000, 90_000, 200_000, 1_000_000] {
            for salt in 0..5 {
                let error = of(0..count, mix(salt, count)).count() as f64 / count as f64 - 1.0;
                assert!(error.abs() < 0.03, "{count}: {error}");
            }
        }
    }

    #[test]
    fn parts_merge_to_the_whole_and_survive_storage() {
        for (split, end) in [(10, 50), (6_000, 12_000), (100, 30_000), (29_000, 30_000), (15_000, 30_000)] {
            let mut merged = of(0..split + 5, 1);
            merged.merge(&of(split..end, 1));
            assert_eq!(merged, of(0..end, 1));
            assert_eq!(
                serde_json::from_str::<Distinct>(&serde_json::to_string(&merged).unwrap()).unwrap(),
                merged
            );
        }
    }
}
