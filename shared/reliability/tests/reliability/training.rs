use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use saidso_reliability::{
    Counts, Domain, Error, Learner, Measured, Measurements, Model, Recipe, Term, train,
};

use crate::{common_words, quietly};

fn corpus(mut rate: impl FnMut(&str) -> f64) -> Measurements {
    let measure = |word: &str| {
        let errors = 40.0 * rate(word);
        let counts = Counts { occurrences: 40.0, misses: 1.2 * errors, false_alarms: 0.6 * errors };
        Measured { term: word.into(), counts, heard_as: Vec::new(), fold: None }
    };
    Measurements { name: "made up".into(), terms: common_words(16).into_iter().map(measure).collect() }
}

fn by_length(word: &str) -> f64 {
    0.8 / word.len() as f64
}

fn rate(model: &Model, text: &str) -> f32 {
    model.rate(&Term::new(text).unwrap()).error_rate
}

#[test]
fn each_learner_finds_a_rule_and_survives_its_file() {
    let (corpus, file) = (corpus(by_length), tempfile::NamedTempFile::new().unwrap());
    for learner in Learner::ALL.into_iter().filter(|&learner| learner != Learner::Acoustic) {
        let trained = train(&[&corpus], Recipe { learner, ..Recipe::default() }, &quietly).unwrap();
        std::fs::write(&file, trained.to_bytes().unwrap()).unwrap();
        let model = Model::read(file.path()).unwrap();
        assert!(model.summary().words.rank_correlation > 0.7, "{learner}: {:?}", model.summary().words);
        assert!(rate(&model, "zib") > rate(&model, "zibberation"), "{learner}");
        assert_eq!(rate(&model, "hey zorvik"), rate(&trained, "hey zorvik"));
    }
}

#[test]
fn noise_is_not_predicted_but_what_was_measured_is_remembered() {
    let mut rng = SmallRng::seed_from_u64(1);
    let corpus = corpus(|_| rng.random_range(0.0..0.5));
    for learner in [Learner::Boosted, Learner::Phonetic, Learner::Forest] {
        let model = train(&[&corpus], Recipe { learner, ..Recipe::default() }, &quietly).unwrap();
        let accuracy = model.summary().words;
        assert!(
            accuracy.correlation < 0.15 && (0.72..0.88).contains(&accuracy.interval_coverage),
            "{accuracy:?}"
        );
        let pair = |term: &Measured| (rate(&model, &term.term).into(), term.counts.error_rate().into());
        assert!(saidso_evaluation::pearson(&corpus.terms.iter().map(pair).collect::<Vec<_>>()) > 0.9);
        let rating = model.rate(&Term::new(&corpus.terms[9].term).unwrap());
        assert!(rating.measured_occurrences == 40 && rating.miss_rate > rating.false_alarm_rate);
    }
}

#[test]
fn domain_text_explains_what_spelling_cannot() {
    let mut rng = SmallRng::seed_from_u64(2);
    let mut text = String::new();
    let corpus = corpus(|word| {
        let is_familiar = rng.random_bool(0.5);
        text += &format!("{word} ").repeat(30 * usize::from(is_familiar));
        if is_familiar { 0.05 } else { 0.4 }
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let domain = Domain::read(file.path()).unwrap();
    let model = train(&[&corpus], Recipe { domain: Some(&domain), ..Recipe::default() }, &quietly).unwrap();
    assert!(model.summary().words.correlation > 0.9);
}

#[test]
fn training_is_repeatable_and_a_changed_file_is_refused() {
    let (corpus, file) = (corpus(by_length), tempfile::NamedTempFile::new().unwrap());
    let [bytes, again] =
        [(); 2].map(|()| train(&[&corpus], Recipe::default(), &quietly).unwrap().to_bytes().unwrap());
    assert!(bytes == again);
    let changed = |at: usize| [&bytes[..at], &[bytes[at] ^ 64], &bytes[at + 1..]].concat();
    let cases = [
        (changed(0), "not a model"),
        (changed(25), "upgrade saidso"),
        (changed(900), "damaged"),
        (bytes[..40].to_vec(), "cut short"),
    ];
    for (bytes, expected) in cases {
        std::fs::write(&file, bytes).unwrap();
        assert!(Model::read(file.path()).err().unwrap().cause.contains(expected), "{expected}");
    }
}

#[test]
fn data_that_teaches_nothing_is_refused() {
    let failure = |corpus: &Measurements| train(&[corpus], Recipe::default(), &quietly).err();
    assert!(matches!(failure(&corpus(|_| 0.0)), Some(Error::NoErrors(_))));
    let mut small = corpus(by_length);
    small.terms.truncate(50);
    assert!(failure(&small).is_none());
    small.terms.pop();
    assert!(matches!(failure(&small), Some(Error::TooFewWords { found: 49, .. })));
}
