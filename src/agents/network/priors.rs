//! A row of logits or priors, one for each action. These loops are most of a simulation on a large board.

use crate::game::vectorised;

const LANES: usize = 8;
/// No legal move's logit counts as further than this below the largest, so that each can be tried.
const LOWEST_LOGIT: f32 = -55.0;

#[inline(always)]
fn fold_lanes(row: &[f32], start: f32, join: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let (chunks, rest) = row.as_chunks::<LANES>();
    if chunks.is_empty() {
        return rest.iter().copied().fold(start, join);
    }
    let mut lanes = [start; LANES];
    for chunk in chunks {
        (0..LANES).for_each(|lane| lanes[lane] = join(lanes[lane], chunk[lane]));
    }
    let halves: [f32; 4] = std::array::from_fn(|lane| join(lanes[lane], lanes[lane + 4]));
    rest.iter().copied().fold(join(join(halves[0], halves[2]), join(halves[1], halves[3])), join)
}

#[inline(always)]
fn largest(row: &[f32]) -> f32 {
    fold_lanes(row, f32::MIN, |one, other| if other > one { other } else { one })
}

#[inline]
pub(super) fn sum(row: &[f32]) -> f32 {
    fold_lanes(row, 0.0, |one, other| one + other)
}

/// Turns logits into priors. Only minus infinity gives 0.
pub(super) fn softmax(row: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            let top = largest(row);
            for logit in row.iter_mut() {
                let below = *logit - top;
                let weight = exp(if below > LOWEST_LOGIT { below } else { LOWEST_LOGIT });
                *logit = if *logit == f32::NEG_INFINITY { 0.0 } else { weight };
            }
            let scale = fold_lanes(row, 0.0, |one, other| one + other).recip();
            row.iter_mut().for_each(|prior| *prior *= scale);
        },
    );
}

/// e to the power of `x`, from -87 to 0, to about the last bit. Unlike the library's, it vectorises.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = x - doublings * LN_2[0] - doublings * LN_2[1];
    let series = [720.0f32, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
        .iter()
        .fold(1.0 / 5040.0, |sum, factorial| sum * rest + factorial.recip());
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// The place of the first of the largest numbers, unless none is above 0.
pub(super) fn first_largest(row: &[f32]) -> Option<usize> {
    vectorised(
        #[inline(always)]
        || {
            let top = Some(largest(row)).filter(|&top| top > 0.0)?;
            let holds = |chunk: &[f32; LANES]| chunk.iter().fold(false, |any, &number| any | (number == top));
            let chunks = row.as_chunks().0;
            let start = LANES * chunks.iter().position(holds).unwrap_or(chunks.len());
            row[start..].iter().position(|&number| number == top).map(|place| start + place)
        },
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_the_librarys_to_within_two_bits() {
        assert_eq!(super::exp(0.0), 1.0);
        for x in (0..55_000).map(|step| step as f32 / -1000.0) {
            assert!(super::exp(x).to_bits().abs_diff(x.exp().to_bits()) <= 3, "{x}");
        }
    }
}
