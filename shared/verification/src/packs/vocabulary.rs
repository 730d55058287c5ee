//! A pack's keywords, and how a typed term is matched to one.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Keyword {
    pub text: String,
    /// The share of all speech that is this keyword.
    pub prior: f64,
    /// The keywords that are most like this one, by index.
    pub cohort: Vec<usize>,
    /// Whether Whisper hears this spelling in the keyword's clips. Only a few-shot pack asks.
    pub is_spelled: bool,
}

/// What ways of writing one keyword share: "Lights on!" in a transcript is the folder `lights_on`.
pub fn key(text: &str) -> String {
    let lower = text.nfkc().collect::<String>().to_lowercase().replace('’', "'");
    let words = lower.split(|c: char| c.is_whitespace() || matches!(c, '_' | '-'));
    let bare = words.map(|word| word.trim_matches(|c| ".,!?¡¿;:\"“”。、".contains(c)));
    bare.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_separators_and_composition_do_not_matter_but_letters_do() {
        assert_eq!(key(" Lights  on! "), key("lights_on"));
        assert_eq!(key("cafe\u{301}"), key("CAFÉ"));
        assert_eq!(key("开灯。"), "开灯");
        assert_ne!(key("c++"), key("c#"));
        assert_ne!(key("sí"), key("si"));
    }
}
