//! A few weighted frames that stand in for the silence up to 30 seconds.
//!
//! Whisper was trained on 1,500 frames and keeps working state in the silent
//! ones, so cutting them off harms it. Neighbouring silent frames are much
//! alike, though: one of them, with the logarithm of their number added to its
//! attention scores, does nearly the work of all.

/// The frames in Whisper's 30 seconds.
pub(crate) const FULL_LENGTH: usize = 1500;
/// Every frame is kept up to here, because the model uses those just after a short clip.
const DENSE_LENGTH: usize = 96;
/// Frames that thin out from the end of the audio to the first landmark.
const THINNED_FRAMES: usize = 16;
/// Landmarks stand for all frames from here on.
const LANDMARK_START: usize = 600;

/// A frame's position, and how many frames it stands for.
pub(crate) type StandIn = (usize, usize);

/// The silent frames that follow `encoded` ordinary ones, in a model of this width.
pub(crate) fn stand_ins(encoded: usize, width: usize) -> Vec<StandIn> {
    let dense_end = encoded.max(DENSE_LENGTH);
    let mut frames: Vec<StandIn> = (encoded..dense_end).map(|position| (position, 1)).collect();
    let landmarks = landmarks(width);
    let thinned_end =
        if landmarks.is_empty() { FULL_LENGTH } else { LANDMARK_START.max(dense_end + 100).min(FULL_LENGTH) };
    let mut start = dense_end;
    for step in 1..=THINNED_FRAMES {
        let end =
            (dense_end + (thinned_end - dense_end) * step.pow(2) / THINNED_FRAMES.pow(2)).max(start + 1);
        if end <= thinned_end {
            frames.push((start.midpoint(end), end - start));
            start = end;
        }
    }
    frames.extend(landmarks.iter().filter(|(position, _)| *position >= thinned_end));
    frames
}

/// Medoids of the late silent frames' states, from `tools/landmarks.py`. They
/// include the fixed positions that each model uses as attention sinks.
#[rustfmt::skip]
fn landmarks(width: usize) -> &'static [StandIn] {
    match width {
        384 => &[(690, 106), (718, 9), (799, 168), (840, 31), (982, 152), (1134, 150), (1300, 147), (1313, 11), (1443, 115), (1493, 7), (1497, 3), (1499, 1)],
        512 => &[(693, 143), (808, 110), (917, 119), (1032, 5), (1059, 121), (1208, 162), (1307, 62), (1373, 10), (1431, 137), (1453, 8), (1477, 21), (1499, 2)],
        768 => &[(646, 115), (776, 100), (879, 168), (990, 8), (995, 6), (1077, 14), (1112, 116), (1127, 110), (1279, 21), (1303, 123), (1399, 12), (1444, 107)],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_account_for_every_frame_of_the_thirty_seconds() {
        for (encoded, width) in [(5, 384), (96, 384), (425, 512), (96, 768), (5, 64), (1490, 64), (1500, 384)]
        {
            let frames = stand_ins(encoded, width);
            assert_eq!(encoded + frames.iter().map(|(_, count)| count).sum::<usize>(), FULL_LENGTH);
            assert!(frames.iter().all(|(position, _)| (encoded..FULL_LENGTH).contains(position)));
        }
    }
}
