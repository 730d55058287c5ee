//! Serving keyword packs, and reloading them.

use saidso_e2e::{command, takes};
use saidso_proto::v1::{self, Decision, FailureReason};
use tempfile::TempDir;

use crate::wire::*;

/// Trains on clips of five digits, and returns the pack's path.
fn train(folder: &TempDir, name: &str, options: &str) -> String {
    let (clips, pack) = (folder.path().join("clips"), folder.path().join(name));
    if !clips.exists() {
        takes::write_folders(folder.path(), &takes::KEYWORDS);
    }
    let output =
        command(&format!("saidso train keywords {options}")).arg(clips).arg("--output").arg(&pack).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    pack.to_str().unwrap().into()
}

fn about_six(model: &str) -> v1::VerifyRequest {
    let config = Some(v1::VerificationConfig { model: model.into(), ..Default::default() });
    v1::VerifyRequest { config, ..question("six", ["six", "two"].map(anywhere)) }
}

#[tokio::test(flavor = "multi_thread")]
async fn packs_are_served_by_name_beside_typed_terms() {
    let folder = TempDir::new().unwrap();
    let renamed = format!("shots={}", train(&folder, "other.pack", "--recipe few-shot"));
    let server = verifier(&["--pack", &train(&folder, "digits.pack", "--recipe fast"), "--pack", &renamed]);
    let mut client = client(&server);
    let models = client.get_info(INFO).await.unwrap().into_inner().models;
    let listed: Vec<_> = models.iter().map(|model| (&*model.name, model.keywords.len())).collect();
    assert_eq!(listed, [("whisper-tiny", 0), ("digits", 5), ("shots", 5)]);
    for model in models {
        let verdicts = client.verify(about_six(&model.name)).await.unwrap().into_inner().verdicts;
        let found: Vec<_> =
            verdicts.iter().map(|verdict| (verdict.decision(), &verdict.model_version)).collect();
        assert_eq!(found, [(Decision::Accept, &model.version), (Decision::Reject, &model.version)]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pack_alone_is_reloaded_without_dropping_a_stream() {
    let folder = TempDir::new().unwrap();
    let pack = train(&folder, "digits.pack", "--recipe paper --keywords one,two,five");
    let mut server = verifier(&["--model", "none", "--pack", &pack]);
    assert!(!server.output().contains("whisper"));
    let mut client = client(&server);
    let before = client.verify(about_six("")).await.unwrap().into_inner().verdicts;
    assert_eq!(reason(&before[0]), Some(FailureReason::Invalid));
    let stream = Stream::accepted(&mut client).await.unwrap();

    train(&folder, "digits.pack", "--recipe paper");
    server.wait_for_log("reloaded");
    let after = client.verify(about_six("")).await.unwrap().into_inner().verdicts;
    assert_eq!(after[0].decision(), Decision::Accept);
    assert_ne!(after[1].model_version, before[1].model_version);
    stream.send([Request::Audio(pcm("two")), Request::Hypothesis(anywhere("two"))]);
    let verdict = stream.half_close().await.verdicts.remove(0);
    assert_eq!((verdict.decision(), &verdict.model_version), (Decision::Accept, &before[1].model_version));

    std::fs::write(&pack, "damaged").unwrap();
    server.wait_for_log("not reloaded");
    assert_eq!(client.verify(about_six("")).await.unwrap().into_inner().verdicts, after);
}
