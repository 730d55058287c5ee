//! The models that a server offers.

use std::sync::Arc;

use anyhow::{Result, ensure};
use saidso_reliability::{Model, Term};
use saidso_service::{NamedFile, Reloading};
use tonic::Status;

pub(crate) const BUILT_IN: &str = "built-in";

pub(crate) struct Catalogue(Vec<(String, Reloading<Model>)>);

impl Catalogue {
    pub fn open(files: &[NamedFile]) -> Result<Self> {
        let mut catalogue = Self(Vec::new());
        for NamedFile { name, path } in files.iter().cloned() {
            let is_free = catalogue.models().all(|(taken, _)| taken != name);
            ensure!(is_free, "{} needs a name that no other model has: write NAME=FILE", path.display());
            let model =
                Reloading::watch("reliability model", vec![path.clone()], move || Ok(Model::read(&path)?))?;
            catalogue.0.push((name, model));
        }
        // The word lists are indexed on first use, which no caller should pay for.
        let term = Term::new("hello zorvik")?;
        for (name, model) in catalogue.models() {
            model.advise(&term, &model.rate(&term));
            tracing::info!(model = name, version = model.version(), "warm");
        }
        Ok(catalogue)
    }

    /// The default comes first.
    pub fn models(&self) -> impl Iterator<Item = (&str, Arc<Model>)> {
        self.0.iter().map(|(name, model)| (name.as_str(), model.get())).chain([(BUILT_IN, Model::built_in())])
    }

    /// A request's text is only ever compared with names, so it can reach no file.
    pub fn find(&self, wanted: &str) -> Result<Arc<Model>, Status> {
        let found = self.models().find(|(name, _)| wanted.is_empty() || *name == wanted);
        found.map(|(_, model)| model).ok_or_else(|| {
            let names: Vec<&str> = self.models().map(|(name, _)| name).collect();
            Status::not_found(format!("there is no model {wanted:.80}; this server has {}", names.join(", ")))
        })
    }
}
