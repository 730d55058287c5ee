//! How an axis places and labels values.

use std::ops::Range;

use distrs::Normal;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::data::float::pretty_print_float;

const ERROR_RATE_TICKS: [f64; 10] = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6];

pub(super) enum Scale {
    Linear(Range<f64>),
    /// Fractions, placed as normal deviates and labelled as percentages.
    ErrorRate,
    /// One name at each whole number from zero.
    Names(Vec<String>),
}

impl Scale {
    /// A linear scale that holds all the values, with a little room at each end but zero.
    pub fn around(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().reduce(f64::min).unwrap_or(0.0);
        let high = values.reduce(f64::max).unwrap_or(0.0);
        let room = if high > low { 0.03 * (high - low) } else { 1.0 };
        Self::Linear(if low == 0.0 { low } else { low - room }..high + room)
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let Range { start, end } = self.range();
        let warp =
            |value: f64| if matches!(self, Self::ErrorRate) { Normal::ppf(value, 0.0, 1.0) } else { value };
        RangedCoordf64::from(warp(start)..warp(end)).map(&warp(value.clamp(start, end)), pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match self {
            _ if hint.weight().allow_light_points() => Vec::new(),
            Self::Linear(range) => RangedCoordf64::from(range.clone()).key_points(hint),
            Self::ErrorRate => ERROR_RATE_TICKS.to_vec(),
            Self::Names(names) => (0..names.len()).map(|row| row as f64).collect(),
        }
    }

    fn range(&self) -> Range<f64> {
        match self {
            Self::Linear(range) => range.clone(),
            Self::ErrorRate => 0.0005..0.6,
            Self::Names(names) => -0.6..names.len() as f64 - 0.4,
        }
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, value: &f64) -> String {
        match self {
            Self::Linear(_) => pretty_print_float(*value, false),
            Self::ErrorRate => pretty_print_float(100.0 * value, false),
            Self::Names(names) => names[*value as usize].clone(),
        }
    }
}
