use saidso_phonetics::Source;
use saidso_reliability::{Advice, Model, Rating, Term, TermError};

use crate::common_words;

fn rate(text: &str) -> Rating {
    Model::built_in().rate(&Term::new(text).unwrap())
}

fn advise(text: &str) -> Advice {
    Model::built_in().advise(&Term::new(text).unwrap(), &rate(text))
}

#[test]
fn longer_and_more_distinct_terms_are_stronger() {
    for rising in
        [&["go", "computer", "hey computer"][..], &["back", "full speed"], &["zorvik", "sea", "telephone"]]
    {
        let strengths: Vec<u32> = rising.iter().map(|text| rate(text).strength).collect();
        assert!(strengths.is_sorted_by(|a, b| a < b), "{rising:?}: {strengths:?}");
    }
}

#[test]
fn the_numbers_of_a_rating_agree() {
    let words = common_words(9);
    let phrases: Vec<String> = words.chunks(3).map(|words| words.join(" ")).collect();
    for texts in [words, phrases.iter().map(String::as_str).collect()] {
        let mut ratings: Vec<Rating> = texts.into_iter().map(rate).collect();
        for rating in &ratings {
            let (low, high) = rating.interval;
            assert!([0.0, low, rating.error_rate, high, 1.0].is_sorted() && low < high, "{rating:?}");
            // The error rate is one less the harmonic mean of recall and precision.
            let (recall, precision) = (1.0 - rating.miss_rate, 1.0 - rating.false_alarm_rate);
            assert!((1.0 - 2.0 * recall * precision / (recall + precision) - rating.error_rate).abs() < 1e-3);
        }
        ratings.sort_by(|a, b| b.error_rate.total_cmp(&a.error_rate));
        assert!(ratings.is_sorted_by_key(|rating| rating.strength));
        assert!(ratings[ratings.len() * 9 / 10].strength > ratings[ratings.len() / 10].strength + 40);
    }
}

#[test]
fn the_way_a_term_is_written_does_not_matter() {
    let same = [
        ("Café", "cafe"),
        ("O’BRIEN", "o'brien"),
        ("well-known", "well known"),
        ("B2B", "b two b"),
        ("$5", "five dollars"),
    ];
    for (written, plain) in same {
        assert_eq!(rate(written), rate(plain), "{written}");
    }
}

#[test]
fn advice_names_rivals_causes_and_better_terms() {
    let flour = advise("flour");
    assert_eq!(flour.confusions[0], "flower");
    assert!(
        flour.reasons.iter().any(|reason| !reason.helps && reason.text.contains("the same as \"flower\""))
    );
    assert!(advise("zorvik").reasons[0].text.contains("not in the dictionary"));
    let better = &advise("buy").suggestions[0];
    assert_eq!((better.term.as_str(), better.strength), ("purchase", rate("purchase").strength));
    assert!(advise("purchase").suggestions.iter().all(|suggestion| suggestion.term != "buy"));
    assert!(common_words(40).into_iter().all(|word| !advise(word).reasons.is_empty()));
}

#[test]
fn a_pronunciation_can_be_overridden() {
    let guessed = Term::new("hey zorvik").unwrap();
    assert_eq!(guessed.source(), Some(Source::Guessed));
    for phones in ["HH EY1 | Z ER1 V IY0 K", "hh ey1 z er1 v iy0 k"] {
        let given = guessed.clone().pronounced(phones).unwrap();
        assert_eq!((given.pronunciation().as_str(), given.source()), ("HH EY1 | Z ER1 V IY0 K", None));
    }
    let as_flower = Term::new("zorvik").unwrap().pronounced("F L AW1 ER0").unwrap();
    let rating = Model::built_in().rate(&as_flower);
    assert_ne!(rating, rate("zorvik"));
    assert!(Model::built_in().advise(&as_flower, &rating).confusions.contains(&"flower".into()));
    for phones in ["HH", "HH |", "HH | EY | Z", "|"] {
        assert!(matches!(guessed.clone().pronounced(phones), Err(TermError::WordCount(_))), "{phones}");
    }
    assert!(matches!(guessed.pronounced("HH EY1 | Q"), Err(TermError::Phone(_))));
}

#[test]
fn any_text_is_rated_or_refused() {
    use rand::seq::IndexedRandom;
    let mut rng = <rand::rngs::SmallRng as rand::SeedableRng>::seed_from_u64(1);
    let pieces = [
        "a", "s", "y", "e", "ed", "hm", "q", "'", "-", " ", "é", "ß", "7", ".", "&", "中", "\u{301}", "\0",
        "\u{200d}",
    ];
    let mut rated = 0;
    for length in (0..3000).map(|case| case % 9) {
        let text: String = (0..length).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        if let Ok(term) = Term::new(&text) {
            let rating = Model::built_in().rate(&term);
            assert!(rating.strength <= 100 && rating.false_alarm_rate.is_finite(), "{text:?}");
            Model::built_in().advise(&term, &rating);
            rated += 1;
        }
    }
    assert!(rated > 1000);
    assert_eq!(Term::new(&"go ".repeat(51)), Err(TermError::TooLong));
}
