//! Measures models on terms, calls and corpora that they have not seen.

mod folds;
mod paper;
mod transfer;

use saidso_evaluation::{mean_squared_error, pearson, spearman};

pub use folds::cross_validate;
pub use paper::reproduce_paper;
pub use transfer::{Forecast, hold_out_calls, judge, leave_out_corpora, scored_terms};

#[derive(Default)]
pub struct Report {
    pub tables: Vec<Table>,
    /// File names and SVG.
    pub plots: Vec<(&'static str, String)>,
}

pub struct Table {
    pub title: String,
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<Value>>,
}

#[derive(Clone)]
pub enum Value {
    Text(String),
    /// A number, and how many decimals to show.
    Number(f64, usize),
}

impl Table {
    fn new(title: &str, columns: &[&[&'static str]]) -> Self {
        Self { title: title.into(), columns: columns.concat(), rows: Vec::new() }
    }

    fn add(&mut self, labels: &[&dyn ToString], numbers: impl IntoIterator<Item = Value>) {
        self.rows.push(labels.iter().map(|label| Value::Text(label.to_string())).chain(numbers).collect());
    }
}

/// (predicted, measured) error rates.
struct Pairs(Vec<(f64, f64)>);

impl FromIterator<(f32, f32)> for Pairs {
    fn from_iter<I: IntoIterator<Item = (f32, f32)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(predicted, measured)| (predicted.into(), measured.into())).collect())
    }
}

impl Pairs {
    fn count(&self) -> Value {
        Value::Number(self.0.len() as f64, 0)
    }

    fn mse(&self) -> Value {
        Value::Number(mean_squared_error(&self.0), 4)
    }

    fn r(&self) -> Value {
        Value::Number(pearson(&self.0), 3)
    }

    fn spearman(&self) -> Value {
        Value::Number(spearman(&self.0), 3)
    }
}

/// Shown as an empty cell.
const ABSENT: Value = Value::Number(f64::NAN, 0);

fn share(flags: impl Iterator<Item = bool>) -> Value {
    Value::Number(crate::learners::mean(flags.map(f32::from)).into(), 3)
}
