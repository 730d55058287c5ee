//! Words and phrases that usually mean the same.

use std::collections::HashMap;
use std::sync::LazyLock;

static SYNONYMS: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| super::rows(include_str!("../../data/synonyms.tsv")).collect());

/// Closest first.
pub fn of(reading: &str) -> impl Iterator<Item = &'static str> + use<> {
    SYNONYMS.get(reading).copied().into_iter().flat_map(|cells| cells.split('\t'))
}
