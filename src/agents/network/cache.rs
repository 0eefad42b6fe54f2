//! Evaluations that the network has already made, shared by all the searches.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Places are made so many at a time, when one is first needed.
const PAGE: usize = 64;

/// Each key has one place, and a later evaluation takes it from an earlier.
pub(super) struct Cache {
    places: usize,
    pages: Vec<OnceLock<Box<[Mutex<Entry>]>>>,
}

#[derive(Default)]
struct Entry {
    key: u64,
    value: f32,
    /// Empty until the place is first used.
    logits: Vec<f32>,
}

impl Cache {
    /// About what so many evaluations take.
    pub fn bytes(entries: usize, actions: usize) -> usize {
        entries.saturating_mul(size_of::<Mutex<Entry>>() + size_of::<f32>() * actions)
    }

    pub fn new(entries: usize) -> Option<Self> {
        (entries > 0).then(|| Self {
            places: entries,
            pages: (0..entries.div_ceil(PAGE)).map(|_| OnceLock::new()).collect(),
        })
    }

    fn entry(&self, key: u64) -> MutexGuard<'_, Entry> {
        let place = ((u128::from(key) * self.places as u128) >> 64) as usize;
        let page = self.pages[place / PAGE].get_or_init(|| (0..PAGE).map(|_| Mutex::default()).collect());
        page[place % PAGE].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn put(&self, key: u64, logits: &[f32], value: f32) {
        let mut entry = self.entry(key);
        entry.key = key;
        entry.value = value;
        logits.clone_into(&mut entry.logits);
    }

    /// Hands on the logits and the value under a key, and says whether there were any.
    pub fn find(&self, key: u64, take: impl FnOnce(&[f32], f32)) -> bool {
        let entry = self.entry(key);
        (entry.key == key && !entry.logits.is_empty()).then(|| take(&entry.logits, entry.value)).is_some()
    }
}
