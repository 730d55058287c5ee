//! The typed scorer's calibration: its file, and fitting one to labelled trials.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::TypedError;
use super::measurements::{PHONE_WIDTH, TEXT_WIDTH};
use crate::calibration::{Example, Logistic};

const FORMAT_VERSION: u32 = 1;
const FULL_WIDTH: usize = TEXT_WIDTH + PHONE_WIDTH;
const HIDDEN_UNITS: usize = 20;
const L2: f64 = 2.5e-3;
/// A refit moves from the old weights as if they rested on this many trials' worth of evidence.
const TRUST_IN_OLD_WEIGHTS: f64 = 15.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    format_version: u32,
    /// The fingerprint of the Whisper checkpoint that it was fitted on.
    model: String,
    text: Logistic,
    with_phones: Option<Logistic>,
}

/// What was measured about each trial of one list, and whether its term was said.
pub type LabelledList = Vec<(Vec<f32>, bool)>;

impl Calibration {
    pub(super) fn read(path: &Path, fingerprint: &str) -> Result<Self, TypedError> {
        let refuse = |reason: String| TypedError::Calibration { path: path.to_owned(), reason };
        let json = std::fs::read_to_string(path).map_err(|error| refuse(error.to_string()))?;
        let calibration = Self::from_json(&json).map_err(refuse)?;
        if calibration.model != fingerprint {
            return Err(refuse("it was fitted on another model; name that one, or fit it again".to_owned()));
        }
        Ok(calibration)
    }

    pub(super) fn from_json(json: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format_version: u32,
        }
        let damaged = |error: serde_json::Error| format!("it is damaged, or not a calibration: {error}");
        let Header { format_version } = serde_json::from_str(json).map_err(damaged)?;
        if format_version > FORMAT_VERSION {
            return Err(format!(
                "its format version {format_version} is newer than this release reads; upgrade saidso"
            ));
        }
        let calibration: Self = serde_json::from_str(json).map_err(damaged)?;
        let phones_fit = calibration.with_phones.as_ref().is_none_or(|network| network.takes(FULL_WIDTH));
        if calibration.text.takes(TEXT_WIDTH) && phones_fit {
            Ok(calibration)
        } else {
            Err("it is damaged: weights are missing".to_owned())
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("numbers and strings always serialise") + "\n"
    }

    /// A calibration from nothing, for the model with this fingerprint. It takes thousands of varied trials.
    pub fn fit(fingerprint: &str, lists: &[LabelledList]) -> Self {
        let fit = |examples: &[Example]| Logistic::fit_network(examples, HIDDEN_UNITS, L2);
        let with_phones = Some(examples(lists, FULL_WIDTH)).filter(|examples| !examples.is_empty());
        Self {
            format_version: FORMAT_VERSION,
            model: fingerprint.to_owned(),
            text: fit(&examples(lists, TEXT_WIDTH)),
            with_phones: with_phones.as_deref().map(fit),
        }
    }

    /// This calibration moved towards new trials: the more of them, the further.
    pub fn refit(&self, fingerprint: &str, lists: &[LabelledList]) -> Self {
        let refit = |network: &Logistic, examples: Vec<Example>| match examples.len() {
            0 => network.clone(),
            count => network.refit(&examples, L2 + TRUST_IN_OLD_WEIGHTS / count as f64),
        };
        Self {
            format_version: FORMAT_VERSION,
            model: fingerprint.to_owned(),
            text: refit(&self.text, examples(lists, TEXT_WIDTH)),
            with_phones: self.with_phones.as_ref().map(|network| refit(network, examples(lists, FULL_WIDTH))),
        }
    }

    /// The natural-log likelihood ratio.
    pub fn score(&self, measurements: &[f32]) -> f64 {
        match self.with_phones.as_ref().zip(row(measurements, FULL_WIDTH)) {
            Some((network, row)) => network.score(&row),
            None => {
                self.text.score(&row(measurements, TEXT_WIDTH).expect("every claim has text measurements"))
            }
        }
    }
}

/// The first `width` measurements, if there are that many.
fn row(measurements: &[f32], width: usize) -> Option<Vec<f64>> {
    Some(measurements.get(..width)?.iter().map(|&value| value.into()).collect())
}

/// Classes are balanced within each list, and a list weighs as the square root of its
/// length, so that a long one does not drown the rest.
fn examples(lists: &[LabelledList], width: usize) -> Vec<Example> {
    let of_list = |list: &LabelledList| {
        let (rows, labels): (Vec<_>, Vec<_>) =
            list.iter().filter_map(|(measured, said)| Some((row(measured, width)?, *said))).unzip();
        let share = (rows.len() as f64).sqrt();
        Example::balanced(&rows, &labels)
            .into_iter()
            .map(move |example| Example { weight: example.weight * share, ..example })
    };
    lists.iter().flat_map(of_list).collect()
}
