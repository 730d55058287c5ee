use saidso_phonetics::{edit_distance, pronounce, weighted_distance};
use saidso_reliability::CollisionKind::{self, Contained, Duplicate, Homophone, Similar};
use saidso_reliability::{Term, collisions};

use crate::common_words;

fn pairs(texts: &[&str]) -> Vec<(usize, usize, CollisionKind)> {
    let terms = texts.iter().map(|text| Term::new(text).ok());
    collisions(terms).into_iter().map(|found| (found.first, found.second, found.kind)).collect()
}

#[test]
fn each_kind_is_found_in_either_order() {
    let cases = [
        ("B2B", "b two b", Some(Duplicate)),
        ("flour", "flower", Some(Homophone)),
        ("lights on", "lights off", Some(Similar)),
        ("fifteen", "fifty", Some(Similar)),
        ("pass", "password", Some(Contained)),
        ("my account", "cancel my account now", Some(Contained)),
        ("refund", "supervisor", None),
        ("yes", "no", None),
        ("on", "honest", None),
    ];
    for (a, b, kind) in cases {
        for list in [[a, "???", b], [b, "???", a]] {
            assert_eq!(pairs(&list), Vec::from_iter(kind.map(|kind| (0, 2, kind))), "{list:?}");
        }
    }
}

#[test]
fn the_index_finds_the_close_pairs_that_comparing_all_would() {
    let words = common_words(5);
    let (found, mut expected) = (pairs(&words), 0);
    let phones: Vec<_> = words.iter().map(|word| pronounce(word).unwrap().phones()).collect();
    for second in 0..words.len() {
        let listed: Vec<usize> = found.iter().filter(|pair| pair.1 == second).map(|pair| pair.0).collect();
        let is_close = |&first: &usize| {
            weighted_distance(&phones[first], &phones[second]) < 0.55
                && edit_distance(&phones[first], &phones[second]) <= 1
                && phones[second].len() > 1
        };
        for first in (0..second).filter(is_close) {
            assert!(listed.contains(&first) || listed.len() == 5, "{} and {}", words[first], words[second]);
            expected += 1;
        }
    }
    assert!(expected > 50);
}

#[test]
fn repeats_are_paired_only_with_their_first_copy() {
    let found = pairs(&["refund"; 2000]);
    assert_eq!(found, (1..2000).map(|second| (0, second, Duplicate)).collect::<Vec<_>>());
}
