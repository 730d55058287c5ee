//! Brings the quiet stretches of a window up towards the loud ones.

use saidso_audio::SAMPLE_RATE;

const BLOCK: usize = SAMPLE_RATE as usize / 20;
/// A block's level is that of the loudest within this many blocks, so that a word keeps its shape.
const REACH: usize = 6;
/// 18 dB: enough for a far speaker, and too little to make speech of the background.
const MOST_GAIN: f32 = 8.0;

pub(super) fn levelled(samples: &[f32]) -> Vec<f32> {
    let level = |block: &[f32]| block.iter().map(|sample| sample * sample).sum::<f32>().sqrt();
    let levels: Vec<f32> = samples.chunks(BLOCK).map(level).collect();
    let loudest = |levels: &[f32]| levels.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let peak = loudest(&levels);
    let gain = |block: usize| {
        let near = &levels[block.saturating_sub(REACH)..levels.len().min(block + REACH + 1)];
        (peak / loudest(near)).min(MOST_GAIN)
    };
    let gains: Vec<f32> = (0..=levels.len()).map(gain).collect();
    let ramped = samples.chunks(BLOCK).zip(gains.array_windows()).flat_map(|(samples, &[from, to])| {
        samples
            .iter()
            .zip(0_u16..)
            .map(move |(sample, index)| sample * (from + (to - from) * f32::from(index) / BLOCK as f32))
    });
    ramped.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quiet_turn_rises_to_the_loud_one_but_the_background_does_not() {
        let second = SAMPLE_RATE as usize;
        let samples = levelled(&[0.5, 0.1, 0.001].map(|level| vec![level; second]).concat());
        for (turn, expected) in [0.5, 0.5, 0.008].into_iter().enumerate() {
            let level = samples[turn * second + second / 2];
            assert!((level / expected - 1.0).abs() < 1e-3, "{level} in turn {turn}");
        }
    }
}
