//! Every way that Whisper may write a term, as a graph of tokens.

use saidso_whisper::{Token, Vocabulary};

pub(super) type State = usize;

pub(super) const START: State = 0;
pub(super) const END: State = 1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub token: Token,
    pub next: State,
    /// Added to the token's log probability.
    pub penalty: f32,
    /// Where the text that this step spells will end. Steps are shared only on the way to one state.
    goal: State,
}

pub(super) struct Lattice<'a> {
    vocabulary: &'a Vocabulary,
    steps: Vec<Vec<Step>>,
}

impl<'a> Lattice<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self { vocabulary, steps: vec![Vec::new(); 2] }
    }

    /// The states around `links` pieces of text in a row, from the start to the end.
    pub fn chain(&mut self, links: usize) -> Vec<State> {
        let inner: Vec<State> = (1..links).map(|_| self.new_state()).collect();
        [&[START], inner.as_slice(), &[END]].concat()
    }

    pub fn add(&mut self, from: State, goal: State, text: &str, penalty: f32) {
        let tokens = self.vocabulary.encode(text);
        let mut state = from;
        for (index, &token) in tokens.iter().enumerate() {
            let last = index + 1 == tokens.len();
            let same = |step: &&Step| (step.token, step.goal, step.next == goal) == (token, goal, last);
            state = self.steps[state].iter().find(same).map(|step| step.next).unwrap_or_else(|| {
                let (next, penalty) = if last { (goal, penalty) } else { (self.new_state(), 0.0) };
                self.steps[state].push(Step { token, next, penalty, goal });
                next
            });
        }
    }

    /// The steps that leave each state.
    pub fn finish(self) -> Vec<Vec<Step>> {
        self.steps
    }

    fn new_state(&mut self) -> State {
        self.steps.push(Vec::new());
        self.steps.len() - 1
    }
}
