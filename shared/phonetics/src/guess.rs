//! Pronunciations of words that the lexicon lacks.

use std::sync::{Arc, LazyLock};

use flite_rs::language::Language;

use crate::{Lexicon, Phone, Pronunciation, Source};

/// Unknown words up to this long are more often initials than words.
const USUALLY_SPELLED: usize = 3;
const SOMETIMES_SPELLED: usize = 5;

/// Shorter stems and compound parts match by accident.
const SHORTEST_PART: usize = 4;
const RAREST_PART: f32 = -14.0;

const PREFIXES: [(&str, &str); 6] = [
    ("un", "AH0 N"),
    ("re", "R IY0"),
    ("de", "D IY0"),
    ("non", "N AA2 N"),
    ("pre", "P R IY2"),
    ("mis", "M IH2 S"),
];
const SUFFIXES: [(&str, &str); 6] = [
    ("ing", "IH0 NG"),
    ("ly", "L IY0"),
    ("ness", "N AH0 S"),
    ("less", "L AH0 S"),
    ("able", "AH0 B AH0 L"),
    ("er", "ER0"),
];

static FLITE: LazyLock<Arc<Language>> = LazyLock::new(|| flite_rs::Engine::new().language());

/// At least one pronunciation of `word` (lower-case ASCII letters and apostrophes), likeliest first.
pub fn guess(word: &str) -> Vec<(Pronunciation, Source)> {
    if let Some(owner) = word.strip_suffix("'s").filter(|owner| !owner.is_empty() && !owner.contains('\'')) {
        return match usual(owner) {
            Some(known) => vec![(with_s(known), Source::Derived)],
            None => guess(owner).into_iter().map(|(guessed, source)| (with_s(guessed), source)).collect(),
        };
    }
    let word = &word.replace('\'', "");
    if let Some(derived) = usual(word).or_else(|| derive(word)) {
        return vec![(derived, Source::Derived)];
    }
    let spelled = (spell(word), Source::Spelled);
    let sounded = (sound_out(word), Source::Guessed);
    if sounded.0.syllables() == 0 {
        return vec![spelled];
    }
    let sayable = FLITE.sayable.is_sayable(word);
    if word.len() <= USUALLY_SPELLED {
        vec![spelled, sounded]
    } else if word.len() > SOMETIMES_SPELLED {
        vec![sounded]
    } else if sayable {
        vec![sounded, spelled]
    } else if let Some(rest) = usual(&word[1..]).filter(|_| FLITE.sayable.is_sayable(&word[1..])) {
        // As in JSON and JPEG.
        vec![(spell(&word[..1]).then(&rest), Source::Guessed), spelled]
    } else {
        vec![spelled, sounded]
    }
}

/// The names of the letters of `word`.
pub fn spell(word: &str) -> Pronunciation {
    let name = |letter| if letter == "a" { Some(sounds("EY1")) } else { usual(letter) };
    word.matches(char::is_alphabetic).filter_map(name).fold(Pronunciation::default(), |all, x| all.then(&x))
}

fn usual(word: &str) -> Option<Pronunciation> {
    Lexicon::english().word(word)?.pronunciations().next()
}

fn sounds(arpabet: &str) -> Pronunciation {
    arpabet.parse().unwrap_or_default()
}

fn sound_out(word: &str) -> Pronunciation {
    FLITE.lts.predict(word).into_iter().filter_map(read_flite_sound).collect()
}

fn read_flite_sound(sound: &str) -> Option<(Phone, u8)> {
    let (name, stress) = flite_rs::lexicon::split_stress(sound);
    Some((name.parse().ok()?, u8::from(stress == Some("1"))))
}

/// Builds a word from lexicon words: an inflection, an affix or a compound.
fn derive(word: &str) -> Option<Pronunciation> {
    let stem = |stem: &str| usual(stem).filter(|_| stem.len() >= SHORTEST_PART);
    let before = |suffix: &str| {
        let rest = word.strip_suffix(suffix)?;
        stem(rest).or_else(|| stem(&format!("{rest}e")).filter(|_| suffix.starts_with(['a', 'e', 'i'])))
    };
    let plural = word.strip_suffix('s').filter(|rest| rest.len() >= USUALLY_SPELLED && !rest.ends_with('s'));
    plural
        .and_then(usual)
        .map(with_s)
        .or_else(|| before("ed").map(with_ed))
        .or_else(|| SUFFIXES.iter().find_map(|(suffix, said)| Some(before(suffix)?.then(&sounds(said)))))
        .or_else(|| compound(word))
        .or_else(|| {
            PREFIXES
                .iter()
                .find_map(|(prefix, said)| Some(sounds(said).then(&stem(word.strip_prefix(prefix)?)?)))
        })
}

/// The split into two known words whose rarer half is the most frequent.
fn compound(word: &str) -> Option<Pronunciation> {
    let lexicon = Lexicon::english();
    let (rarer, head, tail) = (SHORTEST_PART..=word.len().checked_sub(SHORTEST_PART)?)
        .map(|at| word.split_at(at))
        .map(|(head, tail)| (lexicon.log_frequency(head).min(lexicon.log_frequency(tail)), head, tail))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    (rarer > RAREST_PART).then(|| Some(usual(head)?.then(&usual(tail)?)))?
}

fn with_s(stem: Pronunciation) -> Pronunciation {
    let ending = match stem.phones().last().map(|phone| phone.name()) {
        Some("S" | "Z" | "SH" | "ZH" | "CH" | "JH") => "IH0 Z",
        Some("P" | "T" | "K" | "F" | "TH") => "S",
        _ => "Z",
    };
    stem.then(&sounds(ending))
}

fn with_ed(stem: Pronunciation) -> Pronunciation {
    let ending = match stem.phones().last().map(|phone| phone.name()) {
        Some("T" | "D") => "IH0 D",
        Some("P" | "K" | "F" | "TH" | "S" | "SH" | "CH") => "T",
        _ => "D",
    };
    stem.then(&sounds(ending))
}
