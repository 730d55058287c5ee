//! What must hold for any audio, chunking and order of work.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SECONDS: f64 = 60.0;

/// Words of two kinds, one in each two seconds, so that many lie across the edge of a cell.
fn words() -> impl Strategy<Value = Vec<(u8, f64, f64)>> {
    prop::collection::vec((1..=2_u8, 0..100_u32, 10..90_u32), 28).prop_map(|words| {
        let place = |(slot, (word, delay, length)): (usize, (u8, u32, u32))| {
            let start = 1.1 + 2.0 * slot as f64 + f64::from(delay) / 100.0;
            (word, start, start + f64::from(length) / 100.0)
        };
        words.into_iter().enumerate().map(place).collect()
    })
}

fn hypotheses(words: &[(u8, f64, f64)]) -> Vec<Hypothesis> {
    words.iter().map(|&(_, start, end)| Hypothesis { id: start.to_string(), ..at("1", start, end) }).collect()
}

fn watching() -> SessionConfig {
    SessionConfig { watch: vec![anywhere("1"), anywhere("2")], history: 10.0, ..mono() }
}

/// Files every new verdict and hit under its id. A repeat must say the same.
fn collect(session: &mut Session, into: &mut BTreeMap<String, Verdict>) {
    for (_, verdict) in session.take_verdicts().into_iter().chain(session.take_hits()) {
        assert_eq!(*into.entry(verdict.id.clone()).or_insert(verdict.clone()), verdict);
    }
}

fn unbroken(clip: &[f32], hypotheses: Vec<Hypothesis>) -> BTreeMap<String, Verdict> {
    let mut session = Session::new(Levels::new(), watching()).unwrap();
    hypotheses.into_iter().for_each(|hypothesis| session.add(hypothesis));
    session.push_audio(clip);
    session.finish();
    session.run_jobs();
    let mut answers = BTreeMap::new();
    collect(&mut session, &mut answers);
    answers
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn search_finds_each_word_once(words in words()) {
        let mut session = Session::new(Levels::new(), watching()).unwrap();
        session.push_audio(&audio(SECONDS, &words));
        session.finish();
        session.run_jobs();
        let found: Vec<_> = session.take_hits().iter().map(|(term, hit)| (*term as u8 + 1, times(hit))).collect();
        let millis = |time: f64| (time * 1000.0).round() as i64;
        let said: Vec<_> = words.iter().map(|&(word, start, end)| (word, (millis(start), millis(end)))).collect();
        prop_assert_eq!(found, said);
    }

    #[test]
    fn chunking_and_order_change_nothing(words in words(), chunk in 100..70_000_usize, lag in -9.0..4.0) {
        let clip = audio(SECONDS, &words);
        let mut unsent = hypotheses(&words);
        let mut session = Session::new(Levels::new(), watching()).unwrap();
        let mut jobs = Vec::new();
        for samples in clip.chunks(chunk) {
            session.push_audio(samples);
            let due = session.progress().audio_end - lag;
            unsent.extract_if(.., |next| next.end < Some(due)).for_each(|next| session.add(next));
            jobs.extend(std::iter::from_fn(|| session.next_job()));
        }
        unsent.into_iter().for_each(|next| session.add(next));
        session.finish();
        jobs.into_iter().rev().for_each(|job| session.complete(job.run()));
        session.run_jobs();
        let mut answers = BTreeMap::new();
        collect(&mut session, &mut answers);
        prop_assert!(session.is_done());
        prop_assert_eq!(answers, unbroken(&clip, hypotheses(&words)));
    }

    #[test]
    fn a_resumed_stream_gives_the_same_answers(words in words(), cut in 0.0..SECONDS, jobs in 0..12_usize) {
        let clip = audio(SECONDS, &words);
        let mut answers = BTreeMap::new();
        let mut first = Session::new(Levels::new(), watching()).unwrap();
        hypotheses(&words).into_iter().for_each(|hypothesis| first.add(hypothesis));
        first.push_audio(&clip[..(cut * RATE) as usize]);
        for _ in 0..jobs {
            if let Some(job) = first.next_job() {
                first.complete(job.run());
            }
        }
        collect(&mut first, &mut answers);

        let progress = first.progress();
        let config =
            SessionConfig { start_offset: progress.replay_offset, watch_from: progress.searched_until, ..watching() };
        let mut second = Session::new(Levels::new(), config).unwrap();
        hypotheses(&words).into_iter().filter(|h| !answers.contains_key(&h.id)).for_each(|h| second.add(h));
        second.push_audio(&clip[(progress.replay_offset * RATE).round() as usize..]);
        second.finish();
        second.run_jobs();
        collect(&mut second, &mut answers);
        prop_assert_eq!(answers, unbroken(&clip, hypotheses(&words)));
    }
}
