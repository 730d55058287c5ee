//! Every container but plain WAV, through Symphonia.

use std::io::{ErrorKind, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_AC3, CODEC_ID_EAC3, CODEC_ID_OPUS};
use symphonia::core::codecs::audio::{AudioCodecId, AudioDecoder};
use symphonia::core::errors::Error;
use symphonia::core::formats::well_known::{
    FORMAT_ID_ADTS, FORMAT_ID_FLAC, FORMAT_ID_MKV, FORMAT_ID_MP3, FORMAT_ID_OGG, FORMAT_ID_WAVE,
};
use symphonia::core::formats::{FormatId, FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, SeekBuffered};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::edit_list::Edit;
use super::opus::Opus;
use crate::pcm::check_samples;
use crate::{AudioError, Format};

/// A longer jump in the timestamps is a lost page or frame, not rounding or codec delay.
const LONGEST_JUMP_SECONDS: f64 = 0.05;

pub(super) struct Compressed {
    /// `None` once the file has ended.
    demuxer: Option<Box<dyn FormatReader>>,
    container: FormatId,
    track: Track,
    /// Taken from the first decoded packet, since containers misstate it.
    format: Option<Format>,
    seconds_demuxed: f64,
}

struct Track {
    id: u32,
    codec: Codec,
    tick_seconds: f64,
    priming_seconds: f64,
    samples_skipped: usize,
    next_timestamp: Option<Timestamp>,
}

enum Codec {
    Opus(Opus),
    Symphonia(Box<dyn AudioDecoder>),
}

impl Compressed {
    pub fn open(stream: MediaSourceStream<'static>, edits: &[Edit]) -> Result<Self, AudioError> {
        surviving_panics(|| {
            let probe = symphonia::default::get_probe();
            let demuxer = probe
                .probe(&Default::default(), stream, Default::default(), Default::default())
                .map_err(|error| match error {
                    Error::Unsupported(cause) if cause.contains("probe") => AudioError::UnknownContainer,
                    other => explain(other, 0.0),
                })?;
            let track = Track::choose(demuxer.as_ref(), edits)?;
            let container = demuxer.format_info().format;
            Ok(Self { demuxer: Some(demuxer), container, track, format: None, seconds_demuxed: 0.0 })
        })
    }

    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// Decodes packets into the empty `block` until one yields samples or the file ends.
    pub fn fill(&mut self, block: &mut Vec<f32>) -> Result<(), AudioError> {
        surviving_panics(|| {
            while block.is_empty()
                && let Some(packet) = self.next_packet()?
            {
                self.decode(&packet, block)?;
            }
            check_samples(block)
        })
    }

    /// Returns the length of the audio, in seconds.
    pub fn skip_to_end(&mut self) -> Result<f64, AudioError> {
        surviving_panics(|| {
            while self.next_packet()?.is_some() {}
            Ok(self.seconds_demuxed - self.track.priming_seconds)
        })
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, AudioError> {
        while let Some(demuxer) = &mut self.demuxer {
            match demuxer.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track.id => return self.admit(packet).map(Some),
                Ok(Some(_)) => {}
                Ok(None) => self.demuxer = None,
                // Ogg files can be chained end to end.
                Err(Error::ResetRequired) => self.track = Track::choose(demuxer.as_ref(), &[])?,
                Err(error) if is_end_of_file(&error) && self.may_end_here() => self.demuxer = None,
                Err(error) => return Err(explain(error, self.seconds_demuxed)),
            }
        }
        Ok(None)
    }

    fn admit(&mut self, mut packet: Packet) -> Result<Packet, AudioError> {
        // The demuxer trims all that follows an MP3's stated length, which is a guess
        // where there is no header, and covers only the first part of joined files.
        if self.container == FORMAT_ID_MP3 {
            packet.trim_end = Duration::ZERO;
        }
        // These demuxers pass over what fails its checksum, which would shift every later time.
        let skips_damage = [FORMAT_ID_OGG, FORMAT_ID_FLAC].contains(&self.container);
        let jump = self.track.jump_before(&packet);
        if jump > LONGEST_JUMP_SECONDS && skips_damage {
            return Err(damaged_at(self.seconds_demuxed, "part of it is missing or fails its checksum"));
        }
        // WebM's packets may state no duration, and then the jumps add up to it.
        let ticks = packet.block_dur().saturating_sub(packet.trim_end);
        self.seconds_demuxed += jump + ticks.get() as f64 * self.track.tick_seconds;
        Ok(packet)
    }

