//! The sample call that is built into the program. Its speech is synthetic.

use anyhow::{Result, bail};
use saidso_audio::Decoder;
use saidso_formats::{Document, Recognised, parse_hypotheses};
use saidso_types::Hypothesis;

pub fn audio() -> Result<Decoder> {
    Ok(Decoder::from_bytes(include_bytes!("../sample/call.opus"))?)
}

/// The keyword hits that a recogniser reported in it, some of them false.
pub fn hits() -> Result<Vec<Hypothesis>> {
    let table = Document::from_bytes("hits.tsv", include_bytes!("../sample/hits.tsv"))?;
    let Recognised::Rows(hits) = parse_hypotheses(&table, &[])? else { bail!("the sample lists no hits") };
    Ok(hits.into_iter().map(|hit| hit.hypothesis).collect())
}
