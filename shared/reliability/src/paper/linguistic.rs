//! Section 2.1: the 150 linguistic features. An n-gram's value is its share of the word's n-grams.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use saidso_phonetics::{Lexicon, Phone, SpokenWord};

use crate::knowledge::phones::seconds;

pub const COUNT: usize = 150;
const AGGREGATES: [&str; 8] = [
    "duration",
    "length",
    "syllables",
    "syllables/length",
    "consonants/length",
    "vowels/length",
    "vowels/consonants",
    "count",
];
/// In the order of [`saidso_phonetics::BroadClass`], then the silence on either side of a word.
const CLASSES: [&str; 6] = ["stop", "fricative", "nasal", "liquid", "vowel", "silence"];

/// The n-grams that are features: all those of classes, every phone, and the commonest biphones.
static GRAMS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let sequences = |symbols: &[&str], length: u32| -> Vec<String> {
        let digits = |number: usize| {
            (0..length)
                .map(|place| symbols[number / symbols.len().pow(place) % symbols.len()])
                .collect::<Vec<_>>()
        };
        (0..symbols.len().pow(length)).map(|number| digits(number).join("-")).collect()
    };
    let mut grams: Vec<String> = Phone::all().map(|phone| phone.name().to_owned()).collect();
    grams.extend([sequences(&CLASSES[..5], 1), sequences(&CLASSES, 2)].concat());
    grams.extend((1..=3).flat_map(|length| sequences(&["c", "v"], length)));
    grams.retain(|gram| gram != "silence-silence");

    let mut biphones: BTreeMap<[Phone; 2], usize> = BTreeMap::new();
    let in_use = Lexicon::english().words().filter(|word| word.log_frequency() > -13.0);
    for said in in_use.filter_map(|word| word.pronunciations().next()) {
        said.phones().windows(2).for_each(|pair| *biphones.entry([pair[0], pair[1]]).or_default() += 1);
    }
    let mut biphones: Vec<_> = biphones.into_iter().collect();
    biphones.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let room = COUNT - AGGREGATES.len() - grams.len();
    grams.extend(biphones.iter().take(room).map(|([first, second], _)| format!("{first}-{second}")));
    grams
});

static COLUMNS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| names().zip(0..).collect());

pub fn names() -> impl Iterator<Item = &'static str> {
    AGGREGATES.into_iter().chain(GRAMS.iter().map(String::as_str))
}

pub fn features(word: &SpokenWord) -> Vec<f32> {
    let phones = word.pronunciation.phones();
    let (length, vowels) = (word.text.len() as f32, word.pronunciation.syllables() as f32);
    let vowel_letters = word.text.matches(['a', 'e', 'i', 'o', 'u', 'y']).count() as f32;
    let mut row = vec![
        seconds(phones),
        length,
        vowels,
        vowels / length,
        (phones.len() as f32 - vowels) / length,
        vowel_letters / length,
        vowels / (phones.len() as f32 - vowels).max(1.0),
        Lexicon::english().log_frequency(&word.text),
    ];
    row.resize(COUNT, 0.0);

    let names: Vec<&str> = phones.iter().map(|phone| phone.name()).collect();
    let kinds: Vec<&str> = phones.iter().map(|phone| if phone.is_vowel() { "v" } else { "c" }).collect();
    let classes: Vec<&str> = phones.iter().map(|phone| CLASSES[phone.class() as usize]).collect();
    let bounded = [&CLASSES[5..], &classes, &CLASSES[5..]].concat();
    for (symbols, length) in
        [(&names, 1), (&names, 2), (&classes, 1), (&bounded, 2), (&kinds, 1), (&kinds, 2), (&kinds, 3)]
    {
        let grams = symbols.windows(length);
        let share = 1.0 / grams.len() as f32;
        grams.filter_map(|gram| COLUMNS.get(&*gram.join("-"))).for_each(|&column| row[column] += share);
    }
    row
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Term;

    #[test]
    fn the_features_of_a_word() {
        assert_eq!(COLUMNS.len(), COUNT);
        let row = features(&Term::new("stand").unwrap().words()[0]);
        let expected = [
            ("syllables", 1.0),
            ("vowels/consonants", 0.25),
            ("T", 0.2),
            ("stop", 0.4),
            ("S-T", 0.25),
            ("c-v-c", 1.0 / 3.0),
            ("stop-silence", 1.0 / 6.0),
            ("v-v", 0.0),
        ];
        for (name, value) in expected {
            assert_eq!(row[COLUMNS[name]], value, "{name}");
        }
    }
}
