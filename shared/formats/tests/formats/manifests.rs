use std::path::Path;

use saidso_formats::{Corpus, Document, parse_manifest, read_corpus};

use crate::{document, resaved};

fn places(corpus: &Corpus) -> Vec<(&Path, f64, Option<f64>, &str)> {
    corpus.excerpts.iter().map(|part| (&*part.audio, part.offset, part.duration, &*part.text)).collect()
}

#[test]
fn nemo_and_lhotse_name_the_same_excerpt() {
    let forms = [
        "{\"audio_filepath\": \"wav/call.wav\", \"offset\": 2, \"duration\": 1.5, \"text\": \"a refund\"}\n",
        "[{\"audio_filename\": \"wav/call.wav\", \"offset\": \"2\", \"duration\": 1.5, \"normalized_text\": \"a refund\"}]\n",
        r#"{"id": "cut", "type": "MonoCut", "start": 2, "duration": 1.5, "channel": 0,
            "supervisions": [{"recording_id": "call", "start": 0, "duration": 1.5, "text": "a refund"}],
            "recording": {"id": "call", "sources": [{"type": "file", "channels": [0], "source": "wav/call.wav"}]}}"#,
    ];
    for form in forms {
        for bytes in resaved(form) {
            let corpus = parse_manifest(&Document::from_bytes("data/list.jsonl", &bytes).unwrap());
            assert_eq!(
                places(&corpus),
                [(Path::new("data/wav/call.wav"), 2.0, Some(1.5), "a refund")],
                "{form}"
            );
        }
    }
}

#[test]
fn a_bad_entry_is_reported_and_the_rest_are_read() {
    let lines = [
        r#"{"audio_filepath": "a.wav", "duration": 1"#,
        r#"{"audio_filepath": "a.wav", "duration": -1}"#,
        r#"{"id": "a", "sources": [{"type": "command", "channels": [0], "source": "sph2pipe a.sph"}]}"#,
        r#"{"id": "a", "sources": [], "transforms": [{"name": "Speed"}]}"#,
        r#"{"audio_filepath": "b.wav", "duration": 1}"#,
    ];
    let corpus = parse_manifest(&document("list.jsonl", &lines.join("\n")));
    assert_eq!(places(&corpus), [(Path::new("b.wav"), 0.0, Some(1.0), "")]);
    assert_eq!(corpus.problems.len(), 4);
    for ((problem, cause), line) in
        corpus.problems.iter().zip(["malformed", "no duration", "never run", "transforms"]).zip(1..)
    {
        assert!(problem.line == Some(line) && problem.cause.contains(cause), "{problem}");
    }
}

#[test]
fn a_kaldi_directory_is_cut_into_its_segments() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("wav.scp", "call-B my calls/call.wav\nold sph2pipe old.sph |\n"),
        ("segments", "one call-B 2.0 3.5\ntwo call-B 4 -1\n"),
        ("text", "one a refund\n"),
        ("reco2file_and_channel", "call-B call B\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let (corpus, audio) = (read_corpus(folder.path()).unwrap(), folder.path().join("my calls/call.wav"));
    assert_eq!(places(&corpus), [(&*audio, 2.0, Some(1.5), "a refund"), (&*audio, 4.0, None, "")]);
    assert_eq!((&*corpus.excerpts[0].recording, corpus.excerpts[0].channel), ("call", Some(2)));
    assert!(corpus.problems[0].to_string().contains("wav.scp, line 2: old comes from a command"));
}
