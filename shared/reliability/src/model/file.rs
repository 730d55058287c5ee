//! A model as a file: a signature, the format's version, a SHA-256 digest, then the model in postcard.

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use saidso_formats::FormatError;
use sha2::{Digest, Sha256};

use crate::{Error, Model};

const SIGNATURE: &[u8] = b"saidso reliability model\n";
/// Covers the layout, the features and the built-in tables. A later format must still read this one.
const FORMAT: u8 = 1;
const MAX_MEBIBYTES: u64 = 512;

impl Model {
    /// Trained on several corpora, for a field that it has not seen.
    pub fn built_in() -> Arc<Self> {
        static MODEL: LazyLock<Arc<Model>> = LazyLock::new(|| {
            Arc::new(
                Model::from_bytes(include_bytes!("../../data/built-in.model"))
                    .expect("the built-in model is current"),
            )
        });
        Arc::clone(&MODEL)
    }

    /// The start of the digest of the file that it was read from.
    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn read(path: &Path) -> Result<Self, FormatError> {
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(path).and_then(|file| file.take(MAX_MEBIBYTES << 20).read_to_end(&mut bytes));
        read.map_err(|error| FormatError::new(path, error))?;
        Self::from_bytes(&bytes).map_err(|cause| FormatError::new(path, cause))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let body = postcard::to_stdvec(self).map_err(|error| Error::Learning(error.to_string()))?;
        Ok([SIGNATURE, &[FORMAT], &Sha256::digest(&body), &body].concat())
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let Some([format, rest @ ..]) = bytes.strip_prefix(SIGNATURE) else {
            return Err("this is not a model from `saidso train reliability`".into());
        };
        if *format != FORMAT {
            return Err(format!(
                "the model has format {format}, and this saidso reads {FORMAT}; upgrade saidso"
            ));
        }
        let intact =
            rest.split_first_chunk::<32>().filter(|(digest, body)| Sha256::digest(body)[..] == digest[..]);
        let (digest, body) = intact.ok_or("the model is damaged or cut short")?;
        let model = postcard::from_bytes(body).map_err(|error| format!("the model is damaged: {error}"))?;
        Ok(Self { version: digest[..6].iter().map(|byte| format!("{byte:02x}")).collect(), ..model })
    }
}
