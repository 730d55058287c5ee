//! Audio files, block by block.

mod compressed;
mod edit_list;
mod opus;

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

use self::compressed::Compressed;
use crate::{AudioError, Encoding, Format, StreamDecoder, wav};

/// Enough to hold a WAV format chunk, and little enough not to hold up a live pipe.
const HEAD_BYTES: u64 = 4096;
/// Where a short first packet starts in an Ogg file.
const OGG_FIRST_PACKET: usize = 28;
/// How the containers begin, except WAV, MP4, and MP3 and AAC with no tag.
const SIGNATURES: [&[u8]; 5] = [b"fLaC", b"OggS", b"FORM", b"ID3", b"\x1a\x45\xdf\xa3"];
const READ_BYTES: usize = 32 * 1024;

/// Decodes a file of any length in constant memory. The content, not the name, decides the format.
pub struct Decoder {
    source: Source,
    format: Format,
    block: Vec<f32>,
    /// `block` was filled while finding the format, and has not been handed out.
    block_is_new: bool,
    samples_read: u64,
}

enum Source {
    Uncompressed(Box<dyn Read + Send>, StreamDecoder),
    Compressed(Box<Compressed>),
}

impl Decoder {
    /// Opens a file or a named pipe.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, AudioError> {
        Self::detect(Box::new(File::open(path)?))
    }

    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, AudioError> {
        Self::detect(Box::new(Cursor::new(bytes)))
    }

    /// Reads a source that cannot seek, such as standard input.
    pub fn from_reader(reader: impl Read + Send + Sync + 'static) -> Result<Self, AudioError> {
        Self::detect(Box::new(ReadOnlySource::new(reader)))
    }

    /// Reads samples that have no header.
    pub fn raw(
        reader: impl Read + Send + 'static,
        encoding: Encoding,
        format: Format,
    ) -> Result<Self, AudioError> {
        Self::start(Source::Uncompressed(Box::new(reader), StreamDecoder::raw(encoding, format)))
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// The next whole interleaved frames, or `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<&[f32]>, AudioError> {
        if !std::mem::take(&mut self.block_is_new) {
            self.source.fill(&mut self.block)?;
        }
        self.samples_read += self.block.len() as u64;
        Ok((!self.block.is_empty()).then_some(&self.block))
    }

    /// The length of the audio from its start, to within a packet. Stated lengths can be wrong,
    /// so this reads to the end, but it runs no codec. Damage may go unnoticed.
    pub fn into_seconds(mut self) -> Result<f64, AudioError> {
        if let Source::Compressed(compressed) = &mut self.source {
            return compressed.skip_to_end();
        }
        while self.next_block()?.is_some() {}
        Ok(self.format.seconds(self.samples_read))
    }

    fn detect(mut source: Box<dyn MediaSource>) -> Result<Self, AudioError> {
        let mut head = Vec::new();
        source.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        if head.is_empty() {
            return Err(AudioError::Empty);
        }
        if source.is_seekable() {
            source.rewind()?;
        } else {
            source = Box::new(ReadOnlySource::new(Cursor::new(head.clone()).chain(source)));
        }

        let (is_wav, is_mp4) = (wav::is_wav(&head), head.get(4..8) == Some(b"ftyp"));
        if is_wav && !is_adpcm(&head) {
            return Self::start(Source::Uncompressed(source, StreamDecoder::wav()));
        }
        check_ogg_codec(&head)?;
        let mut edits = Vec::new();
        if is_mp4 {
            source = seekable(source)?;
            edits = edit_list::read(&mut source)?;
            source.rewind()?;
        }
        let is_signed = is_wav || is_mp4 || SIGNATURES.iter().any(|signature| head.starts_with(signature));
        let stream = MediaSourceStream::new(source, Default::default());
        match Compressed::open(stream, &edits)
            .and_then(|file| Self::start(Source::Compressed(Box::new(file))))
        {
            // The probe finds what looks like an MPEG frame in almost any bytes.
            Err(AudioError::Damaged(_) | AudioError::UnsupportedCodec(_) | AudioError::Empty)
                if !is_signed =>
            {
                Err(AudioError::UnknownContainer)
            }
            outcome => outcome,
        }
    }

    fn start(mut source: Source) -> Result<Self, AudioError> {
        let mut block = Vec::new();
        source.fill(&mut block)?;
        let format = match &source {
            Source::Uncompressed(_, decoder) => decoder.format(),
            Source::Compressed(compressed) => compressed.format(),
        };
        let format = format.filter(|_| !block.is_empty()).ok_or(AudioError::Empty)?;
        Ok(Self { source, format, block, block_is_new: true, samples_read: 0 })
    }
}

impl Source {
    /// Replaces `block` with the next samples; it is left empty only at the end.
    fn fill(&mut self, block: &mut Vec<f32>) -> Result<(), AudioError> {
        block.clear();
        match self {
            Self::Compressed(compressed) => compressed.fill(block),
            Self::Uncompressed(reader, decoder) => {
                let mut bytes = [0; READ_BYTES];
                while block.is_empty() {
                    match reader.read(&mut bytes)? {
                        0 => return decoder.finish(),
                        count => decoder.push(&bytes[..count], block)?,
                    }
                }
                Ok(())
            }
        }
    }
}

/// The demuxer passes over a stream that it does not know, and then reports that the file is cut short.
fn check_ogg_codec(head: &[u8]) -> Result<(), AudioError> {
    match head.get(OGG_FIRST_PACKET..).filter(|_| head.starts_with(b"OggS")) {
        Some(packet) if packet.starts_with(b"OpusHead") => opus::Opus::new(packet).map(drop),
        Some(packet) if packet.starts_with(b"Speex") => Err(AudioError::UnsupportedCodec("Speex".into())),
        _ => Ok(()),
    }
}

fn is_adpcm(head: &[u8]) -> bool {
    let outcome = StreamDecoder::wav().push(head, &mut Vec::new());
    matches!(outcome, Err(AudioError::UnsupportedCodec(codec)) if codec == wav::ADPCM)
}

/// An MP4's index usually follows its audio, so a piped one goes through a temporary file.
fn seekable(mut source: Box<dyn MediaSource>) -> io::Result<Box<dyn MediaSource>> {
    if source.is_seekable() {
        return Ok(source);
    }
    let mut file = tempfile::tempfile()?;
    io::copy(&mut source, &mut file)?;
    Ok(Box::new(file))
}
