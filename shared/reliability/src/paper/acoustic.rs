//! Section 2.2: words by the Euclidean distance between their MFCCs and durations.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, aview1};
use saidso_audio::features::Mfcc;
use saidso_phonetics::SpokenWord;
use serde::{Deserialize, Serialize};
use smartcore::cluster::kmeans::{KMeans, KMeansParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::neighbours::nearest_means;
use super::speech::{FRAMES_A_SECOND, PHONE_SECTIONS, Speech};
use crate::Error;
use crate::knowledge::phones::seconds;
use crate::learners::mean;

/// The proportions of the sections, which give 118, 196 and 391 dimensions.
const SEGMENTATIONS: [&[f32]; 3] = [&[3.0, 4.0, 3.0], &[10.0, 24.0, 32.0, 24.0, 10.0], &[1.0; 10]];
/// Scales the log of the duration, for each section, so that it counts for about as much as the spectra.
const DURATION_WEIGHT: f32 = 4.0;

/// The mean frame of each section of `frames`, end to end. A frame on a border is shared.
pub fn section_means(frames: ArrayView2<f32>, proportions: &[f32]) -> Vec<f32> {
    let scale = frames.nrows() as f32 / proportions.iter().sum::<f32>();
    let (mut means, mut start) = (Vec::new(), 0.0);
    for proportion in proportions {
        let end = start + proportion * scale;
        let share =
            |frame: usize| (end.min(frame as f32 + 1.0) - start.max(frame as f32)).max(0.0) / (end - start);
        means.extend(ndarray::Array1::from_shape_fn(frames.nrows(), share).dot(&frames));
        start = end;
    }
    means
}

fn token_vector(frames: ArrayView2<f32>, segmentation: usize) -> Vec<f32> {
    let proportions = SEGMENTATIONS[segmentation - 1];
    let mut vector = section_means(frames, proportions);
    vector.push(
        DURATION_WEIGHT * (proportions.len() as f32).sqrt() * (frames.nrows() as f32 / FRAMES_A_SECOND).ln(),
    );
    vector
}

#[derive(Serialize, Deserialize)]
pub struct AcousticNeighbours {
    segmentation: usize,
    phones: Vec<Vec<f32>>,
    /// The cluster centres of each word that was recorded.
    recorded: BTreeMap<String, Vec<Vec<f32>>>,
    exemplars: Vec<Exemplar>,
}

#[derive(Serialize, Deserialize)]
struct Exemplar {
    text: String,
    vector: Vec<f32>,
    squared_length: f32,
    rate: f32,
}

impl AcousticNeighbours {
    pub fn new(
        words: &[(&SpokenWord, f32)],
        speech: &Speech,
        segmentation: usize,
        clusters: usize,
    ) -> Result<Self, Error> {
        let recorded = speech.tokens.iter().map(|(text, tokens)| {
            let vectors = tokens.iter().map(|frames| token_vector(frames.view(), segmentation)).collect();
            Ok((text.clone(), centres(vectors, clusters)?))
        });
        let recorded = recorded.collect::<Result<_, Error>>()?;
        let mut index = Self { segmentation, phones: speech.phones.clone(), recorded, exemplars: Vec::new() };
        for &(word, rate) in words {
            for vector in index.vectors(word) {
                let squared_length = dot(&vector, &vector);
                index.exemplars.push(Exemplar { text: word.text.clone(), vector, squared_length, rate });
            }
        }
        Ok(index)
    }

    /// A word that was never recorded is put together from its phones' mean frames and durations.
    fn vectors(&self, word: &SpokenWord) -> Vec<Vec<f32>> {
        self.recorded.get(&word.text).cloned().unwrap_or_else(|| {
            let frames = word.pronunciation.phones().iter().flat_map(|&phone| {
                let count = (seconds(&[phone]) * FRAMES_A_SECOND).round() as usize;
                let start = move |frame: usize| frame * PHONE_SECTIONS.len() / count * Mfcc::WIDTH;
                (0..count).map(move |frame| &self.phones[phone.index()][start(frame)..][..Mfcc::WIDTH])
            });
            let frames: Vec<&[f32]> = frames.collect();
            let frames =
                Array2::from_shape_fn((frames.len(), Mfcc::WIDTH), |(frame, value)| frames[frame][value]);
            vec![token_vector(frames.view(), self.segmentation)]
        })
    }

    /// For each of `counts`, the mean over the word's centres. A word is never its own neighbour.
    pub fn predict(&self, word: &SpokenWord, counts: &[usize]) -> Vec<f32> {
        let estimate = |vector: &Vec<f32>| {
            let squared_length = dot(vector, vector);
            let candidate = |other: &Exemplar| {
                (
                    (squared_length + other.squared_length - 2.0 * dot(vector, &other.vector))
                        .max(0.0)
                        .sqrt(),
                    other.rate,
                )
            };
            nearest_means(
                self.exemplars.iter().filter(|other| other.text != word.text).map(candidate).collect(),
                counts,
            )
        };
        let estimates: Vec<Vec<f32>> = self.vectors(word).iter().map(estimate).collect();
        (0..counts.len()).map(|at| mean(estimates.iter().map(|estimate| estimate[at]))).collect()
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    aview1(a).dot(&aview1(b))
}

/// K-means, or the vectors themselves if there are no more than `count`.
fn centres(mut vectors: Vec<Vec<f32>>, count: usize) -> Result<Vec<Vec<f32>>, Error> {
    vectors.sort_by(|a, b| a[0].total_cmp(&b[0]));
    vectors.dedup();
    if vectors.len() <= count {
        return Ok(vectors);
    }
    let labels: Vec<u32> = if count == 1 {
        vec![0; vectors.len()]
    } else {
        let matrix = DenseMatrix::from_2d_vec(&vectors)?;
        KMeans::fit(&matrix, KMeansParameters { k: count, seed: Some(0), ..Default::default() })?
            .predict(&matrix)?
    };
    let centre = |cluster: u32| {
        let members: Vec<_> = vectors.iter().zip(&labels).filter(|(_, label)| **label == cluster).collect();
        let width = members.first()?.0.len();
        Some((0..width).map(|axis| mean(members.iter().map(|(vector, _)| vector[axis]))).collect())
    };
    Ok((0..count as u32).filter_map(centre).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twenty_frames_split_six_eight_six() {
        let frames = Array2::from_shape_fn((20, Mfcc::WIDTH), |(frame, _)| frame as f32);
        let vector = token_vector(frames.view(), 1);
        for (section, expected) in [2.5, 9.5, 16.5].into_iter().enumerate() {
            assert!((vector[section * Mfcc::WIDTH] - expected).abs() < 1e-4);
        }
        assert_eq!(
            [1, 2, 3].map(|segmentation| token_vector(frames.view(), segmentation).len()),
            [118, 196, 391]
        );
    }

    #[test]
    fn tokens_are_clustered() {
        let mut found = centres([0.0, 1.0, 10.0, 12.0].map(|x| vec![x, 0.0]).to_vec(), 2).unwrap();
        found.sort_by(|a, b| a[0].total_cmp(&b[0]));
        assert_eq!(found, [[0.5, 0.0], [11.0, 0.0]]);
    }
}
