//! A scratch folder to run the binary in, and audio to put there.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const RATE: u32 = 16_000;

pub struct Workshop(TempDir);

pub struct Outcome {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Workshop {
    /// Starts with the sample call and its keyword list.
    pub fn new() -> Self {
        let workshop = Self(tempfile::tempdir().unwrap());
        for name in ["call.opus", "call.ctm", "terms.txt"] {
            workshop.copy(&format!("cli/sample/{name}"), name);
        }
        workshop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn copy(&self, from_repository: &str, name: &str) {
        self.write(name, std::fs::read(repository(from_repository)).unwrap());
    }

    /// Arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_saidso"));
        command.args(arguments.split(' ')).current_dir(&self.0).env_remove("SAIDSO_MODEL");
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    pub fn rows(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("{arguments} --format json")).rows()
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { succeeded: output.status.success(), stdout, stderr }
    }
}

impl Outcome {
    pub fn rows(&self) -> Vec<Value> {
        assert!(self.succeeded, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// The named cells of each row, with spaces between them.
pub fn cells(rows: &[Value], columns: &[&str]) -> Vec<String> {
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), String::from);
    rows.iter().map(|row| columns.iter().map(|name| text(&row[name])).collect::<Vec<_>>().join(" ")).collect()
}

#[track_caller]
pub fn assert_near(cell: &Value, seconds: f64, tolerance: f64) {
    assert!(
        cell.as_f64().is_some_and(|time| (time - seconds).abs() <= tolerance),
        "{cell} is not near {seconds}"
    );
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// One of the synthetic clips, at [`RATE`].
pub fn clip(name: &str) -> Vec<f32> {
    saidso_audio::read_clip(repository(&format!("tests/audio/{name}.flac")), None).unwrap().samples
}

/// Linear interpolation, which shares nothing with the product's resampler.
pub fn at_rate(samples: &[f32], rate: u32) -> Vec<f32> {
    let step = f64::from(RATE) / f64::from(rate);
    let places = (0..((samples.len() - 1) as f64 / step) as usize).map(|index| index as f64 * step);
    let between = |at: f64| {
        samples[at as usize] + at.fract() as f32 * (samples[at as usize + 1] - samples[at as usize])
    };
    places.map(between).collect()
}

pub fn s16le(samples: &[f32]) -> Vec<u8> {
    samples.iter().flat_map(|sample| ((sample * 32_768.0) as i16).to_le_bytes()).collect()
}

/// The fields of a WAV file's format chunk.
#[derive(Clone, Copy)]
pub struct Wav {
    pub tag: u16,
    pub bits: u16,
    pub rate: u32,
    pub channels: u16,
    pub extensible: bool,
}

impl Wav {
    pub const PLAIN: Self = Self { tag: 1, bits: 16, rate: RATE, channels: 1, extensible: false };

    pub fn file(self, data: &[u8]) -> Vec<u8> {
        [&self.header(data.len() as u32), data].concat()
    }

    /// With a chunk of odd length before the audio, as taggers leave.
    pub fn header(self, stated_size: u32) -> Vec<u8> {
        let Self { tag, bits, rate, channels, extensible } = self;
        let (frame, halves) = (channels * bits / 8, |value: u32| [value as u16, (value >> 16) as u16]);
        let mut format = vec![if extensible { 0xfffe } else { tag }, channels];
        format.extend([halves(rate), halves(rate * u32::from(frame)), [frame, bits]].concat());
        if extensible {
            format.extend([22, bits, 0, 0, tag, 0, 0, 0x10, 0x80, 0xaa00, 0x3800, 0x719b]);
        }
        let format: Vec<u8> = format.into_iter().flat_map(u16::to_le_bytes).collect();
        let [riff, format_size, data] =
            [stated_size.saturating_add(34 + format.len() as u32), format.len() as u32, stated_size]
                .map(u32::to_le_bytes);
        [b"RIFF", &riff[..], b"WAVEfmt ", &format_size, &format, b"LIST\x05\0\0\0INFO!\0data", &data].concat()
    }
}
