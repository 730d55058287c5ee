//! The paper's four ways to turn likelihoods into a verification score.

use std::ops::Range;
use std::sync::Arc;

use ndarray::ArrayView2;
use saidso_types::Span;

use super::vocabulary::Keyword;
use crate::gate::Gate;

/// What a keyword's likelihood is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The Integrated Model of all speech.
    #[default]
    Im,
    /// The three keywords that are most like it.
    Cohort,
    /// All the other keywords.
    Antiword,
    /// Nothing.
    Direct,
}

/// A recipe's trained models.
pub trait Observer: Send + Sync {
    /// Takes a window as the recipe's front end gave it.
    fn observe(self: Arc<Self>, frames: ArrayView2<'_, f32>) -> Box<dyn Observation>;
}

/// A stretch of a window, in the models' own frames.
pub type Place = Range<usize>;

/// What a recipe's models make of one window. Keywords are indices into the vocabulary.
pub trait Observation: Send {
    /// The places where the keyword fits better than it does nearby.
    fn places(&mut self, keyword: usize) -> Vec<Place>;

    /// log p(Y | keyword), for the audio Y at a place.
    fn log_likelihood(&mut self, keyword: usize, place: &Place) -> f64;

    /// A score that rises with log p(Y | keyword) - log p(Y | IM).
    fn against_integrated(&mut self, keyword: usize, place: &Place, vocabulary: &[Keyword]) -> f64;

    fn span(&self, place: &Place) -> Span;
}

impl Method {
    pub const ALL: [Self; 4] = [Self::Im, Self::Cohort, Self::Antiword, Self::Direct];

    pub fn name(self) -> &'static str {
        match self {
            Self::Im => "im",
            Self::Cohort => "cohort",
            Self::Antiword => "antiword",
            Self::Direct => "direct",
        }
    }

    /// The measure and the span of each place of a keyword that the gate admits, best first.
    pub(super) fn rank(
        self,
        seen: &mut dyn Observation,
        vocabulary: &[Keyword],
        keyword: usize,
        gate: Gate,
    ) -> Vec<(f64, Span)> {
        let places = seen.places(keyword).into_iter().filter_map(|place| {
            let span = seen.span(&place);
            gate.admits(span).then(|| (self.measure(seen, vocabulary, keyword, &place), span))
        });
        let mut places: Vec<_> = places.collect();
        places.sort_by(|a, b| b.0.total_cmp(&a.0));
        places
    }

    /// Whether the method needs a second keyword.
    pub(super) fn needs_rivals(self) -> bool {
        matches!(self, Self::Cohort | Self::Antiword)
    }

    /// The uncalibrated score of a keyword at a place.
    fn measure(
        self,
        seen: &mut dyn Observation,
        vocabulary: &[Keyword],
        keyword: usize,
        place: &Place,
    ) -> f64 {
        let rivals = match self {
            Self::Im => return seen.against_integrated(keyword, place, vocabulary),
            Self::Cohort => vocabulary[keyword].cohort.clone(),
            Self::Antiword => (0..vocabulary.len()).filter(|&rival| rival != keyword).collect(),
            Self::Direct => Vec::new(),
        };
        let alternatives = rivals.iter().map(|&rival| (1.0, seen.log_likelihood(rival, place)));
        let alternative = log_weighted_mean(&alternatives.collect::<Vec<_>>()).unwrap_or(0.0);
        (seen.log_likelihood(keyword, place) - alternative) / place.len() as f64
    }
}

/// The log of a weighted mean of likelihoods, each given as a weight and a logarithm.
pub fn log_weighted_mean(terms: &[(f64, f64)]) -> Option<f64> {
    let largest = terms.iter().map(|&(_, log)| log).reduce(f64::max)?;
    let sum: f64 = terms.iter().map(|(weight, log)| weight * (log - largest).exp()).sum();
    Some(largest + (sum / terms.iter().map(|(weight, _)| weight).sum::<f64>()).ln())
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Known([f64; 4]);

    impl Observation for Known {
        fn places(&mut self, _: usize) -> Vec<Place> {
            Vec::new()
        }

        fn log_likelihood(&mut self, keyword: usize, _: &Place) -> f64 {
            self.0[keyword].ln()
        }

        fn against_integrated(&mut self, _: usize, _: &Place, _: &[Keyword]) -> f64 {
            f64::NAN
        }

        fn span(&self, _: &Place) -> Span {
            Span::default()
        }
    }

    #[test]
    fn the_baselines_are_log_ratios_a_frame() {
        let vocabulary =
            vec![Keyword { text: String::new(), prior: 0.25, cohort: vec![1, 2], is_spelled: false }; 4];
        let mut seen = Known([0.6, 0.1, 0.3, 0.5]);
        for (method, ratio) in [(Method::Direct, 0.6), (Method::Cohort, 3.0), (Method::Antiword, 2.0_f64)] {
            let score = method.measure(&mut seen, &vocabulary, 0, &(5..15));
            assert!((score - ratio.ln() / 10.0).abs() < 1e-12, "{method:?}: {score}");
        }
    }
}
