//! The words that a recogniser may write in place of a word.

use std::sync::{LazyLock, OnceLock};

use saidso_phonetics::{Edit, Lexicon, Phone, SpokenWord, Word};

use crate::knowledge::{phones, usage};

/// A word, with the natural logs of its frequencies.
#[derive(Clone, Copy)]
pub struct Known {
    pub text: &'static str,
    pub spoken: f32,
    pub written: f32,
}

impl Known {
    fn of(word: Word) -> Self {
        // A short word has hundreds of neighbours, and looking each up by its text would take most of the time.
        static WRITTEN: LazyLock<Vec<OnceLock<f32>>> = LazyLock::new(|| vec![OnceLock::new(); Lexicon::SIZE]);
        let text = word.text();
        let written = *WRITTEN[word.index()].get_or_init(|| usage::of(text).log_frequency);
        Self { text, spoken: word.log_frequency(), written }
    }

    fn find(text: &str) -> Option<Self> {
        let (text, usage) = usage::find(text)?;
        Some(Self { text, spoken: Lexicon::english().log_frequency(text), written: usage.log_frequency })
    }
}

/// Where a neighbour differs. Sounds at a word's edge are easily lent to, or taken from, the next word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    LongerStart,
    ShorterStart,
    LongerEnd,
    ShorterEnd,
    Other,
}

pub struct Neighbour {
    pub word: Known,
    pub difference: Difference,
    /// See [`phones::ease`].
    pub ease: f32,
    pub is_relative: bool,
}

/// How another form of a word is related to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kinship {
    Plural,
    Past,
    Progressive,
    Possessive,
    Stem,
    Sibling,
}

/// Each ending, and what may have stood in its place in the stem.
const ENDINGS: [(&str, &[&str]); 14] = [
    ("'s", &["", "s"]),
    ("s", &[""]),
    ("es", &[""]),
    ("ies", &["y"]),
    ("ed", &["", "e"]),
    ("ied", &["y"]),
    ("ing", &["", "e"]),
    ("ly", &[""]),
    ("er", &["", "e"]),
    ("'ll", &[""]),
    ("'d", &[""]),
    ("'ve", &[""]),
    ("'re", &[""]),
    ("n't", &[""]),
];
const SHORTEST_STEM: usize = 3;

pub struct Rivals {
    pub homophones: Vec<Known>,
    /// One phone away.
    pub neighbours: Vec<Neighbour>,
    pub relatives: Vec<(Kinship, Known)>,
    /// Pairs of words that sound like the whole.
    pub splits: Vec<[Known; 2]>,
    /// Words that sound like its start, and how many phones each leaves over.
    pub heads: Vec<(Known, usize)>,
    /// The same for its end.
    pub tails: Vec<(Known, usize)>,
}

impl Rivals {
    pub fn of(word: &SpokenWord) -> Self {
        let (lexicon, phones) = (Lexicon::english(), word.pronunciation.phones());
        let itself = lexicon.word(&word.text);
        let mut variants: Vec<_> = itself.into_iter().flat_map(Word::pronunciations).collect();
        if !variants.contains(&word.pronunciation) {
            variants = vec![word.pronunciation.clone()];
        }
        let mut homophones: Vec<Word> =
            variants.iter().flat_map(|said| lexicon.homophones(said.phones())).collect();
        homophones.sort_unstable();
        homophones.dedup();
        homophones.retain(|&homophone| Some(homophone) != itself);

        let relatives = relatives(&word.text);
        let neighbours = lexicon.neighbours(phones).into_iter();
        let neighbours = neighbours
            .filter(|neighbour| Some(neighbour.word) != itself && !homophones.contains(&neighbour.word))
            .map(|neighbour| Neighbour {
                word: Known::of(neighbour.word),
                difference: difference(phones, neighbour.edit),
                ease: phones::ease(phones, neighbour.edit),
                is_relative: relatives.iter().any(|(_, relative)| relative.text == neighbour.word.text()),
            })
            .collect();

        let heads = lexicon.prefixes(&phones[..phones.len() - 1]);
        let heads: Vec<_> = heads.map(|(length, head)| (Known::of(head), phones.len() - length)).collect();
        let tail = |start: usize| Some((Known::of(*lexicon.homophones(&phones[start..]).first()?), start));
        let tails: Vec<_> = (1..phones.len()).filter_map(tail).collect();
        let split = |&(head, left): &(Known, usize)| {
            tails.iter().find(|(_, start)| start + left == phones.len()).map(|&(tail, _)| [head, tail])
        };
        let splits = heads.iter().filter_map(split).collect();
        let homophones = homophones.into_iter().map(Known::of).collect();
        Self { homophones, neighbours, relatives, splits, heads, tails }
    }

