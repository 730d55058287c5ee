//! A prediction in a few lines, for people.

use saidso_predictor_svc::DEFAULT_MIN_STRENGTH;
use saidso_proto::v1;

use crate::output::printable;

const STRONG: u32 = 65;
const METER_CELLS: usize = 20;

pub fn source(source: v1::PronunciationSource) -> String {
    source.as_str_name().trim_start_matches("PRONUNCIATION_SOURCE_").to_lowercase()
}

/// Ends with a line feed.
pub fn describe(prediction: &v1::Prediction) -> String {
    if let Some(failure) = &prediction.failure {
        return printable(&format!("{}\n  error: {}\n", prediction.term, failure.message));
    }
    let strength = prediction.strength();
    let verdict = match strength {
        ..DEFAULT_MIN_STRENGTH => "weak",
        DEFAULT_MIN_STRENGTH..STRONG => "fair",
        STRONG.. => "strong",
    };
    let meter = "█".repeat((strength as usize * METER_CELLS).div_ceil(100).min(METER_CELLS));
    let percent = |rate: f64| format!("{:.0}%", 100.0 * rate);
    let mut lines = vec![
        format!("{}  {meter:░<METER_CELLS$} {strength}, {verdict}", prediction.term),
        format!(
            "  errors    {} (likely {} to {}): misses {}, false alarms {}",
            percent(prediction.error_rate()),
            percent(prediction.error_rate_low()),
            percent(prediction.error_rate_high()),
            percent(prediction.miss_rate()),
            percent(prediction.false_alarm_rate())
        ),
        format!("  said      {} ({})", prediction.pronunciation, source(prediction.pronunciation_source())),
    ];
    let suggestions =
        prediction.suggestions.iter().map(|better| format!("{} ({})", better.term, better.strength));
    for (label, items) in [("heard as", prediction.confusions.clone()), ("try", suggestions.collect())] {
        lines.extend((!items.is_empty()).then(|| format!("  {label:10}{}", items.join(", "))));
    }
    lines.extend(
        prediction
            .reasons
            .iter()
            .map(|reason| format!("  {} {}", if reason.helps { '+' } else { '-' }, reason.text)),
    );
    printable(&(lines.join("\n") + "\n"))
}
