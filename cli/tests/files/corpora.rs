//! Many files at once.

use crate::workshop::{Workshop, assert_near, cells};

#[test]
fn one_bad_file_in_a_folder_is_reported_and_threads_change_nothing() {
    let workshop = Workshop::new();
    for name in ["computer", "teeth"] {
        workshop.copy(&format!("tests/audio/{name}.flac"), &format!("calls/{name}.flac"));
    }
    workshop.write("calls/monday/damaged.wav", "RIFF");
    workshop.write("calls/notes.txt", "not audio");
    let [one, three] =
        [1, 3].map(|n| workshop.run(&format!("verify calls --term computer --format json --threads {n}")));
    assert_eq!(
        cells(&one.rows(), &["file", "decision"]),
        ["computer accept", "damaged error", "teeth reject"]
    );
    assert!(one.stderr.contains("damaged.wav"), "{}", one.stderr);
    assert_eq!(one.stdout, three.stdout);
}

#[test]
fn a_long_file_that_takes_over_idle_threads_gives_the_same_rows() {
    let workshop = Workshop::new();
    workshop.copy("tests/audio/computer.flac", "short.flac");
    let [one, two] = [1, 2].map(|n| {
        workshop.rows(&format!("search call.opus short.flac --term supervisor --term computer --threads {n}"))
    });
    assert_eq!(cells(&one, &["file", "term"]), ["call supervisor", "short computer"]);
    assert_eq!(one, two);
}

#[test]
fn kaldi_times_count_from_whatever_the_ctm_names_and_no_command_is_run() {
    let workshop = Workshop::new();
    workshop.write("data/wav.scp", "call ../call.opus\nold touch was-run |\n");
    workshop.write("data/segments", "turn call 5.0 9.5\n");
    workshop.write("both.ctm", "turn 1 3.07 0.68 refund\ncall 2 8.07 0.68 refund\n");
    let outcome = workshop.run("verify data --hypotheses both.ctm --format json");
    let rows = outcome.rows();
    assert_eq!(cells(&rows, &["file", "decision", "channel"]), ["call accept 2"; 2]);
    rows.iter().for_each(|row| assert_near(&row["start"], 8.07, 0.15));
    assert!(outcome.stderr.contains("wav.scp, line 2: old comes from a command"), "{}", outcome.stderr);
    assert!(!workshop.path("was-run").exists() && !workshop.path("data/was-run").exists());
}

#[test]
fn only_the_excerpts_of_a_manifest_are_heard() {
    let workshop = Workshop::new();
    let nemo = |start| format!(r#"{{"audio_filepath": "call.opus", "offset": {start}, "duration": 4.5}}"#);
    let lhotse = |start| {
        let recording =
            r#"{"id": "call", "sources": [{"type": "file", "channels": [0, 1], "source": "call.opus"}]}"#;
        format!(
            r#"{{"id": "cut{start}", "start": {start}, "duration": 4.5, "channel": 1, "recording": {recording},
                "supervisions": [{{"recording_id": "call", "start": 0, "duration": 4.5, "language": "English"}}]}}"#
        )
    };
    for entries in [[5, 14].map(nemo), [5, 14].map(lhotse)] {
        workshop.write("list.jsonl", entries.join("\n"));
        assert_eq!(
            cells(&workshop.rows("verify list.jsonl --term refund"), &["decision"]),
            ["accept", "reject"]
        );
        assert_eq!(
            cells(&workshop.rows("search list.jsonl --term refund --term supervisor"), &["term"]),
            ["refund"]
        );
    }
}
