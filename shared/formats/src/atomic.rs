//! Output files that are either whole or untouched.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

/// A file that takes its name only on [`commit`](Self::commit).
///
/// Until then it has no name at all, so a killed process leaves nothing behind.
#[derive(Debug)]
pub struct AtomicFile {
    target: PathBuf,
    spool: BufWriter<File>,
}

pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}

impl AtomicFile {
    /// Fails now, not after the work, if the folder cannot be written to.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let target = fs::canonicalize(&path).or_else(|_| std::path::absolute(&path))?;
        if target.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let spool = if is_device_or_pipe(&target) {
            tempfile::tempfile()
        } else {
            tempfile::tempfile_in(folder(&target))
        };
        Ok(Self { target, spool: BufWriter::new(spool?) })
    }

    pub fn commit(self) -> io::Result<()> {
        let mut spool = self.spool.into_inner()?;
        spool.rewind()?;
        if is_device_or_pipe(&self.target) {
            return io::copy(&mut spool, &mut File::create(&self.target)?).map(drop);
        }
        // Unlike `tempfile_in`, this gives the permissions of any new file.
        let mut named =
            tempfile::Builder::new().make_in(folder(&self.target), |path| File::create_new(path))?;
        if let Ok(previous) = fs::metadata(&self.target) {
            named.as_file().set_permissions(previous.permissions())?;
        }
        io::copy(&mut spool, named.as_file_mut())?;
        named.as_file().sync_all()?;
        named.persist(&self.target)?;
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.spool.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.spool.flush()
    }
}

/// These must be written to, never replaced.
fn is_device_or_pipe(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
