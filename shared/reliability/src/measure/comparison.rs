//! Which tokens of a reference and of a recogniser's text are right.

use std::ops::Range;

use saidso_evaluation::{Step, align};

use super::{Token, Vocabulary};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Wrong,
    Right,
    /// Right, but the other side has extra words before it, which break a phrase.
    AfterGap,
}

pub struct Comparison {
    pub recognised: Vec<Token>,
    pub reference_marks: Vec<Mark>,
    pub recognised_marks: Vec<Mark>,
    /// Each reference word that alone was wrong, and the recognised tokens in its place.
    pub substitutions: Vec<(Token, Range<usize>)>,
}

impl Comparison {
    pub fn new(reference: &[Token], mut recognised: Vec<Token>, vocabulary: &Vocabulary) -> Self {
        recognised.retain(|&token| token != Token::UNSURE);
        let mut marks = [vec![Mark::Right; reference.len()], vec![Mark::Right; recognised.len()]];
        let (mut substitutions, mut ends) = (Vec::new(), (0, 0));
        for run in align(reference, &recognised).chunk_by(|a, b| (*a == Step::Match) == (*b == Step::Match)) {
            let starts = ends;
            ends = run.iter().map(|step| step.lengths()).fold(ends, |ends, (a, b)| (ends.0 + a, ends.1 + b));
            let (said, heard) = (starts.0..ends.0, starts.1..ends.1);
            if run[0] == Step::Match
                || is_harmless(&reference[said.clone()], &recognised[heard.clone()], vocabulary)
            {
                continue;
            }
            if said.len() == 1 && !heard.is_empty() {
                substitutions.push((reference[said.start], heard.clone()));
            }
            for (marks, range) in marks.iter_mut().zip([said, heard]) {
                marks[range.clone()].fill(Mark::Wrong);
                if let Some(next) = marks.get_mut(range.end) {
                    *next = Mark::AfterGap;
                }
            }
        }
        let [reference_marks, recognised_marks] = marks;
        Self { recognised, reference_marks, recognised_marks, substitutions }
    }
}

/// Whether the two differ only in spacing or numbers, or the reference itself is unsure.
fn is_harmless(said: &[Token], heard: &[Token], vocabulary: &Vocabulary) -> bool {
    let letters = |tokens: &[Token]| -> String {
        tokens.iter().filter(|token| token.is_word()).map(|&token| vocabulary.text(token)).collect()
    };
    (!said.is_empty() && said.iter().all(|&token| token == Token::UNSURE)) || letters(said) == letters(heard)
}

pub fn is_intact(marks: &[Mark]) -> bool {
    marks[0] != Mark::Wrong && marks[1..].iter().all(|&mark| mark == Mark::Right)
}
