//! The lexicon's pronunciations as a trie of phones.

use super::layout::CHILD_SHIFT;
use super::{Word, extent, table};
use crate::Phone;

static NODES: &[[u8; 8]] = table!("nodes");
static WORDS: &[[u8; 4]] = table!("node_words");
static WORD_STARTS: &[[u8; 4]] = table!("node_word_starts");

#[derive(Clone, Copy)]
pub struct Node(usize);

impl Node {
    pub const ROOT: Self = Self(0);

    /// The set of phones that continue this node, and the index of its first child.
    fn branches(self) -> (u64, usize) {
        let packed = u64::from_le_bytes(NODES[self.0]);
        (packed % (1 << CHILD_SHIFT), (packed >> CHILD_SHIFT) as usize)
    }

    pub fn child(self, phone: Phone) -> Option<Self> {
        let (phones, first) = self.branches();
        let bit = 1 << phone.index();
        (phones & bit != 0).then(|| Self(first + (phones & (bit - 1)).count_ones() as usize))
    }

    pub fn children(self) -> impl Iterator<Item = (Phone, Self)> {
        let (mut phones, first) = self.branches();
        (first..first + phones.count_ones() as usize).map(move |child| {
            let phone = Phone(phones.trailing_zeros() as u8);
            phones &= phones - 1;
            (phone, Self(child))
        })
    }

    pub fn follow(self, phones: &[Phone]) -> Option<Self> {
        phones.iter().try_fold(self, |node, &phone| node.child(phone))
    }

    /// The words that end here, most frequent first.
    pub fn words(self) -> impl Iterator<Item = Word> {
        WORDS[extent(WORD_STARTS, self.0)].iter().map(|&word| Word(u32::from_le_bytes(word)))
    }
}
