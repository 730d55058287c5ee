//! Sums whose order of additions is the same on every CPU, and the softmax that needs one.
//!
//! The vector library's order follows the width of its registers. Quantising turns the last
//! bit of difference into a whole level, and now and then into another word.

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Exp, MinMax};

use crate::kernels::vectorized;

/// Independent totals, which the compiler can vectorise without reordering additions.
const LANES: usize = 16;
/// Weights this far below the best add nothing, and smaller ones would be slow, subnormal numbers.
const LOWEST_LOG_WEIGHT: f32 = -60.0;

/// Of a row whose length is a multiple of 64, as every Whisper's width is.
pub(crate) fn mean_and_variance(row: &[f32]) -> (f32, f32) {
    vectorized(
        #[inline(always)]
        || {
            let mean = fold_row(
                row,
                #[inline(always)]
                |total, value| total + value,
            ) / row.len() as f32;
            let squares = fold_row(
                row,
                #[inline(always)]
                |total, value| (value - mean).mul_add(value - mean, total),
            );
            (mean, squares / row.len() as f32)
        },
    )
}

pub(crate) fn softmax(scores: &mut [f32]) {
    let (_, peak) = MinMax::new(scores).dispatch();
    vectorized(
        #[inline(always)]
        || scores.iter_mut().for_each(|score| *score = (*score - peak).max(LOWEST_LOG_WEIGHT)),
    );
    Exp {}.map_mut(scores);
    vectorized(
        #[inline(always)]
        || {
            let totals: [f32; LANES] = fold_lanes(
                scores,
                #[inline(always)]
                |total, weight| total + weight,
            );
            let inverse = totals.iter().sum::<f32>().recip();
            scores.iter_mut().for_each(|weight| *weight *= inverse);
        },
    );
}

/// Both lengths must be multiples of 16.
#[inline(always)]
pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let mut lanes = [0.0; LANES];
    for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += left[lane] * right[lane];
        }
    }
    let quarters: [f32; 4] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

/// Four sets of lanes keep the adder busy.
#[inline(always)]
fn fold_row(row: &[f32], step: impl Fn(f32, f32) -> f32) -> f32 {
    let totals: [f32; 4 * LANES] = fold_lanes(row, step);
    fold_lanes::<LANES>(&totals, |total, value| total + value).iter().sum()
}

#[inline(always)]
fn fold_lanes<const N: usize>(values: &[f32], step: impl Fn(f32, f32) -> f32) -> [f32; N] {
    let (mut totals, (chunks, rest)) = ([0.0; N], values.as_chunks::<N>());
    for chunk in chunks {
        for lane in 0..N {
            totals[lane] = step(totals[lane], chunk[lane]);
        }
    }
    totals.iter_mut().zip(rest).for_each(|(total, &value)| *total = step(*total, value));
    totals
}
