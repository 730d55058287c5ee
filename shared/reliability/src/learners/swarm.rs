//! Weights for averaging predictors, found by a particle swarm (Kennedy and Eberhart 1995).
//!
//! As in Paquet and Engelbrecht (2003), particles start on the plane where the weights sum to one, and
//! each pull is scaled by a single random number, so they stay on it.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::RngExt;

use super::seeded;

const FEWEST_PARTICLES: usize = 20;
const ITERATIONS: usize = 400;
const INERTIA: f32 = 0.72;
const ATTRACTION: f32 = 1.49;
/// Smaller weights are dropped, and their predictors with them.
const NEGLIGIBLE: f32 = 0.005;

struct Particle {
    position: Array1<f32>,
    velocity: Array1<f32>,
    best: (f32, Array1<f32>),
}

/// Non-negative weights that sum to one and minimise the squared error of the weighted mean of
/// `predictions`, which has a row for each target and a column for each predictor.
pub fn swarm_weights(predictions: ArrayView2<f32>, targets: ArrayView1<f32>) -> Vec<f32> {
    let count = predictions.ncols();
    // Since the weights sum to one, the error of the mean is a quadratic form of the predictors' errors.
    let errors = &predictions - &targets.insert_axis(Axis(1));
    let products: Array2<f32> = errors.t().dot(&errors);
    let cost = |weights: &Array1<f32>| products.dot(weights).dot(weights);

    let mut rng = seeded(0);
    // One particle starts at each predictor, so the swarm spans the plane and never does worse than one.
    let mut swarm: Vec<Particle> = (0..count + FEWEST_PARTICLES)
        .map(|index| {
            let share = |at| if index < count { f32::from(at == index) } else { rng.random_range(0.01..1.0) };
            let position = onto_simplex(Array1::from_shape_fn(count, share), 0.0);
            Particle { velocity: Array1::zeros(count), best: (cost(&position), position.clone()), position }
        })
        .collect();
    let mut leader = (f32::INFINITY, Array1::from_elem(count, 1.0 / count as f32));
    for _ in 0..ITERATIONS {
        for particle in &mut swarm {
            if particle.best.0 < leader.0 {
                leader = particle.best.clone();
            }
            particle.velocity *= INERTIA;
            for goal in [&particle.best.1, &leader.1] {
                particle.velocity.scaled_add(ATTRACTION * rng.random::<f32>(), &(goal - &particle.position));
            }
            // The linear swarm cannot leave the span of its particles once they gather; trading a little
            // weight between two predictors keeps it searching, and keeps the sum.
            let trade = 0.02 * rng.random::<f32>();
            particle.velocity[rng.random_range(0..count)] += trade;
            particle.velocity[rng.random_range(0..count)] -= trade;
            particle.position = onto_simplex(&particle.position + &particle.velocity, 0.0);
            let reached = cost(&particle.position);
            if reached < particle.best.0 {
                particle.best = (reached, particle.position.clone());
            }
        }
    }
    onto_simplex(leader.1, NEGLIGIBLE).to_vec()
}

fn onto_simplex(mut weights: Array1<f32>, least: f32) -> Array1<f32> {
    weights.mapv_inplace(|weight| if weight > least { weight } else { 0.0 });
    &weights / weights.sum()
}
