//! Training and test audio, made by varying the synthetic clips.

use std::fs;
use std::path::{Path, PathBuf};

use saidso_audio::{SAMPLE_RATE, read_clip, resample};

use crate::clip;

pub const KEYWORDS: [&str; 5] = ["one", "two", "five", "six", "nine"];
pub const OTHER_WORDS: [&str; 3] = ["three", "eight", "computer"];
/// The takes of each word that training sees. Later ones are new to a pack.
pub const TAKES: u32 = 6;

/// A word at another speed and level, in other noise, with about 0.1 s of quiet on each side.
pub fn take(word: &str, number: u32) -> Vec<f32> {
    let rate = [16_000, 15_000, 17_000, 15_500, 16_500, 14_500, 16_250, 15_250][number as usize % 8];
    let samples = resample(&read_clip(clip(word), None).expect("a test clip").samples, rate);
    let mut state = number + 1;
    let mut noise = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as f32 / u32::MAX as f32 - 0.5
    };
    let (gain, hiss) = (0.9 / (1 + number % 4) as f32, 0.001 * (1 + number % 3) as f32);
    samples[4800..samples.len() - 4800].iter().map(|sample| gain * (sample + hiss * noise())).collect()
}

/// Writes 16 kHz samples as a WAV file at `rate`.
pub fn write_wav(path: &Path, samples: &[f32], rate: u32) -> PathBuf {
    let samples = resample(samples, SAMPLE_RATE * SAMPLE_RATE / rate);
    let data: Vec<u8> = samples.iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect();
    let size = data.len() as u32;
    let format = [16, 0x0001_0001, rate, 2 * rate, 0x0010_0002].map(u32::to_le_bytes).concat();
    let parts: [&[u8]; 7] =
        [b"RIFF", &(36 + size).to_le_bytes(), b"WAVEfmt ", &format, b"data", &size.to_le_bytes(), &data];
    fs::create_dir_all(path.parent().expect("a folder")).expect("a new folder");
    fs::write(path, parts.concat()).expect("a new file");
    path.into()
}

/// Makes `root/clips/WORD/NUMBER.wav` for each word.
pub fn write_folders(root: &Path, words: &[&str]) -> PathBuf {
    for word in words {
        for number in 0..TAKES {
            write_wav(&root.join(format!("clips/{word}/{number}.wav")), &take(word, number), SAMPLE_RATE);
        }
    }
    root.join("clips")
}

/// Every keyword against new takes of the keywords, and of a word that training never heard.
pub fn write_trials(root: &Path, rate: u32) -> PathBuf {
    let mut table = String::from("audio\tterm\tlabel\n");
    for word in KEYWORDS.into_iter().chain(["zero"]) {
        for number in TAKES..TAKES + 2 {
            let name = format!("{word}-{number}-{rate}.wav");
            write_wav(&root.join(&name), &take(word, number), rate);
            table.extend(KEYWORDS.map(|term| format!("{name}\t{term}\t{}\n", u8::from(term == word))));
        }
    }
    let path = root.join(format!("trials-{rate}.tsv"));
    fs::write(&path, table).expect("a new file");
    path
}
