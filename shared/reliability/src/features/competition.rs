//! Features of how common a word is beside its rivals.

use crate::rivals::{Difference, Kinship, Known, Rivals};

/// The log odds of a rival that does not exist.
const NO_RIVAL: f32 = -10.0;
/// What each phone that a partial match leaves over costs it, in nats.
const LEFTOVER_COST: f32 = 2.0;
const HOMOPHONE_PRESSURE: f32 = 5.0;

const EDGES: [Difference; 4] =
    [Difference::LongerStart, Difference::ShorterStart, Difference::LongerEnd, Difference::ShorterEnd];
const KINSHIPS: [Kinship; 6] = [
    Kinship::Plural,
    Kinship::Past,
    Kinship::Progressive,
    Kinship::Possessive,
    Kinship::Stem,
    Kinship::Sibling,
];

/// `own` and `frequency` are log frequencies from one source.
pub fn add(row: &mut Vec<f32>, rivals: &Rivals, own: f32, frequency: impl Fn(&Known) -> f32) {
    let ratio = |rival: &Known| (frequency(rival) - own).exp();
    let neighbours: Vec<_> = rivals.neighbours.iter().map(|rival| (rival, ratio(&rival.word))).collect();
    let relatives: Vec<_> = rivals.relatives.iter().map(|(kinship, word)| (*kinship, ratio(word))).collect();
    let homophones: Vec<f32> = rivals.homophones.iter().map(ratio).collect();

    row.push(own);
    row.push(log_sum(homophones.iter().copied()));
    row.push(log_sum(neighbours.iter().map(|&(_, ratio)| ratio)));
    let eased = neighbours.iter().map(|(rival, ratio)| (rival.is_relative, ratio * rival.ease.exp()));
    row.push(log_sum(eased.clone().map(|(_, ratio)| ratio)));
    row.push(log_sum(eased.filter(|(is_relative, _)| !is_relative).map(|(_, ratio)| ratio)));
    let pressure = neighbours.iter().map(|(rival, ratio)| ratio.sqrt() * (0.7 * rival.ease).exp());
    let pressure = pressure.chain(homophones.iter().map(|ratio| HOMOPHONE_PRESSURE * ratio.sqrt()));
    row.push(log_sum(pressure.chain([0.01])));
    row.push((neighbours.iter().filter(|&&(_, ratio)| ratio > 1.0).count() as f32).ln_1p());
    for edge in EDGES {
        row.push(log_sum(
            neighbours.iter().filter(|(rival, _)| rival.difference == edge).map(|rival| rival.1),
        ));
    }

    for kinship in KINSHIPS {
        row.push(log_sum(
            relatives.iter().filter(|relative| relative.0 == kinship).map(|relative| relative.1),
        ));
    }
    let family: f32 = relatives.iter().map(|relative| relative.1).sum();
    row.extend([log_sum([family]), own + family.ln_1p()]);

    row.push(log_sum(rivals.splits.iter().map(|[head, tail]| ratio(head) * frequency(tail).exp())));
    for parts in [&rivals.heads, &rivals.tails] {
        row.push(log_sum(
            parts.iter().map(|(part, left)| ratio(part) * (-LEFTOVER_COST * *left as f32).exp()),
        ));
    }
}

fn log_sum(ratios: impl IntoIterator<Item = f32>) -> f32 {
    ratios.into_iter().sum::<f32>().ln().max(NO_RIVAL)
}
