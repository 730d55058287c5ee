//! NIST's term-weighted value, and other measures of a keyword search.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use saidso_types::Span;

/// What a false alarm costs against a miss: a cost-to-value ratio of 0.1, at a prior of 0.0001.
const BETA: f64 = 999.9;
/// How far outside an occurrence a detection's midpoint may lie.
const COLLAR_SECONDS: f64 = 0.5;
/// The longest pause between the words of a phrase.
pub const LONGEST_PAUSE_SECONDS: f64 = 0.5;

/// Where a term is, or is claimed to be.
#[derive(Clone, Debug)]
pub struct Place {
    /// Counts from 0, in the keyword list.
    pub term: usize,
    /// Tells recordings and their channels apart.
    pub track: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Detection {
    pub place: Place,
    /// Higher is surer, on one scale for all terms.
    pub score: f64,
    pub accepted: bool,
}

/// How the accepted detections of one term fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub occurrences: usize,
    pub found: usize,
    pub false_alarms: usize,
}

/// Detections that have been matched with the truth.
pub struct SearchScores {
    counts: Vec<Counts>,
    /// Each detection's score, its term and whether it is correct, from the highest score down.
    ranked: Vec<(f64, usize, bool)>,
    seconds: f64,
}

impl SearchScores {
    /// `seconds` is the length of all the audio, and must exceed any term's number of occurrences.
    pub fn new(term_count: usize, occurrences: &[Place], detections: &[Detection], seconds: f64) -> Self {
        let mut counts = vec![Counts::default(); term_count];
        let mut tracks: BTreeMap<_, (Vec<Span>, Vec<&Detection>)> = BTreeMap::new();
        for Place { term, track, span } in occurrences {
            counts[*term].occurrences += 1;
            tracks.entry((*term, track)).or_default().0.push(*span);
        }
        for detection in detections {
            tracks.entry((detection.place.term, &detection.place.track)).or_default().1.push(detection);
        }
        let mut ranked = Vec::new();
        for ((term, _), (spans, mut detections)) in tracks {
            detections.sort_by(|a, b| b.accepted.cmp(&a.accepted).then(b.score.total_cmp(&a.score)));
            let mut matching = Matching::new(spans);
            for detection in detections {
                let is_correct = matching.add(detection.place.span.midpoint());
                counts[term].found += usize::from(detection.accepted && is_correct);
                counts[term].false_alarms += usize::from(detection.accepted && !is_correct);
                ranked.push((detection.score, term, is_correct));
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self { counts, ranked, seconds }
    }

    /// In the order of the keyword list.
    pub fn counts(&self) -> &[Counts] {
        &self.counts
    }

    /// One term's value at the system's own decisions; `None` if it never occurs.
    pub fn term_value(&self, term: usize) -> Option<f64> {
        let Counts { occurrences, found, false_alarms } = self.counts[term];
        (occurrences > 0)
            .then(|| found as f64 * self.worth(term, true) + false_alarms as f64 * self.worth(term, false))
    }

    /// ATWV: the mean value of the terms that occur.
    pub fn actual_value(&self) -> f64 {
        (0..self.counts.len()).filter_map(|term| self.term_value(term)).sum::<f64>() / self.occurring_terms()
    }

    /// MTWV, and the least score to accept in order to reach it, unless it is best to accept nothing.
    pub fn maximum_value(&self) -> (f64, Option<f64>) {
        let (mut total, mut best) = (0.0, (0.0, None));
        for tied in self.ranked.chunk_by(|a, b| a.0 == b.0) {
            total += tied.iter().map(|&(_, term, is_correct)| self.worth(term, is_correct)).sum::<f64>();
            if total > best.0 {
                best = (total, Some(tied[0].0));
            }
        }
        (best.0 / self.occurring_terms(), best.1)
    }

    /// The share of all occurrences that is missed at the lowest threshold at which the whole list
    /// raises no more than this many false alarms an hour.
    pub fn miss_rate_at(&self, false_alarms_per_hour: f64) -> f64 {
        let allowed = false_alarms_per_hour * self.seconds / 3600.0;
        let (mut found, mut false_alarms) = (0, 0);
        for tied in self.ranked.chunk_by(|a, b| a.0 == b.0) {
            let correct = tied.iter().filter(|(.., is_correct)| *is_correct).count();
            false_alarms += tied.len() - correct;
            if false_alarms as f64 > allowed {
                break;
            }
            found += correct;
        }
        1.0 - found as f64 / self.counts.iter().map(|counts| counts.occurrences as f64).sum::<f64>()
    }

    /// What accepting one detection adds to its term's value. Each second is one trial.
    fn worth(&self, term: usize, is_correct: bool) -> f64 {
        match self.counts[term].occurrences as f64 {
            0.0 => 0.0,
            occurrences if is_correct => 1.0 / occurrences,
            occurrences => -BETA / (self.seconds.round() - occurrences),
        }
    }

    fn occurring_terms(&self) -> f64 {
        self.counts.iter().filter(|counts| counts.occurrences > 0).count() as f64
    }
}

/// Pairs as many detections as possible with the occurrences of one term on one track, favouring earlier ones.
struct Matching {
    /// In order of time.
    spans: Vec<Span>,
    /// For each occurrence, all the occurrences that its detection could be paired with.
    taken_by: Vec<Option<Range<usize>>>,
}

impl Matching {
    fn new(mut spans: Vec<Span>) -> Self {
        spans.sort_by(|a, b| a.start.total_cmp(&b.start));
        Self { taken_by: vec![None; spans.len()], spans }
    }

    /// Says whether the detection found a partner.
    fn add(&mut self, midpoint: f64) -> bool {
        let first = self.spans.partition_point(|span| span.end + COLLAR_SECONDS < midpoint);
        let end = self.spans.partition_point(|span| span.start - COLLAR_SECONDS <= midpoint);
        self.seat(first..end, &mut HashSet::new())
    }

    /// Takes a free occurrence, or one whose detection can move to another (Kuhn's augmenting path).
    fn seat(&mut self, choices: Range<usize>, tried: &mut HashSet<usize>) -> bool {
        let free = choices.clone().find(|&index| self.taken_by[index].is_none());
        let freed = free.or_else(|| {
            choices.clone().find(|&index| {
                tried.insert(index)
                    && self.taken_by[index].clone().is_some_and(|other| self.seat(other, tried))
            })
        });
        freed.map(|index| self.taken_by[index] = Some(choices)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(term: usize, start: f64) -> Place {
        Place { term, track: "call".into(), span: Span::new(start, start + 0.4) }
    }

    fn detection(term: usize, start: f64, score: f64) -> Detection {
        Detection { place: place(term, start), score, accepted: score >= 0.5 }
    }

    #[test]
    fn values_match_those_worked_by_hand() {
        let occurrences: Vec<_> = (0..10).map(|n| place(0, f64::from(n) * 10.0)).collect();
        let mut detections: Vec<_> = (0..8).map(|n| detection(0, f64::from(n) * 10.0, 0.9)).collect();
        // A false alarm, a rejected true hit below it, and a false alarm of a term that never occurs.
        detections.extend([detection(0, 500.0, 0.6), detection(0, 80.0, 0.3), detection(1, 5.0, 0.7)]);
        let scores = SearchScores::new(2, &occurrences, &detections, 3600.0);

        assert_eq!(scores.counts()[0], Counts { occurrences: 10, found: 8, false_alarms: 1 });
        assert!((scores.actual_value() - 0.52148).abs() < 1e-5);
        assert_eq!(scores.term_value(1), None);
        let (value, threshold) = scores.maximum_value();
        assert!((value - 0.8).abs() < 1e-12 && threshold == Some(0.9));
        assert_eq!([1.0, 2.0].map(|rate| (scores.miss_rate_at(rate) * 100.0).round()), [20.0, 10.0]);
    }

    #[test]
    fn each_occurrence_is_found_once_and_only_near_its_time() {
        let cases: [(&[f64], &[f64], usize); 5] = [
            (&[10.0], &[10.0, 10.1], 1),
            (&[10.0], &[10.69], 1),
            (&[10.0], &[10.71, 9.29], 0),
            // The first detection fits both occurrences, and must leave the earlier one to the second.
            (&[10.0, 11.0], &[10.5, 9.8], 2),
            (&[10.0, 11.0], &[10.5, 10.5, 10.5], 2),
        ];
        for (said, detected, found) in cases {
            let occurrences: Vec<_> = said.iter().map(|&start| place(0, start)).collect();
            let detections: Vec<_> = detected.iter().map(|&start| detection(0, start, 1.0)).collect();
            let expected = Counts { occurrences: said.len(), found, false_alarms: detected.len() - found };
            assert_eq!(
                SearchScores::new(1, &occurrences, &detections, 60.0).counts(),
                [expected],
                "{detected:?}"
            );
        }
    }

    #[test]
    fn saying_nothing_is_worth_nothing() {
        let scores = SearchScores::new(1, &[place(0, 1.0)], &[detection(0, 9.0, 0.1)], 60.0);
        assert_eq!((scores.actual_value(), scores.maximum_value()), (0.0, (0.0, None)));
    }
}
