//! Finding terms with no recogniser, and scoring the result.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::workshop::{RATE, Wav, Workshop, assert_near, cells, clip, s16le};

#[test]
fn a_word_is_found_once_wherever_it_meets_a_window_edge() {
    // Windows meet every 6 s. The word starts 0.4 s into its clip, and lasts 0.6 s.
    let starts = [4.9, 11.1, 17.3, 23.5, 29.7];
    let (workshop, word, mut audio) = (Workshop::new(), clip("computer"), Vec::new());
    for start in starts {
        audio.resize((start * f64::from(RATE)) as usize, 0.0);
        audio.extend(&word);
    }
    workshop.write("long.wav", Wav::PLAIN.file(&s16le(&audio)));
    let rows = workshop.rows("search long.wav --term computer --term refund");
    assert_eq!(cells(&rows, &["term"]), ["computer"; 5]);
    rows.iter().zip(starts).for_each(|(row, start)| assert_near(&row["start"], start + 0.4, 0.2));
}

#[test]
fn a_hit_in_a_pipe_is_written_while_the_pipe_is_open() {
    let (workshop, mut audio) = (Workshop::new(), clip("computer"));
    audio.resize(8 * RATE as usize, 0.0);
    for options in ["--format jsonl --threads 1", "--format table --threads 2"] {
        let mut command = workshop.command(&format!("search - --term computer {options}"));
        let mut process = command.stdin(Stdio::piped()).spawn().unwrap();
        let mut pipe = process.stdin.take().unwrap();
        pipe.write_all(&[Wav::PLAIN.header(u32::MAX), s16le(&audio)].concat()).unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let (sender, hits) = mpsc::channel();
        std::thread::spawn(move || sender.send(lines.find(|line| line.contains("accept"))));
        let hit = hits.recv_timeout(Duration::from_secs(120)).expect("the row waited for the end");
        assert!(hit.unwrap().contains("computer"));
        drop(pipe);
        assert!(process.wait().unwrap().success());
    }
}

#[test]
fn only_the_excerpts_of_an_ecf_are_scored() {
    let workshop = Workshop::new();
    let word = |(file, start)| format!("LEXEME {file} 1 {start} 0.5 refund lex al <NA>\n");
    workshop.write("truth.rttm", [("a", 10), ("a", 20), ("a", 5000), ("b", 10)].map(word).concat());
    workshop.write("hits.csv", "file,term,start\na,refund,10\na,refund,4000\nb,refund,99\nquiet,refund,1\n");
    workshop.write(
        "ecf.xml",
        r#"<ecf><excerpt audio_filename="audio/a.sph" channel="1" tbeg="0" dur="3600" source_type="splitcts"/>
           <excerpt audio_filename="quiet" channel="1" tbeg="0" dur="1802" source_type="bnews"/></ecf>"#,
    );
    let rows =
        workshop.rows("evaluate search hits.csv --reference truth.rttm --terms terms.txt --ecf ecf.xml");
    // 1/2 - 999.9/3600
    assert_eq!(cells(&rows, &["occurrences", "found", "false_alarms"]), ["2 1 1"]);
    assert_near(&rows[0]["atwv"], 0.22225, 1e-4);
}

#[test]
fn what_may_be_a_heading_or_a_total_is_kept_with_a_warning() {
    let workshop = Workshop::new();
    workshop.write("list.txt", "refund\nKeywords\nterms\nTotal\n");
    let outcome = workshop
        .run("evaluate search call.ctm --reference call.ctm --terms list.txt --duration 60 --by-term --format json");
    assert_eq!(cells(&outcome.rows(), &["term"]), ["refund", "Keywords", "terms", "Total"]);
    let doubted: Vec<_> = outcome.stderr.lines().filter_map(|line| line.split('"').nth(1)).collect();
    assert_eq!(doubted, ["Keywords", "Total"]);
}

#[test]
fn a_search_of_the_sample_call_scores_the_same_in_each_format() {
    let workshop = Workshop::new();
    let truth = std::fs::read_to_string(workshop.path("call.ctm")).unwrap();
    workshop.write(
        "truth.ctm",
        truth.replace("lawyer", "loyal").replace("fraud", "abroad").replace("complaint", "complete"),
    );
    for output in ["hits.tsv", "hits.xml"] {
        assert!(
            workshop
                .run(&format!("search call.opus --terms terms.txt --include-rejected --output {output}"))
                .succeeded
        );
    }
    workshop.copy("tests/audio/computer.flac", "other.flac");
    let rows = workshop.rows("evaluate search hits.tsv hits.xml call.ctm --reference truth.ctm --terms terms.txt --audio call.opus other.flac");
    let scores = cells(&rows, &["atwv", "occurrences", "found", "false_alarms"]);
    assert!(["1.0 5 5 0", "0.8 5 4 0"].contains(&&*scores[0]) && scores[1] == scores[0], "{scores:?}");
    // The planted errors are on terms that never occur, which NIST's measure leaves out.
    assert_eq!(scores[2], "1.0 5 5 3");
}

#[test]
fn atwv_matches_a_case_worked_by_hand() {
    let workshop = Workshop::new();
    let said = (1..=10).map(|n| format!("call A {n}0.0 0.3 credit\ncall A {n}0.4 0.3 card\n"));
    // Too long a pause for a phrase.
    workshop.write("truth.ctm", said.collect::<String>() + "call B 10 0.3 credit\ncall B 11 0.3 card\n");
    let found: String = (1..=8).map(|n| format!("call,A,Credit Card,{n}0,{n}0.7,5,accept\n")).collect();
    let header = "file,channel,term,start,end,score,decision";
    workshop.write(
        "hits.csv",
        format!("{header}\n{found}call,B,credit card,10,11.3,2,accept\ncall,A,credit card,90,91,1,reject\n"),
    );
    workshop.write("list.txt", "credit card\nnever said\n");

    let command = "evaluate search hits.csv --reference truth.ctm --terms list.txt --duration 1:00:00";
    let rows = workshop.rows(&format!("{command} --false-alarms-per-hour 0,1"));
    let columns = ["atwv", "mtwv", "mtwv_score", "miss_at_0_per_hour", "miss_at_1_per_hour"];
    // 1 - 2/10 - 999.9/3590
    assert_eq!(cells(&rows, &columns), ["0.5215 0.8 5.0 0.2 0.1"]);
    assert_eq!(
        cells(&workshop.rows(&format!("{command} --by-term")), &["term", "twv"]),
        ["credit card 0.5215", "never said null"]
    );
}
