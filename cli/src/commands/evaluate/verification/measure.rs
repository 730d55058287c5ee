//! Runs trials through scorers, for their scores and for their time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::ensure;
use saidso_audio::{Decoder, SAMPLE_RATE};
use saidso_formats::Trial;
use saidso_types::{Failure, Hypothesis, Verdict};
use saidso_verification::{Scorer, Session, SessionConfig, verify_clip};

use crate::parallel::map_in_order;
use crate::progress::{self, warn};

const TIMED_TRIALS: usize = 300;
/// Timing stops after this long for each scorer.
const TIME_ALLOWED: Duration = Duration::from_secs(2);
/// A trial in a longer recording is not timed.
const LONGEST_TIMED_SECONDS: f64 = 60.0;

/// For each scorer, each trial's score. A trial that fails counts as rejected.
pub fn scores(
    scorers: &[Arc<dyn Scorer>],
    trials: &[Trial],
    language: &str,
    threads: usize,
) -> anyhow::Result<Vec<Vec<f64>>> {
    let mut recordings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut failures = BTreeMap::new();
    for (index, trial) in trials.iter().enumerate() {
        match &trial.hypothesis {
            Ok(hypothesis) => recordings
                .entry((&trial.audio, trial.language.as_deref().unwrap_or(language)))
                .or_default()
                .push((index, hypothesis)),
            Err(failure) => drop(failures.insert(index, failure.clone())),
        }
    }
    let bar = progress::bar(recordings.len(), "recordings");
    let judge = |((audio, language), claims): ((&PathBuf, &str), Vec<(usize, &Hypothesis)>)| {
        let (indices, hypotheses): (Vec<_>, Vec<_>) = claims.into_iter().unzip();
        let sessions = listen(scorers, audio, language, &hypotheses);
        (indices, sessions.map_err(|error| Failure::invalid(format!("{}: {error}", audio.display()))))
    };
    let mut scores = vec![vec![f64::NEG_INFINITY; trials.len()]; scorers.len()];
    map_in_order(recordings.into_iter().collect(), threads, judge, |(indices, verdicts)| {
        bar.inc(1);
        let Ok(verdicts) = verdicts
            .map_err(|failure| failures.extend(indices.iter().map(|&index| (index, failure.clone()))))
        else {
            return Ok(());
        };
        for (scores, verdicts) in scores.iter_mut().zip(verdicts) {
            for (number, verdict) in verdicts {
                match verdict.outcome {
                    Ok(finding) => scores[indices[number]] = finding.score,
                    Err(failure) => drop(failures.insert(indices[number], failure)),
                }
            }
        }
        Ok(())
    })?;
    bar.finish_and_clear();
    if let Some((index, first)) = failures.first_key_value() {
        let first = format!("the first is number {}, {:?}: {first}", index + 1, trials[*index].term);
        ensure!(failures.len() < trials.len(), "every trial failed; {first}");
        warn(format!("{} of {} trials failed and count as rejected; {first}", failures.len(), trials.len()));
    }
    Ok(scores)
}

/// Decodes a recording once for all the scorers, and gives each one's verdicts with their numbers.
fn listen(
    scorers: &[Arc<dyn Scorer>],
    audio: &Path,
    language: &str,
    hypotheses: &[&Hypothesis],
) -> anyhow::Result<Vec<Vec<(usize, Verdict)>>> {
    let mut decoder = Decoder::open(audio)?;
    let format = decoder.format();
    let config = SessionConfig {
        language: language.into(),
        ..SessionConfig::new(format.sample_rate, format.channels)
    };
    let mut sessions = Vec::new();
    for scorer in scorers {
        let mut session = Session::new(scorer.clone(), config.clone())?;
        hypotheses.iter().for_each(|&hypothesis| session.add(hypothesis.clone()));
        sessions.push(session);
    }
    while let Some(block) = decoder.next_block()? {
        for session in &mut sessions {
            session.push_audio(block);
            session.run_jobs();
        }
    }
    let finish = |mut session: Session| {
        session.finish();
        session.run_jobs();
        session.take_verdicts()
    };
    Ok(sessions.into_iter().map(finish).collect())
}

/// For each scorer, the median time of one trial by itself: features included, decoding left out.
pub fn milliseconds(scorers: &[Arc<dyn Scorer>], trials: &[Trial], language: &str) -> Vec<Option<f64>> {
    let mut times = vec![Vec::new(); scorers.len()];
    let deadline = Instant::now() + TIME_ALLOWED * scorers.len() as u32;
    let sample =
        trials.iter().step_by(trials.len().div_ceil(TIMED_TRIALS)).take_while(|_| Instant::now() < deadline);
    for (trial, hypothesis) in sample.filter_map(|trial| Some((trial, trial.hypothesis.as_ref().ok()?))) {
        let clip = Decoder::open(&trial.audio)
            .and_then(|decoder| decoder.into_clip(hypothesis.channel, LONGEST_TIMED_SECONDS));
        let Ok(clip) = clip else { continue };
        for (scorer, times) in scorers.iter().zip(&mut times) {
            let language = trial.language.as_deref().unwrap_or(language).into();
            let config = SessionConfig { language, ..SessionConfig::new(SAMPLE_RATE, 1) };
            let alone = Hypothesis { channel: None, ..hypothesis.clone() };
            let start = Instant::now();
            if verify_clip(scorer.clone(), config, &clip.samples, [alone])
                .is_ok_and(|verdicts| verdicts[0].outcome.is_ok())
            {
                times.push(start.elapsed());
            }
        }
    }
    let median = |mut times: Vec<Duration>| {
        times.sort_unstable();
        times.get(times.len() / 2).map(|time| 1000.0 * time.as_secs_f64())
    };
    times.into_iter().map(median).collect()
}
