//! How well predicted values follow measured ones. Each function takes (predicted, measured) pairs.

pub fn mean_squared_error(pairs: &[(f64, f64)]) -> f64 {
    pairs.iter().map(|(a, b)| (a - b).powi(2)).sum::<f64>() / pairs.len().max(1) as f64
}

/// Pearson's R; 0 when either side is constant.
pub fn pearson(pairs: &[(f64, f64)]) -> f64 {
    let count = pairs.len() as f64;
    let means = pairs.iter().fold((0.0, 0.0), |sum, (a, b)| (sum.0 + a / count, sum.1 + b / count));
    let centred = pairs.iter().map(|(a, b)| (a - means.0, b - means.1));
    let (ab, aa, bb) = centred.fold((0.0, 0.0, 0.0), |s, (a, b)| (s.0 + a * b, s.1 + a * a, s.2 + b * b));
    if aa.min(bb) > f64::EPSILON { ab / (aa * bb).sqrt() } else { 0.0 }
}

/// Spearman's rank correlation; tied values share their mean rank.
pub fn spearman(pairs: &[(f64, f64)]) -> f64 {
    let (a, b): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    pearson(&ranks(&a).into_iter().zip(ranks(&b)).collect::<Vec<_>>())
}

fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value| sorted.partition_point(|x| x < value) + sorted.partition_point(|x| x <= value);
    values.iter().map(|value| rank(value) as f64 / 2.0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_scipy() {
        let pairs = [(0.1, 0.0), (0.4, 0.5), (0.4, 0.2), (0.9, 0.6), (0.2, 0.2)];
        assert!((pearson(&pairs) - 0.860946).abs() < 1e-6);
        assert!((spearman(&pairs) - 0.921053).abs() < 1e-6);
        assert!((mean_squared_error(&pairs) - 0.03).abs() < 1e-9);
        assert_eq!(pearson(&[(1.0, 2.0), (1.0, 3.0)]), 0.0);
    }
}
