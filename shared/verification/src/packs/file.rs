//! A pack, and its file: a signature, the format's version, a SHA-256 digest, then the models.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::method::Method;
use super::recipe::{Models, Recipe};
use super::vocabulary::Keyword;
use crate::TypedError;
use crate::calibration::Logistic;

const SIGNATURE: &[u8; 12] = b"saidso pack\n";
const FORMAT_VERSION: u32 = 1;
/// Several times what the largest vocabulary needs.
const MOST_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("cannot use the pack {}: {reason}", path.display())]
    Unusable { path: PathBuf, reason: String },
    #[error("the {} method compares keywords with each other, and this pack has only one", .0.name())]
    NoRivals(Method),
    #[error(
        "the pack was trained through {0}, and these Whisper weights differ; use that model, or train again"
    )]
    OtherWeights(String),
    #[error(transparent)]
    Whisper(#[from] TypedError),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pack {
    pub(super) vocabulary: Vec<Keyword>,
    pub(super) models: Models,
    /// In the order of [`Method::ALL`].
    pub(super) calibrations: [Logistic; 4],
}

impl Pack {
    pub fn read(path: &Path) -> Result<Self, PackError> {
        let read = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
            Self::from_bytes(&bytes).map_err(io::Error::other)
        };
        read().map_err(|error| PackError::Unusable { path: path.into(), reason: error.to_string() })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = self.body();
        [&SIGNATURE[..], &FORMAT_VERSION.to_le_bytes(), &Sha256::digest(&body), &body].concat()
    }

    pub fn recipe(&self) -> Recipe {
        self.models.recipe()
    }

    pub fn vocabulary(&self) -> &[Keyword] {
        &self.vocabulary
    }

    /// The methods that this pack can score by.
    pub fn methods(&self) -> impl Iterator<Item = Method> {
        Method::ALL.into_iter().filter(|method| self.vocabulary.len() > 1 || !method.needs_rivals())
    }

    /// Eight hex digits that change with the models.
    pub(super) fn fingerprint(&self) -> String {
        Sha256::digest(self.body())[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn body(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a pack is plain data")
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        const DAMAGED: &str = "it is damaged or cut short";
        let rest = bytes.strip_prefix(SIGNATURE).ok_or("it is not a pack from `saidso train keywords`")?;
        let (version, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        if version > FORMAT_VERSION {
            return Err(format!(
                "its format is {version}, and this saidso reads {FORMAT_VERSION}; upgrade saidso"
            ));
        }
        let (digest, body) = rest.split_first_chunk::<32>().ok_or(DAMAGED)?;
        if version != FORMAT_VERSION || Sha256::digest(body)[..] != digest[..] {
            return Err(DAMAGED.into());
        }
        postcard::from_bytes(body).ok().filter(Self::is_whole).ok_or_else(|| DAMAGED.into())
    }

    fn is_whole(&self) -> bool {
        let count = self.vocabulary.len();
        let fits =
            |keyword: &Keyword| keyword.prior > 0.0 && keyword.cohort.iter().all(|&rival| rival < count);
        count > 0
            && self.vocabulary.iter().all(fits)
            && self.vocabulary.iter().map(|keyword| keyword.prior).sum::<f64>() < 1.0
            && self.models.is_whole(count)
            && self.calibrations.iter().all(|calibration| calibration.takes(1))
    }
}
