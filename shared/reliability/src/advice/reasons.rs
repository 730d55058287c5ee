//! The facts about a term that go with high or low error rates, in plain words.

use saidso_phonetics::{Source, SpokenWord};

use super::confusions::RAREST_RIVAL;
use crate::knowledge::{phones, usage};
use crate::rivals::{Known, Neighbour, Rivals};
use crate::{Model, Rating, Term};

const MOST: usize = 4;
const SHORT_SECONDS: f32 = 0.36;
const LONG_SECONDS: f32 = 0.6;
/// Log frequencies: about once in 500,000 words, and once in 50,000.
const RARE: f32 = -13.1;
const FAMILIAR: f32 = -10.8;
/// A rival counts if it is at most this much rarer than the word, in nats.
const RIVAL_RANGE: f32 = 2.0;
/// Neighbours whose edit is less easy than this are seldom heard in a word's place.
const HARDEST_EDIT: f32 = -3.5;
const CROWD: usize = 4;
const FAMILIAR_IN_DOMAIN: f32 = 20.0;
/// Evidence is mentioned once it moves the rate by this factor.
const NOTABLE_EVIDENCE: f32 = 1.2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub text: String,
    pub helps: bool,
}

#[derive(Default)]
struct Reasons(Vec<Reason>);

impl Reasons {
    fn hurts(&mut self, text: String) {
        self.0.push(Reason { text, helps: false });
    }

    fn helps(&mut self, text: String) {
        self.0.push(Reason { text, helps: true });
    }
}

/// A phrase is explained by its word at `weakest`.
pub fn list(model: &Model, term: &Term, rating: &Rating, rivals: &[Rivals], weakest: usize) -> Vec<Reason> {
    let mut reasons = Reasons::default();
    let word = &term.words()[weakest];
    let change = rating.error_rate / rating.from_spelling;
    match rating.measured_occurrences {
        0 => {}
        times if change > NOTABLE_EVIDENCE => {
            reasons.hurts(format!("In {times} measured uses it did worse than its spelling suggests."))
        }
        times if change < 1.0 / NOTABLE_EVIDENCE => {
            reasons.helps(format!("In {times} measured uses it did better than its spelling suggests."))
        }
        _ => {}
    }
    if rivals.len() > 1 {
        reasons.hurts(format!("Every word must be recognised, and \"{}\" is the weakest.", word.text));
    }
    familiarity(&mut reasons, model, word, term.source().is_some());
    competition(&mut reasons, word, &rivals[weakest]);

    let seconds = phones::seconds(&term.phones());
    if seconds < SHORT_SECONDS {
        reasons.hurts(format!("It is short, about {seconds:.1} s, so there is little sound to go on."));
    } else if seconds > LONG_SECONDS {
        reasons.helps(format!("It is long, about {seconds:.1} s, so other speech seldom sounds like it."));
    } else if reasons.0.is_empty() {
        reasons.helps("It is of ordinary length, and no common word sounds just the same.".into());
    }
    // What explains the rating comes first, and what tells against it after.
    reasons.0.sort_by_key(|reason| reason.helps != (rating.strength >= 50));
    reasons.0.truncate(MOST);
    reasons.0
}

fn familiarity(reasons: &mut Reasons, model: &Model, word: &SpokenWord, is_own_pronunciation: bool) {
    let (text, usage) = (&word.text, usage::of(&word.text));
    let in_domain = model.domain.as_ref().map(|domain| domain.count(text));
    let has_a_syllable_a_letter = word.pronunciation.syllables() >= text.len() && !usage.is_function_word();
    match word.source {
        _ if is_own_pronunciation && (word.source == Source::Spelled || has_a_syllable_a_letter) => {
            reasons.hurts(format!("\"{text}\" is read letter by letter, and letters sound alike."))
        }
        Source::Spelled | Source::Guessed => {
            reasons.hurts(format!("\"{text}\" is not in the dictionary, so a recogniser may never write it."))
        }
        _ if in_domain.is_some_and(|count| count >= FAMILIAR_IN_DOMAIN) => {
            reasons.helps(format!("\"{text}\" is common in your field's text."))
        }
        _ if usage.log_frequency < RARE => {
            reasons.hurts(format!("\"{text}\" is rare, and recognisers favour common words."))
        }
        _ if usage.is_name() => {
            reasons.hurts(format!("\"{text}\" is usually a name, and names are often misspelled."))
        }
        _ if in_domain == Some(0.0) => {
            reasons.hurts(format!("\"{text}\" never occurs in your field's text."))
        }
        _ if usage.log_frequency > FAMILIAR => {
            reasons.helps(format!("\"{text}\" is a familiar word, which recognisers expect."))
        }
        _ => {}
    }
}

fn competition(reasons: &mut Reasons, word: &SpokenWord, rivals: &Rivals) {
    let (text, own) = (&word.text, usage::of(&word.text).log_frequency);
    let least = (own - RIVAL_RANGE).max(RAREST_RIVAL);
    let commonest_first = |words: &mut dyn Iterator<Item = Known>| {
        let mut words: Vec<Known> = words.filter(|word| word.written > least).collect();
        words.sort_by(|a, b| b.written.total_cmp(&a.written));
        words
    };
    let homophones = commonest_first(&mut rivals.homophones.iter().copied());
    let is_close = |rival: &&Neighbour| !rival.is_relative && rival.ease > HARDEST_EDIT;
    let mut close = rivals.neighbours.iter().filter(is_close).map(|rival| rival.word);
    let mut forms = rivals.neighbours.iter().filter(|rival| rival.is_relative).map(|rival| rival.word);
    let (close, forms) = (commonest_first(&mut close), commonest_first(&mut forms));

    if let Some(same) = homophones.first() {
        reasons.hurts(format!("\"{text}\" sounds the same as \"{}\".", same.text));
    }
    if let Some(form) = forms.first().filter(|form| form.written > own) {
        reasons.hurts(format!("Only its ending tells \"{text}\" from the commoner \"{}\".", form.text));
    }
    match close.first() {
        Some(commonest) if close.len() >= CROWD => {
            let mut likeliest = rivals.likeliest(usize::MAX).into_iter().map(|(rival, _)| rival);
            let first =
                likeliest.find(|rival| close.iter().any(|it| it.text == rival.text)).unwrap_or(*commonest);
            reasons.hurts(format!(
                "{} common words are one sound from \"{text}\", such as \"{}\".",
                close.len(),
                first.text
            ));
        }
        Some(first) if first.written > own => {
            reasons.hurts(format!("The commoner \"{}\" is one sound from \"{text}\".", first.text))
        }
        None if homophones.is_empty()
            && rivals.neighbours.iter().all(|rival| rival.word.written <= least) =>
        {
            reasons.helps(format!("No common word sounds like \"{text}\"."))
        }
        _ => {}
    }
}
