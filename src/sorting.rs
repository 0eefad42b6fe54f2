//! Sorting and grouping for all that is not hot. The standard library compiles a whole sort for each type and each closure,
//! and a whole B-tree for each type of map, which adds up to a fifth of a release build. These share one stable sort.

use std::cmp::Ordering;

pub(crate) trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }

    /// Works out each key only once.
    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = swaps_that_sort(self.len(), &|one, other| compare(&self[one], &self[other]));
        make_swaps(self, swaps);
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        make_swaps(self, swaps_that_sort(keys.len(), &|one, other| keys[one].cmp(&keys[other])));
    }
}

fn make_swaps<T>(items: &mut [T], swaps: Vec<usize>) {
    swaps.into_iter().enumerate().for_each(|(place, other)| items.swap(place, other));
}

/// Each item once, in order.
pub(crate) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.order_by(T::cmp);
    items.dedup();
    items
}

/// Each key once, in order, with its values in the order in which they came.
pub(crate) fn groups<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut pairs = Vec::from_iter(pairs);
    pairs.order_by(|one, other| one.0.cmp(&other.0));
    let mut groups = Vec::<(K, Vec<V>)>::new();
    for (key, value) in pairs {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}

/// For each place in turn, the one to swap it with.
#[inline(never)]
fn swaps_that_sort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sorted = Vec::from_iter(0..count);
    let mut place_of = sorted.clone();
    let mut item_at = sorted.clone();
    sorted.sort_by(|&one, &other| compare(one, other));
    let swap = |(place, item): (usize, usize)| {
        let from = place_of[item];
        item_at[from] = item_at[place];
        place_of[item_at[from]] = from;
        from
    };
    sorted.into_iter().enumerate().map(swap).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Stream;

    #[test]
    fn it_sorts_as_the_standard_library_does() {
        let mut stream = Stream::new(1);
        for count in 0..200 {
            let mut ours = Vec::from_iter((0..count).map(|index| (stream.below(20), index)));
            let mut standard = ours.clone();
            let mut cached = ours.clone();
            ours.order_by_key(|item| item.0);
            cached.order_by_cached_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
            assert_eq!(cached, standard);
        }
        assert_eq!(distinct([3, 1, 3, 2, 1]), [1, 2, 3]);
        assert_eq!(groups([(2, 'c'), (1, 'b'), (2, 'a')]), [(1, vec!['b']), (2, vec!['c', 'a'])]);
    }
}
