//! `Verify` and `GetInfo`.

use saidso_e2e::{http, repository};
use saidso_proto::v1::{self, Decision, FailureReason};
use saidso_verifier_svc::convert::duration;
use tonic::{Code, Status};

use crate::wire::*;

#[tokio::test(flavor = "multi_thread")]
async fn each_hypothesis_gets_its_own_verdict() {
    let server = verifier(&[]);
    let hypotheses = [anywhere("computer"), anywhere(""), at("lawyer", 0.4, 1.0), at("computer", 90.0, 91.0)];
    let response =
        client(&server).verify(question("computer", hypotheses.clone())).await.unwrap().into_inner();
    let found: Vec<_> =
        response.verdicts.iter().map(|verdict| (verdict.decision(), reason(verdict))).collect();
    let expected = [
        (Decision::Accept, None),
        (Decision::Error, Some(FailureReason::Invalid)),
        (Decision::Reject, None),
        (Decision::Error, Some(FailureReason::OutOfRange)),
    ];
    assert_eq!(found, expected, "{response:?}");
    assert!(response.verdicts.iter().map(|verdict| &verdict.id).eq(hypotheses.iter().map(|asked| &asked.id)));
    let length = pcm("computer").len() as f64 / BYTES_PER_SECOND as f64;
    assert_eq!(response.audio_duration, Some(duration(length)));

    assert_eq!(response.verdicts[0].heard, None);
    let config = Some(v1::VerificationConfig { include_heard: true, ..Default::default() });
    let request = v1::VerifyRequest { config, ..question("computer", [anywhere("computer")]) };
    let response = client(&server).verify(request).await.unwrap().into_inner();
    assert!(response.verdicts[0].heard().to_lowercase().contains("computer"), "{response:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_request_names_its_cause_and_spoils_no_other() {
    let server = verifier(&[]);
    let mut client = client(&server);
    let good = question("computer", [anywhere("computer")]);
    let with_audio = |audio: &[u8]| v1::VerifyRequest { audio: audio.to_vec().into(), ..good.clone() };
    let with_config = |config| v1::VerifyRequest { config: Some(config), ..good.clone() };
    let unset = v1::VerificationConfig::default;
    let folder = repository("tests").display().to_string();
    let cases = [
        (with_audio(b""), Code::InvalidArgument, "no audio"),
        (with_audio(&[7; 9000]), Code::InvalidArgument, "for raw samples, set the config's encoding"),
        (with_audio(&good.audio[..30]), Code::InvalidArgument, "cannot read the audio"),
        (with_config(raw()), Code::InvalidArgument, "has a file header"),
        (
            with_config(v1::VerificationConfig { sample_rate_hertz: 0, ..raw() }),
            Code::InvalidArgument,
            "needs sample_rate",
        ),
        (
            with_config(v1::VerificationConfig { sample_rate_hertz: 8000, ..unset() }),
            Code::InvalidArgument,
            "has 16000",
        ),
        (
            with_config(v1::VerificationConfig { encoding: 77, ..unset() }),
            Code::InvalidArgument,
            "no encoding 77",
        ),
        (
            with_config(v1::VerificationConfig { channel: 2, ..unset() }),
            Code::InvalidArgument,
            "no channel 2",
        ),
        (with_config(v1::VerificationConfig { prior: Some(1.0), ..unset() }), Code::InvalidArgument, "prior"),
        (
            with_config(v1::VerificationConfig { language: "qq".into(), ..unset() }),
            Code::InvalidArgument,
            "language qq",
        ),
        (
            with_config(v1::VerificationConfig { model: folder, ..unset() }),
            Code::NotFound,
            "has whisper-tiny",
        ),
    ];
    for (request, code, cause) in cases {
        let status = client.verify(request).await.expect_err(cause);
        assert!(status.code() == code && status.message().contains(cause), "{cause}: {status:?}");
    }
    assert_eq!(client.verify(good).await.unwrap().into_inner().verdicts[0].decision(), Decision::Accept);
    assert_eq!(server.metric("saidso_panics_total"), 0.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_borrowed_core_changes_no_score() {
    let [alone, helped] = ["1", "2"].map(|threads| verifier(&["--threads", threads]));
    for name in ["computer", "money", "homophones"] {
        let request = question(name, ["computer", "dollars", "flower"].map(|term| at(term, 0.4, 1.0)));
        let expected = client(&alone).verify(request.clone()).await.unwrap().into_inner();
        assert_eq!(client(&helped).verify(request).await.unwrap().into_inner(), expected);
    }
}

#[test]
fn browsers_get_in_from_the_same_origin_only() {
    let server = verifier(&[]);
    let post = |origin: &str| {
        let request = http().post(server.url() + "/saidso.v1.UtteranceVerificationService/GetInfo");
        let empty_message = [0; 5];
        request
            .header("origin", origin)
            .content_type("application/grpc-web+proto")
            .send(&empty_message)
            .unwrap()
    };
    let body = post(&server.url()).body_mut().read_to_vec().unwrap();
    assert!(String::from_utf8_lossy(&body).contains("whisper-tiny"));
    assert_eq!(post("http://elsewhere.example").status(), 403);
}

#[test]
fn a_browser_that_is_refused_during_a_long_upload_still_gets_the_reason() {
    let server = verifier(&["--max-message-bytes", "1000"]);
    let length = 30_000_000_u32;
    let message = [&[0], &length.to_be_bytes()[..], &vec![0; length as usize]].concat();
    let request = http().post(server.url() + "/saidso.v1.UtteranceVerificationService/Verify");
    let response = request.content_type("application/grpc-web+proto").send(&message).unwrap();
    assert_eq!(Status::from_header_map(response.headers()).unwrap().code(), Code::ResourceExhausted);
}
