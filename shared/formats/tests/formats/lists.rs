use saidso_formats::{Document, Recognised, parse_hypotheses, parse_seconds, parse_terms};

use crate::{document, resaved};

fn terms(document: &Document) -> Vec<String> {
    parse_terms(document).expect("a list").into_iter().map(|term| term.text).collect()
}

#[test]
fn every_form_of_a_term_list_gives_the_same_terms() {
    let forms = [
        "refund\nAcme, Inc.\ncafé\n$43,000\n",
        "# Compliance\n  refund \nAcme,  Inc.\ncafé\n$43,000\n",
        "Search terms\n1. refund\n2. Acme, Inc.\n3. café\n4) $43,000\n",
        "refund /1e-20/\nAcme, Inc./1.0/\ncafé /1e-5/\n$43,000\n",
        "```text\nrefund\nAcme, Inc.\ncafé\n$43,000\n```\n",
        "Keywords\nrefund,,\n\"Acme, Inc.\",,\n,,\ncafé,,\n\"$43,000\",,\n",
        "Owner,TERM\nAl,refund\nAl,\"Acme, Inc.\"\n,\nAl,café\nAl,\"$43,000\"\n",
        "sep=;\nOur list\nKeyword;Notes\nrefund;a, b\nAcme, Inc.;\ncafé;\n$43,000;\n",
        "term\tprior\nrefund\t0.1\nAcme, Inc.\t\ncafé\tNA\n$43,000\t10%\n",
        "| term | calls |\n|:--|--:|\n| refund | 7 |\n| Acme, Inc. | 1 |\n| café | |\n| $43,000 | 2 |\n| Total | 10 |\n",
        "<kwlist>\n<kw kwid='1'><kwtext>refund</kwtext></kw><kw kwid='2'><kwtext>Acme, Inc.</kwtext></kw>\n\
         <kw kwid='3'><kwtext>caf&#233;</kwtext></kw><kw kwid='4'><kwtext>$43,000</kwtext></kw></kwlist>\n",
    ];
    for form in forms {
        for bytes in resaved(form) {
            let read = terms(&Document::from_bytes("terms.txt", &bytes).unwrap());
            assert_eq!(read, ["refund", "Acme, Inc.", "café", "$43,000"], "{form}");
        }
    }
}

#[test]
fn total_is_a_term_unless_it_is_a_label_that_sums_a_column() {
    for last in ["total,3", "Total,2", "Total,"] {
        let list = document("terms.csv", &format!("term,calls\nrefund,1\ncancel,2\n{last}"));
        assert_eq!(terms(&list), ["refund", "cancel", &last[..5]]);
    }
}

#[test]
fn every_form_of_a_table_gives_the_same_hit() {
    let forms = [
        "term\tstart\tend\tchannel\nrefund\t68.5\t69.25\t2\n",
        "Channel,Keyword,Start (s),End_Time\nB,refund,68.5,69.25\n",
        "term;start;end;channel\n;;;\nrefund;68,500;69,25;right\n",
        "searchTerm,startTime,endTime,channel\nrefund,68.5,69.25,2\n",
        "word,start_ms,Duration (msec),channel\nrefund,68500,750,2\n",
        "Hits of Monday\nword,begin,duration,channel\n\" refund\",0:01:08.5,.75,2.0\n",
    ];
    for form in forms {
        for bytes in resaved(form) {
            let read = parse_hypotheses(&Document::from_bytes("hits", &bytes).unwrap(), &[]).unwrap();
            let Recognised::Rows(rows) = read else { panic!("{form} was not read as a table") };
            let hits = rows.iter().map(|row| &row.hypothesis);
            let hits: Vec<_> = hits.map(|hit| (&*hit.term, hit.start, hit.end, hit.channel)).collect();
            assert_eq!(hits, [("refund", Some(68.5), Some(69.25), Some(2))], "{form}");
        }
    }
}

#[test]
fn a_bad_list_is_refused_with_its_file_line_and_cause() {
    let cases: [(&[u8], &str); 8] = [
        (b"refund\ncaf\xe9\n", "list, line 2: this is not UTF-8"),
        (b"r\0e\0f\0", "list, line 1: this is not UTF-8"),
        (b"PK\x03\x04", "list: this is a workbook"),
        (b"\n\n", "list: the list has no terms"),
        (b"refund\n\ncancel,fraud\n", "list, line 3: this looks like several cells"),
        (b"term,prior\n\nrefund,high\n", "list, line 3: in column `prior`, \"high\" is not a number"),
        (b"term,prior\n\"refund,0.1\ncancel,0.2\n", "list, line 2: a quotation mark is not closed"),
        (b"<kwlist>\n<kw kwid='1'/></kwlist>", "list, line 2: the keyword has no <kwtext>"),
    ];
    for (bytes, expected) in cases {
        let error = Document::from_bytes("list", bytes).and_then(|list| parse_terms(&list)).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}

#[test]
fn thousands_may_be_grouped_where_that_is_plain() {
    for text in ["1,200.5", "1.200,5", "1\u{a0}200,5", "1'200.5"] {
        assert_eq!(parse_seconds(text), Ok(1200.5), "{text}");
    }
    for text in ["1,200", "1.200.5", "12,00.5", "1 5"] {
        assert!(parse_seconds(text).is_err(), "{text}");
    }
}

#[test]
fn an_ambiguous_number_fails_its_row_alone() {
    let table = document("hits.tsv", "term\tstart\nrefund\t1,234\ncancel\t1,5\n");
    let Ok(Recognised::Rows(rows)) = parse_hypotheses(&table, &[]) else { panic!("it is a table") };
    assert!(
        rows[0]
            .fault
            .as_ref()
            .unwrap()
            .to_string()
            .contains("line 2: in column `start`, \"1,234\" is ambiguous")
    );
    assert_eq!((&rows[1].fault, rows[1].hypothesis.start), (&None, Some(1.5)));
}
