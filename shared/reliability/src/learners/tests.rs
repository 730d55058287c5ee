use ndarray::{Array2, array};
use rand::RngExt;
use saidso_evaluation::pearson;
use saidso_learning::sigmoid;

use super::*;

fn examples(seed: u64, target: impl Fn(&[f32]) -> f32) -> Examples {
    let mut rng = seeded(seed);
    let rows: Vec<[f32; 8]> = (0..600).map(|_| std::array::from_fn(|_| rng.random())).collect();
    Examples::new(rows.iter().map(|row| (row.as_slice(), target(row), 1.0)))
}

/// The target depends on column 2 in a straight line and on column 5 in a valley.
pub fn curved_examples(seed: u64) -> Examples {
    examples(seed, |x| 0.3 * x[2] + 2.0 * (x[5] - 0.5).powi(2))
}

fn held_out_correlation(predict: impl Fn(&[f32]) -> f32) -> f64 {
    let test = curved_examples(2);
    let pairs = (0..test.len()).map(|row| (predict(test.row(row)).into(), test.targets[row].into()));
    pearson(&pairs.collect::<Vec<_>>())
}

#[test]
fn least_squares_recovers_a_plane() {
    let linear = Linear::fit(&examples(1, |x| 0.1 + 0.5 * x[0] - 0.2 * x[7])).unwrap();
    assert!((linear.predict(&[1.0, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.5]) - 0.5).abs() < 2e-3);
}

#[test]
fn nonlinear_learners_find_the_valley_that_a_line_cannot() {
    let training = curved_examples(1);
    let linear = Linear::fit(&training).unwrap();
    assert!(held_out_correlation(|row| linear.predict(row)) < 0.6);
    let forest = Forest::fit(&training).unwrap();
    assert!(held_out_correlation(|row| forest.predict(row)) > 0.9);
    let booster = Booster::fit(&training, BoosterShape { trees: 200, depth: 3, rate: 0.1 });
    assert!(held_out_correlation(|row| sigmoid(booster.predict(row))) > 0.95);
    for logistic in [false, true] {
        let net =
            Net::fit(&training, NetShape { hidden: 8, epochs: 150, weight_decay: 0.0, logistic, seed: 0 });
        let link = if logistic { sigmoid } else { std::convert::identity };
        assert!(held_out_correlation(|row| link(net.predict(row))) > 0.95);
    }
}

#[test]
fn selection_and_importance_find_the_features_that_matter() {
    let training = curved_examples(1);
    for criterion in [Criterion::Correlation, Criterion::SquaredError] {
        assert_eq!(select_sequentially(&training, Wrapper::Linear, criterion)[0], 2);
        assert_eq!(select_sequentially(&training, Wrapper::Tree, criterion)[..2], [5, 2]);
        assert!(select_sequentially(&training, Wrapper::Net, criterion).contains(&2));
    }
    let importance = permutation_importance(&training).unwrap();
    assert!(importance[5] > importance[2]);
    assert!([0, 1, 3, 4, 6, 7].iter().all(|&noise| importance[2] > 10.0 * importance[noise]));
}

#[test]
fn the_swarm_finds_the_mixture_that_made_the_targets() {
    let mut rng = seeded(3);
    let predictions = Array2::from_shape_simple_fn((200, 5), || rng.random::<f32>());
    let mixture = array![0.5, 0.0, 0.3, 0.2, 0.0];
    let weights = swarm_weights(predictions.view(), predictions.dot(&mixture).view());
    assert!(
        weights.iter().zip(&mixture).all(|(found, expected)| (found - expected).abs() < 0.01),
        "{weights:?}"
    );
    assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-5);
}
