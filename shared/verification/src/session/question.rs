//! A hypothesis that has passed its checks, and the verdict that evidence gives it.

use saidso_audio::timeline::Excerpt;
use saidso_types::{Failure, FailureKind, Finding, Hypothesis, Verdict};

use super::config::{SessionConfig, SessionLimits};
use super::job::Observation;
use crate::decision::DecisionRule;
use crate::{Claim, Scorer};

/// Telephone audio is sampled at 8 kHz; wideband starts at 16.
const NARROWBAND_BELOW_HZ: u32 = 12_000;

#[derive(Debug)]
pub(super) struct Question {
    pub id: String,
    /// Has no hint: that depends on the window.
    pub claim: Claim,
    pub channel: Option<u32>,
    rule: DecisionRule,
}

impl Question {
    pub fn new(
        hypothesis: &Hypothesis,
        config: &SessionConfig,
        scorer: &dyn Scorer,
    ) -> Result<Self, Failure> {
        check_sizes(hypothesis, config.limits)?;
        config.check_channel(hypothesis.channel)?;
        let rule = DecisionRule::new(
            hypothesis.prior.unwrap_or(config.prior),
            hypothesis.threshold.unwrap_or(config.threshold),
        )?;
        if hypothesis.term.trim().is_empty() {
            return Err(Failure::invalid("the term is empty"));
        }
        scorer.admit(&hypothesis.term)?;
        for rival in &hypothesis.rivals {
            scorer
                .admit(rival)
                .map_err(|failure| Failure::new(failure.kind, format!("a rival is unusable: {failure}")))?;
        }
        // A spelling only adds a way to match, so one that this scorer cannot use does no harm.
        let usable = |spelling: &&String| scorer.admit(spelling).is_ok();
        let claim = Claim {
            term: hypothesis.term.clone(),
            spellings: hypothesis.spellings.iter().filter(usable).cloned().collect(),
            rivals: hypothesis.rivals.clone(),
            hint: None,
        };
        Ok(Self { id: hypothesis.id.clone(), claim, channel: hypothesis.channel.or(config.channel), rule })
    }

    /// A generous guess at how long the term takes to say.
    pub fn spoken_seconds(&self) -> f64 {
        let seconds = |character: char| match character {
            // A digit, an ideograph or a syllable block stands for a whole syllable or more.
            '0'..='9' | '\u{2E80}'.. => 0.3,
            _ => 0.075,
        };
        self.claim.term.chars().map(seconds).sum()
    }

    /// The channels to look at. A copy of an earlier channel could only give the same evidence again.
    pub fn channels(&self, audio: &Excerpt, count: u32) -> Vec<u32> {
        match self.channel {
            Some(channel) => vec![channel],
            None => distinct_channels(audio, count),
        }
    }

    pub fn verdict(&self, seen: Observation, config: &SessionConfig, scorer: &dyn Scorer) -> Verdict {
        let Observation { channel, evidence, heard } = seen;
        let finding = Finding {
            decision: self.rule.decide(&evidence),
            probability: self.rule.probability(evidence.score),
            score: evidence.score,
            span: evidence.span,
            no_speech: evidence.no_speech,
            narrowband: config.sample_rate < NARROWBAND_BELOW_HZ,
            matched: evidence.matched,
            heard,
            measurements: evidence.measurements,
            model_version: scorer.description().version.clone(),
        };
        Verdict { id: self.id.clone(), term: self.claim.term.clone(), channel, outcome: Ok(finding) }
    }

    pub fn failed(&self, failure: Failure) -> Verdict {
        let channel = self.channel.unwrap_or(1);
        Verdict { id: self.id.clone(), term: self.claim.term.clone(), channel, outcome: Err(failure) }
    }
}

/// The verdict on a hypothesis that did not pass its checks.
pub(super) fn refusal(hypothesis: Hypothesis, config: &SessionConfig, failure: Failure) -> Verdict {
    let channel = hypothesis.channel.or(config.channel).unwrap_or(1);
    Verdict { id: hypothesis.id, term: hypothesis.term, channel, outcome: Err(failure) }
}

pub(super) fn distinct_channels(audio: &Excerpt, count: u32) -> Vec<u32> {
    let is_new = |&index: &usize| (0..index).all(|earlier| !audio.channels_match(earlier, index));
    (0..count as usize).filter(is_new).map(|index| index as u32 + 1).collect()
}

fn check_sizes(hypothesis: &Hypothesis, limits: SessionLimits) -> Result<(), Failure> {
    let alternatives = hypothesis.spellings.iter().chain(&hypothesis.rivals);
    let longest = alternatives.clone().chain([&hypothesis.term]).map(|text| text.chars().count()).max();
    for (what, size, limit) in [
        ("bytes in the id", hypothesis.id.len(), SessionLimits::MAX_ID_BYTES),
        ("spellings and rivals", alternatives.count(), SessionLimits::MAX_ALTERNATIVES),
        ("characters in a term", longest.unwrap_or(0), limits.max_term_chars),
    ] {
        if size > limit {
            let message = format!("there are {size} {what}, and the limit is {limit}");
            return Err(Failure::new(FailureKind::LimitExceeded, message));
        }
    }
    Ok(())
}
