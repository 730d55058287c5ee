//! Follows each hypothesis from its arrival to its verdict.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use saidso_audio::timeline::Frame;
use saidso_types::{Failure, FailureKind, Hypothesis, Verdict};

use super::Setting;
use super::backlog::Backlog;
use super::job::Observation;
use super::question::{Question, refusal};
use super::target::{Step, Stream, Target, expired};
use crate::Claim;

struct Entry {
    question: Question,
    target: Target,
    /// More windows may yet be needed.
    waiting: bool,
    /// Claims that are queued or running.
    in_flight: usize,
    best: Option<Result<Observation, Failure>>,
    /// Where a new stream would have to start to give the same verdict.
    replay_from: Frame,
}

#[derive(Default)]
pub(super) struct Pending {
    added: usize,
    entries: HashMap<usize, Entry>,
    /// By cursor, so that new audio wakes only the hypotheses that it concerns.
    waiting: BTreeSet<(Frame, usize)>,
    untimed: Vec<usize>,
    pub verdicts: Vec<(usize, Verdict)>,
}

impl Pending {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn replay_from(&self) -> Option<Frame> {
        self.entries.values().map(|entry| entry.replay_from).min()
    }

    pub fn add(
        &mut self,
        hypothesis: Hypothesis,
        setting: &Setting,
        stream: Stream<'_>,
        backlog: &mut Backlog,
    ) {
        let number = self.added;
        self.added += 1;
        match self.admit(&hypothesis, setting, stream) {
            Ok(entry) => {
                if entry.target.hint.is_none() {
                    self.untimed.push(number);
                }
                self.entries.insert(number, entry);
                self.advance(number, setting, stream, backlog);
            }
            Err(failure) => self.verdicts.push((number, refusal(hypothesis, &setting.config, failure))),
        }
    }

    fn admit(
        &self,
        hypothesis: &Hypothesis,
        setting: &Setting,
        stream: Stream<'_>,
    ) -> Result<Entry, Failure> {
        let limit = setting.config.limits.max_pending;
        if self.len() >= limit {
            let message = format!("{limit} hypotheses already await a verdict, which is the limit");
            return Err(Failure::new(FailureKind::LimitExceeded, message));
        }
        let question = Question::new(hypothesis, &setting.config, setting.scorer.as_ref())?;
        let target = Target::new(hypothesis, question.spoken_seconds(), stream)?;
        Ok(Entry { question, target, waiting: true, in_flight: 0, best: None, replay_from: Frame::MAX })
    }

    /// Gives the hypotheses without times the utterance that has just ended.
    pub fn bind_untimed(&mut self, utterance: Range<Frame>) {
        for number in self.untimed.drain(..) {
            if let Some(entry) = self.entries.get_mut(&number)
                && self.waiting.remove(&(entry.target.cursor, number))
            {
                entry.target.bind(utterance.clone());
                self.waiting.insert((entry.target.cursor, number));
            }
        }
    }

    /// Stops waiting for hypotheses whose words may still be to come. They get no verdict.
    pub fn abandon_unheard(&mut self, stream: Stream<'_>) {
        let heard = |entry: &Entry| entry.target.heard_by <= stream.timeline.now();
        self.waiting.retain(|(_, number)| self.entries.get(number).is_some_and(heard));
    }

    /// Queues whatever the stream's latest audio has made ready.
    pub fn wake(&mut self, setting: &Setting, stream: Stream<'_>, backlog: &mut Backlog) {
        let until = if stream.finished { Frame::MAX } else { stream.timeline.now() };
        let due: Vec<_> = self.waiting.extract_if(..=(until, usize::MAX), |_| true).collect();
        for (_, number) in due {
            self.advance(number, setting, stream, backlog);
        }
    }

    pub fn record(&mut self, number: usize, result: Result<Observation, Failure>, setting: &Setting) {
        let Some(entry) = self.entries.get_mut(&number) else { return };
        entry.in_flight -= 1;
        let replaces = match (&entry.best, &result) {
            (Some(Ok(best)), Ok(seen)) => seen.beats(best),
            (Some(Err(_)), _) => false,
            _ => true,
        };
        if replaces {
            entry.best = Some(result);
        }
        self.settle(number, setting);
    }

    fn advance(&mut self, number: usize, setting: &Setting, stream: Stream<'_>, backlog: &mut Backlog) {
        let Some(entry) = self.entries.get_mut(&number) else { return };
        entry.waiting = entry.queue_ready_cells(number, setting, stream, backlog).unwrap_or_else(|failure| {
            entry.best = Some(Err(failure));
            false
        });
        if entry.waiting {
            self.waiting.insert((entry.target.cursor, number));
        } else if self.untimed.last() == Some(&number) {
            self.untimed.pop();
        }
        self.settle(number, setting);
    }

    fn settle(&mut self, number: usize, setting: &Setting) {
        if self.entries.get(&number).is_some_and(|entry| !entry.waiting && entry.in_flight == 0)
            && let Some(Entry { question, best: Some(best), .. }) = self.entries.remove(&number)
        {
            let verdict = match best {
                Ok(seen) => question.verdict(seen, &setting.config, setting.scorer.as_ref()),
                Err(failure) => question.failed(failure),
            };
            self.verdicts.push((number, verdict));
        }
    }
}

impl Entry {
    /// Returns whether more cells are still to come.
    fn queue_ready_cells(
        &mut self,
        number: usize,
        setting: &Setting,
        stream: Stream<'_>,
        backlog: &mut Backlog,
    ) -> Result<bool, Failure> {
        loop {
            let cell = match self.target.step(stream)? {
                Step::Visit(cell) => cell,
                Step::Wait => return Ok(true),
                Step::Done => return Ok(false),
            };
            let Range { start, end } = cell.window;
            let audio = stream.timeline.excerpt(cell.utterance, start..end).ok_or_else(|| expired(stream))?;
            self.replay_from = self.replay_from.min(stream.grid.floor(cell.utterance, start));
            let hint = self.target.hint.as_ref().map(|hint| {
                stream.grid.span(&(hint.start.clamp(start, end) - start..hint.end.clamp(start, end) - start))
            });
            for channel in self.question.channels(&audio, setting.config.channels) {
                let claim = Claim { hint, ..self.question.claim.clone() };
                backlog.batch(setting.key(&cell, channel), &audio).claims.push((number, claim));
                self.in_flight += 1;
            }
        }
    }
}
