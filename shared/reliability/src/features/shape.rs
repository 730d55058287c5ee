//! Features of a word's own sounds and letters.

use saidso_phonetics::{BroadClass, Lexicon, Phone, Source, SpokenWord};

use crate::knowledge::phones::{error_rate, seconds};
use crate::learners::mean;

const SUFFIXES: [&str; 7] = ["s", "ed", "ing", "ly", "er", "ion", "'s"];
const SIBILANTS: [&str; 6] = ["S", "Z", "SH", "ZH", "CH", "JH"];

pub fn add(row: &mut Vec<f32>, word: &SpokenWord) {
    let (phones, stresses) = (word.pronunciation.phones(), word.pronunciation.stresses());
    let [letters, length, syllables] =
        [word.text.len(), phones.len(), stresses.len()].map(|count| count as f32);
    let count = |test: &dyn Fn(Phone) -> bool| phones.iter().filter(|&&phone| test(phone)).count() as f32;
    row.extend([seconds(phones), seconds(phones).ln(), letters, length, syllables]);
    row.extend([syllables / length, letters / length]);
    row.push(stresses.iter().filter(|&&stress| stress > 0).count() as f32);
    row.push(Lexicon::english().word(&word.text).map_or(0, |known| known.pronunciations().count()) as f32);
    row.push(count(&|phone| SIBILANTS.contains(&phone.name())));
    row.push(mean(phones.iter().copied().map(error_rate)));
    row.push(phones.iter().map(|&phone| -error_rate(phone).ln()).sum());
    row.extend(BroadClass::ALL[..4].iter().map(|&class| count(&|phone| phone.class() == class)));

    let last = phones[phones.len() - 1];
    for (edge, inner) in [(phones[0], phones.get(1)), (last, phones.iter().nth_back(1))] {
        row.extend([seconds(&[edge]), error_rate(edge)]);
        row.extend(BroadClass::ALL.map(|class| f32::from(edge.class() == class)));
        row.push(f32::from(!edge.is_vowel() && inner.is_some_and(|inner| !inner.is_vowel())));
    }
    let flags = [
        ["S", "Z"].contains(&last.name()),
        ["T", "D"].contains(&last.name()),
        stresses.first() == Some(&0),
        word.text.contains('\''),
        word.source == Source::Lexicon,
        word.source == Source::Spelled,
        word.source == Source::Guessed,
    ];
    row.extend(flags.into_iter().chain(SUFFIXES.map(|suffix| word.text.ends_with(suffix))).map(f32::from));
}
