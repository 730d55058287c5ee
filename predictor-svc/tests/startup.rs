//! A server with an unusable model stops at once, and says why.

use std::process::Command;

#[test]
fn an_unusable_model_is_named() {
    let cases = [
        ("missing.model", "missing.model: No such file"),
        ("Cargo.toml", "not a model from `saidso train reliability`"),
        ("built-in=Cargo.toml", "needs a name that no other model has"),
    ];
    for (model, expected) in cases {
        let flags =
            ["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", "--reliability-model", model];
        let output = Command::new(env!("CARGO_BIN_EXE_predictor-svc")).args(flags).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(expected), "{model}: {message}");
    }
}
