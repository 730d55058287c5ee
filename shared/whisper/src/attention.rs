//! Multi-head attention over the frames of a window.

use std::ops::Range;

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::{Matrix, NdTensorView};

use crate::kernels::Rows;
use crate::sums::softmax;

/// The same in every size of Whisper.
pub(crate) const HEAD_WIDTH: usize = 64;
pub(crate) const SCORE_SCALE: f32 = 0.125;
/// Queries handled together, so that their scores stay in the first-level cache.
const QUERY_BLOCK: usize = 24;

thread_local!(static GEMM: GemmExecutor = GemmExecutor::new());

/// The keys and values of a window's frames, packed for each head.
pub(crate) struct FrameMemory {
    heads: Vec<(PackedBMatrix<f32>, PackedBMatrix<f32>)>,
}

impl FrameMemory {
    /// Each row of `projected` ends with a key and then a value, both `width` long.
    pub fn new(projected: &Rows, width: usize) -> Self {
        let frames = 0..projected.count();
        let first_key = projected.width() - 2 * width;
        let pack = |column: usize| {
            let keys = head_columns(projected, frames.clone(), column);
            let values = head_columns(projected, frames.clone(), column + width);
            GEMM.with(|gemm| (gemm.prepack_b(keys.transposed()), gemm.prepack_b(values)))
        };
        Self { heads: (first_key..first_key + width).step_by(HEAD_WIDTH).map(pack).collect() }
    }

    /// Each row of `queries` starts with a query. `log_weights` says how many frames each
    /// key stands for. `observe` sees each head's attention: `(head, query, weights)`.
    pub fn attend(
        &self,
        queries: &Rows,
        log_weights: &[f32],
        mut observe: impl FnMut(usize, usize, &[f32]),
    ) -> Rows {
        let frames = log_weights.len();
        let mut output = Rows::zeros(queries.count(), self.heads.len() * HEAD_WIDTH);
        let block = QUERY_BLOCK.min(queries.count());
        let (mut scores, mut mixed) = (vec![0.0; block * frames], vec![0.0; block * HEAD_WIDTH]);
        for (head, (keys, values)) in self.heads.iter().enumerate() {
            for first in (0..queries.count()).step_by(QUERY_BLOCK) {
                let rows = first..queries.count().min(first + QUERY_BLOCK);
                let (scores, mixed) =
                    (&mut scores[..rows.len() * frames], &mut mixed[..rows.len() * HEAD_WIDTH]);
                let bias = Some(BiasVector::Row(log_weights));
                let options = GemmOptions { alpha: SCORE_SCALE, bias, ..GemmOptions::default() };
                multiply(scores, head_columns(queries, rows.clone(), head * HEAD_WIDTH), keys, options);
                for (query, weights) in rows.clone().zip(scores.chunks_exact_mut(frames)) {
                    softmax(weights);
                    observe(head, query, weights);
                }
                let weights = NdTensorView::from_data([rows.len(), frames], &*scores);
                multiply(mixed, weights, values, GemmOptions::default());
                for (row, mixed) in output.iter_mut().skip(first).zip(mixed.chunks_exact(HEAD_WIDTH)) {
                    row[head * HEAD_WIDTH..][..HEAD_WIDTH].copy_from_slice(mixed);
                }
            }
        }
        output
    }
}

fn head_columns(matrix: &Rows, rows: Range<usize>, column: usize) -> Matrix<'_, f32> {
    NdTensorView::from_data([matrix.count(), matrix.width()], matrix.values())
        .slice((rows, column..column + HEAD_WIDTH))
}

fn multiply(
    output: &mut [f32],
    left: Matrix<f32>,
    right: &PackedBMatrix<f32>,
    options: GemmOptions<f32, f32, f32>,
) {
    GEMM.with(|gemm| gemm.gemm(output, GemmInputA::Unpacked(left), GemmInputB::Packed(right), options))
        .expect("the shapes agree");
}
