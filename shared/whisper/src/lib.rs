//! Int8 Whisper inference on short windows of audio.
