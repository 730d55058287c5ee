//! The figures of one run.

use std::time::Duration;

use crate::output::{Cell, Rows};

#[derive(Default)]
pub struct Report {
    figures: Vec<[Cell; 2]>,
    /// Fails the command, once the figures are out.
    pub fault: Option<anyhow::Error>,
}

impl Report {
    pub fn count(&mut self, name: &str, count: usize) {
        self.figures.push([Cell::text(name), Cell::Integer(count as i64)]);
    }

    pub fn number(&mut self, name: &str, value: f64) {
        self.figures.push([Cell::text(name), Cell::number(value, 2)]);
    }

    /// Percentiles by nearest rank, in milliseconds.
    pub fn latencies(&mut self, name: &str, mut times: Vec<Duration>) {
        times.sort_unstable();
        for (label, percent) in [("p50", 50), ("p99", 99), ("max", 100)] {
            if let Some(index) = (times.len() * percent).div_ceil(100).checked_sub(1) {
                self.number(&format!("{name}_{label}_ms"), times[index].as_secs_f64() * 1e3);
            }
        }
    }

    pub fn write(self, mut rows: Rows) -> anyhow::Result<()> {
        self.figures.iter().try_for_each(|figure| rows.write(figure))?;
        rows.finish()?;
        self.fault.map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_observed_times() {
        let mut report = Report::default();
        report.latencies("none", vec![]);
        report.latencies("some", (1..=200).rev().map(Duration::from_secs).collect());
        let values: Vec<_> = report.figures.into_iter().map(|[_, value]| value).collect();
        assert_eq!(values, [100e3, 198e3, 200e3].map(|value| Cell::number(value, 2)));
    }
}
