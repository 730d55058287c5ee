//! The two loops that scoring spends its time in. Vector lanes run across frames.

use ndarray::Array2;
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Exp, Ln};

/// Matrices here have a multiple of this many columns: two of the widest vectors.
pub const COLUMN_STEP: usize = 32;
const TILE_ROWS: usize = 4;

/// `weights`, row-major with one value for each row of `inputs`, times `inputs`.
pub fn product(weights: &[f32], inputs: &Array2<f32>) -> Array2<f32> {
    let mut output = Array2::zeros((weights.len() / inputs.nrows(), inputs.ncols()));
    Product { weights, inputs: values(inputs), columns: inputs.ncols(), output: values_mut(&mut output) }
        .dispatch();
    output
}

/// One row for each run of `group` rows: the log of the sum of their exponentials.
pub fn log_sum_exp(rows: &Array2<f32>, group: usize) -> Array2<f32> {
    let mut output = Array2::zeros((rows.nrows() / group, rows.ncols()));
    LogSumExp { rows: values(rows), columns: rows.ncols(), group, output: values_mut(&mut output) }
        .dispatch();
    output
}

pub fn values(matrix: &Array2<f32>) -> &[f32] {
    matrix.as_slice().expect("the matrix is row-major")
}

pub fn values_mut(matrix: &mut Array2<f32>) -> &mut [f32] {
    matrix.as_slice_mut().expect("the matrix is row-major")
}

struct Product<'a> {
    weights: &'a [f32],
    inputs: &'a [f32],
    columns: usize,
    output: &'a mut [f32],
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { weights, inputs, columns, output } = self;
        let (ops, lanes) = (isa.f32(), isa.f32().len());
        let (width, rows) = (inputs.len() / columns, output.len() / columns);
        let mut panel = Vec::with_capacity(width);
        for column in (0..columns).step_by(2 * lanes) {
            panel.clear();
            for input in inputs.chunks_exact(columns) {
                panel.push(ops.load_many::<2>(&input[column..]));
            }
            for first in (0..rows).step_by(TILE_ROWS) {
                // A short last tile repeats its last row.
                let tile: [usize; TILE_ROWS] = std::array::from_fn(|row| (first + row).min(rows - 1));
                let tile_weights = tile.map(|row| &weights[row * width..][..panel.len()]);
                let mut sums = [[ops.zero(); 2]; TILE_ROWS];
                for (input, &[left, right]) in panel.iter().enumerate() {
                    for (sum, row) in sums.iter_mut().zip(tile_weights) {
                        let weight = ops.splat(row[input]);
                        *sum = [ops.mul_add(weight, left, sum[0]), ops.mul_add(weight, right, sum[1])];
                    }
                }
                for ([left, right], row) in sums.into_iter().zip(tile) {
                    ops.store(left, &mut output[row * columns + column..]);
                    ops.store(right, &mut output[row * columns + column + lanes..]);
                }
            }
        }
    }
}

struct LogSumExp<'a> {
    rows: &'a [f32],
    columns: usize,
    group: usize,
    output: &'a mut [f32],
}

impl SimdOp for LogSumExp<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { rows, columns, group, output } = self;
        let ops = isa.f32();
        // Terms this small add nothing, and smaller ones would be slow subnormal numbers.
        let negligible = ops.splat(-30.0);
        for (group, output) in rows.chunks_exact(group * columns).zip(output.chunks_exact_mut(columns)) {
            for column in (0..columns).step_by(ops.len()) {
                let mut largest = ops.splat(f32::MIN);
                for row in group.chunks_exact(columns) {
                    largest = ops.max(largest, ops.load(&row[column..]));
                }
                let mut sum = ops.zero();
                for row in group.chunks_exact(columns) {
                    let below = ops.max(ops.sub(ops.load(&row[column..]), largest), negligible);
                    sum = ops.add(sum, Exp {}.eval(isa, below));
                }
                ops.store(ops.add(largest, Ln {}.eval(isa, sum)), &mut output[column..]);
            }
        }
    }
}
