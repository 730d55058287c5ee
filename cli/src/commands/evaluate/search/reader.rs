//! Puts hits in the reference's terms.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::ensure;
use saidso_evaluation::search::{Detection, LONGEST_PAUSE_SECONDS, Place};
use saidso_formats::{Claimed, Recognised, ScoredExcerpt, Term, Utterance, recording_name};
use saidso_types::Span;

use crate::hits::{self, Matcher};
use crate::progress::warn;

pub(super) struct HitReader<'a> {
    terms: &'a [Term],
    matcher: Matcher,
    /// The first place of each term in the list, under its text in lower case.
    term_places: HashMap<String, usize>,
    /// The channels that the reference has for each recording.
    recordings: HashMap<String, HashSet<Option<u32>>>,
    /// The stretches of each track that count, if not all do.
    scored: Option<HashMap<String, Vec<Span>>>,
}

impl<'a> HitReader<'a> {
    pub fn new(terms: &'a [Term], reference: &[Utterance], ecf: Option<&[ScoredExcerpt]>) -> Self {
        let mut recordings: HashMap<_, HashSet<_>> = HashMap::new();
        for utterance in reference {
            recordings.entry(utterance.id.clone()).or_default().insert(utterance.channel);
        }
        let places = terms.iter().enumerate().rev().map(|(place, term)| (term.text.to_lowercase(), place));
        let mut reader = Self {
            terms,
            matcher: Matcher::new(terms, LONGEST_PAUSE_SECONDS),
            term_places: places.collect(),
            recordings,
            scored: None,
        };
        reader.scored = ecf.map(|excerpts| reader.by_track(excerpts));
        reader
    }

    pub fn detections(&mut self, recognised: Recognised, path: &Path) -> anyhow::Result<Vec<Detection>> {
        let hits = match recognised {
            // Each row of a search's table is one hit, and no part of another.
            Recognised::Rows(rows) => rows,
            other => {
                hits::find(other, self.terms, &mut self.matcher).into_iter().map(|hit| hit.claimed).collect()
            }
        };
        let (mut detections, mut strangers) = (Vec::new(), Vec::new());
        for Claimed { recording, hypothesis: hit, accepted, fault, .. } in hits {
            fault.map_or(Ok(()), Err)?;
            let Some(&term) = self.term_places.get(&hit.term.to_lowercase()) else { continue };
            let Some(start) = hit.start else {
                ensure!(accepted == Some(false), "{}: a hit on {:?} has no time", path.display(), hit.term);
                continue;
            };
            let recording = recording.unwrap_or_else(|| recording_name(path));
            let (known, span) =
                (self.track(&recording, hit.channel), Span::new(start, hit.end.unwrap_or(start)));
            let track = known.clone().unwrap_or_else(|| recording_name(Path::new(&recording)));
            if !self.is_scored(&track, span.midpoint()) {
                continue;
            }
            strangers.extend(known.is_none().then_some(recording));
            detections.push(Detection {
                place: Place { term, track, span },
                score: hit.upstream_score.unwrap_or(1.0),
                accepted: accepted.unwrap_or(true),
            });
        }
        if let Some(first) = strangers.first() {
            let (count, path) = (strangers.len(), path.display());
            warn(format!(
                "{count} hits of {path} are false because the reference lacks their recording, such as {first}"
            ));
        }
        Ok(detections)
    }

    fn by_track(&self, excerpts: &[ScoredExcerpt]) -> HashMap<String, Vec<Span>> {
        let mut spans: HashMap<_, Vec<_>> = HashMap::new();
        for ScoredExcerpt { audio, channel, span, .. } in excerpts {
            let track = self.track(audio, *channel).unwrap_or_else(|| recording_name(Path::new(audio)));
            spans.entry(track).or_default().push(*span);
        }
        spans
    }

    fn is_scored(&self, track: &str, time: f64) -> bool {
        let holds = |span: &Span| (span.start..=span.end).contains(&time);
        self.scored
            .as_ref()
            .is_none_or(|scored| scored.get(track).is_some_and(|spans| spans.iter().any(holds)))
    }

    /// The channel matters only where the reference has more than one.
    fn track(&self, recording: &str, channel: Option<u32>) -> Option<String> {
        let names = [recording.to_owned(), recording_name(Path::new(recording))];
        let (name, channels) = names.iter().find_map(|name| self.recordings.get_key_value(name))?;
        Some(format!("{name} {}", channel.filter(|_| channels.len() > 1).unwrap_or(1)))
    }
}
