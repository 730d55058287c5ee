//! The one place where bytes become text.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::FormatError;

const MAX_MEBIBYTES: u64 = 1024;

/// A text file, with `\n` between its lines.
#[derive(Clone, Debug)]
pub struct Document {
    path: PathBuf,
    text: String,
}

/// Reads UTF-8, or UTF-16 with a byte-order mark, from a file, a `.gz` file or `-`.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, FormatError> {
    Ok(Document::read(path)?.text)
}

/// What NIST formats call a file: its name without the folder and the extension.
pub fn recording_name(path: &Path) -> String {
    without_gz(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// In lower case, looking through `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    without_gz(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

fn without_gz(path: &Path) -> PathBuf {
    if is_gzipped(path) { path.with_extension("") } else { path.to_owned() }
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ if is_gzipped(path) => Box::new(MultiGzDecoder::new(File::open(path)?)),
        _ => Box::new(File::open(path)?),
    };
    let mut bytes = Vec::new();
    if source.take((MAX_MEBIBYTES << 20) + 1).read_to_end(&mut bytes)? as u64 > MAX_MEBIBYTES << 20 {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {MAX_MEBIBYTES} MiB; split it"
        )));
    }
    Ok(bytes)
}

impl Document {
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        let path = path.as_ref();
        Self::from_bytes(path, &read_bytes(path).map_err(|error| FormatError::new(path, error))?)
    }

    /// `path` names the text in messages, and relative paths in it count from there.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, FormatError> {
        let path = path.as_ref();
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(FormatError::new(path, "this is a workbook or a zip archive; save it as CSV UTF-8"));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        // Files that were joined with `cat` have byte-order marks in the middle.
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
        let document = Self { path: path.to_owned(), text };
        match document.text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
            Some(at) => Err(document.error_at_byte(at, "this is not UTF-8 text; save it as UTF-8")),
            None => Ok(document),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The lines that are not blank, trimmed, with their numbers.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
    }

    pub(crate) fn error(&self, cause: impl Display) -> FormatError {
        FormatError::new(&self.path, cause)
    }

    pub(crate) fn error_at(&self, line: usize, cause: impl Display) -> FormatError {
        FormatError::at(&self.path, line, cause)
    }

    pub(crate) fn error_at_byte(&self, offset: usize, cause: impl Display) -> FormatError {
        self.error_at(1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count(), cause)
    }
}

/// Finds a file that `list` names: from the list's folder, or failing that from the working directory.
pub(crate) fn resolve(list: &Path, written: &str) -> PathBuf {
    if let (Some(rest), Some(home)) = (written.strip_prefix("~/"), std::env::home_dir()) {
        return home.join(rest);
    }
    let folder = list.parent().unwrap_or(Path::new(""));
    let beside = folder.join(written);
    let candidates = [beside.clone(), folder.join(written.replace('\\', "/")), written.into()];
    candidates.into_iter().find(|path| path.exists()).unwrap_or(beside)
}
