//! Typed terms: any word or phrase, with Whisper as the Integrated Model of all speech.
//!
//! A window is encoded and transcribed for all its terms. Each term is then measured three ways: by
//! forcing the decoder through its spellings, by how like it the transcript sounds, and by
//! laying its phones over the encoder's frames. A calibration makes one likelihood ratio of these.

mod built_in;
mod calibration;
mod forcing;
mod greedy;
mod hearing;
mod language;
mod lattice;
mod levelling;
mod mandarin;
mod measurements;
mod phone_head;
mod phone_path;
mod resemblance;
mod search;
mod sounds;
mod speech;
mod spellings;
mod term;
mod transcript;
mod window;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use saidso_types::Failure;
use saidso_whisper::{DownloadProgress, Encoding, ModelError, Release, Whisper};
use sha2::{Digest, Sha256};

pub use self::calibration::{Calibration, LabelledList};
use self::language::Writing;
use self::mandarin::Homophones;
use self::phone_head::PhoneHead;
use self::term::Term;
use self::window::TypedWindow;
use crate::{Description, PreparedWindow, Scorer, Window};

pub const DEFAULT_MODEL: &str = "whisper-tiny";
/// The cache of terms starts afresh when their lattices have this many states in all: about 30 MB.
const MOST_CACHED_STATES: usize = 200_000;

#[derive(Debug, thiserror::Error)]
pub enum TypedError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(
        "there is no model {0:?}: name whisper-tiny, whisper-base, whisper-small or a folder with a Whisper checkpoint"
    )]
    UnknownModel(String),
    #[error("cannot use the calibration {}: {reason}", path.display())]
    Calibration { path: PathBuf, reason: String },
}

pub struct TypedScorer {
    model: Arc<Whisper>,
    phone_head: Option<PhoneHead>,
    calibration: Calibration,
    description: Description,
    homophones: OnceLock<Homophones>,
    terms: Mutex<TermCache>,
}

#[derive(Default)]
struct TermCache {
    terms: HashMap<(Vec<String>, Writing), Arc<Term>>,
    states: usize,
}

impl TypedScorer {
    /// `model` is a published model's name, fetched on first use, or a folder. Without a
    /// `calibration` file, the built-in one of the published model nearest in size is used.
    pub fn open(
        model: &str,
        calibration: Option<&Path>,
        progress: DownloadProgress<'_>,
    ) -> Result<Self, TypedError> {
        let folder = match Release::named(model) {
            _ if Path::new(model).join("config.json").exists() => PathBuf::from(model),
            Some(release) => release.fetch(progress)?,
            None => return Err(TypedError::UnknownModel(model.to_owned())),
        };
        let model = Arc::new(Whisper::load(&folder)?);
        let nearest = built_in::nearest(model.width());
        let published = Some(nearest).filter(|nearest| nearest.fingerprint == model.fingerprint());
        let calibration = match calibration {
            Some(path) => Calibration::read(path, model.fingerprint())?,
            None => Calibration::from_json(nearest.calibration).expect("built-in calibrations are whole"),
        };
        let name = published.map_or("whisper", |published| published.name);
        let digest = Sha256::digest(calibration.to_json());
        let description = Description {
            name: name.to_owned(),
            version: format!(
                "{name}/{}.{:02x}{:02x}{:02x}",
                model.fingerprint(),
                digest[0],
                digest[1],
                digest[2]
            ),
            languages: model.vocabulary().languages().map(str::to_owned).collect(),
            keywords: Vec::new(),
        };
        Ok(Self {
            phone_head: published.and_then(|published| published.phone_head).map(PhoneHead::new),
            homophones: OnceLock::new(),
            terms: Mutex::default(),
            model,
            calibration,
            description,
        })
    }

    pub fn whisper(&self) -> &Arc<Whisper> {
        &self.model
    }

    pub fn calibration(&self) -> &Calibration {
        &self.calibration
    }

    /// [`Scorer::prepare`] for a caller that has already encoded the window's samples with [`Self::whisper`].
    pub fn prepare_encoded(
        self: Arc<Self>,
        window: Window<'_>,
        encoding: Encoding,
    ) -> Box<dyn PreparedWindow> {
        Box::new(TypedWindow::new(self, window, Some(encoding)))
    }

    fn term(&self, text: &str, spellings: &[String], writing: Writing) -> Arc<Term> {
        let cache = || self.terms.lock().unwrap_or_else(PoisonError::into_inner);
        let key = ([&[text.to_owned()], spellings].concat(), writing);
        if let Some(term) = cache().terms.get(&key) {
            return term.clone();
        }
        let vocabulary = self.model.vocabulary();
        let homophones = (writing == Writing::Mandarin)
            .then(|| self.homophones.get_or_init(|| Homophones::new(vocabulary)));
        let term = Arc::new(Term::new(&key.0, writing, vocabulary, homophones));
        let mut cache = cache();
        if cache.states > MOST_CACHED_STATES {
            *cache = TermCache::default();
        }
        cache.states += term.steps.len();
        cache.terms.insert(key, term.clone());
        term
    }
}

impl Scorer for TypedScorer {
    fn description(&self) -> &Description {
        &self.description
    }

    fn admit(&self, term: &str) -> Result<(), Failure> {
        if !term.chars().any(char::is_alphanumeric) {
            return Err(Failure::invalid("the term has no letters or digits"));
        }
        Ok(())
    }

    fn prepare(self: Arc<Self>, window: Window<'_>) -> Box<dyn PreparedWindow> {
        Box::new(TypedWindow::new(self, window, None))
    }
}
