//! Times tokens by dynamic time warping over the alignment heads' attention.

/// For each token, the frame at which it starts. A token's `attention` is one
/// run of `frames` weights for each head.
pub(crate) fn start_frames(attention: &[Vec<f32>], frames: usize) -> Vec<usize> {
    if frames == 0 || attention.is_empty() {
        return vec![0; attention.len()];
    }
    let affinity = standardised_affinity(attention, frames);
    // best[token][frame]: the best path that gives `frame` to `token`.
    let mut best = vec![vec![f32::NEG_INFINITY; frames]; attention.len()];
    for token in 0..attention.len() {
        for frame in 0..frames {
            let before = predecessors(token, frame).map(|(t, f)| best[t][f]).reduce(f32::max);
            best[token][frame] = before.unwrap_or(0.0) + affinity[token][frame];
        }
    }
    let mut starts = vec![0; attention.len()];
    let mut cell = Some((attention.len() - 1, frames - 1));
    while let Some((token, frame)) = cell {
        starts[token] = frame;
        cell = predecessors(token, frame).max_by(|a, b| best[a.0][a.1].total_cmp(&best[b.0][b.1]));
    }
    starts
}

fn predecessors(token: usize, frame: usize) -> impl Iterator<Item = (usize, usize)> {
    [(0, 1), (1, 0), (1, 1)]
        .into_iter()
        .filter_map(move |(up, left)| Some((token.checked_sub(up)?, frame.checked_sub(left)?)))
}

/// Attention standardised over the tokens and summed over the heads. Raw weights
/// would pull every token to the few frames that all of them attend to.
fn standardised_affinity(attention: &[Vec<f32>], frames: usize) -> Vec<Vec<f32>> {
    let count = attention.len() as f32;
    let mut affinity = vec![vec![0.0; frames]; attention.len()];
    for head in (0..attention[0].len()).step_by(frames) {
        let (mut sums, mut squares) = (vec![0.0; frames], vec![0.0; frames]);
        for weights in attention {
            for ((sum, square), weight) in sums.iter_mut().zip(&mut squares).zip(&weights[head..]) {
                *sum += weight;
                *square += weight * weight;
            }
        }
        for (sum, square) in sums.iter_mut().zip(&mut squares) {
            *sum /= count;
            *square = (*square / count - *sum * *sum).max(1e-16).sqrt().recip();
        }
        for (row, weights) in affinity.iter_mut().zip(attention) {
            for (((total, weight), mean), scale) in
                row.iter_mut().zip(&weights[head..]).zip(&sums).zip(&squares)
            {
                *total += (weight - mean) * scale;
            }
        }
    }
    affinity
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_frame_that_every_token_attends_to_does_not_hold_them() {
        let attention: [Vec<f32>; 3] = [
            vec![0.7, 0.15, 0.15, 0.0, 0.0, 0.0],
            vec![0.7, 0.0, 0.0, 0.3, 0.0, 0.0],
            vec![0.7, 0.0, 0.0, 0.0, 0.15, 0.15],
        ];
        assert_eq!(super::start_frames(&attention, 6), [0, 3, 4]);
    }
}
