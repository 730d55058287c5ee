//! WAV as it really arrives: in pieces, with sizes that are unknown, stale or too large.
//!
//! Nothing is allocated by a stated size. The data chunk's size only says where
//! to look for another chunk; if none is there, the audio goes on.

use crate::pcm::{FrameDecoder, top_up};
use crate::{AudioError, Encoding, Format};

const RIFF_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
const MAX_FORMAT_BYTES: u64 = 1024;

/// The name of the codecs that [`crate::Decoder`] leaves to its general demuxer.
pub(crate) const ADPCM: &str = "ADPCM";

#[derive(Clone, Copy, Debug)]
enum State {
    RiffHeader,
    ChunkHeader,
    FormatChunk { bytes: usize },
    Skipping { bytes: u64 },
    Audio { bytes: u64, padding: usize },
    AfterAudio { padding: usize },
}

#[derive(Debug)]
pub(crate) struct WavDecoder {
    state: State,
    /// The part of a header that has arrived.
    pending: Vec<u8>,
    frames: Option<FrameDecoder>,
    reached_audio: bool,
}

pub(crate) fn is_wav(head: &[u8]) -> bool {
    matches!(head.get(..4), Some(b"RIFF" | b"RF64" | b"BW64")) && head.get(8..12) == Some(b"WAVE")
}

impl WavDecoder {
    pub fn new() -> Self {
        Self { state: State::RiffHeader, pending: Vec::new(), frames: None, reached_audio: false }
    }

    pub fn format(&self) -> Option<Format> {
        self.frames.as_ref().map(|frames| frames.format)
    }

    pub fn push(&mut self, mut bytes: &[u8], out: &mut Vec<f32>) -> Result<(), AudioError> {
        while !bytes.is_empty() {
            self.state = self.advance(&mut bytes, out)?;
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<(), AudioError> {
        let untouched = matches!(self.state, State::RiffHeader) && self.pending.is_empty();
        if self.reached_audio || untouched {
            return Ok(());
        }
        Err(AudioError::damaged("it ends inside the WAV header"))
    }

    fn advance(&mut self, input: &mut &[u8], out: &mut Vec<f32>) -> Result<State, AudioError> {
        let needed = match self.state {
            State::RiffHeader => RIFF_HEADER_BYTES,
            State::ChunkHeader => CHUNK_HEADER_BYTES,
            State::FormatChunk { bytes } => bytes,
            State::AfterAudio { padding } => padding + CHUNK_HEADER_BYTES,
            State::Skipping { .. } | State::Audio { .. } => 0,
        };
        if !top_up(&mut self.pending, needed, input) {
            return Ok(self.state);
        }
        let header = std::mem::take(&mut self.pending);
        Ok(match self.state {
            State::RiffHeader if is_wav(&header) => State::ChunkHeader,
            State::RiffHeader => return Err(AudioError::NotWav),
            State::ChunkHeader => self.enter_chunk(&header)?,
            State::FormatChunk { .. } => {
                self.set_format(&header)?;
                State::ChunkHeader
            }
            State::Skipping { bytes } => match bytes - take(input, bytes).len() as u64 {
                0 => State::ChunkHeader,
                bytes => State::Skipping { bytes },
            },
            State::Audio { bytes, padding } => {
                let audio = take(input, bytes);
                self.decode(audio, out)?;
                match bytes - audio.len() as u64 {
                    0 => State::AfterAudio { padding },
                    bytes => State::Audio { bytes, padding },
                }
            }
            State::AfterAudio { padding } if is_chunk_header(&header[padding..]) => {
                self.enter_chunk(&header[padding..])?
            }
            // Some writers leave out the pad byte, and some append a bare ID3 tag.
            State::AfterAudio { .. }
                if is_chunk_header(&header) || header.starts_with(b"ID3") || header.starts_with(b"TAG") =>
            {
                State::Skipping { bytes: u64::MAX }
            }
            State::AfterAudio { .. } => {
                self.decode(&header, out)?;
                State::Audio { bytes: u64::MAX, padding: 0 }
            }
        })
    }

    fn enter_chunk(&mut self, header: &[u8]) -> Result<State, AudioError> {
        let bytes = u64::from(u32::from_le_bytes([header[4], header[5], header[6], header[7]]));
        let padded = bytes.next_multiple_of(2);
        Ok(match &header[..4] {
            // A client may send each piece of a stream as a WAV file of its own.
            b"RIFF" => State::Skipping { bytes: (RIFF_HEADER_BYTES - CHUNK_HEADER_BYTES) as u64 },
            b"fmt " if (16..=MAX_FORMAT_BYTES).contains(&bytes) => {
                State::FormatChunk { bytes: padded as usize }
            }
            b"fmt " => return Err(AudioError::damaged(format!("the WAV format chunk claims {bytes} bytes"))),
            b"data" => {
                self.reached_audio = true;
                State::Audio { bytes, padding: (padded - bytes) as usize }
            }
            _ => State::Skipping { bytes: padded },
        })
    }

    fn set_format(&mut self, chunk: &[u8]) -> Result<(), AudioError> {
        let (encoding, format) = parse_format(chunk)?;
        let frames = self.frames.get_or_insert_with(|| FrameDecoder::new(encoding, format));
        if (frames.encoding, frames.format) != (encoding, format) {
            return Err(AudioError::damaged("a second WAV header changes the format"));
        }
        Ok(())
    }

    fn decode(&mut self, bytes: &[u8], out: &mut Vec<f32>) -> Result<(), AudioError> {
        match &mut self.frames {
            Some(frames) => frames.push(bytes, out),
            None => Err(AudioError::damaged("the WAV header has no format chunk")),
        }
    }
}

fn take<'a>(input: &mut &'a [u8], limit: u64) -> &'a [u8] {
    let (taken, rest) = input.split_at(limit.min(input.len() as u64) as usize);
    *input = rest;
    taken
}

