//! Work on many like items, spread over the current pool's threads. Rayon's iterators are compiled anew for each closure,
//! which slows the build, so these share one.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

/// `work` for each number below `count`, in order.
pub(crate) fn map<T: Send + Sync>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    map_with(count, 1, || (), |(), index| work(index))
}

/// The same, with a `new_tool` for each run of `stretch` numbers.
pub(crate) fn map_with<Tool, T: Send + Sync>(
    count: usize,
    stretch: usize,
    new_tool: impl Fn() -> Tool + Sync,
    work: impl Fn(&mut Tool, usize) -> T + Sync,
) -> Vec<T> {
    let results = Vec::from_iter((0..count).map(|_| OnceLock::new()));
    in_stretches(count, stretch, &|indices| {
        let mut tool = new_tool();
        indices.for_each(|index| _ = results[index].set(work(&mut tool, index)));
    });
    results.into_iter().map(|result| result.into_inner().expect("every stretch has been done")).collect()
}

fn in_stretches(count: usize, stretch: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
    let stretches = (0..count.div_ceil(stretch)).into_par_iter().with_max_len(1);
    stretches.for_each(|number| work(number * stretch..count.min((number + 1) * stretch)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_and_each_stretch_has_its_own_tool() {
        let count_uses = |uses: &mut usize, index| {
            *uses += 1;
            (index, *uses)
        };
        assert_eq!(map_with(5, 2, || 0, count_uses), [(0, 1), (1, 2), (2, 1), (3, 2), (4, 1)]);
        assert!(map(0, |index| index).is_empty());
    }
}
