//! Turns a likelihood ratio into a probability and a decision.

use saidso_types::{Decision, Failure};

use crate::Evidence;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DecisionRule {
    prior: f64,
    threshold: f64,
}

impl DecisionRule {
    pub fn new(prior: f64, threshold: f64) -> Result<Self, Failure> {
        if !(prior > 0.0 && prior < 1.0) {
            return Err(Failure::invalid(format!("the prior must be above 0 and below 1, not {prior}")));
        }
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Failure::invalid(format!("the threshold must be from 0 to 1, not {threshold}")));
        }
        Ok(Self { prior, threshold })
    }

    /// Bayes' rule: the posterior odds are the prior odds times the likelihood ratio.
    pub fn probability(self, score: f64) -> f64 {
        saidso_learning::sigmoid(score + saidso_learning::log_odds(self.prior))
    }

    /// No prior, however high, finds a term in audio that holds no speech.
    pub fn decide(self, evidence: &Evidence) -> Decision {
        if !evidence.no_speech && self.probability(evidence.score) >= self.threshold {
            Decision::Accept
        } else {
            Decision::Reject
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_posterior_follows_bayes_rule() {
        // Prior odds of 1 to 9, times a ratio of 36, are odds of 4 to 1.
        let rule = DecisionRule::new(0.1, 0.5).unwrap();
        assert!((rule.probability(36_f64.ln()) - 0.8).abs() < 1e-12);
        assert_eq!((rule.probability(-1e6), rule.probability(1e6)), (0.0, 1.0));
    }

    #[test]
    fn silence_is_rejected_at_any_prior() {
        let rule = DecisionRule::new(0.999, 0.5).unwrap();
        let evidence = Evidence { score: -3.0, ..Evidence::default() };
        assert_eq!(rule.decide(&evidence), Decision::Accept);
        assert_eq!(rule.decide(&Evidence { no_speech: true, ..evidence }), Decision::Reject);
    }

    #[test]
    fn impossible_settings_are_refused() {
        for (prior, threshold) in [(0.0, 0.5), (1.0, 0.5), (f64::NAN, 0.5), (0.5, 50.0), (0.5, f64::NAN)] {
            assert!(DecisionRule::new(prior, threshold).is_err(), "{prior} {threshold}");
        }
    }
}