/// Whether eight bytes are a name and a modest size. As samples they would be
/// a loud pair followed by near silence, at exactly the stated end of the audio.
fn is_chunk_header(bytes: &[u8]) -> bool {
    let named = bytes[..4].iter().all(|byte| byte.is_ascii_alphanumeric() || b" _".contains(byte));
    bytes.starts_with(b"RIFF") || (named && bytes[7] == 0)
}

fn parse_format(chunk: &[u8]) -> Result<(Encoding, Format), AudioError> {
    const EXTENSIBLE: u16 = 0xfffe;
    let field = |at: usize| u16::from_le_bytes([chunk[at], chunk[at + 1]]);
    let tag = if field(0) == EXTENSIBLE && chunk.len() >= 26 { field(24) } else { field(0) };
    let bits = field(14);
    let encoding = match (tag, bits.div_ceil(8)) {
        (1, 1) => Encoding::U8,
        (1, 2) => Encoding::S16Le,
        (1, 3) => Encoding::S24Le,
        (1, 4) => Encoding::S32Le,
        (3, 4) => Encoding::F32Le,
        (3, 8) => Encoding::F64Le,
        (6, _) => Encoding::ALaw,
        (7, _) => Encoding::MuLaw,
        _ => return Err(AudioError::UnsupportedCodec(codec_name(tag, bits))),
    };
    let sample_rate = u32::from_le_bytes([chunk[4], chunk[5], chunk[6], chunk[7]]);
    Ok((encoding, Format::new(sample_rate, field(2).into())?))
}

fn codec_name(tag: u16, bits: u16) -> String {
    match tag {
        1 => format!("{bits}-bit integer PCM"),
        3 => format!("{bits}-bit floating-point PCM"),
        0x02 | 0x11 => ADPCM.into(),
        0x31 => "GSM 6.10".into(),
        0x45 | 0x64 => "G.726".into(),
        0x55 => "MP3 inside WAV".into(),
        0x65 | 0x28f => "G.722".into(),
        _ => format!("WAV format {tag:#06x}"),
    }
}
