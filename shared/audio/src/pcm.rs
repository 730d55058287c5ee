//! Uncompressed samples: their layout, and their bytes as floats.

use std::ops::RangeInclusive;

use crate::AudioError;

/// Filters and careless mixing overshoot ±1, but never by 24 dB. Anything
/// larger is integers stored as floats, or bytes of another encoding.
const LARGEST_SAMPLE: f32 = 16.0;
const FULL_SCALE_16_BITS: f32 = 32_768.0;

/// The rate and channel count of interleaved audio.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub sample_rate: u32,
    pub channels: u32,
}

impl Format {
    pub const SAMPLE_RATES: RangeInclusive<u32> = 8_000..=192_000;
    pub const MAX_CHANNELS: u32 = 8;

    pub fn new(sample_rate: u32, channels: u32) -> Result<Self, AudioError> {
        if !Self::SAMPLE_RATES.contains(&sample_rate) {
            return Err(AudioError::SampleRate(sample_rate));
        }
        if !(1..=Self::MAX_CHANNELS).contains(&channels) {
            return Err(AudioError::ChannelCount(channels));
        }
        Ok(Self { sample_rate, channels })
    }

    /// How long this many interleaved samples last.
    pub fn seconds(self, samples: u64) -> f64 {
        (samples / u64::from(self.channels)) as f64 / f64::from(self.sample_rate)
    }
}

/// How one sample is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    U8,
    S16Le,
    S24Le,
    S32Le,
    F32Le,
    F64Le,
    MuLaw,
    ALaw,
}

impl Encoding {
    /// Bytes a sample.
    pub fn width(self) -> usize {
        match self {
            Self::U8 | Self::MuLaw | Self::ALaw => 1,
            Self::S16Le => 2,
            Self::S24Le => 3,
            Self::S32Le | Self::F32Le => 4,
            Self::F64Le => 8,
        }
    }

    fn decode(self, bytes: &[u8], out: &mut Vec<f32>) -> Result<(), AudioError> {
        fn each<const N: usize>(bytes: &[u8], out: &mut Vec<f32>, sample: impl Fn([u8; N]) -> f32) {
            out.extend(bytes.as_chunks().0.iter().map(|&bytes| sample(bytes)));
        }
        let from_32_bits = |value: i32| value as f32 / 2_147_483_648.0;

        let before = out.len();
        match self {
            Self::U8 => each(bytes, out, |[byte]| f32::from(byte) / 128.0 - 1.0),
            Self::S16Le => each(bytes, out, |bytes| from_16_bits(i16::from_le_bytes(bytes))),
            Self::S24Le => each(bytes, out, |[a, b, c]| from_32_bits(i32::from_le_bytes([0, a, b, c]))),
            Self::S32Le => each(bytes, out, |bytes| from_32_bits(i32::from_le_bytes(bytes))),
            Self::F32Le => each(bytes, out, f32::from_le_bytes),
            Self::F64Le => each(bytes, out, |bytes| f64::from_le_bytes(bytes) as f32),
            Self::MuLaw => each(bytes, out, |[byte]| from_16_bits(expand_mu_law(byte))),
            Self::ALaw => each(bytes, out, |[byte]| from_16_bits(expand_a_law(byte))),
        }
        check_samples(&out[before..]).inspect_err(|_| out.truncate(before))
    }
}

/// Rounds and clips a sample as a stream's history does, so audio that is sent this way scores the same.
pub fn to_16_bits(sample: f32) -> i16 {
    // The cast saturates.
    (sample * FULL_SCALE_16_BITS + 0.5_f32.copysign(sample)) as i16
}

pub(crate) fn from_16_bits(sample: i16) -> f32 {
    f32::from(sample) / FULL_SCALE_16_BITS
}

/// Refuses samples that would turn every score after them into NaN or nonsense.
pub(crate) fn check_samples(samples: &[f32]) -> Result<(), AudioError> {
    let is_usable = |sample: &f32| sample.abs() <= LARGEST_SAMPLE;
    // A loop that cannot stop early is vectorised.
    if samples.iter().fold(true, |all, sample| all & is_usable(sample)) {
        return Ok(());
    }
    samples.iter().find(|sample| !is_usable(sample)).map_or(Ok(()), |&bad| Err(AudioError::BadSample(bad)))
}

/// ITU-T G.711: a sign, three bits of exponent and four of mantissa, all inverted.
fn expand_mu_law(byte: u8) -> i16 {
    const BIAS: i16 = 0x84;
    let code = !byte;
    let magnitude = (((i16::from(code & 0x0f) << 3) + BIAS) << ((code >> 4) & 7)) - BIAS;
    if code & 0x80 == 0 { magnitude } else { -magnitude }
}

/// ITU-T G.711: the same fields, with the even bits inverted and no bias.
fn expand_a_law(byte: u8) -> i16 {
    let code = byte ^ 0x55;
    let mantissa = (i16::from(code & 0x0f) << 4) + 8;
    let magnitude = match (code >> 4) & 7 {
        0 => mantissa,
        exponent => (mantissa + 0x100) << (exponent - 1),
    };
    if code & 0x80 == 0 { -magnitude } else { magnitude }
}

/// Turns bytes, cut anywhere, into whole frames.
#[derive(Debug)]
pub(crate) struct FrameDecoder {
    pub encoding: Encoding,
    pub format: Format,
    partial_frame: Vec<u8>,
}

impl FrameDecoder {
    pub fn new(encoding: Encoding, format: Format) -> Self {
        Self { encoding, format, partial_frame: Vec::new() }
    }

    pub fn push(&mut self, mut bytes: &[u8], out: &mut Vec<f32>) -> Result<(), AudioError> {
        let frame = self.encoding.width() * self.format.channels as usize;
        if !self.partial_frame.is_empty() {
            if !top_up(&mut self.partial_frame, frame, &mut bytes) {
                return Ok(());
            }
            self.encoding.decode(&std::mem::take(&mut self.partial_frame), out)?;
        }
        let (whole, spare) = bytes.split_at(bytes.len() - bytes.len() % frame);
        self.partial_frame.extend_from_slice(spare);
        self.encoding.decode(whole, out)
    }
}

/// Moves bytes from the front of `source` until `buffer` holds `length`, and says whether it does.
pub(crate) fn top_up(buffer: &mut Vec<u8>, length: usize, source: &mut &[u8]) -> bool {
    let (taken, rest) = source.split_at(length.saturating_sub(buffer.len()).min(source.len()));
    buffer.extend_from_slice(taken);
    *source = rest;
    buffer.len() >= length
}
