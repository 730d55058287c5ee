use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use saidso_phonetics::{fold, pronounce, readings, written_numbers};

/// Reports every row whose first result is wrong or whose other results lack one that is expected.
fn check(function: fn(&str) -> Vec<String>, cases: &[(&str, &[&str])]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(input, expected)| (input, expected, function(input)))
        .filter(|(_, expected, found)| {
            expected.first().copied() != found.first().map(String::as_str)
                || expected.iter().any(|text| !found.iter().any(|x| x == text))
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn words_lose_case_accents_and_punctuation() {
    check(
        readings,
        &[
            (" Hello,", &["hello"]),
            ("well-known", &["well known"]),
            ("Café MÜLLER", &["cafe muller"]),
            ("Cafe\u{301}", &["cafe"]),
            ("‘O’Brien’s’", &["o'brien's"]),
            ("Straße™", &["strasse"]),
            ("U.S. market", &["u s market", "us market"]),
            ("AT&T", &["at and t"]),
            ("amazon.com", &["amazon dot com"]),
            ("Mr. Smith", &["mister smith", "mr smith"]),
            ("你好，", &["你好"]),
            ("हिंदी", &["हिंदी"]),
            ("???", &[]),
            ("", &[]),
        ],
    );
}

#[test]
fn numerals_are_read_every_usual_way() {
    check(
        readings,
        &[
            (
                "2976",
                &["two thousand nine hundred seventy six", "twenty nine seventy six", "two nine seven six"],
            ),
            ("2016,", &["twenty sixteen", "two thousand sixteen", "two thousand and sixteen"]),
            ("1905", &["nineteen oh five"]),
            ("100", &["one hundred", "a hundred"]),
            ("007", &["zero zero seven", "oh oh seven"]),
            ("5551234", &["five five five one two three four"]),
            ("$43,000.", &["forty three thousand dollars", "forty three thousand"]),
            ("$1", &["one dollar"]),
            ("$9.99", &["nine dollars and ninety nine cents", "nine ninety nine"]),
            ("$0.05", &["five cents"]),
            ("$2.5 million", &["two point five million dollars", "two and a half million dollars"]),
            ("£5bn", &["five billion pounds"]),
            ("7.5%", &["seven point five percent"]),
            ("-3", &["minus three"]),
            ("COVID-19", &["covid nineteen"]),
            ("21st", &["twenty first"]),
            ("1990s", &["nineteen nineties"]),
            ("3:05pm", &["three oh five pm"]),
            ("10:00", &["ten o'clock", "ten"]),
            ("3/14/2020", &["march fourteenth twenty twenty", "three fourteen twenty twenty"]),
            ("May 3", &["may third", "may three"]),
            ("3/4", &["three quarters"]),
            ("24/7", &["twenty four seven"]),
            ("B2B", &["b two b"]),
            ("401(k)", &["four hundred one k", "four oh one k"]),
        ],
    );
}

#[test]
fn number_words_are_written_as_numerals() {
    check(
        written_numbers,
        &[
            ("two nine", &["29", "2 9"]),
            ("twenty nine seventy six", &["2976"]),
            ("nineteen oh five", &["1905"]),
            ("forty-three thousand dollars", &["$43,000", "43000 dollars"]),
            ("a hundred and five people", &["105 people"]),
            ("hundred", &["100"]),
            ("seven point five percent", &["7.5%"]),
            ("two point five million dollars", &["$2.5 million"]),
            ("the twenty first", &["the 21st"]),
            ("three thirty", &["330", "3:30"]),
            ("one and two", &["1 and 2"]),
            ("oh a cat", &[]),
        ],
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_number_survives_being_read_and_written(n in prop_oneof![0..3000u64, 0..1_000_000_000_000u64]) {
        let read_back = readings(&n.to_string()).iter().flat_map(|said| written_numbers(said)).collect::<Vec<_>>();
        prop_assert!(read_back.contains(&n.to_string()), "{read_back:?}");
    }

    #[test]
    fn any_text_gives_tidy_readings(text in "[0-9$€.,:/%' a-dst-]{0,14}|\\PC{0,10}") {
        let found = readings(&text);
        prop_assert!(found.len() <= 16);
        prop_assert_eq!(found.is_empty(), !fold(&text).contains(char::is_alphanumeric) && text.trim() != "&");
        for reading in found {
            prop_assert!(reading.split(' ').all(|word| !word.is_empty() && !word.contains(|c: char| c.is_ascii_digit())));
        }
        if let Ok(spoken) = pronounce(&text) {
            prop_assert!(spoken.words.iter().all(|word| !word.pronunciation.phones().is_empty()));
        }
    }
}
