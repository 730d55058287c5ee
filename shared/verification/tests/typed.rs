//! Typed terms on the default model, with the synthetic clips of `tests/audio`.

#![cfg(test)]

use std::sync::{Arc, LazyLock};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use saidso_audio::{SAMPLE_RATE, read_clip, resample};
use saidso_types::{Decision, Finding, Hypothesis};
use saidso_verification::{Claim, DEFAULT_MODEL, Scorer, SessionConfig, TypedScorer, Window, verify_clip};

const SECOND: usize = SAMPLE_RATE as usize;

static SCORER: LazyLock<Arc<TypedScorer>> =
    LazyLock::new(|| Arc::new(TypedScorer::open(DEFAULT_MODEL, None, &|_, _| {}).unwrap()));

fn clip(name: &str) -> Vec<f32> {
    let path = format!("{}/../../tests/audio/{name}.flac", env!("CARGO_MANIFEST_DIR"));
    read_clip(path, None).expect("the clip is there").samples
}

fn term(text: &str) -> Hypothesis {
    Hypothesis { term: text.to_owned(), ..Hypothesis::default() }
}

fn verify(samples: &[f32], hypotheses: impl IntoIterator<Item = Hypothesis>) -> Vec<Finding> {
    let verdicts = verify_clip(SCORER.clone(), SessionConfig::new(SAMPLE_RATE, 1), samples, hypotheses);
    let verdicts = verdicts.expect("the config is good").into_iter();
    verdicts.map(|verdict| verdict.outcome.expect("the hypothesis is good")).collect()
}

