//! The matrix type and the row-wise operations that both halves of the model use.

use std::slice::{ChunksExact, ChunksExactMut};

use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions};

use crate::sums::mean_and_variance;

/// A row-major matrix: one row for each frame or token.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    values: Vec<f32>,
    width: usize,
}

impl Rows {
    pub fn new(values: Vec<f32>, width: usize) -> Self {
        assert!(width > 0 && values.len().is_multiple_of(width), "values must fill whole rows");
        Self { values, width }
    }

    pub fn zeros(count: usize, width: usize) -> Self {
        Self::new(vec![0.0; count * width], width)
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn iter(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub fn iter_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    pub fn push(&mut self, row: &[f32]) {
        assert_eq!(row.len(), self.width);
        self.values.extend_from_slice(row);
    }

    pub fn truncate(&mut self, count: usize) {
        self.values.truncate(count * self.width);
    }

    pub(crate) fn add(&mut self, other: &Self) {
        add_scaled(&mut self.values, &other.values, 1.0);
    }

    /// Every `stride`th row between the two that are `spacing` from it, with zeros beyond
    /// the ends. A dense layer over these is a convolution.
    pub fn triples(&self, spacing: usize, stride: usize) -> Self {
        let mut values = Vec::with_capacity(self.count().div_ceil(stride) * 3 * self.width);
        for centre in (0..self.count()).step_by(stride) {
            for index in [centre.wrapping_sub(spacing), centre, centre + spacing] {
                if index < self.count() {
                    values.extend_from_slice(self.row(index));
                } else {
                    values.resize(values.len() + self.width, 0.0);
                }
            }
        }
        Self::new(values, 3 * self.width)
    }

    pub fn gelu(mut self) -> Self {
        Gelu {}.map_mut(&mut self.values);
        self
    }
}

pub(crate) struct LayerNorm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
}

impl LayerNorm {
    pub fn apply(&self, input: &Rows) -> Rows {
        const EPSILON: f32 = 1e-5;
        let mut output = input.clone();
        for row in output.iter_mut() {
            let (mean, variance) = mean_and_variance(row);
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + EPSILON).sqrt().recip(),
                element_scale: Some(&self.gain),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        output
    }
}

/// Compiles `work` once for each instruction set, and runs the best that this CPU has.
/// The closure, and whatever it calls, must be `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);
    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;
        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            (self.0)()
        }
    }
    Work(work).dispatch()
}

#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f32], addend: &[f32], scale: f32) {
    for (total, value) in sum.iter_mut().zip(addend) {
        *total += value * scale;
    }
}
