//! The first command that a new user runs.

use saidso_e2e::{Server, eventually, repository};

use crate::wire::*;

#[tokio::test(flavor = "multi_thread")]
async fn the_demo_tells_true_hits_from_false_rates_terms_and_goes_on_serving() {
    let server = Server::start("saidso demo", &[]);
    let output = eventually("the tour", || {
        Some(server.output()).filter(|text| text.contains("Ctrl-C") || text.contains("error:"))
    });
    let (verdicts, strengths) = output.split_once("PredictTerms").expect(&output);
    for hit in std::fs::read_to_string(repository("cli/sample/hits.tsv")).unwrap().lines().skip(1) {
        let term = hit.split('\t').nth(1).unwrap();
        let [verdict, strength] = [verdicts, strengths]
            .map(|table| table.lines().find_map(|row| row.strip_prefix(term)).expect(term));
        assert!(
            verdict.contains(if hit.ends_with('1') { " accept " } else { " reject " }),
            "{term}: {output}"
        );
        assert!(
            matches!(strength.split_whitespace().next().unwrap().parse(), Ok(0..=100)),
            "{term}: {output}"
        );
    }
    client(&server).get_info(INFO).await.unwrap();
}
