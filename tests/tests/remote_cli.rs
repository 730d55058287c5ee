//! The command line prints the same thing in-process and through a server.

#![cfg(test)]

use saidso_e2e::{Server, command, repository};

#[test]
fn verify_and_search_print_the_same_with_a_server() {
    let server = Server::start("saidso serve", &[]);
    let runs = [
        (
            "saidso verify call.opus --hypotheses call.ctm --terms terms.txt --include-heard",
            "supervisor\taccept",
        ),
        ("saidso search call.opus --term refund --term ??? --channel 2 --include-rejected", "refund\taccept"),
        ("saidso verify --trials hits.tsv --language xx", "does not know the language xx"),
    ];
    for (run, expected) in runs {
        let [local, remote] = [vec![], vec!["--server".to_owned(), server.url()]].map(|flags| {
            let output = command(run).args(flags).current_dir(repository("cli/sample")).output().unwrap();
            assert!(output.status.success(), "{run}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        });
        assert!(local.contains(expected), "{local}");
        assert_eq!(local, remote);
    }
}
