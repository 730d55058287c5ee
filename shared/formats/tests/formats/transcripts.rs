use saidso_formats::{Document, Word, parse_transcript};

use crate::{document, resaved};

fn timed_words(document: &Document) -> Vec<String> {
    let words = parse_transcript(document).expect("a transcript").into_iter().flat_map(|part| part.words);
    let show = |Word { text, span, .. }| {
        span.map_or(text.clone(), |span| format!("{text} {} {}", span.start, span.end))
    };
    words.map(show).collect()
}

#[test]
fn every_recogniser_gives_the_same_words() {
    let words = |key: &str, space: &str| {
        format!(
            r#"[{{"word": "{space}a", "start": 1, "end": 1.5, "{key}": 0.9}}, {{"word": "{space}refund", "start": 1.5, "end": 2, "{key}": 1}}]"#
        )
    };
    let (whisper, whisperx, vosk) = (words("probability", " "), words("score", ""), words("conf", ""));
    let forms = [
        ";; comment\ncall A 1.50 0.50 refund -6.763\ncall A 1.00 0.50 a(2) 2.8\n".to_owned(),
        "SPEAKER call 1 0 9 <NA> <NA> al <NA>\nLEXEME call 1 1 0.5 a lex al <NA>\nLEXEME call 1 1.5 0.5 refund lex al <NA>\n".into(),
        format!("{{\"text\": \" a refund\",\n\"segments\": [{{\"start\": 0, \"end\": 9, \"words\": {whisper}}}]}}\n"),
        format!("[{{\"text\": \"\", \"words\": null}}, {{\"text\": \" a refund\", \"words\": {whisper}}}]\n"),
        r#"[{"words": [[1, 1.5, " a", 0.9], [1.5, 2, " refund", 1]]}]"#.into(),
        format!("{{\"segments\": [{{\"words\": {whisperx}}}], \"word_segments\": {whisperx}}}\n"),
        format!("{{\n\"partial\": \"a ref\"\n}}{{\n\"result\": {vosk},\n\"text\": \"a refund\"\n}}\n{{\"text\": \"\"}}\n"),
        format!("{{\"alternatives\": [{{\"confidence\": 297.05, \"result\": {vosk}}}, {{\"text\": \"a reef\"}}]}}\n"),
        r#"{"text": " a refund", "chunks": [{"text": " a", "timestamp": [1, 1.5]}, {"text": " refund", "timestamp": [1.5, 2]}]}"#.into(),
        r#"{"result": {"language": "en"}, "transcription": [{"text": " a", "offsets": {"from": 1000, "to": 1500}},
            {"text": " ref", "offsets": {"from": 1500, "to": 1700}}, {"text": "und", "offsets": {"from": 1700, "to": 2000}}]}"#.into(),
        r#"{"audio_url": "call", "words": [{"text": "a", "start": 1000, "end": 1500}, {"text": "refund", "start": 1500, "end": 2000}]}"#.into(),
        r#"{"recording_id": "call", "start": 0.5, "duration": 2, "alignment": {"word": [["a", 1, 0.5, null], ["refund", 1.5, 0.5, null]]}}"#.into(),
    ];
    for form in forms {
        for bytes in resaved(&form) {
            assert_eq!(
                timed_words(&Document::from_bytes("call", &bytes).unwrap()),
                ["a 1 1.5", "refund 1.5 2"],
                "{form}"
            );
        }
    }
}

#[test]
fn an_untimed_numeral_takes_the_gap_between_its_neighbours() {
    for numeral in [r#"{"word": "2016,"}"#, r#"{"word": "2016,", "start": NaN, "end": NaN, "score": NaN}"#] {
        let json = format!(
            r#"{{"word_segments": [{{"word": "in", "start": 1, "end": 1.2}}, {numeral}, {{"word": "on", "start": 2.4, "end": 2.5}}]}}"#
        );
        assert_eq!(timed_words(&document("call.json", &json))[1], "2016, 1.2 2.4");
    }
}

#[test]
fn the_pieces_of_a_whisper_numeral_are_one_word() {
    let json =
        r#"{"words": [{"word": " $43", "start": 1, "end": 2}, {"word": ",000.", "start": 2, "end": 3}]}"#;
    assert_eq!(timed_words(&document("call.json", json)), ["$43,000. 1 3"]);
}

#[test]
fn the_words_of_a_chunk_share_its_times() {
    let json = r#"{"chunks": [{"text": " A refund.", "timestamp": [1, 3]}, {"text": "退款", "timestamp": [3, null]}]}"#;
    assert_eq!(timed_words(&document("call.json", json)), ["A 1 3", "refund. 1 3", "退款 3 3"]);
}

#[test]
fn nist_references_keep_their_first_alternative() {
    let stm = "call A al 0 1.5 <o,f0> { a / { b / c } } (uh) { the / @ } end\ncall A al 2 3.5 <unk> ok\n\
               call A al 4 5.5 IGNORE_TIME_SEGMENT_IN_SCORING\n";
    let segments = parse_transcript(&document("reference", stm)).unwrap();
    let words: Vec<_> =
        segments.iter().flat_map(|part| &part.words).map(|word| (&*word.text, word.optional)).collect();
    assert_eq!(
        words,
        [("a", false), ("uh", true), ("the", true), ("end", false), ("<unk>", false), ("ok", false)]
    );
    assert!(segments[2].ignored);

    let ctm = "call 1 * * <ALT_BEGIN>\ncall 1 1 1 a\ncall 1 * * <ALT>\ncall 1 1 1 b\ncall 1 * * <ALT_END>\n";
    assert_eq!(timed_words(&document("reference.ctm", ctm)), ["a 1 2"]);
}

#[test]
fn channels_count_from_one_however_they_are_named() {
    for [first, second] in [["A", "B"], ["1", "2"], ["0", "1"]] {
        let ctm = document("call.ctm", &format!("call {first} 1 1 yes\ncall {second} 1 1 no\n"));
        let channels: Vec<_> = parse_transcript(&ctm).unwrap().iter().map(|side| side.channel).collect();
        assert_eq!(channels, [Some(1), Some(2)]);
    }
}

#[test]
fn a_bad_transcript_is_refused_with_its_file_line_and_cause() {
    let cases = [
        ("a.ctm", "call 1 1 1 ok\n\ncall 1 2 -1 bad\n", "a.ctm, line 3: the duration, -1, is negative"),
        ("a.ctm", "call 1 1 1 credit card\n", "a.ctm, line 1: the confidence \"card\" is not a number"),
        ("a.stm", "call 1 al 0 1 { a / b\n", "a.stm, line 1: a `{` is not closed"),
        ("a.json", "{\"segments\":\n[{\"words\": [}\n", "a.json, line 2: the JSON is malformed"),
        ("a.json", "{\"name\": \"package\"}", "a.json, line 1: this is not Whisper or Vosk output"),
        ("a.json", "\n", "a.json: the file is empty"),
        ("a.rttm", "SPEAKER call 1 0 9 <NA> <NA> al <NA>\n", "a.rttm: it has no words"),
        ("a.srt", "1\n", "a.srt: subtitles are not read"),
    ];
    for (name, text, expected) in cases {
        let error = parse_transcript(&document(name, text)).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}
