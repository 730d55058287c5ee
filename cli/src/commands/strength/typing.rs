//! Rates terms as they arrive: each key from a terminal, or each line from a pipe.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use console::{Key, Term, truncate_str};
use saidso_predictor_svc::client::Predictor;
use saidso_proto::v1;

use super::{COLUMNS, card, cells};
use crate::output::{Format, Rows};
use crate::predictor;

pub fn run(predictor: &Predictor, format: Option<Format>) -> Result<()> {
    let mut ask = predictor.typing();
    let rate = |text: &str| ask(predictor::term(text));
    if format.is_none() && io::stdin().is_terminal() && io::stdout().is_terminal() {
        by_key(rate)
    } else {
        by_line(rate, format.unwrap_or(Format::Tsv))
    }
}

fn by_line(mut rate: impl FnMut(&str) -> Result<v1::Prediction>, format: Format) -> Result<()> {
    let mut rows = Rows::new(Some(format), None, &COLUMNS)?;
    rows.write_each_at_once([]);
    for line in io::stdin().lines() {
        let line = line.context("cannot read standard input")?;
        rows.write(&cells(rate(line.trim_start_matches('\u{feff}').trim())?))?;
    }
    rows.finish()
}

fn by_key(mut rate: impl FnMut(&str) -> Result<v1::Prediction>) -> Result<()> {
    let terminal = Term::stdout();
    terminal.write_line("Type a term. Enter keeps it and starts another; Escape ends.\n")?;
    let (mut text, mut drawn) = (String::new(), 0);
    loop {
        match terminal.read_key_raw()? {
            Key::Escape | Key::CtrlC | Key::Char('\u{4}') => return Ok(()),
            Key::Char(typed) if !typed.is_control() => text.push(typed),
            Key::Backspace => _ = text.pop(),
            Key::Enter => {
                (text, drawn) = (String::new(), 0);
                terminal.write_line("")?;
            }
            _ => continue,
        }
        let card = if text.is_empty() { String::new() } else { card::describe(&rate(&text)?) };
        terminal.clear_last_lines(std::mem::replace(&mut drawn, card.lines().count()))?;
        // A line that wrapped could not be cleared.
        for line in card.lines() {
            terminal.write_line(&truncate_str(line, usize::from(terminal.size().1).max(2) - 1, "…"))?;
        }
    }
}
