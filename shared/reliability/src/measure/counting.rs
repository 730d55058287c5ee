//! Misses and false alarms of every word, and of the phrases that recur.

use std::collections::HashMap;

use saidso_phonetics::{pronounce, weighted_distance};

use super::comparison::{Mark, is_intact};
use super::transcripts::Segment;
use super::{Counts, Measured, Token, Vocabulary};
use crate::knowledge::usage;

const LONGEST_PHRASE: usize = 4;
const RAREST_PHRASE: f64 = 3.0;
const MOST_HEARD_AS: usize = 3;
const LONGEST_HEARD_AS: usize = 3;
/// A substitution that happened once may be chance.
const RAREST_HEARD_AS: usize = 2;
/// Past this distance a phone, a substitution is a slip of the reference or of the alignment.
const FARTHEST_HEARD_AS: f32 = 0.4;

/// Commonest first.
pub(super) fn count(segments: &[&Segment], vocabulary: &Vocabulary) -> Vec<Measured> {
    let mut terms = occurrences(segments);
    let mut substitutions: HashMap<&[Token], HashMap<&[Token], usize>> = HashMap::new();
    for segment in segments {
        let share = 1.0 / segment.comparisons.len() as f64;
        for comparison in &segment.comparisons {
            for_each_broken(&mut terms, &segment.reference, &comparison.reference_marks, |counts| {
                counts.misses += share
            });
            for_each_broken(&mut terms, &comparison.recognised, &comparison.recognised_marks, |counts| {
                counts.false_alarms += share;
            });
            for (said, heard) in &comparison.substitutions {
                let heard = &comparison.recognised[heard.clone()];
                if heard.len() <= LONGEST_HEARD_AS && heard.iter().all(|token| token.is_word()) {
                    *substitutions
                        .entry(std::slice::from_ref(said))
                        .or_default()
                        .entry(heard)
                        .or_default() += 1;
                }
            }
        }
    }

    // Nobody searches for "of the".
    let has_content = |token: &Token| !usage::of(vocabulary.text(*token)).is_function_word();
    let wanted = terms.into_iter().filter(|(tokens, _)| tokens.len() == 1 || tokens.iter().any(has_content));
    let mut measured: Vec<Measured> = wanted
        .map(|(tokens, counts)| {
            let heard =
                substitutions.get(tokens).into_iter().flatten().filter(|heard| *heard.1 >= RAREST_HEARD_AS);
            let mut heard: Vec<_> = heard.map(|(heard, &count)| (std::cmp::Reverse(count), *heard)).collect();
            heard.sort_unstable();
            let term = vocabulary.phrase(tokens);
            let heard = heard.iter().map(|(_, heard)| vocabulary.phrase(heard));
            let heard_as = heard.filter(|heard| sound_alike(&term, heard)).take(MOST_HEARD_AS).collect();
            // Shares of one may add up to a hair over a whole number.
            let counts = Counts { misses: counts.misses.min(counts.occurrences), ..counts };
            Measured { term, counts, heard_as, fold: None }
        })
        .collect();
    measured.sort_by(|a, b| b.counts.occurrences.total_cmp(&a.counts.occurrences).then(a.term.cmp(&b.term)));
    measured
}

fn sound_alike(said: &str, heard: &str) -> bool {
    let (Ok(said), Ok(heard)) = (pronounce(said), pronounce(heard)) else { return false };
    let (said, heard) = (said.phones(), heard.phones());
    weighted_distance(&said, &heard) <= FARTHEST_HEARD_AS * said.len().max(heard.len()) as f32
}

fn occurrences<'a>(segments: &[&'a Segment]) -> HashMap<&'a [Token], Counts> {
    let mut terms: HashMap<&[Token], Counts> = HashMap::new();
    for length in 1..=LONGEST_PHRASE {
        for tokens in segments.iter().flat_map(|segment| segment.reference.windows(length)) {
            // A phrase can recur only if its start does.
            if tokens[length - 1].is_word() && (length == 1 || terms.contains_key(&tokens[..length - 1])) {
                terms.entry(tokens).or_default().occurrences += 1.0;
            }
        }
        terms.retain(|tokens, counts| tokens.len() == 1 || counts.occurrences >= RAREST_PHRASE);
    }
    terms
}

/// Calls `count` for each place where `tokens` has one of `terms` and the other side does not.
fn for_each_broken<'a>(
    terms: &mut HashMap<&'a [Token], Counts>,
    tokens: &'a [Token],
    marks: &[Mark],
    count: impl Fn(&mut Counts),
) {
    for length in 1..=LONGEST_PHRASE {
        for (tokens, _) in
            tokens.windows(length).zip(marks.windows(length)).filter(|(_, marks)| !is_intact(marks))
        {
            terms.get_mut(tokens).map(&count);
        }
    }
}
