//! A pack behind the [`Scorer`] trait.

use std::collections::HashMap;
use std::sync::Arc;

use saidso_types::{Failure, Span};

use super::method::{Method, Observation, Observer};
use super::recipe::{FrontEnd, Models};
use super::vocabulary::{Keyword, key};
use super::{FRAME_SECONDS, Pack, PackError, endpoints, few_shot};
use crate::calibration::Logistic;
use crate::gate::Gate;
use crate::{Claim, Description, Evidence, Hit, PreparedWindow, Scorer, TypedError, TypedScorer, Window};

/// The score of a keyword that has no place at all. Held-out clips cannot vouch for surer ones.
const SUREST: f64 = 20.0;
/// A search reports no place that scores less.
const LEAST_HIT: f64 = -5.0;
/// An error names this many of the keywords.
const KEYWORDS_LISTED: usize = 12;

struct PackScorer {
    description: Description,
    vocabulary: Vec<Keyword>,
    indices: HashMap<String, usize>,
    front_end: FrontEnd,
    observer: Arc<dyn Observer>,
    method: Method,
    calibration: Logistic,
}

impl Pack {
    /// `open_typed` is called only for a few-shot pack, with the name of its Whisper model.
    pub fn into_scorer(
        self,
        name: &str,
        method: Method,
        open_typed: &mut dyn FnMut(&str) -> Result<Arc<TypedScorer>, TypedError>,
    ) -> Result<Arc<dyn Scorer>, PackError> {
        if !self.methods().any(|offered| offered == method) {
            return Err(PackError::NoRivals(method));
        }
        let front_end = match &self.models {
            Models::Paper(_) => FrontEnd::Paper,
            Models::Fast(_) => FrontEnd::Fast,
            Models::FewShot(models) => FrontEnd::FewShot(models.encoder(open_typed)?),
        };
        let mut version = format!("{name}/{}", self.fingerprint());
        version.extend((method != Method::Im).then(|| format!(".{}", method.name())));
        if let FrontEnd::FewShot(encoder) = &front_end {
            version = format!("{version}+{}", encoder.typed.description().version);
        }
        let keywords: Vec<String> = self.vocabulary.iter().map(|keyword| keyword.text.clone()).collect();
        Ok(Arc::new(PackScorer {
            indices: keywords.iter().map(|text| key(text)).zip(0..).collect(),
            description: Description { name: name.to_owned(), version, languages: Vec::new(), keywords },
            observer: self.models.observer(),
            calibration: self.calibrations[method as usize].clone(),
            vocabulary: self.vocabulary,
            method,
            front_end,
        }))
    }
}

impl PackScorer {
    fn index(&self, term: &str) -> Option<usize> {
        self.indices.get(&key(term)).copied()
    }
}

impl Scorer for PackScorer {
    fn description(&self) -> &Description {
        &self.description
    }

    fn admit(&self, term: &str) -> Result<(), Failure> {
        self.index(term).map(drop).ok_or_else(|| {
            let Description { name, keywords, .. } = &self.description;
            let listed = keywords[..keywords.len().min(KEYWORDS_LISTED)].join(", ");
            let more = if keywords.len() > KEYWORDS_LISTED { " and more" } else { "" };
            Failure::invalid(format!("the pack {name} does not have this keyword; it has {listed}{more}"))
        })
    }

    fn prepare(self: Arc<Self>, window: Window<'_>) -> Box<dyn PreparedWindow> {
        let levels = endpoints::levels(window.samples);
        let mut spelled = None;
        let seen = (!endpoints::is_speechless(&levels)).then(|| {
            let frames;
            let asks_spellings =
                self.method == Method::Im && self.vocabulary.iter().any(|keyword| keyword.is_spelled);
            (frames, spelled) = self.front_end.hear(window.samples, window.source_rate, asks_spellings);
            self.observer.clone().observe(frames.view())
        });
        Box::new(PackWindow { scorer: self, levels, seen, spelled })
    }
}

struct PackWindow {
    scorer: Arc<PackScorer>,
    levels: Vec<f32>,
    /// `None` where there is no speech.
    seen: Option<Box<dyn Observation>>,
    /// The same window for typed terms.
    spelled: Option<Box<dyn PreparedWindow>>,
}

