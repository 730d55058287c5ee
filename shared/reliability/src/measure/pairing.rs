//! Finds the recognised words that belong to each segment of a reference, as sclite does.

use std::collections::HashMap;

use saidso_formats::{Utterance, Word};

/// A reference's segments by recording, in order of time.
pub struct Pairing<'a> {
    reference: &'a [Utterance],
    segments: HashMap<(&'a str, Option<u32>), Vec<usize>>,
}

pub struct Paired {
    /// For each segment, its recognised words, or `None` where the recogniser lacks the recording.
    pub words: Vec<Option<Vec<Word>>>,
    /// Recognised utterances that the reference lacks.
    pub strays: usize,
}

impl<'a> Pairing<'a> {
    pub fn new(reference: &'a [Utterance]) -> Self {
        let mut segments: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, segment) in reference.iter().enumerate() {
            segments.entry((segment.id.as_str(), segment.channel)).or_default().push(at);
            if segment.channel.is_some() {
                segments.entry((segment.id.as_str(), None)).or_default().push(at);
            }
        }
        let start = |&at: &usize| reference[at].span.map_or(0.0, |span| span.start);
        segments.values_mut().for_each(|list| list.sort_by(|a, b| start(a).total_cmp(&start(b))));
        Self { reference, segments }
    }

    pub fn pair(&self, recognised: Vec<Utterance>) -> Paired {
        let mut paired = Paired { words: vec![None; self.reference.len()], strays: 0 };
        let mut repeats: HashMap<usize, usize> = HashMap::new();
        for utterance in &recognised {
            let Some(segments) = self.segments_of(utterance) else {
                paired.strays += 1;
                continue;
            };
            let repeat = repeats.entry(segments[0]).or_default();
            if *repeat == 0 {
                segments.iter().for_each(|&at| _ = paired.words[at].get_or_insert_default());
            }
            let is_timed = self.reference[segments[0]].span.is_some();
            let places: Vec<usize> = if !is_timed {
                // Lines that share an id, as clips of one name in different folders do, pair off in order.
                vec![(*repeat).min(segments.len() - 1); utterance.words.len()]
            } else if utterance.span.is_some() || utterance.words.iter().all(|word| word.span.is_some()) {
                let middle = |word: &Word| {
                    utterance.span.or(word.span).map_or(0.0, |span| span.start.midpoint(span.end))
                };
                utterance.words.iter().map(|word| self.place_at(segments, middle(word))).collect()
            } else {
                self.places_by_text(segments, &utterance.words)
            };
            *repeat += 1;
            for (word, place) in utterance.words.iter().zip(places) {
                paired.words[segments[place]].get_or_insert_default().push(word.clone());
            }
        }
        paired
    }

    fn segments_of<'s>(&'s self, utterance: &'s Utterance) -> Option<&'s Vec<usize>> {
        let on_channel = |channel| self.segments.get(&(utterance.id.as_str(), channel));
        let has_no_channels = |segments: &&Vec<usize>| self.reference[segments[0]].channel.is_none();
        on_channel(utterance.channel).or_else(|| on_channel(None).filter(has_no_channels))
    }

    /// The first segment that ends after `time`, or else the last.
    fn place_at(&self, segments: &[usize], time: f64) -> usize {
        let has_ended = |&at: &usize| self.reference[at].span.is_some_and(|span| span.end <= time);
        segments.partition_point(has_ended).min(segments.len() - 1)
    }

    /// Words with no times take the segment of the reference word that they align with.
    fn places_by_text(&self, segments: &[usize], words: &[Word]) -> Vec<usize> {
        let placed = segments.iter().enumerate();
        let (places, said): (Vec<usize>, Vec<String>) = placed
            .flat_map(|(place, &at)| {
                self.reference[at].words.iter().map(move |word| (place, as_written(word)))
            })
            .unzip();
        let mut next = 0;
        let place = |step: saidso_evaluation::Step| {
            let place = places.get(next).copied().unwrap_or(segments.len() - 1);
            next += step.lengths().0;
            (step.lengths().1 == 1).then_some(place)
        };
        let heard: Vec<String> = words.iter().map(as_written).collect();
        saidso_evaluation::align(&said, &heard).into_iter().filter_map(place).collect()
    }
}

/// A word in lower case, without the punctuation that a recogniser attaches.
pub fn as_written(word: &Word) -> String {
    word.text.trim_matches(['.', ',', '?', '!', ';', ':', '"', '“', '”']).to_lowercase()
}
