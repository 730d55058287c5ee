//! A server that cannot be safe or useful says why, and does not start.

use std::process::Command;

#[test]
fn bad_settings_are_named() {
    let cases: [(&[&str], &str); 7] = [
        (&["--listen", "0.0.0.0:0"], "without authentication"),
        (&["--token-file", "no-such-tokens"], "cannot read no-such-tokens"),
        (&["--tls-cert", "no-such.crt", "--tls-key", "no-such.key"], "no-such.key"),
        (&["--model", "whisper-huge"], "there is no model \"whisper-huge\""),
        (&["--model", "none"], "needs at least one --pack"),
        (&["--model", "none", "--pack", "Cargo.toml"], "it is not a pack"),
        (&["--idle-timeout", "soon"], "a number of seconds"),
    ];
    for (flags, cause) in cases {
        let output = Command::new(env!("CARGO_BIN_EXE_verifier-svc"))
            .envs([("SAIDSO_LISTEN", "127.0.0.1:0"), ("SAIDSO_ADMIN_LISTEN", "127.0.0.1:0")])
            .args(flags)
            .output()
            .unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains(cause), "{flags:?}: {error}");
    }
}
