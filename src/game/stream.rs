//! Seeded random numbers, and the hashing that derives seeds.

/// The random numbers of one game: the same on every platform and in every release.
///
/// The generator is wyrand. For other distributions, seed a generator of your own in
/// [`Agent::new_game`](crate::Agent::new_game).
///
/// ```
/// let mut stream = kinarow::Stream::new(7);
/// assert!(stream.below(6) < 6);
/// assert!(stream.pick(&["h8", "i9"]).is_some());
/// ```
#[derive(Clone, Debug)]
pub struct Stream {
    state: u64,
    /// What earlier draws left of the last word, as a fraction of 2^64.
    fraction: u64,
    draws_left: u8,
}

/// One word serves this many draws of up to [`SMALL`] values. They take 40 of its 64 bits, which
/// leaves a bias under 2^-24.
pub(super) const DRAWS_PER_WORD: usize = 4;
const SMALL: usize = 1 << 10;

impl Stream {
    /// The stream that `seed` stands for.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self { state: seed, fraction: 0, draws_left: 0 }
    }

    /// A uniform number from 0 to `bound - 1`.
    ///
    /// # Panics
    /// If `bound` is 0.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        assert!(bound > 0, "there is no number below 0");
        if bound > SMALL {
            return take(&mut self.word(), bound);
        }
        if self.draws_left == 0 {
            self.fraction = self.word();
            self.draws_left = DRAWS_PER_WORD as u8;
        }
        self.draws_left -= 1;
        take(&mut self.fraction, bound)
    }

    /// A uniformly chosen item, or `None` if there are none.
    #[inline]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.below(items.len())])
    }

    /// `true` with the given probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.word() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    #[inline]
    pub(crate) fn word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0xa076_1d64_78bd_642f);
        fold(self.state, self.state ^ 0xe703_7ed1_a0b4_28db)
    }

    /// What [`below`](Self::below) gives for `bound` and the next three smaller bounds, on a
    /// stream that has no word in use.
    #[inline]
    pub(super) fn four_below(&mut self, bound: usize) -> [usize; DRAWS_PER_WORD] {
        debug_assert!(self.draws_left == 0 && (4..=SMALL).contains(&bound));
        let mut fraction = self.word();
        [0, 1, 2, 3].map(|drawn| take(&mut fraction, bound - drawn))
    }
}

/// Scales a fraction by `bound`, returns the whole part and keeps the rest.
#[inline]
fn take(fraction: &mut u64, bound: usize) -> usize {
    let product = u128::from(*fraction) * bound as u128;
    *fraction = product as u64;
    (product >> 64) as usize
}

/// The two halves of a full product, folded together.
#[inline]
pub(super) const fn fold(a: u64, b: u64) -> u64 {
    let product = a as u128 * b as u128;
    (product >> 64) as u64 ^ product as u64
}

/// Derives a key from a key and a number, with SplitMix64's finaliser.
#[inline]
pub(crate) const fn mix(key: u64, value: u64) -> u64 {
    let mut x = key ^ value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// A number from the system. A generator's would repeat in a forked child.
pub(crate) fn entropy() -> u64 {
    use rand::TryRng;
    rand::rngs::SysRng.try_next_u64().expect("the system has random numbers")
}

/// Derives a key from a key and some text.
pub(crate) fn mix_text(key: u64, text: &str) -> u64 {
    text.bytes().map(u64::from).fold(mix(key, text.len() as u64), mix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn golden_numbers() {
        let mut stream = Stream::new(1);
        assert_eq!([stream.word(), stream.word()], [0xcdef_1695_e1f8_ed2c, 0x61d6_d24b_1c9a_ad40]);
        assert_eq!(
            [225, 224, 223, 222, 221, 1_000_000].map(|n| stream.below(n)),
            [123, 201, 135, 201, 4, 6_167]
        );
        assert_eq!(mix(0, 0), 0xe220_a839_7b1d_cdaf, "SplitMix64's first output from 0");
    }

    #[test]
    fn draws_that_share_a_word_are_uniform_and_independent() {
        let mut stream = Stream::new(2);
        let mut counts = [0.0_f64; 81];
        for _ in 0..81_000 {
            counts[(0..4).fold(0, |cell, _| cell * 3 + stream.below(3))] += 1.0;
        }
        let chi_square: f64 = counts.iter().map(|n| (n - 1000.0).powi(2) / 1000.0).sum();
        assert!((45.0..125.0).contains(&chi_square), "{chi_square} with 80 degrees of freedom");
    }
}
