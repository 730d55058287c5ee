//! A recording's audio on its way to the verifier.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use indicatif::{FormattedDuration, ProgressBar};
use saidso_audio::{AudioError, Decoder, Encoding, Format};
use saidso_types::Span;

/// Packets are gathered into blocks of at least this length, which live audio must wait for.
const BLOCK_SECONDS: f64 = 0.25;
/// A shorter recording is over before anyone could read how far it has got.
const LONG_SECONDS: f64 = 60.0;

#[derive(clap::Args)]
#[command(next_help_heading = "Audio without a header")]
pub struct RawAudioArgs {
    /// How the samples are stored
    #[arg(long, requires = "sample_rate")]
    encoding: Option<RawEncoding>,

    /// Samples a second on each channel
    #[arg(long, value_name = "HZ", requires = "encoding")]
    sample_rate: Option<u32>,

    /// How many channels are interleaved
    #[arg(long, value_name = "N", default_value_t = 1, requires = "encoding")]
    channel_count: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RawEncoding {
    S16le,
    F32le,
    Mulaw,
    Alaw,
}

impl RawAudioArgs {
    /// `-` is standard input.
    pub(super) fn open(&self, path: &Path) -> Result<Decoder, AudioError> {
        let is_stdin = path == Path::new("-");
        let Some((encoding, sample_rate)) = self.encoding.zip(self.sample_rate) else {
            return if is_stdin { Decoder::from_reader(io::stdin()) } else { Decoder::open(path) };
        };
        let encoding = match encoding {
            RawEncoding::S16le => Encoding::S16Le,
            RawEncoding::F32le => Encoding::F32Le,
            RawEncoding::Mulaw => Encoding::MuLaw,
            RawEncoding::Alaw => Encoding::ALaw,
        };
        let format = Format::new(sample_rate, self.channel_count)?;
        if is_stdin {
            Decoder::raw(io::stdin(), encoding, format)
        } else {
            Decoder::raw(File::open(path)?, encoding, format)
        }
    }
}

/// Interleaved blocks, until the end of the file, the last time that is needed, or a fault.
pub(super) struct Feed<'a> {
    decoder: Decoder,
    last_needed: f64,
    /// Sorted. If there are any, the audio outside them is silenced.
    regions: Vec<Span>,
    next_region: usize,
    progress: &'a ProgressBar,
    samples_read: u64,
    fault: Option<AudioError>,
}

impl<'a> Feed<'a> {
    pub fn new(
        decoder: Decoder,
        last_needed: f64,
        mut regions: Vec<Span>,
        progress: &'a ProgressBar,
    ) -> Self {
        regions.sort_by(|a, b| a.start.total_cmp(&b.start));
        Self { decoder, last_needed, regions, next_region: 0, progress, samples_read: 0, fault: None }
    }

    /// What stopped the decoding, and after how many seconds.
    pub fn into_fault(self) -> Option<(AudioError, f64)> {
        let seconds = self.decoder.format().seconds(self.samples_read);
        self.fault.map(|error| (error, seconds))
    }

    fn silence_outside_regions(&mut self, block: &mut [f32]) {
        let format = self.decoder.format();
        let channels = format.channels as usize;
        for (frame, sample) in block.chunks_mut(channels).zip((self.samples_read..).step_by(channels)) {
            let time = format.seconds(sample);
            while self.regions.get(self.next_region).is_some_and(|region| region.end <= time) {
                self.next_region += 1;
            }
            if self.regions.get(self.next_region).is_none_or(|region| time < region.start) {
                frame.fill(0.0);
            }
        }
    }
}

impl Iterator for Feed<'_> {
    type Item = Vec<f32>;

    fn next(&mut self) -> Option<Vec<f32>> {
        let format = self.decoder.format();
        let now = format.seconds(self.samples_read);
        let mut block = Vec::new();
        while self.fault.is_none()
            && now <= self.last_needed
            && format.seconds(block.len() as u64) < BLOCK_SECONDS
        {
            match self.decoder.next_block() {
                Ok(Some(samples)) => block.extend_from_slice(samples),
                Ok(None) => break,
                Err(error) => self.fault = Some(error),
            }
        }
        if !self.regions.is_empty() {
            self.silence_outside_regions(&mut block);
        }
        if now > LONG_SECONDS {
            self.progress.set_message(format!("(at {})", FormattedDuration(Duration::from_secs_f64(now))));
        }
        self.samples_read += block.len() as u64;
        (!block.is_empty()).then_some(block)
    }
}
