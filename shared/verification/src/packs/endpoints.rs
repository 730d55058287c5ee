//! Finds speech by its level. A level is the natural log of a 10 ms frame's power.

use std::ops::Range;

use ndarray::ArrayView1;
use saidso_audio::mel::HOP;

pub const DECIBEL: f32 = std::f32::consts::LN_10 / 10.0;
/// A pause this long, in frames, may be the closure of a stop inside a word.
const LONGEST_CLOSURE: usize = 15;
const SHORTEST_SPEECH: usize = 6;
/// Frames on each side within which a peak sets the reference level.
const PEAK_REACH: usize = 50;

/// The level of each 10 ms, less any constant offset.
pub fn levels(samples: &[f32]) -> Vec<f32> {
    let level = |frame: ArrayView1<'_, f32>| {
        let mean = frame.sum() / HOP as f32;
        (frame.dot(&frame) / HOP as f32 - mean * mean).max(1e-12).ln()
    };
    samples.chunks_exact(HOP).map(ArrayView1::from).map(level).collect()
}

/// Whether nothing rises above the last few bits of 16-bit audio.
pub fn is_silent(levels: &[f32]) -> bool {
    peak(levels) < -75.0 * DECIBEL
}

/// Whether the audio is silent, or too short or steady to hold a word.
pub fn is_speechless(levels: &[f32]) -> bool {
    levels.len() < SHORTEST_SPEECH
        || is_silent(levels)
        || levels.iter().copied().fold(f32::MAX, f32::min) > peak(levels) - 5.0 * DECIBEL
}

/// How much of a word's faint edges counts as speech.
pub struct Endpointer {
    /// The threshold is at most this many decibels below the peak.
    depth: f32,
    /// Frames added on each side.
    margin: usize,
}

/// For segmental models, which need endpoints that do not wander with breaths and echoes.
pub const STEADY: Endpointer = Endpointer { depth: 25.0, margin: 3 };
/// For chains, which can skip what does not belong but need every fricative.
pub const GENEROUS: Endpointer = Endpointer { depth: 32.0, margin: 0 };

impl Endpointer {
    /// Each stretch of speech, in order. The whole is one stretch if nothing stands out.
    pub fn stretches(&self, levels: &[f32]) -> Vec<Range<usize>> {
        let mut sorted = levels.to_vec();
        sorted.sort_by(f32::total_cmp);
        let (Some(&noise), Some(&top)) = (sorted.get(sorted.len() / 10), sorted.last()) else {
            return Vec::new();
        };
        // Clear of the noise, yet never up among the vowels.
        let threshold = (noise + 8.0 * DECIBEL).clamp(top - self.depth * DECIBEL, top - 14.0 * DECIBEL);

        let mut found: Vec<Range<usize>> = Vec::new();
        for frame in (0..levels.len()).filter(|&frame| levels[frame] >= threshold) {
            match found.last_mut() {
                Some(last) if frame - last.end <= LONGEST_CLOSURE => last.end = frame + 1,
                _ => found.push(frame..frame + 1),
            }
        }
        found.retain(|stretch| {
            stretch.len() >= SHORTEST_SPEECH && peak(&levels[stretch.clone()]) > threshold + 6.0 * DECIBEL
        });
        if found.is_empty() {
            found.push(0..levels.len());
        }
        let widened = |stretch: Range<usize>| {
            stretch.start.saturating_sub(self.margin)..levels.len().min(stretch.end + self.margin)
        };
        found.into_iter().map(widened).collect()
    }

    /// The one word or phrase of a training clip: its loud stretches and what lies between them.
    pub fn utterance(&self, levels: &[f32]) -> Range<usize> {
        let energy =
            |stretch: &Range<usize>| levels[stretch.clone()].iter().map(|level| level.exp()).sum::<f32>();
        let stretches = self.stretches(levels);
        let most = stretches.iter().map(energy).fold(0.0, f32::max);
        let loud = stretches.into_iter().filter(|stretch| energy(stretch) >= 0.05 * most);
        loud.reduce(|first, next| first.start..next.end).unwrap_or_default()
    }
}

/// For each frame, the peak nearby. Levels relative to it depend neither on the gain nor on
/// distant speech. It stays within 30 dB of the highest peak, so that pauses stay quiet.
pub fn reference_levels(levels: &[f32]) -> Vec<f32> {
    const BLOCK: usize = 5;
    let peaks: Vec<f32> = levels.chunks(BLOCK).map(peak).collect();
    let lowest = peak(&peaks) - 30.0 * DECIBEL;
    let reach = PEAK_REACH / BLOCK;
    let nearby = |block: usize| peak(&peaks[block.saturating_sub(reach)..peaks.len().min(block + reach + 1)]);
    (0..peaks.len()).flat_map(|block| [nearby(block).max(lowest); BLOCK]).take(levels.len()).collect()
}

fn peak(levels: &[f32]) -> f32 {
    levels.iter().copied().fold(f32::MIN, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shaped(parts: &[(usize, f32)]) -> Vec<f32> {
        parts.iter().flat_map(|&(frames, decibels)| vec![decibels * DECIBEL; frames]).collect()
    }

    #[test]
    fn a_closure_stays_inside_its_word_and_a_click_is_left_out() {
        let word = [(20, -60.0), (20, -20.0), (8, -60.0), (10, -30.0)];
        let levels = shaped(&[&word[..], &[(30, -60.0), (2, -25.0), (30, -60.0), (10, -37.0)]].concat());
        assert_eq!(GENEROUS.stretches(&levels), [20..58, 120..130]);
        assert_eq!(GENEROUS.utterance(&levels), 20..58);
        assert_eq!(STEADY.utterance(&levels), 17..61);
    }

    #[test]
    fn silence_an_offset_and_a_steady_tone_hold_no_speech() {
        let tone: Vec<f32> = (0..8000).map(|i| (i as f32 * 0.3).sin()).collect();
        assert!(is_silent(&levels(&[0.0; 8000])) && is_silent(&levels(&[0.25; 8000])) && is_silent(&[]));
        assert!(is_speechless(&levels(&tone)) && !is_silent(&levels(&tone)));
        assert!(!is_speechless(&levels(&[&tone[..], &[0.0; 800]].concat())));
    }
}
