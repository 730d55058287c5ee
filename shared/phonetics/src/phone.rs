//! The 39 phones of American English, and how alike they are.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use crate::lexicon::layout::PHONE_NAMES;

/// An ARPAbet phone, without stress.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Phone(pub(crate) u8);

/// The broad phonetic classes of Harati and Picone (2013), less silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BroadClass {
    Stop,
    Fricative,
    Nasal,
    Liquid,
    Vowel,
}

impl BroadClass {
    pub const ALL: [Self; 5] = [Self::Stop, Self::Fricative, Self::Nasal, Self::Liquid, Self::Vowel];
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an ARPAbet phone; write phones apart, as in \"Z AO1 R V IH0 K\"")]
pub struct UnknownPhone(pub String);

/// A phone's class and three coordinates from 0 to 1. For a consonant they are place (lips to throat),
/// voicing and hiss; for a vowel, height, backness and the direction of its glide (0.5 for none).
struct Articulation(BroadClass, [f32; 3]);

const ARTICULATIONS: [Articulation; Phone::COUNT] = {
    use BroadClass::{Fricative, Liquid, Nasal, Stop, Vowel};
    [
        Articulation(Vowel, [0.0, 0.8, 0.5]),      // AA
        Articulation(Vowel, [0.1, 0.1, 0.5]),      // AE
        Articulation(Vowel, [0.45, 0.5, 0.5]),     // AH
        Articulation(Vowel, [0.25, 1.0, 0.5]),     // AO
        Articulation(Vowel, [0.1, 0.5, 1.0]),      // AW
        Articulation(Vowel, [0.1, 0.5, 0.0]),      // AY
        Articulation(Stop, [0.0, 1.0, 0.0]),       // B
        Articulation(Fricative, [0.6, 0.0, 0.7]),  // CH
        Articulation(Stop, [0.4, 1.0, 0.0]),       // D
        Articulation(Fricative, [0.25, 1.0, 0.0]), // DH
        Articulation(Vowel, [0.4, 0.15, 0.5]),     // EH
        Articulation(Vowel, [0.55, 0.6, 0.8]),     // ER
        Articulation(Vowel, [0.65, 0.05, 0.15]),   // EY
        Articulation(Fricative, [0.1, 0.0, 0.2]),  // F
        Articulation(Stop, [0.8, 1.0, 0.0]),       // G
        Articulation(Fricative, [1.0, 0.0, 0.0]),  // HH
        Articulation(Vowel, [0.7, 0.25, 0.5]),     // IH
        Articulation(Vowel, [1.0, 0.0, 0.4]),      // IY
        Articulation(Fricative, [0.6, 1.0, 0.7]),  // JH
        Articulation(Stop, [0.8, 0.0, 0.0]),       // K
        Articulation(Liquid, [0.4, 1.0, 0.0]),     // L
        Articulation(Nasal, [0.0, 1.0, 0.0]),      // M
        Articulation(Nasal, [0.4, 1.0, 0.0]),      // N
        Articulation(Nasal, [0.8, 1.0, 0.0]),      // NG
        Articulation(Vowel, [0.5, 0.95, 0.85]),    // OW
        Articulation(Vowel, [0.4, 0.9, 0.0]),      // OY
        Articulation(Stop, [0.0, 0.0, 0.0]),       // P
        Articulation(Liquid, [0.6, 1.0, 0.3]),     // R
        Articulation(Fricative, [0.4, 0.0, 1.0]),  // S
        Articulation(Fricative, [0.6, 0.0, 1.0]),  // SH
        Articulation(Stop, [0.4, 0.0, 0.0]),       // T
        Articulation(Fricative, [0.25, 0.0, 0.1]), // TH
        Articulation(Vowel, [0.7, 0.75, 0.5]),     // UH
        Articulation(Vowel, [1.0, 0.9, 0.6]),      // UW
        Articulation(Fricative, [0.1, 1.0, 0.1]),  // V
        Articulation(Liquid, [0.0, 1.0, 0.0]),     // W
        Articulation(Liquid, [0.9, 1.0, 0.0]),     // Y
        Articulation(Fricative, [0.4, 1.0, 1.0]),  // Z
        Articulation(Fricative, [0.6, 1.0, 1.0]),  // ZH
    ]
};

impl Articulation {
    fn distance(&self, other: &Self) -> f32 {
        let gap = |weights: [f32; 3]| -> f32 {
            (0..3).map(|axis| weights[axis] * (self.1[axis] - other.1[axis]).abs()).sum()
        };
        let consonant_gap = gap([0.4, 0.15, 0.25]);
        let distance = match (self.0, other.0) {
            (BroadClass::Vowel, BroadClass::Vowel) => 0.15 + gap([0.45, 0.35, 0.35]),
            (BroadClass::Vowel, BroadClass::Liquid) | (BroadClass::Liquid, BroadClass::Vowel) => 0.85,
            (BroadClass::Vowel, _) | (_, BroadClass::Vowel) => 1.0,
            (a, b) if a == b => 0.2 + consonant_gap,
            _ => 0.45 + consonant_gap,
        };
        distance.min(1.0)
    }
}

static DISTANCES: LazyLock<[[f32; Phone::COUNT]; Phone::COUNT]> = LazyLock::new(|| {
    std::array::from_fn(|a| {
        std::array::from_fn(|b| if a == b { 0.0 } else { ARTICULATIONS[a].distance(&ARTICULATIONS[b]) })
    })
});

impl Phone {
    pub const COUNT: usize = PHONE_NAMES.len();

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// A dense index below [`Phone::COUNT`], in alphabetical order of the names.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn name(self) -> &'static str {
        PHONE_NAMES[self.index()]
    }

    pub fn class(self) -> BroadClass {
        ARTICULATIONS[self.index()].0
    }

    pub fn is_vowel(self) -> bool {
        self.class() == BroadClass::Vowel
    }

    /// How differently two phones are articulated: 0 for the same phone, about 0.3 for close pairs such
    /// as S and Z, and 1 for unrelated ones.
    pub fn distance(self, other: Self) -> f32 {
        DISTANCES[self.index()][other.index()]
    }
}

impl FromStr for Phone {
    type Err = UnknownPhone;

    /// Takes either letter case, and the schwa `AX` of other ARPAbet dialects.
    fn from_str(name: &str) -> Result<Self, UnknownPhone> {
        let wanted = if name.eq_ignore_ascii_case("AX") { "AH" } else { name };
        Self::all()
            .find(|phone| phone.name().eq_ignore_ascii_case(wanted))
            .ok_or_else(|| UnknownPhone(name.to_owned()))
    }
}

impl fmt::Display for Phone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Phone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
