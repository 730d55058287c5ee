//! Opus packets, decoded straight to the models' rate.

use opus_pure::OpusMSDecoder;
use symphonia::core::packet::Packet;

use crate::{AudioError, Format, SAMPLE_RATE};

/// Opus counts time at this rate, whatever it is decoded to.
const CLOCK_RATE: u32 = 48_000;
const NARROWBAND_RATE: u32 = 8_000;
const LONGEST_PACKET_MS: usize = 120;

pub(super) struct Opus {
    decoder: OpusMSDecoder,
    format: Format,
    /// The encoder's delay, which is not part of the recording.
    pub pre_skip_seconds: f64,
}

impl Opus {
    /// `head` is the identification header of RFC 7845, section 5.1.
    pub fn new(head: &[u8]) -> Result<Self, AudioError> {
        let Some(&[version, channels, s0, s1, r0, r1, r2, r3, g0, g1, mapping_family]) = head.get(8..19)
        else {
            return Err(AudioError::damaged("the Opus header is cut short"));
        };
        // MP4 stores the same header big-endian, as version 0.
        let (pre_skip, recorded_rate, gain) = if version == 0 {
            (u16::from_be_bytes([s0, s1]), u32::from_be_bytes([r0, r1, r2, r3]), i16::from_be_bytes([g0, g1]))
        } else {
            (u16::from_le_bytes([s0, s1]), u32::from_le_bytes([r0, r1, r2, r3]), i16::from_le_bytes([g0, g1]))
        };
        // Telephone audio keeps its rate, which is how scorers recognise it.
        let rate = if recorded_rate == NARROWBAND_RATE { NARROWBAND_RATE } else { SAMPLE_RATE };
        let format = Format::new(rate, channels.into())?;
        let mut decoder = OpusMSDecoder::new(rate as i32, channels.into(), mapping_family).map_err(|_| {
            AudioError::UnsupportedCodec(format!("Opus with channel mapping {mapping_family}"))
        })?;
        for stream in decoder.streams_mut() {
            stream.gain_q8 = gain.into();
        }
        Ok(Self { decoder, format, pre_skip_seconds: f64::from(pre_skip) / f64::from(CLOCK_RATE) })
    }

    pub fn decode(&mut self, packet: &Packet, out: &mut Vec<f32>) -> Result<Format, opus_pure::Error> {
        let (rate, channels) = (self.format.sample_rate, self.format.channels as usize);
        let capacity = rate as usize * LONGEST_PACKET_MS / 1000;
        out.resize(capacity * channels, 0.0);
        let frames = self.decoder.decode(&packet.data, capacity, out)?;
        let padding = packet.trim_end.get() / u64::from(CLOCK_RATE / rate);
        out.truncate(frames.saturating_sub(padding as usize) * channels);
        Ok(self.format)
    }
}
