//! WAV and raw streams as they really arrive.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use saidso_audio::{AudioError, Decoder, Encoding, Format, StreamDecoder};

const SAMPLES: [i16; 12] = [0, 256, -256, 512, -512, 4096, -4096, 16_384, -16_384, 32_512, -32_768, 0];

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn format_chunk(tag: u16, bits: u16, extensible: bool) -> Vec<u8> {
    let outer_tag = if extensible { 0xfffe } else { tag };
    let mut fields = vec![outer_tag, 1, 16_000, 0, 0, 0, bits / 8, bits];
    if extensible {
        fields.extend([22, bits, 0, 0, tag, 0, 0, 0, 0, 0, 0, 0]);
    }
    chunk(b"fmt ", &fields.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
}

fn wav(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

fn stored<const N: usize>(store: impl Fn(i16) -> [u8; N]) -> Vec<u8> {
    SAMPLES.into_iter().flat_map(store).collect()
}

fn clean() -> Vec<u8> {
    wav(&[&format_chunk(1, 16, false), &chunk(b"data", &stored(i16::to_le_bytes))])
}

fn expected() -> Vec<f32> {
    SAMPLES.map(|sample| f32::from(sample) / 32_768.0).to_vec()
}

fn decode(bytes: Vec<u8>) -> Result<Vec<f32>, AudioError> {
    Ok(Decoder::from_bytes(bytes)?.into_clip(None, 10.0)?.samples)
}

fn in_pieces(mut decoder: StreamDecoder, mut bytes: &[u8], sizes: &[usize]) -> Result<Vec<f32>, AudioError> {
    let mut samples = Vec::new();
    for &size in sizes.iter().chain(&[usize::MAX]) {
        let (piece, rest) = bytes.split_at(size.min(bytes.len()));
        decoder.push(piece, &mut samples)?;
        bytes = rest;
    }
    decoder.finish().map(|()| samples)
}

#[test]
fn every_sample_type_gives_the_same_audio() {
    let types = [
        (1, 8, stored(|sample| [(sample / 256 + 128) as u8])),
        (1, 16, stored(i16::to_le_bytes)),
        (1, 24, stored(|sample| [0, sample as u8, (sample >> 8) as u8])),
        (1, 32, stored(|sample| (i32::from(sample) << 16).to_le_bytes())),
        (3, 32, stored(|sample| (f32::from(sample) / 32_768.0).to_le_bytes())),
        (3, 64, stored(|sample| (f64::from(sample) / 32_768.0).to_le_bytes())),
    ];
    for (tag, bits, data) in types {
        for extensible in [false, true] {
            let file = wav(&[&format_chunk(tag, bits, extensible), &chunk(b"data", &data)]);
            assert_eq!(decode(file).unwrap(), expected(), "format {tag}, {bits} bits");
        }
    }
}

#[test]
fn g711_matches_the_standards_tables() {
    let expand = |encoding, bytes: &[u8]| {
        let decoder = StreamDecoder::raw(encoding, Format::new(8_000, 1).unwrap());
        in_pieces(decoder, bytes, &[]).unwrap().iter().map(|x| (x * 32_768.0) as i16).collect::<Vec<_>>()
    };
    assert_eq!(expand(Encoding::MuLaw, &[0x00, 0x80, 0xff, 0x7e, 0xef]), [-32_124, 32_124, 0, -8, 132]);
    assert_eq!(expand(Encoding::ALaw, &[0x2a, 0xaa, 0xd5, 0x55, 0x00]), [-32_256, 32_256, 8, -8, -5504]);
}

#[test]
fn wrong_sizes_in_the_header_lose_nothing() {
    for size in [0, 2, 5, 26, 0x7fff_ffff, 0xffff_ffff_u32] {
        let mut file = clean();
        file[4..8].copy_from_slice(&size.to_le_bytes());
        file[40..44].copy_from_slice(&size.to_le_bytes());
        assert_eq!(decode(file).unwrap(), expected(), "size {size}");
    }
}

#[test]
fn other_chunks_and_tags_are_not_audio() {
    let (list, data) = (chunk(b"LIST", b"odd"), chunk(b"data", &stored(i16::to_le_bytes)));
    let file = wav(&[&chunk(b"JUNK", &[7; 5000]), &format_chunk(1, 16, false), &list, &data, &list]);
    assert_eq!(decode(file).unwrap(), expected());
    assert_eq!(decode([&clean()[..], b"TAGa title and an artist"].concat()).unwrap(), expected());
}

#[test]
fn a_header_before_each_piece_continues_the_stream() {
    assert_eq!(decode(clean().repeat(3)).unwrap(), expected().repeat(3));
}

#[test]
fn errors_name_the_cause() {
    let float = |value: f32| wav(&[&format_chunk(3, 32, false), &chunk(b"data", &value.to_le_bytes())]);
    let cases = [
        (float(f32::NAN), "NaN"),
        (float(12_000.0), "scaled to ±1"),
        (wav(&[&format_chunk(0x31, 0, false)]), "GSM"),
        (wav(&[&chunk(b"data", &[0; 4])]), "no format chunk"),
        (clean()[..30].to_vec(), "ends inside the WAV header"),
        (clean()[..44].to_vec(), "no audio"),
        (Vec::new(), "no audio"),
        (b"term\tstart\n".repeat(50), "not WAV, FLAC"),
    ];
    for (file, cause) in cases {
        let message = decode(file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn raw_audio_does_not_depend_on_chunking(
        bytes in prop::collection::vec(any::<u8>(), 0..300),
        sizes in prop::collection::vec(0..20_usize, 0..40),
        encoding in prop::sample::select(&[Encoding::S16Le, Encoding::S24Le, Encoding::MuLaw][..]),
        channels in 1..4_u32,
    ) {
        let decoder = || StreamDecoder::raw(encoding, Format::new(8_000, channels).unwrap());
        let whole = in_pieces(decoder(), &bytes, &[]).unwrap();
        let frames = bytes.len() / encoding.width() / channels as usize;
        prop_assert_eq!(whole.len(), frames * channels as usize);
        prop_assert_eq!(in_pieces(decoder(), &bytes, &sizes).unwrap(), whole);
    }

    #[test]
    fn damaged_wav_does_not_depend_on_chunking(
        damage in prop::collection::vec((0..136_usize, any::<u8>()), 0..4),
        sizes in prop::collection::vec(0..20_usize, 0..40),
    ) {
        let mut file = clean().repeat(2);
        for (at, byte) in damage {
            file[at] = byte;
        }
        let outcome = |sizes| in_pieces(StreamDecoder::wav(), &file, sizes).map_err(|error| error.to_string());
        prop_assert_eq!(outcome(&sizes), outcome(&[]));
    }
}
