//! The tables about English that are built in. The scripts in `tools/` make them.

pub mod meanings;
pub mod phones;
pub mod synonyms;
pub mod usage;

/// The rows of a built-in table, each as its first cell and the rest.
fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('\t'))
}

fn numbers(cells: &str) -> impl Iterator<Item = f32> {
    cells.split_ascii_whitespace().map(|cell| cell.parse().expect("the built-in tables hold numbers"))
}
