//! The audio parsers that are ours: WAV, in any two pieces, and the edit list of an MP4.

#![no_main]

#[path = "../../shared/audio/src/decoder/edit_list.rs"]
#[allow(dead_code)]
mod edit_list;

use std::io::Cursor;

use saidso_audio::StreamDecoder;

fn decode(pieces: &[&[u8]]) -> Option<Vec<f32>> {
    let (mut decoder, mut samples) = (StreamDecoder::wav(), Vec::new());
    pieces.iter().try_for_each(|piece| decoder.push(piece, &mut samples)).and(decoder.finish()).ok()?;
    Some(samples)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (head, tail) = bytes.split_at(bytes.last().map_or(0, |&last| usize::from(last) % bytes.len()));
    assert_eq!(decode(&[bytes]), decode(&[head, tail]));
    let _ = edit_list::read(&mut Cursor::new(bytes));
});
