//! Progress and warnings, on standard error. Bars are drawn only on a terminal.

use std::fmt::Display;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::printable;

/// A bar that counts `length` of `things`, and clears itself when dropped.
pub fn bar(length: usize, things: &str) -> ProgressBar {
    styled(length as u64, "{bar:30} {human_pos}/{human_len} {prefix}, {eta} left {msg}")
        .with_prefix(things.to_owned())
}

/// A bar for work that has no natural unit.
pub fn share_bar(length: usize, doing: &str) -> ProgressBar {
    styled(length as u64, "{bar:30} {prefix}, {percent}%, {eta} left").with_prefix(doing.to_owned())
}

pub fn download_bar(bytes: u64, file: &str) -> ProgressBar {
    styled(bytes, "{bar:30} {bytes}/{total_bytes} of {prefix}, {eta} left").with_prefix(file.to_owned())
}

pub fn warn(message: impl Display) {
    eprintln!("warning: {}", printable(&message.to_string()));
}

fn styled(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}
