use std::collections::BTreeSet;

use saidso_phonetics::{
    Lexicon, Phone, PronounceError, Pronunciation, Source, edit_distance, pronounce, pronounce_word,
    weighted_distance,
};

fn phones(term: &str) -> Vec<Phone> {
    pronounce(term).expect("the term is pronounceable").phones()
}

#[test]
fn terms_are_pronounced_from_the_best_source() {
    let cases = [
        ("Computer", "K AH0 M P Y UW1 T ER0", Source::Lexicon),
        ("plan A", "P L AE1 N EY1", Source::Lexicon),
        ("B2B", "B IY1 T UW1 B IY1", Source::Lexicon),
        ("refund's", "R IH0 F AH1 N D Z", Source::Derived),
        ("cloudfront", "K L AW1 D F R AH1 N T", Source::Derived),
        ("GDPR", "JH IY1 D IY1 P IY1 AA1 R", Source::Spelled),
        ("JSON", "JH EY1 S AH1 N", Source::Guessed),
        ("zorvik", "Z AO1 R V IH0 K", Source::Guessed),
    ];
    let said = cases.map(|(term, ..)| {
        let spoken = pronounce(term).unwrap();
        let words: Vec<_> = spoken.words.iter().map(|word| word.pronunciation.to_string()).collect();
        (term, words.join(" "), spoken.words[0].source)
    });
    assert_eq!(said, cases.map(|(term, said, source)| (term, said.to_owned(), source)));
    assert_eq!(pronounce_word("read").unwrap().len(), 2);
}

#[test]
fn unpronounceable_terms_say_why() {
    assert_eq!(pronounce("???"), Err(PronounceError::NothingToSay));
    assert_eq!(pronounce("hey привет"), Err(PronounceError::Script('п')));
    assert!("K QQ".parse::<Pronunciation>().unwrap_err().to_string().contains("QQ"));
}

#[test]
fn pronunciations_parse_with_or_without_stress() {
    assert_eq!("z ao r v ih k".parse::<Pronunciation>().unwrap().to_string(), "Z AO1 R V IH0 K");
    assert_eq!("AX0 B AW1 T".parse::<Pronunciation>().unwrap().stresses(), [0, 1]);
}

#[test]
fn every_word_is_found_by_spelling_and_by_sound() {
    let lexicon = Lexicon::english();
    for word in lexicon.words().step_by(7) {
        assert_eq!(lexicon.word(word.text()), Some(word));
        assert!(word.pronunciations().all(|said| lexicon.homophones(said.phones()).contains(&word)));
    }
    let texts: Vec<_> = lexicon.homophones(&phones("two")).iter().map(|word| word.text()).collect();
    assert_eq!(texts[..3], ["to", "two", "too"]);
}

#[test]
fn neighbours_match_a_search_of_the_whole_lexicon() {
    let lexicon = Lexicon::english();
    for term in ["cat", "i", "billion"] {
        let target = phones(term);
        let expected: BTreeSet<_> = lexicon
            .words()
            .filter(|word| word.pronunciations().map(|x| edit_distance(x.phones(), &target)).min() == Some(1))
            .collect();
        let found = lexicon.neighbours(&target);
        assert_eq!(found.iter().map(|n| n.word).collect::<BTreeSet<_>>(), expected);
        assert_eq!(found.len(), expected.len());
        assert!(found.is_sorted_by(|a, b| a.word.log_frequency() >= b.word.log_frequency()));
    }
}

#[test]
fn similar_phones_are_closer() {
    assert_eq!(edit_distance(&phones("kitten"), &phones("sitting")), 3);
    let from_bat = |other| weighted_distance(&phones("bat"), &phones(other));
    assert_eq!(from_bat("bat"), 0.0);
    assert!(from_bat("pat") < from_bat("sat") && from_bat("bet") < from_bat("boot"));
}
