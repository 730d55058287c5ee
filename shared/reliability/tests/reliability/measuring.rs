use saidso_reliability::{Counts, Measurements, Transcripts, read_table};

use crate::quietly;

/// Each file is its name and its text; the first is the reference.
fn read(files: &[(&str, &str)]) -> Result<Transcripts, String> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    paths.iter().zip(files).for_each(|(path, (_, text))| std::fs::write(path, text).unwrap());
    Transcripts::read(&paths[0], &paths[1..], &quietly).map_err(|error| error.to_string())
}

fn counts(measurements: &Measurements, term: &str) -> [f64; 3] {
    let found = measurements.terms.iter().find(|measured| measured.term == term);
    let Counts { occurrences, misses, false_alarms } = found.unwrap_or_else(|| panic!("no {term}")).counts;
    [occurrences, misses, false_alarms]
}

fn wrong_terms(transcripts: &Transcripts) -> Vec<String> {
    let terms = transcripts.measure().terms.into_iter();
    terms.filter(|measured| measured.counts.errors() > 0.0).map(|measured| measured.term).collect()
}

#[test]
fn words_and_phrases_are_counted_and_averaged_over_recognisers() {
    let said = "1 turn lights on\n2 turn lights on\n3 turn lights on\n4 turn lights off\n";
    let first = "1 turn rights on\n2 turn lights right on\n3 turn rights on\n4 turn lights on\n";
    let measured = read(&[("ref.txt", said), ("a.txt", first), ("b.txt", said)]).unwrap().measure();
    assert_eq!(counts(&measured, "lights"), [4.0, 1.0, 0.0]);
    assert_eq!(counts(&measured, "on"), [3.0, 0.0, 0.5]);
    assert_eq!(counts(&measured, "lights on"), [3.0, 1.5, 0.5]);
    assert_eq!(counts(&measured, "turn lights"), [4.0, 1.0, 0.0]);
    assert_eq!(measured.terms.iter().find(|term| term.term == "lights").unwrap().heard_as, ["rights"]);
    assert_eq!(Counts { occurrences: 3.0, misses: 1.5, false_alarms: 0.5 }.error_rate(), 0.4);
}

#[test]
fn differences_of_style_are_not_errors() {
    let same = [
        ("Hello, Mr. Smith!", "hello mister smith"),
        ("it uh rose [laughter] a- again", "it rose um a again <unk>"),
        (
            "we made $2.5 million in Q3 2020",
            "we made two point five million dollars in q three twenty twenty",
        ),
        ("OK, it's gonna be 5%", "okay it's going to be five per cent"),
        ("a 日本語の言葉", "a 日本語の言葉"),
        ("up 7% on the 1st", "up seven percent on the first"),
        ("long-term health care in the U.S.", "long term healthcare in the us"),
        ("the colour of the centre we organised", "the color of the center we organized"),
        ("a <inaudible> café", "a very small cafe"),
    ];
    for (said, heard) in same {
        let transcripts =
            read(&[("ref.txt", &format!("1 {said}")), ("a.txt", &format!("1 {heard}"))]).unwrap();
        assert_eq!(wrong_terms(&transcripts), [""; 0], "{said}");
    }
    let transcripts =
        read(&[("ref.txt", "1 we'll buy the flour"), ("a.txt", "1 we will buy the flower")]).unwrap();
    assert_eq!(wrong_terms(&transcripts), ["flour", "we'll"]);
}

#[test]
fn every_format_gives_the_same_counts() {
    let text = ("ref.txt", "call good morning team thanks for coming");
    let stm = (
        "ref.stm",
        "call A ann 4.0 6.0 thanks for coming\ncall A ann 0.0 2.0 <o,f0> good (uh) morning team\n",
    );
    let heard = ("a.txt", "call good mourning team thanks coming");
    let words = "call A 0.1 0.4 good\ncall A 0.6 0.4 mourning\ncall A 1.2 0.4 team\ncall A 4.1 0.4 thanks\ncall A 5.0 0.4 coming\n";
    let with_advert = ("ref.stm", &*format!("{}call A x 2.0 4.0 IGNORE_TIME_SEGMENT_IN_SCORING\n", stm.1));
    let manifest = (
        "out.jsonl",
        r#"{"audio_filepath": "call.wav", "text": "good morning team thanks for coming", "pred_text": "good mourning team thanks coming"}"#,
    );
    let pairs = [
        [text, heard],
        [text, ("a.ctm", words)],
        [stm, ("a.ctm", words)],
        [stm, heard],
        [with_advert, ("a.ctm", &format!("{words}call A 2.5 0.4 morning\n"))],
        [manifest, manifest],
    ];
    for files in pairs {
        let transcripts = read(&files).unwrap();
        assert_eq!(wrong_terms(&transcripts), ["for", "morning"], "{files:?}");
        let errors = transcripts.recognisers()[0].errors;
        assert_eq!([errors.substitutions, errors.deletions, errors.insertions], [1, 1, 0], "{files:?}");
    }
}

#[test]
fn recordings_that_a_recogniser_lacks_are_not_its_errors() {
    let said = ("ref.txt", "1 refund\n2 refund\n3 refund\n");
    let transcripts = read(&[said, ("a.txt", "1 refund\n2\n9 refund\n")]).unwrap();
    assert_eq!(counts(&transcripts.measure(), "refund"), [2.0, 1.0, 0.0]);
    assert_eq!((transcripts.recognisers()[0].missing, transcripts.recognisers()[0].strays), (1, 1));
    let error = read(&[said, ("a.txt", "9 refund\n")]).err().unwrap();
    assert!(error.contains("a.txt: it has none of the reference's ids"), "{error}");
}

#[test]
fn impossible_counts_are_refused_by_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for row in ["go\t3\t4\t0", "go\t3\t1\t-1", "go\t3\tmany\t0", "go\t3\t1"] {
        std::fs::write(&file, format!("term\toccurrences\tmisses\tfalse_alarms\nstop\t9\t1\t1\n{row}\n"))
            .unwrap();
        assert_eq!(read_table(file.path()).err().unwrap().line, Some(3), "{row}");
    }
    std::fs::write(&file, "Term,Occurrences,Error rate\nstop,8,0.25\n").unwrap();
    assert_eq!(read_table(file.path()).unwrap().terms[0].counts.error_rate(), 0.25);
}
