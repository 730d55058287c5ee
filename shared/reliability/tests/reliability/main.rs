//! The crate from outside: measuring, training, rating and auditing.

#![cfg(test)]

mod collisions;
mod measuring;
mod ratings;
mod training;

use saidso_phonetics::Lexicon;

fn quietly(_: &str, _: usize, _: usize) {}

/// Every `step`th of the lexicon's common words.
fn common_words(step: usize) -> Vec<&'static str> {
    let words = Lexicon::english().words().filter(|word| word.log_frequency() > -11.5);
    words.step_by(step).map(|word| word.text()).collect()
}
