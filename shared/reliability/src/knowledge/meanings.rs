//! What a word is about, as a vector. It lets a model learn which subjects its recogniser knows well.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The most telling come first.
pub const DIMENSIONS: usize = 96;

static PIECES: LazyLock<HashMap<&[u8], &[u8]>> = LazyLock::new(|| {
    let mut parts = include_bytes!("../../data/meanings.bin").splitn(2, |&byte| byte == b'\n');
    let (names, vectors) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    names.split(|&byte| byte == b' ').zip(vectors.chunks_exact(DIMENSIONS)).collect()
});

/// The mean over the word's pieces, which are taken longest first, as BERT's WordPiece takes them.
pub fn of(word: &str) -> [f32; DIMENSIONS] {
    let mut pieces = Vec::new();
    for part in word.split('\'') {
        let (mut rest, mut marker) = (part.as_bytes(), "");
        while let Some((length, vector)) = (1..=rest.len())
            .rev()
            .find_map(|length| Some((length, *PIECES.get(&*[marker.as_bytes(), &rest[..length]].concat())?)))
        {
            pieces.push(vector);
            (rest, marker) = (&rest[length..], "##");
        }
    }
    let sum = |axis: usize| pieces.iter().map(|vector| f32::from(vector[axis].cast_signed())).sum::<f32>();
    std::array::from_fn(|axis| sum(axis) / pieces.len().max(1) as f32)
}

#[cfg(test)]
mod tests {
    #[test]
    fn related_words_lie_closer_than_unrelated_ones() {
        let overlap = |a, b| super::of(a).iter().zip(super::of(b)).map(|(x, y)| x * y).sum::<f32>();
        assert!(overlap("revenue", "profitability") > 2.0 * overlap("revenue", "giraffe").abs());
    }
}
