//! Edit distances between phone sequences (Wagner and Fischer 1974).

use crate::Phone;

/// A lost or added phone is a little easier to overlook than an unrelated one.
const GAP_COST: f32 = 0.7;

/// The fewest insertions, deletions and substitutions that turn `a` into `b`.
pub fn edit_distance(a: &[Phone], b: &[Phone]) -> usize {
    cheapest_edits(a, b, 1.0, |x, y| f32::from(x != y)) as usize
}

/// An edit distance in which a substitution costs [`Phone::distance`] and a gap 0.7.
pub fn weighted_distance(a: &[Phone], b: &[Phone]) -> f32 {
    cheapest_edits(a, b, GAP_COST, Phone::distance)
}

fn cheapest_edits(a: &[Phone], b: &[Phone], gap: f32, substitution: impl Fn(Phone, Phone) -> f32) -> f32 {
    let mut row: Vec<f32> = (0..=b.len()).map(|length| length as f32 * gap).collect();
    for &x in a {
        let mut diagonal = row[0];
        let mut left = diagonal + gap;
        row[0] = left;
        for (cell, &y) in row[1..].iter_mut().zip(b) {
            left = (diagonal + substitution(x, y)).min(cell.min(left) + gap);
            diagonal = std::mem::replace(cell, left);
        }
    }
    row[b.len()]
}
