//! Decides who is calling.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use http::HeaderMap;
use sha2::{Digest, Sha256};
use tonic::Status;

use crate::{Reloading, text_file};

/// Whoever a quota and a fair share belong to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Client {
    /// Safe to log.
    pub name: Arc<str>,
    /// A percentage, where it is not the server's default.
    pub quota: Option<u8>,
}

impl Client {
    /// Without authentication, each connection counts as a client, and has no quota.
    pub fn anonymous(connection: u64) -> Self {
        Self { name: format!("connection-{connection}").into(), quota: Some(100) }
    }

    pub fn certified(certificate: &[u8]) -> Self {
        let fingerprint: String =
            Sha256::digest(certificate)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Self { name: format!("certificate-{fingerprint}").into(), quota: None }
    }
}

/// Keyed by digest, so that the time a lookup takes says nothing about any token.
type Clients = HashMap<[u8; 32], Client>;

pub(crate) struct Tokens(Reloading<Clients>);

impl Tokens {
    pub fn watch(file: PathBuf) -> Result<Self> {
        let path = file.clone();
        let clients = Reloading::watch("tokens", vec![file.clone()], move || {
            parse(&text_file::read(&path)?)
                .with_context(|| format!("cannot use the tokens in {}", path.display()))
        })?;
        // Later on, an empty file is a way to revoke every token.
        ensure!(!clients.get().is_empty(), "{} holds no token", file.display());
        Ok(Self(clients))
    }

    pub fn authenticate(&self, headers: &HeaderMap) -> Result<Client, Status> {
        let token = headers
            .get(http::header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| Status::unauthenticated("send a token as \"authorization: Bearer TOKEN\""))?
            .1;
        let client = self.0.get().get(&digest(token.trim())).cloned();
        client.ok_or_else(|| Status::unauthenticated("the token is not known"))
    }
}

fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

/// Errors name the line and never quote it.
fn parse(text: &str) -> Result<Clients> {
    let mut clients = Clients::new();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (name, token, quota) = match *line.split_whitespace().collect::<Vec<_>>() {
            [token] => (format!("line-{number}"), token, None),
            [name, token] => (name.into(), token, None),
            [name, token, quota] => match quota.trim_end_matches('%').parse() {
                Ok(percent @ 1..=100) => (name.into(), token, Some(percent)),
                _ => bail!("line {number}: the quota must be from 1% to 100%"),
            },
            _ => bail!("line {number}: expected TOKEN, or NAME TOKEN [QUOTA%]"),
        };
        // Otherwise "TOKEN 50%" would make a token of "50%", and log the real one as a name.
        let is_token_character = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~+/=".contains(&byte);
        ensure!(
            token.len() >= 16 && token.bytes().all(is_token_character),
            "line {number}: a token must be 16 or more letters, digits or -._~+/= (try `openssl rand -hex 32`)"
        );
        let repeated = clients.insert(digest(token), Client { name: name.into(), quota });
        ensure!(repeated.is_none(), "line {number} repeats an earlier token");
    }
    Ok(clients)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_line_is_read() {
        let clients = parse("# note\n\n0123456789abcdef\r\n asr\tfedcba9876543210  25%\n").unwrap();
        assert_eq!(clients[&digest("0123456789abcdef")], Client { name: "line-3".into(), quota: None });
        assert_eq!(clients[&digest("fedcba9876543210")], Client { name: "asr".into(), quota: Some(25) });
    }

    #[test]
    fn a_bad_line_is_named_but_not_quoted() {
        let token = "0123456789abcdef";
        for line in [format!("{token} 50%"), format!("a {token} 0%"), format!("a {token} 1 2"), "0123".into()]
        {
            let error = parse(&format!("\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("line 2") && !error.contains("0123"), "{error}");
        }
    }
}
