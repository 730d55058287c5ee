use crate::pcm::FrameDecoder;
use crate::wav::WavDecoder;
use crate::{AudioError, Encoding, Format};

/// Decodes uncompressed audio that arrives in pieces of any size.
///
/// The samples do not depend on where the pieces were cut.
#[derive(Debug)]
pub struct StreamDecoder(Framing);

#[derive(Debug)]
enum Framing {
    Raw(FrameDecoder),
    Wav(WavDecoder),
}

impl StreamDecoder {
    /// For bare samples.
    pub fn raw(encoding: Encoding, format: Format) -> Self {
        Self(Framing::Raw(FrameDecoder::new(encoding, format)))
    }

    /// For samples behind a WAV header.
    pub fn wav() -> Self {
        Self(Framing::Wav(WavDecoder::new()))
    }

    /// `None` until a WAV header has said.
    pub fn format(&self) -> Option<Format> {
        match &self.0 {
            Framing::Raw(frames) => Some(frames.format),
            Framing::Wav(wav) => wav.format(),
        }
    }

    /// Appends whole interleaved frames to `out`, and keeps spare bytes for the next call.
    pub fn push(&mut self, bytes: &[u8], out: &mut Vec<f32>) -> Result<(), AudioError> {
        match &mut self.0 {
            Framing::Raw(frames) => frames.push(bytes, out),
            Framing::Wav(wav) => wav.push(bytes, out),
        }
    }

    /// Checks that the stream did not stop inside its header. A last partial frame is dropped.
    pub fn finish(&self) -> Result<(), AudioError> {
        match &self.0 {
            Framing::Raw(_) => Ok(()),
            Framing::Wav(wav) => wav.finish(),
        }
    }
}