impl PackWindow {
    /// The keyword's places that the gate admits, best first, judged by the pack's models alone.
    fn candidates(&mut self, keyword: usize, gate: Gate) -> impl Iterator<Item = Evidence> + use<> {
        let scorer = self.scorer.clone();
        let seconds = self.levels.len() as f64 * FRAME_SECONDS;
        let measured = self
            .seen
            .as_mut()
            .map(|seen| scorer.method.rank(seen.as_mut(), &scorer.vocabulary, keyword, gate));
        measured.into_iter().flatten().map(move |(measure, span)| Evidence {
            score: scorer.calibration.score(&[measure]).clamp(-SUREST, SUREST),
            span: Some(Span::new(span.start.clamp(0.0, seconds), span.end.clamp(0.0, seconds))),
            matched: Some(scorer.vocabulary[keyword].text.clone()),
            ..Evidence::default()
        })
    }

    /// Adds what Whisper makes of each keyword's spelling at the same place.
    fn weigh_spellings(&mut self, found: &mut [(usize, Evidence)]) {
        let Some(spelled) = &mut self.spelled else { return };
        let vocabulary = &self.scorer.vocabulary;
        let asked = found
            .iter_mut()
            .filter(|(keyword, evidence)| vocabulary[*keyword].is_spelled && evidence.span.is_some());
        let (claims, scores): (Vec<_>, Vec<_>) = asked
            .map(|(keyword, evidence)| {
                (few_shot::claim(&vocabulary[*keyword].text, evidence.span), &mut evidence.score)
            })
            .unzip();
        for (score, typed) in scores.into_iter().zip(spelled.score(&claims)) {
            *score = few_shot::combine(*score, typed.score);
        }
    }

    fn best(&mut self, requests: &[(usize, Gate)]) -> Vec<Evidence> {
        let nowhere = Evidence { score: -SUREST, ..Evidence::default() };
        let best =
            |&(keyword, gate)| (keyword, self.candidates(keyword, gate).next().unwrap_or(nowhere.clone()));
        let mut found: Vec<_> = requests.iter().map(best).collect();
        self.weigh_spellings(&mut found);
        found.into_iter().map(|(_, evidence)| evidence).collect()
    }

    /// A rival that is a keyword too counts against the term. The Integrated Model stands for the others.
    fn weigh_rivals(&mut self, claim: &Claim, evidence: &mut Evidence) {
        let gate = evidence.span.map_or(Gate::new(claim.hint), Gate::within);
        let own = self.scorer.index(&claim.term);
        let rivals = claim
            .rivals
            .iter()
            .filter_map(|rival| self.scorer.index(rival))
            .filter(|&rival| Some(rival) != own);
        let requests: Vec<_> = rivals.map(|rival| (rival, gate)).collect();
        if !requests.is_empty() {
            evidence.weigh_against(&self.best(&requests), -SUREST);
        }
    }

    fn is_quiet(&self, gate: Gate) -> bool {
        let frame = |seconds: f64| ((seconds / FRAME_SECONDS) as usize).min(self.levels.len());
        let end = frame(gate.latest_start);
        self.seen.is_none() || endpoints::is_speechless(&self.levels[frame(gate.earliest_end).min(end)..end])
    }

    fn keyword(&self, claim: &Claim) -> usize {
        self.scorer.index(&claim.term).expect("claims are admitted first")
    }
}

impl PreparedWindow for PackWindow {
    fn score(&mut self, claims: &[Claim]) -> Vec<Evidence> {
        let requests: Vec<_> =
            claims.iter().map(|claim| (self.keyword(claim), Gate::new(claim.hint))).collect();
        let mut found = self.best(&requests);
        for ((claim, &(_, gate)), evidence) in claims.iter().zip(&requests).zip(&mut found) {
            self.weigh_rivals(claim, evidence);
            evidence.no_speech = evidence.score < 0.0 && self.is_quiet(gate);
        }
        found
    }

    fn search(&mut self, claims: &[Claim]) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (index, claim) in claims.iter().enumerate() {
            let keyword = self.keyword(claim);
            let mut found: Vec<(usize, Evidence)> = Vec::new();
            for evidence in
                self.candidates(keyword, Gate::new(None)).take_while(|found| found.score >= LEAST_HIT)
            {
                // A weak place beside a better one is its echo, which Whisper would take for the better one.
                let gate = evidence
                    .span
                    .filter(|_| evidence.score >= 0.0)
                    .map_or(Gate::new(evidence.span), Gate::within);
                if !found.iter().filter_map(|(_, better)| better.span).any(|better| gate.admits(better)) {
                    found.push((keyword, evidence));
                }
            }
            self.weigh_spellings(&mut found);
            for (_, mut evidence) in found {
                self.weigh_rivals(claim, &mut evidence);
                hits.push(Hit { claim: index, evidence });
            }
        }
        hits
    }

    fn heard(&self, span: Option<Span>) -> Option<String> {
        self.spelled.as_ref()?.heard(span)
    }
}
