//! Whisper's input features.

use saidso_audio::mel::{FRAME, HOP, MelSpectrogram};

use crate::kernels::Rows;

/// `frames` rows of scaled log power, with silence after the end of `samples`.
pub(crate) fn log_mel(bands: &MelSpectrogram, samples: &[f32], frames: usize) -> Rows {
    // Frames are centred on their hop, with the start of the audio mirrored.
    let mirrored = (1..=FRAME / 2).rev().map(|i| samples.get(i).copied().unwrap_or(0.0));
    let mut padded: Vec<f32> = mirrored.chain(samples.iter().copied()).collect();
    padded.resize((frames - 1) * HOP + FRAME, 0.0);

    let mut power = bands.power(&padded);
    power.mapv_inplace(|power| power.max(1e-10).ln() * std::f32::consts::LOG10_E);
    let floor = power.fold(f32::MIN, |loudest, &level| loudest.max(level)) - 8.0;
    power.mapv_inplace(|level| (level.max(floor) + 4.0) / 4.0);
    let width = power.ncols();
    Rows::new(power.into_raw_vec_and_offset().0, width)
}
