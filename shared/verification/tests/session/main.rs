//! How a session windows, waits, forgets and resumes, whatever the scorer.
#![cfg(test)]

mod levels;
mod properties;

use levels::{Levels, POISON, RATE, audio};
use saidso_types::{Decision, FailureKind, Hypothesis, Span, Verdict};
use saidso_verification::{LONGEST_WAIT_SECONDS, Session, SessionConfig, verify_clip};

fn mono() -> SessionConfig {
    SessionConfig::new(RATE as u32, 1)
}

fn anywhere(term: &str) -> Hypothesis {
    Hypothesis { term: term.into(), ..Hypothesis::default() }
}

fn at(term: &str, start: f64, end: f64) -> Hypothesis {
    Hypothesis { start: Some(start), end: Some(end), ..anywhere(term) }
}

/// Runs what is ready, and returns the new verdicts in the order of their hypotheses.
fn answers(session: &mut Session) -> Vec<Verdict> {
    session.run_jobs();
    let mut verdicts = session.take_verdicts();
    verdicts.sort_by_key(|(number, _)| *number);
    verdicts.into_iter().map(|(_, verdict)| verdict).collect()
}

fn outcomes(verdicts: &[Verdict]) -> Vec<Result<Decision, FailureKind>> {
    let outcome =
        |verdict: &Verdict| verdict.outcome.clone().map(|found| found.decision).map_err(|why| why.kind);
    verdicts.iter().map(outcome).collect()
}

/// The corrected times, in milliseconds.
fn times(verdict: &Verdict) -> (i64, i64) {
    let Span { start, end } = verdict.outcome.as_ref().unwrap().span.unwrap();
    ((start * 1000.0).round() as i64, (end * 1000.0).round() as i64)
}

const ACCEPT: Result<Decision, FailureKind> = Ok(Decision::Accept);
const REJECT: Result<Decision, FailureKind> = Ok(Decision::Reject);

