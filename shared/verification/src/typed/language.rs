//! What the scorer needs to know about a language's writing.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Writing {
    English,
    Mandarin,
    /// Any other language with spaces between its words.
    Spaced,
    Unspaced,
}

impl Writing {
    pub fn of(language: &str) -> Self {
        match language {
            "en" => Self::English,
            "zh" => Self::Mandarin,
            "ja" | "th" | "lo" | "km" | "my" | "bo" | "yue" => Self::Unspaced,
            _ => Self::Spaced,
        }
    }

    pub fn has_spaces(self) -> bool {
        matches!(self, Self::English | Self::Spaced)
    }
}
