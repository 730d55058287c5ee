//! Edit distances between phone sequences (Wagner and Fischer 1974).

use crate::Phone;

/// A lost or added phone is a little easier to overlook than an unrelated one.
const GAP_COST: f32 = 0.7;

/// The fewest insertions, deletions and substitutions that turn `a` into `b`.
pub fn edit_distance(a: &[Phone], b: &[Phone]) -> usize {
    edit_distances_to_prefixes(a, b)[b.len()] as usize
}

/// The [`edit_distance`] from `a` to each of `b[..0]`, `b[..1]` and so on, up to all of `b`.
pub fn edit_distances_to_prefixes(a: &[Phone], b: &[Phone]) -> Vec<f32> {
    cheapest_edits(a, b, 1.0, |x, y| f32::from(x != y))
}

/// An edit distance in which a substitution costs [`Phone::distance`] and a gap 0.7.
pub fn weighted_distance(a: &[Phone], b: &[Phone]) -> f32 {
    cheapest_edits(a, b, GAP_COST, Phone::distance)[b.len()]
}

fn cheapest_edits(
    a: &[Phone],
    b: &[Phone],
    gap: f32,
    substitution: impl Fn(Phone, Phone) -> f32,
) -> Vec<f32> {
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
    row
}
