use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use saidso_formats::AtomicFile;

/// Where results go.
pub enum Sink {
    Stdout,
    File(AtomicFile, PathBuf),
}

impl Sink {
    /// No path, or `-`, means standard output.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else { return Ok(Self::Stdout) };
        Ok(Self::File(AtomicFile::create(path).with_context(|| cannot_write(path))?, path.into()))
    }

    pub fn finish(self) -> anyhow::Result<()> {
        match self {
            Self::Stdout => Ok(io::stdout().flush()?),
            Self::File(file, path) => file.commit().with_context(|| cannot_write(&path)),
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stdout => io::stdout().write(bytes),
            Self::File(file, _) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Stdout => io::stdout().flush(),
            Self::File(file, _) => file.flush(),
        }
    }
}
