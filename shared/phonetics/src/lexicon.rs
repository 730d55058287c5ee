//! CMUdict with word frequencies, indexed by spelling and by sound.

pub(crate) mod layout;
mod trie;

use std::fmt;
use std::ops::Range;

use crate::{Phone, Pronunciation};
use layout::{LOG_FREQUENCY_FLOOR, SEPARATOR, STRESS_SHIFT};
use trie::Node;

/// A table that the build script wrote, as items of `N` bytes.
macro_rules! table {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name)).as_slice().as_chunks().0
    };
}
use table;

static SPELLINGS: &str = include_str!(concat!(env!("OUT_DIR"), "/spellings"));
static SPELLING_STARTS: &[[u8; 4]] = table!("spelling_starts");
static SOUNDS: &[[u8; 1]] = table!("sounds");
static SOUND_STARTS: &[[u8; 4]] = table!("sound_starts");
static LOG_FREQUENCIES: &[[u8; 4]] = table!("log_frequencies");

fn extent(starts: &[[u8; 4]], index: usize) -> Range<usize> {
    u32::from_le_bytes(starts[index]) as usize..u32::from_le_bytes(starts[index + 1]) as usize
}

/// A word of the lexicon. Words order alphabetically.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word(u32);

impl Word {
    /// A dense index below [`Lexicon::SIZE`], for side tables. It changes when the lexicon does.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn text(self) -> &'static str {
        &SPELLINGS[extent(SPELLING_STARTS, self.index())]
    }

    /// At least one pronunciation, the usual one first.
    pub fn pronunciations(self) -> impl Iterator<Item = Pronunciation> {
        let decode = |sound: &u8| (Phone(sound % (1 << STRESS_SHIFT)), sound >> STRESS_SHIFT);
        SOUNDS[extent(SOUND_STARTS, self.index())]
            .as_flattened()
            .split(|&sound| sound == SEPARATOR)
            .map(move |sounds| sounds.iter().map(decode).collect())
    }

    /// The natural log of the word's probability in running speech.
    pub fn log_frequency(self) -> f32 {
        f32::from_le_bytes(LOG_FREQUENCIES[self.index()])
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.text().fmt(f)
    }
}

/// The change that turns a pronunciation into its neighbour; `at` indexes the original phones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Substitute { at: usize, phone: Phone },
    Insert { at: usize, phone: Phone },
    Delete { at: usize },
}

/// A word one phone away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour {
    pub word: Word,
    pub edit: Edit,
}

/// About 124,000 English words, compiled into the binary.
#[derive(Debug)]
#[non_exhaustive]
pub struct Lexicon;

impl Lexicon {
    pub const SIZE: usize = LOG_FREQUENCIES.len();

    /// The log frequency of words that are unknown or vanishingly rare.
    pub const LOG_FREQUENCY_FLOOR: f32 = LOG_FREQUENCY_FLOOR;

    pub fn english() -> &'static Self {
        &Self
    }

    /// Looks up a word that has been through [`fold`](crate::fold).
    pub fn word(&self, folded: &str) -> Option<Word> {
        let (mut low, mut high) = (0, Self::SIZE as u32);
        while low < high {
            let middle = Word(low.midpoint(high));
            match middle.text().cmp(folded) {
                std::cmp::Ordering::Less => low = middle.0 + 1,
                std::cmp::Ordering::Greater => high = middle.0,
                std::cmp::Ordering::Equal => return Some(middle),
            }
        }
        None
    }

    pub fn words(&self) -> impl Iterator<Item = Word> + use<> {
        (0..Self::SIZE as u32).map(Word)
    }

    /// [`Word::log_frequency`], or the floor for an unknown word.
    pub fn log_frequency(&self, folded: &str) -> f32 {
        self.word(folded).map_or(LOG_FREQUENCY_FLOOR, Word::log_frequency)
    }

    /// Every word that can be said as `phones`, most frequent first.
    pub fn homophones(&self, phones: &[Phone]) -> Vec<Word> {
        Node::ROOT.follow(phones).into_iter().flat_map(Node::words).collect()
    }

    /// The most frequent word for each leading part of `phones` that is one, with that part's length.
    pub fn prefixes<'a>(&self, phones: &'a [Phone]) -> impl Iterator<Item = (usize, Word)> + use<'a> {
        let nodes = phones.iter().scan(Node::ROOT, |node, &phone| {
            *node = node.child(phone)?;
            Some(*node)
        });
        (1..).zip(nodes).filter_map(|(length, node)| Some((length, node.words().next()?)))
    }

    /// The words one edit away from `phones` that are not also its homophones, most frequent first.
    pub fn neighbours(&self, phones: &[Phone]) -> Vec<Neighbour> {
        let mut found = Vec::new();
        let mut collect = |end: Option<Node>, edit| {
            found.extend(end.into_iter().flat_map(Node::words).map(|word| Neighbour { word, edit }));
        };
        let mut prefix = Some(Node::ROOT);
        for at in 0..=phones.len() {
            let Some(node) = prefix else { break };
            let rest = phones[at..].split_first();
            for (phone, child) in node.children() {
                collect(child.follow(&phones[at..]), Edit::Insert { at, phone });
                if let Some((_, tail)) = rest.filter(|(original, _)| **original != phone) {
                    collect(child.follow(tail), Edit::Substitute { at, phone });
                }
            }
            if let Some((_, tail)) = rest {
                collect(node.follow(tail), Edit::Delete { at });
            }
            prefix = rest.and_then(|(&phone, _)| node.child(phone));
        }
        let homophones = self.homophones(phones);
        found.retain(|neighbour| !homophones.contains(&neighbour.word));
        found.sort_by(|a, b| {
            b.word.log_frequency().total_cmp(&a.word.log_frequency()).then(a.word.cmp(&b.word))
        });
        found.dedup_by_key(|neighbour| neighbour.word);
        found
    }
}
