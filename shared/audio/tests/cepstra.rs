//! Cepstral features against the numbers that `reference/cepstra.py` wrote.

use saidso_audio::features::{LpcCepstra, Mfcc};

#[test]
fn cepstra_agree_with_scipy() {
    let chirp = |i: f64| 0.3 * (0.1 * i + 1e-4 * i * i).sin();
    let noise = |i: f64| (i * i * 7919.0 % 1009.0) / 5045.0 - 0.1;
    let samples: Vec<f32> = (0..1600).map(f64::from).map(|i| (chirp(i) + noise(i)) as f32).collect();
    let mfcc = Mfcc::new(24, 100.0..7600.0).features(&samples);
    let lpc = LpcCepstra::new().features(&samples);

    let reference = include_str!("reference/cepstra.txt");
    assert_eq!(mfcc.dim(), (reference.lines().count(), Mfcc::WIDTH));
    assert_eq!(lpc.dim(), (reference.lines().count(), LpcCepstra::WIDTH));
    for (frame, line) in reference.lines().enumerate() {
        let ours = mfcc.row(frame).into_iter().chain(lpc.row(frame));
        for (column, (ours, theirs)) in ours.zip(line.split(' ')).enumerate() {
            let difference = ours - theirs.parse::<f32>().unwrap();
            assert!(difference.abs() < 2e-3, "frame {frame}, column {column}: {ours} against {theirs}");
        }
    }
}

#[test]
fn silence_a_pure_tone_and_too_little_audio_give_finite_features() {
    let tone: Vec<f32> = (0..4000).map(|i| (i as f32 * 0.2).sin()).collect();
    for (samples, frames) in [(&[0.0; 4000][..], 23), (&tone, 23), (&tone[..399], 0)] {
        for features in [Mfcc::new(24, 100.0..7600.0).features(samples), LpcCepstra::new().features(samples)]
        {
            assert_eq!(features.nrows(), frames);
            assert!(features.iter().all(|value| value.is_finite()));
        }
    }
}
