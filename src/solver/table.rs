//! What has been proved, by the hash of the question. It grows as it fills, up to a limit.

const WAYS: usize = 4;
const FIRST_BUCKETS: usize = 1 << 9;
/// The low bits of a tag are the answer and the logarithm of the work that it took.
const KEY: u64 = !0xfff;

#[derive(Clone, Copy, Default)]
struct Entry {
    tag: u64,
    zone: u64,
}

pub(super) struct Table {
    buckets: Vec<[Entry; WAYS]>,
    most_buckets: usize,
    stored: usize,
}

impl Table {
    pub fn new(bytes: u64) -> Self {
        // While it doubles, the old half is there too.
        let most_buckets =
            (bytes / 3 * 2 / size_of::<[Entry; WAYS]>() as u64).try_into().unwrap_or(usize::MAX);
        Self { buckets: vec![Default::default(); FIRST_BUCKETS], most_buckets, stored: 0 }
    }

    #[inline]
    fn bucket(&self, key: u64) -> usize {
        (key >> 12) as usize & (self.buckets.len() - 1)
    }

    /// The answer, from 1 to 63, and the word stored with it.
    #[inline]
    pub fn get(&self, key: u64) -> Option<(u8, u64)> {
        let entry = self.buckets[self.bucket(key)]
            .iter()
            .find(|entry| (entry.tag ^ key) & KEY == 0 && entry.tag != 0)?;
        Some((entry.tag as u8 & 63, entry.zone))
    }

    #[inline]
    pub fn put(&mut self, key: u64, answer: u8, zone: u64, work: u64) {
        self.insert(Entry { tag: key & KEY | u64::from((work + 1).ilog2()) << 6 | u64::from(answer), zone });
        self.stored += 1;
        if self.stored > 2 * self.buckets.len() && 2 * self.buckets.len() <= self.most_buckets {
            let doubled = vec![Default::default(); 2 * self.buckets.len()];
            let old = std::mem::replace(&mut self.buckets, doubled);
            old.into_iter().flatten().filter(|entry| entry.tag != 0).for_each(|entry| self.insert(entry));
        }
    }

    /// Takes the place of the same question, or else of the cheapest answer.
    #[inline]
    fn insert(&mut self, new: Entry) {
        let bucket = self.bucket(new.tag);
        let worth =
            |entry: &&mut Entry| if (entry.tag ^ new.tag) & KEY == 0 { 0 } else { 1 + (entry.tag & !KEY) };
        if let Some(entry) = self.buckets[bucket].iter_mut().min_by_key(worth) {
            *entry = new;
        }
    }
}
