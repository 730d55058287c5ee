//! A dense layer on int8 matrix products.
//!
//! Weights have one scale for each output and activations one for each row, so
//! a row's result never depends on the rows beside it.

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedAMatrix, PackedBMatrix, QuantParams,
};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;

use crate::kernels::{Rows, vectorized};

thread_local!(static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new());

pub struct Linear {
    weights: PackedBMatrix<i8>,
    /// The same weights unpacked. The packed kernel always works on eight rows, so
    /// these are faster for the lone row of a greedy step.
    levels: Vec<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

/// Activations, quantised and packed once for any number of layers.
pub(crate) struct QuantizedRows {
    levels: Levels,
    scales: Vec<f32>,
}

enum Levels {
    OneRow { levels: Vec<u8>, zero_point: u8 },
    Packed(PackedAMatrix<u8>),
}

impl Linear {
    /// `weights` has one row for each output.
    pub fn new(weights: &Rows, bias: Vec<f32>) -> Self {
        assert_eq!(weights.count(), bias.len());
        let mut levels = vec![0_i8; weights.values().len()];
        let mut scales = vec![0.0; weights.count()];
        vectorized(
            #[inline(always)]
            || {
                let rows = weights.iter().zip(levels.chunks_exact_mut(weights.width()));
                for ((row, levels), scale) in rows.zip(&mut scales) {
                    *scale = quantize_weights(row, levels);
                }
            },
        );
        let matrix = NdTensorView::from_data([weights.count(), weights.width()], levels.as_slice());
        Self { weights: GEMM.with(|gemm| gemm.prepack_b(matrix.transposed())), levels, scales, bias }
    }

    /// Call this inside [`crate::on_one_thread`].
    pub fn apply(&self, input: &Rows) -> Rows {
        self.apply_quantized(&QuantizedRows::new(input))
    }

    pub(crate) fn apply_quantized(&self, input: &QuantizedRows) -> Rows {
        let mut output = Rows::zeros(input.scales.len(), self.scales.len());
        let sums = bytemuck::cast_slice_mut(output.values_mut());
        GEMM.with(|gemm| match &input.levels {
            Levels::Packed(rows) => gemm.gemm(
                sums,
                GemmInputA::Packed(rows),
                GemmInputB::Packed(&self.weights),
                GemmOptions::default(),
            ),
            Levels::OneRow { levels, zero_point } => {
                let row = NdTensorView::from_data([1, levels.len()], levels.as_slice());
                let weights =
                    NdTensorView::from_data([self.scales.len(), levels.len()], self.levels.as_slice());
                let a_quant = Some(QuantParams { zero_point: std::slice::from_ref(zero_point) });
                let options = GemmOptions { a_quant, ..GemmOptions::default() };
                gemm.gemm(
                    sums,
                    GemmInputA::Unpacked(row),
                    GemmInputB::Unpacked(weights.transposed()),
                    options,
                )
            }
        })
        .expect("the input has this layer's width");
        vectorized(
            #[inline(always)]
            || {
                for (row, row_scale) in output.iter_mut().zip(&input.scales) {
                    for ((value, scale), bias) in row.iter_mut().zip(&self.scales).zip(&self.bias) {
                        *value = value.to_bits().cast_signed() as f32 * (row_scale * scale) + bias;
                    }
                }
            },
        );
        output
    }
}

/// Fills `levels` and returns the size of one level.
///
/// CPUs without VNNI add neighbouring products in 16 bits, with saturation. Keeping
/// the sum of each pair of weights within 128 levels makes that exact, so every CPU
/// gets the same integers, for less than half a bit of precision.
#[inline(always)]
fn quantize_weights(row: &[f32], levels: &mut [i8]) -> f32 {
    // Magnitudes order like their bits, and integer maxima vectorise.
    let magnitude = |value: f32| value.abs().to_bits();
    let pairs = row.as_chunks::<2>().0.iter().map(|[first, second]| magnitude(first + second));
    let largest = row.iter().map(|&weight| magnitude(weight)).fold(pairs.fold(0, u32::max), u32::max);
    let scale = (f32::from_bits(largest) / 127.0).max(f32::MIN_POSITIVE);
    let inverse = scale.recip();
    for (level, weight) in levels.iter_mut().zip(row) {
        *level = rounded(weight * inverse) as i8;
    }
    scale
}

/// Fills `levels` and returns the size of one level, and the level of zero.
fn quantize_activations(row: &[f32], levels: &mut [u8]) -> (f32, u8) {
    let (low, high) = MinMax::new(row).dispatch();
    let (low, high) = (low.min(0.0), high.max(0.0));
    let scale = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
    let (inverse, zero_point) = (scale.recip(), (-low / scale + 0.5) as u8);
    // rten's `Quantize` does this too, but its intrinsics are not inlined, which costs a tenth of all our time.
    vectorized(
        #[inline(always)]
        move || {
            for (level, value) in levels.iter_mut().zip(row) {
                *level = (rounded(value * inverse) + i32::from(zero_point)).clamp(0, 255) as u8;
            }
        },
    );
    (scale, zero_point)
}

/// The nearest integer to a small number. Unlike a cast, this vectorises.
#[inline(always)]
fn rounded(value: f32) -> i32 {
    // At 1.5 * 2^23, neighbouring floats are one apart.
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()).cast_signed()
}

impl QuantizedRows {
    pub fn new(input: &Rows) -> Self {
        let mut levels = vec![0; input.values().len()];
        let rows = input.iter().zip(levels.chunks_exact_mut(input.width()));
        let (scales, zero_points): (Vec<f32>, Vec<u8>) =
            rows.map(|(row, levels)| quantize_activations(row, levels)).unzip();
        if let [zero_point] = zero_points[..] {
            return Self { levels: Levels::OneRow { levels, zero_point }, scales };
        }
        let matrix = NdTensorView::from_data([input.count(), input.width()], levels.as_slice());
        let packed = GEMM
            .with(|gemm| gemm.prepack_a_quantized(matrix, QuantParams { zero_point: &zero_points }))
            .expect("each row has a zero point");
        Self { levels: Levels::Packed(packed), scales }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waves(count: usize, width: usize, step: f32) -> Rows {
        Rows::new((0..count * width).map(|i| (i as f32 * step).sin()).collect(), width)
    }

    #[test]
    fn follows_the_float_product_and_ignores_other_rows() {
        let (weights, input) = (waves(37, 1536, 0.37), waves(70, 1536, 0.371));
        let layer = Linear::new(&weights, vec![0.5; 37]);
        let output = layer.apply(&input);
        for (input_row, output_row) in input.iter().zip(output.iter()) {
            for (weight_row, got) in weights.iter().zip(output_row) {
                let exact = 0.5 + input_row.iter().zip(weight_row).map(|(a, b)| a * b).sum::<f32>();
                assert!((got - exact).abs() < 1.5, "{got} against {exact}");
            }
        }
        assert_eq!(layer.apply(&Rows::new(input.row(69).to_vec(), 1536)).row(0), output.row(69));
    }

    #[test]
    fn no_pair_of_weights_can_saturate_sixteen_bits() {
        for row in waves(50, 384, 0.013).iter() {
            let mut levels = [0; 384];
            quantize_weights(row, &mut levels);
            let widest = levels.chunks(2).map(|pair| (i32::from(pair[0]) + i32::from(pair[1])).abs()).max();
            assert!(matches!(widest, Some(126..=128)), "{widest:?}");
        }
    }
}
