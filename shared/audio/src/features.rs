//! Cepstral features of 16 kHz audio, as `[frame, value]`, a frame every 10 ms.

mod lpc;
mod mfcc;

use ndarray::{Array2, ArrayView2, Zip};

pub use lpc::LpcCepstra;
pub use mfcc::Mfcc;

/// Keeps the logarithm of digital silence finite. It lies below 16-bit quantisation noise.
const POWER_FLOOR: f32 = 1e-10;

/// Each column's slope by regression over two frames on each side, repeating the edge frames.
fn deltas(values: ArrayView2<'_, f32>) -> Array2<f32> {
    let last = values.nrows().saturating_sub(1);
    let mut slopes = Array2::zeros(values.dim());
    for (frame, slope) in slopes.rows_mut().into_iter().enumerate() {
        let at = |offset: isize| values.row(frame.saturating_add_signed(offset).min(last));
        Zip::from(slope).and(at(-2)).and(at(-1)).and(at(1)).and(at(2)).for_each(
            |slope, far_before, before, after, far_after| {
                *slope = 0.1 * (after - before) + 0.2 * (far_after - far_before);
            },
        );
    }
    slopes
}

/// The parts' columns side by side, with each frame contiguous in memory.
fn side_by_side(parts: &[ArrayView2<'_, f32>]) -> Array2<f32> {
    let mut joined = Array2::zeros((parts[0].nrows(), parts.iter().map(ArrayView2::ncols).sum()));
    let mut first = 0;
    for part in parts {
        joined.slice_mut(ndarray::s![.., first..first + part.ncols()]).assign(part);
        first += part.ncols();
    }
    joined
}