    /// The likeliest to be heard first, each with a rough chance that it sounds no different.
    pub fn likeliest(&self, count: usize) -> Vec<(Known, f32)> {
        const HOMOPHONE: f32 = 0.3;
        const NEIGHBOUR: f32 = 0.03;
        const RELATIVE: f32 = 0.02;
        let neighbours = self.neighbours.iter().map(|neighbour| {
            let as_relative = if neighbour.is_relative { RELATIVE } else { 0.0 };
            (neighbour.word, NEIGHBOUR * (0.7 * neighbour.ease).exp() + as_relative)
        });
        let mut all: Vec<_> =
            self.homophones.iter().map(|&word| (word, HOMOPHONE)).chain(neighbours).collect();
        for &(_, relative) in &self.relatives {
            if all.iter().all(|(word, _)| word.text != relative.text) {
                all.push((relative, RELATIVE / 2.0));
            }
        }
        all.sort_by(|a, b| threat(*b).total_cmp(&threat(*a)));
        all.truncate(count);
        all
    }
}

/// Ranks rivals. Frequency counts for half, since context favours the word that was said.
pub fn threat((word, likeness): (Known, f32)) -> f32 {
    likeness.ln() + 0.5 * word.written
}

fn difference(phones: &[Phone], edit: Edit) -> Difference {
    match edit {
        Edit::Insert { at: 0, .. } => Difference::LongerStart,
        Edit::Insert { at, .. } if at == phones.len() => Difference::LongerEnd,
        Edit::Delete { at } if at + 1 == phones.len() => Difference::ShorterEnd,
        Edit::Delete { at: 0 } => Difference::ShorterStart,
        _ => Difference::Other,
    }
}

/// The regular forms of a word that are in use.
fn relatives(word: &str) -> Vec<(Kinship, Known)> {
    let mut found: Vec<(Kinship, Known)> = Vec::new();
    let mut add = |kinship, form: &str| {
        let is_new = form != word && found.iter().all(|(_, known)| known.text != form);
        found.extend(Known::find(form).filter(|_| is_new).map(|known| (kinship, known)));
    };
    inflect(word, &mut add);
    for (ending, replacements) in ENDINGS {
        let is_long_enough = |rest: &&str| rest.len() >= SHORTEST_STEM || ending.contains('\'');
        for (rest, replacement) in
            word.strip_suffix(ending).filter(is_long_enough).into_iter().cycle().zip(replacements)
        {
            let stem = [rest, replacement].concat();
            if usage::find(&stem).is_some() {
                add(Kinship::Stem, &stem);
                inflect(&stem, &mut |_, form| add(Kinship::Sibling, form));
            }
        }
    }
    found
}

fn inflect(stem: &str, add: &mut dyn FnMut(Kinship, &str)) {
    let Some((last, _)) = stem.char_indices().next_back() else { return };
    let (clipped, last) = stem.split_at(last);
    let mut form = |kinship, parts: &[&str]| add(kinship, &parts.concat());
    form(Kinship::Possessive, &[if last == "s" { clipped } else { stem }, "'s"]);
    form(Kinship::Plural, &[stem, if "sxz".contains(last) { "es" } else { "s" }]);
    form(Kinship::Past, &[stem, if last == "e" { "d" } else { "ed" }]);
    form(Kinship::Progressive, &[if last == "e" { clipped } else { stem }, "ing"]);
    match last {
        "y" => {
            form(Kinship::Plural, &[clipped, "ies"]);
            form(Kinship::Past, &[clipped, "ied"]);
        }
        "h" | "o" => form(Kinship::Plural, &[stem, "es"]),
        _ => form(Kinship::Past, &[stem, last, "ed"]),
    }
}
