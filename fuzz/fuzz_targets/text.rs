//! Every text parser, under each extension that changes how a file is read.

#![no_main]

use saidso_formats::{Document, Recognised, Term, parse_hypotheses, parse_manifest, parse_terms};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // This key makes a manifest read another file.
    if bytes.windows(13).any(|window| window == b"text_filepath") {
        return;
    }
    let terms = [Term { id: "KW-1".into(), ..Term::new("refund") }];
    for name in ["input", "input.ctm", "input.stm", "input.rttm", "input.tsv"] {
        let Ok(document) = Document::from_bytes(name, bytes) else { return };
        if name == "input" {
            let _ = (parse_terms(&document), parse_manifest(&document));
        }
        if let Ok(Recognised::Words(utterances)) = parse_hypotheses(&document, &terms) {
            for span in utterances.iter().flat_map(|utterance| &utterance.words).filter_map(|word| word.span)
            {
                assert!(span.start <= span.end, "{span:?}");
            }
        }
    }
});
