//! Error rates of a detector. Each trial is a value and whether the term was said.
//!
//! Rates are fractions, and `None` unless both kinds of trial are present.

const CALIBRATION_BINS: usize = 10;
/// Probabilities stay this far from 0 and 1 in a logarithm, as in NIST's sclite.
const LEAST_PROBABILITY: f64 = 1e-7;

/// The false-accept and miss rates at each threshold, from rejecting all to accepting all.
/// Empty unless both kinds of trial are present.
pub fn det_curve(scored: &[(f64, bool)]) -> Vec<(f64, f64)> {
    let Some((targets, others)) = class_sizes(scored) else { return Vec::new() };
    let mut sorted = scored.to_vec();
    sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut missed, mut let_in) = (targets, 0.0);
    let steps = sorted.chunk_by(|a, b| a.0 == b.0).map(|tied| {
        let said = tied.iter().filter(|(_, said)| *said).count();
        missed -= said as f64;
        let_in += (tied.len() - said) as f64;
        (let_in / others, missed / targets)
    });
    std::iter::once((0.0, 1.0)).chain(steps).collect()
}

/// Where misses equal false accepts, interpolated across tied scores.
pub fn equal_error_rate(scored: &[(f64, bool)]) -> Option<f64> {
    det_curve(scored).array_windows().find_map(|&[(false_accept, miss), (next_false_accept, next_miss)]| {
        let (let_in, gained) = (next_false_accept - false_accept, miss - next_miss);
        (next_miss <= next_false_accept)
            .then(|| false_accept + let_in * (miss - false_accept) / (gained + let_in))
    })
}

/// The expected calibration error of probabilities at a prior of one half: ten equal bins,
/// with the two classes weighted equally.
pub fn calibration_error(probabilities: &[(f64, bool)]) -> Option<f64> {
    let (targets, others) = class_sizes(probabilities)?;
    let mut bins = [0.0; CALIBRATION_BINS];
    for &(probability, said) in probabilities {
        let bin = ((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1);
        bins[bin] += (probability - f64::from(said)) / (2.0 * if said { targets } else { others });
    }
    Some(bins.iter().map(|excess| excess.abs()).sum())
}

/// NIST's normalised cross entropy: 1 is perfect, and 0 is no better than always answering
/// with the share of true trials. The probabilities should have that share as their prior.
pub fn normalised_cross_entropy(probabilities: &[(f64, bool)]) -> Option<f64> {
    let (targets, others) = class_sizes(probabilities)?;
    let surprise = |probability: f64, said: bool| {
        -(if said { probability } else { 1.0 - probability }).max(LEAST_PROBABILITY).ln()
    };
    let share = targets / (targets + others);
    let baseline = targets * surprise(share, true) + others * surprise(share, false);
    let total: f64 = probabilities.iter().map(|&(probability, said)| surprise(probability, said)).sum();
    Some(1.0 - total / baseline)
}

fn class_sizes(trials: &[(f64, bool)]) -> Option<(f64, f64)> {
    let targets = trials.iter().filter(|(_, said)| *said).count();
    (targets > 0 && targets < trials.len()).then(|| (targets as f64, (trials.len() - targets) as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trials(said: &[f64], not_said: &[f64]) -> Vec<(f64, bool)> {
        said.iter().map(|&value| (value, true)).chain(not_said.iter().map(|&value| (value, false))).collect()
    }

    #[test]
    fn equal_error_rates_match_those_worked_by_hand() {
        let cases = [
            (trials(&[2.0, 3.0], &[0.0, f64::NEG_INFINITY]), Some(0.0)),
            (trials(&[0.0], &[1.0]), Some(1.0)),
            (trials(&[1.0, 1.0], &[1.0, 1.0, 1.0]), Some(0.5)),
            (trials(&[4.0, 3.0, 2.0, 0.0], &[1.0, -1.0]), Some(0.25)),
            // The tie runs from (0, 1/2) to (1/4, 0), and crosses the diagonal at 1/6.
            (trials(&[2.0, 1.0], &[1.0, 0.0, 0.0, 0.0]), Some(1.0 / 6.0)),
            (trials(&[1.0], &[]), None),
        ];
        for (scored, expected) in cases {
            assert_eq!(equal_error_rate(&scored), expected, "{scored:?}");
        }
    }

    #[test]
    fn calibration_error_weighs_the_classes_equally() {
        assert_eq!(calibration_error(&trials(&[0.5], &[0.5; 8])), Some(0.0));
        assert_eq!(calibration_error(&trials(&[1.0, 0.75], &[0.25; 4])), Some(0.0625 + 0.125));
    }

    #[test]
    fn cross_entropy_runs_from_guessing_the_share_to_certainty() {
        assert_eq!(normalised_cross_entropy(&trials(&[1.0], &[0.0; 3])), Some(1.0));
        assert!(normalised_cross_entropy(&trials(&[0.25], &[0.25; 3])).unwrap().abs() < 1e-12);
        assert!(
            normalised_cross_entropy(&trials(&[0.0], &[0.0])).is_some_and(|nce| nce.is_finite() && nce < 0.0)
        );
    }
}
