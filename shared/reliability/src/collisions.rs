//! The pairs of a keyword list that will be mistaken for each other, in time that grows with the list.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use saidso_phonetics::{Phone, weighted_distance};

use crate::Term;

const MOST_A_TERM: usize = 5;
/// How many terms with the same key are compared, so that a list of lookalikes cannot take quadratic time.
const MOST_A_KEY: usize = 48;
/// Fewer phones than this turn up inside words by chance.
const SHORTEST_FRAGMENT: usize = 3;
const LONGEST_FRAGMENT: usize = 40;
/// Similar terms differ by at most this many phones, which stand together.
const WIDEST_GAP: usize = 2;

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

/// What is compared of a term. One that could not be read has no phones.
#[derive(Default)]
struct Said {
    reading: String,
    phones: Vec<Phone>,
    /// Where each word ends among the phones.
    word_ends: Vec<usize>,
}

impl From<Term> for Said {
    fn from(term: Term) -> Self {
        let word_ends = term.words().iter().scan(0, |end, word| {
            *end += word.pronunciation.phones().len();
            Some(*end)
        });
        Self { reading: term.reading(), phones: term.phones(), word_ends: word_ends.collect() }
    }
}

/// In the order of the later term, which is paired with at most five earlier ones. `None` is passed over.
pub fn collisions(terms: impl IntoIterator<Item = Option<Term>>) -> Vec<Collision> {
    let terms: Vec<Said> = terms.into_iter().map(|term| term.map(Said::from).unwrap_or_default()).collect();
    let (shortenings, mut wholes) = (Shortenings::new(&terms), Wholes::new(&terms));
    let mut found = Vec::new();
    for (second, own) in terms.iter().enumerate().filter(|(_, term)| !term.phones.is_empty()) {
        let mut candidates = wholes.add(second, own);
        candidates.extend(shortenings.before(second, &own.phones).map(|first| (first, false)));
        candidates.sort_unstable_by_key(|&(first, is_contained)| (first, !is_contained));
        candidates.dedup_by_key(|candidate| candidate.0);
        let judge = |(first, is_contained): (usize, bool)| {
            let other = &terms[first];
            let distance = distance(&own.phones, &other.phones);
            let kind = match distance {
                _ if other.reading == own.reading => CollisionKind::Duplicate,
                0.0 => CollisionKind::Homophone,
                _ if distance <= reach(own.phones.len().max(other.phones.len())) => CollisionKind::Similar,
                _ if is_contained => CollisionKind::Contained,
                _ => return None,
            };
            Some((kind, distance, first))
        };
        let mut pairs: Vec<_> = candidates.into_iter().filter_map(judge).collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        // A repeat collides with whatever its first copy does.
        let is_repeat = pairs.first().is_some_and(|pair| pair.0 == CollisionKind::Duplicate);
        for &(kind, _, first) in pairs.iter().take(if is_repeat { 1 } else { MOST_A_TERM }) {
            let other = &terms[first];
            let [short, long] =
                if other.phones.len() <= own.phones.len() { [other, own] } else { [own, other] };
            found.push(Collision {
                first,
                second,
                kind,
                reason: reason(kind, &short.reading, &long.reading),
            });
        }
    }
    found
}

/// Leaves out the start and the end that the two share, which cost nothing and are most of a long pair.
fn distance(a: &[Phone], b: &[Phone]) -> f32 {
    if a.len().abs_diff(b.len()) > WIDEST_GAP {
        return f32::MAX;
    }
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    weighted_distance(&a[start..a.len() - end], &b[start..b.len() - end])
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

/// Finds similar terms, which become the same when each loses a few phones that stand together.
struct Shortenings {
    hasher: RandomState,
    /// The hash of each shortening that terms share, and the place of each such term, sorted.
    shared: Vec<(u32, u32)>,
}

impl Shortenings {
    fn new(terms: &[Said]) -> Self {
        let index = Self { hasher: RandomState::default(), shared: Vec::new() };
        let mut all = Vec::new();
        for (place, term) in (0..).zip(terms) {
            all.extend(index.hashes(&term.phones).map(|hash| (hash, place)));
        }
        all.sort_unstable();
        all.dedup();
        let shared = all.chunk_by(|a, b| a.0 == b.0).filter(|terms| terms.len() > 1);
        Self { shared: shared.flatten().copied().collect(), ..index }
    }

    /// Hashes that are equal by chance only add a pair to be compared.
    fn hashes(&self, phones: &[Phone]) -> impl Iterator<Item = u32> {
        let gaps = (1..=WIDEST_GAP.min(phones.len() / 2))
            .flat_map(move |width| (width..=phones.len()).map(move |end| (end - width, end)));
        let hash =
            move |(start, end)| self.hasher.hash_one([&phones[..start], &phones[end..]].concat()) as u32;
        gaps.chain([(0, 0)]).map(hash)
    }

    /// The terms before `place` that share a shortening with `phones`.
    fn before(&self, place: usize, phones: &[Phone]) -> impl Iterator<Item = usize> {
        self.hashes(phones).flat_map(move |hash| {
            let from = &self.shared[self.shared.partition_point(|entry| entry.0 < hash)..];
            let earlier = from.iter().take_while(move |&&entry| entry < (hash, place as u32));
            earlier.take(MOST_A_KEY).map(|entry| entry.1 as usize)
        })
    }
}

/// Finds terms that sound the same as, or are part of, others. Its keys are every term's phones.
struct Wholes<'a>(HashMap<&'a [Phone], Sharers, RandomState>);

/// The places of the terms so far that are some phones, and of those that contain them.
#[derive(Default)]
struct Sharers {
    same: Vec<usize>,
    longer: Vec<usize>,
}

impl<'a> Wholes<'a> {
    fn new(terms: &'a [Said]) -> Self {
        Self(terms.iter().map(|term| (&term.phones[..], Sharers::default())).collect())
    }

    /// Adds a term, and gives the earlier ones that it meets, with whether one contains the other.
    fn add(&mut self, place: usize, term: &'a Said) -> Vec<(usize, bool)> {
        let join = |places: &mut Vec<usize>| {
            if places.len() < MOST_A_KEY && places.last() != Some(&place) {
                places.push(place);
            }
        };
        let own = self.0.entry(&term.phones).or_default();
        let mut met: Vec<_> = own.same.iter().map(|&other| (other, false)).collect();
        met.extend(own.longer.iter().map(|&other| (other, true)));
        join(&mut own.same);
        for fragment in fragments(term) {
            if let Some(part) = self.0.get_mut(fragment) {
                met.extend(part.same.iter().map(|&other| (other, true)));
                join(&mut part.longer);
            }
        }
        met
    }
}

/// The parts of a term that start with one of its words, and either end with one or are long enough.
fn fragments(Said { phones, word_ends, .. }: &Said) -> impl Iterator<Item = &[Phone]> {
    let ends =
        |start: usize| (start + 1..=phones.len().min(start + LONGEST_FRAGMENT)).map(move |end| (start, end));
    let spans = [0].into_iter().chain(word_ends.iter().copied()).flat_map(ends);
    spans
        .filter(|(start, end)| {
            end - start < phones.len() && (end - start >= SHORTEST_FRAGMENT || word_ends.contains(end))
        })
        .map(|(start, end)| &phones[start..end])
}
