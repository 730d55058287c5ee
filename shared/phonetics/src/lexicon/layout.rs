//! The layout of the lexicon's tables, shared by the build script that writes them and the code that
//! reads them in place.

/// The ARPAbet phones, in index order.
pub const PHONE_NAMES: [&str; 39] = [
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY",
    "JH", "K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y",
    "Z", "ZH",
];

/// A sound is one byte: the phone's index, with its stress above this many bits.
pub const STRESS_SHIFT: u8 = 6;

/// Separates the pronunciations of one word.
pub const SEPARATOR: u8 = u8::MAX;

/// A trie node is a `u64`: one bit for each phone that continues it, then the index of its first child.
pub const CHILD_SHIFT: usize = PHONE_NAMES.len();

/// The log frequency of words that the language model has barely or never seen.
pub const LOG_FREQUENCY_FLOOR: f32 = -20.0;
