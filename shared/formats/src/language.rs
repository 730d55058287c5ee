//! Languages as manifests name them.

use isolang::Language;

/// Lhotse's recipes write `English`, and other corpora `eng`, where scorers want `en`. The rest is kept as it is.
pub(crate) fn language_code(written: &str) -> String {
    let written = written.trim().to_lowercase();
    let named = || Language::from_name_lowercase(&written).or_else(|| Language::from_639_3(&written));
    // Some languages have two-letter names, and "en" is one of them.
    let code = (written.len() > 2).then(named).flatten().and_then(|language| language.to_639_1());
    code.map_or(written, String::from)
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_and_long_codes_become_short_codes() {
        let written = ["English", "eng", "EN", "Chinese", "zh-CN", "yue", "Elvish"];
        assert_eq!(written.map(super::language_code), ["en", "en", "en", "zh", "zh-cn", "yue", "elvish"]);
    }
}
