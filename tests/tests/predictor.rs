//! The predictor's calls and commands, from outside.

#![cfg(test)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use saidso_e2e::{Server, clip, command, eventually, repository};
use saidso_proto::v1;
use saidso_proto::v1::term_reliability_service_client::TermReliabilityServiceClient as Client;
use tonic::Code;

fn term(text: &str) -> v1::Term {
    v1::Term { text: text.into(), ..Default::default() }
}

fn request(model: &str, texts: &[&str]) -> v1::PredictTermsRequest {
    let config = Some(v1::PredictionConfig { model: model.into(), scores_only: false });
    v1::PredictTermsRequest { config, terms: texts.iter().copied().map(term).collect() }
}

/// The standard output of a command that must succeed.
fn run(folder: &Path, program: &str) -> String {
    let output = command(program).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Twelve calls of the same few hundred words. The recogniser gets those that `fails` picks wrong in most.
fn write_corpus(folder: &Path, fails: fn(&str) -> bool) {
    let usage = fs::read_to_string(repository("shared/reliability/data/usage.tsv")).unwrap();
    let words: Vec<&str> =
        usage.lines().skip(300).take(200).filter_map(|row| row.split('\t').next()).collect();
    let call = |number: usize, is_recognised: bool| {
        let heard = words
            .iter()
            .map(|word| if is_recognised && !number.is_multiple_of(3) && fails(word) { "the" } else { word });
        format!("call{number}{}\n", format!(" {}", heard.collect::<Vec<_>>().join(" ")).repeat(2))
    };
    for (file, is_recognised) in [("ref.txt", false), ("heard.txt", true)] {
        fs::write(folder.join(file), (0..12).map(|number| call(number, is_recognised)).collect::<String>())
            .unwrap();
    }
}

#[tokio::test]
async fn a_bad_term_fails_alone_and_a_bad_call_says_why() {
    let server = Server::start("predictor-svc", &["--max-terms", "300"]);
    let mut client = Client::connect(server.url()).await.unwrap();
    let long = "x".repeat(201);
    let texts = ["stop", "???", "go", "你好", "", &long].repeat(50);
    let predictions = client.predict_terms(request("", &texts)).await.unwrap().into_inner().predictions;
    let expected =
        [None, Some("no letters"), None, Some("Latin letters"), Some("no letters"), Some("limit of 200")];
    assert_eq!(predictions.len(), texts.len());
    for ((prediction, text), cause) in predictions.iter().zip(&texts).zip(expected.iter().cycle()) {
        assert!(text.starts_with(&prediction.term));
        assert_eq!(prediction.strength.is_none(), cause.is_some(), "{prediction:?}");
        assert!(cause.is_none_or(|cause| prediction.failure.as_ref().unwrap().message.contains(cause)));
    }
    assert_eq!(server.metric("saidso_terms_rated_total"), 300.0);

    assert_eq!(
        client.predict_terms(request("", &["go"; 301])).await.unwrap_err().code(),
        Code::ResourceExhausted
    );
    assert_eq!(
        client.predict_terms(request("Cargo.toml", &["go"])).await.unwrap_err().code(),
        Code::NotFound
    );
    let audit = v1::AuditTermsRequest { min_strength: Some(101), ..Default::default() };
    assert_eq!(client.audit_terms(audit).await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn typing_gets_the_answers_of_the_unary_call_in_order() {
    let server = Server::start("predictor-svc", &[]);
    let mut client = Client::connect(server.url()).await.unwrap();
    let texts: Vec<&str> = (0..=10).map(|length| &"hey zorvik"[..length]).collect();
    let expected = client.predict_terms(request("", &texts)).await.unwrap().into_inner().predictions;

    let (keys, receiver) = tokio::sync::mpsc::unbounded_channel();
    let requests = tokio_stream::wrappers::UnboundedReceiverStream::new(receiver);
    let mut responses = client.streaming_predict(requests).await.unwrap().into_inner();
    for (text, prediction) in texts.into_iter().zip(expected) {
        keys.send(v1::StreamingPredictRequest { id: text.into(), config: None, term: Some(term(text)) })
            .unwrap();
        let response = responses.message().await.unwrap().unwrap();
        assert_eq!((response.id.as_str(), response.prediction), (text, Some(prediction)));
    }
    drop(keys);
    assert!(responses.message().await.unwrap().is_none());
}

#[test]
fn the_commands_print_the_same_with_a_server() {
    let (server, folder) = (Server::start("predictor-svc", &[]), tempfile::tempdir().unwrap());
    let list = "term,pronunciation\nlights on,\n???,\nzorvik,F L AW1 ER0\nlights off,\nflower,\n";
    fs::write(folder.path().join("terms.csv"), list).unwrap();
    write_corpus(folder.path(), |word| word.len() < 5);
    let runs = [
        ("strength B2B ??? café", "b two b\tB IY1 | T UW1 | B IY1"),
        ("strength --terms terms.csv --format json", "\"pronunciation_source\": \"caller\""),
        ("audit --terms terms.csv", "lights on\tsimilar\tlights off"),
        (
            "audit --terms terms.csv --min-strength 0",
            "???\terror\t\t\t\t\tthe term has no letters or digits\nzorvik\thomophone\tflower",
        ),
        ("evaluate reliability --corpus . --model built-in", "phrases"),
    ];
    for (arguments, expected) in runs {
        let local = run(folder.path(), &format!("saidso {arguments}"));
        assert!(local.contains(expected), "{local}");
        assert_eq!(local, run(folder.path(), &format!("saidso {arguments} --server {}", server.url())));
    }

    fs::write(folder.path().join("typed.txt"), "g\ngo\n???\n").unwrap();
    for program in ["saidso strength -i".into(), format!("saidso strength -i --server {}", server.url())] {
        let typed =
            command(&program).stdin(fs::File::open(folder.path().join("typed.txt")).unwrap()).output();
        assert_eq!(typed.unwrap().stdout, run(folder.path(), "saidso strength g go ???").into_bytes());
    }
}

#[test]
fn typing_goes_on_after_the_server_ends_an_idle_stream() {
    let server = Server::start("predictor-svc", &["--idle-timeout", "1"]);
    let mut saidso = command(&format!("saidso strength -i --server {}", server.url()));
    let mut saidso = saidso.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut keys, mut rows) =
        (saidso.stdin.take().unwrap(), BufReader::new(saidso.stdout.take().unwrap()).lines());
    writeln!(keys, "go").unwrap();
    assert!(rows.nth(1).unwrap().unwrap().starts_with("go\t"));
    server.wait_for_metric(r#"saidso_in_use{resource="streams"}"#, |streams| streams == 0.0);
    writeln!(keys, "stop").unwrap();
    assert!(rows.next().unwrap().unwrap().starts_with("stop\t"));
    drop(keys);
    assert!(saidso.wait().unwrap().success());
}

#[test]
fn a_model_is_trained_served_by_name_and_reloaded() {
    let folder = tempfile::tempdir().unwrap();
    let train = |fails| {
        write_corpus(folder.path(), fails);
        run(
            folder.path(),
            "saidso train reliability --reference ref.txt --recognised heard.txt --output mine.model",
        )
    };
    assert!(train(|word| word.len() < 5).contains("Cross-validated accuracy"));
    let flag = format!("calls={}", folder.path().join("mine.model").display());
    let server = Server::start("predictor-svc", &["--reliability-model", &flag]);
    let rate = |flags: &str| run(folder.path(), &format!("saidso strength mug thermometer{flags}"));
    let served = |flags: &str| rate(&format!("{flags} --server {}", server.url()));
    let short_is_weaker = |rows: String| {
        let rates: Vec<f64> =
            rows.lines().skip(1).map(|row| row.split('\t').nth(2).unwrap().parse().unwrap()).collect();
        rates[0] > rates[1]
    };
    assert_eq!([served(""), served(" --model calls")], [(); 2].map(|()| rate(" --model mine.model")));
    assert_eq!(served(" --model built-in"), rate(""));
    assert!(short_is_weaker(served("")));

    train(|word| word.len() > 6);
    eventually("the new model is served", || (!short_is_weaker(served(""))).then_some(()));
    let info = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut client = Client::connect(server.url()).await.unwrap();
        client.get_info(v1::TermReliabilityServiceGetInfoRequest {}).await.unwrap().into_inner()
    });
    assert_eq!(info.models.iter().map(|model| &model.name).collect::<Vec<_>>(), ["calls", "built-in"]);
    assert!(info.models[0].word_accuracy.unwrap().correlation > 0.5, "{info:?}");
}

#[test]
fn the_evaluation_has_every_table_and_plot_of_the_paper() {
    let folder = tempfile::tempdir().unwrap();
    write_corpus(folder.path(), |word| word.len() < 5);
    // Any sound will do for a phone here, so the alignment just walks through one clip.
    let phones = "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH";
    let line = |(at, label): (usize, &str)| format!("money 1 {:.2} 0.05 {label}\n", 0.05 * at as f64);
    let files = [
        ("speech.jsonl", serde_json::json!({"audio_filepath": clip("money"), "text": "money"}).to_string()),
        ("speech.phones.ctm", phones.split(' ').enumerate().map(line).collect()),
        ("speech.words.ctm", ["money"; 20].into_iter().enumerate().map(line).collect()),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());

    let data = "--reference ref.txt --recognised heard.txt --speech speech.jsonl";
    let report = run(folder.path(), &format!("saidso evaluate reliability {data} --plots plots"));
    for title in (2..=7).map(|number| format!("Table {number}:")).chain(["Held-out recordings".into()]) {
        assert!(report.contains(&title), "{report}");
    }
    let combined = report.split("Table 6").nth(1).unwrap().lines().nth(2).unwrap();
    let numbers: Vec<f64> = combined.split_whitespace().filter_map(|cell| cell.parse().ok()).collect();
    assert!(numbers[3] > 0.8 && (numbers[6..].iter().sum::<f64>() - 1.0).abs() < 0.003, "{combined}");
    for plot in ["duration", "importance", "predicted"] {
        assert!(
            fs::read_to_string(folder.path().join(format!("plots/{plot}.svg"))).unwrap().starts_with("<svg")
        );
    }

    run(
        folder.path(),
        &format!("saidso train reliability {data} --learner acoustic --segmentation 3 --output m"),
    );
    assert_eq!(run(folder.path(), "saidso strength money zorvik --model m").lines().count(), 3);
}
