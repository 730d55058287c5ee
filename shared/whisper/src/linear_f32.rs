//! The dense layer without quantisation, to measure what int8 costs.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use crate::kernels::Rows;

thread_local!(static GEMM: GemmExecutor = GemmExecutor::new());

pub struct Linear {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

pub(crate) struct QuantizedRows(Rows);

impl QuantizedRows {
    pub fn new(input: &Rows) -> Self {
        Self(input.clone())
    }
}

impl Linear {
    pub fn new(weights: &Rows, bias: Vec<f32>) -> Self {
        let matrix = NdTensorView::from_data([weights.count(), weights.width()], weights.values());
        Self { weights: GEMM.with(|gemm| gemm.prepack_b(matrix.transposed())), bias }
    }

    pub fn apply(&self, input: &Rows) -> Rows {
        let mut output = Rows::zeros(input.count(), self.bias.len());
        let rows =
            GemmInputA::Unpacked(NdTensorView::from_data([input.count(), input.width()], input.values()));
        let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..GemmOptions::default() };
        GEMM.with(|gemm| gemm.gemm(output.values_mut(), rows, GemmInputB::Packed(&self.weights), options))
            .expect("the input has this layer's width");
        output
    }

    pub(crate) fn apply_quantized(&self, input: &QuantizedRows) -> Rows {
        self.apply(&input.0)
    }
}
