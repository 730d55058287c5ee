//! What a term will be mistaken for.

use saidso_phonetics::{Lexicon, SpokenWord};

use crate::knowledge::usage;
use crate::rivals::{Rivals, threat};
use crate::{Model, Term};

const MOST: usize = 5;
/// Words below this log frequency are too rare for a recogniser to offer.
pub(super) const RAREST_RIVAL: f32 = -14.5;
/// How far a rival's threat may fall below that of the likeliest.
const THREAT_RANGE: f32 = 3.5;
/// The least joint log frequency of two words that a word may be split into.
const RAREST_SPLIT: f32 = -19.0;

pub fn list(model: &Model, term: &Term, rivals: &[Rivals], weakest_first: &[usize]) -> Vec<String> {
    let mut all = Vec::new();
    if rivals.len() > 1 {
        let joined = Lexicon::english().homophones(&term.phones()).into_iter().map(|word| word.text());
        all.extend(joined.filter(|word| usage::of(word).log_frequency > RAREST_RIVAL).map(String::from));
    }
    for (rank, &position) in weakest_first.iter().enumerate().take(MOST) {
        let room = if rivals.len() == 1 { MOST } else { 3usize.saturating_sub(rank).max(1) };
        let heard = of_word(model, &term.words()[position], &rivals[position]);
        all.extend(heard.iter().take(room).map(|heard| term.with_word(position, heard)));
    }
    all.truncate(MOST);
    all
}

/// What was measured, then what the lexicon suggests.
fn of_word(model: &Model, word: &SpokenWord, rivals: &Rivals) -> Vec<String> {
    let mut all =
        model.evidence.get(&word.text).map(|evidence| evidence.heard_as.clone()).unwrap_or_default();
    let mut likely = rivals.likeliest(4 * MOST);
    let rarest = usage::of(&word.text).log_frequency.clamp(RAREST_RIVAL, RAREST_RIVAL + 2.0);
    likely.retain(|(rival, _)| rival.written > rarest - 1.0 && rival.spoken > Lexicon::LOG_FREQUENCY_FLOOR);
    let least = likely.first().map_or(0.0, |&first| threat(first)) - THREAT_RANGE;
    likely.retain(|&rival| threat(rival) > least);
    let splits = rivals.splits.iter().filter(|[head, tail]| {
        head.written + tail.written > RAREST_SPLIT && [head.text, tail.text].concat() != word.text
    });
    let splits = splits.map(|[head, tail]| format!("{} {}", head.text, tail.text));
    for heard in likely.iter().map(|(rival, _)| rival.text.to_owned()).chain(splits) {
        if !all.contains(&heard) {
            all.push(heard);
        }
    }
    all
}
