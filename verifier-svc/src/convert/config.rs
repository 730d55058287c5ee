//! A call's config, and the faults that it or its audio can have.

use saidso_audio::{AudioError, Encoding, Format};
use saidso_proto::v1::{self, AudioEncoding};
use saidso_service::status;
use saidso_verification::SessionConfig;
use tonic::Status;

use super::{hypothesis_from_wire, hypothesis_to_wire};

/// How raw audio is laid out, or `None` for audio with a header.
pub(crate) fn raw_audio(config: &v1::VerificationConfig) -> Result<Option<(Encoding, Format)>, Status> {
    let encoding = match AudioEncoding::try_from(config.encoding) {
        Ok(AudioEncoding::Unspecified) => return Ok(None),
        Ok(AudioEncoding::Linear16) => Encoding::S16Le,
        Ok(AudioEncoding::Float32) => Encoding::F32Le,
        Ok(AudioEncoding::Mulaw) => Encoding::MuLaw,
        Ok(AudioEncoding::Alaw) => Encoding::ALaw,
        Err(_) => {
            return Err(status::invalid(
                "config.encoding",
                format!("there is no encoding {}", config.encoding),
            ));
        }
    };
    if config.sample_rate_hertz == 0 || config.audio_channel_count == 0 {
        return Err(status::invalid("config", "raw audio needs sample_rate_hertz and audio_channel_count"));
    }
    let format = Format::new(config.sample_rate_hertz, config.audio_channel_count);
    Ok(Some((encoding, format.map_err(|error| status::invalid("config", error.to_string()))?)))
}

/// A file that is read as raw samples would be noise, or speech at the wrong speed, and match nothing.
pub(crate) fn check_raw_start(audio: &[u8]) -> Result<(), Status> {
    if [b"RIFF", b"fLaC", b"OggS"].iter().any(|magic| audio.starts_with(*magic)) {
        let why = "the config says raw samples, but the audio has a file header: leave the encoding unset";
        return Err(status::invalid("config.encoding", why));
    }
    Ok(())
}

pub(crate) fn bad_audio(error: AudioError) -> Status {
    let advice = match error {
        AudioError::UnknownContainer | AudioError::NotWav => "; for raw samples, set the config's encoding",
        _ => "",
    };
    status::invalid("audio", format!("cannot read the audio: {error}{advice}"))
}

pub(crate) fn session_config(wire: v1::VerificationConfig, format: Format) -> Result<SessionConfig, Status> {
    for (field, stated, found) in [
        ("config.sample_rate_hertz", wire.sample_rate_hertz, format.sample_rate),
        ("config.audio_channel_count", wire.audio_channel_count, format.channels),
    ] {
        if stated != 0 && stated != found {
            return Err(status::invalid(field, format!("{field} is {stated}, but the audio has {found}")));
        }
    }
    let defaults = SessionConfig::new(format.sample_rate, format.channels);
    Ok(SessionConfig {
        channel: Some(wire.channel).filter(|&channel| channel != 0),
        language: if wire.language.is_empty() { defaults.language } else { wire.language },
        prior: wire.prior.unwrap_or(defaults.prior),
        threshold: wire.threshold.unwrap_or(defaults.threshold),
        include_heard: wire.include_heard,
        watch: wire.watched_terms.into_iter().map(hypothesis_from_wire).collect(),
        ..defaults
    })
}

/// Asks a server for all that a local session would give, on audio that is sent as floats.
pub(crate) fn config_to_wire(model: &str, config: SessionConfig) -> v1::VerificationConfig {
    v1::VerificationConfig {
        encoding: AudioEncoding::Linear16.into(),
        sample_rate_hertz: config.sample_rate,
        audio_channel_count: config.channels,
        channel: config.channel.unwrap_or(0),
        language: config.language,
        model: model.into(),
        prior: Some(config.prior),
        threshold: Some(config.threshold),
        include_heard: config.include_heard,
        watched_terms: config.watch.into_iter().map(hypothesis_to_wire).collect(),
        include_rejected_hits: true,
    }
}
