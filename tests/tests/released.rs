//! The files that earlier releases wrote still open, and give what those releases gave.
//! `released/make.py` made them.

use saidso_e2e::{command, repository};
use serde_json::Value;

/// One column of a command's rows.
fn column(arguments: &str, name: &str) -> Vec<f64> {
    let mut saidso = command(&format!("saidso {arguments} --format json"));
    let output = saidso.current_dir(repository("tests/released/0.1.0")).output().expect("saidso runs");
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).expect("JSON rows");
    rows.iter().map(|row| row[name].as_f64().unwrap_or_else(|| panic!("no {name} in {row}"))).collect()
}

#[track_caller]
fn check(arguments: &str, name: &str, expected: &[f64], tolerance: f64) {
    let found = column(arguments, name);
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near && found.len() == expected.len(), "{arguments}: {found:?}, not {expected:?}");
}

const VERIFY: &str = "verify ../../audio/one.flac --term one --term two";
/// Whisper's int8 arithmetic differs between processors.
const THROUGH_WHISPER: f64 = 2.0;

#[test]
fn packs_score_as_they_did() {
    let cases = [
        ("paper.pack", [5.1304, -8.0604], 0.02),
        ("paper.pack --method cohort", [4.6693, -17.0420], 0.02),
        ("paper.pack --method antiword", [4.6693, -17.0420], 0.02),
        ("paper.pack --method direct", [4.7510, -7.8759], 0.02),
        ("fast.pack", [3.8679, -20.0], 0.02),
        ("fast.pack --method cohort", [0.7889, -20.0], 0.02),
        ("fast.pack --method antiword", [0.7889, -20.0], 0.02),
        ("fast.pack --method direct", [4.1806, -20.0], 0.02),
        ("few-shot.pack", [6.7445, -20.0], THROUGH_WHISPER),
        ("few-shot.pack --method cohort", [3.2065, -20.0], THROUGH_WHISPER),
        ("few-shot.pack --method antiword", [3.2065, -20.0], THROUGH_WHISPER),
        ("few-shot.pack --method direct", [4.0371, -20.0], THROUGH_WHISPER),
    ];
    for (pack, scores, tolerance) in cases {
        check(&format!("{VERIFY} --pack {pack}"), "score", &scores, tolerance);
    }
}

#[test]
fn a_calibration_scores_as_it_did() {
    check(&format!("{VERIFY} --calibration calibration.json"), "score", &[7.9191, -4.6229], THROUGH_WHISPER);
}

#[test]
fn reliability_models_rate_as_they_did() {
    let cases = [
        ("boosted", [0.1598, 0.3322, 0.1546]),
        ("linear", [0.1603, 0.1931, 0.1983]),
        ("net", [0.2404, 0.1867, 0.1939]),
        ("forest", [0.1318, 0.2880, 0.1607]),
        ("phonetic", [0.1673, 0.2312, 0.2367]),
        ("acoustic", [0.1395, 0.1659, 0.2459]),
    ];
    for (learner, rates) in cases {
        check(
            &format!("strength zorvik hey-computer money --model {learner}.model"),
            "error_rate",
            &rates,
            2e-4,
        );
    }
}
