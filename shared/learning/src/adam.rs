//! Kingma and Ba's optimiser (2015).

/// The share of each new gradient in the running means: one minus the paper's betas.
const MOMENTUM_UPTAKE: f32 = 0.1;
const ENERGY_UPTAKE: f32 = 0.01;

pub struct Adam {
    /// For each parameter, running means of its gradient and of the gradient's square.
    momentum: Vec<f32>,
    energy: Vec<f32>,
    damping: f32,
    /// `None` where the means' start at zero is not corrected for.
    steps: Option<i32>,
}

impl Adam {
    pub fn new(parameters: usize) -> Self {
        Self { steps: Some(0), ..Self::damped(parameters, 1e-8) }
    }

    /// For sparse gradients: those well below `damping` move their parameters in proportion to their size.
    /// The first steps are not corrected, so the caller warms the rate up.
    pub fn damped(parameters: usize, damping: f32) -> Self {
        Self { momentum: vec![0.0; parameters], energy: vec![0.0; parameters], damping, steps: None }
    }

    /// Moves each parameter against its gradient, by about `rate` at most.
    pub fn descend<'a>(
        &mut self,
        parameters: impl IntoIterator<Item = &'a mut f32>,
        gradient: impl IntoIterator<Item = f32>,
        mut rate: f32,
    ) {
        if let Some(steps) = &mut self.steps {
            *steps += 1;
            let filled = |uptake: f32| 1.0 - (1.0 - uptake).powi(*steps);
            rate *= filled(ENERGY_UPTAKE).sqrt() / filled(MOMENTUM_UPTAKE);
        }
        let means = self.momentum.iter_mut().zip(&mut self.energy);
        for ((parameter, slope), (momentum, energy)) in parameters.into_iter().zip(gradient).zip(means) {
            *momentum += MOMENTUM_UPTAKE * (slope - *momentum);
            *energy += ENERGY_UPTAKE * (slope * slope - *energy);
            *parameter -= rate * *momentum / (energy.sqrt() + self.damping);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Five steps of `torch.optim.Adam(lr=0.1, betas=(0.9, 0.99))` on the sum of squares, from the same start.
    #[test]
    fn follows_pytorch() {
        let (mut adam, mut point) = (Adam::new(2), [1.0, -0.2]);
        for _ in 0..5 {
            let gradient = point.map(|x| 2.0 * x);
            adam.descend(&mut point, gradient, 0.1);
        }
        for (ours, theirs) in point.into_iter().zip([0.507542, 0.117365]) {
            assert!((ours - theirs).abs() < 1e-5, "{point:?}");
        }
    }
}
