//! The pairs of a keyword list that will be mistaken for each other, in time that grows with the list.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use saidso_phonetics::{Phone, weighted_distance};

use crate::Term;

const MOST_A_TERM: usize = 5;
/// How many terms with the same key are compared, so that a list of lookalikes cannot take quadratic time.
const MOST_A_KEY: usize = 48;
/// Fewer phones than this turn up inside words by chance.
const SHORTEST_FRAGMENT: usize = 3;
const LONGEST_FRAGMENT: usize = 40;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CollisionKind {
    Duplicate,
    Homophone,
    Similar,
    Contained,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Collision {
    /// Places in the list; `first` is the earlier.
    pub first: usize,
    pub second: usize,
    pub kind: CollisionKind,
    pub reason: String,
}

/// In the order of the later term, which is paired with at most five earlier ones. `None` is passed over.
pub fn collisions(terms: &[Option<Term>]) -> Vec<Collision> {
    let sounds: Vec<Vec<Phone>> =
        terms.iter().map(|term| term.as_ref().map(Term::phones).unwrap_or_default()).collect();
    let readings: Vec<String> =
        terms.iter().map(|term| term.as_ref().map(Term::reading).unwrap_or_default()).collect();
    let mut index = Index::default();
    let mut found = Vec::new();
    for (second, term) in terms.iter().enumerate().filter_map(|(at, term)| Some((at, term.as_ref()?))) {
        let own = &sounds[second];
        let judge = |(first, is_contained): (usize, bool)| {
            let other = &sounds[first];
            let distance =
                if own.len().abs_diff(other.len()) > 2 { f32::MAX } else { weighted_distance(own, other) };
            let kind = match distance {
                _ if readings[first] == readings[second] => CollisionKind::Duplicate,
                0.0 => CollisionKind::Homophone,
                _ if distance <= reach(own.len().max(other.len())) => CollisionKind::Similar,
                _ if is_contained => CollisionKind::Contained,
                _ => return None,
            };
            Some((kind, distance, first))
        };
        let mut pairs: Vec<_> = index.add(second, term, own).into_iter().filter_map(judge).collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        // A repeat collides with whatever its first copy does.
        let is_repeat = pairs.first().is_some_and(|pair| pair.0 == CollisionKind::Duplicate);
        for &(kind, _, first) in pairs.iter().take(if is_repeat { 1 } else { MOST_A_TERM }) {
            let [short, long] =
                if sounds[first].len() <= own.len() { [first, second] } else { [second, first] };
            found.push(Collision {
                first,
                second,
                kind,
                reason: reason(kind, &readings[short], &readings[long]),
            });
        }
    }
    found
}

/// The greatest distance at which terms of this many phones are mistaken for each other.
fn reach(length: usize) -> f32 {
    (0.3 + 0.15 * length as f32).min(1.5)
}

fn reason(kind: CollisionKind, short: &str, long: &str) -> String {
    match kind {
        CollisionKind::Duplicate => format!("Both are said as \"{short}\"."),
        CollisionKind::Homophone => format!("\"{short}\" and \"{long}\" sound the same."),
        CollisionKind::Similar => format!("\"{short}\" and \"{long}\" are only a sound or two apart."),
        CollisionKind::Contained => format!("Saying \"{long}\" also says \"{short}\"."),
    }
}

#[derive(Clone, Copy, Hash)]
enum Key {
    /// A term's phones, less at most two that stand together.
    Shortened,
    Whole,
    /// Phones from the start of one of its words.
    Fragment,
}

#[derive(Default)]
struct Index {
    hasher: RandomState,
    terms: HashMap<u64, Vec<u32>>,
}

impl Index {
    /// Adds a term, and gives the earlier ones that may collide with it, with whether one contains the other.
    fn add(&mut self, place: usize, term: &Term, phones: &[Phone]) -> Vec<(usize, bool)> {
        let hash = |key: Key, phones: &[Phone]| self.hasher.hash_one((key, phones));
        // Each is a key to look up, and a key to be found by.
        let whole = hash(Key::Whole, phones);
        let mut keys = vec![(hash(Key::Fragment, phones), whole, true), (whole, whole, false)];
        keys.extend(
            fragments(term, phones).map(|part| (hash(Key::Whole, part), hash(Key::Fragment, part), true)),
        );
        for gap in 0..=(phones.len() / 2).min(2) {
            for start in 0..=if gap == 0 { 0 } else { phones.len() - gap } {
                let key = hash(Key::Shortened, &[&phones[..start], &phones[start + gap..]].concat());
                keys.push((key, key, false));
            }
        }
        keys.sort_unstable();
        keys.dedup();

        let earlier = |&(key, _, is_contained): &(u64, u64, bool)| {
            self.terms.get(&key).into_iter().flatten().map(move |&other| (other as usize, is_contained))
        };
        let mut candidates: Vec<(usize, bool)> = keys.iter().flat_map(earlier).collect();
        candidates.sort_unstable_by_key(|&(other, is_contained)| (other, !is_contained));
        candidates.dedup_by_key(|candidate| candidate.0);
        for (_, key, _) in keys {
            let terms = self.terms.entry(key).or_default();
            terms.extend(
                (terms.len() < MOST_A_KEY && terms.last() != Some(&(place as u32))).then_some(place as u32),
            );
        }
        candidates
    }
}

/// The parts of a term that start with one of its words, and either end with one or are long enough.
fn fragments<'a>(term: &Term, phones: &'a [Phone]) -> impl Iterator<Item = &'a [Phone]> {
    let mut borders = vec![0];
    for word in term.words() {
        borders.push(borders[borders.len() - 1] + word.pronunciation.phones().len());
    }
    let ends =
        |start: usize| (start + 1..=phones.len().min(start + LONGEST_FRAGMENT)).map(move |end| (start, end));
    let spans = borders.clone().into_iter().flat_map(ends);
    spans
        .filter(move |(start, end)| {
            end - start < phones.len() && (end - start >= SHORTEST_FRAGMENT || borders.contains(end))
        })
        .map(|(start, end)| &phones[start..end])
}