#[test]
fn what_was_said_is_accepted_however_it_is_spelled_and_nothing_else() {
    let cases: [(&str, &[&str], &[&str]); 10] = [
        ("cheek", &["cheek"], &["teeth"]),
        ("teeth", &["teeth"], &["eggs"]),
        ("eggs", &[], &["external"]),
        ("computer", &["computer", "COMPUTER", "Compúter!", "kompyooter"], &["compute a sum", "alexa"]),
        ("commands", &["back", "forward", "full speed", "full-speed"], &["stop", "half speed"]),
        ("acronyms", &["API", "B2B", "JSON", "A.P.I."], &["APR", "B2C"]),
        ("numbers", &["2976", "two nine", "seven six", "2 9 7 6"], &["2576", "two five"]),
        ("money", &["$43,000", "forty-three thousand dollars", "43000 dollars"], &["$53,000", "$45,000"]),
        ("year", &["2016", "twenty sixteen", "9th of March"], &["2019", "ninth of May"]),
        ("homophones", &["night", "knight", "pair", "see"], &["fright", "chair"]),
    ];
    let mut wrong = Vec::new();
    for (name, said, not_said) in cases {
        let terms = [said, not_said].concat();
        for (text, finding) in terms.iter().zip(verify(&clip(name), terms.iter().map(|text| term(text)))) {
            if (finding.decision == Decision::Accept) != said.contains(text) {
                wrong.push(format!("{text} in {name}: {:.2}", finding.probability));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_invented_name_scores_alike_in_two_spellings_and_far_above_another_name() {
    // Whisper hears "soar vick", so the name itself is near the threshold.
    let findings = verify(&clip("hey-zorvik"), ["hey zorvik", "Hay Zorvick", "hey jarvis"].map(term));
    let [name, by_ear, other] = [0, 1, 2].map(|index| findings[index].score);
    assert!((name - by_ear).abs() < 1.0 && name > other + 2.0, "{findings:?}");
}

#[test]
fn a_quieter_speakers_turn_is_not_skipped() {
    let other_voice = |name: &str| resample(&clip(name), 20_000).iter().map(|sample| 0.3 * sample).collect();
    for (first, reply, last, text) in [
        ("year", "money", "numbers", "dollars"),
        ("acronyms", "commands", "money", "full speed"),
        ("lights-off", "commands", "year", "full speed"),
    ] {
        let turns: [Vec<f32>; 3] = [clip(first), other_voice(reply), clip(last)];
        let [start, length] = [0, 1].map(|turn| turns[turn].len() as f64 / SECOND as f64);
        let claim = Hypothesis { start: Some(start), end: Some(start + length), ..term(text) };
        assert_eq!(verify(&turns.concat(), [claim])[0].decision, Decision::Accept, "{text}");
    }
}

#[test]
fn a_confident_recogniser_cannot_pass_off_one_digit_as_another() {
    let digits = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let mut found = 0;
    for said in digits {
        let claims = digits.map(|digit| Hypothesis { upstream_score: Some(1.0), ..term(digit) });
        let findings = digits.into_iter().zip(verify(&clip(said), claims));
        let accepted = findings.filter(|(_, finding)| finding.decision == Decision::Accept);
        found += accepted.inspect(|(digit, _)| assert_eq!(*digit, said)).count();
    }
    // The synthetic "nine" is slurred: float32 Whisper hears "knowing".
    assert!(found >= 9, "{found}");
}

#[test]
fn times_are_hints() {
    let samples = [clip("commands"), clip("money")].concat();
    let span = verify(&samples, [term("forward")])[0].span.unwrap();
    assert!((0.25..0.8).contains(&span.duration()) && span.start > 0.9, "{span:?}");

    let at = |start: f64, end: f64| Hypothesis { start: Some(start), end: Some(end), ..term("forward") };
    let moved = |by: f64| at(span.start + by, span.end + by);
    for finding in
        verify(&samples, [moved(0.3), moved(-0.3), at(span.start, span.start), at(span.end, span.end)])
    {
        assert_eq!((finding.decision, finding.span), (Decision::Accept, Some(span)));
    }
    assert_eq!(verify(&samples, [moved(2.0)])[0].decision, Decision::Reject);
}

#[test]
fn silence_noise_and_chords_hold_no_speech() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut noise = |level: f32| (0..2 * SECOND).map(|_| random.random_range(-level..level)).collect();
    let tone =
        |hertz: f32, index: usize| (std::f32::consts::TAU * hertz * index as f32 / SECOND as f32).sin();
    let chord = (0..2 * SECOND).map(|i| 0.2 * (tone(262.0, i) + tone(330.0, i) + tone(392.0, i)));
    let clicks = (0..2 * SECOND).map(|i| if i % 4000 == 0 { 0.8 } else { 0.0 });
    let sounds = [vec![0.0; 2 * SECOND], noise(0.002), noise(0.7), chord.collect(), clicks.collect()];
    for (index, sound) in sounds.iter().enumerate() {
        for finding in verify(sound, ["alexa", "hey jarvis", "you", "thanks for watching"].map(term)) {
            let is_rejected = finding.decision == Decision::Reject && finding.score.is_finite();
            assert!(is_rejected && finding.no_speech, "sound {index}: {finding:?}");
        }
    }
}

#[test]
fn a_term_must_beat_its_rivals() {
    let against = |text: &str, rival: &str| Hypothesis { rivals: vec![rival.to_owned()], ..term(text) };
    for (name, said, other) in
        [("lights-on", "lights on", "lights off"), ("lights-off", "lights off", "lights on")]
    {
        let findings = verify(&clip(name), [against(said, other), against(other, said), term(other)]);
        assert_eq!([findings[0].decision, findings[1].decision], [Decision::Accept, Decision::Reject]);
        assert!(findings[1].score < findings[2].score - 1.0, "{findings:?}");
    }
}

#[test]
fn another_spelling_can_stand_for_the_term() {
    let spelled = Hypothesis { spellings: vec!["computer".to_owned()], ..term("PC") };
    let findings = verify(&clip("computer"), [term("PC"), spelled]);
    assert_eq!([findings[0].decision, findings[1].decision], [Decision::Reject, Decision::Accept]);
}

#[test]
fn a_score_does_not_depend_on_the_other_hypotheses() {
    let samples = clip("commands");
    let together = verify(&samples, ["fall speed", "forward", "foreword march"].map(term));
    assert_eq!(verify(&samples, [term("fall speed")])[0], together[0]);
}

#[test]
fn a_search_tells_common_homophones_apart_in_a_sentence() {
    let samples = clip("homophones");
    let window = Window { samples: &samples, source_rate: SAMPLE_RATE, language: "en" };
    let claims = ["by", "buy"].map(|text| Claim { term: text.to_owned(), ..Claim::default() });
    let hits = SCORER.clone().prepare(window).search(&claims);
    let accepted = hits.iter().filter(|hit| hit.evidence.score > 0.0);
    assert_eq!(Vec::from_iter(accepted.map(|hit| hit.claim)), [0], "{hits:?}");
}
