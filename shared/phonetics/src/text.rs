//! Between text as it is written and words as they are said.

mod numbers;
mod numerals;
mod scanner;
mod written;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use numbers::is_number_word;
pub use written::written_numbers;

const MAX_READINGS: usize = 16;

/// Lower-cases `text`, takes the accents off Latin letters, straightens apostrophes and drops invisible
/// characters. Other scripts keep their marks.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // These would decompose into something else: a space with an accent, or the letters "tm".
    let protect = |c| match c {
        '\u{b4}' => '\'',
        '™' | '℠' => ' ',
        other => other,
    };
    let mut folded = String::with_capacity(text.len());
    for c in text.chars().map(protect).nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{200e}' | '\u{200f}' => {}
            '‘' | '’' | 'ʼ' | 'ʻ' | '′' => folded.push('\''),
            '‐' | '−' => folded.push('-'),
            '⁄' => folded.push('/'),
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'þ' => folded.push_str("th"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' | 'ð' => folded.push('d'),
            'ı' => folded.push('i'),
            'ħ' => folded.push('h'),
            mark if is_combining_mark(mark) && folded.chars().next_back().is_none_or(|c| c.is_ascii()) => {}
            other => folded.push(other),
        }
    }
    folded.nfc().collect()
}

/// The ways that a written word or phrase is said, likeliest first; at most 16, and none if it has
/// nothing to say. Each is folded words with single spaces, and no punctuation but inner apostrophes.
/// Numbers and symbols are read in English.
pub fn readings(text: &str) -> Vec<String> {
    combine(scanner::scan(&fold(text)))
}

/// Joins one choice from each part, preferring the combinations that stray least from the first choices.
fn combine(parts: Vec<Vec<String>>) -> Vec<String> {
    let mut ranked = vec![(0, String::new())];
    for choices in parts {
        if let [only] = choices.as_slice() {
            ranked.iter_mut().for_each(|(_, text)| append(text, only));
            continue;
        }
        let mut pairs: Vec<_> =
            (0..ranked.len()).flat_map(|head| (0..choices.len()).map(move |choice| (head, choice))).collect();
        pairs.sort_by_key(|&(head, choice)| ranked[head].0 + choice);
        let extend = |&(head, choice): &(usize, usize)| {
            let (rank, mut text) = ranked[head].clone();
            append(&mut text, &choices[choice]);
            (rank + choice, text)
        };
        ranked = pairs.iter().take(MAX_READINGS).map(extend).collect();
    }
    distinct(ranked.into_iter().map(|(_, text)| text).filter(|text| !text.is_empty()))
}

fn append(text: &mut String, words: &str) {
    if !text.is_empty() && !words.is_empty() {
        text.push(' ');
    }
    text.push_str(words);
}

fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for text in texts {
        if !kept.contains(&text) {
            kept.push(text);
        }
    }
    kept
}

fn choices(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}
