use crate::workshop::Workshop;

const DIGITS: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

/// Each digit's clip against each digit, labelled by `said(clip, term)`.
fn with_trials(said: fn(usize, usize) -> bool) -> Workshop {
    let (workshop, mut trials) = (Workshop::new(), "audio\tterm\tlabel\nmissing.wav\tone\t1\n".to_owned());
    for (clip, name) in DIGITS.iter().enumerate() {
        workshop.copy(&format!("tests/audio/{name}.flac"), &format!("{name}.flac"));
        for (index, term) in DIGITS.iter().enumerate() {
            trials += &format!("{name}.flac\t{term}\t{}\n", u8::from(said(clip, index)));
        }
    }
    workshop.write("trials.tsv", trials);
    workshop
}

#[test]
fn a_refit_follows_the_users_labels() {
    // Here a third of the words that do not match were said all the same.
    let workshop = with_trials(|clip, term| clip == term || (clip + term) % 3 == 0);
    let outcome = workshop.run("train calibration trials.tsv --output mine.json --format json");
    assert!(outcome.stderr.contains("missing.wav"), "{}", outcome.stderr);
    let report = &outcome.rows()[0];
    assert_eq!(report["trials"], 100);
    assert!(report["ece_after"].as_f64() < report["ece_before"].as_f64(), "{report}");

    let probability = |options: &str| {
        workshop.rows(&format!("verify one.flac --term six{options}"))[0]["probability"].as_f64().unwrap()
    };
    assert!(probability("") < 0.02 && probability(" --calibration mine.json") > 0.1);
}

#[test]
fn one_label_alone_is_refused() {
    let workshop = with_trials(|_, _| true);
    let outcome = workshop.run("train calibration trials.tsv --output mine.json");
    assert!(!outcome.succeeded && outcome.stderr.contains("0 are labelled 0"), "{}", outcome.stderr);
    assert!(!workshop.path("mine.json").exists());
}

#[test]
fn a_damaged_newer_or_foreign_calibration_is_refused_with_the_reason() {
    let workshop = Workshop::new();
    workshop.copy("shared/verification/models/whisper-base.calibration.json", "foreign.json");
    workshop.write("newer.json", r#"{"format_version": 99}"#);
    workshop.write("damaged.json", r#"{"format_version": 1, "model": "#);
    for (file, reason) in [("foreign", "another model"), ("newer", "upgrade"), ("damaged", "it is damaged")] {
        let outcome = workshop.run(&format!("verify call.opus --term refund --calibration {file}.json"));
        assert!(!outcome.succeeded && outcome.stderr.contains(reason), "{}", outcome.stderr);
    }
}
