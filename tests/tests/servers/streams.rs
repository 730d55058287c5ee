//! `StreamingVerify`.

use prost::bytes::Bytes;
use saidso_e2e::repository;
use saidso_proto::v1::{self, Decision, FailureReason};
use saidso_verifier_svc::convert::{duration, seconds};
use tonic::Code;

use crate::wire::*;

fn chunks(audio: &Bytes, sizes: &[usize]) -> Vec<Request> {
    let (mut rest, mut sizes) = (audio.clone(), sizes.iter().cycle());
    let mut next =
        || Some(Request::Audio(rest.split_to(rest.len().min(*sizes.next().filter(|_| !rest.is_empty())?))));
    std::iter::from_fn(&mut next).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn scores_are_those_of_the_unary_call_however_the_audio_is_cut() {
    let server = verifier(&[]);
    let mut client = client(&server);
    let audio: Bytes = [pcm("computer"), silence(6), pcm("money")].concat().into();
    let hypotheses =
        vec![at("computer", 0.4, 1.0), at("dollars", 9.5, 10.0), anywhere("cost"), anywhere("lawyer")];
    let request =
        v1::VerifyRequest { config: Some(raw()), audio: audio.clone(), hypotheses: hypotheses.clone() };
    let mut expected = client.verify(request).await.unwrap().into_inner().verdicts;
    expected.sort_by_key(|verdict| verdict.id.clone());
    assert!(expected.iter().all(|verdict| verdict.score.is_some()), "{expected:?}");

    let claims = || hypotheses.iter().cloned().map(Request::Hypothesis).collect::<Vec<_>>();
    for parts in [[claims(), chunks(&audio, &[0, 1, 161, 4097])], [chunks(&audio, &[294_400]), claims()]] {
        let mut said = exchange(&mut client, [vec![opening(raw())], parts.concat()].concat()).await;
        said.verdicts.sort_by_key(|verdict| verdict.id.clone());
        assert_eq!((&said.verdicts, said.fault.map(|fault| fault.code())), (&expected, None));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_verdict_waits_for_following_audio_or_the_end_of_the_utterance() {
    let server = verifier(&[]);
    let mut client = client(&server);
    let longest_wait = seconds(client.get_info(INFO).await.unwrap().into_inner().longest_wait.unwrap());
    let following = Request::Audio(silence(longest_wait.ceil() as usize));
    for release in [following, Request::EndOfUtterance(v1::EndOfUtterance {})] {
        let mut stream = Stream::accepted(&mut client).await.unwrap();
        let inferences = server.metric("saidso_queue_wait_seconds_count");
        stream.send([Request::Hypothesis(at("computer", 0.4, 1.0)), Request::Audio(pcm("computer"))]);
        // An unusable term is answered at once, which shows that all before it has been read.
        stream.send([Request::Hypothesis(anywhere("???"))]);
        assert_eq!(stream.answers.next_verdict().await.decision(), Decision::Error);
        assert_eq!(server.metric("saidso_queue_wait_seconds_count"), inferences);
        stream.send([release]);
        assert_eq!(stream.answers.next_verdict().await.decision(), Decision::Accept);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_clock_survives_an_offset_and_a_hold_and_old_audio_expires() {
    let server = verifier(&[]);
    let start_offset = Some(duration(86_400.0));
    let said = exchange(
        &mut client(&server),
        [
            Request::StreamingConfig(v1::StreamingConfig {
                config: Some(raw()),
                start_offset,
                ..Default::default()
            }),
            Request::Audio(silence(360)),
            Request::Gap(v1::Gap { duration: Some(duration(40.0)) }),
            Request::Audio(pcm("computer")),
            Request::Hypothesis(at("early", 86_410.0, 86_411.0)),
            Request::Hypothesis(at("computer", 86_800.4, 86_801.0)),
        ],
    )
    .await;
    let [early, computer] = &said.verdicts[..] else { panic!("{said:?}") };
    assert_eq!((reason(early), computer.decision()), (Some(FailureReason::Expired), Decision::Accept));
    assert!((seconds(computer.start_offset.unwrap()) - 86_800.4).abs() < 0.4, "{computer:?}");
    assert_eq!(server.metric("saidso_queue_wait_seconds_count"), 1.0, "only a hypothesis costs inference");
}

#[tokio::test(flavor = "multi_thread")]
async fn watched_terms_are_found_once_each() {
    let server = verifier(&[]);
    let watched_terms = ["lawyer", "computer", "???"].map(anywhere).to_vec();
    let audio: Bytes =
        [pcm("computer"), silence(4), pcm("computer"), silence(2), pcm("money")].concat().into();
    let requests =
        [vec![opening(v1::VerificationConfig { watched_terms, ..raw() })], chunks(&audio, &[3200])];
    let said = exchange(&mut client(&server), requests.concat()).await;
    let found: Vec<_> =
        said.hits.iter().map(|hit| (hit.term_index, hit.verdict.as_ref().unwrap().decision())).collect();
    assert_eq!(found, [(2, Decision::Error), (1, Decision::Accept), (1, Decision::Accept)], "{said:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wav_header_can_say_the_format_and_faults_of_the_stream_are_named() {
    let server = verifier(&[]);
    let mut client = client(&server);
    let wav: Bytes = std::fs::read(repository("shared/audio/tests/data/computer.wav")).unwrap().into();
    let unset = || opening(v1::VerificationConfig::default());
    let requests = [vec![unset(), Request::Hypothesis(anywhere("computer"))], chunks(&wav, &[7, 999])];
    assert_eq!(exchange(&mut client, requests.concat()).await.verdicts[0].decision(), Decision::Accept);

    let cases = [
        (vec![Request::Audio(silence(1))], "the first message must be"),
        (vec![opening(raw()), opening(raw())], "only once"),
        (vec![opening(raw()), Request::Audio(wav)], "has a file header"),
        (vec![unset(), Request::Audio(silence(1))], "WAV header"),
        (vec![opening(raw()), Request::Gap(v1::Gap { duration: Some(duration(-1.0)) })], "the gap must be"),
    ];
    for (requests, cause) in cases {
        let fault = exchange(&mut client, requests).await.fault.expect(cause);
        assert!(
            fault.code() == Code::InvalidArgument && fault.message().contains(cause),
            "{cause}: {fault:?}"
        );
    }
}
