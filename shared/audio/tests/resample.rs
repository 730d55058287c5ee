//! Resampling against tones, whose value at any instant is known exactly.

use std::f64::consts::TAU;

use saidso_audio::{SAMPLE_RATE, resample};

const RATES: [u32; 9] = [8_000, 11_025, 12_000, 22_050, 32_000, 44_100, 44_101, 48_000, 96_000];

fn tone(hertz: f64, rate: u32, seconds: u32) -> Vec<f32> {
    (0..rate * seconds).map(|n| (TAU * hertz * f64::from(n) / f64::from(rate)).sin() as f32).collect()
}

/// Leaves out the edges, where the tone starts and stops abruptly.
fn largest_error(actual: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(actual.len(), expected.len());
    let inner = 2000..actual.len() - 2000;
    inner.map(|n| (actual[n] - expected[n]).abs()).fold(0.0, f32::max)
}

#[test]
fn keeps_the_level_and_phase_of_speech_frequencies() {
    for rate in RATES {
        for hertz in [200.0, 3400.0] {
            let error = largest_error(&resample(&tone(hertz, rate, 3), rate), &tone(hertz, SAMPLE_RATE, 3));
            assert!(error < 1e-3, "{hertz} Hz at {rate} Hz is off by {error}");
        }
    }
}

#[test]
fn removes_what_would_alias() {
    let output = resample(&tone(8_500.0, 44_100, 1), 44_100);
    assert!(largest_error(&output, &vec![0.0; 16_000]) < 1e-4);
}

#[test]
fn short_clips_keep_their_duration_and_leave_nothing_behind() {
    for rate in RATES {
        for length in [0, 1, 2, 441, 1000] {
            let expected = (length as f64 * f64::from(SAMPLE_RATE) / f64::from(rate)).ceil() as usize;
            assert_eq!(resample(&vec![1.0; length], rate).len(), expected);
            assert!(resample(&vec![0.0; length], rate).iter().all(|&sample| sample == 0.0));
        }
    }
}
