//! A model's file, and the name by which requests ask for it.

use std::path::{Path, PathBuf};
use std::str::FromStr;

/// Written as `[NAME=]FILE`. The name defaults to the file's stem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedFile {
    pub name: String,
    pub path: PathBuf,
}

impl FromStr for NamedFile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let stem = Path::new(text).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        // An equals sign after a slash is part of a path, as in `models/date=today/a.pack`.
        let named = text.split_once('=').filter(|(name, _)| !name.contains(std::path::is_separator));
        match named.unwrap_or((stem, text)) {
            ("", _) | (_, "") => Err("expected FILE or NAME=FILE"),
            (name, path) => Ok(Self { name: name.into(), path: path.into() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_given_or_is_the_stem() {
        for (text, name, path) in
            [("a/b.pack", "b", "a/b.pack"), ("c=a/b", "c", "a/b"), ("a/v=2/b", "b", "a/v=2/b")]
        {
            assert_eq!(text.parse(), Ok(NamedFile { name: name.into(), path: path.into() }));
        }
        assert!(["", "=b", "a="].iter().all(|text| text.parse::<NamedFile>().is_err()));
    }
}
