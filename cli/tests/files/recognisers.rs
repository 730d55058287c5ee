//! A recogniser's own output goes in as it is.

use crate::workshop::{Workshop, assert_near, cells};

#[test]
fn the_planted_errors_of_the_sample_call_are_rejected() {
    let rows = Workshop::new().rows("verify call.opus --hypotheses call.ctm --terms terms.txt");
    let expected = [
        "recorded accept 1",
        "cancel accept 2",
        "refund accept 2",
        "forty three dollars accept 1",
        "lawyer reject 2",
        "fraud reject 2",
        "complaint reject 1",
        "supervisor accept 2",
    ];
    assert_eq!(cells(&rows, &["term", "decision", "channel"]), expected);
}

#[test]
fn every_format_gives_the_same_verdicts() {
    let words = |space: &str| {
        let word =
            |text, start, end| format!(r#"{{"word": "{space}{text}", "start": {start}, "end": {end}}}"#);
        [word("Lights", 0.4, 0.75), word("on.", 0.75, 1.0), word("Alarm", 1.0, 1.25)].join(", ")
    };
    let outputs = [
        ("ctm.ctm", "ctm A 0.4 0.35 lights 1\nctm A 0.75 0.25 on 1\nctm A 1 0.25 alarm 1\n".to_owned()),
        ("kwslist.xml", r#"<kwslist>
            <detected_kwlist kwid="K1"><kw file="kwslist" channel="1" tbeg="0.4" dur="0.6" score="1"/></detected_kwlist>
            <detected_kwlist kwid="K2"><kw file="kwslist" channel="1" tbeg="1" dur="0.25" score="1"/></detected_kwlist>
            </kwslist>"#.into()),
        ("table.tsv", "term\tstart\tend\nlights on\t0.4\t1\nalarm\t1\t1.25\nunlisted\t0\t1\n".into()),
        ("vosk.json", format!("{{\"partial\": \"lights\"}}\n{{\"result\": [{}]}}", words("").to_lowercase())),
        ("whisper.json", format!(r#"{{"segments": [{{"words": [{}]}}]}}"#, words(" "))),
        ("whisperx.json", format!(r#"{{"segments": [{{"words": [{0}]}}], "word_segments": [{0}]}}"#, words(""))),
    ];
    let workshop = Workshop::new();
    workshop.write("list.csv", "kwid;term\nK1;lights on\nK2;alarm\n");
    for (name, text) in &outputs {
        workshop.write(&format!("heard/{name}"), text);
        workshop
            .copy("tests/audio/lights-on.flac", &format!("audio/{}.flac", name.split('.').next().unwrap()));
    }
    let verdicts = cells(
        &workshop.rows("verify audio --hypotheses heard --terms list.csv"),
        &["term", "decision", "score"],
    );
    assert!(
        verdicts[0].starts_with("lights on accept") && verdicts[1].starts_with("alarm reject"),
        "{verdicts:?}"
    );
    assert_eq!(verdicts, vec![verdicts[..2].to_vec(); outputs.len()].concat());
}

#[test]
fn an_untimed_numeral_is_found_in_its_gap() {
    let workshop = Workshop::new();
    workshop.copy("tests/audio/year.flac", "year.flac");
    workshop.write(
        "year.json",
        r#"{"word_segments": [{"word": "in", "start": 0.9, "end": 1.0}, {"word": "2016,"}, {"word": "on", "start": 2.2, "end": 2.3}]}"#,
    );
    let rows = workshop.rows("verify year.flac --hypotheses year.json --term 2016");
    assert_eq!(cells(&rows, &["term", "decision"]), ["2016 accept"]);
    assert_near(&rows[0]["start"], 1.1, 0.3);
}

#[test]
fn unusual_terms_are_judged_and_a_bad_row_fails_alone() {
    let workshop = Workshop::new();
    for name in ["acronyms", "hey-zorvik"] {
        workshop.copy(&format!("tests/audio/{name}.flac"), &format!("{name}.flac"));
    }
    let trials = [
        ("acronyms.flac,API,", "accept"),
        ("hey-zorvik.flac,hey zorvik,", "accept"),
        ("acronyms.flac,???,", "no letters"),
        ("acronyms.flac,B2B,", "accept"),
        ("acronyms.flac,,", "error"),
        ("acronyms.flac,API,99", "error"),
        ("acronyms.flac,API,soon", "trials.csv, line 8: in column `start`"),
        ("missing.flac,API,", "missing.flac"),
        ("acronyms.flac,JSON,", "accept"),
    ];
    workshop.write("trials.csv", format!("audio,term,start\n{}", trials.map(|(row, _)| row).join("\n")));
    let rows = workshop.rows("verify --trials trials.csv");
    assert_eq!(rows.len(), trials.len());
    for (row, (trial, expected)) in cells(&rows, &["decision", "error"]).iter().zip(trials) {
        assert!(row.contains(expected), "{trial}: {row}");
    }
    assert!(rows[3]["matched"].is_string());
}

#[test]
fn a_transcript_of_the_mixed_call_needs_any_channel_and_is_told_so() {
    let workshop = Workshop::new();
    workshop.write("mixed.ctm", "call 1 8.07 0.68 refund\n");
    assert!(workshop.run("verify call.opus --hypotheses mixed.ctm").stderr.contains("--any-channel"));
    let rows = workshop.rows("verify call.opus --hypotheses mixed.ctm --any-channel");
    assert_eq!(cells(&rows, &["decision", "channel"]), ["accept 2"]);
}

#[test]
fn a_recording_is_found_under_its_name_from_another_system() {
    let workshop = Workshop::new();
    for name in ["cafe\u{301}", "monday"] {
        workshop.copy("tests/audio/computer.flac", &format!("calls/{name}.flac"));
    }
    workshop.write("hits.csv", "file,term\ncaf\u{e9},computer\nC:\\Calls\\MONDAY.FLAC,computer\n");
    let outcome = workshop.run("verify calls --hypotheses hits.csv --format json");
    assert!(outcome.stderr.contains("no times were found in hits.csv"), "{}", outcome.stderr);
    assert_eq!(cells(&outcome.rows(), &["file", "decision"]), ["cafe\u{301} accept", "monday accept"]);
}

#[test]
fn hypotheses_about_other_audio_are_refused() {
    let workshop = Workshop::new();
    workshop.write("other.ctm", "monday 1 1 1 refund\ntuesday 1 1 1 refund\n");
    let outcome = workshop.run("verify call.opus --hypotheses other.ctm");
    assert!(
        !outcome.succeeded && outcome.stderr.contains("monday is not among the audio"),
        "{}",
        outcome.stderr
    );
}
