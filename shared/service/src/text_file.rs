//! Reads tokens and certificates.

use std::path::Path;

use anyhow::{Context, Result};

/// Follows a byte-order mark, which Notepad and PowerShell write.
pub(crate) fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