    fn decode(&mut self, packet: &Packet, block: &mut Vec<f32>) -> Result<(), AudioError> {
        let position = self.seconds_demuxed;
        let format = match &mut self.track.codec {
            Codec::Opus(opus) => opus.decode(packet, block).map_err(|error| damaged_at(position, error))?,
            Codec::Symphonia(decoder) => {
                let audio = decoder.decode(packet).map_err(|error| explain(error, position))?;
                audio.copy_to_vec_interleaved(block);
                Format::new(audio.spec().rate(), audio.num_planes() as u32)?
            }
        };
        if *self.format.get_or_insert(format) != format {
            return Err(damaged_at(position, "its sample rate or channel count changes"));
        }
        self.track.drop_priming(format, block);
        Ok(())
    }

    /// Live recorders write WebM, AAC and WAV with no stated length, and Ogg with no mark on the last page.
    fn may_end_here(&mut self) -> bool {
        match self.container {
            FORMAT_ID_MKV | FORMAT_ID_ADTS | FORMAT_ID_WAVE => true,
            FORMAT_ID_OGG => {
                self.demuxer.take().is_some_and(|demuxer| ends_with_whole_page(demuxer.into_inner()))
            }
            _ => false,
        }
    }
}

impl Track {
    fn choose(demuxer: &dyn FormatReader, edits: &[Edit]) -> Result<Self, AudioError> {
        let track = demuxer.default_track(TrackType::Audio).ok_or(AudioError::Empty)?;
        let parameters =
            track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or(AudioError::Empty)?;
        let (codec, codec_delay) = if parameters.codec == CODEC_ID_OPUS {
            let opus = Opus::new(parameters.extra_data.as_deref().unwrap_or_default())?;
            let delay = opus.pre_skip_seconds;
            (Codec::Opus(opus), delay)
        } else {
            let decoder =
                symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default());
            let unsupported = |_| AudioError::UnsupportedCodec(unsupported_codec_name(parameters.codec));
            (Codec::Symphonia(decoder.map_err(unsupported)?), 0.0)
        };
        let tick_seconds =
            track.time_base.map_or(0.0, |base| f64::from(base.numer.get()) / f64::from(base.denom.get()));
        let edit = edits.iter().find(|edit| edit.track == track.id);
        let priming_seconds = edit.map_or(codec_delay, |edit| edit.skipped_ticks as f64 * tick_seconds);
        Ok(Self {
            id: track.id,
            codec,
            tick_seconds,
            priming_seconds,
            samples_skipped: 0,
            next_timestamp: None,
        })
    }

    /// The seconds between the end of the last packet and the start of this one.
    fn jump_before(&mut self, packet: &Packet) -> f64 {
        let expected = self.next_timestamp.replace(packet.pts.saturating_add(packet.block_dur()));
        expected
            .map_or(0.0, |expected| packet.pts.saturating_delta(expected).get() as f64 * self.tick_seconds)
    }

    fn drop_priming(&mut self, format: Format, block: &mut Vec<f32>) {
        let frames = (self.priming_seconds * f64::from(format.sample_rate)).round() as usize;
        let count = (frames.saturating_mul(format.channels as usize) - self.samples_skipped).min(block.len());
        block.drain(..count);
        self.samples_skipped += count;
    }
}

/// Symphonia has names only for the codecs that it decodes.
fn unsupported_codec_name(codec: AudioCodecId) -> String {
    match codec {
        CODEC_ID_AAC => "AAC other than mono or stereo AAC-LC".into(),
        CODEC_ID_AC3 | CODEC_ID_EAC3 => "Dolby Digital".into(),
        other => other.to_string(),
    }
}

fn ends_with_whole_page(mut ogg: MediaSourceStream<'_>) -> bool {
    const SEGMENT_COUNT_AT: usize = 26;
    let page_length = |page: &[u8]| {
        let (&count, rest) = page.strip_prefix(b"OggS").and(page.get(SEGMENT_COUNT_AT..))?.split_first()?;
        let segments = rest.get(..count.into())?;
        Some(SEGMENT_COUNT_AT + 1 + segments.iter().map(|&length| 1 + usize::from(length)).sum::<usize>())
    };
    ogg.seek_buffered_rel(-(ogg.read_buffer_len() as isize));
    let mut tail = Vec::new();
    ogg.read_to_end(&mut tail).is_ok()
        && (0..tail.len()).any(|at| page_length(&tail[at..]) == Some(tail.len() - at))
}

fn is_end_of_file(error: &Error) -> bool {
    matches!(error, Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof)
}

fn explain(error: Error, position: f64) -> AudioError {
    match error {
        _ if is_end_of_file(&error) => damaged_at(position, "it is cut short"),
        Error::IoError(error) if error.raw_os_error().is_some() => AudioError::Io(error),
        other => damaged_at(position, other),
    }
}

fn damaged_at(position: f64, cause: impl std::fmt::Display) -> AudioError {
    AudioError::damaged(format!("{cause}, at {position:.2} s"))
}

/// The codecs index by values from the file, and one bad file must not end a run over thousands.
fn surviving_panics<T>(decode: impl FnOnce() -> Result<T, AudioError>) -> Result<T, AudioError> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(AudioError::damaged("its decoder failed")))
}
