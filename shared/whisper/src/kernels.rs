//! The matrix type and the row-wise operations that both halves of the model use.

use std::slice::{ChunksExact, ChunksExactMut};
use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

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
        let width = input.width as f32;
        let mut output = input.clone();
        for row in output.iter_mut() {
            let mean = Sum::new(row).dispatch() / width;
            let variance = SumSquareSub::new(row, mean).dispatch() / width;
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

/// Both lengths must be multiples of 16, as every Whisper's widths are.
#[inline(always)]
pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    // Independent sums let the compiler vectorise without reordering additions.
    let mut lanes = [0.0; 16];
    for (left, right) in left.as_chunks::<16>().0.iter().zip(right.as_chunks::<16>().0) {
        for lane in 0..16 {
            lanes[lane] += left[lane] * right[lane];
        }
    }
    let quarters: [f32; 4] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

/// Runs `work` so that the matrix library uses one core.
///
/// That library spreads over the current rayon pool, which wastes CPU on
/// matrices this small; callers run whole windows in parallel instead. Nested
/// calls are free, so wrap a run of inference calls to pay for one hand-over.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread_local! {
        static POOL: ThreadPool = thread_pool(1);
    }
    let is_alone = rayon::current_thread_index().is_some() && rayon::current_num_threads() == 1;
    if is_alone || PAIR.get().is_some_and(|pair| pair.current_thread_index().is_some()) {
        work()
    } else {
        POOL.with(|pool| pool.install(work))
    }
}

static PAIR: OnceLock<ThreadPool> = OnceLock::new();

/// For one caller at a time, with a core to spare: all inference within `work` uses two. It gives
/// the same results about 30% sooner, for about 25% more CPU time.
pub fn on_two_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    PAIR.get_or_init(|| thread_pool(2)).install(work)
}

fn thread_pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "whisper".to_owned());
    builder.build().expect("the system can start a thread")
}
