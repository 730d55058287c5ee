//! What is written.

use std::io::Write;
use std::process::Stdio;

use crate::workshop::{Wav, Workshop, cells};

#[test]
fn terms_stay_text_in_every_format() {
    let (workshop, terms) = (Workshop::new(), ["=SUM(A1)", "<b>\"AT&T\"</b>", "red\u{1b}[31m"]);
    workshop.copy("tests/audio/computer.flac", "clip.flac");
    workshop.write("odd.txt", terms.join("\n"));
    let written =
        |format| workshop.run(&format!("verify clip.flac --terms odd.txt --format {format}")).stdout;

    assert_eq!(cells(&workshop.rows("verify clip.flac --terms odd.txt"), &["term"]), terms);
    let [tsv, csv, table, xml] = ["tsv", "csv", "table", "kwslist"].map(written);
    assert!(tsv.contains("\n'=SUM(A1)\t"), "{tsv}");
    assert!(csv.contains("\n'=SUM(A1),") && csv.contains(r#""<b>""AT&T""</b>","#), "{csv}");
    assert!(xml.contains("kwid=\"&lt;b&gt;&quot;AT&amp;T&quot;&lt;/b&gt;\""), "{xml}");
    assert!([tsv, table, xml].iter().all(|text| text.contains("red") && !text.contains('\u{1b}')));
}

#[test]
fn a_ctm_keeps_its_names_and_times_and_takes_our_confidences() {
    let workshop = Workshop::new();
    workshop.write("in.ctm", "sw2001 B 15.75 0.44 lawyer 1.0\nsw2001 A 2.50 0.75 recorded 0.1\n");
    assert!(workshop.run("verify call.opus --hypotheses in.ctm --output out.ctm").succeeded);
    let ctm = std::fs::read_to_string(workshop.path("out.ctm")).unwrap();
    let lines = ctm.lines().filter_map(|line| line.rsplit_once(' '));
    let lines: Vec<_> =
        lines.map(|(word, confidence)| (word, confidence.parse::<f64>().unwrap() > 0.5)).collect();
    assert_eq!(lines, [("sw2001 A 2.500 0.750 recorded", true), ("sw2001 B 15.750 0.440 lawyer", false)]);
}

#[test]
fn a_killed_run_leaves_the_old_output_and_nothing_else() {
    let workshop = Workshop::new();
    workshop.write("out/hits.tsv", "yesterday's");
    let mut command =
        workshop.command("verify call.opus - --term refund --start 8.1 --threads 1 --output out/hits.tsv");
    let mut process = command.stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the first file's row has been written by the time that this returns.
    process.stdin.as_mut().unwrap().write_all(&Wav::PLAIN.file(&[0; 1 << 20])).unwrap();
    process.kill().unwrap();
    assert!(!process.wait().unwrap().success());
    assert_eq!(std::fs::read_dir(workshop.path("out")).unwrap().count(), 1);
    assert_eq!(std::fs::read_to_string(workshop.path("out/hits.tsv")).unwrap(), "yesterday's");
}