#[test]
fn a_bad_hypothesis_spoils_no_other() {
    let cases = [
        (at("1", 1.0, 1.5), ACCEPT),
        (anywhere(" "), Err(FailureKind::Invalid)),
        (anywhere("???"), Err(FailureKind::Invalid)),
        (anywhere(&"1".repeat(201)), Err(FailureKind::LimitExceeded)),
        (at("1", 1.5, 1.0), Err(FailureKind::Invalid)),
        (at("1", f64::NAN, 1.0), Err(FailureKind::Invalid)),
        (at("1", 1000.0, 1500.0), Err(FailureKind::OutOfRange)),
        (at("1", 4.0, 4.5), Err(FailureKind::OutOfRange)),
        (at("1", -3.0, -2.0), Err(FailureKind::OutOfRange)),
        (at("2", 3.1, 3.3), ACCEPT),
        (at(POISON, 1.0, 1.5), Err(FailureKind::Internal)),
        (Hypothesis { channel: Some(2), ..anywhere("1") }, Err(FailureKind::Invalid)),
        (Hypothesis { prior: Some(1.0), ..anywhere("1") }, Err(FailureKind::Invalid)),
        (Hypothesis { prior: Some(0.001), ..anywhere("1") }, REJECT),
        (Hypothesis { threshold: Some(0.99), ..anywhere("1") }, REJECT),
        (Hypothesis { start: Some(1.2), ..anywhere("1") }, ACCEPT),
        (at("1", 2.5, 2.9), REJECT),
    ];
    let (hypotheses, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let clip = audio(3.0, &[(1, 1.0, 1.5), (2, 2.8, 3.0)]);
    assert_eq!(outcomes(&verify_clip(Levels::new(), mono(), &clip, hypotheses).unwrap()), expected);
}

#[test]
fn only_needed_windows_are_prepared_and_each_once() {
    let scorer = Levels::new();
    let mut session = Session::new(scorer.clone(), mono()).unwrap();
    session.push_audio(&audio(50.0, &[(1, 31.0, 31.5)]));
    assert!(session.next_job().is_none());
    for _ in 0..2 {
        (0..100).for_each(|_| session.add(at("1", 31.0, 31.5)));
        assert_eq!(outcomes(&answers(&mut session)), [ACCEPT; 100]);
    }
    assert_eq!(scorer.windows_prepared(), 1);
}

#[test]
fn a_verdict_waits_for_following_audio_or_the_end_of_the_utterance() {
    let mut session = Session::new(Levels::new(), mono()).unwrap();
    for ends_early in [true, false] {
        let start = session.progress().audio_end;
        session.add(at("1", start, start));
        session.push_audio(&audio(1.0, &[(1, 0.0, 0.5)]));
        assert!(answers(&mut session).is_empty());
        if ends_early {
            session.end_utterance();
        } else {
            session.push_audio(&audio(LONGEST_WAIT_SECONDS - 1.0, &[]));
        }
        assert_eq!(outcomes(&answers(&mut session)), [ACCEPT]);
    }
}

#[test]
fn a_hypothesis_without_times_covers_its_utterance_and_no_other() {
    let mut session = Session::new(Levels::new(), mono()).unwrap();
    session.push_audio(&audio(2.0, &[(1, 1.0, 1.5)]));
    session.end_utterance();
    [anywhere("1"), anywhere("2")].into_iter().for_each(|hypothesis| session.add(hypothesis));
    // Far longer than the history.
    session.push_audio(&audio(200.0, &[(2, 5.5, 6.5)]));
    assert!(answers(&mut session).is_empty());
    session.add(anywhere("2"));
    session.finish();
    let verdicts = answers(&mut session);
    assert_eq!(outcomes(&verdicts), [REJECT, ACCEPT, Err(FailureKind::Expired)]);
    assert_eq!(times(&verdicts[1]), (7_500, 8_500));
    assert!(session.is_done());
}

#[test]
fn a_hypothesis_after_the_last_utterance_means_that_utterance() {
    let mut session = Session::new(Levels::new(), mono()).unwrap();
    session.push_audio(&audio(2.0, &[(1, 1.0, 1.5)]));
    session.end_utterance();
    session.add(anywhere("1"));
    session.finish();
    assert_eq!(outcomes(&answers(&mut session)), [ACCEPT]);
    let without_audio = verify_clip(Levels::new(), mono(), &[], [anywhere("1"), at("1", 0.0, 0.1)]).unwrap();
    assert_eq!(outcomes(&without_audio), [Err(FailureKind::OutOfRange); 2]);
}

#[test]
fn long_phrases_and_whole_segments_are_seen_whole() {
    let clip = audio(40.0, &[(1, 8.0, 15.5), (2, 23.0, 24.5)]);
    let hypotheses = [at("1", 8.0, 15.5), at("2", 10.0, 40.0), at("2", 30.0, 45.0)];
    let verdicts = verify_clip(Levels::new(), mono(), &clip, hypotheses).unwrap();
    assert_eq!(outcomes(&verdicts), [ACCEPT, ACCEPT, REJECT]);
    assert_eq!([times(&verdicts[0]), times(&verdicts[1])], [(8_000, 15_500), (23_000, 24_500)]);
}

#[test]
fn the_history_is_as_long_as_promised_and_a_hold_does_not_use_it_up() {
    let mut session = Session::new(Levels::new(), SessionConfig { start_offset: 1000.0, ..mono() }).unwrap();
    session.push_audio(&audio(83.9, &[(1, 1.0, 1.5), (2, 23.9, 24.0)]));
    session.push_gap(3600.0).unwrap();
    for hypothesis in [at("1", 1001.0, 1001.5), at("2", 1023.9, 1023.9), at("2", 2000.0, 2001.0)] {
        session.add(hypothesis);
    }
    let expected = [Err(FailureKind::Expired), ACCEPT, Err(FailureKind::OutOfRange)];
    assert_eq!(outcomes(&answers(&mut session)), expected);

    session.push_audio(&audio(1.0, &[]));
    session.push_gap(0.1).unwrap();
    session.push_audio(&audio(1.0, &[(3, 0.0, 0.5)]));
    session.add(anywhere("3"));
    session.finish();
    assert_eq!(times(&answers(&mut session)[0]), (4_685_000, 4_685_500));
}

#[test]
fn without_a_channel_the_best_one_answers() {
    let stereo = |left: &[f32], right: &[f32]| -> Vec<f32> {
        left.iter().zip(right).flat_map(|(&left, &right)| [left, right]).collect()
    };
    let (agent, customer) = (audio(3.0, &[(1, 1.0, 1.5)]), audio(3.0, &[(2, 1.0, 1.5)]));
    let config = SessionConfig::new(RATE as u32, 2);
    let hypotheses = [anywhere("2"), Hypothesis { channel: Some(1), ..anywhere("2") }];
    let verdicts =
        verify_clip(Levels::new(), config.clone(), &stereo(&agent, &customer), hypotheses).unwrap();
    assert_eq!(outcomes(&verdicts), [ACCEPT, REJECT]);
    assert_eq!([verdicts[0].channel, verdicts[1].channel], [2, 1]);

    let scorer = Levels::new();
    verify_clip(scorer.clone(), config, &stereo(&agent, &agent), [anywhere("1")]).unwrap();
    assert_eq!(scorer.windows_prepared(), 1, "a copied channel costs nothing");
}

#[test]
fn hypotheses_past_the_limit_fail_alone() {
    let mut config = mono();
    config.limits.max_pending = 2;
    let verdicts = verify_clip(Levels::new(), config, &audio(1.0, &[]), vec![anywhere("1"); 3]).unwrap();
    assert_eq!(outcomes(&verdicts), [REJECT, REJECT, Err(FailureKind::LimitExceeded)]);
}

#[test]
fn suspending_answers_only_what_has_been_heard() {
    let mut session = Session::new(Levels::new(), mono()).unwrap();
    [at("1", 0.5, 1.0), at("2", 1.6, 1.9), anywhere("3")].into_iter().for_each(|next| session.add(next));
    session.push_audio(&audio(2.0, &[(1, 0.5, 1.0), (2, 1.6, 2.0)]));
    session.suspend();
    assert_eq!(outcomes(&answers(&mut session)), [ACCEPT]);
    assert!(session.is_done() && session.pending() == 2);
}

#[test]
fn what_was_heard_is_given_only_on_request() {
    for include_heard in [false, true] {
        let config = SessionConfig { include_heard, language: "en-US".into(), ..mono() };
        let verdicts = verify_clip(Levels::new(), config, &audio(1.0, &[]), [anywhere("1")]).unwrap();
        assert_eq!(verdicts[0].outcome.as_ref().unwrap().heard.is_some(), include_heard);
    }
}
