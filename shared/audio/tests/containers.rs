//! One synthetic word in every container, as ffmpeg writes them.

use std::io::Cursor;

use saidso_audio::{AudioError, Decoder, read_clip};

const EXTENSIONS: [&str; 8] = ["flac", "aiff", "adpcm.wav", "mp3", "m4a", "ogg", "opus", "webm"];

fn path(extension: &str) -> String {
    format!("{}/tests/data/computer.{extension}", env!("CARGO_MANIFEST_DIR"))
}

fn decode(decoder: Result<Decoder, AudioError>) -> Result<Vec<f32>, AudioError> {
    Ok(decoder?.into_clip(None, 10.0)?.samples)
}

fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

#[test]
fn every_container_gives_the_same_audio_at_the_same_time() {
    let clean = read_clip(path("wav"), None).unwrap().samples;
    for extension in EXTENSIONS {
        let samples = read_clip(path(extension), None).unwrap().samples;
        let likeness = correlation(&samples, &clean);
        assert!(likeness > 0.95, "{extension} correlates by only {likeness}");
        assert!(samples.len().abs_diff(clean.len()) < 2100, "{extension} has {} samples", samples.len());
    }
}

#[test]
fn the_length_is_known_without_decoding() {
    for extension in EXTENSIONS.into_iter().chain(["wav"]) {
        let decoded = read_clip(path(extension), None).unwrap().samples.len() as f64 / 16_000.0;
        let measured = Decoder::open(path(extension)).unwrap().into_seconds().unwrap();
        assert!((measured - decoded).abs() < 0.1, "{extension} lasts {decoded} s, not {measured} s");
    }
}

#[test]
fn a_pipe_gives_the_same_audio_as_a_file() {
    for extension in EXTENSIONS {
        let pipe = Cursor::new(std::fs::read(path(extension)).unwrap());
        let (piped, opened) = (decode(Decoder::from_reader(pipe)), decode(Decoder::open(path(extension))));
        assert!(piped.unwrap() == opened.unwrap(), "{extension} differs");
    }
}

#[test]
fn chained_ogg_files_play_one_after_the_other() {
    let file = std::fs::read(path("opus")).unwrap();
    let once = decode(Decoder::from_bytes(file.clone())).unwrap();
    assert!(decode(Decoder::from_bytes(file.repeat(2))).unwrap() == once.repeat(2));
}

#[test]
fn an_mp3_is_read_past_its_stated_length() {
    let file = std::fs::read(path("mp3")).unwrap();
    let once = decode(Decoder::from_bytes(file.clone())).unwrap();
    assert!(decode(Decoder::from_bytes(file.repeat(2))).unwrap().len() >= 2 * once.len());
}

#[test]
fn an_adpcm_wav_of_unknown_length_is_read_to_its_end() {
    let mut file = std::fs::read(path("adpcm.wav")).unwrap();
    let whole = decode(Decoder::from_bytes(file.clone())).unwrap();
    let data = file.windows(4).position(|bytes| bytes == b"data").unwrap();
    [4, data + 4].into_iter().for_each(|size| file[size..size + 4].fill(0xff));
    assert!(decode(Decoder::from_reader(Cursor::new(file))).unwrap() == whole);
}

#[test]
fn an_ogg_recording_that_was_never_closed_is_read_to_its_last_page() {
    let file = std::fs::read(path("opus")).unwrap();
    let last_page = file.windows(4).rposition(|bytes| bytes == b"OggS").unwrap();
    let unclosed = decode(Decoder::from_bytes(file[..last_page].to_vec())).unwrap();
    assert!(unclosed.len() > 16_000 && decode(Decoder::from_bytes(file)).unwrap().starts_with(&unclosed));
}

#[test]
fn damage_is_reported_instead_of_shifting_later_times() {
    for extension in ["flac", "opus"] {
        let mut file = std::fs::read(path(extension)).unwrap();
        let middle = file.len() * 3 / 5;
        let cut = decode(Decoder::from_bytes(file[..middle].to_vec()));
        assert!(matches!(cut, Err(AudioError::Damaged(_))), "half a {extension} file was accepted");
        file[middle..middle + 20].fill(0);
        let holed = decode(Decoder::from_bytes(file));
        assert!(matches!(holed, Err(AudioError::Damaged(_))), "a {extension} file with a hole was accepted");
    }
}

#[test]
fn an_unusual_opus_channel_mapping_is_named() {
    let mut file = std::fs::read(path("opus")).unwrap();
    file[46] = 255;
    assert!(decode(Decoder::from_bytes(file)).unwrap_err().to_string().contains("channel mapping 255"));
}

#[test]
fn samples_without_a_header_are_not_taken_for_a_compressed_file() {
    let samples = std::fs::read(path("wav")).unwrap()[200..].to_vec();
    assert!(matches!(Decoder::from_bytes(samples), Err(AudioError::UnknownContainer)));
}

#[test]
fn refuses_a_missing_channel_and_too_much_audio() {
    assert!(matches!(
        read_clip(path("flac"), Some(2)),
        Err(AudioError::NoSuchChannel { asked: 2, channels: 1 })
    ));
    assert!(matches!(Decoder::open(path("flac")).unwrap().into_clip(None, 0.5), Err(AudioError::TooLong(_))));
}
