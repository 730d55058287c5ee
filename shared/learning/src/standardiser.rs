//! Gives each feature zero mean and unit variance.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, NdFloat};
use serde::{Deserialize, Serialize};

/// A feature that deviates less than this in training is constant, and always becomes zero.
const LEAST_DEVIATION: f64 = 1e-6;
/// In standard deviations.
const WILDEST: f64 = 6.0;

/// Packs and reliability models store it as it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standardiser<F = f32> {
    pub mean: Vec<F>,
    /// One over the standard deviation.
    pub scale: Vec<F>,
}

impl<F: NdFloat + Into<f64>> Standardiser<F> {
    /// Over the rows of all the `parts`, each of which is `[row, feature]` with `width` features.
    pub fn fit<'a>(parts: impl IntoIterator<Item = ArrayView2<'a, F>>, width: usize) -> Self {
        let (mut sum, mut squares, mut rows) = (Array1::<f64>::zeros(width), Array1::<f64>::zeros(width), 0);
        for part in parts.into_iter().map(|part| part.mapv(Into::<f64>::into)) {
            sum += &part.sum_axis(Axis(0));
            squares += &part.pow2().sum_axis(Axis(0));
            rows += part.nrows();
        }
        let mean = sum / rows.max(1) as f64;
        let deviation = (squares / rows.max(1) as f64 - mean.pow2()).sqrt();
        let scale =
            deviation.mapv(|deviation| if deviation > LEAST_DEVIATION { deviation.recip() } else { 0.0 });
        Self { mean: mean.mapv(float).to_vec(), scale: scale.mapv(float).to_vec() }
    }

    pub fn width(&self) -> usize {
        self.mean.len()
    }

    /// Whether one that was read from a file is whole, and takes rows of this width.
    pub fn takes(&self, width: usize) -> bool {
        [&self.mean, &self.scale].iter().all(|part| part.len() == width && part.iter().all(|x| x.is_finite()))
    }

    /// Takes and gives `[row, feature]`.
    pub fn apply(&self, rows: ArrayView2<'_, F>) -> Array2<F> {
        (&rows - &ArrayView1::from(&self.mean)) * ArrayView1::from(&self.scale)
    }

    /// The same, clipped as by [`standardise_clipped`].
    pub fn apply_clipped(&self, rows: ArrayView2<'_, F>) -> Array2<F> {
        self.apply(rows).mapv_into(clip)
    }

    pub fn clipped_row<'a>(&'a self, row: &'a [F]) -> impl Iterator<Item = F> + 'a {
        standardise_clipped(row, &self.mean, &self.scale)
    }
}

/// One row, with outliers clipped so that a wild feature cannot decide alone.
pub fn standardise_clipped<F: NdFloat>(row: &[F], mean: &[F], scale: &[F]) -> impl Iterator<Item = F> {
    row.iter().zip(mean).zip(scale).map(|((&value, &mean), &scale)| clip((value - mean) * scale))
}

fn clip<F: NdFloat>(value: F) -> F {
    value.clamp(float(-WILDEST), float(WILDEST))
}

fn float<F: NdFloat>(value: f64) -> F {
    F::from(value).expect("any float converts to another")
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn parts_are_pooled_a_constant_is_ignored_and_an_outlier_is_clipped() {
        let parts = [array![[1.0_f32, 0.3], [1.0, 0.3], [5.0, 0.3]], array![[5.0, 0.3]]];
        let standardiser = Standardiser::fit(parts.iter().map(|part| part.view()), 2);
        let rows = array![[4.0, 9.0], [-37.0, 0.3]];
        assert_eq!(standardiser.apply(rows.view()), array![[0.5, 0.0], [-20.0, 0.0]]);
        assert_eq!(standardiser.apply_clipped(rows.view()), array![[0.5, 0.0], [-6.0, 0.0]]);
        assert_eq!(standardiser.clipped_row(&[43.0, 9.0]).collect::<Vec<_>>(), [6.0, 0.0]);
    }
}
