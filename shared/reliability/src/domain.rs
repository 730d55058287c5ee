//! What text from the user's own field says about each word.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use saidso_formats::{FormatError, read_text};
use serde::{Deserialize, Serialize};

use crate::Term;
use crate::measure::{Token, Vocabulary};
use crate::rivals::Rivals;

/// Text is cut into passages of this many words to see how widely a word is spread, whatever its lines.
const PASSAGE_WORDS: usize = 5000;
/// The weight of general English in a word's frequency.
const GENERAL_SHARE: f32 = 0.03;
const RIVALS: usize = 10;
const CONTEXTS: usize = 30;

const CONTEXT_HABITS: usize = 5;
const HABITS: usize = 5 + 2 * CONTEXT_HABITS;
const NO_CONTEXT: [f32; CONTEXT_HABITS] = [-12.0, 0.0, 1.0, 0.0, 0.0];

#[derive(Clone, Serialize, Deserialize)]
pub struct Domain {
    total: f32,
    words: BTreeMap<String, (f32, [f32; HABITS])>,
    /// Pairs of words seen more than once, with a space between them.
    pairs: BTreeMap<String, u32>,
}

#[derive(Clone, Default)]
struct Tally {
    count: f32,
    passages: f32,
    last_passage: Option<usize>,
    mid_sentence: f32,
    capitalised: f32,
    all_capitals: f32,
    /// The counts of the words before it, and of the words after it.
    contexts: [BTreeMap<Token, f32>; 2],
}

impl Domain {
    /// Reads plain text. Its capitals and full stops are used if it has them.
    pub fn read(path: &Path) -> Result<Self, FormatError> {
        let domain = Self::of(&read_text(path)?);
        if domain.words.is_empty() {
            return Err(FormatError::new(path, "it has no English words"));
        }
        Ok(domain)
    }

    fn of(text: &str) -> Self {
        let mut vocabulary = Vocabulary::default();
        let tallies = tally(text, &mut vocabulary);
        let total = tallies.values().map(|tally| tally.count.round() as u64).sum::<u64>() as f32;
        let (mut words, mut pairs) = (BTreeMap::new(), BTreeMap::new());
        for (&token, tally) in tallies.iter().filter(|(token, _)| token.is_word()) {
            let text = vocabulary.text(token);
            let Ok(term) = Term::new(text) else { continue };
            let rivals = Rivals::of(&term.words()[0]).likeliest(RIVALS).into_iter();
            let seen = |(rival, likeness): (crate::rivals::Known, f32)| {
                Some((tallies.get(&vocabulary.find(rival.text)?)?, likeness))
            };
            let rivals: Vec<_> = rivals.filter_map(seen).collect();
            let contexts = [0, 1].map(|side| context_habits(tally, side, &rivals, &tallies, total));
            words.insert(text.to_owned(), (tally.count, tally.habits(contexts)));
            for (&next, &count) in
                tally.contexts[1].iter().filter(|(next, count)| next.is_word() && **count > 1.0)
            {
                pairs.insert(format!("{text} {}", vocabulary.text(next)), count as u32);
            }
        }
        Self { total, words, pairs }
    }

    pub(crate) fn count(&self, word: &str) -> f32 {
        self.words.get(word).map_or(0.0, |entry| entry.0)
    }

    /// Smoothed towards `general`, the word's log frequency in English at large.
    pub(crate) fn log_frequency(&self, word: &str, general: f32) -> f32 {
        ((self.count(word) + 0.1) / self.total + GENERAL_SHARE * general.exp()).ln()
    }

    /// Features of how the word is spread, capitalised and surrounded.
    pub(crate) fn habits(&self, word: &str) -> [f32; HABITS] {
        self.words.get(word).map_or_else(|| Tally::default().habits([NO_CONTEXT; 2]), |entry| entry.1)
    }

    pub(crate) fn pair_count(&self, first: &str, second: &str) -> f32 {
        self.pairs.get(&format!("{first} {second}")).map_or(0.0, |&count| count as f32)
    }
}

impl Tally {
    fn habits(&self, contexts: [[f32; CONTEXT_HABITS]; 2]) -> [f32; HABITS] {
        let own = [
            self.passages.ln_1p(),
            self.count.ln_1p() - self.passages.ln_1p(),
            (self.capitalised + 0.01) / (self.mid_sentence + 0.1),
            self.all_capitals / (self.mid_sentence + 0.1),
            (self.count - self.mid_sentence) / (self.count + 1.0),
        ];
        let all = [own, contexts[0], contexts[1]];
        std::array::from_fn(|at| all.as_flattened()[at])
    }
}

fn tally(text: &str, vocabulary: &mut Vocabulary) -> HashMap<Token, Tally> {
    const BREAK: Token = Token::UNSURE;
    let mut tallies: HashMap<Token, Tally> = HashMap::new();
    let (mut previous, mut position) = (BREAK, 0);
    for written in text.lines().flat_map(|line| line.split_whitespace().chain(["."])) {
        let stop = written.ends_with(['.', '?', '!']).then_some(BREAK);
        for token in vocabulary.tokens(written).iter().copied().chain(stop) {
            *tallies.entry(previous).or_default().contexts[1].entry(token).or_default() += 1.0;
            let tally = tallies.entry(token).or_default();
            *tally.contexts[0].entry(previous).or_default() += 1.0;
            tally.count += 1.0;
            let passage = Some(position / PASSAGE_WORDS);
            tally.passages += f32::from(std::mem::replace(&mut tally.last_passage, passage) != passage);
            if previous != BREAK {
                tally.mid_sentence += 1.0;
                tally.capitalised += f32::from(written.starts_with(char::is_uppercase));
                tally.all_capitals += f32::from(!written.contains(char::is_lowercase));
            }
            (previous, position) = (token, position + 1);
        }
    }
    tallies
}

/// How well the words on one side foretell a word, and how well they tell it from its rivals.
fn context_habits(
    word: &Tally,
    side: usize,
    rivals: &[(&Tally, f32)],
    tallies: &HashMap<Token, Tally>,
    total: f32,
) -> [f32; CONTEXT_HABITS] {
    const BACK_OFF: f32 = 0.2;
    let mut contexts: Vec<(Token, f32)> =
        word.contexts[side].iter().map(|(&token, &count)| (token, count)).collect();
    contexts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(_, commonest)) = contexts.first() else { return NO_CONTEXT };
    let count_of = |context: Token| tallies.get(&context).map_or(1.0, |tally| tally.count.max(1.0));
    let mean = |contexts: &[(Token, f32)], value: &dyn Fn(Token, f32) -> f32| {
        crate::learners::weighted_mean(
            contexts.iter().map(|&(context, count)| (value(context, count), count)),
        )
    };
    let foretold = mean(&contexts, &|context, count| (count / count_of(context)).ln());
    let entropy = mean(&contexts, &|_, count| (word.count / count).ln());
    let lost = mean(&contexts[..contexts.len().min(CONTEXTS)], &|context, count| {
        let fit = |&(rival, likeness): &(&Tally, f32)| {
            let seen = rival.contexts[side].get(&context).unwrap_or(&0.0);
            likeness * (seen + BACK_OFF * rival.count * count_of(context) / total)
        };
        let against: f32 = rivals.iter().map(fit).sum();
        against / (against + count)
    });
    [foretold, foretold - (word.count / total).ln(), commonest / word.count, entropy, (lost + 1e-4).ln()]
}
