//! Files as other tools write them and as people save them.

#![cfg(test)]

mod lists;
mod manifests;
mod properties;
mod transcripts;

use saidso_formats::Document;

fn document(name: &str, text: &str) -> Document {
    Document::from_bytes(name, text.as_bytes()).expect("it is UTF-8")
}

/// The same text as editors and spreadsheets on each system save it.
fn resaved(text: &str) -> [Vec<u8>; 7] {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\n{}", text.replace('\n', "\n\n")).into(),
        text.trim_end_matches('\n').into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]
}
