//! The table of what has been proved. Threads share it without locks.

use std::ops::Add;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::game::{Cells, prefetch, zeroed_words};

/// The entries in a bucket, which is one cache line.
const WAYS: usize = 4;
/// Most questions are small, and clearing a large table would take longer than answering them. So it starts at this
/// size, and moves to one this many times larger whenever it has served a node for each entry.
pub(super) const FIRST_BYTES: u64 = 2 << 20;
const GROWTH: u64 = 16;
/// The bits of a tag that check its key. The others hold the logarithm of the work that it took, and the answer.
const CHECK: u64 = !0xfff;
const WORK: u64 = 0xfc0;

/// Two independent hashes of a position: one picks a bucket, and 52 bits of the other are stored. So a probe takes a
/// wrong entry with a chance of at most 2^-50, however full the table is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    bucket: u64,
    check: u64,
}

impl Key {
    /// The key of one part of a position. Those of the parts add up.
    #[inline(always)]
    pub fn of_part(hash: u64) -> Self {
        let square = u128::from(hash) * u128::from(hash ^ 0xe703_7ed1_a0b4_28db);
        Self { bucket: hash, check: (square >> 64) as u64 ^ square as u64 }
    }

    /// Enough of it to tell positions apart where a mistake does no harm.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.check
    }

    /// The key of a whole position.
    #[inline(always)]
    pub fn of_sets<const W: usize>(salt: u64, [first, second]: [Cells<W>; 2]) -> Self {
        Self { bucket: second.hash(first.hash(salt)), check: first.hash(second.hash(!salt)) }
    }
}

impl Add for Key {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { bucket: self.bucket.wrapping_add(other.bucket), check: self.check.wrapping_add(other.check) }
    }
}

/// Each entry is a tag and a word of data. The tag's check is masked with the data, so that an entry which two
/// threads have each written half of matches no key.
type Bucket = [[AtomicU64; 2]; WAYS];

#[inline(always)]
fn mask(data: u64) -> u64 {
    (data ^ data >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) & CHECK
}

/// The memory for proofs. Its tables together never exceed the size that it was given.
pub(super) struct ProofMemory {
    /// Each table's bytes, and its words once it is in use.
    tables: Vec<(u64, OnceLock<Box<[AtomicU64]>>)>,
    nodes: AtomicU64,
}

impl ProofMemory {
    pub fn new(bytes: u64) -> Self {
        let mut sizes = Vec::new();
        let mut left = bytes;
        for size in (0..).map(|power| GROWTH.saturating_pow(power).saturating_mul(FIRST_BYTES)) {
            sizes.push(if left / 4 >= size { size } else { left });
            left -= sizes[sizes.len() - 1];
            if left == 0 {
                break;
            }
        }
        Self {
            tables: sizes.into_iter().map(|size| (size, OnceLock::new())).collect(),
            nodes: AtomicU64::new(0),
        }
    }

    /// The table to use, now that `nodes` more have been searched.
    pub fn table(&self, nodes: u64) -> ProofTable<'_> {
        let nodes = self.nodes.fetch_add(nodes, Relaxed);
        let (bytes, first) = &self.tables[0];
        let mut table = ProofTable::of(first.get_or_init(|| zeroed_words(*bytes as usize / 8)));
        for (bytes, words) in &self.tables[1..] {
            // The size is a limit, and the system may not have that much.
            let is_to_be_had = || Vec::<u8>::new().try_reserve_exact(*bytes as usize).is_ok();
            if nodes <= (table.0.len() * WAYS) as u64 || (words.get().is_none() && !is_to_be_had()) {
                break;
            }
            table =
                ProofTable::of(words.get_or_init(|| table.spread_over(zeroed_words(*bytes as usize / 8))));
        }
        table
    }
}

#[derive(Clone, Copy)]
pub(super) struct ProofTable<'a>(&'a [Bucket]);

impl<'a> ProofTable<'a> {
    fn of(words: &'a [AtomicU64]) -> Self {
        let aligned = &words[words.as_ptr().addr().wrapping_neg() % size_of::<Bucket>() / 8..];
        Self(aligned.as_chunks().0.as_chunks().0)
    }

    /// Copies each bucket to all those of a larger table that its keys may go to. Most copies are of no use there, so
    /// they count as having taken no work.
    fn spread_over(self, words: Box<[AtomicU64]>) -> Box<[AtomicU64]> {
        let larger = ProofTable::of(&words).0;
        let step = u64::MAX / larger.len() as u64;
        for (index, bucket) in (0..).zip(larger) {
            for ([tag, data], [old_tag, old_data]) in bucket.iter().zip(self.bucket(index * step + step / 2))
            {
                tag.store(old_tag.load(Relaxed) & !WORK, Relaxed);
                data.store(old_data.load(Relaxed), Relaxed);
            }
        }
        words
    }

    #[inline(always)]
    fn bucket(self, hash: u64) -> &'a Bucket {
        &self.0[((u128::from(hash) * self.0.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn prefetch(self, key: Key) {
        prefetch(self.bucket(key.bucket));
    }

    /// The answer, from 1 to 63, and the data stored with it.
    #[inline(always)]
    pub fn get(self, key: Key) -> Option<(u8, u64)> {
        let mut found = (0, 0);
        for [tag, data] in self.bucket(key.bucket) {
            let tag = tag.load(Relaxed);
            let data = data.load(Relaxed);
            if (tag ^ mask(data) ^ key.check) & CHECK == 0 {
                found = (tag as u8 & 63, data);
            }
        }
        (found.0 != 0).then_some(found)
    }

    /// Replaces the entry with the same key, or else the one that took the least work.
    #[inline(always)]
    pub fn put(self, key: Key, answer: u8, data: u64, work: u64) {
        let bucket = self.bucket(key.bucket);
        let mut least = u64::MAX;
        for (way, [tag, data]) in (0..).zip(bucket) {
            let tag = tag.load(Relaxed);
            let is_same = (tag ^ mask(data.load(Relaxed)) ^ key.check) & CHECK == 0;
            least = least.min(if is_same { way } else { (1 + (tag & !CHECK)) * WAYS as u64 + way });
        }
        let [tag, word] = &bucket[least as usize % WAYS];
        tag.store(
            (key.check & CHECK ^ mask(data)) | u64::from((work + 1).ilog2()) << 6 | u64::from(answer),
            Relaxed,
        );
        word.store(data, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::mix;

    #[test]
    fn proofs_survive_the_move_to_a_larger_table_within_the_memory() {
        let memory = ProofMemory::new(20 << 20);
        let key = |n| Key::of_part(mix(0, n));
        assert_eq!(Vec::from_iter(memory.tables.iter().map(|(bytes, _)| bytes >> 20)), [2, 18]);
        let small = memory.table(1 << 20);
        (0..1000).for_each(|n| small.put(key(n), 7, n, n));
        let large = memory.table(0);
        assert!(large.0.len() > 8 * small.0.len());
        assert!((0..1000).filter(|&n| large.get(key(n)) == Some((7, n))).count() > 900);
        assert!((1000..100_000).all(|n| large.get(key(n)).is_none()));
    }

    #[test]
    fn half_of_one_entry_and_half_of_another_match_no_key() {
        let memory = ProofMemory::new(1 << 10);
        let key = Key::of_part(1);
        let table = memory.table(0);
        table.put(key, 1, 4, 0);
        table.bucket(key.bucket)[0][1].store(5, Relaxed);
        assert_eq!(table.get(key), None);
    }
}
