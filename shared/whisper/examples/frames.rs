//! `frames MODEL_FOLDER`: the encoder as a filter, so that training scripts see
//! exactly the features that inference will.
//!
//! Each request is a `u32` count and that many `f32` samples at 16 kHz. The reply is a
//! `u32` count and that many `f32`s: for each frame, its earlier and its final vector.

use std::error::Error;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use saidso_whisper::Whisper;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a model folder")?);
    let model = Whisper::load(&folder)?;
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut count = [0; 4];
    while input.read_exact(&mut count).is_ok() {
        let mut samples = vec![0.0_f32; u32::from_ne_bytes(count) as usize];
        input.read_exact(bytemuck::cast_slice_mut(&mut samples))?;
        let features = model.encode(&samples).features();
        output.write_all(&u32::try_from(features.values().len())?.to_ne_bytes())?;
        output.write_all(bytemuck::cast_slice(features.values()))?;
        output.flush()?;
    }
    Ok(())
}
