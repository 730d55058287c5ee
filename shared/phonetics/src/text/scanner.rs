//! Cuts folded text into words, numerals and symbols, and lists the ways that each is said.

use unicode_normalization::char::is_combining_mark;

use super::numbers::{SCALES, amounts, bare, cardinal, ordinal, plural};
use super::numerals::{self, CURRENCIES, Currency, MONTHS};
use super::{choices, distinct};

const ABBREVIATIONS: [(&str, &[&str]); 13] = [
    ("mr", &["mister", "mr"]),
    ("mrs", &["missus", "mrs"]),
    ("dr", &["doctor", "drive", "dr"]),
    ("st", &["saint", "street", "st"]),
    ("jr", &["junior", "jr"]),
    ("sr", &["senior", "sr"]),
    ("vs", &["versus", "vs"]),
    ("etc", &["et cetera", "etcetera", "etc"]),
    ("ltd", &["limited", "ltd"]),
    ("ok", &["okay", "ok"]),
    ("kg", &["kilograms", "kilos", "kg"]),
    ("km", &["kilometers", "km"]),
    ("lbs", &["pounds", "lbs"]),
];

const SCALE_LETTERS: [(&str, &str); 5] =
    [("k", "thousand"), ("m", "million"), ("mm", "million"), ("b", "billion"), ("bn", "billion")];

pub fn scan(folded: &str) -> Vec<Vec<String>> {
    // Symbols are read out only beside words, so that "???" and "#" have nothing to say.
    if !folded.chars().any(char::is_alphanumeric) && folded.trim() != "&" {
        return Vec::new();
    }
    let mut scanner = Scanner { text: folded, at: 0 };
    std::iter::from_fn(|| scanner.next_part()).filter(|part| !part.is_empty()).collect()
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

fn is_letter(c: char) -> bool {
    (c.is_alphanumeric() && !c.is_ascii_digit()) || is_combining_mark(c)
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn starts_with_numeral(text: &str) -> bool {
    starts_with_digit(text.strip_prefix('.').unwrap_or(text))
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn follows_word(&self) -> bool {
        self.text[..self.at].ends_with(char::is_alphanumeric)
    }

    /// Takes a run of `member`s, and any `joiners` that stand between two of them.
    fn take(&mut self, member: impl Fn(char) -> bool, joiners: &[char]) -> &'a str {
        let rest = self.rest();
        let continues =
            |at: usize, c: char| member(c) || (joiners.contains(&c) && rest[at + 1..].starts_with(&member));
        let length = rest.char_indices().find(|&(at, c)| !continues(at, c)).map_or(rest.len(), |(at, _)| at);
        self.at += length;
        &rest[..length]
    }

    /// Takes `suffix` if it comes next and ends a word.
    fn take_suffix(&mut self, suffix: &str) -> bool {
        let found =
            self.rest().strip_prefix(suffix).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
        self.at += if found { suffix.len() } else { 0 };
        found
    }

    fn take_numeral(&mut self) -> &'a str {
        self.take(|c| c.is_ascii_digit(), &[',', '.', ':', '/'])
    }

    fn next_part(&mut self) -> Option<Vec<String>> {
        let first = self.rest().chars().next()?;
        Some(if is_letter(first) {
            self.word()
        } else if first.is_ascii_digit() || (starts_with_numeral(self.rest()) && !self.follows_word()) {
            self.number()
        } else {
            self.symbol(first)
        })
    }

    fn word(&mut self) -> Vec<String> {
        if let Some(initials) = self.dotted_initials() {
            return initials;
        }
        let word = self.take(is_letter, &['\'']);
        match ABBREVIATIONS.iter().find(|(short, _)| *short == word) {
            Some((_, readings)) => choices(readings),
            None => vec![word.to_owned()],
        }
    }

    /// "u.s.a" is said as letters, and recognisers also write it joined.
    fn dotted_initials(&mut self) -> Option<Vec<String>> {
        let is_initial = |field: &&str| {
            let mut chars = field.chars();
            chars.next().is_some_and(|c| c.is_ascii_lowercase())
                && !chars.next().is_some_and(char::is_alphanumeric)
        };
        let mut letters = Vec::new();
        for field in self.rest().split('.').take_while(is_initial) {
            letters.push(&field[..1]);
            if field.len() > 1 {
                break;
            }
        }
        if letters.len() < 2 {
            return None;
        }
        self.at += 2 * letters.len() - 1;
        Some(vec![letters.join(" "), letters.concat()])
    }

    fn number(&mut self) -> Vec<String> {
        let before = self.text[..self.at].trim_end();
        let numeral = self.take_numeral();
        let value = numerals::whole(numeral);
        if let Some(n) = value
            && ["st", "nd", "rd", "th"].iter().any(|suffix| self.take_suffix(suffix))
        {
            return amounts(n).iter().map(|name| ordinal(name)).collect();
        }
        if let Some(n) = value
            && n >= 10
            && (self.take_suffix("s") || self.take_suffix("'s"))
        {
            return bare(&n.to_string()).iter().take(2).map(|name| plural(name)).collect();
        }
        if let Some(currency) = CURRENCIES.iter().find(|c| self.rest().starts_with(c.symbol)) {
            self.at += currency.symbol.len_utf8();
            return numerals::money(numeral, "", currency);
        }
        let readings = numerals::read(numeral);
        let previous_word = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or("");
        match value {
            Some(day @ 1..=31) if MONTHS.contains(&previous_word) => {
                let nth = ordinal(&cardinal(day));
                distinct([nth.clone(), cardinal(day), format!("the {nth}")].into_iter().chain(readings))
            }
            _ => readings,
        }
    }

    fn money(&mut self, currency: &Currency) -> Vec<String> {
        let numeral = self.take_numeral();
        let scale = SCALE_LETTERS
            .iter()
            .find_map(|(letters, scale)| self.take_suffix(letters).then_some(*scale))
            .or_else(|| SCALES.iter().map(|s| s.0).find(|scale| self.take_suffix(&format!(" {scale}"))));
        numerals::money(numeral, scale.unwrap_or(""), currency)
    }

    fn symbol(&mut self, symbol: char) -> Vec<String> {
        let attached = self.follows_word();
        let after_digit = self.text[..self.at].ends_with(|c: char| c.is_ascii_digit());
        self.at += symbol.len_utf8();
        let before_numeral = starts_with_numeral(self.rest());
        if let Some(currency) = CURRENCIES.iter().find(|c| c.symbol == symbol && before_numeral) {
            return self.money(currency);
        }
        choices(match symbol {
            '&' => &["and"],
            '%' => &["percent", "per cent"],
            '+' => &["plus"],
            '@' => &["at"],
            '=' => &["equals"],
            '°' => &["degrees"],
            '¢' => &["cents"],
            '#' if before_numeral => &["number", ""],
            '#' if attached => &["sharp"],
            '-' | '–' if after_digit && before_numeral => &["", "to"],
            '-' if before_numeral && !attached => &["minus", "negative", ""],
            '.' if attached && self.rest().starts_with(is_letter) => &["dot", ""],
            _ => &[],
        })
    }
}
