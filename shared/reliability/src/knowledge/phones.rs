//! How long each phone lasts, and how often recognisers hear one for another.

use std::sync::LazyLock;

use saidso_phonetics::{Edit, Phone};

/// The row and column of no phone: an insertion or a deletion.
const NOTHING: usize = Phone::COUNT;

struct Row {
    seconds: f32,
    log_confusions: Vec<f32>,
    error_rate: f32,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let row = |(_, cells)| {
        let mut numbers = super::numbers(cells);
        let (seconds, said) = (numbers.next()?, numbers.next()?);
        let rates: Vec<f32> = numbers.map(|count| (count + 0.5) / (said + 1000.0)).collect();
        let log_confusions = rates.iter().map(|rate| rate.ln()).collect();
        Some(Row { seconds, log_confusions, error_rate: rates.iter().sum() })
    };
    super::rows(include_str!("../../data/phones.tsv")).filter_map(row).collect()
});

/// The duration model: the sum of the phones' mean durations.
pub fn seconds(phones: &[Phone]) -> f32 {
    phones.iter().map(|phone| ROWS[phone.index()].seconds).sum()
}

pub fn error_rate(phone: Phone) -> f32 {
    ROWS[phone.index()].error_rate
}

/// The log of how often this edit of `phones` happens, where 0 is about the most that any does.
pub fn ease(phones: &[Phone], edit: Edit) -> f32 {
    6.0 + match edit {
        Edit::Substitute { at, phone } => ROWS[phones[at].index()].log_confusions[phone.index()],
        Edit::Delete { at } => ROWS[phones[at].index()].log_confusions[NOTHING],
        // Insertions are counted over all phones, but few places take any given one.
        Edit::Insert { phone, .. } => ROWS[NOTHING].log_confusions[phone.index()] + 2.0,
    }
}
