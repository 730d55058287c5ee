use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use saidso_formats::{
    Document, Hit, Recognised, Table, Term, guard_cell, parse_hypotheses, parse_manifest, parse_seconds,
    parse_terms, parse_transcript, write_ctm, write_kwslist,
};
use saidso_types::Span;

use crate::document;

const DAY_MILLISECONDS: u32 = 86_400_000;
const FRAGMENTS: &str = "{|}|[|]|\"|:|,|;|\t|\n| |\\|NaN|-1|0.5|1e308|é|term|start|\"word\":|\"words\":|\"start\":|\
    \"segments\":|\"sources\":|\"chunks\":|\"text\":|Total|1. |call A |<ALT>|LEXEME |/|@|(|)|<kwslist>|<kw |/>|</kwslist>|\u{feff}";

/// Terms that XML, a spreadsheet or a table would like to interpret.
fn term() -> impl Strategy<Value = String> {
    "[a-cé自'\"<>&=+@,;-]{1,6}( [a-c=\"]{1,3})?"
}

fn hits() -> impl Strategy<Value = Vec<Hit>> {
    let hit = (term(), 1..3_u32, 0..DAY_MILLISECONDS, 0..3000_u32, 0.0..=1.0, 0.0..=1.0);
    let hit =
        hit.prop_map(|(term, channel, start, length, probability, threshold): (_, _, _, _, f64, f64)| Hit {
            recording: "a call".into(),
            channel,
            channel_name: None,
            term,
            span: Span::new(f64::from(start) / 1000.0, f64::from(start + length) / 1000.0),
            probability,
            threshold,
            accepted: probability >= threshold,
        });
    prop::collection::vec(hit, 1..8)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_or_refused_at_one_of_its_lines(
        pieces in prop::collection::vec(select(FRAGMENTS.split('|').collect::<Vec<_>>()), 0..40),
        name in select(&["a", "a.ctm", "a.stm", "a.rttm", "a.csv", "a.json"]),
    ) {
        let text = document(name, &pieces.concat());
        let errors = [parse_terms(&text).err(), parse_hypotheses(&text, &[Term::new("a")]).err()];
        for error in errors.into_iter().flatten().chain(parse_manifest(&text).problems) {
            prop_assert!(error.line.is_none_or(|line| (1..=text.text().split('\n').count()).contains(&line)), "{error}");
        }
    }

    #[test]
    fn clock_times_and_seconds_agree_all_day(time in 0..DAY_MILLISECONDS, mark in "[.,]") {
        let clock = format!("{}:{:02}:{:02}{mark}{:03}", time / 3_600_000, time / 60_000 % 60, time / 1000 % 60, time % 1000);
        prop_assert!((parse_seconds(&clock).unwrap() - f64::from(time) / 1000.0).abs() < 1e-9);
    }

    #[test]
    fn a_table_gives_back_its_terms_and_none_is_a_formula(
        terms in prop::collection::vec(term(), 1..6),
        delimiter in select(b"\t,;"),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["term", "start"]).unwrap();
        for term in &terms {
            prop_assert!(!guard_cell(term).starts_with(['=', '+', '-', '@']));
            writer.write_record([&*guard_cell(term), "1"]).unwrap();
        }
        let table = Table::parse(&Document::from_bytes("a", &writer.into_inner().unwrap()).unwrap()).unwrap();
        let column = table.column("term").unwrap();
        prop_assert_eq!(table.rows().map(|row| row.text(column)).collect::<Vec<_>>(), terms);
    }

    #[test]
    fn a_kwslist_gives_back_its_hits_and_no_rejection_outscores_an_acceptance(mut hits in hits()) {
        hits.sort_by(|a, b| a.term.cmp(&b.term));
        let terms: Vec<_> = hits.iter().map(|hit| Term::new(&hit.term)).collect();
        let mut xml = Vec::new();
        write_kwslist(&mut xml, &hits, &terms, "<list>", "en").unwrap();
        let read = parse_hypotheses(&Document::from_bytes("a", &xml).unwrap(), &terms).unwrap();
        let Recognised::Detections(read) = read else { panic!("it is a kwslist") };
        prop_assert_eq!(read.len(), hits.len());
        for (read, hit) in read.iter().zip(&hits) {
            let claim = &read.hypothesis;
            prop_assert_eq!((&claim.term, claim.channel, claim.start), (&hit.term, Some(hit.channel), Some(hit.span.start)));
            prop_assert!((claim.end.unwrap() - hit.span.end).abs() < 1e-9);
            prop_assert_eq!((read.accepted, claim.upstream_score.unwrap() >= 0.5), (Some(hit.accepted), hit.accepted));
        }
    }

    #[test]
    fn a_ctm_is_sorted_and_gives_back_each_word(mut hits in hits()) {
        // A bare `@` is NIST's mark for no word.
        hits.iter_mut().for_each(|hit| hit.term.insert(0, 'a'));
        let mut ctm = Vec::new();
        write_ctm(&mut ctm, &hits).unwrap();
        let ctm = Document::from_bytes("a.ctm", &ctm).unwrap();
        let sides = parse_transcript(&ctm).unwrap();
        let read: Vec<_> = sides.iter().flat_map(|side| &side.words).map(|word| &*word.text).collect();
        let written: Vec<_> = ctm.text().lines().filter_map(|line| line.split(' ').nth(4)).collect();
        prop_assert_eq!(read.len(), hits.iter().flat_map(|hit| hit.term.split(' ')).count());
        prop_assert_eq!(read, written);
    }
}
