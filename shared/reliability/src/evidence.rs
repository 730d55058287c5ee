//! What was measured of each term, and how far to trust it over a prediction.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dataset::Row;
use crate::learners::{mean, weighted_mean};

/// The candidates for how many occurrences a prediction is worth.
const WORTHS: [f32; 10] = [2.0, 3.0, 4.5, 7.0, 10.0, 15.0, 22.0, 33.0, 50.0, 75.0];

#[derive(Serialize, Deserialize)]
pub struct Evidence {
    pub occurrences: u32,
    /// From 0 to 1; the rest goes to the prediction.
    pub weight: f32,
    pub error_rate: f32,
    pub miss_share: Option<f32>,
    pub heard_as: Vec<String>,
}

impl Evidence {
    pub fn blend(&self, predicted: f32, measured: f32) -> f32 {
        predicted + self.weight * (measured - predicted)
    }
}

/// One corpus's view of a term, at the level of all the corpora.
struct Sighting<'a> {
    row: &'a Row,
    predicted: f32,
    measured: f32,
    /// A corpus with few errors says less in as many occurrences.
    occurrences: f32,
}

/// The evidence for each reading. `held_out` has a cross-validated prediction for each row.
pub fn gather(rows: &[Row], held_out: &[f32]) -> BTreeMap<String, Evidence> {
    let worth = prediction_worth(rows, held_out);
    let weight = |occurrences: f32| occurrences / (occurrences + worth);
    let mut terms: BTreeMap<&str, Vec<Sighting>> = BTreeMap::new();
    for (row, &predicted) in rows.iter().zip(held_out) {
        let scale = if row.shift == 0.0 { 1.0 } else { row.in_corpus(predicted) / predicted };
        let measured = (row.counts.error_rate() / scale).min(1.0);
        let sighting = Sighting { row, predicted, measured, occurrences: row.occurrences() * scale.min(1.0) };
        terms.entry(&row.reading).or_default().push(sighting);
    }
    let transfer = transfer(terms.values(), weight);

    let pool = |(reading, sightings): (&str, Vec<Sighting>)| {
        let mut counts = crate::Counts::default();
        let mut heard_as = Vec::new();
        for sighting in &sightings {
            counts += sighting.row.counts;
            let unheard: Vec<_> =
                sighting.row.heard_as.iter().filter(|heard| !heard_as.contains(*heard)).cloned().collect();
            heard_as.extend(unheard);
        }
        let evidence = Evidence {
            occurrences: counts.occurrences.round() as u32,
            weight: transfer * weight(sightings.iter().map(|sighting| sighting.occurrences).sum()),
            error_rate: weighted_mean(
                sightings.iter().map(|sighting| (sighting.measured, weight(sighting.occurrences))),
            ),
            miss_share: (counts.errors() >= 1.0).then(|| (counts.misses / counts.errors()) as f32),
            heard_as,
        };
        (reading.to_owned(), evidence)
    };
    terms.into_iter().map(pool).collect()
}

/// A residual's variance is the prediction's own, times 1 + worth / occurrences for the noise of
/// measuring. This finds the likeliest worth.
fn prediction_worth(rows: &[Row], held_out: &[f32]) -> f32 {
    let residual = |(row, &rate): (&Row, &f32)| {
        let rate = row.in_corpus(rate).clamp(0.02, 0.98);
        ((row.counts.error_rate() - rate).powi(2) / (rate * (1.0 - rate)), row.occurrences())
    };
    let residuals: Vec<(f32, f32)> = rows.iter().zip(held_out).map(residual).collect();
    let misfit = |&worth: &f32| {
        let spread = mean(residuals.iter().map(|(square, occurrences)| square / (1.0 + worth / occurrences)));
        spread.ln() + mean(residuals.iter().map(|(_, occurrences)| (worth / occurrences).ln_1p()))
    };
    WORTHS.into_iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(WORTHS[0])
}

/// The share of a term's surprise in one corpus that recurs in another; 1 if there is no other.
fn transfer<'a>(terms: impl Iterator<Item = &'a Vec<Sighting<'a>>>, weight: impl Fn(f32) -> f32) -> f32 {
    let (mut recurring, mut total) = (0.0, 0.0);
    for sightings in terms {
        for here in sightings {
            let surprise = weight(here.occurrences) * (here.measured - here.predicted);
            for there in sightings.iter().filter(|there| there.row.corpus != here.row.corpus) {
                recurring += weight(there.occurrences) * surprise * (there.measured - there.predicted);
                total += weight(there.occurrences) * surprise * surprise;
            }
        }
    }
    if total > 0.0 { (recurring / total).clamp(0.0, 1.0) } else { 1.0 }
}
